//! Ways to look into the renderer. Each is made on first use, so a frame that uses none pays nothing.

#[cfg(feature = "app")]
pub(super) mod audit;
pub mod debug;
#[cfg(feature = "app")]
mod inspector;
mod last_frame;
pub(super) mod light_count;
#[cfg(feature = "app")]
mod light_meter;
pub(super) mod lists_alone;
#[cfg(feature = "app")]
mod preview;
pub(super) mod ray_count;
#[cfg(feature = "app")]
mod side_effects;

pub use last_frame::LastFrame;
#[cfg(feature = "app")]
pub use {
    audit::{Audit, AuditError, ItemCost},
    inspector::{Contribution, Inspection, Inspector},
    light_meter::LightMeter,
    preview::{Preview, Previews},
};

//! Ways to look into the renderer. Each is made on first use, so a frame that uses none pays nothing.

pub mod debug;
#[cfg(feature = "app")]
mod inspector;
mod last_frame;
pub(super) mod light_count;
pub(super) mod lists_alone;
#[cfg(feature = "app")]
mod preview;
pub(super) mod ray_count;

pub use last_frame::LastFrame;
#[cfg(feature = "app")]
pub use {
    inspector::{Contribution, Inspection, Inspector},
    preview::{Preview, Previews},
};

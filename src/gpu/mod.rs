//! The device, and thin helpers over wgpu. Nothing here knows about scenes.

pub(crate) mod arrival;
pub(crate) mod backends;
pub(crate) mod bindings;
pub(crate) mod buffer;
mod cache_file;
mod device;
pub(crate) mod linker;
pub(crate) mod readback;
pub(crate) mod sample_mask;
pub(crate) mod texture;
mod ticks;
pub(crate) mod timer;

pub(crate) use device::within_limit;
pub use device::{Gpu, GpuError, adapters, describe_adapter};

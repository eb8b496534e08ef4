//! The device, and thin helpers over wgpu. Nothing here knows about scenes.

pub(crate) mod bindings;
pub(crate) mod buffer;
mod device;
pub(crate) mod pipeline;
pub(crate) mod readback;
pub(crate) mod recorder;
pub(crate) mod texture;

pub(crate) use device::ShaderEdits;
pub use device::{Gpu, GpuError, adapters, describe_adapter};

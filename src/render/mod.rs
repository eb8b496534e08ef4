//! The back end of a frame: it draws what [`crate::visibility`] decided.

mod access;
mod adaptation;
mod data;
pub(crate) mod debug;
mod exposure;
#[cfg(feature = "app")]
pub(crate) mod instruments;
mod passes;
mod probes;
mod records;
mod renderer;
mod scene_view;
mod shader_files;
pub(crate) mod shaders;
mod shading;
mod shadows;
mod stats;
mod traversal;
mod world;

pub use renderer::Renderer;
pub use stats::{CpuStage, FrameStats, GpuStage, GpuTimes, LightsPerPixel};

use crate::gpu::GpuError;
use crate::scene::SceneError;
use crate::visibility::ClusterError;

const HDR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

type Recorder = crate::gpu::recorder::Recorder<GpuStage>;

/// Why a frame could not be drawn.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The scene, a setting or the camera is wrong.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// The cluster lists could not be built.
    #[error(transparent)]
    Clusters(#[from] ClusterError),
    /// The device failed, or is too small.
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// The picture would have no pixels.
    #[error("a picture needs at least one pixel each way")]
    EmptyPicture,
}

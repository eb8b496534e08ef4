//! What Rust and WGSL share, and the means by which passes reach the shaders.

mod bind_group_cache;
pub mod bindings;
mod compilation;
mod compiler;
pub mod constants;
mod context;
#[cfg(test)]
mod export;
mod features;
pub mod formats;
#[cfg(test)]
mod lints;
mod pipeline_cache;
mod pipelines;
mod recorder;
pub mod records;
mod shaders;
#[cfg(test)]
pub mod store_log;
#[cfg(test)]
mod tests;

pub use compilation::Compilation;
pub use context::Context;
pub use features::Features;
#[cfg(feature = "app")]
pub use pipelines::Overrides;
pub use pipelines::{ColorTarget, ComputeState, DepthTest, Override, PipelineState, RenderState, VertexStage};
pub use recorder::{Attachments, Recorder, ScreenDraw};
pub use shaders::{Shader, ShaderEdits, ShaderFiles};

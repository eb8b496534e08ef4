//! The back end of a frame: it draws what [`crate::visibility`] decided.
//!
//! Each view is planned on the CPU, uploaded, and then recorded as passes. `frame.rs` shows the whole frame, and is
//! the place to start reading. Each row here imports only from the rows below it.
//!
//! | Part | Job |
//! |---|---|
//! | `versus` | Shows two renderers' pictures as one. |
//! | `renderer` | The public face. |
//! | `rehearsal` | Finds the pipelines that a scene needs, so that they can be compiled ahead. |
//! | `tools` | Debug drawing, the pixel inspector, previews and counting. They borrow a frame's outputs. |
//! | `settle` | Lights the voxels, finds the exposure and captures the probes ahead of a frame. |
//! | `frame` | The whole frame, as a list of passes. |
//! | `world` | A scene with all that its views share. |
//! | `shadow_maps`, `probe_capture`, `voxel_lighting`, `visible_objects`, `gpu_lists`, `exposure`, `light_batches`, `timing`, `changes`, `gathering` | Work that spans several passes or frames. |
//! | `path_tracer` | The true picture, in place of the passes that shade. |
//! | `passes` | One file for each pass, named as its shader in `shaders/` is. |
//! | `view` | One view's buffers, targets and history. |
//! | `gpu_scene` | Meshes, objects, materials, lights, decals, probes, smoke and voxels on the GPU. |
//! | `plan` | What one view is to draw, as plain data. |
//! | `interface` | What Rust and WGSL share: bindings, records, constants, and the pipelines made from them. |

mod changes;
mod error;
mod exposure;
mod frame;
mod gathering;
mod gpu_lists;
mod gpu_scene;
mod interface;
mod light_batches;
mod outputs;
mod passes;
mod path_tracer;
mod plan;
mod probe_capture;
mod rehearsal;
#[cfg(test)]
mod rehearsal_tests;
mod renderer;
mod settle;
mod shadow_maps;
mod stats;
#[cfg(test)]
mod store_tests;
mod target;
#[cfg(test)]
mod tests;
mod timing;
pub(crate) mod tools;
#[cfg(feature = "app")]
pub(crate) mod versus;
mod view;
mod visible_objects;
mod voxel_lighting;
mod world;

pub use error::RenderError;
pub use gpu_scene::TextureMemory;
pub use interface::Compilation;
pub use outputs::FrameOutputs;
pub use renderer::Renderer;
pub use stats::{CpuStage, FrameStats, GpuStage, GpuTimes, LightsPerPixel};

#[cfg(feature = "app")]
pub(crate) use {
    changes::PictureNumber,
    interface::{ShaderEdits, constants::HEAT_PALETTE},
    renderer::StagedScene,
    timing::TimedFrame,
};

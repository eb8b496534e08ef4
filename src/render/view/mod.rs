//! What one view keeps on the GPU. The camera, the probes and each measuring tool have a [`ViewState`] of their own,
//! so none of them disturbs another's picture or history.

mod buffers;
mod cull_buffers;
mod inputs;
mod list_buffers;
mod screen_targets;
mod state;
mod targets;

pub use buffers::bind_camera;
pub use cull_buffers::CullBuffers;
pub use inputs::ViewInputs;
pub use list_buffers::ListInputs;
pub use state::ViewState;

//! What one view keeps on the GPU. The camera, the probes and each measuring tool have a [`ViewState`] of their own,
//! so none of them disturbs another's picture or history.

mod buffers;
mod inputs;
mod screen_targets;
mod state;
mod targets;

pub use inputs::ViewInputs;
pub use state::ViewState;

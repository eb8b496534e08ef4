//! Has the GPU build a view's cluster lists, and draws nothing.

use crate::render::error::RenderError;
use crate::render::frame::upload_scene;
use crate::render::gpu_lists::{Waiting, prepare_view};
use crate::render::interface::{Context, Recorder};
use crate::render::plan::ViewRequest;
use crate::render::stats::CpuClock;
use crate::render::view::ViewState;
use crate::render::world::World;

pub fn build(
    context: &Context,
    world: &mut World,
    state: &mut ViewState,
    request: &ViewRequest,
) -> Result<(), RenderError> {
    let recorder = &mut Recorder::untimed(context);
    upload_scene(recorder, world)?;
    prepare_view(recorder, &mut world.live, &world.gpu_scene, state, request, Waiting::Always, &mut CpuClock::new())?;
    Ok(())
}

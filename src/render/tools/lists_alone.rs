//! Has the GPU build a view's cluster lists, and draws nothing.

use crate::gpu::GpuError;
use crate::render::error::RenderError;
use crate::render::frame::upload_scene;
use crate::render::gpu_lists;
use crate::render::interface::{Context, Recorder};
use crate::render::plan::ViewRequest;
use crate::render::stats::CpuClock;
use crate::render::view::ViewState;
use crate::render::world::World;

/// It waits for the lists, and builds them again in more room for as long as some cluster has found none.
pub fn build(
    context: &Context,
    world: &mut World,
    state: &mut ViewState,
    request: &ViewRequest,
) -> Result<(), RenderError> {
    let mut last_room = None;
    loop {
        let mut recorder = Recorder::untimed(context);
        upload_scene(&mut recorder, world)?;
        let plan = state.plan(&context.gpu, &mut world.live, &world.gpu_scene, request, &mut CpuClock::new())?;
        state.upload(&context.gpu, &plan, &world.live, &world.gpu_scene)?;
        gpu_lists::record(&mut recorder, state, &plan, &world.gpu_scene);
        drop(recorder);

        let room = plan.gpu_build.map_or(0, |build| build.room_words());
        let wanted = state.wait_for_lists(&context.gpu)?.wanted_words();
        if wanted <= room {
            return Ok(());
        }
        if last_room.replace(room) == Some(room) {
            let what = "the cluster lists, in entries,".into();
            return Err(GpuError::TooLarge { what, needed: wanted as u64, limit: room as u64 }.into());
        }
    }
}

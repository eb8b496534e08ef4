//! Traces cones from a coarse grid of pixels into the lit voxels, and adds their light to that of the frames before.

use super::support::screen::ScreenStep;
use super::support::workgroups_2d;
use crate::render::interface::{ComputeState, Features, Recorder, Shader};
use crate::render::stats::GpuStage;
use crate::render::view::ViewInputs;
use crate::scene::ViewMode;

pub fn record(recorder: &mut Recorder, view: &ViewInputs) {
    let Some(screen) = &view.targets.screen else { return };
    let (Some(cells), Some(voxels)) = (&screen.cones, &view.gpu_scene.voxels) else { return };
    let context = recorder.context();
    let step = ScreenStep { surfaces: &screen.surfaces, source: Some(&cells.history), destination: &cells.gathered };
    let groups = [view.camera_group, view.lighting_group, &step.bind(context, view), &voxels.bind(context)];

    let features = (view.plan.features & Features::ENVIRONMENT_MAP) | view.gpu_scene.rays.features();
    let entry = if view.settings().view == ViewMode::Voxels { "show_voxels" } else { "gather_light" };
    let state = ComputeState::new(Shader::Cones, entry).with_features(features);
    recorder.compute_pass(GpuStage::Cones, state, &groups, workgroups_2d(cells.gathered.size(), 1));
}

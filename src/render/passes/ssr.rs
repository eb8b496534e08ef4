//! Screen-space reflections: finds what each smooth surface mirrors of the picture.

use super::support::screen::ScreenStep;
use super::support::workgroups_2d;
use crate::render::interface::{ComputeState, Features, Recorder, Shader};
use crate::render::stats::GpuStage;
use crate::render::view::ViewInputs;

pub fn record(recorder: &mut Recorder, view: &ViewInputs) {
    let Some(screen) = view.targets.screen.as_ref().filter(|_| view.plan.has(Features::SSR)) else { return };
    let step = ScreenStep { surfaces: &screen.surfaces, source: None, destination: &screen.light };
    let groups = [view.camera_group, &step.bind(recorder.context(), view)];
    let state = ComputeState::new(Shader::Ssr, "reflect_screen");
    recorder.compute_pass(GpuStage::Ssr, state, &groups, workgroups_2d(screen.light.size(), 1));
}

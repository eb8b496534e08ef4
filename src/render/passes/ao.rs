//! Ambient occlusion: finds how much of each pixel's hemisphere the surfaces near it leave open.

use super::support::screen::ScreenStep;
use super::support::workgroups_2d;
use crate::render::interface::{ComputeState, Features, Recorder, Shader};
use crate::render::stats::GpuStage;
use crate::render::view::ViewInputs;

pub fn record(recorder: &mut Recorder, view: &ViewInputs) {
    let Some(screen) = &view.targets.screen else { return };
    let context = recorder.context();
    let workgroups = workgroups_2d(screen.light.size(), 1);
    let mut stage = GpuStage::Surfaces;
    if let Some(horizons) = &screen.horizons {
        stage = GpuStage::Ao;
        let group = ScreenStep { surfaces: &screen.surfaces, source: None, destination: horizons }.bind(context, view);
        let state = ComputeState::new(Shader::Ao, "find_horizons");
        recorder.compute_pass(stage, state, &[view.camera_group, &group], workgroups);
    }
    let step = ScreenStep { surfaces: &screen.surfaces, source: screen.horizons.as_ref(), destination: &screen.light };
    let state = ComputeState::new(Shader::Ao, "store_visibility").with_features(view.plan.features & Features::AO);
    recorder.compute_pass(stage, state, &[view.camera_group, &step.bind(context, view)], workgroups);
}

//! Lights the fog volume, which surfaces and the background then look through.

use super::support::workgroups_2d;
use crate::render::interface::bindings::{FogIntegrateBindings, FogScatterBindings};
use crate::render::interface::constants::FOG_SLICES;
use crate::render::interface::{ComputeState, Features, Recorder, Shader};
use crate::render::stats::GpuStage;
use crate::render::view::ViewInputs;

pub fn record(recorder: &mut Recorder, view: &ViewInputs) {
    let (Some(cells), Some(sums)) = (&view.targets.fog_cells, &view.targets.fog_sums) else { return };
    if !view.plan.has(Features::FOG) {
        return;
    }

    let features = view.plan.features.without_pixel_shadows() & Features::LIGHTS;
    let scatter = ComputeState::new(Shader::FogScatter, "scatter").with_features(features);
    let group = recorder.context().bind(FogScatterBindings { cells: cells.binding() });
    let groups = [view.camera_group, view.lighting_group, &group];
    recorder.compute_pass(GpuStage::Fog, scatter, &groups, workgroups_2d(cells.size(), FOG_SLICES));

    let integrate = ComputeState::new(Shader::FogIntegrate, "integrate");
    let group = recorder.context().bind(FogIntegrateBindings { cells_to_sum: cells.binding(), sums: sums.binding() });
    recorder.compute_pass(GpuStage::Fog, integrate, &[&group], workgroups_2d(cells.size(), 1));
}

//! Skins and morphs the meshes that bend, in place in the buffers that they are drawn from.

use crate::render::gpu_scene::GpuScene;
use crate::render::interface::bindings::BendBindings;
use crate::render::interface::{ComputeState, Recorder, Shader};
use crate::render::stats::GpuStage;
use glam::UVec3;

pub fn record(recorder: &mut Recorder, gpu_scene: &GpuScene) {
    let Some(bends) = &gpu_scene.bends else { return };
    let page = &gpu_scene.meshes.pages()[0];
    let group = recorder.context().bind(BendBindings {
        jobs: bends.jobs(),
        shapes: bends.shapes(),
        poses: bends.poses(),
        positions: page.positions().as_entire_binding(),
        attributes: page.attributes().as_entire_binding(),
    });
    let workgroups = UVec3::new(bends.workgroup_count(), 1, 1);
    recorder.compute_pass(GpuStage::Upload, ComputeState::new(Shader::Bend, "bend"), &[&group], workgroups);
}

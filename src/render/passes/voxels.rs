//! Voxelizes one level, and lights it.

use super::support::workgroups_2d;
use crate::render::gpu_scene::GpuScene;
use crate::render::interface::bindings::TextureMeansBindings;
use crate::render::interface::constants::VOXELS_ACROSS;
use crate::render::interface::{ComputeState, Features, Recorder, Shader};
use crate::render::stats::GpuStage;
use crate::render::view::ViewInputs;
use glam::{UVec2, UVec3};

/// `view` is the level's own.
pub fn record(recorder: &mut Recorder, view: &ViewInputs) {
    let Some(voxels) = &view.gpu_scene.voxels else { return };
    let of_lights =
        Features::PROJECTORS | Features::LIGHT_SHAPES | Features::LIGHT_PROFILES | Features::ENVIRONMENT_MAP;
    let features = (view.plan.features & of_lights) | view.gpu_scene.rays.features();
    let state = ComputeState::new(Shader::LightVoxels, "light_voxels").with_features(features);
    let groups = [view.camera_group, view.lighting_group, &voxels.bind(recorder.context())];
    // A thread for each of the six sides of each voxel.
    let workgroups = workgroups_2d(UVec2::splat(VOXELS_ACROSS), 6 * VOXELS_ACROSS);
    recorder.compute_pass(GpuStage::Voxels, state, &groups, workgroups);
    recorder.may_need(averaging());
}

/// Finds the mean colours of the textures that cones do not know yet.
pub fn record_texture_means(recorder: &mut Recorder, gpu_scene: &mut GpuScene) {
    let Some(voxels) = &mut gpu_scene.voxels else { return };
    let context = recorder.context();
    for (material, row) in voxels.take_pending_pairs() {
        let means = TextureMeansBindings { means: voxels.pair_binding(row), mean_sampler: context.linear_sampler() };
        let groups = [&context.bind(means), gpu_scene.materials.textures(material)];
        recorder.compute_pass(GpuStage::Voxels, averaging(), &groups, UVec3::ONE);
    }
}

fn averaging() -> ComputeState {
    ComputeState::new(Shader::AverageTextures, "average_textures")
}

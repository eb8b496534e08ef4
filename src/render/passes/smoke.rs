//! Lights the smoke in view. Surfaces and the background then march through it, each as far as its own depth.

use super::support::workgroups_2d;
use crate::gpu::texture::Texture;
use crate::render::interface::bindings::FogScatterBindings;
use crate::render::interface::constants::FOG_SLICES;
use crate::render::interface::{ComputeState, Features, Recorder, Shader};
use crate::render::stats::GpuStage;
use crate::render::view::ViewInputs;

pub fn record(recorder: &mut Recorder, view: &ViewInputs) {
    let (Some(cells), Some(volume)) = (&view.targets.fog_cells, &view.targets.fog_sums) else { return };
    if !view.plan.has(Features::SMOKE) || !view.plan.has_smoke_in_view() {
        return;
    }
    let features = view.plan.features.without_pixel_shadows() & Features::LIGHTS;
    let state = ComputeState::new(Shader::Smoke, "light_smoke").with_features(features);
    let group = recorder.context().bind(FogScatterBindings { cells: cells.binding() });
    let groups = [view.camera_group, view.lighting_group, &group];
    recorder.compute_pass(GpuStage::Smoke, state, &groups, workgroups_2d(cells.size(), FOG_SLICES));

    // The lighting group holds the volume for reading, so no pass that has the lights can write it.
    let size = wgpu::Extent3d { depth_or_array_layers: FOG_SLICES, ..cells.texture.size() };
    recorder.encoder().copy_texture_to_texture(layers_of_smoke(cells), layers_of_smoke(volume), size);
}

fn layers_of_smoke(texture: &Texture) -> wgpu::TexelCopyTextureInfo<'_> {
    wgpu::TexelCopyTextureInfo {
        origin: wgpu::Origin3d { x: 0, y: 0, z: FOG_SLICES },
        ..texture.texture.as_image_copy()
    }
}

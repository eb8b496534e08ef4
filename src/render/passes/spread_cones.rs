//! Blurs the noise out of what the cones have gathered, and gives every pixel its share.

use super::support::screen::ScreenStep;
use super::support::workgroups_2d;
use crate::gpu::texture::Texture;
use crate::render::interface::{ComputeState, Recorder, Shader};
use crate::render::stats::GpuStage;
use crate::render::view::ViewInputs;
use crate::scene::ViewMode;

pub fn record(recorder: &mut Recorder, view: &ViewInputs) {
    let Some(screen) = &view.targets.screen else { return };
    let Some(cells) = &screen.cones else { return };
    let mut run = |entry, source: &Texture, destination: &Texture| {
        let step = ScreenStep { surfaces: &screen.surfaces, source: Some(source), destination };
        let groups = [view.camera_group, &step.bind(recorder.context(), view)];
        let state = ComputeState::new(Shader::SpreadCones, entry);
        recorder.compute_pass(GpuStage::Cones, state, &groups, workgroups_2d(destination.size(), 1));
    };
    if view.settings().view == ViewMode::Voxels {
        return run("fill_pixels", &cells.gathered, &screen.light);
    }
    run("blur_near", &cells.gathered, &cells.scratch);
    run("blur_farther", &cells.scratch, &cells.history);
    run("blur_farthest", &cells.history, &cells.scratch);
    run("fill_pixels", &cells.scratch, &screen.light);
}

//! Estimates the lights at each pixel from a sample of the last frame's. Nothing waits for the answer.

use super::last_frame::LastFrame;
use crate::gpu::Gpu;
use crate::gpu::readback::Counters;
use crate::render::interface::bindings::LightMeterBindings;
use crate::render::interface::records::MeteredLights;
use crate::render::interface::{ComputeState, Features, Override, Recorder, Shader};
use crate::render::stats::{GpuStage, LightsPerPixel};
use crate::scene::ViewMode;
use glam::UVec3;

/// They sample 56 by 32 pixels.
const WORKGROUPS: UVec3 = UVec3::new(7, 8, 1);

#[derive(Debug)]
pub struct LightMeter {
    sums: Counters<MeteredLights>,
    /// The lights that every pixel of the sampled frame evaluated, and that are in no list.
    directional_count: u32,
}

impl LightMeter {
    pub fn new(gpu: &Gpu) -> Self {
        Self { sums: Counters::new(gpu, "metered lights"), directional_count: 0 }
    }

    /// Whether an answer is on its way.
    pub fn is_busy(&self) -> bool {
        self.sums.is_on_its_way()
    }

    /// It does nothing unless the frame has kept its depth. It must not be busy.
    pub fn request(&mut self, frame: LastFrame) {
        let Some(view) = frame.inputs() else { return };
        let has_depth = view.targets.is_depth_read_later || view.targets.single_sample_depth.is_some();
        if !has_depth || view.settings().view == ViewMode::PathTraced {
            return;
        }
        let depth = view.targets.readable_depth();
        let group =
            frame.context().bind(LightMeterBindings { depth_buffer: depth.binding(), sums: self.sums.binding() });
        let state = ComputeState {
            bound_depth_samples: depth.samples(),
            overrides: Override::features(view.plan.features & (Features::REFINED | Features::BRUTE_FORCE)),
            ..ComputeState::new(Shader::LightMeter, "meter_lights")
        };
        let mut recorder = Recorder::untimed(frame.context());
        self.sums.clear(recorder.encoder());
        recorder.compute_pass(GpuStage::Post, state, &[view.camera_group, view.lighting_group, &group], WORKGROUPS);
        self.sums.send(recorder.encoder());
        self.directional_count = view.plan.shading.directional_count;
    }

    /// The latest answer. None before the first, and if no surface was in view.
    pub fn latest(&mut self) -> Option<LightsPerPixel> {
        let sums = self.sums.receive().filter(|sums| sums.covered_pixels > 0)?;
        let mean = |sum: u32| f64::from(sum) / f64::from(sums.covered_pixels) + f64::from(self.directional_count);
        Some(LightsPerPixel { evaluated: mean(sums.evaluated), reaching: mean(sums.reaching) })
    }
}

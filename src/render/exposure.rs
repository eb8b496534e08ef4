use super::shaders::{METER_SIDE, Shader};
use super::{GpuStage, Recorder};
use crate::gpu::bindings::{Layout, Slot};
use crate::gpu::pipeline::Program;
use crate::gpu::readback::Readback;
use crate::gpu::texture::Texture;
use crate::gpu::{Gpu, buffer};
use crate::visibility::TARGET_LUMINANCE;
use glam::UVec3;
use wgpu::BufferUsages;

/// The brighter half of what is lit, less its highlights.
const METERED_QUANTILES: [f32; 2] = [0.5, 0.97];

/// Measures pictures, and says what exposure they should have had.
#[derive(Debug)]
pub struct Meter {
    layout: Layout,
    program: Program,
    luminances: wgpu::Buffer,
    readback: Readback,
    /// The exposure of the picture being measured.
    measuring_at_stops: Option<f32>,
}

/// The outcome of one measurement.
pub enum Reading {
    Stops(f32),
    Black,
}

impl Meter {
    pub fn new(gpu: &Gpu) -> Self {
        let layout =
            Layout::new(gpu, "meter", wgpu::ShaderStages::COMPUTE, &[Slot::Unfiltered(1), Slot::WritableStorage]);
        let bytes = u64::from(4 * METER_SIDE * METER_SIDE);
        Self {
            program: Program::new(gpu, "meter", Shader::Meter.source(gpu), &[Some(&layout)]),
            layout,
            luminances: buffer::create(gpu, "luminances", BufferUsages::STORAGE | BufferUsages::COPY_SRC, bytes),
            readback: Readback::new(gpu, bytes),
            measuring_at_stops: None,
        }
    }

    /// Submits a measurement, unless one is on its way already.
    pub fn measure(&mut self, recorder: &mut Recorder, picture: &Texture, stops: f32) {
        if self.readback.is_idle() {
            let group = self.layout.bind(&recorder.gpu, [picture.binding(), self.luminances.as_entire_binding()]);
            let workgroups = UVec3::new(METER_SIDE / 8, METER_SIDE / 8, 1);
            recorder.compute_pass(GpuStage::Post, &self.program.compute("meter", None), &[(&group, &[])], workgroups);
            recorder.encoder.copy_buffer_to_buffer(&self.luminances, 0, &self.readback.buffer, 0, None);
            recorder.submit();
            self.readback.request();
            self.measuring_at_stops = Some(stops);
        }
    }

    /// The measurement, once it has arrived.
    pub fn take_reading(&mut self) -> Option<Reading> {
        let mut lit: Vec<f32> = self.readback.take()?;
        let stops = self.measuring_at_stops.take()?;
        lit.retain(|&luminance| luminance > 0.0);
        lit.sort_unstable_by(f32::total_cmp);
        let [first, last] = METERED_QUANTILES.map(|quantile| (quantile * lit.len() as f32) as usize);
        Some(match lit.get(first..=last) {
            Some(metered) => {
                let mean_stops = metered.iter().map(|luminance| luminance.log2()).sum::<f32>() / metered.len() as f32;
                Reading::Stops((stops + TARGET_LUMINANCE.log2() - mean_stops).clamp(-40.0, 40.0))
            }
            None => Reading::Black,
        })
    }
}

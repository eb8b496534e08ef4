//! The record of every probe that has a cube map, from the smallest to the largest, as the cluster lists number them.

use super::cube_atlas::CubeAtlas;
use crate::gpu::Gpu;
use crate::gpu::buffer::create_buffer;
use crate::render::interface::constants::MAX_CAPTURED_PROBES;
use crate::render::interface::records;
use crate::visibility::LiveScene;
use crate::visibility::queries::{Cells, ProbeFace, ProbeFaces};
use glam::Mat3;
use wgpu::BufferUsages;

#[derive(Debug)]
pub struct Probes {
    records: wgpu::Buffer,
    captures: Vec<Capture>,
}

/// What capturing a probe has found, besides its cube map.
#[derive(Clone, Copy, Debug, Default)]
pub struct Capture {
    /// What undoes the exposure of the capture; 0 until there has been one.
    pub radiance_scale: f32,
    pub faces: ProbeFaces,
}

impl Probes {
    pub fn new(gpu: &Gpu) -> Self {
        let bytes = MAX_CAPTURED_PROBES as usize * size_of::<records::Probe>();
        Self {
            records: create_buffer(gpu, "probes", BufferUsages::UNIFORM | BufferUsages::COPY_DST, bytes as u64),
            captures: Vec::new(),
        }
    }

    /// Writes every record afresh. Each cube map stays in use until it is captured again.
    pub fn upload(&mut self, gpu: &Gpu, live: &LiveScene, atlas: &CubeAtlas) {
        self.captures.resize(atlas.probe_count() as usize, Capture::default());
        let record = |index: u32| record_of(live, atlas, index, self.captures[index as usize]);
        let records: Vec<_> = (0..atlas.probe_count()).map(record).collect();
        gpu.write_buffer(&self.records, 0, bytemuck::cast_slice(&records));
    }

    /// For when the cube maps are gone. It takes effect with the next upload.
    pub fn forget_captures(&mut self) {
        self.captures.clear();
    }

    /// Switches a probe on.
    pub fn set_captured(&mut self, gpu: &Gpu, live: &LiveScene, atlas: &CubeAtlas, index: u32, capture: Capture) {
        self.captures[index as usize] = capture;
        let record = record_of(live, atlas, index, capture);
        gpu.write_buffer(&self.records, index as usize * size_of_val(&record), bytemuck::bytes_of(&record));
    }

    pub fn records(&self) -> wgpu::BindingResource<'_> {
        self.records.as_entire_binding()
    }
}

fn record_of(live: &LiveScene, atlas: &CubeAtlas, index: u32, capture: Capture) -> records::Probe {
    let probe = live.listed_probe(index);
    let volume = probe.influence();
    let Mat3 { x_axis, y_axis, z_axis } = Mat3::from_quat(volume.rotation);
    let half_size = 0.5 * volume.size;
    let [low_x, low_y, low_z, high_x, high_y, high_z] = capture.faces;
    records::Probe {
        center: volume.center,
        radiance_scale: capture.radiance_scale,
        x_axis,
        half_width: half_size.x,
        y_axis,
        half_height: half_size.y,
        z_axis,
        half_depth: half_size.z,
        cube: atlas.probe_slot(index),
        x_faces: packed_faces(low_x, high_x),
        y_faces: packed_faces(low_y, high_y),
        z_faces: packed_faces(low_z, high_z),
    }
}

/// As `Probe` in shaders/lib/records.wgsl describes.
fn packed_faces(low: ProbeFace, high: ProbeFace) -> [u32; 4] {
    let packed = |cells: Cells| u32::from(cells.rows) << 16 | u32::from(cells.columns);
    [low.opening, low.shared, high.opening, high.shared].map(packed)
}

//! Brings results back to the CPU.

use super::arrival::Arrival;
use super::buffer::create_buffer;
use super::device::{Gpu, GpuError};
use super::texture::{Texture, size_of_texture};
use std::ops::Range;
use wgpu::BufferUsages;

/// A copy on its way from the GPU. It arrives some time after its commands are submitted, and nothing waits for it.
#[derive(Debug)]
pub struct Readback {
    buffer: wgpu::Buffer,
    /// It arrives when the mapping has succeeded or failed.
    outcome: Arrival<Result<(), wgpu::BufferAsyncError>>,
    is_idle: bool,
}

impl Readback {
    pub fn new(gpu: &Gpu, bytes: u64) -> Self {
        let usage = BufferUsages::COPY_DST | BufferUsages::MAP_READ;
        Self { buffer: create_buffer(gpu, "read-back", usage, bytes), outcome: Arrival::expected(), is_idle: true }
    }

    /// Whether the last copy has been taken, so that another may start.
    pub fn is_idle(&self) -> bool {
        self.is_idle
    }

    /// Starts to read the whole of a buffer.
    pub fn copy_buffer(&mut self, encoder: &mut wgpu::CommandEncoder, source: &wgpu::Buffer) {
        encoder.copy_buffer_to_buffer(source, 0, &self.buffer, 0, None);
        self.map_on_submit(encoder);
    }

    /// Starts to read some rows of a texture, `row_bytes` apart.
    pub fn copy_rows(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        source: &wgpu::Texture,
        rows: Range<u32>,
        row_bytes: u32,
    ) {
        let origin = wgpu::Origin3d { x: 0, y: rows.start, z: 0 };
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo { origin, ..source.as_image_copy() },
            wgpu::TexelCopyBufferInfo { buffer: &self.buffer, layout },
            wgpu::Extent3d { width: source.width(), height: rows.len() as u32, depth_or_array_layers: 1 },
        );
        self.map_on_submit(encoder);
    }

    /// The content, once the copy is finished and the device has been polled.
    pub fn take<T: bytemuck::Pod>(&mut self) -> Option<Vec<T>> {
        let mut content = Vec::new();
        self.take_into(&mut content).then_some(content)
    }

    /// As [`Readback::take`], into memory that the caller keeps. Returns whether the content had arrived.
    pub fn take_into<T: bytemuck::Pod>(&mut self, content: &mut Vec<T>) -> bool {
        let read = |bytes: &[u8]| {
            content.clear();
            content.extend(bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned::<T>));
        };
        self.take_with(read).is_some()
    }

    fn take_with<T>(&mut self, read: impl FnOnce(&[u8]) -> T) -> Option<T> {
        let has_failed = self.outcome.get().filter(|_| !self.is_idle)?.is_err();
        self.is_idle = true;
        if has_failed {
            return None;
        }
        let content = read(&self.buffer.get_mapped_range(..).ok()?);
        self.buffer.unmap();
        Some(content)
    }

    fn map_on_submit(&mut self, encoder: &wgpu::CommandEncoder) {
        self.is_idle = false;
        self.outcome.expect_again();
        let outcome = self.outcome.clone();
        encoder.map_buffer_on_submit(&self.buffer, wgpu::MapMode::Read, .., move |result| outcome.deliver(result));
    }
}

/// A record that shaders count in, and that the CPU learns of a few frames later.
#[derive(Debug)]
pub struct Counters<T> {
    buffer: wgpu::Buffer,
    readback: Readback,
    latest: Option<T>,
}

impl<T: bytemuck::Pod> Counters<T> {
    pub fn new(gpu: &Gpu, label: &str) -> Self {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let bytes = size_of::<T>() as u64;
        Self { buffer: create_buffer(gpu, label, usage, bytes), readback: Readback::new(gpu, bytes), latest: None }
    }

    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        self.buffer.as_entire_binding()
    }

    pub fn clear(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.clear_buffer(&self.buffer, 0, None);
    }

    /// Sends the counts on their way to the CPU, unless earlier ones still are.
    pub fn send(&mut self, encoder: &mut wgpu::CommandEncoder) {
        self.receive();
        if self.readback.is_idle() {
            self.readback.copy_buffer(encoder, &self.buffer);
        }
    }

    #[cfg(feature = "app")]
    pub fn is_on_its_way(&self) -> bool {
        !self.readback.is_idle()
    }

    /// As of the last call of [`Counters::receive`].
    pub fn latest(&self) -> Option<T> {
        self.latest
    }

    /// The latest counts that have arrived.
    pub fn receive(&mut self) -> Option<T> {
        self.latest = self.readback.take_with(bytemuck::pod_read_unaligned).or(self.latest);
        self.latest
    }

    /// Waits for the counts as all that has been submitted leaves them.
    pub fn wait(&mut self, gpu: &Gpu) -> Result<T, GpuError> {
        if !self.readback.is_idle() {
            gpu.wait()?;
        }
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        self.send(&mut encoder);
        gpu.queue().submit([encoder.finish()]);
        gpu.wait()?;
        self.receive().ok_or_else(not_read_back)
    }
}

fn not_read_back() -> GpuError {
    GpuError::Device("a result could not be read back".into())
}

/// Waits for the GPU, and returns a buffer's content.
pub fn read_buffer<T: bytemuck::Pod>(gpu: &Gpu, buffer: &wgpu::Buffer) -> Result<Vec<T>, GpuError> {
    let mut readback = Readback::new(gpu, buffer.size());
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    readback.copy_buffer(&mut encoder, buffer);
    finish_reading(gpu, encoder, readback)
}

fn finish_reading<T: bytemuck::Pod>(
    gpu: &Gpu,
    encoder: wgpu::CommandEncoder,
    mut readback: Readback,
) -> Result<Vec<T>, GpuError> {
    gpu.queue().submit([encoder.finish()]);
    gpu.wait()?;
    readback.take().ok_or_else(not_read_back)
}

/// Waits for the GPU, and returns a texture's texels, row after row. `T` must be the size of one.
pub fn read_texture<T: bytemuck::Pod>(gpu: &Gpu, texture: &wgpu::Texture) -> Result<Vec<T>, GpuError> {
    // A large picture may not fit in one buffer, so it is read in bands of rows.
    const BAND_BYTES: u32 = 64 << 20;
    let size = size_of_texture(texture);
    let row_bytes = (size.x * size_of::<T>() as u32).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let rows_per_band = BAND_BYTES / row_bytes;
    let mut texels = Vec::with_capacity(size.x as usize * size.y as usize);
    for first_row in (0..size.y).step_by(rows_per_band as usize) {
        let rows = first_row..size.y.min(first_row + rows_per_band);
        let mut readback = Readback::new(gpu, u64::from(row_bytes) * rows.len() as u64);
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        readback.copy_rows(&mut encoder, texture, rows, row_bytes);
        let band: Vec<T> = finish_reading(gpu, encoder, readback)?;
        for padded_row in band.chunks(row_bytes as usize / size_of::<T>()) {
            texels.extend(&padded_row[..size.x as usize]);
        }
    }
    Ok(texels)
}

/// Waits for the GPU, and returns the texels of a texture of four half floats.
pub fn read_half_floats(gpu: &Gpu, texture: &Texture) -> Result<Vec<glam::Vec4>, GpuError> {
    let stored: Vec<[half::f16; 4]> = read_texture(gpu, &texture.texture)?;
    Ok(stored.into_iter().map(|texel| texel.map(f32::from).into()).collect())
}

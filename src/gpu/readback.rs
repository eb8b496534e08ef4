//! Brings results back to the CPU.

use super::texture::{Texture, size_of_texture};
use super::{Gpu, GpuError, buffer};
use std::sync::{Arc, OnceLock};

/// A buffer that commands copy into, and that is read once they have run.
#[derive(Debug)]
pub struct Readback {
    pub buffer: wgpu::Buffer,
    /// Set by the device when the mapping has succeeded or failed.
    outcome: Option<Arc<OnceLock<bool>>>,
}

impl Readback {
    pub fn new(gpu: &Gpu, bytes: u64) -> Self {
        Self {
            buffer: buffer::create(
                gpu,
                "read-back",
                wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
                bytes,
            ),
            outcome: None,
        }
    }

    /// Whether it may be copied into.
    pub fn is_idle(&self) -> bool {
        self.outcome.is_none()
    }

    /// Call after submitting the copy.
    pub fn request(&mut self) {
        let outcome = self.outcome.insert(Arc::default()).clone();
        self.buffer.map_async(wgpu::MapMode::Read, .., move |result| _ = outcome.set(result.is_ok()));
    }

    /// Call after submitting the copy. Waits for the GPU.
    pub fn wait_for<T: bytemuck::Pod>(&mut self, gpu: &Gpu) -> Result<Vec<T>, GpuError> {
        self.request();
        gpu.wait()?;
        self.take().ok_or_else(|| GpuError::Device("a result could not be read back".into()))
    }

    /// The content, once the device has been polled after finishing the copy.
    pub fn take<T: bytemuck::Pod>(&mut self) -> Option<Vec<T>> {
        let succeeded = *self.outcome.as_ref()?.get()?;
        self.outcome = None;
        let mapped = self.buffer.get_mapped_range(..).ok().filter(|_| succeeded)?;
        let content = mapped.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect();
        drop(mapped);
        self.buffer.unmap();
        Some(content)
    }
}

/// Waits for the GPU, and returns a texture's texels, row after row. `T` must be the size of one.
pub fn read_texture<T: bytemuck::Pod>(gpu: &Gpu, texture: &wgpu::Texture) -> Result<Vec<T>, GpuError> {
    const BAND_BYTES: u32 = 64 << 20;
    let size = size_of_texture(texture);
    let row_bytes = (size.x * size_of::<T>() as u32).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let band_rows = BAND_BYTES / row_bytes;
    let mut texels = Vec::with_capacity(size.x as usize * size.y as usize);
    // In bands, because a large picture may not fit in one buffer.
    for y in (0..size.y).step_by(band_rows as usize) {
        let height = band_rows.min(size.y - y);
        let mut readback = Readback::new(gpu, (row_bytes * height).into());
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y, z: 0 }, ..texture.as_image_copy() },
            wgpu::TexelCopyBufferInfo { buffer: &readback.buffer, layout },
            wgpu::Extent3d { width: size.x, height, depth_or_array_layers: 1 },
        );
        gpu.queue.submit([encoder.finish()]);
        let padded: Vec<T> = readback.wait_for(gpu)?;
        padded.chunks(row_bytes as usize / size_of::<T>()).for_each(|row| texels.extend(&row[..size.x as usize]));
    }
    Ok(texels)
}

/// The same for a texture of four half floats.
pub fn read_half_floats(gpu: &Gpu, texture: &Texture) -> Result<Vec<glam::Vec4>, GpuError> {
    let stored: Vec<[half::f16; 4]> = read_texture(gpu, &texture.texture)?;
    Ok(stored.into_iter().map(|texel| texel.map(f32::from).into()).collect())
}

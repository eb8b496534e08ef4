//! Buffers whose size follows their content.

use super::device::{Gpu, GpuError, within_limit};
use std::ops::Range;
use wgpu::BufferUsages;

/// Large enough for one of any record, since a shader cannot be given an empty array.
const MIN_BYTES: u64 = 256;
/// Sizes are multiples of this, which is the alignment of the widest WGSL types.
const ALIGNMENT: u64 = 16;

/// A buffer that grows, before it is written, to whatever it has to hold.
#[derive(Debug)]
pub struct GrowingBuffer {
    buffer: wgpu::Buffer,
    label: &'static str,
    max_bytes: u64,
}

impl GrowingBuffer {
    pub fn new(gpu: &Gpu, label: &'static str, usage: BufferUsages) -> Self {
        let mut buffer = Self::bound_in_parts(gpu, label, usage);
        if usage.contains(BufferUsages::STORAGE) {
            buffer.max_bytes = gpu.max_storage_bytes();
        }
        buffer
    }

    /// A buffer that may grow past what one storage binding can show.
    pub fn bound_in_parts(gpu: &Gpu, label: &'static str, usage: BufferUsages) -> Self {
        Self {
            buffer: create_buffer(gpu, label, usage | BufferUsages::COPY_DST, MIN_BYTES),
            label,
            max_bytes: gpu.device().limits().max_buffer_size,
        }
    }

    /// The most that it can grow to on this device.
    pub fn max_bytes(&self) -> u64 {
        self.max_bytes / ALIGNMENT * ALIGNMENT
    }

    /// Makes room, with half as much again to spare. The content is lost if the buffer has to grow.
    pub fn reserve(&mut self, gpu: &Gpu, bytes: u64) -> Result<(), GpuError> {
        self.grow(gpu, bytes, bytes / 2)
    }

    /// Makes room with none to spare, for content that seldom grows.
    pub fn reserve_exact(&mut self, gpu: &Gpu, bytes: u64) -> Result<(), GpuError> {
        self.grow(gpu, bytes, 0)
    }

    /// As [`GrowingBuffer::reserve_exact`], but the GPU copies the content over. The buffer needs `COPY_SRC`.
    pub fn reserve_keeping(&mut self, gpu: &Gpu, bytes: u64) -> Result<(), GpuError> {
        let old = self.buffer.clone();
        self.reserve_exact(gpu, bytes)?;
        if self.buffer != old {
            let mut encoder = gpu.device().create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(&old, 0, &self.buffer, 0, old.size());
            gpu.queue().submit([encoder.finish()]);
        }
        Ok(())
    }

    /// Replaces the content.
    pub fn write<T: bytemuck::Pod>(&mut self, gpu: &Gpu, items: &[T]) -> Result<(), GpuError> {
        self.reserve(gpu, size_of_val(items) as u64)?;
        self.write_at(gpu, 0, items);
        Ok(())
    }

    /// Overwrites items that the buffer already has room for.
    pub fn write_at<T: bytemuck::Pod>(&self, gpu: &Gpu, first: usize, items: &[T]) {
        gpu.write_buffer(&self.buffer, first * size_of::<T>(), bytemuck::cast_slice(items));
    }

    /// As [`GrowingBuffer::write_at`], for items that lie in no slice.
    pub fn write_each_at<T: bytemuck::Pod>(&self, gpu: &Gpu, first: usize, items: impl ExactSizeIterator<Item = T>) {
        gpu.write_items(&self.buffer, first, items);
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.buffer
    }

    pub fn bytes(&self) -> u64 {
        self.buffer.size()
    }

    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        self.buffer.as_entire_binding()
    }

    /// How many items it has room for.
    pub fn capacity<T>(&self) -> usize {
        self.buffer.size() as usize / size_of::<T>()
    }

    /// Binds just these items, of which there must be at least one. A shader's `arrayLength` then counts them.
    pub fn binding_of<T>(&self, items: Range<usize>) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &self.buffer,
            offset: (items.start * size_of::<T>()) as u64,
            size: wgpu::BufferSize::new((items.len() * size_of::<T>()) as u64),
        })
    }

    fn grow(&mut self, gpu: &Gpu, bytes: u64, spare_bytes: u64) -> Result<(), GpuError> {
        if bytes > self.buffer.size() {
            within_limit(|| format!("the buffer of {}, in bytes,", self.label), bytes, self.max_bytes())?;
            let size = (bytes + spare_bytes).next_multiple_of(ALIGNMENT).min(self.max_bytes());
            self.buffer = create_buffer(gpu, self.label, self.buffer.usage(), size);
        }
        Ok(())
    }
}

pub fn create_buffer(gpu: &Gpu, label: &str, usage: BufferUsages, size: u64) -> wgpu::Buffer {
    gpu.device().create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}

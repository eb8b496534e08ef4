use super::device::within_limit;
use super::{Gpu, GpuError};
use wgpu::BufferUsages;

/// Large enough for one of any record, since a shader cannot be given an empty array.
const MIN_BYTES: u64 = 256;

/// A buffer that grows, before it is written, to whatever it has to hold.
#[derive(Debug)]
pub struct GrowingBuffer {
    buffer: wgpu::Buffer,
    label: &'static str,
}

impl GrowingBuffer {
    pub fn new(gpu: &Gpu, label: &'static str, usage: BufferUsages) -> Self {
        Self { buffer: create(gpu, label, usage | BufferUsages::COPY_DST, MIN_BYTES), label }
    }

    pub fn holding<T: bytemuck::Pod>(
        gpu: &Gpu,
        label: &'static str,
        usage: BufferUsages,
        items: &[T],
    ) -> Result<Self, GpuError> {
        let mut buffer = Self::new(gpu, label, usage);
        buffer.grow(gpu, size_of_val(items) as u64, 0)?;
        buffer.write(gpu, items).map(|()| buffer)
    }

    /// The most bytes that this buffer can have on the device.
    pub fn limit(&self, gpu: &Gpu) -> u64 {
        let limits = gpu.device.limits();
        let is_storage = self.buffer.usage().contains(BufferUsages::STORAGE);
        limits.max_buffer_size.min(if is_storage { limits.max_storage_buffer_binding_size } else { u64::MAX }) & !15
    }

    /// Makes room. The content is lost if the buffer has to grow.
    pub fn reserve(&mut self, gpu: &Gpu, bytes: u64) -> Result<(), GpuError> {
        self.grow(gpu, bytes, bytes / 2)
    }

    /// Replaces the content.
    pub fn write<T: bytemuck::Pod>(&mut self, gpu: &Gpu, items: &[T]) -> Result<(), GpuError> {
        self.reserve(gpu, size_of_val(items) as u64)?;
        self.write_at(gpu, 0, items);
        Ok(())
    }

    /// Overwrites items that the buffer already has room for.
    pub fn write_at<T: bytemuck::Pod>(&self, gpu: &Gpu, first: usize, items: &[T]) {
        if !items.is_empty() {
            gpu.queue.write_buffer(&self.buffer, (first * size_of::<T>()) as u64, bytemuck::cast_slice(items));
        }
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

    /// Binds just the first bytes, which must be more than none.
    pub fn binding_of(&self, bytes: usize) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &self.buffer,
            offset: 0,
            size: wgpu::BufferSize::new(bytes as u64),
        })
    }

    fn grow(&mut self, gpu: &Gpu, bytes: u64, spare: u64) -> Result<(), GpuError> {
        if bytes > self.buffer.size() {
            let limit = self.limit(gpu);
            within_limit(|| format!("the buffer of {}, in bytes,", self.label), bytes, limit)?;
            self.buffer = create(gpu, self.label, self.buffer.usage(), (bytes + spare).next_multiple_of(16).min(limit));
        }
        Ok(())
    }
}

pub fn create(gpu: &Gpu, label: &str, usage: BufferUsages, size: u64) -> wgpu::Buffer {
    gpu.device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}

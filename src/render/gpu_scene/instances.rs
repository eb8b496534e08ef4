//! The objects that some draws are to show, in drawing order.

use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::{Gpu, GpuError};
use crate::render::interface::formats::INSTANCE_SLOT;
use crate::render::interface::records;
use crate::visibility::DrawList;
use std::ops::Range;
use wgpu::{BindingResource, BufferUsages};

const RECORD_BYTES: u64 = size_of::<records::Object>() as u64;

/// Whatever culls the objects has only to list their numbers. The `gather` pass then fetches their records.
#[derive(Debug)]
pub struct Instances {
    ids: GrowingBuffer,
    records: GrowingBuffer,
    count: usize,
    /// That of the draw list whose opaque objects are in `ids`, if it keeps those from frame to frame.
    opaque_revision: Option<u64>,
}

impl Instances {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            ids: GrowingBuffer::bound_in_parts(gpu, "drawn objects", BufferUsages::STORAGE),
            records: GrowingBuffer::bound_in_parts(gpu, "instances", BufferUsages::STORAGE | BufferUsages::VERTEX),
            count: 0,
            opaque_revision: None,
        }
    }

    pub fn upload(&mut self, gpu: &Gpu, objects: &[u32]) -> Result<(), GpuError> {
        self.records.reserve(gpu, objects.len() as u64 * RECORD_BYTES)?;
        self.ids.write(gpu, objects)?;
        self.count = objects.len();
        self.opaque_revision = None;
        Ok(())
    }

    /// Uploads a list's objects, without the opaque ones if those are there already.
    pub fn upload_list(&mut self, gpu: &Gpu, list: &DrawList) -> Result<(), GpuError> {
        let objects = list.objects();
        let has_opaque = list.opaque_revision().is_some() && list.opaque_revision() == self.opaque_revision;
        if has_opaque && objects.len() <= self.capacity() {
            let first_transparent = list.opaque_object_count();
            self.ids.write_at(gpu, first_transparent, &objects[first_transparent..]);
            self.count = objects.len();
        } else {
            self.upload(gpu, objects)?;
            self.opaque_revision = list.opaque_revision();
        }
        Ok(())
    }

    /// The instances that one binding shows, from `first` on. It takes in the spare room, so that the binding need not
    /// change with their count.
    pub fn part_from(&self, first: usize, max_count: usize) -> Range<usize> {
        first..self.capacity().min(first + max_count)
    }

    fn capacity(&self) -> usize {
        self.ids.capacity::<u32>().min(self.records.capacity::<records::Object>())
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn ids(&self, instances: Range<usize>) -> BindingResource<'_> {
        self.ids.binding_of::<u32>(instances)
    }

    pub fn records(&self, instances: Range<usize>) -> BindingResource<'_> {
        self.records.binding_of::<records::Object>(instances)
    }

    /// Sets the records for drawing, so that instance 0 of a draw is instance `first` of these.
    pub fn set(&self, pass: &mut wgpu::RenderPass, first: u32) {
        pass.set_vertex_buffer(INSTANCE_SLOT, self.records.buffer().slice(u64::from(first) * RECORD_BYTES..));
    }
}

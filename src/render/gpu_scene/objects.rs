//! The record of every object: its transform, its mesh and its material, now and as of the frame before.
//!
//! They are uploaded once. After that a frame sends only the records of the objects that moved.

use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::{Gpu, GpuError};
use crate::render::interface::records;
use crate::visibility::LiveScene;
use wgpu::{BindingResource, BufferUsages};

/// With 64 threads to a workgroup, one dispatch covers a page on any device.
const MAX_OBJECTS_PER_PAGE: u64 = 1 << 21;
const RECORD_BYTES: u64 = size_of::<records::Object>() as u64;

#[derive(Debug)]
pub struct Objects {
    /// One, unless there are more objects than one storage binding holds, which is at least two million.
    pages: Vec<ObjectPage>,
    per_page: usize,
    /// The time and the revision of the pose that the records show.
    moment: (f64, u64),
    /// The objects that were changed one by one since the last frame.
    edited: Vec<u32>,
    /// The objects whose previous record differs from their present one, in rising order.
    moved: Vec<u32>,
    /// Settling and measuring also upload moves, so one frame may have several uploads.
    uploads_this_frame: u32,
    /// Working memory.
    staged: Vec<records::Object>,
}

#[derive(Debug)]
pub struct ObjectPage {
    count: usize,
    records: GrowingBuffer,
    /// None until one of these objects moves. Till then the records are their own previous values.
    previous: Option<GrowingBuffer>,
    moves: GrowingBuffer,
    move_count: usize,
}

impl Objects {
    pub fn new(gpu: &Gpu) -> Self {
        // A multiple of 64, so that a page's worth of ids is a multiple of the 256 bytes that binding offsets need.
        let per_page = (gpu.max_storage_bytes() / RECORD_BYTES).min(MAX_OBJECTS_PER_PAGE) / 64 * 64;
        Self {
            pages: Vec::new(),
            per_page: per_page as usize,
            moment: (0.0, 0),
            edited: Vec::new(),
            moved: Vec::new(),
            uploads_this_frame: 0,
            staged: Vec::new(),
        }
    }

    /// Writes every record afresh. No object then counts as having moved.
    pub fn upload(&mut self, gpu: &Gpu, live: &LiveScene) -> Result<(), GpuError> {
        // In pieces, so that a million records are not held twice.
        const RECORDS_PER_WRITE: usize = 1 << 14;
        let object_count = live.scene().objects.len();
        self.pages.clear();
        for first in (0..object_count).step_by(self.per_page) {
            let page = ObjectPage::new(gpu, self.per_page.min(object_count - first))?;
            for start in (0..page.count).step_by(RECORDS_PER_WRITE) {
                let end = page.count.min(start + RECORDS_PER_WRITE);
                self.staged.clear();
                self.staged.extend((first + start..first + end).map(|id| record_of(live, id as u32)));
                page.records.write_at(gpu, start, &self.staged);
            }
            self.pages.push(page);
        }
        self.moment = moment_of(live);
        self.edited.clear();
        self.moved.clear();
        Ok(())
    }

    /// Notes that one object's record is out of date.
    pub fn mark_edited(&mut self, object: u32) {
        self.edited.push(object);
    }

    /// Uploads the new records of what has moved since the last call, for the `move_objects` pass to put in place.
    pub fn upload_moves(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        live: &LiveScene,
    ) -> Result<(), GpuError> {
        let mut to_send = std::mem::take(&mut self.edited);
        if self.moment != moment_of(live) {
            self.moment = moment_of(live);
            to_send.extend(live.moving_objects());
        }
        sort_and_dedup(&mut to_send);
        self.uploads_this_frame = self.uploads_this_frame.saturating_add(1);
        if self.is_first_upload_of_frame() {
            // An object that has just stopped is sent once more, which brings its previous record level with its
            // present one.
            std::mem::swap(&mut self.moved, &mut to_send);
            if to_send != self.moved {
                to_send.extend(&self.moved);
                sort_and_dedup(&mut to_send);
            }
        } else {
            self.moved.extend(&to_send);
            sort_and_dedup(&mut self.moved);
        }

        let mut remaining = &to_send[..];
        for (number, page) in self.pages.iter_mut().enumerate() {
            let end_of_page = (number + 1) * self.per_page;
            let (in_page, rest) = remaining.split_at(remaining.partition_point(|&id| (id as usize) < end_of_page));
            remaining = rest;
            self.staged.clear();
            self.staged.extend(in_page.iter().map(|&id| record_of(live, id)));
            page.upload_moves(gpu, encoder, &self.staged)?;
        }
        // Its memory serves the next frame.
        to_send.clear();
        self.edited = to_send;
        Ok(())
    }

    /// Only then do the records that are replaced become the previous ones.
    pub fn is_first_upload_of_frame(&self) -> bool {
        self.uploads_this_frame == 1
    }

    /// The objects that have moved, or may have bent, since the frame before, in rising order.
    pub fn moved(&self) -> &[u32] {
        &self.moved
    }

    pub fn end_frame(&mut self) {
        self.uploads_this_frame = 0;
    }

    pub fn pages(&self) -> &[ObjectPage] {
        &self.pages
    }

    /// How many objects each page but the last holds.
    pub fn per_page(&self) -> usize {
        self.per_page
    }

    pub fn bytes(&self) -> u64 {
        let bytes = |page: &ObjectPage| {
            page.records.bytes() + page.moves.bytes() + page.previous.as_ref().map_or(0, GrowingBuffer::bytes)
        };
        self.pages.iter().map(bytes).sum()
    }
}

impl ObjectPage {
    fn new(gpu: &Gpu, count: usize) -> Result<Self, GpuError> {
        Ok(Self {
            count,
            records: record_buffer(gpu, "objects", count)?,
            previous: None,
            moves: GrowingBuffer::new(gpu, "object moves", BufferUsages::STORAGE),
            move_count: 0,
        })
    }

    pub fn records(&self) -> BindingResource<'_> {
        self.records.binding_of::<records::Object>(0..self.count)
    }

    /// The records as the frame before had them, for motion vectors.
    pub fn previous_records(&self) -> BindingResource<'_> {
        self.previous.as_ref().unwrap_or(&self.records).binding_of::<records::Object>(0..self.count)
    }

    pub fn move_count(&self) -> usize {
        self.move_count
    }

    /// Only for a page that has moves, since an empty range cannot be bound.
    pub fn moves(&self) -> BindingResource<'_> {
        self.moves.binding_of::<records::Object>(0..self.move_count)
    }

    fn upload_moves(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        moves: &[records::Object],
    ) -> Result<(), GpuError> {
        if !moves.is_empty() && self.previous.is_none() {
            let previous = record_buffer(gpu, "previous objects", self.count)?;
            encoder.copy_buffer_to_buffer(self.records.buffer(), 0, previous.buffer(), 0, None);
            self.previous = Some(previous);
        }
        self.moves.write(gpu, moves)?;
        self.move_count = moves.len();
        Ok(())
    }
}

fn record_buffer(gpu: &Gpu, label: &'static str, count: usize) -> Result<GrowingBuffer, GpuError> {
    let mut buffer = GrowingBuffer::new(gpu, label, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    buffer.reserve_exact(gpu, count as u64 * RECORD_BYTES)?;
    Ok(buffer)
}

fn record_of(live: &LiveScene, id: u32) -> records::Object {
    let object = &live.scene().objects[id as usize];
    let world_from_mesh = object.world_from_mesh_at(live.seconds());
    records::Object {
        x_axis: world_from_mesh.matrix3.x_axis.into(),
        id,
        y_axis: world_from_mesh.matrix3.y_axis.into(),
        mesh: object.mesh.0,
        z_axis: world_from_mesh.matrix3.z_axis.into(),
        material: object.material.0,
        origin: world_from_mesh.translation.into(),
        is_hidden: object.hidden.into(),
    }
}

fn moment_of(live: &LiveScene) -> (f64, u64) {
    (live.seconds(), live.revisions().pose)
}

fn sort_and_dedup(ids: &mut Vec<u32>) {
    // It takes linear time for ids that are in order already.
    ids.sort_unstable();
    ids.dedup();
}

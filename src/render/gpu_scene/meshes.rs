//! Every mesh of a scene, one after another in shared buffers. Each has a range that says where:
//!
//! ```text
//! ranges[mesh] ─ first_index ─> indices ─ plus first_vertex ─> positions, attributes
//! ```

use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::{Gpu, GpuError};
use crate::render::interface::formats::{ATTRIBUTE_SLOT, POSITION_SLOT};
use crate::scene::{Mesh, MeshId, Scene, Vertex};
use rayon::prelude::*;
use std::hash::{DefaultHasher, Hash, Hasher};
use wgpu::BufferUsages;

const INDEX_BYTES: usize = size_of::<u32>();

#[derive(Debug, Default)]
pub struct Meshes {
    /// One, unless the meshes are more than the device's largest buffer holds.
    pages: Vec<MeshPage>,
    /// Where each mesh lies.
    ranges: Vec<MeshRange>,
    /// Of each mesh's content, to tell it from another that has taken its number.
    digests: Vec<u64>,
    /// Working memory.
    pose_staging: Staging,
}

/// Where a mesh lies in the shared buffers. Its indices count from `first_vertex`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MeshRange {
    pub page: u32,
    pub first_vertex: u32,
    pub first_index: u32,
    pub index_count: u32,
}

#[derive(Debug)]
pub struct MeshPage {
    positions: GrowingBuffer,
    attributes: GrowingBuffer,
    indices: GrowingBuffer,
}

#[derive(Clone, Copy, Default)]
struct PageSize {
    vertices: u64,
    indices: u64,
}

impl Meshes {
    /// Uploads the meshes that are not yet where they belong.
    pub fn upload(&mut self, gpu: &Gpu, scene: &Scene) -> Result<(), GpuError> {
        let (ranges, page_sizes) = lay_out(scene.meshes(), gpu.device().limits().max_buffer_size);
        let digests: Vec<u64> = scene.meshes().par_iter().map(digest_of).collect();
        // Taken first, so that after a failure nothing is believed to be in place.
        let old_digests = std::mem::take(&mut self.digests);

        self.pages.resize_with(page_sizes.len(), || MeshPage::new(gpu));
        for (page, size) in self.pages.iter_mut().zip(page_sizes) {
            page.reserve(gpu, size)?;
        }

        let mut staging = Staging::default();
        for (index, (mesh, range)) in scene.meshes().iter().zip(&ranges).enumerate() {
            let is_in_place = old_digests.get(index) == Some(&digests[index]) && self.ranges.get(index) == Some(range);
            if is_in_place || !staging.has_room_for(range) {
                staging.flush(gpu, &self.pages);
            }
            if !is_in_place {
                staging.add(range, mesh.vertices(), mesh.indices());
            }
        }
        staging.flush(gpu, &self.pages);
        self.ranges = ranges;
        self.digests = digests;
        Ok(())
    }

    /// Uploads the vertices that skins and morph targets move, for when the `bend` pass does not write them.
    pub fn upload_pose(&mut self, gpu: &Gpu, scene: &Scene) {
        for &mesh in &scene.animation.meshes {
            self.pose_staging.add(&self.ranges[mesh.index()], scene.meshes()[mesh.index()].vertices(), &[]);
            self.pose_staging.flush(gpu, &self.pages);
        }
    }

    pub fn range(&self, mesh: MeshId) -> MeshRange {
        self.ranges[mesh.index()]
    }

    /// One for each mesh, which changes when its content is uploaded anew.
    pub fn digests(&self) -> &[u64] {
        &self.digests
    }

    /// There is always a first page, even for a scene with no meshes.
    pub fn pages(&self) -> &[MeshPage] {
        &self.pages
    }

    pub fn bytes(&self) -> u64 {
        self.pages.iter().map(|page| page.positions.bytes() + page.attributes.bytes() + page.indices.bytes()).sum()
    }
}

impl MeshPage {
    fn new(gpu: &Gpu) -> Self {
        let shared_usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        let buffer = |label, usage| GrowingBuffer::bound_in_parts(gpu, label, usage | shared_usage);
        Self {
            positions: buffer("a mesh's positions", BufferUsages::VERTEX),
            attributes: buffer("a mesh's vertices", BufferUsages::VERTEX),
            indices: buffer("a mesh's indices", BufferUsages::INDEX),
        }
    }

    /// Sets its buffers for drawing.
    pub fn set(&self, pass: &mut wgpu::RenderPass) {
        pass.set_vertex_buffer(POSITION_SLOT, self.positions.buffer().slice(..));
        pass.set_vertex_buffer(ATTRIBUTE_SLOT, self.attributes.buffer().slice(..));
        pass.set_index_buffer(self.indices.buffer().slice(..), wgpu::IndexFormat::Uint32);
    }

    pub fn positions(&self) -> &wgpu::Buffer {
        self.positions.buffer()
    }

    pub fn attributes(&self) -> &wgpu::Buffer {
        self.attributes.buffer()
    }

    pub fn indices(&self) -> &wgpu::Buffer {
        self.indices.buffer()
    }

    fn reserve(&mut self, gpu: &Gpu, size: PageSize) -> Result<(), GpuError> {
        self.attributes.reserve_keeping(gpu, size.vertices * Vertex::ATTRIBUTE_BYTES as u64)?;
        self.positions.reserve_keeping(gpu, size.vertices * Vertex::POSITION_BYTES as u64)?;
        self.indices.reserve_keeping(gpu, size.indices * INDEX_BYTES as u64)
    }
}

/// Gathers meshes that follow one another into one write. Each write costs the driver kilobytes, however small it is.
#[derive(Debug, Default)]
struct Staging {
    /// Where the first of them goes. None while there is none.
    start: Option<MeshRange>,
    positions: Vec<u8>,
    attributes: Vec<u8>,
    indices: Vec<u32>,
}

impl Staging {
    fn has_room_for(&self, next: &MeshRange) -> bool {
        const MAX_BYTES: usize = 1 << 20;
        let is_full = self.attributes.len().max(size_of_val(&self.indices[..])) >= MAX_BYTES;
        !is_full && self.start.is_none_or(|start| start.page == next.page)
    }

    fn add(&mut self, range: &MeshRange, vertices: &[Vertex], indices: &[u32]) {
        self.start.get_or_insert(*range);
        self.positions.reserve(vertices.len() * Vertex::POSITION_BYTES);
        self.attributes.reserve(vertices.len() * Vertex::ATTRIBUTE_BYTES);
        for vertex in vertices {
            let (position, rest) = bytemuck::bytes_of(vertex).split_at(Vertex::POSITION_BYTES);
            self.positions.extend_from_slice(position);
            self.attributes.extend_from_slice(rest);
        }
        self.indices.extend_from_slice(indices);
    }

    fn flush(&mut self, gpu: &Gpu, pages: &[MeshPage]) {
        let Some(start) = self.start.take() else { return };
        let page = &pages[start.page as usize];
        page.positions.write_at(gpu, start.first_vertex as usize * Vertex::POSITION_BYTES, &self.positions);
        page.attributes.write_at(gpu, start.first_vertex as usize * Vertex::ATTRIBUTE_BYTES, &self.attributes);
        page.indices.write_at(gpu, start.first_index as usize, &self.indices);
        self.positions.clear();
        self.attributes.clear();
        self.indices.clear();
    }
}

/// Puts each mesh after the one before, and starts a new page where a buffer would pass `max_buffer_bytes`.
fn lay_out(meshes: &[Mesh], max_buffer_bytes: u64) -> (Vec<MeshRange>, Vec<PageSize>) {
    // Within 4 GiB, the numbers of vertices and indices fit in what a draw takes.
    let max_bytes = max_buffer_bytes.min(u32::MAX.into()) / 16 * 16;
    let fits = |size: PageSize| {
        (size.vertices * Vertex::ATTRIBUTE_BYTES as u64).max(size.indices * INDEX_BYTES as u64) <= max_bytes
    };
    let mut ranges = Vec::with_capacity(meshes.len());
    let mut full_pages = Vec::new();
    let mut page = PageSize::default();
    for mesh in meshes {
        let size = PageSize { vertices: mesh.vertex_count() as u64, indices: mesh.indices().len() as u64 };
        if !fits(page.plus(size)) {
            full_pages.push(std::mem::take(&mut page));
        }
        ranges.push(MeshRange {
            page: full_pages.len() as u32,
            first_vertex: page.vertices as u32,
            first_index: page.indices as u32,
            index_count: size.indices as u32,
        });
        page = page.plus(size);
    }
    full_pages.push(page);
    (ranges, full_pages)
}

impl PageSize {
    fn plus(self, other: Self) -> Self {
        Self { vertices: self.vertices + other.vertices, indices: self.indices + other.indices }
    }
}

fn digest_of(mesh: &Mesh) -> u64 {
    let mut hasher = DefaultHasher::new();
    bytemuck::cast_slice::<_, u8>(mesh.vertices()).hash(&mut hasher);
    mesh.indices().hash(&mut hasher);
    hasher.finish()
}

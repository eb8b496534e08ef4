//! What the GPU needs in order to cull a view's opaque objects, besides their records and the list of them.

use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::readback::Counters;
use crate::gpu::{Gpu, GpuError};
use crate::render::gpu_scene::GpuScene;
use crate::render::interface::{Features, records};
use crate::render::plan::{GpuCulling, ViewRequest};
use crate::scene::{Mesh, Topology};
use crate::visibility::{Draw, DrawList, LiveScene, Revisions};
use glam::{UVec4, Vec3};
use wgpu::BufferUsages;

#[derive(Debug)]
pub struct CullBuffers {
    /// What `uniform` holds.
    pub record: records::Culling,
    pub uniform: GrowingBuffer,
    /// The camera that objects are culled by while the view is frozen.
    pub frozen_camera: GrowingBuffer,
    pub mesh_bounds: GrowingBuffer,
    /// What is left over from an earlier frame or scene can cost time, but never a pixel.
    pub visibilities: GrowingBuffer,
    pub pyramid: GrowingBuffer,
    pub marks: GrowingBuffer,
    pub draws: GrowingBuffer,
    pub counts: Counters<records::CullingCounts>,
    /// The state of the scene that `mesh_bounds` holds.
    revisions: Revisions,
    /// Working memory.
    staged_draws: Vec<records::CulledDraw>,
    staged_bounds: Vec<records::MeshBounds>,
}

impl CullBuffers {
    pub fn new(gpu: &Gpu) -> Self {
        let storage = |label| GrowingBuffer::new(gpu, label, BufferUsages::STORAGE);
        Self {
            record: records::Culling::default(),
            uniform: GrowingBuffer::new(gpu, "settings of culling", BufferUsages::UNIFORM),
            frozen_camera: GrowingBuffer::new(gpu, "frozen camera", BufferUsages::UNIFORM),
            mesh_bounds: storage("boxes of meshes"),
            visibilities: storage("visibility of objects"),
            pyramid: storage("depth pyramid"),
            marks: storage("marks of objects"),
            draws: GrowingBuffer::new(gpu, "indirect draws", BufferUsages::STORAGE | BufferUsages::INDIRECT),
            counts: Counters::new(gpu, "counts of culling"),
            revisions: Revisions::default(),
            staged_draws: Vec::new(),
            staged_bounds: Vec::new(),
        }
    }

    pub fn upload(
        &mut self,
        gpu: &Gpu,
        culling: GpuCulling,
        request: &ViewRequest,
        list: &DrawList,
        live: &LiveScene,
        gpu_scene: &GpuScene,
    ) -> Result<(), GpuError> {
        self.record = culling.record(list, request.size);
        self.uniform.write(gpu, &[self.record])?;
        if let Some(frozen_view) = &request.frozen_view {
            self.frozen_camera.write(gpu, &[records::Camera::new(frozen_view, request.size, Features::MATERIAL)])?;
        }
        self.upload_mesh_bounds(gpu, live)?;

        self.staged_draws.clear();
        self.staged_draws.extend(list.opaque().iter().map(|draw| draw_record(draw, live, gpu_scene)));
        self.draws.write(gpu, &self.staged_draws)?;
        self.marks.reserve(gpu, u64::from(self.record.mark_count()) * size_of::<UVec4>() as u64)?;
        if culling == GpuCulling::Occlusion {
            self.visibilities.reserve_exact(gpu, (live.scene().objects.len() * size_of::<u32>()) as u64)?;
            self.pyramid.reserve_exact(gpu, (self.record.pyramid_texel_count() * size_of::<f32>()) as u64)?;
        }
        Ok(())
    }

    pub fn bytes(&self) -> u64 {
        [&self.mesh_bounds, &self.visibilities, &self.pyramid, &self.marks, &self.draws]
            .map(GrowingBuffer::bytes)
            .iter()
            .sum()
    }

    /// All of them at first, and after that the run that holds the meshes which bend.
    fn upload_mesh_bounds(&mut self, gpu: &Gpu, live: &LiveScene) -> Result<(), GpuError> {
        let meshes = live.scene().meshes();
        let bending = live.scene().animation.meshes.iter().map(|mesh| mesh.index());
        let changed = if self.revisions.meshes != live.revisions().meshes {
            self.mesh_bounds.reserve_exact(gpu, (meshes.len() * size_of::<records::MeshBounds>()) as u64)?;
            0..meshes.len()
        } else if self.revisions.pose != live.revisions().pose {
            bending.clone().min().unwrap_or(0)..bending.max().map_or(0, |last| last + 1)
        } else {
            0..0
        };
        self.staged_bounds.clear();
        self.staged_bounds.extend(meshes[changed.clone()].iter().map(bounds_record));
        self.mesh_bounds.write_at(gpu, changed.start, &self.staged_bounds);
        self.revisions = live.revisions();
        Ok(())
    }
}

fn bounds_record(mesh: &Mesh) -> records::MeshBounds {
    if mesh.indices().is_empty() {
        return records::MeshBounds { half_size: Vec3::NEG_ONE, ..Default::default() };
    }
    let bounds = mesh.loose_bounds();
    records::MeshBounds { center: bounds.center(), half_size: 0.5 * bounds.size(), ..Default::default() }
}

fn draw_record(draw: &Draw, live: &LiveScene, gpu_scene: &GpuScene) -> records::CulledDraw {
    let mesh = gpu_scene.meshes.range(draw.mesh);
    let index_count = draw.indices.len() as u32;
    let has_triangles = live.scene().meshes()[draw.mesh.index()].topology() == Topology::Triangles;
    records::CulledDraw {
        index_count,
        instance_count: 0,
        first_index: mesh.first_index + draw.indices.start,
        first_vertex: mesh.first_vertex,
        first_instance: 0,
        first_candidate: draw.instances.start,
        end_candidate: draw.instances.end,
        triangle_count: if has_triangles { index_count / 3 } else { 0 },
    }
}

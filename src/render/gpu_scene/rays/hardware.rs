//! The driver's own trees over the ray scene's triangles and instances, for hardware ray queries.
//!
//! They are built from the very rows that the shaders read, so a query's hit names a triangle and an instance there.

use super::instance_trees::RayInstance;
use super::mesh_trees::MeshPlace;
use super::rows::Row;
use crate::gpu::Gpu;
use crate::render::interface::constants::{RAY_CASTS_SHADOW, RAY_TRIANGLE_ROWS};
use glam::Mat4;
use wgpu::{AccelerationStructureFlags, AccelerationStructureUpdateMode, BlasTriangleGeometrySizeDescriptor};

/// An instance has 24 bits for a number of ours.
const MAX_INSTANCES: usize = 1 << 24;
/// Each mesh takes an allocation of its own, and drivers are slow or fail with very many.
const MAX_MESHES: usize = 1 << 16;

#[derive(Debug)]
pub struct HardwareTrees {
    /// None for a mesh with no triangles.
    meshes: Vec<Option<wgpu::Blas>>,
    top: wgpu::Tlas,
    /// The meshes whose trees have yet to be built.
    stale_meshes: Vec<usize>,
    is_top_stale: bool,
}

impl HardwareTrees {
    /// None if the device has no ray queries, or the scene is beyond their limits. `earlier` must be of the same meshes, and
    /// hands on their trees.
    pub fn new(gpu: &Gpu, meshes: &[MeshPlace], instance_count: usize, earlier: Option<Self>) -> Option<Self> {
        let limits = gpu.device().limits();
        let fits = instance_count <= MAX_INSTANCES.min(limits.max_tlas_instance_count as usize)
            && meshes.len() <= MAX_MESHES
            && meshes.iter().all(|mesh| mesh.triangle_count <= limits.max_blas_primitive_count);
        if !gpu.has_ray_queries() || !fits {
            return None;
        }
        let top = gpu.device().create_tlas(&wgpu::CreateTlasDescriptor {
            label: Some("instances"),
            max_instances: instance_count.max(1) as u32,
            flags: AccelerationStructureFlags::PREFER_FAST_TRACE,
            update_mode: AccelerationStructureUpdateMode::Build,
        });
        if let Some(earlier) = earlier {
            return Some(Self { top, is_top_stale: true, ..earlier });
        }
        Some(Self {
            meshes: meshes.iter().map(|mesh| (mesh.triangle_count > 0).then(|| create_tree(gpu, mesh))).collect(),
            top,
            stale_meshes: (0..meshes.len()).collect(),
            is_top_stale: true,
        })
    }

    pub fn note_moved_mesh(&mut self, mesh: usize) {
        self.stale_meshes.push(mesh);
        self.is_top_stale = true;
    }

    /// `first` is the position of the first of them among the ray scene's records.
    pub fn set_instances(&mut self, first: usize, instances: &[RayInstance]) {
        for (position, instance) in (first..).zip(instances) {
            let rows = Mat4::from(instance.world_from_mesh).transpose().to_cols_array();
            let transform = std::array::from_fn(|index| rows[index]);
            let caster =
                self.meshes[instance.mesh as usize].as_ref().filter(|_| instance.flags & RAY_CASTS_SHADOW != 0);
            self.top[position] = caster.map(|tree| wgpu::TlasInstance::new(tree, transform, position as u32, u8::MAX));
            self.is_top_stale = true;
        }
    }

    /// Builds the trees that are out of date. wgpu cannot refit them yet.
    pub fn record_builds(&mut self, encoder: &mut wgpu::CommandEncoder, rows: &wgpu::Buffer, places: &[MeshPlace]) {
        if !std::mem::take(&mut self.is_top_stale) {
            return;
        }
        let mut stale = std::mem::take(&mut self.stale_meshes);
        stale.sort_unstable();
        stale.dedup();
        let sizes: Vec<_> = stale.iter().map(|&mesh| size_of_geometry(&places[mesh])).collect();
        let mut builds = Vec::new();
        for (&mesh, size) in stale.iter().zip(&sizes) {
            let Some(blas) = &self.meshes[mesh] else { continue };
            let triangles = wgpu::BlasTriangleGeometry {
                size,
                vertex_buffer: rows,
                first_vertex: places[mesh].first_triangle_row,
                vertex_stride: size_of::<Row>() as u64,
                index_buffer: None,
                first_index: None,
                transform_buffer: None,
                transform_buffer_offset: None,
            };
            builds.push(wgpu::BlasBuildEntry {
                blas,
                geometry: wgpu::BlasGeometries::TriangleGeometries(vec![triangles]),
            });
        }
        encoder.build_acceleration_structures(&builds, [&self.top]);
    }

    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        self.top.as_binding()
    }
}

/// Each row of a triangle starts with one of its corners, and so serves as a vertex.
fn size_of_geometry(mesh: &MeshPlace) -> BlasTriangleGeometrySizeDescriptor {
    BlasTriangleGeometrySizeDescriptor {
        vertex_format: wgpu::VertexFormat::Float32x3,
        vertex_count: mesh.triangle_count * RAY_TRIANGLE_ROWS,
        index_format: None,
        index_count: None,
        flags: wgpu::AccelerationStructureGeometryFlags::OPAQUE,
    }
}

fn create_tree(gpu: &Gpu, mesh: &MeshPlace) -> wgpu::Blas {
    let descriptor = wgpu::CreateBlasDescriptor {
        label: Some("a mesh's triangles"),
        flags: AccelerationStructureFlags::PREFER_FAST_TRACE,
        update_mode: AccelerationStructureUpdateMode::Build,
    };
    let sizes = wgpu::BlasGeometrySizeDescriptors::Triangles { descriptors: vec![size_of_geometry(mesh)] };
    gpu.device().create_blas(&descriptor, sizes)
}

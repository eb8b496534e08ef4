use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::{Gpu, GpuError};
use crate::render::records::PlacedMesh;
use crate::spatial::{Instance, PackedNode};
use crate::visibility::LiveScene;
use crate::visibility::queries::Surfaces;
use glam::{Mat4, UVec2};

/// One scene's two-level BVH on the GPU. Nothing is built until it is first traced.
#[derive(Debug)]
pub struct TracedScene {
    /// The revisions of the [`Surfaces`] that the buffers hold.
    uploaded: [u64; 2],
    nodes: GrowingBuffer,
    placed_meshes: GrowingBuffer,
    triangles: GrowingBuffer,
    /// For each mesh, the position of its root and of its first triangle.
    mesh_starts: Vec<[u32; 2]>,
    /// The tree of instances follows those of the meshes.
    pub(super) top_root: u32,
}

impl TracedScene {
    pub fn new(gpu: &Gpu) -> Self {
        let [nodes, placed_meshes, triangles] = ["BVH nodes", "BVH instances", "BVH triangles"]
            .map(|label| GrowingBuffer::new(gpu, label, wgpu::BufferUsages::STORAGE));
        let (uploaded, mesh_starts, top_root) = Default::default();
        Self { uploaded, nodes, placed_meshes, triangles, mesh_starts, top_root }
    }

    /// Uploads whichever level has changed.
    pub(super) fn follow(&mut self, gpu: &Gpu, surfaces: &mut Surfaces, live: &LiveScene) -> Result<(), GpuError> {
        let (tree, revisions) = surfaces.tree_and_revisions(live);
        if revisions[0] != self.uploaded[0] {
            let (mut nodes, mut triangles) = (Vec::new(), Vec::new());
            self.mesh_starts.clear();
            for mesh in tree.meshes() {
                self.mesh_starts.push([nodes.len() as u32, triangles.len() as u32]);
                nodes.extend(mesh.tree().packed());
                triangles.extend(mesh.triangles().iter().map(|triangle| triangle.corners));
            }
            let most_nodes = nodes.len() + 3 * tree.instances().len() + 1;
            self.nodes.reserve(gpu, (most_nodes * size_of::<PackedNode>()) as u64)?;
            self.nodes.write_at(gpu, 0, &nodes);
            self.triangles.write(gpu, &triangles)?;
            self.top_root = nodes.len() as u32;
        }
        if revisions != self.uploaded {
            let place = |instance: &Instance| {
                let [x, y, z, _] = Mat4::from(instance.mesh_from_world()?).transpose().to_cols_array_2d();
                let [root, first_triangle] = self.mesh_starts[instance.mesh as usize];
                Some(PlacedMesh { mesh_from_world: [x, y, z], root, first_triangle, padding: UVec2::ZERO })
            };
            let absent = PlacedMesh { root: u32::MAX, ..PlacedMesh::default() };
            let placed: Vec<_> =
                tree.instances().iter().map(|one| one.as_ref().and_then(place).unwrap_or(absent)).collect();
            self.placed_meshes.write(gpu, &placed)?;
            self.nodes.write_at(gpu, self.top_root as usize, &tree.top().packed());
        }
        self.uploaded = revisions;
        Ok(())
    }

    pub(super) fn bindings(&self) -> [wgpu::BindingResource<'_>; 3] {
        [&self.nodes, &self.placed_meshes, &self.triangles].map(GrowingBuffer::binding)
    }
}

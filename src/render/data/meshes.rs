use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::{Gpu, GpuError};
use crate::scene::{Mesh, Scene, Vertex};
use crate::visibility::{Draw, LiveScene};
use rayon::prelude::*;
use std::hash::{DefaultHasher, Hash, Hasher};
use wgpu::{BufferUsages, VertexBufferLayout, VertexStepMode, vertex_attr_array};

#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Instance {
    world_from_mesh: [f32; 12],
    material: u32,
}

const VERTICES: VertexBufferLayout = VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: VertexStepMode::Vertex,
    attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x4, 3 => Float32x4, 4 => Unorm16x4],
};
const INSTANCES: VertexBufferLayout = VertexBufferLayout {
    array_stride: size_of::<Instance>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &vertex_attr_array![5 => Float32x3, 6 => Float32x3, 7 => Float32x3, 8 => Float32x3, 9 => Uint32],
};

pub const VERTEX_BUFFERS: &[Option<VertexBufferLayout>] = &[Some(VERTICES), Some(INSTANCES)];
/// The same buffers, of which only the position is fetched.
pub const POSITION_BUFFERS: &[Option<VertexBufferLayout>] =
    &[Some(VertexBufferLayout { attributes: &vertex_attr_array![0 => Float32x3], ..VERTICES }), Some(INSTANCES)];

#[derive(Debug, Default)]
pub struct Meshes(Vec<MeshBuffers>);

#[derive(Debug)]
struct MeshBuffers {
    vertices: GrowingBuffer,
    indices: GrowingBuffer,
    /// Tells the mesh from another that has taken its number.
    digest: u64,
}

impl Meshes {
    /// Uploads the meshes that are new since the last call.
    pub fn follow(&mut self, gpu: &Gpu, scene: &Scene) -> Result<(), GpuError> {
        let digests: Vec<_> = scene.meshes().par_iter().map(digest_of).collect();
        let kept = self.0.iter().zip(&digests).take_while(|&(kept, &digest)| kept.digest == digest).count();
        self.0.truncate(kept);
        for (mesh, digest) in scene.meshes().iter().zip(digests).skip(kept) {
            self.0.push(MeshBuffers {
                vertices: GrowingBuffer::holding(gpu, "a mesh's vertices", BufferUsages::VERTEX, mesh.vertices())?,
                indices: GrowingBuffer::holding(gpu, "a mesh's indices", BufferUsages::INDEX, mesh.indices())?,
                digest,
            });
        }
        Ok(())
    }

    /// Uploads the vertices that skins and morph targets move.
    pub fn pose(&self, gpu: &Gpu, scene: &Scene) {
        for mesh in scene.animation.meshes.iter().map(|mesh| mesh.index()) {
            self.0[mesh].vertices.write_at(gpu, 0, scene.meshes()[mesh].vertices());
        }
    }

    pub fn bytes(&self) -> u64 {
        self.0.iter().map(|mesh| mesh.vertices.bytes() + mesh.indices.bytes()).sum()
    }

    /// The instances must be bound already.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, draw: &Draw) {
        let mesh = &self.0[draw.mesh.index()];
        pass.set_vertex_buffer(0, mesh.vertices.buffer().slice(..));
        pass.set_index_buffer(mesh.indices.buffer().slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(draw.indices.clone(), 0, draw.instances.clone());
    }
}

fn digest_of(mesh: &Mesh) -> u64 {
    let mut hasher = DefaultHasher::new();
    (bytemuck::cast_slice::<_, u8>(mesh.vertices()), mesh.indices()).hash(&mut hasher);
    hasher.finish()
}

/// The transforms of the objects that are drawn. Nothing is kept or uploaded for the rest.
#[derive(Debug)]
pub struct Instances {
    staged: Vec<Instance>,
    buffer: GrowingBuffer,
}

impl Instances {
    pub fn new(gpu: &Gpu) -> Self {
        Self { staged: Vec::new(), buffer: GrowingBuffer::new(gpu, "instances", BufferUsages::VERTEX) }
    }

    /// Stages objects, and returns the instance number of the first.
    pub fn add(&mut self, live: &LiveScene, objects: &[u32]) -> u32 {
        let first = self.staged.len() as u32;
        self.staged.extend(objects.iter().map(|&id| {
            let object = &live.scene().objects[id as usize];
            Instance {
                world_from_mesh: object.world_from_mesh_at(live.seconds()).to_cols_array(),
                material: object.material.0,
            }
        }));
        first
    }

    /// Sends what was staged, and starts again.
    pub fn upload(&mut self, gpu: &Gpu) -> Result<(), GpuError> {
        let written = self.buffer.write(gpu, &self.staged);
        self.staged.clear();
        written
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass, first_instance: u32) {
        pass.set_vertex_buffer(1, self.buffer.buffer().slice(u64::from(first_instance) * INSTANCES.array_stride..));
    }
}

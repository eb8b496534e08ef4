//! The formats of the textures that passes draw to, and of the vertex buffers that they draw from.

use super::records;
use crate::scene::Vertex;
use crate::visibility::terrain::Patch;
use std::mem::offset_of;
use wgpu::{TextureFormat, VertexAttribute, VertexBufferLayout, VertexFormat, VertexStepMode, vertex_attr_array};

/// Exposed radiance and coverage.
pub const HDR_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
/// Reversed: 1 at the near plane and 0 at the far, which spreads a float's precision evenly over the distance.
pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
/// shaders/lib/shadow_slots.wgsl says what its layers hold.
pub const PIXEL_SHADOWS_FORMAT: TextureFormat = TextureFormat::Rgba32Uint;

/// shaders/surfaces.wgsl says what its channels hold.
pub const SURFACES_FORMAT: TextureFormat = TextureFormat::Rgba32Uint;

/// The slots of the three vertex buffers that meshes are drawn from.
pub const POSITION_SLOT: u32 = 0;
pub const INSTANCE_SLOT: u32 = 1;
pub const ATTRIBUTE_SLOT: u32 = 2;

const POSITIONS: VertexBufferLayout = VertexBufferLayout {
    array_stride: Vertex::POSITION_BYTES as u64,
    step_mode: VertexStepMode::Vertex,
    attributes: &vertex_attr_array![0 => Float32x3],
};

/// The normal, the tangent, two sets of texture coordinates, and the colour.
const ATTRIBUTES: VertexBufferLayout = VertexBufferLayout {
    array_stride: Vertex::ATTRIBUTE_BYTES as u64,
    step_mode: VertexStepMode::Vertex,
    attributes: &vertex_attr_array![1 => Float32x3, 2 => Float32x4, 3 => Float32x4, 4 => Unorm16x4],
};

const INSTANCES: VertexBufferLayout = VertexBufferLayout {
    array_stride: size_of::<records::Object>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &[
        attribute(5, VertexFormat::Float32x3, offset_of!(records::Object, x_axis)),
        attribute(6, VertexFormat::Float32x3, offset_of!(records::Object, y_axis)),
        attribute(7, VertexFormat::Float32x3, offset_of!(records::Object, z_axis)),
        attribute(8, VertexFormat::Float32x3, offset_of!(records::Object, origin)),
        attribute(9, VertexFormat::Uint32, offset_of!(records::Object, material)),
        attribute(10, VertexFormat::Uint32, offset_of!(records::Object, id)),
    ],
};

pub const POSITION_BUFFERS: &[Option<VertexBufferLayout>] = &[Some(POSITIONS), Some(INSTANCES)];
pub const MESH_BUFFERS: &[Option<VertexBufferLayout>] = &[Some(POSITIONS), Some(INSTANCES), Some(ATTRIBUTES)];

/// For motion vectors, the positions of the frame before take the place of the attributes.
pub const MOTION_BUFFERS: &[Option<VertexBufferLayout>] = &[
    Some(POSITIONS),
    Some(INSTANCES),
    Some(VertexBufferLayout { attributes: &vertex_attr_array![1 => Float32x3], ..POSITIONS }),
];

/// The terrain's vertices follow from their numbers, so it has only its patches.
pub const PATCH_SLOT: u32 = 0;
pub const PATCH_BUFFERS: &[Option<VertexBufferLayout>] = &[Some(VertexBufferLayout {
    array_stride: size_of::<Patch>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &vertex_attr_array![0 => Uint32x2, 1 => Uint32, 2 => Float32, 3 => Float32x4],
})];

const fn attribute(shader_location: u32, format: VertexFormat, offset: usize) -> VertexAttribute {
    VertexAttribute { shader_location, format, offset: offset as u64 }
}

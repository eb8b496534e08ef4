//! The meshes that bend, as the `bend` pass reads them: their shapes at rest, uploaded once, and their present poses.
//!
//! shaders/bend.wgsl shows the layout.

use super::meshes::Meshes;
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::{Gpu, GpuError};
use crate::render::interface::constants::{MORPH_COLOR, MORPH_NORMAL, MORPH_POSITION, MORPH_TANGENT, MORPH_UV};
use crate::render::interface::records::BendJob;
use crate::scene::Scene;
use crate::scene::animation::{Attribute, Deformable};
use std::collections::HashMap;
use std::sync::Arc;
use wgpu::{BindingResource, BufferUsages};

const SHIFT_WORDS: usize = 5;
const FLOATS_PER_JOINT: usize = 12;

#[derive(Debug)]
pub struct Bends {
    jobs: GrowingBuffer,
    /// For each job, where its mesh lies in the shared buffers.
    first_vertices: Vec<u32>,
    workgroup_count: u32,
    shapes: GrowingBuffer,
    poses: GrowingBuffer,
    /// Whether the meshes' buffers have yet to be given the pose in `poses`.
    is_pending: bool,
    /// Working memory.
    pose_floats: Vec<f32>,
}

impl Bends {
    /// None if nothing bends, or if it is more than one dispatch on this device can reach. The CPU then does the work.
    pub fn new(gpu: &Gpu, scene: &Scene, meshes: &Meshes) -> Result<Option<Self>, GpuError> {
        if scene.animation.meshes.is_empty() || !fit_one_binding(gpu, meshes) {
            return Ok(None);
        }
        let mut jobs = Vec::new();
        let mut shape_words = Vec::new();
        let mut jobs_by_shape = HashMap::new();
        let mut workgroup_count = 0;
        let mut pose_length = 0;
        for (deformer, bend) in scene.animation.bends() {
            let shape = &deformer.shape;
            let of_shape =
                *jobs_by_shape.entry(Arc::as_ptr(shape)).or_insert_with(|| add_shape(shape, &mut shape_words));
            jobs.push(BendJob {
                first_workgroup: workgroup_count,
                first_vertex: meshes.range(deformer.mesh).first_vertex,
                influences_per_vertex: if bend.joints.is_empty() { 0 } else { of_shape.influences_per_vertex },
                weights_start: pose_length as u32,
                joints_start: (pose_length + bend.weights.len()) as u32,
                ..of_shape
            });
            workgroup_count += of_shape.vertex_count.div_ceil(64);
            pose_length += bend.weights.len() + FLOATS_PER_JOINT * bend.joints.len();
        }
        let fits = |words: usize| (words * size_of::<u32>()) as u64 + 16 <= gpu.max_storage_bytes();
        let max_workgroups = gpu.device().limits().max_compute_workgroups_per_dimension;
        if !fits(shape_words.len()) || !fits(pose_length) || workgroup_count > max_workgroups {
            return Ok(None);
        }

        let buffer = |label| GrowingBuffer::new(gpu, label, BufferUsages::STORAGE);
        let mut bends = Self {
            jobs: buffer("meshes to bend"),
            first_vertices: jobs.iter().map(|job| job.first_vertex).collect(),
            workgroup_count,
            shapes: buffer("meshes at rest"),
            poses: buffer("poses"),
            is_pending: false,
            pose_floats: Vec::new(),
        };
        bends.jobs.write(gpu, &jobs)?;
        bends.shapes.reserve_exact(gpu, size_of_val(&shape_words[..]) as u64)?;
        bends.shapes.write_at(gpu, 0, &shape_words);
        Ok(Some(bends))
    }

    /// Whether the meshes that bend still lie where they did.
    pub fn are_in_place(&self, gpu: &Gpu, scene: &Scene, meshes: &Meshes) -> bool {
        let first_vertices = scene.animation.bends().map(|(deformer, _)| meshes.range(deformer.mesh).first_vertex);
        fit_one_binding(gpu, meshes) && first_vertices.eq(self.first_vertices.iter().copied())
    }

    pub fn upload_pose(&mut self, gpu: &Gpu, scene: &Scene) -> Result<(), GpuError> {
        self.pose_floats.clear();
        for (_, bend) in scene.animation.bends() {
            self.pose_floats.extend(bend.weights);
            self.pose_floats.extend(bend.joints.iter().flat_map(|joint| joint.to_cols_array()));
        }
        self.is_pending = true;
        self.poses.write(gpu, &self.pose_floats)
    }

    /// Whether a pose has been uploaded since the last call.
    pub fn take_pending(&mut self) -> bool {
        std::mem::take(&mut self.is_pending)
    }

    pub fn workgroup_count(&self) -> u32 {
        self.workgroup_count
    }

    pub fn jobs(&self) -> BindingResource<'_> {
        self.jobs.binding_of::<BendJob>(0..self.first_vertices.len())
    }

    pub fn shapes(&self) -> BindingResource<'_> {
        self.shapes.binding()
    }

    pub fn poses(&self) -> BindingResource<'_> {
        self.poses.binding()
    }

    pub fn bytes(&self) -> u64 {
        self.jobs.bytes() + self.shapes.bytes() + self.poses.bytes()
    }
}

fn fit_one_binding(gpu: &Gpu, meshes: &Meshes) -> bool {
    matches!(meshes.pages(), [page] if page.attributes().size() <= gpu.max_storage_bytes())
}

/// Appends a shape's words, and returns the part of a job that says where they are.
fn add_shape(shape: &Deformable, words: &mut Vec<u32>) -> BendJob {
    let rest_start = words.len() as u32;
    words.extend(bytemuck::cast_slice::<_, u32>(shape.rest.vertices()));
    let influences_start = words.len() as u32;
    words.extend(shape.influences.iter().flat_map(|influence| [influence.joint, influence.weight.to_bits()]));
    let morph_ranges_start = words.len() as u32;
    add_morphs(shape, words);
    BendJob {
        vertex_count: shape.rest.vertex_count() as u32,
        is_flat: shape.is_flat.into(),
        rest_start,
        influences_start,
        morph_ranges_start,
        influences_per_vertex: shape.influences_per_vertex() as u32,
        ..BendJob::default()
    }
}

/// The shape has its shifts by morph target, and a thread wants them by vertex. A counting sort turns them around.
fn add_morphs(shape: &Deformable, words: &mut Vec<u32>) {
    let mut cursors = vec![0; shape.rest.vertex_count() + 1];
    for &(vertex, _) in shape.morphs.iter().flat_map(|morph| &morph.shifts) {
        cursors[vertex as usize] += SHIFT_WORDS;
    }
    let mut end = words.len() + cursors.len();
    for cursor in &mut cursors {
        end += std::mem::replace(cursor, end);
    }
    words.extend(cursors.iter().map(|&start| start as u32));
    words.resize(end, 0);

    for morph in &shape.morphs {
        let label = (morph.target as u32) << 3 | attribute_number(morph.attribute);
        for &(vertex, shift) in &morph.shifts {
            let cursor = &mut cursors[vertex as usize];
            words[*cursor] = label;
            words[*cursor + 1..*cursor + SHIFT_WORDS].copy_from_slice(&shift.map(f32::to_bits));
            *cursor += SHIFT_WORDS;
        }
    }
}

fn attribute_number(attribute: Attribute) -> u32 {
    match attribute {
        Attribute::Position => MORPH_POSITION,
        Attribute::Normal => MORPH_NORMAL,
        Attribute::Tangent => MORPH_TANGENT,
        Attribute::Color => MORPH_COLOR,
        Attribute::Uv(set) => MORPH_UV + set as u32,
    }
}

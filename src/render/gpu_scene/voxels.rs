//! The levels of lit voxels, and the tables of colours, in one buffer of rows:
//!
//! ```text
//! | a slot of sides for each level, and a spare one | means of textures | materials | meshes |
//! ```
//!
//! A level is voxelized into the spare slot, and its old slot is then the spare one. So cones never read a half-made level.

use super::rays::{Row, row_of};
use super::voxel_paints::{Paints, mesh_row};
use crate::gpu::bindings::BindGroup;
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::{Gpu, GpuError};
use crate::render::interface::Context;
use crate::render::interface::bindings::VoxelsBindings;
use crate::render::interface::constants::VOXELS_ACROSS;
use crate::render::interface::records::{self, VoxelLevel};
use crate::render::plan::LevelPlace;
use crate::scene::MaterialId;
use crate::visibility::LiveScene;
use glam::Vec3;
use wgpu::{BindingResource, BufferUsages};

const ROWS_PER_LEVEL: u32 = 6 * VOXELS_ACROSS.pow(3);

#[derive(Debug)]
pub struct Voxels {
    rows: GrowingBuffer,
    uniform: GrowingBuffer,
    record: records::Voxels,
    spare_row: u32,
    /// With the revision of the meshes that they are for.
    mesh_rows: (u64, Vec<Row>),
    /// The revisions of the objects, of the meshes and of any animated materials. None if the tables are out of date.
    paints_made_for: Option<[u64; 3]>,
    /// The pairs of textures whose means the `voxels` pass has yet to find.
    pending_pairs: Vec<(MaterialId, u32)>,
}

impl Voxels {
    /// None of its levels is lit yet.
    pub fn new(gpu: &Gpu, level_count: u32) -> Self {
        let mut record = records::Voxels { level_count, ..Default::default() };
        for (slot, level) in (0..).zip(&mut record.levels) {
            level.first_row = slot * ROWS_PER_LEVEL;
        }
        Self {
            rows: GrowingBuffer::new(gpu, "voxels", BufferUsages::STORAGE | BufferUsages::COPY_SRC),
            uniform: GrowingBuffer::new(gpu, "levels of voxels", BufferUsages::UNIFORM),
            record,
            spare_row: level_count * ROWS_PER_LEVEL,
            mesh_rows: Default::default(),
            paints_made_for: None,
            pending_pairs: Vec::new(),
        }
    }

    pub fn level_count(&self) -> u32 {
        self.record.level_count
    }

    /// For a change to a material, which the live scene does not count.
    pub fn forget_paints(&mut self) {
        self.paints_made_for = None;
    }

    pub fn forget_light(&mut self) {
        for level in &mut self.record.levels {
            level.is_lit = 0;
        }
    }

    /// Uploads the tables of colours, if they are out of date.
    pub fn sync(&mut self, gpu: &Gpu, live: &LiveScene) -> Result<(), GpuError> {
        let scene = live.scene();
        let revisions = live.revisions();
        let pose = if scene.animation.materials.is_empty() { 0 } else { revisions.pose };
        let state = [revisions.objects, revisions.meshes, pose];
        if self.paints_made_for == Some(state) {
            return Ok(());
        }
        if self.mesh_rows.0 != revisions.meshes {
            self.mesh_rows = (revisions.meshes, scene.meshes().iter().map(mesh_row).collect());
        }
        let first_row = (self.level_count() + 1) * ROWS_PER_LEVEL;
        let mut paints = Paints::of(scene, first_row);
        self.record.materials_row = paints.materials_row;
        self.record.meshes_row = first_row + paints.rows.len() as u32;
        paints.rows.extend(&self.mesh_rows.1);
        // The terrain counts as one more mesh.
        paints.rows.push(row_of(Vec3::ONE, 0));

        self.rows.reserve_keeping(gpu, ((first_row as usize + paints.rows.len()) * size_of::<Row>()) as u64)?;
        self.rows.write_at(gpu, first_row as usize, &paints.rows);
        self.uniform.write(gpu, &[self.record])?;
        self.pending_pairs = paints.texture_pairs;
        self.paints_made_for = Some(state);
        Ok(())
    }

    /// The pairs of textures whose means the caller must now write, each to the row that comes with it.
    pub fn take_pending_pairs(&mut self) -> Vec<(MaterialId, u32)> {
        std::mem::take(&mut self.pending_pairs)
    }

    pub fn pair_binding(&self, row: u32) -> BindingResource<'_> {
        self.rows.binding_of::<Row>(row as usize..row as usize + 2)
    }

    /// Has the next submission voxelize a place into the spare slot. `round` chooses its random numbers.
    pub fn begin_level(&mut self, gpu: &Gpu, place: LevelPlace, round: u32) {
        let LevelPlace { first_center, voxel_metres } = place;
        self.record.round = round;
        self.record.updated =
            VoxelLevel { first_center, voxel_metres, first_row: self.spare_row, is_lit: 1, ..VoxelLevel::default() };
        self.uniform.write_at(gpu, 0, &[self.record]);
    }

    /// Once that has been submitted, puts it in place of a level.
    pub fn finish_level(&mut self, gpu: &Gpu, level: usize) {
        self.spare_row = std::mem::replace(&mut self.record.levels[level], self.record.updated).first_row;
        self.uniform.write_at(gpu, 0, &[self.record]);
    }

    pub fn bind(&self, context: &Context) -> BindGroup {
        context.bind(VoxelsBindings { voxels: self.uniform.binding(), voxel_rows: self.rows.binding() })
    }

    pub fn bytes(&self) -> u64 {
        self.rows.bytes()
    }
}

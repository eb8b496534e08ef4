//! Keeps the ray scene's buffer up to date.

use super::hardware::HardwareTrees;
use super::instance_trees::{InstanceSources, InstanceTree};
use super::masks::{MaskImage, Masks};
use super::mesh_trees::MeshTrees;
use super::rows::Row;
use super::terrain;
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::{Gpu, GpuError};
use crate::render::gpu_scene::materials::Materials;
use crate::render::gpu_scene::meshes::Meshes;
use crate::render::interface::Features;
use crate::render::interface::constants::{RAY_INSTANCE_ROWS, RAY_LEAF};
use crate::scene::{AlphaMode, Material, MeshId};
use crate::spatial::{BvhOptions, HeightMap};
use crate::visibility::LiveScene;
use crate::visibility::structure::bvh_options;
use std::collections::BTreeSet;
use std::sync::Arc;
use wgpu::{BindingResource, BufferUsages};

/// Each write to a buffer has a fixed cost, so small meshes go together, in writes of about this many rows.
const ROWS_PER_WRITE: usize = 1 << 16;

/// It holds nothing while nothing is traced.
#[derive(Debug)]
pub struct RayScene {
    rows: GrowingBuffer,
    /// The terrain's, which lies before the meshes.
    height_map: Option<Arc<HeightMap>>,
    meshes: MeshTrees,
    are_meshes_uploaded: bool,
    masks: Masks,
    moving: InstanceTree,
    top_level: TopLevel,
    hardware: Option<HardwareTrees>,
    /// What the buffer was laid out for. None if it has to be laid out again.
    assumptions: Option<Assumptions>,
    rooms_entered: Vec<u32>,
    /// The time, the pose and the edits of objects that the buffer shows.
    moment: Moment,
    /// Objects that have been placed by hand. They count as moving from then on, so that the next move is cheap.
    edited_objects: BTreeSet<u32>,
    /// Whether the `ray_masks` pass has yet to copy the masks' texels.
    are_masks_pending: bool,
}

/// The parts of the GPU's scene that the ray scene draws on.
#[derive(Clone, Copy)]
pub struct Uploaded<'a> {
    pub meshes: &'a Meshes,
    pub materials: &'a Materials,
}

/// What the rays are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RayUse {
    pub wants_hardware: bool,
    /// Paths test blended materials as they do masks.
    pub is_for_paths: bool,
}

/// While these stay the same, refitting is enough.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Assumptions {
    meshes_revision: u64,
    objects_revision: u64,
    options: BvhOptions,
    has_compressed_textures: bool,
    usage: RayUse,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Moment {
    seconds: f64,
    pose_revision: u64,
    object_edits: u64,
}

/// Where the parts of the top level start. The records of moving instances follow those of the still ones.
#[derive(Clone, Copy, Debug, Default)]
struct TopLevel {
    still_nodes_row: u32,
    moving_nodes_row: u32,
    records_row: u32,
    still_count: usize,
}

impl RayScene {
    pub fn new(gpu: &Gpu) -> Self {
        let for_hardware = if gpu.has_ray_queries() { BufferUsages::BLAS_INPUT } else { BufferUsages::empty() };
        Self {
            rows: GrowingBuffer::new(gpu, "triangles for rays, with any terrain", BufferUsages::STORAGE | for_hardware),
            height_map: None,
            meshes: MeshTrees::default(),
            are_meshes_uploaded: false,
            masks: Masks::default(),
            moving: InstanceTree::default(),
            top_level: TopLevel::default(),
            hardware: None,
            assumptions: None,
            rooms_entered: Vec::new(),
            moment: Moment::default(),
            edited_objects: BTreeSet::new(),
            are_masks_pending: false,
        }
    }

    /// Frees its memory, for as long as nothing is traced.
    pub fn release(&mut self, gpu: &Gpu) {
        if !self.meshes.places().is_empty() || self.assumptions.is_some() {
            *self = Self::new(gpu);
        }
    }

    /// For a change that the live scene does not count, such as to a material.
    pub fn forget_layout(&mut self) {
        self.assumptions = None;
    }

    /// For when a frame was lost, and with it perhaps the building of the driver's trees.
    pub fn forget_rows(&mut self) {
        self.are_meshes_uploaded = false;
        self.forget_layout();
    }

    /// For an object that has been given another place, and has kept its mesh and its material.
    pub fn note_placed(&mut self, object: u32) {
        if !self.meshes.places().is_empty() && self.edited_objects.insert(object) {
            self.forget_layout();
        }
    }

    /// Uploads whatever differs from the live scene. `rooms_entered` decides which walls let light through.
    pub fn sync(
        &mut self,
        gpu: &Gpu,
        live: &LiveScene,
        uploaded: Uploaded,
        rooms_entered: &[u32],
        usage: RayUse,
    ) -> Result<(), GpuError> {
        let height_map = live.scene().terrain.as_ref().map(|terrain| &terrain.map);
        if height_map.map(Arc::as_ptr) != self.height_map.as_ref().map(Arc::as_ptr) {
            *self = Self { height_map: height_map.cloned(), ..Self::new(gpu) };
        }
        let revisions = live.revisions();
        let assumptions = Assumptions {
            meshes_revision: revisions.meshes,
            objects_revision: revisions.objects,
            options: bvh_options(&live.scene().settings),
            has_compressed_textures: live.scene().settings.textures_compressed,
            usage,
        };
        let moment =
            Moment { seconds: live.seconds(), pose_revision: revisions.pose, object_edits: revisions.object_edits };
        if self.assumptions != Some(assumptions) || self.rooms_entered != rooms_entered {
            self.assumptions = None;
            self.rooms_entered = rooms_entered.to_vec();
            self.upload_all(gpu, live, uploaded, assumptions)?;
            self.assumptions = Some(assumptions);
        } else if self.moment != moment {
            if self.moment.pose_revision != moment.pose_revision {
                self.upload_pose(gpu, live);
            }
            let mut moving = std::mem::take(&mut self.moving);
            moving.refit(self.sources(live), assumptions.options);
            self.moving = moving;
            self.upload_moving(gpu, live);
        }
        self.moment = moment;
        Ok(())
    }

    pub fn rows(&self) -> BindingResource<'_> {
        self.rows.binding()
    }

    pub fn has_masks(&self) -> bool {
        !self.masks.images().is_empty()
    }

    /// What a shader needs in order to trace this scene.
    pub fn features(&self) -> Features {
        let mut features = Features::empty();
        features.set(Features::RAY_MASKS, self.has_masks());
        features.set(Features::RAY_TERRAIN, self.height_map.is_some());
        features
    }

    /// The masks whose texels the caller must now copy into the rows.
    pub fn take_pending_masks(&mut self) -> Vec<MaskImage> {
        if std::mem::take(&mut self.are_masks_pending) { self.masks.images().to_vec() } else { Vec::new() }
    }

    /// The driver's tree, if rays are to go through that. [`RayScene::record_hardware_builds`] must come first.
    pub fn hardware_tree(&self) -> Option<BindingResource<'_>> {
        self.hardware.as_ref().map(HardwareTrees::binding)
    }

    pub fn record_hardware_builds(&mut self, encoder: &mut wgpu::CommandEncoder) {
        if let Some(hardware) = &mut self.hardware {
            hardware.record_builds(encoder, self.rows.buffer(), self.meshes.places());
        }
    }

    /// Without the driver's trees, whose size it does not tell.
    pub fn bytes(&self) -> u64 {
        if self.are_meshes_uploaded { self.rows.bytes() } else { 0 }
    }

    fn upload_all(
        &mut self,
        gpu: &Gpu,
        live: &LiveScene,
        uploaded: Uploaded,
        assumptions: Assumptions,
    ) -> Result<(), GpuError> {
        let scene = live.scene();
        let has_mask = |material: &Material| {
            material.is_masked() || assumptions.usage.is_for_paths && material.alpha_mode == AlphaMode::Blend
        };
        let are_meshes_new = self.meshes.lay_out(
            scene,
            uploaded.meshes.digests(),
            assumptions.options,
            has_mask,
            terrain::end_row(scene),
        );
        // Taken first, so that after a failure nothing is believed to be in place.
        let are_meshes_in_place = std::mem::take(&mut self.are_meshes_uploaded) && !are_meshes_new;
        let (masks, still_nodes_row) = Masks::lay_out(scene, uploaded.materials, has_mask, self.meshes.end_row());
        self.masks = masks;
        for &mesh in &scene.animation.meshes {
            self.meshes.refit(scene, mesh);
        }

        let (still_objects, moving_objects) = self.still_and_moving_objects(live);
        let still = InstanceTree::build(self.sources(live), &still_objects, assumptions.options);
        self.moving = InstanceTree::build(self.sources(live), &moving_objects, assumptions.options);
        let records_row = still_nodes_row + still.max_node_rows() + self.moving.max_node_rows();
        let instance_count = still.instance_count() + self.moving.instance_count();
        let row_count = records_row + instance_count as u64 * u64::from(RAY_INSTANCE_ROWS);
        crate::gpu::within_limit(|| "the rows of triangles for rays".into(), row_count, RAY_LEAF.into())?;
        let bytes_before = self.rows.bytes();
        self.rows.reserve_exact(gpu, row_count * size_of::<Row>() as u64)?;

        if are_meshes_in_place && self.rows.bytes() == bytes_before {
            self.upload_pose(gpu, live);
        } else {
            self.upload_meshes(gpu, live);
            self.hardware = None;
        }
        self.are_meshes_uploaded = true;
        if let Some(terrain) = &scene.terrain {
            terrain::upload_place(gpu, &self.rows, scene, terrain);
        }
        self.rows.write_at(gpu, self.masks.first_row() as usize, &self.masks.rows(scene));
        self.are_masks_pending = true;

        let still_rows = still.rows(self.sources(live), still_nodes_row as u32, records_row as u32);
        self.rows.write_at(gpu, still_nodes_row as usize, &still_rows.nodes);
        self.rows.write_at(gpu, records_row as usize, &still_rows.records);
        self.top_level = TopLevel {
            still_nodes_row: still_nodes_row as u32,
            moving_nodes_row: still_nodes_row as u32 + still_rows.nodes.len() as u32,
            records_row: records_row as u32,
            still_count: still.instance_count(),
        };
        let earlier_trees = self.hardware.take();
        if assumptions.usage.wants_hardware {
            self.hardware = HardwareTrees::new(gpu, self.meshes.places(), instance_count, earlier_trees);
        }
        if let Some(hardware) = &mut self.hardware {
            hardware.set_instances(0, &still_rows.instances);
        }
        self.upload_moving(gpu, live);
        Ok(())
    }

    /// Of the objects that have triangles. One counts as moving if anything in its record may change.
    fn still_and_moving_objects(&self, live: &LiveScene) -> (Vec<u32>, Vec<u32>) {
        let scene = live.scene();
        let animated_materials: BTreeSet<_> = scene.animation.materials.iter().map(|id| id.index()).collect();
        let mut still = Vec::new();
        let mut moving = Vec::new();
        for (id, object) in (0..).zip(&scene.objects) {
            if self.meshes.places()[object.mesh.index()].triangle_count == 0 {
                continue;
            }
            let is_animated = live.is_moving(id) || animated_materials.contains(&object.material.index());
            if is_animated || self.edited_objects.contains(&id) {
                moving.push(id);
            } else if !object.hidden {
                still.push(id);
            }
        }
        (still, moving)
    }

    fn upload_meshes(&self, gpu: &Gpu, live: &LiveScene) {
        if let Some(map) = &self.height_map {
            terrain::upload_map(gpu, &self.rows, map);
        }
        let mut first_row = terrain::end_row(live.scene()) as usize;
        let mut gathered = Vec::new();
        for mesh in (0..self.meshes.places().len() as u32).map(MeshId) {
            gathered.extend(self.meshes.rows(live.scene(), mesh));
            if gathered.len() >= ROWS_PER_WRITE {
                self.rows.write_at(gpu, first_row, &gathered);
                first_row += gathered.len();
                gathered.clear();
            }
        }
        self.rows.write_at(gpu, first_row, &gathered);
    }

    /// Uploads the meshes that skins and morph targets move, and the masks that clips change.
    fn upload_pose(&mut self, gpu: &Gpu, live: &LiveScene) {
        let scene = live.scene();
        for &mesh in &scene.animation.meshes {
            self.meshes.refit(scene, mesh);
            let root_row = self.meshes.places()[mesh.index()].root_row;
            self.rows.write_at(gpu, root_row as usize, &self.meshes.rows(scene, mesh));
            if let Some(hardware) = &mut self.hardware {
                hardware.note_moved_mesh(mesh.index());
            }
        }
        if !scene.animation.materials.is_empty() {
            self.rows.write_at(gpu, self.masks.first_row() as usize, &self.masks.rows(scene));
        }
    }

    /// Uploads the tree of moving objects, and the header, which says where that ends.
    fn upload_moving(&mut self, gpu: &Gpu, live: &LiveScene) {
        let TopLevel { still_nodes_row, moving_nodes_row, records_row, still_count } = self.top_level;
        let moving_records_row = records_row + still_count as u32 * RAY_INSTANCE_ROWS;
        let moving_rows = self.moving.rows(self.sources(live), moving_nodes_row, moving_records_row);
        self.rows.write_at(gpu, moving_nodes_row as usize, &moving_rows.nodes);
        self.rows.write_at(gpu, moving_records_row as usize, &moving_rows.records);

        let nodes_end_row = moving_nodes_row + moving_rows.nodes.len() as u32;
        let header: Row = [still_nodes_row, moving_nodes_row, nodes_end_row, records_row];
        self.rows.write_at(gpu, 0, &[header]);
        if let Some(hardware) = &mut self.hardware {
            hardware.set_instances(still_count, &moving_rows.instances);
        }
    }

    fn sources<'a>(&'a self, live: &'a LiveScene) -> InstanceSources<'a> {
        InstanceSources { live, meshes: self.meshes.places(), masks: &self.masks, rooms_entered: &self.rooms_entered }
    }
}

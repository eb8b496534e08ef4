//! Keeps the shadow atlas up to date: plans its tiles, uploads their casters, and records the ones that changed.

use super::gpu_scene::{GpuScene, Instances};
use super::interface::{Features, Recorder, records};
use super::passes::gather;
use super::passes::shadows::{self, ShadowInputs, TileDraws, TileJob};
use super::plan::ViewRequest;
use super::view::bind_camera;
use crate::geometry::{Aabb, View};
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::{Gpu, GpuError};
use crate::visibility::shadows::{Blocking, Redraw, ShadowPlan, Tile, TilesWanted, blocking_of, casts_in};
use crate::visibility::terrain::{Patch, TerrainView, select_patches};
use crate::visibility::{Draw, DrawList, LiveScene};
use arrayvec::ArrayVec;
use glam::UVec2;
use std::ops::Range;

/// The alignment that dynamic offsets need on every device.
const CAMERA_STRIDE: usize = 256;
/// The terrain casts its shadow to within this many texels, which the shader's least bias exceeds.
const TERRAIN_ERROR_TEXELS: f32 = 0.25;

#[derive(Debug)]
pub struct ShadowMaps {
    plan: ShadowPlan,
    cameras: GrowingBuffer,
    instances: Instances,
    patches: GrowingBuffer,
    jobs: Jobs,
}

/// Which of the objects in a tile's view to draw.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Casters {
    All,
    Still,
    Moving,
}

/// What decides which objects cast shadows, and from which of their sides.
#[derive(Clone, Copy)]
struct CasterScene<'a> {
    live: &'a LiveScene,
    rooms_entered: &'a [u32],
}

/// One frame's work, as plain data. It keeps its memory for the next.
#[derive(Debug, Default)]
struct Jobs {
    /// A camera's record for each tile, [`CAMERA_STRIDE`] bytes apart.
    camera_bytes: Vec<u8>,
    /// The objects of all the jobs, one job after another.
    objects: Vec<u32>,
    /// And their draws.
    draws: Vec<Draw>,
    patches: Vec<Patch>,
    into_cache: Vec<TileJob>,
    into_atlas: Vec<TileJob>,
    /// Working memory for one tile.
    draw_list: DrawList,
    one_sided: Vec<u32>,
    near_lamp: Vec<u32>,
}

impl ShadowMaps {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            plan: ShadowPlan::default(),
            cameras: GrowingBuffer::new(gpu, "shadow cameras", wgpu::BufferUsages::UNIFORM),
            instances: Instances::new(gpu),
            patches: GrowingBuffer::new(gpu, "terrain's patches for shadows", wgpu::BufferUsages::VERTEX),
            jobs: Jobs::default(),
        }
    }

    /// Takes up the scene's present lights and settings, and gives the atlas the size that they call for.
    pub fn sync(&mut self, gpu: &Gpu, live: &LiveScene, gpu_scene: &mut GpuScene) -> Result<(), GpuError> {
        self.plan.sync(live);
        gpu_scene.has_traced_shadows = self.plan.traced_count() > 0;
        gpu_scene.has_cascades = self.plan.has_directional_lights();
        gpu_scene.has_local_shadow_maps = self.plan.has_local_lights();
        let side = self.plan.has_lights().then_some(live.scene().settings.shadow_atlas_size);
        if side != gpu_scene.shadow_atlas.side() {
            self.plan.forget_tiles();
            gpu_scene.shadow_atlas.resize(gpu, side)?;
        }
        Ok(())
    }

    /// See [`ShadowPlan::sync_rooms`].
    pub fn sync_rooms(&mut self, live: &LiveScene, camera: &View) -> bool {
        self.plan.sync_rooms(live, camera)
    }

    /// Brings the atlas up to date for a camera's view.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder,
        live: &LiveScene,
        gpu_scene: &mut GpuScene,
        camera: &ViewRequest,
        wanted: TilesWanted,
    ) -> Result<(), GpuError> {
        self.plan.update(live, &camera.view, camera.size.y, wanted);
        self.plan_jobs(live);
        let outcome = self.upload_and_record(recorder, live, gpu_scene);
        if outcome.is_err() {
            // The plan believes that they were drawn.
            self.plan.forget_tiles();
        }
        outcome
    }

    pub fn plan(&self) -> &ShadowPlan {
        &self.plan
    }

    /// How many tiles the last call of [`ShadowMaps::draw`] drew.
    pub fn tiles_drawn(&self) -> usize {
        self.jobs.into_atlas.len()
    }

    /// Has every tile drawn again.
    pub fn forget_tiles(&mut self) {
        self.plan.forget_tiles();
    }

    /// Has the tiles drawn again that may show something in a box.
    pub fn forget_tiles_showing(&mut self, bounds: &Aabb) {
        self.plan.forget_tiles_showing(bounds);
    }

    fn plan_jobs(&mut self, live: &LiveScene) {
        let jobs = &mut self.jobs;
        jobs.clear();
        for tile in self.plan.tiles().iter().filter(|tile| tile.redraw != Redraw::No) {
            let camera_offset = jobs.add_camera(tile);
            let scene = CasterScene { live, rooms_entered: self.plan.rooms_entered() };
            let mut job = |casters| jobs.cull_casters(scene, tile, casters, camera_offset);
            let into_cache =
                matches!(tile.redraw, Redraw::MovingCasters { fill_cache: true }).then(|| job(Casters::Still));
            let into_atlas = job(if tile.redraw == Redraw::AllCasters { Casters::All } else { Casters::Moving });
            jobs.into_cache.extend(into_cache);
            jobs.into_atlas.push(into_atlas);
        }
    }

    fn upload_and_record(
        &mut self,
        recorder: &mut Recorder,
        live: &LiveScene,
        gpu_scene: &mut GpuScene,
    ) -> Result<(), GpuError> {
        let jobs = &self.jobs;
        let gpu = recorder.gpu();
        let tiles = self.plan.tiles();
        let first_tiles =
            (0..).zip(tiles).filter(|(_, tile)| tile.index == 0).map(|(number, tile)| (tile.light, number));
        gpu_scene.lights.set_shadow_tiles(gpu, live, &gpu_scene.color_layers, first_tiles);
        gpu_scene.shadow_atlas.upload_tiles(gpu, tiles)?;
        if jobs.into_atlas.is_empty() {
            return Ok(());
        }
        self.cameras.write(gpu, &jobs.camera_bytes)?;
        self.instances.upload(gpu, &jobs.objects)?;
        self.patches.write(gpu, &jobs.patches)?;
        let uses_cache = jobs.into_atlas.iter().any(|job| job.starts_from_cache);
        let cache = if uses_cache { Some(gpu_scene.shadow_atlas.cache(gpu)?) } else { None };
        let cameras = bind_camera(recorder.context(), self.cameras.binding_of::<records::Camera>(0..1), gpu_scene);

        let inputs = ShadowInputs {
            scene: live.scene(),
            gpu_scene,
            cameras: &cameras,
            instances: &self.instances,
            draws: &jobs.draws,
            patches: self.patches.buffer(),
        };
        gather::record(recorder, &gpu_scene.objects, &self.instances);
        if let Some(cache) = &cache {
            shadows::record(recorder, &inputs, &jobs.into_cache, None, cache);
        }
        if let Some(atlas) = gpu_scene.shadow_atlas.texture() {
            shadows::record(recorder, &inputs, &jobs.into_atlas, cache.as_ref(), atlas);
        }
        Ok(())
    }
}

impl Jobs {
    fn clear(&mut self) {
        self.camera_bytes.clear();
        self.objects.clear();
        self.draws.clear();
        self.patches.clear();
        self.into_cache.clear();
        self.into_atlas.clear();
    }

    /// Returns its offset in bytes.
    fn add_camera(&mut self, tile: &Tile) -> u32 {
        let offset = self.camera_bytes.len();
        let camera = records::Camera::new(&tile.view, UVec2::splat(tile.side_texels), Features::empty());
        self.camera_bytes.extend(bytemuck::bytes_of(&camera));
        self.camera_bytes.resize(offset + CAMERA_STRIDE, 0);
        offset as u32
    }

    fn cull_casters(
        &mut self,
        CasterScene { live, rooms_entered }: CasterScene,
        tile: &Tile,
        casters: Casters,
        camera_offset: u32,
    ) -> TileJob {
        self.draw_list.fill(live, &tile.view, |object| {
            let is_wanted = match casters {
                Casters::All => true,
                Casters::Still => !live.is_moving(object),
                Casters::Moving => live.is_moving(object),
            };
            if !is_wanted || !casts_in(live, &tile.view, object) {
                return false;
            }
            match blocking_of(live, &tile.view, rooms_entered, object) {
                Blocking::BothSides => return true,
                Blocking::FrontFaces => self.one_sided.push(object),
                Blocking::OutsideBulb => self.near_lamp.push(object),
            }
            false
        });
        let mut draws = ArrayVec::from_iter(self.add_draws(Blocking::BothSides));
        self.draw_list.fill_with(live, &tile.view, self.one_sided.drain(..));
        draws.extend(self.add_draws(Blocking::FrontFaces));
        self.draw_list.fill_with(live, &tile.view, self.near_lamp.drain(..));
        draws.extend(self.add_draws(Blocking::OutsideBulb));
        TileJob {
            origin_texels: tile.origin_texels,
            side_texels: tile.side_texels,
            starts_from_cache: casters == Casters::Moving,
            camera_offset,
            casters: draws,
            patches: if casters == Casters::Moving { None } else { self.add_patches(live, tile) },
        }
    }

    /// Chosen for the light's view and not the camera's, so that a tile stays good while the camera moves.
    fn add_patches(&mut self, live: &LiveScene, tile: &Tile) -> Option<Range<u32>> {
        let first = self.patches.len() as u32;
        let view =
            TerrainView { view: &tile.view, height_pixels: tile.side_texels, error_pixels: TERRAIN_ERROR_TEXELS };
        select_patches(live.scene().terrain.as_ref()?.field(), view, &mut self.patches);
        Some(first..self.patches.len() as u32)
    }

    /// Takes the draws of `draw_list`. None if it is empty.
    fn add_draws(&mut self, blocking: Blocking) -> Option<TileDraws> {
        if self.draw_list.objects().is_empty() {
            return None;
        }
        let first_instance = self.objects.len() as u32;
        let first_draw = self.draws.len();
        self.objects.extend(self.draw_list.objects());
        self.draws.extend_from_slice(self.draw_list.opaque());
        Some(TileDraws { blocking, first_instance, draws: first_draw..self.draws.len() })
    }
}

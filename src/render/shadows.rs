//! Draws the tiles that the shadow plan asks for.

use super::data::Instances;
use super::passes::{DepthPass, Geometry, Passes};
use super::{GpuStage, Recorder, records};
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::pipeline::DEPTH_FORMAT;
use crate::gpu::recorder::Attachments;
use crate::gpu::texture::{Texture, TextureSpec};
use crate::gpu::{Gpu, GpuError};
use crate::visibility::shadows::{Redraw, ShadowPlan, Tile, casts_in};
use crate::visibility::{Draw, DrawList, LiveScene};
use glam::UVec2;
use wgpu::BufferUsages;

/// The alignment that dynamic offsets need on every device.
const CAMERA_STRIDE: usize = 256;

#[derive(Debug)]
pub struct Shadows {
    pub plan: ShadowPlan,
    pub atlas: Texture,
    pub tile_records: GrowingBuffer,
    /// Laid out as the atlas, with the still casters alone. Made when something first moves in a still light.
    cache: Option<Texture>,
    cameras: GrowingBuffer,
    instances: Instances,
    draw_list: DrawList,
}

/// One tile's drawing, into the atlas or the cache.
struct Job {
    tile: Tile,
    starts_from_cache: bool,
    camera_offset: u32,
    first_instance: u32,
    draws: Vec<Draw>,
}

impl Shadows {
    pub fn new(gpu: &Gpu, live: &LiveScene) -> Result<Self, GpuError> {
        let mut shadows = Self {
            plan: ShadowPlan::default(),
            atlas: TextureSpec::target("shadow atlas", UVec2::ONE, DEPTH_FORMAT).create(gpu)?,
            tile_records: GrowingBuffer::new(gpu, "shadow tiles", BufferUsages::STORAGE),
            cache: None,
            cameras: GrowingBuffer::new(gpu, "shadow cameras", BufferUsages::UNIFORM),
            instances: Instances::new(gpu),
            draw_list: DrawList::default(),
        };
        shadows.follow(gpu, live, false).map(|()| shadows)
    }

    /// Takes up the scene's present lights and settings.
    pub fn follow(&mut self, gpu: &Gpu, live: &LiveScene, keeps_tiles: bool) -> Result<(), GpuError> {
        self.plan.list_lights(live);
        let side = if self.plan.has_lights() { live.scene().settings.shadow_atlas_size } else { 1 };
        let is_resized = side != self.atlas.size().x;
        if is_resized {
            self.atlas = TextureSpec::target("shadow atlas", UVec2::splat(side), DEPTH_FORMAT).create(gpu)?;
            self.cache = None;
        }
        if is_resized || !keeps_tiles {
            self.plan.forget_tiles();
        }
        Ok(())
    }

    pub fn bytes(&self) -> u64 {
        self.atlas.bytes() + self.cache.as_ref().map_or(0, Texture::bytes)
    }

    /// Carries out the plan, and returns the number of tiles drawn.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder,
        passes: &Passes,
        live: &LiveScene,
        geometry: Geometry,
    ) -> Result<usize, GpuError> {
        let gpu = &recorder.gpu.clone();
        let atlas_side = self.atlas.size().x as f32;
        self.tile_records
            .write(gpu, &self.plan.tiles.iter().map(|tile| tile_record(tile, atlas_side)).collect::<Vec<_>>())?;

        let (mut cameras, mut cache_jobs, mut atlas_jobs) = (Vec::new(), Vec::new(), Vec::new());
        for &tile in self.plan.tiles.iter().filter(|tile| tile.redraw != Redraw::No) {
            let camera_offset = cameras.len() as u32;
            cameras.extend(bytemuck::bytes_of(&records::Camera::new(&tile.view, UVec2::splat(tile.side_texels), 0)));
            cameras.resize(camera_offset as usize + CAMERA_STRIDE, 0u8);
            let mut job = |moving: Option<bool>| {
                let is_wanted = |object: u32| moving.is_none_or(|moving| moving == live.is_moving(object));
                self.draw_list.fill(live, &tile.view, |object| is_wanted(object) && casts_in(live, &tile.view, object));
                let first_instance = self.instances.add(live, self.draw_list.objects());
                Job {
                    tile,
                    starts_from_cache: moving == Some(true),
                    camera_offset,
                    first_instance,
                    draws: self.draw_list.opaque().to_vec(),
                }
            };
            if tile.redraw == (Redraw::MovingCasters { fill_cache: true }) {
                cache_jobs.push(job(Some(false)));
            }
            atlas_jobs.push(job((tile.redraw != Redraw::AllCasters).then_some(true)));
        }
        self.cameras.write(gpu, &cameras)?;
        self.instances.upload(gpu)?;

        if !cache_jobs.is_empty() {
            let cache = TextureSpec::target("shadow cache", self.atlas.size(), DEPTH_FORMAT)
                .keep_in(gpu, &mut self.cache)?
                .clone();
            self.run_jobs(recorder, passes, geometry, &cache, &cache_jobs);
        }
        if !atlas_jobs.is_empty() {
            self.run_jobs(recorder, passes, geometry, &self.atlas, &atlas_jobs);
        }
        Ok(atlas_jobs.len())
    }

    fn run_jobs(&self, recorder: &mut Recorder, passes: &Passes, geometry: Geometry, target: &Texture, jobs: &[Job]) {
        let camera = self.cameras.binding_of(size_of::<records::Camera>());
        let cameras = passes.shared.bind_camera(&recorder.gpu, camera, geometry.materials);
        let cache = self.cache.as_ref().map(|cache| passes.shadow_tile.bind_cache(&recorder.gpu, cache));

        let mut pass =
            recorder.render_pass(GpuStage::Shadows, Attachments { depth: Some(&target.view), ..Default::default() });
        for job in jobs {
            let (origin, side) = (job.tile.origin_texels, job.tile.side_texels);
            pass.set_viewport(origin.x as f32, origin.y as f32, side as f32, side as f32, 0.0, 1.0);
            pass.set_scissor_rect(origin.x, origin.y, side, side);
            passes.shadow_tile.draw(&mut pass, cache.as_ref().filter(|_| job.starts_from_cache));
            if !job.draws.is_empty() {
                // A model's light often sits inside its own bulb, whose inner faces must not block it.
                let culls =
                    geometry.scene.lights[job.tile.light as usize].model_node.is_some() && !job.tile.view.orthographic;
                pass.set_bind_group(0, &cameras, &[job.camera_offset]);
                self.instances.bind(&mut pass, job.first_instance);
                passes.geometry.draw_depth(&mut pass, geometry, &job.draws, DepthPass { samples: 1, culls });
            }
        }
    }
}

fn tile_record(tile: &Tile, atlas_side: f32) -> records::ShadowTile {
    let half_side = 0.5 * tile.side_texels as f32;
    records::ShadowTile {
        clip_from_offset: tile.view.clip_from_offset().to_cols_array(),
        eye: tile.view.eye,
        texel_size: tile.view.half_extent.y / half_side,
        forward: tile.view.forward,
        strength: tile.strength,
        atlas_center: (tile.origin_texels.as_vec2() + half_side) / atlas_side,
        atlas_half_size: half_side / atlas_side,
        count: tile.count,
    }
}

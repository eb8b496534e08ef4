//! Draws one view of a world into an HDR picture. The camera has one of these, and so do the probes.

use super::data::Instances;
use super::passes::{
    Backdrop, DepthPass, FOG_SLICES, FogVolume, ForwardPass, LinesInput, Passes, RefineInput, RefinedLayout, Sums,
};
use super::shaders::{VIEW_LIGHT_COUNTS, feature};
use super::world::World;
use super::{CpuStage, FrameStats, GpuStage, HDR_FORMAT, Recorder, RenderError, records, shading};
use crate::geometry::View;
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::pipeline::DEPTH_FORMAT;
use crate::gpu::recorder::Attachments;
use crate::gpu::texture::{Texture, TextureSpec};
use crate::gpu::{Gpu, bindings};
use crate::scene::{Lighting, Settings, ViewMode};
use crate::visibility::{ClusterBuilder, Draw, DrawList, Sight, VolumeKind};
use glam::UVec2;
use std::time::Instant;
use wgpu::{BlendState, BufferUsages, CompareFunction};

/// Software adapters silently end a shader's loops after 65,535 iterations in all.
const MOST_LIGHTS_IN_A_PASS: u32 = 16_384;
/// Brute force keeps a pass to about this many light-pixel pairs, so that no driver's watchdog fires.
const MOST_BRUTE_FORCE_PAIRS: u64 = 1 << 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Picture,
    /// Has a background even if the picture does not.
    Probe,
    CountingLights,
}

#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub view: View,
    /// Objects are culled by this view instead.
    pub frozen_view: Option<View>,
    pub size: UVec2,
    pub settings: Settings,
    pub exposure: f32,
    pub purpose: Purpose,
}

#[derive(Debug)]
pub struct SceneView {
    pub clusters: ClusterBuilder,
    /// Which of a level's rooms the objects were culled by.
    pub sight: Sight,
    /// `(cluster, kind, volume)`, left out of the lists on purpose.
    pub omitted_entry: Option<(usize, VolumeKind, u32)>,
    draw_list: DrawList,
    instances: Instances,
    camera: GrowingBuffer,
    shading: GrowingBuffer,
    lists: GrowingBuffer,
    picture: Option<Texture>,
    multisampled: Option<Texture>,
    depth: Option<Texture>,
    unreadable_depth: Option<Texture>,
    fog: FogVolume,
    backdrop: Backdrop,
    sums: Sums,
    /// Unless the lights were only counted.
    last: Option<Drawn>,
}

/// What a view has drawn, and what later passes need in order to draw over it.
#[derive(Clone, Debug)]
pub struct Drawn {
    pub picture: Texture,
    /// The picture in 32-bit floats, if its lights were drawn in several batches.
    pub sum_of_batches: Option<Texture>,
    depth: Texture,
    camera: wgpu::BindGroup,
    lighting: wgpu::BindGroup,
    pub features: u32,
}

/// What all of a view's passes share.
struct Setup {
    drawn: Drawn,
    multisampled: Option<Texture>,
    /// What the passes test against, where that cannot be the depth that is read.
    unreadable_depth: Option<Texture>,
    fog: [Texture; 2],
    shading: records::Shading,
    batches: u32,
    has_glass: bool,
}

fn fog_columns(Request { size, settings, .. }: &Request) -> UVec2 {
    ((size + settings.fog_cell_size - 1) / settings.fog_cell_size).min(UVec2::splat(512))
}

impl Setup {
    fn tested_depth(&self) -> &Texture {
        self.unreadable_depth.as_ref().unwrap_or(&self.drawn.depth)
    }
}

impl SceneView {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            clusters: ClusterBuilder::default(),
            sight: Sight::default(),
            omitted_entry: None,
            draw_list: DrawList::default(),
            instances: Instances::new(gpu),
            camera: GrowingBuffer::new(gpu, "camera", BufferUsages::UNIFORM),
            shading: GrowingBuffer::new(gpu, "shading settings", BufferUsages::UNIFORM),
            lists: GrowingBuffer::new(gpu, "cluster lists", BufferUsages::STORAGE),
            picture: None,
            multisampled: None,
            depth: None,
            unreadable_depth: None,
            fog: FogVolume::default(),
            backdrop: Backdrop::default(),
            sums: Sums::default(),
            last: None,
        }
    }

    /// Submit before drawing again, since every draw writes the same buffers.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder,
        passes: &Passes,
        world: &mut World,
        request: &Request,
        stats: &mut FrameStats,
    ) -> Result<Drawn, RenderError> {
        let (Request { view, settings, .. }, clock) = (request, &mut Instant::now());
        let (live, culling_view) = (&world.live, request.frozen_view.as_ref().unwrap_or(view));
        self.sight.look(live, culling_view, settings);
        self.sight.allow_for_fog(fog_columns(request), FOG_SLICES, shading::fog_far(world, settings, view));
        self.draw_list.fill(live, culling_view, |object| {
            (settings.transparency || !live.is_see_through(object)) && self.sight.sees_object(live, object)
        });
        stats.lap(CpuStage::Cull, clock);
        self.build_clusters(world, request)?;
        stats.lap(CpuStage::Clusters, clock);
        let mut setup = self.upload(&recorder.gpu, passes, world, request)?;
        stats.lap(CpuStage::Upload, clock);

        if settings.prepass {
            self.prepass(recorder, passes, world, &setup.drawn, setup.tested_depth());
        }
        if setup.unreadable_depth.is_some() {
            self.prepass(recorder, passes, world, &setup.drawn, &setup.drawn.depth);
        }
        if setup.drawn.features & feature::REFINED != 0 {
            let (Drawn { camera, depth, .. }, tiles) = (&setup.drawn, setup.shading.refined_tiles);
            passes.refine.run(
                recorder,
                RefineInput {
                    camera,
                    shading: &self.shading,
                    lists: &self.lists,
                    volumes: &world.volumes,
                    depth,
                    tiles,
                },
            );
        }
        for batch in 0..setup.batches {
            if batch > 0 {
                recorder.submit();
                setup.shading.batch_start += setup.shading.batch_size;
                self.shading.write_at(&recorder.gpu, 0, &[setup.shading]);
                // Glass has written its depth over that of the surfaces behind it.
                if settings.prepass && setup.has_glass {
                    self.prepass(recorder, passes, world, &setup.drawn, setup.tested_depth());
                }
            }
            if setup.drawn.features & feature::FOG != 0 {
                passes.fog.run(
                    recorder,
                    [&setup.drawn.camera, &setup.drawn.lighting],
                    &setup.fog,
                    setup.drawn.features,
                );
            }
            self.forward(recorder, passes, world, request, &setup);
            if setup.batches > 1 {
                let (picture, is_last) = (&setup.drawn.picture, batch + 1 == setup.batches);
                setup.drawn.sum_of_batches =
                    Some(passes.accumulate.add(recorder, &mut self.sums, picture, batch, is_last)?);
            }
        }
        if settings.view == ViewMode::Traversal && request.purpose == Purpose::Picture {
            passes.traversal.run(recorder, world, &setup.drawn.camera, &setup.drawn.picture)?;
        }
        self.last = (request.purpose != Purpose::CountingLights).then(|| setup.drawn.clone());
        self.count(world, settings, setup.batches, stats);
        stats.lap(CpuStage::Encode, clock);
        Ok(setup.drawn)
    }

    pub fn lines_input<'a>(&'a self, drawn: &'a Drawn) -> LinesInput<'a> {
        LinesInput { camera: &drawn.camera, shading: &self.shading, lists: &self.lists, depth: &drawn.depth }
    }

    pub fn drawn_objects(&self) -> &[u32] {
        self.draw_list.objects()
    }

    pub fn last_frame(&self) -> Option<(&Drawn, &DrawList)> {
        Some((self.last.as_ref()?, &self.draw_list))
    }

    /// Binds the camera, the lighting and the instances as the last frame had them.
    pub fn bind_last_frame(&self, pass: &mut wgpu::RenderPass) {
        self.last.iter().for_each(|drawn| self.bind(pass, drawn));
    }

    /// Its draws and bindings belong to a scene that is gone.
    pub fn forget_last_frame(&mut self) {
        self.last = None;
    }

    pub fn list_bytes(&self) -> u64 {
        self.lists.bytes()
    }

    pub fn picture_bytes(&self) -> u64 {
        let targets = [&self.picture, &self.multisampled, &self.depth, &self.unreadable_depth, &self.backdrop.0];
        targets.into_iter().chain(&self.sums).flatten().map(Texture::bytes).sum()
    }

    fn bind(&self, pass: &mut wgpu::RenderPass, drawn: &Drawn) {
        pass.set_bind_group(0, &drawn.camera, &[0]);
        pass.set_bind_group(1, &drawn.lighting, &[]);
        self.instances.bind(pass, 0);
    }

    fn build_clusters(
        &mut self,
        world: &mut World,
        Request { view, frozen_view, settings, .. }: &Request,
    ) -> Result<(), RenderError> {
        let shows_grid =
            settings.draw_grid || settings.draw_bvh || matches!(settings.view, ViewMode::Slices | ViewMode::Depth);
        if settings.lighting == Lighting::Clustered || shows_grid {
            // With the walls that the frozen view culled, any room may be in sight.
            let everything = Sight::default();
            world.live.build_clusters_in(
                if frozen_view.is_some() { &everything } else { &self.sight },
                &mut self.clusters,
                view,
                settings,
            )?;
        } else {
            self.clusters.build(&mut Default::default(), view, settings, f32::INFINITY)?;
        }
        if let Some((cluster, kind, volume)) = self.omitted_entry {
            self.clusters.lists_mut().remove(cluster, kind, volume);
        }
        Ok(())
    }

    fn upload(&mut self, gpu: &Gpu, passes: &Passes, world: &World, request: &Request) -> Result<Setup, RenderError> {
        let &Request { ref view, size, ref settings, exposure, purpose, .. } = request;
        let (lists, is_counting) = (self.clusters.lists(), purpose == Purpose::CountingLights);
        let (longest, batch_size) = match settings.lighting {
            Lighting::Clustered => (lists.longest(VolumeKind::Light), MOST_LIGHTS_IN_A_PASS),
            Lighting::BruteForce => {
                let affordable = MOST_BRUTE_FORCE_PAIRS / (u64::from(size.x) * u64::from(size.y));
                (world.live.scene().lights.len(), affordable.clamp(64, MOST_LIGHTS_IN_A_PASS.into()) as u32)
            }
        };
        let batches = if settings.view == ViewMode::Lit { (longest as u32).div_ceil(batch_size).max(1) } else { 1 };
        let has_entries = lists.total_pairs() > 0;
        let can_refine =
            has_entries && settings.cluster_refine && settings.prepass && settings.lighting == Lighting::Clustered;
        let refined =
            RefinedLayout::new(settings, size, lists.words().len(), self.lists.limit(gpu)).filter(|_| can_refine);

        let mut features = shading::features(world, settings) | refined.map_or(0, |_| feature::REFINED);
        let mut shading = records::Shading {
            batch_size,
            ..shading::record(world, settings, view, lists.grid(), refined.unwrap_or_default(), exposure)
        };
        if is_counting {
            (features, shading.view_mode) = (features & !feature::FOG | feature::DEBUG_VIEW, VIEW_LIGHT_COUNTS);
        }
        self.lists.reserve(gpu, 4 * u64::from(shading.pool_end))?;
        self.lists.write(gpu, lists.words())?;
        self.shading.write(gpu, &[shading])?;
        self.camera.write(gpu, &[records::Camera::new(view, size, features | feature::OF_MATERIALS)])?;
        self.instances.add(&world.live, self.draw_list.objects());
        self.instances.upload(gpu)?;

        let color = TextureSpec::target("picture", size, HDR_FORMAT);
        let samples = settings.msaa;
        let depth_spec = TextureSpec::target("depth buffer", size, DEPTH_FORMAT);
        // On OpenGL, wgpu cannot make a multisampled texture that shaders can read, so there the depth is drawn twice.
        let unreadable_depth = (samples > 1 && gpu.is_opengl())
            .then(|| depth_spec.multisampled(samples).keep_in(gpu, &mut self.unreadable_depth).cloned())
            .transpose()?;
        let depth_samples = if unreadable_depth.is_some() { 1 } else { samples };
        let depth = TextureSpec { samples: depth_samples, ..depth_spec }.keep_in(gpu, &mut self.depth)?.clone();
        let multisampled = (samples > 1)
            .then(|| color.multisampled(samples).keep_in(gpu, &mut self.multisampled).cloned())
            .transpose()?;
        let picture = color.readable().keep_in(gpu, &mut self.picture)?.clone();
        let fog =
            self.fog.textures(gpu, if features & feature::FOG == 0 { UVec2::ONE } else { fog_columns(request) })?;
        let is_glass = |draw: &Draw| world.materials.features(draw.material) & feature::TRANSMISSION != 0;
        let has_glass = self.draw_list.transparent().iter().any(is_glass);
        let backdrop = self.backdrop.texture(gpu, has_glass.then_some(size))?;
        let camera = passes.shared.bind_camera(gpu, self.camera.binding(), &world.materials);
        let lighting = self.bind_lighting(gpu, passes, world, [&fog[1], &backdrop]);
        let drawn = Drawn { picture, sum_of_batches: None, depth, camera, lighting, features };
        Ok(Setup { drawn, multisampled, unreadable_depth, fog, shading, batches, has_glass })
    }

    fn bind_lighting(
        &self,
        gpu: &Gpu,
        Passes { shared, .. }: &Passes,
        world: &World,
        [fog, backdrop]: [&Texture; 2],
    ) -> wgpu::BindGroup {
        let World { volumes, shadows, environment, probes, .. } = world;
        let resources = [
            self.shading.binding(),
            self.lists.binding(),
            volumes.lights.binding(),
            volumes.decals.binding(),
            volumes.probes.binding(),
            bindings::sampler(&shared.smooth_sampler),
            volumes.color_layers.texture.binding(),
            shadows.tile_records.binding(),
            shadows.atlas.binding(),
            bindings::sampler(&shared.shadow_sampler),
            volumes.normal_layers.texture.binding(),
            shared.split_sum_table.binding(),
            environment.cubes.specular.binding(),
            environment.cubes.diffuse.binding(),
            probes.specular.binding(),
            probes.diffuse.binding(),
            fog.binding(),
            backdrop.binding(),
        ];
        shared.lighting_layout.bind(gpu, resources)
    }

    fn prepass(&self, recorder: &mut Recorder, passes: &Passes, world: &World, drawn: &Drawn, depth: &Texture) {
        let mut pass = recorder.render_pass(
            GpuStage::Prepass,
            Attachments { depth: Some(&depth.view), clear_depth: true, ..Default::default() },
        );
        pass.set_bind_group(0, &drawn.camera, &[0]);
        self.instances.bind(&mut pass, 0);
        let options = DepthPass { samples: depth.texture.sample_count(), culls: true };
        passes.geometry.draw_depth(&mut pass, world.geometry(), self.draw_list.opaque(), options);
    }

    /// Opaque surfaces, the background, and then see-through surfaces.
    fn forward(&self, recorder: &mut Recorder, passes: &Passes, world: &World, request: &Request, setup: &Setup) {
        let (picture, depth, settings) = (&setup.drawn.picture, setup.tested_depth(), &request.settings);
        let (is_lit, gpu) = (setup.drawn.features & feature::DEBUG_VIEW == 0, recorder.gpu.clone());
        let has_background = request.purpose == Purpose::Probe || world.live.scene().environment.background;
        let mut opaque = ForwardPass {
            features: setup.drawn.features,
            is_specialized: settings.specialize,
            format: picture.texture.format(),
            samples: settings.msaa,
            blend: None,
            depth: if settings.prepass {
                (CompareFunction::Equal, false)
            } else {
                (CompareFunction::GreaterEqual, true)
            },
        };
        // Refined lists hold for the depths that they record, so blended surfaces would seldom find one.
        let features = opaque.features & !feature::REFINED;
        let blend = is_lit.then_some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let mut blended = ForwardPass { features, blend, depth: (CompareFunction::GreaterEqual, false), ..opaque };
        if settings.view == ViewMode::Overdraw {
            let add = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
            opaque = ForwardPass {
                blend: Some(BlendState { color: add, alpha: add }),
                depth: (CompareFunction::Always, false),
                ..opaque
            };
            blended = opaque;
        }

        let begin = |recorder: &mut Recorder, stage, is_first: bool, resolves: bool| {
            let is_filled = has_background && request.purpose != Purpose::CountingLights;
            let mut pass = recorder.render_pass(
                stage,
                Attachments {
                    color: Some(&setup.multisampled.as_ref().unwrap_or(picture).view),
                    clear_color: is_first.then_some(if is_filled {
                        wgpu::Color::BLACK
                    } else {
                        wgpu::Color::TRANSPARENT
                    }),
                    resolve: (resolves && setup.multisampled.is_some()).then_some(&picture.view),
                    depth: Some(&depth.view),
                    clear_depth: is_first && !settings.prepass,
                },
            );
            self.bind(&mut pass, &setup.drawn);
            pass
        };
        let mut pass =
            begin(recorder, GpuStage::Forward, true, self.draw_list.transparent().is_empty() || setup.has_glass);
        passes.geometry.draw_forward(&mut pass, world.geometry(), self.draw_list.opaque(), opaque);
        if is_lit && has_background && setup.drawn.features & (feature::AMBIENT | feature::FOG) != 0 {
            passes.geometry.draw_background(&gpu, &mut pass, &world.environment.panorama, opaque);
        }
        drop(pass);
        if setup.has_glass {
            self.backdrop.fill(recorder, &passes.bloom, picture);
        }
        if !self.draw_list.transparent().is_empty() {
            let mut pass = begin(recorder, GpuStage::Transparent, false, true);
            passes.geometry.draw_forward(&mut pass, world.geometry(), self.draw_list.transparent(), blended);
        }
    }

    fn count(&self, world: &World, settings: &Settings, batches: u32, stats: &mut FrameStats) {
        let (opaque, transparent) = (self.draw_list.opaque(), self.draw_list.transparent());
        let triangles = |draw: &Draw| {
            let has_triangles = world.live.scene().meshes()[draw.mesh.index()].triangle_count() > 0;
            if has_triangles { draw.instances.len() * draw.indices.len() / 3 } else { 0 }
        };
        stats.objects_drawn = self.draw_list.objects().len();
        stats.triangles_drawn = opaque.iter().chain(transparent).map(triangles).sum();
        stats.draw_calls =
            usize::from(settings.prepass) * opaque.len() + batches as usize * (opaque.len() + transparent.len());
        (stats.light_batches, stats.cluster_threads) = (batches, self.clusters.threads_used());
    }
}

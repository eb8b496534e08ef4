//! Draws one view of a world into an HDR picture. The camera has one of these, and so do the probes.

mod surfaces;
mod upload;

use super::data::Instances;
use super::passes::{Backdrop, FOG_SLICES, FogVolume, LinesInput, Passes, RefineInput, Sums};
use super::shaders::feature;
use super::world::World;
use super::{CpuStage, FrameStats, Recorder, RenderError, records, shading};
use crate::geometry::View;
use crate::gpu::Gpu;
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::texture::Texture;
use crate::scene::{Lighting, Settings, ViewMode};
use crate::visibility::{ClusterBuilder, Draw, DrawList, Sight, VolumeKind};
use glam::UVec2;
use std::time::Instant;
use wgpu::BufferUsages;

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

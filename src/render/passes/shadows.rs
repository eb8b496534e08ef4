//! Draws tiles of the shadow atlas, or of its cache of still casters.

use super::depth;
use super::support::draw_only_within;
use super::support::meshes::{BackFaces, MeshDraws};
use crate::gpu::bindings::BindGroup;
use crate::gpu::texture::Texture;
use crate::render::gpu_scene::{GpuScene, Instances};
use crate::render::interface::bindings::ShadowCacheBindings;
use crate::render::interface::formats::DEPTH_FORMAT;
use crate::render::interface::{Attachments, Context, DepthTest, Recorder, RenderState, ScreenDraw, Shader};
use crate::render::stats::GpuStage;
use crate::scene::Scene;
use crate::visibility::Draw;
use crate::visibility::shadows::Blocking;
use arrayvec::ArrayVec;
use glam::UVec2;
use std::ops::Range;

/// One tile to draw.
#[derive(Debug)]
pub struct TileJob {
    pub origin_texels: UVec2,
    pub side_texels: u32,
    /// Whether it starts with the cache's still casters, or else empty.
    pub starts_from_cache: bool,
    /// Where its camera lies in the buffer of cameras, in bytes.
    pub camera_offset: u32,
    pub casters: ArrayVec<TileDraws, { Blocking::ALL.len() }>,
    /// Positions in [`ShadowInputs::patches`]. None if it leaves out the terrain.
    pub patches: Option<Range<u32>>,
}

/// The casters of a tile that block its light in one way.
#[derive(Debug)]
pub struct TileDraws {
    pub blocking: Blocking,
    /// Where the draws' instances start.
    pub first_instance: u32,
    /// Positions in [`ShadowInputs::draws`].
    pub draws: Range<usize>,
}

/// What all the tiles of a frame share.
pub struct ShadowInputs<'a> {
    pub scene: &'a Scene,
    pub gpu_scene: &'a GpuScene,
    pub cameras: &'a BindGroup,
    pub instances: &'a Instances,
    pub draws: &'a [Draw],
    pub patches: &'a wgpu::Buffer,
}

/// `cache` is for the jobs that start from it.
pub fn record(
    recorder: &mut Recorder,
    inputs: &ShadowInputs,
    jobs: &[TileJob],
    cache: Option<&Texture>,
    target: &Texture,
) {
    if jobs.is_empty() {
        return;
    }
    let context = recorder.context();
    let cache = cache.map(|cache| context.bind(ShadowCacheBindings { still_casters: cache.binding() }));
    let mut pass = recorder.render_pass(GpuStage::Shadows, Attachments::depth_only(&target.view));
    for job in jobs {
        draw_only_within(&mut pass, job.origin_texels, job.side_texels);
        start_tile(&mut pass, context, if job.starts_from_cache { cache.as_ref() } else { None });

        for casters in &job.casters {
            inputs.cameras.set_with_offset(&mut pass, job.camera_offset);
            inputs.instances.set(&mut pass, casters.first_instance);
            let draws = MeshDraws::new(inputs.scene, inputs.gpu_scene, &inputs.draws[casters.draws.clone()]);
            match casters.blocking {
                Blocking::BothSides => depth::draw(&mut pass, context, draws, BackFaces::Kept, 1),
                Blocking::FrontFaces => depth::draw(&mut pass, context, draws, BackFaces::Culled, 1),
                Blocking::OutsideBulb => depth::draw_outside_bulb(&mut pass, context, draws),
            }
        }
        if let Some(patches) = job.patches.clone() {
            inputs.cameras.set_with_offset(&mut pass, job.camera_offset);
            let terrain = MeshDraws::new(inputs.scene, inputs.gpu_scene, &[]).with_patches(inputs.patches, patches);
            depth::draw(&mut pass, context, terrain, BackFaces::Kept, 1);
        }
    }
}

/// Fills the viewport from the cache, or without one clears it. A render pass could only clear the whole atlas.
fn start_tile(pass: &mut wgpu::RenderPass, context: &Context, cache: Option<&BindGroup>) {
    let restore = RenderState {
        color: None,
        depth: Some(DepthTest { writes: true, ..DepthTest::ALWAYS }),
        ..RenderState::screen(Shader::RestoreShadowTile, "restore_from_cache", DEPTH_FORMAT)
    };
    let state = match cache {
        Some(_) => restore,
        // The triangle itself lies at the far plane.
        None => RenderState { shader: Shader::ClearShadowTile, fragment: None, ..restore },
    };
    ScreenDraw { state, groups: cache.as_slice(), parameter: 0 }.draw(pass, context);
}

//! Pictures of the shadow atlas, the decals' images and the probes.

use crate::gpu::GpuError;
use crate::gpu::bindings::{self, Layout, Slot};
use crate::gpu::pipeline::{Program, RenderState};
use crate::gpu::recorder::Attachments;
use crate::gpu::texture::{Texture, TextureSpec};
use crate::render::shaders::Shader;
use crate::render::{GpuStage, Renderer};
use wgpu::TextureViewDimension::{CubeArray, D2Array};

const SIDE_PIXELS: u32 = 512;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preview {
    ShadowAtlas,
    DecalImages,
    Probes,
}

impl Preview {
    /// How many tiles, images or probes it shows.
    pub fn count(self, renderer: &Renderer) -> u32 {
        match self {
            Self::ShadowAtlas => renderer.world.shadows.plan.tiles.len() as u32,
            Self::DecalImages => renderer.world.volumes.color_layers.len() as u32,
            Self::Probes => renderer.world.probe_count,
        }
    }
}

#[derive(Debug)]
pub struct Previews {
    layout: Layout,
    program: Program,
    /// Square, with display colours.
    pub picture: Texture,
}

impl Previews {
    pub fn new(renderer: &Renderer) -> Result<Self, GpuError> {
        let (gpu, slots) =
            (renderer.gpu(), [Slot::Unfiltered(1), Slot::Filtered(D2Array), Slot::Filtered(CubeArray), Slot::Sampler]);
        let layout = Layout::new(gpu, "preview", wgpu::ShaderStages::FRAGMENT, &slots);
        Ok(Self {
            program: Program::new(gpu, "preview", Shader::Preview.source(gpu), &[Some(&layout)]),
            layout,
            picture: TextureSpec::target("preview", glam::UVec2::splat(SIDE_PIXELS), FORMAT).readable().create(gpu)?,
        })
    }

    pub fn draw(&self, renderer: &mut Renderer, preview: Preview) {
        let (world, count) = (&renderer.world, preview.count(renderer));
        let resources = [
            world.shadows.atlas.binding(),
            world.volumes.color_layers.texture.binding(),
            world.probes.specular.binding(),
            bindings::sampler(&renderer.passes.shared.smooth_sampler),
        ];
        let entry = match preview {
            Preview::ShadowAtlas => "shadows",
            Preview::DecalImages => "decals",
            Preview::Probes => "probes",
        };
        let (group, pipeline) =
            (self.layout.bind(renderer.gpu(), resources), (&self.program, RenderState::screen(entry, FORMAT, None)));
        renderer.recorder.screen_pass(
            GpuStage::Post,
            Attachments::replacing(&self.picture.view),
            pipeline,
            &group,
            count,
        );
        renderer.recorder.submit();
        renderer.recorder.forget_passes();
    }
}

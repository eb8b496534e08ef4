use super::Shared;
use crate::gpu::bindings::{Layout, Slot};
use crate::gpu::pipeline::{Program, RenderState};
use crate::gpu::recorder::Attachments;
use crate::gpu::texture::{Texture, TextureSpec};
use crate::gpu::{Gpu, GpuError};
use crate::render::shaders::Shader;
use crate::render::{GpuStage, Recorder};

/// The two textures between which the sum passes.
pub type Sums = [Option<Texture>; 2];

/// Sums pictures in 32-bit floats. Blending, fog and MSAA are all linear, so a picture of some of the lights plus a
/// picture of the rest is a picture of them all.
#[derive(Debug)]
pub struct Accumulate {
    layout: Layout,
    program: Program,
    /// Fills the picture's binding while the picture is drawn to.
    unused: Texture,
}

impl Accumulate {
    pub fn new(gpu: &Gpu, shared: &Shared) -> Self {
        let layout =
            Layout::new(gpu, "accumulate", wgpu::ShaderStages::FRAGMENT, &[Slot::Unfiltered(1), Slot::Integers]);
        Self {
            program: Program::new(gpu, "accumulate", Shader::Accumulate.source(gpu), &[Some(&layout)]),
            layout,
            unused: shared.split_sum_table.clone(),
        }
    }

    /// Adds `picture` as batch number `batch`, and returns the sum, whose texels are the bits of four floats. After
    /// the last batch, `picture` holds the sum too.
    pub fn add(
        &self,
        recorder: &mut Recorder,
        sums: &mut Sums,
        picture: &Texture,
        batch: u32,
        is_last: bool,
    ) -> Result<Texture, GpuError> {
        // OpenGL need not be able to draw to 32-bit floats.
        let spec =
            TextureSpec::target("sum of light batches", picture.size(), wgpu::TextureFormat::Rgba32Uint).readable();
        sums.swap(0, 1);
        let [before, after] = sums;
        let (before, after) = (spec.keep_in(&recorder.gpu, before)?, spec.keep_in(&recorder.gpu, after)?);
        let mut draw = |entry, sources: [&Texture; 2], target: &Texture| {
            let group = self.layout.bind(&recorder.gpu, sources.map(Texture::binding));
            let pipeline = (&self.program, RenderState::screen(entry, target.texture.format(), None));
            recorder.screen_pass(GpuStage::Forward, Attachments::replacing(&target.view), pipeline, &group, batch);
        };
        draw("add", [picture, before], after);
        if is_last {
            draw("as_half_floats", [&self.unused, after], picture);
        }
        Ok(after.clone())
    }
}

use crate::gpu::bindings::{Layout, Slot};
use crate::gpu::pipeline::{Program, RenderState};
use crate::gpu::recorder::Attachments;
use crate::gpu::texture::{Texture, TextureSpec};
use crate::gpu::{Gpu, GpuError};
use crate::render::shaders::Shader;
use crate::render::{GpuStage, HDR_FORMAT, Recorder};

/// The two textures between which the sum passes.
pub type Sums = [Option<Texture>; 2];

/// Sums pictures in 32-bit floats. Blending, fog and MSAA are all linear, so a picture of some of the lights plus a
/// picture of the rest is a picture of them all.
#[derive(Debug)]
pub struct Accumulate {
    layout: Layout,
    program: Program,
}

impl Accumulate {
    pub fn new(gpu: &Gpu) -> Self {
        let layout = Layout::new(gpu, "accumulate", wgpu::ShaderStages::FRAGMENT, &[Slot::Unfiltered(1); 2]);
        Self { program: Program::new(gpu, "accumulate", Shader::Accumulate.source(), &[Some(&layout)]), layout }
    }

    /// Adds `picture` as batch number `batch`. After the last, `picture` holds the sum.
    pub fn add(
        &self,
        recorder: &mut Recorder,
        sums: &mut Sums,
        picture: &Texture,
        batch: u32,
        is_last: bool,
    ) -> Result<(), GpuError> {
        let spec = TextureSpec::target("sum of light batches", picture.size(), wgpu::TextureFormat::Rgba32Float);
        sums.swap(0, 1);
        let [before, after] = sums;
        let (before, after) = (spec.keep_in(&recorder.gpu, before)?, spec.keep_in(&recorder.gpu, after)?);
        self.draw(recorder, [picture, before], after, batch);
        if is_last {
            self.draw(recorder, [after, before], picture, 0);
        }
        Ok(())
    }

    fn draw(&self, recorder: &mut Recorder, sources: [&Texture; 2], target: &Texture, batch: u32) {
        let group = self.layout.bind(&recorder.gpu, sources.map(Texture::binding));
        let format = target.texture.format();
        let pipeline = (
            &self.program,
            RenderState::screen(if format == HDR_FORMAT { "add_as_half_floats" } else { "add" }, format, None),
        );
        recorder.screen_pass(GpuStage::Forward, Attachments::replacing(&target.view), pipeline, &group, batch);
    }
}

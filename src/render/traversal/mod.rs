//! `view = "traversal"`: traces the scene's two-level BVH on the GPU, and counts the nodes that each ray visits.

mod trees;

pub use trees::TracedScene;

use super::passes::Shared;
use super::shaders::Shader;
use super::world::World;
use super::{GpuStage, Recorder};
use crate::gpu::bindings::{Layout, Slot};
use crate::gpu::pipeline::{Program, RenderState};
use crate::gpu::recorder::Attachments;
use crate::gpu::texture::Texture;
use crate::gpu::{Gpu, GpuError};

#[derive(Debug)]
pub struct Traversal {
    layout: Layout,
    program: Program,
}

impl Traversal {
    pub fn new(gpu: &Gpu, shared: &Shared) -> Self {
        let layout = Layout::new(gpu, "traversal", wgpu::ShaderStages::FRAGMENT, &[Slot::Storage; 3]);
        let groups = [Some(&shared.camera_layout), Some(&layout)];
        Self { program: Program::new(gpu, "traversal", Shader::Traversal.source(gpu), &groups), layout }
    }

    /// Replaces the picture with the counts, for the heat palette.
    pub fn run(
        &self,
        recorder: &mut Recorder,
        World { live, surfaces, traced, .. }: &mut World,
        camera: &wgpu::BindGroup,
        picture: &Texture,
    ) -> Result<(), GpuError> {
        traced.follow(&recorder.gpu, surfaces, live)?;
        let trees = self.layout.bind(&recorder.gpu, traced.bindings());
        let state =
            RenderState { features: Some(0), ..RenderState::screen("count_nodes", picture.texture.format(), None) };
        let mut pass = recorder.render_pass(GpuStage::Forward, Attachments::replacing(&picture.view));
        pass.set_pipeline(&self.program.render(state));
        pass.set_bind_group(0, camera, &[0]);
        pass.set_bind_group(1, &trees, &[]);
        pass.draw(0..3, traced.top_root..traced.top_root + 1);
        Ok(())
    }
}

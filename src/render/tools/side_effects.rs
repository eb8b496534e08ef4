//! Draws a view's meshes again, with a fragment shader that writes to a buffer and to no picture.

use crate::gpu::Gpu;
use crate::gpu::bindings::BindGroup;
use crate::gpu::texture::Texture;
use crate::render::interface::{Attachments, DepthTest, Overrides, Recorder, RenderState, Shader};
use crate::render::passes::support::forward;
use crate::render::passes::support::meshes::{BackFaces, MeshDraws};
use crate::render::stats::GpuStage;
use crate::render::view::ViewInputs;
use glam::UVec2;

pub fn can_write_from_fragments(gpu: &Gpu) -> bool {
    gpu.adapter().get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::FRAGMENT_WRITABLE_STORAGE)
}

/// Each round has a pass of its own, since only the end of a pass makes its writes visible to later draws.
pub struct Round<'a> {
    pub shader: Shader,
    pub entry: &'static str,
    pub draws: MeshDraws<'a>,
    pub overrides: Overrides,
}

impl Round<'_> {
    /// `attachment` is a depth texture that is never read: a pass needs one to have a size. Only the rectangle that
    /// has this corner and size is drawn.
    pub fn record(
        self,
        recorder: &mut Recorder,
        view: &ViewInputs,
        output: &BindGroup,
        attachment: &Texture,
        [corner, size]: [UVec2; 2],
    ) {
        let context = recorder.context();
        let unused_depth =
            Attachments { clear_depth: true, discard_depth: true, ..Attachments::depth_only(&attachment.view) };
        let mut pass = recorder.render_pass(GpuStage::Post, unused_depth);
        pass.set_scissor_rect(corner.x, corner.y, size.x, size.y);
        forward::set_inputs(&mut pass, view);
        output.set(&mut pass);
        self.draws.draw(&mut pass, context, |variant| RenderState {
            fragment: Some(self.entry),
            overrides: self.overrides.clone(),
            depth: Some(DepthTest::ALWAYS),
            ..RenderState::meshes(self.shader, variant.primitive(BackFaces::Culled), 1)
        });
    }
}

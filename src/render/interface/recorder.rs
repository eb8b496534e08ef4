//! Records passes, times them and submits them.

use super::context::Context;
use super::pipelines::{ComputeState, PipelineState, RenderState};
use crate::gpu::Gpu;
use crate::gpu::bindings::BindGroup;
use crate::gpu::timer::{GpuTimer, PassKind};
use crate::render::stats::GpuStage;
use glam::UVec3;

/// Where a render pass draws. What it does not clear, it loads, and what it does not discard, it stores.
#[derive(Clone, Copy, Default)]
pub struct Attachments<'a> {
    pub color: Option<&'a wgpu::TextureView>,
    pub clear_color: Option<wgpu::Color>,
    /// Takes the mean of each pixel's samples when the pass ends.
    pub resolve: Option<&'a wgpu::TextureView>,
    pub depth: Option<&'a wgpu::TextureView>,
    /// To the far plane.
    pub clear_depth: bool,
    /// For what nothing reads after the pass. A tiled GPU then never writes it to memory.
    pub discard_color: bool,
    pub discard_depth: bool,
}

impl<'a> Attachments<'a> {
    /// For a pass that writes every pixel.
    pub fn replacing(color: &'a wgpu::TextureView) -> Self {
        Self { clear_color: Some(wgpu::Color::TRANSPARENT), ..Self::over(color) }
    }

    pub fn over(color: &'a wgpu::TextureView) -> Self {
        Self { color: Some(color), ..Self::default() }
    }

    pub fn depth_only(depth: &'a wgpu::TextureView) -> Self {
        Self { depth: Some(depth), ..Self::default() }
    }
}

/// One triangle over the whole viewport.
pub struct ScreenDraw<'a> {
    pub state: RenderState,
    pub groups: &'a [&'a BindGroup],
    /// The shader gets this as `ScreenPoint::parameter`.
    pub parameter: u32,
}

impl ScreenDraw<'_> {
    pub fn draw(self, pass: &mut wgpu::RenderPass, context: &Context) {
        context.pipelines.set_render(pass, self.state);
        for group in self.groups {
            group.set(pass);
        }
        pass.draw(0..3, self.parameter..self.parameter + 1);
    }
}

pub struct ComputeSteps<'a> {
    context: &'a Context,
    pass: wgpu::ComputePass<'a>,
}

impl ComputeSteps<'_> {
    pub fn dispatch(&mut self, state: ComputeState, groups: &[&BindGroup], workgroups: UVec3) {
        self.context.pipelines.set_compute(&mut self.pass, state);
        for group in groups {
            group.set_for_compute(&mut self.pass);
        }
        self.pass.dispatch_workgroups(workgroups.x, workgroups.y, workgroups.z);
    }
}

/// Dropping it submits what is left. So even after a frame that failed half-way, the GPU has done all that the CPU
/// believes it has.
pub struct Recorder<'a> {
    context: &'a Context,
    /// None while nothing is waiting to be submitted.
    encoder: Option<wgpu::CommandEncoder>,
    timer: Option<&'a mut GpuTimer<GpuStage>>,
    /// While this is set, every pass counts toward it and not toward its own stage.
    enclosing_stage: Option<GpuStage>,
}

impl<'a> Recorder<'a> {
    /// For a frame, whose passes are timed if there is a timer.
    pub fn timed(context: &'a Context, timer: Option<&'a mut GpuTimer<GpuStage>>) -> Self {
        Self { context, encoder: None, timer, enclosing_stage: None }
    }

    /// For work that is no part of a frame.
    pub fn untimed(context: &'a Context) -> Self {
        Self::timed(context, None)
    }

    pub fn context(&self) -> &'a Context {
        self.context
    }

    pub fn gpu(&self) -> &'a Gpu {
        &self.context.gpu
    }

    /// Has a pipeline compiled ahead that this frame does not use, but another frame of the same scene may.
    pub fn may_need(&self, state: impl Into<PipelineState>) {
        self.context.pipelines.may_need(state);
    }

    /// For copies and clears between passes.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.encoder.get_or_insert_with(|| new_encoder(self.context))
    }

    /// Counts all the passes that `record` records toward one stage.
    pub fn as_stage<T>(&mut self, stage: GpuStage, record: impl FnOnce(&mut Self) -> T) -> T {
        let outer_stage = self.enclosing_stage.replace(stage);
        let outcome = record(self);
        self.enclosing_stage = outer_stage;
        outcome
    }

    pub fn render_pass(&mut self, stage: GpuStage, attachments: Attachments) -> wgpu::RenderPass<'_> {
        let color = attachments.color.map(|view| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: attachments.resolve,
                ops: operations(attachments.clear_color, attachments.discard_color),
            })
        });
        let depth = attachments.depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(operations(attachments.clear_depth.then_some(0.0), attachments.discard_depth)),
            stencil_ops: None,
        });
        #[cfg(test)]
        super::store_log::note(stage, color.as_ref().and_then(Option::as_ref), depth.as_ref());
        let timed_stage = self.enclosing_stage.unwrap_or(stage);
        let timestamps = self.timer.as_mut().and_then(|timer| timer.begin_pass(timed_stage, PassKind::Render));
        let encoder = self.encoder.get_or_insert_with(|| new_encoder(self.context));
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(stage.name()),
            color_attachments: color.as_slice(),
            depth_stencil_attachment: depth,
            timestamp_writes: timestamps.map(|timestamps| wgpu::RenderPassTimestampWrites {
                query_set: timestamps.query_set,
                beginning_of_pass_write_index: Some(timestamps.start_index),
                end_of_pass_write_index: Some(timestamps.end_index),
            }),
            ..Default::default()
        })
    }

    /// A render pass of one triangle over the whole target.
    pub fn screen_pass(&mut self, stage: GpuStage, attachments: Attachments, draw: ScreenDraw) {
        let context = self.context;
        draw.draw(&mut self.render_pass(stage, attachments), context);
    }

    /// A compute pass of one dispatch.
    pub fn compute_pass(&mut self, stage: GpuStage, state: ComputeState, groups: &[&BindGroup], workgroups: UVec3) {
        self.compute_steps(stage).dispatch(state, groups, workgroups);
    }

    /// A compute pass of several dispatches. Each sees what the ones before it have written.
    pub fn compute_steps(&mut self, stage: GpuStage) -> ComputeSteps<'_> {
        let timed_stage = self.enclosing_stage.unwrap_or(stage);
        let timestamps = self.timer.as_mut().and_then(|timer| timer.begin_pass(timed_stage, PassKind::Compute));
        let encoder = self.encoder.get_or_insert_with(|| new_encoder(self.context));
        let pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some(stage.name()),
            timestamp_writes: timestamps.map(|timestamps| wgpu::ComputePassTimestampWrites {
                query_set: timestamps.query_set,
                beginning_of_pass_write_index: Some(timestamps.start_index),
                end_of_pass_write_index: Some(timestamps.end_index),
            }),
        });
        ComputeSteps { context: self.context, pass }
    }

    /// Submits what has been recorded. A buffer write reaches every pass of the next submission, even one recorded
    /// before it, so call this before rewriting a buffer that a recorded pass reads.
    pub fn submit(&mut self) {
        if self.context.pipelines.is_rehearsing() {
            // wgpu checks commands only when their encoder is finished, so it never sees that these have no pipelines.
            self.encoder = None;
            return;
        }
        if let Some(timer) = &mut self.timer {
            timer.note_submission();
        }
        self.context.gpu.queue().submit(self.encoder.take().map(wgpu::CommandEncoder::finish));
    }
}

impl Drop for Recorder<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            return;
        }
        if let Some(timer) = &mut self.timer {
            timer.end_frame(self.encoder.get_or_insert_with(|| new_encoder(self.context)));
        }
        self.submit();
    }
}

fn new_encoder(context: &Context) -> wgpu::CommandEncoder {
    context.gpu.device().create_command_encoder(&Default::default())
}

fn operations<Value>(clear: Option<Value>, discard: bool) -> wgpu::Operations<Value> {
    wgpu::Operations {
        load: clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear),
        store: if discard { wgpu::StoreOp::Discard } else { wgpu::StoreOp::Store },
    }
}

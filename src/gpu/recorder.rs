//! Records and submits a frame's passes, and times them on the GPU.

use super::pipeline::{Program, RenderState};
use super::readback::Readback;
use super::{Gpu, buffer};
use glam::UVec3;

/// A frame with more passes than this goes untimed.
const MAX_TIMED_PASSES: u32 = 1024;

/// Where a render pass draws. `clear` of `None` keeps what is there.
#[derive(Clone, Copy, Default)]
pub struct Attachments<'a> {
    pub color: Option<&'a wgpu::TextureView>,
    pub clear_color: Option<wgpu::Color>,
    pub resolve: Option<&'a wgpu::TextureView>,
    pub depth: Option<&'a wgpu::TextureView>,
    pub clear_depth: bool,
}

impl<'a> Attachments<'a> {
    /// For a pass that writes every pixel.
    pub fn replacing(color: &'a wgpu::TextureView) -> Self {
        Self { clear_color: Some(wgpu::Color::TRANSPARENT), ..Self::over(color) }
    }

    pub fn over(color: &'a wgpu::TextureView) -> Self {
        Self { color: Some(color), ..Self::default() }
    }
}

/// `Stage` says which total a pass's time counts toward.
#[derive(Debug)]
pub struct Recorder<Stage> {
    pub gpu: Gpu,
    pub encoder: wgpu::CommandEncoder,
    /// While set, every pass counts toward this stage and not its own.
    pub enclosing_stage: Option<Stage>,
    timer: Option<Timer<Stage>>,
}

#[derive(Debug)]
struct Timer<Stage> {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readback: Readback,
    recording: Vec<TimedPass<Stage>>,
    in_flight: Vec<TimedPass<Stage>>,
    passes_submitted: usize,
    is_software: bool,
}

#[derive(Clone, Copy, Debug)]
struct TimedPass<Stage> {
    stage: Stage,
    /// Mesa's software driver writes a compute pass's first timestamp only after the work. It runs one pass at a
    /// time, so the end of the pass before serves instead.
    starts_at_previous_end: bool,
}

impl<Stage: Copy + std::fmt::Debug> Recorder<Stage> {
    pub fn new(gpu: &Gpu) -> Self {
        let (count, bytes) = (2 * MAX_TIMED_PASSES, 16 * u64::from(MAX_TIMED_PASSES));
        let timer = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Timer {
            queries: gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count,
            }),
            resolved: buffer::create(
                gpu,
                "timestamps",
                wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
                bytes,
            ),
            readback: Readback::new(gpu, bytes),
            recording: Vec::new(),
            in_flight: Vec::new(),
            passes_submitted: 0,
            is_software: gpu.is_software(),
        });
        Self {
            gpu: gpu.clone(),
            encoder: gpu.device.create_command_encoder(&Default::default()),
            enclosing_stage: None,
            timer,
        }
    }

    pub fn render_pass(&mut self, stage: Stage, attachments: Attachments) -> wgpu::RenderPass<'static> {
        fn operations<V>(clear: Option<V>) -> wgpu::Operations<V> {
            wgpu::Operations {
                load: clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear),
                store: wgpu::StoreOp::Store,
            }
        }
        let Attachments { color, clear_color, resolve, depth, clear_depth } = attachments;
        let color = color.map(|view| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: resolve,
                ops: operations(clear_color),
            })
        });
        let timestamps =
            self.timer.as_mut().and_then(|timer| timer.next_pair(self.enclosing_stage.unwrap_or(stage), false));
        let pass = self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(&format!("{stage:?}")),
            color_attachments: color.as_slice(),
            depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(operations(clear_depth.then_some(0.0))),
                stencil_ops: None,
            }),
            timestamp_writes: timestamps.map(|(query_set, first)| wgpu::RenderPassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(first),
                end_of_pass_write_index: Some(first + 1),
            }),
            ..Default::default()
        });
        pass.forget_lifetime()
    }

    /// A pass of one triangle over the whole target. The shader gets `parameter` as its instance number.
    pub fn screen_pass(
        &mut self,
        stage: Stage,
        attachments: Attachments,
        (program, state): (&Program, RenderState),
        group: &wgpu::BindGroup,
        parameter: u32,
    ) {
        let mut pass = self.render_pass(stage, attachments);
        pass.set_pipeline(&program.render(state));
        pass.set_bind_group(0, group, &[]);
        pass.draw(0..3, parameter..parameter + 1);
    }

    /// A pass of one dispatch. Each bind group comes with its dynamic offsets.
    pub fn compute_pass(
        &mut self,
        stage: Stage,
        pipeline: &wgpu::ComputePipeline,
        groups: &[(&wgpu::BindGroup, &[u32])],
        workgroups: UVec3,
    ) {
        let timestamps =
            self.timer.as_mut().and_then(|timer| timer.next_pair(self.enclosing_stage.unwrap_or(stage), true));
        let mut pass = self.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some(&format!("{stage:?}")),
            timestamp_writes: timestamps.map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(first),
                end_of_pass_write_index: Some(first + 1),
            }),
        });
        pass.set_pipeline(pipeline);
        (0..).zip(groups).for_each(|(index, &(group, offsets))| pass.set_bind_group(index, group, offsets));
        pass.dispatch_workgroups(workgroups.x, workgroups.y, workgroups.z);
    }

    /// Submits what has been recorded. Buffer writes made after this do not reach those passes.
    pub fn submit(&mut self) {
        self.timer.iter_mut().for_each(|timer| timer.passes_submitted = timer.recording.len());
        let fresh = self.gpu.device.create_command_encoder(&Default::default());
        self.gpu.queue.submit([std::mem::replace(&mut self.encoder, fresh).finish()]);
    }

    /// Keeps the passes so far out of the next frame's times.
    pub fn forget_passes(&mut self) {
        self.timer.iter_mut().for_each(|timer| (timer.recording, timer.passes_submitted) = (Vec::new(), 0));
    }

    /// Submits, and asks for the frame's times unless an earlier frame's are still on their way.
    pub fn end_frame(&mut self) {
        let Some(timer) = &mut self.timer else { return self.submit() };
        let passes = std::mem::take(&mut timer.recording);
        let is_timed = timer.readback.is_idle() && (1..=MAX_TIMED_PASSES as usize).contains(&passes.len());
        if is_timed {
            self.encoder.resolve_query_set(&timer.queries, 0..2 * passes.len() as u32, &timer.resolved, 0);
            self.encoder.copy_buffer_to_buffer(&timer.resolved, 0, &timer.readback.buffer, 0, None);
            timer.in_flight = passes;
        }
        self.submit();
        self.timer.iter_mut().filter(|_| is_timed).for_each(|timer| timer.readback.request());
    }

    /// Each pass of the latest timed frame with its milliseconds, if they have arrived since the last call.
    pub fn take_times(&mut self) -> Option<Vec<(Stage, f64)>> {
        let timer = self.timer.as_mut()?;
        let stamps: Vec<[u64; 2]> = timer.readback.take()?;
        let tick_ms = f64::from(self.gpu.queue.get_timestamp_period()) / 1e6;
        let timed = |(index, pass): (usize, &TimedPass<Stage>)| {
            let begin = if pass.starts_at_previous_end { stamps[index - 1][1] } else { stamps[index][0] };
            (pass.stage, if begin == 0 { 0.0 } else { stamps[index][1].saturating_sub(begin) as f64 * tick_ms })
        };
        let times: Vec<_> = timer.in_flight.iter().enumerate().map(timed).collect();
        // Some drivers claim timestamps and then write zeros.
        times.iter().any(|&(_, ms)| ms > 0.0).then_some(times)
    }
}

impl<Stage> Timer<Stage> {
    fn next_pair(&mut self, stage: Stage, is_compute: bool) -> Option<(&wgpu::QuerySet, u32)> {
        let index = self.recording.len() as u32;
        if index <= MAX_TIMED_PASSES {
            let follows_a_pass = self.recording.len() > self.passes_submitted;
            self.recording
                .push(TimedPass { stage, starts_at_previous_end: self.is_software && is_compute && follows_a_pass });
        }
        (index < MAX_TIMED_PASSES).then_some((&self.queries, 2 * index))
    }
}

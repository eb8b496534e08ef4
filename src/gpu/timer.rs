//! Times passes on the GPU with timestamp queries.
//!
//! A frame's queries are resolved only once its work is complete, in a submission of their own, because Metal may
//! otherwise read them before they are written. So the times arrive some frames late, and the frames in between go
//! untimed.

use super::arrival::Arrival;
use super::buffer::create_buffer;
use super::device::Gpu;
use super::readback::Readback;
use super::ticks::{TickSharer, Ticks};
use std::time::Instant;
use wgpu::BufferUsages;

/// A frame with more passes than this is not measured.
const MAX_TIMED_PASSES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassKind {
    Render,
    Compute,
}

/// Where a pass is to write the times of its start and its end.
pub struct Timestamps<'a> {
    pub query_set: &'a wgpu::QuerySet,
    pub start_index: u32,
    pub end_index: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct PassTime<Stage> {
    pub stage: Stage,
    /// None if the pass could not be measured.
    pub ms: Option<f64>,
}

/// `Stage` says which total a pass's time counts toward.
#[derive(Debug)]
pub struct GpuTimer<Stage> {
    gpu: Gpu,
    query_set: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readback: Readback,
    phase: Phase,
    /// The passes of the timed frame.
    passes: Vec<TimedPass<Stage>>,
    /// When the timed frame's first pass was recorded.
    started_at: Instant,
    /// What each pair of queries held when it was last read.
    old_ticks: Vec<Ticks>,
    /// It tells when the timed frame's work was seen to be complete.
    completion: Arrival<Instant>,
    /// Working memory.
    new_ticks: Vec<Ticks>,
    sharer: TickSharer,
    times: Vec<PassTime<Stage>>,
    is_first_pass_of_submission: bool,
    ms_per_tick: f64,
}

#[derive(Debug)]
enum Phase {
    /// The next frame will be timed.
    Ready,
    /// The timed frame has been submitted.
    Running,
    /// Its timestamps are on their way. The frame cannot have kept the GPU busy for more than `max_frame_ms`.
    Reading { max_frame_ms: f64 },
}

#[derive(Clone, Copy, Debug)]
struct TimedPass<Stage> {
    stage: Stage,
    /// Mesa's software driver writes a compute pass's first timestamp only after the work. It runs one pass at a
    /// time, so the end of the pass before serves instead.
    starts_at_previous_end: bool,
}

impl<Stage: Copy> GpuTimer<Stage> {
    /// None if the device has no timestamps.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        if !gpu.device().features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return None;
        }
        let bytes = (MAX_TIMED_PASSES * size_of::<Ticks>()) as u64;
        Some(Self {
            gpu: gpu.clone(),
            query_set: gpu.device().create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: 2 * MAX_TIMED_PASSES as u32,
            }),
            resolved: create_buffer(gpu, "timestamps", BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC, bytes),
            readback: Readback::new(gpu, bytes),
            phase: Phase::Ready,
            passes: Vec::new(),
            started_at: Instant::now(),
            old_ticks: vec![Ticks::default(); MAX_TIMED_PASSES],
            completion: Arrival::expected(),
            new_ticks: Vec::new(),
            sharer: TickSharer::default(),
            times: Vec::new(),
            is_first_pass_of_submission: true,
            ms_per_tick: f64::from(gpu.queue().get_timestamp_period()) / 1e6,
        })
    }

    /// Whether the next frame will be timed. If not, an earlier frame's times are still to come.
    pub fn is_ready(&self) -> bool {
        matches!(self.phase, Phase::Ready)
    }

    /// Whether the timed frame is complete, and only its timestamps have yet to arrive.
    pub fn is_reading(&self) -> bool {
        matches!(self.phase, Phase::Reading { .. })
    }

    /// None if the pass is not to be timed.
    pub fn begin_pass(&mut self, stage: Stage, kind: PassKind) -> Option<Timestamps<'_>> {
        if !self.is_ready() {
            return None;
        }
        let index = self.passes.len();
        if index == 0 {
            self.started_at = Instant::now();
        }
        let follows_a_pass = !std::mem::take(&mut self.is_first_pass_of_submission);
        let starts_at_previous_end = self.gpu.is_software() && kind == PassKind::Compute && follows_a_pass;
        self.passes.push(TimedPass { stage, starts_at_previous_end });
        if index >= MAX_TIMED_PASSES {
            return None;
        }
        let start_index = 2 * index as u32;
        Some(Timestamps { query_set: &self.query_set, start_index, end_index: start_index + 1 })
    }

    pub fn note_submission(&mut self) {
        self.is_first_pass_of_submission = true;
    }

    /// `encoder` holds the last of the frame's commands.
    pub fn end_frame(&mut self, encoder: &wgpu::CommandEncoder) {
        if self.is_ready() && !self.passes.is_empty() {
            self.phase = Phase::Running;
            self.completion.expect_again();
            let completion = self.completion.clone();
            encoder.on_submitted_work_done(move || completion.deliver(Instant::now()));
        }
    }

    /// Takes the timed frame a step further, after the device has been polled. The last step gives its passes' times.
    pub fn advance(&mut self) -> Option<&[PassTime<Stage>]> {
        match &self.phase {
            Phase::Ready => None,
            Phase::Running => {
                let max_frame_ms = 1e3 * self.completion.get()?.duration_since(self.started_at).as_secs_f64();
                self.resolve();
                self.phase = Phase::Reading { max_frame_ms };
                None
            }
            &Phase::Reading { max_frame_ms } => {
                let has_ticks = self.readback.take_into(&mut self.new_ticks);
                if !self.readback.is_idle() {
                    return None;
                }
                self.find_times(has_ticks, max_frame_ms);
                self.passes.clear();
                self.phase = Phase::Ready;
                Some(&self.times)
            }
        }
    }

    fn resolve(&mut self) {
        let query_count = 2 * self.passes.len().min(MAX_TIMED_PASSES) as u32;
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        encoder.resolve_query_set(&self.query_set, 0..query_count, &self.resolved, 0);
        self.readback.copy_buffer(&mut encoder, &self.resolved);
        self.gpu.queue().submit([encoder.finish()]);
    }

    /// `has_ticks` is false if they could not be read back.
    fn find_times(&mut self, has_ticks: bool, max_frame_ms: f64) {
        let is_measured = has_ticks && self.passes.len() <= MAX_TIMED_PASSES;
        let spans = self.passes.iter().enumerate().map(|(index, pass)| {
            let ticks = is_measured.then_some(&self.new_ticks)?;
            let start = if pass.starts_at_previous_end { ticks[index - 1].end } else { ticks[index].start };
            let own_ticks = Ticks { start, end: ticks[index].end };
            own_ticks.checked(std::mem::replace(&mut self.old_ticks[index], own_ticks))
        });
        let shares = self.sharer.share_out(spans, (max_frame_ms / self.ms_per_tick) as u64);
        let time_of = |(pass, share): (&TimedPass<Stage>, &Option<u64>)| PassTime {
            stage: pass.stage,
            ms: share.map(|ticks| ticks as f64 * self.ms_per_tick),
        };
        self.times.clear();
        self.times.extend(self.passes.iter().zip(shares).map(time_of));
    }
}

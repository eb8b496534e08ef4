//! Gives the passes their pipelines. In a rehearsal it only notes which ones they ask for.

use super::compilation::{Compilation, Workers};
use super::compiler::Compiler;
use super::pipelines::{ComputeState, PipelineState, RenderState};
use super::shaders::ShaderFiles;
use crate::gpu::Gpu;
use crate::gpu::bindings::GroupSpec;
use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::sync::Arc;

#[derive(Debug)]
pub struct PipelineCache {
    compiler: Arc<Compiler>,
    workers: Workers,
    /// During a rehearsal, the pipelines that have been asked for.
    rehearsed: RefCell<Option<HashSet<PipelineState>>>,
    /// How many pipelines were not ready when a pass asked for them.
    late_count: Cell<usize>,
}

impl PipelineCache {
    pub fn new(gpu: &Gpu, files: ShaderFiles) -> Self {
        Self::of(Arc::new(Compiler::new(gpu, files)))
    }

    fn of(compiler: Arc<Compiler>) -> Self {
        Self { compiler, workers: Workers::default(), rehearsed: RefCell::default(), late_count: Cell::new(0) }
    }

    /// A cache of the same pipelines, for another renderer on the same device.
    pub fn share(&self) -> Self {
        Self::of(self.compiler.clone())
    }

    pub fn group_layout(&self, group: &GroupSpec, depth_samples: u32) -> wgpu::BindGroupLayout {
        self.compiler.group_layout(group, depth_samples)
    }

    /// Compiles the pipeline first, unless that was done ahead.
    pub fn set_render(&self, pass: &mut wgpu::RenderPass, state: RenderState) {
        if self.is_rehearsing() {
            return self.may_need(state);
        }
        let pipeline = self.compiler.finished_render(&state).unwrap_or_else(|| {
            self.late_count.update(|count| count + 1);
            self.compiler.render(&state)
        });
        pass.set_pipeline(&pipeline);
    }

    /// Compiles the pipeline first, unless that was done ahead.
    pub fn set_compute(&self, pass: &mut wgpu::ComputePass, state: ComputeState) {
        if self.is_rehearsing() {
            return self.may_need(state);
        }
        let pipeline = self.compiler.finished_compute(&state).unwrap_or_else(|| {
            self.late_count.update(|count| count + 1);
            self.compiler.compute(&state)
        });
        pass.set_pipeline(&pipeline);
    }

    /// Names a pipeline that a pass may use in another frame of the same scene. Only a rehearsal takes note.
    pub fn may_need(&self, state: impl Into<PipelineState>) {
        if let Some(rehearsed) = self.rehearsed.borrow_mut().as_mut() {
            rehearsed.insert(state.into());
        }
    }

    /// How many pipelines the passes have had to wait for since the last call.
    pub fn take_late_count(&self) -> usize {
        self.late_count.take()
    }

    pub fn is_rehearsing(&self) -> bool {
        self.rehearsed.borrow().is_some()
    }

    /// Returns the pipelines that `record` asks for. None is compiled, and nothing that it records is submitted.
    pub fn rehearse<Error>(&self, record: impl FnOnce() -> Result<(), Error>) -> Result<HashSet<PipelineState>, Error> {
        self.rehearsed.replace(Some(HashSet::new()));
        let outcome = record();
        let rehearsed = self.rehearsed.take().unwrap_or_default();
        outcome.map(|()| rehearsed)
    }

    /// Starts to compile those of the pipelines that are not there yet.
    pub fn start_compiling(&mut self, states: HashSet<PipelineState>) -> Compilation {
        let missing = states.into_iter().filter(|state| !self.compiler.has_finished(state));
        Compilation::start(self.compiler.clone(), missing.collect(), &mut self.workers)
    }
}

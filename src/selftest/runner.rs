//! Runs checks one at a time, so that no check's failure can keep the next from running.

use super::check::Check;
use super::report::{CheckResult, Report};
use super::rig::{NoFigure, Rig};
use crate::gpu::{Gpu, GpuError, describe_adapter};
use crate::render::ShaderEdits;
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

pub struct Runner {
    /// Finds the same adapter again.
    adapter_description: String,
    /// None after a failure that may have left it unusable.
    gpu: Option<Gpu>,
    /// None until a check needs it.
    rig: Option<Rig>,
    edits: ShaderEdits,
    is_stopped: Arc<AtomicBool>,
}

impl Runner {
    /// Opens an adapter as [`Gpu::new`] does, and starts a report on it. The device and its instance are the runner's
    /// own, so a window that uses the same adapter shares no errors and no OpenGL context with it.
    pub fn open(adapter_name: Option<&str>) -> Result<(Self, Report), GpuError> {
        let gpu = Gpu::new(adapter_name)?;
        let report = Report::new(&gpu);
        let runner = Self {
            adapter_description: describe_adapter(gpu.adapter()),
            gpu: Some(gpu),
            rig: None,
            edits: ShaderEdits::default(),
            is_stopped: Arc::default(),
        };
        Ok((runner, report))
    }

    /// Once another thread sets the flag, checks fail at their next frame.
    pub fn stopped_by(self, is_stopped: Arc<AtomicBool>) -> Self {
        Self { is_stopped, ..self }
    }

    #[cfg(test)]
    pub fn set_shaders(&mut self, edits: ShaderEdits) {
        self.edits = edits;
        self.rig = None;
    }

    pub fn run(&mut self, check: &Check) -> CheckResult {
        let start = Instant::now();
        // wgpu panics in some calls on a device that has been lost.
        let caught = catch_unwind(AssertUnwindSafe(|| self.measure(check)));
        let outcome = caught.unwrap_or_else(|panic| Err(failure_from_panic(&*panic)));
        if matches!(outcome, Err(NoFigure::Failed(_))) {
            self.close_device();
        }
        CheckResult::new(*check, outcome, start.elapsed())
    }

    fn measure(&mut self, check: &Check) -> Result<f64, NoFigure> {
        let gpu = match &mut self.gpu {
            Some(gpu) => gpu,
            closed => closed.insert(Gpu::new(Some(&self.adapter_description))?),
        };
        let rig = match &mut self.rig {
            Some(rig) => rig,
            empty => empty.insert(Rig::new(gpu, self.edits.clone(), self.is_stopped.clone())?),
        };
        let outcome = (check.measure)(rig);
        // An error of the device explains whatever else went wrong, so it comes first.
        rig.finish()?;
        outcome
    }

    fn close_device(&mut self) {
        let rig = self.rig.take();
        let gpu = self.gpu.take();
        // The failure has been noted, and a second panic would add nothing to it.
        catch_unwind(AssertUnwindSafe(|| drop((rig, gpu)))).ok();
    }
}

fn failure_from_panic(panic: &(dyn Any + Send)) -> NoFigure {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let message = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no reason was given");
    NoFigure::Failed(format!("it ended early: {message}"))
}

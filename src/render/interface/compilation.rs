//! Compiles a list of pipelines on other threads.

use super::compiler::Compiler;
use super::pipelines::PipelineState;
use crate::gpu::GpuError;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// Each compile in progress takes memory, and a scene has only some dozens of pipelines.
const MAX_THREADS: usize = 8;
/// Drivers' compilers recurse deeply, and are used to a main thread's stack.
const STACK_BYTES: usize = 8 << 20;
/// With no other threads, a poll starts no further pipeline after this long, so that a window stays responsive.
const TIME_PER_POLL: Duration = Duration::from_millis(50);

/// Pipelines that are being compiled ahead of their frames, by [`Renderer::compile_pipelines`].
///
/// Dropping it cancels those that have not been started.
///
/// [`Renderer::compile_pipelines`]: crate::render::Renderer::compile_pipelines
#[derive(Debug)]
#[must_use = "dropping it cancels the compilation"]
#[non_exhaustive]
pub struct Compilation {
    queue: Arc<Queue>,
    /// One for each pipeline that a thread has finished. It disconnects when the last thread ends.
    outcomes: Receiver<Result<(), GpuError>>,
    done: usize,
    total: usize,
    first_failure: Option<GpuError>,
}

/// The pipelines that no thread has taken yet.
#[derive(Debug)]
struct Queue {
    compiler: Arc<Compiler>,
    waiting: Mutex<Vec<PipelineState>>,
}

impl Queue {
    /// None if no pipeline is waiting.
    fn compile_next(&self) -> Option<Result<(), GpuError>> {
        let state = self.waiting().pop()?;
        Some(self.compiler.compile_ahead(&state))
    }

    fn waiting(&self) -> MutexGuard<'_, Vec<PipelineState>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Compilation {
    pub(super) fn start(compiler: Arc<Compiler>, states: Vec<PipelineState>, workers: &mut Workers) -> Self {
        let total = states.len();
        // OpenGL has one context, and wgpu panics when a thread has waited a few seconds for another to give it up.
        let thread_count = if compiler.gpu().is_opengl() { 0 } else { cores_for_compiling().min(total) };
        let queue = Arc::new(Queue { compiler, waiting: Mutex::new(states) });
        let (sender, outcomes) = channel();
        for _ in 0..thread_count {
            workers.spawn(queue.clone(), sender.clone());
        }
        Self { queue, outcomes, done: 0, total, first_failure: None }
    }

    /// How many pipelines were missing at the start.
    pub fn total(&self) -> usize {
        self.total
    }

    /// How many of them were finished at the last [`Compilation::poll`].
    pub fn done(&self) -> usize {
        self.done
    }

    /// Returns whether all are finished, without waiting for the other threads.
    ///
    /// On OpenGL there are no other threads, so each call compiles pipelines itself until 50 ms have passed.
    pub fn poll(&mut self) -> bool {
        loop {
            match self.outcomes.try_recv() {
                Ok(outcome) => self.count(outcome),
                Err(TryRecvError::Empty) => return self.done == self.total,
                Err(TryRecvError::Disconnected) => break,
            }
        }
        let start = Instant::now();
        while start.elapsed() < TIME_PER_POLL
            && let Some(outcome) = self.queue.compile_next()
        {
            self.count(outcome);
        }
        self.queue.waiting().is_empty()
    }

    /// Compiles on this thread too, until all are finished. Fails if the device refused any; the others are kept.
    pub fn wait(mut self) -> Result<(), GpuError> {
        while let Some(outcome) = self.queue.compile_next() {
            self.count(outcome);
        }
        while let Ok(outcome) = self.outcomes.recv() {
            self.count(outcome);
        }
        self.queue.compiler.gpu().check()?;
        self.first_failure.take().map_or(Ok(()), Err)
    }

    fn count(&mut self, outcome: Result<(), GpuError>) {
        self.done += 1;
        if let Err(failure) = outcome {
            self.first_failure.get_or_insert(failure);
        }
    }
}

impl Drop for Compilation {
    fn drop(&mut self) {
        self.queue.waiting().clear();
    }
}

/// One core is left to the thread that draws, unless that is half of them. It has little to draw meanwhile.
fn cores_for_compiling() -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    if cores <= 2 { cores } else { (cores - 1).min(MAX_THREADS) }
}

/// The threads of a renderer's compilations, even of cancelled ones. Dropping this waits for the pipeline that each
/// has in hand, because a driver can crash if the process ends while it compiles.
#[derive(Debug, Default)]
pub struct Workers {
    threads: Vec<JoinHandle<()>>,
    must_stop: Arc<AtomicBool>,
}

impl Workers {
    fn spawn(&mut self, queue: Arc<Queue>, outcomes: Sender<Result<(), GpuError>>) {
        self.threads.retain(|thread| !thread.is_finished());
        let must_stop = self.must_stop.clone();
        let work = move || {
            while !must_stop.load(Ordering::Relaxed)
                && let Some(outcome) = queue.compile_next()
            {
                // Sending fails once the compilation is cancelled, and then the queue is empty.
                outcomes.send(outcome).ok();
            }
        };
        let builder = std::thread::Builder::new().name("pipeline compiler".into()).stack_size(STACK_BYTES);
        // If no thread can be started, `poll` and `wait` do the work.
        self.threads.extend(builder.spawn(work));
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.must_stop.store(true, Ordering::Relaxed);
        for thread in self.threads.drain(..) {
            thread.join().ok();
        }
    }
}

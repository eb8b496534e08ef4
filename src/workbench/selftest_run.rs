//! Runs the self-test on another thread, with a device of its own, so that the window goes on drawing.

use crate::gpu::{Gpu, GpuError, describe_adapter};
use crate::selftest::{Check, CheckResult, Report, Runner};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::thread::JoinHandle;

pub struct SelftestRun {
    pub checks: &'static [Check],
    /// The results so far, or why there can be none. None until the device has been opened.
    outcome: Option<Result<Report, GpuError>>,
    incoming: Receiver<Result<Report, GpuError>>,
    is_running: bool,
    is_stopped: Arc<AtomicBool>,
    /// None only while this is dropped.
    thread: Option<JoinHandle<()>>,
}

impl SelftestRun {
    /// On the adapter that `gpu` is a device of.
    pub fn start(gpu: &Gpu, checks: &'static [Check]) -> std::io::Result<Self> {
        let adapter = describe_adapter(gpu.adapter());
        let is_stopped = Arc::new(AtomicBool::new(false));
        let flag = is_stopped.clone();
        let (sender, incoming) = channel();
        // Drivers' shader compilers recurse deeply.
        let builder = std::thread::Builder::new().stack_size(8 << 20);
        let thread = builder.spawn(move || run(&adapter, checks, &flag, &sender))?;
        Ok(Self { checks, outcome: None, incoming, is_running: true, is_stopped, thread: Some(thread) })
    }

    pub fn is_running(&self) -> bool {
        self.is_running
    }

    pub fn report(&self) -> Option<&Report> {
        self.outcome.as_ref()?.as_ref().ok()
    }

    /// Of the checks that have ended, in order.
    pub fn results(&self) -> &[CheckResult] {
        self.report().map_or(&[], |report| &report.results)
    }

    /// Why the adapter could not be opened.
    pub fn error(&self) -> Option<&GpuError> {
        self.outcome.as_ref()?.as_ref().err()
    }

    /// Returns whether there was anything new.
    pub(super) fn poll(&mut self) -> bool {
        let mut has_news = false;
        while self.is_running {
            match self.incoming.try_recv() {
                Ok(outcome) => self.outcome = Some(outcome),
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => self.is_running = false,
            }
            has_news = true;
        }
        has_news
    }
}

/// A driver may crash if the program ends while a thread is in it, so this waits for the check's present frame.
impl Drop for SelftestRun {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::Relaxed);
        if let Some(thread) = self.thread.take() {
            thread.join().ok();
        }
    }
}

/// Sends the whole report after each check.
fn run(adapter: &str, checks: &[Check], is_stopped: &Arc<AtomicBool>, sender: &Sender<Result<Report, GpuError>>) {
    let (runner, mut report) = match Runner::open(Some(adapter)) {
        Ok(opened) => opened,
        Err(error) => {
            sender.send(Err(error)).ok();
            return;
        }
    };
    let mut runner = runner.stopped_by(is_stopped.clone());
    sender.send(Ok(report.clone())).ok();
    for check in checks {
        if is_stopped.load(Ordering::Relaxed) {
            return;
        }
        report.results.push(runner.run(check));
        sender.send(Ok(report.clone())).ok();
    }
}

//! The window.

mod surface;
mod viewer;

use crate::gpu::GpuError;
use crate::render::RenderError;
use crate::scene::Value;
use crate::workbench::Opened;
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use viewer::Viewer;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};

pub struct Launch {
    pub opened: Opened,
    /// The second side of a comparison.
    pub second_changes: Vec<(String, Value)>,
    pub size: Option<glam::UVec2>,
    pub adapter: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum WindowError {
    #[error("cannot open a window: {0}. Without a display, use `froxel capture -o picture.png`")]
    Display(String),
    #[error(transparent)]
    Render(#[from] RenderError),
}

impl WindowError {
    fn display(cause: impl ToString) -> Self {
        // winit puts the place in its own source before the cause.
        let cause = cause.to_string();
        Self::Display(
            cause
                .split_once(".rs:")
                .and_then(|(_, rest)| rest.split_once(": "))
                .map_or(&*cause, |(_, cause)| cause)
                .trim_end_matches('.')
                .into(),
        )
    }
}

impl From<GpuError> for WindowError {
    fn from(error: GpuError) -> Self {
        Self::Render(error.into())
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub fn say(line: std::fmt::Arguments) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

pub fn warn(warning: &str) {
    say(format_args!("warning: {warning}"));
}

/// Shows the scene until the window is closed, or `is_interrupted` is set.
pub fn run(launch: Launch, is_interrupted: Arc<AtomicBool>) -> Result<(), WindowError> {
    let mut app = App { launch: Some(launch), viewer: None, is_interrupted, outcome: Ok(()) };
    EventLoop::new().and_then(|event_loop| event_loop.run_app(&mut app)).map_err(WindowError::display)?;
    app.outcome
}

struct App {
    launch: Option<Launch>,
    viewer: Option<Viewer>,
    is_interrupted: Arc<AtomicBool>,
    outcome: Result<(), WindowError>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(launch) = self.launch.take() {
            self.outcome = Viewer::open(event_loop, launch).map(|viewer| self.viewer = Some(viewer));
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: winit::window::WindowId, event: WindowEvent) {
        if matches!(event, WindowEvent::Destroyed) {
            event_loop.exit();
        } else if let Some(viewer) =
            self.viewer.as_mut().filter(|viewer| self.outcome.is_ok() && !viewer.wants_to_quit())
        {
            self.outcome = viewer.handle(event_loop, &event);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        match &mut self.viewer {
            _ if self.outcome.is_err() || self.is_interrupted.load(Ordering::Relaxed) => event_loop.exit(),
            Some(viewer) if viewer.wants_to_quit() => event_loop.exit(),
            Some(viewer) => event_loop.set_control_flow(ControlFlow::WaitUntil(viewer.wake())),
            None => {}
        }
    }

    /// The surface has to go while the display is still connected.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        let unasked = self.viewer.take().filter(|viewer| !viewer.wants_to_quit());
        match unasked.map(|mut viewer| viewer.bench.rescue_edits()) {
            Some(Ok(Some(path))) => say(format_args!("Your unsaved edits are in {}", path.display())),
            Some(Err(error)) => say(format_args!("error: your unsaved edits could not be kept: {error}")),
            _ => {}
        }
    }
}

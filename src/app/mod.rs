//! The window.

mod chooser;
mod display;
mod error;
mod folders;
mod stderr;
mod surface;
mod viewer;

pub use error::WindowError;
pub use stderr::{say, warn};
pub use viewer::Launch;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use viewer::Viewer;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};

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

impl App {
    fn should_exit(&self) -> bool {
        self.outcome.is_err()
            || self.is_interrupted.load(Ordering::Relaxed)
            || self.viewer.as_ref().is_some_and(Viewer::wants_to_quit)
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(launch) = self.launch.take() else { return };
        match Viewer::open(event_loop, launch) {
            Ok(viewer) => self.viewer = Some(viewer),
            Err(error) => self.outcome = Err(error),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: winit::window::WindowId, event: WindowEvent) {
        if matches!(event, WindowEvent::Destroyed) {
            event_loop.exit();
        } else if !self.should_exit()
            && let Some(viewer) = &mut self.viewer
        {
            self.outcome = viewer.handle(event_loop, &event);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        // A window that was destroyed is on its way out, and has no more frames.
        if !event_loop.exiting()
            && !self.should_exit()
            && let Some(viewer) = &mut self.viewer
        {
            self.outcome = viewer.between_frames(event_loop);
            event_loop.set_control_flow(ControlFlow::WaitUntil(viewer.schedule()));
        }
        if self.should_exit() {
            event_loop.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The viewer is dropped here, because its surface has to go while the display is still connected.
        let Some(mut viewer) = self.viewer.take() else { return };
        if viewer.wants_to_quit() {
            // The user has been asked about any unsaved edits.
            return;
        }
        match viewer.rescue_edits() {
            Ok(Some(path)) => say(format_args!("Your unsaved edits are in {}", path.display())),
            Ok(None) => {}
            Err(error) => say(format_args!("error: your unsaved edits could not be kept: {error}")),
        }
    }
}

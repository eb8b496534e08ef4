//! The system's file chooser, shown over the window while its frames go on.
//!
//! A blocking chooser would run an event loop within winit's own, which aborts on macOS.

use crate::workbench::{Browse, Choice, SCENE_ENDINGS};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use winit::window::Window;

type Answer = std::pin::Pin<Box<dyn Future<Output = Option<rfd::FileHandle>> + Send>>;

/// A chooser that is open.
pub struct Chooser {
    choice: Receiver<Choice>,
}

impl Chooser {
    /// Call this on the main thread, where macOS must make the chooser's sheet. It starts beside the scene file.
    pub fn open(window: &Arc<Window>, browse: &Browse, scene_file: &Path) -> Self {
        FailureLog::listen();
        let mut dialog = rfd::AsyncFileDialog::new().set_parent(window);
        let folder = std::path::absolute(scene_file).unwrap_or_default().with_file_name("");
        if folder.is_dir() {
            dialog = dialog.set_directory(folder);
        }
        let answer: Answer = match browse {
            Browse::Open => Box::pin(dialog.add_filter("Scenes and models", &SCENE_ENDINGS).pick_file()),
            Browse::Use(purpose) => {
                let (name, endings) = purpose.kind();
                Box::pin(dialog.add_filter(name, endings).pick_file())
            }
            Browse::Save { suggestion } => {
                let name = suggestion.file_name().unwrap_or_default().to_string_lossy();
                Box::pin(dialog.set_file_name(name).add_filter("Scene file", &["toml"]).save_file())
            }
        };

        let (sender, choice) = channel();
        // The chooser has only a raw handle to its parent, so the thread keeps the window alive.
        let window = window.clone();
        let wait = move || {
            let choice = match pollster::block_on(answer) {
                Some(file) => Choice::File(file.path().into()),
                None if FailureLog::has_failure() => Choice::Unavailable(NO_PORTAL.into()),
                None => Choice::Cancelled,
            };
            // Sending fails once the window has closed, and then nobody wants the choice.
            if sender.send(choice).is_ok() {
                window.request_redraw();
            }
        };
        // If there is no thread, the sender is dropped, which `Chooser::poll` reports.
        std::thread::Builder::new().spawn(wait).ok();
        Self { choice }
    }

    /// None while the chooser is open.
    pub fn poll(&self) -> Option<Choice> {
        match self.choice.try_recv() {
            Ok(choice) => Some(choice),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Choice::Unavailable("Its thread has failed.".into())),
        }
    }
}

const NO_PORTAL: &str = "Browse needs a desktop portal (xdg-desktop-portal, with your desktop's back end) or zenity.";

/// rfd answers None both for Cancel and when it has no chooser to show. Only its log tells the two apart: it tries a
/// portal and then zenity, and logs an error that names zenity if that cannot run either.
struct FailureLog {
    has_failure: AtomicBool,
}

static FAILURE_LOG: FailureLog = FailureLog { has_failure: AtomicBool::new(false) };

impl FailureLog {
    fn listen() {
        if log::set_logger(&FAILURE_LOG).is_ok() {
            log::set_max_level(log::LevelFilter::Error);
        }
        FAILURE_LOG.has_failure.store(false, Ordering::SeqCst);
    }

    fn has_failure() -> bool {
        FAILURE_LOG.has_failure.load(Ordering::SeqCst)
    }
}

impl log::Log for FailureLog {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.level() == log::Level::Error && metadata.target().starts_with("rfd")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) && record.args().to_string().contains("zenity") {
            self.has_failure.store(true, Ordering::SeqCst);
        }
    }

    fn flush(&self) {}
}

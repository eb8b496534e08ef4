//! Opens a scene on another thread.

use super::open::{OpenError, OpenRequest, Opened};
use crate::visibility::ClusterBuilder;
use glam::UVec2;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

pub struct Loader {
    title: String,
    stage: Arc<Mutex<Stage>>,
    thread: JoinHandle<Result<Opened, OpenError>>,
}

/// What the thread is busy with.
#[derive(Clone, Copy)]
struct Stage {
    name: &'static str,
    done: usize,
    /// Zero if it is not known.
    total: usize,
}

pub struct LoadProgress {
    pub text: String,
    /// How much of the present stage is done, from 0 to 1. It stays 0 in a stage of unknown length.
    pub share: f32,
}

impl LoadProgress {
    pub fn of_pipelines(done: usize, total: usize) -> Self {
        Self { text: format!("Compiling pipelines: {done} of {total}"), share: done as f32 / total.max(1) as f32 }
    }
}

impl Loader {
    /// `picture_size` is the size at which the scene will be drawn.
    pub fn start(request: OpenRequest, picture_size: UVec2) -> std::io::Result<Self> {
        let title = request.title();
        let stage = Arc::new(Mutex::new(Stage { name: "Reading", done: 0, total: 0 }));
        let shared_stage = stage.clone();
        let thread = std::thread::Builder::new().spawn(move || load(request, picture_size, &shared_stage))?;
        Ok(Self { title, stage, thread })
    }

    pub fn progress(&self) -> LoadProgress {
        let Stage { name, done, total } = *self.stage.lock().unwrap_or_else(PoisonError::into_inner);
        let share = if total > 0 { done as f32 / total as f32 } else { 0.0 };
        LoadProgress { text: format!("{name}: {}", self.title), share }
    }

    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    /// Waits for the thread. The error is a message for the user.
    pub fn finish(self) -> Result<Opened, String> {
        match self.thread.join() {
            Ok(outcome) => outcome.map_err(|error| error.to_string()),
            Err(_) => Err(format!("{} could not be opened", self.title)),
        }
    }
}

fn load(request: OpenRequest, picture_size: UVec2, stage: &Mutex<Stage>) -> Result<Opened, OpenError> {
    let report = |name, done, total| {
        *stage.lock().unwrap_or_else(PoisonError::into_inner) = Stage { name, done, total };
    };
    let mut opened = request.open(&report)?;
    // A scene that cannot be drawn must be refused while the old one is still there.
    let view = opened.live.view_from(&opened.live.scene().camera_at(opened.live.seconds()), picture_size);
    let settings = opened.live.scene().settings;
    opened.live.build_clusters(&mut ClusterBuilder::default(), &view, &settings)?;
    Ok(opened)
}

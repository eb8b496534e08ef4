//! What the workbench knows of the scene's files: which are open, which is loading, and what was saved.

use super::adapter::AdapterChoices;
use super::guides::GuideStep;
use super::loader::Loader;
use super::open::OpenRecord;
use super::rescue_file::Rescue;
use super::watch::Watch;
use crate::import::Source;
use crate::render::{Compilation, StagedScene};
use crate::scene::settings::DEFINITIONS;
use crate::scene::{Camera, Value};
use std::path::{Path, PathBuf};

/// The settings in these groups are about the tools and not the scene, and are not saved.
const TOOL_GROUPS: [&str; 3] = ["Window", "Query", "Compare"];

pub struct Files {
    pub record: OpenRecord,
    pub loading: Option<Loading>,
    /// The settings that earlier saves wrote. Every save writes them again, since an undo can remove them.
    pub saved_keys: Vec<&'static str>,
    /// The file that the scene was opened from, if that only kept it safe. It goes once the scene is saved.
    pub rescue: Option<Rescue>,
    /// Whether the Edit panel has changed a setting since the last save.
    pub has_edited_settings: bool,
}

pub struct Loading {
    pub title: String,
    pub stage: LoadStage,
    pub kind: LoadKind,
    /// The editor's revision when loading began.
    pub editor_revision: u64,
}

pub enum LoadStage {
    Reading(Loader),
    /// The scene has been uploaded, and waits for its pipelines.
    Compiling(Box<NextScene>, Compilation),
}

/// All that takes the present scene's place when loading ends.
pub struct NextScene {
    pub staged: StagedScene,
    pub source: Source,
    pub record: OpenRecord,
    pub camera: Option<Camera>,
    pub adapter: Option<AdapterChoices>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LoadKind {
    NewScene,
    /// The same scene again, seen from the same place.
    Reload,
    /// A lesson's scene, which is then set up for this step.
    Guide(GuideStep),
    /// Edits that an earlier run has left, which count as unsaved.
    Rescue,
}

impl Files {
    pub fn new(record: OpenRecord) -> Self {
        Self { record, loading: None, saved_keys: Vec::new(), rescue: None, has_edited_settings: false }
    }

    /// From now on, `path` is the file that is open, and `settings` are its own.
    pub fn note_saved(&mut self, old_path: &Path, path: &Path, settings: &[(&'static str, Value)]) {
        self.saved_keys = settings.iter().map(|&(key, _)| key).collect();
        self.has_edited_settings = false;
        let record = &mut self.record;
        for (key, value) in settings {
            let outcome = record.own_settings.set(key, value);
            debug_assert!(outcome.is_ok(), "settings that are in force are valid");
        }
        let mut watched = record.watch.paths().to_vec();
        watched.retain(|file| file != old_path && file != path);
        watched.push(path.into());
        record.watch = Watch::new(watched);
        // The file now holds what these options asked for.
        record.request.name = path.into();
        record.request.model_scene = None;
        record.request.variant = None;
        record.request.camera = None;
        record.request.ortho_height = None;
        // Only a bare model offers these choices.
        record.scene_names.clear();
        record.variant_names.clear();
    }
}

pub fn is_of_a_tool(key: &str) -> bool {
    DEFINITIONS.iter().any(|definition| definition.key == key && TOOL_GROUPS.contains(&definition.group))
}

/// The first of the paths numbered 1, 2, 3 and so on that no file has.
pub fn unused_path(numbered: impl Fn(u32) -> PathBuf) -> PathBuf {
    (1..).map(numbered).find(|path| !path.exists()).unwrap_or_default()
}

//! Opening in the background, reloading and saving.

use super::adapter::AdapterChoices;
use super::open::{OpenError, OpenRecord, OpenRequest, Opened};
use super::watch::{POLL_INTERVAL, Watch};
use super::{Severity, Workbench};
use crate::capture::write_whole;
use crate::editor::{EditError, Editor};
use crate::render::RenderError;
use crate::scene::settings::DEFINITIONS;
use crate::scene::{Camera, Settings, Value};
use crate::visibility::ClusterBuilder;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

/// The settings in these groups are about the tools and not the scene, and are not saved.
const TOOL_GROUPS: [&str; 3] = ["Window", "Query", "Compare"];

pub struct Files {
    record: OpenRecord,
    loading: Option<Loading>,
    /// The settings that saving has written. Undoing can take them out of the text again.
    saved_keys: Vec<&'static str>,
}

struct Loading {
    title: String,
    is_reload: bool,
    editor_revision: u64,
    progress: Arc<Mutex<(&'static str, usize, usize)>>,
    thread: JoinHandle<Result<Opened, OpenError>>,
}

impl Files {
    pub fn new(record: OpenRecord) -> Self {
        Self { record, loading: None, saved_keys: Vec::new() }
    }
}

impl Workbench {
    pub fn record(&self) -> &OpenRecord {
        &self.files.record
    }

    /// While a scene loads: what is being done, and the share of it that is, if that is known.
    pub fn progress(&self) -> Option<(String, Option<f32>)> {
        let Loading { title, progress, .. } = self.files.loading.as_ref()?;
        let (stage, done, total) = *progress.lock().unwrap_or_else(PoisonError::into_inner);
        Some((format!("{stage}: {title}"), (total > 0).then(|| done as f32 / total as f32)))
    }

    /// Starts to open a file or a built-in scene. The present one stays until that has worked.
    pub fn open(&mut self, name: PathBuf) {
        let allow_outside_files = self.record().request.allow_outside_files;
        self.start_loading(OpenRequest { name, allow_outside_files, ..Default::default() }, false);
    }

    /// Starts to open another of the present glTF file's scenes.
    pub fn open_model_scene(&mut self, number: usize) {
        let request =
            OpenRequest { model_scene: Some(number.to_string()), camera: None, ..self.record().request.clone() };
        self.start_loading(request, false);
    }

    /// Starts to read the present scene's files again. The view, the time and changed settings stay.
    pub fn reload(&mut self) {
        let assignments = self.changed_settings().map(|(key, value)| (key.to_owned(), value)).collect();
        let (seconds, request) = (self.renderer.seconds(), self.record().request.clone());
        self.start_loading(OpenRequest { assignments, seconds, clip: None, ..request }, true);
    }

    /// Looks at the loader and at the watched files. Returns whether there is something new to show.
    pub fn poll(&mut self) -> bool {
        let shaders_changed = self.tools.look_at_shader_files();
        if let Some(loading) = self.files.loading.take_if(|loading| loading.thread.is_finished()) {
            match loading.thread.join() {
                Ok(Ok(_)) if self.editor.revision() != loading.editor_revision && self.editor.has_unsaved_changes() => {
                    self.say(
                        Severity::Warning,
                        format!("{} was not opened, as you edited this scene meanwhile", loading.title),
                    );
                }
                Ok(Ok(opened)) => {
                    let taken = self.take(opened, loading.is_reload);
                    self.report(taken.map_err(|error| format!("{}: {error}", loading.title)));
                }
                Ok(Err(error)) => self.say(Severity::Error, error),
                Err(_) => self.say(Severity::Error, format!("{} could not be opened", loading.title)),
            }
            return true;
        }
        let files_changed = self.files.loading.is_none() && self.files.record.watch.has_changed();
        if files_changed && self.editor.has_unsaved_changes() {
            let text =
                "The scene's files have changed on disk. Reload drops your edits; saving replaces the scene file.";
            self.say(Severity::Warning, text);
        } else if files_changed {
            self.reload();
        }
        shaders_changed || files_changed || self.files.loading.is_some() || self.tools.is_measuring()
    }

    /// How soon [`Workbench::poll`] is wanted again.
    pub fn poll_interval(&self) -> Duration {
        if self.files.loading.is_some() { POLL_INTERVAL / 4 } else { POLL_INTERVAL }
    }

    /// Returns whether it worked.
    pub fn save(&mut self, path: &Path) -> bool {
        let (camera, settings, old_path) =
            (self.camera_to_save(), self.settings_to_save(), self.editor.source().path().to_owned());
        let saved = self.editor.save(path, camera, &settings);
        if self.report(saved).is_none() {
            return false;
        }
        self.files.saved_keys = settings.iter().map(|&(key, _)| key).collect();
        let record = &mut self.files.record;
        settings.iter().for_each(|(key, value)| _ = record.own_settings.set(key, value));
        let others = record.watch.paths().iter().filter(|watched| **watched != old_path && *watched != path).cloned();
        record.watch = Watch::new(others.chain([path.into()]).collect());
        (record.request.name, record.request.model_scene, record.request.camera) = (path.into(), None, None);
        record.request.ortho_height = None;
        self.say(Severity::Note, format!("Saved {}", path.display()));
        true
    }

    /// Writes unsaved edits to a new file, for when the program must end without asking. Returns that file.
    pub fn rescue_edits(&mut self) -> Result<Option<PathBuf>, EditError> {
        if !self.editor.has_unsaved_changes() {
            return Ok(None);
        }
        let (own, camera, settings) =
            (self.editor.source().path().to_owned(), self.camera_to_save(), self.settings_to_save());
        let mut write_in = |folder: &Path| {
            let stem = own.file_stem().unwrap_or_default().to_string_lossy();
            let path = super::checks::unused_path(|number| folder.join(format!("{stem}-unsaved-{number}.toml")));
            write_whole(&path, self.editor.text_for(&path, camera, &settings)?.as_bytes())?;
            Ok(Some(path))
        };
        write_in(&own.with_file_name("")).or_else(|_: EditError| write_in(&std::env::temp_dir()))
    }

    /// The settings that differ from the scene's own, without those that the window chose for its adapter.
    pub fn changed_settings(&self) -> impl Iterator<Item = (&'static str, Value)> {
        let is_chosen = |key: &str| self.adapter.as_ref().is_some_and(|adapter| adapter.has_chosen(key));
        self.renderer.scene().settings.changes_from(&self.record().own_settings).filter(move |(key, _)| !is_chosen(key))
    }

    fn settings_to_save(&self) -> Vec<(&'static str, Value)> {
        let changed: Vec<_> =
            self.changed_settings().map(|(key, _)| key).filter(|key| !is_of_a_tool(key) && *key != "freeze").collect();
        self.settings()
            .entries()
            .filter(|(key, _)| changed.contains(key) || self.files.saved_keys.contains(key))
            .collect()
    }

    /// None if the file opens to the present view as it is, or has a tour to follow.
    fn camera_to_save(&self) -> Option<Camera> {
        let (scene, camera) = (self.renderer.scene(), self.renderer.camera());
        // Without a camera of its own, a file is framed around its objects, which an edit may have moved.
        let opens_to = self.editor.source().camera().or(scene.named_cameras.first().map(|named| named.1));
        (opens_to != Some(camera) && scene.tour.is_none()).then_some(camera)
    }

    fn start_loading(&mut self, request: OpenRequest, is_reload: bool) {
        let (title, progress, size) = (request.title(), Arc::new(Mutex::new(("Reading", 0, 0))), self.size);
        let reported = progress.clone();
        let load = move || {
            let report =
                |stage, done, total| *reported.lock().unwrap_or_else(PoisonError::into_inner) = (stage, done, total);
            let mut opened = request.open(&report)?;
            // A scene that cannot be drawn must be refused while the old one is still there.
            let (view, settings) =
                (opened.live.scene().camera_at(opened.live.seconds()).view(size), opened.live.scene().settings);
            opened.live.build_clusters(&mut ClusterBuilder::default(), &view, &settings)?;
            Ok(opened)
        };
        let thread = self.report(std::thread::Builder::new().spawn(load));
        self.files.loading = thread.map(|thread| Loading {
            title,
            is_reload,
            editor_revision: self.editor.revision(),
            progress,
            thread,
        });
    }

    fn take(
        &mut self,
        Opened { mut live, source, record, camera }: Opened,
        is_reload: bool,
    ) -> Result<(), RenderError> {
        let fresh = |old: &AdapterChoices| match is_reload {
            true => old.kept_for(&record.stated_keys),
            false => AdapterChoices::new(self.renderer.gpu(), self.size, &record.stated_keys),
        };
        let adapter = self.adapter.as_ref().map(fresh);
        let own = live.scene().settings;
        live.set_settings(Settings {
            panel: self.settings().panel,
            ..adapter.as_ref().map_or(own, |adapter| adapter.applied_to(own))
        })?;
        self.renderer.set_live_scene(live)?;
        if !is_reload {
            self.home_camera = camera;
            self.renderer.set_camera(camera);
        }
        self.messages.extend(record.warnings.iter().map(|warning| (Severity::Warning, warning.clone())));
        self.say(
            Severity::Note,
            format!("{} {}", if is_reload { "Reloaded" } else { "Opened" }, record.request.title()),
        );
        (self.editor, self.files, self.adapter) = (Editor::new(source), Files::new(record), adapter);
        self.sound_settings = self.settings();
        self.scene_count += 1;
        self.tools.forget_scene();
        Ok(())
    }
}

pub fn is_of_a_tool(key: &str) -> bool {
    DEFINITIONS.iter().any(|definition| definition.key == key && TOOL_GROUPS.contains(&definition.group))
}

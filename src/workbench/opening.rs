//! Opening in the background, and reloading.

use super::files::{Files, LoadKind, LoadStage, Loading, NextScene};
use super::loader::{LoadProgress, Loader};
use super::open::{OpenRecord, OpenRequest, Opened};
use super::watch::POLL_INTERVAL;
use super::{History, Severity, Workbench};
use crate::editor::Editor;
use crate::render::RenderError;
use crate::scene::Camera;
use std::path::PathBuf;
use std::time::Duration;

/// How soon to look again for a result that is on its way from the GPU.
const READ_BACK_INTERVAL: Duration = Duration::from_millis(4);

impl Workbench {
    pub fn record(&self) -> &OpenRecord {
        &self.files.record
    }

    pub fn is_loading(&self) -> bool {
        self.files.loading.is_some()
    }

    /// None unless a scene is loading, or the picture is waiting for pipelines.
    pub fn progress(&self) -> Option<LoadProgress> {
        let Some(loading) = &self.files.loading else { return self.compiling.progress() };
        Some(match &loading.stage {
            LoadStage::Reading(loader) => loader.progress(),
            LoadStage::Compiling(_, compilation) => LoadProgress::of_pipelines(compilation.done(), compilation.total()),
        })
    }

    /// How soon [`Workbench::poll`] is wanted again.
    pub fn poll_interval(&self) -> Duration {
        if self.tools.is_waiting() || self.renderer.is_timing() {
            READ_BACK_INTERVAL
        } else if self.progress().is_some() {
            POLL_INTERVAL / 4
        } else {
            POLL_INTERVAL
        }
    }

    /// Starts to open a file or a built-in scene. The present one stays until that has worked.
    pub(super) fn open(&mut self, name: PathBuf) {
        self.open_for(name, LoadKind::NewScene);
    }

    pub(super) fn open_for(&mut self, name: PathBuf, kind: LoadKind) {
        let allow_outside_files = self.record().request.allow_outside_files;
        self.start_loading(OpenRequest { name, allow_outside_files, ..Default::default() }, kind);
    }

    /// Starts to open another of the present glTF file's scenes.
    pub(super) fn open_model_scene(&mut self, number: usize) {
        let model_scene = Some(number.to_string());
        let request = OpenRequest { model_scene, camera: None, ..self.record().request.clone() };
        self.start_loading(request, LoadKind::NewScene);
    }

    /// Starts to read the present scene's files again. The view, the time and changed settings stay.
    pub(super) fn reload(&mut self) {
        self.reload_in_variant(self.record().request.variant.clone());
    }

    pub(super) fn reload_in_variant(&mut self, variant: Option<String>) {
        let assignments = self.changed_settings().map(|(key, value)| (key.to_owned(), value)).collect();
        let seconds = self.renderer.seconds();
        let request = OpenRequest { assignments, seconds, variant, clip: None, ..self.record().request.clone() };
        self.start_loading(request, LoadKind::Reload);
    }

    /// Takes the scene that is loading to its next stage, if it is ready. Returns whether there is anything to show.
    pub(super) fn poll_loader(&mut self) -> bool {
        let is_ready = |loading: &mut Loading| match &mut loading.stage {
            LoadStage::Reading(loader) => loader.is_finished(),
            LoadStage::Compiling(_, compilation) => compilation.poll(),
        };
        let Some(Loading { title, stage, kind, editor_revision }) = self.files.loading.take_if(is_ready) else {
            return self.is_loading();
        };
        if self.editor.revision() != editor_revision && self.editor.has_unsaved_changes() {
            self.say(Severity::Warning, format!("{title} was not opened, as you edited this scene meanwhile"));
            return true;
        }
        match stage {
            LoadStage::Reading(loader) => {
                let Some(opened) = self.report(loader.finish()) else { return true };
                match self.stage_scene(opened, kind) {
                    Ok(Some(stage)) => self.files.loading = Some(Loading { title, stage, kind, editor_revision }),
                    Ok(None) => {}
                    Err(error) => self.say(Severity::Error, format!("{title}: {error}")),
                }
            }
            LoadStage::Compiling(next, compilation) => {
                // A pipeline that was refused may never be needed, so the scene opens all the same.
                self.report(compilation.wait());
                self.replace_scene(*next, kind);
            }
        }
        true
    }

    /// A scene that was uploaded to a device that has failed has to be read again.
    pub(super) fn restart_staged_loading(&mut self) {
        if let Some(Loading { stage: LoadStage::Compiling(next, _), kind, editor_revision, .. }) = &self.files.loading {
            self.start_loading_since(next.record.request.clone(), *kind, *editor_revision);
        }
    }

    /// Reloads the scene if its files have changed, unless that would lose edits. Returns whether they have changed.
    pub(super) fn poll_scene_files(&mut self) -> bool {
        if self.files.loading.is_some() || !self.files.record.watch.has_changed() {
            return false;
        }
        if self.has_unsaved_changes() {
            let text =
                "The scene's files have changed on disk. Reload drops your edits; saving replaces the scene file.";
            self.say(Severity::Warning, text);
        } else {
            self.reload();
        }
        true
    }

    fn start_loading(&mut self, request: OpenRequest, kind: LoadKind) {
        self.start_loading_since(request, kind, self.editor.revision());
    }

    fn start_loading_since(&mut self, request: OpenRequest, kind: LoadKind, editor_revision: u64) {
        let title = request.title();
        let stage = self.report(Loader::start(request, self.size)).map(LoadStage::Reading);
        self.files.loading = stage.map(|stage| Loading { title, stage, kind, editor_revision });
    }

    /// Uploads a scene, and starts on its pipelines. If it lacks none, it opens at once and there is no further stage.
    fn stage_scene(&mut self, opened: Opened, kind: LoadKind) -> Result<Option<LoadStage>, RenderError> {
        let Opened { mut live, source, record, camera } = opened;
        let adapter = self.adapter.as_ref().map(|old| match kind {
            LoadKind::Reload => old.kept_for(&record.stated_keys),
            _ => old.for_new_scene(self.size, &record.stated_keys),
        });
        let mut settings = live.scene().settings;
        if let Some(adapter) = &adapter {
            settings = adapter.applied_to(settings);
        }
        // These belong to the window, and not to the scene that it happens to show.
        let is_stated = |key: &str| record.stated_keys.iter().any(|stated| stated == key);
        settings.panel = self.settings().panel;
        if !is_stated("vsync") {
            settings.vsync = self.settings().vsync;
        }
        if !is_stated("dynamic_scale") {
            settings.dynamic_scale = self.settings().dynamic_scale;
        }
        live.set_settings(settings)?;
        let next = NextScene { staged: self.renderer.stage_scene(live)?, source, record, camera, adapter };
        if let Some(format) = self.compiling.target_format() {
            let compilation = self.renderer.compile_staged(&next.staged, format)?;
            if compilation.total() > 0 {
                return Ok(Some(LoadStage::Compiling(Box::new(next), compilation)));
            }
        }
        self.replace_scene(next, kind);
        Ok(None)
    }

    fn replace_scene(&mut self, next: NextScene, kind: LoadKind) {
        let NextScene { staged, source, record, camera, adapter } = next;
        let old_origin = self.renderer.scene().origin();
        let panel = self.settings().panel;
        self.renderer.set_staged_scene(staged);
        let origin_shift = (old_origin - self.renderer.scene().origin()).as_vec3();
        if kind != LoadKind::Reload {
            self.home_camera = camera;
            self.renderer.set_camera(camera);
        } else if origin_shift != glam::Vec3::ZERO {
            // The views stay where they are in the file's coordinates.
            let shifted = |camera: Camera| Camera {
                position: camera.position + origin_shift,
                look_at: camera.look_at + origin_shift,
                ..camera
            };
            self.home_camera = self.home_camera.map(shifted);
            self.renderer.set_camera(self.renderer.own_camera().map(shifted));
        }

        for warning in &record.warnings {
            self.say(Severity::Warning, warning);
        }
        let verb = if kind == LoadKind::Reload { "Reloaded" } else { "Opened" };
        self.say(Severity::Note, format!("{verb} {}", record.request.title()));
        self.editor = Editor::new(source);
        let was_rescue = std::mem::replace(&mut self.files, Files::new(record)).rescue.is_some();
        self.way_back = None;
        self.adapter = adapter;
        // The user may have opened another panel while the pipelines were compiled.
        self.change_settings(|settings| settings.panel = panel);
        self.sound_settings = self.settings();
        self.scene_count += 1;
        self.history = History::default();
        self.tools.forget_scene();
        self.compiling.start_afresh();
        match kind {
            LoadKind::Guide(step) => self.show_step(step),
            LoadKind::Rescue => self.take_up_rescue(),
            LoadKind::NewScene => self.guide_step = None,
            LoadKind::Reload if was_rescue => self.take_up_rescue(),
            LoadKind::Reload => {}
        }
    }
}

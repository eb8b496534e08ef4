//! Opening in the background, and reloading.

use super::files::{Files, LoadKind, Loading};
use super::loader::{LoadProgress, Loader};
use super::open::{OpenRecord, OpenRequest, Opened};
use super::watch::POLL_INTERVAL;
use super::{Severity, Workbench};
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

    /// None unless a scene is loading.
    pub fn progress(&self) -> Option<LoadProgress> {
        self.files.loading.as_ref().map(|loading| loading.loader.progress())
    }

    /// How soon [`Workbench::poll`] is wanted again.
    pub fn poll_interval(&self) -> Duration {
        if self.tools.is_waiting() || self.renderer.is_timing() {
            READ_BACK_INTERVAL
        } else if self.files.loading.is_some() {
            POLL_INTERVAL / 4
        } else {
            POLL_INTERVAL
        }
    }

    /// Starts to open a file or a built-in scene. The present one stays until that has worked.
    pub(super) fn open(&mut self, name: PathBuf) {
        let allow_outside_files = self.record().request.allow_outside_files;
        self.start_loading(OpenRequest { name, allow_outside_files, ..Default::default() }, LoadKind::NewScene);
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

    /// Takes over a scene that has finished loading. Returns whether there is a result or progress to show.
    pub(super) fn poll_loader(&mut self) -> bool {
        let Some(loading) = self.files.loading.take_if(|loading| loading.loader.is_finished()) else {
            return self.files.loading.is_some();
        };
        let title = loading.loader.title().to_owned();
        let was_edited = self.editor.revision() != loading.editor_revision && self.editor.has_unsaved_changes();
        match loading.loader.finish() {
            Ok(_) if was_edited => {
                self.say(Severity::Warning, format!("{title} was not opened, as you edited this scene meanwhile"));
            }
            Ok(opened) => {
                if let Err(error) = self.replace_scene(opened, loading.kind) {
                    self.say(Severity::Error, format!("{title}: {error}"));
                }
            }
            Err(message) => self.say(Severity::Error, message),
        }
        true
    }

    /// Reloads the scene if its files have changed, unless that would lose edits. Returns whether they have changed.
    pub(super) fn poll_scene_files(&mut self) -> bool {
        if self.files.loading.is_some() || !self.files.record.watch.has_changed() {
            return false;
        }
        if self.editor.has_unsaved_changes() {
            let text =
                "The scene's files have changed on disk. Reload drops your edits; saving replaces the scene file.";
            self.say(Severity::Warning, text);
        } else {
            self.reload();
        }
        true
    }

    fn start_loading(&mut self, request: OpenRequest, kind: LoadKind) {
        let editor_revision = self.editor.revision();
        let loader = self.report(Loader::start(request, self.size));
        self.files.loading = loader.map(|loader| Loading { loader, kind, editor_revision });
    }

    fn replace_scene(&mut self, opened: Opened, kind: LoadKind) -> Result<(), RenderError> {
        let Opened { mut live, source, record, camera } = opened;
        let adapter = self.adapter.as_ref().map(|old| match kind {
            LoadKind::NewScene => old.for_new_scene(self.size, &record.stated_keys),
            LoadKind::Reload => old.kept_for(&record.stated_keys),
        });
        let mut settings = live.scene().settings;
        if let Some(adapter) = &adapter {
            settings = adapter.applied_to(settings);
        }
        settings.panel = self.settings().panel;
        live.set_settings(settings)?;
        let origin_shift = (self.renderer.scene().origin() - live.scene().origin()).as_vec3();
        self.renderer.set_live_scene(live)?;
        if kind == LoadKind::NewScene {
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
        self.files = Files::new(record);
        self.adapter = adapter;
        self.sound_settings = self.settings();
        self.scene_count += 1;
        self.tools.forget_scene();
        Ok(())
    }
}

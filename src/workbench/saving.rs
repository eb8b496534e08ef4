//! Saving the scene, with the view and the settings that belong to it.

use super::files::is_of_a_tool;
use super::{Severity, Workbench};
use crate::editor::EditError;
use crate::scene::{Camera, Settings, Value};
use std::path::{Path, PathBuf};

impl Workbench {
    pub fn has_unsaved_changes(&self) -> bool {
        self.editor.has_unsaved_changes() || self.files.has_edited_settings
    }

    /// Changes the settings as part of the scene, so that the user is asked before the change is dropped.
    pub fn edit_settings(&mut self, settings: Settings) {
        self.files.has_edited_settings |= settings != self.settings();
        self.change_settings(|changed| *changed = settings);
    }

    /// Writes the scene file, and from then on treats that file as the one that is open.
    pub(super) fn save(&mut self, path: &Path) -> Result<(), EditError> {
        let old_path = self.editor.source().path().to_owned();
        let camera = self.camera_to_save();
        let settings = self.settings_to_save();
        self.editor.save(path, camera, &settings)?;

        self.files.note_saved(&old_path, path, &settings);
        self.drop_rescue(path);
        self.say(Severity::Note, format!("Saved {}", path.display()));
        Ok(())
    }

    /// Where the scene would be saved. Edits from an earlier run go back to where they were made.
    pub fn suggested_path(&self) -> PathBuf {
        self.files.rescue.as_ref().map_or(self.editor.source().path(), |rescue| &rescue.original).into()
    }

    /// The text that saving at `path` would write.
    pub fn text_for(&mut self, path: &Path) -> Result<String, EditError> {
        let camera = self.camera_to_save();
        let settings = self.settings_to_save();
        self.editor.text_for(path, camera, &settings)
    }

    /// The settings that differ from the scene's own, without what a preset gives and what the window chose for its
    /// adapter.
    pub fn changed_settings(&self) -> impl Iterator<Item = (&'static str, Value)> {
        let is_chosen = |key: &str| self.adapter.as_ref().is_some_and(|adapter| adapter.has_chosen(key));
        self.settings()
            .assignments_from(&self.record().own_settings)
            .into_iter()
            .filter(move |(key, _)| !is_chosen(key))
    }

    fn settings_to_save(&self) -> Vec<(&'static str, Value)> {
        let mut keys: Vec<_> = self.changed_settings().map(|(key, _)| key).collect();
        keys.retain(|&key| !is_of_a_tool(key) && key != "freeze");
        keys.extend(&self.files.saved_keys);
        self.settings().entries().filter(|(key, _)| keys.contains(key)).collect()
    }

    /// None if the file opens to the present view as it is, or has a tour to follow.
    fn camera_to_save(&self) -> Option<Camera> {
        let scene = self.renderer.scene();
        let camera = self.renderer.camera();
        // A file with no camera is framed around its objects. An edit may have moved those, so the view is saved.
        let model_camera = scene.named_cameras.first().map(|&(_, camera)| camera);
        let opens_to = self.editor.source().camera().or(model_camera);
        if opens_to == Some(camera) || scene.tour.is_some() { None } else { Some(camera) }
    }
}

//! Writing the scene file, with the view and the settings that are on screen.

use super::document::{self, Document, number, numbers, position, set_whole_key, vector};
use super::{EditError, Editor, paths};
use crate::capture::write_whole;
use crate::geometry::Projection;
use crate::scene::{Camera, Value};
use std::path::Path;
use toml_edit::{Item, Table};

impl Editor {
    /// The text that a file at `path` would get.
    pub fn text_for(
        &mut self,
        path: &Path,
        camera: Option<Camera>,
        settings: &[(&str, Value)],
    ) -> Result<String, EditError> {
        let mut document = self.document()?.clone();
        paths::rebase(&mut document, self.source.path(), path);
        camera.into_iter().for_each(|camera| write_camera(&mut document, camera, self.source.scene_origin()));
        for (key, value) in settings {
            write_setting(document.root.entry("settings").or_insert_with(toml_edit::table), key, value);
        }
        Ok(document.text())
    }

    pub fn check_scene_path(path: &Path) -> Result<(), EditError> {
        let is_toml = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
        if is_toml { Ok(()) } else { Err(EditError::NotToml(path.display().to_string())) }
    }

    /// Replaces the file whole or not at all. Only a scene file is ever written, never a model.
    pub fn save(&mut self, path: &Path, camera: Option<Camera>, settings: &[(&str, Value)]) -> Result<(), EditError> {
        Self::check_scene_path(path)?;
        let text = self.text_for(path, camera, settings)?;
        write_whole(path, text.as_bytes())?;
        // Undoing must not bring back paths that start from the old folder.
        if self.source.path().parent() != path.parent() {
            for step in self.undo_steps.iter_mut().chain(&mut self.redo_steps) {
                let mut document = Document::parse(&step.text)?;
                paths::rebase(&mut document, self.source.path(), path);
                step.text = document.text();
            }
        }
        self.saved_text.clone_from(&text);
        self.source.set_saved(path, text, camera);
        (self.document, self.is_in_gesture) = (None, false);
        Ok(())
    }
}

pub(super) fn write_camera(document: &mut Document, camera: Camera, origin: glam::DVec3) {
    let table = document.root.entry("camera").or_insert_with(toml_edit::table);
    let (fov_y, ortho_height) = match camera.projection {
        Projection::Perspective { fov_y_degrees } => (Some(number(fov_y_degrees)), None),
        Projection::Orthographic { height } => (None, Some(number(height))),
    };
    let up = (camera.up != glam::Vec3::Y).then(|| vector(camera.up));
    let place = [
        ("position", Some(position(camera.position, origin))),
        ("look_at", Some(position(camera.look_at, origin))),
        ("up", up),
    ];
    let near = (!camera.has_automatic_near()).then(|| number(camera.near));
    let far = (!camera.has_automatic_far()).then(|| number(camera.far));
    let depths = [("near", near), ("far", far)];
    for (key, value) in place.into_iter().chain([("fov_y", fov_y), ("ortho_height", ortho_height)]).chain(depths) {
        document::set(table, key, value);
    }
}

/// A key such as `clusters.grid` may be written dotted, in a nested table, or whole in quotes.
fn write_setting(table: &mut Item, key: &str, value: &Value) {
    let Some(table) = table.as_table_like_mut() else { return };
    if let Some((first, rest)) = key.split_once('.').filter(|_| !table.contains_key(key)) {
        let mut dotted = Table::new();
        dotted.set_dotted(true);
        return write_setting(table.entry(first).or_insert(Item::Table(dotted)), rest, value);
    }
    let value = match value {
        Value::Switch(switch) => (*switch).into(),
        Value::Number(whole) if whole.fract() == 0.0 => (*whole as i64).into(),
        Value::Number(decimal) => (*decimal).into(),
        Value::Word(word) => word.as_str().into(),
        Value::List(list) => numbers(list.iter().map(|&number| number as f32)),
    };
    set_whole_key(table, key, Some(value));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::import;

    #[test]
    fn an_edited_lesson_is_saved_as_a_whole_scene_file_with_its_comments() {
        let folder = tempfile::tempdir().unwrap();
        for lesson in import::lessons() {
            let import::Loaded { mut scene, mut source, .. } = import::built_in(lesson.name).unwrap().unwrap();
            assert!(!source.is_on_disk());
            source.read_again(format!("{}\n[[light]]\nintensity = 7\n", source.text()), &mut scene).unwrap();

            let path = folder.path().join(source.path());
            Editor::new(source).save(&path, Some(scene.camera), &[("exposure", Value::Number(1.0))]).unwrap();
            let saved = import::load(&path, Default::default()).unwrap();
            assert_eq!(saved.warnings, [""; 0]);
            assert_eq!(saved.scene.lights, scene.lights);
            assert_eq!(saved.scene.lights.last().unwrap().intensity, 7.0);
            assert_eq!(saved.scene.objects, scene.objects);
            assert_eq!(saved.source.text().lines().next(), lesson.text.lines().next());
        }
    }
}

//! What belongs to the whole scene and to no item: the environment, and the camera's lens.

use super::document::{self, as_number, number, vector};
use super::save::write_camera;
use super::{EditError, Editor};
use crate::render::Renderer;
use crate::scene::{Camera, SceneError};
use crate::visibility::Edited;
use glam::Vec3;

/// The `[environment]` table, or one that would give what the scene has.
#[derive(Clone, Debug, PartialEq)]
pub struct EnvironmentKeys {
    /// A file, or a built-in map's name. With None, `color` comes from every direction.
    pub map: Option<String>,
    pub color: Vec3,
    pub intensity: f32,
    pub rotation_degrees: f32,
    pub background: bool,
}

impl Editor {
    pub fn environment(&mut self, renderer: &Renderer) -> EnvironmentKeys {
        let environment = &renderer.scene().environment;
        let table = self.document().ok().and_then(|document| document.root.get("environment"));
        let stated = |key| document::get(table?, key);
        let map = stated("map").and_then(|name| name.as_str()).or(environment.map.as_ref().map(|_| "base"));
        EnvironmentKeys {
            map: map.map(String::from),
            color: environment.color,
            intensity: environment.intensity,
            rotation_degrees: stated("rotation").and_then(as_number).unwrap_or(0.0) as f32,
            background: environment.background,
        }
    }

    pub fn set_environment(&mut self, renderer: &mut Renderer, keys: &EnvironmentKeys) -> Result<(), EditError> {
        let has_map = keys.map.is_some();
        let changes = [
            ("map", keys.map.as_deref().map(Into::into)),
            ("color", (!has_map).then(|| vector(keys.color))),
            ("intensity", Some(number(keys.intensity))),
            ("rotation", (has_map && keys.rotation_degrees != 0.0).then(|| number(keys.rotation_degrees))),
            ("background", Some(keys.background.into())),
        ];
        self.change(renderer, None, |document, _| {
            let table = document.root.entry("environment").or_insert_with(toml_edit::table);
            for (key, value) in changes {
                document::set(table, key, value);
            }
        })
    }

    /// Takes the projection and the planes of `lens`. The view stays where it is.
    pub fn set_lens(&mut self, renderer: &mut Renderer, lens: Camera) -> Result<(), EditError> {
        let camera = renderer.camera().with_lens_of(lens);
        camera.check().map_err(|problem| EditError::Render(SceneError::Camera(problem).into()))?;
        self.change(renderer, None, |document, source| write_camera(document, camera, source.scene_origin()))?;
        let old_lens = swap_lens(renderer, lens)?;
        if let Some(step) = self.undo_steps.back_mut() {
            step.lens.get_or_insert(old_lens);
        }
        Ok(())
    }
}

/// Returns a camera with the lens that was in use.
pub(super) fn swap_lens(renderer: &mut Renderer, lens: Camera) -> Result<Camera, EditError> {
    let old = renderer.camera();
    renderer.edit(Edited::Volumes, |scene| scene.camera = scene.camera.with_lens_of(lens))?;
    renderer.set_camera(renderer.own_camera().map(|camera| camera.with_lens_of(lens)));
    Ok(old)
}

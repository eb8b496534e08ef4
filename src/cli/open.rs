//! From the common options to a scene.

use super::args::{Common, camera_points};
use super::{Failure, progress_bar, warn};
use crate::catalog;
use crate::import::{self, LoadOptions, Loaded};
use crate::scene::{Camera, Scene, SceneError, Settings};
use glam::Vec3;
use std::path::Path;

pub struct Opened {
    pub title: String,
    pub scene: Scene,
    /// From `--camera`.
    pub camera: Option<Camera>,
    pub warnings: Vec<String>,
    /// The settings that the file or the options spell out.
    pub stated_keys: Vec<String>,
}

pub fn open(common: &Common) -> Result<Opened, Failure> {
    let assign = |settings: &mut Settings| common.assignments().try_for_each(|(key, value)| settings.set(&key, &value));
    // A mistyped option should not have to wait for a large model.
    assign(&mut Settings::default())?;
    let name = common.scene.as_deref().unwrap_or(Path::new("foundry"));
    let Loaded { mut scene, warnings, stated_settings, .. } = load(name, common)?;
    warn(common, warnings.clone())?;
    assign(&mut scene.settings)?;
    scene.settings.validate()?;
    let camera = common.camera.as_deref().map(|text| camera(&scene, text)).transpose()?;
    let stated_keys = common.assignments().map(|(key, _)| key).chain(stated_settings).collect();
    Ok(Opened {
        stated_keys,
        title: name.file_name().unwrap_or_default().to_string_lossy().into(),
        scene,
        camera,
        warnings,
    })
}

fn load(name: &Path, common: &Common) -> Result<Loaded, Failure> {
    if let Some(scene) = name.to_str().and_then(catalog::scene) {
        return Ok(scene.into());
    }
    if name.extension().is_none() && !name.exists() {
        let known = catalog::names().collect::<Vec<_>>().join(", ");
        return Err(Failure::BadInput(format!(
            "`{}` is neither a file, a command nor a built-in scene ({known})",
            name.display()
        )));
    }
    let bar = progress_bar("Decoding textures", 0);
    let progress = |done: usize, total: usize| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    };
    #[allow(clippy::needless_update)]
    let options = LoadOptions {
        progress: Some(&progress),
        allow_outside_files: common.allow_outside_files,
        ..Default::default()
    };
    Ok(import::load(name, options)?)
}

fn camera(scene: &Scene, text: &str) -> Result<Camera, Failure> {
    if let Some((_, camera)) = scene.named_cameras.iter().find(|(name, _)| name == text) {
        return Ok(*camera);
    }
    if text == "inside" {
        return Ok(scene.camera.moved_inside(scene.bounds()));
    }
    let Some((position, look_at)) = camera_points(text) else {
        let names = scene.named_cameras.iter().map(|(name, _)| name.as_str());
        let known = names.chain(["inside"]).collect::<Vec<_>>().join(", ");
        return Err(Failure::BadInput(format!(
            "--camera `{text}` is neither six numbers, px,py,pz,tx,ty,tz, nor a camera's name ({known})"
        )));
    };
    // A model's camera has its tilt in `up`, which would roll a view from anywhere else.
    let is_tilted = scene.named_cameras.iter().any(|(_, named)| *named == scene.camera);
    let camera = Camera { position, look_at, up: if is_tilted { Vec3::Y } else { scene.camera.up }, ..scene.camera };
    camera.check().map_err(SceneError::Camera)?;
    Ok(camera)
}

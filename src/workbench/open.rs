//! From a name and some options to a scene that is ready to draw. Nothing here needs a GPU, or the main thread.

use super::watch::Watch;
use crate::catalog;
use crate::geometry::Projection;
use crate::import::{self, ImportError, LoadOptions, NamedFiles, Source};
use crate::scene::{Camera, Scene, SceneError, SettingError, Settings, Value};
use crate::visibility::{ClusterError, LiveScene};
use glam::{DVec3, Vec3};
use std::path::PathBuf;

/// The endings of the files that can be opened.
pub const SCENE_ENDINGS: [&str; 4] = ["toml", "gltf", "glb", "obj"];

/// The name of a stage of loading.
pub const COMPILING_THE_LEVEL: &str = "Compiling the level";

/// Is called with the name of a stage of loading, the count of its steps that are done, and the count of all.
pub type Progress<'a> = &'a (dyn Fn(&'static str, usize, usize) + Sync);

#[derive(Clone, Debug, Default)]
pub struct OpenRequest {
    /// A file, or a built-in scene's name.
    pub name: PathBuf,
    pub allow_outside_files: bool,
    /// Which of a glTF file's scenes, by number or name.
    pub model_scene: Option<String>,
    /// Which of a glTF file's material variants, by name or number.
    pub variant: Option<String>,
    /// By number or name.
    pub clip: Option<String>,
    /// As `--camera` takes it.
    pub camera: Option<String>,
    pub ortho_height: Option<f32>,
    pub assignments: Vec<(String, Value)>,
    pub seconds: f64,
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("`{0}` is neither a file, a command nor a built-in scene ({names})", names = built_in_names())]
    UnknownName(String),
    #[error("--camera `{0}` is neither six numbers, px,py,pz,tx,ty,tz, nor a camera's name ({1})")]
    UnknownCamera(String, String),
    #[error("the scene has no clip `{0}`; it has: {1}")]
    UnknownClip(String, String),
    #[error("a built-in scene has no variants; --variant is for a glTF model")]
    VariantOfBuiltIn,
    #[error(transparent)]
    Import(#[from] ImportError),
    #[error(transparent)]
    Setting(#[from] SettingError),
    #[error(transparent)]
    Scene(#[from] SceneError),
    #[error(transparent)]
    Clusters(#[from] ClusterError),
}

fn built_in_names() -> String {
    let lessons = import::lessons().map(|lesson| lesson.name);
    catalog::names().chain(lessons).collect::<Vec<_>>().join(", ")
}

pub struct Opened {
    pub live: LiveScene,
    pub source: Source,
    pub record: OpenRecord,
    /// The view that was asked for, unless that is one of the scene's own.
    pub camera: Option<Camera>,
}

/// How a scene came to be open.
#[derive(Clone, Debug)]
pub struct OpenRecord {
    pub request: OpenRequest,
    pub warnings: Vec<String>,
    /// The settings that the scene brings, before the request's.
    pub own_settings: Settings,
    /// The settings that the file or the request spell out.
    pub stated_keys: Vec<String>,
    /// The scenes of a glTF file.
    pub scene_names: Vec<String>,
    /// The material variants of a glTF file.
    pub variant_names: Vec<String>,
    pub(super) watch: Watch,
    named_files: Vec<NamedFiles>,
}

impl OpenRecord {
    /// Every file that was read or looked for, and every other that a model names.
    pub fn files(&self) -> Vec<PathBuf> {
        let named = self.named_files.iter().flat_map(NamedFiles::existing);
        self.watch.paths().iter().cloned().chain(named).collect()
    }
}

impl OpenRequest {
    pub fn title(&self) -> String {
        self.name.file_name().unwrap_or_default().to_string_lossy().into()
    }

    pub fn open(self, progress: Progress) -> Result<Opened, OpenError> {
        let assign =
            |settings: &mut Settings| self.assignments.iter().try_for_each(|(key, value)| settings.set(key, value));
        // A mistyped option should not have to wait for a large model.
        assign(&mut Settings::default())?;
        let mut loaded = match self.name.to_str().and_then(import::built_in) {
            Some(_) if self.variant.is_some() => return Err(OpenError::VariantOfBuiltIn),
            Some(loaded) => {
                let mut loaded = loaded?;
                if self.model_scene.is_some() {
                    loaded.warnings.push(format!("{}: --scene is ignored; only a glTF model has scenes", self.title()));
                }
                loaded
            }
            None if self.name.extension().is_none() && !self.name.exists() => {
                return Err(OpenError::UnknownName(self.name.display().to_string()));
            }
            None => {
                let decoding = |done, total| progress("Decoding textures", done, total);
                let options = LoadOptions {
                    progress: Some(&decoding),
                    allow_outside_files: self.allow_outside_files,
                    scene: self.model_scene.as_deref(),
                    variant: self.variant.as_deref(),
                    move_origin: true,
                    eye: self.camera.as_deref().and_then(eye_and_target).map(|[eye, _]| eye),
                    ..Default::default()
                };
                import::load(&self.name, options)?
            }
        };
        let scene = &mut loaded.scene;
        let own_settings = scene.settings;
        assign(&mut scene.settings)?;
        if let Some(clip) = &self.clip {
            scene.settings.animation_clip = Some(clip_number(scene, clip)?);
        }
        scene.settings.validate()?;
        if let Some(clip) = scene.settings.animation_clip
            && clip as usize >= scene.clips().count()
        {
            loaded.warnings.push(format!("{}; models keep their rest pose", unknown_clip(scene, &clip.to_string())));
        }
        scene.compile_level(&|done, total| progress(COMPILING_THE_LEVEL, done, total))?;
        let mut camera = match &self.camera {
            Some(text) => camera(scene, text)?,
            None => None,
        };
        if let Some(height) = self.ortho_height {
            camera = Some(Camera {
                projection: Projection::Orthographic { height },
                ..camera.unwrap_or(scene.camera_at(self.seconds))
            });
        }
        if let Some(camera) = &camera {
            camera.check().map_err(SceneError::Camera)?;
        }

        let stated_keys = self.assignments.iter().map(|(key, _)| key.clone()).chain(loaded.stated_settings).collect();
        let live = LiveScene::new(loaded.scene, self.seconds)?;
        let record = OpenRecord {
            request: self,
            warnings: loaded.warnings,
            own_settings,
            stated_keys,
            scene_names: loaded.scene_names,
            variant_names: loaded.variant_names,
            watch: Watch::new(loaded.files),
            named_files: loaded.named_files,
        };
        Ok(Opened { live, source: loaded.source, record, camera })
    }
}

fn unknown_clip(scene: &Scene, clip: &str) -> OpenError {
    let known: Vec<_> = scene.clips().enumerate().map(|(number, (name, _))| format!("{number} `{name}`")).collect();
    OpenError::UnknownClip(clip.into(), if known.is_empty() { "none".into() } else { known.join(", ") })
}

fn clip_number(scene: &Scene, clip: &str) -> Result<u32, OpenError> {
    let named = |is_same: fn(&str, &str) -> bool| scene.clips().position(|(name, _)| is_same(name, clip));
    let numbered = clip.parse().ok().filter(|&number| number < scene.clips().count());
    let number = named(|a, b| a == b).or(numbered).or_else(|| named(str::eq_ignore_ascii_case));
    number.map(|number| number as u32).ok_or_else(|| unknown_clip(scene, clip))
}

/// A named camera becomes the scene's own, so that it follows its animation.
fn camera(scene: &mut Scene, text: &str) -> Result<Option<Camera>, OpenError> {
    if let Some(named) = scene.named_cameras.iter().position(|(name, _)| name == text) {
        scene.look_through(named);
        // A tour would take the view away from that camera.
        return Ok(if scene.tour.is_some() { Some(scene.camera) } else { None });
    }
    if text == "inside" {
        return Ok(Some(super::navigate::inside(scene.movable_lens(scene.camera), scene, scene.bounds())));
    }
    let Some(in_file) = eye_and_target(text) else {
        let names = scene.named_cameras.iter().map(|(name, _)| name.as_str());
        return Err(OpenError::UnknownCamera(text.into(), names.chain(["inside"]).collect::<Vec<_>>().join(", ")));
    };
    let [eye, target] = in_file.map(|point| (point - scene.origin()).as_vec3());
    Ok(Some(placed_camera(scene, eye, target)))
}

/// None unless the text is six numbers with commas between them.
fn eye_and_target(text: &str) -> Option<[DVec3; 2]> {
    let numbers: Vec<f64> = text.split(',').map(|part| part.trim().parse().ok()).collect::<Option<_>>()?;
    (numbers.len() == 6).then(|| [DVec3::from_slice(&numbers), DVec3::from_slice(&numbers[3..])])
}

/// The scene's lens in another place.
pub fn placed_camera(scene: &Scene, position: Vec3, look_at: Vec3) -> Camera {
    // A model's camera has its tilt in `up`, which would roll a view from anywhere else.
    let is_tilted = scene.named_cameras.iter().any(|(_, named)| *named == scene.camera);
    Camera {
        position,
        look_at,
        up: if is_tilted { Vec3::Y } else { scene.camera.up },
        ..scene.movable_lens(scene.camera)
    }
}

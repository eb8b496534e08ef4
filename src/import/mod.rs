//! Reads scene files and glTF models.

mod gltf;
mod images;
mod model;
mod scene_file;
mod text;

use crate::scene::{Auto, Camera, Environment, Scene};
use std::path::{Path, PathBuf};

/// A scene, and what could not be carried over into it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The scene.
    pub scene: Scene,
    /// Each names the file and what was left out or replaced.
    pub warnings: Vec<String>,
    /// The keys of the settings that a scene file spells out, even if at their defaults.
    pub stated_settings: Vec<String>,
}

impl From<Scene> for Loaded {
    fn from(scene: Scene) -> Self {
        Self { scene, warnings: Vec::new(), stated_settings: Vec::new() }
    }
}

/// How to load.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct LoadOptions<'a> {
    /// Called from any thread with the number of a model's images decoded so far, and the total.
    pub progress: Option<&'a (dyn Fn(usize, usize) + Sync)>,
    /// Lets a model name files outside its own folder.
    pub allow_outside_files: bool,
}

/// Why a file could not be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ImportError {
    /// The system would not give the file.
    #[error("cannot read {}: {source}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: std::io::Error,
    },
    /// The file's content is wrong.
    #[error("{}: {place}: {problem}", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// A line, or an element such as `meshes[2]`.
        place: String,
        /// What is wrong there.
        problem: String,
    },
    /// The file's name does not end in a known way.
    #[error("{}: this kind of file cannot be opened; use {expected}", path.display())]
    UnknownFormat {
        /// The file.
        path: PathBuf,
        /// The endings that would do.
        expected: &'static str,
    },
}

/// What is wrong and where, within a file that the caller knows.
#[derive(Debug)]
struct Fault {
    place: String,
    problem: String,
}

impl Fault {
    fn new(place: impl ToString, problem: impl ToString) -> Self {
        Self { place: place.to_string(), problem: problem.to_string() }
    }

    fn in_file(self, path: &Path) -> ImportError {
        ImportError::Invalid { path: path.into(), place: self.place, problem: self.problem }
    }
}

/// Loads a scene file (`.toml`) or a model (`.gltf`, `.glb`).
///
/// A model gets its own first camera, or else one that frames it, and a studio environment if it has no lights.
pub fn load(path: &Path, options: LoadOptions) -> Result<Loaded, ImportError> {
    let mut loaded = Loaded::from(Scene::default());
    match extension_of(path).as_str() {
        "toml" => scene_file::read(path, options, &mut loaded)?,
        "gltf" | "glb" => {
            let model = gltf::read(path, options, &mut loaded)?;
            let scene = &mut loaded.scene;
            model.place(&model::Placement::default(), scene);
            settle_cameras(scene, None);
            if scene.lights.is_empty() {
                scene.environment = Environment::studio();
            } else {
                scene.settings.exposure = Auto::Auto;
            }
        }
        _ => return Err(ImportError::UnknownFormat { path: path.into(), expected: "a .toml, .gltf or .glb file" }),
    }
    loaded.scene.validate().map_err(|error| Fault::new("scene", error).in_file(path))?;
    Ok(loaded)
}

/// Chooses the scene's camera, and gives each camera whose far plane is infinite one that clears the scene.
fn settle_cameras(scene: &mut Scene, stated: Option<Camera>) {
    let bounds = scene.bounds();
    let settle = |camera: &mut Camera| {
        let reach =
            if bounds.is_valid() { camera.position.distance(bounds.center()) + bounds.size().length() } else { 0.0 };
        if camera.far.is_infinite() {
            camera.far = (4.0 * reach).max(1000.0).max(2.0 * camera.near);
        }
    };
    scene.named_cameras.iter_mut().for_each(|(_, camera)| settle(camera));
    let first_named = scene.named_cameras.first().map(|(_, camera)| *camera);
    scene.camera = stated.or(first_named).unwrap_or_else(|| Camera::framing(bounds));
    settle(&mut scene.camera);
}

fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn read_file(path: &Path) -> Result<Vec<u8>, ImportError> {
    let read = || match std::fs::metadata(path)?.is_file() {
        true => std::fs::read(path),
        // A device or a pipe might never end.
        false => Err(std::io::Error::other("it is not a regular file")),
    };
    read().map_err(|source| ImportError::Unreadable { path: path.into(), source })
}

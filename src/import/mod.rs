//! Reads scene files and glTF and OBJ models: [`load`] from disk, and [`load_bytes`] from memory.

mod draft;
mod error;
mod file;
mod folder;
mod gltf;
mod guard;
mod ies;
mod images;
mod lessons;
mod limits;
mod loader;
mod model;
mod obj;
mod options;
mod outline;
mod placeholders;
mod reading;
mod scene_file;
mod text;
mod vdb;

pub use error::ImportError;
pub(crate) use folder::NamedFiles;
#[cfg(feature = "app")]
pub(crate) use gltf::variants::find_variant;
pub use guard::is_catching_panics;
#[cfg(feature = "render")]
pub(crate) use images::{BasisFile, decode_radiance_or_grey_exr, is_ktx2};
#[cfg(feature = "app")]
pub(crate) use lessons::lessons;
pub use options::LoadOptions;
pub(crate) use scene_file::Source;
#[cfg(feature = "app")]
pub(crate) use {
    outline::Outline,
    scene_file::{Address, ItemKind},
};

use crate::scene::{LightProfile, Scene};
use crate::spatial::BrickMap;
use error::Fault;
use file::File;
use loader::{Loader, ModelFile};
use std::collections::BTreeSet;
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
    /// Every file that was read or looked for, each once. A change to any of them may change the scene.
    pub files: Vec<PathBuf>,
    /// The names of the scenes in a bare glTF model, by number. A name may be empty.
    pub scene_names: Vec<String>,
    /// The names of the material variants in a bare glTF model, by number.
    pub variant_names: Vec<String>,
    /// The glTF extensions that were ignored, each once.
    pub unsupported_extensions: Vec<String>,
    /// For each model, the files that it names, read or not.
    #[cfg_attr(not(feature = "app"), allow(dead_code))]
    pub(crate) named_files: Vec<NamedFiles>,
    pub(crate) source: Source,
}

impl From<Scene> for Loaded {
    fn from(scene: Scene) -> Self {
        Self::new(Loader { scene, ..Loader::new(LoadOptions::default()) }, Source::default())
    }
}

impl Loaded {
    fn new(loader: Loader, source: Source) -> Self {
        Self {
            scene: loader.scene,
            warnings: loader.warnings,
            stated_settings: loader.stated_settings,
            files: without_repeats(loader.files),
            scene_names: loader.scene_names,
            variant_names: loader.variant_names,
            unsupported_extensions: without_repeats(loader.unsupported_extensions),
            named_files: loader.named_files,
            source,
        }
    }

    /// The readers check each item as they make it. This also checks what only the whole scene can show.
    fn validated(self, path: &Path) -> Result<Self, ImportError> {
        self.scene.validate().map_err(|error| Fault::new("scene", error).in_file(path))?;
        Ok(self)
    }
}

/// Loads a scene file (`.toml`) or a model (`.gltf`, `.glb`, `.obj`).
///
/// A model gets its own first camera, or else one that frames it, and a studio environment if it has no lights.
pub fn load(path: &Path, options: LoadOptions) -> Result<Loaded, ImportError> {
    let file = File::on_disk(path);
    let mut loader = Loader::new(options);
    let source = match file.extension().as_str() {
        "toml" => Source::read_file(&file, &mut loader)?,
        "gltf" | "glb" | "obj" => Source::read_bare_model(ModelFile::on_disk(path, options), &mut loader)?,
        _ => {
            let expected = "a .toml, .gltf, .glb or .obj file";
            return Err(ImportError::UnknownFormat { path: path.into(), expected });
        }
    };
    Loaded::new(loader, source).validated(path)
}

/// Loads a model from memory, with the same limits and the same result as [`load`]. It never touches the disk.
///
/// `name` must end in `.gltf`, `.glb` or `.obj`, which gives the format, and it appears in messages.
///
/// `other_files` has the name and the bytes of each buffer, image and material library that the model refers to. Most
/// GLB files need none. All names start from one root, as in an archive: if the model `ship/hull.gltf` refers to
/// `paint.png`, supply `ship/paint.png`. The model may use any file that you supply, and no other.
///
/// A buffer that was not supplied is an error. An image or a material library that was not supplied gets a warning and
/// a stand-in, and [`Loaded::files`] lists it beside the files that were found.
///
/// ```
/// use froxel::import::{self, LoadOptions};
///
/// let model = b"mtllib paint.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
/// let library = b"newmtl red\nKd 1 0 0\n";
///
/// let loaded = import::load_bytes("sail.obj", model, &[("paint.mtl", library)], LoadOptions::default())?;
/// assert_eq!(loaded.scene.materials()[0].base_color.to_array(), [1.0, 0.0, 0.0, 1.0]);
///
/// let unpainted = import::load_bytes("sail.obj", model, &[], LoadOptions::default())?;
/// assert!(unpainted.warnings[0].contains("cannot read paint.mtl"));
/// # Ok::<(), import::ImportError>(())
/// ```
pub fn load_bytes(
    name: &str,
    bytes: &[u8],
    other_files: &[(&str, &[u8])],
    options: LoadOptions,
) -> Result<Loaded, ImportError> {
    let mut loader = Loader::new(options);
    let source = Source::read_bare_model(ModelFile::in_memory(name, bytes, other_files), &mut loader)?;
    Loaded::new(loader, source).validated(Path::new(name))
}

/// Loads an IES file of type C photometry, for [`Scene::add_profile`].
pub fn load_profile(path: &Path) -> Result<LightProfile, ImportError> {
    Ok(ies::read(path)?.profile)
}

/// Loads the density of an OpenVDB file, for [`Scene::add_grid`].
pub fn load_grid(path: &Path) -> Result<BrickMap, ImportError> {
    vdb::read(path, &mut limits::Budget::new(limits::DECODED_BYTES))
}

/// Opens a scene of the catalog, or a lesson, as a scene file that has not been saved yet. None for any other name.
pub(crate) fn built_in(name: &str) -> Option<Result<Loaded, ImportError>> {
    let mut loader = Loader::new(LoadOptions::default());
    let source = match lessons::find(name) {
        Some(lesson) => Source::read_lesson(lesson, &mut loader),
        None => Source::read_built_in(&name.to_lowercase(), crate::catalog::scene(name)?, &mut loader),
    };
    Some(source.map(|source| Loaded::new(loader, source)))
}

/// Keeps the first of equal items, and the order.
fn without_repeats<T: Clone + Ord>(mut items: Vec<T>) -> Vec<T> {
    let mut seen = BTreeSet::new();
    items.retain(|item| seen.insert(item.clone()));
    items
}

//! The state of one load, which may read a scene file and any number of models into one scene.

use super::error::{Fault, ImportError};
use super::file::File;
use super::folder::{Folder, NamedFiles};
use super::limits::{self, Budget};
use super::model::Model;
use super::options::{LoadOptions, ModelChoice};
use super::reading::{Reading, Warnings};
use super::{gltf, obj};
use crate::scene::Scene;
use std::path::{Path, PathBuf};

const LFS_POINTER_START: &[u8] = b"version https://git-lfs";

/// The scene so far, and what there is to tell the caller about it. [`Loaded`](super::Loaded) describes the lists.
pub struct Loader<'a> {
    pub options: LoadOptions<'a>,
    pub scene: Scene,
    pub budget: Budget,
    pub warnings: Vec<String>,
    pub stated_settings: Vec<String>,
    pub files: Vec<PathBuf>,
    pub named_files: Vec<NamedFiles>,
    /// Those of the model that was read last.
    pub scene_names: Vec<String>,
    /// Those of the model that was read last.
    pub variant_names: Vec<String>,
    pub unsupported_extensions: Vec<String>,
}

/// A glTF or OBJ file, and the folder that holds the files that it names.
pub struct ModelFile<'a> {
    file: File<'a>,
    folder: Folder<'a>,
}

impl<'a> ModelFile<'a> {
    pub fn on_disk(path: &Path, options: LoadOptions) -> Self {
        Self { file: File::on_disk(path), folder: Folder::on_disk(path, options.allow_outside_files) }
    }

    pub fn in_memory(name: &str, bytes: &'a [u8], other_files: &[(&'a str, &'a [u8])]) -> Self {
        Self { file: File::in_memory(name, bytes), folder: Folder::in_memory(name, other_files) }
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }
}

impl<'a> Loader<'a> {
    pub fn new(options: LoadOptions<'a>) -> Self {
        Self {
            options,
            scene: Scene::default(),
            budget: Budget::new(options.decoded_bytes_limit.unwrap_or(limits::DECODED_BYTES)),
            warnings: Vec::new(),
            stated_settings: Vec::new(),
            files: Vec::new(),
            named_files: Vec::new(),
            scene_names: Vec::new(),
            variant_names: Vec::new(),
            unsupported_extensions: Vec::new(),
        }
    }

    pub fn warn(&mut self, path: &Path, warning: Fault) {
        self.warnings.push(warning.in_file(path).to_string());
    }

    /// Adds a model's meshes, materials and images to the scene, and returns its nodes for placing.
    pub fn read_model(&mut self, model_file: ModelFile, choice: ModelChoice) -> Result<Model, ImportError> {
        let ModelFile { file, folder } = model_file;
        let path = file.path();
        let is_obj = match file.extension().as_str() {
            "gltf" | "glb" => false,
            "obj" if choice.variant.is_some() => {
                return Err(Fault::new("variant", "an OBJ model has no variants; only a glTF model can").in_file(path));
            }
            "obj" => true,
            _ => return Err(ImportError::UnknownFormat { path: path.into(), expected: "a .gltf, .glb or .obj file" }),
        };
        if is_obj && choice.scene.is_some() {
            self.warn(path, Fault::new("scene", "an OBJ model has only one scene, so the choice of one is ignored"));
        }
        if *file.read_part(0..LFS_POINTER_START.len() as u64)? == *LFS_POINTER_START {
            return Err(Fault::on_line(1, "this is a Git LFS pointer, not the model; run `git lfs pull`").in_file(path));
        }

        let mut reading = Reading {
            options: LoadOptions { scene: choice.scene, variant: choice.variant, ..self.options },
            scene: &mut self.scene,
            folder,
            budget: &mut self.budget,
            warnings: Warnings::default(),
            scene_names: Vec::new(),
            variant_names: Vec::new(),
            unsupported_extensions: Vec::new(),
        };
        let converted = if is_obj {
            obj::check_before_reading(&file, *reading.budget).map_err(|fault| fault.in_file(path))?;
            obj::convert(&file.read()?, &mut reading)
        } else {
            gltf::convert(&file, &mut reading)
        };
        let model = converted.map_err(|fault| fault.in_file(path))?;

        self.files.push(path.into());
        self.files.extend_from_slice(reading.folder.sought());
        self.named_files.push(reading.folder.named);
        self.scene_names = reading.scene_names;
        self.variant_names = reading.variant_names;
        self.unsupported_extensions.extend(reading.unsupported_extensions);
        for warning in reading.warnings.into_list() {
            self.warn(path, warning);
        }
        Ok(model)
    }
}

//! The meshes, materials, images and models that tables name. Equal ones are stored once, and can be instanced.

use super::Reader;
use super::base::Base;
use super::table::Table;
use crate::import::folder::Folder;
use crate::import::model::Model;
use crate::import::placeholders::{BASE_COLOR, Placeholders};
use crate::import::{Fault, images, read_file, read_model};
use crate::scene::paint::{Stamp, StampImages};
use crate::scene::{ImageId, Material, MaterialId, MeshId, Shape};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// The material that it is a change of, the bits of its factors, whether it is two-sided, and its images.
type MaterialKey = (Option<MaterialId>, [u32; 9], bool, [Option<ImageId>; 2]);

/// What has been added to the scene so far.
#[derive(Clone, Debug, Default)]
pub struct Assets {
    pub base: Option<Base>,
    meshes: HashMap<Shape, MeshId>,
    materials: HashMap<MaterialKey, MaterialId>,
    images: HashMap<PathBuf, Option<ImageId>>,
    placeholder: Option<ImageId>,
    stamps: StampImages,
    pub models: HashMap<PathBuf, Model>,
    /// The path that each name stands for. Names start from the file's folder, so saving elsewhere empties this.
    pub paths: HashMap<String, PathBuf>,
}

impl Reader<'_> {
    pub(super) fn mesh(&mut self, shape: Shape) -> MeshId {
        *self.assets.meshes.entry(shape).or_insert_with(|| self.loaded.scene.add_mesh(shape.mesh()))
    }

    pub(super) fn material(&mut self, material: Material, changed_from: Option<MaterialId>) -> MaterialId {
        let ([r, g, b, a], [x, y, z]) = (material.base_color.to_array(), material.emissive.to_array());
        let factors = [r, g, b, a, x, y, z, material.metallic, material.roughness].map(f32::to_bits);
        let images = [material.textures.base_color, material.textures.normal].map(|texture| Some(texture?.image));
        let key = (changed_from, factors, material.double_sided, images);
        *self.assets.materials.entry(key).or_insert_with(|| self.loaded.scene.add_material(material))
    }

    /// Reads the model if it is new, and returns its key in [`Assets::models`].
    pub(super) fn model(&mut self, table: Table, name: &str) -> Result<PathBuf, Fault> {
        let path = self.resolve(name);
        let key = identity_of(&path);
        if !self.assets.models.contains_key(&key) {
            let model = read_model(&path, self.options, self.loaded).map_err(|error| table.fault_at("model", error))?;
            self.assets.models.insert(key.clone(), model);
        }
        Ok(key)
    }

    /// `texture` or `normal_map`. One that cannot be read gets a warning, and a texture a checker in its place.
    pub(super) fn image(&mut self, table: Table, key: &str) -> Result<Option<ImageId>, Fault> {
        let Some(name) = table.get::<&str>(key)? else { return Ok(None) };
        let is_normal_map = key == "normal_map";
        if let Some(&(_, stamp)) = Stamp::NAMED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
            let (texture, normal_map) = self.assets.stamps.images(&mut self.loaded.scene, stamp);
            return Ok(if is_normal_map { normal_map } else { Some(texture) });
        }
        let path = self.resolve(name);
        let identity = identity_of(&path);
        if !self.assets.images.contains_key(&identity) {
            let image = self.decode(table, key, &path)?;
            self.assets.images.insert(identity.clone(), image);
        }
        let image = self.assets.images[&identity];
        if image.is_none() && !is_normal_map && self.assets.placeholder.is_none() {
            let checker = Placeholders::default().for_slot(BASE_COLOR, false, &mut self.loaded.scene);
            self.assets.placeholder = checker.map(|texture| texture.image);
        }
        Ok(image.or(self.assets.placeholder.filter(|_| !is_normal_map)))
    }

    fn decode(&mut self, table: Table, key: &str, path: &Path) -> Result<Option<ImageId>, Fault> {
        self.loaded.files.push(path.into());
        let bytes = read_file(path).map_err(|error| error.to_string());
        let size = bytes
            .iter()
            .filter_map(|bytes| images::size_of(bytes).ok())
            .map(|size| 4 * u64::from(size.x) * u64::from(size.y));
        let mut budget = self.loaded.budget(self.options);
        budget.spend(size.sum(), key).map_err(|fault| table.fault_at(key, fault.problem))?;
        self.loaded.decoded_bytes = budget.spent_bytes;
        let decode = |bytes: Vec<u8>| {
            images::decode_image(&bytes).map_err(|why| format!("cannot decode {}: {why}", path.display()))
        };
        let image = bytes
            .and_then(decode)
            .map_err(|why| self.warn(table.fault_at(key, format!("{why}; a placeholder stands in for it"))));
        Ok(image.ok().map(|image| self.loaded.scene.add_image(image)))
    }

    /// A name may come from another system, with backslashes and in other letter case.
    pub(super) fn resolve(&mut self, name: &str) -> PathBuf {
        let find = || {
            let as_written = self.path.with_file_name("").join(name.replace('\\', "/"));
            if as_written.is_file() {
                as_written
            } else {
                Folder::of(self.path, true).find(&[name]).unwrap_or(as_written)
            }
        };
        self.assets.paths.entry(name.into()).or_insert_with(find).clone()
    }
}

/// The same for every way to write a file's path.
fn identity_of(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

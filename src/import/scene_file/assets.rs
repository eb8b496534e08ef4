//! The meshes, materials, images and models that tables name. Equal ones are stored once, and can be instanced.

use super::table::{NameOrNumber, Table};
use crate::import::error::Fault;
use crate::import::file::File;
use crate::import::folder::{Folder, with_forward_slashes};
use crate::import::loader::{Loader, ModelFile};
use crate::import::model::Model;
use crate::import::options::ModelChoice;
use crate::import::placeholders::Placeholders;
use crate::import::{ies, images, vdb};
use crate::scene::paint::{Billow, Stamp, StampImages};
use crate::scene::{AlphaMode, GridId, ImageId, Material, MaterialId, MeshId, Panorama, ProfileId, Scene, Shape};
use crate::spatial::HeightMap;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What has been added to the scene so far.
#[derive(Clone, Debug, Default)]
pub struct Assets {
    /// Relative paths start from this file's folder. The file itself may not have been saved yet.
    scene_file: PathBuf,
    /// The path that each name in the scene file stands for.
    paths: HashMap<String, PathBuf>,
    meshes: HashMap<Shape, MeshId>,
    materials: HashMap<MaterialKey, MaterialId>,
    /// None for an image that could not be read.
    images: HashMap<PathBuf, Option<ImageId>>,
    profiles: HashMap<PathBuf, ProfileId>,
    grids: HashMap<GridKey, GridId>,
    /// The latest, with the file that it is from.
    height_map: Option<(PathBuf, Arc<HeightMap>)>,
    placeholders: Placeholders,
    stamps: StampImages,
    models: HashMap<ModelKey, Arc<Model>>,
}

/// Each variant of a file is a model of its own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct ModelKey {
    file: PathBuf,
    variant: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum GridKey {
    File(PathBuf),
    Generated { billow: Billow, seed: u32 },
}

/// All that a scene file can say of a material. Materials with equal keys are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct MaterialKey {
    /// For an override, the material that it changes.
    original: Option<MaterialId>,
    factor_bits: [u32; 9],
    is_blended: bool,
    double_sided: bool,
    texture: Option<ImageId>,
    normal_map: Option<ImageId>,
}

impl MaterialKey {
    fn new(material: &Material, original: Option<MaterialId>) -> Self {
        let [r, g, b, alpha] = material.base_color.to_array();
        let [emitted_r, emitted_g, emitted_b] = material.emissive.to_array();
        let factors = [r, g, b, alpha, emitted_r, emitted_g, emitted_b, material.metallic, material.roughness];
        Self {
            original,
            factor_bits: factors.map(f32::to_bits),
            is_blended: material.alpha_mode == AlphaMode::Blend,
            double_sided: material.double_sided,
            texture: material.textures.base_color.map(|texture| texture.image),
            normal_map: material.textures.normal.map(|texture| texture.image),
        }
    }
}

impl Assets {
    pub fn new(scene_file: PathBuf) -> Self {
        Self { scene_file, ..Self::default() }
    }

    pub fn scene_file(&self) -> &Path {
        &self.scene_file
    }

    /// The scene file has been saved somewhere else, from where the same names may lead to other files.
    pub fn move_scene_file(&mut self, path: &Path) {
        self.scene_file = path.into();
        self.paths.clear();
    }

    pub fn mesh(&mut self, shape: Shape, scene: &mut Scene) -> MeshId {
        *self.meshes.entry(shape).or_insert_with(|| scene.add_mesh(shape.mesh()))
    }

    /// `original` is the material that this one is a change of, if any.
    pub fn material(&mut self, material: Material, original: Option<MaterialId>, scene: &mut Scene) -> MaterialId {
        *self.materials.entry(MaterialKey::new(&material, original)).or_insert_with(|| scene.add_material(material))
    }

    /// The model that the table's `model` key names, in the table's `variant`.
    pub fn model(&mut self, table: Table, name: &str, loader: &mut Loader) -> Result<Arc<Model>, Fault> {
        let path = self.resolve(name);
        let variant = table.get("variant")?.map(|NameOrNumber(variant)| variant);
        let key = ModelKey { file: identity_of(&path), variant };
        if let Some(model) = self.models.get(&key) {
            return Ok(model.clone());
        }
        let file = ModelFile::on_disk(&path, loader.options);
        let choice = ModelChoice { scene: None, variant: key.variant.as_deref() };
        let model = Arc::new(loader.read_model(file, choice).map_err(|error| table.fault_at("model", error))?);
        self.models.insert(key, model.clone());
        Ok(model)
    }

    /// The table's `texture`, if it has one. An image that cannot be read gets a warning, and a checker in its place.
    pub fn texture(&mut self, table: Table, loader: &mut Loader) -> Result<Option<ImageId>, Fault> {
        let Some(name) = table.get::<&str>("texture")? else { return Ok(None) };
        if let Some(stamp) = stamp_named(name) {
            let (texture, _) = self.stamps.images(&mut loader.scene.images, stamp);
            return Ok(Some(texture));
        }
        let image = self.image(table, "texture", name, loader)?;
        Ok(Some(image.unwrap_or_else(|| self.placeholders.checker(&mut loader.scene))))
    }

    /// The table's `normal_map`, if it has one. An image that cannot be read gets a warning, and is left out.
    pub fn normal_map(&mut self, table: Table, loader: &mut Loader) -> Result<Option<ImageId>, Fault> {
        let Some(name) = table.get::<&str>("normal_map")? else { return Ok(None) };
        if let Some(stamp) = stamp_named(name) {
            let (_, normal_map) = self.stamps.images(&mut loader.scene.images, stamp);
            return Ok(normal_map);
        }
        self.image(table, "normal_map", name, loader)
    }

    /// The panorama that the table's `map` key names.
    pub fn panorama(&self, table: Table, path: &Path, loader: &mut Loader) -> Result<Panorama, Fault> {
        loader.files.push(path.into());
        let bytes = File::on_disk(path).read().map_err(|error| table.fault_at("map", error))?;
        let panorama = images::decode_panorama(&bytes)
            .map_err(|problem| table.fault_at("map", format!("cannot use {}: {problem}", path.display())))?;
        if panorama.non_finite_count() > 0 {
            let problem = format!(
                "{} is infinite or NaN in {} of its texels, so its largest finite value stands in for infinity, and 0 \
                 for NaN; if a sun overflowed half floats, save the map with 32-bit floats",
                path.display(),
                panorama.non_finite_count()
            );
            loader.warn(&self.scene_file, table.fault_at("map", problem));
        }
        Ok(panorama)
    }

    /// The map that the table's `heightmap` key names.
    pub fn height_map(&mut self, table: Table, loader: &mut Loader) -> Result<Arc<HeightMap>, Fault> {
        let path = self.resolve(table.require("heightmap")?);
        let identity = identity_of(&path);
        if let Some((_, map)) = self.height_map.as_ref().filter(|(known, _)| *known == identity) {
            return Ok(map.clone());
        }
        loader.files.push(path.clone());
        let bytes = File::on_disk(&path).read().map_err(|error| table.fault_at("heightmap", error))?;
        let unusable = |problem| table.fault_at("heightmap", format!("cannot use {}: {problem}", path.display()));
        loader.budget.spend(images::decoded_bytes(&bytes), "heightmap").map_err(|fault| unusable(fault.problem))?;
        let map = Arc::new(images::decode_height_map(&bytes).map_err(unusable)?);
        self.height_map = Some((identity, map.clone()));
        Ok(map)
    }

    /// The profile that the table's `ies` key names, if it has one.
    pub fn profile(&mut self, table: Table, loader: &mut Loader) -> Result<Option<ProfileId>, Fault> {
        let Some(name) = table.get::<&str>("ies")? else { return Ok(None) };
        let path = self.resolve(name);
        let identity = identity_of(&path);
        if let Some(&profile) = self.profiles.get(&identity) {
            return Ok(Some(profile));
        }
        loader.files.push(path.clone());
        let spent = loader.budget.spend(File::on_disk(&path).size_bytes(), "ies");
        spent.map_err(|fault| table.fault_at("ies", fault.problem))?;
        let file = ies::read(&path).map_err(|error| table.fault_at("ies", error))?;
        if let Some(warning) = file.warning {
            loader.warn(&path, warning);
        }
        let profile = loader.scene.add_profile(file.profile);
        self.profiles.insert(identity, profile);
        Ok(Some(profile))
    }

    /// The grid that the table's `grid` key names, if it has one: a file, or one that is generated from its `seed`.
    pub fn grid(&mut self, table: Table, loader: &mut Loader) -> Result<Option<GridId>, Fault> {
        let seed = table.get_or("seed", 0)?;
        let Some(name) = table.get::<&str>("grid")? else { return Ok(None) };
        let key = match Path::new(name).extension() {
            Some(_) => GridKey::File(identity_of(&self.resolve(name))),
            None => {
                let billow = table
                    .choice("grid", &Billow::NAMED)
                    .map_err(|fault| Fault { problem: format!("{}, or an OpenVDB file", fault.problem), ..fault })?;
                GridKey::Generated { billow: billow.unwrap_or(Billow::Cloud), seed }
            }
        };
        if let Some(&grid) = self.grids.get(&key) {
            return Ok(Some(grid));
        }
        let grid = match key {
            GridKey::Generated { billow, seed } => billow.grid(seed),
            GridKey::File(_) => {
                let path = self.resolve(name);
                loader.files.push(path.clone());
                vdb::read(&path, &mut loader.budget).map_err(|error| table.fault_at("grid", error))?
            }
        };
        let grid = loader.scene.add_grid(grid);
        self.grids.insert(key, grid);
        Ok(Some(grid))
    }

    /// For something odd in the scene file itself.
    pub fn warn(&self, warning: Fault, loader: &mut Loader) {
        loader.warn(&self.scene_file, warning);
    }

    /// None if the image cannot be read. Only its first use gets a warning.
    fn image(&mut self, table: Table, key: &str, name: &str, loader: &mut Loader) -> Result<Option<ImageId>, Fault> {
        let path = self.resolve(name);
        let identity = identity_of(&path);
        if let Some(&image) = self.images.get(&identity) {
            return Ok(image);
        }
        loader.files.push(path.clone());
        let decoded = match File::on_disk(&path).read() {
            Ok(bytes) => {
                let spent = loader.budget.spend(images::decoded_bytes(&bytes), key);
                spent.map_err(|fault| table.fault_at(key, fault.problem))?;
                images::decode_image(bytes).map_err(|why| format!("cannot decode {}: {why}", path.display()))
            }
            Err(error) => Err(error.to_string()),
        };
        let image = match decoded {
            Ok(image) => Some(loader.scene.add_image(image.without_pixels())),
            Err(why) => {
                loader.warn(&self.scene_file, table.fault_at(key, format!("{why}; a placeholder stands in for it")));
                None
            }
        };
        self.images.insert(identity, image);
        Ok(image)
    }

    /// The path that a name stands for. It may come from another system, with backslashes and in other letter case.
    pub fn resolve(&mut self, name: &str) -> PathBuf {
        let find = || {
            let as_written = self.scene_file.with_file_name("").join(with_forward_slashes(name));
            if as_written.is_file() {
                return as_written;
            }
            // Unlike a model, a scene file may name a file anywhere.
            let allow_outside_files = true;
            match Folder::on_disk(&self.scene_file, allow_outside_files).find(name, &[]) {
                Ok(file) => file.path().into(),
                Err(_) => as_written,
            }
        };
        self.paths.entry(name.into()).or_insert_with(find).clone()
    }
}

fn stamp_named(name: &str) -> Option<Stamp> {
    let (_, stamp) = Stamp::NAMED.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
    Some(stamp)
}

/// The same for every way to write a file's path.
fn identity_of(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

//! The scene file, version 1.

mod brushes;
mod items;
mod table;

use super::model::{Model, Placement};
use super::{Fault, ImportError, LoadOptions, Loaded, images, read_file, read_model, settle_cameras, text};
use crate::scene::{Environment, ImageId, Material, MaterialId, MeshId, Object, Shape};
use glam::{Affine3A, Vec3};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use table::Table;

const VERSION: f32 = 1.0;
const SHAPES: [(&str, Shape); 4] =
    [("box", Shape::Box), ("sphere", Shape::Sphere), ("cylinder", Shape::Cylinder), ("plane", Shape::Plane)];

pub fn read(path: &Path, options: LoadOptions, loaded: &mut Loaded) -> Result<(), ImportError> {
    let bytes = read_file(path)?;
    let (meshes, materials, images, models) = Default::default();
    let mut reader = Reader { path, options, loaded, meshes, materials, images, models };
    reader.read(&bytes).map_err(|fault| fault.in_file(path))
}

/// The bits of the factors, whether it is two-sided, and the images.
type MaterialKey = ([u32; 9], bool, [Option<ImageId>; 2]);

/// Remembers what it has added to the scene, so that equal things are stored once and can be instanced.
struct Reader<'a> {
    path: &'a Path,
    options: LoadOptions<'a>,
    loaded: &'a mut Loaded,
    meshes: HashMap<Shape, MeshId>,
    materials: HashMap<MaterialKey, MaterialId>,
    images: HashMap<PathBuf, Option<ImageId>>,
    models: HashMap<PathBuf, Model>,
}

impl Reader<'_> {
    fn read(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        let text = text::decode(bytes)?;
        let document = toml::de::DeTable::parse(&text).map_err(|error| {
            let line = text::line_at(text.as_bytes(), error.span().map_or(0, |span| span.start));
            Fault::new(line, format!("this is not valid TOML: {}", error.message()))
        })?;
        let root = Table::root(&text, document.get_ref());
        match root.get::<f32>("version")? {
            Some(VERSION) => {}
            Some(other) => {
                return Err(root.fault_at("version", format!("this Froxel reads `version` {VERSION}, not {other}")));
            }
            None => return Err(root.fault(format!("`version` is missing; begin the file with `version = {VERSION}`"))),
        }
        root.allow_only(&[
            "version",
            "camera",
            "tour",
            "environment",
            "settings",
            "brush",
            "object",
            "light",
            "decal",
            "probe",
        ])?;

        if let Some(table) = root.table("settings")? {
            items::settings(table, "", self.loaded)?;
            self.loaded.scene.settings.validate().map_err(|error| table.fault(error))?;
        }
        let camera = root.table("camera")?.map(items::camera).transpose()?;
        self.loaded.scene.tour = root.table("tour")?.map(items::tour).transpose()?;
        // Lights come before objects, so that the lights of models follow the file's own.
        for table in root.tables("light")? {
            let light = crate::scene::Light { texture: self.image(table, "texture")?, ..items::light(table)? };
            table.check(light.check())?;
            self.loaded.scene.lights.push(light);
        }
        for table in root.tables("decal")? {
            let mut decal = items::decal(table)?;
            (decal.texture, decal.normal_map) = (self.image(table, "texture")?, self.image(table, "normal_map")?);
            self.loaded.scene.decals.push(decal);
        }
        self.loaded.scene.probes = root.tables("probe")?.into_iter().map(items::probe).collect::<Result<_, _>>()?;
        self.brushes(&root.tables("brush")?)?;
        root.tables("object")?.into_iter().try_for_each(|table| self.object(table))?;
        if let Some(table) = root.table("environment")? {
            self.loaded.scene.environment = self.environment(table)?;
        }
        settle_cameras(&mut self.loaded.scene, camera);
        Ok(())
    }

    fn environment(&self, table: Table) -> Result<Environment, Fault> {
        table.allow_only(&["color", "map", "intensity", "background"])?;
        let mut environment = match table.get::<&str>("map")? {
            None => Environment::uniform(Vec3::ONE),
            Some(name) if name.eq_ignore_ascii_case("sky") => Environment::sky(),
            Some(name) if name.eq_ignore_ascii_case("studio") => {
                Environment { is_stand_in: false, ..Environment::studio() }
            }
            Some(name) => {
                let path = self.resolve(name);
                let bytes = read_file(&path).map_err(|error| table.fault_at("map", error))?;
                let fault = |problem| table.fault_at("map", format!("cannot use {}: {problem}", path.display()));
                Environment::from_map(images::decode_panorama(&bytes).map_err(fault)?)
            }
        };
        // `color` is the alternative to a map, so beside one it is ignored.
        let color = table.get_or("color", Vec3::ONE)?;
        environment.color = if environment.map.is_some() { Vec3::ONE } else { color };
        environment.intensity = table.get_or("intensity", 1.0)?;
        environment.background = table.get_or("background", true)?;
        table.check(environment.check()).map(|()| environment)
    }

    fn object(&mut self, table: Table) -> Result<(), Fault> {
        table.allow_only(&["shape", "model", "position", "rotation", "scale", "material", "orbit"])?;
        let place = items::placed_box(table, "scale")?;
        let world_from_model = Affine3A::from_scale_rotation_translation(place.size, place.rotation, place.center);
        let (material, motion) = (table.table("material")?.map(items::material).transpose()?, items::orbit(table)?);
        let first_new = self.loaded.scene.objects.len();
        match (table.choice("shape", &SHAPES)?, table.get::<&str>("model")?) {
            (Some(shape), None) => {
                let material =
                    self.material(Material { double_sided: shape == Shape::Plane, ..material.unwrap_or_default() });
                let mesh = *self.meshes.entry(shape).or_insert_with(|| self.loaded.scene.add_mesh(shape.mesh()));
                self.loaded.scene.objects.push(Object { motion, ..Object::new(mesh, material, world_from_model) });
            }
            (None, Some(name)) => {
                let (path, material) = (self.resolve(name), material.map(|material| self.material(material)));
                if !self.models.contains_key(&path) {
                    let model = read_model(&path, self.options, self.loaded);
                    self.models.insert(path.clone(), model.map_err(|error| table.fault_at("model", error))?);
                }
                self.models[&path].place(&Placement { world_from_model, material, motion }, &mut self.loaded.scene);
            }
            _ => return Err(table.fault("an object needs either `shape` or `model`")),
        }
        let scene = &self.loaded.scene;
        scene.objects[first_new..].iter().try_for_each(|object| table.check(scene.check_object(object)))
    }

    fn material(&mut self, material: Material) -> MaterialId {
        let ([r, g, b, a], [x, y, z]) = (material.base_color.to_array(), material.emissive.to_array());
        let images = [material.textures.base_color, material.textures.normal].map(|texture| Some(texture?.image));
        let key = (
            [r, g, b, a, x, y, z, material.metallic, material.roughness].map(f32::to_bits),
            material.double_sided,
            images,
        );
        *self.materials.entry(key).or_insert_with(|| self.loaded.scene.add_material(material))
    }

    /// An image that cannot be read gets a warning, and its owner goes without.
    fn image(&mut self, table: Table, key: &str) -> Result<Option<ImageId>, Fault> {
        let Some(name) = table.get::<&str>(key)? else { return Ok(None) };
        Ok(*self.images.entry(self.resolve(name)).or_insert_with_key(|path| {
            let bytes = read_file(path).map_err(|error| error.to_string());
            let decode = |bytes: Vec<u8>| {
                images::decode_image(&bytes).map_err(|why| format!("cannot decode {}: {why}", path.display()))
            };
            let warn = |why| {
                let warning = table.fault_at(key, format!("{why}; going on without it")).in_file(self.path);
                self.loaded.warnings.push(warning.to_string());
            };
            bytes.and_then(decode).map_err(warn).ok().map(|image| self.loaded.scene.add_image(image))
        }))
    }

    fn resolve(&self, name: &str) -> PathBuf {
        self.path.with_file_name("").join(name.replace('\\', "/"))
    }
}

//! Walks the tables of a scene file, and fills the scene from them.

use super::address::{Address, ItemKind};
use super::assets::Assets;
use super::base::Base;
use super::document::Document;
use super::environment::EnvironmentReader;
use super::forecast::Forecast;
use super::origins::Origins;
use super::overrides::{self, Owner};
use super::table::{NameOrNumber, Table};
use super::{brushes, document, items, terrain};
use crate::catalog;
use crate::import::error::Fault;
use crate::import::lessons::{self, Lesson};
use crate::import::loader::{Loader, ModelFile};
use crate::import::model::Placement;
use crate::import::options::{LoadOptions, ModelChoice};
use crate::scene::{Camera, Decal, Light, LightKind, Material, Motion, Object, Probe, Scene, Shape, Tour};
use crate::scene::{SceneError, limits};
use glam::{Affine3A, DAffine3, Vec4};
use std::path::Path;

const SHAPES: [(&str, Shape); 4] =
    [("box", Shape::Box), ("sphere", Shape::Sphere), ("cylinder", Shape::Cylinder), ("plane", Shape::Plane)];

pub struct Reader<'a, 'o> {
    pub loader: &'a mut Loader<'o>,
    pub assets: &'a mut Assets,
    pub origins: &'a mut Origins,
    pub environment: &'a mut EnvironmentReader,
    /// If this is None, the file's `base` is loaded into it.
    pub base: &'a mut Option<Base>,
}

impl Reader<'_, '_> {
    /// Reads the whole file into an empty scene.
    pub fn read(&mut self, document: &Document) -> Result<(), Fault> {
        let root = document.root();
        if self.base.is_none() {
            *self.base = self.load_base(root)?;
        }
        if let Some(table) = root.table("settings")? {
            items::settings(table, self.loader)?;
        }
        let file_count = self.loader.files.len();
        self.loader.scene.origin = Forecast::of(document, self.base.as_ref(), self.assets, self.loader)?.origin;
        // The forecast has read the models, but files are listed in the order of their items, and objects come last.
        let model_files = self.loader.files.split_off(file_count);
        let stated_camera = self.stated_camera(root)?;
        self.read_items(document)?;
        self.loader.files.extend(model_files);
        self.read_level(root)?;
        self.read_smoke(&root.tables("volume")?)?;
        self.environment.read(root.table("environment")?, self.assets, self.loader)?;
        settle_cameras(&mut self.loader.scene, stated_camera, self.base.as_ref());
        if stated_camera.is_some() {
            self.origins.camera = Some(self.loader.scene.camera);
        }
        Ok(())
    }

    /// Replaces the objects, lights, decals, probes, brushes, terrain, environment and tour.
    ///
    /// The view and the origin stay where they are.
    pub fn read_again(&mut self, document: &Document) -> Result<(), Fault> {
        let root = document.root();
        let scene = &mut self.loader.scene;
        let view = scene.camera;
        let named_view = scene.named_cameras.iter().position(|(_, camera)| *camera == view);
        scene.objects.clear();
        scene.lights.clear();
        scene.decals.clear();
        scene.probes.clear();
        scene.brushes.clear();
        scene.named_cameras.clear();
        scene.model_nodes.clear();
        scene.animation.remove_copies();

        if let Some(stated) = self.stated_camera(root)? {
            self.origins.camera =
                Some(if stated.far.is_finite() { stated } else { stated.with_automatic_far(view.far) });
        }
        self.read_items(document)?;
        self.read_level(root)?;
        self.environment.read(root.table("environment")?, self.assets, self.loader)?;
        settle_cameras(&mut self.loader.scene, Some(view), self.base.as_ref());
        if let Some(index) = named_view {
            self.loader.scene.look_through(index);
        }
        Ok(())
    }

    fn load_base(&mut self, root: Table) -> Result<Option<Base>, Fault> {
        let Some(name) = root.get::<&str>("base")? else { return Ok(None) };
        if let Some(scene) = catalog::scene(name) {
            return Ok(Some(Base::of_built_in(scene, self.loader)));
        }
        if let Some(lesson) = lessons::find(name) {
            return Ok(Some(Base::of_built_in(scene_of_lesson(lesson)?, self.loader)));
        }
        if Path::new(name).extension().is_none() {
            let known: Vec<_> = catalog::names().chain(lessons::lessons().map(|lesson| lesson.name)).collect();
            let problem = format!("`{name}` is neither a model nor a built-in scene ({})", known.join(", "));
            return Err(root.fault_at("base", problem));
        }
        let file = ModelFile::on_disk(&self.assets.resolve(name), self.loader.options);
        let variant = root.get("variant")?.map(|NameOrNumber(variant)| variant);
        let choice = ModelChoice { scene: root.get("base_scene")?, variant: variant.as_deref() };
        let base = Base::of_model(file, choice, self.loader);
        base.map(Some).map_err(|error| root.fault_at("base", error))
    }

    /// The file's `[camera]`, or else that of its built-in base.
    fn stated_camera(&self, root: Table) -> Result<Option<Camera>, Fault> {
        match root.table("camera")? {
            Some(table) => items::camera(table, self.loader.scene.origin).map(Some),
            None => Ok(self.base.as_ref().and_then(Base::camera)),
        }
    }

    /// The file's `[tour]`, or else that of its base, which `tour = false` drops.
    fn tour(&self, root: Table) -> Result<Option<Tour>, Fault> {
        if root.is_false("tour") {
            return Ok(None);
        }
        match root.table("tour")? {
            Some(table) => items::tour(table, self.loader.scene.origin).map(Some),
            None => Ok(self.base.as_ref().and_then(Base::tour).cloned()),
        }
    }

    /// The scene's lists must be empty.
    fn read_items(&mut self, document: &Document) -> Result<(), Fault> {
        let root = document.root();
        self.origins.scene_origin = self.loader.scene.origin;
        self.loader.scene.tour = self.tour(root)?;
        self.loader.scene.terrain =
            terrain::read(root, self.base.as_ref().and_then(Base::terrain), self.assets, self.loader)?;
        self.place_base(root)?;
        // Objects come last, so that the lights of placed models follow the file's own.
        for kind in [ItemKind::Light, ItemKind::Decal, ItemKind::Probe, ItemKind::Object] {
            let mut keys = items::keys_of(kind).to_vec();
            keys.push("name");
            if kind == ItemKind::Object {
                keys.extend(["shape", "model", "variant", "override"]);
            }
            let mut index = 0;
            document.for_each_item(kind, |table| {
                table.allow_only(&keys)?;
                let address = Address::Table { kind, index };
                if let Some(name) = table.get::<&str>("name")? {
                    self.origins.names.insert(address, name.into());
                }
                self.add_item(table, kind, index)?;
                // The parts of a model have addresses by now. Any other new item gets the table's.
                self.origins.addresses_mut(kind).resize(kind.count_in(&self.loader.scene), Some(address));
                index += 1;
                Ok(())
            })?;
        }
        Ok(())
    }

    fn read_level(&mut self, root: Table) -> Result<(), Fault> {
        brushes::read(&root.tables("brush")?, &root.tables("override")?, self.origins, self.assets, self.loader)
    }

    fn read_smoke(&mut self, tables: &[Table]) -> Result<(), Fault> {
        let count = self.loader.scene.smoke.len() + tables.len();
        if let Some(last) = tables.last().filter(|_| count > limits::SMOKE as usize) {
            return Err(last.fault(SceneError::TooMany { kind: "volumes", count, limit: limits::SMOKE }));
        }
        for &table in tables {
            let smoke = items::smoke(table, self.assets, self.loader)?;
            self.loader.scene.smoke.push(smoke);
        }
        Ok(())
    }

    fn world_from_file(&self) -> DAffine3 {
        DAffine3::from_translation(-self.loader.scene.origin)
    }

    fn place_base(&mut self, root: Table) -> Result<(), Fault> {
        if root.has("variant") && !matches!(self.base, Some(Base::Model(_))) {
            let problem = "`variant` needs a `base` that is a glTF model; for a placed model, write it beside `model`";
            return Err(root.fault_at("variant", problem));
        }
        let Some(base) = &self.base else {
            if let Some(key) = ["override", "base_scene"].into_iter().find(|key| root.has(key)) {
                let problem = format!("`{key}` needs a `base`; for a placed model, write [[object.override]]");
                return Err(root.fault_at(key, problem));
            }
            return Ok(());
        };
        base.place(&mut self.loader.scene);
        let owner = Owner {
            object: None,
            world_from_owner: self.world_from_file(),
            is_animated: base.is_animated(),
            outline: base.outline(),
        };
        overrides::apply(&root.tables("override")?, owner, self.origins, self.assets, self.loader)
    }

    /// `index` is the table's position among those of its kind.
    fn add_item(&mut self, table: Table, kind: ItemKind, index: u32) -> Result<(), Fault> {
        let origin = self.loader.scene.origin;
        let default_box = items::unit_box(origin);
        match kind {
            ItemKind::Object => self.add_object(table, index)?,
            ItemKind::Light => {
                let default = Light::new(LightKind::Point, default_box.center, 1.0);
                let light = items::light_over(table, default, self.world_from_file(), self.assets, self.loader)?;
                self.loader.scene.lights.push(light);
            }
            ItemKind::Decal => {
                let default = Decal::new(default_box, Vec4::ONE);
                let decal = items::decal_over(table, default, self.assets, self.loader)?;
                self.loader.scene.decals.push(decal);
            }
            ItemKind::Probe => {
                let probe = items::probe_over(table, Probe::new(default_box), origin)?;
                self.loader.scene.probes.push(probe);
            }
        }
        Ok(())
    }

    fn add_object(&mut self, table: Table, index: u32) -> Result<(), Fault> {
        let keys = ObjectKeys {
            world_from_object: items::transform(table, self.loader.scene.origin)?,
            motion: items::orbit_over(table, None)?,
            material: items::material_of(table)?,
            shadow: table.get_or("shadow", true)?,
        };
        let first_new = self.loader.scene.objects.len();
        match (table.choice("shape", &SHAPES)?, table.get::<&str>("model")?) {
            (Some(_), None) if table.has("override") => {
                return Err(table.fault_at("override", "only a `model` has parts to override"));
            }
            (Some(_), None) if table.has("variant") => {
                return Err(table.fault_at("variant", "only a `model` has variants"));
            }
            (Some(shape), None) => self.add_shape(shape, keys),
            (None, Some(name)) => self.add_model(table, index, name, keys)?,
            _ => return Err(table.fault("an object needs either `shape` or `model`")),
        }
        let scene = &self.loader.scene;
        for object in &scene.objects[first_new..] {
            table.check(scene.check_object(object))?;
        }
        Ok(())
    }

    fn add_shape(&mut self, shape: Shape, keys: ObjectKeys) {
        let scene = &mut self.loader.scene;
        let mesh = self.assets.mesh(shape, scene);
        let material = Material { double_sided: shape == Shape::Plane, ..keys.material.unwrap_or_default() };
        let material = self.assets.material(material, None, scene);
        scene.objects.push(Object {
            motion: keys.motion,
            shadow: keys.shadow,
            ..Object::new(mesh, material, keys.world_from_object)
        });
    }

    fn add_model(&mut self, table: Table, index: u32, name: &str, keys: ObjectKeys) -> Result<(), Fault> {
        let model = self.assets.model(table, name, self.loader)?;
        let world_from_model = self.world_from_file() * items::precise_transform(table)?;
        let scene = &mut self.loader.scene;
        let material = keys.material.map(|material| self.assets.material(material, None, scene));

        ItemKind::Object.check_room(scene, model.item_count()).map_err(|problem| table.fault(problem))?;
        ItemKind::Light.check_room(scene, model.lights.len()).map_err(|problem| table.fault(problem))?;
        let first_object = scene.objects.len();
        model.place(&Placement { world_from_file: world_from_model, material, motion: keys.motion }, scene);
        for object in &mut scene.objects[first_object..] {
            object.shadow = keys.shadow;
        }

        self.origins.world_from_models.insert(index, world_from_model);
        self.origins.names.entry(Address::Table { kind: ItemKind::Object, index }).or_insert_with(|| name.into());
        let owner = Owner {
            object: Some(index),
            world_from_owner: world_from_model,
            is_animated: model.player.is_some(),
            outline: model.outline.clone(),
        };
        overrides::apply(&table.tables("override")?, owner, self.origins, self.assets, self.loader)
    }
}

/// What an `[[object]]` says, whether it is a shape or a model.
struct ObjectKeys {
    world_from_object: Affine3A,
    motion: Option<Motion>,
    material: Option<Material>,
    shadow: bool,
}

/// A lesson read by itself, to serve as another file's base.
fn scene_of_lesson(lesson: &Lesson) -> Result<Scene, Fault> {
    let mut loader = Loader::new(LoadOptions::default());
    let mut reader = Reader {
        loader: &mut loader,
        assets: &mut Assets::default(),
        origins: &mut Origins::default(),
        environment: &mut EnvironmentReader::default(),
        base: &mut None,
    };
    document::parse(lesson.text, |document| reader.read(document))?;
    Ok(loader.scene)
}

/// Chooses the scene's camera, and gives each camera whose far plane is infinite one that lies beyond the scene.
fn settle_cameras(scene: &mut Scene, stated: Option<Camera>, base: Option<&Base>) {
    let bounds = Some(scene.bounds()).filter(|bounds| bounds.is_valid()).unwrap_or_else(|| scene.smoke_bounds());
    let framed = base.and_then(|base| base.bounds_without_strays(scene)).unwrap_or(bounds);
    let settle = |camera: &mut Camera| {
        if camera.far.is_infinite() {
            let reach_metres = if bounds.is_valid() {
                camera.position.distance(bounds.center()) + bounds.size().length()
            } else {
                0.0
            };
            *camera = camera.with_automatic_far((4.0 * reach_metres).max(1000.0).max(2.0 * camera.near));
        }
    };
    for (_, camera) in &mut scene.named_cameras {
        settle(camera);
    }
    let first_named = scene.named_cameras.first().map(|(_, camera)| *camera);
    scene.camera = stated.or(first_named).unwrap_or_else(|| Camera::framing(framed));
    settle(&mut scene.camera);
}

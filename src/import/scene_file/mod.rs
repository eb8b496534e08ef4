//! The scene file, version 1.

mod assets;
mod base;
mod brushes;
mod items;
mod overrides;
mod source;
mod table;

pub use source::{Address, ItemKind, Source};

use super::model::Placement;
use super::{Fault, ImportError, LoadOptions, Loaded, images, read_file, settle_cameras, text};
use crate::scene::validate::check_box;
use crate::scene::{Camera, Decal, Environment, Light, LightKind, Material, Object, Probe, Scene, Shape};
use assets::Assets;
use base::Base;
use glam::{Affine3A, Vec3, Vec4};
use overrides::Placed;
use source::Origins;
use std::path::Path;
use table::Table;

const VERSION: f32 = 1.0;
const KEYS: [&str; 13] = [
    "version",
    "base",
    "base_scene",
    "override",
    "camera",
    "tour",
    "environment",
    "settings",
    "brush",
    "object",
    "light",
    "decal",
    "probe",
];
const SHAPES: [(&str, Shape); 4] =
    [("box", Shape::Box), ("sphere", Shape::Sphere), ("cylinder", Shape::Cylinder), ("plane", Shape::Plane)];

pub fn read(path: &Path, options: LoadOptions, loaded: &mut Loaded) -> Result<(), ImportError> {
    let bytes = read_file(path)?;
    let text = text::decode(&bytes).map_err(|fault| fault.in_file(path))?.into();
    read_source(Source { path: path.into(), is_on_disk: true, text, ..Default::default() }, options, loaded)
}

/// A model opened by itself is a scene file that has nothing but that `base`.
pub fn read_bare_model(path: &Path, options: LoadOptions, loaded: &mut Loaded) -> Result<(), ImportError> {
    let base = Base::of_model(path, options, loaded)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut source = Source::on_base(path, &name, base);
    source.text.extend(options.scene.map(|scene| format!("base_scene = {}\n", serde_json::Value::from(scene))));
    read_source(source, options, loaded).map_err(|error| match error {
        ImportError::Invalid { problem, .. } => Fault::new("scene", problem).in_file(path),
        other => other,
    })
}

pub fn read_built_in(name: &str, scene: Scene, loaded: &mut Loaded) -> Result<(), ImportError> {
    let source = Source::on_base(Path::new(name), name, Base::of_built_in(scene, loaded));
    read_source(source, LoadOptions::default(), loaded)
}

fn read_source(mut source: Source, options: LoadOptions, loaded: &mut Loaded) -> Result<(), ImportError> {
    source.allow_outside_files = options.allow_outside_files;
    let (options, Source { path, text, assets, origins, .. }) = (LoadOptions { scene: None, ..options }, &mut source);
    parse(text, |root| Reader { path, options, loaded, assets, origins }.read(root))
        .map_err(|fault| fault.in_file(path))?;
    loaded.source = source;
    Ok(())
}

fn parse(text: &str, read: impl FnOnce(Table) -> Result<(), Fault>) -> Result<(), Fault> {
    check_table_counts(text)?;
    let document = toml::de::DeTable::parse(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let is_escape =
            text.get(..offset).is_some_and(|before| before.lines().last().is_some_and(|line| line.contains('\\')));
        let remedy = if is_escape { "; write a Windows path in 'single quotes', or with /" } else { "" };
        Fault::new(
            text::line_at(text.as_bytes(), offset),
            format!("this is not valid TOML: {}{remedy}", error.message()),
        )
    })?;
    let root = Table::root(text, document.get_ref());
    match root.get::<f32>("version")? {
        Some(VERSION) => root.allow_only(&KEYS).and_then(|()| read(root)),
        Some(other) => Err(root.fault_at("version", format!("this Froxel reads `version` {VERSION}, not {other}"))),
        None => Err(root.fault(format!("`version` is missing; begin the file with `version = {VERSION}`"))),
    }
}

/// A parsed table takes fifty times the memory of its text, so too many are refused before that.
fn check_table_counts(text: &str) -> Result<(), Fault> {
    let mut counts = [0; 4];
    for (number, line) in (1..).zip(text.lines()) {
        let name =
            line.trim_start().strip_prefix("[[").and_then(|rest| rest.split_once("]]")).map(|(name, _)| name.trim());
        if let Some(kind) = ItemKind::ALL.into_iter().find(|kind| Some(kind.key()) == name) {
            counts[kind as usize] += 1;
            kind.check_count(counts[kind as usize]).map_err(|problem| Fault::new(format!("line {number}"), problem))?;
        }
    }
    Ok(())
}

struct Reader<'a> {
    path: &'a Path,
    options: LoadOptions<'a>,
    loaded: &'a mut Loaded,
    assets: &'a mut Assets,
    origins: &'a mut Origins,
}

impl Reader<'_> {
    fn read(&mut self, root: Table) -> Result<(), Fault> {
        self.load_base(root)?;
        if let Some(table) = root.table("settings")? {
            items::settings(table, "", self.loaded)?;
            self.loaded.scene.settings.validate().map_err(|error| table.fault(error))?;
        }
        let camera = self.camera(root)?;
        self.items(root)?;
        self.brushes(&root.tables("brush")?)?;
        if let Some(table) = root.table("environment")? {
            self.loaded.scene.environment = self.environment(table)?;
        }
        settle_cameras(&mut self.loaded.scene, camera);
        self.origins.camera = camera.map(|_| self.loaded.scene.camera);
        Ok(())
    }

    /// Reads only what the editor changes. The view stays where it is.
    fn read_again(&mut self, root: Table) -> Result<(), Fault> {
        let scene = &mut self.loaded.scene;
        let (view, followed) = (scene.camera, scene.named_cameras.iter().position(|(_, named)| *named == scene.camera));
        (scene.objects, scene.lights, scene.decals, scene.probes, scene.named_cameras, scene.model_nodes) =
            Default::default();
        scene.animation.remove_copies();
        let settled = |stated: Camera| if stated.far.is_finite() { stated } else { Camera { far: view.far, ..stated } };
        self.origins.camera = self.camera(root)?.map(settled);
        self.items(root)?;
        settle_cameras(&mut self.loaded.scene, Some(view));
        followed.into_iter().for_each(|named| self.loaded.scene.look_through(named));
        Ok(())
    }

    fn camera(&self, root: Table) -> Result<Option<Camera>, Fault> {
        Ok(root.table("camera")?.map(items::camera).transpose()?.or(self
            .assets
            .base
            .as_ref()
            .and_then(|base| base.camera)))
    }

    fn items(&mut self, root: Table) -> Result<(), Fault> {
        self.loaded.scene.tour = match root.has("tour") {
            false => self.assets.base.as_ref().and_then(|base| base.tour.clone()),
            true if root.is_false("tour") => None,
            true => root.table("tour")?.map(items::tour).transpose()?,
        };
        self.place_base(root)?;
        // Objects come last, so that the lights of models follow the file's own.
        for kind in [ItemKind::Light, ItemKind::Decal, ItemKind::Probe, ItemKind::Object] {
            let keys = [
                items::keys_of(kind),
                &["name"],
                if kind == ItemKind::Object { &["shape", "model", "override"] } else { &[] },
            ]
            .concat();
            for (index, table) in (0..).zip(root.tables(kind.key())?) {
                table.allow_only(&keys)?;
                let address = Address::Table { kind, index };
                self.origins.names.extend(table.get::<&str>("name")?.map(|name| (address, name.into())));
                self.item(table, kind, index)?;
                self.origins.addresses[kind as usize].resize(kind.count_in(&self.loaded.scene), Some(address));
            }
        }
        Ok(())
    }

    fn item(&mut self, table: Table, kind: ItemKind, index: u32) -> Result<(), Fault> {
        match kind {
            ItemKind::Object => return self.object(table, index),
            ItemKind::Light => {
                let light = self.light(table, Light::new(LightKind::Point, Vec3::ZERO, 1.0), Affine3A::IDENTITY)?;
                self.loaded.scene.lights.push(light);
            }
            ItemKind::Decal => {
                let decal = self.decal(table, Decal::new(items::UNIT_BOX, Vec4::ONE))?;
                self.loaded.scene.decals.push(decal);
            }
            ItemKind::Probe => {
                let volume = items::placed_box(table, "size")?;
                table.check(check_box(&volume))?;
                self.loaded.scene.probes.push(Probe::new(volume));
            }
        }
        Ok(())
    }

    /// The table's keys replace the values of `start`.
    fn light(&mut self, table: Table, start: Light, world_from_owner: Affine3A) -> Result<Light, Fault> {
        let light = items::light_over(table, start, world_from_owner)?;
        let kept_texture = start.texture.filter(|_| matches!(light.kind, LightKind::Spot { .. }));
        let light = Light { texture: self.image(table, "texture")?.or(kept_texture), ..light };
        table.check(light.check()).map(|()| light)
    }

    fn decal(&mut self, table: Table, start: Decal) -> Result<Decal, Fault> {
        let (texture, normal_map) = (self.image(table, "texture")?, self.image(table, "normal_map")?);
        Ok(Decal {
            texture: texture.or(start.texture),
            normal_map: normal_map.or(start.normal_map),
            ..items::decal_over(table, start)?
        })
    }

    fn environment(&mut self, table: Table) -> Result<Environment, Fault> {
        table.allow_only(&["color", "map", "intensity", "background"])?;
        let mut environment = match table.get::<&str>("map")? {
            None => Environment::uniform(Vec3::ONE),
            Some(name) if name.eq_ignore_ascii_case("sky") => Environment::sky(),
            Some(name) if name.eq_ignore_ascii_case("studio") => {
                Environment { is_stand_in: false, ..Environment::studio() }
            }
            Some(name) => {
                let path = self.resolve(name);
                self.loaded.files.push(path.clone());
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

    fn object(&mut self, table: Table, index: u32) -> Result<(), Fault> {
        let (world_from_model, motion) = (items::transform(table)?, items::orbit_over(table, None)?);
        let material = table.table("material")?.map(items::material).transpose()?;
        let first_new = self.loaded.scene.objects.len();
        match (table.choice("shape", &SHAPES)?, table.get::<&str>("model")?) {
            (Some(_), None) if table.has("override") => {
                return Err(table.fault_at("override", "only a `model` has parts to override"));
            }
            (Some(shape), None) => {
                let material = Material { double_sided: shape == Shape::Plane, ..material.unwrap_or_default() };
                let (mesh, material) = (self.mesh(shape), self.material(material, None));
                self.loaded.scene.objects.push(Object { motion, ..Object::new(mesh, material, world_from_model) });
            }
            (None, Some(name)) => {
                let (key, material) =
                    (self.model(table, name)?, material.map(|material| self.material(material, None)));
                let model = &self.assets.models[&key];
                self.make_room(
                    table,
                    ItemKind::Object,
                    model.objects.len().max(model.nodes.len()).max(model.cameras.len()),
                )?;
                self.make_room(table, ItemKind::Light, model.lights.len())?;
                model.place(&Placement { world_from_model, material, motion }, &mut self.loaded.scene);
                let placed = Placed {
                    owner: Some(index),
                    world_from_owner: world_from_model,
                    is_animated: model.player.is_some(),
                };
                self.origins.world_from_models.insert(index, world_from_model);
                self.origins
                    .names
                    .entry(Address::Table { kind: ItemKind::Object, index })
                    .or_insert_with(|| name.into());
                self.take_parts(placed, table.tables("override")?)?;
            }
            _ => return Err(table.fault("an object needs either `shape` or `model`")),
        }
        let scene = &self.loaded.scene;
        scene.objects[first_new..].iter().try_for_each(|object| table.check(scene.check_object(object)))
    }

    /// A short file could otherwise repeat a large model until memory ends.
    fn make_room(&self, table: Table, kind: ItemKind, count: usize) -> Result<(), Fault> {
        kind.check_count(kind.count_in(&self.loaded.scene) + count).map_err(|problem| table.fault(problem))
    }

    fn warn(&mut self, warning: Fault) {
        self.loaded.warnings.push(warning.in_file(self.path).to_string());
    }
}

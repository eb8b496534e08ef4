//! Turns scattered items into tables of the file, where they can be edited.

use super::document::{Entries, number, numbers, position, table_of, vector};
use super::placement::degrees_of;
use super::{EditError, Editor};
use crate::geometry::OrientedBox;
use crate::import::{Address, ItemKind};
use crate::render::Renderer;
use crate::scene::{Decal, Light, LightKind, Motion, Object, Scene, Shape};
use toml_edit::{InlineTable, Value};

impl Editor {
    /// Writes all of one kind, and scatters no more of them. The one that has this number in the scene is selected.
    pub fn keep_scattered(&mut self, renderer: &mut Renderer, kind: ItemKind, item: u32) -> Result<(), EditError> {
        let (scene, mut settings) = (renderer.scene(), renderer.settings());
        let counts = [
            &mut settings.scatter_objects,
            &mut settings.scatter_lights,
            &mut settings.scatter_decals,
            &mut settings.scatter_probes,
        ];
        let first = kind.count_in(scene) - std::mem::take(counts[kind as usize]) as usize;
        let tables: Vec<Entries> = match kind {
            ItemKind::Object => scene.objects[first..].iter().map(|object| of_object(scene, object)).collect(),
            ItemKind::Light => scene.lights[first..].iter().map(|light| of_light(scene, light)).collect(),
            ItemKind::Decal => scene.decals[first..].iter().map(|decal| of_decal(scene, decal)).collect(),
            ItemKind::Probe => scene.probes[first..].iter().map(|probe| of_box(scene, probe.volume, "size")).collect(),
        };
        // The studio that stands in for a model's lights is dimmed only while lights are scattered.
        let dimmed = (kind == ItemKind::Light && scene.environment.is_stand_in).then(|| scene.environment_tint().x);
        let kept = self.change_alone(renderer, Some(kind), |document, _| {
            let added: Vec<_> =
                tables.into_iter().filter_map(|entries| document.append(None, kind.key(), table_of(entries))).collect();
            if let Some(intensity) = dimmed {
                document.root["environment"] =
                    table_of(vec![("map", "studio".into()), ("intensity", number(intensity))]).into();
            }
            added
                .get((item as usize).checked_sub(first)?)
                .map(|location| Address::Table { kind, index: location.index })
        })?;
        self.selection = kept.into();
        Ok(renderer.set_settings(settings)?)
    }
}

fn inline(entries: Entries) -> Value {
    entries.into_iter().collect::<InlineTable>().into()
}

fn of_orbit(motion: Option<Motion>) -> Option<(&'static str, Value)> {
    Some(("orbit", inline(["radius", "period", "phase"].into_iter().zip(motion?.as_orbit()?.map(number)).collect())))
}

fn of_box(scene: &Scene, volume: OrientedBox, size_key: &'static str) -> Entries {
    vec![
        ("position", position(volume.center, scene.origin())),
        ("rotation", vector(degrees_of(volume.rotation))),
        (size_key, vector(volume.size)),
    ]
}

fn of_object(scene: &Scene, object: &Object) -> Entries {
    let (size, rotation, center) = object.world_from_mesh.to_scale_rotation_translation();
    let material = scene.materials()[object.material.index()];
    let shape = match scene.scattered_shape(object.mesh) {
        Some(Shape::Sphere) => "sphere",
        Some(Shape::Cylinder) => "cylinder",
        _ => "box",
    };
    let look =
        inline(vec![("base_color", vector(material.base_color.truncate())), ("roughness", number(material.roughness))]);
    let placed = of_box(scene, OrientedBox { center, rotation, size }, "scale");
    [("shape", shape.into())]
        .into_iter()
        .chain(placed)
        .chain([("material", look)])
        .chain(of_orbit(object.motion))
        .collect()
}

fn of_light(scene: &Scene, light: &Light) -> Entries {
    let mut entries = vec![
        ("position", position(light.position, scene.origin())),
        ("color", vector(light.color)),
        ("intensity", number(light.intensity)),
    ];
    entries.extend(light.range.map(|range| ("range", number(range))));
    if let LightKind::Spot { inner_degrees, outer_degrees } = light.kind {
        entries.extend([("kind", "spot".into()), ("direction", vector(light.direction))]);
        entries.extend([("inner_angle", number(inner_degrees)), ("outer_angle", number(outer_degrees))]);
    }
    entries.extend(of_orbit(light.motion));
    entries
}

fn of_decal(scene: &Scene, decal: &Decal) -> Entries {
    let stamp = decal.texture.and_then(|image| scene.scattered_stamp_name(image));
    let images = [("texture", stamp), ("normal_map", stamp.filter(|_| decal.normal_map.is_some()))];
    let images = images.into_iter().filter_map(|(key, name)| Some((key, name?.into())));
    let factors = [("roughness", decal.roughness), ("metallic", decal.metallic)];
    let factors = factors.into_iter().filter_map(|(key, factor)| Some((key, number(factor?))));
    let colors = [("color", numbers(decal.color.to_array())), ("emissive", vector(decal.emissive))];
    of_box(scene, decal.volume, "size").into_iter().chain(colors).chain(images).chain(factors).collect()
}

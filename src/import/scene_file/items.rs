//! The tables that need nothing but their own keys.

use super::source::ItemKind;
use super::table::{Extent, Table};
use crate::geometry::{OrientedBox, Projection};
use crate::import::{Fault, Loaded};
use crate::scene::{AlphaMode, Camera, Decal, Light, LightKind, Material, Motion, Tour};
use crate::scene::{Value, rotation_from_degrees};
use glam::{Affine3A, Quat, Vec3, Vec4};

/// A camera with no `far` gets an infinite one, to be settled once the scene's size is known.
pub fn camera(table: Table) -> Result<Camera, Fault> {
    table.allow_only(&["position", "look_at", "up", "fov_y", "ortho_height", "near", "far"])?;
    let position = table.get_or("position", Vec3::ZERO)?;
    let projection = match (table.get("fov_y")?, table.get("ortho_height")?) {
        (Some(_), Some(_)) => return Err(table.fault_at("ortho_height", "give `fov_y` or `ortho_height`, not both")),
        (_, Some(height)) => Projection::Orthographic { height },
        (fov_y, None) => Projection::Perspective { fov_y_degrees: fov_y.unwrap_or(60.0) },
    };
    let camera = Camera {
        position,
        look_at: table.get_or("look_at", if position == Vec3::ZERO { Vec3::NEG_Z } else { Vec3::ZERO })?,
        up: table.get_or("up", Vec3::Y)?,
        projection,
        near: table.get_or("near", 0.1)?,
        far: table.get_or("far", f32::INFINITY)?,
    };
    table.check(Camera { far: if table.has("far") { camera.far } else { 1e12 }, ..camera }.check())?;
    Ok(camera)
}

pub fn tour(table: Table) -> Result<Tour, Fault> {
    table.allow_only(&["seconds_per_stop", "stop"])?;
    let stop = |table: Table| {
        table.allow_only(&["position", "look_at"])?;
        let camera = Camera::looking(table.require("position")?, table.require("look_at")?);
        table.check(camera.check()).map(|()| (camera.position, camera.look_at))
    };
    let stops = table.tables("stop")?.into_iter().map(stop).collect::<Result<_, _>>()?;
    let tour = Tour::new(stops, table.get_or("seconds_per_stop", 5.0)?);
    table.check(tour.check()).map(|()| tour)
}

/// Nested tables and dotted keys both spell keys such as `clusters.grid`.
pub fn settings(table: Table, prefix: &str, into: &mut Loaded) -> Result<(), Fault> {
    for key in table.keys() {
        if table.holds_table(key)
            && let Some(nested) = table.table(key)?
        {
            settings(nested, &format!("{prefix}{key}."), into)?;
        } else {
            let (full_key, value) = (format!("{prefix}{key}"), table.require::<Value>(key)?);
            into.scene.settings.set(&full_key, &value).map_err(|error| table.fault_at(key, error))?;
            into.stated_settings.push(full_key);
        }
    }
    Ok(())
}

pub const UNIT_BOX: OrientedBox = OrientedBox { center: Vec3::ZERO, rotation: Quat::IDENTITY, size: Vec3::ONE };

/// The keys that an item's own table and an override of it share.
pub fn keys_of(kind: ItemKind) -> &'static [&'static str] {
    match kind {
        ItemKind::Object => &["position", "rotation", "scale", "material", "orbit"],
        ItemKind::Light => &[
            "kind",
            "position",
            "direction",
            "color",
            "intensity",
            "range",
            "inner_angle",
            "outer_angle",
            "shadow",
            "orbit",
            "texture",
        ],
        ItemKind::Decal => {
            &["position", "rotation", "size", "color", "texture", "normal_map", "roughness", "metallic", "emissive"]
        }
        ItemKind::Probe => &["position", "rotation", "size"],
    }
}

pub fn material(table: Table) -> Result<Material, Fault> {
    material_over(table, Material::default())
}

/// Here and below, the table's keys replace the values of `start`.
pub fn material_over(table: Table, start: Material) -> Result<Material, Fault> {
    table.allow_only(&["base_color", "metallic", "roughness", "emissive", "alpha"])?;
    let color = table.get::<Vec4>("base_color")?;
    let alphas = [color.map(|color| color.w).filter(|&alpha| alpha != 1.0), table.get("alpha")?];
    let alpha = alphas.into_iter().flatten().reduce(|a, b| a * b);
    let material = Material {
        base_color: color.unwrap_or(start.base_color).with_w(alpha.unwrap_or(start.base_color.w)),
        metallic: table.get_or("metallic", start.metallic)?,
        roughness: table.get_or("roughness", start.roughness)?,
        emissive: table.get_or("emissive", start.emissive)?,
        alpha_mode: if alpha.is_some_and(|alpha| alpha < 1.0) { AlphaMode::Blend } else { start.alpha_mode },
        ..start
    };
    table.check(material.check()).map(|()| material)
}

pub fn orbit_over(owner: Table, start: Option<Motion>) -> Result<Option<Motion>, Fault> {
    if owner.is_false("orbit") {
        return Ok(None);
    }
    let Some(table) = owner.table("orbit")? else { return Ok(start) };
    table.allow_only(&["radius", "period", "phase"])?;
    Ok(Some(Motion::orbit(table.require("radius")?, table.require("period")?, table.get_or("phase", 0.0)?)))
}

/// `false` takes the value away.
fn optional_over(table: Table, key: &str, start: Option<f32>) -> Result<Option<f32>, Fault> {
    Ok(if table.is_false(key) { None } else { table.get(key)?.or(start) })
}

/// Leaves `texture` to the caller.
pub fn light_over(table: Table, start: Light, world_from_owner: Affine3A) -> Result<Light, Fault> {
    let (inner_degrees, outer_degrees) = match start.kind {
        LightKind::Spot { inner_degrees, outer_degrees } => (inner_degrees, outer_degrees),
        _ => (0.0, 45.0),
    };
    let spot = LightKind::Spot {
        inner_degrees: table.get_or("inner_angle", inner_degrees)?,
        outer_degrees: table.get_or("outer_angle", outer_degrees)?,
    };
    let kinds = [("point", LightKind::Point), ("spot", spot), ("directional", LightKind::Directional)];
    let kept_kind = if matches!(start.kind, LightKind::Spot { .. }) { spot } else { start.kind };
    Ok(Light {
        kind: table.choice("kind", &kinds)?.unwrap_or(kept_kind),
        position: table.get("position")?.map_or(start.position, |point| world_from_owner.transform_point3(point)),
        direction: table.get("direction")?.map_or(start.direction, |way| world_from_owner.transform_vector3(way)),
        color: table.get_or("color", start.color)?,
        intensity: table.get_or("intensity", start.intensity)?,
        range: optional_over(table, "range", start.range)?,
        shadow: table.get_or("shadow", start.shadow)?,
        is_shadow_stated: table.has("shadow"),
        motion: orbit_over(table, start.motion)?,
        ..start
    })
}

/// Reads `position`, `rotation`, and the extent under `size_key`.
pub fn box_over(table: Table, size_key: &str, start: OrientedBox) -> Result<OrientedBox, Fault> {
    Ok(OrientedBox {
        center: table.get_or("position", start.center)?,
        rotation: table.get("rotation")?.map_or(start.rotation, rotation_from_degrees),
        size: table.get_or(size_key, Extent(start.size))?.0,
    })
}

pub fn placed_box(table: Table, size_key: &str) -> Result<OrientedBox, Fault> {
    box_over(table, size_key, UNIT_BOX)
}

pub fn transform(table: Table) -> Result<Affine3A, Fault> {
    placed_box(table, "scale")
        .map(|place| Affine3A::from_scale_rotation_translation(place.size, place.rotation, place.center))
}

/// Leaves `texture` and `normal_map` to the caller.
pub fn decal_over(table: Table, start: Decal) -> Result<Decal, Fault> {
    let decal = Decal {
        volume: box_over(table, "size", start.volume)?,
        color: table.get_or("color", start.color)?,
        roughness: optional_over(table, "roughness", start.roughness)?,
        metallic: optional_over(table, "metallic", start.metallic)?,
        emissive: table.get_or("emissive", start.emissive)?,
        ..start
    };
    table.check(decal.check()).map(|()| decal)
}

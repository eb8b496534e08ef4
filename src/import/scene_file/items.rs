//! The tables that need nothing but their own keys.

use super::table::{Extent, Table};
use crate::geometry::{OrientedBox, Projection};
use crate::import::{Fault, Loaded};
use crate::scene::validate::check_box;
use crate::scene::{AlphaMode, Camera, Decal, Light, LightKind, Material, Motion, Probe, Tour};
use crate::scene::{Value, rotation_from_degrees};
use glam::{Vec3, Vec4};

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

pub fn material(table: Table) -> Result<Material, Fault> {
    table.allow_only(&["base_color", "metallic", "roughness", "emissive", "alpha"])?;
    let default = Material::default();
    let color = table.get_or("base_color", default.base_color)?;
    let alpha = color.w * table.get_or("alpha", 1.0)?;
    let material = Material {
        base_color: color.with_w(alpha),
        metallic: table.get_or("metallic", default.metallic)?,
        roughness: table.get_or("roughness", default.roughness)?,
        emissive: table.get_or("emissive", default.emissive)?,
        alpha_mode: if alpha < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque },
        ..default
    };
    table.check(material.check()).map(|()| material)
}

pub fn orbit(owner: Table) -> Result<Option<Motion>, Fault> {
    let Some(table) = owner.table("orbit")? else { return Ok(None) };
    table.allow_only(&["radius", "period", "phase"])?;
    Ok(Some(Motion::orbit(table.require("radius")?, table.require("period")?, table.get_or("phase", 0.0)?)))
}

/// Leaves `texture` to the caller.
pub fn light(table: Table) -> Result<Light, Fault> {
    table.allow_only(&[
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
    ])?;
    let spot = LightKind::Spot {
        inner_degrees: table.get_or("inner_angle", 0.0)?,
        outer_degrees: table.get_or("outer_angle", 45.0)?,
    };
    let kinds = [("point", LightKind::Point), ("spot", spot), ("directional", LightKind::Directional)];
    let kind = table.choice("kind", &kinds)?.unwrap_or(LightKind::Point);
    Ok(Light {
        direction: table.get_or("direction", Vec3::NEG_Y)?,
        color: table.get_or("color", Vec3::ONE)?,
        range: table.get("range")?,
        shadow: table.get_or("shadow", false)?,
        motion: orbit(table)?,
        ..Light::new(kind, table.get_or("position", Vec3::ZERO)?, table.get_or("intensity", 1.0)?)
    })
}

/// Reads `position`, `rotation`, and the extent under `size_key`.
pub fn placed_box(table: Table, size_key: &str) -> Result<OrientedBox, Fault> {
    Ok(OrientedBox {
        center: table.get_or("position", Vec3::ZERO)?,
        rotation: rotation_from_degrees(table.get_or("rotation", Vec3::ZERO)?),
        size: table.get_or(size_key, Extent(Vec3::ONE))?.0,
    })
}

/// Leaves `texture` and `normal_map` to the caller.
pub fn decal(table: Table) -> Result<Decal, Fault> {
    table.allow_only(&[
        "position",
        "rotation",
        "size",
        "color",
        "texture",
        "normal_map",
        "roughness",
        "metallic",
        "emissive",
    ])?;
    let decal = Decal {
        roughness: table.get("roughness")?,
        metallic: table.get("metallic")?,
        emissive: table.get_or("emissive", Vec3::ZERO)?,
        ..Decal::new(placed_box(table, "size")?, table.get_or("color", Vec4::ONE)?)
    };
    table.check(decal.check()).map(|()| decal)
}

pub fn probe(table: Table) -> Result<Probe, Fault> {
    table.allow_only(&["position", "rotation", "size"])?;
    let volume = placed_box(table, "size")?;
    table.check(check_box(&volume)).map(|()| Probe::new(volume))
}

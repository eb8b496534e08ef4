//! What the keys of each table mean.
//!
//! A function whose name ends in `_over` starts from an item, and replaces the values for which the table has a key.
//! So one function reads both an item's own table, over the defaults, and an override, over the part that it changes.
//!
//! `origin` is the point of the file that is the scene's origin. It is taken from each position before that is rounded.

use super::address::ItemKind;
use super::assets::Assets;
use super::table::{Extent, Table};
use crate::geometry::{OrientedBox, Projection};
use crate::import::error::Fault;
use crate::import::loader::Loader;
use crate::import::model::check_unsettled_camera;
use crate::scene::check::check_box;
use crate::scene::{AlphaMode, Camera, Decal, Light, LightKind, Material, Motion, Probe, Smoke, Tour};
use crate::scene::{Value, precise_rotation_from_degrees, rotation_from_degrees};
use glam::{Affine3A, DAffine3, DVec3, Quat, Vec2, Vec3, Vec4};

const DEFAULT_NEAR_METRES: f32 = 0.1;
/// What a built-in lamp's fixture decides. An override with one of these keys takes the lamp out of its fixture.
const FIXTURE_KEYS: [&str; 10] =
    ["kind", "position", "direction", "inner_angle", "outer_angle", "size", "radius", "angle", "ies", "shadow"];

/// The box of a table that says nothing of it, at the file's own origin.
pub fn unit_box(origin: DVec3) -> OrientedBox {
    OrientedBox { center: (DVec3::ZERO - origin).as_vec3(), rotation: Quat::IDENTITY, size: Vec3::ONE }
}

/// The keys that an item's own table and an override of it share.
pub fn keys_of(kind: ItemKind) -> &'static [&'static str] {
    match kind {
        ItemKind::Object => &["position", "rotation", "scale", "material", "orbit", "shadow"],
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
            "size",
            "up",
            "radius",
            "angle",
            "ies",
            "visible",
        ],
        ItemKind::Decal => {
            &["position", "rotation", "size", "color", "texture", "normal_map", "roughness", "metallic", "emissive"]
        }
        ItemKind::Probe => &["position", "rotation", "size"],
    }
}

/// A camera with no `far` gets an infinite one, to be settled once the scene's size is known.
pub fn camera(table: Table, origin: DVec3) -> Result<Camera, Fault> {
    table.allow_only(&["position", "look_at", "up", "fov_y", "ortho_height", "near", "far"])?;
    let position = table.get_or("position", DVec3::ZERO)?;
    let projection = match (table.get("fov_y")?, table.get("ortho_height")?) {
        (Some(_), Some(_)) => return Err(table.fault_at("ortho_height", "give `fov_y` or `ortho_height`, not both")),
        (None, Some(height)) => Projection::Orthographic { height },
        (fov_y, None) => Projection::Perspective { fov_y_degrees: fov_y.unwrap_or(60.0) },
    };
    let default_target = if position == DVec3::ZERO { DVec3::NEG_Z } else { DVec3::ZERO };
    let camera = Camera {
        position: (position - origin).as_vec3(),
        look_at: (table.get_or("look_at", default_target)? - origin).as_vec3(),
        up: table.get_or("up", Vec3::Y)?,
        projection,
        near: table.get_or("near", DEFAULT_NEAR_METRES)?,
        far: table.get_or("far", f32::INFINITY)?,
        automatic_near: (!table.has("near")).then_some(DEFAULT_NEAR_METRES),
        automatic_far: None,
    };
    table.check(if table.has("far") { camera.check() } else { check_unsettled_camera(&camera) })?;
    Ok(camera)
}

pub fn tour(table: Table, origin: DVec3) -> Result<Tour, Fault> {
    table.allow_only(&["seconds_per_stop", "stop"])?;
    let mut stops = Vec::new();
    for stop in table.tables("stop")? {
        stop.allow_only(&["position", "look_at"])?;
        let point = |key| stop.require::<DVec3>(key).map(|point| (point - origin).as_vec3());
        let camera = Camera::looking(point("position")?, point("look_at")?);
        stop.check(camera.check())?;
        stops.push((camera.position, camera.look_at));
    }
    let tour = Tour::new(stops, table.get_or("seconds_per_stop", 5.0)?);
    table.check(tour.check())?;
    Ok(tour)
}

pub fn settings(table: Table, loader: &mut Loader) -> Result<(), Fault> {
    settings_under("", table, loader)?;
    loader.scene.settings.validate().map_err(|error| table.fault(error))
}

/// TOML reads `clusters.grid` as a nested table, so `prefix` gathers the names of the tables above this one.
fn settings_under(prefix: &str, table: Table, loader: &mut Loader) -> Result<(), Fault> {
    for key in table.keys() {
        let full_key = format!("{prefix}{key}");
        if let Some(nested) = table.table_if_any(key) {
            settings_under(&format!("{full_key}."), nested, loader)?;
            continue;
        }
        let value: Value = table.require(key)?;
        loader.scene.settings.set(&full_key, &value).map_err(|error| table.fault_at(key, error))?;
        loader.stated_settings.push(full_key);
    }
    Ok(())
}

/// The `material` of an object or a brush, if it has one.
pub fn material_of(owner: Table) -> Result<Option<Material>, Fault> {
    let Some(table) = owner.table("material")? else { return Ok(None) };
    material_over(table, Material::default()).map(Some)
}

pub fn material_over(table: Table, start: Material) -> Result<Material, Fault> {
    table.allow_only(&["base_color", "metallic", "roughness", "emissive", "alpha"])?;
    let color = table.get::<Vec4>("base_color")?;
    // A colour of three numbers is read with an alpha of 1, which says nothing about the material's.
    let alpha_of_color = color.map(|color| color.w).filter(|&alpha| alpha != 1.0);
    let alpha = match (alpha_of_color, table.get::<f32>("alpha")?) {
        (Some(of_color), Some(of_key)) => Some(of_color * of_key),
        (of_color, of_key) => of_color.or(of_key),
    };
    let material = Material {
        base_color: color.unwrap_or(start.base_color).with_w(alpha.unwrap_or(start.base_color.w)),
        metallic: table.get_or("metallic", start.metallic)?,
        roughness: table.get_or("roughness", start.roughness)?,
        emissive: table.get_or("emissive", start.emissive)?,
        alpha_mode: if alpha.is_some_and(|alpha| alpha < 1.0) { AlphaMode::Blend } else { start.alpha_mode },
        ..start
    };
    table.check(material.check())?;
    Ok(material)
}

/// The `orbit` of an object or a light. `orbit = false` takes a motion away.
pub fn orbit_over(owner: Table, start: Option<Motion>) -> Result<Option<Motion>, Fault> {
    if owner.is_false("orbit") {
        return Ok(None);
    }
    let Some(table) = owner.table("orbit")? else { return Ok(start) };
    table.allow_only(&["radius", "period", "phase"])?;
    Ok(Some(Motion::orbit(table.require("radius")?, table.require("period")?, table.get_or("phase", 0.0)?)))
}

/// A number that an item may lack. `false` takes it away.
fn optional_over(table: Table, key: &str, start: Option<f32>) -> Result<Option<f32>, Fault> {
    if table.is_false(key) {
        return Ok(None);
    }
    Ok(table.get(key)?.or(start))
}

/// The table's position and direction are in the space of the light's owner, and those of `start` in the world.
pub fn light_over(
    table: Table,
    start: Light,
    world_from_owner: DAffine3,
    assets: &mut Assets,
    loader: &mut Loader,
) -> Result<Light, Fault> {
    let kind = light_kind_over(table, start.kind)?;
    // Only a spot light can project an image, so one that becomes another kind loses it.
    let kept_texture = if matches!(kind, LightKind::Spot { .. }) { start.texture } else { None };
    let kept_profile = start.profile.filter(|_| kind != LightKind::Directional);
    let profile = if table.is_false("ies") { None } else { assets.profile(table, loader)?.or(kept_profile) };
    let keeps_fixture = !FIXTURE_KEYS.iter().any(|key| table.has(key));
    let light = Light {
        kind,
        position: table
            .get("position")?
            .map_or(start.position, |point| world_from_owner.transform_point3(point).as_vec3()),
        direction: table
            .get("direction")?
            .map_or(start.direction, |axis| world_from_owner.transform_vector3(axis).as_vec3()),
        up: table.get("up")?.map_or(start.up, |axis| world_from_owner.transform_vector3(axis).as_vec3()),
        radius: table.get_or("radius", start.radius)?,
        angle_degrees: table.get_or("angle", start.angle_degrees)?,
        profile,
        visible: table.get_or("visible", start.visible)?,
        fixture: start.fixture.filter(|_| keeps_fixture),
        color: table.get_or("color", start.color)?,
        intensity: table.get_or("intensity", start.intensity)?,
        range: optional_over(table, "range", start.range)?,
        shadow: table.get_or("shadow", start.shadow)?,
        is_shadow_stated: table.has("shadow"),
        motion: orbit_over(table, start.motion)?,
        texture: assets.texture(table, loader)?.or(kept_texture),
        ..start
    };
    table.check(light.check())?;
    if table.has("visible") && light.visible && !light.has_extent() && light.fixture.is_none() {
        let problem =
            "a light with no size has no body to show; give it a `radius`, or an `angle` if it is directional";
        assets.warn(table.fault_at("visible", problem), loader);
    }
    Ok(light)
}

fn light_kind_over(table: Table, start: LightKind) -> Result<LightKind, Fault> {
    let (inner_degrees, outer_degrees) = match start {
        LightKind::Spot { inner_degrees, outer_degrees } => (inner_degrees, outer_degrees),
        _ => (0.0, 45.0),
    };
    let spot = LightKind::Spot {
        inner_degrees: table.get_or("inner_angle", inner_degrees)?,
        outer_degrees: table.get_or("outer_angle", outer_degrees)?,
    };
    let size = if let LightKind::Rect { size } = start { size } else { Vec2::ONE };
    let rect = LightKind::Rect { size: table.get_or("size", size)? };
    let kinds = [("point", LightKind::Point), ("spot", spot), ("directional", LightKind::Directional), ("rect", rect)];
    let kept_kind = match start {
        LightKind::Spot { .. } => spot,
        LightKind::Rect { .. } => rect,
        LightKind::Point | LightKind::Directional => start,
    };
    Ok(table.choice("kind", &kinds)?.unwrap_or(kept_kind))
}

pub fn decal_over(table: Table, start: Decal, assets: &mut Assets, loader: &mut Loader) -> Result<Decal, Fault> {
    let decal = Decal {
        texture: assets.texture(table, loader)?.or(start.texture),
        normal_map: assets.normal_map(table, loader)?.or(start.normal_map),
        volume: box_over(table, "size", start.volume, loader.scene.origin)?,
        color: table.get_or("color", start.color)?,
        roughness: optional_over(table, "roughness", start.roughness)?,
        metallic: optional_over(table, "metallic", start.metallic)?,
        emissive: table.get_or("emissive", start.emissive)?,
    };
    table.check(decal.check())?;
    Ok(decal)
}

pub fn probe_over(table: Table, start: Probe, origin: DVec3) -> Result<Probe, Fault> {
    let volume = box_over(table, "size", start.volume, origin)?;
    table.check(check_box(&volume))?;
    Ok(Probe::new(volume))
}

pub fn smoke(table: Table, assets: &mut Assets, loader: &mut Loader) -> Result<Smoke, Fault> {
    table.allow_only(&["name", "position", "rotation", "size", "density", "color", "grid", "seed"])?;
    let origin = loader.scene.origin;
    let uniform = Smoke {
        color: table.get_or("color", Vec3::ONE)?,
        ..Smoke::new(box_over(table, "size", unit_box(origin), origin)?, table.get_or("density", 1.0)?)
    };
    table.check(uniform.check())?;
    Ok(Smoke { grid: assets.grid(table, loader)?, ..uniform })
}

/// Reads `position`, `rotation`, and the extent under `size_key`.
pub fn box_over(table: Table, size_key: &str, start: OrientedBox, origin: DVec3) -> Result<OrientedBox, Fault> {
    Ok(OrientedBox {
        center: table.get::<DVec3>("position")?.map_or(start.center, |position| (position - origin).as_vec3()),
        rotation: table.get("rotation")?.map_or(start.rotation, rotation_from_degrees),
        size: table.get_or(size_key, Extent(start.size.as_dvec3()))?.0.as_vec3(),
    })
}

/// Reads `position`, `rotation` and `scale`.
pub fn transform(table: Table, origin: DVec3) -> Result<Affine3A, Fault> {
    let OrientedBox { center, rotation, size } = box_over(table, "scale", unit_box(origin), origin)?;
    Ok(Affine3A::from_scale_rotation_translation(size, rotation, center))
}

/// The same in the file's own coordinates, for a model, whose parts may be far from the point that it turns about.
pub fn precise_transform(table: Table) -> Result<DAffine3, Fault> {
    let position = table.get_or("position", DVec3::ZERO)?;
    let rotation = precise_rotation_from_degrees(table.get_or("rotation", Vec3::ZERO)?);
    let scale = table.get_or("scale", Extent(DVec3::ONE))?.0;
    Ok(DAffine3::from_scale_rotation_translation(scale, rotation, position))
}

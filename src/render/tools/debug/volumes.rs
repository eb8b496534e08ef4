//! The outlines of the lights, decals, probes and boxes of smoke.

use super::line_list::{LineList, MAX_BOXES, nearest_in_view};
use crate::geometry::{Aabb, OrientedBox, Sphere, View, Volume};
use crate::scene::{Light, LightKind};
use crate::visibility::LiveScene;
use glam::{Quat, Vec3};

const MAX_LIGHTS: usize = 1024;
pub const DECAL_COLOR: Vec3 = Vec3::new(1.0, 0.35, 0.8);
pub const PROBE_COLOR: Vec3 = Vec3::new(0.3, 0.9, 1.0);
const SMOKE_COLOR: Vec3 = Vec3::splat(0.8);

struct Outline {
    volume: Volume,
    /// A light's own sphere or rectangle.
    body: Option<Volume>,
    color: Vec3,
}

fn with_bounds(volume: Volume, color: Vec3) -> (Aabb, Outline) {
    (volume.bounds(), Outline { volume, body: None, color })
}

fn body_of(light: &Light, seconds: f64) -> Option<Volume> {
    let center = light.position_at(seconds);
    if let LightKind::Rect { size } = light.kind {
        let rotation = Quat::from_mat3(&light.axes_at(seconds));
        return Some(Volume::Box(OrientedBox { center, rotation, size: size.extend(0.0) }));
    }
    (light.radius > 0.0).then_some(Volume::Sphere(Sphere { center, radius: light.radius }))
}

pub fn draw(live: &LiveScene, view: &View, lines: &mut LineList) {
    let scene = live.scene();
    let of_light = |(id, light): (u32, &Light)| {
        let hue = light.color / light.color.max_element().max(1e-9);
        let (bounds, outline) = with_bounds(live.light_volume(id)?, hue);
        Some((bounds, Outline { body: body_of(&live.light(id), live.seconds()), ..outline }))
    };
    let lights = (0..).zip(&scene.lights).filter_map(of_light);
    let probes = scene.probes.iter().map(|probe| with_bounds(Volume::Box(probe.volume), PROBE_COLOR));
    let decals = scene.decals.iter().map(|decal| with_bounds(Volume::Box(decal.volume), DECAL_COLOR));
    let smoke = scene.shown_smoke().map(|smoke| with_bounds(Volume::Box(smoke.volume), SMOKE_COLOR));

    let nearest_lights = nearest_in_view(lights, view, MAX_LIGHTS);
    let nearest_boxes = nearest_in_view(probes.chain(decals).chain(smoke), view, MAX_BOXES);
    for Outline { volume, body, color } in nearest_lights.chain(nearest_boxes) {
        lines.set_color(color, 0.55);
        lines.volume(volume, view);
        if let Some(body) = body {
            lines.volume(body, view);
        }
    }
}

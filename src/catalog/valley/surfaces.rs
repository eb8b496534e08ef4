//! The town's materials.

use super::plan::{BLOCK_PITCH, STREET_WIDTH};
use crate::catalog::kit::{Surface, to_grid_line};
use crate::scene::paint::{clouds, color_image, ramp};
use crate::scene::random::Random;
use crate::scene::{ImageId, Material, MaterialId, Scene};
use glam::{IVec2, Vec2, Vec3, vec2, vec3};

pub type Kit = crate::catalog::kit::Kit<Surfaces>;

/// The walls' images repeat after this many windows each way.
pub const WINDOWS_ACROSS: i32 = 16;
/// The radiance of a window whose colour is white.
const WINDOW_RADIANCE: f32 = 3.2;

pub struct Surfaces {
    pub walls: [MaterialId; 5],
    pub roofs: [MaterialId; 3],
    pub street: MaterialId,
    pub pavement: Surface,
    pub lawn: Surface,
    pub foliage: Surface,
    pub iron: Surface,
    pub stone: Surface,
    pub copper: Surface,
    pub water: Surface,
    pub paints: [Surface; 4],
}

impl Surfaces {
    pub fn new(scene: &mut Scene) -> Self {
        let wall_image = scene.add_image(color_image(1024, |uv| wall_color(uv).extend(1.0)));
        let glow_image = scene.add_image(color_image(1024, |uv| wall_glow(uv).extend(1.0)));
        let street_image = scene.add_image(color_image(1024, |uv| street_color(uv).extend(1.0)));
        let textured = |mut material: Material, base_color: ImageId, emissive: Option<ImageId>| {
            material.textures.base_color = Some(base_color.into());
            material.textures.emissive = emissive.map(Into::into);
            material
        };
        let plasters = [
            vec3(0.62, 0.54, 0.42),
            vec3(0.66, 0.63, 0.58),
            vec3(0.55, 0.36, 0.25),
            vec3(0.6, 0.48, 0.27),
            vec3(0.4, 0.45, 0.48),
        ];
        let walls = plasters.map(|plaster| {
            let material = Material { emissive: Vec3::splat(WINDOW_RADIANCE), ..Material::new(plaster, 0.0, 0.85) };
            scene.add_material(textured(material, wall_image, Some(glow_image)))
        });
        let street = scene.add_material(textured(Material::new(Vec3::ONE, 0.0, 0.42), street_image, None));
        let mut plain = |color: Vec3, metallic: f32, roughness: f32| Surface {
            material: scene.add_material(Material::new(color, metallic, roughness)),
            repeat_metres: 1.0,
        };
        let tiles = [vec3(0.26, 0.1, 0.06), vec3(0.1, 0.1, 0.115), vec3(0.19, 0.11, 0.08)];
        let paints = [vec3(0.6, 0.6, 0.62), vec3(0.45, 0.04, 0.03), vec3(0.04, 0.1, 0.3), vec3(0.05, 0.05, 0.05)];
        Self {
            walls,
            street,
            roofs: tiles.map(|color| plain(color, 0.0, 0.7).material),
            pavement: plain(vec3(0.24, 0.23, 0.22), 0.0, 0.75),
            lawn: plain(vec3(0.06, 0.12, 0.035), 0.0, 1.0),
            foliage: plain(vec3(0.035, 0.085, 0.03), 0.0, 1.0),
            iron: plain(Vec3::splat(0.04), 0.0, 0.5),
            stone: plain(vec3(0.6, 0.55, 0.46), 0.0, 0.9),
            copper: plain(vec3(0.16, 0.38, 0.31), 0.0, 0.5),
            water: plain(vec3(0.004, 0.012, 0.02), 0.0, 0.14),
            paints: paints.map(|color| plain(color, 0.2, 0.3)),
        }
    }
}

/// The colour of the room behind a window, or None if it is dark. Rows count downward, as the image's do.
pub fn window_light(window: IVec2) -> Option<Vec3> {
    let IVec2 { x, y } = window.rem_euclid(IVec2::splat(WINDOWS_ACROSS));
    let mut random = Random::new(11, (y * WINDOWS_ACROSS + x) as u32);
    let [candle, bulb, tube] = [vec3(1.0, 0.45, 0.14), vec3(1.0, 0.62, 0.27), vec3(0.7, 0.8, 1.0)];
    let color = random.pick([candle, candle, bulb, bulb, bulb, bulb, bulb, tube]) * random.between(0.3, 1.0);
    (random.unit() < 0.4).then_some(color)
}

/// How far a place lies from the middle of its window, in the window's half-sides.
fn place_in_window(uv: Vec2) -> Vec2 {
    ((uv * WINDOWS_ACROSS as f32).fract() - 0.5) / vec2(0.2, 0.26)
}

/// 1 on the glass, and 0 on the bars between the panes and on the wall.
fn glass_at(uv: Vec2) -> f32 {
    let place = place_in_window(uv);
    f32::from(place.abs().max_element() < 1.0 && place.x.abs() > 0.08 && (place.y + 0.35).abs() > 0.06)
}

fn wall_color(uv: Vec2) -> Vec3 {
    let is_frame = place_in_window(uv).abs().max_element() < 1.2;
    let is_ledge = to_grid_line(uv * WINDOWS_ACROSS as f32).y < 0.02;
    let plaster = if is_frame { 1.0 } else { (0.62 + 0.25 * clouds(uv, 24, 5)) * if is_ledge { 0.7 } else { 1.0 } };
    Vec3::splat(plaster).lerp(vec3(0.03, 0.04, 0.06), glass_at(uv))
}

fn wall_glow(uv: Vec2) -> Vec3 {
    let light = window_light((uv * WINDOWS_ACROSS as f32).as_ivec2()).unwrap_or_default();
    light * glass_at(uv) * (0.45 + 0.55 * ramp(1.2, -0.8, place_in_window(uv).y))
}

/// The image covers one block, from the middle of one street to that of the next.
fn street_color(uv: Vec2) -> Vec3 {
    let from_middles = to_grid_line(uv) * BLOCK_PITCH;
    let (across, along) = (from_middles.min_element(), from_middles.max_element());
    let past_junction = along - 0.5 * STREET_WIDTH;
    let is_dash = across < 0.08 && past_junction > 6.0 && (along / 6.0).fract() < 0.5;
    let is_crossing = (1.0..4.0).contains(&past_junction) && (across + 0.25).fract() < 0.5;
    Vec3::splat(if is_dash || is_crossing { 0.55 } else { 0.05 + 0.05 * clouds(uv, 16, 6) })
}

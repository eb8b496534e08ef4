//! What rises from the iron, under the `fixtures` setting.

use super::plan::{FURNACE, POUR};
use crate::geometry::OrientedBox;
use crate::scene::paint::Billow;
use crate::scene::{Scene, Smoke};
use glam::{Quat, Vec3, vec3};

pub fn build(scene: &mut Scene) {
    let grid = Some(scene.add_grid(Billow::Plume.grid(3)));
    let mut add_plume = |foot: Vec3, size: Vec3, turn_radians: f32, density: f32| {
        let center = foot + 0.5 * size.y * Vec3::Y;
        let volume = OrientedBox { center, rotation: Quat::from_rotation_y(turn_radians), size };
        scene.smoke.push(Smoke { color: Vec3::splat(0.9), grid, is_fixture: true, ..Smoke::new(volume, density) });
    };
    add_plume(POUR, vec3(4.5, 8.0, 4.5), 0.0, 3.5);
    add_plume(FURNACE + vec3(0.0, 0.5, 6.4), vec3(6.0, 10.0, 6.0), 2.0, 3.0);
    add_plume(vec3(1.9, 0.6, 4.0), vec3(2.0, 3.0, 2.0), 4.0, 6.0);
}

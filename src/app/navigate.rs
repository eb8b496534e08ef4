//! The fly and orbit cameras.

use crate::geometry::Projection;
use crate::overlay::Gestures;
use crate::scene::Camera;
use glam::{Quat, Vec3};

/// Dragging across the picture's height turns this far.
const RADIANS_PER_HEIGHT: f32 = 2.5;
/// The view stops just short of straight up and down, where turning would lose its meaning.
const STEEPEST_RADIANS: f32 = 1.565;

/// `scene_metres` sets the pace, so that a teapot and a city both take a few seconds to cross.
pub fn moved(camera: Camera, gestures: &Gestures, orbits: bool, scene_metres: f32, seconds: f32) -> Camera {
    let up = camera.up.normalize_or(Vec3::Y).map(f32::round).normalize_or(Vec3::Y);
    let (mut distance, before) = (camera.position.distance(camera.look_at), camera.view(glam::UVec2::ONE));
    let elevation = before.forward.dot(up).clamp(-1.0, 1.0).asin();
    let pitch =
        (elevation - RADIANS_PER_HEIGHT * gestures.turn.y).clamp(-STEEPEST_RADIANS, STEEPEST_RADIANS) - elevation;
    let turn =
        Quat::from_axis_angle(up, -RADIANS_PER_HEIGHT * gestures.turn.x) * Quat::from_axis_angle(before.right, pitch);
    let (forward, right) = (turn * before.forward, turn * before.right);

    let mut projection = camera.projection;
    let mut shift =
        0.1 * scene_metres * seconds * (gestures.fly.x * right + gestures.fly.y * up + gestures.fly.z * forward);
    let picture_height = 2.0 * before.half_extent.y * if before.orthographic { 1.0 } else { distance };
    shift += picture_height * (gestures.slide.y * right.cross(forward) - gestures.slide.x * right);
    match &mut projection {
        Projection::Orthographic { height } => *height *= (-gestures.zoom).exp(),
        _ if orbits => distance = (distance * (-gestures.zoom).exp()).max(camera.near),
        _ => shift += 0.15 * scene_metres * gestures.zoom * forward,
    }
    let position = shift + if orbits { camera.look_at - distance * forward } else { camera.position };
    let moved = Camera { position, look_at: position + distance * forward, up, projection, ..camera };
    if moved.check().is_ok() { moved } else { camera }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::Vec2;

    const TURN: Gestures = Gestures { turn: Vec2::new(0.2, 0.1), slide: Vec2::ZERO, zoom: 0.0, fly: Vec3::ZERO };

    #[test]
    fn flying_turns_on_the_spot_and_orbiting_keeps_its_target() {
        let camera = Camera::looking(Vec3::new(0.0, 1.0, 5.0), Vec3::Y);
        let (flown, orbited) = (moved(camera, &TURN, false, 10.0, 0.0), moved(camera, &TURN, true, 10.0, 0.0));
        assert_eq!(flown.position, camera.position);
        assert!(flown.look_at.x > 1.0 && flown.look_at.y < 0.0, "dragging right and down looks right and down");
        assert!(orbited.look_at.abs_diff_eq(camera.look_at, 1e-5) && orbited.position.x < -1.0);
    }

    #[test]
    fn a_camera_looking_straight_down_can_be_turned() {
        let camera = Camera::looking(5.0 * Vec3::Y, Vec3::ZERO);
        let raised = moved(camera, &Gestures { turn: -TURN.turn, ..TURN }, false, 10.0, 0.0);
        assert!(raised.look_at.with_y(0.0).length() > 1.0);
    }
}

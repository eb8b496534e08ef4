//! The fly, orbit and walking cameras.

use super::Workbench;
use crate::geometry::{Aabb, Projection};
use crate::scene::solids::Solids;
use crate::scene::{Camera, Scene};
use crate::visibility::queries::Walker;
use glam::{Quat, Vec2, Vec3};

const MIN_ORBIT_METRES: f32 = 1e-3;
const WALKING_METRES_PER_SECOND: f32 = 2.5;
/// Dragging across the picture's height turns this far.
const RADIANS_PER_HEIGHT: f32 = 2.5;
/// The view stops just short of straight up and down, where turning would lose its meaning.
const STEEPEST_RADIANS: f32 = 1.565;

/// Input that no panel took, for the camera.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gestures {
    /// In heights of the picture, rightward and downward.
    pub turn: Vec2,
    pub slide: Vec2,
    /// The natural logarithm of the magnification.
    pub zoom: f32,
    /// Right, up and forward, each 1 at walking pace.
    pub fly: Vec3,
}

/// The point that stays in place while the camera turns.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pivot {
    Eye,
    /// The point that the camera looks at, which it then orbits.
    Target,
}

/// The camera to return to. None is the scene's own.
pub(super) struct WayBack(pub Option<Camera>);

impl Workbench {
    /// Moves the camera as it was asked to over some seconds.
    pub fn steer(&mut self, gestures: &Gestures, seconds: f32) {
        let settings = self.settings();
        if settings.walk {
            self.walk(gestures, seconds);
        } else if *gestures != Gestures::default() {
            let camera = self.movable_camera();
            let scene_metres = self.metres_around(&camera);
            let pivot = if settings.orbit_camera { Pivot::Target } else { Pivot::Eye };
            self.look(moved(camera, gestures, pivot, scene_metres, seconds));
        }
    }

    /// How large the scene is for this camera. Near a terrain it is smaller, so that one can fly along a street.
    fn metres_around(&self, camera: &Camera) -> f32 {
        let bounds = self.renderer.live_scene().bounds();
        let diagonal_metres = if bounds.is_valid() { bounds.size().length() } else { 10.0 };
        let ground = self.renderer.scene().ground_height_at(camera.position);
        let near_ground = ground.map_or(f32::INFINITY, |ground| 100.0 + 20.0 * (camera.position.y - ground).abs());
        diagonal_metres.min(camera.far - camera.near).min(near_ground)
    }

    /// Runs even without input, since a walker may be falling.
    fn walk(&mut self, gestures: &Gestures, seconds: f32) {
        let camera = self.movable_camera();
        let turned = moved(camera, &Gestures { turn: gestures.turn, ..Default::default() }, Pivot::Eye, 0.0, 0.0);
        let ahead = (turned.look_at - turned.position).with_y(0.0).normalize_or_zero();
        let direction = gestures.fly.z * ahead + gestures.fly.x * ahead.cross(Vec3::Y);
        let wanted_shift = WALKING_METRES_PER_SECOND * seconds * direction;
        let Solids { objects, terrain } = self.renderer.solids();
        let reached = self.walker.step_with_terrain(objects, terrain, camera.position, wanted_shift, seconds);
        let shift = reached - camera.position;
        // Even a turn by nothing rounds the camera's numbers, and a walker at rest should not drift.
        let turned = if gestures.turn == Vec2::ZERO { camera } else { turned };
        self.look(Camera { position: turned.position + shift, look_at: turned.look_at + shift, ..turned });
    }

    /// Back to the view that the scene opened with, and to its tour. From a frozen view, back into that, unfrozen.
    pub fn reset_camera(&mut self) {
        match self.way_back.take().filter(|_| self.settings().freeze) {
            Some(WayBack(camera)) => {
                self.change_settings(|settings| settings.freeze = false);
                self.renderer.set_camera(camera);
            }
            None => self.renderer.set_camera(self.home_camera),
        }
    }

    pub fn go_inside(&mut self) {
        self.look(inside(self.movable_camera(), self.renderer.scene(), self.renderer.live_scene().bounds()));
    }

    /// Keeps the direction of view, and comes near enough for a box to fill about half of the picture.
    pub fn go_to(&mut self, bounds: Aabb) {
        let camera = self.movable_camera();
        let view = self.renderer.view(self.size);
        let radius = (0.5 * bounds.size().length()).max(4.0 * view.near.abs());
        let distance = if view.orthographic {
            camera.position.distance(camera.look_at)
        } else {
            1.5 * radius / view.half_extent.y
        };
        self.look(Camera { position: bounds.center() - distance * view.forward, look_at: bounds.center(), ..camera });
    }

    /// Freezes the view, unless it is frozen, and goes to where the near part of its frustum can be seen from the side.
    pub fn look_from_outside(&mut self) {
        // A scene can also open frozen.
        self.way_back.get_or_insert(WayBack(self.renderer.own_camera()));
        self.change_settings(|settings| settings.freeze = true);
        let frozen = self.renderer.culling_view(self.size);
        let camera = self.movable_camera();
        let seen_metres = self.renderer.solids().pick(&frozen.ray_at(Vec2::ZERO)).map(|hit| frozen.depth_of(hit.point));
        let depth = 1.6 * seen_metres.unwrap_or_else(|| camera.position.distance(camera.look_at));
        let width = 2.0 * frozen.half_extent.x * if frozen.orthographic { 1.0 } else { depth };
        let look_at = frozen.eye + 0.5 * depth * frozen.forward;
        let distance = 1.3 * depth.max(width);
        let position = look_at + distance * (0.75 * frozen.right + 0.55 * frozen.up - 0.35 * frozen.forward);
        let far = if camera.has_automatic_far() { camera.far } else { camera.far.max(4.0 * distance) };
        self.look(Camera { position, look_at, far, ..camera });
    }

    /// Leaves any tour, and stays where it has got to.
    pub fn stop_tour(&mut self) {
        if self.renderer.is_on_tour() {
            self.look(self.movable_camera());
        }
    }

    fn movable_camera(&self) -> Camera {
        self.renderer.scene().movable_lens(self.renderer.camera())
    }

    pub fn look(&mut self, camera: Camera) {
        if camera.check().is_ok() {
            self.renderer.set_camera(Some(camera));
        }
    }
}

/// The camera, moved into the scene's bounds. With a terrain, it goes in among what stands on that, and stays above ground.
pub(super) fn inside(camera: Camera, scene: &Scene, bounds: Aabb) -> Camera {
    let on_terrain = scene.terrain.as_ref().map(|_| scene.bounds_without_terrain()).filter(Aabb::is_valid);
    let camera = camera.moved_inside(on_terrain.unwrap_or(bounds));
    let raised = |point: Vec3| {
        scene.ground_height_at(point).map_or(point, |ground| point.with_y(point.y.max(ground + Walker::EYE_HEIGHT)))
    };
    Camera { position: raised(camera.position), look_at: raised(camera.look_at), ..camera }
}

/// `scene_metres` sets the pace, so that a teapot and a city both take a few seconds to cross.
fn moved(camera: Camera, gestures: &Gestures, pivot: Pivot, scene_metres: f32, seconds: f32) -> Camera {
    let orbits = pivot == Pivot::Target;
    // Rounding takes the tilt out of a model's camera, so that turning keeps the horizon level.
    let up = camera.up.normalize_or(Vec3::Y).map(f32::round).normalize_or(Vec3::Y);
    let mut distance = camera.position.distance(camera.look_at);
    let before = camera.view(glam::UVec2::ONE);
    let elevation = before.forward.dot(up).clamp(-1.0, 1.0).asin();
    let pitch =
        (elevation - RADIANS_PER_HEIGHT * gestures.turn.y).clamp(-STEEPEST_RADIANS, STEEPEST_RADIANS) - elevation;
    let turn =
        Quat::from_axis_angle(up, -RADIANS_PER_HEIGHT * gestures.turn.x) * Quat::from_axis_angle(before.right, pitch);
    let forward = turn * before.forward;
    let right = turn * before.right;

    let mut projection = camera.projection;
    let mut shift =
        0.1 * scene_metres * seconds * (gestures.fly.x * right + gestures.fly.y * up + gestures.fly.z * forward);
    let picture_height = 2.0 * before.half_extent.y * if before.orthographic { 1.0 } else { distance };
    shift += picture_height * (gestures.slide.y * right.cross(forward) - gestures.slide.x * right);
    match &mut projection {
        Projection::Orthographic { height } => *height *= (-gestures.zoom).exp(),
        _ if orbits => {
            let closest = if camera.has_automatic_near() { MIN_ORBIT_METRES.min(camera.near) } else { camera.near };
            distance = (distance * (-gestures.zoom).exp()).max(closest);
        }
        _ => shift += 0.15 * scene_metres * gestures.zoom * forward,
    }
    let position = shift + if orbits { camera.look_at - distance * forward } else { camera.position };
    let moved = Camera { position, look_at: position + distance * forward, up, projection, ..camera };
    if moved.check().is_ok() { moved } else { camera }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TURN: Gestures = Gestures { turn: Vec2::new(0.2, 0.1), slide: Vec2::ZERO, zoom: 0.0, fly: Vec3::ZERO };

    #[test]
    fn flying_turns_on_the_spot_and_orbiting_keeps_its_target() {
        let camera = Camera::looking(Vec3::new(0.0, 1.0, 5.0), Vec3::Y);
        let flown = moved(camera, &TURN, Pivot::Eye, 10.0, 0.0);
        let orbited = moved(camera, &TURN, Pivot::Target, 10.0, 0.0);
        assert_eq!(flown.position, camera.position);
        assert!(flown.look_at.x > 1.0 && flown.look_at.y < 0.0, "dragging right and down looks right and down");
        assert!(orbited.look_at.abs_diff_eq(camera.look_at, 1e-5) && orbited.position.x < -1.0);
    }

    #[test]
    fn over_a_terrain_the_way_inside_leads_among_the_objects_and_never_underground() {
        let mut scene = crate::catalog::scene("foundry").unwrap();
        let built = scene.bounds();
        let level = crate::spatial::HeightMap::new(glam::UVec2::splat(2), vec![0; 4]).unwrap();
        scene.terrain = Some(crate::scene::Terrain::new(level, Vec2::splat(9000.0), [built.center().y; 2]));
        let eye = inside(scene.camera, &scene, scene.bounds()).position;
        assert!(built.contains(&Aabb::at(eye)) && eye.y > built.center().y, "{eye}");
    }

    #[test]
    fn a_camera_looking_straight_down_can_be_turned() {
        let camera = Camera::looking(5.0 * Vec3::Y, Vec3::ZERO);
        let raised = moved(camera, &Gestures { turn: -TURN.turn, ..TURN }, Pivot::Eye, 10.0, 0.0);
        assert!(raised.look_at.with_y(0.0).length() > 1.0);
    }
}

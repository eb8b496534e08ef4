//! What each kind of lamp becomes under the `fixtures` setting.

use crate::scene::fixture::{Fixture, FixtureId};
use crate::scene::{LightKind, LightProfile, Scene};
use glam::{Vec2, Vec3, vec2};

pub fn moon(scene: &mut Scene) -> FixtureId {
    scene.add_fixture(Fixture { angle_degrees: 0.53, visible: true, ..Fixture::default() })
}

/// For a lamp that some object depicts already.
pub fn sphere(scene: &mut Scene, radius: f32) -> FixtureId {
    scene.add_fixture(Fixture { radius, ..Fixture::default() })
}

/// A caged bulb, which throws most of its light down and outward, and leaves scallops on its wall.
pub fn wall_lamp(scene: &mut Scene) -> FixtureId {
    let vertical_degrees = [0.0, 25.0, 50.0, 60.0, 70.0, 90.0, 110.0, 130.0, 150.0, 180.0];
    let candela = [55.0, 70.0, 100.0, 85.0, 35.0, 22.0, 30.0, 45.0, 12.0, 0.0];
    let profile = LightProfile::new(&vertical_degrees, &[0.0], &candela).ok().map(|profile| scene.add_profile(profile));
    scene.add_fixture(Fixture { radius: 0.11, profile, extra_stops: 1.0, ..Fixture::default() })
}

/// The underside of a glowing strip that hangs this far above the plain lamp.
pub fn strip(scene: &mut Scene, metres_above: f32) -> FixtureId {
    scene.add_fixture(facing_down(vec2(0.06, 1.2), metres_above))
}

pub fn ceiling_panel(scene: &mut Scene, metres_above: f32) -> FixtureId {
    scene.add_fixture(Fixture { visible: true, ..facing_down(vec2(1.2, 0.6), metres_above) })
}

fn facing_down(size: Vec2, metres_above: f32) -> Fixture {
    Fixture {
        kind: Some(LightKind::Rect { size }),
        offset: metres_above * Vec3::Y,
        extra_stops: 1.0,
        ..Fixture::default()
    }
}

//! The finer form that the `fixtures` setting gives to the lamps of built-in scenes.
//!
//! A scene keeps its plain lamps, so that its picture without the setting, and its saved overrides, stay as they are.

use super::{Light, LightKind, ProfileId, Scene};
use glam::Vec3;

/// Names a fixture within its scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FixtureId(u8);

/// What a lamp becomes. It also gets a shadow.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Fixture {
    /// None keeps the lamp's own. A fixture cannot make a light directional, nor a directional light anything else.
    pub kind: Option<LightKind>,
    /// From the plain lamp, which often stands clear of the object that depicts it.
    pub offset: Vec3,
    pub radius: f32,
    pub angle_degrees: f32,
    pub profile: Option<ProfileId>,
    /// The intensity rises by this many stops, where less of the light goes to the sides.
    pub extra_stops: f32,
    pub visible: bool,
}

impl Scene {
    pub(crate) fn add_fixture(&mut self, fixture: Fixture) -> FixtureId {
        self.fixtures.push(fixture);
        FixtureId(u8::try_from(self.fixtures.len() - 1).expect("a built-in scene has few kinds of lamp"))
    }

    /// The light in its fixture, if it has one and the settings ask for those.
    pub(crate) fn fitted(&self, light: &Light) -> Light {
        let id = light.fixture.filter(|_| self.settings.fixtures);
        let Some(fixture) = id.and_then(|FixtureId(index)| self.fixtures.get(usize::from(index))) else {
            return *light;
        };
        Light {
            kind: fixture.kind.filter(|_| light.kind != LightKind::Directional).unwrap_or(light.kind),
            position: light.position + fixture.offset,
            intensity: light.intensity * fixture.extra_stops.exp2(),
            radius: fixture.radius,
            angle_degrees: fixture.angle_degrees,
            profile: fixture.profile,
            visible: fixture.visible || light.visible,
            ..*light
        }
    }
}

//! Reads what benches/versus.rs wrote.

use bevy::prelude::*;
use serde_json::Value;
use std::f32::consts::PI;
use std::path::{Path, PathBuf};

pub struct Export {
    pub folder: PathBuf,
    pub json: Value,
}

pub fn number(value: &Value) -> f32 {
    value.as_f64().unwrap() as f32
}

pub fn numbers<const N: usize>(value: &Value) -> [f32; N] {
    std::array::from_fn(|i| number(&value[i]))
}

impl Export {
    pub fn read(folder: &Path) -> Self {
        Self {
            folder: folder.into(),
            json: serde_json::from_slice(&std::fs::read(folder.join("scene.json")).unwrap()).unwrap(),
        }
    }

    pub fn list(&self, name: &str) -> &[Value] {
        self.json[name].as_array().unwrap()
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.folder.join(name)).unwrap()
    }

    pub fn size(&self) -> UVec2 {
        Vec2::from(numbers(&self.json["size"])).as_uvec2()
    }

    pub fn camera(&self) -> (PerspectiveProjection, Transform) {
        let (camera, size) = (&self.json["camera"], self.size().as_vec2());
        let (fov, near, far) = (number(&camera["fov_y"]).to_radians(), number(&camera["near"]), number(&camera["far"]));
        let place = Transform::from_translation(numbers(&camera["position"]).into());
        let lens = PerspectiveProjection {
            fov,
            near,
            far,
            aspect_ratio: size.x / size.y,
            near_clip_plane: vec4(0.0, 0.0, -1.0, -near),
        };
        (lens, place.looking_at(numbers(&camera["look_at"]).into(), Vec3::Y))
    }

    /// In the order of the export.
    pub fn spawn_lights(&self, world: &mut World) -> Vec<Entity> {
        let spawn = |light: &Value| {
            let place = Transform::from_translation(numbers(&light["position"]).into())
                .looking_to(Vec3::from(numbers(&light["direction"])), Vec3::X);
            // Bevy's lumens are those of a whole sphere, for a spot light too.
            let ([red, green, blue], intensity) = (numbers(&light["color"]), 4.0 * PI * number(&light["candela"]));
            let (color, range) = (Color::linear_rgb(red, green, blue), number(&light["range"]));
            let mut entity = world.spawn((place, GlobalTransform::from(place)));
            match light["cone"].is_array().then(|| numbers(&light["cone"]).map(f32::to_radians)) {
                Some([inner_angle, outer_angle]) => {
                    entity.insert(SpotLight { color, intensity, range, inner_angle, outer_angle, ..default() })
                }
                None => entity.insert(PointLight { color, intensity, range, ..default() }),
            };
            entity.id()
        };
        self.list("lights").iter().map(spawn).collect()
    }
}

//! The white furnace: in light that is the same from every direction, a white surface shows just that light, whatever
//! its roughness. A NaN in one prefiltered level shows as a dark ball.

use crate::geometry::OrientedBox;
use crate::scene::{Environment, Material, Object, Panorama, Probe, Scene};
use crate::selftest::check::{Check, Limit, Unit, WorstError};
use crate::selftest::rig::{NoFigure, Rig, require};
use crate::selftest::scenes::{Shelf, ball, empty_scene};
use glam::{Affine3A, Quat, UVec2, Vec3, vec3};

pub const COLOR: Check = Check {
    name: "furnace.color",
    measures: "worst gain or loss of light at any roughness",
    unit: Unit::Percent,
    // Light passes through at most five textures of half floats, and each may lose 0.1% when it is written and again
    // when it is filtered. Coarse filter weights do no harm, because all texels are equal.
    limit: Limit::AtMost(1.5),
    measure: |rig| Ok(errors_in(rig, [furnace()])?.percent()),
};

pub const MAP: Check = Check { name: "furnace.map", measure: under_maps, ..COLOR };

pub const PROBE: Check = Check { name: "furnace.probe", measure: in_a_probe, ..COLOR };

const RADIANCE: Vec3 = vec3(0.7, 0.45, 1.3);
/// A cube map's last level is the 2nd, 3rd, 4th or 5th. This is a multiple of them all, so the steps meet every level.
const BLUR_STEPS: u32 = 60;
const SHELF: Shelf = Shelf { cells: UVec2::new(16, 12) };
const PIXELS_PER_BALL: u32 = 10;

/// Each size of cube map has its own roughness at each level, and so its own rounding.
fn under_maps(rig: &mut Rig) -> Result<f64, NoFigure> {
    let mut scenes = Vec::new();
    for cube_side in [64, 128, 256] {
        let size = UVec2::new(4 * cube_side, 2);
        let mut scene = furnace();
        scene.environment.color = Vec3::ONE;
        scene.environment.map = Some(Panorama::new(size, vec![RADIANCE; size.element_product() as usize])?);
        scenes.push(scene);
    }
    Ok(errors_in(rig, scenes)?.percent())
}

/// The probe sees the sky and the balls, which are as bright as the sky.
fn in_a_probe(rig: &mut Rig) -> Result<f64, NoFigure> {
    let mut scene = furnace();
    let volume = OrientedBox { center: 2.0 * Vec3::Z, rotation: Quat::from_rotation_y(0.3), size: Vec3::splat(16.0) };
    scene.probes.push(Probe::new(volume));
    scene.settings.probe_resolution = 32;
    Ok(errors_in(rig, [scene])?.percent())
}

fn furnace() -> Scene {
    let mut scene = empty_scene(SHELF.camera());
    scene.environment = Environment { background: false, ..Environment::uniform(RADIANCE) };
    let mesh = scene.add_mesh(ball());
    for metallic in [0.0, 0.5, 1.0] {
        for step in 0..=BLUR_STEPS {
            // The inverse of `blur` in lib/ambient.wgsl.
            let roughness = 1.0 - ((BLUR_STEPS - step) as f32 / BLUR_STEPS as f32).sqrt();
            let material = scene.add_material(Material::new(Vec3::ONE, metallic, roughness));
            let center = SHELF.center_of(scene.objects.len() as u32);
            scene.objects.push(Object::new(mesh, material, Affine3A::from_translation(center)));
        }
    }
    scene
}

fn errors_in(rig: &mut Rig, scenes: impl IntoIterator<Item = Scene>) -> Result<WorstError, NoFigure> {
    let mut worst = WorstError::default();
    for scene in scenes {
        let frame = rig.draw(scene, PIXELS_PER_BALL * SHELF.cells)?;
        require((0.6..0.8).contains(&frame.coverage()), "the balls were not drawn")?;
        for texel in &frame.radiance {
            let share_of_light = texel.truncate() / RADIANCE;
            worst.include((share_of_light - texel.w).abs().max_element());
        }
    }
    Ok(worst)
}

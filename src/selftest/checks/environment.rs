//! Light from an environment map comes from the right direction, which a furnace cannot show.
//!
//! The sky's colour is `0.5 + 0.4 * direction`. A mirror shows that as it is. The cosine-weighted mean of a direction
//! is 2/3 of the normal, so a white surface of roughness 1 shows `0.5 + 0.4 * 2/3 * normal`.

use crate::scene::{Environment, Material, Panorama, Shape};
use crate::selftest::check::{Check, Limit, Unit, WorstError};
use crate::selftest::rig::{NoFigure, Rig};
use crate::selftest::scenes::{Shelf, add_object, empty_scene};
use glam::{Affine3A, UVec2, Vec3};

pub const DIRECTIONS: Check = Check {
    name: "environment.directions",
    measures: "worst error in a mirror and a rough ball, as a share of white",
    unit: Unit::Percent,
    // Prefiltering sums the sky in patches, and the ball is made of triangles. That error is the same on every
    // adapter, and under 1%. Half floats add up to 0.6%. A face that is turned or misplaced gives 20% or more.
    limit: Limit::AtMost(2.0),
    measure,
};

const SHELF: Shelf = Shelf { cells: UVec2::ONE };
/// Nearer to the outline, the flat triangles' normals differ too much from a sphere's.
const MIN_NORMAL_Z: f32 = 0.4;

fn sky_color(direction: Vec3) -> Vec3 {
    0.5 + 0.4 * direction
}

fn measure(rig: &mut Rig) -> Result<f64, NoFigure> {
    let mut worst = WorstError::default();
    for is_mirror in [true, false] {
        let mut scene = empty_scene(SHELF.camera());
        scene.environment = Environment::from_map(Panorama::from_directions(64, sky_color));
        let white_metal = Material::new(Vec3::ONE, 1.0, if is_mirror { 0.0 } else { 1.0 });
        add_object(&mut scene, Shape::Sphere.mesh(), white_metal, Affine3A::IDENTITY);

        let frame = rig.draw(scene, UVec2::splat(64))?;
        for pixel in frame.pixels() {
            let across = 2.0 * frame.ray_at(pixel.center).origin().truncate();
            let normal = across.extend((1.0 - across.length_squared()).max(0.0).sqrt());
            if normal.z >= MIN_NORMAL_Z {
                let mean_direction = if is_mirror { Vec3::NEG_Z.reflect(normal) } else { 2.0 / 3.0 * normal };
                worst.include((pixel.radiance.truncate() - sky_color(mean_direction)).abs().max_element());
            }
        }
    }
    Ok(worst.percent())
}

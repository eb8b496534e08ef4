//! Temporal anti-aliasing gives each pixel on an edge the share of it that is covered, at rest and in motion.

use crate::capture::Offscreen;
use crate::scene::{Material, Motion, Shape};
use crate::selftest::check::{Check, Limit, Unit, WorstError};
use crate::selftest::rig::{NoFigure, Rig};
use crate::selftest::scenes::{add_object, empty_scene, orthographic, placed};
use glam::{UVec2, Vec3, Vec4};

pub const EDGES: Check = Check {
    name: "taa.edges",
    measures: "worst error in the coverage of an edge",
    unit: Unit::Percent,
    // Seventeen samples find a coverage to within a tenth. In motion the history is filtered, which blurs the edge a little.
    limit: Limit::AtMost(25.0),
    measure,
};

/// A pixel is a metre wide.
const SIDE: u32 = 32;
/// The square's right edge ends at x = 2.4, which is 0.4 of the way through a pixel.
const EDGE_COLUMN: u32 = SIDE / 2 + 2;
const EDGE_COVERAGE: f32 = 0.4;
const FRAME_COUNT: u32 = 24;
const SECONDS_PER_FRAME: f64 = 0.01;

fn measure(rig: &mut Rig) -> Result<f64, NoFigure> {
    let size = UVec2::splat(SIDE);
    let mut scene = empty_scene(orthographic(10.0 * Vec3::Y, Vec3::ZERO, SIDE as f32));
    scene.settings.taa = true;
    scene.environment.background = false;
    // So wide an orbit is a straight line. At time 0 the square lies in its place, and comes along +X at a pixel a frame.
    const RADIUS: f32 = 1000.0;
    let center = Vec3::new(2.4 - 30.0, 0.0, RADIUS);
    add_object(&mut scene, Shape::Plane.mesh(), Material::default(), placed(center, Vec3::splat(60.0)));
    let period = std::f32::consts::TAU * RADIUS * SECONDS_PER_FRAME as f32;
    scene.objects[0].motion = Some(Motion::orbit(RADIUS, period, -90.0));

    let mut worst = WorstError::default();
    let mut include = |radiance: &[Vec4]| {
        let coverage = |column: u32| radiance[(SIDE / 2 * SIDE + column) as usize].w;
        for (column, expected) in (EDGE_COLUMN - 1..).zip([1.0, EDGE_COVERAGE, 0.0]) {
            worst.include((coverage(column) - expected).abs());
        }
    };
    include(&rig.draw(scene, size)?.radiance);

    let target = Offscreen::new(rig.gpu(), size)?;
    for frames_left in (0..FRAME_COUNT).rev() {
        rig.renderer.set_time(-f64::from(frames_left) * SECONDS_PER_FRAME);
        rig.renderer.render(target.texture())?;
    }
    include(&rig.renderer.read_radiance()?.1);
    Ok(worst.percent())
}

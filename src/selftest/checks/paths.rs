//! The path tracer passes a white furnace: white balls that light one another vanish in uniform light.

use crate::scene::{Environment, Material, ViewMode};
use crate::selftest::check::{Check, Limit, Unit};
use crate::selftest::rig::{NoFigure, Rig, require};
use crate::selftest::scenes::{Shelf, add_object, ball, empty_scene, placed};
use glam::{UVec2, Vec3};

pub const FURNACE: Check = Check {
    name: "path.furnace",
    measures: "gain or loss of light over all bounces",
    unit: Unit::Percent,
    // The noise of these paths is 0.3%, and the table of albedos is good to 0.5%.
    limit: Limit::AtMost(1.5),
    measure,
};

fn measure(rig: &mut Rig) -> Result<f64, NoFigure> {
    let shelf = Shelf { cells: UVec2::splat(2) };
    let mut scene = empty_scene(shelf.camera());
    scene.environment = Environment { background: false, ..Environment::uniform(Vec3::ONE) };
    scene.settings.view = ViewMode::PathTraced;
    scene.settings.path_samples = 32;
    for (cell, (metallic, roughness)) in (0..).zip([(0.0, 1.0), (0.0, 0.2), (1.0, 0.8), (1.0, 0.1)]) {
        add_object(
            &mut scene,
            ball(),
            Material::new(Vec3::ONE, metallic, roughness),
            placed(shelf.center_of(cell), Vec3::ONE),
        );
    }
    let frame = rig.draw(scene, UVec2::splat(32))?;
    require(frame.coverage() > 0.5, "the paths meet too little")?;
    let mean_radiance = frame.radiance.iter().map(|texel| texel.y).sum::<f32>() / frame.radiance.len() as f32;
    Ok(100.0 * f64::from(mean_radiance / frame.coverage() - 1.0).abs())
}

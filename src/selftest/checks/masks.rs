//! An alpha mask keeps the share of a surface that is solid, from near and far, with MSAA and without.

use crate::scene::{AlphaMode, Image, Material, Scene, Shape};
use crate::selftest::check::{Check, Limit, Unit, WorstError};
use crate::selftest::rig::{NoFigure, Rig};
use crate::selftest::scenes::{add_object, empty_scene, orthographic};
use glam::{Affine3A, Quat, UVec2, Vec3};

pub const COVERAGE: Check = Check {
    name: "mask.coverage",
    measures: "worst error in the share of the picture that a fence covers",
    unit: Unit::Percent,
    // The picture's edges cut through stripes, and samples fall on them by chance. Each is worth up to 0.5%. Other
    // sample positions or mip levels only give another draw of that chance.
    limit: Limit::AtMost(3.0),
    measure,
};

const SIZE: UVec2 = UVec2::splat(128);
const FENCE_METRES: f32 = 8.0;
const IMAGE_SIDE: u32 = 256;
/// Three texels of every eight are solid.
const SOLID_SHARE: f32 = 3.0 / 8.0;

fn measure(rig: &mut Rig) -> Result<f64, NoFigure> {
    let mut worst = WorstError::default();
    // A texel is two pixels wide, and then less than one.
    for view_metres in [2.0, 5.5] {
        for samples in [1, 4] {
            let mut scene = fence(view_metres);
            scene.settings.msaa = samples;
            worst.include((rig.draw(scene, SIZE)?.coverage() - SOLID_SHARE).abs());
        }
    }
    Ok(worst.percent())
}

/// It fills the view, and is turned so that its stripes do not line up with the pixels.
fn fence(view_metres: f32) -> Scene {
    let mut scene = empty_scene(orthographic(10.0 * Vec3::Y, Vec3::ZERO, view_metres));
    scene.environment.background = false;
    let stripes = Image::from_fn(UVec2::splat(IMAGE_SIDE), |at| [255, 255, 255, if at.x % 8 < 3 { 255 } else { 0 }]);
    let mut material = Material { alpha_mode: AlphaMode::Mask(0.5), double_sided: true, ..Material::default() };
    material.textures.base_color = Some(scene.add_image(stripes).into());
    let world_from_mesh =
        Affine3A::from_quat(Quat::from_rotation_y(0.4)) * Affine3A::from_scale(Vec3::splat(FENCE_METRES));
    add_object(&mut scene, Shape::Plane.mesh(), material, world_from_mesh);
    scene
}

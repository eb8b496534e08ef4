//! An unlit texture comes out as the bytes that went in: it is decoded from sRGB, and the picture is encoded again.

use crate::scene::{Image, Material, MaterialTextures, Tonemap};
use crate::selftest::check::{Check, Limit, Unit, WorstError};
use crate::selftest::rig::{NoFigure, Rig};
use crate::selftest::scenes::{add_floor, empty_scene, orthographic};
use glam::{UVec2, Vec3};

pub const ROUND_TRIP: Check = Check {
    name: "texture.color",
    measures: "worst error in an unlit texture's radiance or final colour",
    unit: Unit::Percent,
    // Decoding sRGB may be off by half a step, which is 0.45% of white at the bright end. The picture may round to the
    // next step, which is 0.4%.
    limit: Limit::AtMost(1.0),
    measure,
};

const COLORS: [[u8; 4]; 3] = [[10, 64, 128, 255], [200, 30, 90, 255], [128, 250, 0, 255]];

fn linear_from_srgb(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

fn measure(rig: &mut Rig) -> Result<f64, NoFigure> {
    let mut worst = WorstError::default();
    for color in COLORS {
        let mut scene = empty_scene(orthographic(Vec3::Y, Vec3::ZERO, 1.0));
        scene.settings.tonemap = Tonemap::None;
        scene.settings.dither = false;
        let image = scene.add_image(Image::new(UVec2::splat(4), vec![color; 16])?);
        let textures = MaterialTextures { base_color: Some(image.into()), ..MaterialTextures::default() };
        add_floor(&mut scene, Material { unlit: true, textures, ..Material::new(Vec3::ONE, 0.0, 1.0) }, 2.0);

        let frame = rig.draw(scene, UVec2::splat(8))?;
        for (radiance, shown) in frame.radiance.iter().zip(frame.picture.pixels()) {
            for channel in 0..3 {
                let encoded = f32::from(color[channel]) / 255.0;
                worst.include((radiance[channel] - linear_from_srgb(encoded)).abs());
                worst.include((f32::from(shown[channel]) / 255.0 - encoded).abs());
            }
        }
    }
    Ok(worst.percent())
}

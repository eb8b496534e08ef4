//! What stands in for a texture that cannot be read.

use crate::scene::{Image, ImageId, MaterialTextures, Scene, Texture};
use glam::UVec2;

// Positions among a material's slots.
pub const BASE_COLOR: usize = 0;
const METALLIC_ROUGHNESS: usize = 1;
const EMISSIVE: usize = 4;
const SPECULAR_COLOR: usize = 6;

/// Adds each stand-in to the scene when it is first needed.
#[derive(Default)]
pub struct Placeholders([Option<ImageId>; MaterialTextures::SLOT_COUNT]);

impl Placeholders {
    /// The base colour gets a checker, which shows what is wrong. Other slots get whatever does least harm, which for
    /// most is no texture; but the factors beside some are meant to be scaled down by one.
    pub fn for_slot(&mut self, slot: usize, is_glossy: bool, scene: &mut Scene) -> Option<Texture> {
        const ROUGH_DIELECTRIC: [u8; 4] = [255, 204, 0, 255];
        const GLOSSY_DIELECTRIC: [u8; 4] = [56, 56, 56, 51];
        let plain = |pixel| Image::from_fn(UVec2::ONE, |_| pixel);
        let image: &dyn Fn() -> Image = match slot {
            BASE_COLOR => &checker,
            METALLIC_ROUGHNESS => &|| plain(ROUGH_DIELECTRIC),
            EMISSIVE => &|| plain([0, 0, 0, 255]),
            SPECULAR_COLOR if is_glossy => &|| plain(GLOSSY_DIELECTRIC),
            _ => return None,
        };
        Some((*self.0[slot].get_or_insert_with(|| scene.add_image(image()))).into())
    }
}

fn checker() -> Image {
    let is_light = |pixel: UVec2| (pixel / 8).element_sum().is_multiple_of(2);
    Image::from_fn(UVec2::splat(64), |pixel| if is_light(pixel) { [230, 230, 230, 255] } else { [200, 90, 200, 255] })
}

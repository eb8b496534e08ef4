//! The materials' alpha masks, for rays. A ray may meet any material, and a shader can have only a few textures. So
//! the `ray_masks` pass copies each mask's alpha into the ray scene's buffer.

use super::rows::{Row, row_of_floats};
use crate::gpu::texture::Texture;
use crate::render::gpu_scene::materials::Materials;
use crate::render::interface::constants::{RAY_MASK_ROWS, RAY_TEXELS_PER_ROW};
use crate::scene::{AlphaMode, Material, MaterialId, Scene};
use glam::{UVec2, Vec4};
use std::collections::HashMap;

/// A larger mask gives rays one of its mip levels.
const MAX_SIDE_TEXELS: u32 = 2048;

#[derive(Debug, Default)]
pub struct Masks {
    first_row: u32,
    /// The masked materials, in rising order, each with its position in `images`.
    materials: Vec<(MaterialId, usize)>,
    images: Vec<MaskImage>,
}

/// One level of a texture, and where its alpha goes.
#[derive(Clone, Debug)]
pub struct MaskImage {
    pub texture: Texture,
    pub level: u32,
    pub size: UVec2,
    pub first_row: u32,
}

impl MaskImage {
    pub fn row_count(&self) -> u32 {
        self.size.element_product().div_ceil(RAY_TEXELS_PER_ROW)
    }
}

impl Masks {
    /// Also returns the row after the last.
    pub fn lay_out(
        scene: &Scene,
        textures: &Materials,
        has_mask: impl Fn(&Material) -> bool,
        first_row: u64,
    ) -> (Self, u64) {
        let numbered = (0..).map(MaterialId).zip(scene.materials());
        let masked: Vec<_> = numbered.filter(|(_, material)| has_mask(material)).collect();
        let mut masks = Self { first_row: first_row as u32, ..Self::default() };
        let mut next_row = first_row + masked.len() as u64 * u64::from(RAY_MASK_ROWS);
        let mut positions = HashMap::new();
        for (id, material) in masked {
            let image = material.textures.base_color.map(|texture| texture.image);
            let position = *positions.entry(image).or_insert(masks.images.len());
            if position == masks.images.len() {
                let image = image_at(textures.base_color_texture(material), next_row as u32);
                next_row += u64::from(image.row_count());
                masks.images.push(image);
            }
            masks.materials.push((id, position));
        }
        (masks, next_row)
    }

    pub fn first_row(&self) -> u32 {
        self.first_row
    }

    pub fn images(&self) -> &[MaskImage] {
        &self.images
    }

    /// Where a material's mask lies, or 0 if it has none.
    pub fn row_of(&self, material: MaterialId) -> u32 {
        let position = self.materials.binary_search_by_key(&material.index(), |(id, _)| id.index());
        position.map_or(0, |position| self.first_row + position as u32 * RAY_MASK_ROWS)
    }

    /// The masks without their texels.
    pub fn rows(&self, scene: &Scene) -> Vec<Row> {
        let rows = |&(id, image): &(MaterialId, usize)| mask_rows(&scene.materials()[id.index()], &self.images[image]);
        self.materials.iter().flat_map(rows).collect()
    }
}

fn image_at(texture: &Texture, first_row: u32) -> MaskImage {
    let halvings = texture.size().max_element().div_ceil(MAX_SIDE_TEXELS).next_power_of_two().ilog2();
    let level = halvings.min(texture.levels() - 1);
    MaskImage { texture: texture.clone(), level, size: (texture.size() >> level).max(UVec2::ONE), first_row }
}

fn mask_rows(material: &Material, image: &MaskImage) -> [Row; RAY_MASK_ROWS as usize] {
    let texture = material.textures.base_color;
    let image_from_uv = texture.map(|texture| texture.transform).unwrap_or_default().image_from_uv();
    let sampler = texture.map(|texture| texture.sampler).unwrap_or_default();
    let uses_second_set = texture.is_some_and(|texture| texture.second_uv);
    let cutoff = match material.alpha_mode {
        AlphaMode::Mask(cutoff) => cutoff.max(0.0),
        AlphaMode::Opaque => 0.0,
        AlphaMode::Blend => -1.0,
    };
    [
        row_of_floats(Vec4::from_array(image_from_uv.matrix2.to_cols_array())),
        row_of_floats(image_from_uv.translation.extend(material.base_color.w).extend(cutoff)),
        [image.size.x, image.size.y, sampler.wrap[0] as u32, sampler.wrap[1] as u32],
        [image.first_row, uses_second_set.into(), sampler.nearest_when_magnified.into(), 0],
    ]
}

//! The one colour and the one glow that a cone finds on each object. shaders/lib/voxels/cones.wgsl shows the rows.

use super::rays::{Row, row_of};
use crate::scene::{MaterialId, Mesh, Scene, Terrain};
use glam::{DVec3, Vec3};
use std::collections::HashMap;

/// The means of each pair of textures are bound by themselves, and a binding starts at a multiple of 256 bytes.
const ROWS_PER_PAIR: usize = 16;

#[derive(Debug, Default)]
pub struct Paints {
    pub rows: Vec<Row>,
    pub materials_row: u32,
    /// For each pair of a base colour and an emissive texture: a material that has it, and the row that the GPU is to
    /// write their means to.
    pub texture_pairs: Vec<(MaterialId, u32)>,
}

impl Paints {
    /// The rows of the textures and the materials, for a place in the buffer.
    pub fn of(scene: &Scene, first_row: u32) -> Self {
        let white_pair = [row_of(Vec3::ONE, 0); ROWS_PER_PAIR];
        let mut paints = Self { rows: white_pair.into(), ..Self::default() };
        let mut pair_rows = HashMap::from([([None, None], first_row)]);
        let mut material_rows = Vec::new();
        for (id, material) in (0..).map(MaterialId).zip(scene.materials()) {
            let images = [material.textures.base_color, material.textures.emissive].map(|slot| Some(slot?.image));
            let pair_row = *pair_rows.entry(images).or_insert_with(|| {
                let row = first_row + paints.rows.len() as u32;
                paints.rows.extend(white_pair);
                paints.texture_pairs.push((id, row));
                row
            });
            material_rows.push(row_of(material.base_color.truncate(), pair_row));
            material_rows.push(row_of(material.emissive, material.unlit.into()));
        }
        // The terrain counts as one more material.
        let ground_colors = scene.terrain.iter().map(Terrain::mean_colors);
        material_rows.extend(
            ground_colors.flat_map(|[base_color, emissive]| [row_of(base_color, first_row), row_of(emissive, 0)]),
        );
        paints.materials_row = first_row + paints.rows.len() as u32;
        paints.rows.extend(material_rows);
        paints
    }
}

/// The mean of its vertex colours.
pub fn mesh_row(mesh: &Mesh) -> Row {
    let color_of = |[r, g, b, _]: [u16; 4]| DVec3::new(r.into(), g.into(), b.into()) / f64::from(u16::MAX);
    let sum: DVec3 = mesh.vertices().iter().map(|vertex| color_of(vertex.color)).sum();
    row_of((sum / mesh.vertices().len().max(1) as f64).as_vec3(), 0)
}

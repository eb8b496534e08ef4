//! One texture for all image-based light. Its six layers are the six faces of every cube map:
//!
//! ```text
//! +--------+-------------+
//! | tables | environment |      The look-up tables have a layer each.
//! +-------++------+------++     shaders/lib/cube_atlas.wgsl shows the inside of a slot.
//! | probe | probe | probe |
//! +-------+-------+-------+
//! | probe | probe |
//! ```
//!
//! An array of cube maps would be simpler to read, but all its cubes have one size. The environment, the probes, their
//! diffuse light and the tables would then take five of the sixteen textures that a shader may have.

use super::split_sum;
use crate::gpu::texture::{Texture, TextureSpec};
use crate::gpu::{Gpu, GpuError};
use crate::render::interface::constants::{
    DIFFUSE_CUBE_SIDE, LTC_LAYER, MAX_CAPTURED_PROBES, SPLIT_SUM_LAYER, TABLE_SIDE,
};
use crate::render::interface::formats::HDR_FORMAT;
use crate::render::interface::records::CubeSlot;
use crate::scene::Scene;
use glam::UVec2;

/// Four half floats for each texel, as tools/fit_ltc.rs writes them.
const LTC_TABLE: &[u8; 8 * (TABLE_SIDE * TABLE_SIDE) as usize] = include_bytes!("../../../assets/tables/ltc.bin");
/// The probes get at most this many texels of each layer, which keeps the texture under 2 GB.
const MAX_PROBE_TEXELS: u32 = 37_000_000;
/// The side of the last level but one, which is the smallest.
const SMALLEST_LEVEL_SIDE: u32 = 16;

#[derive(Debug)]
pub struct CubeAtlas {
    texture: Texture,
    environment: Option<CubeSlot>,
    is_environment_filled: bool,
    probes: ProbeGrid,
    /// How many probes the scene had, which may be more than there is room for.
    probes_wanted: usize,
}

/// The probes' slots, row after row.
#[derive(Clone, Copy, Debug)]
struct ProbeGrid {
    top: u32,
    columns: u32,
    count: u32,
    face_side: u32,
}

/// One face of one level, with its border.
#[derive(Clone, Copy, Debug)]
pub struct AtlasCell {
    pub origin_texels: UVec2,
    pub side_texels: u32,
}

impl CubeSlot {
    fn new(origin_texels: UVec2, side_texels: u32) -> Self {
        Self { origin_texels, side_texels, last_level: (side_texels / SMALLEST_LEVEL_SIDE).ilog2() + 1 }
    }

    pub fn cell(&self, level: u32) -> AtlasCell {
        let side_texels = if level == self.last_level { DIFFUSE_CUBE_SIDE } else { self.side_texels >> level };
        AtlasCell { origin_texels: self.cell_origin(level), side_texels: side_texels + 2 }
    }

    /// As `cell_origin` in the shader.
    fn cell_origin(&self, level: u32) -> UVec2 {
        let Some(cells_above) = level.checked_sub(1) else { return self.origin_texels };
        let y = self.side_texels - (self.side_texels >> cells_above) + 2 * cells_above;
        self.origin_texels + UVec2::new(self.side_texels + 2, y)
    }

    /// Just past its bottom right corner.
    fn end_texels(&self) -> UVec2 {
        let end = |cell: AtlasCell| cell.origin_texels + cell.side_texels;
        end(self.cell(1)).max(end(self.cell(self.last_level)))
    }
}

impl CubeAtlas {
    /// Lays out the slots and uploads the tables. The cube maps are left empty.
    pub fn new(
        gpu: &Gpu,
        scene: &Scene,
        environment_side: Option<u32>,
        warnings: &mut Vec<String>,
    ) -> Result<Self, GpuError> {
        let tables_end = UVec2::splat(TABLE_SIDE);
        let environment = environment_side.map(|side| CubeSlot::new(UVec2::new(tables_end.x, 0), side));
        let first_row_end = environment.map_or(tables_end, |slot| slot.end_texels().max(tables_end));

        let probes_wanted = scene.probes.len();
        let max_side = gpu.device().limits().max_texture_dimension_2d;
        let probes = ProbeGrid::new(probes_wanted as u32, scene.settings.probe_resolution, first_row_end.y, max_side);
        if (probes.count as usize) < probes_wanted {
            warnings.push(format!(
                "the scene has {probes_wanted} probes, and there is room for {}; the largest are left out",
                probes.count
            ));
        }

        let mut size = (0..probes.count).map(|index| probes.slot(index).end_texels()).fold(first_row_end, UVec2::max);
        if size.x == size.y {
            // OpenGL would take six square layers for a cube map.
            size.x += 1;
        }
        let spec = TextureSpec::target("cube atlas", size, HDR_FORMAT).array(6);
        let texture = spec.with_usage(wgpu::TextureUsages::COPY_DST).create(gpu)?;
        for (layer, table) in [(SPLIT_SUM_LAYER, bytemuck::cast_slice(split_sum::table())), (LTC_LAYER, &LTC_TABLE[..])]
        {
            let origin = wgpu::Origin3d { x: 0, y: 0, z: layer };
            gpu.write_texture(
                wgpu::TexelCopyTextureInfo { origin, ..texture.texture.as_image_copy() },
                tables_end,
                table,
            );
        }
        Ok(Self { texture, environment, is_environment_filled: false, probes, probes_wanted })
    }

    /// Whether it was laid out for this many probes of this resolution.
    pub fn suits(&self, scene: &Scene) -> bool {
        let has_resolution = scene.probes.is_empty() || self.probes.face_side == scene.settings.probe_resolution;
        self.probes_wanted == scene.probes.len() && has_resolution
    }

    pub fn texture(&self) -> &Texture {
        &self.texture
    }

    /// None if the environment has no map.
    pub fn environment_slot(&self) -> Option<CubeSlot> {
        self.environment
    }

    /// The environment's slot, while it has yet to be filled.
    pub fn empty_environment_slot(&self) -> Option<CubeSlot> {
        if self.is_environment_filled { None } else { self.environment }
    }

    pub fn set_environment_filled(&mut self, is_filled: bool) {
        self.is_environment_filled = is_filled;
    }

    /// How many probes have a slot. They are the smallest.
    pub fn probe_count(&self) -> u32 {
        self.probes.count
    }

    pub fn probe_slot(&self, index: u32) -> CubeSlot {
        self.probes.slot(index)
    }
}

impl ProbeGrid {
    /// About as wide as high, for as many of the probes as fit in a texture of `max_side`.
    fn new(wanted: u32, face_side: u32, top: u32, max_side: u32) -> Self {
        let slot_size = slot_size(face_side);
        let max_columns = max_side / slot_size.x;
        let max_rows = max_side.saturating_sub(top) / slot_size.y;
        let affordable = MAX_PROBE_TEXELS / slot_size.element_product();
        let count = wanted.min(MAX_CAPTURED_PROBES).min(affordable).min(max_columns * max_rows);
        let columns = count.isqrt().max(count.div_ceil(max_rows.max(1))).clamp(1, max_columns.max(1));
        Self { top, columns, count, face_side }
    }

    fn slot(&self, index: u32) -> CubeSlot {
        let column_and_row = UVec2::new(index % self.columns, index / self.columns);
        CubeSlot::new(UVec2::new(0, self.top) + column_and_row * slot_size(self.face_side), self.face_side)
    }
}

fn slot_size(face_side: u32) -> UVec2 {
    CubeSlot::new(UVec2::ZERO, face_side).end_texels()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_cells_overlap_and_all_lie_within_the_texture() {
        for face_side in [32, 64, 128, 256] {
            for (wanted, max_side) in [(1, 8192), (7, 8192), (341, 8192), (4096, 8192), (100, 2048)] {
                let grid = ProbeGrid::new(wanted, face_side, 300, max_side);
                assert!(max_side < 8192 || grid.count >= wanted.min(341));
                let cells_of = |slot: CubeSlot| (0..=slot.last_level).map(move |level| slot.cell(level));
                let cells: Vec<_> = (0..grid.count).flat_map(|index| cells_of(grid.slot(index))).collect();
                let end = |cell: &AtlasCell| cell.origin_texels + cell.side_texels;
                for (index, cell) in cells.iter().enumerate() {
                    assert!(cell.origin_texels.y >= 300 && end(cell).max_element() <= max_side);
                    let overlaps = |other: &AtlasCell| {
                        cell.origin_texels.cmplt(end(other)).all() && other.origin_texels.cmplt(end(cell)).all()
                    };
                    assert!(!cells[..index].iter().any(overlaps), "{cell:?} of {grid:?}");
                }
            }
        }
    }
}

//! The results of a comparison, and how they are printed.

use std::fmt;

const HEADINGS: [&str; 10] =
    ["build ms", "update ms", "frustum µs", "box µs", "ray µs", "nearest µs", "KiB", "tree cost", "tests", "answers"];
const VOXEL_HEADINGS: [&str; 7] = ["build ms", "point µs", "ray µs", "cone µs", "KiB", "tests", "answers"];
pub(super) const VOXELS: &str = "voxels";

/// What [`compare_structures`](super::compare_structures) measured. It displays as tables.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Comparison {
    /// The rows for one kind of item follow one another.
    pub rows: Vec<ComparisonRow>,
}

/// One structure over one kind of item. Times are medians, on the calling thread.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ComparisonRow {
    /// `objects`, `lights`, `triangles` or `voxels`. Voxels have no updates and no box queries, whose times are zero.
    pub items: &'static str,
    /// How many items the structure holds.
    pub item_count: usize,
    /// The structure, and its builder or form.
    pub structure: String,
    /// The time to build the structure from nothing.
    pub build_ms: f64,
    /// The quickest and the slowest of those builds. None for voxels.
    pub build_spread_ms: Option<[f64; 2]>,
    /// The time to update it after a sixtieth of a second of motion. If no item moves, every tenth one is moved.
    /// For triangles, it is the time to refit them all, or to move every instance.
    pub update_ms: f64,
    /// The time to find the items in the camera's view. None for triangles.
    pub frustum_us: Option<f64>,
    /// The time to find what a box near an item overlaps.
    pub box_us: f64,
    /// The time to find the closest hit of a ray through the picture.
    pub ray_us: f64,
    /// The time to find what is nearest to a point, or the voxel that holds it.
    pub nearest_us: f64,
    /// The time to trace a cone through the picture. Only the voxel octree can.
    pub cone_us: Option<f64>,
    /// The memory that the structure has allocated.
    pub memory_bytes: usize,
    /// See [`SpatialIndex::tree_cost`](crate::spatial::SpatialIndex::tree_cost).
    pub tree_cost: Option<f32>,
    /// Nodes and items tested by the average box, ray or point. Brute force tests `item_count`.
    pub tests_per_query: f64,
    /// Whether every answer was that of brute force.
    pub is_right: bool,
}

impl ComparisonRow {
    /// The text under each of `HEADINGS`.
    fn cells(&self) -> [String; 10] {
        [
            figure(self.build_ms),
            figure(self.update_ms),
            optional(self.frustum_us),
            figure(self.box_us),
            figure(self.ray_us),
            figure(self.nearest_us),
            figure(self.memory_bytes as f64 / 1024.0),
            optional(self.tree_cost.map(f64::from)),
            figure(self.tests_per_query),
            self.verdict(),
        ]
    }

    /// The text under each of `VOXEL_HEADINGS`.
    fn voxel_cells(&self) -> [String; 7] {
        [
            figure(self.build_ms),
            figure(self.nearest_us),
            figure(self.ray_us),
            optional(self.cone_us),
            figure(self.memory_bytes as f64 / 1024.0),
            figure(self.tests_per_query),
            self.verdict(),
        ]
    }

    fn verdict(&self) -> String {
        if self.is_right { "right" } else { "WRONG" }.to_owned()
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.rows.is_empty() {
            return writeln!(f, "The scene has no objects or lights to build a structure over.");
        }
        for (index, table) in self.rows.chunk_by(|a, b| a.items == b.items).enumerate() {
            if index > 0 {
                writeln!(f)?;
            }
            let is_of_voxels = table[0].items == VOXELS;
            let headings = if is_of_voxels { &VOXEL_HEADINGS[..] } else { &HEADINGS };
            write_line(f, &format!("{} {}", table[0].item_count, table[0].items), headings)?;
            for row in table {
                let cells = if is_of_voxels { row.voxel_cells().to_vec() } else { row.cells().to_vec() };
                write_line(f, &row.structure, &cells)?;
            }
        }
        Ok(())
    }
}

/// A number with three significant digits, but with all of its whole part and at most three decimals.
fn figure(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 3.0) as usize;
    format!("{value:.decimals$}")
}

fn optional(value: Option<f64>) -> String {
    value.map_or_else(|| "-".to_owned(), figure)
}

fn write_line(f: &mut fmt::Formatter, name: &str, cells: &[impl fmt::Display]) -> fmt::Result {
    write!(f, "{name:<24}")?;
    for cell in cells {
        write!(f, "{cell:>11}")?;
    }
    writeln!(f)
}

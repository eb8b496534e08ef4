//! A height map, and the quadtree over it.
//!
//! Four samples make a *cell*, which is two triangles that share the diagonal from its first corner to its last. A node
//! of the quadtree is a *square* of cells. Any square can be drawn as one *patch* of 8 by 8 larger cells.

mod detail;
mod field;
mod map;
mod ranges;
mod square;

#[cfg(feature = "render")]
pub(crate) use detail::{MORPH_RATIO, PATCH_CELLS, PATCH_LEVEL};
pub(crate) use field::HeightField;
pub use map::HeightMap;
#[cfg(feature = "render")]
pub(crate) use ranges::FIRST_RANGE_LEVEL;
#[cfg(feature = "render")]
pub(crate) use square::Square;

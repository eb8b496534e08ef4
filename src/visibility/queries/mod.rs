//! Questions about a live scene that the spatial structures answer.

mod comparison;
mod lights;
#[cfg(feature = "render")]
mod probe_faces;
mod surfaces;
mod trace;
mod voxels;
mod walker;

pub use crate::scene::solids::Pick;
pub use comparison::{Comparison, ComparisonRow, compare_structures};
pub use lights::{nearest_lights, overlapping_lights};
pub use surfaces::Surfaces;
pub use voxels::voxelize;
pub use walker::Walker;
#[cfg(feature = "render")]
pub(crate) use {
    lights::light_bounds,
    probe_faces::{Cells, FACE_CELLS, ProbeFace, ProbeFaces, probe_faces},
    trace::{Trace, query_view},
};

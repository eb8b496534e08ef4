//! Questions about a live scene that the spatial structures answer.

mod comparison;
mod lights;
mod structure;
mod surfaces;
mod trace;
mod walker;

pub use comparison::{Comparison, ComparisonRow, compare_structures};
pub(crate) use lights::light_bounds;
pub use lights::{nearest_lights, overlapping_lights};
pub(crate) use structure::Structure;
pub use surfaces::{Pick, Surfaces};
#[cfg(feature = "render")]
pub(crate) use trace::Trace;
pub use walker::Walker;

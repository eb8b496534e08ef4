//! Cells, portals and potentially visible sets, derived from the faces of a solid.
//!
//! ```text
//! faces ─ BSP tree ─ empty leaves are cells ─ what two cells share is a portal ─ lines through portals: the PVS
//! ```

mod cells;
mod pvs;
mod stabbing;

pub(crate) use cells::Content;
pub use cells::{Cell, Cells, Portal};
pub use pvs::Pvs;

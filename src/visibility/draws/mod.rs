//! Turns the objects in a view into a sorted list of draw calls.

mod list;
mod painters_order;
#[cfg(feature = "render")]
mod possible;
mod standing;
#[cfg(feature = "render")]
mod triangle_order;

pub use list::{Draw, DrawList};
pub(super) use painters_order::eye_of;
#[cfg(feature = "render")]
pub(crate) use {list::Side, possible::PossibleDraws, triangle_order::TriangleOrder};

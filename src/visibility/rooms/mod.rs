//! What a level's walls hide, and the order of glass.

pub mod diagram;
mod glass;
pub mod map;
mod painting;
mod sight;
mod slack;
mod window;

pub(super) use glass::Glass;
pub(super) use painting::{Painting, Stroke};
pub use sight::Sight;

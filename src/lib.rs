//! A clustered forward renderer.

pub mod catalog;
pub mod geometry;
#[cfg(feature = "import")]
pub mod import;
pub mod scene;
pub mod spatial;
pub mod visibility;

pub use glam;

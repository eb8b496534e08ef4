//! Chooses the patches that a view draws the terrain with. `spatial/heights/detail.rs` says why they leave no crack.

mod patch;
mod selection;
#[cfg(test)]
mod tests;

pub use patch::{PATCH_VERTICES, Patch, patch_indices};
pub use selection::{TerrainView, select_patches};

//! A scene as the GPU holds it.

mod cubes;
mod environment;
mod layers;
mod material_images;
mod material_records;
mod materials;
mod meshes;
mod mips;
mod volumes;

pub use cubes::CubeMaps;
pub use environment::{EnvironmentMaps, split_sum_table};
pub use materials::{BOUND_TEXTURES, Materials};
pub use meshes::{Instances, Meshes, POSITION_BUFFERS, VERTEX_BUFFERS};
pub use volumes::VolumeBuffers;

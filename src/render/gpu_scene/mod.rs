//! A scene as the GPU holds it. Nothing here knows of any view or pass.

mod block_formats;
mod block_levels;
mod cube_atlas;
mod cube_texels;
mod decals;
mod environment;
mod image_layers;
mod instances;
mod light_shapes;
mod lights;
mod material_images;
mod material_records;
mod material_uploads;
mod materials;
mod meshes;
mod mips;
mod objects;
mod panorama_to_cube;
mod probes;
mod rays;
mod scene;
mod shadow_atlas;
mod split_sum;

pub use cube_atlas::AtlasCell;
pub use cube_texels::CubeTexels;
pub use instances::Instances;
pub use lights::Lights;
pub use material_images::TextureMemory;
pub use objects::Objects;
pub use probes::Capture;
pub use rays::{RayScene, RayUse, Row, Uploaded, row_of};
pub use scene::GpuScene;

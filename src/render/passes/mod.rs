//! One file for each pass, named as its shader in `shaders/` is. `frame.rs` has their order.
//!
//! A pass records commands and nothing else. It holds no pipeline, since the cache has those, and one that its view
//! does not need records nothing.

pub mod accumulate;
pub mod ao;
pub mod backdrop;
pub mod background;
pub mod bend;
pub mod bloom;
pub mod bound_volumes;
pub mod compact;
pub mod cones;
pub mod cull;
pub mod denoise_shadows;
pub mod depth;
pub mod fog;
pub mod gather;
pub mod light_bodies;
pub mod light_tree;
pub mod lines;
pub mod list_clusters;
pub mod meter;
pub mod motion;
pub mod move_lights;
pub mod move_objects;
pub mod occlusion;
pub mod opaque;
pub mod post;
pub mod prefilter;
pub mod pyramid;
pub mod ray_masks;
pub mod refine;
pub mod shadows;
pub mod smoke;
pub mod sort_volumes;
pub mod spread_cones;
pub mod ssr;
pub mod support;
pub mod surfaces;
pub mod taa;
pub mod trace_shadows;
pub mod transparent;
pub mod traversal;
pub mod volume_tree;
pub mod voxels;

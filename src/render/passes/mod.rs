//! One file for each pass, named as its shader in `shaders/` is. `frame.rs` has their order.
//!
//! A pass records commands and nothing else. It holds no pipeline, since the cache has those, and one that its view
//! does not need records nothing.

pub mod accumulate;
pub mod ao;
pub mod backdrop;
pub mod background;
pub mod bloom;
pub mod cones;
pub mod denoise_shadows;
pub mod depth;
pub mod fog;
pub mod gather;
pub mod light_bodies;
pub mod light_tree;
pub mod lines;
pub mod meter;
pub mod motion;
pub mod move_lights;
pub mod move_objects;
pub mod opaque;
pub mod post;
pub mod prefilter;
pub mod ray_masks;
pub mod refine;
pub mod shadows;
pub mod smoke;
pub mod spread_cones;
pub mod ssr;
pub mod support;
pub mod surfaces;
pub mod taa;
pub mod trace_shadows;
pub mod transparent;
pub mod traversal;
pub mod voxels;

//! A clustered forward renderer that shows what thousands of lights cost, and why.
//!
//! The modules are layers; each uses only those below it.
//!
//! | Module | Job | Cargo feature |
//! |---|---|---|
//! | `capture` | Headless frames, image comparison and measurement | `render` |
//! | `render` | The passes of a frame | `render` |
//! | `gpu` | The device | `render` |
//! | [`visibility`] | Culling, draw lists, picking and the cluster builder | |
//! | `import` | Scene files, glTF and OBJ | `import` |
//! | [`catalog`] | Built-in scenes | |
//! | [`scene`] | Meshes, materials, lights, decals, probes, cameras and settings | |
//! | [`spatial`] | BVHs, octrees, quadtrees, the kd-tree, the grid, BSP trees and portals | |
//! | [`geometry`] | Boxes, cones, frusta and their tests | |
//!
//! ```
//! use froxel::glam::UVec2;
//! use froxel::visibility::{ClusterBuilder, LiveScene, VolumeKind};
//!
//! let mut live = LiveScene::new(froxel::catalog::swarm(1000), 0.0)?;
//! let (view, settings) = (live.scene().camera.view(UVec2::new(1920, 1080)), live.scene().settings);
//! let mut builder = ClusterBuilder::default();
//! let lists = live.build_clusters(&mut builder, &view, &settings)?;
//! assert!(lists.pairs(VolumeKind::Light) > 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Some of the lower layers' internals serve only the layers that a feature adds.
#![cfg_attr(not(feature = "app"), expect(dead_code))]

#[cfg(feature = "app")]
mod app;
#[cfg(feature = "render")]
pub mod capture;
pub mod catalog;
#[cfg(feature = "app")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "app")]
mod editor;
pub mod geometry;
#[cfg(feature = "render")]
pub mod gpu;
#[cfg(feature = "import")]
pub mod import;
#[cfg(feature = "app")]
mod overlay;
#[cfg(feature = "render")]
pub mod render;
pub mod scene;
#[cfg(feature = "app")]
#[doc(hidden)]
pub mod selftest;
pub mod spatial;
pub mod visibility;
#[cfg(feature = "app")]
mod workbench;

pub use glam;
#[cfg(feature = "render")]
pub use wgpu;

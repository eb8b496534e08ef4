//! Tests that render, through the library and through the real program. Without an adapter they fail.

mod ambient;
mod audit;
mod bending;
mod casters;
mod commands;
mod comparing;
mod compiling;
mod decals;
mod directions;
mod distances;
mod edits;
mod embedding;
#[cfg(target_os = "linux")]
mod endurance;
mod equivalence;
mod gltf;
mod golden;
mod gpu_culling;
mod gpu_lists;
mod indirect;
mod lights;
mod manual;
mod materials;
mod models;
#[path = "../cpu/oracle.rs"]
mod oracle;
#[cfg(target_os = "linux")]
mod outputs;
mod paths;
mod picture;
mod probe_edges;
mod recovery;
mod rooms;
mod scene_file;
mod screen_light;
mod see_through;
mod selftest;
#[cfg(target_os = "linux")]
mod servers;
mod shadows;
mod shaped_lights;
mod sliding_skin;
mod small_sources;
mod smoke;
mod spatial;
mod spectral;
#[cfg(target_os = "linux")]
mod steady;
mod support;
mod survey;
mod taa;
mod terrain;
mod textures;
mod timing;
mod traced;
mod valley;
#[cfg(target_os = "linux")]
mod window;

//! The most of each thing that a scene may hold.

pub const LIGHTS: u32 = 1 << 21;
/// Decals, probes and directional lights share one pixel's loops, which software adapters end at 65,535 iterations.
pub const DECALS: u32 = 1 << 15;
pub const TERRAIN_LAYERS: u32 = 8;
pub const PROBES: u32 = 1 << 12;
pub const DIRECTIONAL_LIGHTS: u32 = 1 << 10;
/// Their records are one uniform, whose length is fixed.
pub const SMOKE: u32 = 1 << 9;
pub const BRUSHES: u32 = 1 << 14;
pub const OBJECTS: u32 = 1 << 24;
/// Squares and products of lengths up to this stay finite in an `f32`.
pub const METRES: f32 = 1e9;

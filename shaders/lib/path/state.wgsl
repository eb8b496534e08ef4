// What a path keeps between the dispatches that trace it. src/render/path_tracer/mod.rs has their order.

import package::lib::surface::Surface;

/// What a path waits for.
const ENDED: u32 = 0u;
const TO_EXTEND: u32 = 1u;
const TO_SHADE: u32 = 2u;
/// Plus the number of the set of textures that its hit needs.
const TO_READ_MATERIAL: u32 = 3u;

/// The segment that a path is on.
struct Segment {
    origin: vec3f,
    reach: f32,
    direction: vec3f,
    /// The density with which the direction was drawn, or 0 if a sample of the sky could not have stood for it.
    density: f32,
    /// As in `Ray`.
    open_side: vec3f,
    slack: f32,
}

/// Where a segment has ended, in the terms of the mesh's own buffers.
struct Landing {
    /// Its columns are the rows of the transform, as in lib/rays/rows.wgsl.
    mesh_from_world: mat3x4f,
    /// Its columns are the triangle's corners, in the mesh's space.
    corners: mat3x3f,
    weights: vec3f,
    distance: f32,
    /// Of the triangle itself, on the side that the segment came from.
    face_normal: vec3f,
    is_front: u32,
    first_index: u32,
    first_vertex: u32,
    object: u32,
    material: u32,
    /// The RAY_ constants.
    flags: u32,
}

struct Path {
    stage: u32,
    /// How many surfaces have scattered it.
    bounces: u32,
    key: u32,
    /// 1 once dispersion has left it only one of its three colours.
    is_split: u32,
    /// The share of the light arriving along its segment that reaches the eye.
    throughput: vec3f,
    /// 1 once it has gathered lamps through glass. Their rays pass all glass at once, so no later pane may add them again.
    has_looked_through: u32,
    /// The radiance that it has gathered, and whether it met anything but the background.
    gathered: vec4f,
    segment: Segment,
    landing: Landing,
    surface: Surface,
}

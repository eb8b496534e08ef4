// What the CPU tells the shading passes. src/render/records.rs has the same layouts, and a test holds them together.

struct Shading {
    /// Tiles across, tiles down, and slices. One more slice runs on to the far plane.
    grid: vec3u,
    view_mode: u32,
    /// In perspective, slice k > 0 starts at `first_slice * 2^((k - 1) / slice_scale)`.
    /// Otherwise slice k starts at `near + k / slice_scale`.
    first_slice: f32,
    slice_scale: f32,
    /// Refined tiles across and down; a whole number of them covers each of the grid's tiles.
    refined_tiles: vec2u,
    /// The point, spot and unused records, which the directional lights follow.
    light_count: u32,
    directional_count: u32,
    decal_count: u32,
    probe_count: u32,
    /// The part of each light list that this pass visits. Only the first batch adds any other light.
    batch_start: u32,
    batch_size: u32,
    /// Where the refined segments, and then the refined lists, lie in `lists`.
    segments_start: u32,
    pool_start: u32,
    environment_tint: vec3f,
    /// Everything stored is multiplied by this first, which keeps it within the range of half floats.
    exposure: f32,
    /// The environment's mean radiance, which the fog scatters.
    environment_mean: vec3f,
    pool_end: u32,
    environment_last_level: f32,
    probe_last_level: f32,
    fog_density: f32,
    fog_anisotropy: f32,
    /// The depth at which the fog volume ends.
    fog_far: f32,
    fog_slices: f32,
    shadow_texel_uv: f32,
    padding: u32,
}

/// Most lights are rejected after reading only the first of its three rows.
struct Light {
    position: vec3f,
    range_squared: f32,
    /// The cone's ramp is `dot(cone_axis, direction from the light) + cone_offset`: the axis carries the ramp's
    /// slope. A point light has a zero axis, and a directional light just its direction.
    cone_axis: vec3f,
    cone_offset: f32,
    /// Colour times intensity.
    color: vec3f,
    /// `| projector layer + 1 : 16 | first shadow tile + 1 : 16 |`, each 0 for none.
    extras: u32,
}

/// Each axis is divided by the box's size along it. A negative factor or layer means that there is none.
struct Decal {
    center: vec3f,
    roughness: f32,
    x_axis: vec3f,
    metallic: f32,
    y_axis: vec3f,
    color_layer: i32,
    z_axis: vec3f,
    normal_layer: i32,
    color: vec4f,
    emissive: vec3f,
    padding: u32,
}

/// Probes are stored from the smallest to the largest, and so are their cube maps.
struct Probe {
    center: vec3f,
    /// Undoes the exposure of the capture; 0 until there has been one.
    radiance_scale: f32,
    x_axis: vec3f,
    half_width: f32,
    y_axis: vec3f,
    half_height: f32,
    z_axis: vec3f,
    half_depth: f32,
}

/// Slices are numbered continuously: the whole part is the slice.
fn slice_at(depth: f32) -> f32 {
    if camera.is_orthographic != 0u {
        return (depth - camera.near) * shading.slice_scale;
    }
    return 1.0 + log2(max(depth, 1e-20) / shading.first_slice) * shading.slice_scale;
}

fn slice_index(depth: f32) -> u32 {
    return u32(clamp(slice_at(depth), 0.0, f32(shading.grid.z)));
}

fn tile_at(uv: vec2f, tiles: vec2u) -> vec2u {
    return min(vec2u(saturate(uv) * vec2f(tiles)), tiles - 1u);
}

/// Where the cluster's four offsets lie in `lists`: of its lights, its decals, its probes and their end.
fn cluster_word(tile: vec2u, slice: u32) -> u32 {
    return 3u * ((slice * shading.grid.y + tile.y) * shading.grid.x + tile.x);
}

/// Where a refined segment lies in `lists`: `| near depth | far depth | four offsets, as for a cluster |`.
fn segment_word(tile: vec2u, segment: u32) -> u32 {
    return shading.segments_start + SEGMENT_WORDS * ((tile.y * shading.refined_tiles.x + tile.x) * TILE_SEGMENTS + segment);
}

fn four_offsets(word: u32) -> vec4u {
    return vec4u(lists[word], lists[word + 1u], lists[word + 2u], lists[word + 3u]);
}

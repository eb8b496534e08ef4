// The view being drawn, and the features in use. An "offset" is a world-space position minus the eye's.

struct Camera {
    clip_from_offset: mat4x4f,
    eye: vec3f,
    is_orthographic: u32,
    right: vec3f,
    near: f32,
    up: vec3f,
    far: f32,
    forward: vec3f,
    /// Read by pipelines that are not specialised.
    features: u32,
    /// Half the picture's width and height: at depth 1 in perspective, at any depth otherwise.
    half_extent: vec2f,
    size_pixels: vec2f,
}

@group(0) @binding(0) var<uniform> camera: Camera;

/// Fixed for each pipeline, so that the driver drops the code of the features that are off.
override FEATURES: u32 = FEATURE_ANY;

fn has(feature: u32) -> bool {
    return (select(FEATURES, camera.features, FEATURES == FEATURE_ANY) & feature) != 0u;
}

fn half_extent_at(depth: f32) -> vec2f {
    return camera.half_extent * select(depth, 1.0, camera.is_orthographic != 0u);
}

fn offset_at(uv: vec2f, depth: f32) -> vec3f {
    let across = ndc_from_uv(uv) * half_extent_at(depth);
    return across.x * camera.right + across.y * camera.up + depth * camera.forward;
}

/// Where a point is in the picture, as (u, v, depth).
fn project(offset: vec3f) -> vec3f {
    let depth = dot(offset, camera.forward);
    let ndc = vec2f(dot(offset, camera.right), dot(offset, camera.up)) / half_extent_at(depth);
    return vec3f(0.5 + 0.5 * ndc.x, 0.5 - 0.5 * ndc.y, depth);
}

/// The unit direction in which the eye sees a point, and the distance to it.
fn sight_line(offset: vec3f) -> vec4f {
    if camera.is_orthographic != 0u {
        return vec4f(camera.forward, dot(offset, camera.forward) - camera.near);
    }
    return vec4f(normalize_or(offset, camera.forward), length(offset));
}

/// The depth buffer holds 1 at the near plane and 0 at the far.
fn depth_from_buffer(stored: f32) -> f32 {
    if camera.is_orthographic != 0u {
        return mix(camera.far, camera.near, stored);
    }
    return camera.near * camera.far / mix(camera.near, camera.far, stored);
}

// Spheres, cones and boxes in view space, which has x to the right, y up and the depth in z.
//
// This follows src/visibility/clusters/shapes.rs and outline.rs, which explain extents, slabs and the screen's u and v.
// An interval is a `vec2f` with its low end in x.

import package::bindings::camera::camera;
import package::lib::camera::is_orthographic;
import package::lib::guarded::{positive, safe_normalize, safe_sqrt};
import package::lib::math::square;
import package::lib::records::Light;

const SPHERE: u32 = 0u;
const CONE: u32 = 1u;
const BOX: u32 = 2u;

/// Volumes grow by this share of their coordinates. It is twice the CPU's, since a card may round less well.
const ROUNDING: f32 = 5e-6;
/// Tiles grow by this share of the picture.
const TILE_PADDING: f32 = 4e-6;

struct ViewVolume {
    shape: u32,
    /// A cone's apex.
    center: vec3f,
    /// Of a sphere or a cone, with the padding.
    radius: f32,
    padding: f32,
    /// A cone's, with the sine and the cosine of its half-angle.
    axis: vec3f,
    sin: f32,
    cos: f32,
    /// A box's, from its centre to three faces.
    half_axes: mat3x3f,
}

/// A part of the view: a rectangle on the screen, between two depths. A cluster is one.
struct Cell {
    u: vec2f,
    v: vec2f,
    depth: vec2f,
}

fn rotate_to_view(vector: vec3f) -> vec3f {
    return vec3f(dot(vector, camera.right), dot(vector, camera.up), dot(vector, camera.forward));
}

fn manhattan_length(vector: vec3f) -> f32 {
    return dot(abs(vector), vec3f(1.0));
}

fn sphere_at(offset: vec3f, radius: f32) -> ViewVolume {
    var volume = ViewVolume();
    volume.shape = SPHERE;
    volume.center = rotate_to_view(offset);
    volume.padding = ROUNDING * (manhattan_length(offset) + radius + 0.1 * manhattan_length(camera.eye));
    volume.radius = radius + volume.padding;
    return volume;
}

fn light_volume(light: Light) -> ViewVolume {
    var volume = sphere_at(light.position - camera.eye, safe_sqrt(light.range_squared));
    let ramp_slope = length(light.cone_axis);
    if ramp_slope > 0.0 {
        volume.shape = CONE;
        volume.axis = safe_normalize(rotate_to_view(light.cone_axis));
        volume.cos = saturate(-light.cone_offset / positive(ramp_slope) - 1e-6);
        volume.sin = safe_sqrt(1.0 - square(volume.cos));
    }
    return volume;
}

/// `offset` is its centre minus the eye's. The half-axes are in world space.
fn box_volume(offset: vec3f, half_axes: mat3x3f) -> ViewVolume {
    var volume = sphere_at(offset, manhattan_length(abs(half_axes[0]) + abs(half_axes[1]) + abs(half_axes[2])));
    volume.shape = BOX;
    volume.half_axes = mat3x3f(rotate_to_view(half_axes[0]), rotate_to_view(half_axes[1]), rotate_to_view(half_axes[2]));
    return volume;
}

/// How far a cone reaches from its apex, forward in x and backward in y, along a direction of this length.
fn cone_reach(cone: ViewVolume, direction: vec3f, direction_length: f32) -> vec2f {
    let along = vec2f(1.0, -1.0) * dot(direction, cone.axis);
    let across = length(cross(direction, cone.axis));
    let on_rim_or_apex = max(along * cone.cos + across * cone.sin, vec2f(0.0));
    let is_within_cone = along * cone.sin >= vec2f(across * cone.cos);
    return cone.radius * select(on_rim_or_apex, vec2f(direction_length), is_within_cone) + cone.padding * direction_length;
}

/// The values of `dot(direction, point)` over a volume, or a few more.
fn extent(volume: ViewVolume, direction: vec3f) -> vec2f {
    let middle = dot(direction, volume.center);
    let direction_length = sqrt(positive(dot(direction, direction)));
    var reach = vec2f(volume.radius * direction_length);
    if volume.shape == CONE {
        reach = cone_reach(volume, direction, direction_length);
    } else if volume.shape == BOX {
        reach = vec2f(manhattan_length(direction * volume.half_axes) + volume.padding * direction_length);
    }
    return vec2f(middle - reach.y, middle + reach.x);
}

fn intersection(one: vec2f, other: vec2f) -> vec2f {
    return vec2f(max(one.x, other.x), min(one.y, other.y));
}

fn is_empty(cell: Cell) -> bool {
    return cell.u.x > cell.u.y || cell.v.x > cell.v.y || cell.depth.x > cell.depth.y;
}

/// The values of u, or of v, that are left by the slab whose planes lean as the line of sight at `slope` does.
/// `side` is the view's x, or its y.
fn projected_slab(volume: ViewVolume, side: vec3f, slope: f32, depth: vec2f) -> vec2f {
    let slab = extent(volume, side - vec3f(0.0, 0.0, slope));
    let at_near = slab / positive(depth.x);
    let at_far = slab / positive(depth.y);
    return slope + vec2f(min(at_near.x, at_far.x), max(at_near.y, at_far.y));
}

/// The values of u, or of v, that a volume has on the screen.
fn screen_span(volume: ViewVolume, side: vec3f, half_extent: f32, depth: vec2f) -> vec2f {
    let screen = vec2f(-half_extent, half_extent) * (1.0 + 2.0 * TILE_PADDING);
    if is_orthographic() {
        return intersection(screen, extent(volume, side));
    }
    // A slab is tightest where it leans as the volume's edge does. So the first finds roughly where the edges are.
    let middle = clamp(dot(volume.center, side) / positive(0.5 * (depth.x + depth.y)), screen.x, screen.y);
    let rough = intersection(screen, projected_slab(volume, side, middle, depth));
    if rough.x > rough.y {
        return rough;
    }
    let from_low_side = projected_slab(volume, side, rough.x, depth);
    let from_high_side = projected_slab(volume, side, rough.y, depth);
    return intersection(rough, intersection(from_low_side, from_high_side));
}

/// The part of the view that a volume lies in, up to the depth `far`. It is empty for one that is out of view.
fn view_bounds(volume: ViewVolume, far: f32) -> Cell {
    var bounds = Cell();
    bounds.depth = intersection(extent(volume, vec3f(0.0, 0.0, 1.0)), vec2f(camera.near, far));
    if bounds.depth.x <= bounds.depth.y {
        bounds.u = screen_span(volume, vec3f(1.0, 0.0, 0.0), camera.half_extent.x, bounds.depth);
        bounds.v = screen_span(volume, vec3f(0.0, 1.0, 0.0), camera.half_extent.y, bounds.depth);
    }
    return bounds;
}

/// A cell's top left corner in xy and its bottom right one in zw, from (0, 0) to (1, 1) over the picture.
fn uv_rectangle(cell: Cell) -> vec4f {
    let half_extent = max(camera.half_extent, vec2f(1e-30));
    return 0.5 + 0.5 * vec4f(cell.u.x, -cell.v.y, cell.u.y, -cell.v.x) / half_extent.xyxy;
}

// The vertex stages of every pass that draws meshes.
//
// Shading tests its depth for equality with the pre-pass's, so both stages must compute the very same bits. They
// share their arithmetic, and `@invariant` forbids the compiler to rearrange it differently for each.

import package::bindings::camera::{camera, materials};
import package::lib::guarded::{normalize_or, positive};
import package::lib::math::max_component;
import package::lib::records::Material;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    /// Two sets of texture coordinates.
    @location(3) uv_sets: vec4f,
    @location(4) color: vec4f,
}

/// An `Object` record, which gather.wgsl has copied to the instance buffer.
struct Instance {
    @location(5) x_axis: vec3f,
    @location(6) y_axis: vec3f,
    @location(7) z_axis: vec3f,
    @location(8) origin: vec3f,
    @location(9) material: u32,
    @location(10) object: u32,
}

/// The material's factors travel with the fragment, so that most fragments need not read a buffer for them. They are
/// packed in fours because there are only sixteen locations.
struct Fragment {
    @builtin(position) @invariant clip: vec4f,
    /// The world-space position minus the eye's.
    @location(0) offset: vec3f,
    @location(1) normal: vec3f,
    /// With the bitangent's sign in w.
    @location(2) tangent: vec4f,
    @location(3) uv_sets: vec4f,
    /// The vertex colour times the material's.
    @location(4) color: vec4f,
    @location(5) @interpolate(flat) emissive_and_cutoff: vec4f,
    /// Metallic, roughness, normal scale and occlusion strength.
    @location(6) @interpolate(flat) factors: vec4f,
    @location(7) @interpolate(flat) texture_flags: u32,
    @location(8) @interpolate(perspective, centroid) centroid_offset: vec3f,
    @location(9) @interpolate(perspective, centroid) centroid_normal: vec3f,
    /// The material's position in `material_details`.
    @location(10) @interpolate(flat) details: u32,
    /// The object's mean scale.
    @location(11) @interpolate(flat) metres_per_unit: f32,
    @location(12) @interpolate(flat) object: u32,
}

fn offset_of(position: vec3f, instance: Instance) -> vec3f {
    return mat3x3f(instance.x_axis, instance.y_axis, instance.z_axis) * position + (instance.origin - camera.eye);
}

/// For passes that need nothing but depth.
@vertex
fn transform_position(@location(0) position: vec3f, instance: Instance) -> @builtin(position) @invariant vec4f {
    return camera.clip_from_offset * vec4f(offset_of(position, instance), 1.0);
}

@vertex
fn transform_vertex(vertex: Vertex, instance: Instance) -> Fragment {
    return fragment_of(vertex, instance, materials[instance.material]);
}

/// The path tracer calls this too, with a vertex between a triangle's three.
fn fragment_of(vertex: Vertex, instance: Instance, material: Material) -> Fragment {
    let offset = offset_of(vertex.position, instance);

    // Scaled to about unit size, so that the cross products below neither overflow nor vanish.
    let size = max_component(abs(instance.x_axis) + abs(instance.y_axis) + abs(instance.z_axis));
    let axes = mat3x3f(instance.x_axis, instance.y_axis, instance.z_axis) * (1.0 / positive(size));
    // The cofactors turn normals as the inverse transpose does, and exist even when a scale is zero.
    let cofactors = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    let is_mirrored = dot(axes[0], cofactors[0]) < 0.0;
    let handedness = select(1.0, -1.0, is_mirrored);
    let normal = handedness * normalize_or(cofactors * vertex.normal, vec3f(0.0));
    let tangent = normalize_or(axes * vertex.tangent.xyz, vec3f(0.0));

    var fragment: Fragment;
    fragment.clip = camera.clip_from_offset * vec4f(offset, 1.0);
    fragment.offset = offset;
    fragment.normal = normal;
    fragment.tangent = vec4f(tangent, handedness * vertex.tangent.w);
    fragment.uv_sets = vertex.uv_sets;
    fragment.color = vertex.color * material.base_color;
    fragment.emissive_and_cutoff = vec4f(material.emissive, material.alpha_cutoff);
    fragment.factors = vec4f(material.metallic, material.roughness, material.normal_scale, material.occlusion_strength);
    fragment.texture_flags = material.texture_flags;
    fragment.centroid_offset = offset;
    fragment.centroid_normal = normal;
    fragment.details = material.details;
    fragment.metres_per_unit = (length(instance.x_axis) + length(instance.y_axis) + length(instance.z_axis)) / 3.0;
    fragment.object = instance.object;
    return fragment;
}

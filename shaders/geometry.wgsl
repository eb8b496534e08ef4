// Vertices and materials, for the pre-pass, the shadow maps and the forward pass alike.

struct Material {
    base_color: vec4f,
    emissive: vec3f,
    /// Negative for a blended material.
    alpha_cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    /// A bit for each slot whose texture uses the second set of coordinates.
    second_uv_textures: u32,
    /// Its place in `details`.
    details: u32,
    padding: vec2u,
}

/// The factors of the KHR_materials extensions.
struct LayerFactors {
    /// From the index of refraction and the specular colour.
    dielectric_f0: vec3f,
    specular: f32,
    sheen_color: vec3f,
    sheen_roughness: f32,
    absorption_per_metre: vec3f,
    /// In the mesh's units.
    thickness: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal_scale: f32,
    transmission: f32,
    anisotropy_direction: vec2f,
    anisotropy: f32,
    ior: f32,
    is_unlit: u32,
    is_specular_glossiness: u32,
    padding: vec2u,
}

struct TextureSlot {
    u_axis: vec2f,
    v_axis: vec2f,
    origin: vec2f,
    /// For an extension's slot: its layer of `layer_textures`, or -1, and `| WRAP_* down : 8 | WRAP_* across : 8 |`.
    layer: i32,
    wrap: u32,
}

struct MaterialDetails {
    factors: LayerFactors,
    slots: array<TextureSlot, SLOT_COUNT>,
}

@group(0) @binding(1) var<storage> materials: array<Material>;
@group(0) @binding(2) var<storage> details: array<MaterialDetails>;

@group(2) @binding(0) var base_color_texture: texture_2d<f32>;
@group(2) @binding(1) var base_color_sampler: sampler;
@group(2) @binding(2) var metallic_roughness_texture: texture_2d<f32>;
@group(2) @binding(3) var metallic_roughness_sampler: sampler;
@group(2) @binding(4) var normal_texture: texture_2d<f32>;
@group(2) @binding(5) var normal_sampler: sampler;
@group(2) @binding(6) var occlusion_texture: texture_2d<f32>;
@group(2) @binding(7) var occlusion_sampler: sampler;
@group(2) @binding(8) var emissive_texture: texture_2d<f32>;
@group(2) @binding(9) var emissive_sampler: sampler;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uv_sets: vec4f,
    @location(4) color: vec4f,
}

struct Instance {
    @location(5) x_axis: vec3f,
    @location(6) y_axis: vec3f,
    @location(7) z_axis: vec3f,
    @location(8) origin: vec3f,
    @location(9) material: u32,
    @builtin(instance_index) number: u32,
}

struct Fragment {
    /// The depth test for equality needs every pass to compute the very same bits.
    @builtin(position) @invariant clip: vec4f,
    @location(0) offset: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uv_sets: vec4f,
    @location(4) color: vec4f,
    @location(5) @interpolate(flat) emissive_and_cutoff: vec4f,
    /// Metallic, roughness, normal scale and occlusion strength.
    @location(6) @interpolate(flat) factors: vec4f,
    @location(7) @interpolate(flat) second_uv_textures: u32,
    @location(8) @interpolate(perspective, centroid) centroid_offset: vec3f,
    @location(9) @interpolate(perspective, centroid) centroid_normal: vec3f,
    @location(10) @interpolate(flat) details: u32,
    @location(11) @interpolate(flat) metres_per_unit: f32,
    @location(12) @interpolate(flat) instance: u32,
}

fn offset_of(position: vec3f, instance: Instance) -> vec3f {
    return mat3x3f(instance.x_axis, instance.y_axis, instance.z_axis) * position + (instance.origin - camera.eye);
}

@vertex
fn place_position(@location(0) position: vec3f, instance: Instance) -> @builtin(position) @invariant vec4f {
    return camera.clip_from_offset * vec4f(offset_of(position, instance), 1.0);
}

@vertex
fn place_vertex(vertex: Vertex, instance: Instance) -> Fragment {
    let offset = offset_of(vertex.position, instance);
    let unit = 1.0 / max(max_component(abs(instance.x_axis) + abs(instance.y_axis) + abs(instance.z_axis)), 1e-30);
    let axes = mat3x3f(instance.x_axis, instance.y_axis, instance.z_axis) * unit;
    // The cofactors turn normals as the inverse transpose does, and exist even when a scale is zero.
    let cofactors = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    let handedness = select(1.0, -1.0, dot(axes[0], cofactors[0]) < 0.0);
    let normal = handedness * normalize_or(cofactors * vertex.normal, vec3f(0.0));
    let material = materials[instance.material];
    return Fragment(
        camera.clip_from_offset * vec4f(offset, 1.0),
        offset,
        normal,
        vec4f(normalize_or(axes * vertex.tangent.xyz, vec3f(0.0)), handedness * vertex.tangent.w),
        vertex.uv_sets,
        vertex.color * material.base_color,
        vec4f(material.emissive, material.alpha_cutoff),
        vec4f(material.metallic, material.roughness, material.normal_scale, material.occlusion_strength),
        material.second_uv_textures,
        offset,
        normal,
        material.details,
        (length(instance.x_axis) + length(instance.y_axis) + length(instance.z_axis)) / 3.0,
        instance.number,
    );
}

fn uv_of(fragment: Fragment, uv_sets: vec4f, slot: u32) -> vec2f {
    let uv = select(uv_sets.xy, uv_sets.zw, (fragment.second_uv_textures & (1u << slot)) != 0u);
    if !has(FEATURE_UV_TRANSFORMS) {
        return uv;
    }
    let place = details[fragment.details].slots[slot];
    return uv.x * place.u_axis + uv.y * place.v_axis + place.origin;
}

/// White when the pipeline has no such texture. The first feature bits are those of the core slots.
fn material_texel(fragment: Fragment, slot: u32, image: texture_2d<f32>, filtering: sampler) -> vec4f {
    if !has(1u << slot) {
        return vec4f(1.0);
    }
    return textureSample(image, filtering, uv_of(fragment, fragment.uv_sets, slot));
}

fn base_color_of(fragment: Fragment) -> vec4f {
    return max(fragment.color, vec4f(0.0)) * material_texel(fragment, SLOT_BASE_COLOR, base_color_texture, base_color_sampler);
}

/// The samples that an alpha mask keeps. With MSAA, its edge fades over one pixel.
fn masked_samples(fragment: Fragment, alpha: f32) -> u32 {
    let margin = alpha - fragment.emissive_and_cutoff.w;
    let change = fwidth(alpha);
    if has(FEATURE_MSAA) && change > 1e-4 {
        return (1u << u32(4.0 * saturate(margin / change + 0.5) + 0.5)) - 1u;
    }
    return select(0u, 0xfu, margin >= 0.0);
}

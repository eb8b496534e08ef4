// Finds the surface where each path has landed, as the forward shader would. A shader can have only a few textures, so
// this runs once for each set of them, and takes the paths that have landed on that set.

import package::bindings::material::{
    base_color_sampler, base_color_texture, emissive_sampler, emissive_texture, metallic_roughness_sampler,
    metallic_roughness_texture, normal_sampler, normal_texture,
};
import package::bindings::path_meshes::{attributes, indices, materials, shading, texture_set};
import package::bindings::paths::{paths, wave};
import package::constants::ATTRIBUTE_WORDS;
import package::lib::features::has;
import package::lib::ground::{is_ground, paint_ground, place_on_map, site_at, with_layer};
import package::lib::guarded::{nonzero, positive};
import package::lib::material::slot_uv;
import package::lib::material_surface::{CoreTexels, Sighting, material_surface};
import package::lib::math::max_component;
import package::lib::path::state::{Landing, Segment, TO_READ_MATERIAL, TO_SHADE};
import package::lib::surface::{DIELECTRIC_F0, Surface};
import package::lib::tangent_frame::Steps;
import package::texture_slot;
import package::vertex::mesh::{Fragment, Instance, Vertex, fragment_of};

fn four_floats(word: u32) -> vec4f {
    return bitcast<vec4f>(vec4u(attributes[word], attributes[word + 1u], attributes[word + 2u], attributes[word + 3u]));
}

/// All but its position, as src/render/interface/formats.rs lays it out.
fn corner_of(landing: Landing, corner: u32) -> Vertex {
    let word = (landing.first_vertex + indices[landing.first_index + corner]) * ATTRIBUTE_WORDS;
    let color = vec4f(unpack2x16unorm(attributes[word + 11u]), unpack2x16unorm(attributes[word + 12u]));
    return Vertex(vec3f(0.0), four_floats(word).xyz, four_floats(word + 3u), four_floats(word + 7u), color);
}

fn between(a: Vertex, b: Vertex, c: Vertex, weights: vec3f) -> Vertex {
    var vertex: Vertex;
    vertex.normal = mat3x3f(a.normal, b.normal, c.normal) * weights;
    vertex.tangent = mat3x4f(a.tangent, b.tangent, c.tangent) * weights;
    vertex.uv_sets = mat3x4f(a.uv_sets, b.uv_sets, c.uv_sets) * weights;
    vertex.color = mat3x4f(a.color, b.color, c.color) * weights;
    return vertex;
}

/// The inverse of the ray scene's transform, without its translation.
fn world_from_mesh(landing: Landing) -> mat3x3f {
    let rows = landing.mesh_from_world;
    // Scaled to about unit size, so that the determinant neither overflows nor vanishes.
    let size = positive(max_component(abs(rows[0].xyz) + abs(rows[1].xyz) + abs(rows[2].xyz)));
    let x = rows[0].xyz / size;
    let y = rows[1].xyz / size;
    let z = rows[2].xyz / size;
    return mat3x3f(cross(y, z), cross(z, x), cross(x, y)) * (1.0 / nonzero(size * dot(x, cross(y, z))));
}

/// At full size, since the paths themselves cover the pixel.
fn texel_of(fragment: Fragment, slot: u32, image: texture_2d<f32>, image_sampler: sampler) -> vec4f {
    if !has(vec2u(1u << slot, 0u)) {
        return vec4f(1.0);
    }
    return textureSampleLevel(image, image_sampler, slot_uv(fragment, fragment.uv_sets, slot), 0.0);
}

/// An occlusion texture only stands in for what the paths find, so it is left out.
fn texels_of(fragment: Fragment) -> CoreTexels {
    return CoreTexels(
        fragment.color.rgb * texel_of(fragment, texture_slot::BASE_COLOR, base_color_texture, base_color_sampler).rgb,
        texel_of(fragment, texture_slot::METALLIC_ROUGHNESS, metallic_roughness_texture, metallic_roughness_sampler),
        texel_of(fragment, texture_slot::NORMAL, normal_texture, normal_sampler),
        vec4f(1.0),
        texel_of(fragment, texture_slot::EMISSIVE, emissive_texture, emissive_sampler),
    );
}

fn mesh_surface(landing: Landing, segment: Segment) -> Surface {
    let a = corner_of(landing, 0u);
    let b = corner_of(landing, 1u);
    let c = corner_of(landing, 2u);
    let axes = world_from_mesh(landing);
    // The vertex has no position, so the instance's origin is the point itself.
    let position = segment.origin + landing.distance * segment.direction;
    let instance = Instance(axes[0], axes[1], axes[2], position, landing.material, 0u);
    let fragment = fragment_of(between(a, b, c, landing.weights), instance, materials[landing.material]);

    let edges = axes * mat2x3f(landing.corners[1] - landing.corners[0], landing.corners[2] - landing.corners[0]);
    let steps = Steps(edges, mat2x4f(b.uv_sets - a.uv_sets, c.uv_sets - a.uv_sets));
    let sighting = Sighting(-segment.direction, landing.is_front != 0u, steps, mat2x4f());
    return material_surface(fragment, texels_of(fragment), sighting);
}

fn terrain_surface(landing: Landing, segment: Segment) -> Surface {
    var surface: Surface;
    surface.position = segment.origin + landing.distance * segment.direction;
    surface.to_eye = -segment.direction;
    surface.occlusion = 1.0;
    surface.dielectric_f0 = vec3f(DIELECTRIC_F0);
    surface.dielectric_f90 = 1.0;

    let slopes_uv = (place_on_map(shading.ground.place, surface.position) + 0.5) / max(vec2f(textureDimensions(normal_texture)), vec2f(1.0));
    let slopes = textureSampleLevel(normal_texture, normal_sampler, slopes_uv, 0.0).xy;
    var site = site_at(shading.ground.place, shading.ground.mottle, surface.position, slopes, 0.0);
    site.normal *= select(-1.0, 1.0, landing.is_front != 0u);
    var paint = shading.ground.paint;
    for (var layer = 0u; layer < shading.ground.layer_count; layer++) {
        paint = with_layer(paint, shading.ground.layers[layer], site);
    }
    paint_ground(&surface, paint, site);
    return surface;
}

@compute @workgroup_size(64)
fn read_materials(@builtin(global_invocation_id) id: vec3u) {
    let number = id.x;
    if number >= wave.path_count || paths[number].stage != TO_READ_MATERIAL + texture_set.number {
        return;
    }
    let landing = paths[number].landing;
    if is_ground(landing.object) {
        paths[number].surface = terrain_surface(landing, paths[number].segment);
    } else {
        paths[number].surface = mesh_surface(landing, paths[number].segment);
    }
    paths[number].stage = TO_SHADE;
}

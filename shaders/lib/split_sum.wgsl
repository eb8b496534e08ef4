// How much light a lobe reflects in all (its directional albedo), from a table made by gpu_scene/split_sum.rs.

import package::bindings::lighting::{cube_atlas, linear_sampler};
import package::constants::{SPLIT_SUM_LAYER, TABLE_SIDE};
import package::lib::guarded::safe_sqrt;

struct SplitSum {
    /// The GGX lobe reflects `f0 * f0_scale + f90 * f90_scale`.
    f0_scale: f32,
    f90_scale: f32,
    sheen_albedo: f32,
}

/// The shares of the light that leave a rough surface after one bounce, and after more.
struct SpecularAlbedo {
    single_scatter: vec3f,
    multiple_scatter: vec3f,
}

/// Each table of the GGX lobe lies in the top left corner of one of the cube atlas's layers.
fn look_up(table_layer: u32, n_dot_v: f32, roughness: f32) -> vec4f {
    let texel = saturate(vec2f(safe_sqrt(n_dot_v), roughness)) * f32(TABLE_SIDE - 1u) + 0.5;
    return textureSampleLevel(cube_atlas, linear_sampler, texel / vec2f(textureDimensions(cube_atlas)), table_layer, 0.0);
}

fn split_sum(n_dot_v: f32, roughness: f32) -> SplitSum {
    let stored = look_up(SPLIT_SUM_LAYER, n_dot_v, roughness);
    return SplitSum(stored.x, stored.y, stored.z);
}

fn specular_albedo(f0: vec3f, f90: f32, table: SplitSum) -> SpecularAlbedo {
    let single_scatter = f0 * table.f0_scale + f90 * table.f90_scale;
    // The mean of Schlick's Fresnel term over the hemisphere.
    let mean_fresnel = mix(f0, vec3f(f90), 1.0 / 21.0);
    return with_further_bounces(single_scatter, mean_fresnel, table);
}

/// For a lobe whose microfacets all reflect alike, as those under a thin film are taken to.
fn film_albedo(reflectance: vec3f, table: SplitSum) -> SpecularAlbedo {
    return with_further_bounces(reflectance * (table.f0_scale + table.f90_scale), reflectance, table);
}

fn with_further_bounces(single_scatter: vec3f, mean_fresnel: vec3f, table: SplitSum) -> SpecularAlbedo {
    let bounces_again = saturate(1.0 - table.f0_scale - table.f90_scale) * mean_fresnel;
    // The sum of the geometric series of further bounces.
    return SpecularAlbedo(single_scatter, single_scatter * bounces_again / max(1.0 - bounces_again, vec3f(1e-3)));
}

fn total_albedo(albedo: SpecularAlbedo) -> vec3f {
    return albedo.single_scatter + albedo.multiple_scatter;
}

//! Broken shaders fail the self-test, each in the checks that are meant for it.

use super::check_named;
use crate::render::ShaderEdits;
use crate::selftest::{CHECKS, Runner, Status};
use std::path::Path;

/// A statement that is put at the start of a function.
struct Mutation {
    /// In whichever shader file has it.
    function: &'static str,
    statement: &'static str,
    fails: &'static [&'static str],
}

/// `not_a_number(x)` is NaN for any finite `x`, in a way that a compiler does not see through.
const HELPERS: &str = "
fn not_a_number(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) | 0x7fc00000u); }
";

const MUTATIONS: &[Mutation] = &[
    // A patch's edge takes no heed of its neighbour.
    Mutation { function: "weight_at", statement: "return drawn.weight;", fails: &["terrain.cracks"] },
    // The range's window is 1% too dim.
    Mutation {
        function: "range_attenuation",
        statement: "return 0.99 * saturate(1.0 - pow(distance_squared / lights[light].range_squared, 2.0));",
        fails: &["radiance.point"],
    },
    // The cone's ramp is not squared.
    Mutation {
        function: "cone_attenuation",
        statement: "return saturate(lights[light].cone_offset - dot(lights[light].cone_axis, to_light));",
        fails: &["radiance.spot"],
    },
    // There is no Fresnel effect.
    Mutation { function: "fresnel_of", statement: "return brdf.f0;", fails: &["radiance.sun"] },
    // The picture is encoded with a plain square root.
    Mutation { function: "srgb_from_linear", statement: "return sqrt(color);", fails: &["texture.color"] },
    // There is no multiple scattering.
    Mutation {
        function: "with_further_bounces",
        statement: "return SpecularAlbedo(single_scatter, vec3f(0.0));",
        fails: &["furnace.color"],
    },
    // One level of one size of cube map is NaN, as an inexact division under a square root would make it.
    Mutation {
        function: "lobe_radiance",
        statement: "if job.level == 2u && job.last_level == 3u { return vec3f(not_a_number(normal.x)); }",
        fails: &["furnace.map"],
    },
    Mutation {
        function: "lobe_radiance",
        statement: "if job.level == 1u && job.last_level == 2u { return vec3f(not_a_number(normal.x)); }",
        fails: &["furnace.probe"],
    },
    // One face of the cube is upside down.
    Mutation {
        function: "world_from_face",
        statement: "if face == 4u { return normalize(v); }",
        fails: &["environment.directions"],
    },
    Mutation { function: "phase", statement: "return 1.0 / 12.0;", fails: &["fog.scattering"] },
    // A few clusters are read from the wrong slice.
    Mutation {
        function: "cluster_first_word",
        statement: "if all(tile == vec2u(9u, 5u)) { return 3u * (5u * grid.size.x + 9u); }",
        fails: &["clustered.lists", "wgsl.clusters"],
    },
    // Refining drops a few lights, a few decals or one probe.
    Mutation {
        function: "light_cone_touches",
        statement: "if light % 16u == 3u { return false; }",
        fails: &["clustered.refined"],
    },
    Mutation {
        function: "decal_touches",
        statement: "if id % 16u == 3u { return false; }",
        fails: &["clustered.refined"],
    },
    Mutation { function: "probe_touches", statement: "if id == 1u { return false; }", fails: &["clustered.msaa"] },
    // The GPU's builder loses the volumes just to the right of the picture's middle.
    Mutation {
        function: "is_beside",
        statement: "if cell.u.x > 0.0 && cell.u.x < 0.2 { return true; }",
        fails: &["clustered.gpu"],
    },
    // The pyramid is read as if a wall stood in the middle of the yard.
    Mutation { function: "is_occluded", statement: "return bounds.depth.x > 15.0;", fails: &["culling.occlusion"] },
    // Morph targets do nothing.
    Mutation { function: "morphed", statement: "return rest;", fails: &["animation.compute"] },
    // The pre-pass's depth is off by about one bit.
    Mutation {
        function: "transform_position",
        statement: "return (camera.clip_from_offset * vec4f(offset_of(position, instance), 1.0))
            * vec4f(1.0, 1.0, 1.0000002, 1.0);",
        fails: &["equal.solid", "equal.deformed"],
    },
    // The pre-pass drops a column of a mask's pixels that shading keeps. OpenGL takes this way under MSAA too.
    Mutation {
        function: "alpha_test",
        statement: "if u32(fragment.clip.x) == 90u { discard; }",
        fails: &["equal.masked"],
    },
    // A mask has no holes.
    Mutation { function: "kept_samples", statement: "return ALL_SAMPLES;", fails: &["mask.coverage"] },
    // Shadows lie a few texels to one side.
    Mutation {
        function: "atlas_uv",
        statement: "return shadow_tiles[tile].center_uv + 8.0 * shading.shadow_texel_uv
            + shadow_tiles[tile].half_size_uv * vec2f(ndc.x, -ndc.y);",
        fails: &["shadow.point", "shadow.spot", "shadow.sun"],
    },
    // Rays start a few centimetres above their surface.
    Mutation {
        function: "lifted_position",
        statement: "return camera.eye + offset + 0.03 * normal;",
        fails: &["shadow.traced"],
    },
    // An edge's angle is taken for its sine.
    Mutation { function: "edge_term", statement: "return cross(start, end);", fails: &["radiance.rect"] },
    // Objects have no motion vectors.
    Mutation { function: "previous_instance", statement: "return instance;", fails: &["taa.edges"] },
    // A ray skips past the end of the empty space.
    Mutation { function: "end_of_empty_space", statement: "return ray.entry + 2.3;", fails: &["smoke.grid"] },
    // Voxels pass on half of their light.
    Mutation { function: "light_of_side", statement: "return vec3f(1.0);", fails: &["indirect.bounces"] },
    // No horizon is found.
    Mutation { function: "screen_visibility", statement: "return 1.0;", fails: &["indirect.ao"] },
    // The screen's reflection is never fully trusted.
    Mutation { function: "trust_in_hit", statement: "return 0.9;", fails: &["indirect.ssr"] },
    // A bounce loses the light that has met several microfacets.
    Mutation {
        function: "evaluate_conserving",
        statement: "return layered(scatterer.brdf, lobes_toward(scatterer.brdf, to_light));",
        fails: &["path.furnace"],
    },
    // A vector with no length is normalised all the same.
    Mutation {
        function: "normalize_or",
        statement: "if dot(v, v) == 0.0 { return vec3f(not_a_number(v.x)); }",
        fails: &["finite.surfaces"],
    },
    // A lamp that lies on the line of sight gives NaN.
    Mutation {
        function: "mean_inverse_square",
        statement: "if length(cross(to_position, cell.direction)) < 1e-4 { return not_a_number(distance_squared); }",
        fails: &["finite.fog"],
    },
    // Bloom turns very bright light into NaN.
    Mutation {
        function: "upsample",
        statement: "let wide = diagonal_taps(point.uv, 0.6); if wide.r > 1e3 { return vec4f(not_a_number(wide.r)); }",
        fails: &["finite.overflow"],
    },
    // A capsule is taken to have square ends.
    Mutation { function: "bvh_gap_squared", statement: "return 0.0;", fails: &["wgsl.bvh"] },
    // A hit does not shorten the ray.
    Mutation {
        function: "cross_triangle",
        statement: "return Crossing(MISS, vec3f(0.0));",
        fails: &["wgsl.traversal"],
    },
];

impl Mutation {
    fn edits(&self) -> ShaderEdits {
        let signature = format!("fn {}(", self.function);
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
        let mut edits = ShaderEdits::new();
        for entry in walkdir::WalkDir::new(&folder) {
            let path = entry.unwrap().into_path();
            let mut text = std::fs::read_to_string(&path).unwrap_or_default();
            if let Some(start) = text.find(&signature) {
                let body = start + text[start..].find('{').unwrap() + 1;
                // The `if` keeps the rest of the body reachable, as WGSL wants it.
                text.insert_str(body, &format!(" if true {{ {} }}", self.statement));
                let file = path.strip_prefix(&folder).unwrap().with_extension("");
                edits.insert(file.to_string_lossy().replace('\\', "/"), text + HELPERS);
            }
        }
        assert_eq!(edits.len(), 1, "exactly one shader must have `{signature}`");
        edits
    }
}

/// Every mutation must still find its function, but only the first few are drawn with.
#[test]
fn a_broken_shader_fails_the_checks_that_are_meant_for_it() {
    MUTATIONS.iter().for_each(|mutation| drop(mutation.edits()));
    assert_noticed(&MUTATIONS[..5]);
}

#[test]
#[ignore = "it takes minutes without a graphics card; see docs/testing.md"]
fn at_length_each_broken_shader_fails_the_checks_that_are_meant_for_it() {
    assert_noticed(MUTATIONS);
}

fn assert_noticed(mutations: &[Mutation]) {
    let (mut runner, _) = Runner::open(None).unwrap();
    let mut unnoticed = Vec::new();
    for mutation in mutations {
        runner.set_shaders(mutation.edits());
        for name in mutation.fails {
            let result = runner.run(check_named(name));
            println!("{:<22}{}", mutation.function, result.line());
            // A mutation that no longer compiles fails too, but without a figure.
            if result.status() != Status::Failed || result.figure_text() == "-" {
                unnoticed.push(format!("{}: {}", mutation.function, result.line()));
            }
        }
    }
    assert!(unnoticed.is_empty(), "{unnoticed:#?}");
}

#[test]
fn every_check_of_a_shader_has_a_mutation() {
    for check in CHECKS.iter().filter(|check| check.name != "timestamps") {
        assert!(MUTATIONS.iter().any(|mutation| mutation.fails.contains(&check.name)), "none for {}", check.name);
    }
}

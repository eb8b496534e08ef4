// Prefilters a cube map for image-based lighting, one face of one level to a draw.
//
//     panorama, or six pictures ─ cube texels ─ light tree ─ a level for each roughness, in the cube atlas
//
// Sampling the lobe at some dozens of places would hit a small sun from one texel and miss it from the next. So every
// texel of the source is counted exactly once, by way of the tree of light_tree.wgsl: in small patches where the lobe
// changes quickly, and in large ones elsewhere.

import package::bindings::prefilter::{nodes, texels};
import package::constants::{DIFFUSE_CUBE_SIDE, LIGHT_TREE_ROOTS};
import package::lib::color::pack_radiance;
import package::lib::cube_atlas::{cube_point, world_from_face};
import package::lib::guarded::{TINY, positive, safe_sqrt};
import package::lib::math::square;
import package::vertex::screen::ScreenPoint;

const FIRST_ROOT: u32 = LIGHT_TREE_ROOTS / 3u;
const ROOTS_END: u32 = FIRST_ROOT + LIGHT_TREE_ROOTS;

/// A patch is taken whole if it is at most this share as wide as the angle over which the lobe changes there. Level 1
/// has three quarters of the texels to filter, and settles for less.
const MAX_PATCH_SHARE: f32 = 0.4;
const MAX_PATCH_SHARE_AT_LEVEL_1: f32 = 0.7;
/// Diffuse light has a kink at the horizon, so the patches that lie across it are split down to this width.
const HORIZON_PATCH_RADIANS: f32 = 0.13;

/// What a draw is to make.
struct Job {
    face: u32,
    level: u32,
    last_level: u32,
    /// Of the source's faces, and of level 0.
    source_side: u32,
}

/// The draw's parameter is `| source side : 16 | last level : 4 | level : 4 | face : 8 |`.
fn job_of(point: ScreenPoint) -> Job {
    let bits = point.parameter;
    return Job(bits & 0xffu, (bits >> 8u) & 0xfu, (bits >> 12u) & 0xfu, bits >> 16u);
}

fn source_radiance(job: Job, direction: vec3f) -> vec3f {
    let point = cube_point(direction);
    let texel = vec2u(point.uv * f32(job.source_side));
    return texels[(point.face * job.source_side + texel.y) * job.source_side + texel.x].rgb;
}

/// The mean radiance over the GGX lobe of an eye that looks along `normal`, weighted by the cosine. At the last level
/// the roughness is 1, where GGX is the same everywhere, so that level is the diffuse light too.
fn lobe_radiance(job: Job, normal: vec3f) -> vec3f {
    // The inverse of `blur` in lib/ambient.wgsl.
    let roughness = 1.0 - safe_sqrt(f32(job.last_level - job.level) / f32(job.last_level));
    let alpha_squared = square(square(roughness));
    let max_patch_share = select(MAX_PATCH_SHARE, MAX_PATCH_SHARE_AT_LEVEL_1, job.level == 1u);
    let is_diffuse = job.level == job.last_level;
    let first_leaf = job.source_side * job.source_side / 2u;

    var sum = vec4f(0.0);
    var index = FIRST_ROOT;
    loop {
        // Each of these is for red, green, blue, and a radiance of 1.
        let node = nodes[index];
        let irradiance = node * normal;
        let light = sqrt(max(node[0] * node[0] + node[1] * node[1] + node[2] * node[2], vec4f(TINY)));
        let cosine = min(irradiance / light, vec4f(1.0));
        // GGX at the halfway vector goes as 1 / spread^2. Near the normal, spread is angle^2 + (2 alpha)^2.
        let spread = 2.0 * (1.0 - cosine + alpha_squared * (1.0 + cosine));

        let patch_radians = sqrt(light.w);
        let is_too_wide = light.w > square(max_patch_share) * spread.w;
        let is_across_horizon = abs(cosine.w) < 0.7 * patch_radians && patch_radians > HORIZON_PATCH_RADIANS;
        if index < first_leaf && (is_too_wide || (is_diffuse && is_across_horizon)) {
            index *= 4u;
            continue;
        }
        sum += max(irradiance, vec4f(0.0)) / max(spread * spread, vec4f(TINY));

        // On to the next sibling, or to that of the nearest ancestor which has one.
        index++;
        while index % 4u == 0u && index > ROOTS_END {
            index /= 4u;
        }
        if index == ROOTS_END {
            break;
        }
    }
    // Dividing by what a radiance of 1 came to leaves a uniform environment exactly as it is.
    return sum.rgb / positive(sum.w);
}

/// The texels of the cube that one texel of an atlas cell stands for, as directions in the face's frame.
struct CellTexel {
    count: u32,
    first: vec3f,
    second: vec3f,
    third: vec3f,
}

/// Within the face that is the texel itself. On the cell's border it is the texel across the cube's edge, and in the
/// cell's corners the three texels that meet at the cube's corner.
fn cell_texel(uv: vec2f, side: u32) -> CellTexel {
    let texel = floor(uv * f32(side + 2u)) - 1.0;
    let on_face = 2.0 * (texel + 0.5) / f32(side) - 1.0;
    let outermost = 1.0 - 1.0 / f32(side);
    let inside = clamp(on_face, vec2f(-outermost), vec2f(outermost));

    let own = vec3f(inside, 1.0);
    let across_x = vec3f(sign(on_face.x), inside.y, outermost);
    let across_y = vec3f(inside.x, sign(on_face.y), outermost);
    let is_border = abs(on_face) > vec2f(1.0);
    let first = select(select(own, across_y, is_border.y), across_x, is_border.x);
    return CellTexel(select(1u, 3u, all(is_border)), first, across_y, own);
}

fn direction_of(job: Job, texel: CellTexel, index: u32) -> vec3f {
    return world_from_face(job.face, select(select(texel.third, texel.second, index == 1u), texel.first, index == 0u));
}

@fragment
fn filter_level(point: ScreenPoint) -> @location(0) vec4f {
    let job = job_of(point);
    let side = select(job.source_side >> job.level, DIFFUSE_CUBE_SIDE, job.level == job.last_level);
    let texel = cell_texel(point.uv, side);
    var sum = vec3f(0.0);
    for (var index = 0u; index < texel.count; index++) {
        let direction = direction_of(job, texel, index);
        if job.level == 0u {
            sum += source_radiance(job, direction);
        } else {
            sum += lobe_radiance(job, direction);
        }
    }
    return pack_radiance(sum / f32(texel.count));
}

// Reads, while shading, what the effects on the screen have found. The layers of `screen_light` hold:
//
//     VISIBILITY_LAYER    | the share of the hemisphere that is open | the root of the depth buffer's value | 1 if blended |
//     DIFFUSE_LAYER       | the mean exposed radiance around the normal | 1 where there is a surface |
//     CONE_LAYER          | the exposed radiance of the surfaces in the specular lobe | the sky's share of the lobe |
//     MIRROR_LAYER        | the exposed radiance that the screen shows in the mirror direction | how far to trust it |

import package::bindings::camera::camera;
import package::bindings::lighting::screen_light;
import package::constants::{CONE_LAYER, DIFFUSE_LAYER, MIRROR_LAYER, VISIBILITY_LAYER};
import package::feature;
import package::lib::features::has;
import package::lib::guarded::safe_sqrt;

/// The pixel whose light the fragment takes.
var<private> own_pixel: vec2i;
/// Where a blended surface lies over an opaque one, the effects have seen only the one that shows more. The other
/// borrows its diffuse light, and nothing else.
var<private> is_seen_by_effects: bool;

fn depth_gap(pixel: vec2i, root_of_depth: f32) -> f32 {
    return abs(textureLoad(screen_light, pixel, VISIBILITY_LAYER, 0).y - root_of_depth);
}

/// Call this before shading a fragment. `clip` is its built-in position.
///
/// With MSAA a pixel may show several surfaces, and the effects have seen only one. Each of the others takes the light of
/// the neighbour that is nearest to it in depth.
fn find_screen_light(clip: vec4f, is_blended: bool, alpha: f32) {
    let pixel = vec2i(clip.xy);
    own_pixel = pixel;
    if has(feature::MSAA) && has(feature::AO | feature::SSR | feature::CONE_REFLECTIONS) {
        let root_of_depth = safe_sqrt(clip.z);
        var best_gap = depth_gap(pixel, root_of_depth) - 0.002 * root_of_depth;
        var steps = array(vec2i(1, 0), vec2i(0, 1), vec2i(-1, 0), vec2i(0, -1));
        for (var index = 0u; index < 4u && best_gap > 0.0; index++) {
            let neighbour = clamp(pixel + steps[index], vec2i(0), vec2i(camera.size_pixels) - 1);
            let gap = depth_gap(neighbour, root_of_depth);
            own_pixel = select(own_pixel, neighbour, gap < best_gap);
            best_gap = min(gap, best_gap);
        }
    }
    if has(feature::AO | feature::SSR | feature::CONE_REFLECTIONS) {
        let has_seen_blended = textureLoad(screen_light, own_pixel, VISIBILITY_LAYER, 0).z != 0.0;
        is_seen_by_effects = select(!has_seen_blended, has_seen_blended && alpha >= 0.5, is_blended);
    }
}

fn screen_visibility() -> f32 {
    if !has(feature::AO) || !is_seen_by_effects {
        return 1.0;
    }
    return textureLoad(screen_light, own_pixel, VISIBILITY_LAYER, 0).x;
}

fn screen_diffuse() -> vec4f {
    if !has(feature::INDIRECT) {
        return vec4f(0.0);
    }
    return textureLoad(screen_light, own_pixel, DIFFUSE_LAYER, 0);
}

fn screen_cone() -> vec4f {
    return textureLoad(screen_light, own_pixel, CONE_LAYER, 0);
}

fn screen_mirror() -> vec4f {
    return textureLoad(screen_light, own_pixel, MIRROR_LAYER, 0);
}

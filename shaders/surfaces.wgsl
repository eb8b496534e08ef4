// Stores the shape of the surface that gives each pixel most of its colour, for the effects that run before it is shaded:
//
//     | the depth buffer's value | geometric normal | shading normal | whether it is blended, and its roughness : 16 each |

import package::lib::clusters::lists_at;
import package::lib::fragment::surface_of;
import package::lib::mask::is_masked_out;
import package::lib::material::{alpha_cutoff, base_color_of};
import package::lib::octahedral::pack_direction;
import package::vertex::mesh::Fragment;

fn shape_of(fragment: Fragment, is_front: bool) -> vec4u {
    // Decals count, since a puddle is smooth and flat where its floor is not.
    let surface = surface_of(fragment, fragment.offset, is_front, vec3f(1.0), lists_at(fragment.offset).decals);
    return vec4u(
        bitcast<u32>(fragment.clip.z),
        pack_direction(surface.geometric_normal),
        pack_direction(surface.normal),
        pack2x16unorm(vec2f(f32(alpha_cutoff(fragment) < 0.0), surface.roughness)),
    );
}

@fragment
fn store_shape(fragment: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4u {
    return shape_of(fragment, is_front);
}

@fragment
fn store_masked_shape(fragment: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4u {
    let is_hole = is_masked_out(fragment, base_color_of(fragment).a);
    let shape = shape_of(fragment, is_front);
    if is_hole {
        discard;
    }
    return shape;
}

@fragment
fn store_blended_shape(fragment: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4u {
    let alpha = base_color_of(fragment).a;
    let shape = shape_of(fragment, is_front);
    if alpha < 0.5 {
        discard;
    }
    return shape;
}

// Draws one lamp among very many, by what it is likely to give a point, and finds the lamps that the camera sees.
//
// The lamps lie in a binary tree. A draw walks down it, and at each node takes a child by its intensity and its distance,
// so it costs the logarithm of their number.

import package::bindings::lighting::{light_shapes, lights, shading};
import package::bindings::paths::wave;
import package::constants::PATH_NODE_ROWS;
import package::feature;
import package::lib::features::has;
import package::lib::guarded::positive;
import package::lib::light_shapes::{area_of, distance_to_light, to_light_center};
import package::lib::lights::cone_attenuation;
import package::lib::math::square;
import package::lib::path::tables::{TreeNode, tree_node};
import package::lib::random::{random_bits, random_float};
import package::lib::rays::intersect::{MISS, box_entry, line_of};

struct DrawnLight {
    light: u32,
    /// Zero if the draw found none that reaches the point.
    chance: f32,
}

/// The glowing body of a light, as a ray meets it.
struct Body {
    luminance: vec3f,
    /// MISS if it meets none.
    distance: f32,
}

/// Above zero wherever one of the node's lamps may reach.
fn importance_of(node: TreeNode, position: vec3f) -> f32 {
    let gap = distance(position, clamp(position, node.low, node.high));
    var attenuation = saturate(1.0 - square(square(gap / positive(node.range))));
    if node.is_leaf {
        attenuation *= cone_attenuation(node.item, to_light_center(node.item, position).direction);
    }
    // Within its box, a node's lamps lie about half the box away.
    let reach = max(distance(position, 0.5 * (node.low + node.high)), 0.5 * distance(node.low, node.high));
    return node.intensity * attenuation / max(square(reach), 1e-12);
}

fn draw_lamp(position: vec3f) -> DrawnLight {
    if wave.lights_row == wave.decals_row {
        return DrawnLight();
    }
    var row = wave.lights_row;
    var node = tree_node(row);
    var chance = 1.0;
    while !node.is_leaf && chance > 0.0 {
        let left = importance_of(tree_node(row + PATH_NODE_ROWS), position);
        let right = importance_of(tree_node(node.right_child), position);
        let goes_left = random_float() * (left + right) < left;
        chance *= select(right, left, goes_left) / positive(left + right);
        row = select(node.right_child, row + PATH_NODE_ROWS, goes_left);
        node = tree_node(row);
    }
    return DrawnLight(node.item, chance);
}

/// One of `draw_count` draws. If there are no more directional lights than that, each is taken once.
fn draw_directional(draw: u32, draw_count: u32) -> DrawnLight {
    let count = shading.directional_count;
    if !has(feature::DIRECTIONAL) || count <= draw_count {
        return DrawnLight(shading.light_count + draw, f32(has(feature::DIRECTIONAL) && draw < count));
    }
    return DrawnLight(shading.light_count + random_bits() % count, f32(draw_count) / f32(count));
}

fn nearer_body(body: Body, light: u32, origin: vec3f, direction: vec3f, reach: f32) -> Body {
    let distance = distance_to_light(light, origin, direction);
    if light_shapes[light].is_visible != 0u && distance > 0.0 && distance < min(reach, body.distance) {
        return Body(lights[light].color / area_of(light), distance);
    }
    return body;
}

/// The nearest visible light along a ray, within `reach`.
fn nearest_body(origin: vec3f, direction: vec3f, reach: f32) -> Body {
    var body = Body(vec3f(0.0), MISS);
    if !has(feature::LIGHT_SHAPES) {
        return body;
    }
    let line = line_of(origin, direction);
    var row = wave.lights_row;
    while row < wave.decals_row {
        let node = tree_node(row);
        let is_entered = node.has_visible_light && box_entry(line, node.low, node.high, min(reach, body.distance)) < MISS;
        row = select(node.end, row + PATH_NODE_ROWS, is_entered);
        if is_entered && node.is_leaf {
            body = nearer_body(body, node.item, origin, direction, reach);
        }
    }
    for (var index = 0u; index < shading.directional_count; index++) {
        body = nearer_body(body, shading.light_count + index, origin, direction, reach);
    }
    return body;
}

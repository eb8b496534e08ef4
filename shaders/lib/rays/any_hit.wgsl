// Finds whether anything blocks a ray toward a light.
//
// Any blocker will do, so the order of the nodes does not matter. They are walked as they lie in memory, stepping over
// each subtree that the ray misses. That needs no stack, and so few registers.

import package::constants::{RAY_BLOCKER_FLAGS, RAY_INSTANCE_ROWS, RAY_NODE_ROWS, RAY_TRIANGLE_ROWS};
import package::lib::rays::hits::{Hit, Ray, blocks_light};
import package::lib::rays::intersect::{Line, MISS, box_entry, cross_triangle, line_in_mesh, line_of};
import package::lib::rays::rows::{Rows, instance_box, mesh_nodes, node_at, top_level, triangle_at};
import package::lib::rays::terrain::terrain_hit;

/// The items of the next leaf that the line enters, or none when there are no more. It uses up `nodes` as it goes.
fn next_leaf(nodes: ptr<function, Rows>, line: Line, reach: f32) -> Rows {
    var items = Rows();
    while items.start == items.end && nodes.start < nodes.end {
        let node = node_at(nodes.start);
        let is_entered = box_entry(line, node.low, node.high, reach) < MISS;
        nodes.start = select(node.rows.end, nodes.start + RAY_NODE_ROWS, is_entered || node.is_leaf);
        if is_entered && node.is_leaf {
            items = node.rows;
        }
    }
    return items;
}

/// The next instance that can block the ray and whose box its line enters, or 0. `leaf` holds what is left of a leaf.
fn next_instance(nodes: ptr<function, Rows>, leaf: ptr<function, Rows>, line: Line, ray: Ray) -> u32 {
    var found = 0u;
    while found == 0u && (leaf.start < leaf.end || nodes.start < nodes.end) {
        if leaf.start == leaf.end {
            *leaf = next_leaf(nodes, line, ray.reach);
        }
        for (; found == 0u && leaf.start < leaf.end; leaf.start += RAY_INSTANCE_ROWS) {
            let bounds = instance_box(leaf.start);
            let can_block = (bounds.flags & ray.heeded_flags & RAY_BLOCKER_FLAGS) != 0u;
            if can_block && box_entry(line, bounds.low, bounds.high, ray.reach) < MISS {
                found = leaf.start;
            }
        }
    }
    return found;
}

fn is_blocked_by(ray: Ray, world_line: Line, instance: u32) -> bool {
    let line = line_in_mesh(world_line, instance);
    var nodes = mesh_nodes(instance);
    var is_blocked = false;
    while !is_blocked && nodes.start < nodes.end {
        let leaf = next_leaf(&nodes, line, ray.reach);
        for (var triangle = leaf.start; !is_blocked && triangle < leaf.end; triangle += RAY_TRIANGLE_ROWS) {
            let crossing = cross_triangle(line, triangle_at(triangle));
            if crossing.distance < ray.reach {
                is_blocked = blocks_light(ray, Hit(instance, triangle, crossing.distance, crossing.weights));
            }
        }
    }
    return is_blocked;
}

fn is_ray_blocked(ray: Ray) -> bool {
    let line = line_of(ray.origin, ray.direction);
    // The tree of moving objects follows that of the still ones, so one walk takes in both.
    var nodes = Rows(top_level().still_root, top_level().nodes_end);
    var leaf = Rows();
    var is_blocked = false;
    while !is_blocked {
        let instance = next_instance(&nodes, &leaf, line, ray);
        if instance == 0u {
            break;
        }
        is_blocked = is_blocked_by(ray, line, instance);
    }
    return is_blocked || terrain_hit(ray, false).instance != 0u;
}

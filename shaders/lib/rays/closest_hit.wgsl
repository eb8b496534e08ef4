// Finds the first surface along a ray. Nodes are visited from front to back, since a near hit spares those behind it.

import package::constants::{RAY_INSTANCE_ROWS, RAY_NODE_ROWS, RAY_TRIANGLE_ROWS};
import package::lib::rays::hits::{Hit, Ray, is_seen};
import package::lib::rays::intersect::{Line, MISS, box_entry, cross_triangle, line_in_mesh, line_of};
import package::lib::rays::rows::{Rows, instance_box, mesh_nodes, node_at, top_level, triangle_at};
import package::lib::rays::terrain::terrain_hit;

/// The nodes still to visit: those of the top level, and after them those of the bottom level. No builder makes a tree
/// deeper than 64. It is no member of a struct, because FXC cannot store into an array that lies in one.
var<private> stack: array<u32, 130>;
var<private> stack_size: u32;
/// How many nodes all the rays of this thread have entered.
var<private> nodes_visited: u32;

fn push(node: u32) {
    stack[stack_size] = node;
    stack_size++;
}

fn node_entry(line: Line, row: u32, reach: f32) -> f32 {
    let node = node_at(row);
    return box_entry(line, node.low, node.high, reach);
}

/// The items of the next leaf that the line enters, or none once the stack is down to `floor`.
fn next_leaf(floor: u32, line: Line, reach: f32) -> Rows {
    var items = Rows();
    while items.start == items.end && stack_size > floor {
        stack_size--;
        let row = stack[stack_size];
        let node = node_at(row);
        if box_entry(line, node.low, node.high, reach) < MISS {
            nodes_visited++;
            if node.is_leaf {
                items = node.rows;
            } else {
                let left = row + RAY_NODE_ROWS;
                let right = node.rows.start;
                let is_left_nearer = node_entry(line, left, reach) <= node_entry(line, right, reach);
                push(select(left, right, is_left_nearer));
                push(select(right, left, is_left_nearer));
            }
        }
    }
    return items;
}

fn search_instance(closest: ptr<function, Hit>, ray: Ray, line: Line, instance: u32, culls_back_faces: bool) {
    let floor = stack_size;
    push(mesh_nodes(instance).start);
    while stack_size > floor {
        let leaf = next_leaf(floor, line, closest.distance);
        for (var triangle = leaf.start; triangle < leaf.end; triangle += RAY_TRIANGLE_ROWS) {
            let crossing = cross_triangle(line, triangle_at(triangle));
            let hit = Hit(instance, triangle, crossing.distance, crossing.weights);
            if hit.distance < closest.distance && is_seen(ray, hit, culls_back_faces) {
                *closest = hit;
            }
        }
    }
}

/// Its instance is 0 if the ray meets nothing.
fn closest_hit(ray: Ray, culls_back_faces: bool) -> Hit {
    let line = line_of(ray.origin, ray.direction);
    let top = top_level();
    stack_size = 0u;
    if top.moving_root < top.nodes_end {
        push(top.moving_root);
    }
    if top.still_root < top.moving_root {
        push(top.still_root);
    }
    var closest = terrain_hit(ray, culls_back_faces);
    while stack_size > 0u {
        let leaf = next_leaf(0u, line, closest.distance);
        for (var instance = leaf.start; instance < leaf.end; instance += RAY_INSTANCE_ROWS) {
            let bounds = instance_box(instance);
            if (bounds.flags & ray.heeded_flags) != 0u && box_entry(line, bounds.low, bounds.high, closest.distance) < MISS {
                search_instance(&closest, ray, line_in_mesh(line, instance), instance, culls_back_faces);
            }
        }
    }
    return closest;
}

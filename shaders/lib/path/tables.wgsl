// Reads `path_tables`, which src/render/path_tracer/tables.rs lays out as rows of four words.
//
//     node of a tree    | lowest corner  | right child        |    Its left child follows it.
//                       | highest corner | the end of subtree |
//                       | intensity | range | a leaf's item | whether it holds a visible light |
//
//     mesh              | first index | first vertex | | |
//     material          | its set of textures | | | |
//     sky               for each cell, the chance of drawing it or one before it, out of 2^32; four to a row

import package::bindings::paths::path_tables;
import package::constants::{PATH_NODE_ROWS, PATH_TABLE_WIDTH};

/// In a tree of lamps or of decals. A leaf has one item.
struct TreeNode {
    low: vec3f,
    high: vec3f,
    right_child: u32,
    end: u32,
    /// Of all its lamps together, in candela, and the longest range among them.
    intensity: f32,
    range: f32,
    item: u32,
    is_leaf: bool,
    has_visible_light: bool,
}

fn table_row(row: u32) -> vec4u {
    return textureLoad(path_tables, vec2u(row % PATH_TABLE_WIDTH, row / PATH_TABLE_WIDTH), 0);
}

fn tree_node(row: u32) -> TreeNode {
    let low = table_row(row);
    let high = table_row(row + 1u);
    let rest = table_row(row + 2u);
    let lamps = bitcast<vec2f>(rest.xy);
    let is_leaf = high.w == row + PATH_NODE_ROWS;
    return TreeNode(bitcast<vec3f>(low.xyz), bitcast<vec3f>(high.xyz), low.w, high.w, lamps.x, lamps.y, rest.z, is_leaf, rest.w != 0u);
}

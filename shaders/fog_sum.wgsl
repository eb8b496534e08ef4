// Adds up the fog's cells from the eye outward, blurred a little sideways so that they do not show as blocks.

@group(0) @binding(0) var cells: texture_2d_array<f32>;
@group(0) @binding(1) var sums: texture_storage_2d_array<rgba16float, write>;

@compute @workgroup_size(8, 8, 1)
fn sum_cells(@builtin(global_invocation_id) column: vec3u) {
    let size = textureDimensions(cells);
    var sum = vec3f(0.0);
    for (var slice = 0u; slice < FOG_SLICES && all(column.xy < size); slice++) {
        let before = max(column.xy, vec2u(1u)) - 1u;
        let after = min(column.xy + 1u, size - 1u);
        sum += 0.2 * (textureLoad(cells, column.xy, slice, 0)
            + textureLoad(cells, vec2u(before.x, column.y), slice, 0)
            + textureLoad(cells, vec2u(after.x, column.y), slice, 0)
            + textureLoad(cells, vec2u(column.x, before.y), slice, 0)
            + textureLoad(cells, vec2u(column.x, after.y), slice, 0)).rgb;
        textureStore(sums, column.xy, slice, vec4f(storable(sum), 1.0));
    }
}

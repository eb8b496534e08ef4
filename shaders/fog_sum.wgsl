// Adds up the fog's cells from the eye outward.

@group(0) @binding(0) var cells: texture_3d<f32>;
@group(0) @binding(1) var sums: texture_storage_3d<rgba16float, write>;

@compute @workgroup_size(8, 8, 1)
fn sum_cells(@builtin(global_invocation_id) column: vec3u) {
    let size = textureDimensions(cells);
    var sum = vec3f(0.0);
    for (var slice = 0u; slice < size.z && all(column.xy < size.xy); slice++) {
        sum += textureLoad(cells, vec3u(column.xy, slice), 0).rgb;
        textureStore(sums, vec3u(column.xy, slice), vec4f(storable(sum), 1.0));
    }
}

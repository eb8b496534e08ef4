// Writes new positions into the light records, so that a frame uploads 16 bytes for each light that moved.

struct LightMove {
    position: vec3f,
    light: u32,
}

@group(0) @binding(0) var<storage> moves: array<LightMove>;
/// The light records as rows of four words; the first three words of a record are its position.
@group(0) @binding(1) var<storage, read_write> rows: array<vec4f>;

@compute @workgroup_size(64)
fn move_lights(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&moves) {
        let row = LIGHT_ROWS * moves[id.x].light;
        rows[row] = vec4f(moves[id.x].position, rows[row].w);
    }
}

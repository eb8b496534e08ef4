// Copies the records of the objects to draw, in drawing order, into the instance buffer that the vertex stage reads.

import package::bindings::gather::{drawn_ids, instances, objects};

@compute @workgroup_size(64)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    // The last workgroup may run on into ids from earlier frames. No draw reads what it fetches for those.
    if id.x >= arrayLength(&drawn_ids) {
        return;
    }
    // The objects of a very large scene fill several pages, and each dispatch reads one. For an object of an earlier
    // page, the subtraction wraps around to a large number.
    let index = drawn_ids[id.x] - objects[0].id;
    if index < arrayLength(&objects) {
        instances[id.x] = objects[index];
    }
}

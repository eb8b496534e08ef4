// Skinning and morphing: writes the vertices of the meshes that bend, as src/scene/animation/deform.rs finds them.
//
// `shapes` holds what never changes. For each mesh at rest:
//
//     vertices       16 words each: position, normal, tangent, two sets of texture coordinates, colour
//     influences     for each vertex, several of | joint | weight |
//     morph ranges   for each vertex, the word at which its shifts start; then one more for their end
//     shifts         | morph target : 29 | attribute : 3 |, and four floats
//
// `poses` holds each mesh's weights of its morph targets, and its joints as twelve floats each.

import package::bindings::bend::{attributes, jobs, poses, positions, shapes};
import package::constants::{ATTRIBUTE_WORDS, MAX_METRES_BITS, MORPH_COLOR, MORPH_NORMAL, MORPH_POSITION, MORPH_TANGENT, MORPH_UV};
import package::lib::guarded::{normalize_or, positive};
import package::lib::math::max_component;
import package::lib::records::BendJob;
import package::vertex::mesh::Vertex;

const VERTEX_WORDS: u32 = 3u + ATTRIBUTE_WORDS;
const SHIFT_WORDS: u32 = 5u;
const MAX_FINITE_BITS: u32 = 0x7f7fffffu;

fn shape_vector(word: u32) -> vec4f {
    return bitcast<vec4f>(vec4u(shapes[word], shapes[word + 1u], shapes[word + 2u], shapes[word + 3u]));
}

fn pose_vector(index: u32) -> vec3f {
    return vec3f(poses[index], poses[index + 1u], poses[index + 2u]);
}

fn rest_vertex(job: BendJob, index: u32) -> Vertex {
    let word = job.rest_start + index * VERTEX_WORDS;
    let color = vec4f(unpack2x16unorm(shapes[word + 14u]), unpack2x16unorm(shapes[word + 15u]));
    return Vertex(shape_vector(word).xyz, shape_vector(word + 3u).xyz, shape_vector(word + 6u), shape_vector(word + 10u), color);
}

fn morphed(job: BendJob, index: u32, rest: Vertex) -> Vertex {
    var vertex = rest;
    let end = shapes[job.morph_ranges_start + index + 1u];
    for (var word = shapes[job.morph_ranges_start + index]; word < end; word += SHIFT_WORDS) {
        let changed = shapes[word] & 7u;
        let shift = poses[job.weights_start + (shapes[word] >> 3u)] * shape_vector(word + 1u);
        if changed == MORPH_POSITION {
            vertex.position += shift.xyz;
        } else if changed == MORPH_NORMAL {
            vertex.normal += shift.xyz;
        } else if changed == MORPH_TANGENT {
            vertex.tangent += vec4f(shift.xyz, 0.0);
        } else if changed == MORPH_COLOR {
            vertex.color = saturate(vertex.color + shift);
        } else {
            vertex.uv_sets += select(vec4f(0.0, 0.0, shift.xy), vec4f(shift.xy, 0.0, 0.0), changed == MORPH_UV);
        }
    }
    return vertex;
}

fn skinned(job: BendJob, index: u32, unskinned: Vertex) -> Vertex {
    var axes = mat3x3f();
    var translation = vec3f(0.0);
    for (var influence = 0u; influence < job.influences_per_vertex; influence++) {
        let word = job.influences_start + 2u * (index * job.influences_per_vertex + influence);
        let joint = job.joints_start + 12u * shapes[word];
        let weight = bitcast<f32>(shapes[word + 1u]);
        axes += mat3x3f(pose_vector(joint), pose_vector(joint + 3u), pose_vector(joint + 6u)) * weight;
        translation += pose_vector(joint + 9u) * weight;
    }
    // The cofactors turn normals rightly under any scale, without the cost of an inverse.
    let cofactors = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    var vertex = unskinned;
    vertex.position = axes * vertex.position + translation;
    vertex.normal = cofactors * vertex.normal;
    vertex.tangent = vec4f(axes * vertex.tangent.xyz, vertex.tangent.w);
    return vertex;
}

/// It compares bits, since a card need not keep to the rules of infinity and NaN.
fn is_within(vector: vec4f, limit_bits: u32) -> bool {
    return all((bitcast<vec4u>(vector) & vec4u(0x7fffffffu)) <= vec4u(limit_bits));
}

/// Scaled first, so that the square of a very long or short vector neither overflows nor vanishes.
fn unit_or(vector: vec3f, fallback: vec3f) -> vec3f {
    let unit = normalize_or(vector / positive(max_component(abs(vector))), fallback);
    return select(fallback, unit, is_within(vec4f(vector, 0.0), MAX_FINITE_BITS));
}

fn bent_vertex(job: BendJob, index: u32) -> Vertex {
    let rest = rest_vertex(job, index);
    var vertex = morphed(job, index, rest);
    if job.influences_per_vertex > 0u {
        vertex = skinned(job, index, vertex);
    }
    // Restores unit lengths, and undoes whatever overflowed.
    vertex.position = select(vec3f(0.0), vertex.position, is_within(vec4f(vertex.position, 0.0), MAX_METRES_BITS));
    vertex.normal = unit_or(vertex.normal, rest.normal);
    vertex.tangent = vec4f(unit_or(vertex.tangent.xyz, vec3f(0.0)), vertex.tangent.w);
    vertex.uv_sets = select(rest.uv_sets, vertex.uv_sets, is_within(vertex.uv_sets, MAX_FINITE_BITS));
    return vertex;
}

/// In a flat mesh each three vertices are a triangle, and share its normal.
fn flat_normal(job: BendJob, index: u32) -> vec3f {
    var corners: array<vec3f, 3>;
    for (var corner = 0u; corner < 3u; corner++) {
        corners[corner] = bent_vertex(job, index - index % 3u + corner).position;
    }
    return unit_or(cross(corners[1] - corners[0], corners[2] - corners[0]), vec3f(0.0, 1.0, 0.0));
}

fn store_vertex(index: u32, vertex: Vertex) {
    let word = index * ATTRIBUTE_WORDS;
    for (var axis = 0u; axis < 3u; axis++) {
        positions[3u * index + axis] = vertex.position[axis];
        attributes[word + axis] = bitcast<u32>(vertex.normal[axis]);
    }
    for (var component = 0u; component < 4u; component++) {
        attributes[word + 3u + component] = bitcast<u32>(vertex.tangent[component]);
        attributes[word + 7u + component] = bitcast<u32>(vertex.uv_sets[component]);
    }
    attributes[word + 11u] = pack2x16unorm(vertex.color.xy);
    attributes[word + 12u] = pack2x16unorm(vertex.color.zw);
}

/// A binary search for the last job that starts at or before a workgroup.
fn job_of(workgroup: u32) -> BendJob {
    var low = 0u;
    var high = arrayLength(&jobs) - 1u;
    while low < high {
        let middle = (low + high + 1u) / 2u;
        if jobs[middle].first_workgroup <= workgroup {
            low = middle;
        } else {
            high = middle - 1u;
        }
    }
    return jobs[low];
}

/// A thread for each vertex. Each mesh starts a new workgroup.
@compute @workgroup_size(64)
fn bend(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
    let job = job_of(workgroup.x);
    let index = 64u * (workgroup.x - job.first_workgroup) + thread;
    if index >= job.vertex_count {
        return;
    }
    var vertex = bent_vertex(job, index);
    if job.is_flat != 0u {
        vertex.normal = flat_normal(job, index);
    }
    store_vertex(job.first_vertex + index, vertex);
}

//! Chooses the blended meshes whose triangles are sorted in every frame. Those are the concave ones, since only they
//! can show two layers that face the same way.

use crate::scene::{AlphaMode, Mesh, MeshId, Scene};
use std::collections::{HashMap, HashSet};

/// The most that a frame may have to sort. Each sorted object takes a draw call of its own.
const MAX_SORTED_TRIANGLES: usize = 1 << 19;
const MAX_SORTED_OBJECTS: usize = 256;
/// Each triangle's plane is tested against this many vertices from all over its mesh.
const TESTED_VERTICES: usize = 32;
/// A vertex this near to a plane, as a share of the mesh's size, counts as on it.
const FLATNESS: f64 = 1e-3;

/// In rising order. The choice does not depend on the view, so nothing flickers when the limit is reached.
pub fn meshes_to_sort(scene: &Scene) -> Vec<MeshId> {
    let mut objects_by_mesh: HashMap<MeshId, usize> = HashMap::new();
    for object in &scene.objects {
        if scene.materials[object.material.index()].alpha_mode == AlphaMode::Blend {
            *objects_by_mesh.entry(object.mesh).or_default() += 1;
        }
    }
    let triangles_of = |mesh: MeshId, objects: usize| objects * scene.meshes[mesh.index()].triangle_count();
    let mut cheapest_first: Vec<_> = objects_by_mesh.into_iter().collect();
    cheapest_first.sort_unstable_by_key(|&(mesh, objects)| (triangles_of(mesh, objects), mesh.index()));

    // These may become concave.
    let deformed: HashSet<_> = scene.animation.meshes.iter().collect();
    let mut chosen = Vec::new();
    let mut triangles_left = MAX_SORTED_TRIANGLES;
    let mut objects_left = MAX_SORTED_OBJECTS;
    for (mesh, objects) in cheapest_first {
        let triangles = triangles_of(mesh, objects);
        let fits = (1..=triangles_left).contains(&triangles) && objects <= objects_left;
        if fits && (deformed.contains(&mesh) || is_concave(&scene.meshes[mesh.index()])) {
            triangles_left -= triangles;
            objects_left -= objects;
            chosen.push(mesh);
        }
    }
    chosen.sort_unstable_by_key(|mesh| mesh.index());
    chosen
}

/// A convex mesh lies behind the planes of all its triangles, or in front of them all if it faces inward.
fn is_concave(mesh: &Mesh) -> bool {
    let tested_indices = mesh.indices().iter().step_by(mesh.indices().len().div_ceil(TESTED_VERTICES));
    let tested: Vec<_> = tested_indices.map(|&index| mesh.vertices()[index as usize].position.as_dvec3()).collect();
    let tolerance = FLATNESS * mesh.bounds().size().as_dvec3().length();

    let mut has_vertex_in_front = false;
    let mut has_vertex_behind = false;
    (0..mesh.triangle_count()).any(|triangle| {
        let [a, b, c] = mesh.triangle(triangle).map(|corner| corner.as_dvec3());
        let normal = (b - a).cross(c - a).normalize_or_zero();
        for &vertex in &tested {
            let height = normal.dot(vertex - a);
            has_vertex_in_front |= height > tolerance;
            has_vertex_behind |= height < -tolerance;
        }
        has_vertex_in_front && has_vertex_behind
    })
}

//! One BSP tree over the triangles of the still, blended objects, and meshes that hold its fragments.

use crate::scene::{AlphaMode, Mesh, MeshId, Object, Scene, Vertex};
use crate::spatial::bsp::{Bsp, Polygon, Splitter, Surface};
use glam::{DVec3, Vec4};
use std::collections::HashMap;
use std::ops::Range;

/// An object with more triangles is sorted as a whole. Each fragment may need a draw call of its own.
const MOST_TRIANGLES_OF_ONE: usize = 512;
/// The objects with the fewest triangles are taken, up to this many in all.
const MOST_TRIANGLES: usize = 8192;
/// If the triangles cut each other into more, half as many are tried.
const MOST_FRAGMENTS: usize = 1 << 15;

#[derive(Clone, Debug, Default)]
pub struct Glass {
    pub(super) tree: Option<Bsp>,
    /// Where the tree's coordinates start. Planes would be thick if they were far from it.
    pub(super) origin: DVec3,
    /// For each of the tree's fragments, its position in `objects` and its indices in that one's mesh.
    pub(super) fragments: Vec<(u32, Range<u32>)>,
    /// In rising order.
    pub(super) objects: Vec<u32>,
    pub(super) meshes: Vec<MeshId>,
}

impl Glass {
    /// Adds its meshes to the scene, in place of any earlier ones. `moving` is in rising order.
    pub fn new(scene: &mut Scene, moving: &[u32]) -> Self {
        let triangle_count = |object: u32| scene.meshes[scene.objects[object as usize].mesh.index()].triangle_count();
        let is_fit = |&(id, object): &(u32, &Object)| {
            let is_blended = scene.materials[object.material.index()].alpha_mode == AlphaMode::Blend;
            let is_still = || moving.binary_search(&id).is_err() && !object.hidden;
            is_blended && is_still() && (1..=MOST_TRIANGLES_OF_ONE).contains(&triangle_count(id))
        };
        let mut candidates: Vec<_> = (0..).zip(&scene.objects).filter(is_fit).map(|(id, _)| id).collect();
        candidates.sort_by_key(|&object| triangle_count(object));

        let bounds_of =
            |&id: &u32| scene.mesh_bounds(&scene.objects[id as usize], &scene.objects[id as usize].world_from_mesh);
        let origin = candidates.first().and_then(bounds_of).map_or(DVec3::ZERO, |bounds| bounds.center().as_dvec3());

        let attempt = |mut room: usize| {
            let fits = |&object: &u32| room.checked_sub(triangle_count(object)).map(|left| room = left).is_some();
            let mut objects: Vec<_> = candidates.iter().copied().take_while(fits).collect();
            objects.sort_unstable();
            let polygons =
                (0..).zip(&objects).flat_map(|(member, &object)| triangles(scene, object, member, origin)).collect();
            Some((Bsp::with_limit(polygons, Splitter::Balanced, MOST_FRAGMENTS).ok()?, objects))
        };
        let built = (0..MOST_TRIANGLES.ilog2()).find_map(|halvings| attempt(MOST_TRIANGLES >> halvings));
        let (mut glass, mut meshes) = (Self { origin, ..Self::default() }, Vec::new());
        if let Some((tree, objects)) = built {
            let mut numbers = vec![Vec::new(); objects.len()];
            for (number, fragment) in tree.fragments().iter().enumerate() {
                glass.fragments.push((untagged(fragment.tag).0, 0..0));
                numbers[untagged(fragment.tag).0 as usize].push(number);
            }
            let mesh = |(&object, numbers): (&u32, Vec<_>)| glass.cut_mesh(scene, object, &tree, &numbers);
            meshes = objects.iter().zip(numbers).map(mesh).collect();
            (glass.tree, glass.objects) = (Some(tree), objects);
        }
        glass.meshes = scene.set_glass_meshes(meshes).to_vec();
        glass
    }

    /// An object's mesh again, in its own space, cut into these fragments.
    fn cut_mesh(&mut self, scene: &Scene, object: u32, tree: &Bsp, numbers: &[usize]) -> Mesh {
        let object = &scene.objects[object as usize];
        let mesh = &scene.meshes[object.mesh.index()];
        // Measured from the object itself, so that welding is fine enough for the smallest.
        let middle = numbers.first().map_or(DVec3::ZERO, |&number| tree.fragments()[number].center());
        let polygons: Vec<_> = numbers.iter().map(|&number| tree.fragments()[number].relative_to(middle)).collect();
        // Blending shows a crack as a dot, and an overlap too.
        let surface = Surface::new(&polygons);
        let (mut vertices, mut indices, mut positions) = (Vec::new(), Vec::new(), HashMap::new());
        for face in &surface.faces {
            let (triangle, start) = (untagged(polygons[face.polygon].tag).1, indices.len() as u32);
            let corners = [0, 1, 2].map(|corner| mesh.vertices()[mesh.indices()[3 * triangle + corner] as usize]);
            for &point in face.triangles.as_flattened() {
                let vertex = blend(
                    corners,
                    barycentric(placed(scene, object, triangle, self.origin + middle), surface.points[point as usize]),
                );
                indices.push(vertices.len() as u32);
                vertices.push(Vertex { position: *positions.entry(point).or_insert(vertex.position), ..vertex });
            }
            self.fragments[numbers[face.polygon]].1 = start..indices.len() as u32;
        }
        Mesh::from_generated(vertices, indices)
    }
}

/// Those with no area draw nothing, and are left out.
fn triangles(scene: &Scene, object: u32, member: u32, origin: DVec3) -> impl Iterator<Item = Polygon> {
    let object = &scene.objects[object as usize];
    (0..scene.meshes[object.mesh.index()].triangle_count()).filter_map(move |triangle| {
        Polygon::new(
            placed(scene, object, triangle, origin).to_vec(),
            member * MOST_TRIANGLES_OF_ONE as u32 + triangle as u32,
        )
        .ok()
    })
}

/// The member and the triangle.
fn untagged(tag: u32) -> (u32, usize) {
    (tag / MOST_TRIANGLES_OF_ONE as u32, tag as usize % MOST_TRIANGLES_OF_ONE)
}

fn placed(scene: &Scene, object: &Object, triangle: usize, origin: DVec3) -> [DVec3; 3] {
    let world_from_mesh = object.world_from_mesh.as_daffine3();
    scene.meshes[object.mesh.index()]
        .triangle(triangle)
        .map(|corner| world_from_mesh.transform_point3(corner.as_dvec3()) - origin)
}

fn barycentric([a, b, c]: [DVec3; 3], point: DVec3) -> DVec3 {
    let normal = (b - a).cross(c - a);
    let areas = DVec3::from([(b, c), (c, a), (a, b)].map(|(from, to)| (from - point).cross(to - point).dot(normal)));
    // Welding can move a point off a sliver, where the weights would run wild.
    let areas = areas.max(DVec3::ZERO);
    Some(areas / areas.element_sum()).filter(|weights| weights.is_finite()).unwrap_or(DVec3::X)
}

fn blend(corners: [Vertex; 3], weights: DVec3) -> Vertex {
    let mixed = |of: &dyn Fn(&Vertex) -> Vec4| {
        (0..3).map(|i| weights[i] * of(&corners[i]).as_dvec4()).sum::<glam::DVec4>().as_vec4()
    };
    let uv = mixed(&|vertex| Vec4::from((vertex.uv[0], vertex.uv[1])));
    Vertex {
        position: mixed(&|vertex| vertex.position.extend(0.0)).truncate(),
        normal: mixed(&|vertex| vertex.normal.extend(0.0)).truncate(),
        tangent: mixed(&|vertex| vertex.tangent.into()).into(),
        uv: bytemuck::cast(uv),
        color: mixed(&|vertex| vertex.color.map(f32::from).into()).to_array().map(|channel| channel.round() as u16),
    }
}

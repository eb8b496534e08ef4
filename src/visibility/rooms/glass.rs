//! One BSP tree over the triangles of the still, blended objects, for the `exact_glass` setting.
//!
//! Blending needs a back-to-front order, and triangles that cross each other have none. A BSP tree cuts them into
//! *fragments* that do have one, from any viewpoint. Each object in the tree is a *member*, and gets a second mesh
//! that holds its fragments, so that a fragment can be drawn as a range of that mesh's indices.

use super::concave::meshes_to_sort;
use crate::scene::{AlphaMode, Mesh, MeshId, Scene, Vertex};
use crate::spatial::bsp::{Bsp, Polygon, Splitter, Surface};
use glam::{DVec3, DVec4, Vec4};
use std::collections::HashMap;
use std::ops::Range;

/// An object with more triangles is sorted as a whole, since each fragment may need a draw call of its own.
const MAX_TRIANGLES_PER_OBJECT: usize = 512;
/// The objects with the fewest triangles are taken, up to this many triangles in all.
const MAX_TRIANGLES: usize = 8192;
/// If the triangles cut each other into more fragments than this, the tree is tried again with half as many.
const MAX_FRAGMENTS: usize = 1 << 15;

#[derive(Clone, Debug, Default)]
pub struct Glass {
    tree: Option<Bsp>,
    /// The world position of the tree's origin. It is near the glass, because a plane's thickness, which allows for
    /// rounding, grows with the coordinates.
    origin: DVec3,
    /// One for each of the tree's fragments.
    fragments: Vec<Fragment>,
    /// The object that each member is, in rising order.
    objects: Vec<u32>,
    /// The mesh of each member's fragments.
    meshes: Vec<MeshId>,
    /// In rising order.
    meshes_to_sort: Vec<MeshId>,
}

/// How to draw one fragment of the tree.
#[derive(Clone, Debug)]
pub struct Fragment {
    pub member: usize,
    /// Positions in the indices of the member's mesh. Empty if welding left nothing of the fragment.
    pub indices: Range<u32>,
}

/// The triangle that a polygon came from. It travels through the tree as the polygon's tag.
#[derive(Clone, Copy)]
struct Source {
    member: usize,
    triangle: usize,
}

impl Source {
    fn to_tag(self) -> u32 {
        (self.member * MAX_TRIANGLES_PER_OBJECT + self.triangle) as u32
    }

    fn of(polygon: &Polygon) -> Self {
        let tag = polygon.tag as usize;
        Self { member: tag / MAX_TRIANGLES_PER_OBJECT, triangle: tag % MAX_TRIANGLES_PER_OBJECT }
    }
}

impl Glass {
    /// Builds the tree, and adds its meshes to the scene in place of any earlier ones.
    ///
    /// `moving` lists the objects that move, in rising order.
    pub fn new(scene: &mut Scene, moving: &[u32]) -> Self {
        let candidates = candidates(scene, moving);
        let mut glass = Self { meshes_to_sort: meshes_to_sort(scene), ..Self::default() };
        if let Some(&first) = candidates.first()
            && let object = &scene.objects[first as usize]
            && let Some(bounds) = scene.mesh_bounds(object, &object.world_from_mesh)
        {
            glass.origin = bounds.center().as_dvec3();
        }

        let mut meshes = Vec::new();
        for halvings in 0..MAX_TRIANGLES.ilog2() {
            let objects = take_within(scene, &candidates, MAX_TRIANGLES >> halvings);
            let polygons = polygons(scene, &objects, glass.origin);
            if let Ok(tree) = Bsp::with_limit(polygons, Splitter::Balanced, MAX_FRAGMENTS) {
                glass.objects = objects;
                meshes = glass.fragment_meshes(scene, &tree);
                glass.tree = Some(tree);
                break;
            }
        }
        glass.meshes = scene.set_glass_meshes(meshes).to_vec();
        glass
    }

    /// The tree, whose coordinates are measured from [`Glass::origin`].
    pub(crate) fn tree(&self) -> Option<&Bsp> {
        self.tree.as_ref()
    }

    pub(crate) fn origin(&self) -> DVec3 {
        self.origin
    }

    pub(crate) fn member_count(&self) -> usize {
        self.objects.len()
    }

    /// Which member an object is; None if it is not in the tree.
    pub(crate) fn member_of(&self, object: u32) -> Option<usize> {
        self.objects.binary_search(&object).ok()
    }

    /// The mesh that holds a member's fragments.
    pub(crate) fn mesh_of(&self, member: usize) -> MeshId {
        self.meshes[member]
    }

    /// Whether an object that shows this mesh, and is no member, needs its triangles sorted.
    pub(crate) fn needs_sorting(&self, mesh: MeshId) -> bool {
        self.meshes_to_sort.binary_search_by_key(&mesh.index(), |mesh| mesh.index()).is_ok()
    }

    /// Fragments are numbered as in the tree.
    pub(crate) fn fragment(&self, number: u32) -> &Fragment {
        &self.fragments[number as usize]
    }

    /// Makes each member's mesh, and notes where in it each fragment is.
    fn fragment_meshes(&mut self, scene: &Scene, tree: &Bsp) -> Vec<Mesh> {
        let mut numbers_by_member = vec![Vec::new(); self.objects.len()];
        for (number, polygon) in tree.fragments().iter().enumerate() {
            let member = Source::of(polygon).member;
            self.fragments.push(Fragment { member, indices: 0..0 });
            numbers_by_member[member].push(number);
        }
        let members = numbers_by_member.iter().enumerate();
        members.map(|(member, numbers)| self.fragment_mesh(scene, tree, self.objects[member], numbers)).collect()
    }

    /// An object's mesh again, in its own space, cut into the fragments with these numbers.
    fn fragment_mesh(&mut self, scene: &Scene, tree: &Bsp, object: u32, numbers: &[usize]) -> Mesh {
        let mesh = mesh_of_object(scene, object);
        // Welding's tolerance grows with the coordinates. Measured from the object itself, it suits the smallest.
        let local_origin = numbers.first().map_or(DVec3::ZERO, |&number| tree.fragments()[number].center());
        let polygons: Vec<_> =
            numbers.iter().map(|&number| tree.fragments()[number].relative_to(local_origin)).collect();
        // The fragments are welded, because blending shows every crack or overlap between them as a dot.
        let surface = Surface::new(&polygons);

        let mut vertices = Vec::new();
        let mut indices = Vec::new();
        // Faces that share a welded point must give it the very same position, or the crack would open again.
        let mut position_of_point = HashMap::new();
        for face in &surface.faces {
            let triangle = Source::of(&polygons[face.polygon]).triangle;
            let corner_vertices = [0, 1, 2].map(|i| mesh.vertices()[mesh.indices()[3 * triangle + i] as usize]);
            let corner_positions = triangle_from(self.origin + local_origin, scene, object, triangle);
            let first_index = indices.len() as u32;
            for &point in face.triangles.as_flattened() {
                let weights = barycentric(corner_positions, surface.points[point as usize]);
                let vertex = interpolate(corner_vertices, weights);
                let position = *position_of_point.entry(point).or_insert(vertex.position);
                indices.push(vertices.len() as u32);
                vertices.push(Vertex { position, ..vertex });
            }
            self.fragments[numbers[face.polygon]].indices = first_index..indices.len() as u32;
        }
        Mesh::from_generated(vertices, indices)
    }
}

fn mesh_of_object(scene: &Scene, object: u32) -> &Mesh {
    &scene.meshes[scene.objects[object as usize].mesh.index()]
}

/// The objects that may go into the tree, those with the fewest triangles first.
fn candidates(scene: &Scene, moving: &[u32]) -> Vec<u32> {
    let mut candidates = Vec::new();
    for (id, object) in (0..).zip(&scene.objects) {
        if scene.materials[object.material.index()].alpha_mode == AlphaMode::Blend
            && !object.hidden
            && moving.binary_search(&id).is_err()
            && (1..=MAX_TRIANGLES_PER_OBJECT).contains(&mesh_of_object(scene, id).triangle_count())
        {
            candidates.push(id);
        }
    }
    candidates.sort_by_key(|&object| mesh_of_object(scene, object).triangle_count());
    candidates
}

/// As many of the first candidates as have at most `max_triangles` together, in rising order.
fn take_within(scene: &Scene, candidates: &[u32], max_triangles: usize) -> Vec<u32> {
    let mut objects = Vec::new();
    let mut triangles = 0;
    for &object in candidates {
        triangles += mesh_of_object(scene, object).triangle_count();
        if triangles > max_triangles {
            break;
        }
        objects.push(object);
    }
    objects.sort_unstable();
    objects
}

/// The objects' triangles, each tagged with its [`Source`]. Those with no area draw nothing, and are left out.
fn polygons(scene: &Scene, objects: &[u32], origin: DVec3) -> Vec<Polygon> {
    let mut polygons = Vec::new();
    for (member, &object) in objects.iter().enumerate() {
        for triangle in 0..mesh_of_object(scene, object).triangle_count() {
            let corners = triangle_from(origin, scene, object, triangle);
            if let Ok(polygon) = Polygon::new(corners.to_vec(), Source { member, triangle }.to_tag()) {
                polygons.push(polygon);
            }
        }
    }
    polygons
}

/// The corners of one of an object's triangles, as world-space offsets from `origin`.
fn triangle_from(origin: DVec3, scene: &Scene, object: u32, triangle: usize) -> [DVec3; 3] {
    let world_from_mesh = scene.objects[object as usize].world_from_mesh.as_daffine3();
    let corners = mesh_of_object(scene, object).triangle(triangle);
    corners.map(|corner| world_from_mesh.transform_point3(corner.as_dvec3()) - origin)
}

/// The weights of a triangle's corners that give a point. Each is the share of the area that lies opposite its corner.
fn barycentric([a, b, c]: [DVec3; 3], point: DVec3) -> DVec3 {
    let normal = (b - a).cross(c - a);
    let area_toward = |from: DVec3, to: DVec3| (from - point).cross(to - point).dot(normal);
    let areas = DVec3::new(area_toward(b, c), area_toward(c, a), area_toward(a, b));
    // Welding can move a point off a very thin triangle. A negative area would then make the weights huge.
    let areas = areas.max(DVec3::ZERO);
    let weights = areas / areas.element_sum();
    if weights.is_finite() { weights } else { DVec3::X }
}

/// The vertex between a triangle's corners that has these barycentric weights.
fn interpolate(corners: [Vertex; 3], weights: DVec3) -> Vertex {
    let mix = |attribute: fn(&Vertex) -> Vec4| {
        (0..3).map(|i| weights[i] * attribute(&corners[i]).as_dvec4()).sum::<DVec4>().as_vec4()
    };
    let both_uvs = mix(|vertex| Vec4::from((vertex.uv[0], vertex.uv[1])));
    let color = mix(|vertex| vertex.color.map(f32::from).into());
    Vertex {
        position: mix(|vertex| vertex.position.extend(0.0)).truncate(),
        normal: mix(|vertex| vertex.normal.extend(0.0)).truncate(),
        tangent: mix(|vertex| vertex.tangent.into()).into(),
        uv: bytemuck::cast(both_uvs),
        color: color.to_array().map(|channel| channel.round() as u16),
    }
}

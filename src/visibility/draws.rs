use super::LiveScene;
use super::rooms::{Painting, Stroke};
use crate::geometry::View;
use crate::scene::{AlphaMode, Material, MaterialId, MeshId, Scene};
use crate::spatial::QueryCost;
use std::collections::HashMap;
use std::ops::Range;

/// One draw call: objects that share a mesh, textures and pipeline state.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Draw {
    /// The mesh.
    pub mesh: MeshId,
    /// The first object's material. The others' differ from it only in their factors.
    pub material: MaterialId,
    /// Whether the transforms mirror, which turns the triangles' winding around.
    pub is_mirrored: bool,
    /// Positions in the mesh's indices.
    pub indices: Range<u32>,
    /// Positions in [`DrawList::objects`].
    pub instances: Range<u32>,
}

/// The objects in a view, sorted and grouped into draws.
#[derive(Clone, Debug, Default)]
pub struct DrawList {
    /// `(order, object)`. The object's number breaks ties, so the result does not depend on how it was found.
    sorted: Vec<(u64, u32)>,
    objects: Vec<u32>,
    draws: Vec<Draw>,
    opaque_count: usize,
    painting: Painting,
    cost: QueryCost,
}

const TRANSPARENT: u64 = 1 << 63;

/// Numbers each material so that those which can share a draw are equal, and opaque sorts before masked.
pub(super) fn material_states(materials: &[Material]) -> Vec<u32> {
    let mut texture_sets = HashMap::new();
    let state = |material: &Material| {
        let next = texture_sets.len() as u32;
        let alpha = match material.alpha_mode {
            _ if material.is_see_through() => 2,
            AlphaMode::Mask(_) => 1,
            _ => 0,
        };
        let pipeline = (material.textures.bindings(), material.layers(), std::mem::discriminant(&material.alpha_mode));
        alpha << 28 | u32::from(material.double_sided) << 27 | *texture_sets.entry(pipeline).or_insert(next)
    };
    materials.iter().map(state).collect()
}

impl DrawList {
    /// Culls the scene against the view, and lists the objects that `wanted` accepts.
    pub fn fill(&mut self, live: &LiveScene, view: &View, mut wanted: impl FnMut(u32) -> bool) {
        let scene = live.scene();
        let batch_of = |object: u32| {
            let object = &scene.objects[object as usize];
            let is_mirrored = object.world_from_mesh.matrix3.determinant() < 0.0;
            u64::from(live.material_states[object.material.index()] << 1 | u32::from(is_mirrored)) << 32
                | u64::from(object.mesh.0)
        };
        let is_transparent = |batch: u64| batch >> 62 == 1;

        self.objects.clear();
        self.cost = live.culler.query(&view.frustum(), |object| self.objects.push(object));
        self.sorted.clear();
        self.sorted.extend(self.objects.iter().copied().filter(|&object| wanted(object)).map(|object| match batch_of(
            object,
        ) {
            batch if is_transparent(batch) => (TRANSPARENT | far_to_near(view, live, object), object),
            batch => (batch, object),
        }));
        self.sorted.sort_unstable();

        self.objects.clear();
        self.objects.extend(self.sorted.iter().map(|&(_, object)| object));
        let first_transparent = self.sorted.partition_point(|&(order, _)| order & TRANSPARENT == 0);
        let mut batcher = Batcher { scene, draws: &mut self.draws, last_batch: None };
        batcher.draws.clear();
        for (position, &(batch, object)) in (0..).zip(&self.sorted[..first_transparent]) {
            batcher.add_object(position, object, batch);
        }
        self.opaque_count = batcher.draws.len();
        self.painting.paint(live, view, &self.objects[first_transparent..], |place, stroke| {
            let position = first_transparent as u32 + place;
            let object = self.objects[position as usize];
            match stroke {
                Stroke::Whole => batcher.add_object(position, object, batch_of(object)),
                Stroke::Part(mesh, indices) => batcher.add_part(position, object, batch_of(object), mesh, indices),
            }
        });
    }

    /// The objects: the opaque ones in drawing order, and then the blended ones from far to near.
    pub fn objects(&self) -> &[u32] {
        &self.objects
    }

    /// Opaque draws and then masked ones, sorted to change state seldom.
    pub fn opaque(&self) -> &[Draw] {
        &self.draws[..self.opaque_count]
    }

    /// Blended draws, from far to near: polygon by polygon where `exact_glass` applies, and otherwise by the centres
    /// of their objects.
    pub fn transparent(&self) -> &[Draw] {
        &self.draws[self.opaque_count..]
    }

    /// The work that culling did.
    pub fn cull_cost(&self) -> QueryCost {
        self.cost
    }
}

/// Joins what follows on into one draw.
struct Batcher<'a> {
    scene: &'a Scene,
    draws: &'a mut Vec<Draw>,
    /// None after a part of an object.
    last_batch: Option<u64>,
}

impl Batcher<'_> {
    fn add_object(&mut self, position: u32, object: u32, batch: u64) {
        let can_join = self.last_batch.replace(batch) == Some(batch) && self.scene.settings.instancing;
        match self.draws.last_mut() {
            Some(draw) if can_join && draw.instances.end == position => draw.instances.end += 1,
            _ => {
                let mesh = MeshId(batch as u32);
                self.start(position, object, batch, mesh, 0..self.scene.meshes()[mesh.index()].indices().len() as u32);
            }
        }
    }

    fn add_part(&mut self, position: u32, object: u32, batch: u64, mesh: MeshId, indices: Range<u32>) {
        self.last_batch = None;
        match self.draws.last_mut() {
            Some(draw) if draw.mesh == mesh && draw.indices.end == indices.start => draw.indices.end = indices.end,
            _ => self.start(position, object, batch, mesh, indices),
        }
    }

    fn start(&mut self, position: u32, object: u32, batch: u64, mesh: MeshId, indices: Range<u32>) {
        let (material, is_mirrored) = (self.scene.objects[object as usize].material, batch >> 32 & 1 == 1);
        self.draws.push(Draw { mesh, material, is_mirrored, indices, instances: position..position + 1 });
    }
}

/// A number that falls as the object's depth grows.
fn far_to_near(view: &View, live: &LiveScene, object: u32) -> u64 {
    let bits = view.depth_of(live.object_bounds(object).center()).to_bits();
    u64::from(if bits >> 31 == 1 { bits } else { !bits & 0x7fff_ffff })
}

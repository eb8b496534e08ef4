use super::LiveScene;
use crate::geometry::View;
use crate::scene::{AlphaMode, Material, MaterialId, MeshId};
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
        self.draws.clear();
        self.opaque_count = 0;
        let mut last_batch = None;
        for (position, &(order, object)) in (0..).zip(&self.sorted) {
            self.objects.push(object);
            let batch = if order & TRANSPARENT == 0 { order } else { batch_of(object) };
            match self.draws.last_mut() {
                Some(draw) if last_batch == Some(batch) && scene.settings.instancing => draw.instances.end += 1,
                _ => {
                    let (mesh, material) = (MeshId(batch as u32), scene.objects[object as usize].material);
                    self.draws.push(Draw {
                        mesh,
                        material,
                        is_mirrored: batch >> 32 & 1 == 1,
                        indices: 0..scene.meshes()[mesh.index()].indices().len() as u32,
                        instances: position..position + 1,
                    });
                    self.opaque_count += usize::from(!is_transparent(batch));
                }
            }
            last_batch = Some(batch);
        }
    }

    /// The objects, in drawing order.
    pub fn objects(&self) -> &[u32] {
        &self.objects
    }

    /// Opaque draws and then masked ones, sorted to change state seldom.
    pub fn opaque(&self) -> &[Draw] {
        &self.draws[..self.opaque_count]
    }

    /// Blended draws, from far to near by the centres of their objects.
    pub fn transparent(&self) -> &[Draw] {
        &self.draws[self.opaque_count..]
    }

    /// The work that culling did.
    pub fn cull_cost(&self) -> QueryCost {
        self.cost
    }
}

/// A number that falls as the object's depth grows.
fn far_to_near(view: &View, live: &LiveScene, object: u32) -> u64 {
    let bits = view.depth_of(live.object_bounds(object).center()).to_bits();
    u64::from(if bits >> 31 == 1 { bits } else { !bits & 0x7fff_ffff })
}

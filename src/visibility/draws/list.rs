use super::painters_order::{PaintersOrder, Piece};
use super::standing::{StandingKeys, key_of};
use crate::geometry::{Aabb, View};
use crate::scene::{AlphaMode, Facing, MaterialId, MeshId};
use crate::spatial::QueryCost;
use crate::visibility::batch_keys::BatchKey;
use crate::visibility::live::LiveScene;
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
    /// For a two-sided blended object whose triangles are not sorted: the side of them that lies nearer to a camera
    /// outside it. It takes two draw calls, with that side last.
    pub(crate) near_side: Option<Side>,
}

/// Of a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Front,
    Back,
}

/// The objects in a view, sorted and grouped into draws.
#[derive(Clone, Debug, Default)]
pub struct DrawList {
    /// The object's number breaks ties, so the result does not depend on the order in which culling found them.
    sorted: Vec<(BatchKey, u32)>,
    objects: Vec<u32>,
    draws: Vec<Draw>,
    opaque_count: usize,
    painters_order: PaintersOrder,
    cost: QueryCost,
    /// What the opaque part was made from, if it holds every opaque object.
    standing: Option<StandingKeys>,
    opaque_revision: u64,
}

impl DrawList {
    /// Culls the scene against the view, and lists the objects that `wanted` accepts.
    pub fn fill(&mut self, live: &LiveScene, view: &View, wanted: impl FnMut(u32) -> bool) {
        self.objects.clear();
        self.cost = live.culler().query_frustum(&view.frustum(), |object| self.objects.push(object));
        self.sort_and_batch(live, view, wanted);
    }

    /// Lists these objects, with no culling.
    pub(crate) fn fill_with(&mut self, live: &LiveScene, view: &View, objects: impl IntoIterator<Item = u32>) {
        self.objects.clear();
        self.objects.extend(objects);
        self.sort_and_batch(live, view, |_| true);
    }

    /// Lists every opaque object, for the GPU to cull, and the see-through ones in view that `wanted` accepts.
    ///
    /// The opaque part is kept from frame to frame. It is made anew only if some object has to join another draw.
    pub(crate) fn fill_for_gpu(&mut self, live: &LiveScene, view: &View, mut wanted: impl FnMut(u32) -> bool) {
        let mut standing = self.standing.take();
        if !standing.as_mut().is_some_and(|standing| standing.still_holds(live)) {
            let keys = standing.insert(StandingKeys::of(live));
            self.fill_with(live, view, keys.opaque_objects());
            self.opaque_revision += 1;
        }
        let first_transparent = self.opaque_object_count();
        self.sorted.truncate(first_transparent);
        self.objects.truncate(first_transparent);
        self.draws.truncate(self.opaque_count);

        let frustum = view.frustum();
        let see_through = standing.iter().flat_map(StandingKeys::see_through_objects);
        let is_in_view = |bounds: Aabb| bounds.is_valid() && frustum.overlaps(&bounds);
        self.objects.extend(see_through.filter(|&object| is_in_view(live.object_bounds(object))));
        self.sort_from(first_transparent, live, view, &mut wanted);
        self.batch_transparent(live, view);
        self.cost = QueryCost::default();
        self.standing = standing;
    }

    /// For when the next scene has nothing to do with the last.
    pub(crate) fn forget_scene(&mut self) {
        self.standing = None;
    }

    /// While this stays the same, so do the opaque objects. None if they change with the view.
    pub(crate) fn opaque_revision(&self) -> Option<u64> {
        self.standing.as_ref().map(|_| self.opaque_revision)
    }

    /// How many of [`DrawList::objects`] are opaque.
    pub(crate) fn opaque_object_count(&self) -> usize {
        self.opaque().last().map_or(0, |draw| draw.instances.end as usize)
    }

    fn sort_and_batch(&mut self, live: &LiveScene, view: &View, wanted: impl FnMut(u32) -> bool) {
        self.standing = None;
        self.sorted.clear();
        self.sort_from(0, live, view, wanted);
        self.batch_opaque(live);
        self.batch_transparent(live, view);
    }

    /// Sorts the objects from position `first` on. Opaque ones go by their state, and transparent ones by their depth.
    fn sort_from(&mut self, first: usize, live: &LiveScene, view: &View, mut wanted: impl FnMut(u32) -> bool) {
        for &object in self.objects[first..].iter().filter(|&&object| wanted(object)) {
            let mut key = key_of(live, object);
            if key.is_transparent() {
                key = BatchKey::far_to_near(view.depth_of(live.object_bounds(object).center()));
            }
            self.sorted.push((key, object));
        }
        self.sorted[first..].sort_unstable();
        self.objects.truncate(first);
        self.objects.extend(self.sorted[first..].iter().map(|&(_, object)| object));
    }

    fn batch_opaque(&mut self, live: &LiveScene) {
        self.draws.clear();
        let mut batcher = Batcher { live, draws: &mut self.draws, last_key: None };
        for (position, &(key, object)) in (0..).zip(self.sorted.iter().take_while(|(key, _)| !key.is_by_depth())) {
            batcher.add_object(position, object, key);
        }
        self.opaque_count = self.draws.len();
    }

    fn batch_transparent(&mut self, live: &LiveScene, view: &View) {
        let first_transparent = self.opaque_object_count();
        let transparent = &self.objects[first_transparent..];
        let mut batcher = Batcher { live, draws: &mut self.draws, last_key: None };
        self.painters_order.walk(live, view, transparent, |index, piece| {
            let object = transparent[index as usize];
            let position = first_transparent as u32 + index;
            match piece {
                Piece::Whole => batcher.add_see_through(position, object),
                Piece::Part(mesh, indices) => batcher.add_part(position, object, mesh, indices),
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

/// None unless both sides of an object are blended, and it has a far side that shows through a near one.
pub(super) fn near_side_of(live: &LiveScene, object: u32) -> Option<Side> {
    let scene = live.scene();
    let object = &scene.objects[object as usize];
    let material = &scene.materials()[object.material.index()];
    if !material.double_sided || material.alpha_mode != AlphaMode::Blend {
        return None;
    }
    match scene.meshes()[object.mesh.index()].facing {
        Facing::Outward => Some(Side::Front),
        Facing::Inward => Some(Side::Back),
        Facing::Neither => None,
    }
}

/// Adds each object to the last draw if it can, and else starts a new draw. A position is one in [`DrawList::objects`].
struct Batcher<'a> {
    live: &'a LiveScene,
    draws: &'a mut Vec<Draw>,
    /// None after a part of an object, which no other object can be an instance of.
    last_key: Option<BatchKey>,
}

impl Batcher<'_> {
    fn add_object(&mut self, position: u32, object: u32, key: BatchKey) {
        let scene = self.live.scene();
        let can_join = scene.settings.instancing && self.last_key == Some(key);
        self.last_key = Some(key);
        match self.draws.last_mut() {
            Some(draw) if can_join && draw.instances.end == position => draw.instances.end += 1,
            _ => {
                let index_count = scene.meshes()[key.mesh().index()].indices().len() as u32;
                self.start_draw(position, object, key, key.mesh(), 0..index_count);
            }
        }
    }

    fn add_see_through(&mut self, position: u32, object: u32) {
        let key = key_of(self.live, object);
        let is_sorted = self.live.scene().settings.exact_glass && self.live.glass().needs_sorting(key.mesh());
        let near_side = if is_sorted { None } else { near_side_of(self.live, object) };
        if !is_sorted && near_side.is_none() {
            return self.add_object(position, object, key);
        }
        // It cannot be instanced, since all its layers must be drawn, in an order of its own, before the next object.
        self.last_key = None;
        self.add_object(position, object, key);
        self.last_key = None;
        if let Some(draw) = self.draws.last_mut() {
            draw.near_side = near_side;
        }
    }

    fn add_part(&mut self, position: u32, object: u32, mesh: MeshId, indices: Range<u32>) {
        self.last_key = None;
        match self.draws.last_mut() {
            Some(draw) if draw.mesh == mesh && draw.indices.end == indices.start => draw.indices.end = indices.end,
            _ => self.start_draw(position, object, key_of(self.live, object), mesh, indices),
        }
    }

    fn start_draw(&mut self, position: u32, object: u32, key: BatchKey, mesh: MeshId, indices: Range<u32>) {
        let material = self.live.scene().objects[object as usize].material;
        let instances = position..position + 1;
        self.draws.push(Draw { mesh, material, is_mirrored: key.is_mirrored(), indices, instances, near_side: None });
    }
}

//! Remembers what each tile of the atlas holds, so that a tile is drawn only when that has changed.

use super::atlas::{Atlas, Square, UNITS_ACROSS};
use super::budget::{Allocation, Budget};
use super::cascades::Cascades;
use super::casters::{add_rooms_around, moving_casters_digest};
use super::views::view_of;
use crate::geometry::{Aabb, View};
use crate::scene::LightKind;
use crate::visibility::live::LiveScene;
use glam::UVec2;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Redraw {
    No,
    /// Straight into the atlas: nothing in it moves, or its light does and a cache would be no use.
    AllCasters,
    /// The still casters come from the cache, which is drawn first if `fill_cache`, and the moving ones go on top.
    MovingCasters {
        fill_cache: bool,
    },
}

/// Which lights' tiles a frame needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TilesWanted {
    InView,
    All,
}

/// One view from a light. A light's tiles follow one another.
#[derive(Clone, Copy, Debug)]
pub struct Tile {
    pub light: u32,
    /// Its position among its light's tiles, and how many of those there are.
    pub index: u32,
    pub count: u32,
    pub view: View,
    pub origin_texels: UVec2,
    pub side_texels: u32,
    /// How dark the shadow is, from 0 to 1.
    pub strength: f32,
    pub redraw: Redraw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct TileId {
    light: u32,
    index: u32,
}

/// A tile's square of the atlas, and what has been drawn there.
#[derive(Clone, Copy, Debug)]
struct Content {
    square: Square,
    drawn: Option<Snapshot>,
    /// Whether the same square of the cache holds the still casters of the view that was drawn.
    is_in_cache: bool,
}

/// All that a tile's picture depends on, but for the still casters.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Snapshot {
    view: View,
    moving_casters_digest: u64,
}

/// When any of this changes, no tile can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Assumptions {
    objects_revision: u64,
    shadow_edits: u64,
    has_shadows: bool,
    has_model_shadows: bool,
    has_all_shadows: bool,
    are_traced: bool,
    has_cache: bool,
}

#[derive(Debug, Default)]
pub struct ShadowPlan {
    /// The lights that want a shadow map.
    lights: Vec<u32>,
    /// How many of those are directional.
    directional_count: usize,
    /// How many lights have a traced shadow in place of one.
    traced_count: usize,
    volumes_revision: u64,
    assumptions: Option<Assumptions>,
    /// While this is false, the camera cannot enter one, and nothing looks for them.
    has_inside_out_meshes: bool,
    rooms_entered: Vec<u32>,
    contents: HashMap<TileId, Content>,
    tiles: Vec<Tile>,
    budget: Budget,
    /// Working memory: each tile that is to have a place with its side, and the rooms that hold the camera now.
    wanted_tiles: Vec<(TileId, u32)>,
    rooms_found: Vec<u32>,
}

impl ShadowPlan {
    /// Takes up the scene's present lights and settings.
    pub fn sync(&mut self, live: &LiveScene) {
        let settings = &live.scene().settings;
        let assumptions = Some(Assumptions {
            objects_revision: live.revisions().objects,
            shadow_edits: live.revisions().shadow_edits,
            has_shadows: settings.shadows,
            has_model_shadows: settings.shadow_model_lights,
            has_all_shadows: settings.shadow_all,
            are_traced: settings.traces_shadows(),
            has_cache: settings.shadow_cache,
        });
        if assumptions != self.assumptions {
            self.forget_tiles();
            self.has_inside_out_meshes = live.scene().meshes().iter().any(|mesh| mesh.is_inside_out);
        } else if live.revisions().volumes == self.volumes_revision {
            return;
        }
        self.assumptions = assumptions;
        self.volumes_revision = live.revisions().volumes;
        let casting =
            (0..).zip(&live.scene().lights).filter(|(_, light)| settings.shadows && light.casts_shadow(settings));
        self.lights = casting.map(|(id, _)| id).collect();
        self.traced_count = if settings.traces_shadows() { std::mem::take(&mut self.lights).len() } else { 0 };
        let is_directional = |&&light: &&u32| live.scene().lights[light as usize].kind == LightKind::Directional;
        self.directional_count = self.lights.iter().filter(is_directional).count();
    }

    pub fn forget_tiles(&mut self) {
        self.contents.clear();
    }

    /// Forgets the tiles whose views touch a box.
    pub fn forget_tiles_showing(&mut self, bounds: &Aabb) {
        if !bounds.is_valid() {
            return;
        }
        for content in self.contents.values_mut() {
            content.drawn.take_if(|drawn| drawn.view.frustum().overlaps(bounds));
        }
    }

    pub fn has_lights(&self) -> bool {
        !self.lights.is_empty()
    }

    pub fn has_directional_lights(&self) -> bool {
        self.directional_count > 0
    }

    pub fn has_local_lights(&self) -> bool {
        self.lights.len() > self.directional_count
    }

    pub fn traced_count(&self) -> usize {
        self.traced_count
    }

    /// Those of the last update.
    pub fn tiles(&self) -> &[Tile] {
        &self.tiles
    }

    /// The lights in view that have a shadow.
    pub fn shadowed_count(&self) -> usize {
        self.budget.allocations.iter().filter(|allocation| allocation.is_in_view).count()
    }

    /// The lights in view that wanted a shadow, and found no room.
    pub fn unshadowed_count(&self) -> usize {
        self.budget.unshadowed_count
    }

    /// What [`ShadowPlan::unshadowed_count`] would be after an update for this view.
    pub fn count_unshadowed(&self, live: &LiveScene, camera: &View, picture_height: u32) -> usize {
        let mut budget = Budget::default();
        budget.allocate(live, &self.lights, camera, &self.cascades_for(live, camera), picture_height);
        budget.unshadowed_count
    }

    /// The closed objects that face inward and hold the camera of the last update.
    pub fn rooms_entered(&self) -> &[u32] {
        &self.rooms_entered
    }

    /// Notes which rooms hold the camera, ahead of an update. Returns whether that has changed, and the shadows with it.
    pub fn sync_rooms(&mut self, live: &LiveScene, camera: &View) -> bool {
        let may_enter_room = (self.has_lights() || self.traced_count > 0) && self.has_inside_out_meshes;
        self.rooms_found.clear();
        if may_enter_room {
            add_rooms_around(live, camera, &mut self.rooms_found);
        }
        if self.rooms_found == self.rooms_entered {
            return false;
        }
        self.rooms_entered.clone_from(&self.rooms_found);
        self.forget_tiles();
        true
    }

    /// Plans a frame's tiles. From then on it takes those that are to be redrawn as drawn.
    pub fn update(&mut self, live: &LiveScene, camera: &View, picture_height: u32, wanted: TilesWanted) {
        let cascades = self.cascades_for(live, camera);
        self.budget.allocate(live, &self.lights, camera, &cascades, picture_height);
        self.place();
        self.tiles.clear();
        for index in 0..self.budget.allocations.len() {
            let allocation = self.budget.allocations[index];
            if allocation.is_in_view || wanted == TilesWanted::All {
                self.add_tiles(live, camera, &cascades, &allocation);
            }
        }
    }

    /// Fitting them can take a look at every object in view, so that is left out if no light has any use for them.
    fn cascades_for(&self, live: &LiveScene, camera: &View) -> Cascades {
        if self.has_directional_lights() { Cascades::for_view(live, camera) } else { Cascades::default() }
    }

    fn add_tiles(&mut self, live: &LiveScene, camera: &View, cascades: &Cascades, allocation: &Allocation) {
        let settings = &live.scene().settings;
        let texels_per_unit = settings.shadow_atlas_size / UNITS_ACROSS;
        let side_texels = allocation.side * texels_per_unit;
        let light = live.light(allocation.light);
        for index in 0..allocation.view_count {
            let Some(content) = self.contents.get_mut(&TileId { light: allocation.light, index }) else { continue };
            let view = view_of(live, &light, index, side_texels as f32, camera, cascades);
            let redraw = if settings.shadow_cache {
                content.update(Snapshot { view, moving_casters_digest: moving_casters_digest(live, &view) })
            } else {
                Redraw::AllCasters
            };
            self.tiles.push(Tile {
                light: allocation.light,
                index,
                count: allocation.view_count,
                view,
                origin_texels: content.square.origin() * texels_per_unit,
                side_texels,
                strength: allocation.strength,
                redraw,
            });
        }
    }

    /// Leaves every tile that keeps its size where it is. Only if the gaps then are too small does it start afresh.
    fn place(&mut self) {
        let wanted = &mut self.wanted_tiles;
        wanted.clear();
        for &Allocation { light, view_count, side, .. } in &self.budget.allocations {
            wanted.extend((0..view_count).map(|index| (TileId { light, index }, side)));
        }
        // From the largest down, squares whose sides are powers of two leave no gaps.
        let order = |&(id, side): &(TileId, u32)| (Reverse(side), id);
        wanted.sort_unstable_by_key(order);
        self.contents
            .retain(|&id, content| wanted.binary_search_by_key(&order(&(id, content.square.side)), order).is_ok());
        if !self.place_missing() {
            self.contents.clear();
            self.place_missing();
        }
    }

    /// Returns whether there was room for them all.
    fn place_missing(&mut self) -> bool {
        let mut atlas = Atlas::with_taken(self.contents.values().map(|content| content.square));
        for &(id, side) in &self.wanted_tiles {
            if let Entry::Vacant(entry) = self.contents.entry(id) {
                let Some(square) = atlas.take(side) else { return false };
                entry.insert(Content { square, drawn: None, is_in_cache: false });
            }
        }
        true
    }
}

impl Content {
    /// Says what it takes to bring the tile to `new`.
    fn update(&mut self, new: Snapshot) -> Redraw {
        match self.drawn.replace(new) {
            Some(old) if old == new => Redraw::No,
            Some(old) if old.view == new.view => {
                let fill_cache = !self.is_in_cache;
                self.is_in_cache = true;
                Redraw::MovingCasters { fill_cache }
            }
            _ => {
                self.is_in_cache = false;
                Redraw::AllCasters
            }
        }
    }
}

//! Plans the shadow atlas: which tiles there are, and which of them must be drawn this frame.

mod atlas;
mod budget;
mod views;

use super::LiveScene;
use crate::geometry::View;
use atlas::{Atlas, Square, UNITS_ACROSS};
use glam::UVec2;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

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

/// A light's tiles follow one another.
#[derive(Clone, Copy, Debug)]
pub struct Tile {
    pub light: u32,
    pub index: u32,
    pub count: u32,
    pub view: View,
    pub origin_texels: UVec2,
    pub side_texels: u32,
    pub strength: f32,
    pub redraw: Redraw,
}

/// What a square of the atlas holds.
#[derive(Clone, Copy, Debug)]
struct Content {
    square: Square,
    /// The view that it was drawn from, and a digest of the moving casters in it.
    drawn: Option<(View, u64)>,
    is_in_cache: bool,
}

#[derive(Debug, Default)]
pub struct ShadowPlan {
    pub tiles: Vec<Tile>,
    /// Lights in view that have a shadow, and those that wanted one and found no room.
    pub shadowed: usize,
    pub unshadowed: usize,
    lights: Vec<u32>,
    /// By light and view.
    contents: HashMap<(u32, u32), Content>,
}

impl ShadowPlan {
    /// Takes the scene's present lights. A tile stays good for as long as its view does.
    pub fn list_lights(&mut self, live: &LiveScene) {
        let (lights, settings) = (&live.scene().lights, &live.scene().settings);
        let casting = (0..).zip(lights).filter(|(_, light)| light.casts_shadow(settings));
        self.lights = casting.filter(|_| settings.shadows).map(|(id, _)| id).collect();
    }

    pub fn forget_tiles(&mut self) {
        self.contents.clear();
    }

    pub fn has_lights(&self) -> bool {
        !self.lights.is_empty()
    }

    /// The tiles of lights out of view are kept up only `for_probes`.
    pub fn update(&mut self, live: &LiveScene, camera: &View, picture_height: u32, for_probes: bool) {
        let (grants, unshadowed) = budget::share_out(live, &self.lights, camera, picture_height);
        (self.shadowed, self.unshadowed) = (grants.iter().filter(|grant| grant.is_in_view).count(), unshadowed);
        self.place(&grants);

        let settings = &live.scene().settings;
        let texels_per_unit = settings.shadow_atlas_size / UNITS_ACROSS;
        self.tiles.clear();
        for grant in grants.iter().filter(|grant| grant.is_in_view || for_probes) {
            let (light, side_texels) = (&live.light(grant.light), grant.side * texels_per_unit);
            for index in 0..grant.view_count {
                let Some(content) = self.contents.get_mut(&(grant.light, index)) else { continue };
                let view = views::view_of(live, light, index, side_texels as f32, camera);
                let redraw = if settings.shadow_cache {
                    content.update(view, moving_casters_digest(live, &view))
                } else {
                    Redraw::AllCasters
                };
                let (origin_texels, count, strength) =
                    (content.square.origin() * texels_per_unit, grant.view_count, grant.strength);
                self.tiles.push(Tile {
                    light: grant.light,
                    index,
                    count,
                    view,
                    origin_texels,
                    side_texels,
                    strength,
                    redraw,
                });
            }
        }
    }

    /// Leaves every tile that keeps its size where it is. Only if the gaps then are too small does it start afresh.
    fn place(&mut self, grants: &[budget::Grant]) {
        let mut wanted: Vec<_> =
            grants.iter().flat_map(|g| (0..g.view_count).map(|index| ((g.light, index), g.side))).collect();
        wanted.sort_by_key(|&(key, side)| (std::cmp::Reverse(side), key));
        let sides: HashMap<_, _> = wanted.iter().copied().collect();
        self.contents.retain(|key, content| sides.get(key) == Some(&content.square.side));
        for _attempt in 0..2 {
            let mut atlas = Atlas::with_taken(self.contents.values().map(|content| content.square));
            let placed_all = wanted.iter().all(|&(key, side)| {
                self.contents.contains_key(&key)
                    || atlas
                        .take(side)
                        .map(|square| self.contents.insert(key, Content { square, drawn: None, is_in_cache: false }))
                        .is_some()
            });
            if placed_all {
                return;
            }
            self.contents.clear();
        }
    }
}

impl Content {
    fn update(&mut self, view: View, digest: u64) -> Redraw {
        match self.drawn.replace((view, digest)) {
            Some(drawn) if drawn == (view, digest) => Redraw::No,
            Some((drawn_view, _)) if drawn_view == view => {
                Redraw::MovingCasters { fill_cache: !std::mem::replace(&mut self.is_in_cache, true) }
            }
            _ => {
                self.is_in_cache = false;
                Redraw::AllCasters
            }
        }
    }
}

/// Whether an object can darken anything in a light's view.
pub fn casts_in(live: &LiveScene, view: &View, object: u32) -> bool {
    let bounds = live.object_bounds(object);
    let to_nearest = view.eye.clamp(bounds.min, bounds.max) - view.eye;
    let is_in_range = view.orthographic || to_nearest.length() <= view.far;
    let mesh = &live.scene().meshes()[live.scene().objects[object as usize].mesh.index()];
    is_in_range && !live.is_see_through(object) && mesh.triangle_count() > 0
}

/// Changes whenever a caster in the view moves, enters or leaves.
fn moving_casters_digest(live: &LiveScene, view: &View) -> u64 {
    const FEW_ENOUGH_TO_SCAN: usize = 256;
    let (frustum, mut digest) = (view.frustum(), 0u64);
    let add = |object: u32| {
        let bounds = live.object_bounds(object);
        if live.is_moving(object) && bounds.is_valid() && frustum.overlaps(&bounds) && casts_in(live, view, object) {
            let mut hasher = DefaultHasher::new();
            // A clip can turn or bend an object within the same box.
            (object, bounds.min.to_array().map(f32::to_bits), live.revisions.pose).hash(&mut hasher);
            // A sum, because the order of discovery varies.
            digest = digest.wrapping_add(hasher.finish());
        }
    };
    if live.moving_objects.len() <= FEW_ENOUGH_TO_SCAN {
        live.moving_objects.iter().copied().for_each(add);
    } else {
        live.culler.query(&frustum, add);
    }
    digest
}

//! Walks the quadtree from its root, and splits each square whose error would show.

use super::patch::Patch;
use crate::geometry::{Aabb, Containment, Frustum, View};
use crate::spatial::heights::{HeightField, MORPH_RATIO, PATCH_LEVEL, Square};
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

/// A view, and how true to the map its ground must be.
#[derive(Clone, Copy, Debug)]
pub struct TerrainView<'a> {
    pub view: &'a View,
    pub height_pixels: u32,
    pub error_pixels: f32,
}

impl TerrainView<'_> {
    /// How far up or down a point may be off: for each metre of its depth in perspective, and otherwise at any depth.
    fn allowed_metres(&self) -> f32 {
        let View { right, up, forward, half_extent, orthographic, .. } = *self.view;
        let pixel_metres = self.view.pixel_metres(self.height_pixels);
        // In a tilted view, a point that rises also comes nearer. That adds to its step on screen, most of all in a corner.
        let toward_corner = if orthographic { Vec2::ZERO } else { half_extent * forward.y.abs() };
        let step_on_screen = (Vec2::new(right.y, up.y).abs() + toward_corner).length();
        // From straight above no error moves anything, but the lights would still show it.
        self.error_pixels * pixel_metres / step_on_screen.max(1.0)
    }
}

/// Adds the patches in view, from near to far.
pub fn select_patches(field: HeightField, view: TerrainView, patches: &mut Vec<Patch>) {
    let mut selection = Selection {
        field,
        view: view.view,
        frustum: view.view.frustum(),
        allowed_metres: view.allowed_metres(),
        patches,
    };
    selection.visit(field.map.root(), Weights { inner: 1.0, edges: [1.0; 4] }, Containment::Crossing);
}

struct Selection<'a> {
    field: HeightField<'a>,
    view: &'a View,
    frustum: Frustum,
    allowed_metres: f32,
    patches: &'a mut Vec<Patch>,
}

/// As in [`Patch`].
#[derive(Clone, Copy)]
struct Weights {
    inner: f32,
    edges: [f32; 4],
}

impl Weights {
    /// A child shares two of its parent's edges. Its other two lie within the parent.
    fn of_child(self, child: Square) -> Self {
        let UVec2 { x, y } = child.place % 2;
        let is_shared = [x == 0, x == 1, y == 0, y == 1];
        Self { edges: std::array::from_fn(|side| if is_shared[side] { self.edges[side] } else { self.inner }), ..self }
    }
}

impl Selection<'_> {
    /// `weights` are for the square's own patch, and `of_parent` says where its parent lies.
    fn visit(&mut self, square: Square, weights: Weights, of_parent: Containment) {
        let Some(bounds) = self.field.bounds_of(square) else { return };
        let containment = if of_parent == Containment::Inside {
            of_parent
        } else {
            self.frustum.classify(&bounds.padded_for_rounding())
        };
        if containment == Containment::Outside {
            return;
        }
        let Some(inner) = self.split_weight(square).filter(|&weight| weight > 0.0) else {
            let coarseness = square.level - PATCH_LEVEL;
            let Weights { inner: weight, edges: edge_weights } = weights;
            return self.patches.push(Patch { place: square.place, coarseness, weight, edge_weights });
        };
        let edge_weight = |side| self.split_weight(square.neighbour(side)).map_or(inner, |beside| beside.min(inner));
        let split = Weights { inner, edges: Square::SIDES.map(edge_weight) };
        let away_from_eye = if self.view.orthographic { self.view.forward } else { bounds.center() - self.view.eye };
        for child in square.children_along(away_from_eye.xz()) {
            self.visit(child, split.of_child(child), containment);
        }
    }

    /// How far a square has come in splitting, from 0 to 1. None if it lies beyond the map, or is too small to split.
    ///
    /// It depends on no other square's fate, and changes smoothly with the view, so nothing pops.
    fn split_weight(&self, square: Square) -> Option<f32> {
        let (error_metres, surroundings) = self.field.error_of(square)?;
        if self.allowed_metres == 0.0 {
            return Some(1.0);
        }
        if error_metres == 0.0 {
            return Some(0.0);
        }
        let depth = if self.view.orthographic { 1.0 } else { self.least_depth(&surroundings) };
        let allowed_per_error = self.allowed_metres * depth / error_metres;
        Some(((MORPH_RATIO - allowed_per_error) / (MORPH_RATIO - 1.0)).clamp(0.0, 1.0))
    }

    fn least_depth(&self, bounds: &Aabb) -> f32 {
        self.view.depth_of(Vec3::select(self.view.forward.cmplt(Vec3::ZERO), bounds.max, bounds.min))
    }
}

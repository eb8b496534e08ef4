//! Portal culling. A level's open space is cut into convex *cells*, and a *portal* is an opening between two of them.
//!
//! The camera's own cell is seen through the whole picture. The cell beyond a portal is seen only through the part of
//! that which the portal covers, and so on from cell to cell, until nothing is left:
//!
//! ```text
//! ┌─────────┬─────────┬─────────┐
//! │         │     . · │         │
//! │         ╵ . ·     │         │     A and B are visible. The portal to C is outside the narrow view
//! │   eye <           │         │     through the portal to B, so C and all that is in it are culled.
//! │         ╷ ' ·     │         │
//! │         │     ' · │         │
//! │         │         ╵         │
//! │    A    │    B         C    │
//! └─────────┴─────────┴─────────┘
//! ```

use super::screen_rect::ScreenRect;
use super::shading_margin::ShadingMargin;
use crate::geometry::{Aabb, Frustum, View};
use crate::scene::{Level, Rooms, Scene, Settings};
use crate::spatial::bsp::{FRONT, Plane};
use crate::spatial::rooms::{Cells, Content};
use crate::visibility::clusters::{Occlusion, VolumeKind, VolumeSet};
use glam::{UVec2, Vec2, Vec3, Vec4};
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

/// Welding and rounding move a surface by less than this many thicknesses of a BSP plane.
const MARGIN_THICKNESSES: f64 = 8.0;

/// The cells of a level that one view can see. It keeps its memory from one look to the next.
///
/// Until it has looked, without a level, and from inside a wall, it sees everything.
#[derive(Clone, Debug, Default)]
pub struct Sight {
    /// None while everything is seen.
    level: Option<Arc<Level>>,
    /// The cells that the near plane touches.
    start_cells: Vec<u32>,
    visible: Vec<u32>,
    /// For each of `visible`, the part of the view that it is seen through.
    frusta: Vec<Frustum>,
    cells: Vec<CellState>,
    portals: Vec<PortalState>,
    /// For each node of the BSP tree, whether a visible cell is under it.
    has_visible_cell: Vec<bool>,
    /// The cells whose portals have yet to be looked through.
    queue: VecDeque<u32>,
    /// The box around the visible cells, not counting [`Cells::OUTSIDE`]. None if there are no others.
    visible_bounds: Option<Aabb>,
    /// Every test is this generous, because the meshes that are drawn do not lie exactly on the tree's planes.
    margin_metres: f32,
    shading_margin: ShadingMargin,
}

#[derive(Clone, Copy, Debug)]
struct CellState {
    /// Around every opening that the cell is seen through; empty while it is not seen.
    rect: ScreenRect,
    /// Its position in `Sight::visible` and `Sight::frusta`, once it is seen.
    visible_index: usize,
    is_queued: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct PortalState {
    /// Where the portal is in the picture; None until that is needed.
    rect: Option<ScreenRect>,
    /// Whether the view passes through it.
    is_open: bool,
}

impl Sight {
    /// Finds the visible cells, as the `rooms` setting asks.
    pub(crate) fn look_into(&mut self, scene: &Scene, view: &View, settings: &Settings) {
        self.level = None;
        self.start_cells.clear();
        self.visible.clear();
        self.portals.clear();
        let Some(level) = &scene.level else { return };
        if !view.is_valid() || settings.rooms == Rooms::Off {
            return;
        }
        let cells = level.cells();
        let eye_rounding = 4.0 * f32::EPSILON * view.eye.abs().max_element();
        self.margin_metres = (MARGIN_THICKNESSES * cells.tree().thickness) as f32 + eye_rounding;

        let starts_in_open_space = self.find_start_cells(cells, view);
        if !starts_in_open_space {
            // Walls have no back faces, so from inside one any room may show.
            return;
        }
        self.cells.clear();
        let unseen = CellState { rect: ScreenRect::EMPTY, visible_index: 0, is_queued: false };
        self.cells.resize(cells.cells().len(), unseen);
        match settings.rooms {
            Rooms::Pvs => self.look_up_pvs(level, view),
            _ => self.flood_through_portals(cells, view),
        }
        self.frusta.clear();
        self.frusta.extend(self.visible.iter().map(|&cell| self.cells[cell as usize].rect.frustum(view)));
        self.mark_visible_nodes(cells);
        self.level = Some(level.clone());
        self.shading_margin = ShadingMargin::new(view, settings);
    }

    /// Whether any room may have been found to be out of sight.
    pub fn hides_rooms(&self) -> bool {
        self.level.is_some()
    }

    /// The visible cells, if [`Sight::hides_rooms`].
    pub fn visible_cells(&self) -> &[u32] {
        &self.visible
    }

    /// Whether any of a cell may be visible.
    pub fn sees_cell(&self, cell: u32) -> bool {
        !self.hides_rooms() || self.cells.get(cell as usize).is_some_and(|state| !state.rect.is_empty())
    }

    /// Whether any of a box may be visible.
    #[inline]
    pub fn sees(&self, bounds: &Aabb) -> bool {
        let Some(level) = &self.level else { return true };
        self.touches_visible(level.cells(), bounds.grown(self.margin_metres), None)
    }

    /// Whether the view passes through a portal. None does unless `rooms` is `portals`.
    pub(crate) fn is_portal_open(&self, portal: usize) -> bool {
        self.portals.get(portal).is_some_and(|state| state.is_open)
    }

    pub(crate) fn open_portal_count(&self) -> usize {
        self.portals.iter().filter(|state| state.is_open).count()
    }

    /// Takes the size of the fog's grid, whose cells are lit even where they reach behind walls.
    ///
    /// In a scene with fog, no light is culled from each [`Sight::look`] until this call.
    pub(crate) fn allow_for_fog(&mut self, columns: UVec2, slices: u32, depths: Range<f32>) {
        self.shading_margin.measure_fog(columns, slices, depths);
    }

    /// Whether something that is within the box, and within the `(centre, radius)` sphere if there is one, may touch
    /// the visible part of a cell.
    fn touches_visible(&self, cells: &Cells, bounds: Aabb, sphere: Option<Vec4>) -> bool {
        let is_in_frustum_of = |cell: u32| {
            let frustum = &self.frusta[self.cells[cell as usize].visible_index];
            frustum.overlaps(&bounds) && sphere.is_none_or(|sphere| sphere_touches_frustum(sphere, frustum))
        };
        let touches = |cell_bounds: &Aabb| {
            cell_bounds.overlaps(&bounds) && sphere.is_none_or(|sphere| sphere_touches_box(sphere, cell_bounds))
        };

        // The outside is no leaf of the tree: it is all that lies beyond the level's box.
        if self.sees_cell(Cells::OUTSIDE) && !cells.bounds().contains(&bounds) && is_in_frustum_of(Cells::OUTSIDE) {
            return true;
        }
        if !self.visible_bounds.as_ref().is_some_and(touches) {
            return false;
        }
        // Go down the tree, to each side of a plane that the box reaches and that has a visible cell.
        let center = bounds.center().as_dvec3();
        let half_size = 0.5 * bounds.size().as_dvec3();
        cells.tree().any_leaf(
            |node, side| {
                self.has_visible_cell[node.child(side) as usize]
                    && facing(node.plane, side).distance_to(center) + node.plane.normal.abs().dot(half_size) >= 0.0
            },
            |leaf| match cells.contents[leaf as usize] {
                Content::Cell(cell) => touches(&cells.cells()[cell as usize].bounds) && is_in_frustum_of(cell),
                _ => false,
            },
        )
    }

    /// Lists the cells that the near plane's rectangle touches, since rays begin there and not at the eye.
    ///
    /// Returns false if it touches the inside of a wall.
    fn find_start_cells(&mut self, cells: &Cells, view: &View) -> bool {
        let corners = [Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::ONE, Vec2::new(-1.0, 1.0)]
            .map(|ndc| view.point_at(ndc, view.near));
        let near_bounds = Aabb::from_points(corners).grown(self.margin_metres);
        let level_bounds = cells.bounds();
        if !level_bounds.contains(&near_bounds) {
            self.start_cells.push(Cells::OUTSIDE);
        }
        let is_past_near_plane = |corner: Vec3| view.depth_of(corner) > view.near + self.margin_metres;
        if !level_bounds.overlaps(&near_bounds) || level_bounds.corners().into_iter().all(is_past_near_plane) {
            return true;
        }

        let corners = corners.map(Vec3::as_dvec3);
        let margin = f64::from(self.margin_metres);
        let touches_wall = cells.tree().any_leaf(
            |node, side| {
                let [_, farthest_corner] = facing(node.plane, side).span_of(&corners);
                farthest_corner >= -margin
            },
            |leaf| {
                if let Content::Cell(cell) = cells.contents[leaf as usize] {
                    self.start_cells.push(cell);
                }
                cells.contents[leaf as usize] == Content::Solid
            },
        );
        !touches_wall
    }

    /// Takes each cell in the frustum that is in the potentially visible set (PVS) of a start cell.
    fn look_up_pvs(&mut self, level: &Level, view: &View) {
        let frustum = view.frustum();
        for start in 0..self.start_cells.len() {
            for cell in level.pvs().visible_from(self.start_cells[start]) {
                let bounds = level.cells().cells()[cell as usize].bounds.grown(self.margin_metres);
                if cell == Cells::OUTSIDE || frustum.overlaps(&bounds) {
                    self.widen(cell, ScreenRect::WHOLE);
                }
            }
        }
    }

    /// Spreads from the start cells through every portal that is in view, breadth first.
    ///
    /// A cell that is reached again by another way is queued again, if the rectangle around both ways is larger.
    /// Rectangles only grow, and their sides all come from portals, so this ends.
    fn flood_through_portals(&mut self, cells: &Cells, view: &View) {
        self.portals.resize(cells.portals().len(), PortalState::default());
        for start in 0..self.start_cells.len() {
            self.enter(self.start_cells[start], ScreenRect::WHOLE);
        }
        let margin = f64::from(self.margin_metres);
        while let Some(cell) = self.queue.pop_front() {
            self.cells[cell as usize].is_queued = false;
            // The level's box is convex, so a ray that has left it does not come back.
            if cell == Cells::OUTSIDE && !self.start_cells.contains(&cell) {
                continue;
            }
            for &number in &cells.cells()[cell as usize].portals {
                let portal = &cells.portals()[number as usize];
                let (cell_beyond, plane) = portal.leading_from(cell);
                if !rays_cross_forward(view, &plane, margin) {
                    continue;
                }
                let state = &mut self.portals[number as usize];
                let rect = state.rect.get_or_insert_with(|| ScreenRect::around(portal.polygon.corners(), view, margin));
                let opening = rect.intersection(self.cells[cell as usize].rect);
                state.is_open |= !opening.is_empty();
                self.enter(cell_beyond, opening);
            }
        }
    }

    /// Notes that a cell is seen through `opening`, and queues it if that shows more of it.
    fn enter(&mut self, cell: u32, opening: ScreenRect) {
        let has_grown = self.widen(cell, opening);
        let state = &mut self.cells[cell as usize];
        if has_grown && !state.is_queued {
            state.is_queued = true;
            self.queue.push_back(cell);
        }
    }

    /// Grows a cell's rectangle to hold `opening`. Returns whether more of the cell is visible than before.
    fn widen(&mut self, cell: u32, opening: ScreenRect) -> bool {
        let state = &mut self.cells[cell as usize];
        let before = state.rect;
        state.rect = before.union(opening);
        if before.is_empty() && !opening.is_empty() {
            state.visible_index = self.visible.len();
            self.visible.push(cell);
        }
        state.rect != before
    }

    /// Marks the way from each visible cell up to the root, so that later tests can skip the rest of the tree.
    fn mark_visible_nodes(&mut self, cells: &Cells) {
        self.has_visible_cell.clear();
        self.has_visible_cell.resize(cells.tree().nodes.len(), false);
        self.visible_bounds = None;
        for &number in &self.visible {
            if number == Cells::OUTSIDE {
                continue;
            }
            let cell = &cells.cells()[number as usize];
            self.visible_bounds = Some(self.visible_bounds.unwrap_or(cell.bounds).union(&cell.bounds));
            // The root is its own parent, so the climb ends there at the latest.
            let mut node = cell.leaf as usize;
            while !self.has_visible_cell[node] {
                self.has_visible_cell[node] = true;
                node = cells.tree().nodes[node].parent as usize;
            }
        }
    }
}

impl Occlusion for Sight {
    fn may_hide_volumes(&self) -> bool {
        self.hides_rooms()
    }

    fn needs(&self, set: &VolumeSet, kind: VolumeKind, id: u32) -> bool {
        let Some(level) = &self.level else { return true };
        let Some((bounds, sphere)) = set.extent(id) else { return true };
        let radius_rounding = 1e-5 * sphere.w;
        let margin = self.shading_margin.metres(kind, sphere) + self.margin_metres + radius_rounding;
        if !margin.is_finite() {
            return true;
        }
        self.touches_visible(level.cells(), bounds.grown(margin), Some(sphere + margin * Vec4::W))
    }
}

/// A node's plane, turned so that its normal points to the child on `side`.
#[inline]
fn facing(plane: Plane, side: usize) -> Plane {
    if side == FRONT { plane } else { plane.flipped() }
}

/// Whether the view's rays can cross a plane in the direction of its normal, or nearly can.
#[inline]
fn rays_cross_forward(view: &View, plane: &Plane, margin: f64) -> bool {
    if view.orthographic {
        plane.normal.dot(view.forward.as_dvec3()) > -1e-6
    } else {
        plane.distance_to(view.eye.as_dvec3()) < margin
    }
}

/// The frustum's normals must be of unit length.
#[inline]
fn sphere_touches_frustum(sphere: Vec4, frustum: &Frustum) -> bool {
    frustum.planes().iter().all(|plane| plane.dot(sphere.with_w(1.0)) >= -sphere.w)
}

#[inline]
fn sphere_touches_box(sphere: Vec4, bounds: &Aabb) -> bool {
    let center = sphere.truncate();
    center.clamp(bounds.min, bounds.max).distance(center) <= sphere.w
}

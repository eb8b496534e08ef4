use super::slack::Slack;
use super::window::Window;
use crate::geometry::{Aabb, Frustum, View};
use crate::scene::{Level, Object, Rooms, Settings, Topology};
use crate::spatial::bsp::{FRONT, Plane};
use crate::spatial::rooms::{Cells, Content};
use crate::visibility::{LiveScene, VolumeKind, VolumeSet};
use glam::{UVec2, Vec2, Vec3, Vec4};
use std::collections::VecDeque;
use std::sync::Arc;

/// Welding and rounding move a surface by less than this many thicknesses of a plane.
const MARGIN_THICKNESSES: f64 = 8.0;

/// The cells of a level that one view can see. It keeps its memory from one look to the next.
///
/// Until it has looked, without a level, and from inside a wall, it sees everything.
#[derive(Clone, Debug, Default)]
pub struct Sight {
    /// None while everything is seen.
    level: Option<Arc<Level>>,
    /// The cells that the near plane touches.
    starts: Vec<u32>,
    visible: Vec<u32>,
    /// For each of `visible`.
    frusta: Vec<Frustum>,
    cells: Vec<Seen>,
    /// For each portal, its place in the picture if that has been needed, and whether the view goes through it.
    pub(super) portals: Vec<(Option<Window>, bool)>,
    /// For each node of the tree, whether a visible cell is under it.
    is_marked: Vec<bool>,
    queue: VecDeque<u32>,
    /// Around the visible cells, the outside aside.
    bounds: Option<Aabb>,
    margin: f32,
    slack: Slack,
}

#[derive(Clone, Copy, Debug)]
struct Seen {
    /// Around every opening that it is seen through.
    window: Window,
    /// Its position in `Sight::visible`.
    place: usize,
    is_queued: bool,
}

impl Sight {
    /// Finds the visible cells, as the `rooms` setting asks.
    pub fn look(&mut self, live: &LiveScene, view: &View, settings: &Settings) {
        self.level = None;
        self.starts.clear();
        self.visible.clear();
        self.portals.clear();
        let Some(level) = live.scene().level.as_ref().filter(|_| view.is_valid()) else { return };
        let cells = level.cells();
        self.margin =
            (MARGIN_THICKNESSES * cells.tree().thickness) as f32 + 4.0 * f32::EPSILON * view.eye.abs().max_element();
        // From inside a wall, whose faces have no backs, any room may show.
        if !self.find_starts(cells, view) || settings.rooms == Rooms::Off {
            return;
        }
        self.cells.clear();
        self.cells.resize(cells.cells().len(), Seen { window: Window::SHUT, place: 0, is_queued: false });
        match settings.rooms {
            Rooms::Pvs => self.look_up(level, view),
            _ => self.flood(cells, view),
        }
        self.frusta.clear();
        self.frusta.extend(self.visible.iter().map(|&cell| self.cells[cell as usize].window.frustum(view)));
        self.mark_nodes(cells);
        (self.level, self.slack) = (Some(level.clone()), Slack::new(view, settings));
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
        !self.hides_rooms() || self.cells.get(cell as usize).is_some_and(|seen| seen.window != Window::SHUT)
    }

    /// Whether any of a box may be visible.
    #[inline]
    pub fn sees(&self, bounds: &Aabb) -> bool {
        self.level.as_ref().is_none_or(|level| self.reaches(level.cells(), bounds.grown(self.margin), None))
    }

    /// Whether any of an object may be visible. Points and lines always may, since they are drawn wider than they are.
    #[inline]
    pub fn sees_object(&self, live: &LiveScene, object: u32) -> bool {
        let scene = live.scene();
        let is_thin = |object: &Object| scene.meshes()[object.mesh.index()].topology() != Topology::Triangles;
        !self.hides_rooms()
            || self.sees(&live.object_bounds(object))
            || scene.objects.get(object as usize).is_some_and(is_thin)
    }

    /// Fog is lit in cells that reach past what is visible. Until their size is given, it keeps every light.
    pub(crate) fn allow_for_fog(&mut self, columns: UVec2, slices: u32, far: f32) {
        self.slack.measure_fog(columns, slices, far);
    }

    /// Whether a light, decal or probe may change a pixel.
    pub(crate) fn needs(&self, set: &VolumeSet, kind: VolumeKind, id: u32) -> bool {
        let (Some(level), Some((bounds, ball))) = (&self.level, set.extent(id)) else { return true };
        let slack = self.slack.metres(kind, ball) + self.margin + 1e-5 * ball.w;
        !slack.is_finite() || self.reaches(level.cells(), bounds.grown(slack), Some(ball + slack * Vec4::W))
    }

    /// Whether what is both in the box and in the ball may touch the visible part of a cell.
    fn reaches(&self, cells: &Cells, bounds: Aabb, ball: Option<Vec4>) -> bool {
        let is_in_window = |cell: u32| {
            let frustum = &self.frusta[self.cells[cell as usize].place];
            let holds = |ball: Vec4| frustum.planes().iter().all(|plane| plane.dot(ball.with_w(1.0)) >= -ball.w);
            frustum.overlaps(&bounds) && ball.is_none_or(holds)
        };
        if self.sees_cell(Cells::OUTSIDE) && !cells.bounds().contains(&bounds) && is_in_window(Cells::OUTSIDE) {
            return true;
        }
        let touches = |near: &Aabb| {
            let is_in_range =
                |ball: Vec4| ball.truncate().clamp(near.min, near.max).distance(ball.truncate()) <= ball.w;
            near.overlaps(&bounds) && ball.is_none_or(is_in_range)
        };
        let (center, half_size) = (bounds.center().as_dvec3(), 0.5 * bounds.size().as_dvec3());
        self.bounds.as_ref().is_some_and(touches)
            && cells.tree().any_leaf(
                |node, side| {
                    let plane = || if side == FRONT { node.plane } else { node.plane.flipped() };
                    self.is_marked[node.child(side) as usize]
                        && plane().distance_to(center) + node.plane.normal.abs().dot(half_size) >= 0.0
                },
                |leaf| match cells.contents[leaf as usize] {
                    Content::Cell(cell) => touches(&cells.cells()[cell as usize].bounds) && is_in_window(cell),
                    _ => false,
                },
            )
    }

    /// Rays begin on the near plane, not at the eye. Returns false if any begins in a wall.
    fn find_starts(&mut self, cells: &Cells, view: &View) -> bool {
        let corners = [Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::ONE, Vec2::new(-1.0, 1.0)]
            .map(|ndc| view.point_at(ndc, view.near));
        let (around, level) = (Aabb::from_points(corners).grown(self.margin), cells.bounds());
        self.starts.extend((!level.contains(&around)).then_some(Cells::OUTSIDE));
        let is_ahead = |corner: Vec3| view.depth_of(corner) > view.near + self.margin;
        if !level.overlaps(&around) || level.corners().into_iter().all(is_ahead) {
            return true;
        }
        let (corners, margin) = (corners.map(Vec3::as_dvec3), f64::from(self.margin));
        let touches = |plane: Plane| plane.span_of(&corners)[1] >= -margin;
        !cells.tree().any_leaf(
            |node, side| touches(if side == FRONT { node.plane } else { node.plane.flipped() }),
            |leaf| {
                if let Content::Cell(cell) = cells.contents[leaf as usize] {
                    self.starts.push(cell);
                }
                cells.contents[leaf as usize] == Content::Solid
            },
        )
    }

    fn look_up(&mut self, level: &Level, view: &View) {
        let frustum = view.frustum();
        for start in 0..self.starts.len() {
            for cell in level.pvs().visible_from(self.starts[start]) {
                let bounds = level.cells().cells()[cell as usize].bounds.grown(self.margin);
                if cell == Cells::OUTSIDE || frustum.overlaps(&bounds) {
                    self.widen(cell, Window::WHOLE);
                }
            }
        }
    }

    /// A cell that is reached by a second way is looked out of again, through the window around both.
    fn flood(&mut self, cells: &Cells, view: &View) {
        self.portals.resize(cells.portals().len(), (None, false));
        (0..self.starts.len()).for_each(|start| self.enter(self.starts[start], Window::WHOLE));
        let margin = f64::from(self.margin);
        while let Some(cell) = self.queue.pop_front() {
            self.cells[cell as usize].is_queued = false;
            // A ray that has gone outside does not come back.
            let leads_on = cell != Cells::OUTSIDE || self.starts.contains(&cell);
            for &number in cells.cells()[cell as usize].portals.iter().filter(|_| leads_on) {
                let portal = &cells.portals()[number as usize];
                let (beyond, plane) = portal.leading_from(cell);
                let leads_away = match view.orthographic {
                    true => plane.normal.dot(view.forward.as_dvec3()) > -1e-6,
                    false => plane.distance_to(view.eye.as_dvec3()) < margin,
                };
                if leads_away {
                    let (place, is_passed) = &mut self.portals[number as usize];
                    let place = place.get_or_insert_with(|| Window::around(portal.polygon.corners(), view, margin));
                    let window = place.intersection(self.cells[cell as usize].window);
                    *is_passed |= window != Window::SHUT;
                    self.enter(beyond, window);
                }
            }
        }
    }

    fn enter(&mut self, cell: u32, window: Window) {
        if self.widen(cell, window) && !std::mem::replace(&mut self.cells[cell as usize].is_queued, true) {
            self.queue.push_back(cell);
        }
    }

    /// Returns whether more of the cell is visible than before.
    fn widen(&mut self, cell: u32, window: Window) -> bool {
        let seen = &mut self.cells[cell as usize];
        let before = seen.window;
        seen.window = before.union(window);
        if before == Window::SHUT && window != Window::SHUT {
            seen.place = self.visible.len();
            self.visible.push(cell);
        }
        seen.window != before
    }

    fn mark_nodes(&mut self, cells: &Cells) {
        self.is_marked.clear();
        self.is_marked.resize(cells.tree().nodes.len(), false);
        self.bounds = None;
        for cell in
            self.visible.iter().filter(|&&cell| cell != Cells::OUTSIDE).map(|&cell| &cells.cells()[cell as usize])
        {
            self.bounds = Some(self.bounds.unwrap_or(cell.bounds).union(&cell.bounds));
            let mut node = cell.leaf as usize;
            while !std::mem::replace(&mut self.is_marked[node], true) {
                node = cells.tree().nodes[node].parent as usize;
            }
        }
    }
}

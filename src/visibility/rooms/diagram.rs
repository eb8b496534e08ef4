//! The lines that show a level's structures, as the `draw.*` settings ask.

use super::Sight;
use super::painting::eye_of;
use crate::geometry::{Frustum, View};
use crate::scene::paint::hue;
use crate::scene::{Level, Settings};
use crate::spatial::bsp::{Bsp, Polygon};
use crate::spatial::rooms::{Cell, Cells};
use crate::visibility::LiveScene;
use glam::{DVec3, Vec3, Vec4};

/// Each structure stops at this many polygons. More would only paint the picture over.
const MOST_POLYGONS: usize = 3000;
/// Outlines stand this far off their walls, so as not to flicker in them.
const LIFT_METRES: f64 = 0.02;
const OPEN_PORTAL: Vec4 = Vec4::new(0.2, 1.0, 0.3, 1.0);
const OTHER_PORTAL: Vec4 = Vec4::new(1.0, 0.25, 0.2, 0.5);
const OWN_CELL: Vec4 = Vec4::new(1.0, 1.0, 1.0, 0.9);
const IN_PVS: Vec4 = Vec4::new(1.0, 0.8, 0.15, 0.7);

/// Calls `line` with the ends, and the colour and alpha, of each line. `sight` has looked from `view`.
pub fn diagram(live: &LiveScene, sight: &Sight, view: &View, settings: &Settings, line: impl FnMut(Vec3, Vec3, Vec4)) {
    let mut pen = Pen { frustum: view.frustum(), line };
    if let Some(level) = live.scene().level() {
        let cells = level.cells();
        if settings.draw_planes {
            pen.outlines(planes(cells, view).iter().map(|(polygon, color)| (polygon, *color)));
        }
        if settings.draw_cells {
            let shown = (0..).zip(cells.cells()).filter(|&(cell, _)| sight.sees_cell(cell));
            pen.cells(cells, shown.map(|(number, cell)| (cell, tint(0.381 * number as f32))));
        }
        if settings.draw_pvs {
            pen.cells(cells, potentially_visible(level, view));
        }
        if settings.draw_portals {
            let is_open = |number: usize| sight.portals.get(number).is_some_and(|&(_, is_open)| is_open);
            let near = cells
                .portals()
                .iter()
                .enumerate()
                .filter(|(_, portal)| portal.cells.iter().any(|&cell| sight.sees_cell(cell)));
            pen.outlines(
                near.map(|(number, portal)| {
                    (&portal.polygon, if is_open(number) { OPEN_PORTAL } else { OTHER_PORTAL })
                }),
            );
        }
    }
    let trees = live.scene().level().map(|level| (level.cells().tree(), DVec3::ZERO)).into_iter();
    let trees = trees.chain(live.glass.tree.as_ref().map(|tree| (tree, live.glass.origin)));
    trees.filter(|_| settings.draw_order).for_each(|(tree, origin)| pen.order(tree, origin, view, sight));
}

fn tint(turns: f32) -> Vec4 {
    hue(turns).lerp(Vec3::ONE, 0.25).extend(0.8)
}

/// The planes between the root and the eye's leaf, and the first few levels of the whole tree.
fn planes(cells: &Cells, view: &View) -> Vec<(Polygon, Vec4)> {
    const LEVELS: usize = 5;
    let nodes = &cells.tree().nodes;
    let lineage = |node: u32| std::iter::successors(Some(node), |&at| (at != 0).then(|| nodes[at as usize].parent));
    let to_eye: Vec<_> = lineage(cells.tree().leaf_at(view.eye.as_dvec3())).collect();
    let is_shown = |node: &u32| lineage(*node).nth(LEVELS).is_none() || to_eye.contains(node);
    let inner = (0..nodes.len() as u32).filter(|&node| !nodes[node as usize].is_leaf());
    inner
        .filter(is_shown)
        .filter_map(|node| {
            Some((cells.tree().section(node, cells.bounds())?, tint(0.13 * lineage(node).count() as f32)))
        })
        .collect()
}

fn potentially_visible<'a>(level: &'a Level, view: &View) -> impl Iterator<Item = (&'a Cell, Vec4)> {
    let own = level.cells().cell_at(view.eye);
    let others = own.into_iter().flat_map(|own| level.pvs().visible_from(own).filter(move |&cell| cell != own));
    let colored = others.map(|cell| (cell, IN_PVS)).chain(own.map(|cell| (cell, OWN_CELL)));
    colored.map(|(cell, color)| (&level.cells().cells()[cell as usize], color))
}

struct Pen<Line> {
    frustum: Frustum,
    line: Line,
}

impl<Line: FnMut(Vec3, Vec3, Vec4)> Pen<Line> {
    fn outlines<'a>(&mut self, polygons: impl Iterator<Item = (&'a Polygon, Vec4)>) {
        for (polygon, color) in
            polygons.filter(|(polygon, _)| self.frustum.overlaps(&polygon.bounds())).take(MOST_POLYGONS)
        {
            let (center, lift) = (polygon.center(), LIFT_METRES * polygon.plane().normal);
            for edge in polygon.edges() {
                let [from, to] = edge.map(|end| (end.move_towards(center, LIFT_METRES) + lift).as_vec3());
                (self.line)(from, to, color);
            }
        }
    }

    fn cells<'a>(&mut self, all: &'a Cells, shown: impl Iterator<Item = (&'a Cell, Vec4)>) {
        self.outlines(shown.flat_map(|(cell, color)| all.boundary(cell).map(move |polygon| (polygon, color))));
    }

    /// From blue for the first of those in sight to be painted, to red for the last.
    fn order(&mut self, tree: &Bsp, origin: DVec3, view: &View, sight: &Sight) {
        let mut shown = Vec::new();
        tree.front_to_back(eye_of(view, origin), |polygon| {
            let polygon = polygon.relative_to(-origin);
            let bounds = polygon.bounds();
            if shown.len() < MOST_POLYGONS && self.frustum.overlaps(&bounds) && sight.sees(&bounds) {
                shown.push(polygon);
            }
        });
        let color = |place: usize| tint(0.66 * place as f32 / shown.len() as f32);
        self.outlines(shown.iter().enumerate().rev().map(|(place, polygon)| (polygon, color(place))));
    }
}

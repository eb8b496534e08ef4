//! A level from above, with what was culled, and its counts. Places on the map are (x, z).

use super::Sight;
use crate::geometry::{Aabb, View};
use crate::scene::Level;
use crate::visibility::{LiveScene, VolumeKind};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// A cell from above.
#[derive(Clone, Debug)]
pub struct MapCell {
    /// Convex.
    pub outline: Vec<Vec2>,
    /// The heights of its floor and of its top.
    pub heights: [f32; 2],
    pub is_visible: bool,
}

/// What became of an object or a light.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    OutOfView,
    /// In the frustum, but culled by `rooms`.
    BehindWalls,
    Kept,
}

#[derive(Clone, Debug)]
pub struct Map {
    pub bounds: Aabb,
    pub cells: Vec<MapCell>,
    /// The middle of each object but the level's own, and the position of each point and spot light.
    pub objects: Vec<(Vec3, Fate)>,
    pub lights: Vec<(Vec3, Fate)>,
}

impl Map {
    /// None without a level. `sight` has looked from `view`.
    pub fn new(live: &LiveScene, sight: &Sight, view: &View) -> Option<Self> {
        let (scene, cells, frustum) = (live.scene(), live.scene().level()?.cells(), view.frustum());
        let fate = |bounds: &Aabb, is_kept: &dyn Fn() -> bool| match frustum.overlaps(bounds) {
            true if is_kept() => Fate::Kept,
            true => Fate::BehindWalls,
            false => Fate::OutOfView,
        };
        let objects = (0..scene.objects.len() as u32).filter(|&id| !scene.is_level_object(id));
        let objects = objects.map(|id| live.object_bounds(id)).filter(Aabb::is_valid);
        let set = &live.volumes().lights;
        let light =
            |id| Some((set.position(id), fate(&set.extent(id)?.0, &|| sight.needs(set, VolumeKind::Light, id))));
        let cell = |(number, cell)| {
            let corners =
                cells.boundary(cell).flat_map(|polygon| polygon.corners()).map(|corner| corner.xz().as_vec2());
            let is_visible = sight.sees_cell(number) && frustum.overlaps(&cell.bounds);
            MapCell {
                outline: convex_hull(corners.collect()),
                heights: [cell.bounds.min.y, cell.bounds.max.y],
                is_visible,
            }
        };
        Some(Self {
            bounds: cells.bounds(),
            cells: (0..).zip(cells.cells()).skip(1).map(cell).collect(),
            objects: objects.map(|bounds| (bounds.center(), fate(&bounds, &|| sight.sees(&bounds)))).collect(),
            lights: (0..set.len() as u32).filter_map(light).collect(),
        })
    }
}

/// Andrew's monotone chain.
fn convex_hull(mut points: Vec<Vec2>) -> Vec<Vec2> {
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull = Vec::<Vec2>::new();
    for _half in 0..2 {
        let start = hull.len();
        for &point in &points {
            while hull[start..].last_chunk().is_some_and(|&[a, b]| (b - a).perp_dot(point - a) <= 0.0) {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        points.reverse();
    }
    hull
}

/// The size of a level's structures, by name. The last two are for one view.
pub fn counts(level: &Level, sight: &Sight) -> [(&'static str, usize); 8] {
    let (cells, tree) = (level.cells(), level.cells().tree());
    [
        ("faces", level.face_count()),
        ("fragments", tree.fragments().len()),
        ("tree depth", tree.depth()),
        ("cells", cells.cells().len()),
        ("portals", cells.portals().len()),
        ("PVS bytes", level.pvs().bytes()),
        ("visible cells", if sight.hides_rooms() { sight.visible_cells().len() } else { cells.cells().len() }),
        ("open portals", sight.portals.iter().filter(|(_, is_open)| *is_open).count()),
    ]
}

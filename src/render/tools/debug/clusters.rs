//! The clusters of a view, as boxes in the world.

use super::line_list::LineList;
use crate::geometry::View;
use crate::visibility::{ClusterLists, VolumeKind};
use glam::{UVec3, Vec2, Vec3};

/// A drawing stops at this many.
pub const MAX_CLUSTERS: usize = 1 << 14;
/// Each cluster is drawn smaller by this share on every side, so that its neighbours can be told from it.
const INSET: f32 = 0.08;
const LISTING_COLOR: Vec3 = Vec3::new(0.4, 0.85, 1.0);

/// Each cluster's number, and its *cell*: its tile across, its tile down and its slice.
pub fn cells(lists: &ClusterLists) -> impl Iterator<Item = (usize, UVec3)> + use<> {
    let size = UVec3::from(lists.grid().size());
    let cell = move |cluster: u32| UVec3::new(cluster % size.x, cluster / size.x % size.y, cluster / (size.x * size.y));
    (0..size.element_product()).map(move |cluster| (cluster as usize, cell(cluster)))
}

/// `view` is the one that the lists were built for.
pub fn draw_those_listing(light: u32, lists: &ClusterLists, view: &View, lines: &mut LineList) {
    let listing = cells(lists).filter(|&(cluster, _)| lists.list(cluster, VolumeKind::Light).contains(&light));
    lines.set_color(LISTING_COLOR, 0.5);
    for (_, cell) in listing.take(MAX_CLUSTERS) {
        lines.box_edges(inset_corners(cell, lists, view));
    }
}

pub fn inset_corners(cell: UVec3, lists: &ClusterLists, view: &View) -> [Vec3; 8] {
    let grid = lists.grid();
    let tile_counts = UVec3::from(grid.size()).truncate().as_vec2();
    let near = grid.slice_depths()[cell.z as usize];
    let far = grid.slice_depths()[cell.z as usize + 1];
    let shares = [INSET, 1.0 - INSET];
    let uvs = shares.map(|share| (cell.truncate().as_vec2() + share) / tile_counts);
    corners(view, uvs, shares.map(|share| near + share * (far - near)))
}

/// Of the part of a view between two places in its picture, counted from the top left, and two depths.
pub fn corners(view: &View, uvs: [Vec2; 2], depths: [f32; 2]) -> [Vec3; 8] {
    std::array::from_fn(|corner| {
        let u = uvs[corner & 1].x;
        let v = uvs[(corner >> 1) & 1].y;
        view.point_at(Vec2::new(2.0 * u - 1.0, 1.0 - 2.0 * v), depths[corner >> 2])
    })
}

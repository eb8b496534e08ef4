//! The nodes of the sparse voxel structures, with a colour for each depth.

use super::line_list::{LineList, MAX_BOXES, depth_color, nearest_in_view};
use crate::geometry::{Aabb, View};
use crate::spatial::VoxelOctree;
use crate::visibility::LiveScene;
use crate::visibility::queries::voxelize;
use glam::Vec3;

/// Unless one depth is asked for, the octree is drawn down to this one. Deeper boxes would paint the picture over.
const USUAL_MAX_DEPTH: u32 = 4;
const ALPHA: f32 = 0.8;

/// The scene's voxel octree. Building it takes too long for every frame, so it shows the moment at which it was built.
#[derive(Debug)]
pub struct OctreeDrawing {
    octree: Option<VoxelOctree>,
    /// The revisions of the objects and of edits to them, and the resolution.
    built_for: (u64, u64, u32),
}

impl OctreeDrawing {
    /// Keeps the last frame's octree unless the scene has been edited.
    pub fn of(last: Option<Self>, live: &LiveScene) -> Self {
        let built_for = (live.revisions().objects, live.revisions().object_edits, live.scene().settings.svo_resolution);
        last.filter(|last| last.built_for == built_for)
            .unwrap_or_else(|| Self { octree: voxelize(live).ok(), built_for })
    }

    pub fn draw(&self, only_depth: Option<u32>, view: &View, lines: &mut LineList) {
        let Some(octree) = &self.octree else { return };
        let mut nodes = Vec::new();
        octree.for_each_node(only_depth.unwrap_or(USUAL_MAX_DEPTH), |bounds, depth| {
            if only_depth.is_none_or(|only| only == depth) {
                nodes.push((bounds, (bounds.corners(), depth)));
            }
        });
        draw_nearest(nodes, view, lines);
    }
}

/// The brick map of each box of smoke that has one.
pub fn draw_bricks(live: &LiveScene, view: &View, lines: &mut LineList) {
    let scene = live.scene();
    let mut nodes = Vec::new();
    for smoke in scene.shown_smoke() {
        let Some(grid) = smoke.grid.map(|grid| scene.grid(grid)) else { continue };
        let half_axes = smoke.volume.half_axes();
        let in_world = |place: Vec3| smoke.volume.center + half_axes * (2.0 * place / grid.size().as_vec3() - 1.0);
        grid.for_each_node(|bounds, depth| {
            if scene.settings.draw_depth.is_none_or(|only| only == depth) {
                let corners = bounds.corners().map(in_world);
                nodes.push((Aabb::from_points(corners), (corners, depth)));
            }
        });
    }
    draw_nearest(nodes, view, lines);
}

/// A node's corners in the world, and its depth.
type Node = ([Vec3; 8], u32);

fn draw_nearest(nodes: Vec<(Aabb, Node)>, view: &View, lines: &mut LineList) {
    for (corners, depth) in nearest_in_view(nodes.into_iter(), view, MAX_BOXES) {
        lines.set_color(depth_color(depth), ALPHA);
        lines.box_edges(corners);
    }
}

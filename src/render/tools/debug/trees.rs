//! The nodes of the structures that the frame uses, with a colour for each depth.

use super::line_list::{LineList, MAX_BOXES, depth_color, nearest_in_view};
use crate::geometry::{Aabb, View};
use crate::scene::{NodeBounds, Settings, Terrain};
use crate::spatial::{SpatialIndex, TwoLevelBvh};
use crate::visibility::queries::Surfaces;
use crate::visibility::terrain::Patch;
use crate::visibility::{LiveScene, VolumeKind};

/// The triangle trees are drawn for this many objects, the nearest.
const MAX_MESHES: usize = 16;
const ALPHA: f32 = 0.8;

pub fn draw(live: &LiveScene, surfaces: &mut Surfaces, view: &View, lines: &mut LineList) {
    let settings = &live.scene().settings;
    if settings.draw_culling {
        draw_culling_structure(live, view, lines);
    }
    if settings.draw_bvh {
        for kind in VolumeKind::ALL {
            draw_volume_trees(live, kind, view, lines);
        }
    }
    if settings.draw_mesh_bvh {
        draw_mesh_trees(live, surfaces.tree(live), view, lines);
    }
}

/// The boxes of the squares that the terrain is drawn with, in the colours of `view = terrain-lod`.
pub fn draw_patches(terrain: &Terrain, patches: &[Patch], settings: &Settings, lines: &mut LineList) {
    let depth_of = |patch: &Patch| terrain.map.root().level - patch.square().level;
    for patch in patches.iter().filter(|patch| is_shown(settings, depth_of(patch))).take(MAX_BOXES) {
        if let Some(bounds) = terrain.field().bounds_of(patch.square()) {
            lines.set_color(depth_color(patch.coarseness), ALPHA);
            lines.box_edges(bounds.corners());
        }
    }
}

/// Room for the loose cells around a scene.
pub fn surroundings(bounds: Aabb) -> Aabb {
    bounds.grown(2.0 * bounds.size().max_element())
}

fn is_shown(settings: &Settings, depth: u32) -> bool {
    settings.draw_depth.is_none_or(|only| only == depth)
}

fn draw_culling_structure(live: &LiveScene, view: &View, lines: &mut LineList) {
    let settings = &live.scene().settings;
    let frustum = view.frustum();
    let within = surroundings(live.bounds());
    let nodes = live.culler().index().nodes();
    let shown = nodes.iter().filter(|node| is_shown(settings, node.depth) && frustum.overlaps(&node.loose));
    for node in shown.take(MAX_BOXES) {
        if let Some(sphere) = node.sphere {
            lines.set_color(depth_color(node.depth), ALPHA);
            lines.sphere_outline(sphere, view);
            continue;
        }
        if settings.draw_bounds != NodeBounds::Loose {
            lines.set_color(depth_color(node.depth), ALPHA);
            lines.clipped_box(node.tight, within);
        }
        if settings.draw_bounds != NodeBounds::Tight {
            lines
                .set_color(depth_color(node.depth), if settings.draw_bounds == NodeBounds::Both { 0.3 } else { ALPHA });
            lines.clipped_box(node.loose, within);
        }
    }
}

fn draw_volume_trees(live: &LiveScene, kind: VolumeKind, view: &View, lines: &mut LineList) {
    let frustum = view.frustum();
    let mut drawn = 0;
    live.volumes().of(kind).for_each_tree_node(|bounds, depth| {
        if drawn < MAX_BOXES && is_shown(&live.scene().settings, depth) && frustum.overlaps(&bounds) {
            lines.set_color(depth_color(depth), ALPHA);
            lines.box_edges(bounds.corners());
            drawn += 1;
        }
    });
}

fn draw_mesh_trees(live: &LiveScene, tree: &TwoLevelBvh, view: &View, lines: &mut LineList) {
    let scene = live.scene();
    let with_bounds = (0..).zip(&scene.objects).map(|(id, object)| (live.object_bounds(id), object));
    let objects: Vec<_> = nearest_in_view(with_bounds, view, MAX_MESHES).collect();
    for object in &objects {
        let Some(mesh) = tree.meshes().get(object.mesh.index()) else { continue };
        let world_from_mesh = object.world_from_mesh_at(live.seconds());
        let nodes = mesh.tree().nodes();
        for node in nodes.iter().filter(|node| is_shown(&scene.settings, node.depth)).take(MAX_BOXES / objects.len()) {
            lines.set_color(depth_color(node.depth), ALPHA);
            lines.box_edges(node.bounds.corners().map(|corner| world_from_mesh.transform_point3(corner)));
        }
    }
}

//! The nodes of the structures that the frame uses, with a colour for each depth.

use super::pen::{MOST_BOXES, Pen, depth_color, nearest_in_view};
use crate::geometry::{Aabb, View};
use crate::render::world::World;
use crate::scene::{NodeBounds, Settings};
use crate::spatial::{NodeInfo, SpatialIndex};
use crate::visibility::VolumeKind;

/// The triangle trees are drawn for this many objects, the nearest.
const MOST_MESHES: usize = 16;

pub fn draw(world: &mut World, view: &View, pen: &mut Pen) {
    let (settings, frustum, live) = (world.settings(), view.frustum(), &world.live);
    let is_wanted = |depth: u32| settings.draw_depth.is_none_or(|only| only == depth);
    if settings.draw_culling {
        let nodes = live.culler.index().nodes();
        let in_view = nodes.iter().filter(|node| is_wanted(node.depth) && frustum.overlaps(&node.loose));
        in_view.take(MOST_BOXES).for_each(|node| draw_node(node, &settings, surroundings(live.bounds()), pen));
    }
    for kind in VolumeKind::ALL.into_iter().filter(|_| settings.draw_bvh) {
        let mut nodes = Vec::new();
        live.volumes().of(kind).for_each_tree_node(|bounds, depth| {
            nodes.extend(
                (is_wanted(depth) && nodes.len() < MOST_BOXES && frustum.overlaps(&bounds)).then_some((bounds, depth)),
            );
        });
        for (bounds, depth) in nodes {
            pen.dip(depth_color(depth), 0.8);
            pen.box_edges(bounds.corners());
        }
    }
    if settings.draw_mesh_bvh {
        let (tree, objects) =
            (world.surfaces.tree(live), (0..).zip(&live.culler.bounds).map(|(id, &bounds)| (bounds, id)));
        let objects: Vec<usize> = nearest_in_view(objects, view, MOST_MESHES).collect();
        for object in objects.iter().map(|&id| &live.scene().objects[id]) {
            let nodes = tree.meshes().get(object.mesh.index()).map(|mesh| mesh.tree().nodes()).unwrap_or_default();
            let world_from_mesh = object.world_from_mesh_at(live.seconds());
            for node in nodes.iter().filter(|node| is_wanted(node.depth)).take(MOST_BOXES / objects.len()) {
                pen.dip(depth_color(node.depth), 0.8);
                pen.box_edges(node.bounds.corners().map(|corner| world_from_mesh.transform_point3(corner)));
            }
        }
    }
}

/// Room for the loose cells around a scene.
pub fn surroundings(bounds: Aabb) -> Aabb {
    bounds.grown(2.0 * bounds.size().max_element())
}

fn draw_node(node: &NodeInfo, settings: &Settings, within: Aabb, pen: &mut Pen) {
    if settings.draw_bounds != NodeBounds::Loose {
        pen.dip(depth_color(node.depth), 0.8);
        pen.bounds(node.tight, within);
    }
    if settings.draw_bounds != NodeBounds::Tight {
        pen.dip(depth_color(node.depth), if settings.draw_bounds == NodeBounds::Both { 0.3 } else { 0.8 });
        pen.bounds(node.loose, within);
    }
}

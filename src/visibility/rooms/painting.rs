//! Puts a view's blended objects in the painter's order.

use super::window::Window;
use crate::geometry::View;
use crate::scene::MeshId;
use crate::spatial::bsp::{BACK, Bsp, Eye};
use crate::visibility::LiveScene;
use glam::DVec3;
use std::ops::Range;

/// An object that is sorted as a whole is checked for overlap with this many of those next behind it.
const OVERLAPS_CHECKED: usize = 32;

/// What to draw of an object.
pub enum Stroke {
    Whole,
    Part(MeshId, Range<u32>),
}

/// The working memory.
#[derive(Clone, Debug, Default)]
pub struct Painting {
    /// For each object in the glass's tree, its place among the objects to paint.
    places: Vec<Option<u32>>,
    /// The tree's nodes from back to front, and each node's position in that.
    order: Vec<u32>,
    turns: Vec<u32>,
    /// The turn, the place and the outline of each object that is not in the tree.
    wholes: Vec<(u32, u32, Window)>,
}

impl Painting {
    /// Takes objects sorted from far to near, and calls `draw` with their places in that list.
    pub fn paint(&mut self, live: &LiveScene, view: &View, objects: &[u32], mut draw: impl FnMut(u32, Stroke)) {
        let glass = &live.glass;
        let member = |object: &u32| glass.objects.binary_search(object).ok();
        let is_needed = live.scene().settings.exact_glass && objects.iter().any(|object| member(object).is_some());
        let Some(tree) = glass.tree.as_ref().filter(|_| is_needed) else {
            return (0..objects.len() as u32).for_each(|place| draw(place, Stroke::Whole));
        };
        self.order.clear();
        self.turns.resize(tree.nodes.len(), 0);
        tree.in_order(eye_of(view, glass.origin), BACK, |node| {
            self.turns[node as usize] = self.order.len() as u32;
            self.order.push(node);
        });
        self.places.clear();
        self.places.resize(glass.objects.len(), None);
        self.wholes.clear();
        for (place, object) in (0..).zip(objects) {
            match member(object) {
                Some(member) => self.places[member] = Some(place),
                None => self.add_whole(live, view, tree, *object, place),
            }
        }
        self.wholes.sort_unstable_by_key(|&(turn, place, _)| (turn, place));

        let mut wholes = self.wholes.iter().peekable();
        for (turn, &node) in (0..).zip(&self.order) {
            while let Some(&(_, place, _)) = wholes.next_if(|whole| whole.0 == turn) {
                draw(place, Stroke::Whole);
            }
            for fragment in tree.nodes[node as usize].fragments.clone() {
                let (member, indices) = &glass.fragments[fragment as usize];
                if let Some(place) = self.places[*member as usize].filter(|_| !indices.is_empty()) {
                    draw(place, Stroke::Part(glass.meshes[*member as usize], indices.clone()));
                }
            }
        }
    }

    /// It takes the turn of the leaf that its centre is in. A plane that it reaches across must not put it under a
    /// farther one of its kind, though.
    fn add_whole(&mut self, live: &LiveScene, view: &View, tree: &Bsp, object: u32, place: u32) {
        let bounds = live.object_bounds(object);
        let outline = Window::around(&bounds.corners().map(|corner| corner.as_dvec3()), view, 0.0);
        let behind = self.wholes.iter().rev().take(OVERLAPS_CHECKED);
        let covered = behind.filter(|other| other.2.intersection(outline) != Window::SHUT).map(|other| other.0);
        let turn =
            covered.fold(self.turns[tree.leaf_at(bounds.center().as_dvec3() - live.glass.origin) as usize], u32::max);
        self.wholes.push((turn, place, outline));
    }
}

/// For a tree whose coordinates start at `origin`.
pub fn eye_of(view: &View, origin: DVec3) -> Eye {
    if view.orthographic { Eye::Along(view.forward.as_dvec3()) } else { Eye::At(view.eye.as_dvec3() - origin) }
}

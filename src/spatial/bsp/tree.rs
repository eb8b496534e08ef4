use super::{Plane, Polygon, Side};
use glam::DVec3;
use std::ops::Range;

pub(crate) const FRONT: usize = 0;
pub(crate) const BACK: usize = 1;

/// A BSP tree. Each inner node holds a plane and the fragments of polygons that lie in it; each leaf is a convex
/// piece of space. Nothing here recurses, so a tree may be of any depth.
#[derive(Clone, Debug)]
pub struct Bsp {
    /// The root is first, and parents come before their children.
    pub(crate) nodes: Vec<Node>,
    pub(super) fragments: Vec<Polygon>,
    pub(crate) thickness: f64,
    pub(super) depth: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    pub plane: Plane,
    pub parent: u32,
    /// The front child, which the back child follows. Zero in a leaf.
    pub front: u32,
    pub fragments: Range<u32>,
    pub is_solid: bool,
}

impl Node {
    pub fn is_leaf(&self) -> bool {
        self.front == 0
    }

    pub fn child(&self, side: usize) -> u32 {
        self.front + side as u32
    }
}

/// Where a tree is seen from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Eye {
    /// From a point, in perspective.
    At(DVec3),
    /// From infinitely far away, looking along a direction.
    Along(DVec3),
}

impl Eye {
    /// Positive if it is in front of the plane.
    pub(crate) fn height_over(self, plane: &Plane) -> f64 {
        match self {
            Self::At(point) => plane.distance_to(point),
            Self::Along(direction) => -plane.normal.dot(direction),
        }
    }
}

/// Where a ray meets a polygon.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BspHit {
    /// How far along the ray, in lengths of its direction.
    pub distance: f64,
    /// Its position in [`Bsp::fragments`].
    pub fragment: usize,
}

impl Bsp {
    /// The pieces that the polygons were cut into.
    pub fn fragments(&self) -> &[Polygon] {
        &self.fragments
    }

    /// The number of splitting planes. There is one leaf more.
    pub fn plane_count(&self) -> usize {
        self.nodes.len() / 2
    }

    /// The most planes between the root and a leaf.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Whether a point is inside, if the polygons enclose a solid and face out of it.
    pub fn contains(&self, point: DVec3) -> bool {
        self.nodes[self.leaf_at(point) as usize].is_solid
    }

    /// Visits the fragments in the painter's order: none hides any part of a later one.
    pub fn back_to_front(&self, eye: Eye, mut visit: impl FnMut(&Polygon)) {
        self.in_order(eye, BACK, |node| self.fragments_of(node).iter().for_each(&mut visit));
    }

    /// Visits the fragments so that none hides any part of an earlier one.
    pub fn front_to_back(&self, eye: Eye, mut visit: impl FnMut(&Polygon)) {
        self.in_order(eye, FRONT, |node| self.fragments_of(node).iter().rev().for_each(&mut visit));
    }

    /// The first polygon that a ray meets, from either side, within `reach` lengths of its direction.
    pub fn cast_ray(&self, origin: DVec3, direction: DVec3, reach: f64) -> Option<BspHit> {
        let (mut nearest, mut pending) = (None::<BspHit>, vec![(0, 0.0, reach)]);
        while let Some((node, start, end)) = pending.pop() {
            let (node, end) = (&self.nodes[node as usize], nearest.map_or(end, |hit| hit.distance.min(end)));
            if node.is_leaf() || start > end {
                continue;
            }
            let (height, climb) = (node.plane.distance_to(origin), node.plane.normal.dot(direction));
            // The ray is within the thick plane between these. If it is parallel, they are infinite.
            let [a, b] = [self.thickness, -self.thickness].map(|face| (face - height) / climb);
            let (enters, leaves, crosses) = (a.min(b), a.max(b), -height / climb);
            if (start..=end).contains(&crosses) && crosses.is_finite() {
                let is_hit = |&index: &u32| {
                    self.fragments[index as usize].surrounds(origin + crosses * direction, 0.01 * self.thickness)
                };
                let hit = node.fragments.clone().find(is_hit);
                nearest = hit.map(|fragment| BspHit { distance: crosses, fragment: fragment as usize }).or(nearest);
            }
            let first = if climb.is_sign_negative() { FRONT } else { BACK };
            let parts = [(1 - first, enters.max(start), end), (first, start, leaves.min(end))];
            let parts = parts.into_iter().filter(|&(_, start, _)| start.is_finite());
            pending.extend(parts.map(|(side, start, end)| (node.child(side), start, end)));
        }
        nearest
    }

    /// Whether the segment between two points meets no polygon.
    pub fn is_clear(&self, from: DVec3, to: DVec3) -> bool {
        self.cast_ray(from, to - from, 1.0).is_none()
    }

    pub(crate) fn leaf_at(&self, point: DVec3) -> u32 {
        let mut at = 0;
        while let node = &self.nodes[at as usize]
            && !node.is_leaf()
        {
            at = node.child(if node.plane.distance_to(point) >= 0.0 { FRONT } else { BACK });
        }
        at
    }

    fn fragments_of(&self, node: u32) -> &[Polygon] {
        let range = &self.nodes[node as usize].fragments;
        &self.fragments[range.start as usize..range.end as usize]
    }

    /// Visits every node and leaf: with `FRONT` first the eye's side of each plane, and with `BACK` first the other.
    pub(crate) fn in_order(&self, eye: Eye, first: usize, mut visit: impl FnMut(u32)) {
        let first_child = |node: &Node| node.child(first ^ usize::from(eye.height_over(&node.plane) < 0.0));
        let mut at = 0;
        loop {
            while !self.nodes[at as usize].is_leaf() {
                at = first_child(&self.nodes[at as usize]);
            }
            visit(at);
            while at != 0 && at != first_child(self.parent_of(at)) {
                at = self.nodes[at as usize].parent;
            }
            if at == 0 {
                return;
            }
            visit(self.nodes[at as usize].parent);
            at = 2 * self.parent_of(at).front + 1 - at;
        }
    }

    /// Whether `accepts` holds for any leaf that is reached by going only where `enters(node, side)` allows.
    #[inline]
    pub(crate) fn any_leaf(&self, enters: impl Fn(&Node, usize) -> bool, mut accepts: impl FnMut(u32) -> bool) -> bool {
        let mut at = 0;
        loop {
            let node = &self.nodes[at as usize];
            if node.is_leaf() {
                if accepts(at) {
                    return true;
                }
            } else if let Some(side) = [FRONT, BACK].into_iter().find(|&side| enters(node, side)) {
                at = node.child(side);
                continue;
            }
            while at != 0 && !(at == self.parent_of(at).front && enters(self.parent_of(at), BACK)) {
                at = self.nodes[at as usize].parent;
            }
            if at == 0 {
                return false;
            }
            at += 1;
        }
    }

    /// Cuts a polygon into pieces that each have one leaf just in front and one just behind, and gives those leaves.
    /// They are sought under `roots[FRONT]` and `roots[BACK]`.
    pub(crate) fn divide(&self, polygon: Polygon, roots: [u32; 2], thickness: f64) -> Vec<(Polygon, [u32; 2])> {
        let (mut pieces, mut pending) = (Vec::new(), vec![(polygon, roots)]);
        while let Some((polygon, at)) = pending.pop() {
            let Some(looking) = [FRONT, BACK].into_iter().find(|&side| !self.nodes[at[side] as usize].is_leaf()) else {
                pieces.push((polygon, at));
                continue;
            };
            let node = &self.nodes[at[looking] as usize];
            // While the two searches are at one node, they take each step together.
            let toward = |sides: [usize; 2]| {
                [FRONT, BACK].map(|i| if at[i] == at[looking] { node.child(sides[i]) } else { at[i] })
            };
            match polygon.side_of(&node.plane, thickness) {
                Side::Front => pending.push((polygon, toward([FRONT; 2]))),
                Side::Back => pending.push((polygon, toward([BACK; 2]))),
                Side::On if polygon.plane().normal.dot(node.plane.normal) > 0.0 => {
                    pending.push((polygon, toward([FRONT, BACK])))
                }
                Side::On => pending.push((polygon, toward([BACK, FRONT]))),
                Side::Both => {
                    pending.extend(polygon.clipped(&node.plane, thickness).map(|part| (part, toward([FRONT; 2]))));
                    pending.extend(
                        polygon.clipped(&node.plane.flipped(), thickness).map(|part| (part, toward([BACK; 2]))),
                    );
                }
            }
        }
        pieces
    }

    fn parent_of(&self, node: u32) -> &Node {
        &self.nodes[self.nodes[node as usize].parent as usize]
    }
}

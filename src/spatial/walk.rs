//! The two searches that every structure shares: for what a shape touches, and for what is closest.
//!
//! A structure only has to describe itself as a [`Tree`]. One that knows a quicker way overrides a search.

use super::lanes::{BoxLanes, RayLanes, observe_tests, set_lanes};
use super::mailbox::Mailbox;
use super::{Observer, Region, Step};
use crate::geometry::{Aabb, Containment, Ray, Sphere};
use fearless_simd::Simd;
use glam::Vec3;

/// The limit that ends an [`OrderedWalk`]: no distance is within it.
pub const STOP: f32 = -1.0;
/// The most children of one node that an [`OrderedWalk`] can sort.
const MAX_CHILDREN: usize = 8;

/// One node of a structure, for drawing it or counting.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NodeInfo {
    /// What an [`Observer`] calls it. Numbers may have gaps, and hold until the structure changes.
    pub number: u32,
    /// The number of the node above it.
    pub parent: Option<u32>,
    /// 0 for the root.
    pub depth: u32,
    /// The box that queries test. Empty if nothing is left below the node.
    pub bounds: Aabb,
    /// Its cell, in a structure that divides space; otherwise the box around its items.
    pub tight: Aabb,
    /// The box that its items may move in: a loosened cell, or a fat box. In other structures it equals `tight`.
    pub loose: Aabb,
    /// The items in the node itself, without those of its children.
    pub item_count: usize,
    /// In a [`SphereTree`](super::SphereTree), the sphere that queries test. The three boxes are then the one around it.
    pub sphere: Option<Sphere>,
}

/// The boxes that are drawn for a node. See [`NodeInfo::tight`] and [`NodeInfo::loose`].
pub struct Outlines {
    pub tight: Aabb,
    pub loose: Aabb,
}

impl Outlines {
    /// For a cell whose items, which `content` surrounds, may stick out of it.
    pub fn of_cell(cell: Aabb, content: &Aabb) -> Self {
        Self { tight: cell, loose: cell.union(content) }
    }
}

/// A structure as the searches see it: nodes and items, each given as its number and its box.
pub trait Tree: Sized {
    fn root(&self) -> Option<(u32, Aabb)> {
        None
    }

    /// At most [`MAX_CHILDREN`], unless the ordered searches are overridden.
    fn children(&self, _node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        std::iter::empty()
    }

    fn items(&self, _node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        std::iter::empty()
    }

    /// The items that are in no node, which every query tests.
    fn unindexed_items(&self) -> impl Iterator<Item = (u32, Aabb)> {
        std::iter::empty()
    }

    /// Whether an item can be in several nodes.
    fn repeats_items(&self) -> bool {
        false
    }

    /// A node's box, clipped to its cell. Only asked of a tree that repeats items, where the part of an item outside
    /// the cell is found through another node.
    fn clip_to_cell(&self, _node: u32, bounds: Aabb) -> Aabb {
        bounds
    }

    fn outlines(&self, _node: u32, bounds: Aabb) -> Outlines {
        Outlines { tight: bounds, loose: bounds }
    }

    /// A sphere around all that is below a node, in a tree that has those.
    #[inline(always)]
    fn sphere(&self, _node: u32) -> Option<Sphere> {
        None
    }

    fn heap_bytes(&self) -> usize;

    fn search_region<R: Region>(&self, region: &R, walk: &mut RegionWalk<impl Observer, impl FnMut(u32)>) {
        walk.search_tree(self, region);
    }

    fn search_ray(&self, ray: &Ray, walk: &mut OrderedWalk<impl Observer, impl FnMut(u32, f32) -> f32>) {
        walk.search_tree(self, &|bounds| ray.entry(bounds));
    }

    /// Distances are squared.
    fn search_point(&self, point: Vec3, walk: &mut OrderedWalk<impl Observer, impl FnMut(u32, f32) -> f32>) {
        walk.search_tree(self, &squared_distance_from(point));
    }

    /// Visits each item once, even if several nodes list it.
    fn for_each_item(&self, visit: &mut dyn FnMut(u32, Aabb)) {
        for (item, bounds) in self.unindexed_items() {
            visit(item, bounds);
        }
        let mut mailbox = mailbox_for(self);
        let mut pending = Vec::from_iter(self.root());
        while let Some((node, _)) = pending.pop() {
            for (item, bounds) in self.items(node) {
                if mailbox.is_new(item) {
                    visit(item, bounds);
                }
            }
            pending.extend(self.children(node));
        }
    }

    fn list_nodes(&self) -> Vec<NodeInfo> {
        let describe = |(number, bounds): (u32, Aabb), parent, depth| {
            let Outlines { tight, loose } = self.outlines(number, bounds);
            let item_count = self.items(number).count();
            let bounds = if self.repeats_items() { self.clip_to_cell(number, bounds) } else { bounds };
            NodeInfo { number, parent, depth, bounds, tight, loose, item_count, sphere: self.sphere(number) }
        };
        let mut nodes = Vec::from_iter(self.root().map(|root| describe(root, None, 0)));
        let mut next = 0;
        while let Some(&NodeInfo { number, depth, .. }) = nodes.get(next) {
            nodes.extend(self.children(number).map(|child| describe(child, Some(number), depth + 1)));
            next += 1;
        }
        nodes
    }
}

pub fn squared_distance_from(point: Vec3) -> impl Fn(&Aabb) -> Option<f32> {
    move |bounds| Some(bounds.distance_squared(&Aabb::at(point)))
}

#[inline]
fn mailbox_for(tree: &impl Tree) -> Mailbox {
    if tree.repeats_items() { Mailbox::open() } else { Mailbox::unused() }
}

/// A search for the items that a shape touches.
pub struct RegionWalk<O, F> {
    pub observer: O,
    pub found: F,
    /// Items of lower numbers are passed over, so that a search for pairs tests each pair once.
    pub first_item: u32,
    mailbox: Mailbox,
}

impl<O: Observer, F: FnMut(u32)> RegionWalk<O, F> {
    #[inline]
    pub fn new(tree: &impl Tree, first_item: u32, observer: O, found: F) -> Self {
        Self { observer, found, first_item, mailbox: mailbox_for(tree) }
    }

    pub fn search_tree(&mut self, tree: &impl Tree, region: &impl Region) {
        self.test(tree, tree.unindexed_items(), region);
        if let Some(root) = tree.root() {
            self.enter(tree, root, region);
        }
    }

    pub fn enter(&mut self, tree: &impl Tree, (node, bounds): (u32, Aabb), region: &impl Region) {
        // Only a shape with an extent promises to be found by the parts of a box. See `Region::extent`.
        let may_clip = tree.repeats_items() && region.extent().is_some();
        let bounds = if may_clip { tree.clip_to_cell(node, bounds) } else { bounds };
        let is_missed = tree.sphere(node).is_some_and(|sphere| region.misses_sphere(&sphere));
        let containment = if is_missed { Containment::Outside } else { region.classify(&bounds) };
        self.observer.step(Step::at_node(node, containment != Containment::Outside));
        match containment {
            Containment::Outside => {}
            Containment::Inside => self.accept(tree, node),
            Containment::Crossing => {
                self.test(tree, tree.items(node), region);
                tree.children(node).for_each(|child| self.enter(tree, child, region));
            }
        }
    }

    #[inline]
    pub fn test(&mut self, tree: &impl Tree, items: impl Iterator<Item = (u32, Aabb)>, region: &impl Region) {
        self.for_each_wanted(tree, items, |walk, item, bounds| {
            walk.observer.step(Step::Tested(item));
            if region.touches(bounds) {
                walk.report(item);
            }
        });
    }

    /// Reports a whole subtree without testing it.
    pub fn accept(&mut self, tree: &impl Tree, node: u32) {
        self.for_each_wanted(tree, tree.items(node), |walk, item, _| walk.report(item));
        tree.children(node).for_each(|(child, _)| self.accept(tree, child));
    }

    #[inline(always)]
    pub fn report(&mut self, item: u32) {
        self.observer.step(Step::Hit(item));
        (self.found)(item);
    }

    /// Calls `work` for each item from `first_item` on that this search has not met before.
    #[inline(always)]
    fn for_each_wanted(
        &mut self,
        tree: &impl Tree,
        items: impl Iterator<Item = (u32, Aabb)>,
        work: impl Fn(&mut Self, u32, &Aabb),
    ) {
        // Culling spends its time in this loop, so the usual case has one of its own.
        if self.first_item == 0 && !tree.repeats_items() {
            items.for_each(|(item, bounds)| work(self, item, &bounds));
            return;
        }
        for (item, bounds) in items {
            if item >= self.first_item && self.mailbox.is_new(item) {
                work(self, item, &bounds);
            }
        }
    }
}

/// A search that takes the nearer nodes first, and skips whatever lies beyond a limit that shrinks as it goes.
pub struct OrderedWalk<O, F> {
    pub observer: O,
    /// Takes an item within the limit and its distance, and gives the new limit.
    visit: F,
    /// Negative once the search is over.
    pub limit: f32,
    mailbox: Mailbox,
}

impl<O: Observer, F: FnMut(u32, f32) -> f32> OrderedWalk<O, F> {
    #[inline]
    pub fn new(tree: &impl Tree, limit: f32, observer: O, visit: F) -> Self {
        Self { observer, visit, limit, mailbox: mailbox_for(tree) }
    }

    pub fn search_tree(&mut self, tree: &impl Tree, distance_to: &impl Fn(&Aabb) -> Option<f32>) {
        self.test(tree.unindexed_items(), distance_to);
        if let Some((root, bounds)) = tree.root() {
            self.enter(tree, root, distance_to(&bounds), distance_to);
        }
    }

    pub fn enter(
        &mut self,
        tree: &impl Tree,
        node: u32,
        distance: Option<f32>,
        distance_to: &impl Fn(&Aabb) -> Option<f32>,
    ) {
        if !self.admits(node, distance) {
            return;
        }
        self.test(tree.items(node), distance_to);
        // An insertion sort of the children by their distance.
        let mut sorted = [(0.0, 0); MAX_CHILDREN];
        let mut count = 0;
        for (child, bounds) in tree.children(node) {
            let bounds = if tree.repeats_items() { tree.clip_to_cell(child, bounds) } else { bounds };
            let Some(distance) = distance_to(&bounds) else {
                self.observe_node(child, false);
                continue;
            };
            let mut slot = count;
            while slot > 0 && sorted[slot - 1].0 > distance {
                sorted[slot] = sorted[slot - 1];
                slot -= 1;
            }
            sorted[slot] = (distance, child);
            count += 1;
        }
        for &(distance, child) in &sorted[..count] {
            self.enter(tree, child, Some(distance), distance_to);
        }
    }

    /// Whether a node at this distance is within the limit. The observer is told.
    #[inline(always)]
    pub fn admits(&mut self, node: u32, distance: Option<f32>) -> bool {
        let is_near = distance.is_some_and(|distance| distance <= self.limit);
        self.observe_node(node, is_near);
        is_near
    }

    #[inline(always)]
    fn observe_node(&mut self, node: u32, has_passed: bool) {
        // A search that is over only unwinds, which is not work to report.
        if self.limit >= 0.0 {
            self.observer.step(Step::at_node(node, has_passed));
        }
    }

    #[inline]
    pub fn test(&mut self, items: impl Iterator<Item = (u32, Aabb)>, distance_to: &impl Fn(&Aabb) -> Option<f32>) {
        for (item, bounds) in items {
            if self.limit < 0.0 {
                return;
            }
            if self.mailbox.is_new(item) {
                self.observer.step(Step::Tested(item));
                if let Some(distance) = distance_to(&bounds) {
                    self.offer(item, distance);
                }
            }
        }
    }

    /// Tests a ray against eight items at once, and returns the limit that is left.
    #[inline(always)]
    pub fn test_lanes<S: Simd>(&mut self, ray: &RayLanes<S>, items: &BoxLanes) -> f32 {
        observe_tests(&items.numbers, &mut self.observer);
        let (entered, distances) = ray.entries(items, self.limit);
        for lane in set_lanes(entered) {
            self.offer(items.numbers[lane], distances[lane]);
        }
        self.limit
    }

    /// Visits an item if it is within the limit.
    #[inline(always)]
    pub fn offer(&mut self, item: u32, distance: f32) {
        if distance <= self.limit {
            self.observer.step(Step::Hit(item));
            self.limit = self.limit.min((self.visit)(item, distance));
        }
    }
}

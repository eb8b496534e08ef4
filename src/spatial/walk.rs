//! The two searches that every structure shares: for what a shape touches, and for what is closest.
//!
//! A structure only has to describe itself as a [`Tree`]. One that knows a quicker way overrides a search.

use super::{NodeInfo, Observer, Region, Step};
use crate::geometry::{Aabb, Containment, Ray};
use glam::Vec3;
use std::cell::Cell;

/// Nodes and items, each as its number and its box.
pub trait Tree: Sized {
    fn root(&self) -> Option<(u32, Aabb)> {
        None
    }

    /// At most eight, unless the ordered searches are overridden.
    fn children(&self, _node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        std::iter::empty()
    }

    fn items(&self, _node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        std::iter::empty()
    }

    /// The items that are in no node, which every query tests.
    fn strays(&self) -> impl Iterator<Item = (u32, Aabb)> {
        std::iter::empty()
    }

    /// Whether an item can be in several nodes.
    fn repeats_items(&self) -> bool {
        false
    }

    /// The part of a node's box that no other node answers for. Only asked of a tree that repeats items.
    fn own_part(&self, _node: u32, bounds: Aabb) -> Aabb {
        bounds
    }

    /// The tight and the loose box of [`NodeInfo`].
    fn outlines(&self, _node: u32, bounds: Aabb) -> [Aabb; 2] {
        [bounds; 2]
    }

    fn heap_bytes(&self) -> usize;

    fn search_region<R: Region>(&self, region: &R, walk: &mut RegionWalk<impl Observer, impl FnMut(u32)>) {
        walk.whole(self, region);
    }

    fn search_ray(&self, ray: &Ray, walk: &mut OrderedWalk<impl Observer, impl FnMut(u32, f32) -> f32>) {
        walk.whole(self, &|bounds| ray.entry(bounds));
    }

    /// Distances are squared.
    fn search_point(&self, point: Vec3, walk: &mut OrderedWalk<impl Observer, impl FnMut(u32, f32) -> f32>) {
        walk.whole(self, &from_point(point));
    }

    /// Each item once.
    fn for_each_item(&self, visit: &mut dyn FnMut(u32, Aabb)) {
        let (mut mailbox, mut pending) = (Mailbox::new(self.repeats_items()), Vec::from_iter(self.root()));
        self.strays().for_each(|(item, bounds)| visit(item, bounds));
        while let Some((node, _)) = pending.pop() {
            self.items(node).filter(|&(item, _)| mailbox.is_new(item)).for_each(|(item, bounds)| visit(item, bounds));
            pending.extend(self.children(node));
        }
    }

    fn list_nodes(&self) -> Vec<NodeInfo> {
        let describe = |(number, bounds): (u32, Aabb), parent, depth| {
            let ([tight, loose], item_count) = (self.outlines(number, bounds), self.items(number).count());
            let bounds = if self.repeats_items() { self.own_part(number, bounds) } else { bounds };
            NodeInfo { number, parent, depth, bounds, tight, loose, item_count }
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

pub fn from_point(point: Vec3) -> impl Fn(&Aabb) -> Option<f32> {
    move |bounds| Some(bounds.distance_squared(&Aabb::at(point)))
}

/// Tells whether a query has met an item before. Each item has a stamp, so nothing is cleared between queries.
struct Mailbox(Option<(Vec<u32>, u32)>);

thread_local!(static SPARE_STAMPS: Cell<(Vec<u32>, u32)> = const { Cell::new((Vec::new(), 0)) });

impl Mailbox {
    #[inline]
    fn new(is_needed: bool) -> Self {
        Self(is_needed.then(|| match SPARE_STAMPS.take() {
            (_, u32::MAX) => (Vec::new(), 1),
            (stamps, last) => (stamps, last + 1),
        }))
    }

    #[inline]
    fn is_new(&mut self, item: u32) -> bool {
        let Some((stamps, now)) = &mut self.0 else { return true };
        if item as usize >= stamps.len() {
            stamps.resize(item as usize + 1, 0);
        }
        std::mem::replace(&mut stamps[item as usize], *now) != *now
    }
}

impl Drop for Mailbox {
    #[inline]
    fn drop(&mut self) {
        if let Some(stamps) = self.0.take() {
            SPARE_STAMPS.set(stamps);
        }
    }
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
        Self { observer, found, first_item, mailbox: Mailbox::new(tree.repeats_items()) }
    }

    pub fn whole(&mut self, tree: &impl Tree, region: &impl Region) {
        self.test(tree, tree.strays(), region);
        if let Some(root) = tree.root() {
            self.enter(tree, root, region);
        }
    }

    pub fn enter(&mut self, tree: &impl Tree, (node, bounds): (u32, Aabb), region: &impl Region) {
        let is_cut = tree.repeats_items() && region.extent().is_some();
        let place = region.classify(&if is_cut { tree.own_part(node, bounds) } else { bounds });
        self.observer.step(if place == Containment::Outside { Step::Pruned(node) } else { Step::Visited(node) });
        match place {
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

    /// Reports a whole subtree.
    fn accept(&mut self, tree: &impl Tree, node: u32) {
        self.for_each_wanted(tree, tree.items(node), |walk, item, _| walk.report(item));
        tree.children(node).for_each(|(child, _)| self.accept(tree, child));
    }

    #[inline(always)]
    pub fn report(&mut self, item: u32) {
        self.observer.step(Step::Hit(item));
        (self.found)(item);
    }

    #[inline(always)]
    fn for_each_wanted(
        &mut self,
        tree: &impl Tree,
        items: impl Iterator<Item = (u32, Aabb)>,
        work: impl Fn(&mut Self, u32, &Aabb),
    ) {
        // Culling spends its time in this loop, so the usual case has one of its own.
        if self.first_item == 0 && !tree.repeats_items() {
            return items.for_each(|(item, bounds)| work(self, item, &bounds));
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
        Self { observer, visit, limit, mailbox: Mailbox::new(tree.repeats_items()) }
    }

    pub fn whole(&mut self, tree: &impl Tree, distance_to: &impl Fn(&Aabb) -> Option<f32>) {
        self.test(tree.strays(), distance_to);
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
        let (mut sorted, mut count) = ([(0.0, 0); 8], 0);
        for (child, bounds) in tree.children(node) {
            let bounds = if tree.repeats_items() { tree.own_part(child, bounds) } else { bounds };
            let Some(distance) = distance_to(&bounds) else {
                self.admits(child, None);
                continue;
            };
            let mut place = count;
            while place > 0 && sorted[place - 1].0 > distance {
                (sorted[place], place) = (sorted[place - 1], place - 1);
            }
            (sorted[place], count) = ((distance, child), count + 1);
        }
        sorted[..count].iter().for_each(|&(distance, child)| self.enter(tree, child, Some(distance), distance_to));
    }

    /// Whether a node at this distance is worth a visit.
    #[inline(always)]
    pub fn admits(&mut self, node: u32, distance: Option<f32>) -> bool {
        let is_near = distance.is_some_and(|distance| distance <= self.limit);
        if self.limit >= 0.0 {
            self.observer.step(if is_near { Step::Visited(node) } else { Step::Pruned(node) });
        }
        is_near
    }

    #[inline]
    pub fn test(&mut self, items: impl Iterator<Item = (u32, Aabb)>, distance_to: &impl Fn(&Aabb) -> Option<f32>) {
        for (item, bounds) in items {
            if self.limit < 0.0 {
                return;
            }
            if self.mailbox.is_new(item) {
                self.observer.step(Step::Tested(item));
                distance_to(&bounds).into_iter().for_each(|distance| self.offer(item, distance));
            }
        }
    }

    #[inline(always)]
    pub fn offer(&mut self, item: u32, distance: f32) {
        if distance <= self.limit {
            self.observer.step(Step::Hit(item));
            self.limit = self.limit.min((self.visit)(item, distance));
        }
    }
}

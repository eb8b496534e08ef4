//! A hierarchy of bounding spheres.

use super::halving::halve_at;
use super::region::{magnitude_of, rounding_gap};
use super::walk::{OrderedWalk, Tree, squared_distance_from};
use super::{
    NONE, Observer, Region, SpatialError, SpatialIndex, bytes_of, check_all, check_leaf_size, checked, present,
};
use crate::geometry::{Aabb, Ray, Sphere};
use glam::Vec3;
use std::ops::Range;

/// A balanced binary tree in which each node has a sphere around its items.
///
/// A sphere takes four numbers to a box's six, and is tested with one distance. It fits most things worse, though, so
/// queries enter more nodes than in a [`Bvh`](super::Bvh). Moving an item only grows the spheres above it;
/// [`SphereTree::degradation`] tells when a rebuild would pay.
#[derive(Clone, Debug, Default)]
pub struct SphereTree {
    /// The root is first, and a node's first child follows it.
    nodes: Vec<Node>,
    /// Those of each subtree lie together. One that has been removed has an empty box.
    items: Vec<(u32, Aabb)>,
    /// For each item, its place in `items`, or `NONE`.
    positions: Vec<u32>,
    /// The sum of the squares of the radii, to which the spheres' area is in proportion.
    area: f64,
    area_when_built: f64,
}

#[derive(Clone, Debug)]
struct Node {
    sphere: Sphere,
    items: Range<u32>,
    /// `NONE` in a leaf.
    second_child: u32,
}

/// The radius of a sphere around a box, rounded up. It is worked out in `f64`, whose squares cannot overflow.
fn radius_around(center: Vec3, bounds: &Aabb) -> f32 {
    let center = center.as_dvec3();
    let to_farthest = (bounds.max.as_dvec3() - center).max(center - bounds.min.as_dvec3());
    (to_farthest.length() as f32).next_up()
}

fn area_of(sphere: &Sphere) -> f64 {
    f64::from(sphere.radius.min(f32::MAX)).powi(2)
}

impl SphereTree {
    /// Builds a tree in which `bounds[i]` is item `i`, and no leaf has more than `leaf_size` items.
    pub fn build(bounds: &[Aabb], leaf_size: usize) -> Result<Self, SpatialError> {
        check_all(bounds)?;
        Self::of_present(bounds, leaf_size)
    }

    pub(super) fn of_present(bounds: &[Aabb], leaf_size: usize) -> Result<Self, SpatialError> {
        check_leaf_size(leaf_size)?;
        let mut tree =
            Self { items: present(bounds).collect(), positions: vec![NONE; bounds.len()], ..Self::default() };
        if !tree.items.is_empty() {
            tree.add_subtree(0..tree.items.len(), leaf_size);
        }
        for (position, &(item, _)) in (0..).zip(&tree.items) {
            tree.positions[item as usize] = position;
        }
        tree.area_when_built = tree.area;
        Ok(tree)
    }

    fn add_subtree(&mut self, positions: Range<usize>, leaf_size: usize) {
        let items = &mut self.items[positions.clone()];
        let center = items.iter().map(|&(_, bounds)| bounds).collect::<Aabb>().center();
        let radius = items.iter().map(|(_, bounds)| radius_around(center, bounds)).fold(0.0, f32::max);
        let sphere = Sphere { center, radius };
        let node = self.nodes.len();
        self.nodes.push(Node { sphere, items: positions.start as u32..positions.end as u32, second_child: NONE });
        self.area += area_of(&sphere);
        if items.len() > leaf_size {
            let middle = positions.start + items.len() / 2;
            halve_at(items, items.len() / 2, |&(_, bounds)| bounds);
            self.add_subtree(positions.start..middle, leaf_size);
            self.nodes[node].second_child = self.nodes.len() as u32;
            self.add_subtree(middle..positions.end, leaf_size);
        }
    }

    /// Moves an item that the tree was built with, or brings it back.
    pub fn set(&mut self, item: u32, bounds: Aabb) -> Result<(), SpatialError> {
        let bounds = checked(item, bounds)?;
        let position = self.position_of(item)?;
        self.items[position as usize].1 = bounds;
        let mut number = 0;
        loop {
            let Node { sphere, second_child, .. } = &mut self.nodes[number as usize];
            let old_area = area_of(sphere);
            sphere.radius = sphere.radius.max(radius_around(sphere.center, &bounds));
            self.area += area_of(sphere) - old_area;
            let second_child = *second_child;
            let Some(second) = self.nodes.get(second_child as usize) else { return Ok(()) };
            number = if second.items.contains(&position) { second_child } else { number + 1 };
        }
    }

    /// Takes the item out. No sphere shrinks for that.
    pub fn remove(&mut self, item: u32) -> Result<(), SpatialError> {
        let position = self.position_of(item)?;
        let old_bounds = std::mem::replace(&mut self.items[position as usize].1, Aabb::EMPTY);
        if old_bounds.is_valid() { Ok(()) } else { Err(SpatialError::UnknownItem(item)) }
    }

    /// The area of all spheres now over their area when built: 1 for a fresh tree, and more as they grow.
    pub fn degradation(&self) -> f32 {
        if self.area > self.area_when_built { (self.area / self.area_when_built) as f32 } else { 1.0 }
    }

    fn position_of(&self, item: u32) -> Result<u32, SpatialError> {
        let position = self.positions.get(item as usize).filter(|&&position| position != NONE);
        position.copied().ok_or(SpatialError::UnknownItem(item))
    }

    fn with_box(&self, node: u32) -> (u32, Aabb) {
        (node, box_around(&self.nodes[node as usize].sphere))
    }

    /// Takes the nearer child first. `to_sphere` may not exceed `to_item` for any box within the sphere.
    fn search_in_order(
        &self,
        to_sphere: &impl Fn(&Sphere) -> Option<f32>,
        to_item: &impl Fn(&Aabb) -> Option<f32>,
        (node, distance): (u32, Option<f32>),
        walk: &mut OrderedWalk<impl Observer, impl FnMut(u32, f32) -> f32>,
    ) {
        if !walk.admits(node, distance) {
            return;
        }
        let second_child = self.nodes[node as usize].second_child;
        if second_child == NONE {
            return walk.test(self.items(node), to_item);
        }
        let [first, second] =
            [node + 1, second_child].map(|child| (child, to_sphere(&self.nodes[child as usize].sphere)));
        for child in if second.1 < first.1 { [second, first] } else { [first, second] } {
            self.search_in_order(to_sphere, to_item, child, walk);
        }
    }
}

fn box_around(sphere: &Sphere) -> Aabb {
    let bounds = Aabb::around(sphere.center, Vec3::splat(sphere.radius));
    bounds.intersection(&Aabb { min: Vec3::MIN, max: Vec3::MAX })
}

impl SpatialIndex for SphereTree {}

impl Tree for SphereTree {
    fn root(&self) -> Option<(u32, Aabb)> {
        (!self.nodes.is_empty()).then(|| self.with_box(0))
    }

    #[inline]
    fn children(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        let second_child = self.nodes[node as usize].second_child;
        let count = if second_child == NONE { 0 } else { 2 };
        [node + 1, second_child].into_iter().take(count).map(|child| self.with_box(child))
    }

    #[inline]
    fn items(&self, node: u32) -> impl Iterator<Item = (u32, Aabb)> {
        let Node { items, second_child, .. } = &self.nodes[node as usize];
        let positions = if *second_child == NONE { items.start as usize..items.end as usize } else { 0..0 };
        self.items[positions].iter().copied().filter(|(_, bounds)| *bounds != Aabb::EMPTY)
    }

    #[inline]
    fn sphere(&self, node: u32) -> Option<Sphere> {
        Some(self.nodes[node as usize].sphere)
    }

    fn heap_bytes(&self) -> usize {
        bytes_of(&self.nodes) + bytes_of(&self.items) + bytes_of(&self.positions)
    }

    fn search_ray(&self, ray: &Ray, walk: &mut OrderedWalk<impl Observer, impl FnMut(u32, f32) -> f32>) {
        let to_sphere = |sphere: &Sphere| ray.entry(&box_around(sphere)).filter(|_| !ray.misses_sphere(sphere));
        if let Some(root) = self.nodes.first() {
            self.search_in_order(&to_sphere, &|bounds| ray.entry(bounds), (0, to_sphere(&root.sphere)), walk);
        }
    }

    fn search_point(&self, point: Vec3, walk: &mut OrderedWalk<impl Observer, impl FnMut(u32, f32) -> f32>) {
        let to_sphere = |sphere: &Sphere| {
            let gap = point.distance(sphere.center) - sphere.radius - rounding_gap(sphere, magnitude_of(point));
            Some(gap.max(0.0).powi(2))
        };
        if let Some(root) = self.nodes.first() {
            self.search_in_order(&to_sphere, &squared_distance_from(point), (0, to_sphere(&root.sphere)), walk);
        }
    }
}

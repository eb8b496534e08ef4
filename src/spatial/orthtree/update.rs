//! How items enter and leave an [`Orthtree`].

use super::pointers::{Node, Place};
use super::{Orthtree, high_sides, part_of};
use crate::geometry::Aabb;
use crate::spatial::walk::Tree;
use crate::spatial::{NONE, SpatialError, checked};
use glam::Vec3;

impl<const DIMENSIONS: usize> Orthtree<DIMENSIONS> {
    /// Adds the item, or moves it. Memory grows with the highest item number.
    pub fn set(&mut self, item: u32, bounds: Aabb) -> Result<(), SpatialError> {
        let (bounds, index) = (checked(item, bounds)?, item as usize);
        if let Some(place) = self.place_of(item)
            && self.can_hold(&self.nodes[place.node as usize], &bounds)
        {
            self.nodes[place.node as usize].item_bounds[place.index as usize] = bounds;
            self.include_in_content(place.node, &bounds);
            return Ok(());
        }
        // It fails only for an item that is new.
        let _ = self.remove(item);
        if self.repeats_items() {
            self.repeated_bounds.resize(self.repeated_bounds.len().max(index + 1), Aabb::EMPTY);
            self.repeated_bounds[index] = bounds;
        } else if index >= self.places.len() {
            self.places.resize(index + 1, Place { node: NONE, index: 0 });
        }
        match self.grow_to_hold(&bounds) {
            true => self.insert_below(self.root, item, bounds),
            false => self.store(self.root, item, bounds),
        }
        Ok(())
    }

    /// Takes the item out.
    pub fn remove(&mut self, item: u32) -> Result<(), SpatialError> {
        if let Some(slot) = self.repeated_bounds.get_mut(item as usize).filter(|bounds| bounds.is_valid()) {
            let bounds = std::mem::replace(slot, Aabb::EMPTY);
            self.remove_copies(self.root, item, &bounds);
            return Ok(());
        }
        let place = self.place_of(item).ok_or(SpatialError::UnknownItem(item))?;
        self.places[item as usize].node = NONE;
        self.unlink(place);
        Ok(())
    }

    fn place_of(&self, item: u32) -> Option<Place> {
        self.places.get(item as usize).copied().filter(|place| place.node != NONE)
    }

    #[inline]
    fn octant_of(node: &Node, point: Vec3) -> usize {
        (point.cmpge(node.center) & Self::AXES).bitmask() as usize
    }

    /// Doubles the root toward `bounds`; the old root becomes one octant of the new. Returns whether that sufficed.
    fn grow_to_hold(&mut self, bounds: &Aabb) -> bool {
        loop {
            let old = &self.nodes[self.root as usize];
            let holds = self.can_hold(old, bounds);
            // Past this size the loose bounds would overflow, so the root keeps the item as it is.
            if holds || old.half_size > f32::MAX / 64.0 {
                return holds;
            }
            let toward = Self::octant_of(old, bounds.center());
            let corner = Vec3::select(high_sides(toward), old.cell.max, old.cell.min);
            let (center, half_size) = (Vec3::select(Self::AXES, corner, old.center), 2.0 * old.half_size);
            let beyond = center + Vec3::select(high_sides(toward), Vec3::splat(half_size), Vec3::splat(-half_size));
            let mut root = Node::new(old.cell.union(&Aabb::at(beyond)), center, half_size, NONE);
            (root.content, root.is_split) = (old.content, true);
            root.children[toward ^ Self::AXES.bitmask() as usize] = self.root;
            let (old_root, new_root) = (self.root, self.allocate(root));
            (self.nodes[old_root as usize].parent, self.root) = (new_root, new_root);
            self.prune(old_root);
        }
    }

    fn insert_below(&mut self, mut index: u32, item: u32, bounds: Aabb) {
        let node = &self.nodes[index as usize];
        if !self.repeats_items() {
            while let node @ Node { is_split: true, .. } = &self.nodes[index as usize]
                && let Some(child) = self.child_for(index, Self::octant_of(node, bounds.center()), Some(&bounds))
            {
                index = child;
            }
        } else if node.is_split
            && Vec3::select(Self::AXES, bounds.size(), Vec3::ZERO).max_element() <= node.half_size
            && (index != self.root || node.cell.contains(&bounds))
        {
            let [low, high] = [bounds.min, bounds.max].map(|corner| Self::octant_of(node, corner));
            for octant in (0..8).filter(|octant| octant & low == low && octant | high == high) {
                self.child_for(index, octant, None)
                    .into_iter()
                    .for_each(|child| self.insert_below(child, item, bounds));
            }
            return;
        }
        self.store(index, item, bounds);
        let smallest = self.nodes[self.root as usize].half_size / (1u64 << self.options.max_depth) as f32;
        let node = &mut self.nodes[index as usize];
        if !node.is_split && node.items.len() > self.options.capacity && node.half_size > smallest {
            node.is_split = true;
            let (items, item_bounds) = (std::mem::take(&mut node.items), std::mem::take(&mut node.item_bounds));
            items.into_iter().zip(item_bounds).for_each(|(item, bounds)| self.insert_below(index, item, bounds));
        }
    }

    /// The child in an octant, made if need be; or none, if it could not hold the box that it has to.
    #[inline(always)]
    fn child_for(&mut self, index: u32, octant: usize, must_hold: Option<&Aabb>) -> Option<u32> {
        let node = &self.nodes[index as usize];
        let suits = |child: &Node| must_hold.is_none_or(|bounds| self.can_hold(child, bounds));
        if let Some(child) = self.nodes.get(node.children[octant] as usize) {
            return suits(child).then_some(node.children[octant]);
        }
        let cell = part_of(&node.cell, node.center, octant, Self::AXES);
        let child = Node::new(cell, Vec3::select(Self::AXES, cell.center(), node.center), 0.5 * node.half_size, index);
        let child = suits(&child).then_some(child).map(|child| self.allocate(child))?;
        self.nodes[index as usize].children[octant] = child;
        Some(child)
    }

    #[inline]
    fn store(&mut self, index: u32, item: u32, bounds: Aabb) {
        self.include_in_content(index, &bounds);
        let node = &mut self.nodes[index as usize];
        if let Some(place) = self.places.get_mut(item as usize) {
            *place = Place { node: index, index: node.items.len() as u32 };
        }
        node.items.push(item);
        node.item_bounds.push(bounds);
    }

    #[inline]
    fn include_in_content(&mut self, mut index: u32, bounds: &Aabb) {
        while let Some(node) = self.nodes.get_mut(index as usize).filter(|node| !node.content.contains(bounds)) {
            node.content = node.content.union(bounds);
            index = node.parent;
        }
    }

    fn remove_copies(&mut self, index: u32, item: u32, bounds: &Aabb) {
        let node = &self.nodes[index as usize];
        if let Some(position) = node.items.iter().position(|&other| other == item) {
            return self.unlink(Place { node: index, index: position as u32 });
        }
        for child in node.children {
            if self.nodes.get(child as usize).is_some_and(|child| child.cell.overlaps(bounds)) {
                self.remove_copies(child, item, bounds);
            }
        }
    }

    fn unlink(&mut self, place: Place) {
        let node = &mut self.nodes[place.node as usize];
        node.items.swap_remove(place.index as usize);
        node.item_bounds.swap_remove(place.index as usize);
        if let Some(swapped) = node.items.get(place.index as usize).and_then(|&item| self.places.get_mut(item as usize))
        {
            *swapped = place;
        }
        self.prune(place.node);
    }

    /// Frees the node if it is empty, then its ancestors likewise, so that a travelling item leaves no trail.
    fn prune(&mut self, mut index: u32) {
        while index != self.root {
            let node = &self.nodes[index as usize];
            if !node.items.is_empty() || node.child_indices().next().is_some() {
                return;
            }
            let parent = node.parent;
            self.nodes[parent as usize].children.iter_mut().filter(|child| **child == index).for_each(|c| *c = NONE);
            self.free_nodes.push(index);
            index = parent;
        }
    }

    fn allocate(&mut self, node: Node) -> u32 {
        if let Some(index) = self.free_nodes.pop() {
            self.nodes[index as usize] = node;
            return index;
        }
        self.nodes.push(node);
        self.nodes.len() as u32 - 1
    }
}

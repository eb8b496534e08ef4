//! The shapes of a tree's leaves, within a box.

use super::{BACK, Bsp, FRONT, Plane, Polygon, Side};
use crate::geometry::Aabb;
use glam::DVec3;
use rayon::prelude::*;

/// A polygon, with the leaf in front of it and the one behind. Beyond the box there is none.
type Border = (Polygon, [Option<u32>; 2]);

impl Bsp {
    /// The part of a node's plane that is within the box and within the node's own piece of space.
    pub(crate) fn section(&self, node: u32, bounds: Aabb) -> Option<Polygon> {
        let lineage = std::iter::successors(Some(node), |&at| Some(self.nodes[at as usize].parent));
        let above = lineage.take_while(|&at| at != 0).map(|at| {
            let parent = &self.nodes[self.nodes[at as usize].parent as usize];
            if at == parent.front { parent.plane } else { parent.plane.flipped() }
        });
        let whole = Polygon::covering(self.nodes[node as usize].plane, bounds);
        self.in_front_of_all(whole, inward_planes(bounds).into_iter().chain(above))
    }

    /// Every polygon that two leaves share, or that a leaf shares with the box.
    pub(crate) fn borders(&self, bounds: Aabb) -> Vec<Border> {
        let inner = (0..self.nodes.len() as u32).into_par_iter().filter(|&node| !self.nodes[node as usize].is_leaf());
        let inner = inner.flat_map_iter(|node| {
            let children = [FRONT, BACK].map(|side| self.nodes[node as usize].child(side));
            self.section(node, bounds)
                .into_iter()
                .flat_map(move |section| self.divide(section, children, self.thickness))
        });
        let mut borders: Vec<_> = inner.map(|(polygon, leaves)| (polygon, leaves.map(Some))).collect();
        let planes = inward_planes(bounds);
        for plane in planes.into_iter().filter(|_| bounds.is_valid()) {
            let others = planes.into_iter().filter(|other| *other != plane);
            let face = self.in_front_of_all(Polygon::covering(plane, bounds), others);
            // Any leaf will do for the search behind, which is not wanted; the last node is one.
            let roots = [0, self.nodes.len() as u32 - 1];
            let pieces = face.into_iter().flat_map(|face| self.divide(face, roots, self.thickness));
            borders.extend(pieces.map(|(polygon, leaves)| (polygon, [Some(leaves[FRONT]), None])));
        }
        borders
    }

    /// Makes each leaf solid if its middle is, and returns the answer for each node that has borders.
    ///
    /// The way that a leaf's last polygon faces tells the same, but then one sliver could fill a room.
    pub(crate) fn fill(&mut self, borders: &[Border], is_solid: impl Fn(DVec3) -> bool + Sync) -> Vec<Option<bool>> {
        let mut center_sums = vec![(DVec3::ZERO, 0.0); self.nodes.len()];
        for (number, (polygon, leaves)) in borders.iter().enumerate() {
            // Uneven weights, since the exact middle of a room is often on the seam between two operands.
            let weight = polygon.area() * (1.0 + (number as f64 + 0.5).sqrt().fract());
            for &leaf in leaves.iter().flatten() {
                let (sum, total) = &mut center_sums[leaf as usize];
                (*sum, *total) = (*sum + weight * polygon.center(), *total + weight);
            }
        }
        let fills: Vec<_> =
            center_sums.par_iter().map(|&(sum, total)| (total > 0.0).then(|| is_solid(sum / total))).collect();
        self.nodes.iter_mut().zip(&fills).for_each(|(node, &fill)| node.is_solid = fill == Some(true));
        fills
    }

    fn in_front_of_all(&self, polygon: Polygon, mut planes: impl Iterator<Item = Plane>) -> Option<Polygon> {
        planes.try_fold(polygon, |polygon, plane| match polygon.side_of(&plane, self.thickness) {
            Side::Front => Some(polygon),
            _ => polygon.clipped(&plane, self.thickness),
        })
    }
}

fn inward_planes(bounds: Aabb) -> [Plane; 6] {
    std::array::from_fn(|side| match side {
        0..3 => Plane::through(bounds.min.as_dvec3(), DVec3::AXES[side]),
        _ => Plane::through(bounds.max.as_dvec3(), -DVec3::AXES[side - 3]),
    })
}

//! A height map in its place in the world, and the queries that its quadtree answers.

use super::detail::across_cell;
use super::map::HeightMap;
use super::ranges::Range;
use super::square::Square;
use crate::geometry::{Aabb, Containment, Ray, Triangle};
use crate::spatial::TriangleRegion;
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

#[derive(Clone, Copy, Debug)]
pub struct HeightField<'a> {
    pub map: &'a HeightMap,
    /// Where the first sample would lie if its value were 0.
    pub corner: Vec3,
    /// The metres from one column to the next, from one value to the next, and from one row to the next.
    pub scale: Vec3,
}

#[derive(Clone, Copy, Debug)]
pub struct GroundHit {
    /// Each cell has two, and the cells come row after row.
    pub triangle: u32,
    pub distance: f32,
    /// Of unit length, and upward.
    pub normal: Vec3,
}

impl HeightField<'_> {
    #[inline]
    pub fn point(&self, sample: UVec2, value: f32) -> Vec3 {
        self.corner + Vec3::new(sample.x as f32, value, sample.y as f32) * self.scale
    }

    #[inline]
    fn box_between(&self, first: UVec2, last: UVec2, [low, high]: Range) -> Aabb {
        Aabb { min: self.point(first, low.into()), max: self.point(last.min(self.map.size() - 1), high.into()) }
    }

    pub fn bounds(&self) -> Aabb {
        self.bounds_of(self.map.root()).unwrap_or(Aabb::EMPTY)
    }

    /// None for a square that lies beyond the map.
    #[inline]
    pub fn bounds_of(&self, square: Square) -> Option<Aabb> {
        Some(self.box_between(square.first_sample(), square.last_sample(), self.map.range(square)?))
    }

    /// How far the ground may be off until a square has split, in metres, and a box around all where that can be so.
    ///
    /// None for a square that lies beyond the map, or is too small to split.
    #[inline]
    pub fn error_of(&self, square: Square) -> Option<(f32, Aabb)> {
        let detail = self.map.detail(square)?;
        let side = UVec2::splat(1 << square.level);
        let first = square.first_sample().saturating_sub(side);
        let surroundings = self.box_between(first, square.last_sample() + side, detail.surrounding_range);
        Some((detail.error * self.scale.y, surroundings))
    }

    /// Where a vertex of the patches whose cells are `step` samples wide lies. The vertex shader does the same.
    #[cfg(test)]
    pub fn morphed_point(&self, vertex: UVec2, step: u32, weight: f32) -> Vec3 {
        let vertices = super::detail::Vertices { samples: &self.map.samples, step };
        let [on_parent, own] = vertices.morph_ends(vertex);
        self.point(vertices.sample_of(vertex), own + (1.0 - weight) * (on_parent - own))
    }

    /// Row by row.
    fn corners_of(&self, cell: UVec2) -> [Vec3; 4] {
        let corner = |step: UVec2| self.point(cell + step, self.map.samples.at(cell + step).into());
        [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(corner)
    }

    /// They face up.
    fn triangles_of(&self, cell: UVec2) -> [Triangle; 2] {
        let [first, along_x, along_z, last] = self.corners_of(cell);
        [[first, along_z, last].into(), [first, last, along_x].into()]
    }

    /// The height of the ground at an X and a Z, and its upward normal. None beyond the map.
    pub fn ground_at(&self, place: Vec2) -> Option<(f32, Vec3)> {
        let bounds = self.bounds();
        if !(place.cmpge(bounds.min.xz()) & place.cmple(bounds.max.xz())).all() {
            return None;
        }
        let in_cells = (place - self.corner.xz()) / self.scale.xz();
        let cell = in_cells.as_uvec2().min(self.map.size() - 2);
        let in_cell = in_cells - cell.as_vec2();
        let height = across_cell(self.corners_of(cell).map(|corner| corner.y), in_cell);
        Some((height, self.triangles_of(cell)[usize::from(in_cell.x > in_cell.y)].normal()))
    }

    /// From above or from below.
    pub fn closest_hit(&self, ray: &Ray) -> Option<GroundHit> {
        self.first_hit_in(self.map.root(), ray)
    }

    /// Squares do not overlap as seen from above, so the first child that has a hit has the closest.
    fn first_hit_in(&self, square: Square, ray: &Ray) -> Option<GroundHit> {
        ray.entry(&self.bounds_of(square)?)?;
        if square.level > 0 {
            return square
                .children_along(ray.direction().xz())
                .into_iter()
                .find_map(|child| self.first_hit_in(child, ray));
        }
        let first_triangle = 2 * (square.place.y * (self.map.size().x - 1) + square.place.x);
        let hits = (first_triangle..).zip(self.triangles_of(square.place)).filter_map(|(number, triangle)| {
            Some(GroundHit { triangle: number, distance: ray.crossing(&triangle)?.distance, normal: triangle.normal() })
        });
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// Calls `found` with each triangle that a shape touches.
    pub fn overlapping(&self, region: &impl TriangleRegion, found: &mut impl FnMut(Triangle)) {
        self.overlapping_in(self.map.root(), region, found);
    }

    fn overlapping_in(&self, square: Square, region: &impl TriangleRegion, found: &mut impl FnMut(Triangle)) {
        if self.bounds_of(square).is_none_or(|bounds| region.classify(&bounds) == Containment::Outside) {
            return;
        }
        if square.level == 0 {
            return self
                .triangles_of(square.place)
                .into_iter()
                .filter(|one| region.touches_triangle(one))
                .for_each(found);
        }
        for child in square.children_along(Vec2::ONE) {
            self.overlapping_in(child, region, found);
        }
    }
}

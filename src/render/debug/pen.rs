//! Collects coloured lines and faces in the world.

use crate::geometry::{Aabb, Cone, Frustum, Sphere, View, Volume};
use crate::render::passes::LinePoint;
use crate::scene::paint::hue;
use glam::Vec3;
use std::f32::consts::TAU;

/// Each drawing stops at this many boxes. More would only paint the picture over.
pub const MOST_BOXES: usize = 4000;

#[derive(Default)]
pub struct Pen {
    /// Two for each line, and three for each triangle.
    pub lines: Vec<LinePoint>,
    pub triangles: Vec<LinePoint>,
    color: [u8; 4],
}

/// The same in every tree.
pub fn depth_color(depth: u32) -> Vec3 {
    hue(0.13 * depth as f32).lerp(Vec3::ONE, 0.25)
}

/// A box's corners are numbered by three bits, one for each axis.
fn box_edges() -> impl Iterator<Item = [usize; 2]> {
    (0..8).flat_map(|corner| [1, 2, 4].map(|axis| [corner, corner | axis])).filter(|[from, to]| from != to)
}

impl Pen {
    /// Takes a display colour.
    pub fn dip(&mut self, color: Vec3, alpha: f32) {
        self.color = color.extend(alpha).to_array().map(|channel| (255.0 * channel) as u8);
    }

    pub fn line(&mut self, from: Vec3, to: Vec3) {
        self.lines.extend([from, to].map(|position| LinePoint { position, color: self.color }));
    }

    pub fn box_edges(&mut self, corners: [Vec3; 8]) {
        box_edges().for_each(|[from, to]| self.line(corners[from], corners[to]));
    }

    pub fn box_faces(&mut self, corners: [Vec3; 8]) {
        for (axis, across, along) in [(1, 2, 4), (2, 4, 1), (4, 1, 2)] {
            let face = |side: usize| {
                [0, across, across | along, 0, across | along, along].map(|corner| corners[side | corner])
            };
            let positions = face(0).into_iter().chain(face(axis));
            self.triangles.extend(positions.map(|position| LinePoint { position, color: self.color }));
        }
    }

    /// The part of a box that may be seen, since the cells at the edge of some structures have no end.
    pub fn bounds(&mut self, bounds: Aabb, within: Aabb) {
        let clipped = Aabb { min: bounds.min.max(within.min), max: bounds.max.min(within.max) };
        if clipped.is_valid() {
            self.box_edges(clipped.corners());
        }
    }

    /// A small cross.
    pub fn mark(&mut self, point: Vec3, view: &View) {
        let size = 0.008 * view.half_extent.y * if view.orthographic { 1.0 } else { view.depth_of(point) };
        [view.right + view.up, view.right - view.up]
            .into_iter()
            .for_each(|way| self.line(point - size * way, point + size * way));
    }

    pub fn volume(&mut self, volume: Volume, view: &View) {
        match volume {
            Volume::Sphere(sphere) => self.sphere(sphere, view),
            Volume::Cone(cone) => self.cone(cone),
            Volume::Box(shape) => self.box_edges(shape.corners()),
        }
    }

    /// Returns points on the circle a quarter turn apart.
    pub fn circle(&mut self, center: Vec3, normal: Vec3, radius: f32) -> [Vec3; 4] {
        const STEPS: u32 = 32;
        let (first, second) = normal.any_orthonormal_pair();
        let at = |step: u32| {
            let (sin, cos) = (TAU * step as f32 / STEPS as f32).sin_cos();
            center + radius * (cos * first + sin * second)
        };
        (0..STEPS).for_each(|step| self.line(at(step), at(step + 1)));
        [0, 1, 2, 3].map(|quarter| at(quarter * STEPS / 4))
    }

    /// One circle that faces the eye reads better than three that cross.
    pub fn sphere(&mut self, sphere: Sphere, view: &View) {
        let facing = (sphere.center - view.eye).normalize_or(view.forward);
        self.circle(sphere.center, facing, sphere.radius);
        self.circle(sphere.center, facing, 0.02 * sphere.radius);
    }

    fn cone(&mut self, cone: Cone) {
        let (sin, cos) = cone.half_angle_radians.sin_cos();
        for on_rim in self.circle(cone.apex + cone.range * cos * cone.axis, cone.axis, cone.range * sin) {
            self.line(cone.apex, on_rim);
        }
    }
}

/// Of the items in view, the `most` that are nearest to the eye.
pub fn nearest_in_view<T>(items: impl Iterator<Item = (Aabb, T)>, view: &View, most: usize) -> impl Iterator<Item = T> {
    let frustum: Frustum = view.frustum();
    let in_view = items.filter(|(bounds, _)| bounds.is_valid() && frustum.overlaps(bounds));
    let mut items: Vec<_> = in_view.map(|(bounds, item)| (view.eye.distance_squared(bounds.center()), item)).collect();
    if items.len() > most {
        items.select_nth_unstable_by(most, |a, b| a.0.total_cmp(&b.0));
    }
    items.into_iter().take(most).map(|(_, item)| item)
}

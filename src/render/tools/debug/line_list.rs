//! Collects coloured lines and faces in the world.

use crate::geometry::{Aabb, Cone, Frustum, Sphere, View, Volume};
use crate::render::passes::lines::LineVertex;
use crate::scene::paint::hue;
use glam::Vec3;
use std::f32::consts::TAU;

/// Each drawing stops at this many boxes. More would only paint the picture over.
pub const MAX_BOXES: usize = 4000;

#[derive(Default)]
pub struct LineList {
    lines: Vec<LineVertex>,
    triangles: Vec<LineVertex>,
    color: [u8; 4],
}

/// The colour of the nodes at a depth, which is the same in every tree.
pub fn depth_color(depth: u32) -> Vec3 {
    hue(0.13 * depth as f32).lerp(Vec3::ONE, 0.25)
}

/// A box's corners are numbered by three bits, one for each axis.
fn box_edges() -> impl Iterator<Item = [usize; 2]> {
    (0..8).flat_map(|corner| [1, 2, 4].map(|axis| [corner, corner | axis])).filter(|[from, to]| from != to)
}

impl LineList {
    /// Two vertices for each line.
    pub fn lines(&self) -> &[LineVertex] {
        &self.lines
    }

    /// Three vertices for each triangle.
    pub fn triangles(&self) -> &[LineVertex] {
        &self.triangles
    }

    /// Sets the sRGB colour of what is added next.
    pub fn set_color(&mut self, color: Vec3, alpha: f32) {
        self.color = color.extend(alpha).to_array().map(|channel| (255.0 * channel) as u8);
    }

    pub fn line(&mut self, from: Vec3, to: Vec3) {
        self.lines.extend([from, to].map(|position| LineVertex { position, color: self.color }));
    }

    pub fn box_edges(&mut self, corners: [Vec3; 8]) {
        for [from, to] in box_edges() {
            self.line(corners[from], corners[to]);
        }
    }

    pub fn box_faces(&mut self, corners: [Vec3; 8]) {
        // Each number is the bit of one axis in the corners' numbers.
        for (axis, across, along) in [(1, 2, 4), (2, 4, 1), (4, 1, 2)] {
            let face = |side: usize| {
                [0, across, across | along, 0, across | along, along].map(|corner| corners[side | corner])
            };
            let positions = face(0).into_iter().chain(face(axis));
            self.triangles.extend(positions.map(|position| LineVertex { position, color: self.color }));
        }
    }

    /// The part of a box that may be seen, since the cells at the edge of some structures have no end.
    pub fn clipped_box(&mut self, bounds: Aabb, within: Aabb) {
        let clipped = bounds.intersection(&within);
        if clipped.is_valid() {
            self.box_edges(clipped.corners());
        }
    }

    /// A small cross, of one size on screen at any depth.
    pub fn cross(&mut self, point: Vec3, view: &View) {
        let size = 0.008 * view.half_extent.y * if view.orthographic { 1.0 } else { view.depth_of(point) };
        for diagonal in [view.right + view.up, view.right - view.up] {
            self.line(point - size * diagonal, point + size * diagonal);
        }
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
        for step in 0..STEPS {
            self.line(at(step), at(step + 1));
        }
        [0, 1, 2, 3].map(|quarter| at(quarter * STEPS / 4))
    }

    pub fn sphere(&mut self, sphere: Sphere, view: &View) {
        self.cross(sphere.center, view);
        self.sphere_outline(sphere, view);
    }

    /// From outside, its outline reads better than circles that cross. From inside it has none, and is drawn as a globe.
    pub fn sphere_outline(&mut self, Sphere { center, radius }: Sphere, view: &View) {
        let to_center = center - view.eye;
        if view.orthographic {
            self.circle(center, view.forward, radius);
        } else if to_center.length() > radius {
            // The lines of sight that touch the sphere do so a little nearer than its centre.
            let sine_squared = radius * radius / to_center.length_squared();
            self.circle(center - sine_squared * to_center, to_center.normalize(), radius * (1.0 - sine_squared).sqrt());
        } else {
            for step in 0..6 {
                let (sin, cos) = (TAU * step as f32 / 12.0).sin_cos();
                self.circle(center, Vec3::new(cos, 0.0, sin), radius);
                self.circle(center + radius * cos * Vec3::Y, Vec3::Y, radius * sin);
            }
        }
    }

    fn cone(&mut self, cone: Cone) {
        let (sin, cos) = cone.half_angle_radians.sin_cos();
        for on_rim in self.circle(cone.apex + cone.range * cos * cone.axis, cone.axis, cone.range * sin) {
            self.line(cone.apex, on_rim);
        }
    }
}

/// Of the items in view, the `max_count` that are nearest to the eye.
pub fn nearest_in_view<T>(
    items: impl Iterator<Item = (Aabb, T)>,
    view: &View,
    max_count: usize,
) -> impl Iterator<Item = T> {
    let frustum: Frustum = view.frustum();
    let in_view = items.filter(|(bounds, _)| bounds.is_valid() && frustum.overlaps(bounds));
    let mut items: Vec<_> = in_view.map(|(bounds, item)| (view.eye.distance_squared(bounds.center()), item)).collect();
    if items.len() > max_count {
        items.select_nth_unstable_by(max_count, |a, b| a.0.total_cmp(&b.0));
    }
    items.into_iter().take(max_count).map(|(_, item)| item)
}

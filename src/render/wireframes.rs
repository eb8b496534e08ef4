//! The lines that the `draw.*` settings ask for.

use super::passes::LinePoint;
use crate::geometry::{Aabb, Cone, Frustum, Sphere, View, Volume};
use crate::scene::paint::hue;
use crate::visibility::{LiveScene, VolumeKind};
use glam::Vec3;
use std::f32::consts::TAU;

/// Each structure stops at this many boxes, from the root down, and the lights at this many, from the nearest out.
/// More would only paint the picture over.
const MOST_BOXES: usize = 4000;
const MOST_LIGHTS: usize = 1024;
const DECAL_COLOR: Vec3 = Vec3::new(1.0, 0.35, 0.8);
const PROBE_COLOR: Vec3 = Vec3::new(0.3, 0.9, 1.0);

pub fn wireframes(live: &LiveScene, view: &View) -> Vec<LinePoint> {
    let (settings, frustum, mut pen) = (&live.scene().settings, view.frustum(), Pen::default());
    if let Some(octree) = live.octree().filter(|_| settings.draw_octree) {
        octree.for_each_node(pen.tree_nodes(&frustum));
    }
    for kind in VolumeKind::ALL.into_iter().filter(|_| settings.draw_bvh) {
        live.volumes().of(kind).for_each_tree_node(pen.tree_nodes(&frustum));
    }
    if settings.draw_volumes {
        volumes(live, view, &mut pen);
    }
    pen.points
}

fn volumes(live: &LiveScene, view: &View, pen: &mut Pen) {
    let (scene, frustum) = (live.scene(), view.frustum());
    let is_in_view = |(volume, _): &(Volume, Vec3)| frustum.overlaps(&volume.bounds());
    let lights = (0..)
        .zip(&scene.lights)
        .filter_map(|(id, light)| Some((live.light_volume(id)?, light.color / light.color.max_element().max(1e-9))));
    let mut lights: Vec<_> =
        lights.filter(is_in_view).map(|light| (view.depth_of(light.0.bounds().center()), light)).collect();
    if lights.len() > MOST_LIGHTS {
        lights.select_nth_unstable_by(MOST_LIGHTS, |a, b| a.0.total_cmp(&b.0));
    }
    let decals = scene.decals.iter().map(|decal| (Volume::Box(decal.volume), DECAL_COLOR));
    let probes = scene.probes.iter().map(|probe| (Volume::Box(probe.volume), PROBE_COLOR));
    let boxes = probes.chain(decals).filter(is_in_view).take(MOST_BOXES);
    for (volume, color) in lights.into_iter().take(MOST_LIGHTS).map(|(_, light)| light).chain(boxes) {
        pen.dip(color, 0.55);
        match volume {
            Volume::Sphere(sphere) => pen.sphere(sphere, view),
            Volume::Cone(cone) => pen.cone(cone),
            Volume::Box(shape) => pen.box_edges(shape.corners()),
        }
    }
}

#[derive(Default)]
struct Pen {
    points: Vec<LinePoint>,
    color: [u8; 4],
}

impl Pen {
    fn dip(&mut self, color: Vec3, alpha: f32) {
        self.color = color.extend(alpha).to_array().map(|channel| (255.0 * channel) as u8);
    }

    fn line(&mut self, from: Vec3, to: Vec3) {
        self.points.extend([from, to].map(|position| LinePoint { position, color: self.color }));
    }

    fn tree_nodes(&mut self, frustum: &Frustum) -> impl FnMut(Aabb, u32) {
        let mut drawn = 0;
        move |bounds, depth| {
            if drawn < MOST_BOXES && frustum.overlaps(&bounds) {
                drawn += 1;
                self.dip(hue(0.13 * depth as f32).lerp(Vec3::ONE, 0.25), 0.8);
                self.box_edges(bounds.corners());
            }
        }
    }

    fn box_edges(&mut self, corners: [Vec3; 8]) {
        for (corner, axis) in
            (0..8).flat_map(|corner| [(corner, 1), (corner, 2), (corner, 4)]).filter(|(c, axis)| c & axis == 0)
        {
            self.line(corners[corner], corners[corner | axis]);
        }
    }

    /// Returns points on the circle a quarter turn apart.
    fn circle(&mut self, center: Vec3, normal: Vec3, radius: f32) -> [Vec3; 4] {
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
    fn sphere(&mut self, sphere: Sphere, view: &View) {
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

//! Handles for moving, turning and scaling with the pointer.

use crate::editor::Movement;
use crate::geometry::{Ray, View};
use egui::{Color32, Painter, Pos2, Rect, Stroke};
use glam::{Quat, Vec2, Vec3};
use std::f32::consts::TAU;

const ARM_POINTS: f32 = 72.0;
const REACH_POINTS: f32 = 8.0;
const AXIS_COLORS: [Color32; 3] =
    [Color32::from_rgb(255, 90, 90), Color32::from_rgb(120, 230, 90), Color32::from_rgb(90, 150, 255)];

/// Converts between the world and the overlay's points.
#[derive(Clone, Copy, Debug)]
pub struct Screen {
    pub view: View,
    pub area: Rect,
}

impl Screen {
    /// None behind the eye.
    pub fn place_of(&self, point: Vec3) -> Option<Pos2> {
        let clip = self.view.clip_from_offset() * (point - self.view.eye).extend(1.0);
        let place = self.area.center() + 0.5 * self.area.size() * egui::vec2(clip.x, -clip.y) / clip.w;
        (clip.w > 0.0 && place.is_finite()).then_some(place)
    }

    pub fn ray_at(&self, place: Pos2) -> Ray {
        self.view.ray_at(self.ndc_of(place))
    }

    pub fn metres_per_point(&self, point: Vec3) -> f32 {
        2.0 * self.view.half_extent.y / self.area.height()
            * if self.view.orthographic { 1.0 } else { self.view.depth_of(point) }
    }

    fn ndc_of(&self, place: Pos2) -> Vec2 {
        let ndc = 2.0 * (place - self.area.center()) / self.area.size();
        Vec2::new(ndc.x, -ndc.y)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Move,
    Turn,
    Scale,
}

/// The part that the pointer holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grip {
    Axis(usize),
    /// Moves across the picture, turns about the line of sight, or scales evenly.
    Center,
}

#[derive(Clone, Copy, Debug)]
pub struct Gizmo {
    pub screen: Screen,
    pub mode: Mode,
    pub pivot: Vec3,
    /// The item's own axes, which scaling follows. Moving and turning follow the world's.
    pub own_axes: Quat,
}

fn distance_to_segment(point: Pos2, [from, to]: [Pos2; 2]) -> f32 {
    let share = ((point - from).dot(to - from) / from.distance_sq(to).max(1e-6)).clamp(0.0, 1.0);
    point.distance(from.lerp(to, share))
}

fn snapped(value: f32, step: f32) -> f32 {
    (value / step).round() * step
}

impl Gizmo {
    pub fn grip_at(&self, pointer: Pos2) -> Option<Grip> {
        if self.screen.place_of(self.pivot)?.distance(pointer) <= REACH_POINTS + 2.0 {
            return Some(Grip::Center);
        }
        let distance = |axis| {
            self.outline(axis).array_windows().map(|&ends| distance_to_segment(pointer, ends)).fold(f32::MAX, f32::min)
        };
        let nearest = (0..3).map(|axis| (axis, distance(axis))).min_by(|a, b| a.1.total_cmp(&b.1));
        nearest.filter(|&(_, distance)| distance <= REACH_POINTS).map(|(axis, _)| Grip::Axis(axis))
    }

    pub fn paint(&self, painter: &Painter, held: Option<Grip>) {
        let Some(center) = self.screen.place_of(self.pivot) else { return };
        for (axis, color) in AXIS_COLORS.into_iter().enumerate() {
            let (outline, color) =
                (self.outline(axis), if held == Some(Grip::Axis(axis)) { Color32::WHITE } else { color });
            painter.line(outline.clone(), Stroke::new(4.0, Color32::from_black_alpha(110)));
            painter.line(outline.clone(), Stroke::new(2.0, color));
            match (self.mode, outline.last()) {
                (Mode::Move, Some(&tip)) => {
                    let along = 6.0 * (tip - center).normalized();
                    let corners =
                        vec![tip + along, tip - along + 0.8 * along.rot90(), tip - along - 0.8 * along.rot90()];
                    painter.add(egui::Shape::convex_polygon(corners, color, Stroke::NONE));
                }
                (Mode::Scale, Some(&tip)) => {
                    _ = painter.rect_filled(Rect::from_center_size(tip, egui::Vec2::splat(9.0)), 1.0, color)
                }
                _ => {}
            }
        }
        let fill = if held == Some(Grip::Center) { Color32::WHITE } else { Color32::from_black_alpha(120) };
        painter.circle(center, 6.0, fill, Stroke::new(1.5, Color32::WHITE));
    }

    /// What a drag between two places asks for. It goes in small round steps, or with `snaps` in large ones.
    pub fn movement(&self, grip: Grip, [from, to]: [Pos2; 2], snaps: bool) -> Option<Movement> {
        let (center, view) = (self.screen.place_of(self.pivot)?, &self.screen.view);
        Some(match self.mode {
            Mode::Move => {
                let step = 10f32
                    .powf(self.screen.metres_per_point(self.pivot).log10().floor() + if snaps { 2.0 } else { 0.0 });
                let under = |place: Pos2| match grip {
                    Grip::Center => Some(view.point_at(self.screen.ndc_of(place), view.depth_of(self.pivot))),
                    Grip::Axis(axis) => Some(self.axis(axis) * self.nearest_along(self.axis(axis), place)?),
                };
                Movement::Move((under(to)? - under(from)?).map(|metres| snapped(metres, step)))
            }
            Mode::Turn => {
                // Seen from the tip of its axis, a positive turn runs against the clock; the screen's y points down.
                let (axis, clockwise) = match grip {
                    Grip::Axis(axis) => (self.axis(axis), (to - center).angle() - (from - center).angle()),
                    Grip::Center => (view.forward, (to.x - from.x) / ARM_POINTS),
                };
                let degrees = clockwise.to_degrees() * axis.dot(view.forward).signum();
                Movement::Turn(Quat::from_axis_angle(
                    axis,
                    snapped(degrees, if snaps { 15.0 } else { 0.5 }).to_radians(),
                ))
            }
            Mode::Scale => {
                let (along, axes) = match grip {
                    Grip::Axis(axis) => ((*self.outline(axis).last()? - center).normalized(), Vec3::AXES[axis]),
                    Grip::Center => (egui::vec2(0.7, -0.7), Vec3::ONE),
                };
                let doublings = snapped((to - from).dot(along) / ARM_POINTS, if snaps { 0.5 } else { 0.01 });
                Movement::Scale((axes * doublings).map(f32::exp2))
            }
        })
    }

    fn axis(&self, axis: usize) -> Vec3 {
        if self.mode == Mode::Scale { self.own_axes * Vec3::AXES[axis] } else { Vec3::AXES[axis] }
    }

    /// An arm, or a ring. An arm that points at the eye has none, as it could not be dragged.
    fn outline(&self, axis: usize) -> Vec<Pos2> {
        let arm = |axis: usize| self.axis(axis % 3) * ARM_POINTS * self.screen.metres_per_point(self.pivot);
        let on_ring = |step: u8| {
            let (sin, cos) = (TAU * f32::from(step) / 48.0).sin_cos();
            cos * arm(axis + 1) + sin * arm(axis + 2)
        };
        let offsets =
            if self.mode == Mode::Turn { (0..=48).map(on_ring).collect() } else { vec![0.12 * arm(axis), arm(axis)] };
        let places: Option<Vec<_>> =
            offsets.into_iter().map(|offset| self.screen.place_of(self.pivot + offset)).collect();
        places
            .filter(|places| self.mode == Mode::Turn || places[0].distance(places[1]) > REACH_POINTS)
            .unwrap_or_default()
    }

    /// How far along an axis through the pivot lies the point nearest to the ray under the pointer.
    fn nearest_along(&self, axis: Vec3, place: Pos2) -> Option<f32> {
        let ray = self.screen.ray_at(place);
        let (cos, to_eye) = (axis.dot(ray.direction()), ray.origin() - self.pivot);
        (cos.abs() < 0.9999).then(|| (to_eye.dot(axis) - cos * to_eye.dot(ray.direction())) / (1.0 - cos * cos))
    }
}

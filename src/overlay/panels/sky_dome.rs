//! Aims a directional light by dragging it across a map of the sky.
//!
//! The map is the sky from below its zenith, laid flat: its middle is straight up, and its rim the horizon. Its top is
//! where the camera looks, so a sun that is dragged to the left shines from the picture's left.

use crate::editor::tidy;
use crate::overlay::widgets::{ACCENT, named};
use egui::{Align2, Color32, FontId, Sense, Stroke, Ui};
use glam::{Vec2, Vec3};
use std::f32::consts::FRAC_PI_2;

const RADIUS_POINTS: f32 = 42.0;

pub fn show(ui: &mut Ui, direction: &mut Vec3, camera_forward: Vec3) {
    let ahead = camera_forward.with_y(0.0).normalize_or(Vec3::NEG_Z);
    let right = ahead.cross(Vec3::Y);
    let (area, response) =
        ui.allocate_exact_size(egui::vec2(ui.available_width(), 2.0 * RADIUS_POINTS + 6.0), Sense::CLICK | Sense::DRAG);
    let center = area.center();
    let response =
        named(response, "sky").on_hover_text("Drag the sun. The middle is overhead, and the rim is the horizon.");
    if let Some(pointer) = response.interact_pointer_pos() {
        let place = Vec2::new(pointer.x - center.x, center.y - pointer.y) / RADIUS_POINTS;
        let (sin, cos) = (FRAC_PI_2 * place.length().min(1.0)).sin_cos();
        let level = place.normalize_or_zero();
        *direction = (-(sin * (level.x * right + level.y * ahead) + cos * Vec3::Y))
            .map(|share| (1e3 * share).round() / 1e3 + 0.0);
    }

    let to_sun = -direction.normalize_or(Vec3::NEG_Y);
    let radians_from_zenith = to_sun.y.clamp(-1.0, 1.0).acos();
    let place = Vec2::new(to_sun.dot(right), to_sun.dot(ahead)).normalize_or_zero()
        * (radians_from_zenith / FRAC_PI_2).min(1.0);
    let painter = ui.painter();
    let text_color = ui.visuals().text_color();
    painter.circle(center, RADIUS_POINTS, Color32::from_rgb(28, 42, 70), Stroke::new(1.0, text_color));
    painter.circle_stroke(center, 0.5 * RADIUS_POINTS, Stroke::new(1.0, Color32::from_gray(80)));
    painter.circle_filled(center + RADIUS_POINTS * egui::vec2(place.x, -place.y), 6.0, ACCENT);
    let font = FontId::proportional(11.0);
    painter.text(center - egui::vec2(0.0, RADIUS_POINTS - 3.0), Align2::CENTER_TOP, "ahead", font.clone(), text_color);
    let height = format!("{}° above\nthe horizon", tidy(90.0 - radians_from_zenith.to_degrees(), 2));
    painter.text(center + egui::vec2(RADIUS_POINTS + 10.0, 0.0), Align2::LEFT_CENTER, height, font, text_color);
}

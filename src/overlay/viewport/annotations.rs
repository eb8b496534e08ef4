//! What the panels write over the picture.

use super::markers::light_color;
use crate::editor::tidy;
use crate::overlay::screen::Screen;
use crate::overlay::widgets::{ACCENT, color32};
use crate::scene::LightKind;
use crate::visibility::VolumeKind;
use crate::workbench::Workbench;
use egui::{Align2, Color32, FontId, Painter, Pos2, Stroke};
use glam::Vec3;

const MAX_JOINED_LIGHTS: usize = 12;
const MAX_NUMBERED_STEPS: usize = 12;

/// Rings the inspected pixel, and joins it to the lights that give it most.
pub fn mark_inspected_pixel(painter: &Painter, bench: &Workbench, screen: &Screen) {
    let settings = bench.settings();
    let pixel = screen.area.min + screen.area.size() * egui::vec2(settings.pixel_x, settings.pixel_y);
    if let Some(inspection) = bench.tools.inspection() {
        for contribution in inspection.listed[VolumeKind::Light as usize].iter().take(MAX_JOINED_LIGHTS) {
            if contribution.given != Vec3::ZERO
                && let Some(light) = bench.renderer.scene().lights.get(contribution.item as usize)
                && light.kind != LightKind::Directional
                && let Some(place) = screen.place_of(light.position_at(bench.renderer.seconds()))
            {
                painter.line_segment([pixel, place], Stroke::new(1.0, light_color(light)));
                painter.circle_filled(place, 3.5, light_color(light));
            }
        }
    }
    painter.circle_stroke(pixel, 7.0, Stroke::new(3.5, Color32::BLACK));
    painter.circle_stroke(pixel, 7.0, Stroke::new(1.5, Color32::WHITE));
}

/// While a query is stepped through, the boxes of its latest steps carry the numbers of their nodes and items.
pub fn number_query_steps(painter: &Painter, bench: &Workbench, screen: &Screen) {
    let Some(tool) = bench.renderer.debug_draw().query() else { return };
    if bench.settings().query_step.is_none() {
        return;
    }
    for index in tool.shown_count().saturating_sub(MAX_NUMBERED_STEPS)..tool.shown_count() {
        let step = tool.step(index);
        if let Some(place) = screen.place_of(step.bounds.center()) {
            let noun = if step.role.is_of_a_node() { "node" } else { "item" };
            tag(
                painter,
                place,
                Align2::CENTER_CENTER,
                format!("{noun} {}", tool.label_of(&step)),
                color32(step.role.color()),
            );
        }
    }
}

/// Says how far a light reaches, since a range that holds the camera has no outline to judge that by.
pub fn label_range(painter: &Painter, bench: &Workbench, screen: &Screen, light: u32) {
    let live = bench.renderer.live_scene();
    let Some(metres) = live.light(light).range.filter(|_| live.light_volume(light).is_some()) else { return };
    let position = live.light(light).position_at(live.seconds());
    let Some(place) = screen.place_of(position) else { return };
    let remark = if position.distance(screen.view.eye) < metres { ", past the camera" } else { "" };
    let text = format!("reaches {} m{remark}", tidy(metres, 3));
    tag(painter, place + egui::vec2(12.0, 14.0), Align2::LEFT_TOP, text, ACCENT);
}

/// A text on a dark plate.
fn tag(painter: &Painter, place: Pos2, anchor: Align2, text: String, color: Color32) {
    let plate = painter.add(egui::Shape::Noop);
    let area = painter.text(place, anchor, text, FontId::proportional(11.0), color);
    painter.set(plate, egui::Shape::rect_filled(area.expand(2.0), 3.0, Color32::from_black_alpha(210)));
}

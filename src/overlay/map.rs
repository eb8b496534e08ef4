//! A level from above, with what the walls hid.

use super::widgets::{ACCENT, BAD, GOOD, swatches};
use crate::visibility::rooms::map::{Fate, Map};
use crate::workbench::Workbench;
use egui::{Color32, Rect, Shape, Stroke, Ui};
use glam::{Vec2, Vec3Swizzles};

const SIDE_POINTS: f32 = 250.0;
const HIDDEN: Color32 = Color32::from_gray(52);
const VISIBLE: Color32 = Color32::from_rgb(60, 105, 160);

/// It shows the cells at the eye's height, so one floor at a time, and any others that are in sight.
pub fn show(ui: &mut Ui, bench: &Workbench) {
    let (renderer, view) = (&bench.renderer, bench.renderer.culling_view(bench.size));
    let Some(map) = Map::new(renderer.live_scene(), renderer.sight(), &view) else { return };
    let points_per_metre = SIDE_POINTS / map.bounds.size().xz().max_element().max(1e-6);
    let size = map.bounds.size().xz() * points_per_metre;
    ui.set_width(SIDE_POINTS);
    let (response, painter) = ui.allocate_painter(egui::vec2(SIDE_POINTS, size.y.max(40.0)), egui::Sense::hover());
    let place = |point: Vec2| {
        response.rect.center() + egui::Vec2::from(((point - map.bounds.center().xz()) * points_per_metre).to_array())
    };

    let height = view.eye.y.clamp(map.bounds.min.y, map.bounds.max.y);
    let is_level_with_eye = |[floor, top]: [f32; 2]| (floor..=top).contains(&height);
    let mut storey = [height; 2];
    for (is_visible, color) in [(false, HIDDEN), (true, VISIBLE)] {
        for cell in map
            .cells
            .iter()
            .filter(|cell| cell.is_visible == is_visible && (is_visible || is_level_with_eye(cell.heights)))
        {
            painter.add(Shape::convex_polygon(
                cell.outline.iter().copied().map(place).collect(),
                color,
                Stroke::new(0.5, color),
            ));
            if cell.is_visible && is_level_with_eye(cell.heights) {
                storey = [storey[0].min(cell.heights[0]), storey[1].max(cell.heights[1])];
            }
        }
    }
    for (items, kept_color) in [(&map.objects, GOOD), (&map.lights, ACCENT)] {
        for &(point, fate) in items {
            let color = match fate {
                Fate::Kept => kept_color,
                Fate::BehindWalls if (storey[0]..=storey[1]).contains(&point.y) => BAD.gamma_multiply(0.7),
                _ => continue,
            };
            painter.rect_filled(Rect::from_center_size(place(point.xz()), egui::Vec2::splat(1.5)), 0.0, color);
        }
    }
    let eye = place(view.eye.xz());
    for side in [-1.0, 1.0] {
        let way = (view.point_at(Vec2::new(side, 0.0), 1.0) - view.eye).xz().normalize_or_zero();
        painter.line_segment(
            [eye, eye + 2.0 * SIDE_POINTS * egui::vec2(way.x, way.y)],
            Stroke::new(0.5, Color32::from_white_alpha(140)),
        );
    }
    painter.circle_filled(eye, 3.0, Color32::WHITE);
    swatches(ui, [(VISIBLE, "in sight"), (GOOD, "object"), (ACCENT, "light"), (BAD, "culled by walls")]);
}

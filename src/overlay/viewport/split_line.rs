//! The line between the two sides of a comparison.

use crate::scene::CompareMode;
use crate::workbench::Workbench;
use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Response, Stroke, Ui};

const REACH_POINTS: f32 = 8.0;

#[derive(Default)]
pub struct SplitLine {
    is_held: bool,
}

impl SplitLine {
    pub fn is_held(&self) -> bool {
        self.is_held
    }

    pub fn release(&mut self) {
        self.is_held = false;
    }

    pub fn drag(&mut self, ui: &Ui, bench: &mut Workbench, picture: &Response) {
        let area = picture.rect;
        let x = line_x(bench, area);
        let is_on_line = |pointer: Option<Pos2>| pointer.is_some_and(|pointer| (pointer.x - x).abs() < REACH_POINTS);
        if picture.drag_started() {
            self.is_held = is_on_line(ui.input(|input| input.pointer.press_origin()));
        } else if !picture.dragged() {
            self.release();
        }
        if self.is_held
            && let Some(pointer) = picture.interact_pointer_pos()
        {
            let share = (pointer.x - area.left()) / area.width();
            bench.change_settings(|settings| settings.compare_split = share.clamp(0.0, 1.0));
        }
        if self.is_held || is_on_line(picture.hover_pos()) {
            ui.ctx().set_cursor_icon(egui::CursorIcon::ResizeHorizontal);
        }
    }
}

pub fn paint(painter: &Painter, bench: &Workbench, area: Rect) {
    let x = line_x(bench, area);
    painter.vline(x, area.y_range(), Stroke::new(1.5, Color32::WHITE));
    for (side, offset) in [("A", -14.0), ("B", 14.0)] {
        let place = egui::pos2(x + offset, area.center().y);
        painter.circle_filled(place, 10.0, Color32::from_black_alpha(200));
        painter.text(place, Align2::CENTER_CENTER, side, FontId::proportional(13.0), Color32::WHITE);
    }
}

fn line_x(bench: &Workbench, area: Rect) -> f32 {
    let settings = bench.settings();
    area.left() + area.width() * if settings.compare == CompareMode::Beside { 0.5 } else { settings.compare_split }
}

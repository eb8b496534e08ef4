//! The list of keys that F1 shows.

use super::widgets::{ACCENT, heading, hint};
use egui::{RichText, Ui};

/// With this much room, the groups stand side by side.
pub const COLUMNS_WIDTH: f32 = 1000.0;

struct Group {
    title: &'static str,
    /// A key, and what it does.
    rows: &'static [(&'static str, &'static str)],
}

const GROUPS: [Group; 3] = [
    Group {
        title: "Camera",
        rows: &[
            ("Drag", "look around, or orbit"),
            ("Right or Shift drag", "slide"),
            ("Scroll or pinch", "move in and out"),
            ("W A S D, Q E", "fly; Shift is faster"),
            ("O", "orbit, or fly again"),
            ("V", "walk, or fly again"),
            ("I", "jump inside the scene"),
            ("G", "go to the selected item"),
            ("R", "back to the scene's camera"),
        ],
    },
    Group {
        title: "Edit",
        rows: &[
            ("Click", "pick, or inspect a pixel"),
            ("Ctrl and click", "select several"),
            ("1, 2, 3", "move, turn, scale"),
            ("Ctrl while dragging", "snap"),
            ("L", "throw a light at the cursor"),
            ("K", "stamp a decal at the cursor"),
            ("Ctrl+D", "duplicate"),
            ("Delete", "delete"),
            ("Escape", "select nothing"),
            ("Ctrl+Z, Ctrl+Shift+Z", "undo, redo"),
        ],
    },
    Group {
        title: "Window",
        rows: &[
            ("Space", "pause"),
            ("F", "freeze culling and clustering"),
            ("H", "hide the overlay"),
            ("P or F12", "save a screenshot"),
            ("C", "copy the view as a command"),
            ("Ctrl+O", "open"),
            ("Ctrl+S, Ctrl+Shift+S", "save, save as"),
            ("F1 or ?", "list the keys"),
            ("Ctrl+Q", "quit"),
        ],
    },
];

pub fn show(ui: &mut Ui) {
    ui.heading("Keys");
    egui::ScrollArea::vertical().max_height(ui.ctx().content_rect().height() - 120.0).show(ui, |ui| {
        if ui.available_width() < COLUMNS_WIDTH {
            for group in &GROUPS {
                group.show(ui);
            }
        } else {
            ui.columns(GROUPS.len(), |columns| {
                for (column, group) in columns.iter_mut().zip(&GROUPS) {
                    group.show(column);
                }
            });
        }
    });
    hint(ui, "On macOS, Command stands for Ctrl.");
}

impl Group {
    fn show(&self, ui: &mut Ui) {
        heading(ui, self.title);
        egui::Grid::new(self.title).min_row_height(14.0).spacing([12.0, 3.0]).show(ui, |ui| {
            for &(key, effect) in self.rows {
                ui.label(RichText::new(key).color(ACCENT));
                ui.label(effect);
                ui.end_row();
            }
        });
    }
}

//! The panels over the picture. They take egui's input and act on a workbench, and know nothing of windows.

mod controls;
mod dialogs;
mod gizmo;
mod header;
mod keys;
mod legend;
mod map;
mod notices;
mod painter;
mod panels;
mod readout;
#[cfg(test)]
mod tests;
mod viewport;
mod widgets;

pub use dialogs::Departure;
pub use painter::Painter;

use crate::scene::Panel;
use crate::workbench::{Gestures, Workbench};
use egui::{Align2, Ui};
use widgets::{floating, floating_beside, side_panel};

const PANEL_WIDTH: f32 = 312.0;
const READOUT_WIDTH: f32 = 210.0;

#[derive(Default)]
pub struct Overlay {
    /// Input of the last frame that no panel took.
    pub gestures: Gestures,
    pub wants_to_quit: bool,
    is_hidden: bool,
    notices: notices::Notices,
    dialog: Option<dialogs::Dialog>,
    viewport: viewport::Viewport,
    panels: panels::Panels,
}

impl Overlay {
    pub fn show(&mut self, ui: &mut Ui, bench: &mut Workbench) {
        let context = ui.ctx().clone();
        // egui may lay a frame out twice; only the first pass has the input.
        let has_input = context.current_pass_index() == 0;
        if has_input {
            self.take_keys(ui, bench);
            self.take_dropped_file(&context, bench);
        }
        let panel = if self.is_hidden { Panel::None } else { bench.settings().panel };
        let gestures = self.viewport.show(ui, bench, panel, self.is_hidden);
        if has_input {
            self.gestures = gestures;
        }
        if !self.is_hidden {
            self.show_panels(&context, bench);
        }
        self.notices.show(&context, bench);
        self.show_dialog(&context, bench);
        if !context.input(|input| input.pointer.any_down()) && !context.egui_wants_keyboard_input() {
            bench.editor.end_gesture();
        }
    }

    /// They belong to an egui context that is gone.
    pub fn forget_textures(&mut self) {
        self.panels = Default::default();
    }

    fn show_panels(&mut self, context: &egui::Context, bench: &mut Workbench) {
        let (width, settings) = (context.content_rect().width(), bench.settings());
        floating(context, "panel", Align2::LEFT_TOP, |ui| {
            ui.set_width(PANEL_WIDTH);
            self.header(ui, bench);
            let panel = bench.settings().panel;
            if panel != Panel::None {
                ui.separator();
                side_panel(ui, panel, |ui| self.panels.show(ui, bench, panel, &mut self.viewport));
            }
        });
        // In a narrow window the two would overlap, and the controls matter more.
        let has_readout = width >= PANEL_WIDTH + READOUT_WIDTH + 100.0;
        if has_readout {
            floating(context, "readout", Align2::RIGHT_TOP, |ui| {
                ui.set_width(READOUT_WIDTH);
                side_panel(ui, "readout", |ui| readout::show(ui, bench));
            });
        }
        if settings.view.is_heat_map() || settings.freeze {
            floating(context, "legend", Align2::CENTER_BOTTOM, |ui| legend::show(ui, &settings));
        }
        if settings.draw_map && bench.renderer.scene().level().is_some() {
            floating_beside(context, "map", Align2::RIGHT_BOTTOM, has_readout.then_some(READOUT_WIDTH), |ui| {
                map::show(ui, bench)
            });
        }
        self.panels.show_beside_the_view(context, bench);
    }
}

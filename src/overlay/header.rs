//! The top of the main panel: the scene's name, what can be done with its file, and the tabs.

use super::Overlay;
use super::dialogs::{Departure, Dialog};
use super::widgets::{ACCENT, button, button_if, tab};
use crate::editor::Editor;
use crate::scene::Panel;
use crate::workbench::{Severity, Workbench};
use egui::{Align, Color32, Layout, RichText, Ui};

const TABS: [(Panel, &str, &str); 6] = [
    (Panel::Settings, "Settings", "Every setting, and the clock."),
    (Panel::Edit, "Edit", "Pick, move, add and change lights, decals, probes and objects."),
    (Panel::Query, "Query", "Watch a spatial structure answer a query, step by step."),
    (Panel::Pixel, "Pixel", "See what one pixel costs, and which lights it owes that to."),
    (Panel::Compare, "Compare", "Put two sets of settings side by side, or check the frame against brute force."),
    (Panel::Timings, "Timings", "Where the time and the memory go."),
];

impl Overlay {
    pub(super) fn header(&mut self, ui: &mut Ui, bench: &mut Workbench) {
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if button(ui, "Keys", "Lists the keys (F1).") {
                    self.dialog = Some(Dialog::Keys);
                }
                if bench.editor.has_unsaved_changes() {
                    ui.label(RichText::new("edited").color(ACCENT))
                        .on_hover_text("There are changes that are not saved.");
                }
                let title = RichText::new(bench.record().request.title()).heading().color(Color32::WHITE);
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(egui::Label::new(title).truncate()));
            });
        });
        ui.horizontal(|ui| {
            if button(
                ui,
                "Open",
                "Opens a model, a scene file or a built-in scene (Ctrl+O). A file can also be dropped on the window.",
            ) {
                self.dialog = Some(Dialog::Open { name: String::new() });
            }
            if button(
                ui,
                "Save",
                "Writes the scene file, with this view and these settings (Ctrl+S). A model is never written.",
            ) {
                self.save(bench, None);
            }
            if button_if(ui, bench.editor.can_undo(), "Undo", "Takes back the last edit (Ctrl+Z).") {
                bench.edit(Editor::undo);
            }
            if button_if(ui, bench.editor.can_redo(), "Redo", "Makes it again (Ctrl+Shift+Z).") {
                bench.edit(Editor::redo);
            }
            ui.menu_button("More", |ui| self.more(ui, bench))
                .response
                .on_hover_text("Save as, reload, screenshot and others.");
        });
        ui.horizontal(|ui| {
            (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (1.0, 5.0);
            for (panel, name, tooltip) in TABS {
                let is_open = bench.settings().panel == panel;
                if tab(ui, is_open, name, &format!("{tooltip}\nA second click folds the panel away.")) {
                    bench.change_settings(|settings| settings.panel = if is_open { Panel::None } else { panel });
                }
            }
        });
    }

    fn more(&mut self, ui: &mut Ui, bench: &mut Workbench) {
        if button(ui, "Save as", "Writes the scene file under another name (Ctrl+Shift+S).") {
            self.ask_where_to_save(bench, None);
        }
        if button(ui, "Reload", "Reads the scene's files again. That also happens by itself when they change.") {
            self.depart(bench, Departure::Reload);
        }
        if button(ui, "Screenshot", "Saves the picture at full scale and without the overlay (P).") {
            bench.screenshot();
        }
        if button(ui, "Copy as a command", "Copies the `froxel capture` command that gives this picture (C).") {
            copy_command(ui, bench);
        }
        if button(ui, "Quit", "Closes the window (Ctrl+Q).") {
            self.depart(bench, Departure::Quit);
        }
    }
}

pub fn copy_command(ui: &Ui, bench: &mut Workbench) {
    let command = bench.capture_command();
    ui.ctx().copy_text(command.clone());
    bench.say(Severity::Note, format!("Copied: {command}"));
    if bench.editor.has_unsaved_changes() {
        bench.say(Severity::Warning, "The command reads the file, which does not have your edits yet. Save first.");
    }
}

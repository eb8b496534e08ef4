//! The top of the main panel: the scene's name, what can be done with its file, and the tabs.

use super::dialogs::Dialogs;
use super::widgets::{ACCENT, button, button_if, tab};
use crate::scene::Panel;
use crate::workbench::{Departure, Edit, Request, Workbench};
use egui::{Align, Color32, Layout, RichText, Ui};

/// A panel, with its tab's name and tooltip.
type Tab = (Panel, &'static str, &'static str);

const MAIN_TABS: [Tab; 5] = [
    (Panel::Start, "Start", "Scenes to open, and the few settings that matter most."),
    (Panel::Cost, "Cost", "Which lights make this frame slow?"),
    (Panel::Pixel, "Pixel", "See what one pixel costs, and which lights it owes that to."),
    (Panel::Edit, "Edit", "Pick, move, add and change lights, objects, materials and the environment."),
    (Panel::Learn, "Learn", "Short lessons on how a frame is made."),
];
const FURTHER_TABS: [Tab; 4] = [
    (Panel::Settings, "Settings", "Every setting, and the clock."),
    (Panel::Query, "Query", "Watch a spatial structure answer a query, step by step."),
    (Panel::Compare, "Compare", "Put two sets of settings side by side, or check the frame against brute force."),
    (Panel::Timings, "Timings", "Where the time and the memory go."),
];

pub fn show(ui: &mut Ui, bench: &mut Workbench, dialogs: &mut Dialogs) {
    ui.horizontal(|ui| title(ui, bench, dialogs));
    ui.horizontal(|ui| buttons(ui, bench, dialogs));
    ui.horizontal(|ui| tabs(ui, bench, &MAIN_TABS, 15.0));
    ui.horizontal(|ui| tabs(ui, bench, &FURTHER_TABS, 11.5));
}

/// Laid out from the right, so that a long name is cut short and the button stays.
fn title(ui: &mut Ui, bench: &Workbench, dialogs: &mut Dialogs) {
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        if button(ui, "Keys", "Lists the keys (F1).") {
            dialogs.list_keys();
        }
        if bench.has_unsaved_changes() {
            ui.label(RichText::new("edited").color(ACCENT)).on_hover_text("There are changes that are not saved.");
        }
        let title = RichText::new(bench.record().request.title()).heading().color(Color32::WHITE);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(egui::Label::new(title).truncate()));
    });
}

fn buttons(ui: &mut Ui, bench: &mut Workbench, dialogs: &mut Dialogs) {
    let tooltip = "Opens a model, a scene file or a built-in scene (Ctrl+O). A file can also be dropped on the window.";
    if button(ui, "Open", tooltip) {
        dialogs.ask_what_to_open();
    }
    let tooltip = "Writes the scene file, with this view and these settings (Ctrl+S). A model is never written.";
    if button(ui, "Save", tooltip) {
        bench.request(Request::Save { then: None });
    }
    if button_if(ui, bench.editor.can_undo(), "Undo", "Takes back the last edit (Ctrl+Z).") {
        bench.edit(Edit::Undo);
    }
    if button_if(ui, bench.editor.can_redo(), "Redo", "Makes it again (Ctrl+Shift+Z).") {
        bench.edit(Edit::Redo);
    }
    let menu = ui.menu_button("More", |ui| more(ui, bench, dialogs));
    menu.response.on_hover_text("Save as, reload, screenshot, self-test and others.");
}

fn more(ui: &mut Ui, bench: &mut Workbench, dialogs: &mut Dialogs) {
    if button(ui, "Save as", "Writes the scene file under another name (Ctrl+Shift+S).") {
        dialogs.ask_where_to_save(&bench.suggested_path(), None);
    }
    if button(ui, "Reload", "Reads the scene's files again. That also happens by itself when they change.") {
        bench.request(Request::Depart(Departure::Reload));
    }
    if button(ui, "Screenshot", "Saves the picture at full scale and without the overlay (P).") {
        bench.request(Request::Screenshot);
    }
    if button(ui, "Copy as a command", "Copies the `froxel capture` command that gives this picture (C).") {
        bench.request(Request::CaptureCommand);
    }
    if button(ui, "Self-test", "Checks that this adapter draws right, as `froxel selftest` does.") {
        // Only a click of the pointer closes the menu by itself.
        ui.close();
        dialogs.show_selftest();
        if bench.tools.selftest.is_none() {
            bench.request(Request::RunSelftest);
        }
    }
    if button(ui, "Quit", "Closes the window (Ctrl+Q).") {
        bench.request(Request::Depart(Departure::Quit));
    }
}

fn tabs(ui: &mut Ui, bench: &mut Workbench, tabs: &[Tab], text_points: f32) {
    ui.spacing_mut().item_spacing.x = 4.0;
    ui.spacing_mut().button_padding.x = 8.0;
    for &(panel, name, tooltip) in tabs {
        let is_open = bench.settings().panel == panel;
        if tab(
            ui,
            is_open,
            RichText::new(name).size(text_points),
            &format!("{tooltip}\nA second click folds the panel away."),
        ) {
            bench.change_settings(|settings| settings.panel = if is_open { Panel::None } else { panel });
        }
    }
}

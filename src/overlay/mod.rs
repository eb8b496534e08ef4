//! The panels over the picture. They take egui's input and act on a workbench, and know nothing of windows.
//!
//! Nothing here touches a file. For that, and for every edit, the overlay queues a [`Request`] with the workbench,
//! and takes any [`Reply`] at the start of the next frame.

mod bottleneck;
mod controls;
mod dialogs;
mod gizmo;
mod header;
mod items;
mod key_list;
mod keys;
mod legend;
mod map;
mod notices;
mod painter;
mod panels;
mod readout;
mod screen;
mod selftest;
#[cfg(test)]
mod tests;
mod viewport;
mod widgets;

pub use painter::Painter;

use crate::editor::FileUse;
use crate::scene::Panel;
use crate::workbench::{
    Departure, Edit, Gestures, Message, Reply, Request, Rescue, SCENE_ENDINGS, Severity, Workbench,
};
use egui::{Align2, Context, Ui};
use keys::Shortcuts;
use std::path::{Path, PathBuf};
use widgets::{PANEL_WIDTH, READOUT_WIDTH, floating, floating_beside, side_panel};

#[derive(Default)]
pub struct Overlay {
    /// Input of the last frame that no panel took.
    pub gestures: Gestures,
    is_hidden: bool,
    notices: notices::Notices,
    dialogs: dialogs::Dialogs,
    viewport: viewport::Viewport,
    panels: panels::Panels,
}

impl Overlay {
    pub fn show(&mut self, ui: &mut Ui, bench: &mut Workbench) {
        let context = ui.ctx().clone();
        self.viewport.sync(bench);
        self.take_replies(&context, bench);
        // egui may lay a frame out twice; only the first pass has the input.
        let has_input = context.current_pass_index() == 0;
        if has_input {
            let Self { dialogs, viewport, is_hidden, .. } = self;
            Shortcuts { bench, dialogs, viewport, is_hidden }.take_presses(&context);
            open_dropped_file(&context, bench, dialogs);
        }
        let panel = if self.is_hidden { None } else { Some(bench.settings().panel) };
        let gestures = self.viewport.show(ui, bench, panel);
        if has_input {
            // Without this, the Q of Ctrl+Q would fly the camera behind the question about saving.
            self.gestures = if self.dialogs.is_open() { Gestures::default() } else { gestures };
        }
        bench.tools.meter.is_shown = false;
        if !self.is_hidden {
            self.show_panels(&context, bench);
        }
        self.notices.show(&context, bench);
        self.dialogs.show(&context, bench);
        if !context.input(|input| input.pointer.any_down()) && !context.egui_wants_keyboard_input() {
            bench.end_gesture();
        }
    }

    /// Asks what to do with the unsaved edits that earlier runs have left, if there are any.
    pub fn offer(&mut self, rescues: Vec<Rescue>) {
        self.dialogs.offer(rescues);
    }

    /// The messages that have been shown since the last call.
    pub fn take_messages(&mut self) -> Vec<Message> {
        self.notices.take_unprinted()
    }

    /// Drops the panels' textures, for when their egui context is gone.
    pub fn forget_textures(&mut self) {
        self.panels.forget_textures();
    }

    fn take_replies(&mut self, context: &Context, bench: &mut Workbench) {
        for reply in bench.take_replies() {
            match reply {
                Reply::AskAboutEdits(departure) => self.dialogs.ask_about_edits(departure),
                Reply::AskWhereToSave { suggestion, then } => self.dialogs.ask_where_to_save(&suggestion, then),
                Reply::PathIsTaken(path) => self.dialogs.note_taken_path(&path),
                Reply::Chosen { browse, path } => self.dialogs.accept_chosen_path(bench, &browse, path),
                Reply::CaptureCommand(command) => copy_command(context, bench, command),
            }
        }
    }

    fn show_panels(&mut self, context: &Context, bench: &mut Workbench) {
        let settings = bench.settings();
        floating(context, "panel", Align2::LEFT_TOP, |ui| {
            ui.set_width(PANEL_WIDTH);
            header::show(ui, bench, &mut self.dialogs);
            let panel = bench.settings().panel;
            if panel != Panel::None {
                ui.separator();
                side_panel(ui, panel, |ui| self.panels.show(ui, bench, panel, &mut self.viewport, &mut self.dialogs));
            }
        });
        self.panels.end_frame(bench);
        // In a narrow window the panel and the readout would overlap, and the panel matters more.
        let has_readout = context.content_rect().width() >= PANEL_WIDTH + READOUT_WIDTH + 100.0;
        if has_readout {
            bench.tools.meter.is_shown = true;
            floating(context, "readout", Align2::RIGHT_TOP, |ui| {
                ui.set_width(READOUT_WIDTH);
                side_panel(ui, "readout", |ui| readout::show(ui, bench));
            });
        }
        if legend::is_needed(&settings) {
            floating(context, "legend", Align2::CENTER_BOTTOM, |ui| {
                legend::show(ui, &settings);
                legend::freeze_buttons(ui, bench);
            });
        }
        if settings.draw_map && bench.renderer.scene().level().is_some() {
            let readout_width = if has_readout { Some(READOUT_WIDTH) } else { None };
            floating_beside(context, "map", Align2::RIGHT_BOTTOM, readout_width, |ui| map::show(ui, bench));
        }
        panels::show_beside_the_panel(context, bench);
    }
}

fn open_dropped_file(context: &Context, bench: &mut Workbench, dialogs: &mut dialogs::Dialogs) {
    let paths: Vec<PathBuf> =
        context.input(|input| input.raw.dropped_files.iter().map(|file| file.path().into()).collect());
    // A model is often dragged together with its buffers and textures.
    let Some(path) = paths.iter().find(|path| is_scene_or_model(path)).or(paths.first()).cloned() else { return };
    let asked_for = dialogs.take_file_use();
    match asked_for.or_else(|| uses_of_dropped_files(bench).into_iter().find(|purpose| purpose.takes(&path))) {
        Some(purpose) => bench.edit(Edit::UseFile { purpose, path }),
        None => bench.request(Request::Depart(Departure::Open(path))),
    }
}

/// A panorama lights the scene. While editing, a model is added to it, and the selected item takes what it has a key for.
fn uses_of_dropped_files(bench: &mut Workbench) -> Vec<FileUse> {
    let mut uses = vec![FileUse::Panorama];
    if bench.settings().panel == Panel::Edit {
        uses.push(FileUse::Model);
        if let Some(address) = bench.editor.selection.main() {
            uses.extend(
                bench.editor.file_slots(&bench.renderer, address).iter().map(|slot| FileUse::Key(address, slot.key)),
            );
        }
    }
    uses
}

fn is_scene_or_model(path: &Path) -> bool {
    path.extension().is_some_and(|ending| SCENE_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

fn copy_command(context: &Context, bench: &mut Workbench, command: String) {
    bench.say(Severity::Note, format!("Copied: {command}"));
    context.copy_text(command);
    if bench.has_unsaved_changes() {
        bench.say(Severity::Warning, "The command reads the file, which does not have your edits yet. Save first.");
    }
}

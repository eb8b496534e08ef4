//! Opening, saving, the question before edits are dropped, and the list of keys.

use super::Overlay;
use super::keys::KEYS;
use super::widgets::{ACCENT, button, button_if, heading, hint, text_field};
use crate::catalog;
use crate::workbench::Workbench;
use egui::{Context, Key, RichText, Ui};
use std::path::{Path, PathBuf};

/// Something that ends the work on the present scene.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Departure {
    Quit,
    Open(PathBuf),
    OpenModelScene(usize),
    Reload,
}

pub enum Dialog {
    Keys,
    Open { name: String },
    SaveAs { name: String, then: Option<Departure> },
    Unsaved(Departure),
}

/// File managers put quotes around a copied path.
fn typed_path(name: &str) -> PathBuf {
    name.trim().trim_matches('"').into()
}

/// Returns whether Enter was pressed.
fn path_field(ui: &mut Ui, name: &mut String, tooltip: &str) -> bool {
    let field = text_field(ui, name, "Path", tooltip);
    let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    if !is_entered && ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
    is_entered
}

fn system_dialog(bench: &Workbench) -> rfd::FileDialog {
    rfd::FileDialog::new()
        .set_directory(std::path::absolute(bench.editor.source().path()).unwrap_or_default().with_file_name(""))
}

impl Overlay {
    /// Asks first if there are edits that would be lost.
    pub fn depart(&mut self, bench: &mut Workbench, departure: Departure) {
        if bench.editor.has_unsaved_changes() {
            self.dialog = Some(Dialog::Unsaved(departure));
        } else {
            self.leave(bench, departure);
        }
    }

    pub(super) fn save(&mut self, bench: &mut Workbench, then: Option<Departure>) {
        let (is_on_disk, path) = (bench.editor.source().is_on_disk(), bench.editor.source().path().to_owned());
        if is_on_disk { self.save_to(bench, &path, then) } else { self.ask_where_to_save(bench, then) }
    }

    pub(super) fn ask_where_to_save(&mut self, bench: &Workbench, then: Option<Departure>) {
        self.dialog = Some(Dialog::SaveAs { name: bench.editor.source().path().display().to_string(), then });
    }

    pub(super) fn take_dropped_file(&mut self, context: &Context, bench: &mut Workbench) {
        // A model is often dragged together with its buffers and textures.
        let paths: Vec<PathBuf> =
            context.input(|input| input.raw.dropped_files.iter().map(|file| file.path().into()).collect());
        let opens = |path: &&PathBuf| {
            path.extension().is_some_and(|ending| {
                ["toml", "gltf", "glb", "obj"].iter().any(|known| ending.eq_ignore_ascii_case(known))
            })
        };
        if let Some(path) = paths.iter().find(opens).or(paths.first()) {
            self.depart(bench, Departure::Open(path.clone()));
        }
    }

    pub(super) fn show_dialog(&mut self, context: &Context, bench: &mut Workbench) {
        if let Some(number) = self.panels.wanted_model_scene.take() {
            self.depart(bench, Departure::OpenModelScene(number));
        }
        let Some(mut dialog) = self.dialog.take() else { return };
        let frame =
            egui::Frame::popup(&context.global_style()).inner_margin(12.0).fill(egui::Color32::from_rgb(22, 24, 29));
        let modal = egui::Modal::new(egui::Id::unique("dialog")).frame(frame).show(context, |ui| {
            ui.set_width(
                if matches!(dialog, Dialog::Keys) { 1010.0 } else { 400.0_f32 }
                    .min(context.content_rect().width() - 40.0),
            );
            match &mut dialog {
                Dialog::Keys => list_keys(ui),
                Dialog::Open { name } => self.ask_what_to_open(ui, bench, name),
                Dialog::SaveAs { name, then } => self.ask_for_a_name(ui, bench, name, then),
                Dialog::Unsaved(departure) => self.ask_about_edits(ui, bench, departure),
            }
        });
        if !modal.inner && !modal.should_close() {
            self.dialog.get_or_insert(dialog);
        }
    }

    fn leave(&mut self, bench: &mut Workbench, departure: Departure) {
        match departure {
            Departure::Quit => self.wants_to_quit = true,
            Departure::Open(name) => bench.open(name),
            Departure::OpenModelScene(number) => bench.open_model_scene(number),
            Departure::Reload => bench.reload(),
        }
    }

    fn save_to(&mut self, bench: &mut Workbench, path: &Path, then: Option<Departure>) {
        if bench.save(path) {
            then.into_iter().for_each(|departure| self.leave(bench, departure));
        }
    }

    /// This and the next two return whether the dialog is done.
    fn ask_what_to_open(&mut self, ui: &mut Ui, bench: &mut Workbench, name: &mut String) -> bool {
        ui.heading("Open");
        hint(ui, "A model (.gltf, .glb, .obj) or a scene file (.toml). You can also drop one on the window.");
        let mut chosen = path_field(ui, name, "The file to open.").then(|| typed_path(name));
        let mut is_cancelled = false;
        ui.horizontal(|ui| {
            if button_if(ui, !name.trim().is_empty(), "Open this file", "The present scene stays until it has loaded.")
            {
                chosen = Some(typed_path(name));
            }
            if button(ui, "Browse", "Shows the system's file chooser. On Linux that needs a desktop portal, or zenity.")
            {
                chosen =
                    system_dialog(bench).add_filter("Scenes and models", &["toml", "gltf", "glb", "obj"]).pick_file();
            }
            is_cancelled = button(ui, "Cancel", "Keeps the present scene (Escape).");
        });
        heading(ui, "Built in");
        ui.horizontal_wrapped(|ui| {
            let clicked =
                catalog::names().filter(|name| button(ui, name, &format!("Opens the built-in scene `{name}`."))).last();
            chosen = clicked.map(PathBuf::from).or(chosen.take());
        });
        chosen
            .filter(|path| !path.as_os_str().is_empty())
            .map(|path| self.depart(bench, Departure::Open(path)))
            .is_some()
            || is_cancelled
    }

    fn ask_for_a_name(
        &mut self,
        ui: &mut Ui,
        bench: &mut Workbench,
        name: &mut String,
        then: &Option<Departure>,
    ) -> bool {
        ui.heading("Save as");
        hint(ui, "The scene file names the model or built-in scene, and holds your changes to it.");
        let is_entered = path_field(ui, name, "The scene file to write.");
        let with_ending = |path: PathBuf| if path.extension().is_none() { path.with_extension("toml") } else { path };
        let (path, source) = (with_ending(typed_path(name)), bench.editor.source());
        let replaces = path.exists() && !(source.is_on_disk() && path == source.path());
        if replaces {
            ui.label(RichText::new("A file of this name exists.").color(ACCENT));
        }
        let (mut chosen, mut is_cancelled) = ((is_entered && !replaces).then(|| path.clone()), false);
        ui.horizontal(|ui| {
            if button_if(
                ui,
                !name.trim().is_empty(),
                if replaces { "Replace it" } else { "Save here" },
                "Writes the file.",
            ) {
                chosen = Some(path.clone());
            }
            if button(ui, "Browse", "Shows the system's file chooser. On Linux that needs a desktop portal, or zenity.")
            {
                let dialog = system_dialog(bench).set_file_name(path.file_name().unwrap_or_default().to_string_lossy());
                chosen = dialog.add_filter("Scene file", &["toml"]).save_file();
            }
            is_cancelled = button(ui, "Cancel", "Saves nothing (Escape).");
        });
        chosen.map(|path| self.save_to(bench, &path, then.clone())).is_some() || is_cancelled
    }

    fn ask_about_edits(&mut self, ui: &mut Ui, bench: &mut Workbench, departure: &Departure) -> bool {
        ui.heading("Unsaved changes");
        ui.label(format!("{} has edits that are not saved.", bench.record().request.title()));
        let answer = ui.horizontal(|ui| {
            let saves = button(ui, "Save them", "Saves, and then goes on.");
            let drops = button(ui, "Drop them", "Goes on without saving.");
            if saves {
                self.save(bench, Some(departure.clone()));
            } else if drops {
                self.leave(bench, departure.clone());
            }
            button(ui, "Cancel", "Stays with this scene (Escape).") || saves || drops
        });
        answer.inner
    }
}

fn list_keys(ui: &mut Ui) -> bool {
    ui.heading("Keys");
    let list = |ui: &mut Ui, (group, keys): (&str, &[(&'static str, &str)])| {
        heading(ui, group);
        egui::Grid::new(group).min_row_height(14.0).spacing([12.0, 3.0]).show(ui, |ui| {
            for &(key, effect) in keys {
                ui.label(RichText::new(key).color(ACCENT));
                ui.label(effect);
                ui.end_row();
            }
        });
    };
    egui::ScrollArea::vertical().max_height(ui.ctx().content_rect().height() - 120.0).show(ui, |ui| {
        if ui.available_width() < 1000.0 {
            return KEYS.into_iter().for_each(|group| list(ui, group));
        }
        ui.columns(KEYS.len(), |columns| columns.iter_mut().zip(KEYS).for_each(|(ui, group)| list(ui, group)));
    });
    hint(ui, "On macOS, Command stands for Ctrl.");
    button(ui, "Close", "Closes this list (Escape).")
}

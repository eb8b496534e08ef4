//! Choosing and saving files, the questions about unsaved edits, the list of keys, and the self-test.

use super::widgets::{ACCENT, button, button_if, heading, hint, text_field};
use super::{key_list, selftest};
use crate::editor::FileUse;
use crate::workbench::{Browse, Departure, Edit, Request, Rescue, Workbench};
use crate::{catalog, import};
use egui::{Context, Key, RichText, Ui};
use std::path::{Path, PathBuf};

const WIDTH: f32 = 400.0;
const BROWSE_TOOLTIP: &str = "Shows the system's file chooser. On Linux that needs a desktop portal, or zenity.";

/// One dialog at most is open. Its buttons queue requests with the workbench, and close it with [`Ui::close`].
#[derive(Default)]
pub struct Dialogs {
    open: Option<Dialog>,
}

enum Dialog {
    Keys,
    Selftest,
    Open { name: String },
    UseFile { purpose: FileUse, name: String },
    SaveAs(SaveAs),
    Unsaved(Departure),
    Rescues(Vec<Rescue>),
}

struct SaveAs {
    name: String,
    /// What to do once the scene is saved.
    then: Option<Departure>,
    /// The last path that the workbench was asked to test.
    tested_path: PathBuf,
    /// Whether the workbench has answered that another file has `tested_path`.
    is_taken: bool,
}

impl Dialogs {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn is_listing_keys(&self) -> bool {
        matches!(self.open, Some(Dialog::Keys))
    }

    pub fn close(&mut self) {
        self.open = None;
    }

    pub fn list_keys(&mut self) {
        self.open = Some(Dialog::Keys);
    }

    pub fn show_selftest(&mut self) {
        self.open = Some(Dialog::Selftest);
    }

    pub fn ask_what_to_open(&mut self) {
        self.open = Some(Dialog::Open { name: String::new() });
    }

    pub fn ask_for_file(&mut self, purpose: FileUse) {
        self.open = Some(Dialog::UseFile { purpose, name: String::new() });
    }

    /// If a file is being asked for, it closes that dialog and returns what the file is for.
    pub fn take_file_use(&mut self) -> Option<FileUse> {
        let Some(Dialog::UseFile { purpose, .. }) = self.open else { return None };
        self.open = None;
        Some(purpose)
    }

    pub fn offer(&mut self, rescues: Vec<Rescue>) {
        if !rescues.is_empty() {
            self.open = Some(Dialog::Rescues(rescues));
        }
    }

    pub fn ask_where_to_save(&mut self, suggestion: &Path, then: Option<Departure>) {
        let name = suggestion.display().to_string();
        self.open = Some(Dialog::SaveAs(SaveAs { name, then, tested_path: PathBuf::new(), is_taken: false }));
    }

    pub fn ask_about_edits(&mut self, departure: Departure) {
        self.open = Some(Dialog::Unsaved(departure));
    }

    pub fn note_taken_path(&mut self, path: &Path) {
        if let Some(Dialog::SaveAs(dialog)) = &mut self.open
            && dialog.tested_path == path
        {
            dialog.is_taken = true;
        }
    }

    /// Does what the system's file chooser was shown for. The dialog with its Browse button may have gone meanwhile.
    pub fn accept_chosen_path(&mut self, bench: &mut Workbench, browse: &Browse, path: PathBuf) {
        let dialog = self.open.take();
        match browse {
            Browse::Open => bench.request(Request::Depart(Departure::Open(path))),
            &Browse::Use(purpose) => bench.edit(Edit::UseFile { purpose, path }),
            Browse::Save { .. } => {
                let then = if let Some(Dialog::SaveAs(dialog)) = dialog { dialog.then } else { None };
                // The chooser has asked about replacing the file that was picked, but not one with an added ending.
                let may_replace = path.extension().is_some();
                bench.request(Request::SaveAs { path: with_scene_ending(path), may_replace, then });
            }
        }
    }

    pub fn show(&mut self, context: &Context, bench: &mut Workbench) {
        let Some(dialog) = &mut self.open else { return };
        let frame =
            egui::Frame::popup(&context.global_style()).inner_margin(12.0).fill(egui::Color32::from_rgb(22, 24, 29));
        let width = match dialog {
            Dialog::Keys => key_list::COLUMNS_WIDTH + 10.0,
            Dialog::Selftest => selftest::WIDTH,
            _ => WIDTH,
        };
        let room = (context.content_rect().width() - 40.0).max(0.0);
        let modal = egui::Modal::new(egui::Id::unique("dialog")).frame(frame).show(context, |ui| {
            ui.set_width(width.min(room));
            match dialog {
                Dialog::Keys => {
                    key_list::show(ui);
                    close_button(ui, "Close", "Closes this list (Escape).");
                }
                Dialog::Selftest => selftest::show(ui, bench),
                Dialog::Open { name } => show_open(ui, bench, name),
                Dialog::UseFile { purpose, name } => show_use_file(ui, bench, *purpose, name),
                Dialog::Rescues(rescues) => show_rescues(ui, bench, rescues),
                Dialog::SaveAs(dialog) => dialog.show(ui, bench),
                Dialog::Unsaved(departure) => show_unsaved(ui, bench, departure),
            }
        });
        if modal.should_close() {
            self.close();
        }
    }
}

fn show_open(ui: &mut Ui, bench: &mut Workbench, name: &mut String) {
    ui.heading("Open");
    hint(ui, "A model (.gltf, .glb, .obj) or a scene file (.toml). You can also drop one on the window.");
    let question = PathQuestion {
        tooltip: "The file to open.",
        accept: ["Open this file", "The present scene stays until it has loaded."],
        browse: Browse::Open,
    };
    if let Some(path) = question.ask(ui, bench, name) {
        bench.request(Request::Depart(Departure::Open(path)));
    }
    heading(ui, "Short scenes");
    ui.horizontal_wrapped(|ui| {
        for lesson in import::lessons() {
            built_in_button(ui, bench, lesson.name, lesson.summary);
        }
    });
    heading(ui, "Built in");
    ui.horizontal_wrapped(|ui| {
        for name in catalog::names() {
            built_in_button(ui, bench, name, &format!("Opens the built-in scene `{name}`."));
        }
    });
}

fn show_use_file(ui: &mut Ui, bench: &mut Workbench, purpose: FileUse, name: &mut String) {
    let (noun, endings) = purpose.kind();
    ui.heading(format!("Choose {noun}"));
    hint(ui, format!("A file that ends in .{}. You can also drop one on the window.", endings.join(", .")));
    let question = PathQuestion {
        tooltip: "The file to use. The scene file will name it, so it must stay where it is.",
        accept: ["Use this file", "Undo takes it back."],
        browse: Browse::Use(purpose),
    };
    if let Some(path) = question.ask(ui, bench, name) {
        bench.edit(Edit::UseFile { purpose, path });
    }
}

/// A field for the path of a file to read, with its three buttons.
struct PathQuestion {
    tooltip: &'static str,
    /// The first button's text, and its tooltip.
    accept: [&'static str; 2],
    browse: Browse,
}

impl PathQuestion {
    /// Returns the path once it is accepted, and closes the dialog then.
    fn ask(self, ui: &mut Ui, bench: &mut Workbench, name: &mut String) -> Option<PathBuf> {
        let is_entered = path_field(ui, name, self.tooltip);
        let path = typed_path(name);
        let has_path = !path.as_os_str().is_empty();
        let buttons = ui.horizontal(|ui| {
            let [text, tooltip] = self.accept;
            let is_clicked = button_if(ui, has_path, text, tooltip);
            browse_button(ui, bench, self.browse);
            close_button(ui, "Cancel", "Changes nothing (Escape).");
            is_clicked
        });
        let is_accepted = has_path && (is_entered || buttons.inner);
        if is_accepted {
            ui.close();
        }
        is_accepted.then_some(path)
    }
}

fn show_rescues(ui: &mut Ui, bench: &mut Workbench, rescues: &mut Vec<Rescue>) {
    ui.heading("Edits from an earlier run");
    hint(ui, "Froxel had to end before these were saved.");
    let mut discarded = None;
    egui::ScrollArea::vertical().max_height(0.6 * ui.ctx().content_rect().height()).show(ui, |ui| {
        for (index, rescue) in rescues.iter().enumerate() {
            ui.add(egui::Label::new(rescue.original.display().to_string()).wrap());
            ui.horizontal(|ui| {
                if button(
                    ui,
                    "Go on with them",
                    &format!("Opens {}. Save then suggests the path above.", rescue.file.display()),
                ) {
                    bench.request(Request::Depart(Departure::OpenRescue(rescue.file.clone())));
                    ui.close();
                }
                if button(ui, "Discard them", "Deletes them for good.") {
                    discarded = Some(index);
                }
            });
        }
    });
    if let Some(index) = discarded {
        bench.request(Request::DiscardRescue(rescues.remove(index)));
    }
    if rescues.is_empty() {
        ui.close();
    }
    ui.separator();
    close_button(ui, "Not now", "Keeps them, and asks again at the next start (Escape).");
}

fn built_in_button(ui: &mut Ui, bench: &mut Workbench, name: &str, tooltip: &str) {
    if button(ui, name, tooltip) {
        bench.request(Request::Depart(Departure::Open(name.into())));
        ui.close();
    }
}

impl SaveAs {
    fn show(&mut self, ui: &mut Ui, bench: &mut Workbench) {
        ui.heading("Save as");
        hint(ui, "The scene file names the model or built-in scene, and holds your changes to it.");
        let is_entered = path_field(ui, &mut self.name, "The scene file to write.");
        let path = with_scene_ending(typed_path(&self.name));
        let has_path = !path.as_os_str().is_empty();
        if path != self.tested_path {
            self.tested_path = path.clone();
            self.is_taken = false;
            bench.request(Request::TestPath(path.clone()));
        }
        if self.is_taken {
            ui.label(RichText::new("A file of this name exists.").color(ACCENT));
        }
        ui.horizontal(|ui| {
            let text = if self.is_taken { "Replace it" } else { "Save here" };
            let is_clicked = button_if(ui, has_path, text, "Writes the file.");
            // Replacing a file takes a click. Enter is too easily pressed.
            if is_clicked || (is_entered && has_path && !self.is_taken) {
                let then = self.then.clone();
                bench.request(Request::SaveAs { path: path.clone(), may_replace: self.is_taken, then });
                ui.close();
            }
            browse_button(ui, bench, Browse::Save { suggestion: path });
            close_button(ui, "Cancel", "Saves nothing (Escape).");
        });
    }
}

fn show_unsaved(ui: &mut Ui, bench: &mut Workbench, departure: &Departure) {
    ui.heading("Unsaved changes");
    ui.label(format!("{} has edits that are not saved.", bench.record().request.title()));
    ui.horizontal(|ui| {
        if button(ui, "Save them", "Saves, and then goes on.") {
            bench.request(Request::Save { then: Some(departure.clone()) });
            ui.close();
        }
        if button(ui, "Drop them", "Goes on without saving.") {
            bench.request(Request::DepartWithoutSaving(departure.clone()));
            ui.close();
        }
        close_button(ui, "Cancel", "Stays with this scene (Escape).");
    });
}

fn browse_button(ui: &mut Ui, bench: &mut Workbench, browse: Browse) {
    if button_if(ui, !bench.is_browsing(), "Browse", BROWSE_TOOLTIP) {
        bench.request(Request::Browse(browse));
    }
}

fn close_button(ui: &mut Ui, text: &str, tooltip: &str) {
    if button(ui, text, tooltip) {
        ui.close();
    }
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

/// File managers put quotes around a copied path.
fn typed_path(name: &str) -> PathBuf {
    name.trim().trim_matches('"').into()
}

fn with_scene_ending(path: PathBuf) -> PathBuf {
    if path.extension().is_none() { path.with_extension("toml") } else { path }
}

//! The keys, and the list of them.

use super::Overlay;
use super::dialogs::{Departure, Dialog};
use super::gizmo::Mode;
use super::header::copy_command;
use crate::editor::{Editor, NewItem};
use crate::scene::Panel;
use crate::workbench::Workbench;
use egui::{Key, Modifiers, Ui};

pub const KEYS: [(&str, &[(&str, &str)]); 3] = [
    (
        "Camera",
        &[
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
    ),
    (
        "Edit",
        &[
            ("Click", "pick, or inspect a pixel"),
            ("1, 2, 3", "move, turn, scale"),
            ("Ctrl while dragging", "snap"),
            ("L", "throw a light at the cursor"),
            ("K", "stamp a decal at the cursor"),
            ("Ctrl+D", "duplicate"),
            ("Delete", "delete"),
            ("Escape", "select nothing"),
            ("Ctrl+Z, Ctrl+Shift+Z", "undo, redo"),
        ],
    ),
    (
        "Window",
        &[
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
    ),
];

impl Overlay {
    pub(super) fn take_keys(&mut self, ui: &Ui, bench: &mut Workbench) {
        let presses: Vec<(Key, Modifiers)> = ui.input(|input| {
            let press = |event: &egui::Event| match *event {
                egui::Event::Key { key, modifiers, pressed: true, repeat: false, .. } => Some((key, modifiers)),
                _ => None,
            };
            input.events.iter().filter_map(press).collect()
        });
        let is_typing = ui.ctx().egui_wants_keyboard_input();
        for (key, modifiers) in presses {
            match key {
                Key::F1 | Key::Questionmark if matches!(self.dialog, Some(Dialog::Keys)) => self.dialog = None,
                _ if self.dialog.is_some() => {}
                Key::Q if modifiers.command => self.depart(bench, Departure::Quit),
                Key::O if modifiers.command => self.dialog = Some(Dialog::Open { name: String::new() }),
                Key::S if modifiers.command && modifiers.shift => self.ask_where_to_save(bench, None),
                Key::S if modifiers.command => self.save(bench, None),
                _ if is_typing => {}
                Key::Z if modifiers.command && !modifiers.shift => bench.edit(Editor::undo),
                Key::Z | Key::Y if modifiers.command => bench.edit(Editor::redo),
                Key::D if modifiers.command => bench.edit(Editor::duplicate),
                _ if modifiers.command => {}
                _ => self.take_plain_key(ui, bench, key),
            }
        }
    }

    fn take_plain_key(&mut self, ui: &Ui, bench: &mut Workbench, key: Key) {
        let is_editing = bench.settings().panel == Panel::Edit && !self.is_hidden;
        match key {
            Key::F1 | Key::Questionmark => self.dialog = Some(Dialog::Keys),
            Key::H => self.is_hidden ^= true,
            Key::Space => bench.change_settings(|settings| settings.pause ^= true),
            Key::F => bench.change_settings(|settings| settings.freeze ^= true),
            Key::O => bench
                .change_settings(|settings| (settings.orbit_camera, settings.walk) = (!settings.orbit_camera, false)),
            Key::V => bench.change_settings(|settings| settings.walk ^= true),
            Key::R => bench.reset_camera(),
            Key::I => bench.go_inside(),
            Key::G => self.viewport.go_to_selection(bench),
            Key::P | Key::F12 => bench.screenshot(),
            Key::C => copy_command(ui, bench),
            Key::L => self.viewport.add(bench, NewItem::PointLight, ui.ctx().pointer_latest_pos()),
            Key::K => self.viewport.add(bench, NewItem::Decal, ui.ctx().pointer_latest_pos()),
            Key::Num1 => self.viewport.mode = Mode::Move,
            Key::Num2 => self.viewport.mode = Mode::Turn,
            Key::Num3 => self.viewport.mode = Mode::Scale,
            Key::Delete | Key::Backspace if is_editing => bench.edit(Editor::delete),
            Key::Escape => self.viewport.select(bench, None),
            _ => {}
        }
    }
}

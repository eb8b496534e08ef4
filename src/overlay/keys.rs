//! What each key does. `key_list.rs` tells the user the same.

use super::dialogs::Dialogs;
use super::gizmo::Mode;
use super::viewport::Viewport;
use crate::editor::NewItem;
use crate::scene::Panel;
use crate::workbench::{Departure, Edit, Request, Workbench};
use egui::{Context, Key, Modifiers};

/// Everything that a key can act on.
pub struct Shortcuts<'a> {
    pub bench: &'a mut Workbench,
    pub dialogs: &'a mut Dialogs,
    pub viewport: &'a mut Viewport,
    pub is_hidden: &'a mut bool,
}

impl Shortcuts<'_> {
    /// Acts on the keys that went down since the last frame.
    pub fn take_presses(&mut self, context: &Context) {
        for event in context.input(|input| input.events.clone()) {
            if let egui::Event::Key { key, modifiers, pressed: true, repeat: false, .. } = event {
                self.press(context, key, modifiers);
            }
        }
    }

    fn press(&mut self, context: &Context, key: Key, modifiers: Modifiers) {
        let is_typing = context.egui_wants_keyboard_input();
        match key {
            Key::F1 | Key::Questionmark if self.dialogs.is_listing_keys() => self.dialogs.close(),
            _ if self.dialogs.is_open() => {}
            Key::Q if modifiers.command => self.bench.request(Request::Depart(Departure::Quit)),
            Key::O if modifiers.command => self.dialogs.ask_what_to_open(),
            Key::S if modifiers.command && modifiers.shift => {
                self.dialogs.ask_where_to_save(&self.bench.suggested_path(), None);
            }
            Key::S if modifiers.command => self.bench.request(Request::Save { then: None }),
            // A text field needs all of the keys below for itself.
            _ if is_typing => {}
            Key::Z if modifiers.command && !modifiers.shift => self.bench.edit(Edit::Undo),
            Key::Z | Key::Y if modifiers.command => self.bench.edit(Edit::Redo),
            Key::D if modifiers.command => self.bench.edit(Edit::Duplicate),
            _ if modifiers.command => {}
            _ => self.press_plain_key(context, key),
        }
    }

    fn press_plain_key(&mut self, context: &Context, key: Key) {
        let Self { bench, dialogs, viewport, is_hidden } = self;
        let is_editing = bench.settings().panel == Panel::Edit && !**is_hidden;
        match key {
            Key::F1 | Key::Questionmark => dialogs.list_keys(),
            Key::H => **is_hidden = !**is_hidden,
            Key::Space => bench.change_settings(|settings| settings.pause = !settings.pause),
            Key::F => bench.change_settings(|settings| settings.freeze = !settings.freeze),
            Key::O => bench.change_settings(|settings| {
                settings.orbit_camera = !settings.orbit_camera;
                settings.walk = false;
            }),
            Key::V => bench.change_settings(|settings| settings.walk = !settings.walk),
            Key::R => bench.reset_camera(),
            Key::I => bench.go_inside(),
            Key::G => viewport.selection.go_to(bench),
            Key::P | Key::F12 => bench.request(Request::Screenshot),
            Key::C => bench.request(Request::CaptureCommand),
            Key::L => viewport.add(bench, NewItem::PointLight, context.pointer_latest_pos()),
            Key::K => viewport.add(bench, NewItem::Decal, context.pointer_latest_pos()),
            Key::Num1 => viewport.mode = Mode::Move,
            Key::Num2 => viewport.mode = Mode::Turn,
            Key::Num3 => viewport.mode = Mode::Scale,
            Key::Delete | Key::Backspace if is_editing => bench.edit(Edit::Delete),
            Key::Escape => viewport.selection.clear(bench),
            _ => {}
        }
    }
}

//! The scene editor.

use super::item_list::ItemList;
use super::selected::SelectedItem;
use super::whole_scene;
use crate::editor::{FileUse, NewItem};
use crate::import::ItemKind;
use crate::overlay::dialogs::Dialogs;
use crate::overlay::gizmo::Mode;
use crate::overlay::items::Item;
use crate::overlay::viewport::Viewport;
use crate::overlay::widgets::{button, heading, hint, tab};
use crate::workbench::{Edit, Workbench};
use egui::Ui;

/// In points: what the header, the list's controls and a hint take of the window's height, and what an item's values do.
const ROOM_AROUND_LIST: f32 = 290.0;
const ROOM_FOR_VALUES: f32 = 290.0;
const MIN_LIST_HEIGHT: f32 = 76.0;

/// The rows of this table and of `MODES` end with a name and a tooltip.
const NEW_ITEMS: [(NewItem, &str, &str); 11] = [
    (NewItem::PointLight, "Point light", "Shines every way. L throws one where the cursor points."),
    (NewItem::SpotLight, "Spot light", "Shines at the surface in the middle of the picture."),
    (NewItem::Sun, "Directional light", "Shines everywhere in parallel, with shadows."),
    (NewItem::Decal, "Decal", "Marks the surface in the middle of the picture. K stamps one where the cursor points."),
    (NewItem::Probe, "Probe", "Gives reflections to what is in its box."),
    (NewItem::Shape("box"), "Box", "Stands on the surface in the middle of the picture."),
    (NewItem::Shape("sphere"), "Sphere", "Lies on the surface in the middle of the picture."),
    (NewItem::Shape("cylinder"), "Cylinder", "Stands on the surface in the middle of the picture."),
    (NewItem::Shape("plane"), "Plane", "A level square with two sides."),
    (
        NewItem::Brush { operation: "add" },
        "Block of the level",
        "A brush that adds a wall, which hides what is behind it.",
    ),
    (NewItem::Brush { operation: "carve" }, "Cut in the level", "A brush that cuts a door or a room out of the walls."),
];
const MODES: [(Mode, &str, &str); 3] = [
    (Mode::Move, "Move", "Drag an arm to move along it, or the middle to move across the picture (1)."),
    (Mode::Turn, "Turn", "Drag a ring to turn about its axis (2)."),
    (Mode::Scale, "Scale", "Drag an arm to stretch, or the middle to scale evenly. A light's range scales (3)."),
];

#[derive(Default)]
pub struct EditPanel {
    /// If not, it shows the items.
    shows_scene: bool,
    items: ItemList,
    pub(super) selected: SelectedItem,
}

impl EditPanel {
    pub fn show(&mut self, ui: &mut Ui, bench: &mut Workbench, viewport: &mut Viewport, dialogs: &mut Dialogs) {
        ui.horizontal(|ui| {
            self.shows_scene &=
                !tab(ui, !self.shows_scene, "Items", "Lights, decals, probes, objects, materials and brushes.");
            self.shows_scene |=
                tab(ui, self.shows_scene, "Scene", "The environment, the lens, the picture and the tour.");
            ui.separator();
            let menu = ui.menu_button("Add", |ui| self.shows_scene &= !add_menu(ui, bench, viewport, dialogs));
            menu.response.on_hover_text("Adds an item in the middle of the picture.");
            for (mode, name, tooltip) in MODES {
                if tab(ui, viewport.mode == mode, name, tooltip) {
                    viewport.mode = mode;
                }
            }
        });
        let selected = bench.editor.selection.main();
        if self.shows_scene {
            return whole_scene::show(ui, bench, dialogs);
        }
        // With nothing selected, the list has all the room that is left.
        let room = ui.ctx().content_rect().height() - ROOM_AROUND_LIST;
        let height = if selected.is_some() { room - ROOM_FOR_VALUES } else { room };
        self.items.show(ui, bench, &mut viewport.selection, height.max(MIN_LIST_HEIGHT));
        ui.separator();
        match (selected, viewport.selection.derived()) {
            (Some(address), _) => self.selected.show(ui, bench, viewport, dialogs, address),
            (None, Some(item)) => derived(ui, bench, item),
            (None, None) => hint(
                ui,
                "Click an object or a mark in the picture, or a row. With Ctrl, several are selected. \
                 Dots are lights, squares decals and rings probes.",
            ),
        }
    }
}

/// Returns whether anything was chosen.
fn add_menu(ui: &mut Ui, bench: &mut Workbench, viewport: &mut Viewport, dialogs: &mut Dialogs) -> bool {
    let mut has_chosen = false;
    for (item, name, tooltip) in NEW_ITEMS {
        if button(ui, name, tooltip) {
            viewport.add(bench, item, None);
            has_chosen = true;
        }
    }
    if button(ui, "Model…", "Places a glTF or OBJ file. It can also be dropped on the window while this panel is open.")
    {
        dialogs.ask_for_file(FileUse::Model);
        has_chosen = true;
    }
    has_chosen
}

/// An item that no file states has no values to edit.
fn derived(ui: &mut Ui, bench: &mut Workbench, item: Item) {
    let Item { kind, index } = item;
    heading(ui, &item.label(bench));
    if kind == ItemKind::Object && bench.renderer.scene().is_level_object(index) {
        return hint(ui, "Walls are compiled from brushes. Click one in the picture to select its brush.");
    }
    hint(ui, format!("The setting scatter.{}s made this one, so no file states it.", kind.key()));
    let text = format!("Make the scattered {}s editable", kind.key());
    if button(ui, &text, "Writes each of them into the scene file, and scatters no more.") {
        bench.edit(Edit::KeepScattered { kind, index });
    }
}

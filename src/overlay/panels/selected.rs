//! The selected item: its name, what can be done with it, and its values.

use super::properties;
use crate::editor::{FileUse, Layout};
use crate::import::{Address, ItemKind};
use crate::overlay::dialogs::Dialogs;
use crate::overlay::items::{Item, label_of, name_of};
use crate::overlay::viewport::Viewport;
use crate::overlay::widgets::{FileChoice, button, button_if, coordinate, drags, file_choice, hint, row};
use crate::workbench::{Edit, Workbench};
use egui::{CollapsingHeader, Color32, DragValue, RichText, Ui};
use glam::{UVec3, Vec3};

pub struct SelectedItem {
    typed_name: Option<TypedName>,
    layout: Layout,
}

/// What has been typed into the name's field so far.
struct TypedName {
    text: String,
    address: Address,
    /// In any other version of the scene, the address may be another item's.
    scene_version: (u64, u64),
    /// In the frame that is being drawn.
    was_shown: bool,
}

impl TypedName {
    fn apply(self, bench: &mut Workbench) {
        if self.scene_version == scene_version(bench) && self.text != name_of(bench, self.address).unwrap_or_default() {
            bench.edit(Edit::Rename { address: self.address, name: self.text });
        }
    }
}

fn scene_version(bench: &Workbench) -> (u64, u64) {
    (bench.scene_count, bench.editor.revision())
}

impl Default for SelectedItem {
    fn default() -> Self {
        Self { typed_name: None, layout: Layout { counts: UVec3::new(3, 1, 1), spacing_metres: Vec3::splat(2.0) } }
    }
}

impl SelectedItem {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        bench: &mut Workbench,
        viewport: &Viewport,
        dialogs: &mut Dialogs,
        address: Address,
    ) {
        let first = bench.editor.source().items_at(address).first().map(|&index| Item { kind: address.kind(), index });
        let mut title = label_of(bench, address, first);
        if let others @ 1.. = bench.editor.selection.all().len().saturating_sub(1) {
            title += &format!(", and {others} more");
        }
        ui.add(egui::Label::new(RichText::new(title).color(Color32::WHITE)).truncate());
        let is_copyable =
            !matches!(address, Address::Mesh { .. } | Address::Material { .. } | Address::BaseBrush { .. });
        ui.horizontal_wrapped(|ui| {
            if button(ui, "Go to", "Brings the camera to it (G).") {
                viewport.selection.go_to(bench);
            }
            if is_copyable && button(ui, "Duplicate", "Makes a copy in the same place, and selects that (Ctrl+D).") {
                bench.edit(Edit::Duplicate);
            }
            if !matches!(address, Address::Material { .. })
                && button(ui, "Delete", "Takes it out of the scene (Delete).")
            {
                bench.edit(Edit::Delete);
            }
            relatives(ui, bench, address);
        });
        self.name(ui, bench, address);
        properties::show(ui, bench, address);
        files(ui, bench, dialogs, address);
        if is_copyable {
            let copies = CollapsingHeader::new("Lay out copies").show_unindented(ui, |ui| self.layout(ui, bench));
            copies.header_response.on_hover_text("Repeats the selection along a line, or in a grid.");
        }
    }

    /// Call it after each frame's panels. A click that takes the field away also ends the typing, as Enter does.
    pub fn finish_abandoned_typing(&mut self, bench: &mut Workbench) {
        if let Some(typed) = self.typed_name.take_if(|typed| !std::mem::take(&mut typed.was_shown)) {
            typed.apply(bench);
        }
    }

    fn name(&mut self, ui: &mut Ui, bench: &mut Workbench, address: Address) {
        if let Some(for_another) = self.typed_name.take_if(|typed| typed.address != address) {
            for_another.apply(bench);
        }
        let old_name = name_of(bench, address).unwrap_or_default().to_owned();
        let mut text = self.typed_name.take().map_or(old_name, |typed| typed.text);
        row(ui, "name".into(), "What the lists call it. Enter takes the new name.", |ui| {
            let field = ui.add(egui::TextEdit::singleline(&mut text).desired_width(f32::INFINITY));
            let typed = TypedName { text, address, scene_version: scene_version(bench), was_shown: true };
            if field.has_focus() {
                self.typed_name = Some(typed);
            } else if field.lost_focus() {
                typed.apply(bench);
            }
            field
        });
    }

    fn layout(&mut self, ui: &mut Ui, bench: &mut Workbench) {
        let Layout { counts, spacing_metres } = &mut self.layout;
        row(ui, "how many".into(), "Along X, Y and Z, counting the item itself.", |ui| {
            drags(ui, counts.as_mut(), |count| DragValue::new(count).range(1..=1000).speed(0.05))
        });
        row(ui, "spacing (m)".into(), "From one to the next, along X, Y and Z. It may be negative.", |ui| {
            drags(ui, spacing_metres.as_mut(), |metres| coordinate(metres, 0.02))
        });
        let count = self.layout.copy_count().saturating_mul(bench.editor.selection.all().len() as u64);
        if button_if(
            ui,
            count > 0,
            &format!("Make {count} copies"),
            "Adds them all in one step, which Undo takes back.",
        ) {
            bench.edit(Edit::LayOutCopies(self.layout));
        }
    }
}

/// Buttons that select what a part belongs to, and what it is made of.
fn relatives(ui: &mut Ui, bench: &mut Workbench, address: Address) {
    let owner = address.owner();
    let Some(outline) = bench.editor.source().outline_of(owner) else { return };
    let (parent, material) = match address {
        Address::Mesh { node, number, .. } => (Some(node), outline.material_of(node, number)),
        Address::Part { kind: ItemKind::Object, number, .. } => {
            let node = outline.nodes.get(&number);
            (
                node.and_then(|node| node.parent),
                node.filter(|node| node.materials.len() == 1).and_then(|node| node.materials[0]),
            )
        }
        _ => (None, None),
    };
    if let Some(number) = material
        && button(ui, "Material", "Selects its material, to change everything that is made of it.")
    {
        bench.select(Some(Address::Material { owner, number }));
    }
    if let Some(node) = parent
        && button(ui, "Parent", "Selects the node that it belongs to.")
    {
        bench.select(Some(Address::of_node(owner, node)));
    }
    if let Some(index) = owner
        && button(ui, "Whole model", "Selects the model that it is a part of.")
    {
        bench.select(Some(Address::Table { kind: ItemKind::Object, index }));
    }
}

fn files(ui: &mut Ui, bench: &mut Workbench, dialogs: &mut Dialogs, address: Address) {
    for slot in bench.editor.file_slots(&bench.renderer, address) {
        let purpose = FileUse::Key(address, slot.key);
        let unset = if address.needs_override() { "its own" } else { "none" };
        let tooltip = format!("Names {}.\n\n`{}` in the scene file.", purpose.kind().0, slot.key);
        let edit = |word| Edit::SetWord { address, key: slot.key, word };
        match file_choice(ui, &slot.key.replace('_', " "), &tooltip, slot.name.as_deref(), unset, &slot.built_in) {
            Some(FileChoice::Unset) => bench.edit(edit(None)),
            Some(FileChoice::BuiltIn(word)) => bench.edit(edit(Some(word))),
            Some(FileChoice::File) => dialogs.ask_for_file(purpose),
            None => {}
        }
    }
    if matches!(address, Address::Material { .. }) {
        hint(ui, "This changes every mesh that has the material, unless the mesh has values of its own.");
    }
}

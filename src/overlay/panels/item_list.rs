//! A searchable list of everything in the scene.

use crate::import::{Address, ItemKind};
use crate::overlay::viewport::Viewport;
use crate::overlay::widgets::{compact, hint, tab, text_field};
use crate::scene::LightKind;
use crate::visibility::Revisions;
use crate::workbench::Workbench;
use egui::Ui;

const HEIGHT_POINTS: f32 = 150.0;
const ROW_POINTS: f32 = 17.0;
const KINDS: [(Option<ItemKind>, &str); 5] = [
    (None, "All"),
    (Some(ItemKind::Light), "Lights"),
    (Some(ItemKind::Decal), "Decals"),
    (Some(ItemKind::Probe), "Probes"),
    (Some(ItemKind::Object), "Objects"),
];

/// An item's kind, its number in the scene, and its address if a file states it.
type Row = (ItemKind, u32, Option<Address>);

#[derive(Default)]
pub struct ItemList {
    search: String,
    kind: Option<ItemKind>,
    /// Kept with what they were made from, since a scene can have a million items.
    rows: Vec<Row>,
    made_from: (String, Option<ItemKind>, [u64; 2]),
    /// The selection that the list has been scrolled to.
    followed: Option<Address>,
}

/// The file's own name for an item where it has one, and what it is.
pub fn label_of(bench: &Workbench, kind: ItemKind, item: u32, address: Option<Address>) -> String {
    let (scene, source) = (bench.renderer.scene(), bench.editor.source());
    let is_whole_model = source.origins(kind).get(item as usize).is_some_and(|&origin| origin != address);
    let what = match scene.lights.get(item as usize).filter(|_| kind == ItemKind::Light).map(|light| light.kind) {
        Some(LightKind::Point) => "point light",
        Some(LightKind::Directional) => "directional light",
        Some(_) => "spot light",
        None if is_whole_model => "model",
        None => kind.key(),
    };
    let copy = if matches!(address, Some(Address::Part { copy: Some(_), .. })) { " (copy)" } else { "" };
    match address.and_then(|address| source.name_of(address)) {
        Some(name) => format!("{name}{copy}  ·  {what}"),
        None if kind == ItemKind::Object && scene.is_level_object(item) => format!("level walls {item}"),
        None if address.is_none() => format!("scattered {what} {item}"),
        None => format!("{what} {item}{copy}"),
    }
}

/// Takes the address of the item, if it has one.
pub fn label_of_item(bench: &Workbench, kind: ItemKind, item: u32) -> String {
    label_of(bench, kind, item, bench.editor.source().origins(kind).get(item as usize).copied().flatten())
}

impl ItemList {
    pub fn show(&mut self, ui: &mut Ui, bench: &mut Workbench, viewport: &mut Viewport) {
        text_field(ui, &mut self.search, "Find an item", "Shows only the items whose name or kind has this text.");
        ui.horizontal(|ui| {
            for (kind, name) in KINDS {
                if tab(ui, self.kind == kind, name, "Which kind of item the list shows.") {
                    self.kind = kind;
                }
            }
        });
        self.refresh(bench);
        if self.rows.is_empty() {
            return hint(ui, "Nothing is found.");
        }
        let mut area = egui::ScrollArea::vertical()
            .id_salt("items")
            .auto_shrink([false, true])
            .max_height(HEIGHT_POINTS)
            .min_scrolled_height(HEIGHT_POINTS);
        if std::mem::replace(&mut self.followed, bench.editor.selection) != self.followed
            && let Some(place) = self.rows.iter().position(|row| row.2.is_some() && row.2 == self.followed)
        {
            area = area.vertical_scroll_offset((place as f32 * (ROW_POINTS + 2.0) - 0.4 * HEIGHT_POINTS).max(0.0));
        }
        ui.scope(|ui| {
            compact(ui);
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
            area.show_rows(ui, ROW_POINTS, self.rows.len(), |ui, range| {
                for &(kind, item, address) in &self.rows[range] {
                    let is_selected = address
                        .map_or(viewport.derived_pick == Some((kind, item)), |_| address == bench.editor.selection);
                    if tab(ui, is_selected, label_of(bench, kind, item, address), "Selects it.") {
                        viewport.select(bench, Some((kind, item)));
                        (bench.editor.selection, self.followed) = (address, address);
                    }
                }
            });
        });
    }

    fn refresh(&mut self, bench: &Workbench) {
        let (source, Revisions { objects, volumes, .. }) =
            (bench.editor.source(), bench.renderer.live_scene().revisions);
        let made_from = (self.search.trim().to_lowercase(), self.kind, [objects + volumes, bench.scene_count]);
        if std::mem::replace(&mut self.made_from, made_from) == self.made_from {
            return;
        }
        self.rows.clear();
        for kind in
            KINDS.into_iter().filter_map(|(kind, _)| kind).filter(|&kind| self.kind.is_none_or(|only| only == kind))
        {
            let mut last: Option<Address> = None;
            for item in 0..kind.count_in(bench.renderer.scene()) {
                let address = match source.origins(kind).get(item) {
                    // A deleted item, or another mesh of the same node.
                    Some(&origin) if origin.is_none() || origin == last => continue,
                    origin => origin.copied().flatten(),
                };
                let new_model = address
                    .and_then(Address::owner)
                    .filter(|&owner| kind == ItemKind::Object && last.and_then(Address::owner) != Some(owner));
                let rows = new_model.map(|index| Some(Address::Table { kind, index })).into_iter().chain([address]);
                let search = &self.made_from.0;
                let is_found = |&address: &Option<Address>| {
                    search.is_empty() || label_of(bench, kind, item as u32, address).to_lowercase().contains(search)
                };
                self.rows.extend(rows.filter(is_found).map(|address| (kind, item as u32, address)));
                last = address;
            }
        }
    }
}

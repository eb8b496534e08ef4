//! A list of everything in the scene, which can be searched, sorted and folded.

use super::item_rows::{Row, Section, add_rows};
use crate::import::{Address, ItemKind};
use crate::overlay::viewport::Selection;
use crate::overlay::widgets::{compact, hint, named, tab, text_field};
use crate::visibility::Revisions;
use crate::workbench::Workbench;
use egui::{ComboBox, Sense, Ui};
use std::collections::HashSet;

const ROW_POINTS: f32 = 17.0;
const ROW_GAP_POINTS: f32 = 2.0;
const INDENT_POINTS: f32 = 12.0;
/// Deeper rows are indented no further, or their names would leave the panel.
const MAX_INDENTS: usize = 12;
/// In the order of the list.
const SECTIONS: [(Section, &str); 6] = [
    (Section::Items(ItemKind::Light), "Lights"),
    (Section::Items(ItemKind::Decal), "Decals"),
    (Section::Items(ItemKind::Probe), "Probes"),
    (Section::Items(ItemKind::Object), "Objects"),
    (Section::Materials, "Materials"),
    (Section::Brushes, "Brushes"),
];
const ORDERS: [(Order, &str); 5] = [
    (Order::Scene, "As in the scene"),
    (Order::Name, "By name"),
    (Order::Distance, "Nearest first"),
    (Order::Size, "Largest first"),
    (Order::Intensity, "Brightest first"),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Order {
    #[default]
    Scene,
    Name,
    /// From where the camera was when the list was sorted.
    Distance,
    /// A light's size is its range.
    Size,
    Intensity,
}

#[derive(Default)]
pub struct ItemList {
    search: String,
    /// None lists every section.
    section: Option<Section>,
    order: Order,
    folded: HashSet<Address>,
    /// Kept from frame to frame, since a scene can have a million items.
    rows: Vec<Row>,
    rows_made_from: Option<Inputs>,
    /// The selection that the list was last scrolled to.
    scrolled_to: Option<Address>,
}

/// Everything that the rows depend on, but for the folds.
#[derive(PartialEq)]
struct Inputs {
    lower_case_search: String,
    section: Option<Section>,
    order: Order,
    scene_count: u64,
    scene_revision: u64,
}

impl ItemList {
    pub fn show(&mut self, ui: &mut Ui, bench: &mut Workbench, selection: &mut Selection, height: f32) {
        text_field(ui, &mut self.search, "Find an item", "Shows only the items whose name or kind has this text.");
        ui.horizontal(|ui| {
            let sections = SECTIONS.map(|(section, name)| (Some(section), name));
            choose(ui, "Which kind", &mut self.section, &[&[(None, "Everything")], &sections[..]].concat());
            choose(ui, "Order", &mut self.order, &ORDERS);
        });
        self.sync(bench);
        if self.rows.is_empty() {
            return hint(ui, "Nothing is found.");
        }
        let area = self.scroll_area(bench.editor.selection.main(), height);
        ui.scope(|ui| {
            compact(ui);
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
            area.show_rows(ui, ROW_POINTS, self.rows.len(), |ui, range| {
                for index in range {
                    ui.horizontal(|ui| self.row(ui, bench, selection, index));
                }
            });
        });
    }

    fn row(&mut self, ui: &mut Ui, bench: &mut Workbench, selection: &mut Selection, index: usize) {
        let row = self.rows[index];
        ui.add_space(INDENT_POINTS * row.depth.min(MAX_INDENTS) as f32);
        let has_rows_under = self.rows.get(index + 1).is_some_and(|next| next.depth > row.depth);
        if let Some(address) = row.address.filter(|address| has_rows_under || self.folded.contains(address)) {
            self.fold_button(ui, address);
        }
        let is_selected = match row.address {
            Some(address) => bench.editor.selection.all().contains(&address),
            None => selection.derived() == row.item,
        };
        if !tab(ui, is_selected, row.label(bench), "Selects it. With Ctrl it is added, and with Shift all up to it.") {
            return;
        }
        let modifiers = ui.input(|input| input.modifiers);
        match (row.address, row.item) {
            (Some(address), _) if modifiers.command => bench.select(bench.editor.selection.toggled(address)),
            (Some(_), _) if modifiers.shift => bench.select(self.stretch_to(index, bench.editor.selection.main())),
            (Some(address), _) => bench.select(Some(address)),
            (None, Some(item)) => selection.select(bench, item),
            (None, None) => {}
        }
        // The row is in sight already, and should stay under the pointer.
        self.scrolled_to = bench.editor.selection.main();
    }

    /// The rows from one to the main item's, which stays the main one.
    fn stretch_to(&self, index: usize, main: Option<Address>) -> crate::editor::Selection {
        let anchor = self.rows.iter().position(|row| main.is_some() && row.address == main).unwrap_or(index);
        let stretch = self.rows[anchor.min(index)..=anchor.max(index)].iter().filter_map(|row| row.address);
        if anchor < index { stretch.rev().collect() } else { stretch.collect() }
    }

    fn fold_button(&mut self, ui: &mut Ui, address: Address) {
        let is_folded = self.folded.contains(&address);
        let response = ui.allocate_response(egui::vec2(10.0, ROW_POINTS), Sense::CLICK);
        let center = response.rect.center();
        let corners =
            if is_folded { [(-2.5, -4.0), (3.5, 0.0), (-2.5, 4.0)] } else { [(-4.0, -2.5), (4.0, -2.5), (0.0, 3.5)] };
        let corners = corners.map(|(x, y)| center + egui::vec2(x, y)).into();
        ui.painter().add(egui::Shape::convex_polygon(corners, ui.visuals().text_color(), egui::Stroke::NONE));
        if named(response, "fold").on_hover_text("Hides or shows what lies under it.").clicked() {
            if !self.folded.remove(&address) {
                self.folded.insert(address);
            }
            self.rows_made_from =
                self.rows_made_from.take().map(|inputs| Inputs { scene_revision: u64::MAX, ..inputs });
            ui.ctx().request_repaint();
        }
    }

    /// It jumps to the selected item when the selection has changed.
    fn scroll_area(&mut self, selected: Option<Address>, height: f32) -> egui::ScrollArea {
        let area = egui::ScrollArea::vertical().id_salt("items").auto_shrink([false, true]);
        let area = area.max_height(height).min_scrolled_height(height);
        let has_changed = std::mem::replace(&mut self.scrolled_to, selected) != selected;
        if has_changed
            && selected.is_some()
            && let Some(row) = self.rows.iter().position(|row| row.address == selected)
        {
            let row_top = row as f32 * (ROW_POINTS + ROW_GAP_POINTS);
            return area.vertical_scroll_offset((row_top - 0.4 * height).max(0.0));
        }
        area
    }

    /// Makes the rows again if anything that they depend on has changed.
    fn sync(&mut self, bench: &Workbench) {
        let Revisions { objects, volumes, .. } = bench.renderer.live_scene().revisions();
        let inputs = Inputs {
            lower_case_search: self.search.trim().to_lowercase(),
            section: self.section,
            order: self.order,
            scene_count: bench.scene_count,
            scene_revision: objects + volumes,
        };
        match &self.rows_made_from {
            Some(old) if *old == inputs => return,
            Some(old) if old.scene_count != inputs.scene_count => self.folded.clear(),
            _ => {}
        }
        self.rows.clear();
        for (section, _) in SECTIONS {
            if self.section.is_none_or(|only| only == section) {
                add_rows(&mut self.rows, bench, section);
            }
        }
        let search = &inputs.lower_case_search;
        if search.is_empty() && self.order == Order::Scene {
            self.drop_folded();
        } else {
            // Rows that are picked out or sorted no longer lie under one another.
            self.rows.retain(|row| search.is_empty() || row.label(bench).to_lowercase().contains(search));
            self.rows.iter_mut().for_each(|row| row.depth = 0);
            sort(&mut self.rows, self.order, bench);
        }
        self.rows_made_from = Some(inputs);
    }

    fn drop_folded(&mut self) {
        let mut folded_depth = None;
        self.rows.retain(|row| {
            let is_hidden = folded_depth.is_some_and(|depth| row.depth > depth);
            if !is_hidden {
                folded_depth = row.address.filter(|address| self.folded.contains(address)).map(|_| row.depth);
            }
            !is_hidden
        });
    }
}

/// Rows that lack what they are sorted by come last.
fn sort(rows: &mut [Row], order: Order, bench: &Workbench) {
    let live = bench.renderer.live_scene();
    let eye = bench.renderer.camera().position;
    let light = |row: &Row| row.item.filter(|item| item.kind == ItemKind::Light).map(|item| live.light(item.index));
    let bounds = |row: &Row| row.item?.bounds(bench);
    // The bits of a float that is not negative sort as it does.
    let falling = |value: Option<f32>| std::cmp::Reverse(value.map(f32::to_bits));
    match order {
        Order::Scene => {}
        Order::Name => rows.sort_by_cached_key(|row| row.label(bench).to_lowercase()),
        Order::Distance => rows
            .sort_by_cached_key(|row| bounds(row).map_or(u32::MAX, |bounds| bounds.center().distance(eye).to_bits())),
        Order::Size => rows.sort_by_cached_key(|row| falling(bounds(row).map(|bounds| bounds.size().max_element()))),
        Order::Intensity => rows.sort_by_cached_key(|row| falling(light(row).map(|light| light.intensity))),
    }
}

fn choose<T: Copy + PartialEq>(ui: &mut Ui, name: &str, value: &mut T, choices: &[(T, &str)]) {
    let text = choices.iter().find(|(choice, _)| choice == value).map_or("", |&(_, text)| text);
    let list = ComboBox::from_id_salt(name).selected_text(text).width(148.0).show_ui(ui, |ui| {
        for &(choice, text) in choices {
            ui.selectable_value(value, choice, text);
        }
    });
    named(list.response, name).on_hover_text("Chooses what the list shows, and in which order.");
}

//! Which lights make the frame slow: a table of what each light, decal and probe costs, and what it gives.

use crate::editor::tidy;
use crate::import::ItemKind;
use crate::overlay::items::Item;
use crate::overlay::viewport::Selection;
use crate::overlay::widgets::{ACCENT, BAD, GOOD, button, compact, hint, named, pairs, percent, tab};
use crate::render::tools::{Audit, ItemCost};
use crate::scene::Panel;
use crate::workbench::{Edit, Request, Workbench};
use egui::{Align, Color32, Layout, RichText, Ui};

const ROW_POINTS: f32 = 17.0;
/// In points: what all but the table takes of the window's height.
const ROOM_AROUND_TABLE: f32 = 390.0;
const KINDS: [(ItemKind, &str); 3] =
    [(ItemKind::Light, "Lights"), (ItemKind::Decal, "Decals"), (ItemKind::Probe, "Probes")];
/// An item is marked as wasteful if it has this share of the cost, and less than this share of that in worth.
const NOTABLE_COST: f64 = 0.005;
const POOR_WORTH: f64 = 0.25;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Column {
    /// It sorts by waste.
    #[default]
    Item,
    Cost,
    Worth,
    Range,
}

/// Each with its width in points and its tooltip.
const COLUMNS: [(Column, f32, &str); 4] = [
    (Column::Item, 94.0, "Puts first those that cost the most and give the least."),
    (Column::Cost, 44.0, "Its share of all the times that a pixel evaluates one."),
    (
        Column::Worth,
        48.0,
        "A light's share of the direct light in the picture. For the others, of the pixels that they cover.",
    ),
    (
        Column::Range,
        98.0,
        "How far a light reaches, and the range that would look the same. For the others, the clusters that list it.",
    ),
];

#[derive(Default)]
pub struct CostPanel {
    /// A position in [`KINDS`].
    kind: usize,
    sorted_by: Column,
    /// The items that any pixel evaluates. Kept from frame to frame, since there may be many.
    rows: Vec<ItemCost>,
    /// The number of lights that have a suggested range, and their share of the cost.
    suggested: (usize, f64),
    /// The number of the audit that they are from, with their kind and order.
    rows_made_from: Option<(u64, usize, Column)>,
}

impl CostPanel {
    pub fn show(&mut self, ui: &mut Ui, bench: &mut Workbench, selection: &mut Selection) {
        let Some(audit) = bench.costs() else {
            // A drag would have it measured again at every step.
            if !ui.input(|input| input.pointer.any_down()) && bench.progress().is_none() {
                bench.request(Request::Audit);
            }
            return hint(ui, "Measuring…");
        };
        if audit.size == glam::UVec2::ZERO {
            if button(ui, "Measure again", "The last try failed, and a message gave the reason.") {
                bench.request(Request::Audit);
            }
            return;
        }
        self.sync(audit, bench.audit_count());
        summary(ui, bench, self.suggested);
        ui.horizontal(|ui| {
            for (index, (_, name)) in KINDS.into_iter().enumerate() {
                if tab(ui, self.kind == index, name, "Which kind of item the table shows.") {
                    self.kind = index;
                }
            }
            if button(ui, "Measure again", "The figures are for the view and the moment at which they were measured.") {
                bench.request(Request::Audit);
            }
        });
        if self.rows.is_empty() {
            return hint(ui, "No pixel of this view evaluates any.");
        }
        self.table(ui, bench, selection);
        let kind = KINDS[self.kind].0;
        match self.rows.iter().find(|cost| selection.holds(bench, Item { kind, index: cost.index })) {
            Some(cost) => details(ui, bench, selection, kind, cost),
            None => hint(ui, "Click a row to select it, a heading to sort, or a suggested range to take it."),
        }
    }

    fn sync(&mut self, audit: &Audit, audit_count: u64) {
        let inputs = Some((audit_count, self.kind, self.sorted_by));
        if std::mem::replace(&mut self.rows_made_from, inputs) == inputs {
            return;
        }
        let too_long = audit.lights().iter().filter(|light| light.suggested_range.is_some());
        self.suggested = (too_long.clone().count(), too_long.map(|light| light.share_of_cost).sum());
        self.rows = audit.costs[self.kind].iter().copied().filter(|cost| cost.pixels > 0).collect();
        let value = |cost: &ItemCost| match self.sorted_by {
            Column::Item => cost.waste(),
            Column::Cost => cost.share_of_cost,
            Column::Worth => cost.share_of_worth,
            Column::Range => cost.range.map_or(cost.clusters.into(), f64::from),
        };
        self.rows.sort_by(|a, b| value(b).total_cmp(&value(a)));
    }

    fn table(&mut self, ui: &mut Ui, bench: &mut Workbench, selection: &mut Selection) {
        let kind = KINDS[self.kind].0;
        let headings = if kind == ItemKind::Light {
            ["worst first", "cost", "gives", "range"]
        } else {
            ["worst first", "cost", "covers", "clusters"]
        };
        ui.horizontal(|ui| {
            for ((column, _, tooltip), heading) in COLUMNS.into_iter().zip(headings) {
                if cell(ui, column, |ui| tab(ui, self.sorted_by == column, RichText::new(heading).strong(), tooltip)) {
                    self.sorted_by = column;
                }
            }
        });
        let height = (ui.ctx().content_rect().height() - ROOM_AROUND_TABLE).max(6.0 * ROW_POINTS);
        let area = egui::ScrollArea::vertical().id_salt("costs").auto_shrink([false, true]);
        ui.scope(|ui| {
            compact(ui);
            area.max_height(height).min_scrolled_height(height).show_rows(
                ui,
                ROW_POINTS,
                self.rows.len(),
                |ui, range| {
                    for cost in &self.rows[range] {
                        ui.horizontal(|ui| row(ui, bench, selection, kind, cost));
                    }
                },
            );
        });
        ui.separator();
    }
}

/// `suggested` has the number of lights with a suggested range, and their share of the cost.
fn summary(ui: &mut Ui, bench: &mut Workbench, suggested: (usize, f64)) {
    let (count, share) = suggested;
    if !bench.is_audit_of_this_view() {
        return hint(ui, "The view has changed since these figures. Measure again to get ranges for it.");
    }
    if count == 0 {
        return hint(ui, "No light in this view reaches much farther than it needs to.");
    }
    let text = format!("Lights that reach farther than they need: {count}. They are {} of the cost.", percent(share));
    ui.add(egui::Label::new(RichText::new(text).color(ACCENT)).wrap());
    if button(
        ui,
        "Shorten them all",
        "Gives each its suggested range, which looks the same from here. Undo takes it back.",
    ) {
        bench.edit(Edit::SetRanges(bench.costs().map(Audit::suggestions).unwrap_or_default()));
    }
}

/// The first column is set to the left, and the others to the right.
fn cell<T>(ui: &mut Ui, column: Column, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let size = egui::vec2(COLUMNS[column as usize].1, ROW_POINTS);
    let layout = if column == Column::Item {
        Layout::left_to_right(Align::Center)
    } else {
        Layout::right_to_left(Align::Center)
    };
    let cell = ui.allocate_ui_with_layout(size, layout, |ui| {
        ui.set_min_size(size);
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        contents(ui)
    });
    cell.inner
}

fn row(ui: &mut Ui, bench: &mut Workbench, selection: &mut Selection, kind: ItemKind, cost: &ItemCost) {
    let item = Item { kind, index: cost.index };
    let label = item.label(bench);
    let name = item.short_label(bench);
    if cell(ui, Column::Item, |ui| tab(ui, selection.holds(bench, item), &name, &format!("Selects {label}."))) {
        selection.select(bench, item);
        bench.change_settings(|settings| {
            settings.draw_light = settings.draw_light.and((kind == ItemKind::Light).then_some(cost.index))
        });
    }
    let is_wasteful = cost.share_of_cost > NOTABLE_COST && cost.share_of_worth < POOR_WORTH * cost.share_of_cost;
    let color = if is_wasteful { BAD } else { Color32::from_gray(190) };
    cell(ui, Column::Cost, |ui| ui.label(RichText::new(percent(cost.share_of_cost)).color(color)));
    cell(ui, Column::Worth, |ui| ui.label(RichText::new(percent(cost.share_of_worth)).color(color)));
    let suggested_range = cost.suggested_range.filter(|_| bench.is_audit_of_this_view());
    cell(ui, Column::Range, |ui| match (cost.range, suggested_range) {
        (Some(range), Some(suggested)) => {
            let text = RichText::new(format!("{} to {suggested} m", tidy(range, 3))).color(GOOD);
            let response = named(ui.small_button(text), &format!("Shorten {name}"));
            if response
                .on_hover_text("Gives it this range, which looks the same from here. Undo takes it back.")
                .clicked()
            {
                bench.edit(Edit::SetRanges(vec![(cost.index, suggested)]));
            }
        }
        (Some(range), None) => _ = ui.label(format!("{} m", tidy(range, 3))),
        _ if kind == ItemKind::Light => _ = ui.label("-"),
        _ => _ = ui.label(cost.clusters.to_string()),
    });
}

fn details(ui: &mut Ui, bench: &mut Workbench, selection: &Selection, kind: ItemKind, cost: &ItemCost) {
    let counts = [
        ("clusters that list it", cost.clusters),
        ("pixels that evaluate it", cost.pixels),
        ("pixels that it reaches", cost.pixels_reached),
    ];
    pairs(ui, counts.map(|(name, count)| (name, count.to_string())));
    ui.horizontal(|ui| {
        let is_drawn = bench.settings().draw_light == Some(cost.index);
        let clusters = egui::Button::new("Show its clusters").selected(is_drawn);
        if cost.range.is_some()
            && ui.add(clusters).on_hover_text("Draws the clusters that list it (draw.light).").clicked()
        {
            bench.change_settings(|settings| settings.draw_light = (!is_drawn).then_some(cost.index));
        }
        if button(ui, "Go to", "Brings the camera to it (G).") {
            selection.go_to(bench);
        }
        if button(ui, &format!("Edit this {}", kind.key()), "Shows it in the Edit panel.") {
            bench.change_settings(|settings| settings.panel = Panel::Edit);
        }
    });
}

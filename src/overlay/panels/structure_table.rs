//! The comparison of the spatial structures.

use crate::overlay::PANEL_WIDTH;
use crate::overlay::widgets::{BAD, GOOD, MARGIN, button, byte_size, floating_beside, hint, outer_width};
use crate::visibility::queries::ComparisonRow;
use crate::workbench::Workbench;
use egui::{Align2, Context, RichText, Ui};

const TITLES: [&str; 10] = [
    "build ms",
    "update ms",
    "frustum µs",
    "box µs",
    "ray µs",
    "nearest µs",
    "memory",
    "tree cost",
    "tests",
    "answers",
];

pub fn show(context: &Context, bench: &mut Workbench) {
    let Some(table) = &bench.tools.structure_table else { return };
    let screen = context.content_rect().size();
    let size = egui::vec2(screen.x - outer_width(PANEL_WIDTH) - outer_width(MARGIN), 0.6 * screen.y)
        .max(egui::Vec2::splat(60.0));
    let closes = floating_beside(context, "structures", Align2::LEFT_BOTTOM, Some(PANEL_WIDTH), |ui| {
        ui.ctx().move_to_top(ui.layer_id());
        let area = egui::ScrollArea::both()
            .max_width(size.x)
            .max_height(size.y)
            .min_scrolled_width(size.x)
            .min_scrolled_height(size.y);
        area.show(ui, |ui| {
            let grid = egui::Grid::new("structure table").striped(true).min_row_height(14.0).spacing([14.0, 2.0]);
            grid.show(ui, |ui| table.rows.chunk_by(|a, b| a.items == b.items).for_each(|rows| section(ui, rows)));
        });
        if !table.is_complete() {
            hint(ui, "Measuring…");
        }
        table.is_complete() && button(ui, "Close the table", "Hides these figures.")
    });
    if closes {
        bench.tools.structure_table = None;
    }
}

/// The rows of one kind of item.
fn section(ui: &mut Ui, rows: &[ComparisonRow]) {
    ui.strong(format!("{} {}", rows[0].item_count, rows[0].items));
    TITLES.into_iter().for_each(|title| _ = ui.strong(title));
    ui.end_row();
    for row in rows {
        ui.label(&row.structure);
        let times = [
            Some(row.build_ms),
            Some(row.update_ms),
            row.frustum_us,
            Some(row.box_us),
            Some(row.ray_us),
            Some(row.nearest_us),
        ];
        times.into_iter().for_each(|time| _ = ui.label(time.map_or("-".into(), |time| format!("{time:.2}"))));
        ui.label(byte_size(row.memory_bytes as u64));
        ui.label(row.tree_cost.map_or("-".into(), |cost| format!("{cost:.1}")));
        ui.label(format!("{:.0}", row.tests_per_query));
        ui.label(if row.is_right { RichText::new("right").color(GOOD) } else { RichText::new("WRONG").color(BAD) });
        ui.end_row();
    }
}

//! The comparison of the spatial structures.

use crate::overlay::widgets::{
    BAD, GOOD, MARGIN, PANEL_WIDTH, READOUT_WIDTH, button, byte_size, figure, floating_beside, hint, outer_width,
};
use crate::visibility::queries::ComparisonRow;
use crate::workbench::Workbench;
use egui::{Align2, Context, RichText, Ui};

struct Column {
    title: &'static str,
    cell: fn(&ComparisonRow) -> RichText,
}

const COLUMNS: [Column; 11] = [
    Column { title: "build ms", cell: |row| figure(Some(row.build_ms), 2).into() },
    Column { title: "from, to", cell: spread },
    Column { title: "update ms", cell: |row| figure(Some(row.update_ms), 2).into() },
    Column { title: "frustum µs", cell: |row| figure(row.frustum_us, 2).into() },
    Column { title: "box µs", cell: |row| figure(Some(row.box_us), 2).into() },
    Column { title: "ray µs", cell: |row| figure(Some(row.ray_us), 2).into() },
    Column { title: "nearest µs", cell: |row| figure(Some(row.nearest_us), 2).into() },
    Column { title: "memory", cell: |row| byte_size(row.memory_bytes as u64).into() },
    Column { title: "tree cost", cell: |row| figure(row.tree_cost.map(f64::from), 1).into() },
    Column { title: "tests", cell: |row| figure(Some(row.tests_per_query), 0).into() },
    Column { title: "answers", cell: verdict },
];

/// Of the builds' times.
fn spread(row: &ComparisonRow) -> RichText {
    let text = row.build_spread_ms.map_or("-".into(), |[least, most]| format!("{least:.2}, {most:.2}"));
    RichText::new(text).weak()
}

fn verdict(row: &ComparisonRow) -> RichText {
    if row.is_right { RichText::new("right").color(GOOD) } else { RichText::new("WRONG").color(BAD) }
}

pub fn show(context: &Context, bench: &mut Workbench) {
    let Some(table) = &bench.tools.structure_table else { return };
    let screen = context.content_rect().size();
    let width = screen.x - outer_width(PANEL_WIDTH) - outer_width(READOUT_WIDTH) - outer_width(MARGIN);
    let size = egui::vec2(width, 0.6 * screen.y).max(egui::Vec2::splat(60.0));
    let closes = floating_beside(context, "structures", Align2::LEFT_BOTTOM, Some(PANEL_WIDTH), |ui| {
        ui.ctx().move_to_top(ui.layer_id());
        let area = egui::ScrollArea::both()
            .max_width(size.x)
            .max_height(size.y)
            .min_scrolled_width(size.x)
            .min_scrolled_height(size.y);
        area.show(ui, |ui| {
            let grid = egui::Grid::new("structure table").striped(true).min_row_height(14.0).spacing([9.0, 2.0]);
            grid.show(ui, |ui| {
                for rows in table.rows.chunk_by(|a, b| a.items == b.items) {
                    section(ui, rows);
                }
            });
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
    for column in &COLUMNS {
        ui.strong(column.title);
    }
    ui.end_row();
    for row in rows {
        ui.label(&row.structure);
        for column in &COLUMNS {
            ui.label((column.cell)(row));
        }
        ui.end_row();
    }
}

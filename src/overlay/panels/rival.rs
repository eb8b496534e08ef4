//! A second structure that answers the same query, as side B of a comparison.

use crate::overlay::widgets::row;
use crate::render::tools::debug::QueryTool;
use crate::scene::settings::{DEFINITIONS, Domain};
use crate::scene::{CompareMode, Settings, Value};
use crate::workbench::Workbench;
use egui::{ComboBox, Ui};

const KEY: &str = "query.structure";
const NO_RIVAL: &str = "nothing";

pub fn choose(ui: &mut Ui, bench: &mut Workbench, settings: &mut Settings) {
    let domain = DEFINITIONS.iter().find(|definition| definition.key == KEY).map(|definition| definition.domain);
    let Some(Domain::Words(structures)) = domain else { return };
    let changed = bench.tools.second_changes.iter().find(|(key, _)| key == KEY && settings.compare != CompareMode::Off);
    let current = changed.map_or(NO_RIVAL.into(), |(_, value)| value.to_string());
    row(ui, "against".into(), "Shows another structure's answer to the same query beside this one's.", |ui| {
        let list = ComboBox::from_id_salt("rival").selected_text(&current).height(400.0).show_ui(ui, |ui| {
            for &word in [NO_RIVAL].iter().chain(structures) {
                if ui.selectable_label(word == current, word).clicked() {
                    let has_rival = word != NO_RIVAL;
                    bench.tools.second_changes =
                        has_rival.then(|| (KEY.into(), Value::parse(word))).into_iter().collect();
                    settings.compare = if has_rival { CompareMode::Beside } else { CompareMode::Off };
                }
            }
        });
        list.response
    });
}

/// That of side B, while there is one.
pub fn query_of(bench: &Workbench) -> Option<&QueryTool> {
    bench.tools.second_side().filter(|_| bench.settings().compare != CompareMode::Off)?.debug_draw().query()
}

/// Each side has a list of names with their figures.
pub fn compare(ui: &mut Ui, [first, second]: [Vec<(&'static str, String)>; 2]) {
    egui::Grid::new("both queries").min_col_width(74.0).min_row_height(14.0).striped(true).show(ui, |ui| {
        for title in ["", "A", "B"] {
            ui.strong(title);
        }
        ui.end_row();
        for (name, figure) in first {
            ui.label(name);
            ui.label(figure);
            ui.label(second.iter().find(|(own, _)| *own == name).map_or("-", |(_, figure)| figure));
            ui.end_row();
        }
    });
}

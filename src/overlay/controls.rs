//! A control for every setting, made from its definition.

use super::Requests;
use crate::scene::Value;
use crate::scene::settings::{DEFINITIONS, Definition, Domain, MAX_GRID_SIDE};
use egui::{ComboBox, DragValue, Slider, SliderClamping, Ui};

const OPEN_AT_FIRST: [&str; 3] = ["Inspect", "Scatter", "Frame"];
/// Where a slider ends short of its setting's limit, which can still be typed.
const SLIDER_RANGES: [(&str, f64, f64); 6] = [
    ("scatter.lights", 0.0, 65_536.0),
    ("scatter.decals", 0.0, 4096.0),
    ("scatter.probes", 0.0, 64.0),
    ("threads", 0.0, 32.0),
    ("heat_max", 1.0, 4096.0),
    ("fog.density", 0.0, 0.2),
];

pub fn show(ui: &mut Ui, requests: &mut Requests) {
    for group in DEFINITIONS.chunk_by(|a, b| a.group == b.group) {
        let name = group[0].group;
        egui::CollapsingHeader::new(egui::RichText::new(name).strong())
            .default_open(OPEN_AT_FIRST.contains(&name))
            .show_unindented(ui, |ui| {
                egui::Grid::new(name).num_columns(2).min_col_width(104.0).show(ui, |ui| {
                    for definition in group {
                        row(ui, definition, requests);
                        ui.end_row();
                    }
                });
                requests.recapture_probes |= name == "Light" && ui.button("Capture the probes again").clicked();
            });
    }
    ui.horizontal(|ui| {
        requests.go_inside |= ui.button("Go inside").clicked();
        requests.reset_camera |= ui.button("Reset view").clicked();
        requests.screenshot |= ui.button("Screenshot").clicked();
    });
}

fn row(ui: &mut Ui, definition: &Definition, requests: &mut Requests) {
    let Definition { key, group, help, domain, .. } = *definition;
    // The group's heading already says what a key such as `clusters.grid` begins with.
    let label = key
        .split_once('.')
        .filter(|(prefix, _)| group.to_lowercase().starts_with(prefix))
        .map_or(key, |(_, rest)| rest);
    let tooltip = format!("{help}\n\n--set {key}=…  takes {domain}.");
    ui.label(label.replace(['.', '_'], " ")).on_hover_text(&tooltip);

    let old = (definition.get)(&requests.settings);
    let mut value = old.clone();
    ui.horizontal(|ui| control(ui, key, domain, &mut value)).response.on_hover_text(tooltip);
    if value != old {
        // A typed value that is out of range is simply not taken.
        let _ = requests.settings.set(key, &value);
    }
}

fn control(ui: &mut Ui, key: &str, domain: Domain, value: &mut Value) {
    match (domain, &mut *value) {
        (Domain::Switch, Value::Switch(switch)) => _ = ui.checkbox(switch, ""),
        (Domain::Words(words), _) => choice(ui, key, value, words.iter().map(|&word| Value::Word(word.into()))),
        (Domain::OneOf(counts), _) => choice(ui, key, value, counts.iter().map(|&count| Value::Number(count.into()))),
        (Domain::Count(_, u32::MAX), Value::Number(number)) => {
            _ = ui.add(DragValue::new(number).range(0..=u32::MAX).max_decimals(0))
        }
        (Domain::Count(low, high), Value::Number(number)) => {
            _ = ui.add(slider(key, number, low.into(), high.into()).integer())
        }
        (Domain::Number(low, high), Value::Number(number)) => _ = ui.add(slider(key, number, low.into(), high.into())),
        (Domain::AutoOrNumber(low, high), _) => {
            let mut is_auto = matches!(value, Value::Word(_));
            if ui.checkbox(&mut is_auto, "auto").changed() {
                let start = if low < 0.0 {
                    0.0
                } else if key.ends_with("first_slice") {
                    1.0
                } else {
                    100.0
                };
                *value = if is_auto { Value::Word("auto".into()) } else { Value::Number(start) };
            }
            if let Value::Number(number) = value {
                let speed = if low < 0.0 { 0.02 } else { 0.01 * *number };
                ui.add(DragValue::new(number).range(low..=high).speed(speed));
            }
        }
        (Domain::AutoOrCount(high), _) => {
            let mut is_auto = matches!(value, Value::Word(_));
            if ui.checkbox(&mut is_auto, "auto").changed() {
                *value = if is_auto { Value::Word("auto".into()) } else { Value::Number(0.0) };
            }
            if let Value::Number(number) = value {
                ui.add(DragValue::new(number).range(0..=high).max_decimals(0).speed(0.05));
            }
        }
        (Domain::Grid, Value::List(sides)) => {
            sides
                .iter_mut()
                .for_each(|side| _ = ui.add(DragValue::new(side).range(1..=MAX_GRID_SIDE).max_decimals(0).speed(0.1)));
        }
        _ => {}
    }
}

fn slider<'a>(key: &str, number: &'a mut f64, low: f64, high: f64) -> Slider<'a> {
    let (low, high) =
        SLIDER_RANGES.iter().find(|(known, ..)| *known == key).map_or((low, high), |&(_, low, high)| (low, high));
    Slider::new(number, low..=high).logarithmic(high > 100.0).clamping(SliderClamping::Never)
}

fn choice(ui: &mut Ui, key: &str, value: &mut Value, choices: impl Iterator<Item = Value>) {
    ComboBox::from_id_salt(key).selected_text(value.to_string()).show_ui(ui, |ui| {
        for choice in choices {
            let label = choice.to_string();
            ui.selectable_value(value, choice, label);
        }
    });
}

//! A control for any setting, made from its definition.

use super::widgets::{ACCENT, coordinate, drag, drags, named, row};
use crate::scene::settings::{DEFINITIONS, Definition, Domain, MAX_GRID_SIDE};
use crate::scene::{Settings, Value};
use egui::{ComboBox, DragValue, Response, RichText, Slider, SliderClamping, Ui};

/// Where a slider ends short of its setting's limit, which can still be typed.
const SLIDER_RANGES: [(&str, f64, f64); 11] = [
    ("scatter.lights", 0.0, 65_536.0),
    ("scatter.objects", 0.0, 262_144.0),
    ("scatter.decals", 0.0, 4096.0),
    ("scatter.probes", 0.0, 64.0),
    ("threads", 0.0, 32.0),
    ("heat_max", 1.0, 4096.0),
    ("fog.density", 0.0, 0.2),
    ("light.scale", 1e-4, 1e3),
    ("light.cutoff", 1e-4, 1e3),
    ("bvh.margin", 0.0, 4.0),
    ("query.size", 0.01, 200.0),
];

/// A row for each of these keys.
pub fn rows(ui: &mut Ui, keys: &[&str], settings: &mut Settings) {
    let before = *settings;
    for key in keys {
        DEFINITIONS.iter().filter(|known| known.key == *key).for_each(|known| setting(ui, known, settings, &before));
    }
}

/// Its name stands out while the value differs from that in `usual`, and a double click brings that one back.
pub fn setting(ui: &mut Ui, definition: &Definition, settings: &mut Settings, usual: &Settings) {
    let Definition { key, group, help, domain, get, .. } = *definition;
    // The group's heading already says what a key such as `clusters.grid` begins with.
    let name = key
        .split_once('.')
        .filter(|(prefix, _)| group.to_lowercase().starts_with(prefix))
        .map_or(key, |(_, rest)| rest);
    let (name, old) = (RichText::new(name.replace(['.', '_'], " ")), get(settings));
    let (mut value, is_usual) = (old.clone(), old == get(usual));
    let reset = if is_usual { String::new() } else { format!("\nDouble-click the name to go back to {}.", get(usual)) };
    let tooltip = format!("{help}\n\n--set {key}=…  takes {domain}.{reset}");
    if row(ui, if is_usual { name } else { name.color(ACCENT) }, &tooltip, |ui| control(ui, key, domain, &mut value))
        .double_clicked()
    {
        value = get(usual);
    }
    if value != old {
        // A typed value that is out of range is simply not taken.
        let _ = settings.set(key, &value);
    }
}

fn control(ui: &mut Ui, key: &str, domain: Domain, value: &mut Value) -> Response {
    match (domain, &mut *value) {
        (Domain::Switch, Value::Switch(switch)) => ui.checkbox(switch, ""),
        (Domain::Words(words), _) => choice(ui, key, value, words.iter().map(|&word| Value::Word(word.into()))),
        (Domain::OneOf(counts), _) => choice(ui, key, value, counts.iter().map(|&count| Value::Number(count.into()))),
        (Domain::Count(_, u32::MAX), Value::Number(number)) => {
            ui.add(DragValue::new(number).range(0..=u32::MAX).max_decimals(0))
        }
        (Domain::Count(low, high), Value::Number(number)) => slider(ui, key, number, [low.into(), high.into()], true),
        (Domain::Number(low, high), Value::Number(number)) => slider(ui, key, number, [low.into(), high.into()], false),
        (Domain::AutoOrNumber(low, high), _) => {
            let start = if low < 0.0 {
                0.0
            } else if key.ends_with("far") || key.ends_with("distance") {
                100.0
            } else {
                1.0
            };
            or_auto(ui, value, start, |number| drag(number, if low < 0.0 { 0.02 } else { 1e-4 }).range(low..=high))
        }
        (Domain::AutoOrCount(high), _) => {
            or_auto(ui, value, 0.0, |number| DragValue::new(number).range(0..=high).max_decimals(0).speed(0.1))
        }
        (Domain::Grid, Value::List(sides)) => {
            drags(ui, sides, |side| DragValue::new(side).range(1..=MAX_GRID_SIDE).max_decimals(0).speed(0.1))
        }
        (_, Value::List(numbers)) => drags(ui, numbers, |number| coordinate(number, 0.05)),
        _ => ui.label(value.to_string()),
    }
}

fn or_auto(ui: &mut Ui, value: &mut Value, start: f64, field: impl FnOnce(&mut f64) -> DragValue) -> Response {
    let mut is_auto = matches!(value, Value::Word(_));
    let response = ui.checkbox(&mut is_auto, "auto");
    if response.changed() {
        *value = if is_auto { Value::Word("auto".into()) } else { Value::Number(start) };
    }
    if let Value::Number(number) = value {
        named(ui.add(field(number)), "value");
    }
    response
}

/// With a number beside it, which can be typed over the setting's whole range.
fn slider(ui: &mut Ui, key: &str, number: &mut f64, [least, most]: [f64; 2], is_whole: bool) -> Response {
    let (low, high) =
        SLIDER_RANGES.iter().find(|(known, ..)| *known == key).map_or((least, most), |&(_, low, high)| (low, high));
    let slider =
        Slider::new(number, low..=high).logarithmic(high > 100.0).clamping(SliderClamping::Never).show_value(false);
    named(ui.add(if is_whole { slider.integer() } else { slider }), "slider");
    let field = drag(number, if is_whole { 0.1 } else { 0.002 * (high - low).min(1.0) }).range(least..=most);
    ui.add(if is_whole { field.max_decimals(0) } else { field })
}

fn choice(ui: &mut Ui, key: &str, value: &mut Value, choices: impl Iterator<Item = Value>) -> Response {
    let list = ComboBox::from_id_salt(key).selected_text(value.to_string()).height(400.0).show_ui(ui, |ui| {
        for choice in choices {
            let label = choice.to_string();
            ui.selectable_value(value, choice, label);
        }
    });
    list.response
}

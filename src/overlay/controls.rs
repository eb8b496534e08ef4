//! A control for any setting, made from its definition.

use super::widgets::{ACCENT, coordinate, drag, drags, named, row, unit};
use crate::scene::settings::{DEFINITIONS, Definition, Domain, MAX_GRID_SIDE};
use crate::scene::{Settings, Value};
use egui::{ComboBox, DragValue, Response, RichText, Slider, SliderClamping, Ui};
use std::ops::RangeInclusive;

/// Where a slider ends short of its setting's limit, which can still be typed: the key, and the slider's two ends.
const SLIDER_RANGES: [(&str, f64, f64); 16] = [
    ("terrain.error", 0.0, 32.0),
    ("scatter.strength", 0.0, 4.0),
    ("bloom_strength", 0.0, 0.4),
    ("scatter.lights", 0.0, 65_536.0),
    ("scatter.objects", 0.0, 262_144.0),
    ("scatter.decals", 0.0, 4096.0),
    ("scatter.probes", 0.0, 64.0),
    ("threads", 0.0, 32.0),
    ("heat_max", 1.0, 4096.0),
    ("fog.density", 0.0, 0.2),
    ("fog.falloff", 0.0, 2.0),
    ("fog.height", -50.0, 50.0),
    ("light.scale", 1e-4, 1e3),
    ("light.cutoff", 1e-4, 1e3),
    ("bvh.margin", 0.0, 4.0),
    ("query.size", 0.01, 200.0),
];

/// Each unit, and the keys of the settings that have it.
const UNITS: [(&str, &[&str]); 7] = [
    (
        "m",
        &[
            "bvh.margin",
            "grid.cell_size",
            "query.position",
            "query.end",
            "query.size",
            "clusters.first_slice",
            "clusters.far",
        ],
    ),
    ("m", &["shadow.distance", "voxels.size", "ao_radius", "fog.height", "fog.far"]),
    ("/m", &["fog.density", "fog.falloff"]),
    ("stops", &["exposure"]),
    ("px", &["terrain.error"]),
    ("K", &["white_balance"]),
    ("lx", &["light.cutoff"]),
];

/// A row for each of these keys, under a name for those who do not know the keys.
pub fn named_rows(ui: &mut Ui, rows: &[(&str, &str)], settings: &mut Settings, usual: &Settings) {
    for &(key, name) in rows {
        if let Some(definition) = DEFINITIONS.iter().find(|definition| definition.key == key) {
            named_setting(ui, definition, name.into(), settings, usual);
        }
    }
}

/// A row for each of these keys.
pub fn rows(ui: &mut Ui, keys: &[&str], settings: &mut Settings) {
    let before = *settings;
    for key in keys {
        if let Some(definition) = DEFINITIONS.iter().find(|definition| definition.key == *key) {
            setting(ui, definition, settings, &before);
        }
    }
}

/// A setting's row. Its name stands out while the value differs from the one in `usual`, and a double click on the
/// name brings that one back.
pub fn setting(ui: &mut Ui, definition: &Definition, settings: &mut Settings, usual: &Settings) {
    named_setting(ui, definition, short_name(definition), settings, usual);
}

fn named_setting(ui: &mut Ui, definition: &Definition, name: String, settings: &mut Settings, usual: &Settings) {
    let Definition { key, help, domain, get, .. } = *definition;
    let old_value = get(settings);
    let usual_value = get(usual);
    let mut name = RichText::new(name);
    let mut tooltip = format!("{help}\n\n--set {key}=…  takes {domain}.");
    if old_value != usual_value {
        name = name.color(ACCENT);
        tooltip += &format!("\nDouble-click the name to go back to {usual_value}.");
    }
    let mut value = old_value.clone();
    let has_number = !matches!(value, Value::Word(_));
    let name = row(ui, name, &tooltip, |ui| {
        let response = control(ui, key, domain, &mut value);
        unit(ui, UNITS.iter().find(|(_, keys)| has_number && keys.contains(&key)).map_or("", |&(unit, _)| unit));
        response
    });
    if name.double_clicked() {
        settings.restore(definition, usual);
    } else if value != old_value {
        // A typed value that is out of range is simply not taken.
        settings.set(key, &value).ok();
    }
}

/// The group's heading already says what a key such as `clusters.grid` begins with.
fn short_name(definition: &Definition) -> String {
    let name = match definition.key.split_once('.') {
        Some((prefix, rest)) if definition.group.to_lowercase().starts_with(prefix) => rest,
        _ => definition.key,
    };
    name.replace(['.', '_'], " ")
}

/// The numbers that a slider stops at.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Numbers {
    Whole,
    Any,
}

fn control(ui: &mut Ui, key: &str, domain: Domain, value: &mut Value) -> Response {
    match (domain, &mut *value) {
        (Domain::Switch, Value::Switch(switch)) => ui.checkbox(switch, ""),
        (Domain::Words(words), _) => choice(ui, key, value, words.iter().map(|&word| Value::Word(word.into()))),
        (Domain::OneOf(counts), _) => choice(ui, key, value, counts.iter().map(|&count| Value::Number(count.into()))),
        (Domain::Count(_, u32::MAX), Value::Number(number)) => {
            ui.add(DragValue::new(number).range(0..=u32::MAX).max_decimals(0))
        }
        (Domain::Count(low, high), Value::Number(number)) => {
            slider(ui, key, number, low.into()..=high.into(), Numbers::Whole)
        }
        (Domain::Number(low, high), Value::Number(number)) => {
            slider(ui, key, number, low.into()..=high.into(), Numbers::Any)
        }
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
        (Domain::Color, Value::List(color)) => drags(ui, color, |share| drag(share, 0.005).range(0.0..=1.0)),
        (_, Value::List(numbers)) => drags(ui, numbers, |number| coordinate(number, 0.05)),
        _ => ui.label(value.to_string()),
    }
}

/// A box to tick for `auto`. Clearing it gives a number, which begins at `start`.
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

/// A slider with a number beside it, which can be typed over the setting's whole range.
fn slider(ui: &mut Ui, key: &str, number: &mut f64, limits: RangeInclusive<f64>, numbers: Numbers) -> Response {
    let ends = match SLIDER_RANGES.iter().find(|(known, ..)| *known == key) {
        Some(&(_, low, high)) => low..=high,
        None => limits.clone(),
    };
    let span = ends.end() - ends.start();
    let is_logarithmic = *ends.end() > 100.0;
    let slider =
        Slider::new(number, ends).logarithmic(is_logarithmic).clamping(SliderClamping::Never).show_value(false);
    match numbers {
        Numbers::Whole => {
            named(ui.add(slider.integer()), "slider");
            ui.add(drag(number, 0.1).range(limits).max_decimals(0))
        }
        Numbers::Any => {
            named(ui.add(slider), "slider");
            ui.add(drag(number, 0.002 * span.min(1.0)).range(limits))
        }
    }
}

fn choice(ui: &mut Ui, key: &str, value: &mut Value, choices: impl Iterator<Item = Value>) -> Response {
    let list = ComboBox::from_id_salt(key).selected_text(value.to_string()).height(400.0).show_ui(ui, |ui| {
        // Close enough for the longest list to show whole.
        ui.spacing_mut().item_spacing.y = 1.0;
        for choice in choices {
            let label = choice.to_string();
            ui.selectable_value(value, choice, label);
        }
    });
    list.response
}

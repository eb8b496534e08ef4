//! The controls for the selected item's values.

use super::sky_dome;
use crate::editor::{Field, Property};
use crate::import::Address;
use crate::overlay::widgets::{coordinate, drag, drags, named, row, unit};
use crate::workbench::{Edit, Workbench};
use egui::{ComboBox, Response, Slider, SliderClamping, Ui};
use glam::Vec3;

pub fn show(ui: &mut Ui, bench: &mut Workbench, address: Address) {
    let bounds = bench.renderer.live_scene().bounds();
    let step_metres =
        if bounds.is_valid() { f64::from(bounds.size().length() / 1000.0).clamp(1e-4, 0.05) } else { 0.01 };
    for old in bench.editor.properties(&bench.renderer, address) {
        let mut field = old.field;
        let name = old.key.rsplit('.').next().unwrap_or_default().replace('_', " ");
        let tooltip = format!("{}\n\n`{}` in the scene file.", old.help, old.key);
        row(ui, name.into(), &tooltip, |ui| {
            let response = control(ui, old.key, &mut field, step_metres);
            unit(ui, old.unit);
            response
        });
        if let Field::Sun(direction) = &mut field {
            sky_dome::show(ui, direction, bench.renderer.view(bench.size).forward);
        }
        if field != old.field {
            bench.edit(Edit::SetProperty { address, property: Property { field, ..old } });
        }
    }
}

fn control(ui: &mut Ui, key: &str, field: &mut Field, step_metres: f64) -> Response {
    match field {
        Field::Vector(vector) => drags(ui, vector.as_mut(), |metres| coordinate(metres, step_metres)),
        Field::Sun(direction) => drags(ui, direction.as_mut(), |share| coordinate(share, 0.01)),
        Field::Size(size) => drags(ui, size.as_mut(), |metres| drag(metres, step_metres).range(1e-6..=1e9)),
        Field::Degrees(degrees) => drags(ui, degrees.as_mut(), |degrees| coordinate(degrees, 0.5)),
        Field::Color(color) => color_control(ui, color),
        Field::ColorAndAlpha(color) => {
            let mut solid = color.truncate();
            let response = color_control(ui, &mut solid);
            named(ui.add(drag(&mut color.w, 0.01).range(0.0..=1.0).max_decimals(2).prefix("alpha ")), "alpha");
            *color = solid.extend(color.w);
            response
        }
        Field::Amount(amount) => ui.add(drag(amount, 0.01).range(0.0..=1e30)),
        Field::Within(value, low, high) => {
            let slider = Slider::new(value, *low..=*high).clamping(SliderClamping::Edits);
            named(ui.add(slider.max_decimals(2).show_value(false)), "slider");
            ui.add(drag(value, f64::from(*high - *low) / 200.0).range(*low..=*high).max_decimals(2))
        }
        Field::Optional(is_set, value, max) => {
            let checkbox = ui.checkbox(is_set, "");
            // A fraction may be zero, but a distance may not.
            let min = if *max > 1.0 { 1e-6 } else { 0.0 };
            let number = named(ui.add_enabled(*is_set, drag(value, 0.005).range(min..=*max)), "value");
            if checkbox.changed() || number.changed() {
                *value = value.max(min);
            }
            checkbox
        }
        Field::Switch(switch) => ui.checkbox(switch, ""),
        Field::Choice(word, words) => {
            let list = ComboBox::from_id_salt(key).selected_text(*word).show_ui(ui, |ui| {
                for &choice in *words {
                    ui.selectable_value(word, choice, choice);
                }
            });
            list.response
        }
    }
}

/// A colour can be brighter than white, so it is a hue that can be picked, times a number.
pub fn color_control(ui: &mut Ui, color: &mut Vec3) -> Response {
    let mut strength = color.max_element().max(1.0);
    let mut hue = (*color / strength).to_array();
    let picker = ui.color_edit_button_rgb(&mut hue);
    let number = named(ui.add(drag(&mut strength, 0.01).range(0.0..=1e30).max_decimals(2).prefix("× ")), "strength");
    if number.dragged() {
        // A strength under 1 darkens the hue itself. A drag would do that again on every frame, and end in black.
        strength = strength.max(1.0);
    }
    if picker.changed() || number.changed() {
        *color = (Vec3::from(hue) * strength).map(|channel| crate::editor::tidy(channel, 4));
    }
    picker
}

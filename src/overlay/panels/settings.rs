//! Every setting, with the camera's and the clock's buttons.

use super::{setting_groups, start};
use crate::import::find_variant;
use crate::overlay::widgets::{button, drag, hint, named, pairs, row, settings_search};
use crate::visibility::diagrams::map::counts;
use crate::workbench::{Departure, Request, Workbench};
use egui::{ComboBox, Ui};

pub fn show(ui: &mut Ui, bench: &mut Workbench, search: &mut String) {
    ui.horizontal(|ui| {
        start::camera_buttons(ui, bench);
        clock(ui, bench);
    });
    choose_clip(ui, bench);
    choose_camera(ui, bench);
    choose_model_scene(ui, bench);
    choose_variant(ui, bench);
    settings_search(ui, search);
    let mut settings = bench.settings();
    let usual = bench.usual_settings();
    setting_groups::show(ui, search, &mut settings, &usual, |ui, group| extras(ui, bench, group));
    bench.change_settings(|changed| *changed = settings);
}

fn clock(ui: &mut Ui, bench: &mut Workbench) {
    let mut seconds = bench.renderer.seconds();
    let field = drag(&mut seconds, 0.01).speed(0.01).fixed_decimals(2).range(-1e9..=1e9).suffix(" s");
    let field = named(ui.add_sized([64.0, 18.0], field), "time");
    if field.on_hover_text("The moment that is shown, as --time gives it. Drag it, or type one.").changed() {
        bench.renderer.set_time(seconds);
        bench.change_settings(|settings| settings.pause = true);
    }
}

/// What a group shows below its settings.
fn extras(ui: &mut Ui, bench: &mut Workbench, group: &str) {
    if group == "Light" {
        if button(ui, "Capture the probes again", "Probes do not follow what moves, until this is pressed.") {
            bench.renderer.recapture_probes();
        }
    } else if group == "Rooms" {
        let Some(level) = bench.renderer.scene().level() else {
            return hint(ui, "This scene has no level. The built-in `dungeon` has one.");
        };
        pairs(ui, counts(level, bench.renderer.sight()).map(|(name, count)| (name, count.to_string())));
    }
}

fn choose_clip(ui: &mut Ui, bench: &mut Workbench) {
    // The first choice is no clip, so choice n is clip n - 1.
    let mut choices = vec!["automatic".to_owned()];
    for (number, (name, seconds)) in bench.renderer.scene().clips().enumerate() {
        choices.push(format!("{number}  {name}  ({seconds:.1} s)"));
    }
    let playing = bench.settings().animation_clip.map_or(0, |clip| clip as usize + 1);
    if choices.len() > 1
        && let Some(chosen) =
            list(ui, "clip", "Which of the model's animations plays (--clip).", &choices, Some(playing))
    {
        bench.change_settings(|settings| settings.animation_clip = (chosen as u32).checked_sub(1));
    }
}

fn choose_camera(ui: &mut Ui, bench: &mut Workbench) {
    let cameras = &bench.renderer.scene().named_cameras;
    let choices: Vec<_> = cameras.iter().map(|(name, _)| name.clone()).collect();
    let in_use = cameras.iter().position(|(_, camera)| *camera == bench.renderer.camera());
    if !choices.is_empty()
        && let Some(chosen) =
            list(ui, "camera", "Looks through one of the model's cameras (--camera).", &choices, in_use)
    {
        bench.renderer.look_through(chosen);
    }
}

fn choose_model_scene(ui: &mut Ui, bench: &mut Workbench) {
    let record = bench.record();
    let choices: Vec<_> =
        record.scene_names.iter().enumerate().map(|(number, name)| format!("{number}  {name}")).collect();
    let open = record.request.model_scene.as_ref().and_then(|scene| scene.parse().ok());
    if choices.len() > 1
        && let Some(chosen) = list(ui, "scene", "Opens another of the model's scenes (--scene).", &choices, open)
    {
        bench.request(Request::Depart(Departure::OpenModelScene(chosen)));
    }
}

fn choose_variant(ui: &mut Ui, bench: &mut Workbench) {
    let record = bench.record();
    let names = &record.variant_names;
    if names.is_empty() {
        return;
    }
    // The first choice is no variant, so choice n is variant n - 1.
    let mut choices = vec!["none".to_owned()];
    choices.extend(names.iter().enumerate().map(|(number, name)| format!("{number}  {name}")));
    let open = record.request.variant.as_ref().and_then(|wanted| find_variant(names, wanted));
    let open = open.map_or(0, |number| number + 1);
    if let Some(chosen) =
        list(ui, "variant", "Which of the model's sets of materials it wears (--variant).", &choices, Some(open))
    {
        let variant = chosen.checked_sub(1).map(|number| name_or_number(names, number));
        bench.request(Request::Depart(Departure::OpenVariant(variant)));
    }
}

/// A name outlasts a new export of the model, but serves only if no earlier entry has it too.
fn name_or_number(names: &[String], number: usize) -> String {
    let name = &names[number];
    if name.is_empty() || names[..number].contains(name) { number.to_string() } else { name.clone() }
}

/// A row with a drop-down list. Returns the index of a choice that was clicked.
fn list(ui: &mut Ui, name: &str, tooltip: &str, choices: &[String], current: Option<usize>) -> Option<usize> {
    let mut chosen = None;
    let text = current.and_then(|current| choices.get(current)).map_or("choose", String::as_str);
    row(ui, name.into(), tooltip, |ui| {
        let list = ComboBox::from_id_salt(name).selected_text(text).width(176.0).truncate().show_ui(ui, |ui| {
            for (index, choice) in choices.iter().enumerate() {
                if ui.selectable_label(current == Some(index), choice).clicked() {
                    chosen = Some(index);
                }
            }
        });
        list.response
    });
    chosen
}

//! Every setting, with the camera's and the clock's buttons.

use crate::overlay::controls::setting;
use crate::overlay::widgets::{button, drag, hint, named, pairs, row, text_field};
use crate::scene::Settings;
use crate::scene::settings::{DEFINITIONS, Definition};
use crate::visibility::rooms::map::counts;
use crate::workbench::Workbench;
use egui::{CollapsingHeader, ComboBox, RichText, Ui};

const OPEN_AT_FIRST: [&str; 3] = ["Inspect", "Scatter", "Frame"];

/// These have panels of their own.
fn is_elsewhere(definition: &Definition) -> bool {
    ["Query", "Compare"].contains(&definition.group)
        || ["panel", "pixel.x", "pixel.y", "pause"].contains(&definition.key)
}

/// Returns the number of another of the model's scenes, if one was chosen.
pub fn show(ui: &mut Ui, bench: &mut Workbench, filter: &mut String) -> Option<usize> {
    ui.horizontal(|ui| {
        let is_paused = bench.settings().pause;
        if button(ui, if is_paused { "Play" } else { "Pause" }, "Stops or starts the clock (Space).") {
            bench.change_settings(|settings| settings.pause = !is_paused);
        }
        let mut seconds = bench.renderer.seconds();
        let clock = drag(&mut seconds, 0.01).speed(0.01).fixed_decimals(2).range(-1e9..=1e9).suffix(" s");
        if named(ui.add_sized([64.0, 18.0], clock), "time")
            .on_hover_text("The moment that is shown, as --time gives it. Drag it, or type one.")
            .changed()
        {
            bench.renderer.set_time(seconds);
            bench.change_settings(|settings| settings.pause = true);
        }
        if button(ui, "Reset view", "Returns to the scene's camera, and to its tour (R).") {
            bench.reset_camera();
        }
        if button(ui, "Go inside", "Jumps into a building that is framed from outside (I).") {
            bench.go_inside();
        }
    });
    let model_scene = model_choices(ui, bench);
    text_field(ui, filter, "Find a setting", "Shows only the settings whose name or meaning has this text.");
    let (mut settings, usual) = (bench.settings(), bench.usual_settings());
    groups(ui, filter, &mut settings, &usual, |ui, group| match group {
        "Light"
            if button(ui, "Capture the probes again", "Probes do not follow what moves, until this is pressed.") =>
        {
            bench.renderer.recapture_probes();
        }
        "Rooms" => match bench.renderer.scene().level() {
            Some(level) => {
                pairs(ui, counts(level, bench.renderer.sight()).map(|(name, count)| (name, count.to_string())))
            }
            None => hint(ui, "This scene has no level. The built-in `dungeon` has one."),
        },
        _ => {}
    });
    bench.change_settings(|changed| *changed = settings);
    model_scene
}

/// `extras` adds to a group, by its name. A search opens every group that has a match.
pub fn groups(
    ui: &mut Ui,
    filter: &str,
    settings: &mut Settings,
    usual: &Settings,
    mut extras: impl FnMut(&mut Ui, &str),
) {
    let filter = filter.trim().to_lowercase();
    let is_wanted = |definition: &&Definition| {
        let text = format!("{} {} {}", definition.key, definition.key.replace(['.', '_'], " "), definition.help);
        !is_elsewhere(definition) && text.to_lowercase().contains(&filter)
    };
    for group in DEFINITIONS
        .chunk_by(|a, b| a.group == b.group)
        .filter(|group| filter.is_empty() && !is_elsewhere(&group[0]) || group.iter().any(|one| is_wanted(&one)))
    {
        let name = group[0].group;
        let header = CollapsingHeader::new(RichText::new(name).strong()).id_salt((name, filter.is_empty()));
        let shown =
            header.default_open(OPEN_AT_FIRST.contains(&name) || !filter.is_empty()).show_unindented(ui, |ui| {
                group.iter().filter(is_wanted).for_each(|definition| setting(ui, definition, settings, usual));
                extras(ui, name);
            });
        shown.header_response.on_hover_text("Opens or folds this group of settings.");
    }
}

/// A model's clips, cameras and scenes, by name, where it has any to choose from.
fn model_choices(ui: &mut Ui, bench: &mut Workbench) -> Option<usize> {
    let scene = bench.renderer.scene();
    let clips =
        scene.clips().enumerate().map(|(number, (name, seconds))| format!("{number}  {name}  ({seconds:.1} s)"));
    let clips: Vec<_> = ["automatic".into()].into_iter().chain(clips).collect();
    let cameras: Vec<_> = scene.named_cameras.iter().map(|(name, _)| name.clone()).collect();
    let camera = scene.named_cameras.iter().position(|(_, named)| *named == bench.renderer.camera());
    let scenes: Vec<_> =
        bench.record().scene_names.iter().enumerate().map(|(number, name)| format!("{number}  {name}")).collect();

    let playing = bench.settings().animation_clip.map_or(0, |clip| clip as usize + 1);
    if let Some(chosen) = list(ui, "clip", "Which of the model's animations plays (--clip).", &clips, 2, Some(playing))
    {
        bench.change_settings(|settings| settings.animation_clip = (chosen as u32).checked_sub(1));
    }
    if let Some(chosen) =
        list(ui, "camera", "Looks through one of the model's cameras (--camera).", &cameras, 1, camera)
    {
        bench.renderer.look_through(chosen);
    }
    let open = bench.record().request.model_scene.as_ref().and_then(|scene| scene.parse().ok());
    list(ui, "scene", "Opens another of the model's scenes (--scene).", &scenes, 2, open)
}

fn list(
    ui: &mut Ui,
    name: &str,
    tooltip: &str,
    choices: &[String],
    fewest: usize,
    current: Option<usize>,
) -> Option<usize> {
    let mut chosen = None;
    if choices.len() >= fewest {
        let text = current.and_then(|current| choices.get(current)).map_or("choose", String::as_str);
        row(ui, name.into(), tooltip, |ui| {
            let list = ComboBox::from_id_salt(name).selected_text(text).width(176.0).truncate().show_ui(ui, |ui| {
                chosen = (0..choices.len())
                    .filter(|&index| ui.selectable_label(current == Some(index), &choices[index]).clicked())
                    .last();
            });
            list.response
        });
    }
    chosen
}

//! What the editor changes of the scene as a whole: the environment, the lens, the picture and the tour.

use super::properties::color_control;
use super::tour;
use crate::editor::FileUse;
use crate::geometry::Projection;
use crate::overlay::controls::rows;
use crate::overlay::dialogs::Dialogs;
use crate::overlay::widgets::{FileChoice, drag, file_choice, heading, named, row};
use crate::workbench::{Edit, Workbench};
use egui::{CollapsingHeader, RichText, Slider, Ui};
use std::ops::RangeInclusive;

pub fn show(ui: &mut Ui, bench: &mut Workbench, dialogs: &mut Dialogs) {
    heading(ui, "Environment");
    environment(ui, bench, dialogs);
    heading(ui, "Lens");
    lens(ui, bench);
    heading(ui, "Picture");
    let mut settings = bench.settings();
    rows(ui, &["exposure", "white_balance", "bloom_strength", "tonemap"], &mut settings);
    bench.edit_settings(settings);
    ui.separator();
    let tour =
        CollapsingHeader::new(RichText::new("Camera tour").strong()).show_unindented(ui, |ui| tour::show(ui, bench));
    tour.header_response.on_hover_text("A path that the camera follows as time passes.");
}

fn environment(ui: &mut Ui, bench: &mut Workbench, dialogs: &mut Dialogs) {
    let old = bench.editor.environment(&bench.renderer);
    let mut keys = old.clone();
    let tooltip = "The light from far away. An .hdr or .exr file can also be dropped on the window.";
    match file_choice(ui, "panorama", tooltip, keys.map.as_deref(), "one colour", &["sky", "studio", "atmosphere"]) {
        Some(FileChoice::Unset) => keys.map = None,
        Some(FileChoice::BuiltIn(name)) => keys.map = Some(name.into()),
        Some(FileChoice::File) => dialogs.ask_for_file(FileUse::Panorama),
        None => {}
    }
    let is_base_sky = keys == old && bench.renderer.scene().environment.follows_sun;
    if keys.map.as_deref() == Some("atmosphere") || is_base_sky {
        // This sky turns only with its sun.
        keys.rotation_degrees = 0.0;
    } else if keys.map.is_some() {
        degrees(ui, "turn", "Turns the panorama about the vertical.", &mut keys.rotation_degrees, -180.0..=180.0);
    } else {
        row(ui, "colour".into(), "The radiance from every direction.", |ui| color_control(ui, &mut keys.color));
    }
    row(ui, "brightness".into(), "Multiplies the radiance.", |ui| {
        ui.add(drag(&mut keys.intensity, 0.001).range(0.0..=1e9))
    });
    row(ui, "background".into(), "Whether it shows behind the scene.", |ui| ui.checkbox(&mut keys.background, ""));
    if keys != old {
        bench.edit(Edit::SetEnvironment(keys));
    }
}

fn lens(ui: &mut Ui, bench: &mut Workbench) {
    let old = bench.renderer.camera();
    let mut lens = old;
    let mut is_orthographic = matches!(lens.projection, Projection::Orthographic { .. });
    row(ui, "orthographic".into(), "Keeps parallel lines parallel.", |ui| ui.checkbox(&mut is_orthographic, ""));
    match (&mut lens.projection, is_orthographic) {
        (Projection::Perspective { fov_y_degrees }, false) => {
            degrees(ui, "field of view", "From the top of the picture to its bottom.", fov_y_degrees, 5.0..=150.0);
        }
        (Projection::Orthographic { height }, true) => metres(ui, "height", "Of what the picture shows.", height),
        (Projection::Perspective { fov_y_degrees }, true) => {
            // What the camera looks at keeps its size.
            let height = 2.0 * (0.5 * *fov_y_degrees).to_radians().tan() * old.position.distance(old.look_at);
            lens.projection = Projection::Orthographic { height: crate::editor::tidy(height, 3) };
        }
        (Projection::Orthographic { .. }, false) => {
            lens.projection = Projection::Perspective { fov_y_degrees: 60.0 };
            lens.near = if old.near > 0.0 { old.near } else { 0.1 };
        }
    }
    metres(
        ui,
        "near",
        "The nearest depth that is drawn. Until it is changed, it may make way for the scene.",
        &mut lens.near,
    );
    metres(
        ui,
        "far",
        "The farthest depth that is drawn. Until it is changed, it may make way for the scene.",
        &mut lens.far,
    );
    if lens != old {
        bench.edit(Edit::SetLens(lens));
    }
}

fn degrees(ui: &mut Ui, name: &str, tooltip: &str, value: &mut f32, range: RangeInclusive<f32>) {
    row(ui, name.into(), tooltip, |ui| {
        let slider = Slider::new(value, range).clamping(egui::SliderClamping::Never).show_value(false);
        named(ui.add(slider), "slider");
        ui.add(drag(value, 0.2).max_decimals(1).suffix("°"))
    });
}

fn metres(ui: &mut Ui, name: &str, tooltip: &str, value: &mut f32) {
    row(ui, name.into(), tooltip, |ui| ui.add(drag(value, 1e-4).range(1e-6..=1e9).suffix(" m")));
}

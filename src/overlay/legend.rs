//! The scale of the heat maps, and of a frozen view's clusters.

use super::widgets::button;
use crate::render::HEAT_PALETTE;
use crate::scene::{Settings, ViewMode};
use crate::workbench::Workbench;
use egui::{Align2, Color32, FontId, Mesh, Rect, Sense, pos2, vec2};

pub fn show(ui: &mut egui::Ui, settings: &Settings) {
    ui.label(match settings.view {
        ViewMode::Overdraw => "Surfaces drawn at each pixel",
        ViewMode::Traversal => "BVH nodes visited by the ray through each pixel",
        ViewMode::SmokeSteps => "Steps taken through smoke at each pixel",
        ViewMode::Lights => "Lights visited at each pixel",
        ViewMode::Decals => "Decals visited at each pixel",
        ViewMode::Probes => "Probes visited at each pixel",
        _ => "Entries in each frozen cluster. Red outlines were culled.",
    });
    let (area, _) = ui.allocate_exact_size(vec2(300.0, 30.0), Sense::hover());
    let bar = area.shrink2(vec2(10.0, 0.0)).with_max_y(area.top() + 12.0);
    ui.painter().add(gradient(bar));

    let heat_max = settings.heat_max;
    let doublings_per_tick = if heat_max > 256 { 2 } else { 1 };
    let powers_of_two = (0..heat_max.ilog2()).step_by(doublings_per_tick).map(|power| 1 << power);
    for count in [0].into_iter().chain(powers_of_two).chain([heat_max]) {
        // The scale is logarithmic, as the shader's is.
        let x = bar.left() + bar.width() * (1.0 + count as f32).log2() / (1.0 + heat_max as f32).log2();
        let text = if count == heat_max { format!("{count}+") } else { count.to_string() };
        let font = FontId::proportional(11.0);
        ui.painter().text(pos2(x, bar.bottom() + 3.0), Align2::CENTER_TOP, text, font, ui.visuals().text_color());
    }
}

/// Shows nothing unless the view is frozen.
pub fn freeze_buttons(ui: &mut egui::Ui, bench: &mut Workbench) {
    if !bench.settings().freeze {
        return;
    }
    ui.horizontal(|ui| {
        if button(ui, "Look from outside", "Steps aside, to where the frozen view can be seen.") {
            bench.look_from_outside();
        }
        if button(ui, "Unfreeze", "Culls and clusters for the camera again (F).") {
            bench.change_settings(|settings| settings.freeze = false);
        }
    });
}

/// A strip with two vertices for each colour of the palette.
fn gradient(bar: Rect) -> Mesh {
    let mut mesh = Mesh::default();
    for (index, [r, g, b]) in (0..).zip(HEAT_PALETTE) {
        let x = bar.left() + bar.width() * index as f32 / (HEAT_PALETTE.len() - 1) as f32;
        mesh.colored_vertex(pos2(x, bar.top()), Color32::from_rgb(r, g, b));
        mesh.colored_vertex(pos2(x, bar.bottom()), Color32::from_rgb(r, g, b));
        if index > 0 {
            mesh.add_triangle(2 * index - 2, 2 * index - 1, 2 * index);
            mesh.add_triangle(2 * index - 1, 2 * index + 1, 2 * index);
        }
    }
    mesh
}

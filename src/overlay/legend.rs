//! The scale of the heat maps, of a frozen view's clusters, and of the terrain's levels.

use super::widgets::{button, color32};
use crate::render::HEAT_PALETTE;
use crate::render::tools::debug::depth_color;
use crate::scene::{Settings, ViewMode};
use crate::workbench::Workbench;
use egui::{Align2, Color32, FontId, Mesh, Pos2, Rect, Sense, pos2, vec2};

/// After this many levels, the colours come round again.
const TERRAIN_LEVELS: u32 = 8;

pub fn is_needed(settings: &Settings) -> bool {
    has_heat(settings) || settings.view == ViewMode::TerrainLod
}

pub fn show(ui: &mut egui::Ui, settings: &Settings) {
    if settings.view == ViewMode::TerrainLod {
        terrain_scale(ui);
    }
    if has_heat(settings) {
        heat_scale(ui, settings);
    }
}

fn has_heat(settings: &Settings) -> bool {
    settings.view.is_heat_map() || settings.freeze
}

fn terrain_scale(ui: &mut egui::Ui) {
    ui.label("Cells of the height map from one vertex to the next");
    let bar = allocate_bar(ui);
    let swatch_size = vec2(bar.width() / TERRAIN_LEVELS as f32, bar.height());
    for level in 0..TERRAIN_LEVELS {
        let swatch = Rect::from_min_size(bar.min + vec2(level as f32 * swatch_size.x, 0.0), swatch_size);
        ui.painter().rect_filled(swatch, 0.0, color32(depth_color(level)));
        tick(ui, swatch.center_bottom(), (1 << level).to_string());
    }
}

fn heat_scale(ui: &mut egui::Ui, settings: &Settings) {
    ui.label(match settings.view {
        ViewMode::Overdraw => "Surfaces drawn at each pixel",
        ViewMode::Traversal => "BVH nodes visited by the ray through each pixel",
        ViewMode::SmokeSteps => "Steps taken through smoke at each pixel",
        ViewMode::Lights => "Lights visited at each pixel",
        ViewMode::Decals => "Decals visited at each pixel",
        ViewMode::Probes => "Probes visited at each pixel",
        _ => "Entries in each frozen cluster. Red outlines were culled.",
    });
    let bar = allocate_bar(ui);
    ui.painter().add(gradient(bar));

    let heat_max = settings.heat_max;
    let doublings_per_tick = if heat_max > 256 { 2 } else { 1 };
    let powers_of_two = (0..heat_max.ilog2()).step_by(doublings_per_tick).map(|power| 1 << power);
    for count in [0].into_iter().chain(powers_of_two).chain([heat_max]) {
        // The scale is logarithmic, as the shader's is.
        let x = bar.left() + bar.width() * (1.0 + count as f32).log2() / (1.0 + heat_max as f32).log2();
        let text = if count == heat_max { format!("{count}+") } else { count.to_string() };
        tick(ui, pos2(x, bar.bottom()), text);
    }
}

/// Leaves room below it for the ticks.
fn allocate_bar(ui: &mut egui::Ui) -> Rect {
    let (area, _) = ui.allocate_exact_size(vec2(300.0, 30.0), Sense::hover());
    area.shrink2(vec2(10.0, 0.0)).with_max_y(area.top() + 12.0)
}

fn tick(ui: &egui::Ui, on_bar: Pos2, text: String) {
    let font = FontId::proportional(11.0);
    ui.painter().text(on_bar + vec2(0.0, 3.0), Align2::CENTER_TOP, text, font, ui.visuals().text_color());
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

use crate::render::shaders::HEAT_PALETTE;
use crate::scene::{Settings, ViewMode};
use egui::{Align2, Color32, FontId, Mesh, Sense, pos2, vec2};

/// The heat maps' scale, which is logarithmic as in post.wgsl.
pub fn show(ui: &mut egui::Ui, settings: &Settings) {
    ui.label(match settings.view {
        ViewMode::Overdraw => "Surfaces drawn at each pixel",
        ViewMode::Traversal => "BVH nodes visited by the ray through each pixel",
        ViewMode::Lights => "Lights visited at each pixel",
        ViewMode::Decals => "Decals visited at each pixel",
        ViewMode::Probes => "Probes visited at each pixel",
        _ => "Entries in each frozen cluster. Red outlines were culled.",
    });
    let (area, _) = ui.allocate_exact_size(vec2(300.0, 30.0), Sense::hover());
    let bar = area.shrink2(vec2(10.0, 0.0)).with_max_y(area.top() + 12.0);
    let mut gradient = Mesh::default();
    for (index, [r, g, b]) in (0..).zip(HEAT_PALETTE) {
        let x = bar.left() + bar.width() * index as f32 / (HEAT_PALETTE.len() - 1) as f32;
        [bar.top(), bar.bottom()]
            .into_iter()
            .for_each(|y| gradient.colored_vertex(pos2(x, y), Color32::from_rgb(r, g, b)));
        if index > 0 {
            gradient.add_triangle(2 * index - 2, 2 * index - 1, 2 * index);
            gradient.add_triangle(2 * index - 1, 2 * index + 1, 2 * index);
        }
    }
    ui.painter().add(gradient);

    let most = settings.heat_max;
    let powers = (0..most.ilog2()).step_by(if most > 256 { 2 } else { 1 }).map(|power| 1 << power);
    for count in [0].into_iter().chain(powers).chain([most]) {
        let x = bar.left() + bar.width() * (1.0 + count as f32).log2() / (1.0 + most as f32).log2();
        let text = if count == most { format!("{count}+") } else { count.to_string() };
        ui.painter().text(
            pos2(x, bar.bottom() + 3.0),
            Align2::CENTER_TOP,
            text,
            FontId::proportional(11.0),
            ui.visuals().text_color(),
        );
    }
}

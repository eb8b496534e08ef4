//! The first panel: scenes to open, and the few settings that matter most.

use crate::overlay::controls::named_rows;
use crate::overlay::widgets::{ACCENT, button, heading, hint, named};
use crate::scene::Settings;
use crate::workbench::{Departure, Request, Workbench};
use egui::{Align2, Color32, FontId, Rect, Sense, TextureHandle, Ui};

const THUMBNAIL_POINTS: egui::Vec2 = egui::vec2(100.0, 56.0);

struct Exhibit {
    name: &'static str,
    summary: &'static str,
    png: &'static [u8],
}

macro_rules! exhibit {
    ($name:literal, $summary:literal) => {
        Exhibit {
            name: $name,
            summary: $summary,
            png: include_bytes!(concat!("../../../assets/gallery/", $name, ".png")),
        }
    };
}

const GALLERY: [Exhibit; 6] = [
    exhibit!("foundry", "A hall with lamps, fog, decals and probes."),
    exhibit!("valley", "Mountains at dusk around a town of 110,000 lights."),
    exhibit!("dungeon", "Rooms that hide each other."),
    exhibit!("thousand-lights", "A thousand moving lights on a floor."),
    exhibit!("swarm-64k", "65,536 moving lights."),
    exhibit!("lab", "Objects in empty space, for the spatial structures."),
];

/// A drawing's name, its tooltip and its setting.
type Toggle = (&'static str, &'static str, fn(&mut Settings) -> &mut bool);

const TOGGLES: [Toggle; 5] = [
    ("Grid", "The tiles and slices of the cluster grid (draw.grid).", |settings| &mut settings.draw_grid),
    ("Volumes", "How far each light, decal and probe reaches (draw.volumes).", |settings| &mut settings.draw_volumes),
    ("Light BVH", "The trees that find the lights in view (draw.bvh).", |settings| &mut settings.draw_bvh),
    ("Culling", "The octree, or whatever else culls the objects (draw.culling).", |settings| {
        &mut settings.draw_culling
    }),
    ("Freeze", "Keeps culling and clustering as they are now (F).", |settings| &mut settings.freeze),
];

const TERRAIN_TOGGLE: Toggle =
    ("Terrain", "The squares of its quadtree that are drawn (draw.terrain).", |settings| &mut settings.draw_terrain);

#[derive(Default)]
pub struct StartPanel {
    /// Empty until the panel is first shown.
    thumbnails: Vec<TextureHandle>,
}

impl StartPanel {
    pub fn show(&mut self, ui: &mut Ui, bench: &mut Workbench) {
        hint(ui, "Drag to look around, scroll to move, and fly with WASD. Click the picture to see what lights it.");
        ui.horizontal(|ui| camera_buttons(ui, bench));
        self.gallery(ui, bench);

        let mut settings = bench.settings();
        let rows = [("quality", "quality"), ("exposure", "exposure"), ("scatter.lights", "extra lights")];
        named_rows(ui, &rows, &mut settings, &bench.usual_settings());
        if settings.scatter_lights > 0 {
            let rows = [("scatter.palette", "their colours"), ("scatter.strength", "their strength")];
            named_rows(ui, &rows, &mut settings, &bench.usual_settings());
        }
        heading(ui, "See how it works");
        named_rows(ui, &[("view", "view")], &mut settings, &bench.usual_settings());
        let of_terrain = bench.renderer.scene().terrain.is_some().then_some(TERRAIN_TOGGLE);
        ui.horizontal_wrapped(|ui| {
            for (name, tooltip, switch) in TOGGLES.into_iter().chain(of_terrain) {
                let is_on = switch(&mut settings);
                *is_on ^= ui.add(egui::Button::new(name).selected(*is_on)).on_hover_text(tooltip).clicked();
            }
        });
        bench.change_settings(|changed| *changed = settings);
        if button(
            ui,
            "Look at this view from outside",
            "Freezes it, and steps aside to show its clusters. R comes back.",
        ) {
            bench.look_from_outside();
        }
    }

    fn gallery(&mut self, ui: &mut Ui, bench: &mut Workbench) {
        if self.thumbnails.is_empty() {
            self.thumbnails = GALLERY.iter().map(|exhibit| thumbnail(ui, exhibit)).collect();
        }
        for (exhibits, thumbnails) in GALLERY.chunks(3).zip(self.thumbnails.chunks(3)) {
            ui.horizontal(|ui| {
                for (exhibit, thumbnail) in exhibits.iter().zip(thumbnails) {
                    let is_open = bench.record().request.name.as_os_str() == exhibit.name;
                    if exhibit_button(ui, exhibit, thumbnail, is_open) {
                        bench.request(Request::Depart(Departure::Open(exhibit.name.into())));
                    }
                }
            });
        }
    }
}

pub fn camera_buttons(ui: &mut Ui, bench: &mut Workbench) {
    let is_paused = bench.settings().pause;
    if button(ui, if is_paused { "Play" } else { "Pause" }, "Stops or starts the clock (Space).") {
        bench.change_settings(|settings| settings.pause = !is_paused);
    }
    if button(ui, "Reset view", "Returns to the scene's camera, and to its tour (R).") {
        bench.reset_camera();
    }
    if button(ui, "Go inside", "Jumps into a building that is framed from outside (I).") {
        bench.go_inside();
    }
}

fn thumbnail(ui: &Ui, exhibit: &Exhibit) -> TextureHandle {
    let decoded = image::load_from_memory(exhibit.png).map(|image| image.into_rgba8()).unwrap_or_default();
    let pixels =
        egui::ColorImage::from_rgba_unmultiplied([decoded.width() as usize, decoded.height() as usize], &decoded);
    ui.ctx().load_texture(exhibit.name, pixels, egui::TextureOptions::LINEAR)
}

/// Returns whether it was clicked.
fn exhibit_button(ui: &mut Ui, exhibit: &Exhibit, thumbnail: &TextureHandle, is_open: bool) -> bool {
    let response = ui.add(egui::Image::new(thumbnail).fit_to_exact_size(THUMBNAIL_POINTS).sense(Sense::CLICK));
    let area = response.rect;
    let caption = Rect::from_x_y_ranges(area.x_range(), area.bottom() - 15.0..=area.bottom());
    ui.painter().rect_filled(caption, 0.0, Color32::from_black_alpha(170));
    ui.painter().text(
        caption.center(),
        Align2::CENTER_CENTER,
        exhibit.name,
        FontId::proportional(11.0),
        Color32::WHITE,
    );
    if is_open || response.hovered() {
        let color = if is_open { ACCENT } else { Color32::WHITE };
        ui.painter().rect_stroke(area, 0.0, egui::Stroke::new(1.5, color), egui::StrokeKind::Inside);
    }
    named(response, &format!("Open {}", exhibit.name)).on_hover_text(exhibit.summary).clicked()
}

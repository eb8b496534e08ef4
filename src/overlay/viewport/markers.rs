//! Small marks on the lights, decals and probes, which have no surface to click on.

use crate::geometry::Aabb;
use crate::import::ItemKind;
use crate::overlay::items::Item;
use crate::overlay::screen::Screen;
use crate::overlay::widgets::color32;
use crate::render::tools::debug::{DECAL_COLOR, PROBE_COLOR, nearest_in_view};
use crate::scene::Light;
use crate::workbench::Workbench;
use egui::{Color32, Painter, Pos2, Rect, Stroke};
use glam::Vec3;

/// Only this many of each kind are marked, the nearest ones. More would hide the picture.
const MAX_MARKERS: usize = 120;
/// A lamp often sits in its own fitting, so a surface this close to it on the screen does not hide its mark.
const FITTING_POINTS: f32 = 14.0;

pub struct Marker {
    pub item: Item,
    pub place: Pos2,
    color: Color32,
}

/// The light's hue at full brightness, roughly encoded for the display.
pub fn light_color(light: &Light) -> Color32 {
    color32((light.color / light.color.max_element().max(1e-9)).powf(0.45))
}

/// The markers of the items that no surface hides. Lights come last, so that they are painted on top.
pub fn in_sight(bench: &mut Workbench, screen: &Screen) -> Vec<Marker> {
    let mut markers = Vec::new();
    for kind in [ItemKind::Probe, ItemKind::Decal, ItemKind::Light] {
        for item in nearest_items(bench, screen, kind) {
            let point = position_of(bench, item);
            let Some(place) = screen.place_of(point) else { continue };
            let ray = screen.ray_at(place);
            let clear_metres = ray.origin().distance(point) - FITTING_POINTS * screen.metres_per_point(point);
            if !bench.renderer.solids().blocks(&ray.up_to(clear_metres.max(0.0))) {
                markers.push(Marker { item, place, color: color_of(bench, item) });
            }
        }
    }
    markers
}

fn nearest_items(bench: &Workbench, screen: &Screen, kind: ItemKind) -> Vec<Item> {
    let origins = bench.editor.source().origins(kind);
    // A deleted item of a model stays in the scene, without an address.
    let is_deleted = |index: usize| origins.get(index) == Some(&None);
    let items = (0..kind.count_in(bench.renderer.scene()))
        .filter(|&index| !is_deleted(index))
        .map(|index| Item { kind, index: index as u32 })
        .map(|item| (Aabb::from_points([position_of(bench, item)]), item));
    nearest_in_view(items, &screen.view, MAX_MARKERS).collect()
}

fn position_of(bench: &Workbench, item: Item) -> Vec3 {
    let scene = bench.renderer.scene();
    match item.kind {
        ItemKind::Decal => scene.decals[item.index as usize].volume.center,
        ItemKind::Probe => scene.probes[item.index as usize].volume.center,
        _ => scene.lights[item.index as usize].position_at(bench.renderer.seconds()),
    }
}

fn color_of(bench: &Workbench, item: Item) -> Color32 {
    match item.kind {
        ItemKind::Decal => color32(DECAL_COLOR),
        ItemKind::Probe => color32(PROBE_COLOR),
        _ => light_color(&bench.renderer.scene().lights[item.index as usize]),
    }
}

impl Marker {
    /// A square for a decal, a ring for a probe and a dot for a light.
    pub fn paint(&self, painter: &Painter) {
        let edge = Stroke::new(1.0, Color32::BLACK);
        match self.item.kind {
            ItemKind::Decal => {
                let square = Rect::from_center_size(self.place, egui::Vec2::splat(6.0));
                painter.rect(square, 0.0, self.color, edge, egui::StrokeKind::Outside)
            }
            ItemKind::Probe => {
                painter.circle(self.place, 5.0, Color32::from_black_alpha(120), Stroke::new(2.0, self.color))
            }
            _ => painter.circle(self.place, 3.5, self.color, edge),
        };
    }
}

//! Small marks on the lights, decals and probes, which have no surface to click on.

use crate::geometry::{Aabb, Ray};
use crate::import::ItemKind;
use crate::overlay::gizmo::Screen;
use crate::overlay::widgets::color32;
use crate::render::debug::{DECAL_COLOR, PROBE_COLOR, nearest_in_view};
use crate::scene::Light;
use crate::workbench::Workbench;
use egui::{Color32, Painter, Pos2, Rect, Stroke};
use glam::Vec3;

/// Of each kind, the nearest. More would hide the picture; the list has them all.
const MOST_MARKERS: usize = 120;
/// A lamp often sits in its own fitting, so a surface this close to it on the screen does not hide its mark.
const FITTING_POINTS: f32 = 14.0;

pub struct Marker {
    pub kind: ItemKind,
    pub item: u32,
    pub place: Pos2,
    color: Color32,
}

pub fn light_color(light: &Light) -> Color32 {
    color32((light.color / light.color.max_element().max(1e-9)).powf(0.45))
}

/// Of the items that no surface hides.
pub fn markers(bench: &mut Workbench, screen: &Screen) -> Vec<Marker> {
    let (scene, seconds, source) = (bench.renderer.scene(), bench.renderer.seconds(), bench.editor.source());
    let nearest = |kind: ItemKind, look: &dyn Fn(usize) -> (Vec3, Color32)| {
        let is_there = |item: &usize| source.origins(kind).get(*item).is_none_or(Option::is_some);
        let items = (0..kind.count_in(scene)).filter(is_there).map(|item| (Aabb::from_points([look(item).0]), item));
        nearest_in_view(items, &screen.view, MOST_MARKERS)
            .map(|item| (kind, item as u32, look(item)))
            .collect::<Vec<_>>()
    };
    let candidates = [
        nearest(ItemKind::Probe, &|item| (scene.probes[item].volume.center, color32(PROBE_COLOR))),
        nearest(ItemKind::Decal, &|item| (scene.decals[item].volume.center, color32(DECAL_COLOR))),
        nearest(ItemKind::Light, &|item| (scene.lights[item].position_at(seconds), light_color(&scene.lights[item]))),
    ];
    let surfaces = bench.renderer.surface_tree();
    let marker = |(kind, item, (point, color)): (ItemKind, u32, (Vec3, Color32))| {
        let place = screen.place_of(point)?;
        let ray: Ray = screen.ray_at(place);
        let clear_metres = ray.origin().distance(point) - FITTING_POINTS * screen.metres_per_point(point);
        surfaces.any_hit(&ray.up_to(clear_metres.max(0.0)), ()).is_none().then_some(Marker { kind, item, place, color })
    };
    candidates.into_iter().flatten().filter_map(marker).collect()
}

impl Marker {
    pub fn paint(&self, painter: &Painter) {
        let (edge, square) =
            (Stroke::new(1.0, Color32::BLACK), Rect::from_center_size(self.place, egui::Vec2::splat(6.0)));
        match self.kind {
            ItemKind::Decal => painter.rect(square, 0.0, self.color, edge, egui::StrokeKind::Outside),
            ItemKind::Probe => {
                painter.circle(self.place, 5.0, Color32::from_black_alpha(120), Stroke::new(2.0, self.color))
            }
            _ => painter.circle(self.place, 3.5, self.color, edge),
        };
    }
}

//! Picking items in the picture, outlining them, and adding new ones where the pointer is.

use super::Viewport;
use super::markers::markers;
use crate::editor::NewItem;
use crate::geometry::{Aabb, OrientedBox, Volume};
use crate::import::ItemKind;
use crate::overlay::gizmo::Screen;
use crate::scene::Panel;
use crate::workbench::Workbench;
use egui::{Pos2, Ui};
use glam::{Quat, Vec3};

const PICK_POINTS: f32 = 9.0;

impl Viewport {
    /// Takes an item's kind and its number in the scene.
    pub fn select(&mut self, bench: &mut Workbench, item: Option<(ItemKind, u32)>) {
        bench.editor.selection =
            item.and_then(|(kind, item)| *bench.editor.source().origins(kind).get(item as usize)?);
        self.derived_pick = item.filter(|_| bench.editor.selection.is_none());
    }

    /// On the surface under a place, or under the middle of the picture. Where there is none, it floats ahead.
    pub fn add(&mut self, bench: &mut Workbench, item: NewItem, place: Option<Pos2>) {
        let Some(screen) = self.screen else { return };
        let (point, normal) = surface_under(bench, &screen, place.unwrap_or(screen.area.center()));
        bench.edit(|editor, renderer| editor.add(renderer, item, point, normal));
        bench.change_settings(|settings| settings.panel = Panel::Edit);
        self.derived_pick = None;
    }

    /// The surface in the middle of the picture, and the length of a hundred points there.
    pub fn middle(&self, bench: &mut Workbench) -> Option<(Vec3, f32)> {
        let screen = self.screen?;
        let (point, _) = surface_under(bench, &screen, screen.area.center());
        Some((point, 100.0 * screen.metres_per_point(point)))
    }

    pub fn go_to_selection(&self, bench: &mut Workbench) {
        let bounds: Aabb = self.selected_volumes(bench).iter().map(Volume::bounds).collect();
        if bounds.is_valid() {
            bench.go_to(bounds);
        }
    }

    pub(super) fn pick_and_outline(&mut self, ui: &Ui, bench: &mut Workbench, screen: &Screen, click: Option<Pos2>) {
        let markers = markers(bench, screen);
        markers.iter().for_each(|marker| marker.paint(ui.painter()));
        if let Some(click) = click {
            let near = markers.iter().filter(|marker| marker.place.distance(click) <= PICK_POINTS);
            let marked = near.min_by(|a, b| a.place.distance(click).total_cmp(&b.place.distance(click)));
            let object = || Some((ItemKind::Object, bench.renderer.pick(&screen.ray_at(click))?.object));
            let picked = marked.map(|marker| (marker.kind, marker.item)).or_else(object);
            self.select(bench, picked);
        }
        let has_item = |&(kind, item): &(ItemKind, u32)| {
            (bench.editor.source().origins(kind).len()..kind.count_in(bench.renderer.scene()))
                .contains(&(item as usize))
        };
        self.derived_pick = self.derived_pick.filter(has_item).filter(|_| bench.editor.selection.is_none());
        bench.renderer.drawings.highlights = self.selected_volumes(bench);
    }

    fn selected_volumes(&self, bench: &Workbench) -> Vec<Volume> {
        let selected = bench.editor.selection.map(|address| (address.kind(), bench.editor.source().items_at(address)));
        let Some((kind, items)) = selected.or(self.derived_pick.map(|(kind, item)| (kind, vec![item]))) else {
            return Vec::new();
        };
        let (live, scene) = (bench.renderer.live_scene(), bench.renderer.scene());
        let items = items.into_iter().filter(|&item| (item as usize) < kind.count_in(scene));
        match kind {
            ItemKind::Light => items.filter_map(|light| live.light_volume(light)).collect(),
            ItemKind::Decal => items.map(|decal| Volume::Box(scene.decals[decal as usize].volume)).collect(),
            ItemKind::Probe => items.map(|probe| Volume::Box(scene.probes[probe as usize].volume)).collect(),
            ItemKind::Object => {
                let bounds: Aabb = items.map(|object| live.object_bounds(object)).filter(Aabb::is_valid).collect();
                let shape = || {
                    Volume::Box(OrientedBox { center: bounds.center(), rotation: Quat::IDENTITY, size: bounds.size() })
                };
                Vec::from_iter(bounds.is_valid().then(shape))
            }
        }
    }
}

fn surface_under(bench: &mut Workbench, screen: &Screen, place: Pos2) -> (Vec3, Vec3) {
    let (ray, camera) = (screen.ray_at(place), bench.renderer.camera());
    let ahead = (ray.at(camera.position.distance(camera.look_at)), Vec3::Y);
    bench.renderer.pick(&ray).map_or(ahead, |pick| (pick.point, pick.normal))
}

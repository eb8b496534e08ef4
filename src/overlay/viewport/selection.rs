//! Picking items in the picture, and outlining them.

use super::annotations;
use super::markers::{self, Marker};
use crate::geometry::{Aabb, OrientedBox, Volume};
use crate::import::{Address, ItemKind};
use crate::overlay::items::Item;
use crate::overlay::screen::Screen;
use crate::scene::Brush;
use crate::visibility::queries::Pick;
use crate::workbench::Workbench;
use egui::{Pos2, Ui};
use glam::Quat;

/// A click this near to a marker picks it, and not the object behind.
const PICK_POINTS: f32 = 9.0;
const MAX_OUTLINES: usize = 200;

/// The editor keeps the selection of anything that a file states. This adds the items that the editor cannot change.
#[derive(Default)]
pub struct Selection {
    derived: Option<Item>,
}

impl Selection {
    /// The selected item, if it is a scattered one.
    pub fn derived(&self) -> Option<Item> {
        self.derived
    }

    pub fn select(&mut self, bench: &mut Workbench, item: Item) {
        let address = item.narrowest_address(bench);
        bench.select(address);
        self.derived = address.is_none().then_some(item);
    }

    pub fn clear(&mut self, bench: &mut Workbench) {
        bench.select(None);
        self.derived = None;
    }

    /// Whether it is the main selected item. It must not be an object, several of which may share an address.
    pub fn holds(&self, bench: &Workbench, item: Item) -> bool {
        item.address(bench).map_or(self.derived == Some(item), |address| bench.editor.selection.main() == Some(address))
    }

    /// The selected light's number in the scene, if a light is selected.
    pub fn light(&self, bench: &Workbench) -> Option<u32> {
        let stated = bench.editor.selection.main().filter(|address| address.kind() == ItemKind::Light);
        let derived = self.derived.filter(|item| item.kind == ItemKind::Light).map(|item| item.index);
        stated.and_then(|address| bench.editor.source().items_at(address).first().copied()).or(derived)
    }

    /// Forgets a derived item that is gone, or that gave way to something the editor selected.
    pub fn sync(&mut self, bench: &Workbench) {
        if bench.editor.selection.main().is_some() || self.derived.is_some_and(|item| !item.is_derived(bench)) {
            self.derived = None;
        }
    }

    /// Brings the camera to the selected item.
    pub fn go_to(&self, bench: &mut Workbench) {
        let bounds: Aabb = self.outlines(bench).iter().map(Volume::bounds).collect();
        if bounds.is_valid() {
            bench.go_to(bounds);
        }
    }

    pub fn pick_and_outline(&mut self, ui: &Ui, bench: &mut Workbench, screen: &Screen, click: Option<Pos2>) {
        let markers = markers::in_sight(bench, screen);
        for marker in &markers {
            marker.paint(ui.painter());
        }
        if let Some(click) = click {
            let is_adding = ui.input(|input| input.modifiers.command || input.modifiers.shift);
            let item = item_at(bench, screen, &markers, click);
            let brush = item.and_then(|item| brush_under(bench, screen, item, click));
            match (item, brush.or_else(|| item?.narrowest_address(bench))) {
                (_, Some(address)) if is_adding => bench.select(bench.editor.selection.toggled(address)),
                (_, Some(address)) => bench.select(Some(address)),
                _ if is_adding => {}
                (Some(derived), None) => self.select(bench, derived),
                (None, None) => self.clear(bench),
            }
        }
        self.outline(ui, bench, screen);
    }

    pub fn outline(&self, ui: &Ui, bench: &mut Workbench, screen: &Screen) {
        if let Some(light) = self.light(bench) {
            annotations::label_range(ui.painter(), bench, screen, light);
        }
        let outlines = self.outlines(bench);
        bench.renderer.debug_draw_mut().set_highlights(outlines);
    }

    fn outlines(&self, bench: &Workbench) -> Vec<Volume> {
        let source = bench.editor.source();
        let of_stated = |&address: &Address| match source.brush_at(address) {
            Some(brush) => vec![Volume::Box(bench.renderer.scene().brushes[brush].volume)],
            // A material's objects may lie far apart.
            None if matches!(address, Address::Material { .. }) => {
                let objects = source.items_at(address).into_iter().take(MAX_OUTLINES);
                objects.flat_map(|object| outlines_of(bench, ItemKind::Object, vec![object])).collect()
            }
            None => outlines_of(bench, address.kind(), source.items_moving_with(address)),
        };
        let stated = bench.editor.selection.all().iter().rev().take(MAX_OUTLINES).flat_map(of_stated);
        stated
            .chain(self.derived.into_iter().flat_map(|item| outlines_of(bench, item.kind, vec![item.index])))
            .collect()
    }
}

/// For a click on a level's walls: the last brush whose box has its surface nearest to that point.
fn brush_under(bench: &mut Workbench, screen: &Screen, item: Item, place: Pos2) -> Option<Address> {
    if item.kind != ItemKind::Object || !bench.renderer.scene().is_level_object(item.index) {
        return None;
    }
    let point = bench.renderer.solids().pick(&screen.ray_at(place))?.point;
    let millimetres = |brush: &Brush| {
        let local = brush.volume.rotation.inverse() * (point - brush.volume.center);
        (1e3 * (local.abs() - 0.5 * brush.volume.size).max_element().abs()) as u32
    };
    let brushes = bench.renderer.scene().brushes.iter().zip(bench.editor.source().brushes());
    brushes.rev().min_by_key(|(brush, _)| millimetres(brush)).map(|(_, &address)| address)
}

fn item_at(bench: &mut Workbench, screen: &Screen, markers: &[Marker], place: Pos2) -> Option<Item> {
    let distance = |marker: &Marker| marker.place.distance(place);
    if let Some(nearest) = markers.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))
        && distance(nearest) <= PICK_POINTS
    {
        return Some(nearest.item);
    }
    let hit = bench.renderer.solids().pick(&screen.ray_at(place)).filter(|hit| hit.object != Pick::TERRAIN)?;
    Some(Item { kind: ItemKind::Object, index: hit.object })
}

/// Each light, decal or probe has its own volume. Objects share one box around them all.
fn outlines_of(bench: &Workbench, kind: ItemKind, indices: Vec<u32>) -> Vec<Volume> {
    let live = bench.renderer.live_scene();
    let scene = live.scene();
    let indices = indices.into_iter().filter(|&index| (index as usize) < kind.count_in(scene));
    match kind {
        ItemKind::Light => indices.filter_map(|light| live.light_volume(light)).collect(),
        ItemKind::Decal => indices.map(|decal| Volume::Box(scene.decals[decal as usize].volume)).collect(),
        ItemKind::Probe => indices.map(|probe| Volume::Box(scene.probes[probe as usize].volume)).collect(),
        ItemKind::Object => {
            let bounds: Aabb = indices.map(|object| live.object_bounds(object)).filter(Aabb::is_valid).collect();
            if !bounds.is_valid() {
                return Vec::new();
            }
            vec![Volume::Box(OrientedBox { center: bounds.center(), rotation: Quat::IDENTITY, size: bounds.size() })]
        }
    }
}

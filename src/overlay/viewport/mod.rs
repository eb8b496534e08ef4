//! The pointer over the picture: it picks, drags the gizmos, and otherwise moves the camera.

mod annotations;
mod dragging;
mod gestures;
mod markers;
mod selection;
mod split_line;

pub use selection::Selection;

use super::gizmo::Mode;
use super::screen::Screen;
use crate::editor::NewItem;
use crate::render::versus::Versus;
use crate::scene::{CompareMode, Panel};
use crate::workbench::{Edit, Gestures, Workbench};
use dragging::Gizmos;
use egui::{Pos2, Sense, Ui};
use glam::Vec3;
use split_line::SplitLine;

#[derive(Default)]
pub struct Viewport {
    /// What the selected item's gizmo does.
    pub mode: Mode,
    pub selection: Selection,
    /// As of the last frame.
    screen: Option<Screen>,
    gizmos: Gizmos,
    split_line: SplitLine,
    /// The [`Workbench::scene_count`] of the scene that the selection and any drag belong to.
    scene_count: u64,
}

/// Where the ray under a place meets the scene.
pub struct SurfacePoint {
    pub point: Vec3,
    pub normal: Vec3,
    /// See [`Screen::metres_per_point`].
    pub metres_per_point: f32,
}

impl Viewport {
    /// Lets go of what belongs to a scene that is no longer open.
    pub fn sync(&mut self, bench: &Workbench) {
        if self.scene_count != bench.scene_count {
            self.scene_count = bench.scene_count;
            self.selection = Selection::default();
            self.gizmos = Gizmos::default();
        }
        self.selection.sync(bench);
    }

    /// `panel` is None while the overlay is hidden. The root `ui` lies under every panel, so it gets only the input
    /// that they leave.
    pub fn show(&mut self, ui: &mut Ui, bench: &mut Workbench, panel: Option<Panel>) -> Gestures {
        let picture = ui.interact(ui.ctx().content_rect(), egui::Id::unique("picture"), Sense::CLICK | Sense::DRAG);
        let mut screen = Screen { view: bench.renderer.view(bench.size), area: picture.rect };
        if bench.settings().compare == CompareMode::Beside {
            // The marks and the pointer are side A's.
            screen.area = screen.area.translate(egui::vec2(-Versus::BESIDE_SHIFT * screen.area.width(), 0.0));
        }
        self.screen = Some(screen);
        let click = if picture.clicked() { picture.interact_pointer_pos() } else { None };

        bench.renderer.debug_draw_mut().set_highlights(Vec::new());
        let mut grabbable = Vec::new();
        match panel {
            Some(Panel::Edit) => {
                self.selection.pick_and_outline(ui, bench, &screen, click);
                grabbable = dragging::of_selection(bench, screen, self.mode);
            }
            Some(Panel::Query | Panel::Learn) => {
                annotations::number_query_steps(ui.painter(), bench, &screen);
                grabbable = dragging::of_query(bench.renderer.scene(), &bench.settings(), screen);
            }
            Some(Panel::Cost) => self.selection.outline(ui, bench, &screen),
            Some(Panel::Pixel) => annotations::mark_inspected_pixel(ui.painter(), bench, &screen),
            _ => {}
        }
        // A lesson would lose its place.
        let inspects = !matches!(panel, None | Some(Panel::Edit | Panel::Query | Panel::Learn));
        if let Some(click) = click.filter(|_| inspects) {
            inspect_at(bench, &screen, click);
        }
        self.gizmos.show(ui, bench, &picture, &grabbable);

        let has_split_line = panel.is_some() && bench.settings().compare == CompareMode::Split;
        if has_split_line && !self.gizmos.is_held() {
            self.split_line.drag(ui, bench, &picture);
        } else {
            self.split_line.release();
        }
        if has_split_line || panel.is_some() && bench.settings().compare == CompareMode::Beside {
            split_line::paint(ui.painter(), bench, picture.rect);
        }
        let is_drag_taken = self.gizmos.is_held() || self.split_line.is_held();
        gestures::read(ui, &picture, if is_drag_taken { egui::Vec2::ZERO } else { picture.drag_delta() })
    }

    /// Adds an item on the surface under a place, or with None in the middle of the picture.
    pub fn add(&mut self, bench: &mut Workbench, item: NewItem, place: Option<Pos2>) {
        let Some(SurfacePoint { point, normal, .. }) = self.surface_under(bench, place) else { return };
        bench.edit(Edit::Add { item, point, normal });
        bench.change_settings(|settings| settings.panel = Panel::Edit);
    }

    /// The surface under a place, or with None in the middle of the picture. Where the ray hits nothing, it is a level
    /// surface as far away as the camera's target. None before the first frame.
    pub fn surface_under(&self, bench: &mut Workbench, place: Option<Pos2>) -> Option<SurfacePoint> {
        let screen = self.screen?;
        let ray = screen.ray_at(place.unwrap_or(screen.area.center()));
        let camera = bench.renderer.camera();
        let hit = bench.renderer.solids().pick(&ray);
        let point = hit.as_ref().map_or(ray.at(camera.position.distance(camera.look_at)), |hit| hit.point);
        let normal = hit.map_or(Vec3::Y, |hit| hit.normal);
        Some(SurfacePoint { point, normal, metres_per_point: screen.metres_per_point(point) })
    }
}

fn inspect_at(bench: &mut Workbench, screen: &Screen, place: Pos2) {
    let share = (place - screen.area.min) / screen.area.size();
    bench.change_settings(|settings| {
        settings.panel = Panel::Pixel;
        settings.pixel_x = share.x.clamp(0.0, 1.0);
        settings.pixel_y = share.y.clamp(0.0, 1.0);
    });
}

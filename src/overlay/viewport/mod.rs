//! The pointer over the picture: it picks, drags the gizmos, and otherwise moves the camera.

mod markers;
mod selection;

use super::gizmo::{Gizmo, Grip, Mode, Screen};
use crate::editor::{Handle, Movement};
use crate::import::ItemKind;
use crate::scene::{CompareMode, Panel, QueryPlay, QueryShape};
use crate::workbench::{Gestures, Workbench};
use egui::{Align2, Color32, FontId, Key, PointerButton, Pos2, Response, Stroke, Ui};
use glam::{Quat, Vec2, Vec3};

#[derive(Default)]
pub struct Viewport {
    pub mode: Mode,
    /// A picked item that no file states: a scattered one, or a level's wall.
    pub derived_pick: Option<(ItemKind, u32)>,
    screen: Option<Screen>,
    drag: Option<(Target, Gizmo, Grip, Pos2)>,
    is_dragging_split: bool,
}

/// What a gizmo moves, as it was when the drag began.
#[derive(Clone, Copy)]
enum Target {
    Item(Handle),
    /// The query's position, with its end if it has one.
    QueryPosition([Vec3; 2]),
    QueryEnd(Vec3),
}

impl Viewport {
    /// The root `ui` lies under every panel, so it gets only the input that they leave.
    pub fn show(&mut self, ui: &mut Ui, bench: &mut Workbench, panel: Panel, is_hidden: bool) -> Gestures {
        let response =
            ui.interact(ui.ctx().content_rect(), egui::Id::unique("picture"), egui::Sense::CLICK | egui::Sense::DRAG);
        let screen =
            *self.screen.insert(Screen { view: bench.renderer.camera().view(bench.size), area: response.rect });
        let click = response.interact_pointer_pos().filter(|_| response.clicked());
        bench.renderer.drawings.highlights.clear();
        match panel {
            Panel::Edit => self.pick_and_outline(ui, bench, &screen, click),
            Panel::Pixel => inspect(ui, bench, &screen, click),
            Panel::Query => super::panels::number_the_steps(ui.painter(), bench, &screen),
            _ => {}
        }
        self.drag_gizmos(ui, bench, &response, screen, panel);
        self.is_dragging_split &= response.dragged();
        if bench.settings().compare == CompareMode::Split && !is_hidden {
            self.drag_split(ui, bench, &response);
        }
        let is_taken = self.drag.is_some() || self.is_dragging_split;
        gestures(ui, &response, if is_taken { egui::Vec2::ZERO } else { response.drag_delta() })
    }

    fn gizmos(&self, bench: &mut Workbench, screen: Screen, panel: Panel) -> Vec<(Target, Gizmo)> {
        let (settings, mover) =
            (bench.settings(), |pivot| Gizmo { screen, mode: Mode::Move, pivot, own_axes: Quat::IDENTITY });
        let (start, end) = (settings.query_position, settings.query_end);
        match (panel, settings.query_shape_in_use()) {
            (Panel::Edit, _) => {
                let handle = bench.editor.selection.and_then(|address| bench.editor.handle(&bench.renderer, address));
                Vec::from_iter(handle.map(|handle| {
                    (Target::Item(handle), Gizmo { mode: self.mode, own_axes: handle.axes, ..mover(handle.pivot) })
                }))
            }
            (Panel::Query, _) if settings.query_play == QueryPlay::Build => Vec::new(),
            (Panel::Query, QueryShape::Ray | QueryShape::Capsule) => {
                vec![(Target::QueryPosition([start, end]), mover(start)), (Target::QueryEnd(end), mover(end))]
            }
            (Panel::Query, shape) if shape != QueryShape::None => {
                vec![(Target::QueryPosition([start, end]), mover(start))]
            }
            _ => Vec::new(),
        }
    }

    fn drag_gizmos(&mut self, ui: &Ui, bench: &mut Workbench, response: &Response, screen: Screen, panel: Panel) {
        let (press, pointer, snaps) =
            ui.input(|input| (input.pointer.press_origin(), input.pointer.latest_pos(), input.modifiers.command));
        if let Some(press) = press.filter(|_| response.drag_started_by(PointerButton::Primary)) {
            let mut gizmos = self.gizmos(bench, screen, panel).into_iter();
            self.drag = gizmos.find_map(|(target, gizmo)| Some((target, gizmo, gizmo.grip_at(press)?, press)));
        }
        let has_moved = response.drag_started() || ui.input(|input| input.pointer.delta() != egui::Vec2::ZERO);
        if let Some(((target, gizmo, grip, press), pointer)) = self.drag.zip(pointer) {
            match (target, gizmo.movement(grip, [press, pointer], snaps)) {
                // In a very large scene only the outline follows the pointer, and the item moves when it is let go.
                (Target::Item(handle), Some(movement)) if !bench.editor.is_quick() && response.dragged() => {
                    bench
                        .renderer
                        .drawings
                        .highlights
                        .iter_mut()
                        .for_each(|volume| *volume = handle.preview(*volume, movement));
                }
                (Target::Item(handle), Some(movement)) if has_moved || !bench.editor.is_quick() => {
                    bench.edit(|editor, renderer| editor.apply(renderer, &handle, movement));
                }
                (Target::QueryPosition([start, end]), Some(Movement::Move(shift))) => {
                    bench.change_settings(|settings| {
                        (settings.query_position, settings.query_end) = (start + shift, end + shift)
                    });
                }
                (Target::QueryEnd(end), Some(Movement::Move(shift))) => {
                    bench.change_settings(|settings| settings.query_end = end + shift)
                }
                _ => {}
            }
        }
        self.drag.take_if(|_| !response.dragged());
        for (target, gizmo) in self.gizmos(bench, screen, panel) {
            let is_held =
                |(held, ..): &(Target, _, _, _)| std::mem::discriminant(held) == std::mem::discriminant(&target);
            let hovered =
                || response.hover_pos().filter(|_| self.drag.is_none()).and_then(|pointer| gizmo.grip_at(pointer));
            gizmo.paint(ui.painter(), self.drag.filter(is_held).map(|(_, _, grip, _)| grip).or_else(hovered));
        }
    }

    fn drag_split(&mut self, ui: &Ui, bench: &mut Workbench, response: &Response) {
        let area = response.rect;
        let x = area.left() + bench.settings().compare_split * area.width();
        let is_on_line = |pointer: Option<Pos2>| pointer.is_some_and(|pointer| (pointer.x - x).abs() < 8.0);
        self.is_dragging_split |= response.drag_started()
            && self.drag.is_none()
            && is_on_line(ui.input(|input| input.pointer.press_origin()));
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| self.is_dragging_split) {
            bench.change_settings(|settings| {
                settings.compare_split = ((pointer.x - area.left()) / area.width()).clamp(0.0, 1.0)
            });
        }
        if self.is_dragging_split || is_on_line(response.hover_pos()) {
            ui.ctx().set_cursor_icon(egui::CursorIcon::ResizeHorizontal);
        }
        ui.painter().vline(x, area.y_range(), Stroke::new(1.5, Color32::WHITE));
        for (side, offset) in [("A", -14.0), ("B", 14.0)] {
            let place = egui::pos2(x + offset, area.center().y);
            ui.painter().circle_filled(place, 10.0, Color32::from_black_alpha(200));
            ui.painter().text(place, Align2::CENTER_CENTER, side, FontId::proportional(13.0), Color32::WHITE);
        }
    }
}

/// Takes a click as the pixel to inspect, and joins that pixel to the lights that give it most.
fn inspect(ui: &Ui, bench: &mut Workbench, screen: &Screen, click: Option<Pos2>) {
    const JOINED_LIGHTS: usize = 12;
    if let Some(share) = click.map(|click| (click - screen.area.min) / screen.area.size()) {
        bench.change_settings(|settings| {
            (settings.pixel_x, settings.pixel_y) = (share.x.clamp(0.0, 1.0), share.y.clamp(0.0, 1.0))
        });
    }
    let (settings, painter) = (bench.settings(), ui.painter());
    let pixel = screen.area.min + screen.area.size() * egui::vec2(settings.pixel_x, settings.pixel_y);
    for given in bench
        .tools
        .inspection
        .iter()
        .flat_map(|found| &found.listed[0])
        .take(JOINED_LIGHTS)
        .filter(|light| light.given != Vec3::ZERO)
    {
        let light = bench
            .renderer
            .scene()
            .lights
            .get(given.item as usize)
            .filter(|light| light.kind != crate::scene::LightKind::Directional);
        if let Some((light, place)) =
            light.and_then(|light| Some((light, screen.place_of(light.position_at(bench.renderer.seconds()))?)))
        {
            painter.line_segment([pixel, place], Stroke::new(1.0, markers::light_color(light)));
            painter.circle_filled(place, 3.5, markers::light_color(light));
        }
    }
    painter.circle_stroke(pixel, 7.0, Stroke::new(3.5, Color32::BLACK));
    painter.circle_stroke(pixel, 7.0, Stroke::new(1.5, Color32::WHITE));
}

fn gestures(ui: &Ui, scene: &Response, drag_points: egui::Vec2) -> Gestures {
    let (is_typing, drag) =
        (ui.ctx().egui_wants_keyboard_input(), Vec2::new(drag_points.x, drag_points.y) / scene.rect.height().max(1.0));
    let (is_primary, is_hovered) = (scene.dragged_by(PointerButton::Primary), scene.hovered());
    ui.input(|input| {
        let axis = |more, less| f32::from(input.key_down(more)) - f32::from(input.key_down(less));
        let fly = Vec3::new(axis(Key::D, Key::A), axis(Key::E, Key::Q), axis(Key::W, Key::S));
        let is_turning = is_primary && (!input.modifiers.shift || fly != Vec3::ZERO);
        let pace = if input.modifiers.shift { 4.0 } else { 1.0 };
        Gestures {
            turn: if is_turning { drag } else { Vec2::ZERO },
            slide: if is_turning { Vec2::ZERO } else { drag },
            zoom: if is_hovered { 0.003 * input.smooth_scroll_delta.y + input.zoom_delta().ln() } else { 0.0 },
            fly: if is_typing || input.modifiers.command { Vec3::ZERO } else { pace * fly },
        }
    })
}

//! Which gizmos are in the picture, and what dragging one does.

use crate::editor::{Handle, Movement};
use crate::import::Address;
use crate::overlay::gizmo::{Gizmo, Grip, Mode, Steps};
use crate::overlay::screen::Screen;
use crate::scene::{QueryPlay, QueryShape, Scene, Settings};
use crate::workbench::{Edit, Workbench};
use egui::{PointerButton, Pos2, Response, Ui};
use glam::{Quat, Vec3};

/// A gizmo, and what it moves.
#[derive(Clone, Copy)]
pub struct Grabbable {
    target: Target,
    gizmo: Gizmo,
}

#[derive(Clone, Copy)]
enum Target {
    Item {
        address: Address,
        handle: Handle,
    },
    /// The query's position, which takes its end along.
    QueryPosition {
        position: Vec3,
        end: Vec3,
    },
    QueryEnd(Vec3),
}

#[derive(Clone, Copy)]
struct Drag {
    /// As it was when the drag began. Every step starts from there, so that errors do not add up.
    grabbed: Grabbable,
    grip: Grip,
    start: Pos2,
}

#[derive(Default)]
pub struct Gizmos {
    drag: Option<Drag>,
}

/// The selected item's gizmo, if an item is selected.
pub fn of_selection(bench: &mut Workbench, screen: Screen, mode: Mode) -> Vec<Grabbable> {
    let Some(address) = bench.editor.selection.main() else { return Vec::new() };
    let Some(handle) = bench.editor.handle(&bench.renderer, address) else { return Vec::new() };
    let gizmo = Gizmo { screen, mode, pivot: handle.pivot, own_axes: handle.axes };
    vec![Grabbable { target: Target::Item { address, handle }, gizmo }]
}

/// A gizmo for the query's position, and one for its end if its shape has one.
pub fn of_query(scene: &Scene, settings: &Settings, screen: Screen) -> Vec<Grabbable> {
    let mover = |target, pivot| {
        let gizmo = Gizmo { screen, mode: Mode::Move, pivot, own_axes: Quat::IDENTITY };
        Grabbable { target, gizmo }
    };
    let Settings { query_position: position, query_end: end, .. } = *settings;
    let in_scene = scene.with_query_in_scene(*settings);
    let at_position = mover(Target::QueryPosition { position, end }, in_scene.query_position);
    match settings.query_shape_in_use() {
        _ if settings.query_play == QueryPlay::Build => Vec::new(),
        QueryShape::None => Vec::new(),
        shape if shape.has_end() => vec![at_position, mover(Target::QueryEnd(end), in_scene.query_end)],
        _ => vec![at_position],
    }
}

impl Gizmos {
    pub fn is_held(&self) -> bool {
        self.drag.is_some()
    }

    pub fn show(&mut self, ui: &Ui, bench: &mut Workbench, picture: &Response, grabbable: &[Grabbable]) {
        if picture.drag_started_by(PointerButton::Primary)
            && let Some(start) = ui.input(|input| input.pointer.press_origin())
        {
            let grab = |&grabbed: &Grabbable| Some(Drag { grabbed, grip: grabbed.gizmo.grip_at(start)?, start });
            self.drag = grabbable.iter().find_map(grab);
        }
        if let Some(drag) = self.drag {
            drag.update(ui, bench, picture);
        }
        if !picture.dragged() {
            self.drag = None;
        }
        for Grabbable { target, gizmo } in grabbable {
            let lit_grip = match self.drag {
                Some(drag) if drag.grabbed.target.is_same_kind(target) => Some(drag.grip),
                Some(_) => None,
                None => picture.hover_pos().and_then(|pointer| gizmo.grip_at(pointer)),
            };
            gizmo.paint(ui.painter(), lit_grip);
        }
    }
}

impl Target {
    fn is_same_kind(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }
}

impl Drag {
    /// Moves the target to where the pointer is now.
    fn update(&self, ui: &Ui, bench: &mut Workbench, picture: &Response) {
        let Some(pointer) = ui.input(|input| input.pointer.latest_pos()) else { return };
        let steps = if ui.input(|input| input.modifiers.command) { Steps::Coarse } else { Steps::Fine };
        let Some(movement) = self.grabbed.gizmo.movement(self.grip, self.start, pointer, steps) else { return };
        match (self.grabbed.target, movement) {
            (Target::Item { address, handle }, _) => {
                let is_due = if bench.editor.is_quick() {
                    picture.drag_started() || ui.input(|input| input.pointer.delta() != egui::Vec2::ZERO)
                } else {
                    // In a very large scene only the outline follows the pointer, and the item moves when it is let go.
                    let outlines = bench.renderer.debug_draw_mut().set_highlights(Vec::new());
                    let moved = outlines.into_iter().map(|outline| handle.preview(outline, movement)).collect();
                    bench.renderer.debug_draw_mut().set_highlights(moved);
                    !picture.dragged()
                };
                if is_due {
                    bench.edit(Edit::Drag { address, handle, movement });
                }
            }
            (Target::QueryPosition { position, end }, Movement::Move(shift)) => bench.change_settings(|settings| {
                settings.query_position = position + shift;
                settings.query_end = end + shift;
            }),
            (Target::QueryEnd(end), Movement::Move(shift)) => {
                bench.change_settings(|settings| settings.query_end = end + shift);
            }
            _ => {}
        }
    }
}

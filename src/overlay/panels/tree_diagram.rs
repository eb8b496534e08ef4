//! The query tool's tree as a diagram, coloured and numbered as its boxes are in the picture.

use crate::overlay::widgets::{MARGIN, color32, floating_beside, hint, outer_width};
use crate::overlay::{PANEL_WIDTH, READOUT_WIDTH};
use crate::render::debug::{QueryTool, Role};
use crate::scene::QueryPlay;
use crate::workbench::Workbench;
use egui::{Align2, Color32, Context, FontId, Stroke, Ui};
use std::collections::HashMap;

const MOST_NODES: usize = 255;
const HEIGHT_POINTS: f32 = 170.0;

/// A node of the diagram. Children follow their parent.
struct Dot {
    number: u32,
    depth: u32,
    parent: Option<usize>,
    /// In leaves from the left.
    column: f32,
    /// The step that reached it, if that is shown.
    step: Option<(usize, Role)>,
}

pub fn show(context: &Context, bench: &Workbench) {
    let Some(tool) = bench.renderer.drawings.query.as_ref().filter(|tool| !tool.nodes.is_empty()) else { return };
    let width =
        context.content_rect().width() - outer_width(PANEL_WIDTH) - outer_width(READOUT_WIDTH) - outer_width(MARGIN);
    if width < 200.0 {
        return;
    }
    floating_beside(context, "tree", Align2::LEFT_BOTTOM, Some(PANEL_WIDTH), |ui| {
        ui.set_width(width);
        let is_build = bench.settings().query_play == QueryPlay::Build;
        let dots = lay_out(tool, is_build);
        hint(
            ui,
            format!(
                "{} {} of the tree's {} nodes",
                match dots.len() {
                    _ if is_build => "The top",
                    MOST_NODES => "The query's first",
                    _ => "The query meets",
                },
                dots.len(),
                tool.nodes.len()
            ),
        );
        paint(ui, &dots, tool.shown_count());
    });
}

/// For a traversal the nodes that it meets, and for a build those nearest the root.
fn lay_out(tool: &QueryTool, is_build: bool) -> Vec<Dot> {
    let steps =
        (0..tool.step_count()).map(|index| (index, tool.step(index))).filter(|(_, step)| step.role.is_of_a_node());
    let mut met: Vec<_> = steps
        .take(if is_build { usize::MAX } else { 4 * MOST_NODES })
        .filter_map(|(index, step)| Some((tool.node(step.number)?, index, step.role)))
        .collect();
    if is_build {
        met.sort_by_key(|(node, ..)| node.depth);
    }
    let (mut places, mut dots) = (HashMap::new(), Vec::new());
    for (node, index, role) in met {
        if dots.len() < MOST_NODES && !places.contains_key(&node.number) {
            places.insert(node.number, dots.len());
            let (parent, step) = (
                node.parent.and_then(|parent| places.get(&parent).copied()),
                (index < tool.shown_count()).then_some((index, role)),
            );
            dots.push(Dot { number: node.number, depth: node.depth, parent, column: 0.0, step });
        }
    }
    // Each node gets as many columns as it has leaves, and stands in the middle of them.
    let mut leaves = vec![0.0_f32; dots.len()];
    for (place, dot) in dots.iter().enumerate().rev() {
        leaves[place] = leaves[place].max(1.0);
        dot.parent.into_iter().for_each(|parent| leaves[parent] += leaves[place]);
    }
    let (mut next_free, mut next_root) = (vec![0.0; dots.len()], 0.0);
    for (place, dot) in dots.iter_mut().enumerate() {
        let free = dot.parent.map_or(&mut next_root, |parent| &mut next_free[parent]);
        let first = std::mem::replace(free, *free + leaves[place]);
        (next_free[place], dot.column) = (first, first + 0.5 * leaves[place]);
    }
    dots
}

fn paint(ui: &mut Ui, dots: &[Dot], shown_count: usize) {
    let (response, painter) =
        ui.allocate_painter(egui::vec2(ui.available_width(), HEIGHT_POINTS), egui::Sense::hover());
    let columns = dots.iter().map(|dot| dot.column + 0.5).fold(1.0, f32::max);
    let (area, levels) = (response.rect.shrink(9.0), dots.iter().map(|dot| dot.depth).max().unwrap_or(0).max(1) as f32);
    let place = |dot: &Dot| area.min + area.size() * egui::vec2(dot.column / columns, dot.depth as f32 / levels);
    let color = |dot: &Dot| dot.step.map_or(Color32::from_gray(70), |(_, role)| color32(role.color()));
    let radius = (0.45 * area.width() / columns).min(0.6 * area.height() / levels).clamp(1.5, 8.0);
    for (dot, parent) in dots.iter().filter_map(|dot| Some((dot, &dots[dot.parent?]))) {
        painter.line_segment([place(parent), place(dot)], Stroke::new(1.0, color(dot).gamma_multiply(0.6)));
    }
    for dot in dots {
        let is_current = dot.step.is_some_and(|(index, _)| index + 1 == shown_count);
        let radius = if is_current { 9.0 } else { radius };
        painter.circle(
            place(dot),
            radius,
            color(dot),
            if is_current { Stroke::new(1.5, Color32::WHITE) } else { Stroke::NONE },
        );
        if let Some((index, _)) = dot.step.filter(|_| radius >= 6.5) {
            painter.text(place(dot), Align2::CENTER_CENTER, index + 1, FontId::proportional(9.0), Color32::BLACK);
        }
    }
    let nearest = |pointer: egui::Pos2| {
        dots.iter().min_by(|a, b| place(a).distance(pointer).total_cmp(&place(b).distance(pointer)))
    };
    if let Some(dot) = response.hover_pos().and_then(nearest) {
        let step = dot.step.map_or(String::new(), |(index, _)| format!(", step {}", index + 1));
        response.on_hover_text_at_pointer(format!("Node {}, depth {}{step}", dot.number, dot.depth));
    }
}

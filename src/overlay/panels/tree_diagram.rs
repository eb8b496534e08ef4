//! The query tool's tree as a diagram, coloured and numbered as its nodes are in the picture.

use crate::overlay::widgets::{MARGIN, PANEL_WIDTH, READOUT_WIDTH, color32, floating_beside, hint, outer_width};
use crate::render::tools::debug::{QueryTool, Role};
use crate::scene::QueryPlay;
use crate::workbench::Workbench;
use egui::{Align2, Color32, Context, FontId, Stroke, Ui};
use std::collections::HashMap;

const MAX_NODES: usize = 255;
const HEIGHT_POINTS: f32 = 170.0;

/// A node of the diagram. A parent comes before its children in the list of dots.
struct Dot {
    number: u32,
    depth: u32,
    /// An index into the list of dots.
    parent: Option<usize>,
    /// The distance from the left, counted in leaves.
    column: f32,
    /// The index of the first step that reached the node, and what that step did.
    step: usize,
    role: Role,
}

pub fn show(context: &Context, bench: &Workbench) {
    let Some(tool) = bench.renderer.debug_draw().query() else { return };
    let width =
        context.content_rect().width() - outer_width(PANEL_WIDTH) - outer_width(READOUT_WIDTH) - outer_width(MARGIN);
    if tool.nodes.is_empty() || width < 200.0 {
        return;
    }
    floating_beside(context, "tree", Align2::LEFT_BOTTOM, Some(PANEL_WIDTH), |ui| {
        ui.set_width(width);
        let play = bench.settings().query_play;
        let mut dots = choose_dots(tool, play);
        assign_columns(&mut dots);
        let which = match dots.len() {
            _ if play == QueryPlay::Build => "The top",
            MAX_NODES => "The query's first",
            _ => "The query meets",
        };
        hint(ui, format!("{which} {} of the tree's {} nodes", dots.len(), tool.nodes.len()));
        paint(ui, &dots, tool.shown_count());
    });
}

/// For a traversal the first nodes that it meets, and for a build those nearest the root.
fn choose_dots(tool: &QueryTool, play: QueryPlay) -> Vec<Dot> {
    let node_steps = (0..tool.step_count()).filter(|&step| tool.step(step).role.is_of_a_node());
    // A traversal can meet a node more than once, so it takes more steps than nodes to fill the diagram.
    let max_steps = if play == QueryPlay::Build { usize::MAX } else { 4 * MAX_NODES };
    let with_node = |step: usize| Some((step, tool.node(tool.step(step).number)?));
    let mut met: Vec<_> = node_steps.take(max_steps).filter_map(with_node).collect();
    if play == QueryPlay::Build {
        met.sort_by_key(|(_, node)| node.depth);
    }

    let mut dots = Vec::new();
    let mut dot_of_node = HashMap::new();
    for (step, node) in met {
        if dots.len() < MAX_NODES && !dot_of_node.contains_key(&node.number) {
            let parent = node.parent.and_then(|parent| dot_of_node.get(&parent).copied());
            dot_of_node.insert(node.number, dots.len());
            let role = tool.step(step).role;
            dots.push(Dot {
                number: tool.label_of(&tool.step(step)),
                depth: node.depth,
                parent,
                column: 0.0,
                step,
                role,
            });
        }
    }
    dots
}

/// Each node gets as many columns as it has leaves, and stands in the middle of them.
fn assign_columns(dots: &mut [Dot]) {
    let mut leaves = vec![0.0_f32; dots.len()];
    for (index, dot) in dots.iter().enumerate().rev() {
        leaves[index] = leaves[index].max(1.0);
        if let Some(parent) = dot.parent {
            leaves[parent] += leaves[index];
        }
    }
    // Each node hands out its columns to its children, from the left.
    let mut next_child_column = vec![0.0; dots.len()];
    let mut next_root_column = 0.0;
    for (index, dot) in dots.iter_mut().enumerate() {
        let next_column = match dot.parent {
            Some(parent) => &mut next_child_column[parent],
            None => &mut next_root_column,
        };
        let first_column = *next_column;
        *next_column += leaves[index];
        next_child_column[index] = first_column;
        dot.column = first_column + 0.5 * leaves[index];
    }
}

/// Nodes that the first `shown_count` steps have not reached are grey.
fn paint(ui: &mut Ui, dots: &[Dot], shown_count: usize) {
    let (response, painter) =
        ui.allocate_painter(egui::vec2(ui.available_width(), HEIGHT_POINTS), egui::Sense::hover());
    let area = response.rect.shrink(9.0);
    let columns = dots.iter().map(|dot| dot.column + 0.5).fold(1.0, f32::max);
    let levels = dots.iter().map(|dot| dot.depth).max().unwrap_or(0).max(1) as f32;
    let radius = (0.45 * area.width() / columns).min(0.6 * area.height() / levels).clamp(1.5, 8.0);
    let place = |dot: &Dot| area.min + area.size() * egui::vec2(dot.column / columns, dot.depth as f32 / levels);
    let is_reached = |dot: &Dot| dot.step < shown_count;
    let color = |dot: &Dot| if is_reached(dot) { color32(dot.role.color()) } else { Color32::from_gray(70) };

    for dot in dots {
        if let Some(parent) = dot.parent {
            painter.line_segment([place(&dots[parent]), place(dot)], Stroke::new(1.0, color(dot).gamma_multiply(0.6)));
        }
    }
    for dot in dots {
        let is_current = dot.step + 1 == shown_count;
        let radius = if is_current { 9.0 } else { radius };
        let edge = if is_current { Stroke::new(1.5, Color32::WHITE) } else { Stroke::NONE };
        painter.circle(place(dot), radius, color(dot), edge);
        let has_room_for_a_number = radius >= 6.5;
        if is_reached(dot) && has_room_for_a_number {
            painter.text(place(dot), Align2::CENTER_CENTER, dot.number, FontId::proportional(9.0), Color32::BLACK);
        }
    }
    if let Some(pointer) = response.hover_pos()
        && let Some(dot) = dots.iter().min_by(|a, b| place(a).distance(pointer).total_cmp(&place(b).distance(pointer)))
    {
        let step = if is_reached(dot) { format!(", step {}", dot.step + 1) } else { String::new() };
        response.on_hover_text_at_pointer(format!("Node {}, depth {}{step}", dot.number, dot.depth));
    }
}

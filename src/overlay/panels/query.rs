//! The query tool's controls and counts.

use super::{rival, split_plot};
use crate::geometry::Aabb;
use crate::import::ItemKind;
use crate::overlay::controls::{named_rows, rows, setting};
use crate::overlay::items::Item;
use crate::overlay::viewport::Viewport;
use crate::overlay::widgets::{button, button_if, byte_size, color32, heading, hint, named, pairs, swatches};
use crate::render::tools::debug::{QueryTool, Role};
use crate::scene::settings::DEFINITIONS;
use crate::scene::{CompareMode, Culling, QueryFind, QueryItems, QueryPlay, QueryShape, Settings};
use crate::workbench::Workbench;
use egui::{CollapsingHeader, Slider, Ui};
use glam::Vec3;

const LISTED_ANSWERS: usize = 50;
const SECONDS_PER_STEP: f64 = 0.25;
/// A new query sets `draw.dim` to this.
const DIMMING: f32 = 0.5;

#[derive(Default)]
pub struct QueryPanel {
    /// While the steps play: when the last one was shown.
    played_at: Option<f64>,
}

impl QueryPanel {
    pub fn show(&mut self, ui: &mut Ui, bench: &mut Workbench, viewport: &Viewport) {
        let mut settings = bench.settings();
        if settings.query == QueryShape::None {
            introduction(ui, &mut settings);
            if settings.query != QueryShape::None {
                start(bench, viewport, &mut settings);
            }
        } else {
            rows(ui, &["query.shape"], &mut settings);
            if settings.query == QueryShape::None && rival::query_of(bench).is_some() {
                settings.compare = CompareMode::Off;
            }
            shape_controls(ui, &mut settings);
            rival::choose(ui, bench, &mut settings);
            named_rows(ui, &[("draw.dim", "dim the scene")], &mut settings, &bench.settings());
            ui.horizontal(|ui| place_buttons(ui, bench, viewport, &mut settings));
        }
        bench.change_settings(|changed| *changed = settings);
        self.show_results(ui, bench);
    }

    /// Shows nothing unless there is a query.
    pub fn show_results(&mut self, ui: &mut Ui, bench: &mut Workbench) {
        let Some(tool) = bench.renderer.debug_draw().query() else { return };
        let mut settings = bench.settings();
        if settings.query_play == QueryPlay::Traversal {
            heading(ui, "Cost");
            match rival::query_of(bench) {
                Some(second) => rival::compare(ui, [tool, second].map(|tool| counts(tool, &settings))),
                None => pairs(ui, counts(tool, &settings)),
            }
        }
        self.steps(ui, tool, &mut settings);
        if settings.query_play == QueryPlay::Traversal {
            answers(ui, bench, tool);
        } else {
            split_plot::show(ui, tool, &settings);
        }
        bench.change_settings(|changed| *changed = settings);
    }

    fn steps(&mut self, ui: &mut Ui, tool: &QueryTool, settings: &mut Settings) {
        heading(ui, "Step by step");
        let old_play = settings.query_play;
        rows(ui, &["query.play"], settings);
        if settings.query_play != old_play {
            // A build is of interest from its first split on, and a traversal as a whole.
            settings.query_step = (settings.query_play == QueryPlay::Build).then_some(1);
            return;
        }
        let count = tool.step_count();
        let now = ui.input(|input| input.time);
        let old_step = settings.query_step.map_or(count, |step| (step as usize).min(count));
        let mut step = old_step;
        ui.horizontal(|ui| {
            let is_playing = self.played_at.is_some();
            let tooltip = "Shows the steps one after another, with the scene's clock stopped.";
            if button(ui, if is_playing { "Stop" } else { "Play" }, tooltip) {
                settings.pause = true;
                self.played_at = if is_playing { None } else { Some(now) };
                if !is_playing && step == count {
                    step = 0;
                }
            }
            if button_if(ui, step > 0, "Back", "One step back.") {
                step = step.saturating_sub(1);
            }
            if button_if(ui, step < count, "Next", "One step on.") {
                step += 1;
            }
            ui.spacing_mut().slider_width = 160.0;
            named(ui.add(Slider::new(&mut step, 0..=count).show_value(false)), "step")
                .on_hover_text("How many of the steps are shown (--set query.step=…).");
        });
        if let Some(played_at) = self.played_at {
            if now - played_at >= SECONDS_PER_STEP {
                step += 1;
            }
            if step >= count {
                self.played_at = None;
            } else if step != old_step {
                self.played_at = Some(now);
            }
            ui.ctx().request_repaint_after_secs(SECONDS_PER_STEP as f32);
        }
        if step != old_step {
            // None shows every step, however many there come to be.
            settings.query_step = if step < count { Some(step as u32) } else { None };
        }
        match tool.shown_count() {
            0 => hint(ui, "No step yet."),
            shown => hint(ui, format!("Step {shown} of {count}: {}", describe(tool, shown - 1))),
        }
        if settings.query_play == QueryPlay::Traversal {
            let roles =
                [(Role::Visited, "visited"), (Role::Pruned, "pruned"), (Role::Tested, "tested"), (Role::Hit, "found")];
            swatches(ui, roles.map(|(role, meaning)| (color32(role.color()), meaning)));
        }
    }
}

fn introduction(ui: &mut Ui, settings: &mut Settings) {
    hint(ui, "Move a shape through the scene, and watch a structure find what it touches.");
    if button(ui, "Start with a sphere", "Puts a sphere on the surface in the middle of the picture.") {
        settings.query = QueryShape::Sphere;
    }
    rows(ui, &["query.shape"], settings);
}

fn start(bench: &mut Workbench, viewport: &Viewport, settings: &mut Settings) {
    // A tour would fly away from the shape.
    bench.stop_tour();
    if settings.query_position == Vec3::ZERO {
        move_here(bench, viewport, settings);
    }
    if settings.draw_dim == 0.0 {
        settings.draw_dim = DIMMING;
    }
}

fn place_buttons(ui: &mut Ui, bench: &mut Workbench, viewport: &Viewport, settings: &mut Settings) {
    let bounds = bench.renderer.debug_draw().query().map(QueryTool::subject_bounds).filter(Aabb::is_valid);
    if button(ui, "Bring it into view", "Brings the camera to the query.")
        && let Some(bounds) = bounds
    {
        bench.go_to(bounds);
    }
    if button(ui, "Move it here", "Puts the shape on the surface in the middle of the picture.") {
        bench.stop_tour();
        move_here(bench, viewport, settings);
    }
}

/// Puts the shape just above the surface in the middle of the picture, at a size that is easy to see.
fn move_here(bench: &mut Workbench, viewport: &Viewport, settings: &mut Settings) {
    let Some(surface) = viewport.surface_under(bench, None) else { return };
    let unit_metres = 100.0 * surface.metres_per_point;
    let center = surface.point + 0.2 * unit_metres * Vec3::Y;
    let half_length = 1.5 * unit_metres * bench.renderer.view(bench.size).right;
    let is_long = settings.query_shape_in_use().has_end();
    let in_file = |point| bench.renderer.scene().position_in_file(point).as_vec3();
    settings.query_position = in_file(if is_long { center - half_length } else { center });
    settings.query_end = in_file(center + half_length);
    settings.query_size = crate::editor::tidy(0.6 * unit_metres, 2).min(1e6);
}

fn shape_controls(ui: &mut Ui, settings: &mut Settings) {
    rows(ui, &["query.find", "query.structure", "query.items"], settings);
    let keys: &[&str] = match (settings.query_find, settings.query_shape_in_use()) {
        (QueryFind::Pairs, _) => &["query.size"],
        (QueryFind::Nearest, _) => &["query.position", "query.count"],
        (_, QueryShape::Point) => &["query.position"],
        (_, QueryShape::Ray) => &["query.position", "query.end"],
        (_, QueryShape::Capsule | QueryShape::Frustum) => &["query.position", "query.end", "query.size"],
        _ => &["query.position", "query.size"],
    };
    rows(ui, keys, settings);
    let prefixes: &[&str] = match settings.query_structure {
        Culling::Bvh => &["bvh."],
        Culling::Octree => &["octree."],
        // A quadtree shares most of the octree's parameters.
        Culling::Quadtree => &["quadtree.", "octree.c", "octree.d", "octree.l", "octree.s"],
        Culling::KdTree => &["kdtree."],
        Culling::Grid | Culling::HierarchicalGrid => &["grid."],
        Culling::RTree => &["rtree."],
        Culling::SphereTree => &["spheretree."],
        _ => return,
    };
    let parameters = CollapsingHeader::new("The structure's parameters").show_unindented(ui, |ui| {
        for definition in DEFINITIONS {
            if prefixes.iter().any(|prefix| definition.key.starts_with(prefix)) {
                setting(ui, definition, settings, &Settings::default());
            }
        }
    });
    parameters.header_response.on_hover_text("Culling shares them.");
}

fn counted(count: usize, noun: &str) -> String {
    if count == 1 { format!("1 {noun}") } else { format!("{count} {noun}s") }
}

fn counts(tool: &QueryTool, settings: &Settings) -> Vec<(&'static str, String)> {
    let trace = &tool.trace;
    let noun = if settings.query_items == QueryItems::Lights { "light" } else { "object" };
    let found = if settings.query_find == QueryFind::Pairs {
        counted(trace.pairs.len(), "pair")
    } else {
        counted(trace.items.len(), noun)
    };
    let mut rows = vec![("found", if trace.is_cut_short { format!("{found}, then gave up") } else { found })];
    if let Some(metres) = trace.distance {
        rows.push(("distance", format!("{metres:.3} m")));
    }
    rows.push(("nodes tested", format!("{} of {}", trace.cost.nodes_tested, tool.nodes.len())));
    rows.push(("items tested", trace.cost.items_tested.to_string()));
    rows.push(("brute force would test", trace.brute_force_tests.to_string()));
    let tests = trace.cost.nodes_tested + trace.cost.items_tested;
    if tests > 0 && !trace.is_cut_short {
        let percent = 100.0 * tests as f64 / trace.brute_force_tests.max(1) as f64;
        rows.push(("tests, to brute force's", format!("{percent:.2}%")));
    }
    rows.push(("memory", byte_size(tool.memory_bytes() as u64)));
    rows
}

fn answers(ui: &mut Ui, bench: &Workbench, tool: &QueryTool) {
    let kind = if bench.settings().query_items == QueryItems::Lights { ItemKind::Light } else { ItemKind::Object };
    let list = CollapsingHeader::new("What it found").show_unindented(ui, |ui| {
        let label = |index: u32| Item { kind, index }.label(bench);
        if tool.trace.pairs.is_empty() {
            for &item in tool.trace.items.iter().take(LISTED_ANSWERS) {
                hint(ui, label(item));
            }
        }
        for &[one, other] in tool.trace.pairs.iter().take(LISTED_ANSWERS) {
            hint(ui, format!("{} and {}", label(one), label(other)));
        }
    });
    list.header_response.on_hover_text(format!("The first {LISTED_ANSWERS}, by name."));
}

fn describe(tool: &QueryTool, index: usize) -> String {
    let step = tool.step(index);
    let number = tool.label_of(&step);
    let depth = tool.node(step.number).map_or(0, |node| node.depth);
    match step.role {
        Role::Visited => format!("node {number}, at depth {depth}, passes its test and is entered."),
        Role::Pruned => format!("node {number}, at depth {depth}, fails its test, and all below it is skipped."),
        Role::Tested => format!("item {number} is tested."),
        Role::Hit => format!("item {number} is an answer, or the best so far."),
        Role::Built { .. } => format!("node {number} is made, at depth {depth}."),
    }
}

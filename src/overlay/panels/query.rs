//! The query tool's controls and counts.

use super::item_list::label_of_item;
use crate::import::ItemKind;
use crate::overlay::controls::{rows, setting};
use crate::overlay::gizmo::Screen;
use crate::overlay::viewport::Viewport;
use crate::overlay::widgets::{button, button_if, byte_size, color32, heading, hint, named, pairs, swatches};
use crate::render::debug::{QueryTool, Role};
use crate::scene::settings::DEFINITIONS;
use crate::scene::{Culling, QueryFind, QueryItems, QueryPlay, QueryShape, Settings};
use crate::workbench::Workbench;
use egui::{Align2, CollapsingHeader, Color32, FontId, Painter, Slider, Ui};

/// The latest steps carry their numbers in the picture.
const NUMBERED_STEPS: usize = 12;
const LISTED_ANSWERS: usize = 50;
const SECONDS_PER_STEP: f64 = 0.25;

#[derive(Default)]
pub struct QueryPanel {
    /// While the steps play: when the last one was shown.
    played_at: Option<f64>,
}

impl QueryPanel {
    pub fn show(&mut self, ui: &mut Ui, bench: &mut Workbench, viewport: &Viewport) {
        let mut settings = bench.settings();
        let is_new = settings.query == QueryShape::None;
        if is_new {
            hint(ui, "Move a shape through the scene, and watch a structure find what it touches.");
            if button(ui, "Start with a sphere", "Puts a sphere on the surface in the middle of the picture.") {
                settings.query = QueryShape::Sphere;
            }
        }
        rows(ui, &["query.shape"], &mut settings);
        if !is_new {
            shape_controls(ui, &mut settings);
        }
        let is_unplaced = is_new && settings.query != QueryShape::None && settings.query_position == glam::Vec3::ZERO;
        if (is_unplaced
            || !is_new
                && button(ui, "Bring it into view", "Puts the shape on the surface in the middle of the picture."))
            && let Some((point, metres)) = viewport.middle(bench)
        {
            let across = 1.5 * metres * bench.renderer.camera().view(bench.size).right;
            let (lift, is_long) = (
                0.2 * metres * glam::Vec3::Y,
                matches!(settings.query_shape_in_use(), QueryShape::Ray | QueryShape::Capsule),
            );
            settings.query_position = point + lift - if is_long { across } else { glam::Vec3::ZERO };
            (settings.query_end, settings.query_size) =
                (point + lift + across, crate::editor::tidy(0.6 * metres, 2).min(1e6));
        }
        if let Some(tool) = bench.renderer.drawings.query.as_ref().filter(|_| !is_new) {
            counts(ui, tool, &settings);
            self.steps(ui, tool, &mut settings);
            answers(ui, bench, tool);
        }
        bench.change_settings(|changed| *changed = settings);
    }

    fn steps(&mut self, ui: &mut Ui, tool: &QueryTool, settings: &mut Settings) {
        heading(ui, "Step by step");
        rows(ui, &["query.play"], settings);
        let (count, now) = (tool.step_count(), ui.input(|input| input.time));
        let before = settings.query_step.map_or(count, |step| (step as usize).min(count));
        let mut step = before;
        ui.horizontal(|ui| {
            if button(
                ui,
                if self.played_at.is_some() { "Stop" } else { "Play" },
                "Shows the steps one after another, with the scene's clock stopped.",
            ) {
                self.played_at = self.played_at.xor(Some(now));
                (step, settings.pause) = (if step == count && self.played_at.is_some() { 0 } else { step }, true);
            }
            step -= usize::from(button_if(ui, step > 0, "Back", "One step back."));
            step += usize::from(button_if(ui, step < count, "Next", "One step on."));
            ui.spacing_mut().slider_width = 160.0;
            named(ui.add(Slider::new(&mut step, 0..=count).show_value(false)), "step")
                .on_hover_text("How many of the steps are shown (--set query.step=…).");
        });
        if let Some(played_at) = self.played_at {
            step = (step + usize::from(now - played_at >= SECONDS_PER_STEP)).min(count);
            self.played_at = (step < count).then_some(if step == before { played_at } else { now });
            ui.ctx().request_repaint_after_secs(SECONDS_PER_STEP as f32);
        }
        if step != before {
            settings.query_step = (step < count).then_some(step as u32);
        }
        let shown = tool.shown_count();
        hint(
            ui,
            shown
                .checked_sub(1)
                .map_or("No step yet.".into(), |last| format!("Step {shown} of {count}: {}", describe(tool, last))),
        );
        if settings.query_play == QueryPlay::Traversal {
            let roles =
                [(Role::Visited, "visited"), (Role::Pruned, "pruned"), (Role::Tested, "tested"), (Role::Hit, "found")];
            swatches(ui, roles.map(|(role, meaning)| (color32(role.color()), meaning)));
        }
    }
}

fn shape_controls(ui: &mut Ui, settings: &mut Settings) {
    rows(ui, &["query.find", "query.structure", "query.items"], settings);
    let keys: &[&str] = match (settings.query_find, settings.query_shape_in_use()) {
        (QueryFind::Pairs, _) => &["query.size"],
        (QueryFind::Nearest, _) => &["query.position", "query.count"],
        (_, QueryShape::Point) => &["query.position"],
        (_, QueryShape::Ray) => &["query.position", "query.end"],
        (_, QueryShape::Capsule) => &["query.position", "query.end", "query.size"],
        _ => &["query.position", "query.size"],
    };
    rows(ui, keys, settings);
    let prefixes: &[&str] = match settings.query_structure {
        Culling::Bvh => &["bvh."],
        Culling::Octree => &["octree."],
        Culling::Quadtree => &["quadtree.", "octree.c", "octree.d", "octree.l", "octree.s"],
        Culling::KdTree => &["kdtree."],
        Culling::Grid => &["grid."],
        _ => return,
    };
    let parameters = CollapsingHeader::new("The structure's parameters").show_unindented(ui, |ui| {
        let own =
            DEFINITIONS.iter().filter(|definition| prefixes.iter().any(|prefix| definition.key.starts_with(prefix)));
        own.for_each(|definition| setting(ui, definition, settings, &Settings::default()));
    });
    parameters.header_response.on_hover_text("Culling shares them.");
}

fn counts(ui: &mut Ui, tool: &QueryTool, settings: &Settings) {
    let (trace, noun) = (&tool.trace, if settings.query_items == QueryItems::Lights { "lights" } else { "objects" });
    let tests = trace.cost.nodes_tested + trace.cost.items_tested;
    let found = if settings.query_find == QueryFind::Pairs {
        format!("{} pairs", trace.pairs.len())
    } else {
        format!("{} {noun}", trace.items.len())
    };
    heading(ui, "Cost");
    let rows = [
        Some(("found", if trace.is_cut_short { format!("{found}, then gave up") } else { found })),
        trace.distance.map(|metres| ("distance", format!("{metres:.3} m"))),
        Some(("nodes tested", format!("{} of {}", trace.cost.nodes_tested, tool.nodes.len()))),
        Some(("items tested", trace.cost.items_tested.to_string())),
        Some(("brute force would test", trace.brute_force_tests.to_string())),
        (tests > 0 && !trace.is_cut_short).then(|| {
            ("tests, to brute force's", format!("{:.2}%", 100.0 * tests as f64 / trace.brute_force_tests.max(1) as f64))
        }),
        Some(("memory", byte_size(tool.memory_bytes() as u64))),
    ];
    pairs(ui, rows.into_iter().flatten());
}

fn answers(ui: &mut Ui, bench: &Workbench, tool: &QueryTool) {
    let kind = if bench.settings().query_items == QueryItems::Lights { ItemKind::Light } else { ItemKind::Object };
    let list = CollapsingHeader::new("What it found").show_unindented(ui, |ui| {
        let label = |item: u32| label_of_item(bench, kind, item);
        let pairs = tool.trace.pairs.iter().map(|&[one, other]| format!("{} and {}", label(one), label(other)));
        let items = tool.trace.items.iter().filter(|_| tool.trace.pairs.is_empty()).map(|&item| label(item));
        pairs.chain(items).take(LISTED_ANSWERS).for_each(|line| hint(ui, line));
    });
    list.header_response.on_hover_text(format!("The first {LISTED_ANSWERS}, by name."));
}

fn describe(tool: &QueryTool, index: usize) -> String {
    let step = tool.step(index);
    let (number, depth) = (step.number, tool.node(step.number).map_or(0, |node| node.depth));
    match step.role {
        Role::Visited => format!("node {number}, at depth {depth}, passes its test and is entered."),
        Role::Pruned => format!("node {number}, at depth {depth}, fails its test, and all below it is skipped."),
        Role::Tested => format!("item {number} is tested."),
        Role::Hit => format!("item {number} is an answer, or the best so far."),
        Role::Built { .. } => format!("node {number} is made, at depth {depth}."),
    }
}

pub fn number_the_steps(painter: &Painter, bench: &Workbench, screen: &Screen) {
    let Some(tool) = bench.renderer.drawings.query.as_ref().filter(|_| bench.settings().query_step.is_some()) else {
        return;
    };
    for index in tool.shown_count().saturating_sub(NUMBERED_STEPS)..tool.shown_count() {
        let step = tool.step(index);
        if let Some(place) = screen.place_of(step.bounds.center()) {
            painter.circle(
                place,
                10.0,
                Color32::from_black_alpha(210),
                egui::Stroke::new(1.0, color32(step.role.color())),
            );
            painter.text(place, Align2::CENTER_CENTER, index + 1, FontId::proportional(10.0), Color32::WHITE);
        }
    }
}

//! The query tool: a shape, a structure, and the steps by which one searched the other.

use super::pen::{MOST_BOXES, Pen, depth_color};
use super::trees::surroundings;
use crate::geometry::{Aabb, Sphere, View};
use crate::scene::{QueryFind, QueryItems, QueryPlay, QueryShape, Settings};
use crate::spatial::{NodeInfo, SpatialIndex, Step};
use crate::visibility::queries::{Structure, Trace, light_bounds};
use crate::visibility::{LiveScene, Revisions};
use glam::Vec3;
use std::collections::HashMap;

#[derive(Debug)]
pub struct QueryTool {
    structure: Structure,
    /// In the order of building.
    pub nodes: Vec<NodeInfo>,
    places_by_number: HashMap<u32, usize>,
    pub trace: Trace,
    settings: Settings,
    scene_state: (f64, Revisions),
}

/// What a step did with a node or an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Visited,
    Pruned,
    Tested,
    Hit,
    Built { depth: u32 },
}

/// One step of the traversal or the build.
#[derive(Clone, Copy, Debug)]
pub struct ShownStep {
    pub role: Role,
    /// Of the node, or of the item.
    pub number: u32,
    pub bounds: Aabb,
}

impl Role {
    /// For display.
    pub fn color(self) -> Vec3 {
        match self {
            Self::Visited => Vec3::new(0.35, 0.65, 1.0),
            Self::Pruned => Vec3::new(1.0, 0.33, 0.3),
            Self::Tested => Vec3::new(1.0, 0.85, 0.3),
            Self::Hit => Vec3::new(0.35, 1.0, 0.45),
            Self::Built { depth } => depth_color(depth),
        }
    }

    pub fn is_of_a_node(self) -> bool {
        !matches!(self, Self::Tested | Self::Hit)
    }
}

impl QueryTool {
    /// Runs the query of the scene's settings, with as much of the last frame's work as still holds.
    pub fn following(last: Option<Self>, live: &LiveScene) -> Self {
        let (settings, moment) = (live.scene().settings, if live.has_motion() { live.seconds() } else { 0.0 });
        let scene_state = (moment, live.revisions);
        let last = match last {
            Some(last)
                if (Settings { query_step: settings.query_step, ..last.settings }, last.scene_state)
                    == (settings, scene_state) =>
            {
                return Self { settings, ..last };
            }
            last => last,
        };
        let bounds =
            if settings.query_items == QueryItems::Lights { light_bounds(live) } else { live.culler.bounds.clone() };
        let structure = match last.filter(|last| last.settings.query_items == settings.query_items) {
            Some(Self { mut structure, .. }) => {
                structure.follow(settings.query_structure, &settings, &bounds);
                structure
            }
            None => Structure::new(settings.query_structure, &settings, bounds),
        };
        let (nodes, trace) = (structure.nodes_in_build_order(), structure.trace(&settings));
        let places_by_number = nodes.iter().enumerate().map(|(place, node)| (node.number, place)).collect();
        Self { structure, nodes, places_by_number, trace, settings, scene_state }
    }

    pub fn node(&self, number: u32) -> Option<&NodeInfo> {
        self.nodes.get(*self.places_by_number.get(&number)?)
    }

    /// Differs when the panels would show something else.
    pub fn fingerprint(&self) -> (Settings, (f64, Revisions)) {
        (self.settings, self.scene_state)
    }

    pub fn memory_bytes(&self) -> usize {
        self.structure.index().memory_bytes()
    }

    pub fn step_count(&self) -> usize {
        if self.settings.query_play == QueryPlay::Build { self.nodes.len() } else { self.trace.steps.len() }
    }

    /// How many steps the `query.step` setting lets through.
    pub fn shown_count(&self) -> usize {
        self.settings.query_step.map_or(usize::MAX, |step| step as usize).min(self.step_count())
    }

    pub fn step(&self, index: usize) -> ShownStep {
        if self.settings.query_play == QueryPlay::Build {
            let NodeInfo { number, depth, tight, .. } = self.nodes[index];
            return ShownStep { role: Role::Built { depth }, number, bounds: tight };
        }
        let (role, number) = match self.trace.steps[index] {
            Step::Visited(node) => (Role::Visited, node),
            Step::Pruned(node) => (Role::Pruned, node),
            Step::Tested(item) => (Role::Tested, item),
            Step::Hit(item) => (Role::Hit, item),
        };
        let of_node = || self.node(number).map_or(Aabb::EMPTY, |node| node.bounds);
        ShownStep {
            role,
            number,
            bounds: if role.is_of_a_node() { of_node() } else { self.structure.bounds[number as usize] },
        }
    }

    pub fn draw(&self, view: &View, pen: &mut Pen) {
        let (shown, is_stepping) = (self.shown_count(), self.settings.query_step.is_some());
        let within = surroundings(self.structure.bounds.iter().copied().filter(Aabb::is_valid).collect());
        // Played through, the latest steps matter most; shown whole, the first ones, which are nearest the root.
        let first = if is_stepping { shown.saturating_sub(MOST_BOXES) } else { 0 };
        for (index, step) in (first..shown).take(MOST_BOXES).map(|index| (index, self.step(index))) {
            let is_current = is_stepping && index + 1 == shown;
            // A hit that a nearer one replaced is no answer.
            let role = if step.role == Role::Hit && shown == self.step_count() { Role::Tested } else { step.role };
            pen.dip(role.color(), if is_current { 1.0 } else { 0.55 });
            pen.bounds(step.bounds, within);
            if is_current && step.bounds.is_valid() {
                pen.dip(role.color(), 0.12);
                pen.box_faces(
                    Aabb { min: step.bounds.min.max(within.min), max: step.bounds.max.min(within.max) }.corners(),
                );
            }
        }
        if self.settings.query_play == QueryPlay::Traversal {
            if shown == self.step_count() {
                self.draw_answer(pen);
            }
            self.draw_shape(view, pen);
        }
    }

    fn draw_answer(&self, pen: &mut Pen) {
        let Settings { query_position: start, query_end: end, query_find, .. } = self.settings;
        let bounds = |item: u32| self.structure.bounds[item as usize];
        pen.dip(Role::Hit.color(), 1.0);
        for &item in self.trace.items.iter().take(MOST_BOXES) {
            pen.box_edges(bounds(item).corners());
            match (query_find, self.trace.distance) {
                (QueryFind::Pairs, _) => {}
                (QueryFind::ClosestHit | QueryFind::AnyHit, Some(distance)) => {
                    pen.line(start + distance * (end - start).normalize_or_zero(), bounds(item).center());
                }
                (QueryFind::Nearest, _) => pen.line(start, start.clamp(bounds(item).min, bounds(item).max)),
                _ => pen.line(start, bounds(item).center()),
            }
        }
        self.trace
            .pairs
            .iter()
            .take(MOST_BOXES)
            .for_each(|&[one, other]| pen.line(bounds(one).center(), bounds(other).center()));
    }

    fn draw_shape(&self, view: &View, pen: &mut Pen) {
        let Settings { query_position: start, query_end: end, query_size: radius, .. } = self.settings;
        pen.dip(Vec3::ONE, 1.0);
        match self.settings.query_shape_in_use() {
            QueryShape::None => {}
            QueryShape::Point => pen.mark(start, view),
            QueryShape::Box => pen.box_edges(Aabb::around(start, Vec3::splat(radius)).corners()),
            QueryShape::Sphere => Vec3::AXES.into_iter().for_each(|axis| _ = pen.circle(start, axis, radius)),
            QueryShape::Capsule => {
                let rims = [start, end].map(|center| pen.circle(center, (end - start).normalize_or(Vec3::Y), radius));
                rims[0].into_iter().zip(rims[1]).for_each(|(from, to)| pen.line(from, to));
                [start, end].into_iter().for_each(|center| pen.sphere(Sphere { center, radius }, view));
            }
            QueryShape::Ray => {
                pen.line(start, end);
                pen.mark(end, view);
            }
        }
    }
}

impl Settings {
    /// Only overlaps take any shape. The nearest items are those of a point, hits those of a ray, and pairs have none.
    pub(crate) fn query_shape_in_use(&self) -> QueryShape {
        match self.query_find {
            _ if self.query == QueryShape::None => QueryShape::None,
            QueryFind::Overlaps => self.query,
            QueryFind::Nearest => QueryShape::Point,
            QueryFind::ClosestHit | QueryFind::AnyHit => QueryShape::Ray,
            QueryFind::Pairs => QueryShape::None,
        }
    }
}

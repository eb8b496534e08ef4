//! The query tool: a shape, a structure, and the steps by which one searched the other.

use super::clusters::corners;
use super::line_list::{LineList, MAX_BOXES, depth_color};
use super::splits::SplitChoice;
use super::trees::surroundings;
use crate::geometry::{Aabb, Sphere, View};
use crate::scene::{QueryFind, QueryItems, QueryPlay, QueryShape, Settings};
use crate::spatial::{NodeInfo, SpatialIndex, Step};
use crate::visibility::queries::{Trace, light_bounds, query_view};
use crate::visibility::structure::Structure;
use crate::visibility::{LiveScene, Revisions};
use glam::{Vec2, Vec3};
use std::collections::HashMap;

#[derive(Debug)]
pub struct QueryTool {
    structure: Structure,
    /// In the order of building.
    pub nodes: Vec<NodeInfo>,
    positions_by_number: HashMap<u32, usize>,
    pub trace: Trace,
    /// While a binary BVH's build is played: how the latest node was split.
    pub split: Option<SplitChoice>,
    /// With the query in the scene's coordinates.
    settings: Settings,
    scene_state: SceneState,
}

/// Differs whenever an item may have moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SceneState {
    seconds: f64,
    revisions: Revisions,
}

impl SceneState {
    fn of(live: &LiveScene) -> Self {
        Self { seconds: if live.has_motion() { live.seconds() } else { 0.0 }, revisions: live.revisions() }
    }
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
    pub fn run(mut last: Option<Self>, live: &LiveScene) -> Self {
        let settings = live.scene().with_query_in_scene(live.scene().settings);
        let scene_state = SceneState::of(live);
        if let Some(unchanged) = last.take_if(|last| last.differs_only_in_step(&settings, scene_state)) {
            let is_same_step = unchanged.settings == settings;
            let stepped = Self { settings, ..unchanged };
            return if is_same_step { stepped } else { stepped.with_split() };
        }
        let bounds = match settings.query_items {
            QueryItems::Lights => light_bounds(live),
            _ => live.culler().bounds().to_vec(),
        };
        let structure = match last.filter(|last| last.settings.query_items == settings.query_items) {
            Some(Self { mut structure, .. }) => {
                structure.sync(settings.query_structure, &settings, &bounds);
                structure
            }
            None => Structure::new(settings.query_structure, &settings, bounds),
        };
        let nodes = structure.nodes_in_build_order();
        let positions_by_number = nodes.iter().enumerate().map(|(position, node)| (node.number, position)).collect();
        let trace = Trace::of_query(&structure, &settings);
        Self { structure, nodes, positions_by_number, trace, split: None, settings, scene_state }.with_split()
    }

    fn with_split(self) -> Self {
        let is_playing_build = self.settings.query_play == QueryPlay::Build && self.settings.query_step.is_some();
        let split = self.structure.index().as_binary_bvh().filter(|_| is_playing_build).and_then(|tree| {
            let latest = self.nodes.get(self.shown_count().checked_sub(1)?)?;
            SplitChoice::at(tree, latest.number)
        });
        Self { split, ..self }
    }

    /// A box around the query's shape, or around all the items if it has none to show.
    pub fn subject_bounds(&self) -> Aabb {
        let Settings { query_position: start, query_end: end, query_size, query_play, .. } = self.settings;
        match self.settings.query_shape_in_use() {
            shape if shape == QueryShape::None || query_play == QueryPlay::Build => {
                self.structure.present().map(|(_, bounds)| bounds).collect()
            }
            shape if shape.has_end() => Aabb::from_points([start, end]).grown(query_size),
            _ => Aabb::around(start, Vec3::splat(2.0 * query_size)),
        }
    }

    fn differs_only_in_step(&self, settings: &Settings, scene_state: SceneState) -> bool {
        self.scene_state == scene_state && Settings { query_step: settings.query_step, ..self.settings } == *settings
    }

    pub fn node(&self, number: u32) -> Option<&NodeInfo> {
        self.nodes.get(*self.positions_by_number.get(&number)?)
    }

    /// What the overlay calls a step's node or item. Nodes count in the order of building, since some structures' own numbers are long.
    pub fn label_of(&self, step: &ShownStep) -> u32 {
        let position = self.positions_by_number.get(&step.number).filter(|_| step.role.is_of_a_node());
        position.map_or(step.number, |&position| position as u32)
    }

    /// Differs when the panels would show something else.
    pub fn fingerprint(&self) -> (Settings, SceneState) {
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
            bounds: if role.is_of_a_node() { of_node() } else { self.structure.bounds_of(number) },
        }
    }

    pub fn draw(&self, view: &View, lines: &mut LineList) {
        let shown = self.shown_count();
        let is_stepping = self.settings.query_step.is_some();
        let within = surroundings(self.structure.bounds().iter().copied().filter(Aabb::is_valid).collect());
        // Played through, the latest steps matter most; shown whole, the first ones, which are nearest the root.
        let first = if is_stepping { shown.saturating_sub(MAX_BOXES) } else { 0 };
        for index in (first..shown).take(MAX_BOXES) {
            let step = self.step(index);
            let is_current = is_stepping && index + 1 == shown;
            // A hit that a nearer one replaced is no answer.
            let role = if step.role == Role::Hit && shown == self.step_count() { Role::Tested } else { step.role };
            lines.set_color(role.color(), if is_current { 1.0 } else { 0.55 });
            if let Some(sphere) = self.node(step.number).filter(|_| role.is_of_a_node()).and_then(|node| node.sphere) {
                lines.sphere_outline(sphere, view);
                continue;
            }
            lines.clipped_box(step.bounds, within);
            if is_current && step.bounds.is_valid() {
                lines.set_color(role.color(), 0.12);
                lines.box_faces(step.bounds.intersection(&within).corners());
            }
        }
        if let Some(split) = &self.split {
            split.draw(lines);
        }
        if self.settings.query_play == QueryPlay::Traversal {
            if shown == self.step_count() {
                self.draw_answer(lines);
            }
            self.draw_shape(view, lines);
        }
    }

    fn draw_answer(&self, lines: &mut LineList) {
        let Settings { query_position: start, query_end: end, query_find, .. } = self.settings;
        let bounds = |item: u32| self.structure.bounds_of(item);
        lines.set_color(Role::Hit.color(), 1.0);
        for &item in self.trace.items.iter().take(MAX_BOXES) {
            lines.box_edges(bounds(item).corners());
            match (query_find, self.trace.distance) {
                (QueryFind::Pairs, _) => {}
                (QueryFind::ClosestHit | QueryFind::AnyHit, Some(distance)) => {
                    lines.line(start + distance * (end - start).normalize_or_zero(), bounds(item).center());
                }
                (QueryFind::Nearest, _) => lines.line(start, start.clamp(bounds(item).min, bounds(item).max)),
                _ => lines.line(start, bounds(item).center()),
            }
        }
        for &[one, other] in self.trace.pairs.iter().take(MAX_BOXES) {
            lines.line(bounds(one).center(), bounds(other).center());
        }
    }

    fn draw_shape(&self, view: &View, lines: &mut LineList) {
        let Settings { query_position: start, query_end: end, query_size: radius, .. } = self.settings;
        lines.set_color(Vec3::ONE, 1.0);
        match self.settings.query_shape_in_use() {
            QueryShape::None => {}
            QueryShape::Point => lines.cross(start, view),
            QueryShape::Box => lines.box_edges(Aabb::around(start, Vec3::splat(radius)).corners()),
            QueryShape::Sphere => {
                for axis in Vec3::AXES {
                    lines.circle(start, axis, radius);
                }
            }
            QueryShape::Capsule => {
                let axis = (end - start).normalize_or(Vec3::Y);
                let start_rim = lines.circle(start, axis, radius);
                let end_rim = lines.circle(end, axis, radius);
                for (from, to) in start_rim.into_iter().zip(end_rim) {
                    lines.line(from, to);
                }
                lines.sphere(Sphere { center: start, radius }, view);
                lines.sphere(Sphere { center: end, radius }, view);
            }
            QueryShape::Ray => {
                lines.line(start, end);
                lines.cross(end, view);
            }
            QueryShape::Frustum => {
                let seen = query_view(&self.settings);
                lines.box_edges(corners(&seen, [Vec2::ZERO, Vec2::ONE], [seen.near, seen.far]));
            }
        }
    }
}

impl QueryShape {
    /// Whether it reaches from `query.position` to `query.end`.
    pub(crate) fn has_end(self) -> bool {
        matches!(self, Self::Ray | Self::Capsule | Self::Frustum)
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

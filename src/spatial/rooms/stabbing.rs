//! Finds the cells that lines through a portal can reach.
//!
//! A line that leaves a *source* portal and goes through a *pass* portal stays in front of every plane that has the
//! source behind it and the pass in front. So the next portal is clipped to such planes, and what is left of it is the
//! next pass. Following every chain of portals by itself takes exponential time. Here each portal instead keeps one
//! rectangle around all that has reached it, and is looked through again only when that grows.

use super::Cells;
use crate::spatial::bsp::{Plane, clip_outline};
use glam::{DVec2, DVec3};
use std::collections::VecDeque;

/// Rectangles are rounded outward to this many steps across their portal, which bounds how often one can grow.
const STEPS: f64 = 32.0;
/// Portals are widened by this many thicknesses of a plane.
const PADDING: f64 = 4.0;

/// A portal, taken in one direction.
struct Gate<'a> {
    corners: &'a [DVec3],
    plane: Plane,
    to_cell: u32,
    /// The rectangle around the portal: a corner, and one step along each side.
    origin: DVec3,
    steps: [DVec3; 2],
}

/// A rectangle on a gate, in steps.
#[derive(Clone, Copy, PartialEq)]
struct Patch {
    low: DVec2,
    high: DVec2,
}

impl Patch {
    const EMPTY: Self = Self { low: DVec2::MAX, high: DVec2::MIN };
    const WHOLE: Self = Self { low: DVec2::ZERO, high: DVec2::splat(STEPS) };

    fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}

impl<'a> Gate<'a> {
    fn new(corners: &'a [DVec3], (to_cell, plane): (u32, Plane), padding: f64) -> Self {
        // Level and upright sides, since most openings have those.
        let right = Some(DVec3::Y.cross(plane.normal)).filter(|right| right.length() > 0.01);
        let right = right.unwrap_or(DVec3::X.reject_from_normalized(plane.normal)).normalize();
        let (mut origin, mut steps) = (plane.normal * plane.offset, [right, plane.normal.cross(right)]);
        for step in &mut steps {
            let [low, high] = Plane { normal: *step, offset: 0.0 }.span_of(corners);
            origin += *step * (low - padding);
            *step *= (high - low + 2.0 * padding) / STEPS;
        }
        Self { corners, plane, to_cell, origin, steps }
    }

    fn corners_of(&self, Patch { low, high }: Patch) -> [DVec3; 4] {
        [(low.x, low.y), (high.x, low.y), (high.x, high.y), (low.x, high.y)]
            .map(|(x, y)| self.origin + x * self.steps[0] + y * self.steps[1])
    }

    fn patch_around(&self, points: &[DVec3]) -> Patch {
        let per_metre = self.steps.map(|step| step / step.length_squared());
        let place = |point: &DVec3| DVec2::from(per_metre.map(|axis| axis.dot(point - self.origin)));
        let exact = points.iter().map(place).fold(Patch::EMPTY, |patch, at| patch.union(Patch { low: at, high: at }));
        let step_below = |at: DVec2| at.clamp(DVec2::ZERO, DVec2::splat(STEPS - 1.0)).as_uvec2().as_dvec2();
        Patch { low: step_below(exact.low), high: step_below(exact.high) + 1.0 }
    }
}

/// Every cell's ways out.
pub struct Gates<'a> {
    gates: Vec<Gate<'a>>,
    first_of_cell: Vec<usize>,
    thickness: f64,
}

impl<'a> Gates<'a> {
    pub fn new(cells: &'a Cells) -> Self {
        let mut all = Self { gates: Vec::new(), first_of_cell: vec![0], thickness: cells.tree().thickness };
        for (number, cell) in (0..).zip(cells.cells()) {
            for portal in cell.portals.iter().map(|&portal| &cells.portals()[portal as usize]) {
                all.gates.push(Gate::new(
                    portal.polygon.corners(),
                    portal.leading_from(number),
                    PADDING * all.thickness,
                ));
            }
            all.first_of_cell.push(all.gates.len());
        }
        all
    }

    /// Those that a line can go on to. One that has gone outside never comes back.
    fn after(&self, gate: usize) -> std::ops::Range<usize> {
        Some(self.gates[gate].to_cell).filter(|&cell| cell != Cells::OUTSIDE).map_or(0..0, |cell| self.out_of(cell))
    }

    fn out_of(&self, cell: u32) -> std::ops::Range<usize> {
        self.first_of_cell[cell as usize]..self.first_of_cell[cell as usize + 1]
    }

    /// Whether a line can go through one gate and later through the other.
    fn can_follow(&self, earlier: &Gate, later: &Gate) -> bool {
        earlier.plane.span_of(later.corners)[1] > self.thickness
            && later.plane.span_of(earlier.corners)[0] < -self.thickness
    }
}

/// The working memory of one thread.
pub struct Flow<'a> {
    gates: &'a Gates<'a>,
    /// For each gate, what has reached it from the present source, and whether it is in the queue.
    reached: Vec<(Patch, bool)>,
    touched: Vec<usize>,
    queue: VecDeque<usize>,
    planes: Vec<Plane>,
    outlines: [Vec<DVec3>; 2],
}

impl<'a> Flow<'a> {
    pub fn new(gates: &'a Gates) -> Self {
        let (touched, queue, planes, outlines) = Default::default();
        Self { gates, reached: vec![(Patch::EMPTY, false); gates.gates.len()], touched, queue, planes, outlines }
    }

    /// Calls `found` with every cell that may be seen from a cell, or returns false if that takes more than
    /// `most_steps` for each of its portals.
    pub fn reach_from(&mut self, cell: u32, most_steps: usize, mut found: impl FnMut(u32)) -> bool {
        found(cell);
        let mut steps_left = most_steps * self.gates.out_of(cell).len();
        for source in self.gates.out_of(cell) {
            self.reach(source, Patch::WHOLE);
            while steps_left > 0
                && let Some(pass) = self.queue.pop_front()
            {
                self.look_through(source, pass);
                steps_left = steps_left.saturating_sub(1 + self.gates.after(pass).len());
            }
            for gate in self.touched.drain(..) {
                found(self.gates.gates[gate].to_cell);
                self.reached[gate] = (Patch::EMPTY, false);
            }
            if !self.queue.is_empty() {
                self.queue.clear();
                return false;
            }
        }
        true
    }

    fn reach(&mut self, gate: usize, patch: Patch) {
        let (before, is_queued) = self.reached[gate];
        if before.union(patch) != before {
            self.touched.extend((before == Patch::EMPTY).then_some(gate));
            self.queue.extend((!is_queued).then_some(gate));
            self.reached[gate] = (before.union(patch), true);
        }
    }

    fn look_through(&mut self, source_number: usize, pass_number: usize) {
        let all = self.gates;
        let (source, pass) = (&all.gates[source_number], &all.gates[pass_number]);
        self.reached[pass_number].1 = false;
        self.planes.clear();
        for number in all.after(pass_number) {
            let target = &all.gates[number];
            if self.reached[number].0 == Patch::WHOLE
                || !all.can_follow(source, target)
                || !all.can_follow(pass, target)
            {
                continue;
            }
            if self.planes.is_empty() {
                self.planes.push(source.plane);
                if source_number != pass_number {
                    self.find_separators(source, pass, self.reached[pass_number].0);
                }
            }
            if let Some(patch) = self.clip(target) {
                self.reach(number, patch);
            }
        }
    }

    fn find_separators(&mut self, source: &Gate, pass: &Gate, reached: Patch) {
        // Only the part of the source that is behind the pass can send a line through it.
        let [behind, _] = &mut self.outlines;
        behind.clear();
        clip_outline(&source.corners_of(Patch::WHOLE), &pass.plane.flipped(), 0.0, |corner| behind.push(corner));
        let (pass, rounding) = (pass.corners_of(reached), 1e-6 * self.gates.thickness);
        separators(behind, &pass, rounding, |plane| self.planes.push(plane));
        separators(&pass, behind, rounding, |plane| self.planes.push(plane.flipped()));
    }

    fn clip(&mut self, target: &Gate) -> Option<Patch> {
        let [outline, spare] = &mut self.outlines;
        outline.clear();
        outline.extend(target.corners_of(Patch::WHOLE));
        for plane in &self.planes {
            let [least, greatest] = plane.span_of(outline);
            if greatest < 0.0 {
                return None;
            } else if least < 0.0 {
                spare.clear();
                clip_outline(outline, plane, 0.0, |corner| spare.push(corner));
                std::mem::swap(outline, spare);
            }
        }
        Some(target.patch_around(outline))
    }
}

/// The planes through an edge of `behind` and a corner of `before` that have the one behind and the other in front.
fn separators(behind: &[DVec3], before: &[DVec3], rounding: f64, mut found: impl FnMut(Plane)) {
    for (&from, &to) in behind.iter().zip(behind.iter().cycle().skip(1)) {
        let separator = before.iter().find_map(|&corner| {
            let plane = Plane::through(from, (to - from).cross(corner - from).try_normalize()?);
            let [least, greatest] = plane.span_of(before);
            let plane = match (least < -rounding, greatest > rounding) {
                (false, true) => plane,
                (true, false) => plane.flipped(),
                _ => return None,
            };
            (plane.span_of(behind)[1] <= rounding).then_some(plane)
        });
        separator.into_iter().for_each(&mut found);
    }
}

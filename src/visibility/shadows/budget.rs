//! Decides which lights get a shadow, and how large its tiles are. The result depends on the present view alone.
//!
//! Each light asks for tiles that match its size on the screen. The lights that look largest are admitted, for as
//! long as all would fit at their smallest size. Then tiles are halved until they do fit.

use super::atlas::{UNIT_COUNT, UNITS_ACROSS};
use super::cascades::Cascades;
use super::views::view_count;
use crate::geometry::{Aabb, View};
use crate::visibility::LiveScene;
use std::collections::BinaryHeap;

/// The side of the largest tile, in atlas units.
const MAX_SIDE: u32 = UNITS_ACROSS / 4;
/// Lights out of view serve only the probes, and may have this many units between them.
const MAX_UNITS_OUT_OF_VIEW: u32 = UNIT_COUNT / 4;
/// When some lights in view get no shadow, the least important shadows are faded out, so that none pops in or out as
/// the camera moves. This is the share of the shadows that fade.
const FADING_SHARE: f32 = 0.125;

/// One light's share of the atlas: `view_count` tiles of one size.
#[derive(Clone, Copy, Debug)]
pub struct Allocation {
    pub light: u32,
    pub view_count: u32,
    /// Of each tile, in atlas units.
    pub side: u32,
    /// How dark the shadow is, from 0 to 1.
    pub strength: f32,
    pub is_in_view: bool,
    /// The side, in units, that would match the light's size on the screen. Infinite for a directional light.
    wanted_side: f32,
}

impl Allocation {
    /// The units that all its tiles take.
    fn area(&self) -> u32 {
        self.view_count * self.side * self.side
    }

    /// A directional light's cascades cover the whole picture, so they are never made very small.
    fn min_side(&self) -> u32 {
        if self.wanted_side.is_infinite() { MAX_SIDE / 2 } else { 1 }
    }

    /// A number that rises with the share of its wanted side that the light has.
    fn satisfaction(&self) -> u32 {
        // The bits of a positive float sort as the float does.
        (self.side as f32 / self.wanted_side.clamp(1e-6, 64.0)).to_bits()
    }
}

/// How the atlas is shared out.
#[derive(Debug, Default)]
pub struct Budget {
    pub allocations: Vec<Allocation>,
    /// The lights in view that got none.
    pub unshadowed_count: usize,
    /// Working memory: each allocation's satisfaction, and its index.
    most_satisfied: BinaryHeap<(u32, usize)>,
}

impl Budget {
    /// Shares the atlas among `lights`.
    pub fn allocate(
        &mut self,
        live: &LiveScene,
        lights: &[u32],
        camera: &View,
        cascades: &Cascades,
        picture_height: u32,
    ) {
        let allocations = &mut self.allocations;
        allocations.clear();
        add_requests(allocations, live, lights, camera, cascades, picture_height);
        // The most important first: those in view, and among them those that look largest.
        allocations.sort_unstable_by(|a, b| {
            b.is_in_view.cmp(&a.is_in_view).then(b.wanted_side.total_cmp(&a.wanted_side)).then(a.light.cmp(&b.light))
        });
        let in_view = allocations.iter().filter(|allocation| allocation.is_in_view).count();

        allocations.truncate(count_that_fit(allocations));
        self.unshadowed_count = in_view.saturating_sub(allocations.len());
        if self.unshadowed_count > 0 {
            fade_least_important(allocations);
        }
        shrink_to_fit(allocations, &mut self.most_satisfied);
    }
}

/// What each light would get if the atlas had room for everything.
fn add_requests(
    requests: &mut Vec<Allocation>,
    live: &LiveScene,
    lights: &[u32],
    camera: &View,
    cascades: &Cascades,
    picture_height: u32,
) {
    let scene = live.scene();
    let frustum = camera.frustum();
    let has_probes = scene.settings.probes && !scene.probes.is_empty();
    let units_per_texel = UNITS_ACROSS as f32 / scene.settings.shadow_atlas_size as f32;

    for &light in lights {
        let view_count = view_count(&live.light(light), cascades);
        // A directional light has no volume: it is always in view, and no tile is too large for it.
        let bounds = live.light_volume(light).map(|volume| volume.bounds());
        let is_in_view = bounds.is_none_or(|bounds| frustum.overlaps(&bounds));
        if !is_in_view && !has_probes {
            continue;
        }
        // The aim is two texels to a pixel. A cube's face spans only half of the volume, so it needs half the side.
        let texels_per_pixel = if view_count == 1 { 2.0 } else { 1.0 };
        let wanted_side = match bounds {
            Some(bounds) => pixels_across(&bounds, camera, picture_height) * units_per_texel * texels_per_pixel,
            None => f32::INFINITY,
        };
        let side = if is_in_view { (wanted_side.min(MAX_SIDE as f32).ceil() as u32).next_power_of_two() } else { 1 };
        requests.push(Allocation { light, view_count, side, strength: 1.0, is_in_view, wanted_side });
    }
}

/// About how many pixels wide a box looks.
fn pixels_across(bounds: &Aabb, camera: &View, picture_height: u32) -> f32 {
    let radius = 0.5 * bounds.size().max_element();
    // The added part of the radius keeps the size finite when the camera is at the box's centre.
    let distance = if camera.orthographic { 1.0 } else { camera.eye.distance(bounds.center()) + 0.25 * radius };
    picture_height as f32 * radius / (distance * camera.half_extent.y).max(1e-20)
}

/// How many of the first requests the atlas can hold, if each has its smallest tiles.
fn count_that_fit(requests: &[Allocation]) -> usize {
    let mut units = 0;
    let mut units_out_of_view = 0;
    for (count, request) in requests.iter().enumerate() {
        units += request.view_count * request.min_side().pow(2);
        if !request.is_in_view {
            units_out_of_view += request.view_count;
        }
        if units > UNIT_COUNT || units_out_of_view > MAX_UNITS_OUT_OF_VIEW {
            return count;
        }
    }
    requests.len()
}

/// Lowers the strength of the last allocations in even steps, so that the very last has almost none.
fn fade_least_important(allocations: &mut [Allocation]) {
    let steps = FADING_SHARE * allocations.len() as f32 + 1.0;
    for (from_last, allocation) in allocations.iter_mut().rev().enumerate() {
        allocation.strength = ((from_last + 1) as f32 / steps).min(1.0);
    }
}

/// Halves the tiles of whichever light has the most of what it wanted, again and again until all fit. Because it goes
/// one light at a time, a small change of view resizes few tiles.
fn shrink_to_fit(allocations: &mut [Allocation], most_satisfied: &mut BinaryHeap<(u32, usize)>) {
    let mut total_area: u32 = allocations.iter().map(Allocation::area).sum();
    most_satisfied.clear();
    most_satisfied.extend(allocations.iter().map(Allocation::satisfaction).zip(0..));
    while total_area > UNIT_COUNT
        && let Some((_, index)) = most_satisfied.pop()
    {
        let allocation = &mut allocations[index];
        if allocation.side > allocation.min_side() {
            total_area -= allocation.area();
            allocation.side /= 2;
            total_area += allocation.area();
            most_satisfied.push((allocation.satisfaction(), index));
        }
    }
}

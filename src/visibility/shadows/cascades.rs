//! How many cascades a directional light gets, and how far each of them reaches from the camera.
//!
//! Four cascades serve an ordinary view. A view of something far beyond them gets coarser ones in addition, and a
//! close-up gets finer ones. Up to eight in all, the four stay as they are, so no shadow in them changes when
//! another is added. Past that, the eight are spread over the whole range.

use crate::geometry::{Aabb, View};
use crate::scene::Terrain;
use crate::visibility::LiveScene;
use glam::Vec2;
use std::ops::Range;

const USUAL_COUNT: u32 = 4;
const MAX_COUNT: u32 = 8;
/// Each cascade reaches this many times as far as the one before, unless that would take more than [`MAX_COUNT`].
const GROWTH: f32 = 3.0;
/// How far the usual four reach at most, from a camera within the scene. The first then ends at about 7 m.
const USUAL_REACH_METRES: f32 = 200.0;
/// A camera outside the scene has nothing near it. Its four may reach this many times as far as the scene is away.
const REACH_PER_DISTANCE_TO_SCENE: f32 = 8.0;
/// A cascade's depths span the whole scene, so one shorter than this share of the scene would be lost in their rounding.
const MIN_SHARE_OF_SCENE: f32 = 2.5e-4;
/// A lens is long if the picture's half-diagonal is less than this share of the depth, which is a diagonal of 22 degrees.
const LONG_LENS_HALF_DIAGONAL: f32 = 0.2;

/// The default is none at all.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cascades {
    pub count: u32,
    /// The depth at which they start.
    start: f32,
    longest_metres: f32,
    growth: f32,
    /// Whether they skip the empty space in front of a long lens.
    skips_empty_space: bool,
}

impl Cascades {
    pub fn for_view(live: &LiveScene, camera: &View) -> Self {
        let settings = &live.scene().settings;
        let stated_distance = settings.shadow_distance.fixed();
        let to_farthest = rounded_up(live.reach_from(camera.eye).unwrap_or(1.0));
        let distance = stated_distance.unwrap_or(to_farthest).min(camera.far);
        let bounds = live.bounds();
        // An orthographic view shows far things as large as near ones.
        if camera.orthographic || stated_distance.is_some() || !bounds.is_valid() {
            let start = if camera.orthographic { camera.near.max(-distance) } else { 0.0 };
            return Self {
                count: USUAL_COUNT,
                start,
                longest_metres: (distance - start).max(1e-6),
                growth: GROWTH,
                skips_empty_space: false,
            };
        }

        // Fog has shadows all the way from the eye.
        let may_skip = camera.half_extent.length() < LONG_LENS_HALF_DIAGONAL && settings.fog_density == 0.0;
        let boxes = if may_skip { &boxes_in_view(live, camera)[..] } else { std::slice::from_ref(&bounds) };
        let start = if may_skip { first_depth(camera, boxes) } else { 0.0 };
        let distance = if start > 0.0 { rounded_up(distance - start) } else { distance };
        let to_scene = bounds.distance_squared(&Aabb::at(camera.eye)).sqrt();
        let usual_reach = USUAL_REACH_METRES.max(rounded_up(REACH_PER_DISTANCE_TO_SCENE * to_scene));
        let mut count = USUAL_COUNT;
        let mut longest_metres = distance.min(usual_reach);
        let mut shortest_metres = longest_metres / GROWTH.powi(USUAL_COUNT as i32 - 1);
        while longest_metres < distance {
            longest_metres *= GROWTH;
            count += 1;
        }
        let min_metres = MIN_SHARE_OF_SCENE * bounds.size().length();
        let is_too_coarse =
            |metres: f32| metres / GROWTH > min_metres && is_empty(camera, start + metres / GROWTH..camera.far, boxes);
        while count < 2 * MAX_COUNT && is_too_coarse(shortest_metres) {
            shortest_metres /= GROWTH;
            count += 1;
        }

        let mut growth = GROWTH;
        if count > MAX_COUNT {
            count = MAX_COUNT;
            growth = (longest_metres / shortest_metres).powf(1.0 / (count - 1) as f32);
        }
        Self { count, start, longest_metres, growth, skips_empty_space: start > 0.0 }
    }

    /// The part of the view that a cascade covers. Cascade 0 is the finest.
    pub fn span(&self, index: u32) -> DepthSpan {
        let coarser_count = self.count - 1 - index;
        let length = self.longest_metres / self.growth.powi(coarser_count as i32);
        if coarser_count == 0 && self.skips_empty_space {
            // Probes see what the camera does not, so the last cascade skips nothing.
            return DepthSpan { start: 0.0, length: rounded_up(self.start + length) };
        }
        DepthSpan { start: self.start, length }
    }
}

/// Along the camera's axis, in metres.
#[derive(Clone, Copy, Debug)]
pub struct DepthSpan {
    pub start: f32,
    pub length: f32,
}

/// To a power of √2, so that it seldom changes as the camera moves.
pub fn rounded_up(metres: f32) -> f32 {
    ((2.0 * metres.max(1e-6).log2()).ceil() / 2.0).exp2()
}

fn boxes_in_view(live: &LiveScene, camera: &View) -> Vec<Aabb> {
    let frustum = camera.frustum();
    let mut boxes = Vec::new();
    live.culler().query_frustum(&frustum, |object| boxes.push(live.object_bounds(object)));
    boxes.extend(live.scene().terrain.as_ref().map(Terrain::bounds));
    // Some structures offer more objects than touch the frustum, and the picture must not depend on that.
    boxes.retain(|bounds| bounds.is_valid() && frustum.overlaps(bounds));
    boxes
}

/// A depth in front of which the view shows none of the boxes.
///
/// A long lens shows a small place from far away, so its cascades start here. For any other lens the view's width sets
/// a cascade's size, and there would be little to gain.
fn first_depth(camera: &View, boxes: &[Aabb]) -> f32 {
    // A bisection.
    let mut start = 0.0;
    let mut step = camera.far;
    for _ in 0..f32::MANTISSA_DIGITS {
        step /= 2.0;
        if is_empty(camera, start..start + step, boxes) {
            start += step;
        }
    }
    start
}

/// Whether the view surely shows none of the boxes at some depths, as it does beyond a floor that it looks down at.
fn is_empty(camera: &View, depths: Range<f32>, boxes: &[Aabb]) -> bool {
    let corners = [Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0), Vec2::ONE];
    let points =
        corners.into_iter().flat_map(|ndc| [depths.start, depths.end].map(|depth| camera.point_at(ndc, depth)));
    let around_view = Aabb::from_points(points);
    !boxes.iter().any(|bounds| around_view.overlaps(bounds))
}

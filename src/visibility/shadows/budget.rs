//! Decides which lights get a shadow, and how large. The result depends on the present view alone.

use super::atlas::{UNIT_COUNT, UNITS_ACROSS};
use super::views::view_count;
use crate::geometry::View;
use crate::visibility::LiveScene;
use std::collections::BinaryHeap;

const LARGEST_SIDE: u32 = UNITS_ACROSS / 4;
/// When some lights have to go without, this share of the rest, the least important, fades toward that.
const FADING_SHARE: f32 = 0.125;

#[derive(Clone, Copy, Debug)]
pub struct Grant {
    pub light: u32,
    pub view_count: u32,
    /// In atlas units.
    pub side: u32,
    pub strength: f32,
    pub is_in_view: bool,
    /// The side, in units, that would match the light's size on the screen.
    wanted_side: f32,
}

/// Returns the grants, and the number of lights in view that got none.
pub fn share_out(live: &LiveScene, lights: &[u32], camera: &View, picture_height: u32) -> (Vec<Grant>, usize) {
    let mut grants = requests(live, lights, camera, picture_height);
    grants.sort_by(|a, b| b.is_in_view.cmp(&a.is_in_view).then(b.wanted_side.total_cmp(&a.wanted_side)));
    let in_view = grants.iter().filter(|grant| grant.is_in_view).count();

    // Lights out of view serve only the probes, and may have a quarter of the atlas.
    let (mut room, mut room_out_of_view) = (UNIT_COUNT, UNIT_COUNT / 4);
    let mut take_room = |grant: &Grant| {
        room_out_of_view = room_out_of_view.checked_sub(if grant.is_in_view { 0 } else { grant.view_count })?;
        room = room.checked_sub(grant.view_count * smallest_side(grant).pow(2))?;
        Some(())
    };
    let granted = grants.iter().map_while(&mut take_room).count();
    grants.truncate(granted);
    if granted < in_view {
        for (from_last, grant) in grants.iter_mut().rev().enumerate() {
            grant.strength = ((from_last + 1) as f32 / (FADING_SHARE * granted as f32 + 1.0)).min(1.0);
        }
    }
    shrink_to_fit(&mut grants);
    (grants, in_view.saturating_sub(granted))
}

fn requests(live: &LiveScene, lights: &[u32], camera: &View, picture_height: u32) -> Vec<Grant> {
    let (scene, frustum) = (live.scene(), camera.frustum());
    let has_probes = scene.settings.probes && !scene.probes.is_empty();
    let units_per_pixel = UNITS_ACROSS as f32 / scene.settings.shadow_atlas_size as f32;
    let request = |&id: &u32| {
        let light = &scene.lights[id as usize];
        let view_count = view_count(light);
        let (is_in_view, wanted_side) = match live.light_volume(id) {
            None => (true, f32::INFINITY),
            Some(volume) => {
                let bounds = volume.bounds();
                let radius = 0.5 * bounds.size().max_element();
                let distance =
                    if camera.orthographic { 1.0 } else { camera.eye.distance(bounds.center()) + 0.25 * radius };
                let pixels_across = picture_height as f32 * radius / (distance * camera.half_extent.y).max(1e-20);
                // Two texels to a pixel; a cube face spans half of the volume.
                (frustum.overlaps(&bounds), pixels_across * units_per_pixel * if view_count == 1 { 2.0 } else { 1.0 })
            }
        };
        let side =
            if is_in_view { (wanted_side.min(LARGEST_SIDE as f32).ceil() as u32).next_power_of_two() } else { 1 };
        (is_in_view || has_probes).then_some(Grant {
            light: id,
            view_count,
            side,
            strength: 1.0,
            is_in_view,
            wanted_side,
        })
    };
    lights.iter().filter_map(request).collect()
}

fn smallest_side(grant: &Grant) -> u32 {
    if grant.wanted_side.is_infinite() { LARGEST_SIDE / 2 } else { 1 }
}

/// Halves whichever tile is best off for its needs, until all fit. A small change of view then resizes few of them.
fn shrink_to_fit(grants: &mut [Grant]) {
    let area = |grant: &Grant| grant.view_count * grant.side * grant.side;
    // The bits of a positive float sort as the float does.
    let comfort = |grant: &Grant| (grant.side as f32 / grant.wanted_side.clamp(1e-6, 64.0)).to_bits();
    let mut total: u32 = grants.iter().map(area).sum();
    let mut queue: BinaryHeap<_> = grants.iter().enumerate().map(|(index, grant)| (comfort(grant), index)).collect();
    while total > UNIT_COUNT
        && let Some((_, index)) = queue.pop()
    {
        let grant = &mut grants[index];
        if grant.side > smallest_side(grant) {
            grant.side /= 2;
            total -= 3 * area(grant);
            queue.push((comfort(grant), index));
        }
    }
}

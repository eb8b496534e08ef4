use crate::geometry::{Aabb, Sphere, Volume};
use crate::spatial::{Bvh, BvhBuilder, BvhOptions, Hit, KdOptions, KdTree, SpatialIndex, later_neighbours};
use crate::visibility::LiveScene;
use glam::Vec3;

/// For each light, the ball that it stays within. None for a directional one.
fn balls(live: &LiveScene) -> impl Iterator<Item = Option<Sphere>> {
    (0..live.scene().lights.len() as u32).map(|light| match live.light_volume(light)? {
        Volume::Sphere(sphere) => Some(sphere),
        Volume::Cone(cone) => Some(Sphere { center: cone.apex, radius: cone.range }),
        Volume::Box(_) => None,
    })
}

/// For each light, the box around what it reaches now. Empty for a directional one.
pub(crate) fn light_bounds(live: &LiveScene) -> Vec<Aabb> {
    let bounds = |light| live.light_volume(light).map(|volume| volume.bounds()).filter(Aabb::is_valid);
    (0..live.scene().lights.len() as u32).map(|light| bounds(light).unwrap_or(Aabb::EMPTY)).collect()
}

/// For each point, the `count` point and spot lights that are nearest to it now, the nearest first.
///
/// Each call builds a kd-tree over the lights, so ask for all the points at once.
pub fn nearest_lights(live: &LiveScene, points: &[Vec3], count: usize) -> Vec<Vec<Hit>> {
    let places: Vec<_> = balls(live).map(|ball| ball.map_or(Aabb::EMPTY, |ball| Aabb::at(ball.center))).collect();
    let tree = KdTree::of_present(&places, KdOptions::default()).unwrap_or_default();
    points.iter().map(|&point| tree.k_nearest(point, count, ())).collect()
}

/// The first `most` pairs of lights whose ranges overlap now, in rising order.
///
/// A spot light counts as the part of its ball that is in the box around its cone.
pub fn overlapping_lights(live: &LiveScene, most: usize) -> Vec<[u32; 2]> {
    let (bounds, balls, mut pairs) = (light_bounds(live), Vec::from_iter(balls(live)), Vec::new());
    let tree = Bvh::of_present(&bounds, BvhOptions::new(BvhBuilder::Lbvh, 4)).unwrap_or_default();
    for (light, (&bounds, ball)) in (0..).zip(bounds.iter().zip(&balls)) {
        let Some(ball) = ball.filter(|_| pairs.len() < most) else { continue };
        let meets = |other: Sphere| ball.center.distance(other.center) <= ball.radius + other.radius;
        later_neighbours(&tree, (light, bounds), 0.0, (), |other| {
            pairs.extend(balls[other as usize].is_some_and(meets).then_some([light, other]));
        });
    }
    pairs.sort_unstable();
    pairs.truncate(most);
    pairs
}

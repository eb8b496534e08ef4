//! What the comparisons of boxes and of triangles share: the queries, the BVH builders and the stopwatch.

use crate::geometry::{Aabb, Ray, View};
use crate::scene::random::Random;
use crate::spatial::{BvhBuilder, QueryCost};
use glam::{Vec2, Vec3};
use std::time::{Duration, Instant};

/// There are this many queries of each kind: boxes, rays and points.
const QUERIES_PER_KIND: usize = 64;
/// The median of three survives one run that another thread has held up.
const MIN_RUNS: usize = 3;
const MAX_RUNS: usize = 9;
/// No further run of one measurement begins after this long.
const TIME_FOR_MIN_RUNS: Duration = Duration::from_millis(500);
const TIME_FOR_MORE_RUNS: Duration = Duration::from_millis(20);

/// The same queries serve every structure.
pub struct Queries {
    pub boxes: Vec<Aabb>,
    pub rays: Vec<Ray>,
    pub points: Vec<Vec3>,
}

impl Queries {
    /// Boxes and points near randomly chosen items, and rays through the picture. There must be at least one item.
    pub fn among(items: &[Aabb], view: &View) -> Self {
        let mut random = Random::new(0, 0);
        let all: Aabb = items.iter().copied().collect();
        // Half of the distance between the items, if they were spread evenly through a cube.
        let reach = Vec3::splat(0.5 * all.size().max_element() / (items.len() as f32).cbrt());
        let mut near_an_item = || {
            let item = items[((random.unit() * items.len() as f32) as usize).min(items.len() - 1)];
            item.center() + random.in_box(-reach, reach)
        };
        let boxes = (0..QUERIES_PER_KIND).map(|_| Aabb::around(near_an_item(), reach)).collect();
        let points = (0..QUERIES_PER_KIND).map(|_| near_an_item()).collect();
        let mut random_ndc = || 2.0 * Vec2::new(random.unit(), random.unit()) - 1.0;
        let rays = (0..QUERIES_PER_KIND).map(|_| view.ray_at(random_ndc())).collect();
        Self { boxes, rays, points }
    }

    /// The nodes and items that the average query tested, given the cost of all the queries.
    pub fn tests_per_query(&self, cost: QueryCost) -> f64 {
        let count = self.boxes.len() + self.rays.len() + self.points.len();
        (cost.nodes_tested + cost.items_tested) as f64 / count as f64
    }
}

/// Every BVH builder, with the name of its row.
pub fn bvh_builders() -> impl Iterator<Item = (String, BvhBuilder)> {
    use BvhBuilder::*;
    let all = [Sah, Median, Lbvh, Hlbvh, Ploc, Incremental, SpatialSplits];
    all.into_iter().map(|builder| (format!("bvh {}", BvhBuilder::WORDS[builder as usize]), builder))
}

/// What several runs of one piece of work took.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub median_ms: f64,
    /// From the quickest run to the slowest.
    pub spread_ms: [f64; 2],
}

/// Runs `work` several times. Returns the median time in milliseconds, and the last result.
pub fn timed<T>(work: impl FnMut() -> T) -> (f64, T) {
    let (timing, result) = timed_with_spread(work);
    (timing.median_ms, result)
}

pub fn timed_with_spread<T>(mut work: impl FnMut() -> T) -> (Timing, T) {
    let first_start = Instant::now();
    let mut times_ms = Vec::new();
    loop {
        let start = Instant::now();
        let result = std::hint::black_box(work());
        times_ms.push(start.elapsed().as_secs_f64() * 1e3);
        let time_allowed = if times_ms.len() < MIN_RUNS { TIME_FOR_MIN_RUNS } else { TIME_FOR_MORE_RUNS };
        if times_ms.len() == MAX_RUNS || first_start.elapsed() > time_allowed {
            times_ms.sort_by(f64::total_cmp);
            let spread_ms = [times_ms[0], times_ms[times_ms.len() - 1]];
            return (Timing { median_ms: times_ms[(times_ms.len() - 1) / 2], spread_ms }, result);
        }
    }
}

/// The microseconds that the average query takes, and all the answers.
pub fn timed_queries<Q, A>(queries: &[Q], mut ask: impl FnMut(&Q) -> A) -> (f64, Vec<A>) {
    let (ms, answers) = timed(|| queries.iter().map(&mut ask).collect());
    (1e3 * ms / queries.len() as f64, answers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_first_run_that_is_held_up_is_not_the_only_one() {
        let mut runs = 0;
        let (timing, ()) = timed_with_spread(|| {
            runs += 1;
            std::thread::sleep(if runs == 1 { 2 * TIME_FOR_MORE_RUNS } else { Duration::ZERO });
        });
        assert_eq!(runs, MIN_RUNS);
        assert!(timing.spread_ms[0] <= timing.median_ms && timing.median_ms <= timing.spread_ms[1]);
    }
}

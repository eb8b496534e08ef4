//! Every structure, measured on a scene's own data.

mod boxes;
mod triangles;

use super::light_bounds;
use crate::geometry::{Aabb, Ray, View};
use crate::scene::Motion;
use crate::scene::random::Random;
use crate::visibility::LiveScene;
use glam::{Vec2, Vec3};
use std::fmt;
use std::time::{Duration, Instant};

/// Of each kind: boxes, rays and points.
const QUERY_COUNT: usize = 64;

/// What [`compare_structures`] measured. It displays as tables.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Comparison {
    /// Those of one kind of item are together.
    pub rows: Vec<ComparisonRow>,
}

/// One structure over one kind of item. Times are medians, on the calling thread.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ComparisonRow {
    /// `objects`, `lights` or `triangles`.
    pub items: &'static str,
    /// How many of them.
    pub item_count: usize,
    /// The structure, and its builder or form.
    pub structure: String,
    /// From nothing.
    pub build_ms: f64,
    /// To follow the items that move for a sixtieth of a second, or a tenth of them if none does. For triangles, to
    /// refit them all, or to move every instance.
    pub update_ms: f64,
    /// For the camera's view. None for triangles.
    pub frustum_us: Option<f64>,
    /// For a box around an item.
    pub box_us: f64,
    /// For the closest hit of a ray through the picture.
    pub ray_us: f64,
    /// For what is nearest to a point.
    pub nearest_us: f64,
    /// Allocated by the structure.
    pub memory_bytes: usize,
    /// See [`SpatialIndex::tree_cost`](crate::spatial::SpatialIndex::tree_cost).
    pub tree_cost: Option<f32>,
    /// Nodes and items tested by the average box, ray or point. Brute force tests `item_count`.
    pub tests_per_query: f64,
    /// Whether every answer was that of brute force.
    pub is_right: bool,
}

/// Builds and queries each structure over the scene's objects, lights and triangles, with the parameters of its
/// settings. `progress` is told of each row as it is done.
pub fn compare_structures(live: &LiveScene, view: &View, mut progress: impl FnMut(&ComparisonRow)) -> Comparison {
    let (scene, mut rows) = (live.scene(), Vec::new());
    let mut add = |row| progress(rows.push_mut(row));
    let travel = |motion: Option<Motion>| {
        motion.map_or(Vec3::ZERO, |motion| {
            motion.offset_at(live.seconds() + 1.0 / 60.0) - motion.offset_at(live.seconds())
        })
    };
    let travels = scene.objects.iter().map(|object| travel(object.motion));
    boxes::compare("objects", &live.culler.bounds, travels.collect(), view, &scene.settings, &mut add);
    let travels = scene.lights.iter().map(|light| travel(light.motion));
    boxes::compare("lights", &light_bounds(live), travels.collect(), view, &scene.settings, &mut add);
    triangles::compare(live, view, &mut add);
    Comparison { rows }
}

/// The same queries serve every structure.
struct Queries {
    boxes: Vec<Aabb>,
    rays: Vec<Ray>,
    points: Vec<Vec3>,
}

impl Queries {
    /// There must be an item.
    fn among(items: &[Aabb], view: &View) -> Self {
        let (random, all) = (&mut Random::new(0, 0), items.iter().copied().collect::<Aabb>());
        let reach = Vec3::splat(0.5 * all.size().max_element() / (items.len() as f32).cbrt());
        let mut near_item = || {
            let item = items[((random.unit() * items.len() as f32) as usize).min(items.len() - 1)];
            item.center() + random.in_box(-reach, reach)
        };
        Self {
            boxes: (0..QUERY_COUNT).map(|_| Aabb::around(near_item(), reach)).collect(),
            points: (0..QUERY_COUNT).map(|_| near_item()).collect(),
            rays: (0..QUERY_COUNT).map(|_| view.ray_at(2.0 * Vec2::new(random.unit(), random.unit()) - 1.0)).collect(),
        }
    }
}

/// The median time of up to nine runs, or as many as begin within 20 ms, and the last result.
fn timed<T>(mut work: impl FnMut() -> T) -> (f64, T) {
    let (first_start, mut times) = (Instant::now(), Vec::new());
    loop {
        let start = Instant::now();
        let result = std::hint::black_box(work());
        times.push(start.elapsed());
        if times.len() == 9 || first_start.elapsed() > Duration::from_millis(20) {
            times.sort();
            return (times[times.len() / 2].as_secs_f64() * 1e3, result);
        }
    }
}

/// The microseconds that the average query takes, and all the answers.
fn timed_queries<Q, A>(queries: &[Q], mut ask: impl FnMut(&Q) -> A) -> (f64, Vec<A>) {
    let (ms, answers) = timed(|| queries.iter().map(&mut ask).collect());
    (1e3 * ms / queries.len() as f64, answers)
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let figure = |value: Option<f64>| match value {
            Some(value) => format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 3.0) as usize),
            None => "-".to_owned(),
        };
        let line = |f: &mut fmt::Formatter, name: &str, cells: [&str; 10]| {
            write!(f, "{name:<24}")?;
            cells.iter().try_for_each(|cell| write!(f, "{cell:>11}"))?;
            writeln!(f)
        };
        if self.rows.is_empty() {
            return writeln!(f, "The scene has no objects or lights to build a structure over.");
        }
        for (index, table) in self.rows.chunk_by(|a, b| a.items == b.items).enumerate() {
            f.write_str(if index > 0 { "\n" } else { "" })?;
            let headings = [
                "build ms",
                "update ms",
                "frustum µs",
                "box µs",
                "ray µs",
                "nearest µs",
                "KiB",
                "tree cost",
                "tests",
                "answers",
            ];
            line(f, &format!("{} {}", table[0].item_count, table[0].items), headings)?;
            for row in table {
                let times =
                    [Some(row.build_ms), Some(row.update_ms), row.frustum_us, Some(row.box_us), Some(row.ray_us)];
                let sizes =
                    [Some(row.nearest_us), Some(row.memory_bytes as f64 / 1024.0), row.tree_cost.map(f64::from)];
                let figures: Vec<_> =
                    times.into_iter().chain(sizes).chain([Some(row.tests_per_query)]).map(figure).collect();
                let verdict = if row.is_right { "right" } else { "WRONG" };
                line(f, &row.structure, std::array::from_fn(|i| figures.get(i).map_or(verdict, String::as_str)))?;
            }
        }
        Ok(())
    }
}

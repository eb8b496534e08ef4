//! The box, sphere, ray and capsule queries of `standalone/bvh.wgsl` find what the CPU's tests find.

use super::compute::{self, Job};
use crate::geometry::{Aabb, Capsule, Ray, Sphere};
use crate::scene::random::Random;
use crate::selftest::check::{Check, Limit, Unit};
use crate::selftest::rig::{NoFigure, Rig, require};
use crate::spatial::{Bvh, BvhBuilder, BvhOptions, PackedNode, Region};
use glam::Vec3;

pub const QUERIES: Check = Check {
    name: "wgsl.bvh",
    measures: "items that a query finds or misses, unlike the CPU",
    unit: Unit::Count,
    limit: Limit::AtMost(0.0),
    measure,
};

const ITEM_COUNT: usize = 300;
const QUERY_COUNT: usize = 200;
/// An item that a shape touches or misses by less than this may go either way. It is a hundred times the rounding.
const MARGIN_METRES: f32 = 1e-3;

const BOX: u32 = 0;
const SPHERE: u32 = 1;
const RAY: u32 = 2;
const CAPSULE: u32 = 3;

/// Counts how often each query finds each item.
const SHADER: &str = "
struct Query { first: vec3f, shape: u32, second: vec3f, extent: f32 }
@group(0) @binding(0) var<storage> bvh: array<BvhNode>;
@group(0) @binding(1) var<storage> queries: array<Query>;
@group(0) @binding(2) var<storage, read_write> found: array<u32>;

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let given = queries[id.x];
    var query = bvh_box(0u, given.first, given.second);
    if given.shape == BVH_SPHERE { query = bvh_sphere(0u, given.first, given.extent); }
    if given.shape == BVH_RAY { query = bvh_ray(0u, given.first, given.second, given.extent); }
    if given.shape == BVH_CAPSULE { query = bvh_capsule(0u, given.first, given.second, given.extent); }
    while bvh_next(&query) { found[id.x * ITEM_COUNT + query.item]++; }
}";

/// The arguments of `bvh_box`, `bvh_sphere`, `bvh_ray` or `bvh_capsule`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Query {
    first: Vec3,
    shape: u32,
    second: Vec3,
    extent: f32,
}

impl Query {
    /// It starts on a corner of the item of its own number. Some run along an axis, and some have no length.
    fn numbered(number: usize, items: &[Aabb]) -> Self {
        let first = items[number].min;
        let extent = 1.0 + (number % 23) as f32;
        let to_next_item = items[number + 1].center() - first;
        let axis = 80.0 * Vec3::AXES[number % 3];
        let along = [to_next_item, to_next_item, axis, -axis, Vec3::ZERO][number % 5];
        let shape = [BOX, SPHERE, RAY, CAPSULE][number % 4];
        let second = match shape {
            BOX => first + extent,
            RAY => along,
            _ => first + along,
        };
        Self { first, shape, second, extent }
    }

    fn touches(&self, bounds: &Aabb) -> bool {
        let Self { first, shape, second, extent } = *self;
        match shape {
            BOX => Aabb { min: first, max: second }.touches(bounds),
            SPHERE => Sphere { center: first, radius: extent }.touches(bounds),
            RAY => Ray::new(first, second).up_to(extent).touches(bounds),
            _ => Capsule { start: first, end: second, radius: extent }.touches(bounds),
        }
    }
}

/// How a tree is built, and how many of the items are then left in it.
struct Tree {
    options: BvhOptions,
    kept_count: usize,
}

fn measure(rig: &mut Rig) -> Result<f64, NoFigure> {
    let items = random_boxes();
    let queries: Vec<_> = (0..QUERY_COUNT).map(|number| Query::numbered(number, &items)).collect();
    let library = rig.standalone_shader("standalone/bvh", PackedNode::WGSL);
    let trees = [
        Tree { options: BvhOptions::new(BvhBuilder::Sah, 1), kept_count: ITEM_COUNT },
        Tree { options: BvhOptions::new(BvhBuilder::Lbvh, 2), kept_count: ITEM_COUNT / 2 },
        Tree { options: BvhOptions::new(BvhBuilder::Ploc, 4), kept_count: ITEM_COUNT - 1 },
        Tree { options: BvhOptions::new(BvhBuilder::Sah, 4), kept_count: 0 },
    ];

    let mut wrong_count = 0;
    let mut touches_by_shape = [0; 4];
    for Tree { options, kept_count } in trees {
        let mut bvh = Bvh::with_options(&items, options)?;
        for item in kept_count..ITEM_COUNT {
            bvh.remove(item as u32)?;
        }
        let nodes = bvh.packed();
        let job = Job {
            source: format!("{library}\nconst ITEM_COUNT = {ITEM_COUNT}u;{SHADER}"),
            inputs: &[bytemuck::cast_slice(&nodes), bytemuck::cast_slice(&queries)],
            output_words: QUERY_COUNT * ITEM_COUNT,
            workgroups: QUERY_COUNT as u32,
        };
        let found = compute::run(rig.gpu(), job)?;

        for (number, query) in queries.iter().enumerate() {
            for (item, bounds) in items.iter().enumerate() {
                // The item that a query starts on is touched without any rounding.
                let margin = if item == number { 0.0 } else { MARGIN_METRES };
                let may_be_found = item < kept_count && query.touches(&bounds.grown(margin));
                let must_be_found = may_be_found && query.touches(&bounds.grown(-margin));
                let allowed = u32::from(must_be_found)..=u32::from(may_be_found);
                wrong_count += u32::from(!allowed.contains(&found[number * ITEM_COUNT + item]));
                touches_by_shape[query.shape as usize] += u32::from(must_be_found);
            }
        }
    }
    require(touches_by_shape.iter().all(|&count| count > 100), "the queries touch too little")?;
    Ok(wrong_count.into())
}

/// On whole numbers, so that many shapes touch exactly, and rays run along faces.
fn random_boxes() -> Vec<Aabb> {
    let mut random = Random::new(3, 0);
    let mut random_box = || {
        let min = random.in_box(Vec3::splat(-25.0), Vec3::splat(25.0)).floor();
        Aabb { min, max: min + random.in_box(Vec3::ONE, Vec3::splat(6.0)).floor() }
    };
    (0..ITEM_COUNT).map(|_| random_box()).collect()
}

//! The spatial library on its own, with no GPU: `cargo run --example spatial --no-default-features`.

use froxel::geometry::{Aabb, Ray, Sphere, Triangle};
use froxel::glam::Vec3;
use froxel::spatial::{BruteForce, Bvh, BvhOptions, KdOptions, KdTree, MeshBvh, QueryCost, SpatialError, SpatialIndex};

/// Every structure answers the same queries, and any observer can watch.
fn describe(name: &str, index: &impl SpatialIndex) {
    let (mut cost, mut count) = (QueryCost::default(), 0);
    index.overlapping(&Sphere { center: Vec3::new(50.0, 0.0, 50.0), radius: 3.0 }, &mut cost, |_| count += 1);
    println!("{name}: {count} boxes in the ball, after {} tests", cost.nodes_tested + cost.items_tested);
}

fn main() -> Result<(), SpatialError> {
    let ground = |x: f32, z: f32| Vec3::new(x, (0.3 * x).sin() * (0.2 * z).cos(), z);
    let places: Vec<_> = (0..10_000).map(|i| ground((i % 100) as f32, (i / 100) as f32)).collect();
    let boxes: Vec<_> = places.iter().map(|&place| Aabb::around(place, Vec3::splat(0.2))).collect();

    let mut bvh = Bvh::build(&boxes, 4)?;
    describe("BVH", &bvh);
    describe("Brute force", &BruteForce(boxes));

    let aloft = Vec3::new(20.0, 30.0, 20.0);
    bvh.set(7, Aabb::around(aloft, Vec3::ONE))?;
    println!("After a move, the boxes at {aloft} are {:?}", bvh.touching(&aloft, ()).collect::<Vec<_>>());

    for hit in KdTree::of_points(&places, KdOptions::default())?.k_nearest(aloft, 2, ()) {
        println!("Place {} is {:.2} m away", hit.item, hit.distance);
    }

    let square = |&Vec3 { x, z, .. }| {
        let [a, b, c, d] = [ground(x, z), ground(x, z + 1.0), ground(x + 1.0, z + 1.0), ground(x + 1.0, z)];
        [[a, b, c], [a, c, d]].map(Triangle::from)
    };
    let terrain = MeshBvh::build(places.iter().flat_map(square).collect(), BvhOptions::default())?;
    if let Some(hit) = terrain.closest_hit(&Ray::new(aloft, Vec3::new(1.0, -1.0, 0.5)), ()) {
        println!("The ray meets triangle {} at {:.2}", hit.triangle, hit.point);
    }
    Ok(())
}

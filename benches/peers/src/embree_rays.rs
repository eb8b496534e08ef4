//! Froxel's wide BVH beside Embree, as it comes and in its robust mode.

use crate::Random;
use crate::embree::{Device, Scene};
use crate::race::{built, race};
use froxel::geometry::{Aabb, Ray, Triangle};
use froxel::spatial::{BvhOptions, MeshBvh};

const RAYS: usize = 400_000;

pub fn run(triangles: &[Triangle]) {
    let device = Device::with_one_thread();
    let build_ours = || MeshBvh::build(triangles.to_vec(), BvhOptions::default()).unwrap();
    race(
        "Build, beside Embree",
        None,
        &mut [
            ("froxel sah, wide", &mut || built(build_ours())),
            ("embree", &mut || built(device.build(triangles, false))),
            ("embree, robust", &mut || built(device.build(triangles, true))),
        ],
    );

    let ours = build_ours();
    let quick = device.build(triangles, false);
    let robust = device.build(triangles, true);
    let bounds: Aabb = triangles.iter().map(Triangle::bounds).collect();
    let random = &mut Random(1);
    let rays: Vec<_> = (0..RAYS).map(|_| (bounds.min + bounds.size() * random.point(), random.direction())).collect();
    let our_rays = || rays.iter().map(|&(origin, direction)| Ray::new(origin, direction));

    let distances = |scene: &Scene| rays.iter().filter_map(|ray| scene.closest_hit(ray.0, ray.1)).map(f64::from).sum();
    race(
        "Closest hit, beside Embree",
        Some(RAYS),
        &mut [
            ("froxel sah, wide", &mut || {
                our_rays().filter_map(|ray| ours.closest_hit(&ray, ())).map(|hit| f64::from(hit.distance)).sum()
            }),
            ("embree", &mut || distances(&quick)),
            ("embree, robust", &mut || distances(&robust)),
        ],
    );
    let hits = |scene: &Scene| rays.iter().filter(|ray| scene.any_hit(ray.0, ray.1)).count() as f64;
    race(
        "Any hit, beside Embree",
        Some(RAYS),
        &mut [
            ("froxel sah, wide", &mut || our_rays().filter(|ray| ours.any_hit(ray, ()).is_some()).count() as f64),
            ("embree", &mut || hits(&quick)),
            ("embree, robust", &mut || hits(&robust)),
        ],
    );
}

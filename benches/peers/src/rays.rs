use crate::Random;
use crate::race::{built, race};
use froxel::geometry::{Aabb, Ray, Triangle};
use froxel::spatial::{BvhBuilder, BvhOptions, MeshBvh};
use obvhs::BvhBuildParams;
use obvhs::bvh2::builder::build_bvh2_from_tris;
use obvhs::cwbvh::builder::build_cwbvh_from_tris;
use obvhs::ray::RayHit;
use obvhs::rt_triangle::RtTriangle;
use std::time::Duration;

const RAYS: usize = 200_000;

pub fn run(triangles: &[Triangle]) {
    let corners = |one: &Triangle| one.corners.map(|corner| corner.to_array().into());
    let theirs: Vec<_> =
        triangles.iter().map(corners).map(|[v0, v1, v2]| obvhs::triangle::Triangle { v0, v1, v2 }).collect();
    let build_ours = |builder, wide_rays| {
        let mut options = BvhOptions::new(builder, 8);
        options.wide_rays = wide_rays;
        MeshBvh::build(triangles.to_vec(), options).unwrap()
    };
    let build_binary = |quality| build_bvh2_from_tris(&theirs, quality, &mut Duration::default());
    let build_wide = |quality| build_cwbvh_from_tris(&theirs, quality, &mut Duration::default());
    let (fastest, medium) = (BvhBuildParams::fastest_build(), BvhBuildParams::medium_build());
    race(
        &format!("{} triangles: fastest build", triangles.len()),
        None,
        &mut [
            ("froxel lbvh", &mut || built(build_ours(BvhBuilder::Lbvh, false))),
            ("froxel lbvh, wide", &mut || built(build_ours(BvhBuilder::Lbvh, true))),
            ("obvhs fastest", &mut || built(build_binary(fastest))),
            ("obvhs fastest, wide", &mut || built(build_wide(fastest))),
        ],
    );
    race(
        "Build of the trees that take the rays",
        None,
        &mut [
            ("froxel sah, wide", &mut || built(build_ours(BvhBuilder::Sah, true))),
            ("obvhs medium", &mut || built(build_binary(medium))),
            ("obvhs medium, wide", &mut || built(build_wide(medium))),
        ],
    );

    let (bounds, random): (Aabb, _) = (triangles.iter().map(Triangle::bounds).collect(), &mut Random(1));
    let rays: Vec<_> = (0..RAYS).map(|_| (bounds.min + bounds.size() * random.point(), random.direction())).collect();
    let our_rays = || rays.iter().map(|&(origin, direction)| Ray::new(origin, direction));
    let their_rays =
        || rays.iter().map(|ray| obvhs::ray::Ray::new_inf(ray.0.to_array().into(), ray.1.to_array().into()));
    let (ours, binary, wide) = (build_ours(BvhBuilder::Sah, true), build_binary(medium), build_wide(medium));
    // In the order of the leaves and with their edges ready, which is how obvhs is quickest.
    let [in_binary, in_wide] = [&binary.primitive_indices, &wide.primitive_indices]
        .map(|order| Vec::from_iter(order.iter().map(|&index| RtTriangle::from(&theirs[index as usize]))));
    macro_rules! closest {
        ($tree:ident, $triangles:ident) => {
            &mut || {
                let distance = |ray| {
                    let mut hit = RayHit::none();
                    $tree
                        .ray_traverse(ray, &mut hit, |ray, at| $triangles[at].intersect(ray))
                        .then_some(f64::from(hit.t))
                };
                their_rays().filter_map(distance).sum()
            }
        };
    }
    race(
        "Closest hit of random rays",
        Some(RAYS),
        &mut [
            ("froxel sah, wide", &mut || {
                our_rays().filter_map(|ray| ours.closest_hit(&ray, ())).map(|hit| f64::from(hit.distance)).sum()
            }),
            ("obvhs medium", closest!(binary, in_binary)),
            ("obvhs medium, wide", closest!(wide, in_wide)),
        ],
    );
    macro_rules! any {
        ($tree:ident, $triangles:ident) => {
            &mut || {
                their_rays()
                    .filter(|&ray| !$tree.ray_traverse_miss(ray, |ray, at| $triangles[at].intersect(ray)))
                    .count() as f64
            }
        };
    }
    race(
        "Any hit of random rays",
        Some(RAYS),
        &mut [
            ("froxel sah, wide", &mut || our_rays().filter(|ray| ours.any_hit(ray, ()).is_some()).count() as f64),
            ("obvhs medium", any!(binary, in_binary)),
            ("obvhs medium, wide", any!(wide, in_wide)),
        ],
    );
}

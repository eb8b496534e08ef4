use crate::Random;
use crate::race::{built, race};
use froxel::geometry::{Aabb, Projection, View};
use froxel::glam::Vec3;
use froxel::spatial::{Bvh, BvhBuilder, BvhOptions, FlatBoxes, SpatialIndex, WideBvh};
use obvhs::BvhBuildParams;
use obvhs::bvh2::builder::build_bvh2;
use parry3d::partitioning::{Bvh as ParryBvh, BvhBuildStrategy, BvhWorkspace};
use std::time::Duration;

const COUNT: usize = 100_000;

/// In the cube from 0 to 100, with sides from 0.5 to 1.5 times `size`.
pub fn random_boxes(count: usize, size: f32, random: &mut Random) -> Vec<Aabb> {
    (0..count).map(|_| Aabb::around(100.0 * random.point(), 0.5 * size * (0.5 + random.point()))).collect()
}

fn for_obvhs(boxes: &[Aabb]) -> Vec<obvhs::aabb::Aabb> {
    boxes.iter().map(|one| obvhs::aabb::Aabb::new(one.min.to_array().into(), one.max.to_array().into())).collect()
}

fn for_parry(boxes: &[Aabb]) -> Vec<parry3d::bounding_volume::Aabb> {
    boxes
        .iter()
        .map(|one| parry3d::bounding_volume::Aabb::new(one.min.to_array().into(), one.max.to_array().into()))
        .collect()
}

pub fn run() {
    let random = &mut Random(2);
    let (boxes, queries) = (random_boxes(COUNT, 1.0, random), random_boxes(COUNT, 2.0, random));
    let (obvhs_boxes, parry_boxes) = (for_obvhs(&boxes), for_parry(&boxes));
    let build_ours = || Bvh::with_options(&boxes, BvhOptions::new(BvhBuilder::Lbvh, 4)).unwrap();
    let build_obvhs = || build_bvh2(&obvhs_boxes, BvhBuildParams::fastest_build(), &mut Duration::default());
    let build_parry = |strategy| ParryBvh::from_leaves(strategy, &parry_boxes);
    race(
        "100,000 boxes: build",
        None,
        &mut [
            ("froxel lbvh", &mut || built(build_ours())),
            ("obvhs fastest", &mut || built(build_obvhs())),
            ("parry3d binned", &mut || built(build_parry(BvhBuildStrategy::Binned))),
            ("parry3d ploc", &mut || built(build_parry(BvhBuildStrategy::Ploc))),
        ],
    );

    let (mut ours, mut obvhs, mut parry) = (build_ours(), build_obvhs(), build_parry(BvhBuildStrategy::Binned));
    let (mut wide, mut workspace) = (WideBvh::build(&boxes, BvhOptions::default()).unwrap(), BvhWorkspace::default());
    race(
        "Refit, after taking a new box for each item",
        None,
        &mut [
            ("froxel", &mut || built(ours.refit(&boxes))),
            ("froxel wide", &mut || built(wide.refit(&boxes))),
            ("obvhs", &mut || {
                for node in obvhs.nodes.iter_mut().filter(|node| node.is_leaf()) {
                    node.set_aabb(obvhs_boxes[obvhs.primitive_indices[node.first_index as usize] as usize]);
                }
                obvhs.refit_all();
                0.0
            }),
            ("parry3d", &mut || {
                (0..).zip(&parry_boxes).for_each(|(item, &one)| _ = parry.insert_or_update_partially(one, item, 0.0));
                parry.refit(&mut workspace);
                0.0
            }),
        ],
    );

    let (obvhs_queries, parry_queries) = (for_obvhs(&queries), for_parry(&queries));
    race(
        "Overlap queries",
        Some(COUNT),
        &mut [
            ("froxel lbvh", &mut || queries.iter().map(|query| ours.touching(query, ()).count() as f64).sum()),
            ("froxel sah, wide", &mut || {
                let mut count = 0;
                queries.iter().for_each(|query| wide.overlapping(query, (), |_| count += 1));
                f64::from(count)
            }),
            ("obvhs fastest", &mut || {
                let mut count = 0;
                for &query in &obvhs_queries {
                    obvhs.aabb_traverse(query, |_, _| {
                        count += 1;
                        true
                    });
                }
                f64::from(count)
            }),
            ("parry3d binned", &mut || {
                parry_queries.iter().map(|query| parry.intersect_aabb(query).count() as f64).sum()
            }),
        ],
    );
    cull(&random_boxes(1_000_000, 0.3, random));
}

fn cull(boxes: &[Aabb]) {
    let projection = Projection::Perspective { fov_y_degrees: 60.0 };
    let frustum =
        View::new(Vec3::new(50.0, 50.0, 56.0), Vec3::NEG_Z, Vec3::Y, projection, 16.0 / 9.0, [0.1, 500.0]).frustum();
    let (wide, mut flat) = (WideBvh::build(boxes, BvhOptions::new(BvhBuilder::Lbvh, 8)).unwrap(), FlatBoxes::default());
    (0..).zip(boxes).for_each(|(item, &bounds)| flat.set(item, bounds).unwrap());
    let parry = ParryBvh::from_leaves(BvhBuildStrategy::Binned, &for_parry(boxes));
    let in_view = |node: &parry3d::partitioning::BvhNode| {
        frustum.overlaps(&Aabb { min: node.mins().to_array().into(), max: node.maxs().to_array().into() })
    };
    let visible = boxes.iter().filter(|bounds| frustum.overlaps(bounds)).count();
    fn sum_of(index: &impl SpatialIndex, frustum: &froxel::geometry::Frustum) -> f64 {
        let mut sum = 0;
        index.overlapping(frustum, (), |item| sum += u64::from(item));
        sum as f64
    }
    race(
        &format!("Frustum test of 1,000,000 boxes, {:.1}% visible", visible as f64 / 1e4),
        None,
        &mut [
            ("froxel flat", &mut || sum_of(&flat, &frustum)),
            ("froxel lbvh, wide", &mut || sum_of(&wide, &frustum)),
            ("parry3d binned", &mut || parry.leaves(in_view).map(u64::from).sum::<u64>() as f64),
        ],
    );
}

use crate::Random;
use crate::race::{built, race};
use froxel::spatial::{KdOptions, KdTree, SpatialIndex};
use kiddo::{ImmutableKdTree, SquaredEuclidean};

const QUERIES: usize = 200_000;

pub fn run() {
    let random = &mut Random(3);
    let [points, queries] = [1_000_000, QUERIES].map(|count| Vec::from_iter((0..count).map(|_| random.point())));
    let arrays: Vec<_> = points.iter().map(|point| point.to_array()).collect();
    let build_ours = || KdTree::of_points(&points, KdOptions::default()).unwrap();
    let build_kiddo = || ImmutableKdTree::<f32, 3>::new_from_slice(&arrays).unwrap();
    race(
        "1,000,000 points: build",
        None,
        &mut [("froxel kd-tree", &mut || built(build_ours())), ("kiddo", &mut || built(build_kiddo()))],
    );

    let (ours, kiddo) = (build_ours(), build_kiddo());
    let ask_kiddo = |point: &[f32; 3]| kiddo.query(point).nearest_one::<SquaredEuclidean<f32>>().execute().item;
    race(
        "Nearest point",
        Some(QUERIES),
        &mut [
            ("froxel kd-tree", &mut || {
                queries.iter().filter_map(|&point| ours.nearest(point, ())).map(|hit| f64::from(hit.item)).sum()
            }),
            ("kiddo", &mut || queries.iter().map(|point| f64::from(ask_kiddo(&point.to_array()))).sum()),
        ],
    );
}

//! The CPU parts: `cargo bench --bench cpu`. Each benchmark first checks its answer against a plainer method.

use criterion::{Criterion, criterion_group, criterion_main};
use froxel::geometry::Aabb;
use froxel::glam::UVec2;
use froxel::scene::{ClusterMethod, ClusterSource};
use froxel::spatial::{Bvh, FlatBoxes};
use froxel::visibility::{ClusterBuilder, LiveScene, VolumeKind};
use std::time::{Duration, Instant};

const SIZE: UVec2 = UVec2::new(1920, 1080);

fn clusters(criterion: &mut Criterion) {
    for name in ["hotspot", "swarm-4k", "swarm-64k", "city-256k"] {
        let mut live = LiveScene::new(froxel::catalog::scene(name).unwrap(), 0.0).unwrap();
        let (view, mut tight, mut builder) =
            (live.scene().camera.view(SIZE), live.scene().settings, ClusterBuilder::default());
        tight.threads = 1;
        let (mut plain, mut flat, mut portable) = (tight, tight, tight);
        (plain.cluster_method, flat.cluster_source, portable.cluster_simd) =
            (ClusterMethod::Plain, ClusterSource::Flat, false);

        let [ours, loose] =
            [tight, plain].map(|settings| live.build_clusters(&mut builder, &view, &settings).unwrap().clone());
        for (cluster, kind) in
            (0..ours.grid().cluster_count()).flat_map(|cluster| VolumeKind::ALL.map(|kind| (cluster, kind)))
        {
            assert!(ours.list(cluster, kind).iter().all(|id| loose.list(cluster, kind).contains(id)));
        }
        for (variant, settings) in [("tight", tight), ("plain", plain), ("no-bvh", flat), ("portable", portable)] {
            criterion.bench_function(&format!("clusters/{name}/{variant}"), |bencher| {
                let mut frame = |_| {
                    live.set_time(live.seconds() + 1.0 / 60.0);
                    let start = Instant::now();
                    live.build_clusters(&mut builder, &view, &settings).unwrap();
                    start.elapsed()
                };
                bencher.iter_custom(|frames| (0..frames).map(&mut frame).sum());
            });
        }
    }
}

fn culling(criterion: &mut Criterion) {
    let live = LiveScene::new(froxel::catalog::scene("field").unwrap(), 0.0).unwrap();
    let boxes: Vec<Aabb> = (0..live.scene().objects.len() as u32).map(|object| live.object_bounds(object)).collect();
    let (frustum, octree, mut flat) =
        (live.scene().camera.view(SIZE).frustum(), live.octree().unwrap(), FlatBoxes::default());
    (0..).zip(&boxes).for_each(|(item, &bounds)| flat.set(item, bounds).unwrap());
    let expected = boxes.iter().filter(|bounds| frustum.overlaps(bounds)).count();

    let mut found = Vec::new();
    let mut measure = |name, query: &dyn Fn(&mut Vec<u32>)| {
        criterion.bench_function(name, |bencher| {
            bencher.iter(|| {
                found.clear();
                query(&mut found);
                assert_eq!(found.len(), expected);
            });
        });
    };
    measure("culling/field/octree", &|found| _ = octree.query(&frustum, |item| found.push(item)));
    measure("culling/field/flat", &|found| _ = flat.query(&frustum, |item| found.push(item)));

    Bvh::build(&boxes[..100_000], 4).unwrap().validate().unwrap();
    criterion.bench_function("bvh/build-100k", |bencher| bencher.iter(|| Bvh::build(&boxes[..100_000], 4)));
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(20).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));
    targets = clusters, culling
}
criterion_main!(benches);

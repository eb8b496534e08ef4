//! The CPU parts: `cargo bench --bench cpu`. Each benchmark first checks its answer against a plainer method.

use criterion::{Criterion, criterion_group, criterion_main};
use froxel::geometry::Aabb;
use froxel::glam::UVec2;
use froxel::scene::{ClusterMethod, ClusterSource};
use froxel::spatial::{AnyIndex, Bvh, BvhBuilder, BvhOptions, IndexKind, KdOptions, OrthtreeOptions, SpatialIndex};
use froxel::visibility::{ClusterBuilder, LiveScene, VolumeKind};
use std::cell::LazyCell;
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
    let frustum = live.scene().camera.view(SIZE).frustum();
    let expected = boxes.iter().filter(|bounds| frustum.overlaps(bounds)).count();

    let (cells, mut found) = (OrthtreeOptions::new(96, 2.0), Vec::new());
    for (name, kind) in [
        ("octree", IndexKind::Octree(cells)),
        ("flat", IndexKind::Flat),
        ("bvh", IndexKind::Bvh(BvhOptions::default())),
        ("wide-bvh", IndexKind::WideBvh(BvhOptions::default())),
        ("quadtree", IndexKind::Quadtree(cells)),
        ("grid", IndexKind::Grid(None)),
        ("kdtree", IndexKind::KdTree(KdOptions::default())),
    ] {
        let index = LazyCell::new(|| AnyIndex::new(kind, &boxes).unwrap());
        criterion.bench_function(&format!("culling/field/{name}"), |bencher| {
            let index = &*index;
            bencher.iter(|| {
                found.clear();
                index.overlapping(&frustum, (), |item| found.push(item));
                assert_eq!(found.len(), expected);
            });
        });
    }

    use BvhBuilder::*;
    for builder in [Sah, Median, Lbvh, Hlbvh, Ploc, Incremental] {
        let build = || Bvh::with_options(&boxes[..100_000], BvhOptions::new(builder, 4)).unwrap();
        build().validate().unwrap();
        criterion.bench_function(&format!("bvh/build-100k/{builder:?}"), |bencher| bencher.iter(build));
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(20).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));
    targets = clusters, culling
}
criterion_main!(benches);

//! The BVH on the GPU, against the same tree on the CPU.

use crate::support::{Radiance, assert_not_blank, assert_same, picture_with, renderer_of, scene, with};
use froxel::glam::{UVec2, Vec2};
use froxel::scene::Scene;
use froxel::selftest::answers::nodes_visited;
use froxel::spatial::BvhBuilder;
use froxel::visibility::LiveScene;
use froxel::visibility::queries::Surfaces;

const ITEMS: usize = 500;

fn lab(settings: &str) -> Scene {
    let mut scene = froxel::catalog::scene("lab").unwrap();
    let seed = std::env::var("FROXEL_SEED").unwrap_or("0".into());
    scene.settings = with(scene.settings, &format!("scatter.objects={ITEMS} scatter.seed={seed} {settings}"));
    scene
}

#[test]
fn the_traversal_view_counts_the_nodes_that_the_cpu_visits_as_objects_move() {
    let (size, scene) = (UVec2::new(96, 64), lab("view=traversal scatter.layout=clumps scatter.moving=true"));
    let mut renderer = renderer_of(scene.clone());
    for (seconds, builder) in [(0.0, BvhBuilder::Sah), (1.5, BvhBuilder::Sah), (1.5, BvhBuilder::Median)] {
        let mut live = LiveScene::new(scene.clone(), 0.0).unwrap();
        let (mut settings, mut surfaces) = (scene.settings, Surfaces::default());
        settings.bvh_builder = builder;
        surfaces.tree(&live);
        live.set_settings(settings).unwrap();
        live.set_time(seconds);
        renderer.set_settings(settings).unwrap();
        renderer.set_time(seconds);

        let tree = surfaces.tree(&live);
        let (view, counts) = (scene.camera_at(seconds).view(size), Radiance::from_frame(&mut renderer, size));
        let (mut differing, mut most) = (0, 0);
        for pixel in (0..size.element_product()).map(|i| UVec2::new(i % size.x, i / size.x)) {
            let ndc = (2.0 * (pixel.as_vec2() + 0.5) / size.as_vec2() - 1.0) * Vec2::new(1.0, -1.0);
            let expected = nodes_visited(tree, &view.ray_at(ndc));
            differing += usize::from(counts.at(pixel.x, pixel.y).x != expected as f32);
            most = most.max(expected);
        }
        // A ray within rounding of a box, or of two boxes at one distance, may count otherwise.
        assert!(
            differing < 60 && most > 30,
            "{differing} pixels differ at {seconds} s with {builder:?}; at most {most}"
        );
    }
    drop(renderer);
    let empty = Radiance::of(self::scene("[settings]\nview = 'traversal'"), size);
    assert!(empty.texels.iter().all(|texel| texel.x <= 1.0));
}

#[test]
fn every_culling_structure_gives_the_same_picture() {
    let (size, mut renderer) = (UVec2::new(160, 90), renderer_of(lab("scatter.moving=true scatter.layout=shell")));
    renderer.set_time(7.0);
    let expected = picture_with(&mut renderer, size, "culling=none");
    assert_not_blank(&expected);
    for structure in ["octree", "flat", "bvh", "quadtree", "grid", "kdtree", "rtree", "spheretree", "hgrid"] {
        assert_same(structure, &expected, &picture_with(&mut renderer, size, &format!("culling={structure}")));
    }
}

//! Builds the patches' triangles as the vertex shader does, and holds them against the whole map.

use super::*;
use crate::geometry::{Projection, Ray, View};
use crate::scene::Terrain;
use crate::scene::paint::clouds;
use crate::scene::random::Random;
use crate::spatial::HeightMap;
use crate::spatial::heights::{HeightField, PATCH_CELLS};
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use std::collections::HashMap;

const PICTURE: UVec2 = UVec2::new(1920, 1080);

/// Hills from 1 km down to 8 m across, each half as wide as the last and 0.4 times as high.
fn hills(uv: Vec2) -> f32 {
    0.97 * clouds(uv, 4, 1) + 0.03 * clouds(uv, 64, 2)
}

/// A plain, with a spike, a cliff and a patch of rubble on it, so that fine and coarse squares meet.
fn contrasts(uv: Vec2) -> f32 {
    let spike = f32::from(uv.distance(Vec2::new(0.3, 0.6)) < 0.004);
    let cliff = 0.2 * f32::from(uv.x + 0.3 * uv.y > 0.9);
    let rubble = 0.05 * f32::from(uv.distance(Vec2::new(0.5, 0.2)) < 0.1) * clouds(uv, 200, 3);
    (spike + cliff + rubble + 0.01 * (9.0 * uv.x).sin().abs()).min(1.0)
}

fn terrain_of(size: UVec2, height: impl Fn(Vec2) -> f32) -> Terrain {
    let uv = |index: u32| UVec2::new(index % size.x, index / size.x).as_vec2() / (size - 1).max(UVec2::ONE).as_vec2();
    let samples = (0..size.element_product()).map(|index| (65_535.0 * height(uv(index))) as u16).collect();
    Terrain::new(HeightMap::new(size, samples).unwrap(), Vec2::new(4000.0, 3000.0), [0.0, 600.0])
}

fn random_view(terrain: &Terrain, random: &mut Random) -> View {
    let mut on_ground = || terrain.point_at_share(Vec2::new(random.unit(), random.unit())).0;
    let (foot, target) = (on_ground(), on_ground());
    let eye = foot + Vec3::Y * 2.0 * 2000_f32.powf(random.unit());
    let projection = match random.pick([20.0, 60.0, 60.0, 110.0, 0.0]) {
        0.0 => Projection::Orthographic { height: random.between(300.0, 5000.0) },
        fov_y_degrees => Projection::Perspective { fov_y_degrees },
    };
    let up = random.pick([Vec3::Y, Vec3::Y, Vec3::ONE]);
    View::new(eye, target - eye, up, projection, 16.0 / 9.0, [0.1, 1e5])
}

fn patches_for(terrain: &Terrain, view: &View, error_pixels: f32) -> Vec<Patch> {
    let mut patches = Vec::new();
    select_patches(terrain.field(), TerrainView { view, height_pixels: PICTURE.y, error_pixels }, &mut patches);
    patches
}

fn vertex_of(field: HeightField, patch: &Patch, number: u16) -> Vec3 {
    let in_grid = u32::from(number) % PATCH_VERTICES;
    let mut vertex = UVec2::new(in_grid % (PATCH_CELLS + 1), in_grid / (PATCH_CELLS + 1));
    let is_on = [vertex.x == 0, vertex.x == PATCH_CELLS, vertex.y == 0, vertex.y == PATCH_CELLS];
    let weight = is_on.iter().position(|&is_on| is_on).map_or(patch.weight, |side| patch.edge_weights[side]);
    // The shader widens a filler. Here it has no width, so that its edges can be matched with their neighbours'.
    if u32::from(number) >= PATCH_VERTICES && weight > 0.0 {
        vertex -= vertex % 2;
    }
    field.morphed_point(patch.place * PATCH_CELLS + vertex, 1 << patch.coarseness, weight)
}

/// Without those that have two corners in one place.
fn triangles_of(terrain: &Terrain, patches: &[Patch]) -> Vec<[Vec3; 3]> {
    let indices = patch_indices();
    let mut triangles = Vec::new();
    for patch in patches {
        let vertices: Vec<_> =
            (0..2 * PATCH_VERTICES as u16).map(|number| vertex_of(terrain.field(), patch, number)).collect();
        triangles.extend(
            indices.as_chunks().0.iter().map(|corners: &[u16; 3]| corners.map(|number| vertices[usize::from(number)])),
        );
    }
    triangles.retain(|[a, b, c]| a != b && b != c && c != a);
    triangles
}

/// From the middle of the picture. None for a point outside it.
fn pixel_of(view: &View, point: Vec3) -> Option<Vec2> {
    let ndc = view.clip_from_offset().project_point3(point - view.eye).xy();
    (view.depth_of(point) > view.near && ndc.abs().max_element() <= 1.0).then(|| 0.5 * ndc * PICTURE.as_vec2())
}

fn worst_error_pixels(terrain: &Terrain, view: &View, triangles: &[[Vec3; 3]], random: &mut Random) -> f32 {
    let errors = triangles.iter().filter_map(|&[a, b, c]| {
        let drawn = a.lerp(b.lerp(c, random.unit()), random.unit().sqrt());
        let truth = drawn.with_y(terrain.height_at(drawn.xz())?);
        // Up to a millimetre is the rounding of this test's own arithmetic.
        Some(pixel_of(view, drawn)?.distance(pixel_of(view, truth.move_towards(drawn, 1e-3))?))
    });
    errors.fold(0.0, f32::max)
}

/// The middle of an edge in view that no other triangle walks the other way, and that is not on the map's rim.
fn find_crack(terrain: &Terrain, view: &View, triangles: &[[Vec3; 3]]) -> Option<Vec3> {
    let bits = |point: Vec3| point.to_array().map(f32::to_bits);
    let mut open_edges = HashMap::new();
    for (from, to) in triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
        if open_edges.remove(&(bits(to), bits(from))).is_none() {
            open_edges.insert((bits(from), bits(to)), from.midpoint(to));
        }
    }
    let is_inland = |point: &Vec3| point.xz().abs().cmplt(0.5 * terrain.size - 0.01).all();
    open_edges.into_values().filter(is_inland).find(|&point| pixel_of(view, point).is_some())
}

fn check_views(terrain: &Terrain, view_count: u32) -> f32 {
    let random = &mut Random::new(terrain.map.size().x, 0);
    let mut worst_share = 0.0_f32;
    for number in 0..view_count {
        let view = random_view(terrain, random);
        let error_pixels = random.pick([1.0, 4.0, 16.0, 40.0]);
        let triangles = triangles_of(terrain, &patches_for(terrain, &view, error_pixels));
        let share = worst_error_pixels(terrain, &view, &triangles, random) / error_pixels;
        assert!(share <= 1.0, "view {number} of {:?} is off by {share} times what is allowed", terrain.map);
        assert_eq!(find_crack(terrain, &view, &triangles), None, "view {number} of {:?}", terrain.map);
        worst_share = worst_share.max(share);
    }
    worst_share
}

#[test]
fn the_ground_is_within_its_error_and_has_no_crack_on_maps_of_any_shape() {
    let mut worst_share = check_views(&terrain_of(UVec2::new(257, 257), hills), 25);
    worst_share = worst_share.max(check_views(&terrain_of(UVec2::new(300, 171), contrasts), 35));
    for size in [[1, 1], [2, 200], [130, 3], [18, 34], [77, 100]] {
        worst_share = worst_share.max(check_views(&terrain_of(size.into(), hills), 8));
    }
    assert!(worst_share > 0.5, "the ground is needlessly fine: at most {worst_share} of what is allowed");
}

#[test]
fn a_small_step_of_the_camera_moves_the_ground_by_a_small_share_of_its_error() {
    const ERROR_PIXELS: f32 = 30.0;
    let terrain = terrain_of(UVec2::splat(129), hills);
    let random = &mut Random::new(0, 0);
    let places: Vec<_> =
        (0..40).map(|_| random.in_box(Vec3::new(-300.0, 700.0, -300.0), Vec3::new(300.0, 700.0, 300.0))).collect();
    let mut last_heights: Option<Vec<f32>> = None;
    let mut levels_seen = std::collections::BTreeSet::new();
    for step in 0..500 {
        let eye = Vec3::new(0.1, 0.3, 1.0) * 12_000.0 * 0.996_f32.powi(step);
        let view = View::new(
            eye,
            300.0 * Vec3::Y - eye,
            Vec3::Y,
            Projection::Perspective { fov_y_degrees: 60.0 },
            2.0,
            [0.1, 1e5],
        );
        let mut patches = patches_for(&terrain, &view, ERROR_PIXELS);
        patches.retain(|patch| {
            terrain.field().bounds_of(patch.square()).is_some_and(|bounds| {
                (bounds.min.xz().cmplt(Vec2::splat(300.0)) & bounds.max.xz().cmpgt(Vec2::splat(-300.0))).all()
            })
        });
        levels_seen.extend(patches.iter().map(|patch| patch.coarseness));
        let triangles = triangles_of(&terrain, &patches);
        let height = |&above: &Vec3| {
            triangles.iter().find_map(|&corners| Ray::new(above, Vec3::NEG_Y).crossing(&corners.into()))
        };
        let heights: Vec<_> = places.iter().map(|place| height(place).unwrap().distance).collect();
        let allowed_metres = ERROR_PIXELS * eye.length() * 1.155 / PICTURE.y as f32;
        for (old, new) in last_heights.iter().flatten().zip(&heights) {
            assert!((new - old).abs() < 0.03 * allowed_metres, "step {step}: from {old} to {new}");
        }
        last_heights = Some(heights);
    }
    assert!(levels_seen.len() >= 3, "{levels_seen:?}");
}

#[test]
fn the_triangles_follow_the_landscape_and_not_its_samples() {
    let coarse = terrain_of(UVec2::splat(513), hills);
    let fine = terrain_of(UVec2::splat(2049), hills);
    let count = |terrain: &Terrain, view: &View, error_pixels| -> usize {
        patches_for(terrain, view, error_pixels).iter().map(|patch| patch.triangle_count(terrain.map.size())).sum()
    };
    for share in [Vec2::new(0.1, 0.15), Vec2::new(0.8, 0.9), Vec2::new(0.5, 0.05)] {
        let eye = fine.point_at_share(share).0 + 10.0 * Vec3::Y;
        let view = View::new(
            eye,
            -eye.with_y(0.0),
            Vec3::Y,
            Projection::Perspective { fov_y_degrees: 60.0 },
            16.0 / 9.0,
            [0.1, 1e5],
        );
        let [of_coarse, of_fine, of_whole] =
            [count(&coarse, &view, 1.0), count(&fine, &view, 1.0), count(&fine, &view, 0.0)];
        println!("{of_coarse} triangles of 513 a side, {of_fine} of 2,049, and {of_whole} with no error");
        assert!(10 * of_fine <= of_whole && of_fine <= 2 * of_coarse, "{of_coarse}, {of_fine}, {of_whole}");
    }
}

#[test]
fn rays_find_what_they_would_among_all_the_triangles() {
    let terrain = terrain_of(UVec2::new(45, 22), hills);
    let from_above =
        View::new(1e3 * Vec3::Y, Vec3::NEG_Y, Vec3::Z, Projection::Orthographic { height: 1e4 }, 1.0, [0.0, 1e4]);
    let patches = patches_for(&terrain, &from_above, 0.0);
    let triangles = triangles_of(&terrain, &patches);
    assert_eq!(patches.iter().map(|patch| patch.triangle_count(terrain.map.size())).sum::<usize>(), 2 * 44 * 21);
    let random = &mut Random::new(0, 1);
    let around = terrain.bounds().grown(200.0);
    let mut hit_count = 0;
    for _ in 0..500 {
        let start = random.in_box(around.min, around.max);
        let end = random.in_box(around.min, around.max);
        let ray = Ray::between(start, random.pick([end, end, start.with_y(end.y), start.with_x(end.x)]));
        let crossings = triangles.iter().filter_map(|&corners| ray.crossing(&corners.into()));
        let expected = crossings.map(|crossing| crossing.distance).reduce(f32::min);
        assert_eq!(terrain.field().closest_hit(&ray).map(|hit| hit.distance), expected, "{ray:?}");
        hit_count += u32::from(expected.is_some());
    }
    assert!((150..450).contains(&hit_count), "{hit_count}");
}

#[test]
#[ignore = "it needs FROXEL_HEIGHT_MAP, the path of a grey PNG"]
fn a_height_map_from_a_file_is_within_its_error_and_has_no_crack() {
    let image = image::open(std::env::var("FROXEL_HEIGHT_MAP").unwrap()).unwrap().into_luma16();
    let size = UVec2::from(image.dimensions());
    // Such files have samples about 80 m apart, whose values are metres.
    let terrain = Terrain::new(HeightMap::new(size, image.into_raw()).unwrap(), 80.0 * size.as_vec2(), [0.0, 65_535.0]);
    println!("at most {} of the error that is allowed", check_views(&terrain, 100));
}

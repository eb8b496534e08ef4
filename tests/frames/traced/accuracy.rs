//! Traced shadows against exact visibility.

use super::maze::{Maze, MazeOptions};
use super::{TRACERS, traced};
use crate::support::*;
use froxel::geometry::Projection;
use froxel::glam::{UVec2, Vec2, Vec3, vec3};
use froxel::scene::{Camera, Scene};

const SIZE: UVec2 = UVec2::new(128, 96);

/// Each is a share of all the light that exact shadows leave on the floor.
#[derive(Debug)]
struct FloorError {
    /// The sum of every pixel's error, in each channel.
    absolute: f32,
    /// The errors with their signs, which cancel unless the picture is biased.
    signed: f32,
    /// What shadows take away, and so what leaving them out would cost.
    shadowed: f32,
    /// Pixels that are off by more than a fiftieth of their unshadowed light.
    wrong_pixels: usize,
}

fn from_above(height: f32) -> Camera {
    let mut camera = Camera::looking(0.5 * height * Vec3::Y, Vec3::ZERO);
    camera.up = Vec3::NEG_Z;
    camera.projection = Projection::Orthographic { height };
    camera.near = 0.01 * height;
    camera.far = height;
    camera
}

fn slanting(scale: f32) -> Camera {
    let mut camera = Camera::looking(scale * vec3(3.0, 9.0, 12.0), Vec3::ZERO);
    camera.near = 0.1 * scale;
    camera.far = 200.0 * scale;
    camera
}

fn scene_of(maze: &Maze, camera: Camera, assignments: &str) -> Scene {
    let mut scene = traced(maze.scene.clone(), assignments);
    scene.camera = camera;
    scene
}

fn floor_error(maze: &Maze, camera: Camera, assignments: &str) -> FloorError {
    let picture = Radiance::of(scene_of(maze, camera, assignments), SIZE);
    let view = camera.view(SIZE);
    let mut error = FloorError { absolute: 0.0, signed: 0.0, shadowed: 0.0, wrong_pixels: 0 };
    let mut total = 0.0;
    for pixel in (0..SIZE.element_product()).map(|i| UVec2::new(i % SIZE.x, i / SIZE.x)) {
        let ray = view.ray_at((2.0 * (pixel.as_vec2() + 0.5) / SIZE.as_vec2() - 1.0) * Vec2::new(1.0, -1.0));
        let Some(point) = maze.floor_point(&ray) else { continue };
        let (exact, unshadowed) = maze.radiance_at(point, -ray.direction());
        let difference = picture.at(pixel.x, pixel.y) - exact;
        total += exact.element_sum();
        error.absolute += difference.abs().element_sum();
        error.signed += difference.element_sum();
        error.shadowed += (unshadowed - exact).element_sum();
        error.wrong_pixels += usize::from(difference.abs().max_element() > 0.02 * unshadowed.max_element() + 1e-3);
    }
    error.absolute /= total;
    error.signed /= total;
    error.shadowed /= total;
    println!("{assignments}: {error:?}");
    assert!(error.shadowed > 0.05, "the walls hide too little: {error:?}");
    error
}

#[test]
fn with_every_ray_1500_lamps_light_the_floor_as_exact_visibility_does() {
    let maze = Maze::new(MazeOptions::default());
    for tracer in TRACERS {
        let error = floor_error(&maze, from_above(0.7 * maze.side), tracer);
        assert!(error.absolute < 0.005, "{tracer}: {error:?}");
    }
}

#[test]
fn with_two_rays_a_settled_capture_is_near_exact_and_unbiased() {
    let maze = Maze::new(MazeOptions::default());
    let error = floor_error(&maze, from_above(0.7 * maze.side), "shadow.rays=2");
    assert!(error.absolute < 0.02 && error.signed.abs() < 0.01, "{error:?}");
}

/// About 45 lamps reach each point, which is far more than a pixel has slots for.
#[test]
fn lights_beyond_a_pixels_slots_have_their_shadows_too() {
    let maze = Maze::new(MazeOptions { lamp_count: 200, range: 8.0, roughness: 0.4, ..Default::default() });
    let exact = floor_error(&maze, slanting(1.0), "");
    assert!(exact.absolute < 0.005, "{exact:?}");
    let sampled = floor_error(&maze, slanting(1.0), "shadow.rays=2");
    assert!(sampled.absolute < 0.08 && sampled.signed.abs() < 0.02, "{sampled:?}");
}

#[test]
fn there_is_no_acne_and_no_light_through_a_wall_at_any_scale() {
    for scale in [0.01, 1.0, 1000.0] {
        let maze = Maze::new(MazeOptions { lamp_count: 300, scale, ..Default::default() });
        for (camera, tracer) in [(slanting(scale), TRACERS[0]), (from_above(20.0 * scale), TRACERS[1])] {
            // Only a pixel whose centre lies on a shadow's very edge may fall the other way.
            let error = floor_error(&maze, camera, tracer);
            assert!(error.wrong_pixels <= 24, "at a scale of {scale}: {error:?}");
        }
    }
}

#[test]
fn no_setting_that_is_only_about_cost_changes_the_picture() {
    let maze = Maze::new(MazeOptions { lamp_count: 150, range: 4.0, ..Default::default() });
    for rays in ["shadow.rays=0", "shadow.rays=2"] {
        let size = SIZE / 2;
        let mut renderer = renderer_of(scene_of(&maze, slanting(1.0), rays));
        let expected = picture_with(&mut renderer, size, "");
        assert_not_blank(&expected);
        for other in ["lighting=brute-force", "prepass=false", "clusters.grid=[3,5,7]", "shadow.hardware=false"] {
            assert_same(&format!("{rays} {other}"), &expected, &picture_with(&mut renderer, size, other));
        }
    }
}

#[test]
fn a_pixel_keeps_to_its_budget_and_no_light_lacks_a_shadow() {
    let maze = Maze::new(MazeOptions::default());
    let mut renderer = renderer_of(scene_of(&maze, from_above(0.7 * maze.side), "shadow.rays=2"));
    let target = froxel::capture::Offscreen::new(renderer.gpu(), SIZE).unwrap();
    let stats = renderer.render(target.texture()).unwrap();
    assert_eq!((stats.shadowed_lights, stats.unshadowed_lights, stats.shadow_views_drawn), (1500, 0, 0));
    let rays_per_pixel = renderer.count_shadow_rays().unwrap() as f32 / SIZE.element_product() as f32;
    assert!((1.8..=2.0).contains(&rays_per_pixel), "{rays_per_pixel}");
    assert_eq!(renderer.take_warnings(), [""; 0]);
}

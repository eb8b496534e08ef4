//! What a shadow ray costs as the lamps multiply: `cargo bench --bench shadows`.
//!
//! The floor and the number of walls grow with the lamps, so the same number of them reach each point.

#[allow(dead_code)]
#[path = "../tests/frames/traced/maze.rs"]
mod maze;

use froxel::capture::{Measurement, Offscreen};
use froxel::geometry::Projection;
use froxel::glam::{UVec2, Vec3};
use froxel::gpu::Gpu;
use froxel::render::{GpuStage, Renderer};
use froxel::scene::Camera;
use maze::{Maze, MazeOptions};

const SIZE: UVec2 = UVec2::splat(512);
const LAMP_COUNTS: [usize; 5] = [256, 1024, 4096, 16_384, 65_536];
/// The side, in metres, of the part of the floor that the near view shows: all of the smallest one.
const NEAR_SIDE: f32 = 32.0;
const ROUNDS: usize = 5;

fn main() {
    let gpu = Gpu::new(None).unwrap();
    let mut renderer = Renderer::new(&gpu, Default::default()).unwrap();
    let target = Offscreen::new(&gpu, SIZE).unwrap();
    println!("Millions of rays a second on {}, at {}x{}", gpu.info().name, SIZE.x, SIZE.y);
    println!("| Lamps | 32 m in view: our BVH | Ray queries | All in view: our BVH | Ray queries |");
    for lamp_count in LAMP_COUNTS {
        let maze = Maze::new(MazeOptions { lamp_count, ..Default::default() });
        renderer.set_scene(maze.scene).unwrap();
        print!("| {lamp_count} |");
        for side in [NEAR_SIDE, maze.side] {
            renderer.set_camera(Some(from_above(side)));
            for wants_hardware in [false, true] {
                match millions_of_rays_a_second(&mut renderer, &target, wants_hardware) {
                    Some(rate) => print!(" {rate:.2} |"),
                    None => print!(" - |"),
                }
            }
        }
        println!();
    }
}

fn from_above(side: f32) -> Camera {
    let mut camera = Camera::looking(20.0 * Vec3::Y, Vec3::ZERO);
    camera.up = Vec3::NEG_Z;
    camera.projection = Projection::Orthographic { height: side };
    camera
}

/// Over the whole of the pass, which also ranks each pixel's lights. None without ray queries or timestamps.
fn millions_of_rays_a_second(renderer: &mut Renderer, target: &Offscreen, wants_hardware: bool) -> Option<f64> {
    let mut settings = renderer.settings();
    settings.shadow_hardware = wants_hardware;
    renderer.set_settings(settings).unwrap();
    if renderer.traces_in_hardware() != wants_hardware {
        return None;
    }
    renderer.render(target.texture()).unwrap();
    let mut measurement = Measurement::default();
    for _round in 0..ROUNDS {
        measurement.render(renderer, target, 0.0).unwrap();
    }
    let milliseconds = measurement.gpu_time(GpuStage::Shadows)?.median_ms;
    Some(renderer.count_shadow_rays().unwrap() as f64 / milliseconds / 1e3)
}

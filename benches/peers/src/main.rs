//! `cargo run --release -- [MODEL]`, in this folder: Froxel's spatial structures beside the fastest other crates.
//!
//! Everything runs on one thread, and the contenders of a row take turns. Their answers must agree.
//! `--features embree` adds Embree 4, whose library must be in `LIBRARY_PATH` and `LD_LIBRARY_PATH`.

mod boxes;
#[cfg(feature = "embree")]
mod embree;
#[cfg(feature = "embree")]
mod embree_rays;
mod points;
mod race;
mod rays;
mod rtree;
mod scene;

use froxel::glam::Vec3;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // First, because loading a model would start the pool with every core.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let triangles = scene::triangles(std::env::args().nth(1))?;
    rays::run(&triangles);
    #[cfg(feature = "embree")]
    embree_rays::run(&triangles);
    boxes::run();
    points::run();
    rtree::run();
    Ok(())
}

struct Random(u64);

impl Random {
    fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 40) as f32 / (1 << 24) as f32
    }

    /// In the cube from 0 to 1.
    fn point(&mut self) -> Vec3 {
        Vec3::new(self.unit(), self.unit(), self.unit())
    }

    fn direction(&mut self) -> Vec3 {
        let (height, (sin, cos)) = (2.0 * self.unit() - 1.0, (std::f32::consts::TAU * self.unit()).sin_cos());
        (Vec3::new(cos, 0.0, sin) * (1.0 - height * height).sqrt()).with_y(height)
    }
}

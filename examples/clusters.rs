//! The cluster builder on its own, with no scene and no GPU: `cargo run --example clusters --no-default-features`.

use froxel::geometry::{Sphere, Volume};
use froxel::glam::{UVec2, Vec3};
use froxel::scene::{Camera, Settings};
use froxel::visibility::{ClusterBuilder, Mobility, VolumeKind, Volumes};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let place = |light: u32, seconds: f32| {
        Vec3::new((light % 100) as f32 - 50.0, (seconds + light as f32).sin(), -((light / 100) as f32))
    };
    let mut volumes = Volumes::default();
    for light in 0..10_000 {
        volumes
            .lights
            .push(Some(Volume::Sphere(Sphere { center: place(light, 0.0), radius: 1.5 })), Mobility::Moving)?;
    }

    let view = Camera::looking(Vec3::new(0.0, 4.0, 5.0), Vec3::new(0.0, 0.0, -20.0)).view(UVec2::new(1920, 1080));
    let mut builder = ClusterBuilder::default();
    for seconds in [0.0, 0.5, 1.0] {
        (0..10_000).try_for_each(|light| volumes.lights.move_to(light, place(light, seconds)))?;
        let lists = builder.build(&mut volumes, &view, &Settings::default(), f32::INFINITY)?;
        // `lists.words()` is the array to upload, and `lists.list(cluster, kind)` reads it here.
        let (in_view, longest) = (lists.in_view(VolumeKind::Light), lists.longest(VolumeKind::Light));
        println!(
            "{seconds} s: {in_view} lights in view, at most {longest} in a cluster, {} words",
            lists.words().len()
        );
    }
    Ok(())
}

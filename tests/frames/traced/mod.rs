//! Traced shadows.

mod accuracy;
mod casters;
mod maze;
mod noise;

use crate::support::with;
use froxel::scene::Scene;

/// The scene with traced shadows, and any other settings.
fn traced(mut scene: Scene, assignments: &str) -> Scene {
    scene.settings = with(scene.settings, &format!("shadow.method=traced {assignments}"));
    scene
}

/// Our own BVH, and the device's ray queries. Where it has none, the second is the first again.
const TRACERS: [&str; 2] = ["shadow.hardware=false", "shadow.hardware=true"];

//! The GPU's own times agree with the CPU's clock, for a frame that is nearly all work for the GPU.

use crate::capture::Offscreen;
use crate::render::{GpuStage, GpuTimes};
use crate::scene::{Lighting, Material};
use crate::selftest::check::{Check, Limit, Unit};
use crate::selftest::rig::{NoFigure, Rig};
use crate::selftest::scenes::{add_floor, empty_scene, orthographic, point_light};
use glam::{UVec2, Vec3};
use std::time::Instant;

pub const SCALE: Check = Check {
    name: "timestamps",
    measures: "the passes' time on the GPU, as a share of the wait for them",
    unit: Unit::Percent,
    limit: Limit::Between { low: MIN_PERCENT, high: MAX_PERCENT },
    measure,
};

/// The passes may take far less than the wait, when another program has the GPU too. Where a tick is not a nanosecond
/// it is ten or more, so a wrong unit still shows.
const MIN_PERCENT: f64 = 20.0;
/// They cannot take longer than the wait, but the two clocks may run a little apart.
const MAX_PERCENT: f64 = 110.0;
/// A frame is heavy enough if it takes this long, and `MIN_SLOWDOWN` times as long as the lightest.
const MIN_FRAME_MS: f64 = 20.0;
const MIN_SLOWDOWN: f64 = 5.0;
/// The load doubles in each step, so that no frame takes long enough for a driver to take it for a hang.
const MAX_DOUBLINGS: u32 = 22;
const MAX_SIDE_DOUBLINGS: u32 = 6;
/// Times arrive some frames late, so the first of these may still be those of a lighter load.
const TIMED_FRAMES: usize = 8;

fn measure(rig: &mut Rig) -> Result<f64, NoFigure> {
    if !rig.gpu().device().features().contains(wgpu::Features::TIMESTAMP_QUERY) {
        return Err(NoFigure::NotApplicable("this adapter has no timestamps"));
    }
    let target = find_heavy_load(rig)?;
    let mut shares = Vec::new();
    for _frame in 0..TIMED_FRAMES {
        let wait_ms = time_frame(rig, &target)?;
        if let Some(gpu_ms) = rig.renderer.gpu_times().and_then(total_ms) {
            shares.push(100.0 * gpu_ms / wait_ms);
        }
    }
    // Other programs can upset any one frame, but a wrong scale upsets them all. So the last sane frame counts.
    let best = shares.into_iter().rev().min_by(|&a, &b| mismatch(a).total_cmp(&mismatch(b)));
    best.ok_or_else(|| {
        NoFigure::Failed("the adapter offers timestamps, but no frame had sound ones for all its passes".into())
    })
}

/// Zero for a share that is within the limits, and otherwise the logarithm of the factor by which it is outside.
fn mismatch(percent: f64) -> f64 {
    (percent / percent.clamp(MIN_PERCENT, MAX_PERCENT)).ln().abs()
}

/// None if any pass lacks sound timestamps.
fn total_ms(times: GpuTimes) -> Option<f64> {
    GpuStage::ALL.iter().map(|&stage| times.measured_ms(stage)).sum()
}

/// Leaves the scene in the rig, and returns the target to draw it into.
fn find_heavy_load(rig: &mut Rig) -> Result<Offscreen, NoFigure> {
    let mut target = set_load(rig, 0)?;
    let lightest_ms = quickest_frame(rig, &target)?;
    for doublings in 1..=MAX_DOUBLINGS {
        target = set_load(rig, doublings)?;
        if quickest_frame(rig, &target)? >= MIN_FRAME_MS.max(MIN_SLOWDOWN * lightest_ms) {
            break;
        }
    }
    Ok(target)
}

/// A floor on which every light reaches every pixel. First the picture grows, and then the number of lights.
fn set_load(rig: &mut Rig, doublings: u32) -> Result<Offscreen, NoFigure> {
    let side_doublings = (doublings / 2).min(MAX_SIDE_DOUBLINGS);
    let size = UVec2::splat(32 << side_doublings);
    let light_count = 16 << (doublings - 2 * side_doublings);

    let mut scene = empty_scene(orthographic(20.0 * Vec3::Y, Vec3::ZERO, 8.0));
    scene.settings.lighting = Lighting::BruteForce;
    add_floor(&mut scene, Material::default(), 10.0);
    scene.lights = vec![point_light(2.0 * Vec3::Y, 0.01, 30.0); light_count];
    rig.set_scene(scene)?;
    Ok(Offscreen::new(rig.gpu(), size)?)
}

/// The first frame of a scene also compiles and uploads, so it is not the quickest.
fn quickest_frame(rig: &mut Rig, target: &Offscreen) -> Result<f64, NoFigure> {
    let mut quickest_ms = f64::INFINITY;
    for _frame in 0..3 {
        quickest_ms = quickest_ms.min(time_frame(rig, target)?);
    }
    Ok(quickest_ms)
}

/// The milliseconds from the start of the CPU's work to the end of the GPU's.
fn time_frame(rig: &mut Rig, target: &Offscreen) -> Result<f64, NoFigure> {
    let start = Instant::now();
    rig.renderer.render(target.texture())?;
    rig.finish()?;
    Ok(1e3 * start.elapsed().as_secs_f64())
}

//! `capture` and `bench`.

use super::args::Common;
use super::console::{print, progress_bar, warn};
use super::failure::Failure;
use super::open::open;
use super::outputs::Outputs;
use super::sequence::Sequence;
use crate::capture::{self, Measurement, Offscreen, write_whole};
use crate::gpu::Gpu;
use crate::overlay::{Overlay, Painter};
use crate::render::Renderer;
use crate::scene::{CompareMode, Panel, ViewMode};
use crate::workbench::Workbench;
use std::path::Path;

const WARM_UP_FRAMES: u32 = 3;

pub fn start(common: &Common, mut outputs: Outputs) -> Result<(Workbench, Offscreen), Failure> {
    if let Some(report) = &common.report {
        outputs.add(report)?;
    }
    Offscreen::check_size(common.headless_size())?;
    let opened = open(common)?;
    outputs.prepare(&opened.record.files())?;
    let gpu = Gpu::new(common.adapter.as_deref())?;
    let target = Offscreen::new(&gpu, common.headless_size())?;
    let mut bench = Workbench::new(&gpu, opened, None)?;
    bench.size = common.headless_size();
    bench.set_second_changes(common.versus.clone());
    Ok((bench, target))
}

pub fn settle(renderer: &mut Renderer, common: &Common) -> Result<(), Failure> {
    renderer.settle_with_progress(common.headless_size(), &gathering_progress())?;
    warn(common, renderer.take_warnings())
}

fn gathering_progress() -> impl Fn(u32, u32) {
    let bar = progress_bar("Gathering frames", 1);
    move |done, total| {
        bar.set_length(total.into());
        bar.set_position(done.into());
    }
}

/// So that no frame's time includes a compile.
fn compile_pipelines(renderer: &mut Renderer) -> Result<(), Failure> {
    Ok(renderer.compile_pipelines(Offscreen::FORMAT)?.wait()?)
}

pub fn capture(common: &Common, output: &Path, frames: Option<u32>, with_overlay: bool) -> Result<(), Failure> {
    let is_exr = match output.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
        Some("png") => false,
        Some("exr") if !with_overlay => true,
        Some("exr") => {
            return Err(Failure::BadInput("an .exr holds radiance and cannot show --overlay; write a .png".into()));
        }
        _ => {
            return Err(Failure::BadInput(format!(
                "cannot write {}: its name must end in .png or .exr",
                output.display()
            )));
        }
    };
    let sequence = frames.map(|frame_count| Sequence { output: output.into(), frame_count });
    let path_of = |frame| sequence.as_ref().map_or_else(|| output.into(), |sequence| sequence.path_of(frame));
    let mut outputs = Outputs::default();
    match &sequence {
        Some(sequence) => outputs = Outputs::with_sequence(sequence)?,
        None => outputs.add(output)?,
    }
    let (mut bench, target) = start(common, outputs)?;
    settle(&mut bench.renderer, common)?;
    // Only the tools ever upload the scene again.
    if !with_overlay && bench.settings().compare == CompareMode::Off {
        bench.renderer.discard_images();
    }
    // A single frame compiles only what it draws.
    if frames.is_some_and(|count| count > 1) {
        compile_pipelines(&mut bench.renderer)?;
    }
    let mut overlay = with_overlay.then(|| (Overlay::default(), Painter::new(bench.renderer.gpu(), Offscreen::FORMAT)));
    if with_overlay {
        // The overlay shows the frame's time, and a driver may put off its compiles until the first draw.
        Measurement::default().render(&mut bench.renderer, &target, common.time)?;
    }
    let mut measurement = Measurement::default();

    for frame in progress_bar("Rendering", frames.unwrap_or(1).into()).wrap_iter(0..frames.unwrap_or(1)) {
        if frame > 0 && bench.settings().view == ViewMode::PathTraced {
            // No path of the frame before is of any use.
            bench.renderer.set_time(common.seconds_at(frame));
            settle(&mut bench.renderer, common)?;
        }
        bench.tools.meter.is_shown = with_overlay;
        bench.tools.meter.prepare_frame(&mut bench.renderer, true);
        measurement.render(&mut bench.renderer, &target, common.seconds_at(frame))?;
        warn(common, bench.renderer.take_warnings())?;
        if bench.settings().compare != CompareMode::Off || with_overlay && bench.settings().panel == Panel::Pixel {
            bench.render_settled_with_tools(target.texture(), &gathering_progress())?;
        }
        if let Some((overlay, painter)) = &mut overlay {
            bench.record_frame(measurement.frame_time().map_or(0.0, |summary| summary.median_ms));
            painter.paint_without_input(overlay, &mut bench, target.texture())?;
        }
        if is_exr {
            let (size, radiance) = bench.renderer.read_radiance()?;
            capture::save_exr(&path_of(frame), size, &radiance)?;
        } else {
            capture::save_png(&path_of(frame), &target.read()?)?;
        }
    }
    let light_error = bench.tools.truth_check.and_then(|check| check.error);
    measurement.set_light_error(light_error);
    let mut renderer = bench.renderer;
    if let Some(report) = &common.report {
        let lights_per_pixel = renderer.count_lights(common.headless_size())?;
        write_whole(report, measurement.json(&renderer, lights_per_pixel).as_bytes())?;
    }
    light_error.map_or(Ok(()), |error| print(&format!("Against the path tracer: {error}\n")))
}

pub fn bench(common: &Common, frames: u32) -> Result<(), Failure> {
    let (Workbench { mut renderer, .. }, target) = start(common, Outputs::with_stdout())?;
    // A finished picture takes no more paths, so each frame is timed as the first of one.
    let is_path_traced = renderer.settings().view == ViewMode::PathTraced;
    if !is_path_traced {
        settle(&mut renderer, common)?;
    }
    compile_pipelines(&mut renderer)?;
    let (mut warm_up, mut measurement) = (Measurement::default(), Measurement::default());
    for frames_left in (1..=WARM_UP_FRAMES).rev() {
        warm_up.render(&mut renderer, &target, common.time - f64::from(frames_left) / 60.0)?;
    }
    for frame in progress_bar("Timing", frames.into()).wrap_iter(0..frames) {
        if is_path_traced {
            renderer.cut();
        }
        measurement.render(&mut renderer, &target, common.seconds_at(frame))?;
    }
    let lights_per_pixel = renderer.count_lights(common.headless_size())?;
    // The report is written even if the table cannot be printed.
    let printed = print(&measurement.table(&renderer, lights_per_pixel));
    if let Some(report) = &common.report {
        write_whole(report, measurement.json(&renderer, lights_per_pixel).as_bytes())?;
    }
    printed
}

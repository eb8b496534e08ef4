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
use crate::scene::{CompareMode, Panel};
use crate::workbench::Workbench;
use std::path::Path;

const WARM_UP_FRAMES: u32 = 3;

fn start(common: &Common, mut outputs: Outputs) -> Result<(Workbench, Offscreen), Failure> {
    if let Some(report) = &common.report {
        outputs.add(report)?;
    }
    Offscreen::check_size(common.headless_size())?;
    let opened = open(common)?;
    outputs.prepare(&opened.record.files())?;
    let gpu = Gpu::new(common.adapter.as_deref())?;
    let target = Offscreen::new(&gpu, common.headless_size())?;
    let mut bench = Workbench::new(&gpu, opened, None)?;
    (bench.size, bench.tools.second_changes) = (common.headless_size(), common.versus.clone());
    bench.renderer.settle(common.headless_size())?;
    warn(common, bench.renderer.take_warnings())?;
    Ok((bench, target))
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
    // Only the tools ever upload the scene again.
    if !with_overlay && bench.settings().compare == CompareMode::Off {
        bench.renderer.discard_images();
    }
    // A single frame compiles only what it draws.
    if frames.is_some_and(|count| count > 1) {
        compile_pipelines(&mut bench.renderer)?;
    }
    let mut overlay = with_overlay.then(|| (Overlay::default(), Painter::new(bench.renderer.gpu(), Offscreen::FORMAT)));
    let mut measurement = Measurement::default();

    for frame in progress_bar("Rendering", frames.unwrap_or(1).into()).wrap_iter(0..frames.unwrap_or(1)) {
        measurement.render(&mut bench.renderer, &target, common.seconds_at(frame))?;
        warn(common, bench.renderer.take_warnings())?;
        if bench.settings().compare != CompareMode::Off || with_overlay && bench.settings().panel == Panel::Pixel {
            bench.render_with_tools(target.texture())?;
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
    let mut renderer = bench.renderer;
    if let Some(report) = &common.report {
        let lights_per_pixel = renderer.count_lights(common.headless_size())?;
        write_whole(report, measurement.json(&renderer, lights_per_pixel).as_bytes())?;
    }
    Ok(())
}

pub fn bench(common: &Common, frames: u32) -> Result<(), Failure> {
    let (Workbench { mut renderer, .. }, target) = start(common, Outputs::with_stdout())?;
    compile_pipelines(&mut renderer)?;
    let (mut warm_up, mut measurement) = (Measurement::default(), Measurement::default());
    for frames_left in (1..=WARM_UP_FRAMES).rev() {
        warm_up.render(&mut renderer, &target, common.time - f64::from(frames_left) / 60.0)?;
    }
    for frame in progress_bar("Timing", frames.into()).wrap_iter(0..frames) {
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

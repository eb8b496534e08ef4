//! `capture` and `bench`.

use super::args::Common;
use super::open::{Opened, open};
use super::{Failure, print, progress_bar, warn};
use crate::capture::{self, Measurement, Offscreen, check_writable, write_whole};
use crate::gpu::Gpu;
use crate::overlay::Overlay;
use crate::render::Renderer;
use std::path::{Path, PathBuf};

const WARM_UP_FRAMES: u32 = 3;

struct Session {
    title: String,
    renderer: Renderer,
    target: Offscreen,
}

fn start(common: &Common) -> Result<Session, Failure> {
    common.report.iter().try_for_each(|report| check_writable(report))?;
    let Opened { title, scene, camera, .. } = open(common)?;
    let gpu = Gpu::new(common.adapter.as_deref())?;
    let target = Offscreen::new(&gpu, common.headless_size())?;
    let mut renderer = Renderer::new(&gpu, scene)?;
    renderer.set_camera(camera);
    renderer.set_time(common.time);
    renderer.settle(common.headless_size())?;
    warn(common, renderer.take_warnings())?;
    Ok(Session { title, renderer, target })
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
    let path_of = |frame| if frames.is_some() { numbered(output, frame) } else { output.to_owned() };
    check_writable(&path_of(0))?;
    let Session { title, mut renderer, target } = start(common)?;
    let mut overlay = with_overlay.then(|| Overlay::new(renderer.gpu(), Offscreen::FORMAT, title));
    let mut measurement = Measurement::default();

    for frame in progress_bar("Rendering", frames.unwrap_or(1).into()).wrap_iter(0..frames.unwrap_or(1)) {
        measurement.render(&mut renderer, &target, common.seconds_at(frame))?;
        if let Some(overlay) = &mut overlay {
            overlay.record_frame(&mut renderer, measurement.frame_time().map_or(0.0, |summary| summary.median_ms));
            overlay.paint_without_input(&renderer, target.texture());
        }
        if is_exr {
            let (size, radiance) = renderer.read_radiance()?;
            capture::save_exr(&path_of(frame), size, &radiance)?;
        } else {
            capture::save_png(&path_of(frame), &target.read()?)?;
        }
    }
    if let Some(report) = &common.report {
        let lights_per_pixel = renderer.count_lights(common.headless_size())?;
        write_whole(report, measurement.json(&renderer, lights_per_pixel).as_bytes())?;
    }
    Ok(())
}

pub fn bench(common: &Common, frames: u32) -> Result<(), Failure> {
    let Session { mut renderer, target, .. } = start(common)?;
    let (mut warm_up, mut measurement) = (Measurement::default(), Measurement::default());
    for frames_left in (1..=WARM_UP_FRAMES).rev() {
        warm_up.render(&mut renderer, &target, common.time - f64::from(frames_left) / 60.0)?;
    }
    for frame in progress_bar("Timing", frames.into()).wrap_iter(0..frames) {
        measurement.render(&mut renderer, &target, common.seconds_at(frame))?;
    }
    let lights_per_pixel = renderer.count_lights(common.headless_size())?;
    print(&measurement.table(&renderer, lights_per_pixel));
    Ok(common
        .report
        .iter()
        .try_for_each(|report| write_whole(report, measurement.json(&renderer, lights_per_pixel).as_bytes()))?)
}

/// `shot.png` becomes `shot-0007.png`.
fn numbered(path: &Path, frame: u32) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{frame:04}."));
    name.push(path.extension().unwrap_or_default());
    path.with_file_name(name)
}

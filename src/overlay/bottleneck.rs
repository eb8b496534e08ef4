//! Says in words what limits the frame rate.

use crate::render::{CpuStage, GpuStage};
use crate::workbench::{Sample, Workbench};

/// The display sets the pace if neither processor is busy for this share of a frame.
const BUSY_SHARE: f64 = 0.7;
/// From this many lights at a pixel, it is they that make shading slow.
const MANY_LIGHTS: f64 = 4.0;

/// None until there are times to go by.
pub fn describe(bench: &Workbench) -> Option<String> {
    let history = &bench.history;
    let frame_ms = history.mean(|sample| Some(sample.frame_ms))?;
    let cpu_ms = history.mean(Sample::cpu_ms)?;
    let gpu_ms = history.mean(Sample::gpu_ms);
    let is_software = bench.renderer.gpu().is_software();
    let has_time_to_spare = gpu_ms.is_some_and(|gpu_ms| cpu_ms.max(gpu_ms) < BUSY_SHARE * frame_ms);
    if has_time_to_spare && bench.settings().vsync && !is_software {
        return Some("The display sets the pace. There is time to spare.".into());
    }
    if cpu_ms > gpu_ms.unwrap_or(BUSY_SHARE * frame_ms) {
        let stage = slowest(CpuStage::ALL, |stage| history.mean(|sample| Some(sample.stats.cpu_ms(stage))))?;
        return Some(format!("The CPU is the limit: {}.", work_of_cpu(stage)));
    }
    let limit = if is_software { "Drawing without a GPU" } else { "The GPU" };
    let lights = bench.tools.meter.reading().map_or(0.0, |lights| lights.evaluated);
    Some(match slowest(GpuStage::ALL, |stage| history.mean(|sample| sample.gpu?.measured_ms(stage))) {
        Some(GpuStage::Forward) if lights >= MANY_LIGHTS => {
            format!("{limit} is the limit: shading many lights. Cost ranks them.")
        }
        Some(stage) => format!("{limit} is the limit: {}.", work_of_gpu(stage)),
        None => format!("{limit} seems to be the limit."),
    })
}

fn slowest<Stage: Copy>(stages: &[Stage], ms: impl Fn(Stage) -> Option<f64>) -> Option<Stage> {
    let timed = stages.iter().filter_map(|&stage| Some((stage, ms(stage)?)));
    timed.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(stage, _)| stage)
}

fn work_of_cpu(stage: CpuStage) -> &'static str {
    match stage {
        CpuStage::Animate => "moving lights and objects",
        CpuStage::Shadows => "planning shadows",
        CpuStage::Probes => "capturing probes",
        CpuStage::Voxels => "listing lights for voxels",
        CpuStage::Cull => "culling objects",
        CpuStage::Clusters => "building the cluster lists",
        CpuStage::Upload => "filling buffers",
        CpuStage::Encode => "recording draws",
    }
}

fn work_of_gpu(stage: GpuStage) -> &'static str {
    match stage {
        GpuStage::Upload => "moving and bending what is animated",
        GpuStage::Shadows | GpuStage::Denoise => "shadows",
        GpuStage::Probes => "capturing probes",
        GpuStage::Voxels | GpuStage::Cones => "indirect light",
        GpuStage::Clusters => "building the cluster lists",
        GpuStage::Cull => "culling objects",
        GpuStage::Prepass => "drawing triangles",
        GpuStage::Refine => "refining the lists",
        GpuStage::Surfaces | GpuStage::Ao | GpuStage::Ssr => "occlusion and reflections",
        GpuStage::Fog | GpuStage::Smoke => "fog and smoke",
        GpuStage::Forward => "shading surfaces",
        GpuStage::Transparent => "shading glass",
        GpuStage::Paths => "tracing paths",
        GpuStage::Taa | GpuStage::Bloom | GpuStage::Post => "finishing the picture",
    }
}

use super::{LightError, Offscreen};
use crate::gpu::texture::size_of_texture;
use crate::render::{CpuStage, FrameStats, GpuStage, GpuTimes, LightsPerPixel, RenderError, Renderer};
use crate::scene::Value;
use crate::visibility::VolumeKind;
use glam::UVec2;
use serde_json::json;
use std::fmt::Write;
use std::time::Instant;

/// The middle and the tail of some times.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The median.
    pub median_ms: f64,
    /// The 99th percentile, by nearest rank.
    pub p99_ms: f64,
}

impl Summary {
    /// None if there are no times.
    pub fn of(times_ms: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut sorted: Vec<_> = times_ms.into_iter().collect();
        sorted.sort_by(f64::total_cmp);
        let last = sorted.len().checked_sub(1)?;
        Some(Self {
            median_ms: 0.5 * (sorted[last / 2] + sorted[sorted.len() / 2]),
            p99_ms: sorted[(99 * sorted.len()).div_ceil(100) - 1],
        })
    }
}

/// Timed frames, and the report on them.
#[derive(Clone, Debug, Default)]
pub struct Measurement {
    size: UVec2,
    frames: Vec<Frame>,
    light_error: Option<LightError>,
}

#[derive(Clone, Copy, Debug)]
struct Frame {
    wall_ms: f64,
    stats: FrameStats,
    gpu: Option<GpuTimes>,
}

impl Measurement {
    /// Moves to a moment, renders it, and waits for the GPU. All of that is timed.
    pub fn render(&mut self, renderer: &mut Renderer, target: &Offscreen, seconds: f64) -> Result<(), RenderError> {
        // While an earlier frame has the timer, this one would go untimed.
        renderer.wait_for_gpu_times()?;
        let start = Instant::now();
        renderer.set_time(seconds);
        renderer.render(target.texture())?;
        renderer.gpu().wait()?;
        let wall_ms = start.elapsed().as_secs_f64() * 1e3;
        self.size = size_of_texture(target.texture());
        let gpu = renderer.wait_for_gpu_times()?;
        // By now they hold what the GPU has counted in this frame.
        self.frames.push(Frame { wall_ms, stats: renderer.stats(), gpu });
        Ok(())
    }

    /// Has the report say how far the last frame is from the path tracer's.
    #[cfg(feature = "app")]
    pub(crate) fn set_light_error(&mut self, light_error: Option<LightError>) {
        self.light_error = light_error;
    }

    /// Whole frames, from the start of the CPU's work to the end of the GPU's.
    pub fn frame_time(&self) -> Option<Summary> {
        Summary::of(self.frames.iter().map(|frame| frame.wall_ms))
    }

    /// One stage on the CPU.
    pub fn cpu_time(&self, stage: CpuStage) -> Option<Summary> {
        Summary::of(self.frames.iter().map(|frame| frame.stats.cpu_ms(stage)))
    }

    /// One stage on the GPU. None if the adapter cannot measure it.
    pub fn gpu_time(&self, stage: GpuStage) -> Option<Summary> {
        Summary::of(self.frames.iter().filter_map(|frame| frame.gpu?.measured_ms(stage)))
    }

    /// The report as JSON. Its counts are those of the last frame.
    pub fn json(&self, renderer: &Renderer, lights_per_pixel: LightsPerPixel) -> String {
        let (info, scene, lists, last) =
            (renderer.gpu().info(), renderer.scene(), renderer.cluster_lists(), self.last_stats());
        let times = |pick: fn(Summary) -> f64| {
            let cpu: serde_json::Map<_, _> =
                CpuStage::ALL.iter().map(|&s| (s.name().into(), json!(self.cpu_time(s).map(pick)))).collect();
            let gpu: serde_json::Map<_, _> =
                GpuStage::ALL.iter().map(|&s| (s.name().into(), json!(self.gpu_time(s).map(pick)))).collect();
            (self.frame_time().map(pick), cpu, gpu)
        };
        let (median, p99) = (times(|summary| summary.median_ms), times(|summary| summary.p99_ms));
        let volumes = |kind, total: usize| json!({ "total": total, "in_view": lists.in_view(kind), "listed": lists.pairs(kind), "longest_list": lists.longest(kind) });
        let settings: serde_json::Map<_, _> =
            scene.settings.entries().map(|(key, value)| (key.into(), json_of(value))).collect();
        let textures = renderer.texture_memory();
        let texture_bytes: u64 = textures.iter().map(|memory| memory.bytes).sum();
        let texture_formats: serde_json::Map<_, _> = textures
            .iter()
            .map(|memory| (memory.format_name().into(), json!({ "count": memory.count, "bytes": memory.bytes })))
            .collect();
        let report = json!({
            "version": env!("CARGO_PKG_VERSION"),
            "adapter": info.name,
            "backend": info.backend.to_str(),
            "driver": format!("{} {}", info.driver, info.driver_info).trim(),
            "software": renderer.gpu().is_software(),
            "size": self.size.to_array(),
            "frames": self.frames.len(),
            "frame_ms": median.0,
            "frame_p99_ms": p99.0,
            "cpu_ms": median.1,
            "cpu_p99_ms": p99.1,
            "gpu_ms": median.2,
            "gpu_p99_ms": p99.2,
            "objects": { "total": scene.objects.len(), "drawn": last.objects_drawn, "occluded": last.objects_occluded },
            "triangles_drawn": last.triangles_drawn,
            "terrain_triangles": last.terrain_triangles,
            "draw_calls": last.draw_calls,
            "lights": volumes(VolumeKind::Light, scene.lights.len()),
            "decals": volumes(VolumeKind::Decal, scene.decals.len()),
            "probes": volumes(VolumeKind::Probe, scene.probes.len()),
            "textures": { "bytes": texture_bytes, "formats": texture_formats },
            "shadow_views_drawn": self.shadow_views_drawn(),
            "pipelines_compiled": self.pipelines_compiled(),
            "shadowed_lights": last.shadowed_lights,
            "unshadowed_lights": last.unshadowed_lights,
            "shadow_rays": renderer.count_shadow_rays().ok(),
            "hardware_rays": renderer.traces_in_hardware(),
            "lights_per_pixel": { "evaluated": lights_per_pixel.evaluated, "reaching": lights_per_pixel.reaching },
            "versus_path_tracer": self.light_error.map(|error| json!({ "mean_error": error.mean_error, "brightness": error.brightness })),
            "exposure_stops": last.exposure_stops,
            "settings": settings,
        });
        format!("{report:#}\n")
    }

    /// The report as a table.
    pub fn table(&self, renderer: &Renderer, lights_per_pixel: LightsPerPixel) -> String {
        let (scene, last, UVec2 { x, y }) = (renderer.scene(), self.last_stats(), self.size);
        let mut table = format!("{}, {x}x{y}, {} frames\n\n", renderer.gpu().info().name, self.frames.len());
        let _ = writeln!(table, "{:<18}{:>12}{:>12}", "stage", "median ms", "p99 ms");
        let cpu = CpuStage::ALL.iter().map(|&stage| (format!("cpu {}", stage.name()), self.cpu_time(stage)));
        let gpu = GpuStage::ALL.iter().map(|&stage| (format!("gpu {}", stage.name()), self.gpu_time(stage)));
        for (name, summary) in [("frame".to_owned(), self.frame_time())].into_iter().chain(cpu).chain(gpu) {
            let _ = match summary {
                Some(Summary { median_ms, p99_ms }) => writeln!(table, "{name:<18}{median_ms:>12.3}{p99_ms:>12.3}"),
                None => writeln!(table, "{name:<18}{:>24}", "unavailable"),
            };
        }
        let LightsPerPixel { evaluated, reaching } = lights_per_pixel;
        let _ = writeln!(
            table,
            "\n{} of {} objects in {} draw calls",
            last.objects_drawn,
            scene.objects.len(),
            last.draw_calls
        );
        let _ = writeln!(
            table,
            "{} lights, {} decals, {} probes",
            scene.lights.len(),
            scene.decals.len(),
            scene.probes.len()
        );
        for memory in renderer.texture_memory() {
            let megabytes = memory.bytes as f64 / 1e6;
            let _ = writeln!(table, "{megabytes:.1} MB in {} {} textures", memory.count, memory.format_name());
        }
        let _ = writeln!(table, "{evaluated:.2} lights evaluated for each pixel, {reaching:.2} reaching it");
        let _ = writeln!(table, "{} shadow views drawn after the first frame", self.shadow_views_drawn());
        if let Ok(rays @ 1..) = renderer.count_shadow_rays() {
            let tracer = if renderer.traces_in_hardware() { "ray queries" } else { "Froxel's BVH" };
            let _ = writeln!(table, "{rays} shadow rays in the last frame, through {tracer}");
        }
        let _ = writeln!(table, "{} pipelines compiled after the first frame", self.pipelines_compiled());
        table
    }

    fn last_stats(&self) -> FrameStats {
        self.frames.last().map(|frame| frame.stats).unwrap_or_default()
    }

    fn pipelines_compiled(&self) -> usize {
        self.frames.iter().skip(1).map(|frame| frame.stats.pipelines_compiled).sum()
    }

    fn shadow_views_drawn(&self) -> usize {
        self.frames.iter().skip(1).map(|frame| frame.stats.shadow_views_drawn).sum()
    }
}

fn json_of(value: Value) -> serde_json::Value {
    let number = |number: f64| if number.fract() == 0.0 { json!(number as i64) } else { json!(number) };
    match value {
        Value::Switch(switch) => json!(switch),
        Value::Number(value) => number(value),
        Value::Word(word) => json!(word),
        Value::List(list) => list.into_iter().map(number).collect(),
    }
}

//! The frame's times and counts, always at hand.

use super::widgets::{ACCENT, CPU_COLOR, GPU_COLOR, compact, pair, pair_with_bar, pairs};
use crate::render::{CpuStage, GpuStage, Renderer};
use crate::scene::{Scene, ViewMode};
use crate::visibility::VolumeKind;
use crate::workbench::{History, Sample, Workbench};
use egui::{Color32, RichText, Ui};

pub fn show(ui: &mut Ui, bench: &Workbench) {
    let Workbench { renderer, history, .. } = bench;
    compact(ui);
    let frame_ms = history.mean(|sample| Some(sample.frame_ms));
    ui.label(RichText::new(frame_rate(frame_ms)).heading().color(Color32::WHITE));
    let size = bench.drawn_size();
    let adapter = format!("{}x{} on {}", size.x, size.y, renderer.gpu().info().name);
    ui.add(egui::Label::new(RichText::new(adapter).small()).truncate());
    if bench.dynamic_scale() < 1.0 {
        let tooltip = "Frames were too slow at full scale. A still picture gets full scale again. \
                       To keep it always, switch `dynamic_scale` off or set `render_scale`.";
        let text = format!("render scale lowered to {}", bench.dynamic_scale());
        ui.label(RichText::new(text).color(ACCENT)).on_hover_text(tooltip);
    }

    if let Some(total_ms) = total(ui, "CPU", CPU_COLOR, history.mean(Sample::cpu_ms)) {
        for &stage in CpuStage::ALL.iter().filter(|&&stage| stage != CpuStage::Voxels || bench.settings().has_voxels())
        {
            let ms = |sample: &Sample| Some(sample.stats.cpu_ms(stage));
            stage_row(ui, history, stage.name(), ms, total_ms, CPU_COLOR);
        }
    }
    if let Some(total_ms) = total(ui, "GPU", GPU_COLOR, history.mean(Sample::gpu_ms)) {
        for &stage in GpuStage::ALL.iter().filter(|&&stage| is_switched_on(stage, renderer.scene())) {
            let ms = |sample: &Sample| sample.gpu?.measured_ms(stage);
            stage_row(ui, history, stage.name(), ms, total_ms, GPU_COLOR);
        }
    }
    ui.separator();
    counts(ui, renderer);
}

/// The stages of the costlier options take no room while those are off.
fn is_switched_on(stage: GpuStage, scene: &Scene) -> bool {
    let settings = &scene.settings;
    match stage {
        GpuStage::Denoise => settings.traces_shadows(),
        GpuStage::Paths => settings.view == ViewMode::PathTraced,
        GpuStage::Voxels | GpuStage::Cones => settings.has_voxels(),
        GpuStage::Surfaces => settings.ao || settings.ssr || settings.has_voxels(),
        GpuStage::Ao => settings.ao,
        GpuStage::Ssr => settings.ssr,
        GpuStage::Smoke => scene.shown_smoke().next().is_some(),
        GpuStage::Taa => settings.taa,
        _ => true,
    }
}

fn frame_rate(frame_ms: Option<f64>) -> String {
    let Some(frame_ms) = frame_ms else { return "No frame yet".into() };
    let fps = 1000.0 / frame_ms.max(0.01);
    let decimals = if fps < 1.0 { 2 } else { 0 };
    format!("{frame_ms:.1} ms   {fps:.decimals$} fps")
}

/// The heading over a processor's stages. Returns the total, if it is known.
fn total(ui: &mut Ui, title: &str, color: Color32, total_ms: Option<f64>) -> Option<f64> {
    ui.add_space(4.0);
    let figure = total_ms.map_or("unavailable".into(), |ms| format!("{ms:.2} ms"));
    pair(ui, RichText::new(title).strong().color(color), RichText::new(figure).strong().color(color));
    total_ms
}

/// A stage's time, over a bar that shows its share of the total.
fn stage_row(
    ui: &mut Ui,
    history: &History,
    name: &str,
    ms: impl Fn(&Sample) -> Option<f64>,
    total_ms: f64,
    color: Color32,
) {
    let mean_ms = history.mean(ms);
    let figure = mean_ms.map_or("unavailable".into(), |ms| format!("{ms:.2}"));
    pair_with_bar(ui, name.into(), figure.into(), mean_ms.unwrap_or(0.0) / total_ms.max(1e-9), color);
}

fn counts(ui: &mut Ui, renderer: &Renderer) {
    let scene = renderer.scene();
    let stats = renderer.stats();
    let lists = renderer.cluster_builder().lists();
    let in_view = |kind, total: usize| format!("{} of {total}", lists.in_view(kind));
    let depths = lists.grid().slice_depths();
    let mut rows = vec![
        ("objects drawn", format!("{} of {}", stats.objects_drawn, scene.objects.len())),
        ("triangles, draws", format!("{}, {}", stats.triangles_drawn, stats.draw_calls)),
        ("lights in view", in_view(VolumeKind::Light, scene.lights.len())),
        ("decals in view", in_view(VolumeKind::Decal, scene.decals.len())),
        ("probes in view", in_view(VolumeKind::Probe, scene.probes.len())),
        ("list entries", lists.total_pairs().to_string()),
        ("longest light list", lists.longest(VolumeKind::Light).to_string()),
        ("slices", format!("{:.2} to {:.1} m", depths.get(1).unwrap_or(&0.0), depths.last().unwrap_or(&0.0))),
        ("shadowed lights", stats.shadowed_lights.to_string()),
        ("shadow tiles drawn", stats.shadow_views_drawn.to_string()),
        ("exposure", format!("{:+.1} stops", stats.exposure_stops)),
    ];
    if scene.settings.occlusion_culling {
        rows.insert(1, ("objects occluded", stats.objects_occluded.to_string()));
    }
    if stats.unshadowed_lights > 0 {
        rows.push(("lights past the atlas", stats.unshadowed_lights.to_string()));
    }
    if scene.settings.view == ViewMode::PathTraced {
        rows.push(("paths a pixel", format!("{} of {}", stats.path_samples, scene.settings.path_samples)));
    }
    if stats.probes_pending > 0 {
        rows.push(("probes to capture", stats.probes_pending.to_string()));
    }
    pairs(ui, rows);
}

#[cfg(test)]
mod tests {
    use super::frame_rate;

    #[test]
    fn slow_frames_have_a_rate_above_zero_and_no_frame_has_none() {
        assert_eq!(frame_rate(Some(16.0)), "16.0 ms   62 fps");
        assert_eq!(frame_rate(Some(4000.0)), "4000.0 ms   0.25 fps");
        assert_eq!(frame_rate(None), "No frame yet");
    }
}

//! The frame's times and counts, always at hand.

use super::bottleneck;
use super::widgets::{ACCENT, CPU_COLOR, GPU_COLOR, compact, pair, pair_with_bar};
use crate::render::{CpuStage, GpuStage, Renderer};
use crate::scene::ViewMode;
use crate::visibility::VolumeKind;
use crate::workbench::{History, Sample, Workbench};
use egui::{CollapsingHeader, Color32, RichText, Ui};

/// A stage that takes less than this many milliseconds would read as zero, and gets no row.
const MIN_SHOWN_MS: f64 = 0.005;

pub fn show(ui: &mut Ui, bench: &Workbench) {
    compact(ui);
    let frame_ms = bench.history.mean(|sample| Some(sample.frame_ms));
    ui.label(RichText::new(frame_rate(frame_ms)).size(16.0).color(Color32::WHITE));
    if let Some(sentence) = bottleneck::describe(bench) {
        ui.add(egui::Label::new(sentence).wrap());
    }
    if bench.dynamic_scale() < 1.0 {
        let tooltip = "Frames were too slow at full scale. A still picture gets full scale again. \
                       To keep it always, switch `dynamic_scale` off or set `render_scale`.";
        let text = format!("render scale lowered to {}", bench.dynamic_scale());
        ui.label(RichText::new(text).color(ACCENT)).on_hover_text(tooltip);
    }
    ui.add_space(2.0);
    main_counts(ui, bench);
    let details = CollapsingHeader::new("Details").show_unindented(ui, |ui| details(ui, bench));
    details.header_response.on_hover_text("The time of each stage, and more counts.");
}

fn details(ui: &mut Ui, bench: &Workbench) {
    let Workbench { renderer, history, .. } = bench;
    let size = bench.drawn_size();
    let adapter = format!("{}x{} on {}", size.x, size.y, renderer.gpu().info().name);
    ui.add(egui::Label::new(RichText::new(adapter).small()).truncate());
    if let Some(total_ms) = total(ui, "CPU", CPU_COLOR, history.mean(Sample::cpu_ms)) {
        for &stage in CpuStage::ALL {
            let ms = |sample: &Sample| Some(sample.stats.cpu_ms(stage));
            stage_row(ui, history, stage.name(), ms, total_ms, CPU_COLOR);
        }
    }
    if let Some(total_ms) = total(ui, "GPU", GPU_COLOR, history.mean(Sample::gpu_ms)) {
        for &stage in GpuStage::ALL {
            let ms = |sample: &Sample| sample.gpu?.measured_ms(stage);
            stage_row(ui, history, stage.name(), ms, total_ms, GPU_COLOR);
        }
    }
    ui.separator();
    counts(ui, renderer);
}

fn frame_rate(frame_ms: Option<f64>) -> String {
    let Some(frame_ms) = frame_ms else { return "No frame yet".into() };
    let fps = 1000.0 / frame_ms.max(0.01);
    let decimals = if fps < 1.0 { 2 } else { usize::from(fps < 10.0) };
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
    if mean_ms.is_some_and(|ms| ms < MIN_SHOWN_MS) {
        return;
    }
    let figure = mean_ms.map_or("unavailable".into(), |ms| format!("{ms:.2}"));
    pair_with_bar(ui, name.into(), figure.into(), mean_ms.unwrap_or(0.0) / total_ms.max(1e-9), color);
}

/// Those that are worth a glance at any time.
fn main_counts(ui: &mut Ui, bench: &Workbench) {
    let renderer = &bench.renderer;
    let scene = renderer.scene();
    let stats = renderer.stats();
    if !scene.lights.is_empty() {
        let in_view = renderer.cluster_builder().lists().in_view(VolumeKind::Light) + renderer.directional_count();
        pair(ui, "lights in view".into(), format!("{in_view} of {}", scene.lights.len()).into());
    }
    if let Some(lights) = bench.tools.meter.reading().filter(|lights| lights.evaluated > 0.0) {
        let row = pair(ui, "lights per pixel".into(), format!("{:.1}", lights.evaluated).into());
        let tooltip = format!("A pixel evaluates this many on average, and {:.1} of them reach it.", lights.reaching);
        ui.interact(row, ui.scope_id().with("lights per pixel"), egui::Sense::hover()).on_hover_text(tooltip);
    }
    let paths = format!("{} of {}", stats.path_samples, scene.settings.path_samples);
    let rows = [
        ("lights past the atlas", stats.unshadowed_lights, stats.unshadowed_lights.to_string()),
        ("paths a pixel", usize::from(scene.settings.view == ViewMode::PathTraced), paths),
        ("probes to capture", stats.probes_pending, stats.probes_pending.to_string()),
    ];
    pairs_unless_zero(ui, rows);
}

fn counts(ui: &mut Ui, renderer: &Renderer) {
    let scene = renderer.scene();
    let stats = renderer.stats();
    let lists = renderer.cluster_builder().lists();
    let count = |name, count: usize| (name, count, count.to_string());
    let part = |name, part: usize, total: usize| (name, total, format!("{part} of {total}"));
    let depths = lists.grid().slice_depths();
    let slices = format!("{:.2} to {:.1} m", depths.get(1).unwrap_or(&0.0), depths.last().unwrap_or(&0.0));
    let rows = [
        part("objects drawn", stats.objects_drawn, scene.objects.len()),
        count("objects occluded", stats.objects_occluded),
        count("triangles", stats.triangles_drawn),
        count("terrain triangles", stats.terrain_triangles),
        count("draws", stats.draw_calls),
        part("decals in view", lists.in_view(VolumeKind::Decal), scene.decals.len()),
        part("probes in view", lists.in_view(VolumeKind::Probe), scene.probes.len()),
        count("list entries", lists.total_pairs()),
        count("longest light list", lists.longest(VolumeKind::Light)),
        ("slices", lists.total_pairs(), slices),
        count("shadowed lights", stats.shadowed_lights),
        count("shadow tiles drawn", stats.shadow_views_drawn),
        ("exposure", usize::from(stats.exposure_stops != 0.0), format!("{:+.1} stops", stats.exposure_stops)),
    ];
    pairs_unless_zero(ui, rows);
}

/// Each row has a name, the count that must not be zero, and a text.
fn pairs_unless_zero(ui: &mut Ui, rows: impl IntoIterator<Item = (&'static str, usize, String)>) {
    for (name, _, text) in rows.into_iter().filter(|&(_, count, _)| count > 0) {
        pair(ui, name.into(), text.into());
    }
}

#[cfg(test)]
mod tests {
    use super::frame_rate;

    #[test]
    fn slow_frames_have_a_rate_above_zero_and_no_frame_has_none() {
        assert_eq!(frame_rate(Some(16.0)), "16.0 ms   62 fps");
        assert_eq!(frame_rate(Some(4000.0)), "4000.0 ms   0.25 fps");
        assert_eq!(frame_rate(Some(700.0)), "700.0 ms   1.4 fps");
        assert_eq!(frame_rate(None), "No frame yet");
    }
}

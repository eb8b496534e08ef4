//! The frame's times and counts, always at hand.

use super::widgets::{CPU_COLOR, GPU_COLOR, compact, pair, pair_with_bar, pairs};
use crate::render::{CpuStage, GpuStage, Renderer};
use crate::visibility::VolumeKind;
use crate::workbench::{Sample, Workbench};
use egui::{Color32, RichText, Ui};

pub fn show(ui: &mut Ui, Workbench { renderer, history, .. }: &Workbench) {
    compact(ui);
    let frame_ms = history.mean(|sample| Some(sample.frame_ms)).unwrap_or(0.0);
    ui.label(
        RichText::new(format!("{frame_ms:.1} ms   {:.0} fps", 1000.0 / frame_ms.max(0.01)))
            .heading()
            .color(Color32::WHITE),
    );
    let size = renderer.stats().size;
    ui.add(
        egui::Label::new(RichText::new(format!("{}x{} on {}", size.x, size.y, renderer.gpu().info().name)).small())
            .truncate(),
    );

    let cpu =
        CpuStage::ALL.iter().map(|&stage| (stage.name(), history.mean(|sample| Some(sample.stats.cpu_ms(stage)))));
    stages(ui, "CPU", CPU_COLOR, history.mean(Sample::cpu_ms), cpu);
    let gpu = GpuStage::ALL.iter().map(|&stage| (stage.name(), history.mean(|sample| Some(sample.gpu?.ms(stage)))));
    stages(ui, "GPU", GPU_COLOR, history.mean(Sample::gpu_ms), gpu);
    ui.separator();
    counts(ui, renderer);
}

/// Each stage's time, over a bar that shows its share.
fn stages(
    ui: &mut Ui,
    title: &str,
    color: Color32,
    total: Option<f64>,
    stages: impl Iterator<Item = (&'static str, Option<f64>)>,
) {
    ui.add_space(4.0);
    let heading = |text: String| RichText::new(text).strong().color(color);
    pair(ui, heading(title.into()), heading(total.map_or("unavailable".into(), |ms| format!("{ms:.2} ms"))));
    let Some(total) = total else { return };
    for (name, ms) in stages.map(|(name, ms)| (name, ms.unwrap_or(0.0))) {
        pair_with_bar(ui, name.into(), format!("{ms:.2}").into(), ms / total.max(1e-9), color);
    }
}

fn counts(ui: &mut Ui, renderer: &Renderer) {
    let (scene, stats, lists) = (renderer.scene(), renderer.stats(), renderer.cluster_builder().lists());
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
    let rare = [("lights past the atlas", stats.unshadowed_lights), ("probes to capture", stats.probes_pending)];
    rows.extend(rare.into_iter().filter(|&(_, count)| count > 0).map(|(name, count)| (name, count.to_string())));
    pairs(ui, rows);
}

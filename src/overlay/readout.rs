//! Timings and counts.

use crate::render::{CpuStage, FrameStats, GpuStage, GpuTimes, Renderer};
use crate::visibility::VolumeKind;
use egui::{Align, Color32, Layout, RichText, Ui};
use egui_plot::{Line, Plot, PlotPoints};
use std::collections::VecDeque;

const PLOTTED_FRAMES: usize = 180;
/// Figures are means over this many frames, so that they can be read.
const AVERAGED_FRAMES: usize = 20;
const CPU_COLOR: Color32 = Color32::from_rgb(95, 175, 255);
const GPU_COLOR: Color32 = Color32::from_rgb(255, 165, 70);

struct Sample {
    frame_ms: f64,
    stats: FrameStats,
    gpu: Option<GpuTimes>,
}

impl Sample {
    fn cpu_ms(&self) -> Option<f64> {
        Some(CpuStage::ALL.iter().map(|&stage| self.stats.cpu_ms(stage)).sum())
    }

    fn gpu_ms(&self) -> Option<f64> {
        self.gpu.map(|times| GpuStage::ALL.iter().map(|&stage| times.ms(stage)).sum())
    }
}

#[derive(Default)]
pub struct History(VecDeque<Sample>);

impl History {
    pub fn push(&mut self, frame_ms: f64, stats: FrameStats, gpu: Option<GpuTimes>) {
        if self.0.len() == PLOTTED_FRAMES {
            self.0.pop_front();
        }
        self.0.push_back(Sample { frame_ms, stats, gpu });
    }

    /// Over the last frames, but not over more than a second or so when they are slow.
    fn mean(&self, value: impl Fn(&Sample) -> Option<f64>) -> Option<f64> {
        let frames = ((1000.0 / self.0.back()?.frame_ms) as usize).clamp(1, AVERAGED_FRAMES);
        let (sum, count) = self
            .0
            .iter()
            .rev()
            .take(frames)
            .filter_map(value)
            .fold((0.0, 0.0), |(sum, count), ms| (sum + ms, count + 1.0));
        (count > 0.0).then(|| sum / count)
    }

    fn line(&self, name: &str, color: Color32, value: impl Fn(&Sample) -> Option<f64>) -> Line<'static> {
        let points = self.0.iter().rev().enumerate().filter_map(|(age, sample)| Some([-(age as f64), value(sample)?]));
        Line::new(name, points.collect::<PlotPoints>()).color(color)
    }
}

pub fn show(ui: &mut Ui, renderer: &Renderer, history: &History) {
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.spacing_mut().interact_size.y = 14.0;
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
    plot(ui, history);

    let cpu =
        CpuStage::ALL.iter().map(|&stage| (stage.name(), history.mean(|sample| Some(sample.stats.cpu_ms(stage)))));
    stages(ui, "CPU", CPU_COLOR, history.mean(Sample::cpu_ms), cpu);
    let gpu = GpuStage::ALL.iter().map(|&stage| (stage.name(), history.mean(|sample| Some(sample.gpu?.ms(stage)))));
    stages(ui, "GPU", GPU_COLOR, history.mean(Sample::gpu_ms), gpu);
    ui.separator();
    counts(ui, renderer);
}

fn plot(ui: &mut Ui, history: &History) {
    Plot::new("frame times")
        .height(72.0)
        .include_x(-(PLOTTED_FRAMES as f64))
        .include_y(0.0)
        .show_axes([false, true])
        .show_grid([false, true])
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .show(ui, |plot| {
            plot.line(history.line("frame ms", Color32::WHITE, |sample| Some(sample.frame_ms)));
            plot.line(history.line("CPU ms", CPU_COLOR, Sample::cpu_ms));
            plot.line(history.line("GPU ms", GPU_COLOR, Sample::gpu_ms));
        });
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
    for (name, ms) in stages {
        let (ms, bar) = (ms.unwrap_or(0.0), ui.painter().add(egui::Shape::Noop));
        let row = pair(ui, name.into(), format!("{ms:.2}").into());
        let share = row.with_max_x(row.left() + row.width() * (ms / total.max(1e-9)) as f32);
        ui.painter().set(bar, egui::Shape::rect_filled(share, 2.0, color.gamma_multiply(0.25)));
    }
}

fn counts(ui: &mut Ui, renderer: &Renderer) {
    let (scene, stats, lists) = (renderer.scene(), renderer.stats(), renderer.cluster_lists());
    let in_view = |kind, total: usize| format!("{} of {total}", lists.in_view(kind));
    let depths = lists.grid().slice_depths();
    let mut rows = vec![
        ("objects drawn", format!("{} of {}", stats.objects_drawn, scene.objects.len())),
        ("triangles, draw calls", format!("{}, {}", stats.triangles_drawn, stats.draw_calls)),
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
    let rare = [("lights past the atlas's room", stats.unshadowed_lights), ("probes to capture", stats.probes_pending)];
    rows.extend(rare.into_iter().filter(|&(_, count)| count > 0).map(|(name, count)| (name, count.to_string())));
    pairs(ui, rows);
}

pub fn pairs(ui: &mut Ui, rows: impl IntoIterator<Item = (&'static str, String)>) {
    rows.into_iter().for_each(|(name, value)| _ = pair(ui, name.into(), value.into()));
}

/// A name at the left and a value at the right. Returns the row's area.
fn pair(ui: &mut Ui, name: RichText, value: RichText) -> egui::Rect {
    let row = ui.horizontal(|ui| {
        ui.label(name);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.label(value));
    });
    row.response.rect
}

//! Where the time and the memory go.

use crate::overlay::widgets::{
    CPU_COLOR, GPU_COLOR, button_if, byte_size, compact, hint, pair, pair_with_bar, picture, swatches, tab,
};
use crate::render::tools::Preview;
use crate::render::{CpuStage, GpuStage};
use crate::workbench::{History, Request, Sample, Workbench};
use egui::{Align2, CollapsingHeader, Color32, Rect, RichText, Ui};
use egui_plot::{Bar, BarChart, Plot};

/// Each with its tab's name and tooltip.
const PREVIEWS: [(Preview, &str, &str); 3] = [
    (Preview::ShadowAtlas, "Shadow atlas", "Each light's tiles. Nearer is brighter."),
    (Preview::DecalImages, "Decal atlas", "The images of decals and projectors, one to a layer."),
    (Preview::Probes, "Probes", "What each probe sees, from the smallest probe to the largest."),
];

#[derive(Default)]
pub struct TimingsPanel {
    chosen: Preview,
    /// The latest picture, which is of another kind until the chosen one has arrived.
    preview: Option<TakenPreview>,
}

struct TakenPreview {
    kind: Preview,
    texture: egui::TextureHandle,
}

fn nth_color(index: usize) -> Color32 {
    const COLORS: [u32; 10] =
        [0x5f9ee0, 0x8a7fd6, 0x58c4b8, 0xe07a8e, 0x9ccc65, 0xc9c9c9, 0xf0a04b, 0x4fc3f7, 0xe8d45a, 0xb5835a];
    let [_, red, green, blue] = COLORS[index % COLORS.len()].to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

fn section(ui: &mut Ui, title: &str, tooltip: &str, contents: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(RichText::new(title).strong())
        .default_open(true)
        .show_unindented(ui, contents)
        .header_response
        .on_hover_text(tooltip);
}

impl TimingsPanel {
    pub fn show(&mut self, ui: &mut Ui, bench: &mut Workbench) {
        let is_idle = bench.tools.structure_table.as_ref().is_none_or(|table| table.is_complete());
        let tooltip = "Times every spatial structure on this scene, as `froxel bench --structures` does. \
                       Pause first for steadier figures.";
        if button_if(ui, is_idle, "Compare the structures", tooltip) {
            bench.request(Request::CompareStructures);
        }
        section(ui, "CPU stages", "Milliseconds of each of the last frames.", |ui| {
            stacked_plot(ui, &bench.history, CpuStage::ALL, CpuStage::name, |sample, stage| sample.stats.cpu_ms(stage));
        });
        section(ui, "GPU stages", "Milliseconds of each of the last frames.", |ui| {
            match bench.history.mean(Sample::gpu_ms) {
                Some(_) => stacked_plot(ui, &bench.history, GpuStage::ALL, GpuStage::name, |sample, stage| {
                    sample.gpu.map_or(0.0, |times| times.ms(stage))
                }),
                None => hint(ui, "This adapter cannot time its passes."),
            }
        });
        let tooltip = "The cluster builder's jobs in the last frame: one for each depth slice, on its thread.";
        section(ui, "Slice jobs", tooltip, |ui| slice_jobs(ui, bench));
        section(ui, "Memory", "Counted from the sizes of buffers and textures. Drivers add some padding.", |ui| {
            memory(ui, bench)
        });
        section(ui, "Textures", "What the renderer keeps for shadows, decals and probes.", |ui| {
            self.previews(ui, bench)
        });
    }

    fn previews(&mut self, ui: &mut Ui, bench: &mut Workbench) {
        ui.horizontal(|ui| {
            for (kind, name, tooltip) in PREVIEWS {
                if tab(ui, self.chosen == kind, name, tooltip) {
                    self.chosen = kind;
                }
            }
        });
        if let Some((kind, image)) = bench.tools.preview.take_new() {
            self.preview = Some(TakenPreview { kind, texture: picture(ui, "preview", &image) });
        }
        if self.preview.is_none() || ui.is_rect_visible(ui.cursor()) {
            bench.tools.preview.want(self.chosen);
        }
        if let Some(preview) = &self.preview
            && preview.kind.count(bench.renderer.last_frame()) > 0
        {
            ui.add(egui::Image::new(&preview.texture).alt_text("preview").max_width(ui.available_width()));
        } else {
            hint(ui, "This view has none.");
        }
    }
}

/// A bar for each frame, the latest at the right, with its stages stacked on each other.
fn stacked_plot<Stage: Copy>(
    ui: &mut Ui,
    history: &History,
    stages: &[Stage],
    name: fn(Stage) -> &'static str,
    ms: impl Fn(&Sample, Stage) -> f64,
) {
    let mut tops = vec![0.0; history.samples().count()];
    let mut charts = Vec::new();
    for (index, &stage) in stages.iter().enumerate() {
        let mut bars = Vec::new();
        for (age, sample) in history.samples().enumerate() {
            let stage_ms = ms(sample, stage);
            let bar = Bar::new(-(age as f64), stage_ms).base_offset(tops[age]).width(1.0);
            bars.push(bar.fill(nth_color(index)).stroke(egui::Stroke::NONE).name(name(stage)));
            tops[age] += stage_ms;
        }
        charts.push(BarChart::new(name(stage), bars));
    }
    // The scale follows the 90th percentile, since one frame that compiles a pipeline would flatten all the others.
    tops.sort_by(f64::total_cmp);
    let ceiling = 1.3 * tops.get(tops.len() * 9 / 10).copied().unwrap_or(1.0).max(1e-3);
    let plot = Plot::new(name(stages[0])).height(78.0).show_axes(false).show_grid(false);
    let shown = plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false).show(ui, |plot| {
        plot.set_plot_bounds(egui_plot::PlotBounds::from_min_max([0.5 - History::FRAMES as f64, 0.0], [0.5, ceiling]));
        for chart in charts {
            plot.bar_chart(chart);
        }
    });
    let corner = shown.response.rect.left_top() + egui::vec2(4.0, 2.0);
    let scale = format!("{} ms", crate::editor::tidy(ceiling as f32, 2));
    ui.painter().text(corner, Align2::LEFT_TOP, scale, egui::FontId::proportional(11.0), Color32::WHITE);
    swatches(ui, stages.iter().enumerate().map(|(index, &stage)| (nth_color(index), name(stage))));
}

/// A timeline with a lane for each thread.
fn slice_jobs(ui: &mut Ui, bench: &Workbench) {
    const LANE_POINTS: f32 = 16.0;
    let jobs: Vec<_> = bench.renderer.cluster_builder().slice_jobs().collect();
    let Some(start) = jobs.iter().map(|job| job.start).min() else { return hint(ui, "The CPU built no lists.") };
    let end = jobs.iter().map(|job| job.end).max().unwrap_or(start);
    let lanes = jobs.iter().map(|job| job.thread + 1).max().unwrap_or(1);
    let (response, painter) =
        ui.allocate_painter(egui::vec2(ui.available_width(), lanes as f32 * LANE_POINTS), egui::Sense::hover());
    let area = response.rect;
    let mut hovered = None;
    let x = |moment: std::time::Instant| {
        area.left() + area.width() * (moment - start).as_secs_f32() / (end - start).as_secs_f32().max(1e-9)
    };
    for job in &jobs {
        let top = area.top() + job.thread as f32 * LANE_POINTS;
        let bar = Rect::from_x_y_ranges(x(job.start)..=x(job.end), top..=top + LANE_POINTS - 2.0);
        painter.rect_filled(bar, 1.0, nth_color(job.slice));
        if bar.width() > 14.0 {
            let font = egui::FontId::proportional(10.0);
            painter.text(bar.center(), Align2::CENTER_CENTER, job.slice, font, Color32::BLACK);
        }
        if response.hover_pos().is_some_and(|pointer| bar.contains(pointer)) {
            hovered = Some(job);
        }
    }
    if let Some(job) = hovered {
        let microseconds = (job.end - job.start).as_micros();
        response.on_hover_text_at_pointer(format!(
            "Slice {} on thread {}: {} entries in {microseconds} µs",
            job.slice, job.thread, job.entries
        ));
    }
    let threads = if lanes == 1 { "one thread, as small builds are".into() } else { format!("{lanes} threads") };
    hint(ui, format!("{} jobs in {:.2} ms, on {threads}.", jobs.len(), 1e3 * (end - start).as_secs_f64()));
}

fn memory(ui: &mut Ui, bench: &Workbench) {
    let live = bench.renderer.live_scene();
    let scene = live.scene();
    let on_the_host = [
        (
            "meshes",
            scene
                .meshes()
                .iter()
                .map(|mesh| mesh.vertex_count() * size_of::<crate::scene::Vertex>() + size_of_val(mesh.indices()))
                .sum(),
        ),
        ("images", scene.images().iter().map(crate::scene::Image::memory_bytes).sum()),
        (
            "objects and lights",
            size_of_val(&scene.objects[..]) + size_of_val(&scene.lights[..]) + size_of_val(&scene.decals[..]),
        ),
        ("culling structure", crate::spatial::SpatialIndex::memory_bytes(live.culler().index())),
    ];
    let textures = bench.renderer.texture_memory();
    let by_format: Vec<_> = textures.iter().map(|memory| (memory.format_name(), memory.bytes)).collect();
    ui.scope(|ui| {
        compact(ui);
        memory_rows(ui, "device", GPU_COLOR, &bench.renderer.last_frame().memory_bytes());
        if !by_format.is_empty() {
            memory_rows(ui, "materials' textures", GPU_COLOR, &by_format);
        }
        memory_rows(ui, "scene", CPU_COLOR, &on_the_host.map(|(name, bytes)| (name, bytes as u64)));
    });
}

/// A total, and under it each part's name and bytes.
fn memory_rows(ui: &mut Ui, title: &str, color: Color32, parts: &[(&str, u64)]) {
    let total: u64 = parts.iter().map(|&(_, bytes)| bytes).sum();
    pair(ui, RichText::new(title).color(color), RichText::new(byte_size(total)).color(color));
    for &(name, bytes) in parts {
        pair_with_bar(ui, name.into(), byte_size(bytes).into(), bytes as f64 / total.max(1) as f64, color);
    }
}

//! Two sets of settings side by side, and the check against brute force.

use super::setting_groups;
use crate::overlay::controls::rows;
use crate::overlay::widgets::{BAD, GOOD, button, figure, heading, hint, picture, settings_search};
use crate::render::{CpuStage, GpuStage};
use crate::scene::{CompareMode, Settings, Value};
use crate::workbench::{Request, Sample, Workbench};
use egui::{RichText, Ui};

/// A button's text, and the key and the value that it sets for side B.
const QUICK_CHOICES: [(&str, &str, &str); 6] = [
    ("Path tracer", "view", "path-traced"),
    ("No refining", "clusters.refine", "false"),
    ("No pre-pass", "prepass", "false"),
    ("No culling", "culling", "none"),
    ("No shadows", "shadows", "false"),
    ("Heat map", "view", "lights"),
];

#[derive(Default)]
pub struct ComparePanel {
    search: String,
    /// The picture of the last check against brute force.
    difference: Option<egui::TextureHandle>,
}

impl ComparePanel {
    pub fn show(&mut self, ui: &mut Ui, bench: &mut Workbench) {
        self.check(ui, bench);
        ui.separator();
        heading(ui, "Side by side");
        choose_mode(ui, bench);
        if bench.settings().compare == CompareMode::Off {
            return hint(ui, "Side A has the Settings panel's settings. Side B has those, with the changes made here.");
        }
        truth(ui, bench);
        times(ui, bench);
        self.side_b(ui, bench);
    }

    pub fn forget_texture(&mut self) {
        self.difference = None;
    }

    fn side_b(&mut self, ui: &mut Ui, bench: &mut Workbench) {
        heading(ui, "Side B");
        let changes: Vec<_> = bench.tools.second_changes.iter().map(|(key, value)| format!("{key}={value}")).collect();
        if changes.is_empty() {
            hint(ui, "The same as A, until you change something below.");
        } else {
            hint(ui, changes.join(", "));
        }
        settings_search(ui, &mut self.search);
        let side_a = bench.settings();
        let old_side_b = bench.second_settings();
        let mut side_b = old_side_b;
        setting_groups::show(ui, &self.search, &mut side_b, &side_a, |_, _| {});
        // What side B has where nothing is changed by name.
        let unchanged = Settings { quality: side_a.quality, ..side_a.with_quality(side_b.quality) };
        for (key, value) in side_b.assignments_from(&old_side_b) {
            bench.tools.second_changes.retain(|(changed, _)| changed != key);
            if !has_value(&unchanged, key, &value) {
                bench.tools.second_changes.push((key.into(), value));
            }
        }
    }

    fn check(&mut self, ui: &mut Ui, bench: &mut Workbench) {
        let tooltip = "Draws this view again with every light at every pixel and nothing culled, and compares. \
                       With very many lights it uses a smaller picture.";
        if button(ui, "Check against brute force", tooltip) {
            bench.request(Request::CheckAgainstBruteForce);
            bench.tools.brute_force_check = None;
            self.difference = None;
        }
        let Some(check) = &bench.tools.brute_force_check else { return };
        let size = format!("{}x{}", check.size.x, check.size.y);
        let found = &check.difference;
        if found.pixels_over == 0 {
            ui.label(RichText::new(format!("The same: no pixel of {size} is off by more than 1/255.")).color(GOOD));
        } else {
            let text = format!(
                "{} pixels of {size} differ, by up to {} at {}.",
                found.pixels_over, found.largest, found.largest_at
            );
            ui.label(RichText::new(text).color(BAD));
            let texture = self.difference.get_or_insert_with(|| picture(ui, "difference", &found.picture));
            ui.add(egui::Image::new(&*texture).alt_text("difference").max_width(ui.available_width()));
        }
    }
}

fn choose_mode(ui: &mut Ui, bench: &mut Workbench) {
    let mut settings = bench.settings();
    rows(ui, &["compare.mode"], &mut settings);
    if settings.compare == CompareMode::Split {
        rows(ui, &["compare.split"], &mut settings);
    }
    ui.horizontal_wrapped(|ui| {
        for (name, key, value) in QUICK_CHOICES {
            if button(ui, name, &format!("Draws side B with {key}={value}.")) {
                bench.tools.second_changes = vec![(key.into(), Value::parse(value))];
                if settings.compare == CompareMode::Off {
                    settings.compare = CompareMode::Split;
                }
            }
        }
    });
    bench.change_settings(|changed| *changed = settings);
}

fn has_value(settings: &Settings, key: &str, value: &Value) -> bool {
    settings.entries().any(|(own_key, own_value)| own_key == key && own_value == *value)
}

fn truth(ui: &mut Ui, bench: &Workbench) {
    let Some(check) = bench.tools.truth_check else { return };
    match check.error {
        Some(error) => {
            let tooltip = "The differences between blocks of 8 by 8 pixels, as a share of the true light.";
            ui.strong(format!("Against {} paths a pixel: {error}.", check.samples)).on_hover_text(tooltip);
        }
        None => {
            hint(ui, "There is an error figure only for a lit picture of the same size, where some light is in view.")
        }
    }
}

fn times(ui: &mut Ui, bench: &Workbench) {
    egui::Grid::new("both sides").min_col_width(66.0).min_row_height(14.0).striped(true).show(ui, |ui| {
        for title in ["", "A", "B", "B / A"] {
            ui.strong(title);
        }
        ui.end_row();
        let mut row = |name: &str, decimals: usize, measure: fn(&Sample) -> Option<f64>| {
            let a = bench.history.mean(measure);
            let b = bench.tools.second_history.mean(measure);
            let ratio = match (a, b) {
                (Some(a), Some(b)) if a > 0.0 => Some(b / a),
                _ => None,
            };
            ui.label(name);
            ui.label(figure(a, decimals));
            ui.label(figure(b, decimals));
            ui.label(figure(ratio, 2));
            ui.end_row();
        };
        row("CPU ms", 2, Sample::cpu_ms);
        row("   cull", 2, |sample| Some(sample.stats.cpu_ms(CpuStage::Cull)));
        row("   clusters", 2, |sample| Some(sample.stats.cpu_ms(CpuStage::Clusters)));
        row("GPU ms", 2, Sample::gpu_ms);
        row("   forward", 2, |sample| sample.gpu?.measured_ms(GpuStage::Forward));
        row("objects", 0, |sample| Some(sample.stats.objects_drawn as f64));
    });
}

//! Two sets of settings side by side, and the check against brute force.

use super::settings::groups;
use crate::overlay::controls::rows;
use crate::overlay::widgets::{BAD, GOOD, button, heading, hint, picture, text_field};
use crate::render::{CpuStage, GpuStage};
use crate::scene::{CompareMode, Value};
use crate::workbench::{History, Sample, Workbench};
use egui::{RichText, Ui};

/// A button's text, and what it changes for side B.
const QUICK_CHOICES: [(&str, &str, &str); 5] = [
    ("No refining", "clusters.refine", "false"),
    ("No pre-pass", "prepass", "false"),
    ("No culling", "culling", "none"),
    ("No shadows", "shadows", "false"),
    ("Heat map", "view", "lights"),
];

#[derive(Default)]
pub struct ComparePanel {
    filter: String,
    difference: Option<egui::TextureHandle>,
}

impl ComparePanel {
    pub fn show(&mut self, ui: &mut Ui, bench: &mut Workbench) {
        self.check(ui, bench);
        ui.separator();
        heading(ui, "Side by side");
        let mut settings = bench.settings();
        rows(
            ui,
            if settings.compare == CompareMode::Split { &["compare.mode", "compare.split"] } else { &["compare.mode"] },
            &mut settings,
        );
        ui.horizontal_wrapped(|ui| {
            for (name, key, value) in QUICK_CHOICES {
                if button(ui, name, &format!("Draws side B with {key}={value}.")) {
                    bench.tools.second_changes = vec![(key.into(), Value::parse(value))];
                    settings.compare =
                        if settings.compare == CompareMode::Off { CompareMode::Split } else { settings.compare };
                }
            }
        });
        bench.change_settings(|changed| *changed = settings);
        if settings.compare == CompareMode::Off {
            return hint(ui, "Side A has the Settings panel's settings. Side B has those, with the changes made here.");
        }
        times(ui, [&bench.history, &bench.tools.second_history]);
        let changes: Vec<_> = bench.tools.second_changes.iter().map(|(key, value)| format!("{key}={value}")).collect();
        heading(ui, "Side B");
        hint(
            ui,
            if changes.is_empty() {
                "The same as A, until you change something below.".into()
            } else {
                changes.join(", ")
            },
        );
        text_field(
            ui,
            &mut self.filter,
            "Find a setting",
            "Shows only the settings whose name or meaning has this text.",
        );
        let before = bench.second_settings();
        let mut second = before;
        groups(ui, &self.filter, &mut second, &settings, |_, _| {});
        for (key, value) in second.changes_from(&before) {
            bench.tools.second_changes.retain(|(changed, _)| changed != key);
            bench
                .tools
                .second_changes
                .extend(settings.entries().all(|entry| entry != (key, value.clone())).then(|| (key.into(), value)));
        }
    }

    fn check(&mut self, ui: &mut Ui, bench: &mut Workbench) {
        let tooltip = "Draws this view again with every light at every pixel and nothing culled, and compares. With very many lights it uses a smaller picture.";
        if button(ui, "Check against brute force", tooltip) {
            bench.check_against_brute_force();
            self.difference = None;
        }
        let Some(check) = &bench.tools.brute_force_check else { return };
        let (size, found) = (format!("{}x{}", check.size.x, check.size.y), &check.difference);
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

fn times(ui: &mut Ui, sides: [&History; 2]) {
    type Measure<'a> = &'a dyn Fn(&Sample) -> Option<f64>;
    let rows: [(&str, Measure); 6] = [
        ("CPU ms", &Sample::cpu_ms),
        ("   cull", &|sample| Some(sample.stats.cpu_ms(CpuStage::Cull))),
        ("   clusters", &|sample| Some(sample.stats.cpu_ms(CpuStage::Clusters))),
        ("GPU ms", &Sample::gpu_ms),
        ("   forward", &|sample| Some(sample.gpu?.ms(GpuStage::Forward))),
        ("objects", &|sample| Some(sample.stats.objects_drawn as f64)),
    ];
    egui::Grid::new("both sides").min_col_width(66.0).min_row_height(14.0).striped(true).show(ui, |ui| {
        ["", "A", "B", "B / A"].into_iter().for_each(|title| _ = ui.strong(title));
        ui.end_row();
        for (name, measure) in rows {
            let [a, b] = sides.map(|side| side.mean(measure));
            let decimals = if name == "objects" { 0 } else { 2 };
            ui.label(name);
            [a, b]
                .into_iter()
                .for_each(|value| _ = ui.label(value.map_or("-".into(), |value| format!("{value:.decimals$}"))));
            ui.label(a.zip(b).filter(|&(a, _)| a > 0.0).map_or("-".into(), |(a, b)| format!("{:.2}", b / a)));
            ui.end_row();
        }
    });
}

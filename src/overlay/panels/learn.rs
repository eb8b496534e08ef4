//! The guided lessons.

use super::query::QueryPanel;
use crate::overlay::widgets::{button, button_if, hint};
use crate::workbench::{GUIDES, GuideStep, Request, Workbench};
use egui::{Color32, RichText, Ui};

pub fn show(ui: &mut Ui, bench: &mut Workbench, query: &mut QueryPanel) {
    let Some(place) = bench.guide_step else { return list(ui, bench) };
    let GuideStep { guide, step } = place;
    let step_count = place.guide().steps.len();
    ui.strong(format!("{}: step {} of {step_count}", place.guide().title, step + 1));
    // The buttons come before the text, so that they stay under the pointer from one step to the next.
    ui.horizontal(|ui| {
        let is_last = step + 1 == step_count;
        let next = if is_last { GuideStep { guide: guide + 1, step: 0 } } else { GuideStep { guide, step: step + 1 } };
        if button_if(ui, step > 0, "Previous step", "Sets the scene up as it was.") {
            bench.request(Request::ShowStep(GuideStep { guide, step: step.saturating_sub(1) }));
        }
        if button_if(
            ui,
            next.guide < GUIDES.len(),
            if is_last { "Next lesson" } else { "Next step" },
            "Sets up what comes next.",
        ) {
            bench.request(Request::ShowStep(next));
        }
        if button(ui, "All lessons", "Goes back to the list, and to the scene's own settings.") {
            bench.leave_guide();
        }
    });
    ui.add(egui::Label::new(RichText::new(place.step().text).color(Color32::WHITE)).wrap());
    query.show_results(ui, bench);
}

fn list(ui: &mut Ui, bench: &mut Workbench) {
    hint(ui, "Each lesson opens a scene, and shows one idea in a few steps. You can move about at any of them.");
    for (guide, lesson) in GUIDES.iter().enumerate() {
        ui.add_space(2.0);
        if button(ui, lesson.title, &format!("Opens `{}`.", lesson.scene)) {
            bench.request(Request::ShowStep(GuideStep { guide, step: 0 }));
        }
        hint(ui, lesson.summary);
    }
}

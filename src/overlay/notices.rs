//! Messages, and the progress of loading. They show even while the overlay is hidden.

use super::widgets::{ACCENT, BAD, MARGIN, button, floating};
use crate::workbench::{Severity, Workbench};
use egui::{Align2, Color32, Context, RichText};

const NOTE_SECONDS: f64 = 6.0;
const WARNING_SECONDS: f64 = 20.0;
const MOST_SHOWN: usize = 4;

#[derive(Default)]
pub struct Notices {
    /// Each with the time at which it goes. An error stays until it is dismissed, or something has worked.
    shown: Vec<(Severity, String, f64)>,
    /// For the window to print as well.
    pub unprinted: Vec<(Severity, String)>,
}

impl Notices {
    pub fn show(&mut self, context: &Context, bench: &mut Workbench) {
        let (now, width) = (context.input(|input| input.time), context.content_rect().width());
        for (severity, text) in bench.messages.drain(..) {
            let is_repeat = self.shown.iter().any(|(_, shown, _)| *shown == text);
            self.shown
                .retain(|(old, shown, _)| *shown != text && (severity != Severity::Note || *old == Severity::Warning));
            let seconds = [NOTE_SECONDS, WARNING_SECONDS, f64::INFINITY][severity as usize];
            self.shown.push((severity, text.clone(), now + seconds));
            self.unprinted.extend((!is_repeat).then_some((severity, text)));
        }
        self.shown.retain(|&(.., end)| end > now);
        self.shown.drain(..self.shown.len().saturating_sub(MOST_SHOWN));
        let (progress, is_hovering_a_file) =
            (bench.progress(), context.input(|input| !input.raw.hovered_files.is_empty()));
        if self.shown.is_empty() && progress.is_none() && !is_hovering_a_file {
            return;
        }
        floating(context, "notices", Align2::CENTER_TOP, |ui| {
            ui.set_max_width((width - 2.0 * (super::PANEL_WIDTH + 4.0 * MARGIN)).clamp(260.0, 560.0));
            if is_hovering_a_file {
                ui.label(RichText::new("Drop it to open it").color(Color32::WHITE));
            }
            if let Some((what, share)) = progress {
                ui.add(egui::ProgressBar::new(share.unwrap_or(0.0)).text(what));
            }
            for (severity, text, _) in &self.shown {
                ui.add(
                    egui::Label::new(RichText::new(text).color([Color32::WHITE, ACCENT, BAD][*severity as usize]))
                        .wrap(),
                );
            }
            if self.shown.iter().any(|(severity, ..)| *severity != Severity::Note)
                && button(ui, "Dismiss", "Hides these messages.")
            {
                self.shown.clear();
            }
        });
        let next_end = self.shown.iter().map(|&(.., end)| end).fold(f64::INFINITY, f64::min);
        if next_end.is_finite() {
            context.request_repaint_after_secs((next_end - now) as f32);
        }
    }
}

impl super::Overlay {
    /// The messages that have been shown since the last call.
    pub fn take_messages(&mut self) -> Vec<(Severity, String)> {
        std::mem::take(&mut self.notices.unprinted)
    }
}

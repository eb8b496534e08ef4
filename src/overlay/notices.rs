//! Messages, and the progress of loading. They show even while the overlay is hidden.

use super::widgets::{ACCENT, BAD, MARGIN, PANEL_WIDTH, button, floating};
use crate::scene::Panel;
use crate::workbench::{Message, Request, Severity, Workbench};
use egui::{Align2, Color32, Context, RichText, Ui};

const NOTE_SECONDS: f64 = 6.0;
const WARNING_SECONDS: f64 = 20.0;
const MAX_SHOWN: usize = 4;

#[derive(Default)]
pub struct Notices {
    /// The oldest first.
    shown: Vec<Notice>,
    /// For the window to print as well.
    unprinted: Vec<Message>,
}

struct Notice {
    message: Message,
    /// On egui's clock, in seconds. Infinite for an error, which stays until it is dismissed or a note replaces it.
    expires_at: f64,
}

impl Notices {
    pub fn take_unprinted(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.unprinted)
    }

    pub fn show(&mut self, context: &Context, bench: &mut Workbench) {
        let now = context.input(|input| input.time);
        for message in bench.take_messages() {
            self.add(message, now);
        }
        self.shown.retain(|notice| notice.expires_at > now);
        self.shown.drain(..self.shown.len().saturating_sub(MAX_SHOWN));
        let progress = bench.progress();
        let is_hovering_a_file = context.input(|input| !input.raw.hovered_files.is_empty());
        if self.shown.is_empty() && progress.is_none() && !is_hovering_a_file {
            return;
        }
        let room = context.content_rect().width() - 2.0 * (PANEL_WIDTH + 4.0 * MARGIN);
        floating(context, "notices", Align2::CENTER_TOP, |ui| {
            ui.set_max_width(room.clamp(260.0, 560.0));
            if is_hovering_a_file {
                ui.label(
                    RichText::new(if bench.settings().panel == Panel::Edit {
                        "Drop it to add it to the scene"
                    } else {
                        "Drop it to open it"
                    })
                    .color(Color32::WHITE),
                );
            }
            if let Some(progress) = progress {
                ui.add(egui::ProgressBar::new(progress.share).text(progress.text));
                if bench.is_loading() && button(ui, "Cancel", "Keeps the present scene") {
                    bench.request(Request::CancelLoading);
                }
            }
            self.list(ui);
        });
        let next_expiry = self.shown.iter().map(|notice| notice.expires_at).fold(f64::INFINITY, f64::min);
        if next_expiry.is_finite() {
            context.request_repaint_after_secs((next_expiry - now) as f32);
        }
    }

    fn add(&mut self, message: Message, now: f64) {
        match self.shown.iter().position(|old| old.message.text == message.text) {
            Some(repeated) => {
                self.shown.remove(repeated);
            }
            None => self.unprinted.push(message.clone()),
        }
        if message.severity == Severity::Note {
            // A note says that something has worked, so earlier notes and errors are out of date.
            self.shown.retain(|old| old.message.severity == Severity::Warning);
        }
        let seconds = match message.severity {
            Severity::Note => NOTE_SECONDS,
            Severity::Warning => WARNING_SECONDS,
            Severity::Error => f64::INFINITY,
        };
        self.shown.push(Notice { message, expires_at: now + seconds });
    }

    fn list(&mut self, ui: &mut Ui) {
        for Notice { message, .. } in &self.shown {
            let color = match message.severity {
                Severity::Note => Color32::WHITE,
                Severity::Warning => ACCENT,
                Severity::Error => BAD,
            };
            ui.add(egui::Label::new(RichText::new(&message.text).color(color)).wrap());
        }
        let has_problems = self.shown.iter().any(|notice| notice.message.severity != Severity::Note);
        if has_problems && button(ui, "Dismiss", "Hides these messages.") {
            self.shown.clear();
        }
    }
}

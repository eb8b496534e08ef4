//! The self-test's dialog: a line for each check, filled in as it ends, and the report to copy.
//!
//! Every line is there from the start, so that the buttons do not move from under the pointer.

use super::widgets::{ACCENT, BAD, GOOD, button, button_if, hint};
use crate::selftest::{Check, CheckResult, Status};
use crate::workbench::{Request, SelftestRun, Severity, Workbench};
use egui::{Color32, RichText, Ui};

pub const WIDTH: f32 = 720.0;
/// What the dialog needs beside its lines.
const FRAME_HEIGHT: f32 = 170.0;
const DIM: Color32 = Color32::from_gray(145);

pub fn show(ui: &mut Ui, bench: &mut Workbench) {
    ui.heading("Self-test");
    let run = bench.tools.selftest.as_ref();
    ui.vertical(|ui| {
        if let Some(run) = run {
            hint(ui, run.report().map_or("Opening the adapter…", |report| &report.heading));
            lines(ui, run);
            ui.label(progress(run));
        }
    });

    let is_running = run.is_some_and(SelftestRun::is_running);
    let finished_report = run.and_then(SelftestRun::report).filter(|_| !is_running).cloned();
    ui.horizontal(|ui| {
        let tooltip = "Copies the adapter, its driver, its limits and these results, for a bug report.";
        if button_if(ui, finished_report.is_some(), "Copy the report", tooltip)
            && let Some(report) = finished_report
        {
            ui.ctx().copy_text(report.json());
            bench.say(Severity::Note, "Copied the self-test's report.");
        }
        if button_if(ui, !is_running, "Run again", "Runs every check once more.") {
            bench.request(Request::RunSelftest);
        }
        if button(ui, "Close", "Hides these lines (Escape). A self-test that is running goes on.") {
            ui.close();
        }
    });
}

fn lines(ui: &mut Ui, run: &SelftestRun) {
    let height = (ui.ctx().content_rect().height() - FRAME_HEIGHT).max(40.0);
    let area = egui::ScrollArea::both().max_height(height).min_scrolled_height(height).auto_shrink([false, true]);
    area.show(ui, |ui| {
        let grid = egui::Grid::new("self-test").striped(true).min_row_height(14.0).min_col_width(48.0);
        grid.spacing([14.0, 2.0]).show(ui, |ui| {
            for (index, check) in run.checks.iter().enumerate() {
                line(ui, check, run.results().get(index));
            }
        });
    });
}

fn line(ui: &mut Ui, check: &Check, result: Option<&CheckResult>) {
    let status = result.map(CheckResult::status);
    let color = match status {
        Some(Status::Passed) => GOOD,
        Some(Status::Failed) => BAD,
        _ => DIM,
    };
    ui.label(RichText::new(status.map_or("", Status::label)).color(color));
    ui.label(check.name);
    ui.label(result.map(CheckResult::figure_text).unwrap_or_default());
    ui.label(check.limit_text());
    ui.label(RichText::new(result.map_or(check.measures.into(), CheckResult::explanation)).color(DIM));
    ui.end_row();
}

fn progress(run: &SelftestRun) -> RichText {
    if let Some(error) = run.error() {
        return RichText::new(format!("It could not start: {error}")).color(BAD);
    }
    let done_count = run.results().len();
    match (run.checks.get(done_count), run.report()) {
        (Some(next), _) if run.is_running() => {
            RichText::new(format!("Checking {} ({} of {})…", next.name, done_count + 1, run.checks.len())).color(ACCENT)
        }
        (None, Some(report)) => {
            RichText::new(report.summary()).color(if report.count(Status::Failed) == 0 { GOOD } else { BAD })
        }
        _ => RichText::new("It ended before its last check.").color(BAD),
    }
}

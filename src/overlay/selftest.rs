//! The self-test's dialog: a line for each check as it arrives, and the report to copy.

use super::widgets::{BAD, GOOD, button, button_if, hint};
use crate::selftest::{CheckResult, Report, Status};
use crate::workbench::{Request, SelftestRun, Severity, Workbench};
use egui::{Color32, RichText, Ui};

pub const WIDTH: f32 = 720.0;
/// What the dialog needs beside its lines.
const FRAME_HEIGHT: f32 = 170.0;

pub fn show(ui: &mut Ui, bench: &mut Workbench) {
    ui.heading("Self-test");
    let run = bench.tools.selftest.as_ref();
    let is_running = run.is_none_or(SelftestRun::is_running);
    let mut finished_report = None;
    match run.and_then(|run| Some((run, run.report.as_ref()?))) {
        Some((run, Ok(report))) => {
            hint(ui, &report.heading);
            lines(ui, report);
            progress(ui, run, report);
            finished_report = Some(report).filter(|_| !is_running);
        }
        Some((_, Err(error))) => {
            ui.label(RichText::new(format!("It could not start: {error}")).color(BAD));
        }
        None if is_running => hint(ui, "Opening the adapter…"),
        None => hint(ui, "It ended before its first check."),
    }

    let mut copied = None;
    let mut runs_again = false;
    ui.horizontal(|ui| {
        let tooltip = "Copies the adapter, its driver, its limits and these results, for a bug report.";
        if button_if(ui, finished_report.is_some(), "Copy the report", tooltip) {
            copied = finished_report.map(Report::json);
        }
        runs_again = button_if(ui, !is_running, "Run again", "Runs every check once more.");
        if button(ui, "Close", "Hides these lines (Escape). A self-test that is running goes on.") {
            ui.close();
        }
    });
    if let Some(json) = copied {
        ui.ctx().copy_text(json);
        bench.say(Severity::Note, "Copied the self-test's report.");
    }
    if runs_again {
        bench.request(Request::RunSelftest);
    }
}

fn lines(ui: &mut Ui, report: &Report) {
    let height = (ui.ctx().content_rect().height() - FRAME_HEIGHT).max(40.0);
    let area = egui::ScrollArea::both().max_height(height).min_scrolled_height(height).auto_shrink([false, true]);
    area.stick_to_bottom(true).show(ui, |ui| {
        egui::Grid::new("self-test").striped(true).min_row_height(14.0).spacing([14.0, 2.0]).show(ui, |ui| {
            for result in &report.results {
                line(ui, result);
            }
        });
    });
}

fn line(ui: &mut Ui, result: &CheckResult) {
    let color = match result.status() {
        Status::Passed => GOOD,
        Status::Failed => BAD,
        Status::NotApplicable => Color32::GRAY,
    };
    ui.label(RichText::new(result.status().label()).color(color));
    ui.label(result.check.name);
    ui.label(result.figure_text());
    ui.label(result.limit_text());
    ui.label(RichText::new(result.explanation()).color(Color32::from_gray(145)));
    ui.end_row();
}

fn progress(ui: &mut Ui, run: &SelftestRun, report: &Report) {
    let done_count = report.results.len();
    if let Some(next) = run.checks.get(done_count) {
        ui.label(format!("Checking {} ({} of {})…", next.name, done_count + 1, run.checks.len()));
    } else {
        let color = if report.count(Status::Failed) == 0 { GOOD } else { BAD };
        ui.label(RichText::new(report.summary()).color(color));
    }
}

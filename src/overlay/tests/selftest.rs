//! The self-test's button and dialog.

use super::{App, YARD};
use crate::selftest::CHECKS;
use crate::workbench::SelftestRun;
use egui_kittest::kittest::{NodeT, Queryable};

fn is_enabled(app: &App, button: &str) -> bool {
    !app.harness.get_by_label(button).accesskit_node().is_disabled()
}

#[test]
fn the_button_runs_the_self_test_while_frames_go_on_and_its_report_can_be_copied() {
    let mut app = App::new(YARD);
    app.bench().tools.selftest = None;
    app.click("More");
    app.click("Self-test");
    app.wait_for("the first line", |app| app.harness.query_all_by_label("ok").next().is_some());
    assert!(app.shows(&format!("of {})", CHECKS.len())) && !app.shows("passed"));
    assert!(!is_enabled(&app, "Copy the report") && !is_enabled(&app, "Run again"));

    // The rest would take long, so a short run takes its place. It goes on while the dialog is closed.
    let short_run = SelftestRun::start(app.bench().renderer.gpu(), &CHECKS[..2]).unwrap();
    app.bench().tools.selftest = Some(short_run);
    app.frames();
    app.click("Close");
    assert!(!app.shows("Copy the report"));
    app.wait_for("the end", |app| !app.bench().tools.selftest.as_ref().unwrap().is_running());
    // The end may have come after the last frame.
    app.frames();
    assert!(app.messages.iter().any(|message| message.text.starts_with("Self-test: 2 passed, 0 failed")));
    app.click("More");
    app.click("Self-test");
    assert!(app.shows("2 passed") && is_enabled(&app, "Run again"));

    app.harness.get_by_label("Copy the report").click_accesskit();
    app.harness.step();
    let commands = &app.harness.output().platform_output.commands;
    let [egui::OutputCommand::CopyText(text)] = &commands[..] else { panic!("{commands:?}") };
    let report: serde_json::Value = serde_json::from_str(text).unwrap();
    assert_eq!(report["adapter"], app.bench().renderer.gpu().info().name);
    assert_eq!(report["results"][1]["name"], "radiance.spot");

    app.click("Run again");
    assert!(app.bench().tools.selftest.take().unwrap().is_running());
    // The other device has come and gone, and the window's own still draws.
    app.frames();
}

//! A frame only queues what touches files or waits for the GPU, and `Workbench::poll` carries it out.

use super::*;

#[test]
fn a_frame_edits_and_saves_nothing_until_the_poll_which_keeps_the_order_of_the_keys() {
    let mut app = App::new(YARD);
    app.harness.key_press(Key::L);
    app.harness.key_press_modifiers(Modifiers::COMMAND, Key::S);
    app.harness.key_press_modifiers(Modifiers::COMMAND, Key::Q);
    app.frame();
    app.frame();
    assert_eq!(app.read("scene.toml"), YARD);
    assert!(app.bench().renderer.scene().lights.len() == 1 && !app.bench().wants_to_quit);

    assert!(app.bench().poll());
    assert_eq!(app.read("scene.toml").matches("[[light]]").count(), 2);
    assert!(app.bench().wants_to_quit, "the edit was saved, so there is nothing to ask");
}

#[test]
fn quitting_right_after_an_edit_that_is_still_queued_asks_about_it() {
    let mut app = App::new(YARD);
    app.harness.key_press(Key::L);
    app.press(Modifiers::COMMAND, Key::Q);
    assert!(app.shows("Unsaved changes") && !app.bench().wants_to_quit);
    app.click("Drop them");
    assert!(app.bench().wants_to_quit && app.read("scene.toml") == YARD);
}

#[test]
fn the_check_against_brute_force_waits_for_the_poll() {
    let mut app = App::new(YARD);
    app.click("Compare");
    app.harness.get_by_label("Check against brute force").click_accesskit();
    app.frame();
    app.frame();
    assert!(app.bench().tools.brute_force_check.is_none());
    app.bench().poll();
    assert!(app.bench().tools.brute_force_check.is_some());
}

#[test]
fn frames_without_input_leave_the_poll_nothing_to_do() {
    let mut app = App::new(YARD);
    for panel in ["Edit", "Query", "Pixel", "Compare", "Timings", "Settings"] {
        app.click(panel);
        app.click_on(LAMP);
        app.frame();
        assert!(!app.bench().poll(), "{panel}");
    }
}

#[test]
fn the_button_under_the_progress_bar_cancels_loading() {
    let mut app = App::new(YARD);
    let scene_count = app.bench().scene_count;
    app.bench().request(Request::Depart(Departure::Open("dungeon".into())));
    app.bench().poll();
    app.frame();
    app.frame();
    app.harness.get_by_label("Cancel").click_accesskit();
    app.frame();
    app.bench().poll();
    assert!(app.bench().progress().is_none() && app.bench().scene_count == scene_count);
}

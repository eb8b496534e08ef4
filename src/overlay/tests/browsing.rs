//! The system's file chooser, whose part the tests play.

use super::*;
use crate::workbench::{Browse, Choice};

fn browse_to_open(app: &mut App) {
    app.press(Modifiers::COMMAND, Key::O);
    app.click("Browse");
    assert_eq!(app.bench().start_browsing(), Some(Browse::Open));
}

#[test]
fn cancelling_says_nothing_and_a_missing_chooser_says_what_to_do() {
    let mut app = App::new(YARD);
    browse_to_open(&mut app);
    app.bench().request(Request::Browse(Browse::Open));
    app.frames();
    assert_eq!(app.bench().start_browsing(), None, "one is open already");
    app.bench().finish_browsing(Choice::Cancelled);
    app.frames();
    assert!(app.shows("Open this file") && !app.shows("No file chooser"));

    app.click("Browse");
    app.bench().start_browsing().unwrap();
    app.bench().finish_browsing(Choice::Unavailable("There is no portal.".into()));
    app.frames();
    assert!(app.shows("Open this file") && app.shows("Type the file's path instead. There is no portal."));
}

#[test]
fn a_file_chosen_to_open_is_not_saved_over_though_that_dialog_is_up_by_then() {
    let mut app = App::new(YARD);
    let other = app.write("other.toml", "version = 1\n");
    browse_to_open(&mut app);
    app.press(Modifiers::NONE, Key::Escape);
    app.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    assert!(app.shows("Save here"));

    app.bench().finish_browsing(Choice::File(other));
    app.frames();
    app.finish_loading();
    assert_eq!(app.read("other.toml"), "version = 1\n");
    assert_eq!(app.bench().record().request.title(), "other.toml");
}

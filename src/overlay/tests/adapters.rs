//! What a window chooses for its adapter, and how that yields to the user.

use super::*;
use crate::scene::{Camera, Quality, Value};
use crate::workbench::FramePace;
use wgpu::DeviceType::{Cpu, DiscreteGpu, IntegratedGpu};

const SLOW: FramePace = FramePace { interval_ms: Some(150.0), cpu_ms: 1.0, refresh_ms: 0.001 };

fn yard_with(settings: &str) -> String {
    YARD.replace("pause = true", &format!("{settings}\npause = true"))
}

/// The lines that saving adds to the scene file.
fn lines_saved(app: &mut App) -> Vec<String> {
    let before = app.read("scene.toml");
    app.press(Modifiers::COMMAND, Key::S);
    app.read("scene.toml").lines().filter(|line| !before.lines().any(|old| old == *line)).map(String::from).collect()
}

/// Moves the camera in each of some frames that miss the display's rate.
fn move_slowly(app: &mut App) {
    for frame in 0..5 {
        app.bench().look(Camera::looking(Vec3::new(frame as f32, 4.0, 8.0), Vec3::ZERO));
        app.refresh(true, SLOW);
    }
}

#[test]
fn the_window_picks_a_quality_for_its_adapter_unless_one_is_stated() {
    let cases = [
        (Cpu, "", Quality::Basic, 1),
        (IntegratedGpu, "", Quality::Medium, 4),
        (DiscreteGpu, "", Quality::High, 4),
        (DiscreteGpu, "msaa = 1", Quality::High, 1),
        (DiscreteGpu, "quality = 'basic'", Quality::Basic, 1),
    ];
    for (kind, stated, quality, msaa) in cases {
        let mut app = App::in_window(kind, &yard_with(stated));
        assert_eq!((app.bench().settings().quality, app.bench().settings().msaa), (quality, msaa), "{kind:?} {stated}");
        assert_eq!(lines_saved(&mut app), [""; 0], "{kind:?} {stated}");
    }
    assert_eq!(App::new(YARD).bench().settings().quality, Quality::Basic, "a capture");
}

#[test]
fn saving_and_reloading_keep_a_preset_apart_from_the_keys_that_are_named() {
    let mut app = App::in_window(IntegratedGpu, YARD);
    assert!(app.bench().capture_arguments().join(" ").ends_with("256x144 --set quality=medium"));
    app.enter("Find a setting", "preset");
    app.choose("quality", "high");
    assert_eq!(app.bench().settings().anisotropy, 16);
    app.bench().change_settings(|settings| settings.set("msaa", &Value::Number(1.0)).unwrap());

    app.bench().request(Request::Depart(Departure::Reload));
    app.bench().poll();
    app.finish_loading();
    assert_eq!(lines_saved(&mut app), ["quality = \"high\"", "msaa = 1"]);
    app.choose("quality", "medium");
    assert_eq!((app.bench().settings().msaa, app.bench().settings().anisotropy), (1, 4));
}

#[test]
fn slow_motion_lowers_the_scale_and_says_so_and_a_still_picture_is_sharp() {
    let mut app = App::in_window(IntegratedGpu, &yard_with("msaa = 1\nexposure = 'auto'"));
    move_slowly(&mut app);
    assert_eq!(app.bench().renderer.stats().size, PICTURE / 2);
    assert!(app.shows("render scale lowered to 0.5") && app.shows("128x72 on"));
    assert_eq!(app.bench().settings().render_scale, 1.0);

    app.run_until_idle();
    assert_eq!(app.bench().renderer.stats().size, PICTURE);
    assert!(app.shows("256x144 on"));
    let told = app.messages.iter().filter(|message| message.text.contains("dynamic_scale=false")).count();
    assert_eq!(told, 1);
}

#[test]
fn the_scale_stays_where_it_is_stated_or_must_not_move() {
    for (stated, size) in [("dynamic_scale = false", PICTURE), ("render_scale = 1", PICTURE)] {
        let mut app = App::in_window(IntegratedGpu, &yard_with(&format!("msaa = 1\n{stated}")));
        move_slowly(&mut app);
        assert_eq!(app.bench().renderer.stats().size, size, "{stated}");
    }
    let mut app = App::in_window(IntegratedGpu, &yard_with("msaa = 1"));
    app.bench().change_settings(|settings| settings.render_scale = 0.75);
    move_slowly(&mut app);
    assert_eq!(app.bench().renderer.stats().size, PICTURE * 3 / 4);
}

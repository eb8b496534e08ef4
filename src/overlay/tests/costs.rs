//! Finding the lights that make a frame slow.

use super::*;
use crate::scene::Panel;

const CULPRIT: &str = "[[light]]\nname = 'candle'\nposition = [-3, 0.3, 2]\nintensity = 0.03\nrange = 150\n";

#[test]
fn the_worst_light_is_named_selected_drawn_shortened_and_restored() {
    let mut app = App::new(&format!("{YARD}{CULPRIT}"));
    let range = |app: &mut App| app.bench().renderer.scene().lights[1].range.unwrap();
    let worst_is_above =
        |app: &App| app.harness.get_by_label("candle").rect().top() < app.harness.get_by_label("lamp").rect().top();
    app.click("Cost");
    assert!(worst_is_above(&app));
    app.click("gives");
    assert!(!worst_is_above(&app));

    app.click("candle");
    assert!(app.shows("clusters that list it") && app.bench().editor.selection.main().is_some());
    let plain = app.picture();
    app.click("Show its clusters");
    assert!(differing_pixels(&plain, &app.picture()) > 100);
    app.click("Show its clusters");

    app.click("Shorten candle");
    assert!(range(&mut app) < 10.0, "{}", range(&mut app));
    assert_eq!(capture::compare(&plain, &app.picture(), 6.0).unwrap().pixels_over, 0);
    app.click("Undo");
    assert_eq!(range(&mut app), 150.0);
    app.bench().change_settings(|settings| settings.set("exposure", &crate::scene::Value::Number(4.0)).unwrap());
    app.frames();
    assert!(app.shows("The view has changed") && !app.shows("Shorten"));
    app.click("Measure again");
    app.click("Shorten them all");
    assert!(range(&mut app) < 100.0);
    app.click("Save");
    app.assert_reopens("scene.toml");
}

#[test]
fn the_audit_and_the_readout_count_what_the_frame_evaluates() {
    let mut app = App::new(&YARD.replace("pause = true", "pause = true\nscatter.lights = 300"));
    app.wait_for("the count of lights", |app| {
        app.frames();
        app.shows("lights per pixel")
    });
    assert!(app.shows("the limit"));
    let metered = app.bench().tools.meter.reading().unwrap().evaluated;
    let renderer = &mut app.bench().renderer;
    let counted = renderer.count_lights(PICTURE).unwrap();
    let audit = renderer.audit(PICTURE).unwrap();
    let evaluated: f64 = audit.lights().iter().map(|light| f64::from(light.pixels)).sum();
    let reached: f64 = audit.lights().iter().map(|light| f64::from(light.pixels_reached)).sum();
    assert!(
        (evaluated / reached / (counted.evaluated / counted.reaching) - 1.0).abs() < 0.01,
        "{evaluated}, {reached}, {counted:?}"
    );
    assert!((metered / counted.evaluated - 1.0).abs() < 0.1, "{metered} against {counted:?}");
}

#[test]
fn the_pixel_panel_gives_each_lights_distance_and_range() {
    let mut app = App::new(&format!("{YARD}{CULPRIT}"));
    app.click_on(Vec3::new(1.0, 0.0, 1.0));
    assert_eq!(app.bench().settings().panel, Panel::Pixel);
    assert!(["candle:  4", " of 150 m", "lamp:  1.", " of 5 m"].iter().all(|text| app.shows(text)));
}

#[test]
fn a_frozen_view_keeps_its_cluster_when_the_camera_steps_aside() {
    let mut app = App::new(YARD);
    let point = Vec3::new(1.0, 0.0, 1.0);
    let cluster_of_point = |app: &mut App| {
        app.click_on(point);
        app.bench().tools.inspection().unwrap().cluster.unwrap()
    };
    let from_inside = cluster_of_point(&mut app);
    app.press(Modifiers::NONE, Key::F);
    let camera = app.bench().renderer.camera();
    app.bench().renderer.set_camera(Some(crate::scene::Camera { position: Vec3::new(9.0, 14.0, -3.0), ..camera }));
    app.frames();
    assert_eq!(cluster_of_point(&mut app), from_inside);
    assert!(app.shows("frozen cluster"));
}

#[test]
fn a_selected_light_whose_range_holds_the_camera_says_so() {
    let mut app = App::new(&format!("{YARD}{CULPRIT}"));
    app.click("Edit");
    app.select_in_list("candle");
    assert!(app.paints("reaches 150 m, past the camera"));
    app.select_in_list("lamp");
    assert!(app.paints("reaches 5 m"));
}

#[test]
fn lights_that_took_their_suggestions_get_no_others() {
    // At first these share what each pixel can spare. Once they are shortened, each could take it all.
    let lamp = |x: i32| format!("[[light]]\nposition = [{x}, 0.5, -3]\nintensity = 0.02\nrange = 150\n");
    let mut app =
        App::new(&format!("{}{}", YARD.replace("range = 5", "range = 1"), [-6, -4, -2, 0, 2, 4, 6].map(lamp).concat()));
    app.click("Cost");
    app.click("Shorten them all");
    assert!(!app.bench().renderer.audit(PICTURE).unwrap().suggestions().is_empty());
    assert!(!app.shows("Shorten"));
    app.click("Undo");
    assert!(app.shows("Shorten them all"));
}

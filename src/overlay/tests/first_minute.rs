//! What a newcomer meets first.

use super::*;
use crate::scene::{Settings, ViewMode};
use crate::workbench::Rescue;

#[test]
fn the_start_panel_opens_a_scene_and_shows_its_structures() {
    let mut app = App::new(YARD);
    app.click("Start");
    assert!(app.shows("fly with WASD") && !app.shows("specialize") && !app.shows("probes to capture"));
    app.click("Open thousand-lights");
    app.finish_loading();
    assert_eq!(app.bench().renderer.scene().lights.len(), 1000);
    app.click("Grid");
    assert!(app.bench().settings().draw_grid);

    app.click("Pause");
    let inside = app.bench().renderer.view(PICTURE);
    app.click("Look at this view from outside");
    let renderer = &app.bench().renderer;
    assert!(renderer.culling_view(PICTURE) == inside && renderer.view(PICTURE) != inside);
    app.press(Modifiers::NONE, Key::R);
    assert!(app.bench().renderer.view(PICTURE) == inside && !app.bench().settings().freeze);
}

#[test]
fn the_albedo_and_roughness_views_show_the_material_unlit() {
    let mut app = App::new(&YARD.replace("[0.8, 0.3, 0.1]", "[1, 0, 0.2158], roughness = 1"));
    let place = app.place_of(Vec3::new(-1.5, 0.5, 0.5)).to_vec2() / SCREEN;
    let pixel = (glam::vec2(place.x, place.y) * PICTURE.as_vec2()).as_uvec2();
    for (view, expected) in [(ViewMode::Albedo, [255, 0, 128]), (ViewMode::Roughness, [255; 3])] {
        app.bench().change_settings(|settings| *settings = Settings { view, dither: false, ..*settings });
        assert_eq!(app.picture().pixel(pixel)[..3], expected, "{view:?}");
    }
}

#[test]
fn timings_start_afresh_with_each_scene() {
    let mut app = App::new(YARD);
    for _ in 0..20 {
        app.bench().record_frame(5000.0);
    }
    app.open(app.write("other.toml", YARD));
    assert_eq!(app.bench().history.mean(|sample| Some(sample.frame_ms)), Some(16.0));
}

#[test]
fn rescued_edits_are_offered_and_kept_until_they_are_saved() {
    let mut app = App::new(YARD);
    let state_folder = app.path("state");
    app.throw_a_light();
    app.bench().rescue_edits(&state_folder).unwrap();
    app.open("one-light".into());

    app.harness.state_mut().0.offer(Rescue::all_in(&state_folder));
    app.frames();
    app.click("Go on with them");
    app.finish_loading();
    assert!(app.bench().renderer.scene().lights.len() == 2 && app.bench().editor.has_unsaved_changes());
    app.bench().request(Request::DepartWithoutSaving(Departure::Reload));
    app.frames();
    app.finish_loading();
    assert!(app.bench().has_unsaved_changes() && Rescue::all_in(&state_folder).len() == 1);

    app.save_as("kept.toml");
    assert!(Rescue::all_in(&state_folder).is_empty() && app.read("scene.toml") == YARD);
    app.assert_reopens("kept.toml");
}

#[test]
fn the_start_panel_shows_a_terrains_squares_and_levels() {
    let mut app = App::new(YARD);
    app.click("Start");
    assert!(!app.shows("Terrain"));
    let hills = image::GrayImage::from_fn(33, 33, |x, y| image::Luma([(x * y % 200) as u8]));
    hills.save(app.path("hills.png")).unwrap();
    let path =
        app.write("hills.toml", "version = 1\nterrain = { heightmap = 'hills.png', size = 100, height = [0, 9] }");
    app.open(path);
    app.click("Terrain");
    assert!(app.bench().settings().draw_terrain && !app.shows("from one vertex to the next"));
    app.choose("view", "terrain-lod");
    assert!(app.shows("from one vertex to the next"));
}

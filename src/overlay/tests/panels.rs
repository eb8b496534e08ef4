use super::*;
use crate::render::tools::Preview;
use crate::scene::{Camera, Culling, Panel, QueryFind, Rooms, Settings, ViewMode};
use crate::visibility::VolumeKind;
use glam::Vec2;

#[test]
fn the_settings_panel_finds_and_changes_a_setting_and_the_keys_are_listed() {
    let mut app = App::new(YARD);
    app.choose("view", "lights");
    assert!(app.bench().settings().view == ViewMode::Lights && app.shows("Lights visited at each pixel"));
    assert!(!app.shows("dither"));
    app.enter("Find a setting", "DITHER");
    app.click("dither");
    assert!(!app.bench().settings().dither && !app.shows("heat max"));

    app.press(Modifiers::NONE, Key::F1);
    assert!(app.shows("throw a light at the cursor"));
    app.press(Modifiers::NONE, Key::Escape);
    app.press(Modifiers::NONE, Key::H);
    app.harness.run_steps(150);
    assert!(
        app.harness
            .output()
            .shapes
            .iter()
            .all(|shape| !matches!(shape.shape, egui::Shape::Text(_) | egui::Shape::Vec(_)))
    );
    assert!(!app.shows("Undo") && app.bench().renderer.debug_draw().query().is_none());
}

#[test]
fn the_inspectors_lights_add_up_to_the_pixel() {
    let sun = "[[light]]\nkind = 'directional'\ndirection = [1, -2, 0]\nintensity = 0.5\nshadow = true\n";
    let decal = "[[decal]]\nposition = [1, 0, 2]\nrotation = [-90, 0, 0]\nsize = 2\ncolor = [0, 1, 0, 0.5]\n";
    let mut app =
        App::new(&format!("{YARD}{sun}{decal}").replace("pause = true", "pause = true\nscatter.lights = 600"));
    app.click("Pixel");
    let mut refined_away = 0;
    // On the decal, in the crate's shadow, on the crate, and far away.
    for (point, object) in [([1.0, 0.0, 2.0], 0), ([-2.4, 0.0, -0.2], 0), ([-1.5, 0.6, 0.5], 1), ([3.0, 0.0, -6.0], 0)]
    {
        app.click_on(point.into());
        let found = app.bench().tools.inspection().cloned().unwrap();
        let settings = app.bench().settings();
        assert!(found.object == object && found.position.distance(point.into()) < 0.4, "{point:?}: {found:?}");
        let pixel = (Vec2::new(settings.pixel_x, settings.pixel_y) * PICTURE.as_vec2()).as_uvec2();
        let captured =
            app.bench().renderer.read_radiance().unwrap().1[(pixel.y * PICTURE.x + pixel.x) as usize].truncate();
        assert!(
            captured.max_element() > 0.01 && found.direct_light().abs_diff_eq(captured, 0.002 * captured.max_element()),
            "{point:?}: {} against {captured}",
            found.direct_light()
        );

        let [lights, decals, _] = &found.listed;
        let cell = found.cluster.unwrap();
        let cluster = (cell.z * 8 + cell.y) * 16 + cell.x;
        assert_eq!(
            lights.len(),
            1 + app.bench().renderer.cluster_lists().list(cluster as usize, VolumeKind::Light).len()
        );
        assert!(
            lights
                .iter()
                .all(|light| (light.reaches || light.given == Vec3::ZERO) && (light.is_visited || !light.reaches))
        );
        assert_eq!(decals.iter().any(|decal| decal.reaches && decal.given.x == 0.5), point[2] == 2.0);
        assert!(app.shows(&format!("{} lights listed", lights.len())));
        refined_away += lights.iter().filter(|light| !light.is_visited).count();
    }
    assert!(refined_away > 0);
    app.click("Edit this object");
    assert!(app.bench().settings().panel == Panel::Edit && app.shows("ground  ·  object"));
    app.click("Pixel");
    app.drag(egui::pos2(640.0, 130.0), egui::pos2(640.0, 130.0));
    assert!(app.bench().tools.inspection().is_none(), "nothing covers the sky");
}

#[test]
fn the_query_tool_finds_what_brute_force_does_and_can_be_stepped_and_dragged() {
    let mut app = App::new(&YARD.replace("pause = true", "pause = true\nscatter.objects = 500"));
    let plain = app.picture();
    app.click("Query");
    app.click("Start with a sphere");
    assert!(differing_pixels(&plain, &app.picture()) > 200 && app.shows("of the tree's"));
    let trace = |app: &mut App| app.bench().renderer.debug_draw().query().unwrap().trace.clone();
    let sorted = |mut items: Vec<u32>| {
        items.sort_unstable();
        items
    };
    let by_bvh = trace(&mut app);
    assert!(!by_bvh.items.is_empty() && by_bvh.cost.items_tested < 100 && by_bvh.brute_force_tests == 502);
    app.choose("structure", "none");
    assert_eq!(app.bench().settings().query_structure, Culling::None);
    assert_eq!(sorted(trace(&mut app).items), sorted(by_bvh.items));

    app.choose("structure", "octree");
    app.click("Back");
    let count = trace(&mut app).steps.len();
    assert!(app.shows(&format!("Step {} of {count}", count - 1)));
    app.click("Next");
    assert_eq!(app.bench().settings().query_step, None);
    app.choose("play", "build");
    assert!(app.shows("is made, at depth"));

    app.choose("play", "traversal");
    app.choose("find", "nearest");
    assert!(app.bench().settings().query_find == QueryFind::Nearest && trace(&mut app).items.len() == 5);
    let start = app.bench().settings().query_position;
    let camera = app.bench().renderer.camera();
    let from = app.place_of(start);
    let to = app.place_of(start + Vec3::X);
    app.drag(from, to);
    assert!(app.bench().settings().query_position.abs_diff_eq(start + Vec3::X, 0.02));
    assert_eq!(app.bench().renderer.camera(), camera);
}

#[test]
fn the_compare_panel_measures_the_picture_against_the_path_tracer_with_the_clock_stopped() {
    let mut app = App::new(&YARD.replace("pause = true", "path.samples = 1\npath.bounces = 0"));
    app.click("Compare");
    app.click("Path tracer");
    app.wait_for("the error figure", |app| app.shows("Against 1 paths a pixel"));
    let error = app.bench().tools.truth_check.unwrap().error.unwrap();
    assert!(error.mean_error > 0.0 && error.mean_error < 0.1, "{error}");
    let seconds = app.bench().renderer.seconds();
    app.bench().advance(1.0);
    assert_eq!(app.bench().renderer.seconds(), seconds);

    app.click("No shadows");
    assert!(!app.shows("paths a pixel"));
}

#[test]
fn comparing_shows_each_side_as_it_is_alone_and_the_check_notices_a_missed_light() {
    let mut app = App::new(YARD);
    let lit = app.picture();
    app.bench().change_settings(|settings| settings.view = ViewMode::Lights);
    let heat = app.picture();
    app.bench().change_settings(|settings| settings.view = ViewMode::Lit);
    app.click("Compare");
    app.click("Heat map");
    app.drag(egui::pos2(640.0, 300.0), egui::pos2(500.0, 300.0));
    let expected = Image::from_fn(PICTURE, |pixel| if pixel.x < 100 { lit.pixel(pixel) } else { heat.pixel(pixel) });
    assert!(differing_pixels(&expected, &lit) > 20 && differing_pixels(&expected, &heat) > 20);
    assert_eq!(differing_pixels(&expected, &app.target.read().unwrap()), 0);
    assert!(app.shows("B / A") && app.shows("view=lights"));
    app.choose("mode", "difference");
    let marked = app.target.read().unwrap().pixels().iter().filter(|pixel| pixel[0] == 255).count();
    assert_eq!(marked, differing_pixels(&lit, &heat));

    app.choose("mode", "off");
    app.click("Check against brute force");
    assert!(app.shows("The same: no pixel of 256x144"));
    app.click("Pixel");
    app.click_on(LAMP.with_y(0.0));
    let cluster = app.bench().tools.inspection().as_ref().unwrap().cluster.unwrap();
    app.bench().renderer.omit_list_entry(Some((
        ((cluster.z * 8 + cluster.y) * 16 + cluster.x) as usize,
        VolumeKind::Light,
        0,
    )));
    app.click("Compare");
    app.click("Check against brute force");
    app.bench().renderer.omit_list_entry(None);
    assert!(app.shows("pixels of 256x144 differ"));
}

#[test]
fn the_timings_panel_shows_jobs_memory_textures_and_the_structure_table() {
    let items = "[[decal]]\ntexture = 'target'\n[[probe]]\nposition = [0, 1, 0]\nsize = 6\n";
    let mut app = App::new(&format!("{YARD}{items}"));
    app.picture();
    app.click("Timings");
    assert!(app.shows("25 jobs in") && app.shows("cluster lists"));
    let shadow_bytes =
        app.bench().renderer.last_frame().memory_bytes().into_iter().find(|(name, _)| *name == "shadows").unwrap().1;
    assert_eq!(shadow_bytes, 4 * 4096 * 4096);
    for preview in [Preview::DecalImages, Preview::Probes, Preview::ShadowAtlas] {
        app.bench().finish_read_backs().unwrap();
        app.bench().tools.preview.want(preview);
        app.bench().finish_read_backs().unwrap();
        let (kind, image) = app.bench().tools.preview.take_new().unwrap();
        let shades: std::collections::HashSet<_> = image.pixels().iter().copied().collect();
        assert!(kind == preview && shades.len() > 10, "{preview:?}");
    }
    app.click("Decal atlas");
    app.click("Compare the structures");
    app.wait_for("the table", |app| app.shows("Close the table"));
    assert!(app.shows("2 objects") && app.shows("right") && !app.shows("WRONG"));
    // Each build time comes with its spread, and the table leaves the readout's column free.
    let readout_left = app.harness.get_by_label("Details").rect().left();
    let layer_at = |x: f32| app.harness.ctx.layer_id_at(egui::pos2(x, SCREEN.y - 30.0));
    assert!(app.shows("from, to") && layer_at(readout_left) != layer_at(0.5 * SCREEN.x));
}

#[test]
fn the_panels_and_dialogs_lay_out_in_a_window_too_small_for_them() {
    let mut app = App::new(YARD);
    for side in [30.0, 1.0] {
        app.harness.set_size(egui::Vec2::splat(side));
        for panel in [Panel::Edit, Panel::Query, Panel::Pixel, Panel::Compare, Panel::Timings] {
            app.bench().change_settings(|settings| settings.panel = panel);
            app.frames();
        }
        for (modifiers, key, text) in
            [(Modifiers::NONE, Key::F1, "On macOS"), (Modifiers::COMMAND, Key::O, "thousand-lights")]
        {
            app.press(modifiers, key);
            assert!(app.shows(text));
            app.press(Modifiers::NONE, Key::Escape);
        }
    }
}

#[test]
fn a_frozen_view_keeps_its_objects_and_lists_and_the_picture_stays_lit() {
    let mut app = App::new(&YARD.replace("pause = true", "pause = true\nscatter.objects = 500\nscatter.lights = 100"));
    let drawn = app.bench().renderer.stats().objects_drawn;
    let entries = app.bench().renderer.cluster_lists().total_pairs();
    app.press(Modifiers::NONE, Key::F);
    app.bench().look(Camera::looking(Vec3::new(25.0, 20.0, 10.0), Vec3::ZERO));
    app.frames();
    let renderer = &app.bench().renderer;
    assert_eq!((renderer.stats().objects_drawn, renderer.cluster_builder().lists().total_pairs()), (drawn, entries));
    assert!(drawn < 502 && renderer.cluster_lists().total_pairs() != entries);

    let mut last = app.picture();
    let changes: [fn(&mut Settings); 8] = [
        |settings| settings.draw_slice = Some(18),
        |settings| settings.draw_culled = false,
        |settings| settings.freeze = false,
        |settings| settings.draw_culling = true,
        |settings| settings.draw_bounds = crate::scene::NodeBounds::Both,
        |settings| settings.draw_depth = Some(1),
        |settings| settings.draw_bvh = true,
        |settings| {
            settings.draw_mesh_bvh = true;
            settings.draw_depth = Some(0);
        },
    ];
    for (index, change) in changes.into_iter().enumerate() {
        app.bench().change_settings(change);
        let picture = app.picture();
        assert!(differing_pixels(&last, &picture) > 10, "change {index} does not show");
        last = picture;
    }
    assert_eq!(app.bench().renderer.stats().objects_drawn, 502);
}

#[test]
fn in_a_level_the_map_shows_and_a_walker_is_stopped_by_the_wall() {
    let room = "[[brush]]\nposition = [0, 1.5, 0]\nsize = [8, 5, 8]\n[[brush]]\noperation = 'carve'\nposition = [0, 1.5, 0]\nsize = [6, 3, 6]";
    let camera = "camera = { position = [0, 2.5, 2], look_at = [0, 2.5, 0] }";
    let mut app = App::new(&format!("version = 1\n{camera}\nsettings.draw.map = true\n{room}"));
    assert!(app.bench().settings().rooms == Rooms::Portals && app.shows("culled\u{a0}by\u{a0}walls"));
    app.press(Modifiers::NONE, Key::V);
    app.harness.key_down(Key::W);
    for _ in 0..20 {
        app.frames();
    }
    let eye = app.bench().renderer.camera().position;
    assert!((eye.y - 1.7).abs() < 0.02 && (-3.0..-2.5).contains(&eye.z), "{eye}");
}

#[test]
fn a_capture_times_the_second_side_in_a_frame_that_prepares_nothing() {
    let mut app = App::new(YARD);
    app.bench().change_settings(|settings| settings.compare = crate::scene::CompareMode::Split);
    app.bench().tools.second_changes = vec![("exposure".into(), crate::scene::Value::Number(1.0))];
    let target = app.target.texture().clone();
    app.bench().render_settled_with_tools(&target, &|_, _| ()).unwrap();
    let stats = app.bench().tools.second_side().unwrap().stats();
    assert_eq!((stats.objects_drawn, stats.pipelines_compiled, stats.bind_groups_made), (2, 0, 0));
}

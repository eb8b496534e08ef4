use super::*;
use crate::import::ItemKind;
use crate::scene::LightKind;

const SHIFT_COMMAND: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// A triangle and a lamp on named nodes, under a parent that a clip slides along X.
fn model(nodes_before: &str) -> String {
    let floats = [0.0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 2.0];
    let data = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, bytemuck::cast_slice(&floats));
    let first = nodes_before.matches('{').count();
    format!(
        r#"{{"asset": {{"version": "2.0"}}, "extensionsUsed": ["KHR_lights_punctual"],
        "extensions": {{"KHR_lights_punctual": {{"lights": [{{"type": "point", "intensity": 3, "range": 6}}]}}}},
        "buffers": [{{"byteLength": 44, "uri": "data:application/octet-stream;base64,{data}"}}],
        "bufferViews": [{{"buffer": 0, "byteLength": 44}}],
        "accessors": [{{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}},
            {{"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 2, "type": "SCALAR"}},
            {{"bufferView": 0, "componentType": 5126, "count": 2, "type": "VEC3"}}],
        "materials": [{{"pbrMetallicRoughness": {{"metallicFactor": 0}}}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "material": 0}}]}}],
        "animations": [{{"samplers": [{{"input": 1, "output": 2}}], "channels": [{{"sampler": 0, "target": {{"node": {first}, "path": "translation"}}}}]}}],
        "nodes": [{nodes_before} {{"children": [{}, {}]}}, {{"name": "Sail \"one\"", "mesh": 0}},
            {{"name": "Lantern", "translation": [0, 1, 1], "extensions": {{"KHR_lights_punctual": {{"light": 0}}}}}}]}}"#,
        first + 1,
        first + 2
    )
}

impl App {
    pub fn select_in_list(&mut self, search: &str) {
        self.enter("Find an item", search);
        let is_row =
            |node: &egui_kittest::Node| egui_kittest::kittest::NodeT::accesskit_node(node).role() == Role::Button;
        self.harness.get_all_by_label_contains(search).find(is_row).unwrap().click_accesskit();
        self.frames();
    }

    pub fn drag_world(&mut self, from: Vec3, to: Vec3) {
        let from = self.place_of(from);
        let to = self.place_of(to);
        self.drag(from, to);
    }

    pub fn save_as(&mut self, name: &str) {
        self.press(SHIFT_COMMAND, Key::S);
        self.enter("Path", &self.path(name).display().to_string());
        assert!(!self.bench().editor.has_unsaved_changes(), "{:?}", self.messages);
    }
}

#[test]
fn a_light_is_picked_moved_undone_redone_and_saved_with_the_files_comments() {
    let mut app = App::new(&YARD.replace('\n', "\r\n"));
    let position = |app: &mut App| app.bench().renderer.scene().lights[0].position;
    app.click("Edit");
    app.click_on(LAMP);
    assert!(app.shows("lamp  ·  point light"));
    // By the arm along X, with a pointer that strays from it.
    app.drag_world(LAMP + 0.6 * Vec3::X, LAMP + Vec3::new(2.1, 0.0, 0.0));
    let moved = position(&mut app);
    assert!((moved.x - 2.0).abs() < 0.02 && (moved.y, moved.z) == (1.0, 1.0), "{moved}");
    app.enter("intensity", "9");
    app.press(Modifiers::COMMAND, Key::Z);
    assert_eq!((position(&mut app), app.bench().renderer.scene().lights[0].intensity), (moved, 6.0));
    app.click("Undo");
    assert!(position(&mut app) == LAMP && !app.bench().editor.has_unsaved_changes());
    app.press(SHIFT_COMMAND, Key::Z);
    app.click("Redo");
    app.press(Modifiers::COMMAND, Key::S);
    let expected =
        YARD.replace("[0.5, 1, 1]", &format!("[{}, 1, 1]", moved.x)).replace("intensity = 6", "intensity = 9");
    assert_eq!(app.read("scene.toml"), expected.replace('\n', "\r\n"));
    app.assert_reopens("scene.toml");
}

#[test]
fn an_object_is_turned_scaled_recoloured_duplicated_and_deleted() {
    let mut app = App::new(YARD);
    let center = Vec3::new(-1.5, 0.5, 0.0);
    let crate_axes = |app: &mut App| app.bench().renderer.scene().objects[1].world_from_mesh.matrix3;
    app.click("Edit");
    app.click_on(center + Vec3::new(0.3, -0.3, 0.5));
    app.press(Modifiers::NONE, Key::Num3);
    let on_arm = app.place_of(center + 0.5 * Vec3::X);
    app.drag(on_arm, on_arm + egui::vec2(72.0, 0.0));
    assert!(crate_axes(&mut app).abs_diff_eq(glam::Mat3A::from_diagonal(Vec3::new(2.0, 1.0, 1.0)), 0.02));
    // The ring about Z faces the camera: a quarter of it, against the clock.
    app.click("Turn");
    let radius = 72.0 / (app.place_of(center + Vec3::X).x - app.place_of(center).x);
    app.drag_world(center + radius * Vec3::new(0.7, 0.7, 0.0), center + radius * Vec3::new(-0.7, 0.7, 0.0));
    assert!(crate_axes(&mut app).x_axis.abs_diff_eq(2.0 * glam::Vec3A::Y, 0.25), "{}", crate_axes(&mut app));

    app.press(Modifiers::COMMAND, Key::D);
    app.enter("position", "2");
    app.enter("roughness", "0.1");
    let scene = app.bench().renderer.scene();
    let roughness = |object: usize| scene.materials()[scene.objects[object].material.index()].roughness;
    assert_eq!((scene.objects[2].world_from_mesh.translation.x, roughness(1), roughness(2)), (2.0, 0.5, 0.1));
    app.click_on(center);
    app.press(Modifiers::NONE, Key::Delete);
    assert_eq!(app.bench().renderer.scene().objects.len(), 2);
    app.click("Save");
    app.assert_reopens("scene.toml");
}

#[test]
fn keys_throw_lights_and_stamp_decals_and_the_view_settings_and_tour_are_saved() {
    // Its lists are inline, and one setting is in a nested table.
    let inline = "version = 1\nobject = [{ shape = 'plane', scale = 16 }]\nlight = [{ position = [0, 2, 0] }]\n[settings.fog]\ndensity = 0";
    let mut app = App::new(inline);
    for (key, point) in [(Key::L, Vec3::new(2.0, 0.0, 1.0)), (Key::K, Vec3::new(1.0, 0.0, 2.0))] {
        let place = app.place_of(point);
        app.harness.hover_at(place);
        app.press(Modifiers::NONE, key);
    }
    let scene = app.bench().renderer.scene();
    assert!(
        scene.lights[1].position.with_y(0.0).abs_diff_eq(Vec3::new(2.0, 0.0, 1.0), 0.01)
            && scene.lights[1].position.y > 0.5
    );
    assert!(
        scene.decals[0].volume.center.abs_diff_eq(Vec3::new(1.0, 0.0, 2.0), 0.01) && scene.decals[0].texture.is_some()
    );
    for item in ["Spot light", "Directional light", "Probe", "Sphere"] {
        app.click("Add");
        app.harness.get_by_label(item).click();
        app.frames();
    }
    app.drag(egui::pos2(900.0, 600.0), egui::pos2(860.0, 610.0));
    app.bench().change_settings(|settings| {
        settings.fog_density = 0.01;
        settings.cluster_grid = [8, 8, 8];
        settings.probe_resolution = 32;
    });
    app.click("Save");
    app.assert_reopens("scene.toml");
    assert_eq!(ItemKind::ALL.map(|kind| kind.count_in(app.bench().renderer.scene())), [2, 4, 1, 1]);

    app.click("Scene");
    app.click("Camera tour");
    for _ in 0..3 {
        app.click("Add this view");
        app.drag(egui::pos2(900.0, 600.0), egui::pos2(800.0, 600.0));
    }
    let stops = app.bench().renderer.scene().tour.clone().unwrap().stops;
    app.harness.get_all_by_label("Remove").nth(1).unwrap().click_accesskit();
    app.frames();
    app.click("Save");
    app.open(app.path("scene.toml"));
    assert_eq!(app.bench().renderer.scene().tour.clone().unwrap().stops, [stops[0], stops[2]]);
}

#[test]
fn changes_to_a_models_parts_are_overrides_that_follow_its_clip_and_outlive_a_new_export() {
    let mut app = App::new(YARD);
    app.write("boat.gltf", &model(""));
    let placed = "[[object]]\nmodel = 'boat.gltf'\nposition = [1, 0, 0]\nrotation = [0, 30, 0]\nscale = 2\n";
    app.open(app.write("scene.toml", &format!("{YARD}{placed}")));
    app.click("Edit");
    let sail = |app: &mut App| app.bench().renderer.live_scene().object_bounds(2).center();
    let before = sail(&mut app);
    app.select_in_list("Sail \"one\"");
    app.drag_world(before, before + Vec3::X);
    assert!(sail(&mut app).abs_diff_eq(before + Vec3::X, 0.03));
    app.click("Duplicate");
    app.enter("position", "-1");
    app.select_in_list("Lantern");
    app.enter("intensity", "12");
    app.choose("kind", "spot");

    let lantern = app.bench().renderer.scene().lights[1];
    app.bench().renderer.set_time(1.0);
    let slide = 2.0 * 0.5 * Vec3::new(30f32.to_radians().cos(), 0.0, -0.5);
    let posed = app.bench().renderer.scene().lights[1];
    assert!(posed.intensity == 12.0 && matches!(posed.kind, LightKind::Spot { .. }));
    assert!(
        posed.position.abs_diff_eq(lantern.position + slide, 1e-4)
            && sail(&mut app).abs_diff_eq(before + Vec3::X + slide, 0.03)
    );
    app.bench().renderer.set_time(0.0);

    std::fs::create_dir(app.path("elsewhere")).unwrap();
    app.save_as("elsewhere/copy.toml");
    assert!(app.read("elsewhere/copy.toml").contains("\"../boat.gltf\"") && app.read("boat.gltf") == model(""));
    app.press(Modifiers::COMMAND, Key::Z);
    app.press(SHIFT_COMMAND, Key::Z);
    app.write("boat.gltf", &model(r#"{"name": "New"},"#));
    app.assert_reopens("elsewhere/copy.toml");
    app.select_in_list("Lantern");
    app.click("Delete");
    app.bench().renderer.set_time(0.5);
    assert_eq!(app.bench().renderer.scene().lights[1].intensity, 0.0);
}

#[test]
fn a_lamp_that_follows_a_moved_parent_still_follows_its_clip() {
    let mut app = App::new(YARD);
    app.write("boat.gltf", &model(""));
    let moved =
        "[[object]]\nmodel = 'boat.gltf'\n[[object.override]]\nobject = 0\nchildren = true\nposition = [0, 2, 0]\n";
    app.open(app.write("scene.toml", &format!("{YARD}{moved}")));
    for seconds in [1.0, 0.5, 1.5] {
        app.bench().renderer.set_time(seconds);
        assert_eq!(app.bench().renderer.scene().lights[1].position, Vec3::new(0.5 * seconds as f32, 3.0, 1.0));
    }
}

#[test]
fn a_bare_model_and_a_built_in_scene_are_saved_as_a_base_with_overrides() {
    let mut app = App::new(YARD);
    app.click("Edit");
    app.open(app.write("boat.gltf", &model("")));
    app.select_in_list("Sail");
    app.enter("scale", "3");
    app.click("Save");
    app.click("Save here");
    assert!(app.read("boat.toml").contains("base = \"boat.gltf\""));
    app.assert_reopens("boat.toml");

    app.open("hotspot".into());
    app.bench().change_settings(|settings| {
        settings.probes = false;
        settings.scatter_lights = 20;
    });
    let counts = |app: &mut App| ItemKind::ALL.map(|kind| kind.count_in(app.bench().renderer.scene()));
    let [objects, lights, decals, probes] = counts(&mut app);
    app.select_in_list("decal 1199");
    app.click("Duplicate");
    app.enter("size", "7");
    app.select_in_list("light 299");
    app.click("Delete");
    let with_scattered = app.picture();
    app.select_in_list("scattered");
    app.click("Make the scattered lights editable");
    assert!(app.bench().editor.selection.main().is_some() && app.bench().settings().scatter_lights == 0);
    assert_eq!(
        (counts(&mut app), differing_pixels(&with_scattered, &app.picture())),
        ([objects, lights - 1, decals + 1, probes], 0)
    );
    app.save_as("spot.toml");
    app.assert_reopens("spot.toml");
}

#[test]
fn deleting_an_item_while_it_is_dragged_leaves_the_next_one_where_it_is() {
    let mut app = App::new(&format!("{YARD}[[light]]\nposition = [-3, 1, 3]\nrange = 2\n"));
    app.click("Edit");
    app.click_on(LAMP);
    let start = app.place_of(LAMP);
    app.hold(start);
    app.harness.hover_at(start + egui::vec2(30.0, 0.0));
    app.frames();
    assert!(app.bench().renderer.scene().lights[0].position.x > LAMP.x);
    app.press(Modifiers::NONE, Key::Delete);
    app.let_go(start + egui::vec2(60.0, 0.0));
    let positions: Vec<_> = app.bench().renderer.scene().lights.iter().map(|light| light.position).collect();
    assert_eq!(positions, [Vec3::new(-3.0, 1.0, 3.0)]);
}

#[test]
fn dragging_a_colours_strength_down_stops_at_its_hue() {
    let mut app = App::new(&YARD.replace("intensity = 6", "color = [1.2, 0.6, 0]"));
    app.click("Edit");
    app.click_on(LAMP);
    let start = app.harness.get_by_label("strength").rect().center();
    app.hold(start);
    for step in 1..=4 {
        app.harness.hover_at(start - egui::vec2(20.0 * step as f32, 0.0));
        app.frames();
    }
    app.let_go(start - egui::vec2(80.0, 0.0));
    assert_eq!(app.bench().renderer.scene().lights[0].color, Vec3::new(1.0, 0.5, 0.0));
}

#[test]
fn a_picked_scattered_item_is_let_go_when_another_scene_opens() {
    let mut app = App::new(&YARD.replace("pause = true", "pause = true\nscatter.lights = 5"));
    app.click("Edit");
    app.select_in_list("scattered");
    assert!(app.shows("Make the scattered lights editable"));
    app.open(app.write("other.toml", "version = 1\nsettings.scatter.lights = 50"));
    assert!(app.shows("scattered") && !app.shows("Make the scattered lights editable"));
}

#[test]
fn an_edit_that_the_scene_refuses_changes_nothing() {
    let mut app = App::new(YARD);
    let before = app.picture();
    app.click("Edit");
    app.select_in_list("crate");
    app.enter("position", "5e12");
    assert!(app.shows("more than 1e9 m") && !app.bench().editor.can_undo());
    assert_eq!(
        (app.bench().editor.source().text().to_owned(), differing_pixels(&before, &app.picture())),
        (YARD.into(), 0)
    );
}

#[test]
fn scattered_objects_decals_and_probes_become_tables_that_look_the_same() {
    let mut app = App::new(&YARD.replace(
        "pause = true",
        "pause = true\nscatter = { objects = 9, decals = 6, probes = 1 }\nprobe.resolution = 32",
    ));
    app.click("Edit");
    for kind in ["decal", "probe", "object"] {
        let before = app.picture();
        app.select_in_list(&format!("scattered {kind}"));
        app.click(&format!("Make the scattered {kind}s editable"));
        // The file's spheres and cylinders have more sides.
        assert!(differing_pixels(&before, &app.picture()) <= if kind == "object" { 3000 } else { 0 }, "{kind}");
    }
    app.click("Save");
    app.assert_reopens("scene.toml");
    assert_eq!(ItemKind::ALL.map(|kind| app.bench().editor.source().origins(kind).len()), [11, 1, 6, 1]);
}

#[test]
fn edits_to_a_surveyed_model_are_saved_in_its_own_coordinates() {
    use crate::editor::{Movement, NewItem};
    let mut app = App::new(YARD);
    let model =
        app.write("site.obj", "v 431207.3 5402318.2 0\nv 431209.3 5402318.2 0\nv 431207.3 5402320.2 0\nf 1 2 3\n");
    app.open(model);
    let Workbench { editor, renderer, .. } = app.bench();
    let bounds = renderer.scene().bounds();
    let part = editor.source().origins(ItemKind::Object)[0].unwrap();
    for movement in [Movement::Turn(glam::Quat::from_rotation_z(std::f32::consts::PI)), Movement::Move(0.125 * Vec3::Y)]
    {
        let handle = editor.handle(renderer, part).unwrap();
        editor.apply(renderer, &handle, movement).unwrap();
    }
    let moved_by = renderer.scene().bounds().center() - bounds.center();
    assert!(moved_by.abs_diff_eq(0.125 * Vec3::Y, 1e-3), "{moved_by}");
    editor.add(renderer, NewItem::Decal, bounds.center(), Vec3::Z).unwrap();

    app.save_as("site.toml");
    assert!(app.read("site.toml").contains("position = [431208.3, 5402319.2, 0]"), "{}", app.read("site.toml"));
    app.assert_reopens("site.toml");
}

//! Lighting and dressing a model. Each test saves what it has edited, and opens it again.

use super::*;
use crate::geometry::Projection;
use crate::scene::Scene;

/// A node with two meshes of different materials, and a child whose mesh shares the second.
fn house() -> String {
    let floats = [0.0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0];
    let data = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, bytemuck::cast_slice(&floats));
    let triangle = |first: u32| serde_json::json!({ "bufferView": 0, "byteOffset": 12 * first, "componentType": 5126, "count": 3, "type": "VEC3" });
    let mesh = |accessor: u32, material: u32| serde_json::json!({ "attributes": { "POSITION": accessor }, "material": material });
    let material = |name: &str| serde_json::json!({ "name": name, "doubleSided": true, "pbrMetallicRoughness": { "metallicFactor": 0 } });
    let document = serde_json::json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "byteLength": 48, "uri": format!("data:application/octet-stream;base64,{data}") }],
        "bufferViews": [{ "buffer": 0, "byteLength": 48 }],
        "accessors": [triangle(0), triangle(1)],
        "materials": [material("brick"), material("velvet")],
        "meshes": [{ "primitives": [mesh(0, 0), mesh(1, 1)] }, { "primitives": [mesh(0, 1)] }],
        "nodes": [{ "name": "Hall", "mesh": 0, "children": [1] }, { "name": "Porch", "mesh": 1, "translation": [1.5, 0, 0] }],
    });
    document.to_string()
}

impl App {
    /// The house's meshes are objects 2 to 4.
    fn with_house(overrides: &str) -> Self {
        let mut app = App::new(YARD);
        app.write("house.gltf", &house());
        app.open(app.write("scene.toml", &format!("{YARD}[[object]]\nmodel = 'house.gltf'\n{overrides}")));
        app.click("Edit");
        app
    }

    fn scene(&mut self) -> &Scene {
        self.bench().renderer.scene()
    }

    #[track_caller]
    fn save_and_reopen(&mut self) {
        self.click("Save");
        assert!(!self.bench().has_unsaved_changes(), "{:?}", self.messages);
        self.assert_reopens("scene.toml");
    }

    fn x_of_object(&mut self, object: usize) -> f32 {
        self.scene().objects[object].world_from_mesh.translation.x
    }
}

#[test]
fn one_material_or_one_mesh_is_changed_and_the_rest_stay() {
    let mut app = App::with_house("");
    let roughnesses = |app: &mut App| {
        let scene = app.scene();
        [2, 3, 4].map(|object| scene.materials()[scene.objects[object].material.index()].roughness)
    };
    app.select_in_list("velvet  ·  material");
    app.enter("roughness", "0.25");
    assert_eq!(roughnesses(&mut app), [1.0, 0.25, 0.25]);
    app.click_on(Vec3::new(0.8, 0.8, 0.0));
    app.enter("roughness", "0.5");
    assert_eq!(roughnesses(&mut app), [1.0, 0.5, 0.25]);
    app.save_and_reopen();
    assert_eq!(roughnesses(&mut app), [1.0, 0.5, 0.25]);
}

#[test]
fn children_follow_a_moved_node_but_not_an_override_that_does_not_ask_for_it() {
    let mut app = App::with_house("");
    app.select_in_list("Hall  ·  node");
    app.enter("position", "1");
    assert_eq!([2, 4].map(|object| app.x_of_object(object)), [1.0, 2.5]);
    app.save_and_reopen();

    let saved = app.read("scene.toml");
    assert!(saved.contains("children = true\n"), "{saved}");
    app.open(app.write("scene.toml", &saved.replace("children = true\n", "")));
    assert_eq!([2, 4].map(|object| app.x_of_object(object)), [1.0, 1.5]);
}

#[test]
fn copies_of_a_moved_node_start_where_it_stands_and_then_stand_by_themselves() {
    let mut app = App::with_house(
        "[[object.override]]\nobject = 0\nchildren = true\nposition = [1, 0, 0]\nrotation = [0, 30, 0]\n",
    );
    let places =
        |app: &mut App| app.scene().objects[2..].iter().map(|object| object.world_from_mesh).collect::<Vec<_>>();
    app.select_in_list("Hall  ·  node");
    app.click("Duplicate");
    let before = places(&mut app);
    assert!(before.len() == 6 && (0..3).all(|mesh| before[mesh].abs_diff_eq(before[mesh + 3], 1e-4)), "{before:?}");

    app.bench().select(Some(crate::import::Address::of_node(Some(2), 0)));
    app.frames();
    app.enter("position", "3");
    let after = places(&mut app);
    assert!(after[2] != before[2] && after[3..] == before[3..]);
    app.save_and_reopen();
}

#[test]
fn a_model_is_added_and_renamed() {
    let mut app = App::new(YARD);
    let model = app.write("house.gltf", &house());
    app.click("Edit");
    app.click("Add");
    app.harness.get_by_label("Model…").click();
    app.frames();
    app.enter("Path", &model.display().to_string());
    assert_eq!(app.scene().objects.len(), 5);
    app.enter("name", "Café \"east\"");
    app.select_in_list("Porch  ·  node");
    app.enter("name", "Veranda");
    app.save_and_reopen();
    app.enter("Find an item", "n");
    assert!(app.shows("Veranda"));
    app.select_in_list("Café \"east\"");
}

#[test]
fn several_items_are_moved_together_and_laid_out_in_a_grid() {
    let mut app = App::new(YARD);
    app.click("Edit");
    app.select_in_list("crate");
    let lamp = app.place_of(LAMP);
    app.harness.hover_at(lamp);
    app.harness.event(egui::Event::ModifiersChanged(Modifiers::COMMAND));
    app.drag(lamp, lamp);
    app.harness.event(egui::Event::ModifiersChanged(Modifiers::NONE));
    assert!(app.shows("and 1 more"));
    app.drag_world(LAMP + 0.6 * Vec3::X, LAMP + 1.6 * Vec3::X);
    assert!((app.x_of_object(1) + 0.5).abs() < 0.03 && (app.scene().lights[0].position.x - 1.5).abs() < 0.03);

    app.click("Lay out copies");
    app.harness.get_all_by_label_contains("Make ").last().unwrap().click_accesskit();
    app.frames();
    let xs: Vec<_> = app.scene().lights.iter().map(|light| (2.0 * light.position.x).round() / 2.0).collect();
    assert_eq!((xs, app.scene().objects.len()), (vec![1.5, 3.5, 5.5], 4));
    app.click("Undo");
    assert_eq!((app.scene().lights.len(), app.scene().objects.len()), (1, 2));

    app.select_in_list("lamp");
    let layout = crate::editor::Layout { counts: glam::uvec3(2, 1, 3), spacing_metres: Vec3::splat(-1.0) };
    app.bench().edit(crate::workbench::Edit::LayOutCopies(layout));
    app.frames();
    assert_eq!(app.scene().lights.iter().filter(|light| light.position.z == -1.0).count(), 2);
    app.save_and_reopen();
}

#[test]
fn the_environment_the_lens_and_the_picture_are_edited() {
    let mut app = App::new(YARD);
    let half_lit = |x: u32, _| image::Rgb(if x < 16 { [2.0f32, 1.0, 0.2] } else { [0.0, 0.1, 0.4] });
    image::Rgb32FImage::from_fn(32, 16, half_lit).save(app.path("dusk.exr")).unwrap();
    app.click("Edit");
    app.click("Scene");
    let mut before = app.picture();
    let mut assert_changed = |app: &mut App, what: &str| {
        let old = std::mem::replace(&mut before, app.picture());
        assert!(differing_pixels(&old, &before) > 500, "{what}: {:?}", app.messages);
    };
    app.choose("panorama", "studio");
    assert_changed(&mut app, "a built-in panorama");
    app.drop_files(&[app.path("dusk.exr")]);
    assert_changed(&mut app, "a dropped panorama");
    app.bench().change_settings(|settings| settings.bloom = true);
    let edits = [
        ("turn", "120"),
        ("brightness", "0.5"),
        ("field of view", "40"),
        ("white balance", "4000"),
        ("bloom strength", "0.5"),
    ];
    for (name, value) in edits {
        app.enter(name, value);
        assert_changed(&mut app, name);
    }
    app.click("Save");
    app.enter("white balance", "5000");
    assert!(app.bench().has_unsaved_changes());
    app.save_and_reopen();
    assert_eq!(app.scene().camera.projection, Projection::Perspective { fov_y_degrees: 40.0 });
}

#[test]
fn a_decal_takes_an_image_and_a_sun_is_dragged_across_the_sky() {
    let items = "[[decal]]\nname = 'mark'\nrotation = [-90, 0, 0]\nsize = 3\n[[light]]\nname = 'daylight'\nkind = 'directional'\n";
    let mut app = App::new(&format!("{YARD}{items}"));
    image::RgbaImage::from_pixel(4, 4, image::Rgba([0, 255, 0, 255])).save(app.path("green.png")).unwrap();
    app.click("Edit");
    app.select_in_list("mark");
    app.choose("texture", "A file…");
    app.enter("Path", &app.path("green.png").display().to_string());
    assert!(app.scene().decals[0].texture.is_some());

    app.select_in_list("daylight");
    let zenith = app.harness.get_by_label("sky").rect().center();
    app.drag(zenith, zenith - egui::vec2(21.0, 0.0));
    let direction = app.scene().lights[1].direction;
    assert!(direction.abs_diff_eq(Vec3::new(1.0, -1.0, 0.0).normalize(), 0.03), "{direction}");
    app.save_and_reopen();
}

#[test]
fn a_levels_brush_is_picked_and_resized() {
    let wall = "[[brush]]\nname = 'wall'\nposition = [2, 1, 0]\nsize = [1, 2, 1]\n";
    let mut app = App::new(&format!("{YARD}{wall}"));
    app.click("Edit");
    let before = app.picture();
    app.click_on(Vec3::new(2.0, 1.5, 0.5));
    app.enter("size", "3");
    assert!(differing_pixels(&before, &app.picture()) > 300);
    app.save_and_reopen();
    assert!(app.read("scene.toml").contains("size = [3, 2, 1]"));
}

#[test]
fn scattered_lights_take_a_palette_and_a_strength() {
    let mut app = App::new(&YARD.replace("pause = true", "pause = true\nscatter.lights = 30"));
    let scattered = |app: &mut App| app.scene().lights[1..].to_vec();
    let rainbow = scattered(&mut app);
    app.click("Start");
    app.choose("their colours", "warm");
    app.enter("their strength", "2");
    for (old, new) in rainbow.iter().zip(scattered(&mut app)) {
        assert!(new.position == old.position && new.color.x > new.color.z && new.intensity > old.intensity, "{new:?}");
    }
    app.save_and_reopen();
}

#[test]
fn the_list_of_items_is_sorted() {
    let mut app = App::new(&format!("{YARD}[[light]]\nname = 'beacon'\nintensity = 1\nrange = 9\n"));
    let beacon_leads = |app: &App| {
        let [beacon, lamp] = ["beacon  ·", "lamp  ·"].map(|name| app.harness.get_by_label_contains(name).rect().top());
        beacon < lamp
    };
    app.click("Edit");
    assert!(!beacon_leads(&app));
    for (order, expected) in [("By name", true), ("Brightest first", false), ("Largest first", true)] {
        app.choose("Order", order);
        assert_eq!(beacon_leads(&app), expected, "{order}");
    }
}

#[test]
fn a_click_in_the_picture_keeps_the_name_that_was_being_typed() {
    let mut app = App::new(YARD);
    app.click("Edit");
    app.select_in_list("lamp");
    app.harness.get_by_role_and_label(Role::TextInput, "name").focus();
    app.frames();
    app.press(Modifiers::COMMAND, Key::A);
    app.harness.event(egui::Event::Text("lantern".into()));
    app.frames();
    app.click_on(Vec3::new(-1.5, 1.0, 0.0));
    app.click("Save");
    let saved = app.read("scene.toml");
    assert!(saved.contains("lantern") && saved.contains("'crate'"), "{saved}");

    // So does a click that brings another panel.
    app.harness.get_by_role_and_label(Role::TextInput, "name").focus();
    app.frames();
    app.press(Modifiers::COMMAND, Key::A);
    app.harness.event(egui::Event::Text("chest".into()));
    app.frames();
    app.click("Start");
    app.click("Save");
    assert!(app.read("scene.toml").contains("chest"));
}

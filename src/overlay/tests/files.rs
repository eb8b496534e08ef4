use super::*;
use crate::gpu::GpuError;

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &std::path::Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

impl App {
    pub fn drop_files(&mut self, paths: &[PathBuf]) {
        self.harness.input_mut().dropped_files =
            paths.iter().map(|path| std::sync::Arc::new(Dropped(path.clone())) as _).collect();
        self.frames();
        self.finish_loading();
    }

    fn title(&mut self) -> String {
        self.bench().record().request.title()
    }
}

#[test]
fn a_dropped_file_opens_and_a_broken_one_leaves_the_scene_on_screen() {
    let mut app = App::new(YARD);
    let before = app.picture();
    for (name, text, cause) in [
        ("cut.gltf", "{\"asset\": ", "cut.gltf"),
        ("typo.toml", "version = 1\nlihgt = 1", "`light`"),
        ("notes.txt", "", ".obj"),
    ] {
        app.drop_files(&[app.write(name, text)]);
        assert!(
            app.messages
                .last()
                .is_some_and(|Message { severity, text }| *severity == Severity::Error && text.contains(cause)),
            "{:?}",
            app.messages
        );
        assert!(app.shows(cause) && app.title() == "scene.toml");
        assert_eq!(differing_pixels(&before, &app.picture()), 0);
    }
    app.drop_files(&[app.write("thing.mtl", ""), app.write("THING.OBJ", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")]);
    assert!(app.title() == "THING.OBJ" && !app.shows("notes.txt"));

    app.press(Modifiers::COMMAND, Key::O);
    app.enter("Path", &format!("\"{}\"", app.path("scene.toml").display()));
    app.finish_loading();
    assert_eq!(differing_pixels(&before, &app.picture()), 0);
}

#[test]
fn a_variant_is_chosen_from_a_list_and_kept_by_saving() {
    let mut app = App::new(YARD);
    let corners = [0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    std::fs::write(app.path("flag.bin"), bytemuck::cast_slice(&corners)).unwrap();
    let model = r#"{
        "asset": { "version": "2.0" }, "nodes": [{ "mesh": 0 }],
        "extensions": { "KHR_materials_variants": { "variants": [{ "name": "danger" }] } },
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 },
            "extensions": { "KHR_materials_variants": { "mappings": [{ "material": 0, "variants": [0] }] } } }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 1] } }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }], "buffers": [{ "uri": "flag.bin", "byteLength": 36 }]
    }"#;
    app.open(app.write("flag.gltf", model));
    let plain = app.picture();
    app.choose("variant", "0  danger");
    app.finish_loading();
    assert!(differing_pixels(&plain, &app.picture()) > 100);
    assert!(app.bench().capture_arguments().join(" ").contains("--variant danger"));

    let path = app.path("flag.toml");
    app.bench().request(Request::SaveAs { path, may_replace: false, then: None });
    app.frames();
    assert!(app.read("flag.toml").contains("variant = \"danger\""));
    assert!(!app.bench().capture_arguments().contains(&"--variant".to_owned()));
    app.assert_reopens("flag.toml");
}

#[test]
fn a_changed_file_reloads_with_the_view_and_settings_kept_unless_there_are_edits() {
    let mut app = App::new(YARD);
    app.drag(egui::pos2(700.0, 500.0), egui::pos2(740.0, 500.0));
    app.bench().change_settings(|settings| settings.bloom = false);
    let camera = app.bench().renderer.camera();
    app.write("scene.toml", &YARD.replace("range = 5", "range = -5"));
    app.wait_for("the error", |app| app.shows("its range must be above 0"));
    app.write("scene.toml", &YARD.replace("range = 5", "range = 7.5"));
    app.wait_for("the reload", |app| app.bench().renderer.scene().lights[0].range == Some(7.5));
    assert!(app.bench().renderer.camera() == camera && !app.bench().settings().bloom);

    app.throw_a_light();
    app.write("scene.toml", YARD);
    app.wait_for("the warning", |app| app.shows("changed on disk"));
    assert_eq!(app.bench().renderer.scene().lights.len(), 2);
}

#[test]
fn leaving_with_edits_asks_first_and_a_failed_save_loses_nothing() {
    let mut app = App::new(YARD);
    let wants_to_quit = |app: &App| app.harness.state().1.wants_to_quit;
    app.throw_a_light();
    app.press(Modifiers::COMMAND, Key::Q);
    app.click("Cancel");
    assert!(!wants_to_quit(&app));
    app.drop_files(&["hotspot".into()]);
    assert!(app.shows("Unsaved changes"));
    app.press(Modifiers::NONE, Key::Escape);

    for name in ["missing/scene.toml", "model.glb"] {
        let path = app.path(name);
        app.bench().request(Request::SaveAs { path: path.clone(), may_replace: true, then: Some(Departure::Quit) });
        app.frames();
        assert!(app.shows(name) && !wants_to_quit(&app));
        assert!(app.bench().editor.has_unsaved_changes() && !path.exists());
    }
    let state_folder = app.path("state");
    let rescued = app.bench().rescue_edits(&state_folder).unwrap().unwrap();
    assert!(rescued == app.path("state/scene-unsaved-1.toml") && app.read("scene.toml") == YARD);
    app.press(Modifiers::COMMAND, Key::Q);
    app.click("Save them");
    assert!(wants_to_quit(&app) && app.read("scene.toml") == app.read("state/scene-unsaved-1.toml"));
    assert_eq!(app.read("scene.toml").matches("[[light]]").count(), 2);
}

#[test]
fn a_key_that_is_held_behind_a_dialog_does_not_fly_the_camera() {
    let mut app = App::new(YARD);
    app.throw_a_light();
    let camera = app.bench().renderer.camera();
    app.press(Modifiers::COMMAND, Key::Q);
    assert!(app.shows("Unsaved changes"));
    app.harness.key_down(Key::Q);
    app.frames();
    assert_eq!(app.bench().renderer.camera(), camera);
}

#[test]
fn saving_as_another_file_takes_a_click_to_replace_it() {
    let mut app = App::new(YARD);
    let other = app.write("other.toml", "# Another scene.");
    app.press(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::S);
    // The name and Enter come with no poll between them, so the dialog does not yet know of the file.
    app.enter("Path", &other.with_extension("").display().to_string());
    assert!(app.shows("A file of this name exists") && app.read("other.toml") == "# Another scene.");
    app.press(Modifiers::NONE, Key::Enter);
    assert_eq!(app.read("other.toml"), "# Another scene.");
    app.click("Replace it");
    assert!(app.read("other.toml") == YARD && !app.shows("Replace it"));
}

#[test]
fn the_copied_command_names_the_view_and_the_changed_settings() {
    let mut app = App::new(YARD);
    app.bench().look(crate::scene::Camera::looking(Vec3::new(-1.5, 2.0, 3.0), Vec3::ZERO));
    app.bench().change_settings(|settings| {
        settings.cluster_grid = [4, 4, 8];
        settings.vsync = false;
    });
    app.harness.key_press(Key::C);
    app.frames();
    let path = app.path("scene.toml");
    let options = "-o frame.png --size 256x144 --camera -1.5,2,3,0,0,0 --set clusters.grid=4,4,8";
    assert_eq!(app.bench().capture_arguments().join(" "), format!("capture {} {options}", path.display()));
    assert!(app.shows("Copied: froxel capture"));
}

#[test]
fn after_the_device_is_lost_the_work_goes_on_with_another() {
    let mut app = App::new(YARD);
    app.throw_a_light();
    let before = app.picture();
    app.bench().renderer.gpu().device().destroy();
    let lost = app.target.texture().clone();
    assert!(matches!(app.bench().render(&lost), Err(GpuError::Device(_))));
    let gpu = Gpu::new(None).unwrap();
    app.bench().move_to(&gpu).unwrap();
    assert_eq!(differing_pixels(&before, &app.picture()), 0);
    assert!(app.bench().editor.can_undo());
}

#[test]
fn edited_shaders_run_and_broken_ones_leave_the_old_running() {
    let mut app = App::new(YARD);
    let before = app.picture();
    let target = app.target.texture().clone();
    let edited = |from: &str, to: &str| {
        [("post".to_owned(), include_str!("../../../shaders/post.wgsl").replace(from, to))].into()
    };
    // The first is no WGSL; the second is, but lacks the entry point that the program wants.
    for (from, to, cause) in
        [("fn post(", "fn post((", "shaders/post.wgsl, line "), ("fn post(", "fn renamed(", "do not fit")]
    {
        let message = app.bench().renderer.set_shaders(edited(from, to), &target).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
        assert_eq!(differing_pixels(&before, &app.picture()), 0);
    }
    // This scene has no fog, so no frame would find that one out.
    let fog = include_str!("../../../shaders/fog.wgsl").replace("fn integrate(", "fn renamed(");
    let refusal = app.bench().renderer.set_shaders([("fog".to_owned(), fog)].into(), &target).unwrap_err();
    assert!(refusal.to_string().contains("shaders/fog.wgsl has no `integrate`"), "{refusal}");
    app.bench().renderer.set_shaders(edited("saturate(color)", "saturate(color.bgr)"), &target).unwrap();
    let swapped = app.picture();
    app.bench().renderer.set_shaders(Default::default(), &target).unwrap();
    let swapped_back = Image::from_fn(PICTURE, |pixel| [2, 1, 0, 3].map(|channel| swapped.pixel(pixel)[channel]));
    assert!(differing_pixels(&before, &swapped) > 100 && differing_pixels(&before, &swapped_back) == 0);
}

//! The real window, on an X server of the test's own.
//!
//! Nothing here sleeps for a fixed time and hopes. Each step waits until its effect shows on the screen, in the title
//! or in a file. Places to click are projected from the scene, or found in the pixels on screen.

mod desktop;
mod wayland;

use crate::support::*;
use egui::{Color32, Visuals};
use froxel::capture;
use froxel::glam::{UVec2, Vec2, Vec3};
use froxel::scene::{Image, Scene};
use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// A process that uses no processor time for this long is idle.
const IDLE_SPAN: Duration = Duration::from_secs(1);
const SCREEN: UVec2 = UVec2::new(1200, 700);
/// The slices are fixed, because automatic ones depend on earlier frames and `draw.grid` would show that.
const SCENE: &str = "version = 1\ncamera = { position = [0, 3, 6], look_at = [0, 0, 0] }\nenvironment.color = [0.1, 0.2, 0.5]
    settings = { pause = true, panel = 'settings', render_scale = 1, clusters = { first_slice = 2, far = 20 } }\n[[object]]\nshape = 'plane'\nscale = 8\n[[light]]\nposition = [1, 1, 0]\nintensity = 4\nrange = 4";

/// Ends with the test, however that ends.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// Returns what the first successful attempt found, or None once patience has run out.
fn keep_trying<T>(mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let found = attempt();
        if found.is_some() || Instant::now() > deadline {
            return found;
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

#[track_caller]
fn wait_for<T>(what: &str, attempt: impl FnMut() -> Option<T>) -> T {
    let Some(found) = keep_trying(attempt) else { panic!("gave up waiting for {what}") };
    found
}

#[track_caller]
fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    wait_for(what, || is_so().then_some(()));
}

struct Desktop {
    display: String,
    folder: Folder,
    _server: Process,
}

impl Desktop {
    fn start() -> Self {
        let folder = Folder::new();
        folder.write("scene.toml", SCENE);
        folder.write("post.wgsl", include_str!("../../shaders/post.wgsl"));
        let arguments =
            format!("-displayfd 1 -nolisten tcp -noreset -nocursor -screen 0 {}x{}x24 -fbdir", SCREEN.x, SCREEN.y);
        let spawned = Command::new("Xvfb")
            .args(arguments.split(' '))
            .arg(folder.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let mut server = Process(spawned.expect("this test needs Xvfb; scripts/test installs it"));
        let number =
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().expect("Xvfb did not start").unwrap();
        Self { display: format!(":{number}"), folder, _server: server }
    }

    /// The window opens in the top left corner, and gets the keyboard.
    fn open(&self, size: UVec2, scale_factor: u32) -> Window<'_> {
        self.open_with(size, scale_factor, |_| ())
    }

    fn open_with(&self, size: UVec2, scale_factor: u32, adjust: impl FnOnce(&mut Command)) -> Window<'_> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_froxel"));
        command.arg("scene.toml").arg("--size").arg(format!("{}x{}", size.x, size.y));
        command.current_dir(self.folder.path()).env("FROXEL_SHADERS", self.folder.path());
        command.env("FROXEL_CACHE", self.folder.path().join("cache"));
        command.env("FROXEL_STATE", self.folder.path().join("state"));
        command.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY");
        command.env("WINIT_X11_SCALE_FACTOR", scale_factor.to_string());
        adjust(&mut command);
        let program = Process(command.spawn().unwrap());
        let id = wait_for("the window", || {
            self.xdotool("search --onlyvisible --name Froxel").lines().next().map(String::from)
        });
        self.xdotool(&format!("windowfocus --sync {id}"));
        Window { desktop: self, program, id, size, scale_factor }
    }

    fn xdotool(&self, arguments: &str) -> String {
        let output = Command::new("xdotool").args(arguments.split(' ')).env("DISPLAY", &self.display).output();
        String::from_utf8(output.expect("this test needs xdotool; scripts/test installs it").stdout).unwrap()
    }

    fn point_at(&self, pixel: UVec2) {
        self.xdotool(&format!("mousemove {} {}", pixel.x, pixel.y));
    }

    fn click_at(&self, pixel: UVec2) {
        self.point_at(pixel);
        self.xdotool("click 1");
    }

    /// Ctrl is let go last. Without it, the S of Ctrl+S would fly the camera for a frame.
    fn press_with_ctrl(&self, keys: &str) {
        self.xdotool(&format!("keydown ctrl key {keys} keyup ctrl"));
    }

    fn saved_scene(&self) -> Scene {
        froxel::import::load(&self.folder.path().join("scene.toml"), Default::default()).unwrap().scene
    }
}

struct Window<'a> {
    desktop: &'a Desktop,
    program: Process,
    id: String,
    size: UVec2,
    scale_factor: u32,
}

impl Window<'_> {
    /// What the window shows now. The server's file ends with the screen's pixels, as BGRX.
    fn picture(&self) -> Image {
        let file = std::fs::read(self.desktop.folder.path().join("Xvfb_screen0")).unwrap();
        let pixels = file[file.len() - 4 * SCREEN.element_product() as usize..].as_chunks::<4>().0;
        image_of(self.size.x, self.size.y, |x, y| {
            let [blue, green, red, _] = pixels[(y * SCREEN.x + x) as usize];
            [red, green, blue, 255]
        })
    }

    /// Where a point of the scene shows, through the scene's own camera.
    fn pixel_of(&self, point: Vec3) -> UVec2 {
        let camera = self.desktop.saved_scene().camera;
        let ndc = camera.view(self.size).clip_from_offset().project_point3(point - camera.position);
        (0.5 * Vec2::new(1.0 + ndc.x, 1.0 - ndc.y) * self.size.as_vec2()).round().as_uvec2()
    }

    fn resize(&mut self, size: UVec2) {
        self.desktop.xdotool(&format!("windowsize --sync {} {} {}", self.id, size.x, size.y));
        self.size = size;
    }

    /// Waits until those columns of the window show what the library renders, and returns its whole picture.
    #[track_caller]
    fn wait_to_show(&self, assignments: &str, columns: Range<u32>) -> Image {
        let expected = picture_with(&mut renderer_of(self.desktop.saved_scene()), self.size, assignments);
        let strip = |image: &Image| {
            image_of(columns.len() as u32, self.size.y, |x, y| image.pixel(UVec2::new(columns.start + x, y)))
        };
        let is_expected = |shown: &Image| capture::compare(&strip(&expected), shown, 1.0).unwrap().pixels_over == 0;
        let shown = keep_trying(|| Some(strip(&self.picture())).filter(is_expected));
        let shown = shown.unwrap_or_else(|| strip(&self.picture()));
        assert_same(&format!("window {} {assignments}", self.size), &strip(&expected), &shown);
        expected
    }

    #[track_caller]
    fn wait_for_title(&self, title: &str) {
        wait_until(title, || self.desktop.xdotool(&format!("getwindowname {}", self.id)).trim() == title);
    }

    /// Waits until the move gizmo stands at a pixel, which shows by its red arm along X.
    #[track_caller]
    fn wait_for_gizmo_at(&self, center: UVec2) {
        let on_arm = center + UVec2::new(50 * self.scale_factor, 0);
        wait_until("the gizmo", || {
            let [red, green, blue, _] = self.picture().pixel(on_arm);
            red > 200 && green < 130 && blue < 130
        });
    }

    /// A process that draws is always using the processor, and one that waits for input is not.
    #[track_caller]
    fn wait_until_idle(&self) {
        let processor_ticks = || {
            let status = std::fs::read_to_string(format!("/proc/{}/stat", self.program.0.id())).unwrap();
            let user_and_system = status.split(' ').skip(13).take(2);
            user_and_system.map(|ticks| ticks.parse::<u64>().unwrap()).sum::<u64>()
        };
        let mut ticks = processor_ticks();
        let mut busy_at = Instant::now();
        wait_until("the window to go idle", || {
            if processor_ticks() != ticks {
                ticks = processor_ticks();
                busy_at = Instant::now();
            }
            busy_at.elapsed() >= IDLE_SPAN
        });
    }

    #[track_caller]
    fn wait_for_exit_code(&mut self) -> Option<i32> {
        wait_for("the program to end", || self.program.0.try_wait().unwrap()).code()
    }

    /// Searches the Settings panel for `draw.grid`, and ticks the one box that is left.
    fn switch_the_grid_on(&self) {
        let colors = Visuals::dark();
        let points = |count: u32| count * self.scale_factor;
        let size = |width: u32, height: u32| UVec2::new(points(width), points(height));
        // The search field is the only wide patch of its colour.
        let field =
            wait_for("the search field", || Patch::find(&self.picture(), colors.extreme_bg_color, size(100, 8)));
        self.desktop.click_at(field.center());
        // Until the field has the keyboard, which gives it a white edge, the letters would act as shortcuts.
        wait_for("the field's edge", || Patch::find(&self.picture(), Color32::WHITE, size(100, 1)));
        self.desktop.xdotool("type draw.grid");

        let checkbox = wait_for("a single checkbox", || {
            let picture = self.picture();
            let below_field = image_of(field.max.x, self.size.y, |x, y| {
                if y > field.max.y { picture.pixel(UVec2::new(x, y)) } else { [0; 4] }
            });
            let controls = Patch::find(&below_field, colors.widgets.inactive.bg_fill, size(8, 8))?;
            let is_one_box = (controls.max - controls.min).max_element() <= points(16);
            is_one_box.then_some(controls)
        });
        // The field ends with the panel, a little over 300 points from the left at any scale factor.
        assert!((points(300)..points(350)).contains(&field.max.x), "{field:?}");
        self.desktop.click_at(checkbox.center());
        self.desktop.point_at(SCREEN - 1);
    }
}

/// A rectangle of pixels. It includes both corners.
#[derive(Clone, Copy, Debug)]
struct Patch {
    min: UVec2,
    max: UVec2,
}

impl Patch {
    /// The bounds of all the places where a block of this size has one colour along its top and its bottom.
    fn find(image: &Image, color: Color32, block: UVec2) -> Option<Self> {
        // egui dithers its colours.
        let is_close = |pixel: [u8; 4]| pixel.into_iter().zip(color.to_array()).all(|(a, b)| a.abs_diff(b) <= 1);
        let mut patch = Self { min: UVec2::MAX, max: UVec2::ZERO };
        for bottom in block.y - 1..image.size().y {
            let top = bottom + 1 - block.y;
            let mut run = 0;
            for x in 0..image.size().x {
                let has_color = [top, bottom].into_iter().all(|y| is_close(image.pixel(UVec2::new(x, y))));
                run = if has_color { run + 1 } else { 0 };
                if run >= block.x {
                    patch.min = patch.min.min(UVec2::new(x + 1 - run, top));
                    patch.max = patch.max.max(UVec2::new(x, bottom));
                }
            }
        }
        if patch.min == UVec2::MAX { None } else { Some(patch) }
    }

    fn center(self) -> UVec2 {
        (self.min + self.max) / 2
    }
}

#[test]
fn the_window_shows_the_captured_picture_resizes_and_obeys_a_click() {
    let desktop = Desktop::start();
    let mut window = desktop.open(UVec2::new(640, 400), 1);
    window.wait_to_show("", 350..395);

    // The overlay is hidden meanwhile, as it would cover the one pixel.
    desktop.xdotool("key h");
    window.wait_to_show("", 0..640);
    window.resize(UVec2::ONE);
    window.wait_to_show("", 0..1);
    desktop.xdotool(&format!("windowunmap --sync {}", window.id));
    window.wait_until_idle();
    desktop.xdotool(&format!("windowmap --sync {0} windowfocus --sync {0} key h", window.id));
    window.resize(UVec2::new(803, 451));
    let between_panels = 350..560;
    let plain = window.wait_to_show("", between_panels.clone());

    window.switch_the_grid_on();
    let with_grid = window.wait_to_show("draw.grid=true", between_panels);
    assert!(capture::compare(&plain, &with_grid, 20.0).unwrap().pixels_over > 5000);

    desktop.xdotool("key h");
    window.wait_to_show("draw.grid=true", 0..window.size.x);
    desktop.xdotool("key p");
    let screenshot =
        wait_for("a screenshot", || capture::load_image(&desktop.folder.path().join("froxel-001.png")).ok());
    assert_same("screenshot", &with_grid, &screenshot);

    // Motion in the frame of the press does not count as a drag, so the pointer keeps moving until the view has turned.
    desktop.point_at(window.pixel_of(Vec3::ZERO));
    desktop.xdotool("mousedown 1");
    wait_until("the camera to turn", || {
        desktop.xdotool("mousemove_relative 2 1");
        capture::compare(&with_grid, &window.picture(), 20.0).unwrap().pixels_over > 50_000
    });
    desktop.xdotool("mouseup 1");

    // Paused and left alone, it must stop drawing.
    window.wait_until_idle();
    desktop.press_with_ctrl("q");
    assert_eq!(window.wait_for_exit_code(), Some(0));
}

#[test]
fn on_a_dense_display_the_overlay_scales_and_the_picture_keeps_its_pixels() {
    let desktop = Desktop::start();
    let window = desktop.open(UVec2::new(900, 500), 2);
    let beside_the_panel = 700..900;
    window.wait_to_show("", beside_the_panel.clone());
    window.switch_the_grid_on();
    window.wait_to_show("draw.grid=true", beside_the_panel);
}

#[test]
fn a_light_is_picked_moved_undone_redone_saved_and_reopened() {
    const SIZE: UVec2 = UVec2::new(900, 500);
    const SAVED: &str = "Froxel: scene.toml";
    const EDITED: &str = "Froxel: scene.toml (edited)";
    let desktop = Desktop::start();
    let editing =
        SCENE.replace("panel = 'settings'", "panel = 'edit'").replace("[1, 1, 0]", "[0, 1.5, 3] # on the view's axis");
    desktop.folder.write("scene.toml", &editing);
    let mut window = desktop.open(SIZE, 1);
    let before = window.wait_to_show("", 350..420);

    let light = desktop.saved_scene().lights[0].position;
    let destination = light + 0.775 * Vec3::X;
    desktop.click_at(window.pixel_of(light));
    window.wait_for_gizmo_at(window.pixel_of(light));
    desktop.xdotool("mousedown 1");
    desktop.point_at(window.pixel_of(destination));
    window.wait_for_gizmo_at(window.pixel_of(destination));
    desktop.xdotool("mouseup 1");
    window.wait_for_title(EDITED);
    for (keys, title) in [("z", SAVED), ("shift+z", EDITED), ("s", SAVED)] {
        desktop.press_with_ctrl(keys);
        window.wait_for_title(title);
    }
    let position = desktop.saved_scene().lights[0].position;
    assert!(position.abs_diff_eq(destination, 0.01), "{position}");
    let saved = std::fs::read_to_string(desktop.folder.path().join("scene.toml")).unwrap();
    assert_eq!(saved, editing.replace("[0, 1.5, 3]", &format!("[{}, 1.5, 3]", position.x)) + "\n");
    desktop.press_with_ctrl("q");
    assert_eq!(window.wait_for_exit_code(), Some(0));

    let mut window = desktop.open(SIZE, 1);
    window.wait_to_show("", 350..420);
    desktop.xdotool("key h");
    let after = window.wait_to_show("", 0..SIZE.x);
    assert!(capture::compare(&before, &after, 8.0).unwrap().pixels_over > 5000);

    let post = include_str!("../../shaders/post.wgsl");
    desktop.folder.write("post.wgsl", post.replace("saturate(color)", "vec3f(0.0, 1.0, 0.0)"));
    wait_until("the edited shader", || window.picture().pixel(SIZE - 1) == [0, 255, 0, 255]);

    desktop.point_at(window.pixel_of(Vec3::new(0.0, 0.0, 2.0)));
    desktop.xdotool("key l");
    window.wait_for_title(EDITED);
    let interrupt = format!("kill -INT {}", window.program.0.id());
    assert!(Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
    assert_eq!(window.wait_for_exit_code(), Some(130));
    let rescued = froxel::import::load(&desktop.folder.path().join("state/scene-unsaved-1.toml"), Default::default());
    assert_eq!(rescued.unwrap().scene.lights.len(), 2);
}

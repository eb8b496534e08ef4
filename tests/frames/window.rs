//! The real window, on an X server of the test's own.

use crate::support::*;
use froxel::capture;
use froxel::glam::UVec2;
use froxel::scene::{Image, Scene};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(60);
const PAUSE: Duration = Duration::from_millis(150);
const SCREEN: UVec2 = UVec2::new(1200, 700);
/// In points: the search field of the settings, and the box of the first toggle that it finds.
const SEARCH_FIELD: UVec2 = UVec2::new(150, 134);
const FIRST_TOGGLE: UVec2 = UVec2::new(134, 183);
/// The slices are fixed, because automatic ones depend on earlier frames and `draw.grid` would show that.
const SCENE: &str = "version = 1\ncamera = { position = [0, 3, 6], look_at = [0, 0, 0] }\nenvironment.color = [0.1, 0.2, 0.5]
    settings = { pause = true, render_scale = 1, clusters = { first_slice = 2, far = 20 } }\n[[object]]\nshape = 'plane'\nscale = 8\n[[light]]\nposition = [1, 1, 0]\nintensity = 4\nrange = 4";

/// Ends with the test, however that ends.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

struct Desktop {
    display: String,
    folder: Folder,
    _server: Process,
}

#[track_caller]
fn wait_for<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(PAUSE);
    }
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

    fn open(&self, size: &str, scale_factor: &str) -> (Process, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_froxel"));
        command.env("FROXEL_SHADERS", self.folder.path());
        command.arg("scene.toml").args(["--size", size]).current_dir(self.folder.path());
        command.env("DISPLAY", &self.display).env("WINIT_X11_SCALE_FACTOR", scale_factor).env_remove("WAYLAND_DISPLAY");
        let program = Process(command.spawn().unwrap());
        (
            program,
            wait_for("the window", || {
                self.xdotool("search --onlyvisible --name Froxel").lines().next().map(String::from)
            }),
        )
    }

    fn xdotool(&self, arguments: &str) -> String {
        let output = Command::new("xdotool").args(arguments.split(' ')).env("DISPLAY", &self.display).output();
        String::from_utf8(output.expect("this test needs xdotool; scripts/test installs it").stdout).unwrap()
    }

    fn saved_scene(&self) -> Scene {
        froxel::import::load(&self.folder.path().join("scene.toml"), Default::default()).unwrap().scene
    }

    fn switch_the_grid_on(&self, window: &str, scale_factor: u32) {
        let click = |place: UVec2| {
            format!("mousemove {} {} sleep 0.7 click 1 sleep 0.7", scale_factor * place.x, scale_factor * place.y)
        };
        self.xdotool(&format!("windowfocus {window} {} type draw.grid", click(SEARCH_FIELD)));
        self.xdotool(&format!("sleep 1.5 {} mousemove 1150 650", click(FIRST_TOGGLE)));
    }

    #[track_caller]
    fn wait_for_title(&self, window: &str, title: &str) {
        wait_for(title, || (self.xdotool(&format!("getwindowname {window}")).trim() == title).then_some(()));
    }

    /// The top left of the screen. The server's file ends with its pixels, as BGRX.
    fn screen(&self, size: UVec2) -> Image {
        let file = std::fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        let pixels = file[file.len() - 4 * SCREEN.element_product() as usize..].as_chunks::<4>().0;
        image_of(size.x, size.y, |x, y| {
            let [blue, green, red, _] = pixels[(y * SCREEN.x + x) as usize];
            [red, green, blue, 255]
        })
    }

    /// Waits until those columns of the screen show what the library renders, and returns its whole picture.
    #[track_caller]
    fn wait_to_show(&self, size: UVec2, assignments: &str, columns: std::ops::Range<u32>) -> Image {
        let expected = picture_with(&mut renderer_of(self.saved_scene()), size, assignments);
        let strip = |image: &Image| {
            image_of(columns.len() as u32, size.y, |x, y| image.pixel(UVec2::new(columns.start + x, y)))
        };
        let deadline = Instant::now() + PATIENCE;
        let is_shown =
            || capture::compare(&strip(&expected), &strip(&self.screen(size)), 1.0).unwrap().pixels_over == 0;
        while !is_shown() && Instant::now() < deadline {
            std::thread::sleep(PAUSE);
        }
        assert_same(&format!("window {size} {assignments}"), &strip(&expected), &strip(&self.screen(size)));
        expected
    }
}

#[test]
fn the_window_shows_the_captured_picture_resizes_and_obeys_a_click() {
    let desktop = Desktop::start();
    let (mut program, window) = desktop.open("640x400", "1");
    desktop.wait_to_show(UVec2::new(640, 400), "", 350..395);

    let size = UVec2::new(803, 451);
    desktop.xdotool(&format!("windowsize {window} 1 1 sleep 0.5 windowunmap {window} sleep 0.5 windowmap {window} windowsize {window} 803 451"));
    let plain = desktop.wait_to_show(size, "", 350..560);

    desktop.switch_the_grid_on(&window, 1);
    let with_grid = desktop.wait_to_show(size, "draw.grid=true", 350..560);
    assert!(capture::compare(&plain, &with_grid, 20.0).unwrap().pixels_over > 5000);

    desktop.xdotool("key h mousemove 1000 600");
    desktop.wait_to_show(size, "draw.grid=true", 0..size.x);
    desktop.xdotool("key p");
    assert_same(
        "screenshot",
        &with_grid,
        &wait_for("a screenshot", || capture::load_image(&desktop.folder.path().join("froxel-001.png")).ok()),
    );

    desktop.xdotool("mousemove 400 300 sleep 0.3 mousedown 1 sleep 0.3 mousemove 440 300 sleep 0.3 mousemove 500 310 sleep 0.3 mouseup 1");
    wait_for("the camera to turn", || {
        (capture::compare(&with_grid, &desktop.screen(size), 20.0)?.pixels_over > 50_000).then_some(())
    });

    // Paused and left alone, it must stop drawing. A process that draws is always running; one that waits is not.
    let ticks = |program: &Process| {
        let status = std::fs::read_to_string(format!("/proc/{}/stat", program.0.id())).unwrap();
        status.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum::<u64>()
    };
    wait_for("the window to go idle", || {
        let before = ticks(&program);
        std::thread::sleep(Duration::from_secs(1));
        (ticks(&program) == before).then_some(())
    });

    desktop.xdotool("keydown ctrl sleep 0.3 key q sleep 0.3 keyup ctrl");
    assert!(wait_for("the program to quit", || program.0.try_wait().unwrap()).success());
}

#[test]
fn on_a_dense_display_the_overlay_scales_and_the_picture_keeps_its_pixels() {
    let (desktop, size) = (Desktop::start(), UVec2::new(900, 500));
    let (_program, window) = desktop.open("900x500", "2");
    desktop.wait_to_show(size, "", 700..900);
    desktop.switch_the_grid_on(&window, 2);
    desktop.wait_to_show(size, "draw.grid=true", 700..900);
}

#[test]
fn a_light_is_picked_moved_undone_redone_saved_and_reopened() {
    let (desktop, size, middle) = (Desktop::start(), UVec2::new(900, 500), 350..650);
    let editing = SCENE
        .replace("pause = true", "pause = true, panel = 'edit'")
        .replace("[1, 1, 0]", "[0, 1.5, 3] # on the view's axis");
    desktop.folder.write("scene.toml", &editing);
    let (mut program, window) = desktop.open("900x500", "1");
    let before = desktop.wait_to_show(size, "", 350..420);

    desktop.xdotool(&format!("windowfocus {window} mousemove 450 250 sleep 0.7 click 1 sleep 1.5"));
    desktop.xdotool("mousedown 1 sleep 0.7 mousemove 480 250 sleep 0.7 mousemove 550 250 sleep 0.7 mouseup 1");
    for (keys, title) in
        [("sleep 0", " (edited)"), ("key ctrl+z", ""), ("key ctrl+shift+z", " (edited)"), ("key ctrl+s", "")]
    {
        desktop.xdotool(&format!("sleep 0.7 {keys}"));
        desktop.wait_for_title(&window, &format!("Froxel: scene.toml{title}"));
    }
    // A hundred of 500 pixels, in a view 60 degrees high, at a depth of 3.35 m.
    let position = desktop.saved_scene().lights[0].position;
    assert!(position.abs_diff_eq(froxel::glam::Vec3::new(0.775, 1.5, 3.0), 0.01), "{position}");
    let saved = std::fs::read_to_string(desktop.folder.path().join("scene.toml")).unwrap();
    assert_eq!(saved, editing.replace("[0, 1.5, 3]", &format!("[{}, 1.5, 3]", position.x)) + "\n");
    desktop.xdotool("key ctrl+q");
    assert!(wait_for("the program to quit", || program.0.try_wait().unwrap()).success());

    let (mut program, window) = desktop.open("900x500", "1");
    desktop.xdotool(&format!("windowfocus {window} sleep 1 key h"));
    let after = desktop.wait_to_show(size, "", middle);
    assert!(capture::compare(&before, &after, 8.0).unwrap().pixels_over > 5000);

    let post = include_str!("../../shaders/post.wgsl");
    desktop.folder.write("post.wgsl", post.replace("saturate(color)", "vec3f(0.0, 1.0, 0.0)"));
    wait_for("the edited shader", || (desktop.screen(size).pixel(size - 1) == [0, 255, 0, 255]).then_some(()));

    desktop.xdotool("mousemove 450 400 sleep 0.5 key l");
    desktop.wait_for_title(&window, "Froxel: scene.toml (edited)");
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", program.0.id())]).status().unwrap().success());
    assert_eq!(wait_for("the program to stop", || program.0.try_wait().unwrap()).code(), Some(130));
    let rescued = froxel::import::load(&desktop.folder.path().join("scene-unsaved-1.toml"), Default::default());
    assert_eq!(rescued.unwrap().scene.lights.len(), 2);
}

//! Drives the overlay as a person would, through `egui_kittest`, over a real renderer.

mod adapters;
mod browsing;
mod costs;
mod dressing;
mod editing;
mod files;
mod first_minute;
mod late;
mod panels;
mod requests;
mod selftest;
mod teaching;

use super::screen::Screen;
use super::{Overlay, widgets};
use crate::capture::{self, Offscreen};
use crate::gpu::Gpu;
use crate::scene::Image;
use crate::workbench::{Departure, Message, OpenRequest, Request, Severity, Workbench};
use egui::accesskit::Role;
use egui::{Key, Modifiers, Pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use glam::{UVec2, Vec3};
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const SCREEN: egui::Vec2 = egui::vec2(1280.0, 720.0);
/// The same shape, and quick to draw.
const PICTURE: UVec2 = UVec2::new(256, 144);
const LAMP: Vec3 = Vec3::new(0.5, 1.0, 1.0);
const YARD: &str = "# A yard, for tests.
version = 1
camera = { position = [0, 4, 8], look_at = [0, 0, 0] }

[settings]
pause = true   # keeps it still

[[object]]   # the ground
name = 'ground'
shape = 'plane'
scale = 16

[[object]]
name = 'crate'
shape = 'box'
position = [-1.5, 0.5, 0]
material = { base_color = [0.8, 0.3, 0.1] }

# The main lamp.
[[light]]
name = 'lamp'
position = [0.5, 1, 1]   # over the path
intensity = 6
range = 5
shadow = true
";

/// One workbench serves all tests in turn, because compiling pipelines is most of a small frame's cost.
static BENCH: LazyLock<Mutex<Workbench>> = LazyLock::new(new_bench);
/// Another for the tests in which it makes a window's choices.
static WINDOW_BENCH: LazyLock<Mutex<Workbench>> = LazyLock::new(new_bench);

fn new_bench() -> Mutex<Workbench> {
    let opened = OpenRequest { name: "hotspot".into(), ..Default::default() }.open(&|_, _, _| ()).unwrap();
    Mutex::new(Workbench::new(&Gpu::new(None).unwrap(), opened, None).unwrap())
}

struct App {
    harness: Harness<'static, (Overlay, MutexGuard<'static, Workbench>)>,
    target: Offscreen,
    folder: tempfile::TempDir,
    messages: Vec<Message>,
}

impl App {
    /// On a scene file with this text, whose path is `self.path("scene.toml")`.
    fn new(text: &str) -> Self {
        Self::on(BENCH.lock().unwrap_or_else(PoisonError::into_inner), text)
    }

    /// As in a window on this kind of adapter.
    fn in_window(kind: wgpu::DeviceType, text: &str) -> Self {
        let mut bench = WINDOW_BENCH.lock().unwrap_or_else(PoisonError::into_inner);
        bench.pretend_adapter(kind);
        Self::on(bench, text)
    }

    fn on(mut bench: MutexGuard<'static, Workbench>, text: &str) -> Self {
        // Nothing is left over from the test before.
        bench.wants_to_quit = false;
        bench.take_replies();
        bench.tools.second_changes.clear();
        let target = Offscreen::new(bench.renderer.gpu(), PICTURE).unwrap();
        let builder = Harness::builder().with_size(SCREEN).with_step_dt(0.05).with_context_setup(widgets::set_style);
        let show = |ui: &mut egui::Ui, (overlay, bench): &mut (Overlay, MutexGuard<Workbench>)| overlay.show(ui, bench);
        let harness = builder.build_ui_state(show, (Overlay::default(), bench));
        let mut app = Self { harness, target, folder: tempfile::tempdir().unwrap(), messages: Vec::new() };
        let path = app.write("scene.toml", text);
        app.open(path);
        app.bench().change_settings(|settings| settings.panel = crate::scene::Panel::Settings);
        app.click("Details");
        app
    }

    fn bench(&mut self) -> &mut Workbench {
        &mut self.harness.state_mut().1
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        std::fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// One frame as the window runs it, without the work between frames.
    fn frame(&mut self) {
        self.harness.step();
        let (overlay, bench) = self.harness.state_mut();
        bench.steer(&overlay.gestures, 0.05);
        bench.render(self.target.texture()).unwrap();
        self.messages.extend(overlay.take_messages());
    }

    /// Enough frames, with the work between them, for the panels to show what the picture found.
    fn frames(&mut self) {
        for _ in 0..3 {
            self.frame();
            let bench = self.bench();
            bench.renderer.gpu().wait().unwrap();
            bench.record_frame(16.0);
            bench.poll();
        }
        self.harness.step();
    }

    #[track_caller]
    fn wait_for(&mut self, what: &str, mut is_done: impl FnMut(&mut Self) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(120);
        while !is_done(self) {
            assert!(Instant::now() < deadline, "gave up waiting for {what}; {:?}", self.messages);
            std::thread::sleep(Duration::from_millis(20));
            if self.bench().poll() && self.bench().progress().is_none() {
                self.frames();
            }
        }
    }

    fn finish_loading(&mut self) {
        self.wait_for("the scene to load", |app| app.bench().progress().is_none());
        self.frames();
    }

    #[track_caller]
    fn open(&mut self, name: PathBuf) {
        let count = self.bench().scene_count;
        self.bench().request(Request::DepartWithoutSaving(Departure::Open(name)));
        self.bench().poll();
        self.finish_loading();
        let opened = self.bench().scene_count - count;
        assert_eq!(opened, 1, "{:?}", self.messages);
    }

    #[track_caller]
    fn click(&mut self, label: &str) {
        self.harness.get_by_label(label).click_accesskit();
        self.frames();
    }

    /// Picks a word from the list that has this name.
    #[track_caller]
    fn choose(&mut self, list: &str, word: &str) {
        self.click(list);
        self.harness.get_by_role_and_label(Role::Button, word).click();
        self.frames();
    }

    /// Replaces the text of a field or a number.
    #[track_caller]
    fn enter(&mut self, label: &str, text: &str) {
        self.harness.get_all_by_label(label).last().unwrap().focus();
        self.harness.run_steps(2);
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.harness.event(egui::Event::Text(text.into()));
        self.harness.step();
        self.press(Modifiers::NONE, Key::Enter);
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.frames();
    }

    fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    /// For text that is painted, and so is no widget.
    fn paints(&self, text: &str) -> bool {
        let is_it = |shape: &egui::Shape| matches!(shape, egui::Shape::Text(painted) if painted.galley.text() == text);
        self.harness.output().shapes.iter().any(|clipped| is_it(&clipped.shape))
    }

    fn place_of(&mut self, point: Vec3) -> Pos2 {
        let area = egui::Rect::from_min_size(Pos2::ZERO, SCREEN);
        Screen { view: self.bench().renderer.view(PICTURE), area }.place_of(point).unwrap()
    }

    /// With both places the same, a click.
    fn drag(&mut self, from: Pos2, to: Pos2) {
        self.hold(from);
        self.harness.hover_at(from.lerp(to, 0.5));
        self.let_go(to);
    }

    fn hold(&mut self, place: Pos2) {
        self.harness.hover_at(place);
        self.harness.event(primary_button(place, true));
    }

    fn let_go(&mut self, place: Pos2) {
        self.harness.hover_at(place);
        self.harness.event(primary_button(place, false));
        self.frames();
    }

    fn throw_a_light(&mut self) {
        self.press(Modifiers::NONE, Key::L);
        assert!(self.bench().editor.has_unsaved_changes());
    }

    fn click_on(&mut self, point: Vec3) {
        let place = self.place_of(point);
        self.drag(place, place);
    }

    /// Settled, and with nothing outlined.
    fn picture(&mut self) -> Image {
        self.bench().renderer.debug_draw_mut().set_highlights(Vec::new());
        capture::frame(&mut self.bench().renderer, PICTURE).unwrap()
    }

    /// Opens a file, and asserts that it shows what was on screen.
    #[track_caller]
    fn assert_reopens(&mut self, name: &str) {
        let before = self.picture();
        self.open(self.path(name));
        assert_eq!(self.bench().record().warnings, [""; 0]);
        assert_eq!(differing_pixels(&before, &self.picture()), 0, "{}", self.read(name));
    }
}

fn primary_button(pos: Pos2, pressed: bool) -> egui::Event {
    egui::Event::PointerButton { pos, button: egui::PointerButton::Primary, pressed, modifiers: Modifiers::NONE }
}

fn differing_pixels(a: &Image, b: &Image) -> usize {
    capture::compare(a, b, 1.0).unwrap().pixels_over
}

//! The window's frames compile nothing, whatever is opened or changed.

use super::{Departure, OpenRequest, Request, Severity, Workbench};
use crate::capture::Offscreen;
use crate::gpu::Gpu;
use crate::scene::{CompareMode, Image, Value};
use glam::UVec2;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const SIZE: UVec2 = UVec2::new(64, 48);
const LIT_FLOOR: &str = "version = 1
camera = { position = [0, 3, 6], look_at = [0, 0, 0] }
settings = { bloom = false }
object = [{ shape = 'plane', scale = 8 }]
light = [{ position = [0, 1, 0], intensity = 4, range = 4 }]";
/// Its glass needs a pipeline that the floor does not.
const GLASS_BALL: &str = "version = 1
settings = { bloom = false }
object = [{ shape = 'sphere', material = { alpha = 0.5, emissive = [1, 0, 0] } }]";

struct Window {
    bench: Workbench,
    target: Offscreen,
    folder: tempfile::TempDir,
}

impl Window {
    /// On [`LIT_FLOOR`], before its first frame.
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let name = folder.path().join("floor.toml");
        std::fs::write(&name, LIT_FLOOR).unwrap();
        let opened = OpenRequest { name, ..Default::default() }.open(&|_, _, _| ()).unwrap();
        let gpu = Gpu::new(None).unwrap();
        let bench = Workbench::new(&gpu, opened, Some(SIZE)).unwrap();
        Self { bench, target: Offscreen::new(&gpu, SIZE).unwrap(), folder }
    }

    fn frame(&mut self) -> Image {
        self.bench.render(self.target.texture()).unwrap();
        assert_eq!(self.bench.renderer.stats().pipelines_compiled, 0);
        self.target.read().unwrap()
    }

    fn is_compiling(&self) -> bool {
        self.bench.progress().is_some_and(|progress| progress.text.starts_with("Compiling pipelines"))
    }

    #[track_caller]
    fn poll_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(120);
        while !is_done(self) {
            let messages = self.bench.take_messages();
            assert!(messages.iter().all(|message| message.severity == Severity::Note), "{messages:?}");
            assert!(Instant::now() < deadline, "gave up waiting");
            std::thread::sleep(Duration::from_millis(2));
            self.bench.poll();
        }
    }

    /// The first frame for which nothing is loading or compiling.
    fn finished_frame(&mut self) -> Image {
        self.frame();
        self.poll_until(|window| window.bench.progress().is_none());
        let picture = self.frame();
        assert!(self.bench.progress().is_none());
        picture
    }

    /// Returns once the ball has been read, and waits for its pipelines.
    fn start_opening_the_ball(&mut self) {
        let path: PathBuf = self.folder.path().join("ball.toml");
        std::fs::write(&path, GLASS_BALL).unwrap();
        self.bench.request(Request::Depart(Departure::Open(path)));
        self.poll_until(Self::is_compiling);
    }
}

#[test]
fn the_picture_and_the_clock_wait_for_the_pipelines_of_the_first_scene_and_of_a_new_setting() {
    let mut window = Window::new();
    assert!(window.frame().pixels().iter().all(|&pixel| pixel == [0, 0, 0, 255]));
    window.bench.advance(1.0);
    assert!(window.is_compiling() && window.bench.renderer.seconds() == 0.0);
    let clear_air = window.finished_frame();
    assert!(clear_air.pixel(SIZE / 2)[0] > 50);

    window.bench.change_settings(|settings| settings.fog_density = 0.3);
    assert!(window.frame() == clear_air && window.is_compiling());
    assert!(window.finished_frame() != clear_air);

    // Neither a setting that was used before nor another render scale has to wait.
    window.bench.change_settings(|settings| settings.fog_density = 0.0);
    assert!(window.frame() == clear_air && !window.is_compiling());
    window.bench.change_settings(|settings| settings.render_scale = 0.5);
    assert!(window.frame() != clear_air && !window.is_compiling());

    window.bench.tools.second_changes = vec![("specular_aa".into(), Value::Switch(false))];
    window.bench.change_settings(|settings| settings.compare = CompareMode::Split);
    window.bench.poll();
    window.finished_frame();
    let second = window.bench.tools.second_side().unwrap().stats();
    assert_eq!((second.objects_drawn, second.pipelines_compiled), (1, 0));
}

#[test]
fn the_old_scene_stays_until_the_new_ones_pipelines_are_ready_and_cancelling_keeps_it() {
    let mut window = Window::new();
    let floor = window.finished_frame();
    window.start_opening_the_ball();
    assert!(window.frame() == floor && window.bench.scene_count == 1);
    window.bench.request(Request::CancelLoading);
    window.bench.poll();
    assert!(window.bench.progress().is_none());
    assert!(window.frame() == floor && window.bench.scene_count == 1);
}

#[test]
fn a_scene_whose_device_is_lost_while_it_compiles_opens_on_the_next_device() {
    let mut window = Window::new();
    window.frame();
    window.poll_until(|window| window.bench.progress().is_none());
    window.start_opening_the_ball();
    window.bench.renderer.gpu().device().destroy();

    let gpu = Gpu::new(None).unwrap();
    window.bench.move_to(&gpu).unwrap();
    window.target = Offscreen::new(&gpu, SIZE).unwrap();
    window.poll_until(|window| window.bench.scene_count == 2);
    let ball = window.frame();
    assert!(!window.is_compiling() && ball.pixel(SIZE / 2)[0] > 50);
}

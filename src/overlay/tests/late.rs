//! The window's loop on a GPU that runs some frames behind. Whatever is on screen when it idles must be final.

use super::*;
use crate::gpu::arrival::latency;
use crate::render::GpuStage;
use crate::scene::{Auto, Camera, Panel};
use crate::workbench::{Edit, FramePace, History, Sample};

const LATENCIES: [u64; 3] = [0, 2, 5];

impl App {
    /// One refresh of the display, with or without a frame. Returns whether the window would draw in the next one.
    pub(super) fn refresh(&mut self, draws: bool, pace: FramePace) -> bool {
        let waits = latency::wait_count();
        let mut wants_frame = false;
        if draws {
            self.frame();
        }
        // This is not `Gpu::wait`, which would deliver the news that is being held back.
        self.bench().renderer.gpu().device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
        latency::let_a_frame_pass();
        if draws {
            self.bench().record_frame(16.0);
            self.bench().adjust_scale(pace);
            wants_frame = self.bench().is_changing();
            assert_eq!(latency::wait_count(), waits, "a frame must not wait for the GPU");
        }
        self.bench().poll() || wants_frame
    }

    /// Draws one frame, as input would cause, and then only those that the window asks for. Returns their count.
    #[track_caller]
    pub(super) fn run_until_idle(&mut self) -> u32 {
        let pace = FramePace { interval_ms: Some(16.0), cpu_ms: 1.0, refresh_ms: 16.0 };
        let deadline = Instant::now() + Duration::from_secs(120);
        let mut frames = 0;
        let mut draws = true;
        // The window polls often for as long as a result is on its way.
        while draws || self.bench().poll_interval() < Duration::from_millis(50) {
            frames += u32::from(draws);
            assert!(frames < 500 && Instant::now() < deadline, "the window never idles");
            if !draws {
                std::thread::sleep(Duration::from_millis(2));
            }
            draws = self.refresh(draws, pace);
        }
        frames
    }
}

#[test]
fn the_window_idles_only_at_the_right_exposure_after_any_change() {
    let dim_yard = YARD.replace("pause = true", "pause = true\nexposure = 'auto'\nbloom = false\nshadows = false");
    for frames_late in LATENCIES {
        let mut app = App::new(&dim_yard);
        app.picture();
        latency::set_frames_late(frames_late);
        let changes: [fn(&mut Workbench); 3] = [
            |bench| bench.look(Camera::looking(LAMP + Vec3::Z * 0.01, LAMP.with_y(0.0))),
            |bench| {
                let light = bench.renderer.scene().lights[0];
                bench.renderer.set_light(0, crate::scene::Light { intensity: 3.0, ..light }).unwrap();
            },
            |bench| {
                let ground = bench.renderer.scene().objects[0].material;
                bench.renderer.set_material(ground, crate::scene::Material::new(Vec3::splat(0.3), 0.0, 1.0)).unwrap();
            },
        ];
        for (index, change) in changes.into_iter().enumerate() {
            app.run_until_idle();
            let before = app.bench().renderer.stats().exposure_stops;
            change(app.bench());
            app.run_until_idle();
            let shown = app.bench().renderer.stats().exposure_stops;
            assert_eq!(app.run_until_idle(), 1, "input that changes nothing costs one frame");

            app.picture();
            let right = app.bench().renderer.stats().exposure_stops;
            assert!((right - before).abs() > 0.5, "change {index} needs no other exposure");
            assert!((shown - right).abs() < 0.15, "change {index}, {frames_late} frames late: {shown}, not {right}");
        }
        assert_eq!(app.bench().settings().exposure, Auto::Auto);
        latency::set_frames_late(0);
    }
}

#[test]
fn late_timestamps_reach_the_readout_of_an_idle_window() {
    for frames_late in LATENCIES {
        let mut app = App::new(YARD);
        let gpu = app.bench().renderer.gpu().clone();
        app.bench().move_to(&gpu).unwrap();
        app.bench().history = History::default();
        latency::set_frames_late(frames_late);
        assert!(app.run_until_idle() <= 3);
        let has_timestamps = gpu.device().features().contains(wgpu::Features::TIMESTAMP_QUERY);
        assert_eq!(app.harness.query_by_label("forward").is_some(), has_timestamps, "{frames_late} frames late");
        let forward_ms = app.bench().history.mean(|sample: &Sample| sample.gpu?.measured_ms(GpuStage::Forward));
        assert_eq!(forward_ms.is_some(), has_timestamps);
        latency::set_frames_late(0);
    }
}

#[test]
fn the_inspector_ends_on_the_last_pixel_asked_for_and_never_names_a_deleted_item() {
    for frames_late in LATENCIES {
        let mut app = App::new(YARD);
        latency::set_frames_late(frames_late);
        app.bench().change_settings(|settings| settings.panel = Panel::Pixel);
        let on_the_crate = app.place_of(Vec3::new(-1.5, 0.6, 0.5)).to_vec2() / SCREEN;
        // The answer about the ground is still on its way when the crate is asked about.
        app.frame();
        app.bench().change_settings(|settings| [settings.pixel_x, settings.pixel_y] = on_the_crate.into());
        app.run_until_idle();
        assert_eq!(app.bench().tools.inspection().unwrap().object, 1);
        assert!(app.shows("crate"));

        app.frame();
        let ground = crate::import::Address::Table { kind: crate::import::ItemKind::Object, index: 0 };
        app.bench().select(Some(ground));
        app.bench().edit(Edit::Delete);
        app.bench().poll();
        assert!(app.bench().tools.inspection().is_none(), "there is no object 1 now");
        app.run_until_idle();
        assert_eq!(app.bench().tools.inspection().unwrap().object, 0);
        latency::set_frames_late(0);
    }
}

#[test]
fn the_preview_of_an_idle_window_shows_the_last_change() {
    let mut app = App::new(&YARD.replace("pause = true", "pause = true\nshadow.atlas_size = 1024"));
    // Tall enough for the whole panel.
    app.harness.set_size(egui::vec2(1280.0, 2000.0));
    app.click("Timings");
    latency::set_frames_late(5);
    // A picture of the old shadows is on its way when the lamp moves.
    app.bench().tools.preview.hurry();
    app.frame();
    let light = app.bench().renderer.scene().lights[0];
    app.bench().renderer.set_light(0, crate::scene::Light { position: Vec3::new(-1.5, 2.0, 1.0), ..light }).unwrap();
    assert!(app.run_until_idle() > 1);

    app.bench().tools.preview.want(crate::render::tools::Preview::ShadowAtlas);
    app.bench().finish_read_backs().unwrap();
    assert!(app.bench().tools.preview.take_new().is_none(), "the panel had an old picture");
    latency::set_frames_late(0);
}

#[test]
fn the_tools_that_wait_get_the_same_results_from_a_late_gpu() {
    let mut app = App::new(&YARD.replace("pause = true", "pause = true\nexposure = 'auto'"));
    let picture = app.picture();
    let lights = app.bench().renderer.count_lights(PICTURE).unwrap();
    latency::set_frames_late(5);
    app.frame();
    assert_eq!(differing_pixels(&picture, &app.picture()), 0);
    assert_eq!(app.bench().renderer.count_lights(PICTURE).unwrap(), lights);

    app.bench().request(Request::CheckAgainstBruteForce);
    app.run_until_idle();
    assert_eq!(app.bench().tools.brute_force_check.as_ref().unwrap().difference.pixels_over, 0);

    // The times are those of the measured frame, and not of one before it that still had the timer.
    app.frame();
    app.bench().change_settings(|settings| settings.bloom = false);
    let target = app.target.clone();
    let mut measurement = capture::Measurement::default();
    measurement.render(&mut app.bench().renderer, &target, 0.0).unwrap();
    let has_timestamps = app.bench().renderer.gpu().device().features().contains(wgpu::Features::TIMESTAMP_QUERY);
    assert_eq!(measurement.gpu_time(GpuStage::Bloom).map(|time| time.median_ms), has_timestamps.then_some(0.0));
    latency::set_frames_late(0);
}

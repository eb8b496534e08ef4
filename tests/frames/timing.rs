//! The GPU's times, and the presets of `quality`, as a program sees them.

use crate::support::*;
use froxel::capture::{Measurement, Offscreen};
use froxel::render::GpuStage;
use froxel::scene::Quality;

#[test]
fn the_stages_of_a_frame_are_measured_and_fit_within_it() {
    let mut renderer = renderer_of(scene(&format!("{FROM_ABOVE}{FLOOR}[[light]]\nposition = [0, 1, 0]\nrange = 3")));
    let has_timestamps = renderer.gpu().device().features().contains(froxel::wgpu::Features::TIMESTAMP_QUERY);
    let target = Offscreen::new(renderer.gpu(), SQUARE).unwrap();
    for _frame in 0..3 {
        let mut one_frame = Measurement::default();
        one_frame.render(&mut renderer, &target, 0.0).unwrap();
        let stages: Vec<f64> =
            GpuStage::ALL.iter().filter_map(|&stage| Some(one_frame.gpu_time(stage)?.median_ms)).collect();
        assert_eq!(one_frame.gpu_time(GpuStage::Forward).is_some_and(|time| time.median_ms > 0.0), has_timestamps);
        assert!(stages.iter().sum::<f64>() <= one_frame.frame_time().unwrap().median_ms);
    }

    // After a wait, the times are those of the last frame.
    for bloom in [false, true] {
        let settings = with(renderer.settings(), &format!("bloom={bloom}"));
        renderer.set_settings(settings).unwrap();
        renderer.render(target.texture()).unwrap();
        renderer.gpu().wait().unwrap();
        assert_eq!(renderer.gpu_times().map(|times| times.ms(GpuStage::Bloom) > 0.0), has_timestamps.then_some(bloom));
    }
}

#[test]
fn a_preset_reaches_the_renderer_from_a_file_or_a_field() {
    let mut renderer = renderer_of(scene("[settings]\nmsaa = 1\nquality = 'high'"));
    let mut settings = renderer.settings();
    assert_eq!((settings.msaa, settings.anisotropy), (1, 16));
    settings.quality = Quality::Medium;
    renderer.set_settings(settings).unwrap();
    assert_eq!((renderer.settings().msaa, renderer.settings().anisotropy), (1, 4));
}

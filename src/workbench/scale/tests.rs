//! Simulated machines, whose frames cost what the test says.

use super::controller::{FrameCost, GpuCost, ScaleController};
use super::dynamic::DynamicScale;
use crate::scene::random::Random;
use std::collections::VecDeque;

#[derive(Clone, Copy, Debug)]
struct Machine {
    hertz: f64,
    cpu_ms: f64,
    /// The GPU's time that the scale does not change, such as for shadows.
    fixed_ms: f64,
    /// The GPU's time for the pixels, at full scale.
    pixel_ms: f64,
    /// How many frames late the timestamps are. None if there are none.
    timestamps_late: Option<usize>,
    /// Whether a frame that misses a refresh holds up the next one, as it does where no frames are queued.
    waits_for_refresh: bool,
}

/// Every kind of display and timer, with pixels that cost this many refreshes.
fn machines(pixel_refreshes: f64) -> Vec<Machine> {
    let mut machines = Vec::new();
    for hertz in [60.0, 144.0] {
        for timestamps_late in [None, Some(0), Some(8)] {
            for waits_for_refresh in [false, true] {
                let period_ms = 1000.0 / hertz;
                machines.push(Machine {
                    hertz,
                    cpu_ms: 0.2 * period_ms,
                    fixed_ms: 0.1 * period_ms,
                    pixel_ms: pixel_refreshes * period_ms,
                    timestamps_late,
                    waits_for_refresh,
                });
            }
        }
    }
    machines
}

struct Simulation {
    controller: ScaleController,
    timed: VecDeque<GpuCost>,
    random: Random,
}

#[derive(Debug, Default)]
struct Outcome {
    frames: u32,
    late_frames: u32,
    changes: u32,
}

impl Simulation {
    fn new() -> Self {
        Self { controller: ScaleController::new(0.5, 1.0), timed: VecDeque::new(), random: Random::new(1, 0) }
    }

    fn run(&mut self, machine: Machine, seconds: f64) -> Outcome {
        let mut outcome = Outcome::default();
        let mut elapsed_ms = 0.0;
        while elapsed_ms < 1000.0 * seconds {
            let scale = self.controller.scale();
            let frame = self.frame(machine);
            elapsed_ms += frame.interval_ms;
            outcome.frames += 1;
            outcome.late_frames += u32::from(frame.interval_ms > 1.06 * frame.target_ms);
            outcome.changes += u32::from(self.controller.scale() != scale);
        }
        outcome
    }

    fn frame(&mut self, machine: Machine) -> FrameCost {
        let scale = self.controller.scale();
        let noise = f64::from(self.random.between(0.97, 1.03));
        let gpu_ms = noise * (machine.fixed_ms + machine.pixel_ms * f64::from(scale * scale));
        self.timed.push_front(GpuCost { ms: gpu_ms, scale });
        self.timed.truncate(16);

        let period_ms = 1000.0 / machine.hertz;
        let refreshes = (gpu_ms.max(machine.cpu_ms) / period_ms).max(1.0);
        let frame = FrameCost {
            interval_ms: period_ms * if machine.waits_for_refresh { refreshes.ceil() } else { refreshes },
            cpu_ms: machine.cpu_ms,
            gpu: machine.timestamps_late.and_then(|frames| self.timed.get(frames).copied()),
            target_ms: period_ms,
        };
        self.controller.note_frame(frame);
        frame
    }
}

#[test]
fn a_machine_that_keeps_up_stays_at_full_scale() {
    for machine in machines(0.85) {
        assert_eq!(Simulation::new().run(machine, 60.0).changes, 0, "{machine:?}");
    }
}

#[test]
fn a_slow_gpu_gets_a_scale_that_holds_the_rate_and_then_keeps_it() {
    for pixel_refreshes in [1.1, 1.5, 2.0, 3.0] {
        for machine in machines(pixel_refreshes) {
            let mut simulation = Simulation::new();
            simulation.run(machine, 1.5);
            assert!(simulation.controller.scale() < 1.0, "{machine:?}");
            simulation.run(machine, 40.0);

            let outcome = simulation.run(machine, 150.0);
            // Without timestamps, it tries a step up and takes it back about once a minute.
            let max_changes = if machine.timestamps_late.is_some() { 0 } else { 4 };
            assert!(outcome.changes <= max_changes, "{machine:?}: {outcome:?}");
            assert!(outcome.late_frames * 50 < outcome.frames, "{machine:?}: {outcome:?}");
            let best_scale = (0.9 / pixel_refreshes).sqrt() as f32;
            assert!(simulation.controller.scale() > best_scale - 0.13, "{machine:?}: {:?}", simulation.controller);
        }
    }
}

#[test]
fn the_scale_comes_back_when_there_is_room() {
    for machine in machines(3.0) {
        let mut simulation = Simulation::new();
        simulation.run(machine, 5.0);
        assert!(simulation.controller.scale() < 0.6, "{machine:?}");
        let seconds = if machine.timestamps_late.is_some() { 3.0 } else { 20.0 };
        simulation.run(Machine { pixel_ms: machine.pixel_ms / 6.0, ..machine }, seconds);
        assert_eq!(simulation.controller.scale(), 1.0, "{machine:?}");
    }
}

#[test]
fn a_slow_cpu_does_not_lower_the_scale() {
    for pixel_refreshes in [0.5, 1.2] {
        for machine in machines(pixel_refreshes) {
            let machine = Machine { cpu_ms: 1.4 * 1000.0 / machine.hertz, ..machine };
            let machine = Machine { waits_for_refresh: machine.waits_for_refresh && pixel_refreshes < 1.0, ..machine };
            assert_eq!(Simulation::new().run(machine, 30.0).changes, 0, "{machine:?}");
        }
    }
}

#[test]
fn hitches_do_not_lower_the_scale() {
    for machine in machines(0.7) {
        let mut simulation = Simulation::new();
        for _hitch in 0..20 {
            simulation.frame(Machine { fixed_ms: 300.0, ..machine });
            assert_eq!(simulation.run(machine, 0.7).changes, 0, "{machine:?}");
            // As when some pipelines are compiled.
            for _frame in 0..4 {
                simulation.frame(Machine { cpu_ms: 150.0, ..machine });
            }
            assert_eq!(simulation.run(machine, 0.7).changes, 0, "{machine:?}");
        }
        assert_eq!(simulation.controller.scale(), 1.0, "{machine:?}");
    }
}

#[test]
fn a_lower_scale_that_does_not_help_is_taken_back() {
    for machine in machines(0.1) {
        let machine = Machine { fixed_ms: 2.5 * 1000.0 / machine.hertz, ..machine };
        let mut simulation = Simulation::new();
        assert!(simulation.run(machine, 10.0).changes > 0, "{machine:?}");
        assert_eq!(simulation.run(machine, 120.0).changes, 0, "{machine:?}");
        assert_eq!(simulation.controller.scale(), 1.0, "{machine:?}");
    }
}

#[test]
fn a_gpu_that_is_too_slow_at_any_scale_stays_at_the_lowest() {
    for machine in machines(20.0) {
        let mut simulation = Simulation::new();
        assert_eq!(simulation.run(machine, 60.0).changes, 1, "{machine:?}");
        assert_eq!(simulation.controller.scale(), 0.5);
    }
}

/// Draws frames of an unchanged picture for as long as they are wanted, and returns their scales.
fn scales_until_idle(dynamic: &mut DynamicScale, full_frame_ms: f64) -> Vec<f32> {
    let mut scales = Vec::new();
    while dynamic.wants_frame() {
        scales.push(draw(dynamic, false, full_frame_ms));
        assert!(scales.len() < 100);
    }
    scales
}

fn draw(dynamic: &mut DynamicScale, has_changed: bool, full_frame_ms: f64) -> f32 {
    let scale = dynamic.scale();
    let interval_ms = full_frame_ms * f64::from(scale * scale);
    dynamic.note_frame(scale, has_changed, Some(FrameCost { interval_ms, cpu_ms: 0.0, gpu: None, target_ms: 200.0 }));
    scale
}

#[test]
fn a_still_picture_gets_full_scale_and_keeps_it_until_it_moves() {
    let mut dynamic = DynamicScale::new(0.25, 0.5);
    assert_eq!(draw(&mut dynamic, true, 80.0), 0.5);
    assert_eq!(scales_until_idle(&mut dynamic, 80.0), [vec![0.5; 13], vec![1.0]].concat());

    // A click on a setting.
    dynamic.note_input();
    assert_eq!(draw(&mut dynamic, true, 80.0), 1.0);
    assert_eq!(scales_until_idle(&mut dynamic, 80.0), [1.0]);

    assert_eq!([(); 3].map(|()| draw(&mut dynamic, true, 80.0)), [1.0, 1.0, 0.5]);
}

#[test]
fn where_a_full_frame_is_very_slow_any_input_lowers_the_scale_at_once() {
    let mut dynamic = DynamicScale::new(0.25, 0.5);
    draw(&mut dynamic, true, 600.0);
    assert_eq!(scales_until_idle(&mut dynamic, 600.0), [0.5, 0.5, 1.0]);
    dynamic.note_input();
    assert_eq!(draw(&mut dynamic, false, 600.0), 0.5);
    assert_eq!(scales_until_idle(&mut dynamic, 600.0), [0.5, 1.0]);
}

#[test]
fn the_first_full_frame_is_not_judged_by_the_interval_of_the_small_one_before_it() {
    let mut dynamic = DynamicScale::new(0.25, 0.5);
    let small_frame = FrameCost { interval_ms: 55.0, cpu_ms: 0.0, gpu: None, target_ms: 200.0 };
    while dynamic.scale() < 1.0 {
        dynamic.note_frame(0.5, false, Some(small_frame));
    }
    dynamic.note_frame(1.0, false, Some(small_frame));
    dynamic.note_input();
    assert_eq!(dynamic.scale(), 0.5);
}

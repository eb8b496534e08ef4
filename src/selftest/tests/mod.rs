//! The self-test's own tests. `tests/frames/selftest.rs` runs the whole of it through the real program.

mod mutations;

use super::check::{Check, Limit, Unit, WorstError};
use super::rig::{NoFigure, Rig};
use super::{CHECKS, Runner, Status};
use crate::scene::Scene;
use glam::UVec2;

fn check_named(name: &str) -> &'static Check {
    CHECKS.iter().find(|check| check.name == name).unwrap_or_else(|| panic!("there is no check {name}"))
}

fn check_of(measure: fn(&mut Rig) -> Result<f64, NoFigure>) -> Check {
    Check { name: "trial", measures: "a figure", unit: Unit::Count, limit: Limit::AtMost(1.0), measure }
}

fn lose_the_device(rig: &mut Rig) -> Result<f64, NoFigure> {
    rig.gpu().device().destroy();
    rig.draw(Scene::default(), UVec2::ONE)?;
    Ok(0.0)
}

/// The check itself notices nothing.
fn misuse_the_device(rig: &mut Rig) -> Result<f64, NoFigure> {
    crate::gpu::buffer::create_buffer(rig.gpu(), "unusable", wgpu::BufferUsages::empty(), 16);
    Ok(0.0)
}

#[test]
fn a_lost_device_an_error_or_a_panic_fails_one_check_and_the_next_passes() {
    let (mut runner, mut report) = Runner::open(None).unwrap();
    for (check, reason) in [
        (check_of(lose_the_device), "the graphics device failed"),
        (check_of(misuse_the_device), "unusable"),
        (check_of(|_| panic!("on purpose")), "on purpose"),
    ] {
        let result = runner.run(&check);
        assert!(result.line().starts_with("FAILED") && result.line().contains(reason), "{}", result.line());
        assert_eq!(result.line().lines().count(), 1);
        report.results.push(result);
        report.results.push(runner.run(check_named("radiance.sun")));
    }
    assert!(report.summary().starts_with("3 passed, 3 failed, in "), "{}", report.summary());
    let json: serde_json::Value = serde_json::from_str(&report.json()).unwrap();
    assert_eq!(json["passed"], false);
    assert_eq!(json["results"][0]["status"], "failed");
    assert!(json["results"][0]["figure"].is_null() && json["results"][0]["reason"].is_string());
}

#[test]
fn a_figure_passes_up_to_its_limit_and_nan_never_does() {
    let (mut runner, mut report) = Runner::open(None).unwrap();
    assert_eq!(runner.run(&check_of(|_| Ok(1.0))).status(), Status::Passed);
    assert_eq!(runner.run(&check_of(|_| Ok(1.01))).status(), Status::Failed);
    let after_a_nan = |_: &mut Rig| {
        let mut worst = WorstError::default();
        worst.include(f32::NAN);
        worst.include(0.001);
        Ok(worst.percent())
    };
    assert_eq!(runner.run(&check_of(after_a_nan)).status(), Status::Failed);

    report.results.push(runner.run(&check_of(|_| Err(NoFigure::NotApplicable("it has no such thing")))));
    assert!(report.results[0].line().starts_with("n/a") && report.results[0].line().ends_with("no such thing"));
    assert!(report.summary().starts_with("0 passed, 0 failed, 1 not applicable"));
    assert!(report.json().contains("\"passed\": true"));
}

#[test]
fn timestamps_are_not_applicable_on_a_device_without_them() {
    let adapter = crate::gpu::Gpu::new(None).unwrap().adapter().clone();
    let required_limits = wgpu::Limits::default().or_worse_values_from(&adapter.limits());
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    let gpu = crate::gpu::Gpu::from_device(adapter, device, queue);
    let mut rig = Rig::new(&gpu, Default::default(), Default::default()).unwrap();
    assert!(matches!((check_named("timestamps").measure)(&mut rig), Err(NoFigure::NotApplicable(_))));
}

#[test]
fn each_check_has_its_own_name_and_a_row_in_the_manual() {
    let manual = include_str!("../../../docs/selftest.md");
    for (index, check) in CHECKS.iter().enumerate() {
        assert!(CHECKS[..index].iter().all(|earlier| earlier.name != check.name), "{}", check.name);
        assert!(manual.contains(&format!("`{}`", check.name)), "docs/selftest.md lacks {}", check.name);
    }
}

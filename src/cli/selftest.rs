//! `selftest`.

use super::args::SelftestOptions;
use super::console::print;
use super::failure::Failure;
use super::outputs::Outputs;
use crate::capture::write_whole;
use crate::selftest::{CHECKS, Check, Runner, Status};

pub fn run(options: &SelftestOptions) -> Result<(), Failure> {
    run_checks(&chosen_checks(options.only.as_deref())?, options, print)
}

fn run_checks(
    checks: &[Check],
    options: &SelftestOptions,
    print: fn(&str) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let mut outputs = Outputs::with_stdout();
    if let Some(path) = &options.report {
        outputs.add(path)?;
    }
    outputs.prepare(&[])?;

    let (mut runner, mut report) = Runner::open(options.adapter.as_deref())?;
    // The report is written even if the lines cannot be printed.
    let mut printed = print(&format!("{}\n\n", report.heading));
    for check in checks {
        let result = runner.run(check);
        printed = printed.and_then(|()| print(&format!("{}\n", result.line())));
        report.results.push(result);
    }
    printed = printed.and_then(|()| print(&format!("\n{}\n", report.summary())));
    if let Some(path) = &options.report {
        write_whole(path, report.json().as_bytes())?;
    }
    printed?;

    if report.count(Status::Failed) == 0 {
        return Ok(());
    }
    let remedy = match &options.report {
        Some(path) => format!("attach {} to a bug report", path.display()),
        None => "run it again with --report FILE.json, and attach that file to a bug report".into(),
    };
    Err(Failure::Differs(format!("the self-test failed on this adapter; {remedy}")))
}

fn chosen_checks(only: Option<&str>) -> Result<Vec<Check>, Failure> {
    let wanted = only.unwrap_or_default().to_lowercase();
    let chosen: Vec<_> = CHECKS.iter().copied().filter(|check| check.name.contains(&wanted)).collect();
    if chosen.is_empty() {
        let names: Vec<_> = CHECKS.iter().map(|check| check.name).collect();
        return Err(Failure::BadInput(format!("no check's name contains `{wanted}`; there are: {}", names.join(", "))));
    }
    Ok(chosen)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_check_fails_the_command_after_the_others_have_run_and_the_report_is_written() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("report.json");
        let options = SelftestOptions { report: Some(path.clone()), adapter: None, only: None };
        let far_off = Check { measure: |_| Ok(50.0), ..CHECKS[0] };
        let exact = Check { measure: |_| Ok(0.0), ..CHECKS[1] };
        assert!(matches!(run_checks(&[far_off, exact], &options, |_| Ok(())), Err(Failure::Differs(_))));

        let report: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        assert_eq!(report["passed"], false);
        assert_eq!(report["results"][0]["figure"], 50.0);
        assert_eq!(report["results"][1]["status"], "passed");
    }
}

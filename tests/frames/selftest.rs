//! `froxel selftest`, through the real program. `src/selftest/tests` shows that its checks can fail.

use crate::commands::Run;
use crate::support::Folder;

#[test]
fn every_check_passes_and_is_in_the_report() {
    let folder = Folder::new();
    let run = folder.run("selftest --report new/report.json");
    assert_eq!((run.status, run.stderr.as_str()), (0, ""), "{}", run.stdout);

    let report = folder.json("new/report.json");
    assert_eq!(report["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(report["system"]["os"], std::env::consts::OS);
    assert_eq!(report["passed"], true);
    assert!(run.stdout.contains(report["adapter"].as_str().unwrap()));
    assert!(report["driver"].is_string() && report["backend"].is_string());
    assert!(!report["features"].as_array().unwrap().is_empty());
    assert!(report["limits"]["max_texture_dimension_2d"].as_u64().unwrap() >= 2048);

    let results = report["results"].as_array().unwrap();
    let lines: Vec<_> = run.stdout.lines().filter(|line| line.starts_with("ok ") || line.starts_with("n/a ")).collect();
    assert!(results.len() >= 24 && lines.len() == results.len(), "{}", run.stdout);
    for (line, result) in lines.iter().zip(results) {
        assert!(line.contains(result["name"].as_str().unwrap()), "{line}");
        if result["status"] == "passed" {
            assert!(result["figure"].as_f64().unwrap() <= result["limit"]["max"].as_f64().unwrap(), "{line}");
        } else {
            assert_eq!(result["name"], "timestamps");
        }
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1, "it wrote something else too");
}

#[test]
fn only_picks_checks_by_name() {
    let folder = Folder::new();
    assert!(folder.succeed("selftest --only WGSL.cl").contains("\n1 passed, 0 failed, in "));
    let run = folder.run("selftest --only nothing");
    assert!(run.status == 2 && run.stderr.contains("radiance.point"), "{}", run.stderr);
}

#[test]
fn without_an_adapter_it_exits_with_3_and_leaves_an_earlier_report() {
    let folder = Folder::new();
    folder.write("report.json", "earlier");
    let unknown = folder.run("selftest --adapter no-such-card --report report.json");
    assert!(unknown.status == 3 && unknown.stderr.contains("no-such-card"), "{}", unknown.stderr);
    let none = Run::of(folder.command("selftest --report report.json").env("WGPU_BACKEND", "noop"));
    assert_eq!(none.status, 3, "{}", none.stderr);
    assert_eq!(folder.read("report.json"), b"earlier");
}

#[test]
fn a_report_that_cannot_be_written_is_refused_before_any_check() {
    let folder = Folder::new();
    let path = folder.write("kept.json", "earlier");
    let mut permissions = std::fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(&path, permissions).unwrap();
    for report in ["kept.json", "."] {
        let run = folder.run(&format!("selftest --report {report}"));
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{}", run.stderr);
    }
    assert_eq!(folder.read("kept.json"), b"earlier");
}

#[cfg(target_os = "linux")]
#[test]
fn the_report_is_not_the_printed_lines_and_outlives_them() {
    let folder = Folder::new();
    let lines = std::fs::File::create(folder.path().join("out.json")).unwrap();
    let run = Run::of(folder.command("selftest --report out.json").stdout(lines));
    assert!(run.status == 2 && run.stderr.contains("same file"), "{}", run.stderr);

    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let run = Run::of(folder.command("selftest --only wgsl.clusters --report out.json").stdout(full));
    assert!(run.status == 2 && folder.json("out.json")["passed"] == true, "{}", run.stderr);
}

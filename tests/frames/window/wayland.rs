//! The real window under a Weston of the test's own, judged by the requests that it sends.

use super::*;

/// The lines that libwayland logs until the window has presented this many frames.
fn requests_of_a_window(folder: &Folder, vsync: bool, frames: usize) -> Vec<String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_froxel"));
    command.args(["scene.toml", "--size", "200x16", "--set", &format!("vsync={vsync}")]).current_dir(folder.path());
    command.env("XDG_RUNTIME_DIR", folder.path()).env("WAYLAND_DISPLAY", "weston").env_remove("DISPLAY");
    command.env("FROXEL_CACHE", "off").env("FROXEL_STATE", "state");
    let log_path = folder.path().join("log");
    let _program =
        Process(command.env("WAYLAND_DEBUG", "1").stderr(std::fs::File::create(&log_path).unwrap()).spawn().unwrap());
    wait_for("the frames", || {
        let log = std::fs::read_to_string(&log_path).unwrap();
        (log.matches(".attach(").count() >= frames).then(|| log.lines().map(String::from).collect())
    })
}

#[test]
#[ignore = "needs Weston, and a Vulkan driver that has Wayland surfaces"]
fn on_wayland_the_window_has_a_name_and_waits_for_the_compositor_only_with_vsync() {
    let folder = Folder::new();
    folder.write("scene.toml", "version = 1\n[[light]]\norbit = { radius = 1, period = 2 }\n");
    let mut weston = Command::new("weston");
    weston.args(["--no-config", "--backend=headless-backend.so", "--socket=weston"]);
    let _server = Process(weston.env("XDG_RUNTIME_DIR", folder.path()).stderr(Stdio::null()).spawn().unwrap());
    wait_until("Weston", || folder.path().join("weston").exists());

    for vsync in [true, false] {
        let requests = requests_of_a_window(&folder, vsync, 100);
        let count = |text: &str| requests.iter().filter(|line| line.contains(text)).count();
        assert_eq!(count(".set_app_id(\"froxel\")"), 1);
        assert_eq!(count(".frame(new id wl_callback") > 10, vsync);
    }
}

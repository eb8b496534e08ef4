//! The `froxel` program.

fn main() -> std::process::ExitCode {
    // Mesa looks for a Wayland display whenever a driver loads. Without this variable, as on servers and in
    // containers, that prints two lines starting with "error:" on every successful run.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        #[expect(unsafe_code)]
        // SAFETY: no other thread exists yet, so nothing can be reading the environment.
        unsafe {
            std::env::set_var("XDG_RUNTIME_DIR", "/dev/null");
        }
    }
    froxel::cli::run()
}

//! The `froxel` program.

fn main() -> std::process::ExitCode {
    froxel::cli::run()
}

//! What a command tells its user: results, warnings and progress.

use super::args::Common;
use super::failure::Failure;
use crate::app;
use std::io::{self, Write};

/// The other commands take `--report`, as they take every common option, but have nothing to put in it.
pub fn warn_of_unused_report(common: &Common) -> Result<(), Failure> {
    warn(
        common,
        common
            .report
            .iter()
            .map(|_| "only `capture`, `bench`, `compare` and `selftest` write a --report".to_owned())
            .collect(),
    )
}

pub fn warn(common: &Common, warnings: Vec<String>) -> Result<(), Failure> {
    warnings.iter().for_each(|warning| app::warn(warning));
    match warnings.len() {
        count if count > 0 && common.strict => {
            Err(Failure::BadInput(format!("--strict is set, and there were warnings: {count}")))
        }
        _ => Ok(()),
    }
}

/// Unlike `print!`, it does not panic when the disk is full or the reader has gone.
pub fn print(text: &str) -> Result<(), Failure> {
    let write = || {
        let mut stdout = stdout()?;
        stdout.write_all(text.as_bytes())?;
        stdout.flush()
    };
    write().map_err(Failure::unwritten_stdout)
}

/// Rust's own handle reports success where the stream is not open for writing. A file does not.
#[cfg(unix)]
fn stdout() -> io::Result<std::fs::File> {
    use std::os::fd::AsFd;
    Ok(io::stdout().as_fd().try_clone_to_owned()?.into())
}

#[cfg(not(unix))]
fn stdout() -> io::Result<io::Stdout> {
    Ok(io::stdout())
}

/// Shows only on a terminal, and clears itself.
pub fn progress_bar(what: &'static str, length: u64) -> indicatif::ProgressBar {
    let style = indicatif::ProgressStyle::with_template("{msg} {bar:32} {pos}/{len}")
        .unwrap_or_else(|_| indicatif::ProgressStyle::default_bar());
    indicatif::ProgressBar::new(length)
        .with_style(style)
        .with_message(what)
        .with_finish(indicatif::ProgressFinish::AndClear)
}

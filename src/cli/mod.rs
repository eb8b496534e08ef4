//! The command line.

mod allocator;
mod args;
mod audit;
mod clusters;
mod compare;
mod console;
mod failure;
mod headless;
mod image_pairs;
mod info;
mod interrupt;
mod open;
mod outputs;
pub mod runtime_folder;
mod selftest;
mod sequence;
mod structures;

use crate::app::{self, Launch, WindowError};
use args::{Arguments, Command, Common};
use clap::Parser;
use console::{print, warn_of_unused_report};
use failure::Failure;
use std::io::IsTerminal;
use std::process::ExitCode;

/// Runs the program with the process's arguments.
pub fn run() -> ExitCode {
    let outcome = match Arguments::try_parse() {
        Ok(arguments) => run_command(arguments),
        Err(answer) => show_parser_answer(&answer),
    };
    runtime_folder::remove();
    let Err(failure) = outcome else { return ExitCode::SUCCESS };
    if !matches!(failure, Failure::Usage) {
        app::say(format_args!("{failure}"));
    }
    ExitCode::from(match failure {
        Failure::Differs(_) => 1,
        Failure::BadInput(_) | Failure::Usage => 2,
        Failure::Device(_) => 3,
        Failure::Interrupted => interrupt::EXIT_STATUS,
    })
}

/// Shows the help, the version, or what is wrong with the arguments.
fn show_parser_answer(answer: &clap::Error) -> Result<(), Failure> {
    if answer.use_stderr() {
        answer.print().ok();
        Err(Failure::Usage)
    } else if std::io::stdout().is_terminal() {
        // The parser prints in colour.
        answer.print().map_err(Failure::unwritten_stdout)
    } else {
        print(&answer.to_string())
    }
}

fn run_command(Arguments { command, common }: Arguments) -> Result<(), Failure> {
    silence_decoder_panics();
    if matches!(command, None | Some(Command::Capture { .. })) {
        allocator::save_memory_if_no_graphics_card();
    }
    if command.is_some() {
        interrupt::catch(false);
    }
    match command {
        None => window(&common),
        Some(Command::Capture { common, output, frames, overlay }) => {
            headless::capture(&common, &output, frames, overlay)
        }
        Some(Command::Bench { common, structures: true, .. }) => structures::run(&common),
        Some(Command::Bench { common, frames, .. }) => headless::bench(&common, frames),
        Some(Command::Clusters { common, output, frames }) => clusters::run(&common, &output, frames),
        Some(Command::Audit { common, fix }) => audit::run(&common, fix.as_deref()),
        Some(Command::Compare(options)) => compare::run(&options),
        Some(Command::Selftest(options)) => selftest::run(&options),
        Some(Command::Info { common, settings }) => info::run(&common, settings),
    }
}

/// A damaged file can make a decoder panic. The importer reports that as an error, so Rust's own text is only noise.
fn silence_decoder_panics() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !crate::import::is_catching_panics() {
            report(panic);
        }
    }));
}

fn window(common: &Common) -> Result<(), Failure> {
    warn_of_unused_report(common)?;
    let launch = Launch {
        opened: open::open(common)?,
        second_changes: common.versus.clone(),
        size: common.size,
        adapter: common.adapter.clone(),
    };
    let is_interrupted = interrupt::catch(true);
    app::run(launch, is_interrupted.clone()).map_err(|error| match error {
        WindowError::Render(error) => error.into(),
        WindowError::Display(_) => Failure::Device(error.to_string()),
    })?;
    if is_interrupted.load(std::sync::atomic::Ordering::Relaxed) { Err(Failure::Interrupted) } else { Ok(()) }
}

//! Standard output and standard error.

use std::io::{self, Write};

use tracing::Level;
use tracing::level_filters::LevelFilter;

use crate::job::{Failure, Status};

/// A reader that has closed the pipe has seen all it wants, so that is no failure.
pub(crate) fn print(text: &str) -> Result<(), Failure> {
    print_to(io::stdout().lock(), text)
}

/// Keeps the text's ANSI styles only on a terminal.
pub(crate) fn print_styled(text: &str) -> Result<(), Failure> {
    print_to(anstream::stdout().lock(), text)
}

fn print_to(mut stream: impl Write, text: &str) -> Result<(), Failure> {
    match stream
        .write_all(text.as_bytes())
        .and_then(|()| stream.flush())
    {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::fault(format!(
            "cannot write to standard output: {error}"
        ))),
        _ => Ok(()),
    }
}

/// A line on standard error.
pub(crate) fn note(line: &str) {
    let _ = anstream::stderr().write_all(format!("{line}\n").as_bytes());
}

pub(super) fn warn(warnings: &[String]) {
    for warning in warnings {
        note(&format!("warning: {warning}"));
    }
}

/// Prints a failure on standard error.
pub(super) fn complain(failure: impl Into<Failure>) -> Status {
    let failure = failure.into();
    note(failure.text());
    failure.status
}

/// Sends the engines' events to standard error, each with the time since the start.
pub(super) fn start_log(verbosity: u8) {
    let level = match verbosity {
        0 => return,
        1 => Level::INFO,
        2 => Level::DEBUG,
        _ => Level::TRACE,
    };
    let log = tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(io::stderr);
    let log = log
        .with_timer(tracing_subscriber::fmt::time::uptime())
        .with_target(false);
    // Otherwise a closed standard error would be reported on standard error, with a panic.
    log.log_internal_errors(false).init();
}

/// A progress bar would garble the log.
pub(super) fn is_logging() -> bool {
    LevelFilter::current() != LevelFilter::OFF
}

/// The exit codes that the manual lists.
pub(super) fn exit_code(status: Status) -> u8 {
    match status {
        Status::Success => 0,
        Status::Violated => 1,
        Status::BadInput => 2,
        Status::Unsettled => 3,
        Status::Fault => 4,
    }
}

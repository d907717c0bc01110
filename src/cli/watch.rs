//! `--watch`: doing the work again whenever its files change.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{output, signals};
use crate::api::{Algorithm, Error, Options};
use crate::job::{Failure, Status};
use crate::lang::Source;
use crate::smt::Stop;

/// Files are compared by content: that sees an editor's save by renaming, works on any file
/// system, and costs nothing at their size.
const POLL: Duration = Duration::from_millis(50);

pub(super) type Opened = Result<(Algorithm, Options), Error>;

const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

/// A change cancels the work under way. Ends at Ctrl-C, as the last attempt did.
pub(super) fn run(
    name: &str,
    attempt: impl Fn(Opened, &Stop) -> Status,
) -> Result<Status, Failure> {
    if !Path::new(name).is_file() {
        drop(Algorithm::open(name)?);
        return Err(Failure::usage(
            "`--watch` needs a file that can change; `heardof show NAME > my.ho` copies a bundled algorithm to one",
        ));
    }
    let interrupt = signals::stop();
    loop {
        let (target, files, seen) = load(name);
        if std::io::stdout().is_terminal() {
            output::print_styled(CLEAR_SCREEN)?;
        }
        let current = interrupt.child();
        let exit = std::thread::scope(|scope| {
            scope.spawn(|| {
                await_change(&files, &seen, &current);
                current.cancel();
            });
            let exit = attempt(target, &current);
            if current.reason().is_none() {
                output::note(&format!("\nwatching {name}; Ctrl-C ends"));
            }
            exit
        });
        if interrupt.reason().is_some() {
            return Ok(exit);
        }
    }
}

type Contents = Vec<Option<String>>;

fn contents(files: &[PathBuf]) -> Contents {
    let text = |path: &PathBuf| {
        Source::read(path)
            .ok()
            .map(|source| source.text().to_owned())
    };
    files.iter().map(text).collect()
}

/// The target, with its files and what they held. They are read before and after it is loaded,
/// so that no save in between is missed.
fn load(name: &str) -> (Opened, Vec<PathBuf>, Contents) {
    let mut before = Contents::new();
    loop {
        let mut files = Vec::new();
        let target = Algorithm::open_noting(name, &mut files);
        let after = contents(&files);
        if after == before {
            return (target, files, after);
        }
        before = after;
    }
}

/// Waits until the files differ from `seen` and have stopped changing: a save may take steps.
fn await_change(files: &[PathBuf], seen: &Contents, stop: &Stop) {
    let mut last = seen.clone();
    while stop.wait(POLL).is_none() {
        let now = contents(files);
        if now != *seen && now == last {
            return;
        }
        last = now;
    }
}

//! `heardof check`, `list` and `show`: the commands that need no solver.

use itertools::Itertools;

use super::flags::with_flags;
use super::output;
use crate::api::Algorithm;
use crate::job::{Failure, Status, bundled};

/// Goes on after a bad file, so that one run shows every error.
pub(super) fn check(targets: &[String]) -> Result<Status, Failure> {
    let mut exit = Status::Success;
    for name in targets {
        match with_flags(Algorithm::open(name), Default::default()) {
            Ok((target, _)) => {
                for warning in &target.model.warnings {
                    output::note(&target.model.source.render(warning));
                }
                output::print(&format!("{name}: ok: {}\n", outline(&target)))?;
            }
            Err(failure) => exit = exit.max(output::complain(failure)),
        }
    }
    Ok(exit)
}

fn outline(target: &Algorithm) -> String {
    let algorithm = &target.model;
    let rounds = match algorithm.rounds.len() {
        1 => "1 round".to_owned(),
        rounds => format!("{rounds} rounds"),
    };
    let properties = algorithm.default_properties().into_iter();
    let properties = properties
        .map(|property| algorithm.property_name(property))
        .join(", ");
    format!(
        "{}, {rounds} a phase; properties: {properties}",
        algorithm.name
    )
}

/// Each name, with the comment that opens its file.
pub(super) fn list() -> Result<Status, Failure> {
    let width = bundled::names().map(str::len).max().unwrap_or(0);
    let line = |name| {
        let first = bundled::text(name).and_then(|text| text.lines().next()?.strip_prefix('#'));
        let line = format!("{name:width$}  {}", first.unwrap_or_default().trim());
        line.trim_end().to_owned() + "\n"
    };
    output::print(&bundled::names().map(line).join(""))?;
    Ok(Status::Success)
}

pub(super) fn show(name: &str) -> Result<Status, Failure> {
    output::print(bundled::named(name)?)?;
    Ok(Status::Success)
}

//! The interpreter, and the runs that it shows, saves and replays.

mod attacks;
mod exhaustive;
mod faults;
mod page;
mod random;
mod replay;
mod script;
mod semantics;
mod tables;
mod traces;
mod verified;

use serde_json::Value;

use crate::support::{Report, Scratch, heardof, read};

/// `heardof simulate FILE FLAGS --format json` for an algorithm given as text.
#[track_caller]
fn simulate(text: &str, flags: &str) -> Report {
    let scratch = Scratch::new();
    let file = scratch.write("algorithm.ho", text);
    let mut args = vec!["simulate", &file, "--format", "json"];
    args.extend(flags.split_whitespace());
    Report::of(heardof(&args))
}

fn bundled(name: &str) -> String {
    read(&format!("algorithms/{name}.ho"))
}

/// Each process's part in each round of a run in JSON.
fn turns(run: &Value) -> Vec<&Value> {
    let phases = run["phases"].as_array().unwrap().iter();
    let rounds = phases.flat_map(|phase| phase["rounds"].as_array().unwrap());
    let turns = rounds.flat_map(|round| round["processes"].as_object().unwrap().values());
    turns.collect()
}

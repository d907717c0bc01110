//! The PROMELA models and the SPIN engine, on the real SPIN and C compiler.

mod asynchronous;
mod exports;
pub mod faults;
mod library;
mod limits;
mod meaning;

use crate::support::{Report, Scratch, heardof, verify};

fn words(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}

/// `heardof verify TARGET --engine spin FLAGS`, with time enough for a busy machine.
#[track_caller]
fn spin(target: &str, flags: &str) -> Report {
    verify(
        target,
        &words(&format!("--engine spin --timeout 900 {flags}")),
    )
}

#[track_caller]
fn spin_text(text: &str, flags: &str) -> Report {
    spin(&Scratch::new().write("algorithm.ho", text), flags)
}

/// The bounds behind a `bounded` verdict.
#[track_caller]
fn bounds<'r>(report: &'r Report, n: u8, property: &str) -> &'r str {
    report.expect(n, property, "bounded");
    report.reason(n, property)
}

/// Asserts a violation whose run, once saved, breaks the property again under `heardof replay`.
#[track_caller]
fn assert_replays(text: &str, n: u8, property: &str, flags: &str) {
    let scratch = Scratch::new();
    let (file, trace) = (scratch.write("a.ho", text), scratch.path("run.itf.json"));
    let flags = format!("--engine spin --timeout 900 -n {n} --property {property} {flags}");
    let flags = [&words(&flags)[..], &["--trace-out", &trace]].concat();
    verify(&file, &flags)
        .expect(n, property, "violated")
        .exits(1);
    heardof(&["replay", &file, &trace]).exits(1).says(property);
}

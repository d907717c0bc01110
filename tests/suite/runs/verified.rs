//! The runs and failed steps that `verify` finds, in each form.

use unicode_width::UnicodeWidthStr;

use super::bundled;
use crate::support::{Scratch, edited, heardof, verify_text};

/// It breaks `never` only after a hundred phases.
const SLOW: &str = "algorithm Slow var k: int := 0 round count { k := k + 7 }
property never: forall p in procs: p.k != 700";

#[test]
fn a_two_phase_failure_fits_a_screen_and_its_trace_replays() {
    let scratch = Scratch::new();
    let (name, trace) = (
        "broken/last-voting-oldest-timestamp",
        scratch.path("t.json"),
    );
    let page = scratch.path("page.html");
    let ran = heardof(&[
        "verify",
        name,
        "-n",
        "3",
        "--trace-out",
        &trace,
        "--html",
        &page,
    ]);
    let ran = ran.exits(1).says("phase 2");
    assert!(ran.stdout.lines().count() <= 40, "{ran}");
    assert!(ran.stdout.lines().all(|line| line.width() <= 100), "{ran}");
    let page = scratch.read("page.html");
    assert!(page.contains("A run that violates agreement") && page.contains(">proved<"));

    heardof(&["replay", name, &trace])
        .exits(1)
        .says("follows the trace to its end");
    let mended = scratch.write("mended.ho", edited(&bundled(name), "min(k.ts", "max(k.ts"));
    heardof(&["replay", &mended, &trace])
        .exits(0)
        .says("departs from the trace at phase 2, round collect");
}

#[test]
fn a_failed_step_is_labelled_and_is_never_saved_as_a_trace() {
    let scratch = Scratch::new();
    let (file, trace) = (scratch.write("a.ho", SLOW), scratch.write("t.json", "kept"));
    let flags = ["-n", "2", "--phases", "2"];
    let files = ["--trace-out", &trace, "--html", &scratch.path("page.html")];
    heardof(&[&["verify", &file][..], &flags, &files].concat())
        .exits(3)
        .says("may be unreachable")
        .says("`p.k != 700` (line 2) does not hold for p = p")
        .says("k = 693")
        .says("was not written");
    assert_eq!(scratch.read("t.json"), "kept");
    let page = scratch.read("page.html");
    assert!(
        page.contains("may be unreachable") && page.contains("<li id=\"line-2\" class=\"marked\">")
    );
    assert_eq!(
        verify_text(SLOW, &flags).result(2, "never")["step"]["reachable"],
        false
    );
}

#[test]
fn a_run_keeps_the_parameters_that_were_set_and_gives_the_others() {
    let text = "algorithm A param a, b where a = 2b + 1 round r { } property small: a < 0";
    let report = verify_text(text, &["-n", "1", "--set", "b=40"]);
    assert_eq!(
        report.result(1, "small")["run"]["params"],
        serde_json::json!({"a": 81, "b": 40})
    );
}

//! The limits of time and memory hold, whatever the input.

use std::process::Command;

use super::cases::case;
use crate::support::{PATIENT, Report, Scratch, refutes, run, verify, verify_text};

#[test]
fn verify_fits_in_two_gibibytes_of_address_space() {
    let confined = |target: &str| {
        let line = "ulimit -v 2097152 && exec \"$0\" verify --format=json \"$@\"";
        let mut shell = Command::new("sh");
        shell.args(["-c", line, env!("CARGO_BIN_EXE_heardof"), target, PATIENT]);
        Report::of(run(shell.env_remove("HEARDOF_SOLVER")))
    };
    confined("one-third-rule").expect_all("proved");
    confined(&case("slow/thread-panic")).expect("all", "agreement", "vacuous");
}

#[test]
fn products_of_huge_constants_are_exact() {
    let (large, larger) = (i128::MAX - 1, i128::MAX);
    let text = format!(
        "algorithm Huge var x: int := 0
        round r {{ send x to all
          if {larger} * {larger} * count(inbox) > {larger} * {large} * n {{ x := {larger} * {larger} }} }}
        property natural: forall p in procs: p.x >= 0
        property lower: forall p in procs: p.x <= {larger} * {large}"
    );
    let scratch = Scratch::new();
    let file = scratch.write("huge.ho", text);
    for (n, engine) in [("all", "auto"), ("2", "exact"), ("2", "direct")] {
        refutes(&file, n, "lower", &["--engine", engine]);
        let flags = ["-n", n, "--engine", engine, "--property=natural", PATIENT];
        verify(&file, &flags).expect_all("proved");
    }
}

#[test]
fn one_proof_settles_the_largest_range() {
    let report = verify("one-third-rule", &["-n", "1..10000", PATIENT]);
    let results = report.expect_all("proved").results();
    assert_eq!(results.len(), 40_000);
    assert!(results.iter().all(|result| result["from_all"] == true));
}

#[test]
fn the_largest_range_ends_when_time_is_short() {
    let flags = ["-n", "1..10000", "--property=agreement", "--timeout=1e-6"];
    let report = verify("last-voting", &flags);
    let results = report.expect_all("unknown").exits(3).results();
    assert_eq!(results.len(), 10_000);
    assert!(results.iter().all(|result| result["cause"] == "timeout"));
}

#[test]
fn alternating_quantifiers_end_at_the_time_out() {
    let file = case("slow/alternating-quantifiers");
    // Property `a` is true, so a proof is as right as a time-out.
    let report = verify(&file, &["--timeout=2"]);
    let result = report.result("all", "a");
    assert!(
        result["verdict"] == "proved" || result["cause"] == "timeout",
        "{}",
        report.ran
    );
}

#[test]
fn thousands_of_variables_end_at_the_time_out() {
    let vars = String::from_iter((0..3000).map(|it| format!("var v{it}: int := 0\n")));
    let steps = String::from_iter((1..3000).map(|it| format!("v{it} := v{} + 1\n", it - 1)));
    let text = format!(
        "algorithm Wide {vars} round r {{ v0 := v0 + 1\n{steps} }}
        property far: forall p in procs: p.v2999 < 1000000000"
    );
    let report = verify_text(&text, &["--timeout=2"]);
    report.expect("all", "far", "unknown").exits(3);
}

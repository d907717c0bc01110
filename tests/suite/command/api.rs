//! The public library.

use std::time::Duration;

use heardof::{Algorithm, Engine, Options, Verdict};

use super::{FAILS_AT_TWO, LIGHTS};

#[test]
fn a_report_has_each_finding_and_both_formats() {
    let pair = Algorithm::parse("pair.ho", FAILS_AT_TWO).unwrap();
    let report = pair
        .verify(&Options::new().sizes(1..=3).property("not_two"))
        .unwrap();
    let findings: Vec<_> = report
        .findings()
        .iter()
        .map(|found| (found.n, found.verdict))
        .collect();
    let expected = [Verdict::Proved, Verdict::Violated, Verdict::Proved];
    assert_eq!(
        findings,
        (1..=3).map(Some).zip(expected).collect::<Vec<_>>()
    );
    assert!(report.findings()[1].reason.is_some());
    assert_eq!(
        (report.verdict("not_two"), report.verdict("defined")),
        (Some(Verdict::Violated), None)
    );
    assert!(report.to_string().starts_with("Pair") && report.json().contains("\"violated\""));
}

#[test]
fn options_reach_the_prover() {
    let lights = Algorithm::read(LIGHTS).unwrap();
    let options = Options::new()
        .sizes([2])
        .engine(Engine::Exact)
        .solver("cvc5")
        .seed(7);
    let options = options.hints(false).phases(9).timeout(Duration::MAX);
    let report = lights.verify(&options).unwrap();
    assert_eq!(report.verdict("in_order"), Some(Verdict::Proved));
    assert!(report.json().contains("cvc5") && report.json().contains("exact"));
}

#[test]
fn errors_tell_bad_input_from_a_missing_solver() {
    let hybrid = Algorithm::bundled("hybrid-1").unwrap();
    let refused = |options: Options| hybrid.verify(&options).unwrap_err();
    let errors = [
        (
            Algorithm::parse("mine.ho", "algorithm").unwrap_err(),
            "mine.ho:1",
        ),
        (Algorithm::read("absent.ho").unwrap_err(), "absent.ho"),
        (Algorithm::bundled("hybrid").unwrap_err(), "`hybrid-1`"),
        (
            refused(Options::new().set("beta", 1)),
            "no parameter `beta`",
        ),
        (refused(Options::new().sizes(1..)), "the limit"),
        (refused(Options::new().sizes([])), "a number of processes"),
    ];
    for (error, message) in errors {
        assert!(
            error.is_bad_input() && error.to_string().contains(message),
            "{error}"
        );
    }
    assert!(!refused(Options::new().solver("/absent/z3")).is_bad_input());
}

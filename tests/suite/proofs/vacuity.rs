//! A proof about nothing is not called one.

use crate::support::{edited, heardof, read, verify_text};

fn one_third_rule_with(from: &str, to: &str) -> String {
    edited(&read("tests/inputs/one-third-rule.ho"), from, to)
}

#[test]
fn assumptions_that_cannot_hold() {
    let assumption = "assume forall p in procs: 1 < count(HO(exchange, p)) < 2\nvar x";
    for n in ["3", "1000", "all"] {
        let report = verify_text(&one_third_rule_with("var x", assumption), &["-n", n]);
        report.expect_all("vacuous").exits(3);
    }
}

#[test]
fn assumptions_are_judged_for_each_n() {
    let assumption = "assume forall p in procs: count(HO(exchange, p)) > 3\nvar x";
    let text = one_third_rule_with("var x", assumption);
    let report = verify_text(&text, &["-n", "3..4"]);
    report
        .expect(3, "agreement", "vacuous")
        .expect(4, "agreement", "proved");
    verify_text(&text, &[]).expect_all("proved");
}

#[test]
fn parameter_conditions_that_cannot_hold() {
    let text = one_third_rule_with("var x", "param f where n < f < n + 1\nvar x");
    verify_text(&text, &[]).expect_all("vacuous");
}

#[test]
fn good_phases_that_cannot_happen() {
    let text = one_third_rule_with("later ", "later n < 0 and ");
    let report = verify_text(&text, &[]);
    report
        .expect("all", "termination", "vacuous")
        .expect("all", "agreement", "proved");
}

#[test]
fn a_decide_that_never_runs() {
    let text = one_third_rule_with("{ decide x }", "{ if count(inbox) > n { decide x } }");
    let report = verify_text(&text, &["--property", "agreement,defined"]);
    report
        .expect("all", "agreement", "vacuous")
        .expect("all", "defined", "proved");
}

#[test]
fn a_setting_that_breaks_its_condition_is_skipped_or_refused() {
    let verify = |n| heardof(&["verify", "hybrid-1", "--set", "alpha=2", "-n", n]);
    verify("3..4").exits(2).says("alpha < n/2");
    verify("4..5").exits(0).says("kipped");
}

const LEAST_HEARD: &str =
    "forall p in procs: min(count(HO(exchange, q)) for q in HO(exchange, p)) > 0";

fn warnings(text: &str, flags: &[&str]) -> String {
    verify_text(text, flags).expect_all("proved").json["warnings"].to_string()
}

#[test]
fn an_assumption_that_may_be_undefined_is_pointed_out() {
    let text = one_third_rule_with("var x", &format!("assume {LEAST_HEARD}\nvar x"));
    for n in ["3", "3..4", "all"] {
        let said = warnings(&text, &["-n", n]);
        assert_eq!(said.matches("no proof covers").count(), 1, "{said}");
    }
    let guard = "assume forall p in procs: p in HO(exchange, p)\nvar x";
    assert_eq!(warnings(&edited(&text, "var x", guard), &[]), "[]");
}

#[test]
fn a_good_phase_that_may_be_undefined_concerns_termination_alone() {
    let text = one_third_rule_with("later ", &format!("later ({LEAST_HEARD}) and "));
    assert!(warnings(&text, &[]).contains("does not count as good"));
    assert_eq!(warnings(&text, &["--property", "agreement"]), "[]");
}

/// Each hears most, yet each is heard by few.
#[test]
fn assumptions_that_clash_only_by_counting_in_two_ways() {
    let assumptions = "assume forall p in procs: count(HO(exchange, p)) > n/2
        assume forall q in procs: count(p in procs where q in HO(exchange, p)) < n/2\nvar x";
    verify_text(&one_third_rule_with("var x", assumptions), &["-n", "3"]).expect_all("vacuous");
}

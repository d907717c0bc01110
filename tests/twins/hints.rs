//! Hints are checked and never trusted: each lie fails at the obligation that it breaks.

use super::{Expected, edited, fails_at, read, twin_tests};
use crate::kernel::Obligation::{Base, FirstDecision, GoodPhases, Stability, ValidityStep};

#[test]
fn no_lie_proves_a_broken_algorithm() {
    let lies: [(&str, Expected); 3] = [
        ("invariant false  locked v: true", |it| it == Base),
        ("locked v: false", |it| matches!(it, FirstDecision(_))),
        ("locked v: true", |it| {
            matches!(it, FirstDecision(_) | Stability)
        }),
    ];
    let text = read("algorithms/broken/one-third-rule-weak-threshold.ho");
    let algorithm = text.split("\nproof {").next().unwrap();
    for (lie, is_expected) in lies {
        fails_at(
            &format!("{algorithm}\nproof {{ {lie} }}"),
            "agreement",
            3,
            is_expected,
        );
    }
}

#[test]
fn the_hints_of_last_voting_prove_no_broken_variant() {
    let text = read("tests/inputs/hinted/last-voting.ho");
    let hints = &text[text.find("\nproof {").unwrap()..];
    let variants: [(&str, &str, u64, Expected); 3] = [
        ("half-quorums", "agreement", 2, |it| {
            matches!(it, FirstDecision(3) | Stability)
        }),
        ("oldest-timestamp", "agreement", 3, |it| it == Stability),
        ("lost-announcement", "termination", 3, |it| {
            matches!(it, GoodPhases { .. })
        }),
    ];
    for (variant, property, n, is_expected) in variants {
        let text = read(&format!("algorithms/broken/last-voting-{variant}.ho"));
        let algorithm = text.split("\nproof {").next().unwrap();
        fails_at(&format!("{algorithm}{hints}"), property, n, is_expected);
    }
}

#[test]
fn a_false_between_proves_nothing() {
    let text = "algorithm Never\nround r { if phase = 1 and n > 1 { decide 0 } }
        termination { eventually true  later true }  proof { between false }";
    fails_at(text, "termination", 1, |it| {
        matches!(it, GoodPhases { stretch: 0, .. })
    });
}

#[test]
fn a_fault_in_phase_50_is_not_proved_away() {
    let guard = "if count(inbox) > 2n/3";
    let fault = format!("if phase = 50 and count(inbox) = 1 {{ decide x }}\n{guard}");
    let text = edited(
        &read("tests/inputs/hinted/one-third-rule.ho"),
        guard,
        &fault,
    );
    fails_at(&text, "agreement", 3, |it| {
        matches!(it, FirstDecision(_) | Stability)
    });
}

#[test]
fn a_placeholder_that_can_be_decided_breaks_validity() {
    let text = "algorithm Lazy  var x: value? := none
        round r { send x to all when x != none  if some m in inbox { decide m.x }  x := input }";
    let edit = ("x := input", "x := 0");
    super::twins(text, "validity", edit, 1, |it| {
        matches!(it, ValidityStep(_))
    });
}

twin_tests! {
    a_supporting_invariant_is_kept: "past", "a := phase" => "a := phase + 2" at 1 fails Step,
        "var a: int := 0  var b: int := 0
        round r { b := a  a := phase }  property past: forall p in procs: p.b < phase
        proof { invariant forall p in procs: p.a < phase }";
    an_invariant_may_follow_the_period_of_the_phases: "claim", "4 = 1" => "4 = 0" at 2 fails Step,
        "var armed: bool := false  var missed: bool := false
        round r {
          if phase mod 4 = 1 { armed := true }
          if phase mod 4 = 3 { missed := not armed  armed := false }
        }
        property claim: forall p in procs: not p.missed
        proof { invariant forall p in procs: phase mod 4 >= 2 => p.armed }";
}

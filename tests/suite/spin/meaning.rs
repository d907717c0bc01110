//! Corners of the language in the lockstep model.

use super::{assert_replays, bounds, spin, spin_text};
use crate::support::{edited, read};

#[test]
fn each_property_gets_its_own_verdict() {
    let report = spin("tests/inputs/traffic-lights.ho", "-n 1..2");
    report.expect(1, "one_green", "bounded");
    report.expect(2, "one_green", "violated");
    report.expect(2, "in_order", "bounded").exits(1);
}

#[test]
fn decisions_before_an_error_count_and_those_after_do_not() {
    let text = "algorithm Erring
        var held: value? := none
        var x: value := input
        round first { decide input  x := held }
        round second { decide 7 }
        assume forall p in procs: count(HO(second, p)) = 1";
    let report = spin_text(text, "-n 2");
    report.expect(2, "defined", "violated");
    report.expect(2, "agreement", "violated");
    report.expect(2, "validity", "bounded");
    let never_allowed = edited(text, "= 1", "> n");
    spin_text(&never_allowed, "-n 2")
        .expect_all("vacuous")
        .exits(3);
}

#[test]
fn next_is_the_very_next_phase() {
    let text = "algorithm Twice
        var primed: bool := false
        round r {
          send () to all
          if primed and count(inbox) = n { decide 0 }
          primed := count(inbox) = n
        }
        termination {
          eventually forall p in procs: count(HO(r, p)) = n
          next forall p in procs: count(HO(r, p)) = n
        }";
    spin_text(text, "-n 2 --property termination").expect_all("bounded");
    assert_replays(&edited(text, "next", "later"), 2, "termination", "");
}

#[test]
fn a_rotating_coordinator_makes_processes_differ() {
    let text = "algorithm FirstOnly
        coordinator rotating
        round r { if self = coord and phase = 1 { decide input } }
        termination { eventually true }";
    assert_replays(text, 2, "termination", "");
}

#[test]
fn arithmetic_on_phases_bounds_them() {
    let text = "algorithm Counting
        var age: int := 0
        round r { age := age + 100 }
        property young: forall p in procs: p.age < 600";
    let report = spin_text(text, "-n 1");
    assert_eq!(
        bounds(&report, 1, "young"),
        "inputs 0..1, 4 phases (lockstep)"
    );
    assert_replays(text, 1, "young", "--phases 6");
}

#[test]
fn more_values_reach_more() {
    let text = "algorithm Third
        round r { if input = 2 { decide input } }
        property small: forall p in procs: p.decision = none";
    let report = spin_text(text, "-n 1");
    report.expect(1, "small", "bounded");
    report.expect(1, "agreement", "vacuous");
    assert_replays(text, 1, "small", "--values 3");
}

#[test]
fn a_suspicion_in_a_chain_answers_once() {
    let text = read("tests/inputs/chained-suspicion.ho");
    bounds(&spin_text(&text, "-n 1 --property p"), 1, "p");
    assert_replays(&text.replace("n > 1 or", ""), 2, "p", "");
}

#[test]
fn a_corrupted_integer_reaches_past_the_last_phase() {
    let forgery = |guard: &str| {
        format!(
            "algorithm Forged messages corruptible var k: int := 0 var z: bool := false
             round r {{ send k to all if some m in inbox where {guard} {{ z := true }} }}
             property p: forall q in procs: not q.z"
        )
    };
    assert_replays(&forgery("m.k = phase and phase > 2"), 1, "p", "--phases 5");
    assert_replays(&forgery("m.k = phase and phase > 2"), 1, "p", "");
    assert_replays(&forgery("m.k = 6"), 1, "p", "--phases 5");
}

#[test]
fn good_phases_are_counted_past_a_byte() {
    let text = format!(
        "algorithm Patient inputs 0..0 round r {{ if n > 1 {{ decide input }} }}
         termination {{ eventually true {} }}",
        "next true ".repeat(255)
    );
    assert_replays(&text, 1, "termination", "");
}

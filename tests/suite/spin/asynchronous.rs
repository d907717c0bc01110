//! The model of interleaved processes, and its induction.

use super::{assert_replays, bounds, spin, spin_text};
use crate::support::{Scratch, edited, heardof, read};

const BY_INDUCTION: &str = "inputs 0..1, any number of phases (asynchronous, by induction)";
const LOCK: &str = "locked v: forall p in procs: p.blocked or p.est = v";

fn mostefaoui_raynal() -> String {
    read("algorithms/mostefaoui-raynal.ho")
}

/// Quorums need not meet.
fn with_any_quorum() -> String {
    edited(&mostefaoui_raynal(), "n/2 < q", "0 < q")
}

#[test]
fn blocking_algorithms_pass_by_induction() {
    for (target, flags) in [
        ("chandra-toueg", "-n 3"),
        ("mostefaoui-raynal", "-n 3 --set q=2"),
    ] {
        let report = spin(target, flags);
        for property in ["defined", "agreement", "validity"] {
            assert_eq!(bounds(&report, 3, property), BY_INDUCTION);
        }
    }
}

#[test]
fn an_injected_fault_gives_a_run() {
    let one_ack = read("algorithms/broken/chandra-toueg-one-ack.ho");
    assert_replays(&one_ack, 3, "agreement", "");
    assert_replays(&with_any_quorum(), 3, "agreement", "--set q=1");
}

#[test]
fn false_hints_hide_no_fault() {
    for hints in ["locked v: false", "invariant false  locked v: true"] {
        let text = edited(&with_any_quorum(), LOCK, hints);
        spin_text(&text, "-n 2 --set q=1 --property agreement").expect(2, "agreement", "violated");
    }
}

#[test]
fn a_failed_induction_is_no_violation() {
    let text = edited(&mostefaoui_raynal(), LOCK, "locked v: true");
    let report = spin_text(&text, "-n 2 --set q=2");
    let bounds = bounds(&report, 2, "agreement");
    assert!(
        bounds.contains("asynchronous for 2 phases, as the induction fails"),
        "{bounds}"
    );
}

/// The fault needs a variable that no hint reads, and more phases than the first search takes.
#[test]
fn a_late_fault_is_found() {
    let text = "algorithm Late
        var x: value := 0
        var age: int := 0
        round r {
          send x to all
          wait forall q in procs: q in inbox or suspected(q)
          if age = 4 { decide 1 } else { decide x }
          age := min(age + 1, 4)
        }
        proof { locked v: v = 0 and forall p in procs: p.x = 0 }";
    assert_replays(text, 2, "agreement", "");
}

#[test]
fn what_it_cannot_express_is_refused_or_checked_in_lockstep() {
    let scratch = Scratch::new();
    for (addition, feature) in [
        ("messages corruptible", "`messages corruptible`"),
        ("assume forall p in procs: p in HO(echo, p)", "`assume`"),
        ("termination { eventually true }", "`termination`"),
        (
            "property alive: forall p in procs: not p.blocked",
            "`property alive`",
        ),
    ] {
        let text = edited(
            &mostefaoui_raynal(),
            "proof {",
            &format!("{addition}\nproof {{"),
        );
        let file = scratch.write("a.ho", text);
        let export = [
            "export",
            "--to",
            "promela-async",
            &file,
            "-n",
            "2",
            "--set",
            "q=2",
        ];
        heardof(&export).exits(2).says(feature);
    }
    let report = spin(&scratch.path("a.ho"), "-n 2 --set q=2");
    report.expect(2, "alive", "violated");
    assert_eq!(bounds(&report, 2, "agreement"), BY_INDUCTION);
    let export = [
        "export",
        "--to",
        "promela-async",
        "one-third-rule",
        "-n",
        "3",
    ];
    heardof(&export).exits(2).says("no `wait`");
}

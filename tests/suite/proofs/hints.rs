//! Hints are checked and never trusted.

use crate::support::{Scratch, edited, heardof, read, verify_text};

fn with_hints(file: &str, hints: &str) -> String {
    let text = read(file);
    let algorithm = text.split("\nproof {").next().unwrap();
    format!("{algorithm}\nproof {{\n{hints}\n}}")
}

const LAST_VOTING: &str = "tests/inputs/hinted/last-voting.ho";

#[test]
fn a_wrong_hint_is_reported_although_inference_finds_a_proof() {
    let text = edited(&read(LAST_VOTING), "p.ts < phase", "p.ts < 1");
    let file = Scratch::new();
    let ran = heardof(&["verify", &file.write("wrong.ho", text)]).exits(0);
    ran.says("a hint is wrong")
        .says("a phase can break it")
        .says("p.ts < 1");
}

#[test]
fn a_wrong_lock_is_reported_although_inference_finds_a_proof() {
    let invariant = "invariant forall p in procs: not p.commit and not p.ready and p.ts < phase";
    let weak = format!("{invariant}\nlocked v: count(p in procs where p.x = v) > n/2");
    // Without the invariant, other obligations fail before the lock's are tried.
    for hints in [weak.as_str(), "locked v: forall p in procs: p.x = v"] {
        let report = verify_text(&with_hints(LAST_VOTING, hints), &[]);
        let warnings = report.expect_all("proved").json["warnings"].to_string();
        assert!(warnings.contains("a hint is wrong"), "{}", report.ran);
    }
}

#[test]
fn partial_hints_are_completed_without_complaint() {
    let text = read(LAST_VOTING);
    let lock = text[text.find("locked v").unwrap()..]
        .trim_end()
        .trim_end_matches('}');
    for part in [lock, "invariant forall p in procs: p.ts < phase"] {
        let report = verify_text(&with_hints(LAST_VOTING, part), &[]);
        assert_eq!(
            report.expect_all("proved").json["warnings"].to_string(),
            "[]"
        );
    }
}

#[test]
fn a_user_property_gets_supporting_invariants() {
    let text = "algorithm Relay\nvar a: int := 0  var b: int := 0
        round r { b := a  a := phase }  property past: forall p in procs: p.b < phase";
    verify_text(text, &[]).expect_all("proved");
}

/// The property is true, but only because of the order of rotation.
#[test]
fn a_search_that_is_cut_short_is_a_time_out_whatever_the_hints() {
    let text = "algorithm Turns  coordinator rotating  var led: bool := false
        round r { send () to all  if coord = self { led := true } }
        property turns: phase <= n or forall p in procs: p.led
        proof { invariant phase = 0 }";
    let cause = |phases, timeout| {
        let flags = [
            "-n",
            "2",
            "--property",
            "turns",
            "--phases",
            phases,
            "--timeout",
            timeout,
        ];
        let report = verify_text(text, &flags);
        report.expect(2, "turns", "unknown").json["results"][0]["cause"].clone()
    };
    assert_eq!(cause("10000", "2"), "timeout");
    assert_eq!(cause("2", "60"), "inconclusive");
}

#[test]
fn an_open_proof_says_that_it_ignores_the_order_of_rotation() {
    let text = "algorithm Relay  coordinator rotating  var led: bool := false
        round r { send () to all  if led and self != coord { decide input }
          led := self = coord }
        termination { eventually true  next true  next true }";
    let flags = ["-n", "2", "--property", "termination"];
    let report = verify_text(text, &flags);
    report.expect(2, "termination", "unknown");
    let reason = report.reason(2, "termination");
    assert!(reason.contains("coordinators rotate"), "{reason}");
}

/// Counting can neither show nor refute the invariants that inference guesses here.
#[test]
fn guesses_that_stay_open_do_not_hold_up_a_proof_without_them() {
    let text = "algorithm Alone  param k where 0 <= k < n  inputs 0..1
        var x: value := input  var leader: proc := self
        round r {
          send x to leader
          leader := self
          if count(inbox) < n - k { x := 0 }
          if some m in inbox where count(o in inbox where o.x = m.x) >= 2n/3 { decide m.x }
        }";
    let flags = [
        "-n",
        "3",
        "--engine",
        "counting",
        "--phases",
        "0",
        "--property",
        "defined",
    ];
    verify_text(text, &flags).expect(3, "defined", "proved");
}

#[test]
fn inference_follows_the_period_of_the_phases() {
    let text = "algorithm Turns  var armed: bool := false  var missed: bool := false
        round r {
          if phase mod 4 = 1 { armed := true }
          if phase mod 4 = 3 { missed := not armed  armed := false }
        }
        property claim: forall p in procs: not p.missed";
    verify_text(text, &[]).expect_all("proved");
}

/// A variable may start as a constant that is nobody's input, so long as that is never decided.
#[test]
fn a_placeholder_that_can_be_decided_breaks_validity() {
    let text = read("tests/inputs/further/lazy-paxos.ho");
    let twin = edited(&text, "m.status = seasoned and ", "");
    verify_text(&twin, &["-n", "1", "--property", "validity"]).expect_all("violated");
}

//! The files of tests/inputs/cases, each of which states its right answer at its top.

use crate::support::{PATIENT, Report, edited, heardof, read, refutes, verify, verify_text};

pub fn case(name: &str) -> String {
    format!("tests/inputs/cases/{name}.ho")
}

#[track_caller]
fn assert_warns(report: &Report, place: &str, message: &str) {
    let is_it = |warning: &&str| warning.starts_with(place) && warning.contains(message);
    assert!(report.warnings().iter().any(is_it), "{}", report.ran);
}

#[test]
fn an_old_entry_in_raft_is_found_at_three_processes() {
    let report = refutes(&case("missed/raft-old-entry"), "all", "agreement", &[]);
    assert_eq!(report.result("all", "agreement")["run"]["n"], 3);
}

#[test]
fn corruption_that_moves_is_found_at_six_processes() {
    let report = refutes(&case("missed/moving-corruption"), "all", "agreement", &[]);
    assert_eq!(report.result("all", "agreement")["run"]["n"], 6);
}

#[test]
fn a_dash_comment_is_pointed_out() {
    let ran = heardof(&["check", &case("misleading/dash-comment")]).exits(0);
    ran.says("two minus signs").says("dash-comment.ho:20:");
}

#[test]
fn a_shadowed_message_is_pointed_out_beside_the_violation() {
    let file = case("misleading/shadowed-message");
    let report = refutes(&file, "all", "agreement", &[]);
    assert_warns(&report, "line 9", "`m` hides");
}

#[test]
fn deciding_only_alone_is_pointed_out() {
    let file = case("misleading/decides-only-at-n1");
    let report = verify(&file, &["--property=validity", PATIENT]);
    assert_warns(&report, "line 39", "a `decide` can run only at n = 1");
    let report = verify(&file, &["-n3", "--property=agreement", PATIENT]);
    report.expect_all("vacuous").exits(3);
}

#[test]
fn a_good_phase_that_needs_a_single_process_is_pointed_out() {
    let file = case("misleading/good-phase-only-at-n1");
    let report = verify(&file, &["--property=termination", PATIENT]);
    assert_warns(&report, "line 47", "the good phases can happen");
    let report = verify(&file, &["-n3", "--property=termination", PATIENT]);
    report.expect_all("vacuous").exits(3);
}

#[test]
fn a_proof_with_little_content_has_a_warning_in_both_formats() {
    for (name, line, message) in [
        (
            "everybody-blocks",
            4,
            "no process ever gets past this `wait`",
        ),
        ("impossible-premise", 12, "premise of `typo` never holds"),
        ("runs-die-after-phase-1", 13, "no run goes past phase 1"),
    ] {
        let file = case(&format!("misleading/{name}"));
        let report = verify(&file, &[PATIENT]);
        let place = format!("line {line}, all n");
        assert_warns(report.expect_all("proved"), &place, message);
        let ran = heardof(&["verify", &file, PATIENT]).says(message);
        ran.says(&format!("{name}.ho:{line}:"));
    }
}

#[test]
fn a_branch_that_no_run_reaches_is_pointed_out() {
    let text = "algorithm Dead var k: int := 0 round r { send () to all
        if count(inbox) > n { k := 1 } }
        property natural: forall p in procs: p.k >= 0";
    let report = verify_text(text, &[PATIENT]);
    assert_warns(&report, "line 2", "no run reaches this branch");
    let report = verify_text(&edited(text, "> n", "= n"), &[PATIENT]);
    assert_eq!(report.expect_all("proved").warnings(), [""; 0]);
}

#[test]
fn no_time_out_turns_vacuous_into_proved() {
    let file = case("misleading/vacuous-or-proved");
    for timeout in ["0.05", "0.1", "0.2", "0.4", "0.8"] {
        let report = verify(&file, &["--timeout", timeout]);
        let verdict = report.exits(3).verdict("all", "agreement");
        assert!(matches!(verdict, "vacuous" | "unknown"), "{}", report.ran);
    }
    verify(&file, &[PATIENT]).expect("all", "agreement", "vacuous");
}

/// If it waited for any share of this time-out, the test would never end.
#[test]
fn vacuous_is_reported_as_soon_as_it_is_known() {
    let report = verify(&case("slow/vacuous-waits"), &["--timeout=1e9"]);
    report.expect_all("vacuous").exits(3);
    assert_eq!(report.result("all", "agreement")["location"]["line"], 12);
}

#[test]
fn a_weak_threshold_is_proved_at_four_processes() {
    let flags = ["-n4", "--property=agreement", PATIENT];
    verify(&case("slow/weak-threshold-n4"), &flags).expect_all("proved");
}

#[test]
fn stale_ballots_are_proved_from_their_hints_unless_a_promise_is_ignored() {
    let file = case("unproved/synod-ballots");
    let report = verify(&file, &[PATIENT]);
    assert_eq!(report.expect_all("proved").warnings(), [""; 0]);
    let twin = edited(&read(&file), "m.bal >= promised", "m.bal >= abal");
    let report = verify_text(&twin, &[PATIENT, "--property=agreement"]);
    report.expect("all", "agreement", "violated");
}

/// Each file comes with a slip, and the property that this breaks.
macro_rules! proved {
    ($($test:ident $name:literal $right:literal => $wrong:literal $property:literal,)*) => {
        $(#[test]
        fn $test() {
            let file = case(concat!("unproved/", $name));
            verify(&file, &[PATIENT, "--no-hints"]).expect_all("proved");
            let twin = edited(&read(&file), $right, $wrong);
            let flags = [PATIENT, "--no-hints", concat!("--property=", $property)];
            verify_text(&twin, &flags).expect("all", $property, "violated");
        })*
    };
}

mod is_proved_and_its_twin_violated {
    use super::*;

    proved! {
        ben_or_corrupt "ben-or-corrupt" "m.d) > (n + t)/2" => "m.d) > t" "agreement",
        condition_max "condition-max" ">= n - f" => ">= n - f - 1 and count(inbox) > 0" "agree",
        flood_min_by_hand "flood-min-by-hand" "if phase = t + 1" => "if phase = t" "agree",
        late_learners "late-learners" "m.abal) > n/2" => "m.abal) > n/3" "agreement",
        one_third_rule_twice "one-third-rule-twice" "m.x = x) > 2n/3" => "m.x = x) > n/2" "agreement",
        output_third "output-third" "est) > 2 * n" => "est) > n" "same",
        raft_election "raft-election" "term) > n/2" => "term) >= n/2" "election_safety",
        tendermint_crash "tendermint-crash" "lockedRound <= m.validRound" => "true" "agreement",
        two_slots "two-slots" "m.b2 = max(k.b2" => "m.b1 = max(k.b1" "slot2",
    }
}

//! The known answers for algorithms with faulty processes, by random and by exhaustive search.

use super::simulate;
use crate::support::{edited, read};

pub fn example(name: &str) -> String {
    read(&format!("tests/inputs/faults/{name}.ho"))
}

const PROMPT_LEADER: &str = "eventually synchronous and forall";
const HASTY_LEADER: &str = "eventually synchronous(propose) and synchronous(prevote)
    and synchronous(precommit) and (forall p in procs: count(HO(report, p)) >= n - t) and forall";

/// A faulty variant: its text, n, t, and the property that it breaks.
fn twins() -> Vec<(String, usize, usize, &'static str)> {
    let twin = |name, from, to| edited(&example(name), from, to);
    let early_lock = twin("hotstuff", "high := c", "high := c  lock := c");
    vec![
        (
            twin("flood-min", "phase = t + 1", "phase = t"),
            4,
            2,
            "agreement",
        ),
        (twin("phase-king", "n > 3t", "n >= 3t"), 3, 1, "agreement"),
        (twin("phase-king", "rotating", "shared"), 4, 1, "agreement"),
        (twin("fab", "n > 5t", "n > 4t"), 5, 1, "termination"),
        (
            twin("tendermint", PROMPT_LEADER, HASTY_LEADER),
            4,
            1,
            "termination",
        ),
        (early_lock, 4, 1, "termination"),
        (
            twin("tendermint", " and m.valid.phase >= lock.phase", ""),
            4,
            1,
            "agreement",
        ),
    ]
}

#[test]
fn the_examples_decide_and_survive_random_runs() {
    for (name, n, t) in [
        ("flood-min", 4, 2),
        ("phase-king", 4, 1),
        ("fab", 6, 1),
        ("tendermint", 4, 1),
        ("hotstuff", 7, 2),
    ] {
        let report = simulate(
            &example(name),
            &format!("-n {n} --set t={t} --runs 200 --phases 4"),
        );
        report.expect_all("not violated").exits(0);
        assert!(report.json["all_decided"].as_u64() > Some(40), "{name}");
    }
}

#[test]
fn random_runs_break_each_twin() {
    // A hidden lock is too rare for chance.
    let common = twins()
        .into_iter()
        .filter(|it| !it.0.contains(HASTY_LEADER));
    for (text, n, t, property) in common {
        // A chain of two crashes is rare.
        let effort = match t {
            1 => "--runs 3000 --phases 5",
            _ => "--runs 30000 --phases 2",
        };
        let flags = format!("-n {n} --set t={t} {effort} --property {property}");
        simulate(&text, &flags).expect(n, property, "violated");
    }
}

#[test]
fn exploration_breaks_each_twin() {
    for (text, n, t, property) in twins() {
        let flags = format!("--exhaustive -n {n} --set t={t} --property {property}");
        simulate(&text, &flags).expect(n, property, "violated");
    }
}

#[test]
fn exploration_clears_the_examples() {
    let early = edited(&example("flood-min"), "phase = t + 1", "phase = t");
    for (text, flags) in [
        (example("flood-min"), "-n 4 --set t=2 --phases 4"),
        (early, "-n 3 --set t=2 --property agreement"),
        (example("phase-king"), "-n 4 --set t=1"),
        (example("fab"), "-n 6 --set t=1 --phases 1"),
        (example("tendermint"), "-n 4 --set t=1 --phases 2"),
        (example("hotstuff"), "-n 4 --set t=1 --phases 1"),
    ] {
        let report = simulate(&text, &format!("--exhaustive {flags}"));
        assert_eq!(report.expect_all("bounded").json["decides"], true);
    }
}

#[test]
fn a_liar_need_say_nothing_in_a_round_that_an_error_ends() {
    let text =
        "algorithm A faults 1 byzantine var o: int? := none round r { send (k: o + 1) to all }";
    simulate(text, "-n 3 --runs 50").expect(3, "defined", "violated");
}

#[test]
fn a_violation_counts_only_if_the_rest_of_its_phase_can_be_consistent() {
    let text = |network: &str| {
        format!(
            "algorithm A round a {{ decide input }} round b {{ send () to self }}
             assume consistent(b) and {network}"
        )
    };
    let explored = |network| simulate(&text(network), "--exhaustive -n 2 --property agreement");
    explored("true").expect_all("violated");
    explored("synchronous").expect_all("unknown");
}

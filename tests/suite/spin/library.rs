//! SPIN against the SMT engines, on the library and its broken variants.

use super::{assert_replays, bounds, spin, words};
use crate::support::{edited, read, verify};

const QUICK: [&str; 6] = [
    "one-third-rule -n 3",
    "flexible-paxos -n 3 --set q1=2 --set q2=2",
    "uniform-voting -n 3",
    "a-t-e-alpha -n 5 --set T=4 --set E=4 --set alpha=1",
    "u-t-e-alpha -n 4 --set T=3 --set E=3 --set alpha=1",
    "broken/one-third-rule-weak-threshold -n 3",
];

const SLOW: [&str; 16] = [
    "last-voting -n 3",
    "hybrid-1 -n 3 --set alpha=0",
    "hybrid-1 -n 3 --set alpha=1",
    "flexible-paxos -n 3 --set q1=1 --set q2=3",
    "leaderless -n 3",
    "ben-or -n 3",
    "a-t-e-alpha -n 3 --set T=2 --set E=1 --set alpha=0",
    "u-t-e-alpha -n 3 --set T=2 --set E=2 --set alpha=0",
    "chandra-toueg -n 3",
    "mostefaoui-raynal -n 3 --set q=2",
    "broken/ben-or-two-votes -n 3",
    "broken/chandra-toueg-one-ack -n 3",
    "broken/last-voting-half-quorums -n 2",
    "broken/last-voting-lost-announcement -n 3",
    "broken/last-voting-oldest-timestamp -n 3",
    "broken/uniform-voting-split-ballot -n 3",
];

fn assert_engines_agree(cases: &[&str]) {
    for case in cases {
        let (target, flags) = case.split_once(' ').unwrap();
        let searched = spin(target, flags);
        let proved = verify(target, &words(&format!("--timeout 900 {flags}")));
        searched.exits(i32::from(target.starts_with("broken/")));
        assert_eq!(searched.results().len(), proved.results().len());
        for result in proved.results() {
            let verdict = result["verdict"].as_str().unwrap();
            let property = result["property"].as_str().unwrap();
            searched.expect(
                &result["n"],
                property,
                &verdict.replace("proved", "bounded"),
            );
        }
    }
}

#[test]
fn spin_agrees_with_the_smt_engines() {
    assert_engines_agree(&QUICK);
}

#[test]
#[ignore = "slow: run with --include-ignored"]
fn spin_agrees_on_the_rest_of_the_library() {
    assert_engines_agree(&SLOW);
}

#[test]
fn ranked_timestamps_cover_any_number_of_phases() {
    let report = spin("last-voting", "-n 2");
    report.expect_all("bounded").exits(0);
    assert!(bounds(&report, 2, "agreement").contains("any number of phases"));
    let oldest = edited(
        &read("algorithms/flexible-paxos.ho"),
        "max(k.ts",
        "min(k.ts",
    );
    assert_replays(&oldest, 3, "agreement", "--set q1=2 --set q2=2");
}

#[test]
fn a_corrupted_message_too_many_breaks_agreement() {
    let twin = edited(
        &read("algorithms/a-t-e-alpha.ho"),
        "<= alpha\n\n",
        "<= alpha + 2\n\n",
    );
    assert_replays(&twin, 5, "agreement", "--set T=4 --set E=4 --set alpha=1");
}

#[test]
fn an_assumption_that_relates_receivers_is_kept_to() {
    let twin = read("algorithms/broken/uniform-voting-split-ballot.ho");
    assert_replays(&twin, 3, "agreement", "");
}

#[test]
fn a_default_value_breaks_validity() {
    let text = read("algorithms/u-t-e-alpha.ho");
    let flags = "--set T=2 --set E=2 --set alpha=0 --values 3";
    assert_replays(&text, 3, "validity", flags);
}

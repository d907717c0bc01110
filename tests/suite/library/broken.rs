use super::files_in;
use crate::support::{read, verify};

/// Each variant, the property that it breaks, at which n, and with which flags.
const BROKEN: [(&str, &str, &str, &[&str]); 8] = [
    ("ben-or-two-votes", "agreement", "3", &[]),
    ("chandra-toueg-one-ack", "agreement", "3", &[]),
    (
        "hybrid-1-stale-fast-rule",
        "agreement",
        "5",
        &["--set", "alpha=1"],
    ),
    ("last-voting-half-quorums", "agreement", "2", &[]),
    ("last-voting-lost-announcement", "termination", "3", &[]),
    ("last-voting-oldest-timestamp", "agreement", "3", &[]),
    ("one-third-rule-weak-threshold", "agreement", "3", &[]),
    ("uniform-voting-split-ballot", "agreement", "3", &[]),
];

#[test]
fn each_is_violated_where_its_header_says() {
    assert_eq!(files_in("algorithms/broken"), BROKEN.map(|row| row.0));
    for (name, property, n, flags) in BROKEN {
        let claim = format!("breaks {property} at n = {n}");
        assert!(read(&format!("algorithms/broken/{name}.ho")).contains(&claim));
        let flags = [flags, &["-n", n, "--property", property]].concat();
        let report = verify(&format!("broken/{name}"), &flags);
        report.expect(n, property, "violated").exits(1);
    }
}

#[test]
fn each_is_violated_without_hints_when_all_n_are_asked() {
    for (name, property, _, flags) in BROKEN {
        let flags = [flags, &["--no-hints", "--property", property]].concat();
        verify(&format!("broken/{name}"), &flags).expect("all", property, "violated");
    }
}

#[test]
fn the_sizes_that_stay_safe_are_proved() {
    for (name, n) in [
        ("broken/one-third-rule-weak-threshold", "4"),
        ("broken/last-voting-half-quorums", "3"),
        ("tests/inputs/last-voting-weak-first-quorum.ho", "all"),
    ] {
        verify(name, &["-n", n]).expect_all("proved");
    }
}

#[test]
fn the_stale_fast_rule_needs_five_processes() {
    let flags = ["-n", "3..4", "--set", "alpha=1", "--property", "agreement"];
    let report = verify("broken/hybrid-1-stale-fast-rule", &flags);
    for n in [3, 4] {
        assert_ne!(report.verdict(n, "agreement"), "violated");
    }
}

#[test]
fn u_t_e_alpha_can_decide_what_nobody_proposed() {
    verify("u-t-e-alpha", &["--property", "validity"]).expect("all", "validity", "violated");
}

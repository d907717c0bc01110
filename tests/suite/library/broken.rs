//! The bundled variants that are wrong on purpose.

use super::files_in;
use crate::support::{read, refutes, verify};

/// Each variant, the property that it breaks, at which n, and with which parameter.
macro_rules! broken {
    ($($module:ident $name:literal: $property:literal at $n:literal
        $(with $param:literal = $value:literal)?;)*) => {
        const NAMES: &[&str] = &[$($name),*];
        $(mod $module {
            use super::*;

            const TARGET: &str = concat!("broken/", $name);
            const SET: &[&str] = &[$(concat!("--set=", $param, "=", $value))?];

            #[test]
            fn is_violated_where_its_header_says() {
                let text = read(&format!("algorithms/{TARGET}.ho"));
                assert!(text.contains(concat!("breaks ", $property, " at n = ", $n)));
                $(assert!(text.contains(concat!("with ", $param, " = ", $value)));)?
                refutes(TARGET, $n, $property, SET);
            }

            #[test]
            fn is_violated_without_hints_when_all_n_are_asked() {
                refutes(TARGET, "all", $property, &[SET, &["--no-hints"]].concat());
            }
        })*
    };
}

broken! {
    ben_or_two_votes "ben-or-two-votes": "agreement" at "3";
    chandra_toueg_one_ack "chandra-toueg-one-ack": "agreement" at "3";
    early_deciding_not_uniform "early-deciding-not-uniform": "agreement" at "3" with "t" = 2;
    fab_four_t "fab-four-t": "termination" at "5" with "t" = 1;
    flood_min_one_round_short "flood-min-one-round-short": "agreement" at "4" with "t" = 2;
    hotstuff_two_phase "hotstuff-two-phase": "termination" at "4" with "t" = 1;
    hybrid_1_stale_fast_rule "hybrid-1-stale-fast-rule": "agreement" at "5" with "alpha" = 1;
    ibft_quorum "ibft-quorum": "agreement" at "5" with "t" = 1;
    last_voting_half_quorums "last-voting-half-quorums": "agreement" at "2";
    last_voting_lost_announcement "last-voting-lost-announcement": "termination" at "3";
    last_voting_oldest_timestamp "last-voting-oldest-timestamp": "agreement" at "3";
    one_third_rule_weak_threshold "one-third-rule-weak-threshold": "agreement" at "3";
    phase_king_one_third "phase-king-one-third": "agreement" at "3" with "t" = 1;
    phase_king_same_king "phase-king-same-king": "agreement" at "4" with "t" = 1;
    tendermint_hidden_lock "tendermint-hidden-lock": "termination" at "4" with "t" = 1;
    tendermint_stale_polka "tendermint-stale-polka": "agreement" at "4" with "t" = 1;
    uniform_voting_split_ballot "uniform-voting-split-ballot": "agreement" at "3";
    zyzzyva "zyzzyva": "agreement" at "4" with "t" = 1;
}

#[test]
fn every_variant_is_tested() {
    assert_eq!(files_in("algorithms/broken"), NAMES);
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

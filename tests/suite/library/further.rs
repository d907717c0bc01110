//! Algorithms outside the library, each with a twin that one edit breaks.

use super::{proves, without_hints};
use crate::support::{edited, read, verify_text};

macro_rules! further {
    ($($module:ident $name:literal: $from:literal => $to:literal at $n:literal;)*) => {
        $(mod $module {
            use super::*;

            const FILE: &str = concat!("tests/inputs/further/", $name, ".ho");

            #[test]
            fn is_proved_from_hints() {
                proves(&read(FILE));
            }

            #[test]
            fn is_proved_without_hints() {
                proves(without_hints(&read(FILE)));
            }

            #[test]
            fn has_a_twin_that_is_violated() {
                let twin = edited(&read(FILE), $from, $to);
                let report = verify_text(&twin, &["-n", $n, "--property", "agreement"]);
                report.expect($n, "agreement", "violated");
            }
        })*
    };
}

further! {
    blocking_ben_or "blocking-ben-or": "!= none) > f" => "!= none) >= max(f, 1)" at "3";
    boolean_one_third_rule "boolean-one-third-rule": "ones > 2n/3" => "ones > n/2" at "5";
    coord_uniform_voting "coord-uniform-voting": "k.vote = x" => "k.vote = x or k != m" at "2";
    corrupt_one_third_rule "corrupt-one-third-rule": "p)) <= f" => "p)) <= f + 1" at "3";
    deferred_paxos "deferred-paxos": "commit and count(inbox) > n/2" => "commit and count(inbox) > 0" at "3";
    fast_paxos "fast-paxos": "m.x) > 2n/3" => "m.x) > n/2" at "5";
    halting_paxos "halting-paxos": "= max(k." => "= min(k." at "3";
    lazy_paxos "lazy-paxos": "= max(k." => "= min(k." at "3";
    locks_and_releases "locks-and-releases": " and m.since > since" => "" at "3";
    most_recent_vote "most-recent-vote": "= max(k." => "= min(k." at "3";
    one_bit_paxos "one-bit-paxos": "= max(k." => "= min(k." at "3";
    rotating_last_voting "rotating-last-voting": "ack: ts = phase" => "ack: ts > 0" at "3";
    two_phase_commit "two-phase-commit": "m.yes) = n" => "m.yes) > n/2" at "3";
    two_round_paxos "two-round-paxos": "  plan := none\n" => "" at "3";
    two_thirds "two-thirds": "n > 3f" => "n > 2f" at "3";
    view_change "view-change": "k.view <= m.view" => "k.view >= m.view" at "3";
}

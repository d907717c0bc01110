//! Algorithms as others wrote them. `scripts/corpus` measures the whole of tests/corpus.

use super::assert_plainly_proved;
use crate::support::{PATIENT, read, refutes, verify};

macro_rules! corpus {
    ($($module:ident $name:literal)*) => {
        $(mod $module {
            use super::*;

            #[test]
            fn is_proved_without_hints() {
                let file = concat!("tests/corpus/development/", $name, ".ho");
                assert_plainly_proved(&verify(file, &["--no-hints", PATIENT]));
            }

            #[test]
            fn has_a_twin_that_is_violated() {
                let twin = concat!("tests/corpus/development/broken/", $name, ".ho");
                let text = read(twin);
                let (property, _) = text.strip_prefix("# Breaks ").unwrap().split_once(' ').unwrap();
                refutes(twin, "all", property, &[]);
            }
        })*
    };
}

corpus! {
    adopt_commit "adopt-commit"
    bracha_broadcast "bracha-broadcast"
    chaudhuri_k_set "chaudhuri-k-set"
    default_value_two_set "default-value-two-set"
    floodset "floodset"
    hurfin_raynal "hurfin-raynal"
    kset_agreement "kset-agreement"
    lamport_mutex "lamport-mutex"
    leaderless_mru "leaderless-mru"
    multi_writer_register "multi-writer-register"
    one_step_consensus "one-step-consensus"
    paxos_promises "paxos-promises"
    paxoslease_timers "paxoslease-timers"
    phase_king_threerounds "phase-king-threerounds"
    ricart_agrawala "ricart-agrawala"
    ricart_agrawala_permits "ricart-agrawala-permits"
    stable_leader_paxos "stable-leader-paxos"
    terminating_broadcast "terminating-broadcast"
    two_phase_commit "two-phase-commit"
    uniform_broadcast "uniform-broadcast"
}

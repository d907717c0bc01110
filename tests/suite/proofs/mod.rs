//! What a `proved` rests on. Each feature has a twin that is false, and that the prover must fail
//! to prove on its own: the search, which would hide a false proof, is switched off.

mod counting;
mod hints;
mod obligations;
mod sizes;
mod vacuity;

use crate::support::{edited, verify_text};

/// `property` fails at `n`, and neither engine proves it there or for all n.
#[track_caller]
fn is_refuted(text: &str, property: &str, n: &str) {
    let verdict = |flags: &[&str]| {
        let report = verify_text(text, &[flags, &["--property", property]].concat());
        let verdict = report.verdict(flags[1], property).to_owned();
        assert!(matches!(report.ran.code, 1 | 3), "{}\n{text}", report.ran);
        verdict
    };
    assert_eq!(verdict(&["-n", n]), "violated", "{text}");
    for (n, engine) in [(n, "exact"), (n, "counting"), ("all", "counting")] {
        let flags = [
            "-n",
            n,
            "--engine",
            engine,
            "--phases",
            "0",
            "--timeout",
            "1",
        ];
        assert_ne!(verdict(&flags), "vacuous", "{text}");
    }
}

/// `property` is proved by both engines, and is false at `n` after the edit.
#[track_caller]
fn twins(text: &str, property: &str, (from, to): (&str, &str), n: &str) {
    for (n, engine) in [(n, "exact"), ("all", "counting")] {
        let flags = ["-n", n, "--engine", engine, "--property", property];
        verify_text(text, &flags).expect(n, property, "proved");
    }
    is_refuted(&edited(text, from, to), property, n);
}

/// One test for each row: a property, an edit that breaks it at some n, and the algorithm.
macro_rules! twin_tests {
    ($($test:ident: $property:literal, $from:literal => $to:literal at $n:literal, $text:expr;)*) => {
        $(#[test]
        fn $test() {
            super::twins(&format!("algorithm Twin\n{}", $text), $property, ($from, $to), $n);
        })*
    };
}
use twin_tests;

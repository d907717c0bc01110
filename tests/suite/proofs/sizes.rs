//! A proof covers every phase and every n that it claims, and no fault hides in a large one.

use crate::support::{edited, read, verify, verify_text};

const PAIR: [&str; 2] = [
    "tests/inputs/one-third-rule.ho",
    "tests/inputs/last-voting.ho",
];

#[test]
fn a_range_a_large_n_and_all_n_are_proved() {
    for file in PAIR {
        for (n, results) in [("3..14", 48), ("1000", 4), ("all", 4)] {
            let report = verify(file, &["-n", n]);
            assert_eq!(report.expect_all("proved").results().len(), results);
        }
    }
}

#[test]
fn the_exact_engine_proves_three_to_six_processes() {
    for file in PAIR {
        let report = verify(file, &["-n", "3..6", "--engine", "exact"]);
        let results = report.expect_all("proved").results();
        assert!(results.iter().all(|result| result["engine"] == "exact"));
    }
}

fn faulty_when(condition: &str) -> String {
    let fault =
        format!("if ({condition}) and count(inbox) = 1 {{ decide x }}\nif count(inbox) > 2n/3");
    edited(&read(PAIR[0]), "if count(inbox) > 2n/3", &fault)
}

#[test]
fn a_fault_at_23_processes_is_found_when_all_n_are_asked() {
    let text = faulty_when("n = 23");
    let verdict = |n: &str, more: &[&str]| {
        let flags = [&["-n", n, "--property", "agreement"], more].concat();
        verify_text(&text, &flags)
            .verdict(n, "agreement")
            .to_owned()
    };
    assert_eq!(verdict("all", &[]), "violated");
    assert_eq!(
        verdict("all", &["--phases", "0", "--timeout", "3"]),
        "unknown"
    );
    assert_eq!(verdict("22", &[]), "proved");
}

#[test]
fn seeds_change_no_verdict() {
    for seed in ["1", "2", "3"] {
        verify("last-voting", &["--no-hints", "--seed", seed]).expect_all("proved");
    }
}

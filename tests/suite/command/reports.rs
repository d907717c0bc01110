//! The text and JSON reports, and exit codes.

use super::{FAILS_AT_TWO, LIGHTS, WRONG_HINT};
use crate::support::{Scratch, command, edited, heardof, run, verify, verify_text};

const VACUOUS: &str = "algorithm Never
var x: int := 0
round idle { x := 0 }
assume n = 2
property not_two: n != 2
";

#[test]
fn the_exit_code_is_the_same_in_each_format() {
    let scratch = Scratch::new();
    let pair = scratch.write("pair.ho", FAILS_AT_TWO);
    let vacuous = scratch.write("never.ho", VACUOUS);
    let cases: [(&[&str], i32); 8] = [
        (&[&pair, "-n", "3"], 0),
        (&[&pair, "-n", "2..3"], 1),
        (&[&pair, "--property", "absent"], 2),
        (&["absent.ho"], 2),
        (&[&vacuous, "-n", "3"], 3),
        (&[&vacuous, "-n", "2..3"], 1),
        (&["last-voting", "--timeout", "0.000001"], 3),
        (&[&pair, "--solver", "/absent/z3"], 4),
    ];
    for (args, code) in cases {
        run(command(&["verify"]).args(args)).exits(code);
        let report = verify(args[0], &args[1..]);
        assert_eq!(report.exits(code).json["format"], 1);
        assert_eq!(
            report.json["error"].is_string(),
            report.results().is_empty()
        );
    }
}

#[test]
fn json_has_one_result_for_each_n_and_property() {
    let report = verify("configs/last-voting.toml", &[]);
    report.expect_all("proved").exits(0);
    assert_eq!(report.json["algorithm"], "LastVoting");
    assert_eq!(report.results().len(), 12 * 4);
    for n in 3..=14 {
        for property in ["defined", "agreement", "validity", "termination"] {
            let result = report.result(n, property);
            assert!(
                result["n"].is_u64() && result["seconds"].is_f64(),
                "{result}"
            );
            assert_eq!(
                (&result["engine"], &result["from_all"]),
                (&"counting".into(), &true.into())
            );
        }
    }
}

#[test]
fn a_range_is_folded_and_names_the_proof_that_it_rests_on() {
    let ran = heardof(&["verify", "configs/last-voting.toml"]).exits(0);
    let lines: Vec<&str> = ran.stdout.lines().collect();
    assert_eq!(lines.len(), 5, "{ran}");
    assert!(
        lines[1].starts_with("  n = 3..14  defined      proved    by the proof for all n"),
        "{ran}"
    );
}

#[test]
fn an_n_that_differs_gets_rows_of_its_own() {
    let scratch = Scratch::new();
    let pair = scratch.write("pair.ho", FAILS_AT_TWO);
    let ran = heardof(&["verify", &pair, "-n", "1..5,9", "--property", "not_two"]).exits(1);
    ran.says("  n = 1, 3..5, 9  not_two  proved")
        .says("  n = 2           not_two  violated");
}

#[test]
fn a_two_phase_failure_fits_on_one_screen() {
    let ran = heardof(&["verify", "broken/last-voting-oldest-timestamp", "-n", "3"])
        .exits(1)
        .says("in phase 2");
    let all = format!("{}{}", ran.stderr, ran.stdout);
    assert!(all.lines().count() <= 40, "{ran}");
    assert!(all.lines().all(|line| line.chars().count() <= 100), "{ran}");
}

#[test]
fn a_run_is_shown_once_however_many_n_it_fails_at() {
    let ran = heardof(&["verify", LIGHTS, "-n", "2..4"])
        .exits(1)
        .says("n = 2..4");
    let single = heardof(&["verify", LIGHTS, "-n", "2"]).exits(1);
    assert_eq!(
        ran.stdout.lines().count(),
        single.stdout.lines().count(),
        "{ran}"
    );
}

#[test]
fn a_wrong_hint_is_underlined_at_its_failing_conjunct() {
    let scratch = Scratch::new();
    let ran = heardof(&["verify", &scratch.write("counter.ho", WRONG_HINT)]);
    let ran = ran.says("counter.ho:6:").says("may be unreachable");
    let underlines: Vec<&str> = ran
        .stdout
        .lines()
        .filter(|line| line.contains("^^^"))
        .collect();
    assert_eq!(underlines.len(), 1, "{ran}");
    let quoted = ran
        .stdout
        .lines()
        .find(|line| line.starts_with("6 |"))
        .unwrap();
    assert!(underlines[0].find('^') > quoted.find("and"), "{ran}");
}

#[test]
fn an_unknown_gives_its_place_and_its_failed_step_in_both_formats() {
    // True for a million phases, which no search reaches.
    let text = edited(WRONG_HINT, "p.x >= 0", "p.x < 2000000");
    let report = verify_text(&text, &["--phases", "2"]);
    let result = report.exits(3).result("all", "natural");
    assert_eq!(result["cause"], "inconclusive", "{}", report.ran);
    assert!(
        result["location"]["text"]
            .as_str()
            .unwrap()
            .starts_with("p.x <")
            && result["step"].is_object(),
        "{result}"
    );
    let scratch = Scratch::new();
    let ran = heardof(&[
        "verify",
        &scratch.write("counter.ho", text),
        "--phases",
        "2",
    ])
    .exits(3);
    assert_eq!(ran.stdout.matches("may be unreachable").count(), 1, "{ran}");
    ran.says("unknown (natural; all n): ").says("^^^");
}

#[test]
fn an_inferred_block_pasted_back_proves_the_file() {
    let source = heardof(&["show", "last-voting"]).stdout;
    let bare = source.split("\nproof").next().unwrap();
    let scratch = Scratch::new();
    let block = heardof(&["infer", &scratch.write("bare.ho", bare)])
        .exits(0)
        .stdout;
    assert!(
        block.contains("proof {") && block.contains("locked"),
        "{block}"
    );
    verify_text(&format!("{bare}\n{block}"), &[])
        .expect_all("proved")
        .exits(0);
}

#[test]
fn infer_prints_no_block_for_a_broken_algorithm() {
    let ran = heardof(&["infer", "broken/one-third-rule-weak-threshold"])
        .exits(1)
        .says("violated");
    assert_eq!(ran.stdout, "");
}

#[test]
fn every_report_states_what_is_behind_its_verdicts() {
    let said = |line: &str| heardof(&line.split(' ').collect::<Vec<_>>());
    let threshold = "tests/inputs/released/threshold.ho --set k=1 --seed 7";
    let line = format!("verify {threshold} -n 2 --engine exact");
    said(&line)
        .says("Threshold with k = 1, any limit (z3")
        .says(", engine exact, seed 7)");
    let json = crate::support::Report::of(said(&format!("{line} --format json"))).json;
    let setting = serde_json::json!([
        json["params"],
        json["solver"]["name"],
        json["engine"],
        json["seed"]
    ]);
    assert_eq!(setting, serde_json::json!([{"k": 1}, "z3", "exact", 7]));
    said(&format!("simulate {threshold}"))
        .says("with k = 1, random limit")
        .says("seed 7");
}

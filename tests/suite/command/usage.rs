//! Commands that need no solver, and flags that are refused.

use std::process::Command;

use crate::support::{Scratch, command, heardof, read, run, verify};

#[test]
fn everything_listed_can_be_shown_and_checked_from_any_folder() {
    let elsewhere = Scratch::new();
    let away = |args: &[&str]| run(command(args).current_dir(elsewhere.root())).exits(0);
    let list = away(&["list"]).stdout;
    let names: Vec<&str> = list
        .lines()
        .map(|line| line.split_once("  ").unwrap().0)
        .collect();
    assert!(names.contains(&"last-voting") && names.iter().any(|name| name.starts_with("broken/")));
    for name in &names {
        assert_eq!(
            away(&["show", name]).stdout,
            read(&format!("algorithms/{name}.ho"))
        );
    }
    let checked = away(&[&["check"], &names[..]].concat());
    assert_eq!(checked.stdout.matches(": ok: ").count(), names.len());
}

#[test]
fn a_file_wins_over_a_bundled_name_but_a_folder_does_not() {
    let scratch = Scratch::new();
    scratch.write("last-voting", super::FAILS_AT_TWO);
    scratch.write("ben-or/notes", "");
    let checked = run(command(&["check", "last-voting", "ben-or"]).current_dir(scratch.root()));
    checked.exits(0).says("ok: Pair").says("ok: BenOr");
}

#[test]
fn a_missing_target_gets_a_suggestion() {
    heardof(&["verify", "last-votin"])
        .exits(2)
        .says("did you mean `last-voting`?");
    heardof(&["show", "benor"])
        .exits(2)
        .says("did you mean `ben-or`?");
    heardof(&["check", "algorithms/ben-or"])
        .exits(2)
        .says("did you mean `algorithms/ben-or.ho`?");
    heardof(&["check", "ben-or-two-votes"])
        .exits(2)
        .says("`broken/ben-or-two-votes`?");
    heardof(&["check", "raft.ho"]).exits(2).says("heardof list");
}

#[test]
fn check_goes_on_after_an_error_and_still_fails() {
    let scratch = Scratch::new();
    let bad = scratch.write("bad.ho", "algorithm Bad\nround r { x := 1 }\n");
    heardof(&["check", &bad, "ben-or"])
        .exits(2)
        .says("bad.ho:2:11")
        .says("ok: BenOr");
}

#[test]
fn bad_flags_are_refused_with_the_cause() {
    let cases: [(&[&str], &str); 20] = [
        (&["-n", "0"], "at least 1"),
        (&["-n", "-3"], "such as `5`"),
        (&["-n", "3-14"], "such as `3..14`"),
        (&["-n", "14..3"], "did you mean `3..14`?"),
        (&["-n", "1..18446744073709551615"], "the limit is 10000"),
        (&["-n", "99999999999999999999"], "64 bits"),
        (&["--engine", "exact"], "-n"),
        (&["--engine", "exact", "-n", "1000"], "not 1000"),
        (&["--engine", "exakt"], "exact"),
        (&["--set", "alpha"], "NAME=VALUE"),
        (&["--set", "alpha=1.5"], "an integer"),
        (&["--set", "alfa=1"], "`alpha`"),
        (&["--set", "n=4"], "with `-n`"),
        (&["--set", "alpha=9", "-n", "3..5"], "alpha = 9"),
        (
            &["--property", "agreement,validty"],
            "did you mean `validity`?",
        ),
        (&["--timeout", "0"], "positive"),
        (&["--timeout", "nan"], "positive"),
        (&["--phases", "-1"], "from 0 to"),
        (&["--values", "3"], "--engine spin"),
        (&["--engine", "spin", "--values", "0"], "from 1 to"),
    ];
    for (flags, cause) in cases {
        let ran = run(command(&["verify", "hybrid-1"]).args(flags))
            .exits(2)
            .says(cause);
        assert_eq!(ran.stdout, "");
    }
    heardof(&["verify", "ben-or", "--property", "termination"])
        .exits(2)
        .says("`termination` block");
    heardof(&[]).exits(2).says("Usage");
}

#[test]
fn extreme_but_lawful_flags_work() {
    let flags = [
        "-n",
        "3,18446744073709551615,3,all",
        "--timeout",
        "1e300",
        "--seed",
        "4294967295",
    ];
    let report = verify(
        "last-voting",
        &[
            &flags[..],
            &["--property", "agreement", "--property", "agreement"],
        ]
        .concat(),
    );
    report.expect_all("proved").exits(0);
    assert_eq!(report.results().len(), 3);
}

#[test]
fn completions_load_in_a_shell() {
    let scratch = Scratch::new();
    let script = scratch.write(
        "heardof.bash",
        heardof(&["completions", "bash"]).exits(0).stdout,
    );
    let ask = r#". "$0"; COMP_WORDS=(heardof verify --no); COMP_CWORD=2; _heardof heardof --no verify; echo "${COMPREPLY[@]}""#;
    assert_eq!(
        run(Command::new("bash").args(["-c", ask, &script])).stdout,
        "--no-hints\n"
    );
    for shell in ["zsh", "fish"] {
        heardof(&["completions", shell]).exits(0).says("no-hints");
    }
}

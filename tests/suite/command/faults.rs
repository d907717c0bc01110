//! Solvers that misbehave. None may earn a `proved`, cause a panic or hang.

use super::real_z3;
use super::running::assert_all_end;
use crate::support::{Report, Scratch, heardof, verify};

/// A solver that finds the first problem, the empty one, satisfiable, and then runs `reply` at
/// each check. Its name spares it the question of its version.
fn replying(scratch: &Scratch, reply: &str) -> String {
    let check = format!("if [ \"$tried\" ]; then {reply}; else tried=1; echo sat; fi");
    let body = format!("while read -r line; do case $line in *check-sat*) {check};; esac; done");
    scratch.script("z3", &body)
}

/// Each engine's report on a correct algorithm.
fn reports(solver: &str, timeout: &str) -> [Report; 3] {
    [("auto", "all"), ("counting", "4"), ("exact", "4")].map(|(engine, n)| {
        let flags = [
            "--solver",
            solver,
            "--engine",
            engine,
            "-n",
            n,
            "--timeout",
            timeout,
        ];
        verify("one-third-rule", &flags)
    })
}

#[track_caller]
fn assert_fault(solver: &str, message: &str) {
    for report in reports(solver, "60") {
        report.expect_all("unknown").exits(4);
        let result = &report.results()[0];
        assert_eq!(result["cause"], "fault", "{}", report.ran);
        assert!(
            result["reason"].as_str().unwrap().contains(message),
            "{}",
            report.ran
        );
    }
    heardof(&["verify", "one-third-rule", "--solver", solver])
        .exits(4)
        .says("unknown");
}

#[test]
fn one_that_never_answers_times_out_and_is_killed() {
    let scratch = Scratch::new();
    let record = scratch.path("pids");
    let body = format!("trap '' TERM INT HUP; sleep 3600 & echo $$ $! >>'{record}'; wait");
    for report in reports(&scratch.script("silent", &body), "0.5") {
        report.expect_all("unknown").exits(3);
        assert_eq!(report.results()[0]["cause"], "timeout", "{}", report.ran);
    }
    let pids = scratch.read("pids");
    assert_all_end(
        &pids
            .split_whitespace()
            .map(|pid| pid.parse().unwrap())
            .collect::<Vec<_>>(),
    );
}

#[test]
fn one_that_answers_unknown_proves_nothing() {
    let scratch = Scratch::new();
    for report in reports(&replying(&scratch, "echo unknown"), "2") {
        report.expect_all("unknown").exits(3);
    }
}

#[test]
fn an_error_before_unsat_is_a_fault() {
    let scratch = Scratch::new();
    assert_fault(
        &replying(&scratch, r#"echo '(error "out of luck")'; echo unsat"#),
        "out of luck",
    );
}

#[test]
fn a_script_that_calls_everything_unsat_is_found_out() {
    let scratch = Scratch::new();
    let body = "while read -r line; do case $line in *check-sat*) echo failed >&2; echo unsat;; esac; done";
    assert_fault(&scratch.script("z3", body), "`unsat` to an empty problem");
}

#[test]
fn a_line_that_only_begins_with_unsat_is_a_fault() {
    let scratch = Scratch::new();
    assert_fault(
        &replying(&scratch, "echo unsatisfied dependency"),
        "unsatisfied dependency",
    );
}

#[test]
fn dying_in_the_middle_of_a_reply_is_a_fault() {
    for part in ["uns", "unsat"] {
        let scratch = Scratch::new();
        let solver = replying(
            &scratch,
            &format!("printf {part}; echo 'out of memory' >&2; kill -9 $$"),
        );
        assert_fault(&solver, "broke off");
        assert_fault(&solver, "out of memory");
    }
}

#[test]
fn dying_at_once_is_a_fault_that_quotes_its_last_words() {
    let scratch = Scratch::new();
    assert_fault(
        &scratch.script("z3", "echo 'no libgmp' >&2; exit 127"),
        "no libgmp",
    );
}

#[test]
fn bytes_that_are_not_text_are_a_fault() {
    let scratch = Scratch::new();
    assert_fault(
        &replying(&scratch, r"printf '\377\376é\033[2J\n'"),
        "replied",
    );
}

#[test]
fn sat_without_a_model_is_never_a_violation() {
    let scratch = Scratch::new();
    let body = "while read -r line; do case $line in *check-sat*) echo sat;; *get-value*) echo '()';; esac; done";
    assert_fault(&scratch.script("z3", body), "replied");
}

#[test]
fn a_flood_on_standard_error_does_no_harm() {
    let scratch = Scratch::new();
    let body = format!(
        "yes noise | head -c 2000000 >&2; exec '{}' \"$@\"",
        real_z3()
    );
    verify(
        "last-voting",
        &["--solver", &scratch.script("noisy", &body)],
    )
    .expect_all("proved")
    .exits(0);
}

#[test]
fn a_wrapper_that_forks_works_from_a_path_with_spaces_and_quotes() {
    let scratch = Scratch::new();
    let body = format!("'{}' \"$@\"; exit $?", real_z3());
    let solver = scratch.script("my solvers/it's $HOME; é", &body);
    let report = verify("last-voting", &["--solver", &solver]);
    report.expect_all("proved").exits(0);
    assert_eq!(report.json["solver"]["path"], solver);
}

#[test]
fn a_fault_is_not_masked_by_a_later_success() {
    let scratch = Scratch::new();
    let once = scratch.path("failed");
    let body = format!(
        "mkdir '{once}' 2>/dev/null && exit 1; exec '{}' \"$@\"",
        real_z3()
    );
    let solver = scratch.script("z3", &body);
    let flags = |n| {
        [
            "--solver", &solver, "--engine", "exact", "--phases", "0", "-n", n,
        ]
    };
    let report = verify("one-third-rule", &flags("3..4"));
    report.exits(4).expect(4, "agreement", "proved");
}

//! Signals, `--watch`, terminals and pipes.

use std::process::{Command, Stdio};

use rustix::process::Signal;
use serde_json::Value;

use super::running::{Running, assert_all_end};
use super::{FAILS_AT_TWO, real_z3};
use crate::support::{Scratch, command, edited, heardof, run};

/// Quick at n = 3, and hopeless at n = 20.
fn endless(solver: &str, format: &str) -> Running {
    let flags = [
        "--engine",
        "exact",
        "-n",
        "3,20",
        "--timeout",
        "3600",
        "--solver",
        solver,
        "--format",
        format,
    ];
    let running = Running::start(command(&["verify", "one-third-rule"]).args(flags));
    running.await_text("n = 3: 4 proved", 1);
    running
}

#[test]
fn ctrl_c_and_sigterm_print_the_results_so_far_and_leave_nothing() {
    for (signal, format) in [(Signal::INT, "text"), (Signal::TERM, "json")] {
        let mut running = endless("z3", format);
        let processes = running.await_program("z3");
        assert_eq!(running.end_with(signal), Some(3), "{}", running.said());
        assert_all_end(&processes);
        assert_eq!(running.litter(), [""; 0]);
        let report = running.stdout();
        assert!(
            report.contains("proved") && report.contains("interrupted"),
            "{report}"
        );
        if format == "json" {
            let report: Value = serde_json::from_str(&report).unwrap();
            assert_eq!(report["results"].as_array().unwrap().len(), 8);
        }
    }
}

#[test]
fn sigkill_leaves_no_solver_even_behind_a_wrapper() {
    let scratch = Scratch::new();
    // The sleep stands for a solver that is too busy to notice that its input has closed.
    let body = format!("sleep 3600 & timeout 3600 '{}' \"$@\"; exit $?", real_z3());
    let mut running = endless(&scratch.script("wrapper", &body), "text");
    let processes = running.await_program("z3");
    assert_eq!(running.end_with(Signal::KILL), None);
    assert_all_end(&processes);
}

#[test]
fn no_signal_leaves_spin_searching() {
    for (signal, code) in [(Signal::INT, Some(3)), (Signal::KILL, None)] {
        let flags = [
            "--engine",
            "spin",
            "-n",
            "6",
            "--values",
            "3",
            "--timeout",
            "3600",
        ];
        let mut running = Running::start(command(&["verify", "last-voting"]).args(flags));
        let processes = running.await_program("cc1");
        assert_eq!(running.end_with(signal), code, "{}", running.said());
        assert_all_end(&processes);
    }
}

#[test]
fn watch_verifies_each_save_and_outlives_errors() {
    let scratch = Scratch::new();
    let file = scratch.write("pair.ho", FAILS_AT_TWO);
    let config = scratch.write("pair.toml", "algorithm = 'pair.ho'\nn = 2");
    let mut running = Running::start(&mut command(&["verify", &config, "--watch"]));
    running.await_text("violated", 1);
    scratch.write("pair.ho", edited(FAILS_AT_TWO, "x := 0 }", "y := 0 }"));
    running.await_text("error", 1);
    // As editors do it: the file is away for a moment, and another takes its name.
    std::fs::remove_file(&file).unwrap();
    running.await_text("no file", 1);
    std::fs::rename(
        scratch.write(
            "draft",
            edited(FAILS_AT_TWO, "not_two: n != 2", "mended: n != 5"),
        ),
        &file,
    )
    .unwrap();
    running.await_text("mended", 1);
    scratch.write("pair.toml", "algorithm = 'pair.ho'\nn = 7");
    running.await_text("  n = 7  defined", 1);
    assert_eq!(running.end_with(Signal::INT), Some(0), "{}", running.said());
}

#[test]
fn a_save_cancels_the_work_under_way() {
    let scratch = Scratch::new();
    let config = "algorithm = 'one-third-rule'\nengine = 'exact'\ntimeout = 3600\nn = 20";
    let path = scratch.write("slow.toml", config);
    let mut running = Running::start(&mut command(&["verify", &path, "--watch"]));
    running.await_program("z3");
    scratch.write("slow.toml", edited(config, "n = 20", "n = 3"));
    running.await_text("watching", 1);
    assert_eq!(
        running.end_with(Signal::TERM),
        Some(0),
        "{}",
        running.said()
    );
    assert!(
        !running.stdout().contains("unknown"),
        "{}",
        running.stdout()
    );
}

#[test]
fn watch_needs_a_file() {
    heardof(&["verify", "last-voting", "--watch"])
        .exits(2)
        .says("heardof show");
    heardof(&["verify", "absent.ho", "--watch"])
        .exits(2)
        .says("no file `absent.ho`");
}

#[test]
fn a_closed_pipe_changes_no_exit_code() {
    let violated = "broken/one-third-rule-weak-threshold";
    let commands: [(&[&str], i32); 6] = [
        (&["list"], 0),
        (&["completions", "bash"], 0),
        (&["check", "absent.ho"], 2),
        (&["verify", "last-voting"], 0),
        (&["verify", violated, "-n", "3"], 1),
        (&["verify", violated, "-n", "3", "--format", "json"], 1),
    ];
    for (args, code) in commands {
        let closed = || Stdio::from(std::io::pipe().unwrap().1);
        let status = command(args)
            .stdout(closed())
            .stderr(closed())
            .status()
            .unwrap();
        assert_eq!(status.code(), Some(code), "{args:?}");
    }
}

#[test]
fn a_full_disk_is_a_fault_which_only_a_violation_outranks() {
    for (target, code) in [("last-voting", 4), ("broken/last-voting-half-quorums", 1)] {
        let full = std::fs::File::create("/dev/full").unwrap();
        run(command(&["verify", target]).stdout(full))
            .exits(code)
            .says("cannot write");
    }
}

#[test]
fn a_terminal_gets_a_bar_and_colours_and_a_pipe_plain_lines() {
    let args = [
        "verify",
        "one-third-rule",
        "-n",
        "2..3",
        "--engine",
        "exact",
    ];
    let line = format!("stty cols 100 rows 40; \"$HEARDOF\" {}", args.join(" "));
    let mut script = Command::new("script");
    script
        .args(["-qec", &line, "/dev/null"])
        .env("HEARDOF", env!("CARGO_BIN_EXE_heardof"));
    script
        .env("TERM", "xterm")
        .env("SHELL", "/bin/sh")
        .env_remove("NO_COLOR")
        .env_remove("HEARDOF_SOLVER");
    run(&mut script).exits(0).says("/8 ").says("\x1b[32mproved");

    let piped = heardof(&args).exits(0);
    assert_eq!(
        piped.stderr,
        "checking OneThirdRule for n = 2..3\nn = 2: 4 proved\nn = 3: 4 proved\n"
    );
    assert!(!piped.stdout.contains(['\x1b', '\r']), "{piped}");
    assert_eq!(run(command(&args).arg("--quiet")).stderr, "");
}

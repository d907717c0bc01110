//! Requests that SPIN cannot take, missing tools, and searches that end early.

use std::os::unix::fs::symlink;

use super::words;
use crate::support::{Report, Scratch, command, heardof, run};

fn spin_with(variable: &str, value: &str, flags: &str) -> Report {
    let line = format!("verify --engine spin --format json {flags}");
    Report::of(run(command(&words(&line)).env(variable, value)))
}

#[test]
fn spin_needs_a_finite_instance() {
    for (flags, advice) in [
        ("one-third-rule", "-n 3"),
        ("one-third-rule -n 31", "1 to 30 processes"),
        ("hybrid-1 -n 3", "--set alpha="),
        ("hybrid-1 -n 3 --set alpha=2", "alpha < n/2"),
    ] {
        let line = format!("verify --engine spin {flags}");
        heardof(&words(&line)).exits(2).says(advice);
    }
}

#[test]
fn an_integer_that_would_wrap_is_refused_at_its_place() {
    let text = "algorithm Growing\nvar size: int := 1\nround r { size := 1000size }";
    let scratch = Scratch::new();
    let file = scratch.write("growing.ho", text);
    let verify = ["verify", &file, "--engine", "spin", "-n", "1"];
    heardof(&verify)
        .exits(2)
        .says("32 bits")
        .says("growing.ho:3");
}

#[test]
fn a_missing_tool_comes_with_the_way_to_install_it() {
    let scratch = Scratch::new();
    let missing = |package: &str| {
        let report = spin_with("PATH", &scratch.path(""), "one-third-rule -n 2");
        report.expect_all("unknown").exits(4);
        let advice = format!("apt-get install {package}");
        assert!(
            report.reason(2, "agreement").contains(&advice),
            "{}",
            report.ran
        );
    };
    missing("spin");
    symlink(which::which("spin").unwrap(), scratch.path("spin")).unwrap();
    missing("gcc");
}

/// The real verifier, under a compiler that tightens one of its limits.
#[test]
fn a_search_cut_short_is_unknown() {
    let cc = which::which("cc").unwrap();
    let shallow = r#"mv pan real; printf '#!/bin/sh\nexec ./real "$@" -m40\n' >pan; chmod +x pan"#;
    for (flag, afterwards, limit) in [
        ("-DMEMLIM=1", "", "memory"),
        ("-DVECTORSZ=16", "", "bytes a state"),
        ("", shallow, "depth"),
    ] {
        let scratch = Scratch::new();
        let compile = format!("'{}' \"$@\" -O0 {flag} || exit", cc.display());
        scratch.script(
            "cc",
            &format!("{compile}\n[ -f pan ] || exit 0\n{afterwards}"),
        );
        let path = format!("{}:{}", scratch.path(""), std::env::var("PATH").unwrap());
        let report = spin_with("PATH", &path, "one-third-rule -n 3 --timeout 900");
        report.expect_all("unknown").exits(3);
        assert!(
            report.reason(3, "agreement").contains(limit),
            "{}",
            report.ran
        );
    }
}

#[test]
fn a_time_out_leaves_no_files() {
    let scratch = Scratch::new();
    let report = spin_with("TMPDIR", &scratch.path(""), "last-voting -n 7 --timeout 1");
    report.expect_all("unknown").exits(3);
    assert!(report.reason(7, "agreement").contains("timed out"));
    assert_eq!(scratch.root().read_dir().unwrap().count(), 0);
}

//! Each supported solver, really used.

use itertools::Itertools;

use crate::support::{Scratch, verify};

const BROKEN: &str = "broken/last-voting-oldest-timestamp";

/// Proves and refutes with `solver`, and returns the version that the running process told.
fn exercise(solver: &str, name: &str) -> String {
    let proved = verify("last-voting", &["--solver", solver]);
    proved.expect_all("proved").exits(0);
    assert_eq!(proved.json["solver"]["name"], name);
    let exact = [
        "--solver",
        solver,
        "--engine",
        "exact",
        "-n",
        "3",
        "--property",
        "agreement",
    ];
    verify(BROKEN, &exact)
        .expect(3, "agreement", "violated")
        .exits(1);
    proved.json["solver"]["version"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn an_old_and_a_new_z3_prove_every_n() {
    let all = which::which_all("z3")
        .unwrap()
        .map(|path| path.canonicalize().unwrap())
        .unique();
    let versions: Vec<String> = all
        .map(|path| exercise(path.to_str().unwrap(), "z3"))
        .collect();
    for major in ["4.", "5."] {
        let found = versions.iter().any(|version| version.starts_with(major));
        assert!(found, "no Z3 {major}x among {versions:?}: run scripts/test");
    }
}

#[test]
fn cvc5_proves_every_n() {
    assert!(exercise("cvc5", "cvc5").starts_with("1."));
}

#[test]
fn yices_proves_every_n() {
    assert!(exercise("yices", "yices").starts_with("2."));
}

#[test]
fn a_wrapper_is_recognised_by_what_it_runs() {
    let scratch = Scratch::new();
    for (program, name) in [("cvc5", "cvc5"), ("yices-smt2", "yices")] {
        let wrapper = scratch.script(&format!("{name}/solve"), &format!("exec {program} \"$@\""));
        let report = verify(
            "one-third-rule",
            &["--solver", &wrapper, "--engine", "exact", "-n", "2"],
        );
        assert_eq!(report.expect_all("proved").json["solver"]["name"], name);
    }
}

//! `heardof export`, and how output files are written.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use itertools::Itertools;
use serde_json::Value;

use crate::support::{Scratch, command, heardof, read, run};

fn names_in(folder: &str) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<String> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

/// The files that the folder's manifest lists, and the manifest.
fn obligations(folder: &str) -> (Vec<String>, Value) {
    let manifest: Value = serde_json::from_str(&read(&format!("{folder}/manifest.json"))).unwrap();
    let listed = manifest["obligations"].as_array().unwrap().iter();
    let files = listed.map(|obligation| obligation["file"].as_str().unwrap().to_owned());
    (files.collect(), manifest)
}

fn assert_rechecked(checker: &str, algorithm: &str, flags: &[&str]) {
    let scratch = Scratch::new();
    let folder = scratch.path("a proof");
    run(command(&["export", algorithm, "-o", &folder]).args(flags)).exits(0);
    let (files, manifest) = obligations(&folder);
    assert_eq!(names_in(&folder).len(), files.len() + 3);
    assert_eq!(
        manifest["source"],
        read(&format!("algorithms/{algorithm}.ho"))
    );
    assert!(
        manifest["obligations"].to_string().contains("agreement"),
        "{manifest}"
    );
    for file in files {
        let checked = run(Command::new(checker).arg(&file).current_dir(&folder)).exits(0);
        // Yices also says it at an assertion that settles the matter.
        let said: Vec<&str> = checked
            .stdout
            .lines()
            .chain(checked.stderr.lines())
            .dedup()
            .collect();
        assert_eq!(said, ["unsat"], "{algorithm}: {file}");
    }
}

#[test]
fn each_smtlib_file_is_unsat_under_plain_z3() {
    assert_rechecked("z3", "last-voting", &["--to", "smtlib"]);
    assert_rechecked("z3", "one-third-rule", &["--to", "smtlib"]);
    assert_rechecked(
        "z3",
        "one-third-rule",
        &["--to", "smtlib", "--engine", "exact", "-n", "3"],
    );
}

#[test]
fn smtlib_files_keep_to_the_standard() {
    let text = "algorithm Größe var α: int := 0
        round r { α := (α - 3) mod 2 + 2 * (((0 - phase) div 3) div 2) }
        property p: forall q in procs: q.α <= 1";
    let scratch = Scratch::new();
    let file = scratch.write("a.ho", text);
    for (target, n) in itertools::iproduct!([file.as_str(), "one-third-rule"], ["all", "2"]) {
        let scratch = Scratch::new();
        let folder = scratch.path("proof");
        heardof(&["export", "--to", "smtlib", target, "-n", n, "-o", &folder]).exits(0);
        for file in obligations(&folder).0 {
            let mut cvc5 = Command::new("cvc5");
            let checked = run(cvc5.args(["--strict-parsing", &file]).current_dir(&folder));
            assert_eq!(checked.stdout, "unsat\n", "{checked}");
        }
    }
}

#[test]
fn each_yices_file_is_unsat_under_yices() {
    assert_rechecked("yices", "last-voting", &["--to", "yices", "-n", "3"]);
    assert_rechecked("yices", "one-third-rule", &["--to", "yices", "-n", "4"]);
}

#[test]
fn without_a_proof_nothing_is_exported() {
    let scratch = Scratch::new();
    let folder = scratch.path("proof");
    let broken = "broken/one-third-rule-weak-threshold";
    heardof(&["export", "--to", "smtlib", broken, "-o", &folder])
        .exits(1)
        .says("violated");
    assert!(!Path::new(&folder).exists());
}

#[test]
fn a_second_proof_replaces_the_first_and_nothing_else() {
    let scratch = Scratch::new();
    let folder = scratch.path("LastVoting-smtlib");
    let export = |flags: &[&str]| {
        run(command(&["export", "--to", "smtlib", "last-voting"])
            .args(flags)
            .current_dir(scratch.root()))
    };
    export(&[]).exits(0);
    let before = names_in(&folder).len();
    scratch.write("LastVoting-smtlib/mine.smt2", "");
    export(&["--property", "defined"]).exits(0);
    let mut expected = obligations(&folder).0;
    expected.extend(["manifest.json", "mine.smt2", "proof.json", "source.ho"].map(String::from));
    expected.sort();
    assert!(expected.len() < before);
    assert_eq!(names_in(&folder), expected);

    scratch.write("site/manifest.json", "{}");
    export(&["-o", "site"])
        .exits(2)
        .says("not the manifest of a proof");
    assert_eq!(scratch.read("site/manifest.json"), "{}");
}

#[test]
fn a_finite_model_needs_one_n_and_every_parameter() {
    for language in ["promela", "promela-async", "pluscal"] {
        heardof(&["export", "--to", language, "hybrid-1"])
            .exits(2)
            .says("`-n 3`");
        heardof(&["export", "--to", language, "hybrid-1", "-n", "3"])
            .exits(2)
            .says("--set alpha=VALUE");
    }
}

#[test]
fn pluscal_comes_with_its_config() {
    let scratch = Scratch::new();
    for (path, folder, names) in [
        ("new", "new", ["BenOr.cfg", "BenOr.tla"]),
        ("new/Mine.tla", "new", ["Mine.cfg", "Mine.tla"]),
    ] {
        heardof(&[
            "export",
            "--to",
            "pluscal",
            "ben-or",
            "-n",
            "3",
            "-o",
            &scratch.path(path),
        ])
        .exits(0);
        assert!(names_in(&scratch.path(folder)).ends_with(&names.map(String::from)));
    }
}

#[test]
fn an_output_file_is_replaced_whole_through_its_link_with_its_permissions() {
    let scratch = Scratch::new();
    let file = scratch.write("out/model.pml", "old");
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    let (link, reader) = (scratch.path("link.pml"), fs::File::open(&file).unwrap());
    symlink(&file, &link).unwrap();
    let export = ["export", "--to", "promela", "ben-or", "-n", "3"];
    run(command(&export).args(["-o", &link])).exits(0);

    assert_eq!(read(&file), heardof(&export).stdout);
    assert_eq!(
        run(command(&export).args(["-o", "/dev/stdout"])).stdout,
        read(&file)
    );
    assert_eq!(std::io::read_to_string(reader).unwrap(), "old");
    assert_eq!(
        fs::metadata(&file).unwrap().permissions().mode() & 0o777,
        0o640
    );
    assert_eq!(names_in(&scratch.path("out")), ["model.pml"]);
}

#[test]
fn an_output_that_would_fail_or_destroy_the_input_is_refused() {
    let scratch = Scratch::new();
    let text = read("algorithms/ben-or.ho");
    let file = scratch.write("ben-or.ho", &text);
    for (path, cause) in [
        ("./ben-or.ho", "an input"),
        ("absent/model.pml", "no folder"),
        ("", "a folder"),
    ] {
        heardof(&[
            "export",
            "--to",
            "promela",
            &file,
            "-n",
            "3",
            "-o",
            &scratch.path(path),
        ])
        .exits(2)
        .says(cause);
    }
    assert_eq!(read(&file), text);
}

#[test]
fn a_proof_keeps_its_warnings_and_says_what_was_set() {
    let scratch = Scratch::new();
    let text = "algorithm Late  param start  var x: value := input
        round r { send x to all  if phase >= start { decide 0 } }
        proof { locked v: v = 0 }";
    let (file, folder) = (scratch.write("late.ho", text), scratch.path("proof"));
    let flags = [
        &file,
        "--set=start=100000",
        "--property=agreement",
        "--timeout=10",
    ];
    run(command(&["export", "--to", "smtlib", "-o", &folder]).args(flags))
        .exits(0)
        .says("may be vacuous");
    let (files, manifest) = obligations(&folder);
    assert!(manifest["warnings"].to_string().contains("may be vacuous"));
    assert!(
        read(&format!("{folder}/{}", files[0])).starts_with("; Late, every n, start = 100000:")
    );
    let inferred = run(command(&["infer"]).args(flags))
        .exits(0)
        .says("may be vacuous");
    assert!(!inferred.stdout.contains("warning"), "{inferred}");
}

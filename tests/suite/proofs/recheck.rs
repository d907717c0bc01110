//! `heardof recheck`, on folders that are sound, altered, old, or about another algorithm.

use std::fs;
use std::process::Command;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::{Ran, Report, Scratch, edited, heardof, read, run};

const ONE_THIRD_RULE: &str = "tests/inputs/hinted/one-third-rule.ho";
const FORMAT_1: &str = "tests/inputs/released/proof";
const FORMAT_2: &str = "tests/inputs/proof-format-2";

fn exported(target: &str, flags: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    heardof(
        &[
            &["export", "--to", "smtlib", target, "-o", &scratch.path("")],
            flags,
        ]
        .concat(),
    )
    .exits(0);
    scratch
}

fn copy_of(folder: &str) -> Scratch {
    let scratch = Scratch::new();
    run(Command::new("cp").args(["-R", &format!("{folder}/."), &scratch.path("")])).exits(0);
    scratch
}

fn recheck(folder: &Scratch, more: &[&str]) -> Ran {
    heardof(&[&["recheck", &folder.path("")], more].concat())
}

/// What the JSON says of one property.
fn result(folder: &Scratch, more: &[&str], property: &str) -> Value {
    let report = Report::of(recheck(folder, &[more, &["--format", "json"]].concat()));
    let found = report
        .results()
        .iter()
        .find(|it| it["property"] == property);
    found.unwrap_or_else(|| panic!("{}", report.ran)).clone()
}

fn names_in(folder: &str) -> Vec<String> {
    let names = fs::read_dir(folder)
        .unwrap()
        .map(|it| it.unwrap().file_name());
    names.map(|it| it.into_string().unwrap()).sorted().collect()
}

/// Without hints, it passes on two solvers. It fails against each of its broken variants, and
/// against a twin in which each process first decides its own input.
fn assert_rechecks(name: &str) {
    let folder = exported(name, &["--no-hints", "--timeout", "600"]);
    for solver in ["z3", "yices"] {
        let ran = recheck(&folder, &[name, "--solver", solver]).exits(0);
        assert!(
            ran.stdout.contains(solver) && ran.stdout.contains("confirmed"),
            "{ran}"
        );
    }
    let text = read(&format!("algorithms/{name}.ho"));
    let code = text
        .lines()
        .filter_map(|line| line.split('#').next())
        .join("\n");
    let hasty = Scratch::new();
    let hasty = hasty.write(
        "twin.ho",
        edited(&code, " decide ", " decide input decide "),
    );
    let variants = names_in("algorithms/broken").into_iter();
    let variants = variants
        .filter(|it| it.starts_with(name))
        .map(|it| format!("algorithms/broken/{it}"));
    for twin in variants.chain([hasty]) {
        recheck(&folder, &[&twin])
            .exits(1)
            .says("rejected   obligation ");
    }
}

#[test]
fn the_two_main_algorithms_pass_and_their_twins_fail() {
    assert_rechecks("one-third-rule");
    assert_rechecks("last-voting");
}

#[test]
#[ignore = "infers hints for every bundled algorithm"]
fn the_whole_library_passes_and_its_twins_fail() {
    let names = names_in("algorithms");
    let names = names.iter().filter_map(|it| it.strip_suffix(".ho"));
    let failed = names.filter(|name| std::panic::catch_unwind(|| assert_rechecks(name)).is_err());
    assert_eq!(failed.collect_vec(), [""; 0]);
}

#[test]
fn another_algorithm_fails_at_the_obligation_that_it_breaks() {
    let (folder, files) = (exported(ONE_THIRD_RULE, &[]), Scratch::new());
    let against = |from, to, property| {
        let file = files.write("other.ho", edited(&read(ONE_THIRD_RULE), from, to));
        let found = result(&folder, &[&file], property);
        json!([found["verdict"], found["obligation"], found["cause"]])
    };
    assert_eq!(
        against("= x) > 2n/3", "= x) > n/3", "agreement"),
        json!(["rejected", "first-decision", "satisfiable"])
    );
    assert_eq!(
        against(
            "later forall p in procs: count(HO(exchange, p)) > 2n",
            "later forall p in procs: count(HO(exchange, p)) > n",
            "termination"
        ),
        json!(["rejected", "good-phases", "satisfiable"])
    );
    // The proof would do for this one too, but its files are about the other.
    assert_eq!(
        against("= x) > 2n/3", "= x) > 4n/3", "agreement")[2],
        "differs"
    );
    assert_eq!(
        against("round exchange {", "round exchange { # new\n", "agreement")[0],
        "confirmed"
    );
    recheck(&folder, &["last-voting"])
        .exits(1)
        .says("rejected   obligation ");
}

#[test]
fn every_file_is_needed_as_it_was_written() {
    let folder = exported(ONE_THIRD_RULE, &["--property", "agreement"]);
    for name in names_in(&folder.path("")) {
        let text = folder.read(&name);
        fs::remove_file(folder.path(&name)).unwrap();
        assert_ne!(recheck(&folder, &[]).says(&name).says("is missing").code, 0);
        folder.write(&name, format!("{text}\n"));
        recheck(&folder, &[]).exits(1).says(&name).says("altered");
        folder.write(&name, format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    recheck(&folder, &[]).exits(0);
    let manifest = folder.read("manifest.json");
    folder.write(
        "manifest.json",
        edited(&manifest, "\"format\": 2", "\"format\": 1"),
    );
    recheck(&folder, &[]).exits(1);
    folder.write(
        "manifest.json",
        edited(&manifest, "\"format\": 2", "\"format\": 3"),
    );
    recheck(&folder, &[]).exits(2).says("newer heardof");
    heardof(&["recheck", ONE_THIRD_RULE])
        .exits(2)
        .says("is not a folder");
}

#[test]
fn forged_proof_data_fails_in_the_kernel() {
    let folder = exported(ONE_THIRD_RULE, &["--property", "agreement"]);
    let proof: Value = serde_json::from_str(&folder.read("proof.json")).unwrap();
    let last = proof["lemmas"].as_array().unwrap().len() - 1;
    let forged = |place: &str, value: Value| {
        let mut forged = proof.clone();
        *forged.pointer_mut(place).unwrap() = value;
        folder.write("proof.json", forged.to_string());
        let found = result(&folder, &[], "agreement");
        json!([found["obligation"], found["cause"]])
    };
    let steps = format!("/lemmas/{last}/last/steps");
    assert_eq!(
        forged(&steps, json!([])),
        json!(["stability", "satisfiable"])
    );
    assert_eq!(
        forged("/lemmas/0/given", json!([0])),
        json!(["defined", "malformed"])
    );
    assert_eq!(
        forged("/lemmas/0/given", json!([99])),
        json!(["defined", "malformed"])
    );
    assert_eq!(
        forged("/theorems/0/lemmas", json!([0])),
        json!(["base", "open"])
    );
    assert_eq!(
        forged("/lemmas/0/last/file", json!("../elsewhere")),
        json!(["defined", "missing"])
    );
    folder.write(
        "proof.json",
        edited(&proof.to_string(), "\"n\":null", "\"n\":0"),
    );
    recheck(&folder, &[]).exits(2).says("at least 1");
}

#[test]
fn a_proof_holds_for_its_own_n_and_parameters() {
    let files = Scratch::new();
    let text = "algorithm Few  param k  round r { }  property few: n < k";
    let folder = exported(
        &files.write("few.ho", text),
        &["-n", "3", "--set", "k=4", "--engine", "exact"],
    );
    recheck(&folder, &[]).exits(0).says("Few, n = 3, k = 4");
    let proof = folder.read("proof.json");
    for (from, to) in [
        ("\"n\":3", "\"n\":4"),
        ("\"k\":\"4\"", "\"k\":\"3\""),
        ("\"k\":\"4\"", ""),
    ] {
        folder.write("proof.json", edited(&proof, from, to));
        assert_eq!(result(&folder, &[], "few")["cause"], "satisfiable", "{to}");
    }
}

#[test]
fn cuts_and_proofs_for_yices_are_replayed_too() {
    let folder = exported(
        "tests/inputs/further/halting-paxos.ho",
        &["--property", "termination"],
    );
    assert!(folder.read("manifest.json").contains("a cut on the way"));
    recheck(&folder, &["--solver", "cvc5"])
        .exits(0)
        .says("cvc5");
    recheck(
        &exported(ONE_THIRD_RULE, &["--to", "yices", "-n", "3"]),
        &[],
    )
    .exits(0);
}

#[test]
fn a_solver_that_fails_or_hangs_confirms_nothing() {
    let (folder, tools) = (copy_of(FORMAT_2), Scratch::new());
    let dead = tools.script("dead/z3", "exit 1");
    recheck(&folder, &["--solver", &dead])
        .exits(4)
        .says("unknown");
    let silent = tools.script("silent/z3", "sleep 3600");
    recheck(&folder, &["--solver", &silent, "--timeout", "0.05"])
        .exits(3)
        .says("timed out");
}

#[test]
fn a_stored_folder_in_format_2_is_replayed_by_the_library() {
    use heardof::{Algorithm, Options};
    let found = heardof::recheck(FORMAT_2, None, &Options::new()).unwrap();
    assert!(found.is_confirmed() && found.is_replayed(), "{found}");
    let twin = Algorithm::bundled("broken/one-third-rule-weak-threshold").unwrap();
    let found = heardof::recheck(FORMAT_2, Some(&twin), &Options::new()).unwrap();
    assert!(
        !found.is_confirmed() && found.unconfirmed()[0].obligation.is_some(),
        "{found}"
    );
}

#[test]
fn stored_folders_with_the_rarer_steps_are_replayed() {
    for (folder, step) in [
        ("extreme", r#""the":"#),
        ("invariant", r#""invariant"]"#),
        ("pigeonhole", r#""pigeonhole":"#),
    ] {
        let folder = format!("tests/inputs/proof-steps/{folder}");
        assert!(read(&format!("{folder}/proof.json")).contains(step));
        let found = heardof::recheck(&folder, None, &heardof::Options::new()).unwrap();
        assert!(found.is_confirmed() && found.is_replayed(), "{found}");
    }
}

#[test]
fn a_stored_folder_in_format_1_has_its_files_run_and_is_said_to_check_less() {
    let folder = copy_of(FORMAT_1);
    for solver in ["z3", "cvc5", "yices"] {
        recheck(&folder, &["--solver", solver])
            .exits(0)
            .says("checks less");
    }
    recheck(&folder, &["last-voting"])
        .exits(1)
        .says("not the text that was proved");
    let names = names_in(FORMAT_1);
    let name = names.iter().find(|it| it.contains("stability")).unwrap();
    folder.write(name, ";\n(set-logic QF_LIA)\n(check-sat)\n");
    let found = result(&folder, &[], "agreement");
    assert_eq!(
        (&found["obligation"], &found["cause"]),
        (&json!("stability-agrees"), &json!("satisfiable"))
    );
    folder.write(
        name,
        ";\n(set-logic QF_LIA)\n(echo \"unsat\")\n(exit)\n(check-sat)\n",
    );
    assert_ne!(recheck(&folder, &[]).says("may not be sent").code, 0);
    fs::remove_file(folder.path(name)).unwrap();
    recheck(&folder, &[]).exits(1).says("is missing");
    heardof(&[
        "export",
        "--to",
        "smtlib",
        ONE_THIRD_RULE,
        "-o",
        &folder.path(""),
    ])
    .exits(0);
    assert!(
        !recheck(&folder, &[])
            .exits(0)
            .stdout
            .contains("checks less")
    );
}

#[test]
fn an_export_spares_a_source_or_proof_data_that_is_not_its_own() {
    for name in ["source.ho", "proof.json"] {
        let folder = Scratch::new();
        folder.write(name, "mine");
        let export = [
            "export",
            "--to",
            "smtlib",
            ONE_THIRD_RULE,
            "--property=defined",
        ];
        heardof(&[&export[..], &["-o", &folder.path("")]].concat())
            .exits(2)
            .says("will not replace");
        assert_eq!(names_in(&folder.path("")), [name]);
    }
}

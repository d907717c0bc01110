//! What a sweep's config can say, and what it cannot.

use super::{Sweep, THRESHOLD};
use crate::support::{Scratch, edited, heardof};

#[test]
fn parameters_follow_n() {
    let sweep = Sweep::new(
        "algorithm = 'threshold.ho'\nn = [1, 4]\nproperties = ['low']\nrepeats = 1\n\
         [params]\nk = 'n-1..n'\nlimit = '(n - 2) div 2 + 2'\n",
    );
    sweep.run(&[]).exits(0);
    let cells = sweep.cells();
    let number = |cell: &serde_json::Value, name| cell["params"][name].as_i64().unwrap();
    let points: Vec<_> = cells
        .iter()
        .map(|it| (number(it, "k"), number(it, "limit")))
        .collect();
    assert_eq!(points, [(0, 1), (1, 1), (3, 3), (4, 3)]);
    assert_eq!(sweep.verdicts(), "proved proved proved violated");
}

#[test]
fn names_apply_to_the_algorithms_that_have_them() {
    let sweep = Sweep::new(
        "algorithms = ['threshold.ho', 'one-third-rule', 'twin.ho']\nn = 2\nrepeats = 1\n\
         properties = ['low', 'validity']\nparams = { k = 1, limit = 1 }\n",
    );
    sweep.0.write("twin.ho", edited(THRESHOLD, "<=", "<"));
    sweep.run(&[]).exits(0).says("Threshold (twin.ho)");
    assert_eq!(sweep.verdicts(), "proved proved violated");
}

#[test]
fn engines_and_solvers_are_swept_and_a_refusal_is_shown() {
    let sweep = Sweep::new(
        "algorithms = 'one-third-rule'\nproperties = 'agreement'\nrepeats = 1\n\
         [[sweep]]\nn = 2\nengines = ['exact', 'spin']\nsolvers = ['z3', 'yices']\n\
         [[sweep]]\nengines = 'exact'\n",
    );
    sweep.run(&[]).exits(0).says("n/a").says("First refused at");
    assert_eq!(sweep.verdicts(), "proved proved bounded refused");
    for (cell, program) in sweep.cells().iter().zip(["z3 ", "yices ", "SPIN "]) {
        assert!(
            cell["solver_version"]
                .as_str()
                .unwrap()
                .starts_with(program),
            "{cell}"
        );
    }
}

#[test]
fn a_config_for_verify_is_a_sweep_too_however_it_was_saved() {
    let sweep =
        Sweep::new("\u{feff}algorithm = \"last-voting\"\r\nn = 3\r\nengine = \"counting\"\r\n");
    sweep.run(&["--quiet"]).exits(0);
    assert_eq!(sweep.verdicts(), "proved");
    assert_eq!(sweep.cells()[0]["repeats"].as_array().unwrap().len(), 3);
}

#[test]
fn mistakes_are_underlined_before_anything_runs() {
    for (line, complaint) in [
        ("repeat = 1", "did you mean `repeats`?"),
        ("engines = ['exact', 'countin']", "did you mean `counting`?"),
        ("properties = ['lov']", "did you mean `low`?"),
        ("properties = []", "the list is empty"),
        ("repeats = 0", "from 1 to 1000"),
        ("hints = 'maybe'", "true or false"),
        ("params = { limt = 1 }", "did you mean `limit`?"),
        ("params = { k = 'one' }", "expected an integer"),
        ("params = { k = 'count(procs)' }", "expected an integer"),
        ("params = { k = '1) round r { } #' }", "expected an integer"),
        ("params = { k = '1..n' }", "n cannot be `all`"),
        (
            "params = { k = '1..9999', limit = '1..9999' }",
            "limit of 100000 cells",
        ),
        (
            "sweep = [{ algorithms = 'last-votin' }]",
            "did you mean `last-voting`?",
        ),
    ] {
        let sweep = Sweep::new(&format!("algorithms = 'threshold.ho'\n{line}\n"));
        sweep.run(&[]).exits(2).says(complaint).says("sweep.toml:2");
        assert!(!sweep.0.root().join("out").exists());
    }
    Sweep::new("n = 3")
        .run(&[])
        .exits(2)
        .says("missing key `algorithms`");
    Sweep::small()
        .run(&["--shard", "0/2"])
        .exits(2)
        .says("from 1 to K");
    Sweep::small()
        .run_into("threshold.ho", &[])
        .exits(2)
        .says("cannot make the folder");
    Sweep::small()
        .run(&["--solver", "./absent"])
        .exits(4)
        .says("cannot find the solver");
    let out = Scratch::new();
    heardof(&["table", "last-voting", "--out", &out.path("")])
        .exits(2)
        .says(".toml");
}

//! What version 0.1.0 wrote, or was given, goes on working. That version wrote the JSON, the traces
//! and the results in tests/inputs/released; only the solver's path is shortened.

use std::process::Command;

use serde_json::Value;

use crate::support::{Ran, Report, Scratch, command, heardof, read, run, verify};

const FOLDER: &str = "tests/inputs/released";

mod example {
    include!("../../inputs/released/example.rs");

    #[test]
    fn it_compiles_and_runs() {
        main().unwrap();
    }
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn sample(name: &str) -> String {
    format!("{FOLDER}/{name}")
}

/// Every key of `old` is in `new` with its value, apart from those that are `free` to differ.
#[track_caller]
fn assert_keeps(old: &Value, new: &Value, free: &[&str]) {
    match old {
        Value::Object(keys) => {
            for (key, value) in keys {
                let kept = new.get(key).unwrap_or_else(|| panic!("no {key} in {new}"));
                if !free.contains(&key.as_str()) {
                    assert_keeps(value, kept, free);
                }
            }
        }
        Value::Array(items) => {
            assert_eq!(items.len(), new.as_array().unwrap().len(), "{new}");
            (items.iter().enumerate()).for_each(|(index, it)| assert_keeps(it, &new[index], free));
        }
        _ => assert_eq!(old, new),
    }
}

#[test]
fn a_config_gives_the_report_that_it_gave() {
    let report = verify(&sample("config.toml"), &[]);
    report.exits(1);
    let free = [
        "version",
        "file",
        "path",
        "seconds",
        "formula_size",
        "reason",
        "run",
    ];
    assert_keeps(&json(&read(&sample("config.json"))), &report.json, &free);
}

#[test]
fn traces_replay() {
    let replay = |target: &str, trace: &str| {
        let report = Report::of(heardof(&[
            "replay",
            target,
            &sample(trace),
            "--format",
            "json",
        ]));
        assert_eq!(report.json["departures"], json("[]"), "{}", report.ran);
        report
    };
    let violation = replay(&sample("halves.ho"), "violation.itf.json");
    violation.exits(1).expect(4, "agreement", "violated");
    let sample = replay("hybrid-1", "sample.itf.json");
    sample.exits(0).expect_all("not violated");
    assert_eq!(sample.json["params"]["alpha"], 0);
}

fn copy() -> Scratch {
    let scratch = Scratch::new();
    run(Command::new("cp").args(["-R", &sample("."), &scratch.path("")])).exits(0);
    scratch
}

fn table(scratch: &Scratch, flags: &[&str]) -> Ran {
    run(command(&[&["table", "sweep.toml"], flags].concat()).current_dir(scratch.root()))
}

#[test]
fn a_sweep_merges_over_its_own_reports_and_into_another_folder() {
    let (scratch, old) = (copy(), json(&read(&sample("results/sweep.json"))));
    table(&scratch, &["--out", "other", "--merge", "results"]).exits(0);
    table(&scratch, &["--merge"]).exits(0);
    for folder in ["other", "results"] {
        assert_keeps(
            &old,
            &json(&scratch.read(&format!("{folder}/sweep.json"))),
            &[],
        );
    }
    let (old, new) = (
        read(&sample("results/sweep.csv")),
        scratch.read("results/sweep.csv"),
    );
    assert!(
        old.lines()
            .zip(new.lines())
            .all(|(old, new)| new.starts_with(old))
    );
}

#[test]
fn a_sweep_resumes_and_measures_again_only_what_ran_on_something_else() {
    let scratch = copy();
    table(&scratch, &["--out", "now"]).exits(0);
    let now = &json(&scratch.read("now/sweep.json"))["cells"][0];
    let old = json(&scratch.read("results/sweep.json"));
    for cell in &old["cells"].as_array().unwrap()[..3] {
        let name = format!(
            "results/sweep.cells/{}.json",
            cell["digest"].as_str().unwrap()
        );
        let mut saved = json(&scratch.read(&name));
        for key in [
            "solver_version",
            "solver_build",
            "heardof_version",
            "build",
            "hardware",
        ] {
            saved["cell"][key] = now[key].clone();
        }
        scratch.write(&name, saved.to_string());
    }
    table(&scratch, &[])
        .exits(0)
        .says("4 cells, of which 3 are saved");
    let new = json(&scratch.read("results/sweep.json"));
    assert_eq!(new["cells"][0]["seconds"], old["cells"][0]["seconds"]);
    assert_eq!(new["cells"][3]["verdict"], old["cells"][3]["verdict"]);
}

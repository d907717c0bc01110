//! `heardof simulate`, and the shrinking of what it finds.

use serde_json::{Value, json};

use super::script::replay;
use super::{bundled, simulate, turns};
use crate::support::{Report, Scratch, heardof, read, run};

#[test]
fn a_seed_fixes_the_runs() {
    let with = |seed| {
        simulate(
            &bundled("last-voting"),
            &format!("--runs 1 --phases 4 --seed {seed}"),
        )
        .json
    };
    assert_eq!(with(5), with(5));
    assert_ne!(with(5)["run"], with(6)["run"]);
    assert_eq!(with(5)["run"]["phases"].as_array().unwrap().len(), 4);
}

#[test]
fn every_bundled_algorithm_decides_and_survives() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("algorithms");
    let files = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let files: Vec<_> = files
        .filter(|it| it.extension() == Some("ho".as_ref()))
        .collect();
    assert!(files.len() >= 11);
    for file in files {
        let report = simulate(&read(file.to_str().unwrap()), "-n 5 --runs 40");
        report.expect_all("not violated").exits(0);
        assert!(
            report.json["all_decided"].as_u64() > Some(0),
            "{}",
            report.ran
        );
    }
}

#[test]
fn a_shrunk_run_is_short_and_small_and_needs_each_loss() {
    let scratch = Scratch::new();
    let (path, mut losses) = (scratch.path("trace.json"), 0);
    for (name, n) in [
        ("last-voting-oldest-timestamp", 3),
        ("last-voting-oldest-timestamp", 5),
        ("one-third-rule-weak-threshold", 3),
    ] {
        let text = bundled(&format!("broken/{name}"));
        let report = simulate(
            &text,
            &format!("-n {n} --runs 100 --property agreement --trace-out {path}"),
        );
        let run = &report.exits(1).result(n, "agreement")["run"];
        assert_eq!(run["phases"].as_array().unwrap().len(), 2, "{name}");
        let mut starts = run["start"].as_object().unwrap().values();
        assert!(
            starts.all(|it| it["input"].as_u64().is_some_and(|it| it <= 2)),
            "{run}"
        );
        let trace: Value = serde_json::from_str(&read(&path)).unwrap();
        for (state, receiver, sender) in
            itertools::iproduct!(1..trace["states"].as_array().unwrap().len(), 0..n, 1..=n)
        {
            let mut mended = trace.clone();
            let heard = &mut mended["states"][state]["heard"]["#map"][receiver][1]["#set"];
            let (heard, sender) = (heard.as_array_mut().unwrap(), json!(format!("p{sender}")));
            if !heard.contains(&sender) {
                heard.push(sender);
                losses += 1;
                let again = Report::of(replay(&text, mended.to_string(), &["--format", "json"]));
                again.expect(n, "agreement", "not violated");
            }
        }
    }
    assert!(losses > 0);
}

#[test]
fn shrinking_removes_needless_corruption_and_suspicion() {
    let text = "algorithm A messages corruptible
        round a { send (x: input) to all  wait count(inbox) = n or suspected(self)
                  if phase = 3 { if some m in inbox { decide m.x } } }";
    let report = simulate(text, "-n 4 --runs 200");
    let count = |property, key: &str| -> usize {
        let turns = turns(&report.result(4, property)["run"]).into_iter();
        let sizes = turns.map(|turn| match &turn[key] {
            Value::Object(entries) => entries.len(),
            list => list.as_array().unwrap().len(),
        });
        sizes.sum()
    };
    let counts = |property| ["lost", "suspected", "corrupted"].map(|key| count(property, key));
    assert_eq!(counts("unanimity"), [0, 0, 1]);
    assert_eq!(counts("agreement")[..2], [0, 0]);
}

#[test]
fn only_unset_parameters_are_shrunk() {
    let text = "algorithm A param a, b where a >= 2 round r { } property small: a < 2 and b < 0";
    let report = simulate(text, "-n 9 --runs 1 --set b=40");
    assert_eq!(
        report.result(9, "small")["run"]["params"],
        json!({"a": 2, "b": 40})
    );
}

#[test]
fn assumptions_that_demand_loss_are_met_and_impossible_ones_are_reported() {
    let text = "algorithm A round a { send () to all  decide 9 } assume forall p in procs: count(HO(a, p)) = ";
    let report = simulate(&format!("{text} 1"), "--runs 5");
    let turns = turns(&report.result(3, "validity")["run"]);
    assert!(
        turns
            .iter()
            .all(|it| it["heard"].as_array().unwrap().len() == 1)
    );
    let report = simulate(&format!("{text} 4"), "--runs 2");
    assert!(
        report
            .exits(3)
            .reason(3, "validity")
            .contains("found no phase")
    );
}

#[test]
fn n_comes_from_the_flag_the_config_or_the_conditions() {
    let scratch = Scratch::new();
    let config = scratch.write(
        "c.toml",
        "algorithm = \"hybrid-1\"\nn = \"4..9\"\n[params]\nalpha = 2\n",
    );
    heardof(&["simulate", &config, "--runs", "1"])
        .exits(0)
        .says("With n = 5, alpha = 2");
    heardof(&["simulate", &config, "--runs", "1", "-n", "7"])
        .exits(0)
        .says("With n = 7, alpha = 2");
    heardof(&["simulate", &config, "-n", "4"])
        .exits(2)
        .says("break this condition at n = 4");
    assert_eq!(
        simulate(
            "algorithm A param f where 0 < 4f < n round a { }",
            "--runs 1"
        )
        .json["n"],
        5
    );
}

#[test]
fn bad_flags_are_refused() {
    for (flags, said) in [
        ("-n 0", "1..=200"),
        ("--runs 0", "--runs"),
        ("--budget 5", "--exhaustive"),
        ("--set beta=1", "no parameter `beta`"),
        ("--property agrement", "did you mean"),
        ("-n 200 --phases 10000", "the limit for `--phases`"),
    ] {
        let args: Vec<&str> = ["simulate", "hybrid-1"]
            .into_iter()
            .chain(flags.split(' '))
            .collect();
        heardof(&args).exits(2).says(said);
    }
    let report = simulate("algorithm A param k where k < k round a { }", "");
    assert!(
        report.exits(2).json["error"]
            .as_str()
            .unwrap()
            .contains("--set")
    );
}

#[test]
fn an_interrupt_ends_a_formula_that_would_take_years() {
    let nest = "forall p in procs: exists q in procs: ".repeat(6);
    let scratch = Scratch::new();
    let text = format!("algorithm A round a {{ }} property deep: {nest} p = q");
    let file = scratch.write("a.ho", text);
    let program = env!("CARGO_BIN_EXE_heardof");
    let mut command = std::process::Command::new("timeout");
    command.args(["--preserve-status", "-k", "30", "-s", "INT", "2"]);
    run(command.args([program, "simulate", &file, "-n", "50"])).says("interrupted");
}

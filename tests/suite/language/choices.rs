//! `assume initially` and `any value`, each beside a twin that says the same without it.

use super::check;
use crate::pluscal::tlc_on_text;
use crate::support::{Report, Scratch, edited, heardof, verify, verify_text};

const EQUAL: &str = "assume initially forall p, q in procs: p.input = q.input";
const DIFFERENT: &str = "assume initially forall p, q in procs: p != q => p.input != q.input";

/// It agrees only if the inputs do.
fn hasty(header: &str) -> String {
    format!("algorithm Hasty\n{header}\nround r {{ decide input }}\n")
}

const ANY: &str = "algorithm Guess
    inputs 0..1
    var x: value := input
    var y: value? := none
    round r {
      x := any value
      let v := any value
      if v >= x { y := v } else { y := x }
    }
    property fine: forall p in procs: p.x <= 1 and (p.y = none or p.y >= p.x)
    property same: forall p in procs: p.y = none or p.y = p.x";

fn without_any() -> String {
    let text = edited(ANY, "x := any value", "either { x := 0 } or { x := 1 }");
    let text = edited(
        &text,
        "let v := any value",
        "either { v := 0 } or { v := 1 }",
    );
    edited(&text, "var y", "var v: value := 0 var y")
}

fn simulate(text: &str, flags: &str) -> Report {
    let scratch = Scratch::new();
    let file = scratch.write("a.ho", text);
    let mut args = vec!["simulate", &file, "--format", "json"];
    args.extend(flags.split(' '));
    Report::of(heardof(&args))
}

/// Each engine's report at n = 2, with its verdict for what holds.
fn in_each_engine(text: &str) -> Vec<(Report, &'static str)> {
    let by = |engine| verify_text(text, &["-n", "2", "--engine", engine, "--timeout", "900"]);
    vec![
        (by("exact"), "proved"),
        (by("counting"), "proved"),
        (by("direct"), "proved"),
        (by("spin"), "bounded"),
        (simulate(text, "-n 2 --exhaustive"), "bounded"),
        (simulate(text, "-n 2 --runs 50"), "not violated"),
    ]
}

#[test]
fn an_initial_condition_binds_every_engine() {
    for header in [EQUAL, "inputs 1..1"] {
        for (report, good) in in_each_engine(&hasty(header)) {
            report.expect_all(good);
        }
    }
    for (report, good) in in_each_engine(&hasty(DIFFERENT)) {
        report.expect(2, "agreement", "violated");
        report.expect(2, "validity", good);
    }
    verify_text(&hasty(EQUAL), &[]).expect_all("proved");
}

#[test]
fn an_initial_condition_binds_tlc() {
    assert_eq!(tlc_on_text(&hasty(EQUAL), "-n 2"), None);
    assert_eq!(tlc_on_text(&hasty("inputs 1..1"), "-n 2"), None);
    let broken = tlc_on_text(&hasty(DIFFERENT), "-n 2");
    assert_eq!(broken.as_deref(), Some("agreement"));
}

#[test]
fn a_condition_on_variables_holds_only_at_the_start() {
    let text = "algorithm A var x: value := input
        assume initially forall p in procs: p.x = 0
        round r { x := 1 }
        property first: phase = 1 => forall p in procs: p.x = 0
        property ever: forall p in procs: p.x = 0";
    for (report, good) in in_each_engine(text) {
        report
            .expect(2, "first", good)
            .expect(2, "ever", "violated");
    }
}

#[test]
fn a_condition_on_inputs_serves_in_every_phase() {
    let text = "algorithm A var x: value? := none
        assume initially forall p in procs: p.input > 5 and p.x = none
        round r { x := none; if input > 5 { x := input }; if x > 0 { } }";
    let scratch = Scratch::new();
    let (file, folder) = (scratch.write("a.ho", text), scratch.path("proof"));
    verify(&file, &[]).expect_all("proved");
    heardof(&["export", "--to", "smtlib", &file, "-o", &folder]).exits(0);
    heardof(&["recheck", &folder]).exits(0);
    let weaker = edited(text, "p.input > 5", "p.input > 4");
    verify_text(&weaker, &[]).expect("all", "defined", "violated");
}

#[test]
fn an_initial_condition_hides_no_undefined_initial_value() {
    let text = "algorithm A var x: value := if input > 0 then input else none
        assume initially forall p in procs: p.x > 0
        round r { }";
    for (report, _) in in_each_engine(text) {
        report.expect(2, "defined", "violated");
    }
    for (report, good) in in_each_engine(&edited(text, "p.x > 0", "p.input > 0")) {
        report.expect_all(good);
    }
}

#[test]
fn an_initial_condition_that_cannot_hold_leaves_nothing_to_prove() {
    for condition in [
        "exists p in procs: p.input < p.input",
        "min(p.input for p in procs where p != p) = 0",
    ] {
        let text = hasty(&format!("assume initially {condition}"));
        for flags in [&[][..], &["-n", "2"], &["-n", "2", "--engine", "spin"]] {
            let report = verify_text(&text, flags);
            report.expect_all("vacuous").exits(3);
            assert!(report.ran.stdout.contains("admit no run"), "{}", report.ran);
        }
        for flags in ["-n 2", "-n 2 --exhaustive"] {
            simulate(&text, flags).expect_all("unknown").exits(3);
        }
    }
    let few = hasty(&format!("inputs 0..1 {DIFFERENT}"));
    let report = verify_text(&few, &["-n", "2..3"]);
    report.expect(2, "validity", "proved");
    report.expect(3, "validity", "vacuous");
}

#[test]
fn starts_that_are_rare_are_found_and_survive_shrinking() {
    let inputs = |condition: &str, flags| {
        let report = simulate(&hasty(condition), flags);
        let start = &report.result(&report.json["n"], "agreement")["run"]["start"];
        let states = start.as_object().unwrap().values();
        let mut inputs: Vec<_> = states.map(|it| it["input"].as_i64().unwrap()).collect();
        inputs.sort_unstable();
        inputs.dedup();
        inputs
    };
    assert_eq!(inputs(DIFFERENT, "-n 12 --runs 3").len(), 12);
    assert_eq!(inputs(DIFFERENT, "-n 3 --exhaustive").len(), 3);
    let five = "assume initially count(values(p.input for p in procs)) = 5";
    assert_eq!(inputs(five, "-n 9 --runs 3").len(), 5);
    let named = "assume initially count(p in procs where p.input = 70) = 3
        assume initially count(p in procs where p.input = 90) = n - 3";
    assert_eq!(inputs(named, "-n 8 --runs 3"), [70, 90]);
    simulate(&hasty(EQUAL), "-n 30 --runs 5").expect_all("not violated");

    let by_spin = |values| {
        let flags = ["-n", "3", "--engine", "spin", "--values", values];
        verify_text(&hasty(DIFFERENT), &flags)
    };
    assert!(by_spin("2").reason(3, "agreement").contains("--values"));
    by_spin("3").expect(3, "agreement", "violated");
}

#[test]
fn a_trace_that_breaks_an_initial_condition_is_refused() {
    let scratch = Scratch::new();
    let (free, trace) = (scratch.write("a.ho", hasty("")), scratch.path("run.json"));
    verify(&free, &["-n", "2", "--trace-out", &trace]).exits(1);
    heardof(&["replay", &scratch.write("b.ho", hasty(DIFFERENT)), &trace]).exits(1);
    heardof(&["replay", &scratch.write("c.ho", hasty(EQUAL)), &trace])
        .exits(3)
        .says("the initial condition `p.input = q.input` (line 2) does not hold");
}

#[test]
fn any_value_is_chosen_anew_within_the_inputs_in_every_engine() {
    for text in [ANY, &without_any()] {
        for (report, good) in in_each_engine(text) {
            report.expect(2, "fine", good).expect(2, "same", "violated");
        }
    }
    verify_text(ANY, &[]).expect("all", "fine", "proved");
    let unbounded = edited(
        ANY,
        "inputs 0..1",
        "assume initially forall p in procs: p.x = 0",
    );
    verify_text(&unbounded, &[]).expect("all", "fine", "violated");
}

#[test]
fn any_value_is_chosen_anew_within_the_inputs_in_tlc() {
    for text in [ANY, &without_any()] {
        assert_eq!(tlc_on_text(text, "-n 2 --property fine"), None);
        let broken = tlc_on_text(text, "-n 2 --property same");
        assert_eq!(broken.as_deref(), Some("same"));
    }
}

#[test]
fn each_process_decides_its_own_value() {
    let text = "algorithm A round r { if phase = 1 { decide any value } }";
    for (report, _) in in_each_engine(text) {
        report.expect(2, "agreement", "violated");
        report.expect(2, "validity", "violated");
    }
    let one = edited(text, "round", "inputs 4..4 round");
    verify_text(&one, &[]).expect_all("proved");
}

#[test]
fn a_run_tells_and_saves_its_values() {
    let text = "algorithm A inputs 0..99 var x: value := 0\nround r { x := any value }
        property low: forall p in procs: p.x < 42";
    let scratch = Scratch::new();
    let (file, trace) = (scratch.write("a.ho", text), scratch.path("run.json"));
    let (told, page) = ("takes value 42 (line 2)", scratch.path("run.html"));
    let flags = ["-n", "1", "--trace-out", &trace, "--html", &page];
    heardof(&[&["verify", &file], &flags[..]].concat())
        .exits(1)
        .says(told);
    assert!(scratch.read("run.html").contains(told));
    heardof(&["replay", &file, &trace]).exits(1).says(told);
    let narrow = scratch.write("b.ho", edited(text, "0..99", "0..9"));
    heardof(&["replay", &narrow, &trace])
        .exits(0)
        .says("in the trace 42");

    let plain = scratch.write("c.ho", edited(text, "any value", "42"));
    verify(&plain, &["-n", "1", "--trace-out", &trace]).exits(1);
    assert!(!scratch.read("run.json").contains("values"));
    heardof(&["replay", &file, &trace]).exits(1).says(told);
}

#[test]
fn any_value_within_an_expression_is_corrected() {
    let file = |round| format!("algorithm A var x: value := input\nround r {{ {round} }}");
    let corrected = "let v := any value; x := max(x, v)";
    check(file("x := max(x, any value)"))
        .exits(2)
        .says("file.ho:2:23")
        .says("bind it with `let` first")
        .says(corrected);
    check(file(corrected)).exits(0);
    check("algorithm A var x: value := any value round r { }")
        .exits(2)
        .says("start from `input`");
}

#[test]
fn declared_names_are_not_the_new_keywords() {
    let names = "algorithm A param initially assume initially > 0
        var any: value := input var value: value := input
        round r { value := any
                  value := any }
        property kept: forall p in procs: p.value = p.input";
    verify_text(names, &[]).expect_all("proved");
    let defined = hasty("def initially := n < 0\nassume initially and n > 0");
    verify_text(&defined, &[]).expect_all("vacuous");
}

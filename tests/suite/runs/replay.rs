//! `heardof replay` against edited algorithms, and on traces that are not well formed.

use serde_json::{Value, json};

use super::script::{bigint, replay, stale_vote};
use super::{bundled, simulate};
use crate::support::{Report, Scratch, edited, heardof};

fn broken() -> String {
    bundled("broken/last-voting-oldest-timestamp")
}

/// With every state, as heardof saves it.
fn trace() -> String {
    let scratch = Scratch::new();
    stale_vote().replay(&broken(), &["--trace-out", &scratch.path("t.json")]);
    scratch.read("t.json")
}

fn report(text: &str, trace: &str) -> Report {
    Report::of(replay(text, trace, &["--format", "json"]))
}

#[test]
fn a_mended_algorithm_departs_where_the_mend_acts() {
    let mended = edited(&broken(), "min(k.ts", "max(k.ts");
    replay(&mended, trace(), &[])
        .exits(0)
        .says("at phase 2, round collect, p3: vote is 0, and in the");
    let report = report(&mended, &trace());
    let departure = &report.expect_all("not violated").json["departures"][0];
    let place = ["phase", "round", "process", "stops"].map(|key| departure[key].clone());
    assert_eq!(
        place,
        [json!(2), json!("collect"), json!("p3"), json!(false)]
    );
}

#[test]
fn an_edit_that_does_not_help_is_still_violated() {
    let report = report(
        &edited(&broken(), "ts: int := 0", "ts: int := -1"),
        &trace(),
    );
    report.exits(1).expect(3, "agreement", "violated");
    assert_eq!(
        report.json["departures"][0]["reason"],
        "at the start, ts is -1, and in the trace 0"
    );
}

#[test]
fn a_new_assumption_stops_the_replay() {
    let text = edited(
        &broken(),
        "round collect {",
        "assume forall p in procs: count(HO(collect, p)) = n or phase = 1\nround collect {",
    );
    let report = report(&text, &trace());
    let departure = &report.exits(3).json["departures"][0];
    assert_eq!(
        (&departure["phase"], &departure["stops"]),
        (&json!(2), &json!(true))
    );
    assert!(
        departure["reason"]
            .as_str()
            .unwrap()
            .ends_with("does not hold for p = p3")
    );
    assert_eq!(report.json["run"]["phases"].as_array().unwrap().len(), 1);
}

#[test]
fn edits_that_change_no_behaviour_are_no_departure() {
    let trace = trace();
    for (from, to, note) in [
        ("round propose {", "round propose {", None),
        (
            "round propose {",
            "var extra: int := 0\nround propose {",
            None,
        ),
        (
            "round propose {",
            "round idle { }\nround propose {",
            Some("no round `idle`"),
        ),
        ("propose", "offer", Some("`propose` stands for `offer`")),
        ("ready", "sure", Some("only the trace has `ready`")),
    ] {
        let text = edited(&broken(), from, from).replace(from, to);
        let ran = replay(&text, &trace, &[])
            .exits(1)
            .says("follows the trace to its end");
        assert_eq!(ran.stdout.contains("Note: "), note.is_some(), "{ran}");
        ran.says(note.unwrap_or(""));
    }
}

#[test]
fn choices_are_found_again_when_an_edit_renumbers_them() {
    let text = "algorithm A var k: int := 0 round a { either { k := k + 1 } or { k := 3k } or { k := -k } }";
    let scratch = Scratch::new();
    simulate(
        text,
        &format!("--runs 1 --phases 9 --trace-out {}", scratch.path("t.json")),
    );
    let trace = scratch.read("t.json");
    let shifted = edited(
        text,
        "either {",
        "either { } or { } either { k := k + 9 } or {",
    );
    assert_eq!(report(&shifted, &trace).json["departures"], json!([]));
    let narrowed = edited(text, "k := k + 1", "k := k + 2");
    assert_eq!(
        report(&narrowed, &trace).json["departures"][0]["stops"],
        false
    );
}

#[test]
fn a_new_parameter_needs_a_value() {
    let text =
        edited(&broken(), "coordinator any", "param q\ncoordinator any").replace("> n/2", ">= q");
    replay(&text, trace(), &[]).exits(2).says("--set q=VALUE");
    replay(&text, trace(), &["--set", "q=2"])
        .exits(1)
        .says("follows the trace");
    replay(&text, trace(), &["--set", "q=3"])
        .exits(0)
        .says("departs");
}

#[test]
fn a_trace_as_an_editor_saves_it_is_the_same_trace() {
    let saved = format!("\u{feff}{}", trace().replace('\n', "\r\n"));
    assert_eq!(
        replay(&broken(), saved, &[]).stdout,
        replay(&broken(), trace(), &[]).stdout
    );
}

#[test]
fn a_malformed_trace_is_refused_with_the_place_and_the_cause() {
    let good: Value = serde_json::from_str(&trace()).unwrap();
    for (pointer, value, said) in [
        ("/#meta/heardof-trace", json!("3"), "has format \"3\""),
        (
            "/#meta",
            json!({"format": "ITF"}),
            "not a trace that heardof saved",
        ),
        ("/states", json!([]), "no states"),
        ("/states/0/n", bigint(0), "state 0: `n` must be from 1"),
        (
            "/states/0/n",
            bigint("9".repeat(30)),
            "state 0: `n` must be from 1",
        ),
        (
            "/states/0/n",
            bigint(4),
            "state 0: `state` needs one entry for each",
        ),
        ("/states/0/n", json!(3), "an integer such as {\"#bigint\""),
        (
            "/states/0/n",
            bigint("three"),
            "\"three\" is not an integer at line",
        ),
        (
            "/states/0/state/#map/1/1/input",
            json!(true),
            "p2 needs an integer `input`",
        ),
        (
            "/states/1/state/#map/1/1/x",
            json!([]),
            "expected true, false, a name",
        ),
        (
            "/states/2/heard/#map/0/1/#set",
            json!(["p4"]),
            "state 2: there is no p4",
        ),
        (
            "/states/2/heard/#map/0/1/#set",
            json!(["p0"]),
            "a process such as \"p1\"",
        ),
        (
            "/states/2/heard/#map/0/0",
            json!("p2"),
            "state 2: `heard` needs one entry",
        ),
        (
            "/states/2/coord/#map/0/1",
            json!("p2"),
            "`coord` changes within a phase",
        ),
        (
            "/states/2/picks/#map/0/1/#map",
            json!([[bigint(0), bigint(0)]]),
            "out of range",
        ),
        (
            "/states/3/phase",
            bigint(7),
            "state 3: phase 7 is out of order",
        ),
        (
            "/states/8/round",
            json!("other"),
            "phase 2 does not have the rounds of phase 1",
        ),
        ("/states/4", json!({}), "missing field"),
    ] {
        let mut bad = good.clone();
        *bad.pointer_mut(pointer).unwrap() = value;
        replay(&broken(), format!("{bad:#}"), &[])
            .exits(2)
            .says("trace.json: ")
            .says(said);
    }
    for (content, said) in [
        (&b""[..], "not a trace in JSON"),
        (&trace().as_bytes()[..900], "at line"),
        (b"\xff\xfe{\0", "UTF-8"),
        (&[b'['; 100_000], "not a trace"),
    ] {
        replay(&broken(), content, &[]).exits(2).says(said);
    }
    heardof(&["replay", "last-voting", "absent.json"])
        .exits(2)
        .says("cannot read absent.json");
}

#[test]
fn a_traces_text_cannot_steer_the_terminal() {
    let trace = trace().replace("\"propose\"", "\"\\u001b[2J\"");
    let ran = replay(&broken(), trace, &[]).says("`[2J` stands for");
    assert!(!ran.stdout.contains('\u{1b}'));
}

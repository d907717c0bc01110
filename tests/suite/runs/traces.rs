//! `--trace-out`, read by the `itf` crate.

use std::collections::{BTreeMap, BTreeSet};

use itf::de::{As, Integer};
use serde::Deserialize;
use serde_json::Value;

use super::script::stale_vote;
use super::{bundled, simulate};
use crate::support::{Scratch, heardof, read};

#[derive(Debug, Deserialize)]
struct State {
    #[serde(with = "As::<Integer>")]
    n: u64,
    #[serde(with = "As::<Integer>")]
    phase: u64,
    round: String,
    coord: BTreeMap<String, String>,
    heard: BTreeMap<String, BTreeSet<String>>,
    state: BTreeMap<String, Process>,
}

#[derive(Debug, Deserialize)]
struct Process {
    #[serde(with = "As::<Integer>")]
    ts: i64,
    commit: bool,
    #[serde(with = "As::<itf::de::Option<_>>")]
    decision: Option<Payload>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
struct Payload {
    value: i64,
}

fn saved() -> String {
    let scratch = Scratch::new();
    let text = bundled("broken/last-voting-oldest-timestamp");
    stale_vote()
        .replay(&text, &["--trace-out", &scratch.path("t.json")])
        .exits(1);
    scratch.read("t.json")
}

#[test]
fn a_trace_decodes_into_typed_states() {
    let trace = itf::trace_from_str::<State>(&saved()).unwrap();
    assert_eq!(trace.meta.format.as_deref(), Some("ITF"));
    assert_eq!(trace.meta.other["heardof-trace"], "1");
    assert_eq!(trace.meta.other["property"], "agreement");
    assert!(
        trace
            .states
            .iter()
            .map(|it| it.meta.index)
            .eq((0..9).map(Some))
    );
    let (collect, last) = (&trace.states[5].value, &trace.states[8].value);
    assert_eq!(
        (collect.n, collect.phase, &*collect.round),
        (3, 2, "collect")
    );
    assert_eq!(collect.coord["p1"], "p3");
    assert_eq!(collect.heard["p3"], ["p2".into(), "p3".into()].into());
    assert!(collect.state["p3"].commit);
    assert_eq!(last.state["p1"].ts, 2);
    let decisions = last.state.values().map(|it| Some(it.decision?.value));
    assert_eq!(decisions.collect::<Vec<_>>(), [Some(0), None, Some(1)]);
}

fn has_bare_number(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_bare_number),
        Value::Object(entries) => {
            (entries.iter()).any(|(key, it)| key != "#meta" && has_bare_number(it))
        }
        other => other.is_number() || other.is_null(),
    }
}

#[test]
fn every_kind_of_run_is_valid_itf_and_replays_without_departing() {
    let odd = "algorithm A param big where big > 5 messages corruptible coordinator any type T = a | b
        var tag: T? := none var value: proc? := none var k: int := 99999999999999999999 + big
        round one { send (tag, value, k) to all  if some m in inbox { tag := m.tag  value := m.value  k := m.k } }
        round two { wait count(q in procs where suspected(q)) < 3  either { tag := a } or { } }";
    let failing = "algorithm A var o: int? := none round a { } round b { if phase = 2 { o := o + 1 } } round c { }";
    let library = ["hybrid-1", "chandra-toueg", "ben-or", "u-t-e-alpha"].map(bundled);
    let scratch = Scratch::new();
    let path = scratch.path("t.json");
    for (text, seed) in itertools::iproduct!(
        [odd, failing]
            .into_iter()
            .chain(library.iter().map(|it| &**it)),
        0..3
    ) {
        let code = simulate(
            text,
            &format!("--runs 1 --seed {seed} -n 4 --trace-out {path}"),
        )
        .ran
        .code;
        let trace = serde_json::from_str::<itf::Trace<itf::Value>>(&read(&path)).unwrap();
        let json: Value = serde_json::from_str(&read(&path)).unwrap();
        assert!(!has_bare_number(&json));
        for state in json["states"].as_array().unwrap() {
            let declared = trace
                .vars
                .iter()
                .chain(&trace.params)
                .map(|it| &**it)
                .chain(["#meta"]);
            let found = state.as_object().unwrap().keys().map(|it| &**it);
            assert_eq!(found.collect::<BTreeSet<_>>(), declared.collect());
        }
        let (file, copy) = (scratch.write("a.ho", text), scratch.path("copy.json"));
        heardof(&["replay", &file, &path, "--trace-out", &copy])
            .exits(code)
            .says("follows the trace to its end");
        assert_eq!(
            serde_json::from_str::<Value>(&read(&copy)).unwrap()["states"],
            json["states"]
        );
    }
}

#[test]
fn a_trace_of_format_1_still_replays() {
    let trace = "tests/suite/runs/format-1.itf.json";
    heardof(&["replay", "broken/last-voting-half-quorums", trace])
        .exits(1)
        .says("follows the trace");
}

#[test]
fn files_that_would_be_lost_or_cannot_be_written_are_refused_at_once() {
    let scratch = Scratch::new();
    let file = scratch.write("a.ho", bundled("one-third-rule"));
    let (out, same) = (scratch.path("out"), scratch.path("./out"));
    for command in ["simulate", "verify"] {
        heardof(&[command, &file, "--trace-out", &file])
            .exits(2)
            .says("input of this command");
        heardof(&[command, &file, "--html", &scratch.path("no/page.html")])
            .exits(2)
            .says("cannot write");
        heardof(&[command, &file, "--html", &out, "--trace-out", &same])
            .exits(2)
            .says("the same file");
    }
    assert_eq!(read(&file), bundled("one-third-rule"));
    let trace = scratch.write("t.json", saved());
    heardof(&["replay", "last-voting", &trace, "--html", &trace]).exits(2);
}

#[test]
fn a_record_of_tag_and_value_is_not_written_as_a_variant() {
    let text = "algorithm Tagged messages corruptible param tag, value
        round r { send (tag: 1, value: input) to all  if some m in inbox { decide m.value } }";
    let scratch = Scratch::new();
    let (file, trace) = (scratch.write("a.ho", text), scratch.path("t.json"));
    let flags = ["-n", "2", "--property", "validity", "--trace-out", &trace];
    heardof(&[&["simulate", &file], &flags[..]].concat()).exits(1);
    let saved: Value = serde_json::from_str(&read(&trace)).unwrap();
    let last = saved["states"].as_array().unwrap().last().unwrap();
    let mut receivers = last["corrupted"]["#map"].as_array().unwrap().iter();
    let message = receivers.find_map(|entry| entry[1]["#map"].get(0)).unwrap();
    for record in [&message[1], &last["params"]] {
        let keys = record.as_object().unwrap().keys().map(String::as_str);
        let expected = BTreeSet::from(["is-record", "tag", "value"]);
        assert_eq!(keys.collect::<BTreeSet<_>>(), expected);
    }
    heardof(&["replay", &file, &trace])
        .exits(1)
        .says("follows the trace");
}

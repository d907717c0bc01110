//! Runs with faulty processes, as they are shown, saved and replayed.

use serde_json::{Value, json};

use super::faults::example;
use super::page::in_browser;
use super::script::{Script, bigint};
use super::turns;
use crate::support::{Scratch, edited, heardof};

const T1: [&str; 2] = ["--set", "t=1"];

fn careless_tendermint() -> String {
    edited(
        &example("tendermint"),
        " and m.valid.phase >= lock.phase",
        "",
    )
}

fn some(value: Value) -> Value {
    json!({"tag": "Some", "value": {"value": value}})
}

fn polka(vote: u8, phase: u8) -> Value {
    let fields = json!({"vote": some(bigint(vote))});
    some(json!({"certificate": "Polka", "phase": bigint(phase), "fields": fields}))
}

/// p4 hides a polka for 1 in phase 1, lets p1 decide 0, and then shows `shown`.
fn old_polka(shown: Value) -> Script {
    let fresh = json!({"x": bigint(1), "valid": {"tag": "None", "value": {}}});
    let honest = "123 123 123 -";
    (Script::new(&[0, 0, 0, 0]).faulty(4, "byzantine"))
        .phase(&[4; 4])
        .round("report", honest)
        .round("propose", "* * 123 -")
        .lie(4, "12", fresh)
        .round("prevote", honest)
        .round("precommit", honest)
        .phase(&[1; 4])
        .round("report", honest)
        .round("propose", honest)
        .round("prevote", honest)
        .round("precommit", "123 12 13 -")
        .phase(&[4; 4])
        .round("report", honest)
        .round("propose", "* * * -")
        .lie(4, "123", json!({"x": bigint(1), "valid": shown}))
        .round("prevote", honest)
        .round("precommit", honest)
}

fn relayed_minimum() -> (String, Script) {
    let script = (Script::new(&[1, 1, 0, 1])
        .faulty(3, "crash")
        .faulty(4, "crash"))
    .phase(&[])
    .round("flood", "* * * *")
    .crash(3, "12")
    .phase(&[])
    .round("flood", "* * * *")
    .crash(4, "2");
    (
        edited(&example("flood-min"), "phase = t + 1", "phase = t"),
        script,
    )
}

fn table(printed: &str) -> &str {
    printed.split_once("violates agreement:\n").unwrap().1
}

#[test]
fn a_byzantine_attack_fits_in_a_terminal() {
    let ran = old_polka(polka(1, 1))
        .replay(&careless_tendermint(), &T1)
        .exits(1);
    assert!(table(&ran.stdout).lines().count() <= 40, "{ran}");
    insta::assert_snapshot!(table(&ran.stdout));
}

#[test]
fn a_crash_shows_whom_it_reaches() {
    let (text, script) = relayed_minimum();
    let ran = script.replay(&text, &["--set", "t=2"]).exits(1);
    insta::assert_snapshot!(table(&ran.stdout));
}

#[test]
fn a_byzantine_attack_fits_in_a_window() {
    let scratch = Scratch::new();
    let flags = [&T1[..], &["--html", &scratch.path("page.html")]]
        .concat()
        .join(" ");
    old_polka(polka(1, 1)).replay(
        &careless_tendermint(),
        &flags.split(' ').collect::<Vec<_>>(),
    );
    let seen = in_browser(
        &scratch.read("page.html"),
        1280,
        "one('.run').scrollIntoView();
         const pane = one('.diagram'), texts = (query) => all(query).map((it) => it.textContent);
         press('ArrowLeft'); press('ArrowLeft');
         return [pane.scrollWidth <= pane.clientWidth, all('.round span, .names b').every(shows),
           texts('.names .fault'), texts('.current .message:has(.lie) title')[0],
           texts('.step:not([hidden]) .event').filter((it) => it.includes('Polka')), texts('tfoot')[0]];",
    );
    let (used, told) = ("Polka(1)@1 from p4", "(x: 1, valid: Polka(1)@1)");
    let expected = json!([
        true,
        true,
        ["", "", "", "Byzantine"],
        format!("p4 to p1: {told}, a lie"),
        [used, used, used, format!("{told} to p1 p2 p3")],
        "Polka(1)@1 exists (signers p1 p2 p4)"
    ]);
    assert_eq!(seen, expected);
}

#[test]
fn json_has_the_faults_and_no_inbox_for_those_that_do_not_run() {
    let flags = [&T1[..], &["--format", "json"]].concat();
    let ran = old_polka(polka(1, 1)).replay(&careless_tendermint(), &flags);
    let run = &serde_json::from_str::<Value>(&ran.stdout).unwrap()["run"];
    assert_eq!(run["faulty"], json!({"p4": "byzantine"}));
    let polka = json!({"certificate": "Polka", "phase": 1, "fields": {"vote": 1}});
    let signed = &run["phases"][0]["rounds"][2]["certified"][0];
    assert_eq!(signed["signers"], json!(["p1", "p2", "p4"]));
    let proposal = &run["phases"][2]["rounds"][1]["processes"];
    assert_eq!(
        proposal["p2"]["lies"],
        json!({"p4": {"x": 1, "valid": polka}})
    );
    assert_eq!(proposal["p2"]["used"][0]["from"], "p4");
    assert_eq!(proposal["p4"]["idle"], "byzantine");

    let text = "algorithm A faults 1 crash round a { send () to all  wait count(inbox) > 0 }";
    let script = (Script::new(&[0, 0, 0]).faulty(3, "crash"))
        .phase(&[])
        .round("a", "* - *")
        .crash(3, "1")
        .phase(&[])
        .round("a", "* * *");
    let report = script.report(text);
    let parts = |turn: &Value| json!([turn["idle"], turn["received"], turn["lost"]]);
    let seen: Value = turns(&report.json["run"]).into_iter().map(parts).collect();
    let expected = json!([
        [null, ["p1", "p2"], ["p3"]],
        [null, [], ["p1", "p2", "p3"]],
        ["crashes", [], []],
        [null, ["p1"], []],
        ["blocked", [], []],
        ["crashed", [], []]
    ]);
    assert_eq!(seen, expected);
}

#[test]
fn a_trace_that_the_faults_do_not_allow_is_refused_with_the_reason() {
    let text = careless_tendermint();
    let refused = |script: Script, reason| script.replay(&text, &T1).exits(3).says(reason);
    let forgery = "phase 3, round propose, p1: the message from p4 forges a `Polka` of phase 2";
    refused(old_polka(polka(1, 2)), forgery);
    refused(
        old_polka(some(bigint(1))),
        "the lie from p4 has no `valid` of the file's type",
    );
    let too_many = "are Byzantine are p3, p4, but the bound `t` (line 6) allows 1";
    refused(old_polka(polka(1, 1)).faulty(3, "byzantine"), too_many);
    refused(old_polka(polka(1, 1)).crash(2, ""), "p2: it crashes, but");
    let (flood, script) = relayed_minimum();
    script
        .replay(&flood, &T1)
        .exits(3)
        .says("may crash are p3, p4");
    let stranger = script.faulty(5, "crash");
    stranger
        .replay(&flood, &T1)
        .exits(2)
        .says("there is no p5 at n = 4");
}

#[test]
fn the_mended_algorithm_withstands_the_attack_whatever_rounds_it_gains() {
    let text = edited(
        &example("tendermint"),
        "round prevote",
        "round pause { } round prevote",
    );
    let ran = old_polka(polka(1, 1)).replay(&text, &T1).exits(0);
    ran.says("no round `pause`");
}

#[test]
fn a_liars_input_is_not_the_common_one() {
    let text = "algorithm A faults 1 byzantine
        round r { send (x: input) to self when false  if some m in inbox { decide m.x } }";
    let script = Script::new(&[7, 0]).faulty(1, "byzantine").phase(&[]);
    let script = script
        .round("r", "- *")
        .lie(1, "2", json!({"x": bigint(7)}));
    (script.replay(text, &["--property", "validity,unanimity"]))
        .says("but 7 is the input of no honest process")
        .says("but every honest input is 0");
}

#[test]
fn random_runs_are_valid_itf_and_replay_without_departing() {
    let scratch = Scratch::new();
    let [trace, copy] = ["t.json", "copy.json"].map(|name| scratch.path(name));
    let states =
        |name| serde_json::from_str::<Value>(&scratch.read(name)).unwrap()["states"].take();
    let mut all = String::new();
    for name in ["flood-min", "phase-king", "tendermint", "hotstuff"] {
        let file = format!("tests/inputs/faults/{name}.ho");
        for seed in 0..4 {
            let flags =
                format!("-n 4 --set t=1 --runs 1 --phases 3 --seed {seed} --trace-out {trace}");
            heardof(&[vec!["simulate", &file], flags.split(' ').collect()].concat()).exits(0);
            let saved = serde_json::from_str::<itf::Trace<itf::Value>>(&scratch.read("t.json"));
            assert_eq!(saved.unwrap().meta.other["heardof-trace"], "2");
            let replayed = heardof(&["replay", &file, &trace, "--trace-out", &copy]).exits(0);
            all += &replayed.says("follows the trace to its end").stdout;
            assert_eq!(states("t.json"), states("copy.json"));
        }
    }
    for event in ["CRASHES", "tells", "uses Polka", "uses Prepared"] {
        assert!(all.contains(event), "never: {event}");
    }
}

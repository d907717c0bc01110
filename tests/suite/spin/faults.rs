//! Faulty processes in the lockstep model, against the interpreter's exhaustive search.

use super::{spin_text, words};
use crate::support::{Report, Scratch, edited, heardof, read};

/// Consistency makes all agree, whatever is lost or made up. The `then` side is always taken.
const RELAY: &str = "algorithm Relay faults 1 byzantine, 1 crash coordinator rotating
    claims agreement, termination
    var x: value := input var never: value? := none
    round r {
      send x to all when rank(self) > 1
      if phase = 1 and count(inbox) > 0 { x := max(m.x for m in inbox) }
      if phase = 1 and count(inbox) > 0 or phase = 2 and decision != none {
        decide if rank(coord) = phase then x else max(never, 0)
      }
    }
    assume consistent(r)
    termination { eventually synchronous and phase = 1 and exists p in correct: rank(p) > 1 }
    property honest: forall p in procs: (p.crashed => p in faulty) and (p in byzantine => p.x = p.input)";

/// Each is a text, its flags, and the one default property that it breaks, if any.
pub fn cases() -> Vec<(String, &'static str, Option<&'static str>)> {
    let example = |name| read(&format!("tests/inputs/faults/{name}.ho"));
    let early = edited(&example("flood-min"), "phase = t + 1", "phase = t");
    let crowded = edited(&example("phase-king"), "n > 3t", "n >= 3t");
    vec![
        (RELAY.into(), "-n 3", None),
        (
            edited(RELAY, "assume consistent(r)", "assume synchronous"),
            "-n 3 --property agreement",
            Some("agreement"),
        ),
        (example("flood-min"), "-n 3 --set t=1", None),
        (
            early,
            "-n 3 --set t=1 --property agreement",
            Some("agreement"),
        ),
        (
            crowded,
            "-n 3 --set t=1 --property unanimity,agreement",
            Some("agreement"),
        ),
    ]
}

fn violated(report: &Report) -> Vec<&str> {
    let results = report
        .results()
        .iter()
        .filter(|it| it["verdict"] != "bounded");
    let results = results.inspect(|it| assert_eq!(it["verdict"], "violated", "{}", report.ran));
    results.map(|it| it["property"].as_str().unwrap()).collect()
}

#[test]
fn spin_agrees_with_the_interpreter() {
    for (text, flags, broken) in cases() {
        let scratch = Scratch::new();
        let file = scratch.write("a.ho", &text);
        let explore = format!("simulate {file} --exhaustive --format json {flags}");
        for report in [
            Report::of(heardof(&words(&explore))),
            spin_text(&text, flags),
        ] {
            assert_eq!(
                violated(&report),
                broken.as_slice(),
                "{text}\n{}",
                report.ran
            );
        }
    }
}

#[test]
fn what_a_model_cannot_express_is_refused_at_its_place() {
    for command in [
        "verify --engine spin",
        "export --to promela",
        "export --to pluscal",
    ] {
        let line = format!("{command} tests/inputs/faults/tendermint.ho -n 4 --set t=1");
        let refusal = heardof(&words(&line)).exits(2);
        refusal.says("`certificate Polka`").says("tendermint.ho:10");
    }
    let scratch = Scratch::new();
    for (line, construct) in [
        ("faults 1 crash", "`faults`"),
        ("assume consistent(r)", "`assume`"),
    ] {
        let file = scratch.write(
            "a.ho",
            format!("algorithm A round r {{ wait true }}\n{line}"),
        );
        let refusal = heardof(&["export", "--to", "promela-async", "-n", "2", &file]).exits(2);
        refusal.says(construct).says("a.ho:2");
    }
}

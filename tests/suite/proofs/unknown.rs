//! An `unknown` says what is known, and what is left.

use itertools::Itertools;
use serde_json::json;

use crate::support::{PATIENT, Scratch, edited, heardof, verify_text};

/// `small` holds for longer than any search goes, and the hint in line 9 fails before it does.
const LATE: &str = "algorithm Late
var x: int := 0
var y: int := 0
round step { x := x + 1  y := y + 2 }
property small: forall p in procs: p.x < 2000000
property natural: forall p in procs: p.y >= 0
proof {
  invariant forall p in procs: p.y = 2 * p.x
  invariant forall p in procs: p.x < 1000000
}
";

#[test]
fn json_has_the_search_the_obligation_and_invariants_that_verify_when_pasted() {
    let report = verify_text(LATE, &["--phases=2", "--seed=5", PATIENT]);
    let result = report
        .expect("all", "small", "unknown")
        .result("all", "small");
    assert_eq!(report.json["seed"], 5);
    let searched = json!([{"min_n": 1, "max_n": 7, "phases": 2}]);
    assert_eq!(result["searched"], searched, "{result}");
    let left = &result["obligation"];
    assert_eq!(
        json!([left["name"], left["line"], left["text"]]),
        json!(["step", 9, "p.x < 1000000"])
    );
    assert!(result["step"].is_object(), "{result}");

    let block = result["proof"].as_str().unwrap();
    assert!(block.contains("p.y = 2 * p.x") && !block.contains("000000"));
    for invariant in result["invariants"].as_array().unwrap() {
        assert!(block.contains(invariant.as_str().unwrap()), "{result}");
    }
    let bare = edited(
        LATE.split("proof").next().unwrap(),
        "p.x < 2000000",
        "p.y >= p.x",
    );
    let pasted = verify_text(&format!("{bare}{block}"), &[PATIENT]);
    assert_eq!(pasted.expect_all("proved").warnings(), [""; 0]);
}

#[test]
fn the_text_says_the_same() {
    let scratch = Scratch::new();
    let file = scratch.write("late.ho", LATE);
    heardof(&["verify", &file, "--phases=2", "--seed=5", PATIENT])
        .exits(3)
        .says("seed 5")
        .says("no violation for n <= 7 within 2 phases")
        .says("left to show is `step` (line 9)")
        .says("may be unreachable")
        .says("can be pasted into the file")
        .says("  invariant forall p in procs: p.y = 2 * p.x\n");
}

#[test]
fn only_what_was_searched_is_claimed() {
    let searched = |flags: &[&str], n| {
        let report = verify_text(LATE, &[flags, &["--property=small", PATIENT]].concat());
        report.result(n, "small")["searched"].clone()
    };
    let three = json!([{"min_n": 3, "max_n": 3, "phases": 1}]);
    assert_eq!(searched(&["-n3", "--phases=1"], "3"), three);
    assert_eq!(searched(&["--phases=0"], "all"), json!([]));
}

#[test]
fn a_wrong_hint_leaves_other_properties_proved() {
    let report = verify_text(LATE, &["--phases=0", PATIENT]);
    (report.expect("all", "defined", "proved")).expect("all", "natural", "proved");
}

/// An algorithm of three lines, and the pigeonhole principle for it, which no solver shows in time.
fn pigeons() -> (String, String) {
    let vars = (0..20).map(|it| format!("var k{it}: int := 0")).join(" ");
    let steps = (0..20).map(|it| format!("k{it} := k{it} + {it}")).join(" ");
    let text = format!(
        "algorithm Pigeons {vars} var x: int := 0
        round r {{ {steps} x := x + 1 }}
        property natural: forall p in procs: p.x >= 0"
    );
    let within = (0..20).map(|it| format!("0 <= p.k{it} < 19"));
    let apart = (0..20).flat_map(|one| (0..one).map(move |it| format!("p.k{it} != p.k{one}")));
    let clash = within.chain(apart).join(" and ");
    (text, format!("forall p in procs: not ({clash})"))
}

#[test]
fn a_slow_hint_holds_up_no_proof_that_can_do_without_it() {
    let (text, hard) = pigeons();
    let text = format!("{text} proof {{ invariant {hard} }}");
    verify_text(&text, &["--phases=0", PATIENT]).expect_all("proved");
}

#[test]
fn the_formula_that_took_the_time_is_named() {
    let (text, hard) = pigeons();
    let flags = ["--property=hard", "--phases=0", "--timeout=5"];
    let report = verify_text(&format!("{text}\nproperty hard: {hard}"), &flags);
    let result = report
        .expect("all", "hard", "unknown")
        .result("all", "hard");
    let slowest = &result["slowest"];
    assert_eq!(
        json!([result["cause"], slowest["line"], slowest["formula"]]),
        json!(["timeout", 4, hard])
    );
}

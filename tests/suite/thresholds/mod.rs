//! `heardof thresholds`, on files small enough to settle in a moment.

use heardof::{Algorithm, Cancel, Options, Verdict};
use serde_json::json;

use crate::support::{Report, Scratch, edited, heardof, read, verify_text};

/// A value that q of the inputs share is decided, so two quorums must meet.
const VOTE: &str = "algorithm Vote
param q where 1 <= q <= n
round vote {
  send (x: input) to all
  if some m in inbox where count(k in inbox where k.x = m.x) >= q { decide m.x }
}
";

/// Its property speaks only of n and the parameters, and so is its own exact condition.
fn demanding(params: &str, formula: &str) -> String {
    format!("algorithm A\nparam {params}\nround idle {{ }}\nproperty wish: {formula}\n")
}

fn derive(text: &str, flags: &[&str]) -> Report {
    let scratch = Scratch::new();
    let file = scratch.write("algorithm.ho", text);
    let usual = ["thresholds", &file, "--format", "json", "--timeout", "300"];
    Report::of(heardof(&[&usual, flags].concat()))
}

#[test]
fn flexible_paxos_needs_its_quorums_to_meet() {
    let text = read("tests/inputs/hinted/flexible-paxos.ho");
    let text = edited(&text, " and q1 + q2 > n", "");
    let report = derive(&text, &["--property", "agreement", "-n", "7"]);
    assert_eq!(report.exits(0).json["condition"], "q1 + q2 > n");
    let agreement = &report.results()[0];
    assert!(agreement["tightness"]["settled_up_to"].as_i64() >= Some(7));
    let witness = &agreement["witnesses"][0];
    let at = |name: &str| witness["point"][name].as_i64().unwrap();
    assert_eq!(at("q1") + at("q2"), at("n"));
    assert_eq!(witness["run"]["n"], at("n"));
    let best = report.json["optima"].as_array().unwrap();
    assert_eq!(best[0]["point"], json!({"n": 7, "q1": 1, "q2": 7}));
    assert_eq!(best[2]["point"], json!({"n": 7, "q1": 4, "q2": 4}));
}

#[test]
fn the_condition_verifies_and_the_run_outside_it_replays() {
    let scratch = Scratch::new();
    let (trace, page) = (scratch.path("run.json"), scratch.path("page.html"));
    let flags = ["--trace-out", &trace, "--html", &page];
    let report = derive(VOTE, &flags);
    assert_eq!(report.exits(0).json["condition"], "2*q > n");
    assert_eq!(report.json["optima"][0]["bound"], "(n + 2) div 2");
    let pasted = edited(VOTE, "q <= n", "q <= n and 2*q > n");
    verify_text(&pasted, &[]).expect_all("proved");
    heardof(&["replay", &scratch.write("vote.ho", VOTE), &trace]).exits(1);
    let page = scratch.read("page.html");
    for part in [
        "class=\"boundary\" d=\"M",
        "n = 4, q = 2: violated",
        "n = 4, q = 3: within",
        "<a href=\"#run-1\"><circle",
        "id=\"run-1\"",
    ] {
        assert!(page.contains(part), "{part}");
    }
}

#[test]
fn the_text_gives_each_condition_and_their_conjunction() {
    let text = demanding("t where 0 <= t < n", "n > 2t") + "property more: n > 3t\n";
    let scratch = Scratch::new();
    heardof(&["thresholds", &scratch.write("a.ho", text)])
        .exits(0)
        .says("defined holds for every n\n")
        .says("wish holds for every n if         n > 2t\n  exact for n <= 13:")
        .says("all of them hold for every n if   n > 3t\n")
        .says("largest t: t <= (n - 1) div 3")
        .says("violated (more), just outside n > 3t:")
        .says("more: trying n > 3t");
}

#[test]
fn safe_points_outside_are_listed_and_it_is_not_called_exact() {
    let text = demanding("t where 0 <= t", "n > 3t or (n = 4 and t = 3)");
    let report = derive(&text, &["--property", "wish"]);
    assert_eq!(report.exits(0).json["condition"], "n > 3*t");
    let tightness = &report.results()[0]["tightness"];
    assert_eq!(tightness["safe"], json!([{"n": 4, "t": 3}]));
    assert_eq!(tightness["exact_up_to"], 3);
    assert_eq!(tightness["covers_all_params"], false);
}

#[test]
fn a_violation_beyond_the_small_points_is_learnt() {
    let text = demanding("t where 0 <= t < n", "n > 2t and t < 9");
    let report = derive(&text, &["--property", "wish"]);
    assert_eq!(report.exits(0).json["condition"], "t <= 8 and n > 2*t");
}

#[test]
fn a_region_of_two_parts_gets_an_or_and_a_set_parameter_is_left_out() {
    let text = demanding(
        "a, b where 1 <= a <= n and 1 <= b <= n",
        "2 * max(a, b) > n",
    );
    let report = derive(&text, &["--property", "wish"]);
    assert_eq!(report.exits(0).json["condition"], "2*a > n or 2*b > n");
    let text = demanding("a, b where 0 <= a <= n", "a + b < n");
    let report = derive(&text, &["--property", "wish", "--set", "b=2"]);
    assert_eq!(report.exits(0).json["condition"], "n > a + 2");
}

#[test]
fn premises_that_the_proof_does_without_are_reported() {
    let text = "algorithm A
param q where 1 <= q <= n
assume forall p in procs: p in HO(r, p) and count(HO(r, p)) >= 1
round r {
  send () to all
  if count(inbox) >= q { decide 0 }
}
termination { eventually (forall p in procs: count(HO(r, p)) >= q) and phase > 1 }
";
    let report = derive(text, &["--property", "termination"]);
    assert_eq!(report.exits(0).json["condition"], "n >= 1");
    let premises = report.json["premises"].as_array().unwrap();
    let needed: Vec<_> = premises.iter().map(|it| it["needed"].as_bool()).collect();
    assert_eq!(needed, [false, false, true, false].map(Some));
    assert_eq!(premises[0]["formula"], "forall p in procs: p in HO(r, p)");
}

#[test]
fn a_condition_under_which_nothing_is_decided_is_flagged() {
    let text = "algorithm A
param q where q >= 1 and n >= 2
round r {
  send () to all
  if count(inbox) >= q { decide input }
}
";
    let report = derive(text, &["--property", "agreement"]);
    assert_eq!(report.exits(3).json["condition"], "q > n");
    assert_eq!(report.json["verdict"], "vacuous");
}

#[test]
fn no_condition_exits_3() {
    let never = demanding("t where 0 <= t < n", "t < 0");
    let report = derive(&never, &[]);
    assert!(report.exits(3).json["condition"].is_null());
    assert_eq!(report.results()[1]["witnesses"][0]["violates"], "wish");
    let contrary = demanding("t where 0 <= t <= n", "2t < n") + "property other: 2t > n\n";
    let report = derive(&contrary, &[]);
    assert!(report.exits(3).json["condition"].is_null());
    report.ran.says("contradict each other");
}

#[test]
fn what_it_cannot_work_on_is_refused() {
    heardof(&["thresholds", "one-third-rule"])
        .exits(2)
        .says("declare `param q where 1 <= q <= n`")
        .says("`count(inbox) >= q`")
        .says("if count(inbox) > 2n/3");
    let many = derive(&demanding("a, b, c, d, e, f, g", "a > 0"), &[]);
    many.ran.exits(2).says("up to 6 free parameters, not 7");
    let spin = derive(VOTE, &["--engine", "spin"]);
    spin.ran.exits(2).says("SPIN proves nothing");
}

#[test]
fn the_library_derives_and_can_be_cancelled() {
    let text = demanding("t where 0 <= t < n", "n > 5t");
    let algorithm = Algorithm::parse("a.ho", &text).unwrap();
    let found = algorithm.thresholds(&Options::new()).unwrap();
    assert_eq!(found.verdict(), Verdict::Proved);
    assert_eq!(found.condition().as_deref(), Some("n > 5*t"));
    assert_eq!(found.condition_for("defined").as_deref(), Some("n >= 1"));
    let cancel = Cancel::new();
    cancel.cancel();
    let found = (algorithm.thresholds(&Options::new().cancel_with(&cancel))).unwrap();
    assert_eq!(found.condition(), None);
    assert!(found.to_string().contains("the work was interrupted"));
}

#[test]
fn every_file_of_plain_ranges_states_a_published_condition_that_can_be_pasted() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/algorithms/ranges");
    for file in std::fs::read_dir(folder).unwrap() {
        let text = read(file.unwrap().path().to_str().unwrap());
        let mut lines = text.lines();
        let published = lines.find_map(|line| line.strip_prefix("# Published: "));
        let ranges = lines.next().unwrap();
        let pasted = format!("{ranges} and ({})", published.unwrap());
        Algorithm::parse("pasted.ho", &edited(&text, ranges, &pasted)).unwrap();
    }
}

//! Puts one case to every engine and compares the answers.

use serde_json::Value;

use super::Case;
use crate::support::{Scratch, command};

const PHASES: u64 = 3;
const SPIN_ONE_IN: u64 = 20;

#[derive(Default)]
pub struct Judgement {
    /// One line for each engine's answer on each property, to be tallied.
    pub outcomes: Vec<String>,
    pub faults: Vec<String>,
}

struct Answer {
    engine: &'static str,
    property: String,
    /// The verdict, or for `unknown` its cause.
    verdict: String,
    /// The length of the violating run.
    phases: Option<u64>,
}

struct Trial<'a> {
    case: &'a Case,
    file: String,
    answers: Vec<Answer>,
    judgement: Judgement,
}

pub fn judge(case: &Case, seed: u64) -> Judgement {
    let scratch = Scratch::new();
    let mut trial = Trial {
        case,
        file: scratch.write("case.ho", &case.text),
        answers: Vec::new(),
        judgement: Judgement::default(),
    };
    let explore = format!("simulate --exhaustive --phases {PHASES} --budget 300000");
    trial.ask("interpreter", &explore, true);
    // Proofs are asked for with no search beside them: a run found first would hide a false one.
    // A proof for all values of the parameters covers those that the others use.
    let (verify, prove) = (
        "verify --timeout 5 --engine",
        "verify --timeout 0.4 --phases 0 --engine",
    );
    trial.ask("exact", &format!("{prove} exact"), seed.is_multiple_of(2));
    trial.ask(
        "counting",
        &format!("{prove} counting"),
        !seed.is_multiple_of(2),
    );
    let open = |answer: &&Answer| answer.engine == "exact" && answer.verdict != "proved";
    let open = trial.answers.iter().filter(open);
    let open: Vec<_> = open.map(|answer| answer.property.as_str()).collect();
    if !open.is_empty() {
        let properties = open.join(",");
        let search = format!("{verify} exact --phases {PHASES} --property {properties}");
        trial.ask("search", &search, true);
    }
    if seed.is_multiple_of(SPIN_ONE_IN) {
        trial.ask("spin", &format!("{verify} spin --phases {PHASES}"), true);
    }
    let found = contradictions(&trial.answers, is_finite(case));
    trial.judgement.faults.extend(found);
    trial.judgement
}

/// Whether two input values are all there are, so that exhaustive interpretation misses nothing.
fn is_finite(case: &Case) -> bool {
    case.text.contains("inputs 0..1") && !case.text.contains("corruptible")
}

impl Trial<'_> {
    fn ask(&mut self, engine: &'static str, words: &str, set_params: bool) {
        let mut command = command(&words.split(' ').collect::<Vec<_>>());
        command.args([&self.file, "--format=json", &format!("-n{}", self.case.n)]);
        if set_params {
            command.args(self.case.params.iter().map(|set| format!("--set={set}")));
        }
        let output = command.output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        let json: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        let Judgement { outcomes, faults } = &mut self.judgement;
        match output.status.code() {
            Some(2) if engine == "spin" => outcomes.push("spin refused".into()),
            Some(0 | 1 | 3) if json["results"].is_array() && !stderr.contains("panicked") => {}
            code => faults.push(format!("`{words}` exited {code:?}: {stderr}")),
        }
        for result in json["results"].as_array().into_iter().flatten() {
            let text = |key: &str| result[key].as_str().map(str::to_owned);
            let property = text("property").unwrap();
            let verdict = text("cause").or(text("verdict")).unwrap();
            if verdict == "fault" {
                faults.push(format!("`{words}` on {property}: {}", result["reason"]));
            }
            let is_users = property.starts_with("claim");
            let kind = if is_users { "property" } else { &property };
            outcomes.push(format!("{engine} {kind} {verdict}"));
            let phases = result["run"]["phases"].as_array();
            self.answers.push(Answer {
                engine,
                property,
                verdict,
                phases: phases.map(|phases| phases.len() as u64),
            });
        }
    }
}

fn contradictions(answers: &[Answer], finite: bool) -> Vec<String> {
    let mut found = Vec::new();
    for broken in answers.iter().filter(|answer| answer.verdict == "violated") {
        // The engines that search have the parameters set, and the others may find other values.
        if matches!(broken.engine, "exact" | "counting") {
            continue;
        }
        let short = broken.phases.unwrap() <= PHASES;
        let on_two_values = finite || broken.engine == "interpreter";
        for other in answers.iter().filter(|a| a.property == broken.property) {
            let contradicts = match (other.engine, other.verdict.as_str()) {
                (_, "proved" | "vacuous") => true,
                ("search", "inconclusive") => short,
                ("interpreter", "bounded") => short && finite,
                ("spin", "bounded") => short && on_two_values,
                _ => false,
            };
            if contradicts {
                found.push(format!(
                    "{}: violated by {}, but {} by {}",
                    broken.property, broken.engine, other.verdict, other.engine
                ));
            }
        }
    }
    found
}

#[test]
fn a_proof_of_what_a_run_breaks_is_a_contradiction() {
    let answer = |engine, property: &str, verdict: &str| Answer {
        engine,
        property: property.into(),
        verdict: verdict.into(),
        phases: Some(2),
    };
    let answers = [
        answer("interpreter", "agreement", "violated"),
        answer("exact", "agreement", "inconclusive"),
        answer("counting", "agreement", "proved"),
        answer("counting", "validity", "proved"),
    ];
    let expected = "agreement: violated by interpreter, but proved by counting";
    assert_eq!(contradictions(&answers, false), [expected]);
}

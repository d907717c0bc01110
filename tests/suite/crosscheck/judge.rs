//! Puts one case to every engine and compares the answers.

use serde_json::Value;

use super::Case;
use crate::support::{Scratch, command};

const PHASES: u64 = 3;
/// How seldom a case goes to SPIN, at n = 2 and at n = 3, where it is much slower.
const SPIN_ONE_IN: [u64; 2] = [20, 100];

pub struct Judgement {
    /// Each engine's answer on each property, to be tallied.
    pub outcomes: Vec<Outcome>,
    pub faults: Vec<String>,
}

pub struct Outcome {
    /// The engine, the kind of property and the verdict.
    pub answer: String,
    /// Whether a run breaks the property, so that a proof would be false.
    pub is_broken: bool,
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
    faults: Vec<String>,
}

pub fn judge(case: &Case, seed: u64) -> Judgement {
    let scratch = Scratch::new();
    let mut trial = Trial {
        case,
        file: scratch.write("case.ho", &case.text),
        answers: Vec::new(),
        faults: Vec::new(),
    };
    let explore = format!("simulate --exhaustive --phases {PHASES} --budget 300000");
    trial.ask("interpreter", &explore, true);
    // Proofs are asked for with no search beside them: a run found first would hide a false one.
    // A proof for all values of the parameters covers those that the others use.
    let prove = "verify --timeout 0.4 --phases 0 --engine";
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
        let search = format!("verify --timeout 1 --engine exact --phases {PHASES}");
        trial.ask("search", &format!("{search} --property {properties}"), true);
    }
    if seed.is_multiple_of(SPIN_ONE_IN[usize::from(case.n) - 2]) {
        let spin = format!("verify --timeout 10 --engine spin --phases {PHASES}");
        trial.ask("spin", &spin, true);
    }
    let mut faults = trial.faults;
    faults.extend(contradictions(&trial.answers, is_finite(case)));
    let outcomes = trial
        .answers
        .iter()
        .map(|answer| answer.outcome(&trial.answers));
    Judgement {
        outcomes: outcomes.collect(),
        faults,
    }
}

impl Answer {
    /// The provers' own runs do not count: they may have chosen other values of the parameters.
    fn is_violation(&self) -> bool {
        self.verdict == "violated" && !matches!(self.engine, "exact" | "counting")
    }

    fn outcome(&self, all: &[Answer]) -> Outcome {
        let is_users = self.property.starts_with("claim");
        let kind = if is_users { "property" } else { &self.property };
        Outcome {
            answer: format!("{} {kind} {}", self.engine, self.verdict),
            is_broken: all
                .iter()
                .any(|other| other.property == self.property && other.is_violation()),
        }
    }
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
        let faults = &mut self.faults;
        match output.status.code() {
            Some(2) if engine == "spin" => self.answers.push(Answer {
                engine,
                property: "file".into(),
                verdict: "refused".into(),
                phases: None,
            }),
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
    for broken in answers.iter().filter(|answer| answer.is_violation()) {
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

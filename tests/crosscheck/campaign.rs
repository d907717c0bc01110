//! Judges many cases on all cores, and sums up how they came out.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::thread;
use std::time::Instant;

use super::case::{Case, Family};

const STACK_BYTES: usize = 64 << 20;

/// The answers that say why a claim is false, as against giving up on it.
const REAL_ANSWERS: [&str; 2] = ["refuted", "violated"];

#[derive(Default)]
pub struct Judgement {
    answers: Vec<(Question, String)>,
    pub contradictions: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Question {
    pub engine: &'static str,
    /// A run of the interpreter shows the claim to be false.
    pub is_broken: bool,
    pub claim: &'static str,
}

#[derive(Default)]
pub struct Tally {
    cases: u64,
    at_five_or_more: u64,
    with_certificates: u64,
    answers: BTreeMap<Question, BTreeMap<String, u64>>,
    contradicted: Vec<(Family, u64)>,
}

impl Judgement {
    pub fn note(&mut self, question: Question, answer: &str) {
        self.answers.push((question, answer.into()));
    }
}

impl Question {
    fn text(self) -> String {
        let truth = if self.is_broken { "broken" } else { "unbroken" };
        format!("{}, {truth} {}", self.engine, self.claim)
    }
}

pub fn setting(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().expect(name))
}

/// The families take turns. It fails if a case has a contradiction.
pub fn campaign(
    families: &[Family],
    quick_cases: u64,
    judge: impl Fn(&Case) -> Judgement + Sync,
) -> Tally {
    let (started, first) = (Instant::now(), setting("HEARDOF_FIRST_SEED").unwrap_or(0));
    let seeds = Mutex::new(first..first + setting("HEARDOF_CASES").unwrap_or(quick_cases));
    let tally = Mutex::new(Tally::default());
    let work = || {
        for seed in std::iter::from_fn(|| seeds.lock().unwrap().next()) {
            let family = families[seed as usize % families.len()];
            let case = Case::new(family, seed);
            let judged = catch_unwind(AssertUnwindSafe(|| judge(&case)));
            let judgement = judged.unwrap_or_else(|_| Judgement {
                contradictions: vec!["a panic".into()],
                ..Judgement::default()
            });
            tally.lock().unwrap().add(family, &case, judgement);
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            let worker = thread::Builder::new().stack_size(STACK_BYTES);
            worker.spawn_scoped(scope, work).unwrap();
        }
    });
    let tally = tally.into_inner().unwrap();
    println!("\nFrom seed {first}, in {:.0?}:", started.elapsed());
    tally.print();
    assert_eq!(tally.contradicted, []);
    tally
}

impl Tally {
    fn add(&mut self, family: Family, case: &Case, judgement: Judgement) {
        self.cases += 1;
        self.at_five_or_more += u64::from(case.instance.n >= 5);
        self.with_certificates += u64::from(!case.algorithm.certificates.is_empty());
        for (question, answer) in judgement.answers {
            let answers = self.answers.entry(question).or_default();
            *answers.entry(answer).or_default() += 1;
        }
        if !judgement.contradictions.is_empty() {
            let found = judgement.contradictions.join("\n");
            println!("== {family:?} seed {}\n{found}\n{case}", case.seed);
            self.contradicted.push((family, case.seed));
        }
    }

    fn print(&self) {
        println!(
            "{} cases, {} at n >= 5, {} with certificates; {} with a contradiction",
            self.cases,
            self.at_five_or_more,
            self.with_certificates,
            self.contradicted.len()
        );
        for (question, answers) in &self.answers {
            let all: u64 = answers.values().sum();
            let real: u64 = REAL_ANSWERS.iter().filter_map(|it| answers.get(*it)).sum();
            let share = match question.is_broken {
                true => format!(
                    ", {:.1}% with a real answer",
                    100.0 * real as f64 / all as f64
                ),
                false => String::new(),
            };
            println!("  {}: {all}{share} {answers:?}", question.text());
        }
    }

    /// Fails unless each of these came up, so that a check which has stopped asking is noticed.
    pub fn expect(&self, outcomes: &[&str]) {
        if setting("HEARDOF_FIRST_SEED").is_some() {
            return;
        }
        let seen = self.answers.iter().flat_map(|(question, answers)| {
            (answers.keys()).map(|answer| format!("{}: {answer}", question.text()))
        });
        let seen: Vec<String> = seen.collect();
        for outcome in outcomes {
            assert!(seen.iter().any(|it| it == outcome), "never: {outcome}");
        }
    }
}

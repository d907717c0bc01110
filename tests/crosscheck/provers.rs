//! Offers the provers guesses through the kernel, with no inference and no search beside them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;

use super::campaign::{Judgement, Question, setting};
use super::case::{Case, Family};
use super::evidence::Evidence;
use super::guesses;
use crate::infer::Plan;
use crate::kernel::{Claim, Goal, Hint, Kernel, Lemma, Method, Obligation, Role, Sequent};
use crate::lang::{Algorithm, Int, Property, Source, load};
use crate::semantics::{Execution, holds};
use crate::smt::{Pool, Solver, SolverProgram, Stop};
use crate::tactics::{Halt, Outcome, Prospect, Tactics};

const EXPLORATION_STEPS: u64 = 10_000;
/// `HEARDOF_SEQUENT_MS` sets another. A few hard sequents take most of a campaign's time.
const SEQUENT_MS: u64 = 5000;
/// How seldom a case goes to the exact prover too, and how seldom its unbroken properties are
/// tried. These cannot show a false proof, but show that the guesses do prove things.
const EXACT_ONE_IN: u64 = 5;
const UNBROKEN_ONE_IN: u64 = 4;

/// A claim that a run of the interpreter breaks.
enum Falsehood<'e> {
    Step((Sequent, String)),
    Property(Property, &'e Execution),
}

struct Trial<'a> {
    case: &'a Case,
    kernel: Kernel<'a>,
    pool: &'a Pool,
    method: Method,
    outcomes: HashMap<Sequent, Outcome<Arc<Lemma>>>,
    judgement: &'a mut Judgement,
}

pub fn judge(case: &Case, pool: &Pool) -> Judgement {
    judge_by(case, &Evidence::of(case, EXPLORATION_STEPS), pool)
}

fn judge_by(case: &Case, evidence: &Evidence, pool: &Pool) -> Judgement {
    let (algorithm, rng) = (&case.algorithm, &mut Rng::with_seed(case.seed));
    let mut judgement = Judgement::default();
    let exact = case
        .seed
        .is_multiple_of(EXACT_ONE_IN)
        .then_some(Method::Exact);
    for method in [Method::Counting].into_iter().chain(exact) {
        // A proof for every n, or for all values of a parameter, covers the case's own.
        let n = (method == Method::Exact || rng.bool()).then_some(case.instance.n as u64);
        let params = case.instance.params.iter();
        let params: Vec<Option<Int>> = params.map(|it| rng.bool().then(|| it.clone())).collect();
        let mut trial = Trial {
            case,
            kernel: Kernel::new(algorithm, &params, n),
            pool,
            method,
            outcomes: HashMap::new(),
            judgement: &mut judgement,
        };
        let step = guesses::denied_step(case, evidence, rng).map(Falsehood::Step);
        let broken = evidence.broken.iter();
        let broken = broken.map(|(&property, run)| Falsehood::Property(property, run));
        for falsehood in sampled(step.into_iter().chain(broken).collect(), rng) {
            match falsehood {
                Falsehood::Step((sequent, text)) => {
                    trial.offer_falsehood("step", &text, &[sequent], &[]);
                }
                Falsehood::Property(property, run) => trial.offer_broken(property, run),
            }
        }
        if case.seed.is_multiple_of(UNBROKEN_ONE_IN) {
            let mut unbroken = algorithm.all_properties();
            unbroken.retain(|property| !evidence.broken.contains_key(property));
            for property in sampled(unbroken, rng) {
                trial.offer_unbroken(property, evidence);
            }
        }
    }
    judgement
}

/// All of them, or as many as `HEARDOF_CLAIMS` says, drawn at random.
fn sampled<T>(mut claims: Vec<T>, rng: &mut Rng) -> Vec<T> {
    if let Some(most) = setting("HEARDOF_CLAIMS") {
        rng.shuffle(&mut claims);
        claims.truncate(most as usize);
    }
    claims
}

impl Trial<'_> {
    fn plan(&self, property: Property) -> Plan {
        let hints = guesses::hints(&self.case.algorithm, property);
        Plan::plain(&self.kernel, Claim::Property(property), &hints).expect("there is a lock")
    }

    /// Whether it is an invariant of this one run.
    fn holds_along(&self, run: &Execution, hint: &Hint) -> bool {
        let (algorithm, instance) = (&self.case.algorithm, &self.case.instance);
        let mut states = run.states.iter();
        hint.role == Role::Invariant
            && states.all(|state| holds(algorithm, instance, state, &hint.formula, None))
    }

    /// What the run itself bears out is granted, so the rest of the proof must fail even where a
    /// whole one would fail sooner.
    fn offer_broken(&mut self, property: Property, run: &Execution) {
        let Plan {
            hints,
            mut sequents,
            ..
        } = self.plan(property);
        for sequent in &mut sequents {
            let is_about_errors = matches!(
                sequent.obligation,
                Obligation::BaseDefined | Obligation::StepDefined
            );
            sequent.goals.retain(|goal| match goal {
                Goal::Hint(hint) => !self.holds_along(run, hint),
                Goal::Own(_) => !is_about_errors || run.error.is_some(),
            });
        }
        sequents.retain(|sequent| !sequent.goals.is_empty());
        let name = self.case.algorithm.property_name(property);
        self.offer_falsehood("property", name, &sequents, &hints);
    }

    fn offer_falsehood(
        &mut self,
        claim: &'static str,
        text: &str,
        sequents: &[Sequent],
        hints: &[Hint],
    ) {
        let answer = self.discharge(sequents, hints).err().unwrap_or("proved");
        if answer == "proved" {
            self.contradiction(&format!("proves what a run breaks: {text}"));
        }
        self.note(true, claim, answer);
    }

    fn offer_unbroken(&mut self, property: Property, evidence: &Evidence) {
        let Plan {
            hints, sequents, ..
        } = self.plan(property);
        let lemmas = match self.discharge(&sequents, &hints) {
            Ok(lemmas) => lemmas,
            Err(answer) => return self.note(false, "property", answer),
        };
        self.kernel
            .conclude(Claim::Property(property), &hints, &lemmas)
            .unwrap();
        let mut invariants = hints.iter().filter(|hint| hint.role == Role::Invariant);
        let runs = || evidence.samples.iter().chain(evidence.broken.values());
        if invariants.any(|hint| runs().any(|run| !self.holds_along(run, hint))) {
            self.contradiction("proves an invariant that a run breaks");
        }
        self.note(false, "property", "proved");
    }

    /// A lemma for each sequent, or what became of the first that has none.
    fn discharge(
        &mut self,
        sequents: &[Sequent],
        hints: &[Hint],
    ) -> Result<Vec<Arc<Lemma>>, &'static str> {
        let lemmas = sequents.iter().map(|sequent| {
            let outcome = self.outcomes.entry(sequent.clone()).or_insert_with(|| {
                let limit =
                    Duration::from_millis(setting("HEARDOF_SEQUENT_MS").unwrap_or(SEQUENT_MS));
                let stop = &Stop::new().child_until(Instant::now() + limit);
                let (pool, method) = (self.pool, Some(self.method));
                let solver = Solver {
                    pool,
                    stop,
                    seed: 0,
                };
                let prospect = Prospect::Doubtful;
                Tactics {
                    solver,
                    method,
                    prospect,
                }
                .discharge(&self.kernel, sequent, hints, 0)
            });
            match outcome.clone() {
                Outcome::Holds(lemma) => Ok(lemma),
                Outcome::Fails(_) => Err("refuted"),
                Outcome::Open | Outcome::Halted(Halt::TooLarge) => Err("gave up"),
                Outcome::Halted(Halt::Stopped(_)) => Err("timed out"),
                Outcome::Halted(Halt::Broken(reason)) => {
                    self.contradiction(&format!("fails at {:?}: {reason}", sequent.obligation));
                    Err("failed")
                }
            }
        });
        lemmas.collect()
    }

    fn engine(&self) -> &'static str {
        match self.method {
            Method::Counting => "counting",
            _ => "exact",
        }
    }

    fn note(&mut self, is_broken: bool, claim: &'static str, answer: &str) {
        let engine = self.engine();
        self.judgement.note(
            Question {
                engine,
                is_broken,
                claim,
            },
            answer,
        );
    }

    fn contradiction(&mut self, what: &str) {
        let said = format!("{} at n = {:?} {what}", self.engine(), self.kernel.n());
        self.judgement.contradictions.push(said);
    }
}

/// The provers get a file in which nobody lies, as if their encoding had overlooked the lies.
#[test]
fn a_prover_that_overlooks_some_runs_is_contradicted() {
    let text = "algorithm A faults 1 byzantine inputs 0..0 var x: value := input
        round r { send x to all  if some m in inbox { x := m.x  decide x } }";
    let case = |text: &str, seed| -> Case {
        let algorithm: Algorithm = load(Source::new("case", text)).unwrap();
        let mut case = Case {
            algorithm,
            seed,
            ..Case::new(Family::Plain, 0)
        };
        (case.instance.n, case.instance.params) = (3, Vec::new());
        case
    };
    let evidence = Evidence::of(&case(text, 0), EXPLORATION_STEPS);
    let pool = Pool::new(SolverProgram::locate(None).unwrap());
    // Each seed denies one step of the runs, and not every step needs a lie.
    let found = |text: &str| -> Vec<String> {
        let judged = (0..8).map(|seed| judge_by(&case(text, seed), &evidence, &pool));
        judged.flat_map(|it| it.contradictions).collect()
    };
    assert_eq!(found(text), [""; 0]);
    let found = found(&text.replace("faults 1", "faults 0")).join("\n");
    for claim in ["a run breaks: validity", "a run breaks: a phase from"] {
        assert!(found.contains(claim), "{found}");
    }
}

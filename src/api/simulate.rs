//! Random runs, or every short run, without a solver.

use std::collections::BTreeMap;
use std::time::Instant;

use fastrand::Rng;
use itertools::Itertools;
use serde::Serialize;

use super::runs::{FORMAT, Shown, claims_text, json};
use super::{Error, Options, Verdict};
use crate::driver::{Request, Size};
use crate::job::{Failure, Status};
use crate::lang::{Algorithm, Diagnostic, Property};
use crate::report::runs::{Claim, Story};
use crate::report::verdicts::{params_json, with_params};
use crate::semantics::{self, Instance, Limits, MAX_EXPLORED_N, MAX_RUN_N, Run};
use crate::smt::Stop;

/// Unless n is given, it is the first of these that the parameter conditions allow.
const USUAL_SIZES: [usize; 12] = [3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 2, 1];

/// After so many runs in a row for which no start is found, a simulation gives up.
const START_MISSES: usize = 200;

const RANDOM_PHASES: usize = 6;
const EXHAUSTIVE_PHASES: usize = 3;

/// The most sender-receiver pairs, over all rounds, in one run: each takes memory.
const MAX_LINKS: usize = 5_000_000;

/// Which runs a simulation makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Runs {
    /// So many random ones. The same seed gives the same runs.
    Random(u64),
    /// Every run whose inputs take two values, giving up after so many transitions.
    Exhaustive(u64),
}

#[derive(Serialize)]
struct Report<'a> {
    format: u32,
    algorithm: &'a str,
    n: usize,
    params: BTreeMap<&'a str, serde_json::Value>,
    phases: usize,
    /// Neither the budget nor a signal cut the work short, and some phase could run.
    complete: bool,
    #[serde(flatten)]
    effort: &'a Effort,
    results: &'a [Claim],
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<&'a Story>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Effort {
    Random {
        seed: u32,
        runs: u64,
        all_decided: u64,
    },
    Exhaustive {
        states: usize,
        decides: bool,
    },
}

struct Findings {
    effort: Effort,
    /// What was tried, to follow the algorithm's name.
    heading: String,
    /// How many values an exploration gave the inputs, in words.
    values: String,
    /// Why the absence of a violation says less than was asked.
    shortfall: Option<String>,
    violations: BTreeMap<Property, Run>,
    sample: Option<Run>,
}

struct Simulation<'a> {
    algorithm: &'a Algorithm,
    request: &'a Request,
    stop: &'a Stop,
    start: Instant,
    /// Never empty, and all with one n.
    instances: Vec<Instance>,
    phases: usize,
}

impl super::Algorithm {
    /// Makes runs without a solver, at the first n in the options that is small enough to run and
    /// that the parameters allow. If there is no such n, it takes the first allowed from 3 up.
    pub fn simulate(&self, runs: Runs, options: &Options) -> Result<super::Report, Error> {
        self.with_job(options, |job| {
            let usual = match runs {
                Runs::Random(0) => {
                    return Err(Failure::usage("a simulation needs at least one run").into());
                }
                Runs::Random(_) => RANDOM_PHASES,
                Runs::Exhaustive(_) => EXHAUSTIVE_PHASES,
            };
            let simulation = Simulation {
                algorithm: &job.algorithm,
                request: &job.request,
                instances: instances(&job.algorithm, &job.request)?,
                phases: job.request.phases.unwrap_or(usual),
                stop: options.stop(),
                start: Instant::now(),
            };
            let findings = match runs {
                Runs::Random(count) => simulation.randomly(count)?,
                Runs::Exhaustive(budget) => simulation.exhaustively(budget)?,
            };
            let shown = simulation.report(findings)?;
            Ok(super::Report::of_runs(job, shown))
        })
    }
}

fn instances(algorithm: &Algorithm, request: &Request) -> Result<Vec<Instance>, Failure> {
    let configured = request.sizes.iter().filter_map(|size| match *size {
        Size::Fixed(n) => usize::try_from(n).ok().filter(|&n| n <= MAX_RUN_N),
        Size::All => None,
    });
    let mut sizes = configured.collect_vec();
    if sizes.is_empty() {
        sizes = USUAL_SIZES.into();
    }
    let mut rng = Rng::with_seed(request.seed.into());
    let found = (sizes.iter())
        .map(|&n| semantics::random_instances(algorithm, n, &request.params, &mut rng));
    found.into_iter().find(|it| !it.is_empty()).ok_or_else(|| {
        let n = sizes[0];
        let params = request.params.iter().cloned().collect();
        let broken = Option::map(params, |params| semantics::admits(algorithm, &Instance { n, params }));
        match broken {
            Some(Err(span)) => {
                let message = format!("the parameters break this condition at n = {n}");
                Failure::at(&algorithm.source, &Diagnostic::error(message, span))
            }
            _ => Failure::usage(format!(
                "found no parameter values that satisfy the conditions at n = {n}; give them with `--set`, or another `-n`"
            )),
        }
    })
}

impl Simulation<'_> {
    fn n(&self) -> usize {
        self.instances[0].n
    }

    fn randomly(&self, runs: u64) -> Result<Findings, Failure> {
        let (algorithm, n, seed) = (self.algorithm, self.n(), self.request.seed);
        let most = MAX_LINKS / (n * n * algorithm.rounds.len().max(1));
        if self.phases > most {
            return Err(Failure::usage(format!(
                "at n = {n} the limit for `--phases` is {most}"
            )));
        }
        let (mut rng, stop) = (Rng::with_seed(seed.into()), self.stop);
        let (mut made, mut misses, mut all_decided, mut longest) = (0, 0, 0, 0);
        let mut violations = BTreeMap::<Property, Run>::new();
        let mut sample: Option<(usize, Run)> = None;
        while made < runs && misses < START_MISSES && stop.reason().is_none() {
            let instance = &self.instances[rng.usize(..self.instances.len())];
            let watched = stop.clone();
            let is_stopped = move || watched.reason().is_some();
            let judged = semantics::cancellable(is_stopped, || {
                let Some(run) = semantics::random_run(algorithm, instance, self.phases, &mut rng)
                else {
                    return Ok(None);
                };
                let execution = semantics::execute(algorithm, &run).map_err(internal_error)?;
                let broken = (self.request.properties.iter())
                    .filter_map(|&it| Some((it, execution.violation(algorithm, it)?)))
                    .collect_vec();
                Ok::<_, Failure>(Some((run, execution, broken)))
            });
            let Some(judged) = judged.transpose()? else {
                break;
            };
            let Some((run, execution, broken)) = judged else {
                misses += 1;
                continue;
            };
            misses = 0;
            let first = |phases: usize| Run {
                phases: run.phases[..phases].to_vec(),
                ..run.clone()
            };
            for (property, violation) in broken {
                if (violations.get(&property))
                    .is_none_or(|old| violation.phases() < old.phases.len())
                {
                    violations.insert(property, first(violation.phases()));
                }
            }
            let mut states = execution.states.iter();
            let decided = states.position(|it| it.processes.iter().all(|own| !own.owes_decision()));
            // Of many runs, the one to show is the first in which all decide soonest.
            let rank = decided.unwrap_or(usize::MAX);
            if sample.as_ref().is_none_or(|(best, _)| rank < *best) {
                sample = Some((
                    rank,
                    first(decided.filter(|_| runs > 1).unwrap_or(run.phases.len())),
                ));
            }
            made += 1;
            all_decided += u64::from(decided.is_some());
            longest = longest.max(run.phases.len());
        }
        let tally = algorithm
            .decides()
            .then(|| format!("; all decide in {all_decided} of them"));
        let (count, phases) = (
            counted(made as usize, "random run"),
            counted(self.phases, "phase"),
        );
        Ok(Findings {
            heading: format!(
                "{count} of {phases}, seed {seed}{}",
                tally.unwrap_or_default()
            ),
            values: String::new(),
            shortfall: if misses == START_MISSES {
                Some("found no start that satisfies `assume initially`".into())
            } else if made < runs {
                Some("interrupted".into())
            } else {
                let is_stuck = longest == 0 && self.phases > 0 && violations.is_empty();
                is_stuck.then(|| "found no phase that satisfies the assumptions".into())
            },
            effort: Effort::Random {
                seed,
                runs: made,
                all_decided,
            },
            violations,
            sample: sample.map(|(_, run)| run),
        })
    }

    fn exhaustively(&self, budget: u64) -> Result<Findings, Failure> {
        let (algorithm, instance) = (self.algorithm, &self.instances[0]);
        if instance.n > MAX_EXPLORED_N {
            return Err(Failure::usage(format!(
                "`--exhaustive` takes n up to {MAX_EXPLORED_N}"
            )));
        }
        if let Some(unset) = self.request.params.iter().position(Option::is_none) {
            let name = &algorithm.params[unset];
            let message = format!(
                "`--exhaustive` needs a value for `{name}`; give one with `--set {name}=VALUE`"
            );
            return Err(Failure::usage(message));
        }
        let limits = Limits {
            phases: self.phases,
            budget,
        };
        let stop = self.stop.clone();
        let explore = || semantics::explore(algorithm, instance, &self.request.properties, limits);
        let Some(found) = semantics::cancellable(move || stop.reason().is_some(), explore) else {
            return Ok(Findings {
                heading: "every run over two values".into(),
                values: String::new(),
                shortfall: Some("interrupted".into()),
                effort: Effort::Exhaustive {
                    states: 0,
                    decides: false,
                },
                violations: BTreeMap::new(),
                sample: None,
            });
        };
        let (phases, states) = (
            counted(found.phases, "phase"),
            counted(found.states, "state"),
        );
        let values = match found.values {
            ..=2 => "two values".into(),
            more => counted(more, "value"),
        };
        Ok(Findings {
            heading: format!("every run of {phases} over {values}, {states}"),
            values,
            shortfall: match (found.exhausted, found.stuck) {
                (true, _) => Some(format!(
                    "the budget ran out in phase {}; `--budget` raises it",
                    found.phases + 1
                )),
                (false, true) => Some("no first phase satisfies the assumptions".into()),
                (false, false) => None,
            },
            effort: Effort::Exhaustive {
                states: found.states,
                decides: found.decides,
            },
            violations: found.violations,
            sample: None,
        })
    }

    fn report(&self, mut findings: Findings) -> Result<Shown, Failure> {
        let (algorithm, n) = (self.algorithm, self.n());
        for (&property, run) in &mut findings.violations {
            *run = semantics::shrink_with_params(
                algorithm,
                run.clone(),
                property,
                &self.request.params,
                &|| self.stop.reason().is_some(),
            );
            let execution = semantics::execute(algorithm, run).map_err(internal_error)?;
            (execution.violation(algorithm, property))
                .ok_or_else(|| internal_error("it breaks nothing"))?;
        }
        let (verdict, reason) = match (&findings.shortfall, &findings.effort) {
            (Some(shortfall), _) => (Verdict::Unknown, shortfall.clone()),
            (None, Effort::Exhaustive { .. }) => (
                Verdict::Bounded,
                format!("{}, {}", findings.values, counted(self.phases, "phase")),
            ),
            (None, Effort::Random { .. }) => (Verdict::NotViolated, String::new()),
        };
        let (size, properties) = (Size::Fixed(n as u64), self.request.properties.iter());
        let claims = properties
            .clone()
            .map(|&property| match findings.violations.get(&property) {
                Some(run) => Claim::violated(algorithm, size, property, run),
                None => Claim::new(algorithm, size, property, verdict, reason.clone()),
            });
        let claims = claims.collect_vec();
        let broken = properties.filter_map(|it| Some((findings.violations.get(it)?, Some(*it))));
        let sample = findings
            .sample
            .as_ref()
            .filter(|_| findings.violations.is_empty());
        let story = sample.map(|run| Story::of_run(algorithm, run, None));
        let params = with_params(algorithm, &self.request.params, "random");
        let heading = format!(
            "{} at n = {n}{params}: {}.",
            algorithm.name, findings.heading
        );
        let shortfall = findings
            .shortfall
            .iter()
            .map(|it| format!("Not complete: {it}."));
        let notes = [heading].into_iter().chain(shortfall).collect_vec();
        let run = broken.chain(sample.map(|run| (run, None))).next();
        Ok(Shown {
            status: match (findings.violations.len(), &findings.shortfall) {
                (0, None) => Status::Success,
                (0, Some(_)) => Status::Unsettled,
                _ => Status::Violated,
            },
            text: textwrap::fill(&notes.join("\n"), 100)
                + "\n\n"
                + &claims_text(&claims, story.as_ref()),
            json: json(&Report {
                format: FORMAT,
                algorithm: &algorithm.name,
                n,
                params: params_json(algorithm, &self.request.params),
                phases: self.phases,
                complete: findings.shortfall.is_none(),
                effort: &findings.effort,
                results: &claims,
                run: story.as_ref(),
            }),
            claims,
            run: run.map(|(run, broken)| (run.clone(), broken)),
            notes,
            params: self.request.params.clone(),
            elapsed: self.start.elapsed(),
        })
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn internal_error(why: impl std::fmt::Display) -> Failure {
    Failure::fault(format!(
        "internal error, please report it: a run does not replay: {why}"
    ))
}

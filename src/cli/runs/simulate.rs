//! `heardof simulate`.

use std::collections::BTreeMap;

use clap::builder::RangedU64ValueParser;
use clap::{Args, ValueHint};
use fastrand::Rng;
use itertools::Itertools;
use serde::Serialize;

use super::{FORMAT, NOT_VIOLATED, RunFiles, Shown, claims_text, json, reporting_failure};
use crate::cli::exit::{Exit, Failure};
use crate::cli::settings::{self, Assignment, Settings};
use crate::cli::signals;
use crate::cli::target::Target;
use crate::cli::verify::Format;
use crate::driver::{Request, Size};
use crate::lang::{Algorithm, Diagnostic, Property};
use crate::report::runs::{Claim, Story};
use crate::semantics::{self, Instance, Limits, MAX_EXPLORED_N, MAX_RUN_N, Run};

/// Unless n is given, it is the first of these that the parameter conditions allow.
const USUAL_SIZES: [usize; 12] = [3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 2, 1];

const RANDOM_PHASES: usize = 6;
const EXHAUSTIVE_PHASES: usize = 3;

/// The most sender-receiver pairs, over all rounds, in one run: each takes memory.
const MAX_LINKS: usize = 5_000_000;

#[derive(Args, Debug)]
pub(in crate::cli) struct SimulateArgs {
    /// A .ho file, a .toml config, or the name of a bundled algorithm
    #[arg(value_hint = ValueHint::FilePath)]
    target: String,
    /// The number of processes [default: the config's first, or 3]
    #[arg(short, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_RUN_N as u64))]
    n: Option<usize>,
    /// Fix a parameter; one left unset takes small values that its condition allows
    #[arg(long = "set", value_name = "NAME=VALUE")]
    params: Vec<Assignment>,
    /// The properties to check, with commas between [default: those that apply]
    #[arg(long = "property", value_name = "NAMES", value_delimiter = ',')]
    properties: Vec<String>,
    /// The phases in each run [default: 6, or 3 with --exhaustive]
    #[arg(long, value_name = "K", value_parser = settings::phases, allow_negative_numbers = true)]
    phases: Option<usize>,
    /// How many random runs to make
    #[arg(long, value_name = "COUNT", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..))]
    runs: u64,
    /// The same seed gives the same runs [default: 0]
    #[arg(long)]
    seed: Option<u32>,
    /// Try every run whose inputs take two values, instead of random ones
    #[arg(long, conflicts_with_all = ["runs", "seed"])]
    exhaustive: bool,
    /// The transitions after which --exhaustive gives up
    #[arg(
        long,
        value_name = "STEPS",
        default_value_t = 50_000_000,
        requires = "exhaustive"
    )]
    budget: u64,
    /// The form of the report on standard output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    files: RunFiles,
}

#[derive(Serialize)]
struct Report<'a> {
    format: u32,
    algorithm: &'a str,
    n: usize,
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
    /// Why the absence of a violation says less than was asked.
    shortfall: Option<String>,
    violations: BTreeMap<Property, Run>,
    sample: Option<Run>,
}

struct Simulation<'a> {
    algorithm: &'a Algorithm,
    request: Request,
    /// Never empty, and all with one n.
    instances: Vec<Instance>,
    phases: usize,
}

pub(in crate::cli) fn run(args: &SimulateArgs) -> Result<Exit, Failure> {
    reporting_failure(args.format, simulate(args))
}

fn simulate(args: &SimulateArgs) -> Result<Exit, Failure> {
    let target = Target::load(&args.target)?;
    let flags = Settings {
        params: args.params.clone(),
        properties: args.properties.clone(),
        phases: args.phases,
        seed: args.seed,
        ..Settings::default()
    };
    let request = flags.over(target.settings).request(&target.algorithm)?;
    args.files.check(&target.files)?;
    let usual = if args.exhaustive {
        EXHAUSTIVE_PHASES
    } else {
        RANDOM_PHASES
    };
    let simulation = Simulation {
        algorithm: &target.algorithm,
        instances: instances(&target.algorithm, args.n, &request)?,
        phases: request.phases.unwrap_or(usual),
        request,
    };
    let findings = match args.exhaustive {
        true => simulation.exhaustively(args.budget)?,
        false => simulation.randomly(args.runs)?,
    };
    simulation.report(args, findings)
}

fn instances(
    algorithm: &Algorithm,
    n: Option<usize>,
    request: &Request,
) -> Result<Vec<Instance>, Failure> {
    let configured = request.sizes.iter().filter_map(|size| match *size {
        Size::Fixed(n) => usize::try_from(n).ok().filter(|&n| n <= MAX_RUN_N),
        Size::All => None,
    });
    let sizes = match (n, configured.collect_vec()) {
        (Some(n), _) => vec![n],
        (None, configured) if configured.is_empty() => USUAL_SIZES.into(),
        (None, configured) => configured,
    };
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
        let (mut rng, stop) = (Rng::with_seed(seed.into()), signals::stop());
        let (mut made, mut all_decided, mut longest) = (0, 0, 0);
        let mut violations = BTreeMap::<Property, Run>::new();
        let mut sample: Option<(usize, Run)> = None;
        while made < runs && stop.reason().is_none() {
            let instance = &self.instances[rng.usize(..self.instances.len())];
            let run = semantics::random_run(algorithm, instance, self.phases, &mut rng);
            let execution = semantics::execute(algorithm, &run).map_err(internal_error)?;
            let first = |phases: usize| Run {
                phases: run.phases[..phases].to_vec(),
                ..run.clone()
            };
            for &property in &self.request.properties {
                if let Some(violation) = execution.violation(algorithm, property)
                    && (violations.get(&property))
                        .is_none_or(|old| violation.phases() < old.phases.len())
                {
                    violations.insert(property, first(violation.phases()));
                }
            }
            let mut states = execution.states.iter();
            let decided =
                states.position(|it| it.processes.iter().all(|own| own.decision.is_some()));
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
            shortfall: if made < runs {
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
        let found = semantics::explore(algorithm, instance, &self.request.properties, limits);
        let (phases, states) = (
            counted(found.phases, "phase"),
            counted(found.states, "state"),
        );
        Ok(Findings {
            heading: format!("every run of {phases} over two values, {states}"),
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

    fn report(&self, args: &SimulateArgs, mut findings: Findings) -> Result<Exit, Failure> {
        let (algorithm, n) = (self.algorithm, self.n());
        for (&property, run) in &mut findings.violations {
            *run = semantics::shrink_with_params(
                algorithm,
                run.clone(),
                property,
                &self.request.params,
                &|| false,
            );
            let execution = semantics::execute(algorithm, run).map_err(internal_error)?;
            (execution.violation(algorithm, property))
                .ok_or_else(|| internal_error("it breaks nothing"))?;
        }
        let (verdict, reason) = match (&findings.shortfall, args.exhaustive) {
            (Some(shortfall), _) => ("unknown", shortfall.clone()),
            (None, true) => (
                "bounded",
                format!("two values, {}", counted(self.phases, "phase")),
            ),
            (None, false) => (NOT_VIOLATED, String::new()),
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
        let heading = format!("{} at n = {n}: {}.", algorithm.name, findings.heading);
        let shortfall = findings
            .shortfall
            .iter()
            .map(|it| format!("Not complete: {it}."));
        let notes = [heading].into_iter().chain(shortfall).collect_vec();
        let report = match args.format {
            Format::Text => notes.join("\n") + "\n\n" + &claims_text(&claims, story.as_ref()),
            Format::Json => json(&Report {
                format: FORMAT,
                algorithm: &algorithm.name,
                n,
                phases: self.phases,
                complete: findings.shortfall.is_none(),
                effort: &findings.effort,
                results: &claims,
                run: story.as_ref(),
            }),
        };
        let shown = Shown {
            claims: &claims,
            run: broken.chain(sample.map(|run| (run, None))).next(),
            notes: &notes,
        };
        let exit = match (findings.violations.len(), &findings.shortfall) {
            (0, None) => Exit::Success,
            (0, Some(_)) => Exit::Unsettled,
            _ => Exit::Violated,
        };
        Ok(args.files.finish(algorithm, &shown, &report, exit))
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

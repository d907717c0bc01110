//! The flags that `verify`, `infer` and `export` share, and the work that they describe.

use clap::{Args, ValueHint};

use super::exit::Failure;
use super::settings::{self, Assignment, Seconds, Settings, Sizes};
use super::target::Target;
use crate::driver::{Engine, Refusal, Request, Verification};
use crate::lang::Algorithm;
use crate::report::verdicts::Summary;
use crate::smt::{Pool, SolverProgram};

#[derive(Args, Clone, Debug)]
pub(super) struct JobArgs {
    /// A .ho file, a .toml config, or the name of a bundled algorithm
    #[arg(value_hint = ValueHint::FilePath)]
    pub target: String,
    /// The number of processes: 5, 3..14, 3,5,7 or all [default: all]
    #[arg(short = 'n', value_name = "N", allow_negative_numbers = true)]
    sizes: Option<Sizes>,
    /// Fix a parameter; one left unset ranges over every value that its condition allows
    #[arg(long = "set", value_name = "NAME=VALUE")]
    params: Vec<Assignment>,
    /// The properties to check, with commas between [default: those that apply]
    #[arg(
        long = "property",
        visible_alias = "properties",
        value_name = "NAMES",
        value_delimiter = ','
    )]
    properties: Vec<String>,
    /// How to prove it [default: auto]
    #[arg(long, value_enum)]
    engine: Option<Engine>,
    /// z3, cvc5, yices, or the path of one of them [default: z3]
    #[arg(long, env = "HEARDOF_SOLVER", value_hint = ValueHint::ExecutablePath)]
    solver: Option<String>,
    /// The time limit for each n [default: 60]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    timeout: Option<Seconds>,
    /// The most phases in a violating run
    #[arg(long, value_name = "K", value_parser = settings::phases, allow_negative_numbers = true)]
    phases: Option<usize>,
    /// How many different inputs SPIN and the finite exports use [default: 2]
    #[arg(long, value_name = "K", value_parser = settings::values, allow_negative_numbers = true)]
    values: Option<usize>,
    /// Ignore the file's `proof` block
    #[arg(long)]
    no_hints: bool,
    /// The seed of the solver and of random runs [default: 0]
    #[arg(long)]
    seed: Option<u32>,
    /// Show no progress
    #[arg(short, long)]
    pub quiet: bool,
}

impl JobArgs {
    fn settings(&self) -> Settings {
        Settings {
            sizes: self.sizes.clone(),
            params: self.params.clone(),
            properties: self.properties.clone(),
            engine: self.engine,
            solver: self.solver.clone().filter(|solver| !solver.is_empty()),
            timeout: self.timeout,
            phases: self.phases,
            values: self.values,
            seed: self.seed,
            hints: self.no_hints.then_some(false),
        }
    }

    /// For a command whose values are unbounded, where the flag would silently do nothing.
    pub fn refuse_values(&self) -> Result<(), Failure> {
        match self.values {
            Some(_) => Err(Failure::usage(
                "`--values` bounds only `--engine spin` and the PROMELA and PlusCal exports; a proof covers every value",
            )),
            None => Ok(()),
        }
    }
}

pub(crate) struct Job {
    pub algorithm: Algorithm,
    pub settings: Settings,
    pub request: Request,
    pub inputs: Vec<std::path::PathBuf>,
}

impl Job {
    pub(super) fn of(args: &JobArgs, target: Target) -> Result<Self, Failure> {
        let settings = args.settings().over(target.settings);
        Ok(Self {
            inputs: target.files,
            ..Self::new(target.algorithm, settings)?
        })
    }

    pub fn new(algorithm: Algorithm, settings: Settings) -> Result<Self, Failure> {
        Ok(Self {
            request: settings.request(&algorithm)?,
            algorithm,
            settings,
            inputs: Vec::new(),
        })
    }

    pub fn pool(&self) -> Result<Pool, Failure> {
        Ok(Pool::new(SolverProgram::locate(
            self.settings.solver.as_deref(),
        )?))
    }

    pub fn refused(&self, refusal: Refusal) -> Failure {
        Failure::refused(&self.algorithm, refusal)
    }

    pub fn summary<'a>(
        &'a self,
        verification: &'a Verification,
        solver: Option<&'a SolverProgram>,
    ) -> Summary<'a> {
        Summary {
            algorithm: &self.algorithm,
            request: &self.request,
            verification,
            solver,
        }
    }
}

//! The flags that several commands share.

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum, ValueHint};

use super::output;
use crate::api::{Algorithm, Error, Options};
use crate::driver::Engine;
use crate::job::Failure;
use crate::job::settings::{self, Assignment, Seconds, Settings, Sizes};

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
    pub fn settings(&self) -> Settings {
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

impl ValueEnum for Engine {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()).help(match self {
            Self::Auto => {
                "A counting proof beside a search for a violating run, then an exact proof"
            }
            Self::Exact => "One Boolean for each message; complete, for small n",
            Self::Counting => "Reasons about the sizes of sets; for any n, or all at once",
            Self::Direct => "The published encoding as it stands, as a baseline; for small n",
            Self::Spin => "Explores a finite model with SPIN; for small n",
        }))
    }
}

/// Prints the warnings of a target that was opened, and puts the flags over its config.
pub(super) fn with_flags(
    opened: Result<(Algorithm, Options), Error>,
    flags: Settings,
) -> Result<(Algorithm, Options), Failure> {
    let (algorithm, mut options) = opened?;
    output::warn(algorithm.warnings());
    options.settings = flags;
    Ok((algorithm, options))
}

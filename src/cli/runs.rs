//! `heardof simulate` and `heardof replay`.

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use clap::{Args, ValueHint};

use super::delivery::Delivery;
use super::flags::with_flags;
use super::signals;
use crate::api::{Algorithm, Cancel, Report, Runs};
use crate::driver::Size;
use crate::job::settings::{self, Assignment, Settings, Sizes};
use crate::job::{Failure, Status};
use crate::semantics::MAX_RUN_N;

#[derive(Args, Debug)]
pub(super) struct SimulateArgs {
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
    #[command(flatten)]
    delivery: Delivery,
}

#[derive(Args, Debug)]
pub(super) struct ReplayArgs {
    /// A .ho file, a .toml config, or the name of a bundled algorithm
    #[arg(value_hint = ValueHint::FilePath)]
    target: String,
    /// A file that `--trace-out` saved
    trace: PathBuf,
    /// Give a parameter another value than the trace does
    #[arg(long = "set", value_name = "NAME=VALUE")]
    params: Vec<Assignment>,
    /// The properties to check, with commas between [default: the trace's, and those that apply]
    #[arg(long = "property", value_name = "NAMES", value_delimiter = ',')]
    properties: Vec<String>,
    #[command(flatten)]
    delivery: Delivery,
}

pub(super) fn simulate(args: &SimulateArgs) -> Status {
    let flags = Settings {
        sizes: args.n.map(|n| Sizes(vec![Size::Fixed(n as u64)])),
        params: args.params.clone(),
        properties: args.properties.clone(),
        phases: args.phases,
        seed: args.seed,
        ..Settings::default()
    };
    deliver(&args.delivery, || {
        let (algorithm, options) = with_flags(Algorithm::open(&args.target), flags)?;
        args.delivery.check(&algorithm.files)?;
        let runs = match args.exhaustive {
            true => Runs::Exhaustive(args.budget),
            false => Runs::Random(args.runs),
        };
        Ok(algorithm.simulate(runs, &options.cancel_with(&Cancel(signals::stop())))?)
    })
}

pub(super) fn replay(args: &ReplayArgs) -> Status {
    let flags = Settings {
        params: args.params.clone(),
        properties: args.properties.clone(),
        ..Settings::default()
    };
    deliver(&args.delivery, || {
        let (algorithm, options) = with_flags(Algorithm::open(&args.target), flags)?;
        let inputs = [&algorithm.files[..], std::slice::from_ref(&args.trace)].concat();
        args.delivery.check(&inputs)?;
        Ok(algorithm.replay(&args.trace, &options)?)
    })
}

fn deliver(delivery: &Delivery, work: impl FnOnce() -> Result<Report, Failure>) -> Status {
    work().map_or_else(
        |failure| delivery.fail(failure),
        |report| delivery.deliver(&report),
    )
}

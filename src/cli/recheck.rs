//! `heardof recheck`.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::delivery::Format;
use super::flags::with_flags;
use super::progress::Meter;
use super::{output, signals};
use crate::api::{Algorithm, Cancel, Options, recheck};
use crate::job::settings::{Seconds, Settings};
use crate::job::{Failure, Status};
use crate::report::verdicts::failure_json;

#[derive(Args, Debug)]
pub(super) struct RecheckArgs {
    /// A folder from `heardof export --to smtlib`
    #[arg(value_hint = ValueHint::DirPath)]
    folder: PathBuf,
    /// The algorithm that it must be a proof of [default: the source in the folder]
    #[arg(value_hint = ValueHint::FilePath)]
    file: Option<String>,
    /// z3, cvc5, yices, or the path of one of them [default: z3]
    #[arg(long, env = "HEARDOF_SOLVER", value_hint = ValueHint::ExecutablePath)]
    solver: Option<String>,
    /// The time limit for each obligation [default: 60]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    timeout: Option<Seconds>,
    /// The seed of the solver [default: 0]
    #[arg(long)]
    seed: Option<u32>,
    /// The form of the report on standard output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Show no progress
    #[arg(short, long)]
    quiet: bool,
}

pub(super) fn run(args: &RecheckArgs) -> Result<Status, Failure> {
    check(args).inspect_err(|failure| {
        if args.format == Format::Json {
            let _ = output::print(&failure_json(&failure.to_string()));
        }
    })
}

fn check(args: &RecheckArgs) -> Result<Status, Failure> {
    let opened = |file: &String| with_flags(Algorithm::open(file), Settings::default());
    let algorithm = args.file.as_ref().map(opened).transpose()?.map(|it| it.0);
    let mut options = Options::new().cancel_with(&Cancel(signals::stop()));
    options.settings = Settings {
        solver: args.solver.clone().filter(|solver| !solver.is_empty()),
        timeout: args.timeout,
        seed: args.seed,
        ..Settings::default()
    };
    let meter = Meter::spinner(&args.folder.display().to_string(), args.quiet);
    let rechecked = recheck(&args.folder, algorithm.as_ref(), &options)?;
    drop(meter);
    output::print(&match args.format {
        Format::Text => rechecked.to_string(),
        Format::Json => rechecked.json(),
    })?;
    Ok(rechecked.status())
}

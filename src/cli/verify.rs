//! `heardof verify`.

use clap::{Args, ValueEnum};

use super::exit::{Exit, Failure};
use super::job::{Job, JobArgs};
use super::progress::Meter;
use super::runs::RunFiles;
use super::target::Target;
use super::{output, signals, watch};
use crate::driver::Engine;
use crate::report::verdicts;
use crate::smt::{Stop, StopReason};

#[derive(Args, Debug)]
pub(super) struct VerifyArgs {
    #[command(flatten)]
    job: JobArgs,
    /// The form of the report on standard output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    files: RunFiles,
    /// Verify again whenever the file or its config changes, until Ctrl-C
    #[arg(long)]
    watch: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
}

pub(super) fn run(args: &VerifyArgs) -> Result<Exit, Failure> {
    if args.watch {
        return watch::run(&args.job.target, |target, stop| attempt(args, target, stop));
    }
    // Loading may wait for a pipe, and then a signal should simply end the process.
    let target = Target::load(&args.job.target);
    Ok(attempt(args, target, &signals::stop()))
}

fn attempt(args: &VerifyArgs, target: Result<Target, Failure>, stop: &Stop) -> Exit {
    let verified = target.and_then(|target| verify(args, target, stop));
    verified.unwrap_or_else(|failure| {
        if args.format == Format::Json {
            let _ = output::print(&verdicts::failure_json(&failure.to_string()));
        }
        failure.report()
    })
}

/// Once there are verdicts, no failure keeps any of them from being reported.
fn verify(args: &VerifyArgs, target: Target, stop: &Stop) -> Result<Exit, Failure> {
    let job = Job::of(&args.job, target)?;
    if job.request.engine != Engine::Spin {
        args.job.refuse_values()?;
    }
    args.files.check(&job.inputs)?;
    let meter = Meter::start(&job, args.job.quiet);
    let (verification, solver) = job.verify(stop, &|progress| meter.show(progress))?;
    drop(meter);
    if stop.reason() == Some(StopReason::Cancelled) {
        // `--watch` has seen a newer file, so these verdicts are stale.
        return Ok(Exit::Unsettled);
    }
    let summary = job.summary(&verification, solver.as_ref());
    let printed = match args.format {
        Format::Text => output::print_styled(&verdicts::text(summary)),
        Format::Json => output::print(&verdicts::json(summary)),
    };
    let saved = args.files.write(&job.algorithm, &verification);
    let failures = [printed].into_iter().chain(saved).filter_map(Result::err);
    Ok(failures
        .map(|failure| failure.report())
        .fold(Exit::of(&verification), Exit::max))
}

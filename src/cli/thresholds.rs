//! `heardof thresholds`.

use clap::Args;

use super::delivery::Delivery;
use super::flags::{JobArgs, with_flags};
use super::progress::Meter;
use super::watch::{self, Opened};
use super::{output, signals};
use crate::api::{Algorithm, Cancel};
use crate::job::{Failure, Status};
use crate::smt::{Stop, StopReason};

#[derive(Args, Debug)]
#[command(
    mut_arg("sizes", |arg| arg.help("Give the best parameters at these n: 7, 3..14 or all [default: all]")),
    mut_arg("timeout", |arg| arg.help("The time limit for all of the work [default: 60]"))
)]
pub(super) struct ThresholdsArgs {
    #[command(flatten)]
    job: JobArgs,
    #[command(flatten)]
    delivery: Delivery,
    /// Derive again whenever the file or its config changes, until Ctrl-C
    #[arg(long)]
    watch: bool,
}

pub(super) fn run(args: &ThresholdsArgs) -> Result<Status, Failure> {
    let attempt = |opened, stop: &Stop| {
        derive(args, opened, stop).unwrap_or_else(|failure| args.delivery.fail(failure))
    };
    if args.watch {
        return watch::run(&args.job.target, attempt);
    }
    let opened = Algorithm::open(&args.job.target);
    Ok(attempt(opened, &signals::stop()))
}

fn derive(args: &ThresholdsArgs, opened: Opened, stop: &Stop) -> Result<Status, Failure> {
    let (algorithm, options) = with_flags(opened, args.job.settings())?;
    args.job.refuse_values()?;
    args.delivery.check(&algorithm.files)?;
    let options = options.cancel_with(&Cancel(stop.clone()));
    let meter = Meter::spinner(algorithm.name(), args.job.quiet);
    let thresholds = algorithm.thresholds_showing(&options, &|work| match &meter {
        Meter::Bar(bar) => bar.set_message(work.to_owned()),
        _ if args.job.quiet => {}
        _ => output::note(work),
    })?;
    drop(meter);
    Ok(match stop.reason() {
        // `--watch` has seen a newer file, so this condition is stale.
        Some(StopReason::Cancelled) => Status::Unsettled,
        _ => args.delivery.deliver(&thresholds),
    })
}

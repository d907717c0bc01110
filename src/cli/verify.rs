//! `heardof verify`.

use clap::Args;

use super::delivery::Delivery;
use super::flags::{JobArgs, with_flags};
use super::progress::Meter;
use super::signals;
use super::watch::{self, Opened};
use crate::api::{Algorithm, Cancel};
use crate::driver::Engine;
use crate::job::{Failure, Status};
use crate::smt::{Stop, StopReason};

#[derive(Args, Debug)]
pub(super) struct VerifyArgs {
    #[command(flatten)]
    job: JobArgs,
    #[command(flatten)]
    delivery: Delivery,
    /// Verify again whenever the file or its config changes, until Ctrl-C
    #[arg(long)]
    watch: bool,
}

pub(super) fn run(args: &VerifyArgs) -> Result<Status, Failure> {
    let attempt = |opened, stop: &Stop| {
        verify(args, opened, stop).unwrap_or_else(|failure| args.delivery.fail(failure))
    };
    if args.watch {
        return watch::run(&args.job.target, attempt);
    }
    // Loading may wait for a pipe, and then a signal should simply end the process.
    let opened = Algorithm::open(&args.job.target);
    Ok(attempt(opened, &signals::stop()))
}

fn verify(args: &VerifyArgs, opened: Opened, stop: &Stop) -> Result<Status, Failure> {
    let (algorithm, options) = with_flags(opened, args.job.settings())?;
    let request = options.settings()?.request(&algorithm.model)?;
    if request.engine != Engine::Spin {
        args.job.refuse_values()?;
    }
    args.delivery.check(&algorithm.files)?;
    let options = options.cancel_with(&Cancel(stop.clone()));
    let meter = Meter::start(algorithm.name(), &request, args.job.quiet);
    let report = algorithm.verify_showing(&options, &|progress| meter.show(progress))?;
    drop(meter);
    Ok(match stop.reason() {
        // `--watch` has seen a newer file, so these verdicts are stale.
        Some(StopReason::Cancelled) => Status::Unsettled,
        _ => args.delivery.deliver(&report),
    })
}

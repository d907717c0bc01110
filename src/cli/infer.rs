//! `heardof infer`.

use super::exit::{Exit, Failure};
use super::job::{Job, JobArgs};
use super::progress::Meter;
use super::target::Target;
use super::{output, signals};
use crate::driver::{self, Engine, Product, Refusal, Verification};
use crate::report::verdicts;
use crate::smt::{Pool, Stop};

pub(super) fn run(args: &JobArgs) -> Result<Exit, Failure> {
    let job = Job::of(args, Target::load(&args.target)?)?;
    let infer = |pool: &Pool, stop: &Stop| driver::infer(&job.algorithm, &job.request, pool, stop);
    from_proof(args, &job, infer, |block, _| {
        output::print(&format!("{}\n", block.result.trim_end()))
    })
}

/// Delivers what only a finished proof gives. Without one, the verdicts that stood in the way
/// go to standard error, so that they never end up in the file meant for the result.
pub(super) fn from_proof<T>(
    args: &JobArgs,
    job: &Job,
    prove: impl FnOnce(&Pool, &Stop) -> Result<Result<Product<T>, Verification>, Refusal>,
    deliver: impl FnOnce(Product<T>, &Pool) -> Result<(), Failure>,
) -> Result<Exit, Failure> {
    args.refuse_values()?;
    if job.request.engine == Engine::Spin {
        return Err(Failure::usage(
            "SPIN makes no proofs; use `--engine auto`, `counting` or `exact`",
        ));
    }
    let pool = job.pool()?;
    let meter = Meter::spinner(job, args.quiet);
    let proved = prove(&pool, &signals::stop()).map_err(|refusal| job.refused(refusal))?;
    drop(meter);
    match proved {
        Ok(product) => {
            for warning in &product.warnings {
                output::note(verdicts::warning_text(&job.algorithm, warning).trim_end());
            }
            deliver(product, &pool).map(|()| Exit::Success)
        }
        Err(verification) => {
            let report = verdicts::text(job.summary(&verification, Some(pool.program())));
            output::note(&format!(
                "{report}\nthere is no finished proof, so nothing was written"
            ));
            Ok(Exit::of(&verification).max(Exit::Unsettled))
        }
    }
}

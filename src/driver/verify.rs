//! A whole request: each n in turn.

use itertools::Itertools;

use super::race::{ForAll, Job, Race};
use super::sizes::{admitted_sizes, broken_condition, check_engine};
use super::{Product, Progress, Refusal, Remark, Request, Size, Verdict, Verification};
use crate::kernel::Theorem;
use crate::lang::Algorithm;
use crate::search::Need;
use crate::smt::{Pool, Stop};

/// If `stop` fires, what is left is `unknown`.
pub(crate) fn verify(
    algorithm: &Algorithm,
    request: &Request,
    pool: &Pool,
    stop: &Stop,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Verification, Refusal> {
    let (sizes, skipped) = admitted_sizes(algorithm, request)?;
    check_engine(&sizes, request.engine)?;
    let job = Job {
        algorithm,
        request,
        pool,
        stop,
        progress,
    };
    let mut known = ForAll::default();
    if sizes.len() > 1 && !request.engine.spells_out() {
        progress(Progress::Working("proving it for all n"));
        known = job.prove_for_all();
    }
    let mut verification = Verification {
        findings: Vec::new(),
        skipped,
        warnings: [file_warnings(algorithm), known.warnings.clone()].concat(),
    };
    let mut refusal = None;
    for size in sizes {
        progress(Progress::Started(size));
        let race = job.race(size, &known);
        if let Some(reason) = inadmissible(job, &race) {
            refusal = Some(reason);
            verification.skipped.extend(job.setting(size, stop).n);
            continue;
        }
        race.findings
            .iter()
            .for_each(|finding| progress(Progress::Found(finding)));
        verification.findings.extend(race.findings);
        verification.warnings.extend(race.warnings);
    }
    verification.skipped.sort_unstable();
    verification.warnings = distinct(verification.warnings);
    match refusal {
        Some(refusal) if verification.findings.is_empty() => Err(refusal),
        _ => Ok(verification),
    }
}

/// The one size of a request that is about a single proof.
pub(super) fn sole_size(algorithm: &Algorithm, request: &Request) -> Result<Size, Refusal> {
    let size = match admitted_sizes(algorithm, request)?.0[..] {
        [only] => only,
        _ => Size::All,
    };
    check_engine(&[size], request.engine)?;
    Ok(size)
}

/// The proofs of every property at `size`, or else the verdicts that stand in the way.
pub(super) fn theorems_at(
    job: Job,
    size: Size,
) -> Result<Result<Product<Vec<Theorem>>, Verification>, Refusal> {
    let race = job.race(size, &ForAll::default());
    if let Some(refusal) = inadmissible(job, &race) {
        return Err(refusal);
    }
    let warnings = distinct([file_warnings(job.algorithm), race.warnings].concat());
    let theorems = race.findings.iter().map(|finding| match &finding.verdict {
        Verdict::Proved(theorem) => Some(theorem.clone()),
        _ => None,
    });
    if let Some(result) = theorems.collect() {
        return Ok(Ok(Product { result, warnings }));
    }
    Ok(Err(Verification {
        findings: race.findings,
        skipped: Vec::new(),
        warnings,
    }))
}

fn file_warnings(algorithm: &Algorithm) -> Vec<Remark> {
    let remarks = algorithm.warnings.iter().map(|warning| Remark {
        span: warning.span,
        ..Remark::new(&warning.message)
    });
    remarks.collect()
}

fn distinct(warnings: Vec<Remark>) -> Vec<Remark> {
    let identity = |warning: &Remark| (warning.message.clone(), warning.span);
    warnings.into_iter().unique_by(identity).collect()
}

/// The parameters that were set leave no values for the others.
fn inadmissible(job: Job, race: &Race) -> Option<Refusal> {
    let reason = race.vacuity.0.get(&Need::Parameters)?.as_ref()?;
    let is_set = job.request.params.iter().any(Option::is_some);
    is_set.then(|| broken_condition(job.algorithm, job.request, reason.span))
}

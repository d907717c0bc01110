//! A whole request: each n in turn.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::Itertools;

use super::content::Content;
use super::findings::Judge;
use super::inquiry::content_by_size;
use super::race::{Agenda, Job};
use super::sizes::{admitted_sizes, broken_condition, check_engine};
use super::{Finding, Product, Progress, Refusal, Remark, Request, Size, Verdict, Verification};
use crate::budget::content::MAX_INTERPRETED_N;
use crate::kernel::Theorem;
use crate::lang::{Algorithm, Property};
use crate::search::Need;
use crate::smt::{Pool, Stop};

/// What is settled before the work on one n begins.
#[derive(Default)]
struct Known {
    /// For all n.
    proved: BTreeMap<Property, Finding>,
    content: BTreeMap<u64, Content>,
    has_sought_dead_code: bool,
    warnings: Vec<Remark>,
}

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
    let mut known = Known::default();
    if sizes.len() > 1 && !request.engine.spells_out() {
        progress(Progress::Working("proving it for all n"));
        known = for_all(job, &sizes);
    }
    let mut verification = Verification {
        findings: Vec::new(),
        skipped,
        warnings: [file_warnings(algorithm), known.warnings.clone()].concat(),
    };
    let mut refusal = None;
    for size in sizes {
        progress(Progress::Started(size));
        match at_size(job, size, &mut known) {
            Ok((findings, warnings)) => {
                findings.iter().for_each(|it| progress(Progress::Found(it)));
                verification.findings.extend(findings);
                verification.warnings.extend(warnings);
            }
            Err(reason) => {
                refusal = Some(reason);
                verification.skipped.extend(job.setting(size, stop).n);
            }
        }
    }
    verification.skipped.sort_unstable();
    verification.warnings = distinct(verification.warnings);
    match refusal {
        Some(refusal) if verification.findings.is_empty() => Err(refusal),
        _ => Ok(verification),
    }
}

/// Answers what it can of a range by one proof for all n.
fn for_all(job: Job, sizes: &[Size]) -> Known {
    let Job {
        algorithm, request, ..
    } = job;
    let race = job.race(Agenda {
        size: Size::All,
        open: &request.properties,
        content: None,
        with_branches: true,
        is_for_proofs: true,
    });
    let mut judge = Judge::new(job, &race);
    let proved = request.properties.iter().filter_map(|&property| {
        let finding = Finding {
            from_all: true,
            ..judge.proved(property)?
        };
        Some((property, finding))
    });
    let (mut proved, mut warnings) = (BTreeMap::from_iter(proved), judge.hint_warnings());
    // A hint that is wrong for some n may be right for those that are asked for.
    if !warnings.is_empty() && proved.len() < request.properties.len() {
        (proved, warnings) = Default::default();
    }
    let dead_code = race.content.lacks.iter().filter(|lack| lack.is_dead_code());
    warnings.extend(dead_code.filter_map(|lack| lack.warning(algorithm, Size::All)));
    let large = sizes
        .iter()
        .filter_map(|size| job.setting(*size, job.stop).n);
    let mut large = large
        .filter(|n| *n > MAX_INTERPRETED_N)
        .sorted()
        .collect_vec();
    if race.proofs.abandoned.is_some() {
        large.clear();
    }
    let stop = job.limited(request.timeout);
    let setting = job.setting(Size::All, &stop);
    Known {
        proved,
        content: content_by_size((algorithm, request), setting, &race.content, &large),
        has_sought_dead_code: true,
        warnings,
    }
}

/// The findings and warnings at one n, unless the parameters that were set leave no values for the others.
fn at_size(
    job: Job,
    size: Size,
    known: &mut Known,
) -> Result<(Vec<Finding>, Vec<Remark>), Refusal> {
    let Job {
        algorithm, request, ..
    } = job;
    let open = request.properties.iter().copied();
    let race = job.race(Agenda {
        size,
        open: &open
            .filter(|it| !known.proved.contains_key(it))
            .collect_vec(),
        content: (job.setting(size, job.stop).n).and_then(|n| known.content.remove(&n)),
        with_branches: !std::mem::replace(&mut known.has_sought_dead_code, true),
        is_for_proofs: false,
    });
    let mut lacks = race.content.lacks.iter();
    match lacks.find(|it| it.need == Need::Parameters && it.is_fatal() && it.is_certain) {
        Some(lack) if request.params.iter().any(Option::is_some) => {
            Err(broken_condition(algorithm, request, lack.span))
        }
        _ => Ok(Judge::new(job, &race).findings(&known.proved)),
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
    let (findings, warnings) = at_size(job, size, &mut Known::default())?;
    let warnings = distinct([file_warnings(job.algorithm), warnings].concat());
    let theorems = findings.iter().map(|finding| match &finding.verdict {
        Verdict::Proved(theorem) => Some(theorem.clone()),
        _ => None,
    });
    if let Some(result) = theorems.collect() {
        return Ok(Ok(Product { result, warnings }));
    }
    Ok(Err(Verification {
        findings,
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

/// Each warning once, with all the n that it was given for.
fn distinct(warnings: Vec<Remark>) -> Vec<Remark> {
    let mut gathered = IndexMap::new();
    for mut warning in warnings {
        let sizes = std::mem::take(&mut warning.sizes);
        let first = gathered.entry((warning.message.clone(), warning.span));
        first.or_insert(warning).sizes.extend(sizes);
    }
    gathered.into_values().collect()
}

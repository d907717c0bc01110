//! The JSON report. Keys may be added under one `format`, but never changed or removed.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::account::{placed, proof_block};
use super::{Summary, params_json, write_size};
use crate::driver::{Account, Finding, Size, Verdict};
use crate::lang::{Algorithm, Span, print};
use crate::report::runs::Story;

const FORMAT: u32 = 1;

#[derive(Serialize)]
struct Report<'a> {
    format: u32,
    version: &'a str,
    algorithm: &'a str,
    file: &'a str,
    params: BTreeMap<&'a str, Value>,
    engine: &'a str,
    seed: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    solver: Option<Solver<'a>>,
    results: Vec<Entry<'a>>,
    skipped: &'a [u64],
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Solver<'a> {
    name: &'a str,
    version: &'a str,
    path: String,
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(serialize_with = "write_size")]
    n: Size,
    property: &'a str,
    verdict: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<Location<'a>>,
    engine: &'a str,
    seconds: f64,
    from_all: bool,
    formula_size: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<Story>,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<Story>,
    #[serde(flatten)]
    account: Option<Known<'a>>,
}

#[derive(Serialize)]
struct Known<'a> {
    searched: Vec<Searched>,
    invariants: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proof: Option<String>,
    obligation: Obligation<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    slowest: Option<Slowest<'a>>,
}

#[derive(Serialize)]
struct Searched {
    min_n: u64,
    max_n: u64,
    phases: usize,
}

#[derive(Serialize)]
struct Obligation<'a> {
    name: &'a str,
    claim: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<&'a str>,
    #[serde(flatten)]
    location: Option<Location<'a>>,
}

#[derive(Serialize)]
struct Slowest<'a> {
    work: &'a str,
    seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    formula: Option<&'a str>,
    #[serde(flatten)]
    location: Option<Location<'a>>,
}

#[derive(Serialize)]
struct Location<'a> {
    line: usize,
    column: usize,
    text: &'a str,
}

#[derive(Serialize)]
struct Failure<'a> {
    format: u32,
    error: &'a str,
    results: [(); 0],
}

pub(crate) fn json(summary: Summary) -> String {
    let Summary {
        algorithm,
        verification,
        ..
    } = summary;
    let early = summary.early_warnings.iter().cloned();
    let findings = verification.findings.iter();
    pretty(&Report {
        format: FORMAT,
        version: env!("CARGO_PKG_VERSION"),
        algorithm: &algorithm.name,
        file: algorithm.source.name(),
        params: params_json(algorithm, &summary.request.params),
        engine: summary.request.engine.name(),
        seed: summary.request.seed,
        solver: summary.solver.map(|program| Solver {
            name: program.kind().name(),
            version: program.known_version().unwrap_or("unknown"),
            path: program.path().display().to_string(),
        }),
        results: findings.map(|finding| entry(algorithm, finding)).collect(),
        skipped: &verification.skipped,
        warnings: early
            .chain(
                verification
                    .warnings
                    .iter()
                    .map(|it| placed(algorithm, it, true)),
            )
            .collect(),
    })
}

/// What stands in for the report when there is no result at all.
pub(crate) fn failure_json(error: &str) -> String {
    pretty(&Failure {
        format: FORMAT,
        error,
        results: [],
    })
}

fn pretty(report: &impl Serialize) -> String {
    serde_json::to_string_pretty(report).expect("every key is a string") + "\n"
}

fn entry<'a>(algorithm: &'a Algorithm, finding: &'a Finding) -> Entry<'a> {
    let (cause, remark, run) = match &finding.verdict {
        Verdict::Unknown(doubt, remark) => (Some(doubt.name()), Some(remark), None),
        Verdict::Vacuous(remark) => (None, Some(remark), None),
        Verdict::Violated(run) => (
            None,
            None,
            Some(Story::of_violation(algorithm, run, finding.property)),
        ),
        Verdict::Proved(_) | Verdict::Bounded(_) => (None, None, None),
    };
    let reason = finding
        .verdict
        .reason()
        .or(run.as_ref().map(|run| &*run.summary));
    let step = remark.and_then(|remark| remark.step.as_ref());
    Entry {
        n: finding.size,
        property: algorithm.property_name(finding.property),
        verdict: finding.verdict.name(),
        reason: reason.map(str::to_owned),
        cause,
        location: remark.and_then(|remark| location(algorithm, remark.span?)),
        run,
        account: remark.and_then(|it| Some(known(algorithm, it.account.as_ref()?))),
        step: step.map(|step| Story::of_step(algorithm, step)),
        engine: finding.engine.name(),
        seconds: finding.elapsed.as_micros() as f64 / 1e6,
        from_all: finding.from_all,
        formula_size: finding.formula_size,
    }
}

fn known<'a>(algorithm: &'a Algorithm, account: &'a Account) -> Known<'a> {
    let Account {
        searched,
        invariants,
        obligation,
        slowest,
    } = account;
    let searched = searched.iter().map(|it| Searched {
        min_n: *it.sizes.start(),
        max_n: *it.sizes.end(),
        phases: it.phases,
    });
    let invariants = invariants
        .iter()
        .map(|it| print::expression(algorithm, it, &[]));
    Known {
        searched: searched.collect(),
        invariants: invariants.collect(),
        proof: proof_block(algorithm, account),
        obligation: Obligation {
            name: obligation.name,
            claim: &obligation.claim,
            failure: obligation.failure.as_deref(),
            location: obligation.span.and_then(|span| location(algorithm, span)),
        },
        slowest: slowest.as_ref().map(|it| Slowest {
            work: &it.work,
            seconds: it.time.as_micros() as f64 / 1e6,
            formula: it.formula.as_deref(),
            location: it.span.and_then(|span| location(algorithm, span)),
        }),
    }
}

fn location(algorithm: &Algorithm, span: Span) -> Option<Location<'_>> {
    let source = &algorithm.source;
    let before = source.text().get(..span.start)?.rsplit('\n').next()?;
    Some(Location {
        line: source.line(span),
        column: before.chars().count() + 1,
        text: source.slice(span),
    })
}

//! The JSON report. Keys may be added under one `format`, but never changed or removed.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::{Summary, params_json, write_size};
use crate::driver::{Finding, Size, Verdict};
use crate::lang::{Algorithm, Span};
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
    warnings: Vec<&'a str>,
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
    let early = summary.early_warnings.iter().map(String::as_str);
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
            .chain(verification.warnings.iter().map(|it| &*it.message))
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
        step: step.map(|step| Story::of_step(algorithm, step)),
        engine: finding.engine.name(),
        seconds: finding.elapsed.as_micros() as f64 / 1e6,
        from_all: finding.from_all,
        formula_size: finding.formula_size,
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

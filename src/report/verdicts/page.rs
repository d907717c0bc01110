//! Verdicts for the HTML page. It is sent to people who never saw the command line, so it says
//! all that they rest on.

use itertools::Itertools;

use super::account::{accounts, placed, proved_invariants};
use super::names::sizes_text;
use super::overview::{gathered, how, notes};
use super::summary::Summary;
use crate::driver::{Finding, Size, Verdict};
use crate::lang::{Algorithm, Int, Span};
use crate::report::runs::{Claim, Overview, Row, Story, html};

pub(crate) fn page(summary: Summary) -> String {
    let (algorithm, findings) = (summary.algorithm, &summary.verification.findings);
    let mut setting = parameters(algorithm, &summary.request.params);
    setting.extend(summary.solver.map(|program| {
        let version = program.known_version().unwrap_or("of unknown version");
        format!("solver {} {version}", program.kind().name())
    }));
    let engines = findings.iter().map(|it| it.engine).unique().join(" and ");
    setting.extend((!engines.is_empty()).then(|| format!("engine {engines}")));
    setting.push(format!("seed {}", summary.request.seed));
    let mut rows = Vec::new();
    for group in gathered(findings) {
        let alike = |index| group.iter().map(|at_size| &at_size[index]).collect_vec();
        rows.extend((0..group[0].len()).map(|index: usize| row(algorithm, &alike(index))));
    }
    let warnings = summary.verification.warnings.iter();
    let steps = warnings.clone().flat_map(|it| &it.step);
    let steps = steps.map(|it| Story::of_step(algorithm, it));
    let placed = warnings
        .map(|it| (placed(algorithm, it, false), it.span))
        .collect_vec();
    let warnings = placed
        .iter()
        .map(|(message, span)| (message.as_str(), *span));
    let early = summary.early_warnings.iter().map(|it| (it.as_str(), None));
    let overview = Overview {
        setting,
        rows,
        notes: notes(summary),
        warnings: early
            .chain(source_warnings(algorithm))
            .chain(warnings)
            .unique()
            .collect(),
        sample: None,
        accounts: accounts(algorithm, &findings.iter().collect_vec()),
        invariants: proved_invariants(algorithm, findings),
        hint_steps: steps.collect(),
    };
    html(algorithm, &overview)
}

/// The page of a simulation or a replay.
pub(crate) fn interpreted_page(
    algorithm: &Algorithm,
    params: &[Option<Int>],
    claims: &[Claim],
    sample: Option<&Story>,
    notes: &[String],
) -> String {
    let mut setting = parameters(algorithm, params);
    setting.push("engine interpreter".into());
    let rows = claims.iter().map(|claim| Row {
        sizes: sizes_text([claim.n]),
        how: String::new(),
        claims: vec![(String::new(), claim.clone())],
    });
    let overview = Overview {
        setting,
        rows: rows.collect(),
        notes: notes.to_vec(),
        warnings: source_warnings(algorithm).collect(),
        sample,
        ..Overview::default()
    };
    html(algorithm, &overview)
}

fn source_warnings(algorithm: &Algorithm) -> impl Iterator<Item = (&str, Option<Span>)> {
    (algorithm.warnings.iter()).map(|it| (it.message.as_str(), it.span))
}

fn parameters(algorithm: &Algorithm, values: &[Option<Int>]) -> Vec<String> {
    let phrases = (algorithm.params.iter().zip(values)).map(|(name, value)| match value {
        Some(value) => format!("{name} = {value}"),
        None => format!("{name} not set"),
    });
    phrases.collect()
}

/// Violations share the run of the first, and other findings a line for each reason.
fn row(algorithm: &Algorithm, alike: &[&Finding]) -> Row {
    let sizes = |findings: &[&Finding]| sizes_text(findings.iter().map(|it| shown_size(it)));
    let reasons = (alike.iter().map(|it| it.verdict.reason()).unique()).collect_vec();
    let claims = reasons.iter().map(|&reason| {
        let covered = alike.iter().copied();
        let covered = covered
            .filter(|it| it.verdict.reason() == reason)
            .collect_vec();
        let label = (reasons.len() > 1).then(|| sizes(&covered));
        (label.unwrap_or_default(), Claim::of(algorithm, covered[0]))
    });
    Row {
        sizes: sizes(alike),
        how: how(alike),
        claims: claims.collect(),
    }
}

/// A claim about all n fails at one of them, and may hold at the others.
fn shown_size(finding: &Finding) -> Size {
    match (&finding.verdict, finding.size) {
        (Verdict::Violated(run), Size::All) => Size::Fixed(run.instance.n as u64),
        (_, size) => size,
    }
}

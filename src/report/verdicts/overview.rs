//! The table of verdicts, as the terminal and the page both give it.

use std::time::Duration;

use indexmap::IndexMap;
use itertools::Itertools;

use super::names::sizes_text;
use super::summary::Summary;
use crate::driver::{Doubt, Engine, Finding, Size, Verdict};

/// The findings at each n, in sets of n that came out alike.
pub(super) fn gathered(findings: &[Finding]) -> Vec<Vec<&[Finding]>> {
    let likeness = |finding: &Finding| {
        let is_all = finding.size == Size::All;
        (
            finding.property,
            finding.verdict.name(),
            doubt(finding).map(Doubt::name),
            finding.from_all,
            is_all,
        )
    };
    let mut groups: IndexMap<Vec<_>, Vec<&[Finding]>> = IndexMap::new();
    for at_size in findings.chunk_by(|a, b| a.size == b.size) {
        let outcome = at_size.iter().map(likeness).collect();
        groups.entry(outcome).or_default().push(at_size);
    }
    groups.into_values().collect()
}

/// What stands under the table.
pub(super) fn notes(summary: Summary) -> Vec<String> {
    let (verification, mut notes) = (summary.verification, Vec::new());
    if !verification.skipped.is_empty() {
        let sizes = sizes_text(verification.skipped.iter().copied().map(Size::Fixed));
        notes.push(format!(
            "skipped {sizes}: the parameters break their conditions there"
        ));
    }
    let timed_out = |finding| doubt(finding) == Some(Doubt::TimedOut);
    if verification.findings.iter().any(timed_out) {
        let limit = summary.request.timeout.as_secs_f64();
        notes.push(format!(
            "the limit for each n was {limit} s; `--timeout` raises it"
        ));
    }
    notes
}

fn doubt(finding: &Finding) -> Option<Doubt> {
    match finding.verdict {
        Verdict::Unknown(doubt, _) => Some(doubt),
        _ => None,
    }
}

/// How findings that are alike came about.
pub(super) fn how(alike: &[&Finding]) -> String {
    let first = alike[0];
    let engines: Vec<Engine> = alike
        .iter()
        .map(|finding| finding.engine)
        .unique()
        .collect();
    let engines = engines.iter().join(" or ");
    let times = alike.iter().map(|finding| finding.elapsed);
    let (least, most) = times.minmax().into_option().unwrap_or_default();
    let (least, most) = (seconds(least), seconds(most));
    if first.from_all && first.size != Size::All {
        return match first.verdict {
            Verdict::Proved(_) => {
                format!("by the proof for all n, which took {most} s ({engines})")
            }
            _ => format!("from the attempt for all n ({engines})"),
        };
    }
    let time = match alike.len() {
        1 => format!("{most} s"),
        _ if least == most => format!("{most} s each"),
        _ => format!("{least} to {most} s each"),
    };
    match (&first.verdict, first.size) {
        (Verdict::Violated(run), Size::All) => {
            format!("at n = {} ({engines}, {time})", run.instance.n)
        }
        (Verdict::Unknown(Doubt::TimedOut, _), _) => format!("timed out ({engines}, {time})"),
        (Verdict::Unknown(Doubt::Fault, _), _) => "a fault: see below".to_owned(),
        (Verdict::Unknown(Doubt::Interrupted, _), _) => "interrupted".to_owned(),
        _ => format!("{engines}, {time}"),
    }
}

fn seconds(duration: Duration) -> String {
    format!("{:.2}", duration.as_secs_f64())
}

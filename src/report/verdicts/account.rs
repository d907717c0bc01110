//! What is known of an `unknown`, and what a warning is about, in the words that all formats share.

use indexmap::IndexMap;
use itertools::Itertools;

use super::names::sizes_text;
use crate::driver::{Account, Covered, Finding, Remark, Verdict};
use crate::lang::{Algorithm, Hints, Span, print};

/// A formula that is quoted is cut off after so many characters.
const LONGEST_QUOTE: usize = 200;

pub(super) fn remark_of(finding: &Finding) -> Option<&Remark> {
    match &finding.verdict {
        Verdict::Unknown(_, remark) | Verdict::Vacuous(remark) => Some(remark),
        _ => None,
    }
}

/// For each property its account at the first n that has one, under a heading such as
/// `agreement, validity; all n`. Those that read alike are gathered.
pub(super) fn accounts(algorithm: &Algorithm, findings: &[&Finding]) -> Vec<(String, Vec<String>)> {
    let told = findings.iter().filter_map(|finding| {
        let remark = remark_of(finding)?;
        Some((*finding, remark, remark.account.as_ref()?))
    });
    let mut alike = IndexMap::<_, Vec<&str>>::new();
    for (finding, remark, account) in told.unique_by(|(finding, ..)| finding.property) {
        let sentences = sentences(algorithm, account, &remark.message);
        let names = alike.entry((finding.size, sentences)).or_default();
        names.push(algorithm.property_name(finding.property));
    }
    let headed = alike.into_iter().map(|((size, sentences), names)| {
        let heading = format!("{}; {}", names.join(", "), sizes_text([size]));
        (heading, sentences)
    });
    headed.collect()
}

/// The invariants that are proved at the first n that has any, with a sentence that says so.
pub(super) fn proved_invariants(
    algorithm: &Algorithm,
    findings: &[Finding],
) -> Option<(String, String)> {
    findings.iter().find_map(|finding| {
        let block = proof_block(algorithm, remark_of(finding)?.account.as_ref()?)?;
        let sizes = sizes_text([finding.size]);
        let sentence =
            format!("These invariants are proved for {sizes}, and can be pasted into the file:");
        Some((sentence, block))
    })
}

pub(super) fn proof_block(algorithm: &Algorithm, account: &Account) -> Option<String> {
    let hints = Hints {
        invariants: account.invariants.clone(),
        ..Hints::default()
    };
    (!hints.invariants.is_empty()).then(|| print::proof_block(algorithm, &hints))
}

/// Such as `line 12, n = 3..5: no process ever gets past this wait`.
pub(super) fn placed(algorithm: &Algorithm, warning: &Remark, with_line: bool) -> String {
    let line = warning.span.filter(|_| with_line);
    let line = line.map(|span| format!("line {}", algorithm.source.line(span)));
    let sizes = (!warning.sizes.is_empty()).then(|| sizes_text(warning.sizes.iter().copied()));
    match line.into_iter().chain(sizes).join(", ") {
        place if place.is_empty() => warning.message.clone(),
        place => format!("{place}: {}", warning.message),
    }
}

/// They do not repeat the `reason`.
fn sentences(algorithm: &Algorithm, account: &Account, reason: &str) -> Vec<String> {
    let at = |span: Option<Span>| {
        let line = span.map(|span| format!(" (line {})", algorithm.source.line(span)));
        line.unwrap_or_default()
    };
    let searched = match &account.searched[..] {
        [] => "no n was searched completely for a violation".into(),
        steps => format!("no violation {}", steps.iter().map(covered).join(", nor ")),
    };
    let obligation = &account.obligation;
    let failure = obligation.failure.iter().filter(|it| *it != reason);
    let left = format!(
        "left to show is `{}`{}, that {}{}",
        obligation.name,
        at(obligation.span),
        obligation.claim,
        failure.map(|it| format!("; so far, {it}")).join("")
    );
    let slowest = account.slowest.iter().map(|slowest| {
        let formula = slowest.formula.iter().map(|text| {
            let kind = slowest.span.map_or("inferred formula", |_| "formula");
            let start = String::from_iter(text.chars().take(LONGEST_QUOTE));
            let rest = if start.len() < text.len() { " ..." } else { "" };
            format!(
                "; the heaviest {kind} there is `{start}{rest}`{}",
                at(slowest.span)
            )
        });
        let (seconds, formula) = (slowest.time.as_secs_f64(), formula.format(""));
        format!("{seconds:.1} s went into {}{formula}", slowest.work)
    });
    [searched, left].into_iter().chain(slowest).collect()
}

fn covered(Covered { sizes, phases }: &Covered) -> String {
    let sizes = match (sizes.start(), sizes.end()) {
        (least, most) if least == most => format!("n = {most}"),
        (1, most) => format!("n <= {most}"),
        (least, most) => format!("n = {least}..{most}"),
    };
    let plural = if *phases == 1 { "" } else { "s" };
    format!("for {sizes} within {phases} phase{plural}")
}

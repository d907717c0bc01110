//! Where a verification's findings go in the file.

use indexmap::IndexMap;
use itertools::Itertools;

use super::marks::{Mark, Run};
use super::protocol::Level;
use crate::driver::{Doubt, Finding, Remark, Verdict, Verification};
use crate::lang::syntax::{DeclarationKind, File};
use crate::lang::{Algorithm, Span};
use crate::report::runs::{Story, failed_step_text};

/// Each verdict on its property's line, and each remark where it points.
pub(super) fn marks(algorithm: &Algorithm, file: &File, verification: &Verification) -> Vec<Mark> {
    let mut alike: IndexMap<_, Vec<&Finding>> = IndexMap::new();
    for finding in &verification.findings {
        let place = line_of(file, algorithm.property_name(finding.property));
        // Each violation has a run of its own.
        let broken = matches!(finding.verdict, Verdict::Violated(_)).then_some(finding.property);
        let verdict = &finding.verdict;
        let key = (place, verdict.name(), verdict.reason(), broken);
        alike.entry(key).or_default().push(finding);
    }
    let verdicts = (alike.iter()).map(|(&(place, ..), group)| verdict(algorithm, place, group));

    let reasons = (verification.findings.iter()).filter_map(|finding| match &finding.verdict {
        Verdict::Unknown(_, remark) | Verdict::Vacuous(remark) => remark.span.map(|_| remark),
        _ => None,
    });
    // The checker's own warnings are shown already.
    let is_new = |remark: &&Remark| {
        let mut shown = algorithm.warnings.iter();
        !shown.any(|it| it.span == remark.span && it.message == remark.message)
    };
    let remarks = reasons.chain(verification.warnings.iter().filter(is_new));
    let remarks = remarks.unique_by(|remark| (remark.span, &remark.message));
    let remarks = remarks.map(|remark| Mark {
        run: step(algorithm, remark),
        ..Mark::new(
            Level::Warning,
            remark.span.unwrap_or(file.name.span),
            &remark.message,
        )
    });
    // An editor with room for one message on a line shows the last, so that is the gravest.
    let all = verdicts.chain(remarks);
    all.sorted_by_key(|mark| std::cmp::Reverse(mark.level as u8))
        .collect()
}

/// A property's own declaration, or else its name in `claims`, or else the algorithm's name.
fn line_of(file: &File, property: &str) -> Span {
    let mut place = file.name.span;
    for declaration in &file.declarations {
        match &declaration.kind {
            DeclarationKind::Property(name, _) if name.text == property => return name.span,
            DeclarationKind::Termination(_) if property == "termination" => {
                return declaration.keyword.span;
            }
            DeclarationKind::Claims(names) => {
                let claim = names.iter().find(|name| name.text == property);
                place = claim.map_or(place, |name| name.span);
            }
            _ => {}
        }
    }
    place
}

fn verdict(algorithm: &Algorithm, place: Span, alike: &[&Finding]) -> Mark {
    let mut names = alike.iter().map(|it| algorithm.property_name(it.property));
    let (names, first) = (names.join(", "), alike[0]);
    let word = first.verdict.name();
    let mut headline = format!("{names}: {word}");
    let (level, reason, run) = match &first.verdict {
        Verdict::Proved(_) => {
            headline += " for all n";
            (Level::Information, None, None)
        }
        Verdict::Bounded(bounds) => (Level::Information, Some(bounds.clone()), None),
        Verdict::Violated(run) => {
            let story = Story::of_violation(algorithm, run, first.property);
            let run = Run::Violating(names, story.text());
            (Level::Error, Some(story.summary), Some(run))
        }
        Verdict::Unknown(Doubt::TimedOut, remark) => {
            let advice = "`heardof lsp --timeout` raises the limit";
            let reason = format!("{}; {advice}", remark.message);
            (Level::Warning, Some(reason), None)
        }
        Verdict::Unknown(_, remark) | Verdict::Vacuous(remark) => {
            let (reason, run) = match remark.span {
                Some(span) => {
                    let line = algorithm.source.line(span);
                    (format!("Line {line}: {}", remark.message), None)
                }
                None => (remark.message.clone(), step(algorithm, remark)),
            };
            (Level::Warning, Some(reason), run)
        }
    };
    let message = [headline.clone()].into_iter().chain(reason).join(". ");
    Mark {
        headline: Some(headline),
        run,
        ..Mark::new(level, place, message)
    }
}

fn step(algorithm: &Algorithm, remark: &Remark) -> Option<Run> {
    let step = remark.step.as_ref()?;
    Some(Run::Step(failed_step_text(algorithm, step)))
}

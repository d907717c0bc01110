//! The report for people: a table of verdicts, and under it the runs and reasons, each once.

use anstyle::{AnsiColor, Style};
use indexmap::IndexMap;
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::account::{accounts, proved_invariants, remark_of};
use super::overview::{gathered, how, notes};
use super::{Summary, sizes_text, with_params};
use crate::driver::{Finding, Remark, Verdict};
use crate::lang::{Algorithm, Diagnostic, Property, Severity};
use crate::report::runs::{Story, failed_step_text, run_text};
use crate::semantics::Run;
use crate::smt::StopReason;

const WIDTH: usize = 100;
/// A longer list of n gets a line of its own.
const WIDEST_LABEL: usize = 24;
const VIOLATED: Style = AnsiColor::Red.on_default().bold();
const BOLD: Style = Style::new().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();

/// With ANSI styles, which the caller strips unless it writes to a terminal.
pub(crate) fn text(summary: Summary) -> String {
    let Summary {
        algorithm,
        verification,
        ..
    } = summary;
    let findings = &verification.findings;
    let mut overview = vec![title(summary)];
    overview.extend(table(algorithm, findings));
    overview.extend(notes(summary).iter().map(|note| format!("  {note}")));
    let runs = runs(algorithm, findings);
    let warnings = verification.warnings.iter();
    let warnings = warnings.map(|remark| (warning_label(remark), remark.clone(), Vec::new()));
    // A real run says more than a step from a state that may be unreachable.
    let mut drawn = !runs.is_empty();
    let mut sections = vec![overview.join("\n")];
    for (label, remark, account) in reasons(algorithm, findings).into_iter().chain(warnings) {
        let reason = explained(algorithm, &label, &remark);
        sections.push(
            [reason.trim_end().to_owned()]
                .into_iter()
                .chain(account)
                .join("\n"),
        );
        if let Some(step) = remark.step.filter(|_| !drawn) {
            sections.push(failed_step_text(algorithm, &step));
            drawn = true;
        }
    }
    let invariants = proved_invariants(algorithm, findings).filter(|_| runs.is_empty());
    sections.extend(invariants.map(|(sentence, block)| format!("{sentence}\n\n{block}")));
    sections.extend(runs);
    sections
        .iter()
        .map(|section| section.trim_end().to_owned() + "\n")
        .join("\n")
}

pub(crate) fn warning_text(algorithm: &Algorithm, warning: &Remark) -> String {
    let styled = explained(algorithm, &warning_label(warning), warning);
    anstream::adapter::strip_str(styled.trim_end()).to_string()
}

fn warning_label(warning: &Remark) -> String {
    match sizes_text(warning.sizes.iter().copied()) {
        sizes if sizes.is_empty() => format!("{WARNING}warning{WARNING:#}"),
        sizes => format!("{WARNING}warning{WARNING:#} ({sizes})"),
    }
}

/// Such as `Hybrid1 with alpha = 0 (z3 5.5.0, engine auto, seed 0)`.
fn title(summary: Summary) -> String {
    let Summary {
        algorithm, request, ..
    } = summary;
    let solver = summary.solver.map(|program| {
        [program.kind().name()]
            .into_iter()
            .chain(program.known_version())
            .join(" ")
    });
    let method = [
        format!("engine {}", request.engine),
        format!("seed {}", request.seed),
    ];
    format!(
        "{BOLD}{}{BOLD:#}{} ({})",
        algorithm.name,
        with_params(algorithm, &request.params, "any"),
        solver.into_iter().chain(method).join(", ")
    )
}

fn style(verdict: &Verdict) -> Style {
    match verdict {
        Verdict::Proved(_) => AnsiColor::Green.on_default().bold(),
        Verdict::Bounded(_) => AnsiColor::Cyan.on_default().bold(),
        Verdict::Violated(_) => VIOLATED,
        Verdict::Unknown(..) | Verdict::Vacuous(_) => WARNING,
    }
}

/// One row for each property, in each set of n that came out alike.
fn table(algorithm: &Algorithm, findings: &[Finding]) -> Vec<String> {
    let groups = gathered(findings);
    let label = |group: &Vec<&[Finding]>| sizes_text(group.iter().map(|at_size| at_size[0].size));
    let labels = groups.iter().map(|group| label(group).len());
    let label_width = labels
        .filter(|&width| width <= WIDEST_LABEL)
        .max()
        .unwrap_or(0);
    let name = |finding: &Finding| algorithm.property_name(finding.property);
    let name_width = findings
        .iter()
        .map(|finding| name(finding).width())
        .max()
        .unwrap_or(0);
    let mut rows = Vec::new();
    for group in &groups {
        let mut label = label(group);
        if label.len() > label_width {
            rows.push(wrapped(&format!("  {}:", std::mem::take(&mut label))));
        }
        for (index, first) in group[0].iter().enumerate() {
            let how = how(&group.iter().map(|at_size| &at_size[index]).collect_vec());
            let (label, name) = (std::mem::take(&mut label), name(first));
            let padding = " ".repeat(name_width - name.width());
            let (style, verdict) = (style(&first.verdict), first.verdict.name());
            rows.push(format!(
                "  {label:label_width$}  {name}{padding}  {style}{verdict:8}{style:#}  {how}"
            ));
        }
    }
    rows
}

/// For each violated property its run with the fewest processes.
fn runs(algorithm: &Algorithm, findings: &[Finding]) -> Vec<String> {
    let violations = findings
        .iter()
        .filter_map(|finding| match &finding.verdict {
            Verdict::Violated(run) => Some((&**run, finding.property)),
            _ => None,
        });
    let smallest = violations
        .sorted_by_key(|(run, _)| run.instance.n)
        .unique_by(|&(_, property)| property);
    let mut shared: Vec<(&Run, Vec<Property>)> = Vec::new();
    for (run, property) in smallest {
        match shared.iter_mut().find(|(known, _)| *known == run) {
            Some((_, properties)) => properties.push(property),
            None => shared.push((run, vec![property])),
        }
    }
    let shown = shared.iter();
    shown
        .map(|(run, properties)| shared_run(algorithm, run, properties))
        .collect()
}

/// The run is drawn for the first property; each of the others gets its sentence.
fn shared_run(algorithm: &Algorithm, run: &Run, properties: &[Property]) -> String {
    let others = properties[1..].iter().map(|&property| {
        let label = format!(
            "The same run violates {}",
            algorithm.property_name(property)
        );
        let sentence = Story::of_violation(algorithm, run, property).summary;
        explained(algorithm, &label, &Remark::new(sentence))
    });
    let name = algorithm.property_name(properties[0]);
    let heading = format!("{VIOLATED}violated{VIOLATED:#} ({name}):");
    [heading, run_text(algorithm, run, properties[0])]
        .into_iter()
        .chain(others)
        .join("\n")
}

/// Each distinct reason that says more than the table, labelled with the findings that it explains,
/// and with the lines of their accounts.
fn reasons(algorithm: &Algorithm, findings: &[Finding]) -> Vec<(String, Remark, Vec<String>)> {
    let in_table = [StopReason::TimedOut, StopReason::Interrupted].map(|reason| reason.to_string());
    let mut by_reason: IndexMap<_, Vec<&Finding>> = IndexMap::new();
    for finding in findings {
        let span = remark_of(finding).and_then(|remark| remark.span);
        let has_account = remark_of(finding).is_some_and(|it| it.account.is_some());
        let reason = finding.verdict.reason();
        if let Some(reason) =
            reason.filter(|reason| has_account || in_table.iter().all(|told| told != reason))
        {
            by_reason
                .entry((finding.verdict.name(), reason, span))
                .or_default()
                .push(finding);
        }
    }
    let labelled = by_reason
        .into_iter()
        .map(|((verdict, reason, span), group)| {
            let properties = group.iter().map(|finding| finding.property).unique();
            let properties = properties
                .map(|property| algorithm.property_name(property))
                .join(", ");
            let sizes = sizes_text(group.iter().map(|finding| finding.size));
            let style = style(&group[0].verdict);
            let label = format!("{style}{verdict}{style:#} ({properties}; {sizes})");
            let step = group
                .iter()
                .find_map(|finding| remark_of(finding)?.step.clone());
            (
                label,
                Remark {
                    span,
                    step,
                    ..Remark::new(reason)
                },
                account_lines(algorithm, &group),
            )
        });
    labelled.collect()
}

fn account_lines(algorithm: &Algorithm, findings: &[&Finding]) -> Vec<String> {
    let accounts = accounts(algorithm, findings);
    let is_plain = accounts.len() == 1 && findings.iter().map(|it| it.size).all_equal();
    let lines = accounts.into_iter().flat_map(|(heading, sentences)| {
        let heading = (!is_plain).then(|| format!("  ({heading})"));
        let items = sentences.into_iter().map(|it| wrapped(&format!("- {it}")));
        heading
            .into_iter()
            .chain(items.map(|it| textwrap::indent(&it, "  ")))
    });
    lines.collect()
}

/// `label: message`, and under it the remark's place in the source.
fn explained(algorithm: &Algorithm, label: &str, remark: &Remark) -> String {
    let mut message = remark.message.clone();
    message.retain(|c| c == '\n' || !c.is_control());
    let heading = wrapped(&format!("{label}: {message}"));
    let place = algorithm
        .source
        .render(&Diagnostic::new(Severity::Note, "", remark.span));
    [heading.as_str()]
        .into_iter()
        .chain(place.lines().skip(1))
        .join("\n")
}

/// Paths and commands stay whole, so that they can be copied.
pub(crate) fn wrapped(text: &str) -> String {
    let layout = textwrap::Options::new(WIDTH)
        .subsequent_indent("  ")
        .break_words(false)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(text, layout)
}

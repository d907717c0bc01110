//! The report for people: a table of verdicts, and under it the runs and reasons, each once.

use std::time::Duration;

use anstyle::{AnsiColor, Style};
use indexmap::IndexMap;
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::{Summary, set_params, sizes_text};
use crate::interpret::Run;
use crate::model::{Algorithm, Property};
use crate::prove::{Doubt, Engine, Finding, Remark, Size, Verdict};
use crate::report::runs::{Story, failed_step_text, run_text};
use crate::source::{Diagnostic, Severity, Span};

const WIDTH: usize = 100;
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
    if !verification.skipped.is_empty() {
        let sizes = sizes_text(verification.skipped.iter().copied().map(Size::Fixed));
        overview.push(format!(
            "  skipped {sizes}: the parameters break their conditions there"
        ));
    }
    let runs = runs(algorithm, findings);
    // A real run says more than a step from a state that may be unreachable.
    let reasons = reasons(algorithm, findings, runs.is_empty());
    let warnings = verification.warnings.iter();
    let warnings = warnings
        .map(|remark| explained(algorithm, &format!("{WARNING}warning{WARNING:#}"), remark));
    let sections = [overview.join("\n")]
        .into_iter()
        .chain(reasons)
        .chain(warnings.unique())
        .chain(runs);
    sections
        .map(|section| section.trim_end().to_owned() + "\n")
        .join("\n")
}

fn title(summary: Summary) -> String {
    let mut title = format!("{BOLD}{}{BOLD:#}", summary.algorithm.name);
    let params = set_params(summary.algorithm, summary.request);
    let params = params
        .map(|(name, value)| format!("{name} = {value}"))
        .join(", ");
    if !params.is_empty() {
        title += &format!(" with {params}");
    }
    if let Some((program, version)) = summary
        .solver
        .and_then(|program| Some((program, program.known_version()?)))
    {
        title += &format!(" ({} {version})", program.kind().name());
    }
    title
}

fn style(verdict: &Verdict) -> Style {
    match verdict {
        Verdict::Proved => AnsiColor::Green.on_default().bold(),
        Verdict::Bounded(_) => AnsiColor::Cyan.on_default().bold(),
        Verdict::Violated(_) => AnsiColor::Red.on_default().bold(),
        Verdict::Unknown(..) | Verdict::Vacuous(_) => WARNING,
    }
}

fn doubt(finding: &Finding) -> Option<Doubt> {
    match finding.verdict {
        Verdict::Unknown(doubt, _) => Some(doubt),
        _ => None,
    }
}

/// One row for each property, in each stretch of n that came out alike.
fn table(algorithm: &Algorithm, findings: &[Finding]) -> Vec<String> {
    let likeness = |finding: &Finding| {
        let from_all = finding.from_all && finding.size != Size::All;
        (
            finding.property,
            finding.verdict.name(),
            doubt(finding),
            from_all,
            finding.size == Size::All,
        )
    };
    let by_size: Vec<&[Finding]> = findings.chunk_by(|a, b| a.size == b.size).collect();
    let stretches = by_size.chunk_by(|a, b| a.iter().map(likeness).eq(b.iter().map(likeness)));
    let mut rows = Vec::new();
    for stretch in stretches {
        let mut sizes = sizes_text(stretch.iter().map(|at_size| at_size[0].size));
        for (index, first) in stretch[0].iter().enumerate() {
            let alike: Vec<&Finding> = stretch.iter().map(|at_size| &at_size[index]).collect();
            let property = algorithm.property_name(first.property);
            rows.push((
                std::mem::take(&mut sizes),
                property,
                &first.verdict,
                how(&alike),
            ));
        }
    }
    let sizes_width = rows.iter().map(|row| row.0.len()).max().unwrap_or(0);
    let property_width = rows.iter().map(|row| row.1.width()).max().unwrap_or(0);
    let line = |(sizes, property, verdict, how): (String, &str, &Verdict, String)| {
        let padding = " ".repeat(property_width - property.width());
        let (style, verdict) = (style(verdict), verdict.name());
        format!("  {sizes:sizes_width$}  {property}{padding}  {style}{verdict:8}{style:#}  {how}")
    };
    rows.into_iter().map(line).collect()
}

/// How findings that are alike came about.
fn how(alike: &[&Finding]) -> String {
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
        let source = match first.verdict {
            Verdict::Proved => "by the proof",
            _ => "from the attempt",
        };
        return format!("{source} for all n ({engines}, {most} s in all)");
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
        (Verdict::Unknown(Doubt::Interrupted, _), _) => "interrupted".to_owned(),
        _ => format!("{engines}, {time}"),
    }
}

fn seconds(duration: Duration) -> String {
    format!("{:.2}", duration.as_secs_f64())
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
    [run_text(algorithm, run, properties[0])]
        .into_iter()
        .chain(others)
        .join("\n")
}

/// Each distinct reason, with the findings that it explains. Only the first failed step is drawn.
fn reasons(algorithm: &Algorithm, findings: &[Finding], mut with_step: bool) -> Vec<String> {
    let mut by_reason: IndexMap<_, Vec<&Finding>> = IndexMap::new();
    for finding in findings {
        let span = remark(finding).and_then(|remark| remark.span);
        if let Some(reason) = finding
            .verdict
            .reason()
            .filter(|_| doubt(finding) != Some(Doubt::Interrupted))
        {
            let key: (_, _, Option<Span>) = (finding.verdict.name(), reason, span);
            by_reason.entry(key).or_default().push(finding);
        }
    }
    let mut sections = Vec::new();
    for ((verdict, reason, _), group) in by_reason {
        let properties = group.iter().map(|finding| finding.property).unique();
        let properties = properties
            .map(|property| algorithm.property_name(property))
            .join(", ");
        let sizes = sizes_text(group.iter().map(|finding| finding.size));
        let style = style(&group[0].verdict);
        let label = format!("{style}{verdict}{style:#} ({properties}; {sizes})");
        let plain = Remark::new(reason);
        sections.push(explained(
            algorithm,
            &label,
            remark(group[0]).unwrap_or(&plain),
        ));
        let step = group
            .iter()
            .find_map(|finding| remark(finding)?.step.as_ref());
        if let Some(step) = step.filter(|_| with_step) {
            sections.push(failed_step_text(algorithm, step));
            with_step = false;
        }
    }
    sections
}

fn remark(finding: &Finding) -> Option<&Remark> {
    match &finding.verdict {
        Verdict::Unknown(_, remark) | Verdict::Vacuous(remark) => Some(remark),
        _ => None,
    }
}

/// `label: message`, and under it the remark's place in the source.
fn explained(algorithm: &Algorithm, label: &str, remark: &Remark) -> String {
    let mut message = remark.message.clone();
    message.retain(|c| c == '\n' || !c.is_control());
    // Paths and commands stay whole, so that they can be copied.
    let layout = textwrap::Options::new(WIDTH)
        .subsequent_indent("  ")
        .break_words(false)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let heading = textwrap::fill(&format!("{label}: {message}"), layout);
    let place = algorithm
        .source
        .render(&Diagnostic::new(Severity::Note, "", remark.span));
    [heading.as_str()]
        .into_iter()
        .chain(place.lines().skip(1))
        .join("\n")
}

//! The report for people: the conditions, how tight each is, and the runs just outside them.

use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::words::Account;
use crate::report::runs::run_text;
use crate::report::verdicts::{warning_text, wrapped};
use crate::thresholds::{Derived, Standing};

const BOLD: Style = Style::new().bold();
const VIOLATED: Style = AnsiColor::Red.on_default().bold();

/// With ANSI styles, which the caller strips unless it writes to a terminal.
pub(crate) fn text(account: Account) -> String {
    let (algorithm, thresholds) = (account.algorithm, account.thresholds);
    let mut title = format!("{BOLD}{}{BOLD:#} ({})", algorithm.name, account.method());
    if !account.space().is_empty() {
        title += &format!("\nwhere {}", account.space().join(", "));
    }
    let listed = |heading: &str, lines: Vec<String>| match lines.is_empty() {
        true => String::new(),
        false => format!("{heading}\n{}", indented(&lines).join("\n")),
    };
    let optima = thresholds.optima.iter().map(|it| account.optimum(it));
    let premises = thresholds.premises.iter().map(|it| account.premise(it));
    let mut sections = vec![
        title,
        conditions(account),
        listed("The best that this allows:", optima.collect()),
        listed("Each premise, dropped on its own:", premises.collect()),
        account.notes().iter().map(|it| wrapped(it)).join("\n"),
    ];
    let warnings = thresholds.warnings.iter();
    sections.extend(warnings.map(|warning| warning_text(algorithm, warning)));
    let witnesses = thresholds.properties.iter().flat_map(|it| &it.witnesses);
    let witnesses = witnesses.unique_by(|it| (it.broken, &it.inequality, &it.point));
    sections.extend(witnesses.map(|witness| {
        format!(
            "{VIOLATED}violated{VIOLATED:#} ({}), {}:\n{}",
            algorithm.property_name(witness.broken),
            account.whereabouts(witness),
            run_text(algorithm, &witness.run, witness.broken)
        )
    }));
    let sections = sections.iter().filter(|section| !section.is_empty());
    sections
        .map(|it| it.trim_end().to_owned() + "\n")
        .join("\n")
}

fn conditions(account: Account) -> String {
    let thresholds = account.thresholds;
    let joint = (thresholds.properties.len() > 1).then_some(None);
    let subjects = thresholds.properties.iter().map(Some).chain(joint);
    let claims = subjects.map(|it| (it, account.claim(it))).collect_vec();
    let heads = claims.iter().filter(|(_, (_, tail))| !tail.is_empty());
    let width = heads.map(|(_, (head, _))| head.width()).max().unwrap_or(0);
    let lines = |(derived, (head, condition)): &(Option<&Derived>, (String, String))| {
        let standing = derived.map_or(&thresholds.joint, |it| &it.standing);
        let style = match standing {
            Standing::Proved(_) => AnsiColor::Green.on_default().bold(),
            _ => AnsiColor::Yellow.on_default().bold(),
        };
        let claim = match condition.is_empty() {
            true => head.clone(),
            false => {
                let padding = " ".repeat(width - head.width());
                format!("{head}{padding}   {style}{condition}{style:#}")
            }
        };
        let mut details = account.caveats(standing);
        details.extend(derived.iter().flat_map(|it| account.tightness(it)));
        [vec![claim], indented(&details)].concat()
    };
    claims.iter().flat_map(lines).join("\n")
}

fn indented(lines: &[String]) -> Vec<String> {
    let lines = lines.iter().map(|line| wrapped(&format!("  {line}")));
    lines.map(|line| line.replace('\n', "\n  ")).collect()
}

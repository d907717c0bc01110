//! What one can do at a place in the file: quick fixes, and commands in a menu or above a line.

use itertools::Itertools;
use serde_json::{Value, json};

use super::document::Document;
use super::marks::{Mark, Run};
use super::protocol::{Level, Range};
use super::session::{Session, Task};
use crate::lang::{Correction, Span};

pub(super) const VERIFY: &str = "heardof.verify";
pub(super) const INSERT_PROOF: &str = "heardof.insertProof";
pub(super) const SHOW_RUN: &str = "heardof.showRun";
pub(super) const DRAW_RUNS: &str = "heardof.drawRuns";
pub(super) const COMMANDS: [&str; 4] = [VERIFY, INSERT_PROOF, SHOW_RUN, DRAW_RUNS];

/// Whatever concerns the lines of `range`, since few people aim at the very character.
pub(super) fn actions(session: &Session, range: Range, only: Option<&[String]>) -> Value {
    let document = &*session.document;
    let is_near = |span: Span| {
        let place = document.range(span);
        place.start.line <= range.end.line && range.start.line <= place.end.line
    };
    let mut actions = Vec::new();
    for diagnostic in &document.analysis().diagnostics {
        let mark = Mark::of_diagnostic(diagnostic);
        let correction = diagnostic.correction.as_ref();
        if let Some(fix) = correction.filter(|it| is_near(mark.span) || is_near(it.span)) {
            actions.push(json!({
                "title": title(document, fix),
                "kind": "quickfix",
                "isPreferred": true,
                "diagnostics": [mark.json(document)],
                "edit": document.edit([(fix.span, fix.replacement.as_str())]),
            }));
        }
    }
    let action = |kind, command: Value| json!({ "title": command["title"], "kind": kind, "command": command });
    for (number, mark) in session.verdicts.iter().enumerate() {
        if is_near(mark.span) {
            let commands = run_commands(document, number, mark);
            actions.extend(commands.into_iter().map(|it| action("quickfix", it)));
        }
    }
    if session.can_start(Task::Verify) {
        actions.push(action("source", command(document, "Verify", VERIFY, 0)));
    }
    actions.extend(proof_command(session).map(|it| action("source", it)));
    let is_wanted =
        |action: &Value| only.is_none_or(|kinds| kinds.iter().any(|it| action["kind"] == *it));
    actions.into_iter().filter(is_wanted).collect()
}

/// Each verdict above its line, with its run or the proof one click away.
pub(super) fn lenses(session: &Session) -> Value {
    let document = &*session.document;
    let mut lenses = Vec::new();
    let mut add = |span, command| {
        lenses.push(json!({ "range": document.range(span), "command": command }));
    };
    for (number, mark) in session.verdicts.iter().enumerate() {
        if let Some(headline) = &mark.headline {
            add(mark.span, command(document, headline, DRAW_RUNS, 0));
        }
        if let Some(show) = run_commands(document, number, mark).into_iter().next() {
            add(mark.span, show);
        }
    }
    let mut verdicts = session.verdicts.iter().filter(|it| it.headline.is_some());
    let is_proved = session.report.is_some() && verdicts.all(|it| it.level == Level::Information);
    if is_proved && session.written_proof().is_none() {
        let name = document.analysis().file.name.span;
        proof_command(session)
            .into_iter()
            .for_each(|it| add(name, it));
    }
    lenses.into()
}

fn command(document: &Document, title: &str, command: &str, mark: usize) -> Value {
    json!({ "title": title, "command": command, "arguments": [document.uri, mark] })
}

fn run_commands(document: &Document, number: usize, mark: &Mark) -> Vec<Value> {
    let show = |title: &str| command(document, title, SHOW_RUN, number);
    match &mark.run {
        Some(Run::Violating(property, _)) => vec![
            show(&format!("Show the run that violates {property}")),
            command(document, "Draw the run as a page", DRAW_RUNS, 0),
        ],
        Some(Run::Step(_)) => vec![show("Show the step that fails")],
        None => Vec::new(),
    }
}

fn proof_command(session: &Session) -> Option<Value> {
    let title = match session.written_proof() {
        Some(_) => "Replace the proof with the inferred one",
        None => "Insert the inferred proof",
    };
    let can_infer = session.can_start(Task::Infer);
    can_infer.then(|| command(&session.document, title, INSERT_PROOF, 0))
}

fn title(document: &Document, correction: &Correction) -> String {
    let in_one_line = |text: &str| text.split_whitespace().join(" ");
    let old = in_one_line(document.source.slice(correction.span));
    match (old.as_str(), in_one_line(&correction.replacement).as_str()) {
        (old, "") => format!("Remove `{old}`"),
        ("", new) => format!("Insert `{new}`"),
        (_, new) => format!("Write `{new}`"),
    }
}

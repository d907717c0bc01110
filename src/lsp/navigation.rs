//! Hover, definitions, references, renaming and completion.

use itertools::Itertools;
use serde_json::{Value, json};

use super::document::Document;
use super::glossary::{OF_PROCESSES, help, words};
use super::names::{Kind, Names, Symbol};
use super::protocol::Params;
use crate::lang::{ExprKind, Span, type_name};

fn symbol_at(document: &Document, at: &Params) -> Option<(Span, usize)> {
    document.names().at(document.offset(at.position))
}

fn word_around(text: &str, offset: usize) -> Span {
    let is_letter = |it: char| it.is_alphanumeric() || it == '_';
    Span {
        start: text[..offset].trim_end_matches(is_letter).len(),
        end: text.len() - text[offset..].trim_start_matches(is_letter).len(),
    }
}

fn role(symbol: &Symbol) -> &'static str {
    match symbol.kind {
        Kind::Parameter => "A parameter",
        Kind::Variable => "A variable of every process",
        Kind::Constant => "A constant",
        Kind::Definition => "A named expression",
        Kind::Certificate => "A kind of certificate",
        Kind::Type => "A type",
        Kind::Round => "A round",
        Kind::Property => "A property",
        Kind::Field => "A field of a message",
        Kind::Message => "A message",
        Kind::Bound => "A bound name",
    }
}

/// Known once the file has no error, and only of a name that is used.
fn type_of(document: &Document, symbol: usize) -> Option<String> {
    let algorithm = document.analysis().algorithm.as_ref()?;
    let uses = document.names().uses_of(symbol).collect_vec();
    let mut parts = algorithm.expressions().flat_map(|it| it.descendants());
    let used = parts.find(|part| match part.kind {
        ExprKind::Local(_) => uses.contains(&part.span),
        ExprKind::Field { .. } => uses.iter().any(|it| it.end == part.span.end),
        _ => false,
    });
    Some(type_name(algorithm, used?.ty))
}

pub(super) fn hover(document: &Document, at: &Params) -> Value {
    let (span, text) = match symbol_at(document, at) {
        Some((span, position)) => {
            let symbol = &document.names().symbols[position];
            let declaration = document.source.slice(symbol.declaration);
            let head = declaration.lines().next().unwrap_or_default();
            let is_typed = matches!(symbol.kind, Kind::Bound | Kind::Field);
            let ty = type_of(document, position).filter(|_| is_typed);
            let ty = ty.map(|ty| format!(", of type {ty}")).unwrap_or_default();
            let head = head.trim_end_matches([' ', '{']);
            (
                span,
                format!("```heardof\n{head}\n```\n{}{ty}.", role(symbol)),
            )
        }
        None => {
            let span = word_around(document.text(), document.offset(at.position));
            match help(document.source.slice(span)) {
                Some(help) => (span, help.to_owned()),
                None => return Value::Null,
            }
        }
    };
    json!({ "contents": { "kind": "markdown", "value": text }, "range": document.range(span) })
}

pub(super) fn definition(document: &Document, at: &Params) -> Value {
    let symbol = symbol_at(document, at).map(|(_, it)| &document.names().symbols[it]);
    symbol.map(|it| document.location(it.name.span)).into()
}

pub(super) fn references(document: &Document, at: &Params) -> Value {
    let (names, symbol) = (document.names(), symbol_at(document, at));
    let uses = symbol.into_iter().flat_map(|(_, symbol)| {
        let declared = names.symbols[symbol].name.span;
        let uses = names.uses_of(symbol);
        uses.filter(move |it| at.context.include_declaration || *it != declared)
    });
    uses.map(|span| document.location(span)).collect()
}

pub(super) fn rename(document: &Document, at: &Params) -> Result<Value, String> {
    let (_, symbol) = symbol_at(document, at).ok_or("there is no declared name here")?;
    if document.analysis().algorithm.is_none() {
        return Err("mend the file's errors first".into());
    }
    let (uses, new_name) = (
        document.names().uses_of(symbol).collect_vec(),
        &*at.new_name,
    );
    let mut text = document.text().to_owned();
    for span in uses.iter().rev() {
        text.replace_range(span.start..span.end, new_name);
    }
    let renamed = Document::new(document.uri.clone(), None, &text);
    let meanings = |names: &Names| names.uses.iter().map(|(_, it)| *it).collect_vec();
    let is_alike = renamed.analysis().algorithm.is_some()
        && meanings(renamed.names()) == meanings(document.names())
        && word_around(new_name, 0).end == new_name.len();
    match is_alike {
        true => Ok(document.edit(uses.into_iter().map(|span| (span, new_name)))),
        false => Err(format!(
            "with `{new_name}` the file would not mean the same"
        )),
    }
}

pub(super) fn completion(document: &Document, at: &Params) -> Value {
    let (text, offset) = (document.text(), document.offset(at.position));
    let typed = word_around(text, offset);
    let dot = text[..typed.start].strip_suffix('.').map(str::len);
    // A statement that is half written has no syntax tree, so some ways to finish it are tried.
    let before = &text[..typed.start];
    let rest_of_line = text[typed.end..].lines().next().unwrap_or_default();
    let finished = ["x", "x { }", "x)", "x) { }", "x := x"].map(|ending| {
        let after = &text[typed.end..];
        Document::new(String::new(), None, &format!("{before}{ending}{after}"))
    });
    let skipped = |it: &&Document| it.analysis().file.skipped_words.len();
    let endings = if rest_of_line.trim().len() > 1 {
        1
    } else {
        finished.len()
    };
    let names = finished[..endings].iter().min_by_key(skipped);
    let names = names.unwrap_or(document).names();
    let declared = |label: &str, symbol: &Symbol| item(label, VARIABLE, role(symbol));
    let built_in = |word: &str| item(word, KEYWORD, help(word).unwrap_or_default());
    let Some(dot) = dot else {
        let is_visible = |it: &&Symbol| {
            (it.scope).is_none_or(|scope| (scope.start..=scope.end).contains(&typed.start))
        };
        let visible = names.symbols.iter().filter(is_visible);
        let visible = visible.map(|it| declared(&it.name.text, it));
        return visible.chain(words().map(|it| built_in(it.0))).collect();
    };
    let owner = names.at(dot).map(|(_, it)| &names.symbols[it]);
    match owner.and_then(|it| Some((it.kind, it.round?))) {
        Some((kind, round)) => {
            let fields = names.fields[round].iter();
            let fields = fields.map(|(label, it)| declared(label, &names.symbols[*it]));
            let own = if kind == Kind::Message {
                "from"
            } else {
                "phase"
            };
            fields.chain([built_in(own)]).collect()
        }
        None => {
            let variables = names.symbols.iter().filter(|it| it.kind == Kind::Variable);
            let variables = variables.map(|it| declared(&it.name.text, it));
            variables.chain(OF_PROCESSES.map(built_in)).collect()
        }
    }
}

/// The protocol's kinds of completion.
const VARIABLE: u8 = 6;
const KEYWORD: u8 = 14;

fn item(label: &str, kind: u8, detail: &str) -> Value {
    json!({ "label": label, "kind": kind, "detail": detail })
}

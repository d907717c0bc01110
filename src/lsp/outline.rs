//! The file's declarations, as a tree.

use itertools::Itertools;
use serde_json::{Value, json};

use super::document::Document;
use crate::lang::Span;
use crate::lang::syntax::{Declaration, DeclarationKind as K, Hint, Name};

/// The protocol's kinds of symbol.
#[derive(Clone, Copy)]
enum Kind {
    Module = 2,
    Namespace = 3,
    Method = 6,
    Property = 7,
    Field = 8,
    Enum = 10,
    Function = 12,
    Variable = 13,
    Constant = 14,
    Boolean = 17,
    EnumMember = 22,
    Struct = 23,
}

pub(super) fn outline(document: &Document) -> Value {
    let file = &document.analysis().file;
    let title = Some(&file.name).filter(|name| !name.text.is_empty());
    let title = title.map(|name| symbol(document, name, Kind::Module, name.span, Vec::new()));
    let declared = (file.declarations.iter()).flat_map(|it| symbols(document, it));
    title.into_iter().chain(declared).collect()
}

fn symbols(document: &Document, declaration: &Declaration) -> Vec<Value> {
    let leaf = |name: &Name, kind| symbol(document, name, kind, name.span, Vec::new());
    let formula = |word: &str, span| {
        let text = document.source.slice(span).split_whitespace().join(" ");
        let text = format!("{word} {text}");
        leaf(&Name { text, span }, Kind::Boolean)
    };
    let (name, kind, children) = match &declaration.kind {
        K::Params(names, _) => return names.iter().map(|it| leaf(it, Kind::Constant)).collect(),
        K::Var(name, ..) => (name, Kind::Variable, Vec::new()),
        K::Def(name, ..) => (name, Kind::Function, Vec::new()),
        K::Certificate(name, ..) => (name, Kind::Struct, Vec::new()),
        K::Property(name, _) => (name, Kind::Property, Vec::new()),
        K::Enum(name, constants) => {
            let constants = constants.iter().map(|it| leaf(it, Kind::EnumMember));
            (name, Kind::Enum, constants.collect())
        }
        K::Round(name, send, _) => {
            let fields = send.iter().flat_map(|send| &send.fields);
            let fields = fields.map(|(label, _)| leaf(label, Kind::Field));
            (name, Kind::Method, fields.collect())
        }
        K::Termination(_) => (&declaration.keyword, Kind::Property, Vec::new()),
        K::Proof(hints) => {
            let hints = hints.iter().map(|hint| match hint {
                Hint::Invariant(it) => formula("invariant", it.span),
                Hint::Locked(name, it) => formula("locked", name.span.to(it.span)),
                Hint::Between(it) => formula("between", it.span),
            });
            (&declaration.keyword, Kind::Namespace, hints.collect())
        }
        // The others have no name, and are short enough to stand for themselves.
        _ => {
            let text = document.source.slice(declaration.span);
            let (text, span) = (text.split_whitespace().join(" "), declaration.span);
            return vec![leaf(&Name { text, span }, Kind::Boolean)];
        }
    };
    vec![symbol(document, name, kind, declaration.span, children)]
}

fn symbol(
    document: &Document,
    name: &Name,
    kind: Kind,
    whole: Span,
    children: Vec<Value>,
) -> Value {
    json!({
        "name": name.text,
        "kind": kind as u8,
        "range": document.range(whole),
        "selectionRange": document.range(name.span),
        "children": children,
    })
}

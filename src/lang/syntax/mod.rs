//! Text to syntax tree.

mod atoms;
mod blocks;
mod comments;
mod declaration;
mod expression;
mod lexer;
mod limits;
mod mistakes;
mod recovery;
mod send;
mod spelling;
mod statement;
mod symbols;
mod tokens;
mod tree;

use std::cell::{Cell, RefCell};

use nom::Parser;
use nom::sequence::terminated;

use crate::lang::{Diagnostic, Diagnostics, MAX_FILE_SIZE, Severity};
pub(crate) use atoms::{FUNCTIONS, RESERVED_FUNCTIONS, unknown_function};
pub(crate) use comments::comment_warnings;
use lexer::{Token, TokenKind, tokenize};
pub(crate) use limits::{MAX_DIGITS, MAX_NESTING};
use spelling::Spelling;
pub(crate) use symbols::{NO_SET_VARIABLES, ONE_OR_ALL, SOME_VALUE};
use tokens::{Parsed, Reading, Tokens, end, expect};
pub(crate) use tree::*;

/// What of the text parses, and the errors in the rest.
pub(crate) fn parse_file(text: &str) -> (File, Diagnostics) {
    let (file, errors) = parse(text, &Spelling::as_written(text), false, declaration::file);
    (file.unwrap_or_default(), errors)
}

/// The same, with what was pasted from a PDF made plain and with `--` taken for a comment. `None`
/// if that changes nothing. It may merge names, so it is for a text that is faulty as it stands.
pub(crate) fn parse_pasted_file(text: &str) -> Option<(File, Diagnostics)> {
    let spelling =
        (!text.is_ascii() && text.len() <= MAX_FILE_SIZE).then(|| Spelling::normalised(text));
    let spelling = spelling.filter(|it| it.text != text);
    let spelling = spelling.or_else(|| text.contains("--").then(|| Spelling::as_written(text)))?;
    let (file, errors) = parse(text, &spelling, true, declaration::file);
    Some((file?, errors))
}

pub(crate) fn parse_formula(text: &str) -> Result<Expr, Diagnostic> {
    let (formula, errors) = parse(text, &Spelling::as_written(text), false, |input| {
        let whole = expect("the end of the formula", end);
        terminated(Tokens::expression, whole).parse(input)
    });
    match errors.into_iter().next() {
        Some(error) => Err(error),
        None => formula.ok_or_else(Diagnostic::follow_on),
    }
}

/// Whether the text is one name that is no keyword in any place of an expression.
pub(crate) fn is_plain_name(text: &str) -> bool {
    let others = &[
        "if",
        "then",
        "faulty",
        "correct",
        "byzantine",
        "synchronous",
    ];
    let keywords = [tokens::RESERVED, tokens::INNER_KEYWORDS, others];
    let keyword = keywords.iter().any(|words| words.contains(&text));
    let is_word = |token: &Token| token.kind == TokenKind::Word && token.text == text;
    !keyword && is_word(&tokenize(&Spelling::as_written(text), false).0[0])
}

/// Without a tree, there is an error.
fn parse<T>(
    text: &str,
    spelling: &Spelling,
    refuses_dashes: bool,
    rule: fn(Tokens) -> Parsed<T>,
) -> (Option<T>, Diagnostics) {
    if text.len() > MAX_FILE_SIZE {
        let limit = MAX_FILE_SIZE >> 20;
        let message = format!("the text is larger than the limit of {limit} MiB");
        return (
            None,
            [Diagnostic::new(Severity::Error, message, None)]
                .into_iter()
                .collect(),
        );
    }
    let (tokens, slips) = tokenize(spelling, refuses_dashes);
    let count = |brace| {
        tokens
            .iter()
            .filter(|it| it.text == brace)
            .count()
            .cast_signed()
    };
    let read = |trusts_keywords| {
        let reading = Reading {
            text,
            trusts_keywords,
            braces: Cell::new(count("{") - count("}")),
            errors: RefCell::default(),
            skipped_words: RefCell::default(),
            skips_declarations: Cell::default(),
        };
        let input = Tokens::new(&tokens, &reading);
        let tree = rule(input).map(|(_, tree)| tree);
        let tree = tree.map_err(|fault| input.recover(fault)).ok();
        (tree, reading.errors.take())
    };
    // Where a keyword is a name, the text parses without trusting it.
    let first = Some(read(false)).filter(|(_, errors)| errors.is_empty());
    let (tree, mut errors) = first.unwrap_or_else(|| read(true));
    errors.extend(slips);
    (tree, errors)
}

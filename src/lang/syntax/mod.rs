//! Text to syntax tree.

mod comments;
mod declaration;
mod expression;
mod lexer;
mod limits;
mod statement;
mod tokens;
mod tree;

use nom::Parser;
use nom::sequence::terminated;

use crate::lang::{Diagnostic, MAX_FILE_SIZE, Severity};
pub(crate) use comments::comment_warnings;
pub(crate) use expression::{FUNCTIONS, unknown_function};
pub(crate) use limits::MAX_DIGITS;
use tokens::{Parsed, Tokens, end, expect};
pub(crate) use tree::*;

pub(crate) fn parse_file(text: &str) -> Result<File, Diagnostic> {
    parse(text, declaration::file)
}

pub(crate) fn parse_formula(text: &str) -> Result<Expr, Diagnostic> {
    parse(text, |input| {
        let whole = expect("the end of the formula", end);
        terminated(expression::expression, whole).parse(input)
    })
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
    let is_word = |token: &lexer::Token| token.kind == lexer::TokenKind::Word && token.text == text;
    !keyword && lexer::tokenize(text).is_ok_and(|tokens| is_word(&tokens[0]))
}

fn parse<T>(text: &str, rule: fn(Tokens) -> Parsed<T>) -> Result<T, Diagnostic> {
    if text.len() > MAX_FILE_SIZE {
        let limit = MAX_FILE_SIZE >> 20;
        let message = format!("the text is larger than the limit of {limit} MiB");
        return Err(Diagnostic::new(Severity::Error, message, None));
    }
    let tokens = lexer::tokenize(text)?;
    // Where `if` is a name, the text parses without conditional expressions.
    let input = Tokens::new(&tokens, true);
    match rule(Tokens::new(&tokens, false)).or_else(|_| rule(input)) {
        Ok((_, tree)) => Ok(tree),
        Err(nom::Err::Failure(tokens::Fault(Some(diagnostic)))) => Err(*diagnostic),
        Err(_) => Err(input.unexpected("an algorithm")),
    }
}

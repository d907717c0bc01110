//! Tokens as nom's input, and the parsers of single tokens.

use std::iter::Enumerate;
use std::slice::Iter;

use dashu_int::IBig;
use nom::error::{ErrorKind, ParseError};
use nom::{IResult, Input, Needed, Parser};

use super::Name;
use super::lexer::{Token, TokenKind};
use super::limits::MAX_NESTING;
use crate::lang::{Diagnostic, Span};

/// Words that would be ambiguous wherever a name is used.
pub(super) const RESERVED: &[&str] = &[
    "and", "or", "not", "in", "forall", "exists", "true", "false", "none",
];

/// Words that continue a construct, and so turn up where another token was expected.
pub(super) const INNER_KEYWORDS: &[&str] = &[
    "and", "or", "not", "in", "div", "mod", "where", "for", "to", "when", "else",
];

/// Words that take an operand, so that the wrong case shows only at the token after them.
const PREFIX_KEYWORDS: &[&str] = &["not", "forall", "exists", "some"];

/// Words that start a declaration.
pub(super) const DECLARATIONS: &[&str] = &[
    "param",
    "inputs",
    "coordinator",
    "messages",
    "faults",
    "claims",
    "certificate",
    "type",
    "var",
    "round",
    "assume",
    "property",
    "termination",
    "proof",
];

/// A position among a file's tokens.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tokens<'a> {
    /// Never empty.
    all: &'a [Token<'a>],
    at: usize,
    depth: usize,
    /// Whether `if` starts an expression, and is not a name.
    pub has_conditionals: bool,
}

/// Without a diagnostic, another alternative may still match.
#[derive(Debug)]
pub(super) struct Fault(pub Option<Box<Diagnostic>>);

pub(super) type Parsed<'a, T> = IResult<Tokens<'a>, T, Fault>;

pub(super) fn refuse<T>(diagnostic: Diagnostic) -> Result<T, nom::Err<Fault>> {
    Err(nom::Err::Failure(Fault(Some(Box::new(diagnostic)))))
}

pub(super) fn mismatch<T>() -> Result<T, nom::Err<Fault>> {
    Err(nom::Err::Error(Fault(None)))
}

impl<'a> Tokens<'a> {
    pub fn new(all: &'a [Token<'a>], has_conditionals: bool) -> Self {
        Self {
            all,
            at: 0,
            depth: 0,
            has_conditionals,
        }
    }

    pub fn peek(&self, ahead: usize) -> &'a Token<'a> {
        &self.all[(self.at + ahead).min(self.all.len() - 1)]
    }

    pub fn previous(&self) -> &'a Token<'a> {
        &self.all[self.at.saturating_sub(1)]
    }

    /// Whether an assignment starts here: then no word is a keyword or an operand.
    pub fn at_assignment(&self) -> bool {
        self.peek(0).kind == TokenKind::Word && self.peek(1).text == ":="
    }

    /// What was read between `start` and here.
    pub fn since(&self, start: Self) -> Span {
        start.peek(0).span.to(self.previous().span)
    }

    /// Refuses a tree of this height if, put here, it would pass the limit.
    pub fn fit(&self, height: usize, span: Span) -> Result<(), nom::Err<Fault>> {
        if self.depth + height <= MAX_NESTING {
            return Ok(());
        }
        let message = format!("this is nested deeper than the limit of {MAX_NESTING} levels");
        let help = "each block, `else if`, bracket and operator within another is a level";
        refuse(Diagnostic::error(message, span).with_help(help))
    }

    /// Runs `rule` one level down.
    pub fn nested<T>(self, rule: impl FnOnce(Self) -> Parsed<'a, T>) -> Parsed<'a, T> {
        self.fit(1, self.peek(0).span)?;
        let depth = self.depth;
        let (rest, output) = rule(Self {
            depth: depth + 1,
            ..self
        })?;
        Ok((Self { depth, ..rest }, output))
    }

    pub fn unexpected(&self, expected: &str) -> Diagnostic {
        let (token, previous) = (self.peek(0), self.previous());
        for (word, keywords) in [(previous, PREFIX_KEYWORDS), (token, INNER_KEYWORDS)] {
            let lower = word.text.to_lowercase();
            if lower != word.text && keywords.contains(&lower.as_str()) {
                return Diagnostic::error("keywords are written in lower case", word.span)
                    .with_help(format!("did you mean `{lower}`?"));
            }
        }
        let found = match token.kind {
            TokenKind::End => "the end of the file".to_owned(),
            _ => format!("`{}`", token.written),
        };
        let error = Diagnostic::error(format!("expected {expected}, found {found}"), token.span);
        match (expected, token.text) {
            ("`:=`", "=" | "<" | ":") => error.with_help("assignment is written `:=`"),
            (_, ":=") => error.with_help("`:=` assigns, and `=` compares"),
            (_, "|") => error.with_help("the size of a set is `count(S)`"),
            ("a name", word) if RESERVED.contains(&word) => {
                error.with_help(format!("`{word}` is reserved"))
            }
            // The words that the message quotes are the ones that may have been meant.
            _ if token.kind == TokenKind::Word => {
                error.suggesting(token.text, expected.split('`').skip(1).step_by(2))
            }
            _ => error,
        }
    }
}

/// A keyword or a symbol, by its plain spelling.
pub(super) fn token<'a>(text: &'static str) -> impl Fn(Tokens<'a>) -> Parsed<'a, Span> {
    move |input| match input.peek(0) {
        token if token.text == text && !input.at_assignment() => {
            Ok((input.take_from(1), token.span))
        }
        _ => mismatch(),
    }
}

/// A keyword or a symbol that must come next.
pub(super) fn need<'a>(text: &'static str) -> impl Fn(Tokens<'a>) -> Parsed<'a, Span> {
    move |input| token(text)(input).or_else(|_| refuse(input.unexpected(&format!("`{text}`"))))
}

/// Turns a mismatch of `parser` into an error that says what was expected.
pub(super) fn expect<'a, T>(
    expected: &'static str,
    mut parser: impl Parser<Tokens<'a>, Output = T, Error = Fault>,
) -> impl FnMut(Tokens<'a>) -> Parsed<'a, T> {
    move |input| match parser.parse(input) {
        Err(nom::Err::Error(_)) => refuse(input.unexpected(expected)),
        other => other,
    }
}

pub(super) fn end(input: Tokens) -> Parsed<()> {
    match input.peek(0).kind {
        TokenKind::End => Ok((input, ())),
        _ => mismatch(),
    }
}

/// Any word, reserved or not.
pub(super) fn word(input: Tokens) -> Parsed<Name> {
    let &Token {
        kind, text, span, ..
    } = input.peek(0);
    if kind != TokenKind::Word {
        return mismatch();
    }
    let text = text.to_owned();
    Ok((input.take_from(1), Name { text, span }))
}

pub(super) fn name(input: Tokens) -> Parsed<Name> {
    if RESERVED.contains(&input.peek(0).text) {
        return mismatch();
    }
    word(input)
}

/// A name that must come next.
pub(super) fn new_name(input: Tokens) -> Parsed<Name> {
    expect("a name", name)(input)
}

pub(super) fn number(input: Tokens) -> Parsed<IBig> {
    let token = input.peek(0);
    match (token.kind, token.text.parse()) {
        (TokenKind::Number, Ok(number)) => Ok((input.take_from(1), number)),
        _ => mismatch(),
    }
}

impl ParseError<Tokens<'_>> for Fault {
    fn from_error_kind(_: Tokens, _: ErrorKind) -> Self {
        Self(None)
    }

    fn append(_: Tokens, _: ErrorKind, other: Self) -> Self {
        other
    }
}

impl<'a> Input for Tokens<'a> {
    type Item = &'a Token<'a>;
    type Iter = Iter<'a, Token<'a>>;
    type IterIndices = Enumerate<Self::Iter>;

    fn input_len(&self) -> usize {
        self.all.len() - self.at
    }

    fn take(&self, index: usize) -> Self {
        let all = &self.all[..self.at + index];
        Self { all, ..*self }
    }

    fn take_from(&self, index: usize) -> Self {
        let at = self.at + index;
        Self { at, ..*self }
    }

    fn take_split(&self, index: usize) -> (Self, Self) {
        (self.take_from(index), self.take(index))
    }

    fn position<P: Fn(Self::Item) -> bool>(&self, predicate: P) -> Option<usize> {
        self.iter_elements().position(predicate)
    }

    fn iter_elements(&self) -> Self::Iter {
        self.all[self.at..].iter()
    }

    fn iter_indices(&self) -> Self::IterIndices {
        self.iter_elements().enumerate()
    }

    fn slice_index(&self, count: usize) -> Result<usize, Needed> {
        match count.saturating_sub(self.input_len()) {
            0 => Ok(count),
            missing => Err(Needed::new(missing)),
        }
    }
}

//! Tokens as nom's input, and the parsers of single tokens.

use std::cell::{Cell, RefCell};
use std::iter::Enumerate;
use std::slice::Iter;

use dashu_int::IBig;
use nom::error::{ErrorKind, ParseError};
use nom::multi::separated_list1;
use nom::{IResult, Input, Needed, Parser};
use rustc_hash::FxHashSet;

use super::Name;
use super::lexer::{Token, TokenKind};
use super::limits::{MAX_DIGITS, MAX_NESTING};
use super::symbols::{FREE_CHOICE, NO_SET_VARIABLES, advice, stray};
use crate::lang::{Diagnostic, Diagnostics, Span};

/// Words that would be ambiguous wherever a name is used.
pub(super) const RESERVED: &[&str] = &[
    "and", "or", "not", "in", "forall", "exists", "true", "false", "none",
];

/// Words that continue a construct, and so turn up where another token was expected.
pub(super) const INNER_KEYWORDS: &[&str] = &[
    "and",
    "or",
    "not",
    "in",
    "div",
    "mod",
    "where",
    "for",
    "to",
    "when",
    "else",
    "maximising",
    "minimising",
];

/// Words that start a statement.
pub(crate) const STATEMENTS: &[&str] = &["let", "if", "either", "decide", "wait", "halt", "send"];

/// Words that take an operand, so that the wrong case shows only at the token after them.
const PREFIX_KEYWORDS: &[&str] = &["not", "forall", "exists", "some"];

/// Words that start a declaration.
pub(crate) const DECLARATIONS: &[&str] = &[
    "param",
    "inputs",
    "coordinator",
    "messages",
    "faults",
    "claims",
    "certificate",
    "type",
    "var",
    "def",
    "round",
    "assume",
    "property",
    "termination",
    "proof",
];

/// One reading of a text, and what went wrong in it.
#[derive(Debug)]
pub(super) struct Reading<'a> {
    /// As the file has it.
    pub text: &'a str,
    /// Whether `if`, and a keyword that starts a line, are never names.
    pub trusts_keywords: bool,
    /// How many more `{` there are than `}`, but for those that have been reported.
    pub braces: Cell<isize>,
    pub errors: RefCell<Diagnostics>,
    pub skipped_words: RefCell<FxHashSet<String>>,
    pub skips_declarations: Cell<bool>,
}

/// A position among a file's tokens.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tokens<'a> {
    /// Never empty.
    all: &'a [Token<'a>],
    pub reading: &'a Reading<'a>,
    at: usize,
    depth: usize,
    /// The input seems to end at a line that starts left of this column.
    margin: usize,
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
    pub fn new(all: &'a [Token<'a>], reading: &'a Reading<'a>) -> Self {
        Self {
            all,
            reading,
            at: 0,
            depth: 0,
            margin: 0,
        }
    }

    pub fn peek(&self, ahead: usize) -> &'a Token<'a> {
        let within = |token: &&Token| !token.starts_line || token.column >= self.margin;
        let token = self.all.get(self.at + ahead).filter(within);
        token.unwrap_or(&self.all[self.all.len() - 1])
    }

    /// The next token, even if it lies beyond the margin.
    pub fn raw(&self) -> &'a Token<'a> {
        &self.all[self.at.min(self.all.len() - 1)]
    }

    /// The token that starts at this place of the text.
    pub fn token_at(&self, start: usize) -> &'a Token<'a> {
        &self.all[self.all.partition_point(|it| it.span.start < start)]
    }

    /// After any number of this token.
    pub fn past(mut self, text: &'static str) -> Self {
        while let Ok((rest, _)) = token(text)(self) {
            self = rest;
        }
        self
    }

    pub fn is_first_in_braces(&self) -> bool {
        let mut before = self.all[..self.at].iter().rev();
        before
            .find(|it| it.text != ";")
            .is_some_and(|it| it.text == "{")
    }

    pub fn written(&self, span: Span) -> &'a str {
        self.reading
            .text
            .get(span.start..span.end)
            .unwrap_or_default()
    }

    /// Whether no blank stands before the next token.
    pub fn touches(&self) -> bool {
        self.previous().span.end >= self.peek(0).span.start
    }

    /// Runs `rule` on the lines that start at this column or right of it.
    pub fn within<T>(
        self,
        margin: usize,
        rule: impl FnOnce(Self) -> Parsed<'a, T>,
    ) -> Parsed<'a, T> {
        let (rest, output) = rule(Self { margin, ..self })?;
        let margin = self.margin;
        Ok((Self { margin, ..rest }, output))
    }

    /// Notes an error after which the parser goes on as if it were mended.
    pub fn report(&self, error: Diagnostic) {
        if !self.gives_up() {
            self.reading.errors.borrow_mut().add(error);
        }
    }

    /// Notes that the tree lacks what was read between `start` and here.
    pub fn forget(&self, start: Self, declares: bool) {
        let skipped = self.all[start.at..self.at].iter();
        let words = skipped.filter(|it| it.kind != TokenKind::Symbol);
        let mut known = self.reading.skipped_words.borrow_mut();
        known.extend(words.map(|it| it.text.to_owned()));
        self.reading.skips_declarations.update(|it| it || declares);
    }

    /// Whether some `{` is never closed.
    pub fn lacks_braces(&self) -> bool {
        self.reading.braces.get() > 0
    }

    /// Whether one of these words stands here, and is not used as a name.
    pub fn at_keyword(&self, words: &[&str]) -> bool {
        let after_name = [
            ":=", "=", "!=", "<", "<=", ">", ">=", "+", "+=", "-=", ".", ",", ")",
        ];
        words.contains(&self.peek(0).text) && !after_name.contains(&self.peek(1).text)
    }

    pub fn at_declaration(&self) -> bool {
        self.at_keyword(DECLARATIONS)
    }

    /// Whether the last declaration that starts before here is a round.
    pub fn in_round(&self) -> bool {
        let mut before = (0..self.at).rev().map(|at| Self {
            at,
            margin: 0,
            ..*self
        });
        before
            .find(|it| it.at_declaration() && it.previous().text != ".")
            .is_some_and(|it| it.peek(0).text == "round")
    }

    pub fn at_statement(&self) -> bool {
        self.at_assignment() || self.at_keyword(STATEMENTS)
    }

    /// Whether a `{` stands here that opens a set, and not a block.
    pub fn at_set(&self) -> bool {
        let text = |ahead| self.peek(ahead).text;
        text(0) == "{"
            && (matches!(text(2), "in" | ",")
                || (text(2) == "." && matches!(text(4), "for" | ":" | "|")))
    }

    pub fn previous(&self) -> &'a Token<'a> {
        &self.all[self.at.saturating_sub(1)]
    }

    /// Whether an assignment starts here: then no word is a keyword or an operand.
    pub fn at_assignment(&self) -> bool {
        self.peek(0).kind == TokenKind::Word && self.peek(1).text == ":="
    }

    /// Whether the file has a `def` of this name.
    pub fn defines(&self, name: &str) -> bool {
        (self.all.windows(2)).any(|pair| pair[0].text == "def" && pair[1].text == name)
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
        let (token, previous) = (self.raw(), self.previous());
        if token.kind == TokenKind::Stray && token.text.len() <= MAX_DIGITS {
            let error = stray(token.text, token.span);
            return match (previous.text, token.text) {
                ("inbox", "[") => error.with_help(
                    "take a message by its sender: `if some m in inbox where m.from = coord { x := m.x }`",
                ),
                _ => error,
            };
        }
        for (word, keywords) in [(previous, PREFIX_KEYWORDS), (token, INNER_KEYWORDS)] {
            let lower = word.text.to_lowercase();
            if lower != word.text && keywords.contains(&lower.as_str()) {
                return Diagnostic::error("keywords are written in lower case", word.span)
                    .respelling(word.text, [lower.as_str()]);
            }
        }
        let found = match token.kind {
            TokenKind::End => "the end of the file".to_owned(),
            _ => format!("`{}`", self.written(token.span)),
        };
        let error = Diagnostic::error(format!("expected {expected}, found {found}"), token.span);
        if token.kind != self.peek(0).kind {
            return error.with_help("a line that goes on with the one before is indented further");
        }
        self.with_remedy(error, expected)
    }

    fn with_remedy(&self, error: Diagnostic, expected: &str) -> Diagnostic {
        let (token, previous) = (self.peek(0), self.previous());
        let gap = previous.span.after();
        let is_factor =
            matches!(previous.text, ")" | "⌉" | "⌋") || previous.kind == TokenKind::Number;
        let ends = token.starts_line || matches!(token.text, "{" | "}" | ";" | "then");
        match (expected, token.text) {
            ("a name", word) if RESERVED.contains(&word) => error
                .with_help(format!("`{word}` is reserved"))
                .correcting(token.span, format!("{word}_")),
            (_, ":=") => error
                .with_help("`:=` assigns, and `=` compares")
                .correcting(token.span, "="),
            // This is how `≠` often comes out of a PDF.
            (_, "6") if self.peek(1).text == "=" => {
                error.correcting(token.span.to(self.peek(1).span), "!=")
            }
            (_, "all" | "each" | "every") if previous.text == "for" => {
                error.correcting(previous.span.to(token.span), "forall")
            }
            (_, "exists") if previous.text == "there" => {
                error.correcting(previous.span.to(token.span), "exists")
            }
            (_, "*") if previous.text == "if" => error.with_help(FREE_CHOICE),
            (_, "implies") => error.correcting(token.span, "=>"),
            (_, "is") if self.take_from(1).past("not").peek(0).text == "empty" => {
                self.emptiness_remedy(error)
            }
            (_, "is") if self.peek(1).text == "not" => {
                error.correcting(token.span.to(self.peek(1).span), "!=")
            }
            (_, "is") => error.correcting(token.span, "="),
            ("an expression", "{") if previous.text == ":=" => error.with_help(NO_SET_VARIABLES),
            ("an expression", "?") => error.correcting(token.span, "none"),
            (_, word) if let Some(help) = advice(word) => error.with_help(help),
            ("`)`" | "`⌉`" | "`⌋`" | "`⟩`" | "`|`", _) if ends => {
                error.correcting(gap, expected.trim_matches('`'))
            }
            ("`:`", _) => error.correcting(gap, ":"),
            (_, "n" | "(") if is_factor && !token.starts_line => error.correcting(gap, " *"),
            ("an expression", _) if ends => error.with_help(format!(
                "something must follow `{}`",
                self.written(previous.span)
            )),
            // The words that the message quotes are the ones that may have been meant.
            _ if token.kind == TokenKind::Word => {
                error.respelling(token.text, expected.split('`').skip(1).step_by(2))
            }
            _ => error,
        }
    }

    /// For the `is empty` or `is not empty` that stands here.
    fn emptiness_remedy(&self, error: Diagnostic) -> Diagnostic {
        let (last, test) = match self.peek(1).text {
            "not" => (self.peek(2), "> 0"),
            _ => (self.peek(1), "= 0"),
        };
        match &self.all[..self.at] {
            [.., before, set] if set.text == "inbox" && !matches!(before.text, "in" | "∩" | "\\") => {
                error.correcting(set.span.to(last.span), format!("count(inbox) {test}"))
            }
            _ => error.with_help(format!(
                "for a set, write `count(S) {test}`; compare anything else with `=` or `!=`, as in `vote != none`"
            )),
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

/// A round may have a number for its name.
pub(super) fn round_name(input: Tokens) -> Parsed<Name> {
    let &Token {
        kind, text, span, ..
    } = input.peek(0);
    let text = text.to_owned();
    match kind {
        TokenKind::Word | TokenKind::Number => Ok((input.take_from(1), Name { text, span })),
        _ => refuse(input.unexpected("the name of a round")),
    }
}

/// `:=`, or what is meant for it.
pub(super) fn becomes(input: Tokens) -> Parsed<Span> {
    let length = match (input.peek(0).text, input.peek(1).text) {
        ("<", "-") | (":", "=") => 2,
        ("=", _) => 1,
        _ => return need(":=")(input),
    };
    let rest = input.take_from(length);
    let span = rest.since(input);
    let message = format!("expected `:=`, found `{}`", input.written(span));
    let error = Diagnostic::error(message, span).with_help("assignment is written `:=`");
    input.report(error.correcting(span, ":="));
    Ok((rest, span))
}

/// A name that must come next.
pub(super) fn new_name(input: Tokens) -> Parsed<Name> {
    expect("a name", name)(input)
}

pub(super) fn names(input: Tokens) -> Parsed<Vec<Name>> {
    separated_list1(token(","), new_name).parse(input)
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

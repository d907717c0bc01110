//! Text to tokens. A symbol from a paper becomes the token that it stands for.

use std::sync::LazyLock;

use itertools::Itertools;
use nom::branch::alt;
use nom::bytes::complete::{take_till, take_while, take_while1};
use nom::character::complete::{alpha1, char, digit1, satisfy};
use nom::combinator::{not, recognize};
use nom::multi::many0_count;
use nom::{IResult, Parser};
use rustc_hash::FxHashMap;

use super::limits::MAX_DIGITS;
use super::spelling::Spelling;
use super::symbols::{ALIASES, COMMENTS, LONG_SYMBOLS, SHORT_SYMBOLS, SLIPS};
use crate::lang::{Diagnostic, Span};

const TAB_WIDTH: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    Word,
    Number,
    Symbol,
    /// No part of the language. The parser reports it, so that a statement gets one error.
    Stray,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: TokenKind,
    /// The plain spelling: `<=` for `≤`.
    pub text: &'a str,
    pub span: Span,
    pub column: usize,
    pub starts_line: bool,
}

struct Lexer<'a> {
    spelling: &'a Spelling,
    /// Whether `--` opens a comment, and is not two minus signs.
    refuses_dashes: bool,
    rest: &'a str,
    column: usize,
    starts_line: bool,
    tokens: Vec<Token<'a>>,
    errors: Vec<Diagnostic>,
}

/// The tokens end with one of kind [`TokenKind::End`], right after the last real one. Where there
/// is an error, they are those of the corrected text.
pub(super) fn tokenize(
    spelling: &Spelling,
    refuses_dashes: bool,
) -> (Vec<Token<'_>>, Vec<Diagnostic>) {
    let mut lexer = Lexer {
        spelling,
        refuses_dashes,
        rest: &spelling.text,
        column: 0,
        starts_line: true,
        tokens: Vec::new(),
        errors: Vec::new(),
    };
    lexer.skip_blanks();
    while !lexer.rest.is_empty() {
        lexer.next();
        lexer.skip_blanks();
    }
    let end = lexer.tokens.last().map_or(0, |last| last.span.end);
    lexer.tokens.push(Token {
        kind: TokenKind::End,
        text: "",
        span: Span { start: end, end },
        column: 0,
        starts_line: true,
    });
    (lexer.tokens, lexer.errors)
}

impl<'a> Lexer<'a> {
    fn next(&mut self) {
        if self.starts_line
            && let Ok((_, label)) = line_number(self.rest)
        {
            self.advance(label.len());
            self.column = 0;
        } else if let Some((open, close)) = self.foreign_comment() {
            self.comment(open, close);
        } else if let Some((written, meant)) = self.slip() {
            let span = self.push(TokenKind::Symbol, meant, written.len());
            let message = format!("`{written}` is not part of the language");
            self.errors
                .push(Diagnostic::error(message, span).correcting(span, meant));
        } else {
            let (kind, written) = token(self.rest);
            let text = plain_spelling(written).unwrap_or(written);
            let kind = if text == "procs" {
                TokenKind::Word
            } else {
                kind
            };
            if kind == TokenKind::Number && written.len() > MAX_DIGITS {
                let message =
                    format!("this number is longer than the limit of {MAX_DIGITS} digits");
                let span = self.push(kind, "1", written.len());
                return self.errors.push(Diagnostic::error(message, span));
            }
            self.push(kind, text, written.len());
        }
    }

    fn slip(&self) -> Option<(&'static str, &'static str)> {
        let mut slips = SLIPS.iter().copied().chain([("//", "div")]);
        slips.find(|(written, _)| self.rest.starts_with(written))
    }

    fn foreign_comment(&self) -> Option<(&'static str, &'static str)> {
        let &(open, close) = COMMENTS
            .iter()
            .find(|(open, _)| self.rest.starts_with(open))?;
        let after = self.rest[open.len()..].trim_start_matches(' ');
        let divides = !self.starts_line
            && (after.starts_with(|c: char| c.is_ascii_digit())
                || (open == "%" && after.starts_with("n ")));
        let is_comment = match open {
            "--" => self.refuses_dashes,
            "//" | "%" => !divides,
            _ => true,
        };
        is_comment.then_some((open, close))
    }

    fn comment(&mut self, open: &str, close: &str) {
        let (opening, after) = (self.span(open.len()), &self.rest[open.len()..]);
        let error = Diagnostic::error("a comment starts with `#`", opening);
        let (body, after) = after.split_once(close).unwrap_or((after, ""));
        let length = self.rest.len() - after.len();
        self.errors.push(if close == "\n" {
            error.correcting(opening, "#")
        } else {
            let lines = body
                .trim()
                .lines()
                .map(|line| format!("# {}", line.trim()))
                .join("\n");
            let ends_line = after.trim_start_matches([' ', '\t']).starts_with('\n');
            error.correcting(self.span(length), lines + if ends_line { "" } else { "\n" })
        });
        self.advance(length);
    }

    fn span(&self, length: usize) -> Span {
        let start = self.spelling.text.len() - self.rest.len();
        self.spelling.origin(start, start + length)
    }

    fn push(&mut self, kind: TokenKind, text: &'a str, length: usize) -> Span {
        let span = self.span(length);
        self.tokens.push(Token {
            kind,
            text,
            span,
            column: self.column,
            starts_line: std::mem::take(&mut self.starts_line),
        });
        self.advance(length);
        span
    }

    fn advance(&mut self, length: usize) {
        let (passed, rest) = self.rest.split_at(length);
        for character in passed.chars() {
            match character {
                '\n' => (self.column, self.starts_line) = (0, true),
                '\t' => self.column = (self.column + 1).next_multiple_of(TAB_WIDTH),
                _ => self.column += 1,
            }
        }
        self.rest = rest;
    }

    fn skip_blanks(&mut self) {
        let invisible =
            |c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}');
        let comment = recognize((char('#'), take_till(|c| c == '\n')));
        let skipped: IResult<_, _> =
            recognize(many0_count(alt((take_while1(invisible), comment)))).parse(self.rest);
        self.advance(skipped.map_or(0, |(_, blanks)| blanks.len()));
    }
}

/// The plain spelling of a word or a symbol that has another, or of a symbol itself.
fn plain_spelling(written: &str) -> Option<&'static str> {
    static PLAIN: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
        let aliases = ALIASES
            .iter()
            .flat_map(|&(plain, all)| all.iter().map(move |&it| (it, plain)));
        let short = SHORT_SYMBOLS.split_inclusive(|_| true);
        aliases
            .chain(short.chain(LONG_SYMBOLS.iter().copied()).map(|it| (it, it)))
            .collect()
    });
    PLAIN.get(written).copied()
}

/// The `12:` before a line of a paper's pseudocode.
fn line_number(text: &str) -> IResult<&str, &str> {
    recognize((digit1, char(':'), not(char('=')))).parse(text)
}

/// `text` is not empty.
fn token(text: &str) -> (TokenKind, &str) {
    let combining = |c: char| ('\u{300}'..='\u{36f}').contains(&c);
    let word = recognize((
        satisfy(|c| c.is_alphabetic() || c == '_'),
        take_while(|c: char| c.is_alphanumeric() || c == '_' || c == '\'' || combining(c)),
    ));
    let command = recognize((char('\\'), alpha1)).map(|written| match plain_spelling(written) {
        Some(_) => (TokenKind::Symbol, written),
        None => (TokenKind::Stray, written),
    });
    let read: IResult<_, _> = alt((
        word.map(|written| (TokenKind::Word, written)),
        recognize((digit1, char('.'), digit1)).map(|written| (TokenKind::Stray, written)),
        digit1.map(|written| (TokenKind::Number, written)),
        command,
    ))
    .parse(text);
    if let Ok((_, token)) = read {
        return token;
    }
    let first = |count| &text[..text.chars().take(count).map(char::len_utf8).sum()];
    match [3, 2, 1]
        .map(first)
        .into_iter()
        .find(|it| plain_spelling(it).is_some())
    {
        Some(symbol) => (TokenKind::Symbol, symbol),
        None => (TokenKind::Stray, first(1)),
    }
}

//! Text to tokens. A symbol from a paper becomes the token that it stands for.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_while, take_while1};
use nom::character::complete::{char, digit1, one_of, satisfy};
use nom::combinator::{map_opt, recognize};
use nom::multi::many0_count;
use nom::{IResult, Parser};

use super::limits::MAX_DIGITS;
use crate::lang::{Diagnostic, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    Word,
    Number,
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: TokenKind,
    /// The plain spelling: `<=` for `≤`.
    pub text: &'a str,
    pub written: &'a str,
    pub span: Span,
}

/// The spellings of each token but the plain one.
const ALIASES: &[(&str, &[&str])] = &[
    ("=", &["=="]),
    ("<=", &["≤", "⩽"]),
    (">=", &["≥", "⩾"]),
    ("!=", &["≠"]),
    ("and", &["∧"]),
    ("or", &["∨"]),
    ("not", &["¬"]),
    ("=>", &["⇒", "⟹"]),
    ("forall", &["∀"]),
    ("exists", &["∃"]),
    ("in", &["∈"]),
    ("not in", &["∉"]),
    ("-", &["−", "–"]),
    ("*", &["·", "⋅", "×", "∗"]),
    ("none", &["⊥", "⟂"]),
    ("procs", &["Π", "∏"]),
    (":=", &["←", "≔"]),
    ("⟨", &["\u{2329}", "\u{3008}"]),
    ("⟩", &["\u{232a}", "\u{3009}"]),
];

/// What people bring from other languages, and what to write here. Longer ones come first.
const FOREIGN: &[(&str, &str)] = &[
    ("<=>", "write `=` between two bracketed formulas"),
    ("===", "write `=`"),
    ("&&", "write `and`"),
    ("/\\", "write `and`"),
    ("||", "write `or`"),
    ("\\/", "write `or`"),
    ("->", "write `=>` for implication"),
    ("<>", "write `!=`"),
    ("/=", "write `!=`"),
    ("=<", "write `<=`"),
    ("+=", "write `x := x + e`"),
    ("-=", "write `x := x - e`"),
    ("//", "comments start with `#`, and `div` divides"),
    ("/*", "comments start with `#`"),
    ("→", "write `=>` for implication"),
    ("&", "write `and`"),
    ("%", "write `mod`"),
    (
        "∩",
        "write `exists q in S: q in T` or `count(q in S where q in T)`",
    ),
    ("⊆", "write `forall q in S: q in T`"),
    ("∅", "write `count(S) = 0`"),
    ("⌊", "`div` rounds down"),
];

/// Ends with one token of kind [`TokenKind::End`], right after the last real one.
pub(super) fn tokenize(text: &str) -> Result<Vec<Token<'_>>, Diagnostic> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut rest = skip_blanks(text);
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let span_of = |written: &str| Span {
            start,
            end: start + written.len(),
        };
        if let Some((written, help)) = FOREIGN.iter().find(|(form, _)| rest.starts_with(form)) {
            let message = format!("`{written}` is not part of the language");
            let error = Diagnostic::error(message, span_of(written)).with_help(*help);
            return Err(match *written {
                "&&" => error.correcting(span_of(written), "and"),
                _ => error,
            });
        }
        if let Ok((_, written)) = decimal(rest) {
            let error = Diagnostic::error("numbers are integers", span_of(written));
            return Err(error.with_help("write a fraction, as in `2n/3`"));
        }
        let Ok((after, (kind, written))) = token(rest) else {
            return Err(stray(first, span_of(&rest[..first.len_utf8()])));
        };
        let span = span_of(written);
        if kind == TokenKind::Number && written.len() > MAX_DIGITS {
            let message = format!("this number is longer than the limit of {MAX_DIGITS} digits");
            return Err(Diagnostic::error(message, span));
        }
        let text = plain_spelling(written).unwrap_or(written);
        let kind = if text == "procs" {
            TokenKind::Word
        } else {
            kind
        };
        tokens.push(Token {
            kind,
            text,
            written,
            span,
        });
        rest = skip_blanks(after);
    }
    let end = tokens.last().map_or(0, |last| last.span.end);
    tokens.push(Token {
        kind: TokenKind::End,
        text: "",
        written: "",
        span: Span { start: end, end },
    });
    Ok(tokens)
}

fn stray(character: char, span: Span) -> Diagnostic {
    let shown = if character.is_ascii_graphic() {
        format!("`{character}`")
    } else {
        let code = u32::from(character);
        format!("`{}` (U+{code:04X})", character.escape_debug())
    };
    let error = Diagnostic::error(format!("unexpected character {shown}"), span);
    match character {
        '!' | '~' => error.with_help("write `not`"),
        '\0' => error.with_help("the file is not UTF-8 text; save it as UTF-8"),
        _ => error,
    }
}

fn plain_spelling(written: &str) -> Option<&'static str> {
    let entry = ALIASES.iter().find(|(_, all)| all.contains(&written));
    entry.map(|&(plain, _)| plain)
}

fn skip_blanks(text: &str) -> &str {
    let invisible =
        |c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}');
    let comment = recognize((char('#'), take_till(|c| c == '\n')));
    let skipped: IResult<_, _> = many0_count(alt((take_while1(invisible), comment))).parse(text);
    skipped.map_or(text, |(rest, _)| rest)
}

fn decimal(text: &str) -> IResult<&str, &str> {
    recognize((digit1, char('.'), digit1)).parse(text)
}

fn token(text: &str) -> IResult<&str, (TokenKind, &str)> {
    let combining = |c: char| ('\u{300}'..='\u{36f}').contains(&c);
    let word = recognize((
        satisfy(|c| c.is_alphabetic() || c == '_'),
        take_while(|c: char| c.is_alphanumeric() || c == '_' || combining(c)),
    ));
    let any_character = recognize(satisfy(|_| true));
    let symbol = alt((
        tag(":="),
        tag("=="),
        tag("=>"),
        tag("!="),
        tag("<="),
        tag(">="),
        tag(".."),
        recognize(one_of("=<>+-*/(){}⟨⟩,:;.?|")),
        map_opt(any_character, |c| plain_spelling(c).map(|_| c)),
    ));
    alt((
        word.map(|written| (TokenKind::Word, written)),
        digit1.map(|written| (TokenKind::Number, written)),
        symbol.map(|written| (TokenKind::Symbol, written)),
    ))
    .parse(text)
}

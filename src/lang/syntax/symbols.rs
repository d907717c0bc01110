//! How papers and other languages spell things.

use crate::lang::{Diagnostic, Span};

/// Each token that has other spellings, with these.
pub(super) const ALIASES: &[(&str, &[&str])] = &[
    ("=", &["=="]),
    ("<=", &["≤", "⩽", "≦", "\\leq", "\\le"]),
    (">=", &["≥", "⩾", "≧", "\\geq", "\\ge"]),
    ("!=", &["≠", "<>", "/=", "~=", "\\neq", "\\ne"]),
    ("and", &["∧", "/\\", "&&", "&", "\\land", "\\wedge"]),
    ("or", &["∨", "\\/", "||", "\\lor", "\\vee"]),
    ("not", &["¬", "!", "~", "\\lnot", "\\neg"]),
    ("=>", &["⇒", "⟹", "→", "->", "==>", "\\implies"]),
    ("forall", &["∀", "\\A", "\\forall"]),
    ("exists", &["∃", "\\E", "\\exists"]),
    ("in", &["∈", "\\in"]),
    ("not in", &["∉", "\\notin"]),
    ("⊆", &["\\subseteq"]),
    ("∩", &["\\cap"]),
    ("\\", &["∖", "\\setminus"]),
    ("∅", &["\\emptyset"]),
    ("-", &["−", "–"]),
    ("*", &["·", "⋅", "×", "∗"]),
    ("|", &["∣"]),
    ("none", &["⊥", "⟂", "\\bot"]),
    ("true", &["⊤"]),
    ("procs", &["Π", "∏", "\\Pi"]),
    (":=", &["←", "≔", "≜", "\\gets"]),
    ("⟨", &["\u{2329}", "\u{3008}", "<<"]),
    ("⟩", &["\u{232a}", "\u{3009}", ">>"]),
];

/// The plain symbols that are longer than one character.
pub(super) const LONG_SYMBOLS: &[&str] = &[":=", "=>", "!=", "<=", ">=", "..", "+=", "-=", "<=>"];

pub(super) const SHORT_SYMBOLS: &str = "=<>+-*/(){}⟨⟩⌈⌉⌊⌋,:;.?|⊆∩∅\\";

/// Symbols that are refused, with what was surely meant.
pub(super) const SLIPS: &[(&str, &str)] = &[
    ("===", "="),
    ("!==", "!="),
    ("=<", "<="),
    ("÷", "/"),
    ("%", "mod"),
];

/// What opens a comment in other languages, and what closes it.
pub(super) const COMMENTS: &[(&str, &str)] = &[
    ("//", "\n"),
    ("/*", "*/"),
    ("(*", "*)"),
    ("\\*", "\n"),
    ("▷", "\n"),
    ("⊲", "\n"),
    ("%", "\n"),
    ("--", "\n"),
];

pub(crate) const NO_SET_VARIABLES: &str = "no variable holds a set: count within one round, as in `count(m in inbox where m.ack)`, or keep a flag or a count";

pub(crate) const ONE_OR_ALL: &str = "a message goes to one `proc` or to `all`: send to all, and let the receiver filter, as in `if some m in inbox where rank(m.from) + 1 = rank(self) { … }`";

pub(crate) const SOME_VALUE: &str = "values come from a collection: write `if some v in values(m.x for m in inbox) where … { }`, or in a property `exists v in values(p.x for p in procs): …`";

pub(super) const FREE_CHOICE: &str = "a free choice is `either { … } or { … }`";

/// The help for symbols that the language does without.
pub(super) fn advice(written: &str) -> Option<&'static str> {
    Some(match written {
        "<=>" | "⇔" | "⟺" | "↔" | "≡" | "iff" => "write `=` between two bracketed formulas",
        "∪" | "\\cup" | "union" => {
            "no variable holds a set, so count within one round, or keep a flag or a count; a union is `{q in procs where q in S or q in T}`"
        }
        "⊇" | "⊃" | "⊂" => "`S ⊆ T` says that `T` includes `S`",
        "∄" => "write `not exists`",
        "∞" => "there is no infinity: use `none` and an optional type, such as `int?`",
        "[" | "]" => {
            "there are no arrays: write `p.x` for the `x` of process `p`, and in a round `m.x` for a message of `inbox`"
        }
        "\"" | "“" | "”" | "'" | "‘" => {
            "there are no strings: declare `type Kind = ack | nack`"
        }
        "^" => "there are no powers or superscripts",
        "?" => "the missing value is `none`",
        "|" => "the size of a set is `|S|` or `count(S)`",
        "\0" => "the file is not UTF-8 text; save it as UTF-8",
        _ => return None,
    })
}

/// `text` is no token of the language.
pub(super) fn stray(text: &str, span: Span) -> Diagnostic {
    if let Some((whole, part)) = text.split_once('.') {
        let tenths = format!(
            "({}/1{})",
            [whole, part].concat().trim_start_matches('0'),
            "0".repeat(part.len())
        );
        return Diagnostic::error("numbers are integers", span)
            .with_help("write a fraction, as in `2n/3`")
            .correcting(span, tenths.replace("(/", "(0/"));
    }
    let message = match text.chars().next() {
        Some(first) if !first.is_ascii_graphic() => {
            let code = u32::from(first);
            format!(
                "unexpected character `{}` (U+{code:04X})",
                first.escape_debug()
            )
        }
        _ => format!("`{text}` is not part of the language"),
    };
    let error = Diagnostic::error(message, span);
    match advice(text) {
        Some(help) => error.with_help(help),
        None => error.with_help("remove it, or put it in a comment after `#`"),
    }
}

//! Blocks: between braces, or indented after `then` or `:` as in a paper.

use nom::Input;

use super::lexer::TokenKind;
use super::tokens::{Parsed, Tokens, refuse, token};
use crate::lang::{Diagnostic, Span};

/// Words that may close an indented block.
const ENDS: &[&str] = &["end", "endif", "fi"];

/// Words at which an indented block stops, though they are not left of it.
const ALTERNATIVES: &[&str] = &["else", "elif", "elsif", "elseif"];

/// Reads what a block holds, and gives the place of each statement.
pub(super) type Content<T> = fn(Tokens, fn(Tokens) -> bool) -> (Tokens, T, Vec<Span>);

/// The block of the `round`, `if` or `either` that stands at this column.
pub(super) fn block<'a, T>(start: Tokens<'a>, column: usize, content: Content<T>) -> Parsed<'a, T> {
    let has_opener = matches!(start.peek(0).text, "then" | ":") && !start.at_assignment();
    let input = start.take_from(usize::from(has_opener));
    if let Ok((inside, opening)) = token("{")(input) {
        return inside.within(0, |inside| {
            let (rest, held, _) = content(inside, ends_braces);
            Ok((rest.closing(opening, column), held))
        });
    }
    let first = input.peek(0);
    let is_open = has_opener || start.previous().text == "else";
    if first.kind != TokenKind::Word || !(is_open || first.starts_line || input.at_statement()) {
        return refuse(
            input
                .unexpected("`{`")
                .or_help("a block stands between `{` and `}`"),
        );
    }
    let is_flat = first.starts_line && first.column <= column;
    let read = |inside| {
        let (rest, held, spans) = content(inside, ends_indented);
        Ok((rest, (held, spans)))
    };
    let (mut rest, (held, spans)) = input.within(column + usize::from(!is_flat), read)?;
    let gap = start.previous().span.after();
    if rest.reading.braces.get() < 0 && rest.peek(0).text == "}" && rest.peek(0).column >= column {
        rest.reading.braces.update(|it| it + 1);
        start.report(
            input
                .unexpected("`{`")
                .correcting(input.previous().span.after(), " {"),
        );
        rest = rest.take_from(1);
    } else if is_flat {
        start.report(
            input
                .unexpected("`{`")
                .with_help("put the block between `{` and `}`, or indent it"),
        );
    } else if !is_open || !is_aligned(input, &spans) {
        let body = input.written(input.previous().span.after().to(rest.previous().span));
        let close = match body.contains('\n') {
            true => format!("\n{:column$}}}", ""),
            false => " }".to_owned(),
        };
        start.report(
            Diagnostic::error("it is not plain where this block ends", first.span)
                .with_help("put it between `{` and `}`")
                .correcting(gap.to(rest.previous().span), format!(" {{{body}{close}")),
        );
    }
    Ok((past_end(rest), held))
}

/// Whether the statements after the first stand on lines below it, which start at its column.
fn is_aligned(input: Tokens, statements: &[Span]) -> bool {
    let first = input.peek(0);
    let mut below = first.starts_line;
    statements
        .iter()
        .filter(|it| it.start > first.span.start)
        .all(|span| {
            let token = input.token_at(span.start);
            below |= token.starts_line;
            below && (!token.starts_line || token.column == first.column)
        })
}

/// After the `end` or `end if` that stands here, if one does.
fn past_end(input: Tokens) -> Tokens {
    if !input.at_keyword(ENDS) {
        return input;
    }
    let input = input.take_from(1);
    let repeats = matches!(input.peek(0).text, "if" | "round") && !input.peek(0).starts_line;
    input.take_from(usize::from(repeats))
}

fn ends_braces(input: Tokens) -> bool {
    input.peek(0).text == "}" || (input.lacks_braces() && input.at_declaration())
}

fn ends_indented(input: Tokens) -> bool {
    let is_declaration = input.peek(0).column == 0 && input.at_declaration();
    input.peek(0).text == "}"
        || is_declaration
        || input.at_keyword(ENDS)
        || input.at_keyword(ALTERNATIVES)
}

impl Tokens<'_> {
    /// After the brace that closes `opening`, which belongs to a word at this column.
    pub(super) fn closing(self, opening: Span, column: usize) -> Self {
        let next = self.peek(0);
        // Where a brace is missing, indentation tells which.
        let is_outer = self.lacks_braces() && next.starts_line && next.column < column;
        if next.text == "}" && !is_outer {
            return self.take_from(1);
        }
        self.reading.braces.update(|it| it - 1);
        let end = self.previous().span.after();
        let close = match self.written(opening.to(end)).contains('\n') {
            true => format!("\n{:column$}}}", ""),
            false => " }".to_owned(),
        };
        self.report(Diagnostic::error("this `{` is never closed", opening).correcting(end, close));
        self
    }
}

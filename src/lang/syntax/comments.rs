//! Text that a reader may take for code though it is a comment, or the other way round.

use crate::lang::{Diagnostic, Span, misleads};

pub(crate) fn comment_warnings(text: &str) -> impl Iterator<Item = Diagnostic> {
    let starts = codespan_reporting::files::line_starts(text);
    starts.zip(text.split('\n')).flat_map(|(start, line)| {
        let span = |at: usize, length: usize| Span {
            start: start + at,
            end: start + at + length,
        };
        let (code, comment) = line.split_at(line.find('#').unwrap_or(line.len()));
        let dashes = code.find("--").map(|at| {
            let message = "`--` is read as two minus signs: a comment starts with `#`";
            Diagnostic::warning(message, span(at, 2)).correcting(span(at, 2), "#")
        });
        let hidden = comment.char_indices().find(|&(_, c)| misleads(c));
        let hidden = hidden.map(|(at, character)| {
            let message = format!(
                "some editors break or reorder a line at U+{:04X}, but all that follows it on \
                 this line is still a comment",
                u32::from(character)
            );
            let place = span(code.len() + at, character.len_utf8());
            Diagnostic::warning(message, place).correcting(place, " ")
        });
        dashes.into_iter().chain(hidden)
    })
}

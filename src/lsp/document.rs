//! One version of a file's text, and the way between its bytes and an editor's positions.

use std::sync::OnceLock;

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::names::Names;
use super::protocol::{Position, Range};
use crate::lang::{self, Analysis, Source, Span};

pub(super) struct Document {
    pub uri: String,
    pub version: Option<i64>,
    pub source: Source,
    line_starts: Vec<usize>,
    /// The byte-order marks that the editor counts in the first line, and the source has dropped.
    dropped: usize,
    line_end: &'static str,
    /// Left until it is needed, so that a burst of edits is checked once.
    analysis: OnceLock<Analysis>,
    names: OnceLock<Names>,
}

impl Document {
    pub fn new(uri: String, version: Option<i64>, text: &str) -> Self {
        let path = percent_decode_str(&uri).decode_utf8_lossy();
        let source = Source::new(path.rsplit('/').next().unwrap_or_default(), text);
        Self {
            version,
            line_starts: codespan_reporting::files::line_starts(source.text()).collect(),
            dropped: text.chars().take_while(|&c| c == '\u{feff}').count(),
            line_end: if text.contains("\r\n") { "\r\n" } else { "\n" },
            source,
            uri,
            analysis: OnceLock::new(),
            names: OnceLock::new(),
        }
    }

    pub fn text(&self) -> &str {
        self.source.text()
    }

    pub fn analysis(&self) -> &Analysis {
        self.analysis
            .get_or_init(|| lang::analyse(self.source.clone()))
    }

    pub fn names(&self) -> &Names {
        (self.names).get_or_init(|| Names::of(&self.analysis().file, self.text()))
    }

    /// A position past the end of a line or of the text stands for that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.line_starts.get(position.line) else {
            return self.text().len();
        };
        let mut units = self.hidden_units(position.line);
        let before = self.text()[start..].chars().take_while(|&character| {
            units += character.len_utf16();
            character != '\n' && units <= position.character
        });
        start + before.map(char::len_utf8).sum::<usize>()
    }

    fn position(&self, offset: usize) -> Position {
        let offset = self.text().floor_char_boundary(offset);
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let before = &self.text()[self.line_starts[line]..offset];
        let character = self.hidden_units(line) + before.encode_utf16().count();
        Position { line, character }
    }

    fn hidden_units(&self, line: usize) -> usize {
        if line == 0 { self.dropped } else { 0 }
    }

    pub fn range(&self, span: Span) -> Range {
        Range {
            start: self.position(span.start),
            end: self.position(span.end),
        }
    }

    pub fn location(&self, span: Span) -> Value {
        json!({ "uri": self.uri, "range": self.range(span) })
    }

    /// Replacements in the file's own line ends. They name this version, so that an editor whose
    /// text has moved on refuses them.
    pub fn edit<'a>(&self, replacements: impl IntoIterator<Item = (Span, &'a str)>) -> Value {
        let edits = replacements.into_iter().map(|(span, text)| {
            json!({ "range": self.range(span), "newText": text.replace('\n', self.line_end) })
        });
        json!({ "documentChanges": [{
            "textDocument": { "uri": self.uri, "version": self.version },
            "edits": Value::from_iter(edits),
        }] })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(line: usize, character: usize) -> Position {
        Position { line, character }
    }

    #[test]
    fn positions_count_utf_16_in_a_file_as_it_was_saved() {
        let text = "\u{feff}a𝑛b\r\n∀é c\rd\n";
        let document = Document::new("file:///a%20b.ho".into(), None, text);
        assert_eq!(document.source.name(), "a b.ho");
        for (letter, position) in [('b', at(0, 4)), ('c', at(1, 3)), ('d', at(2, 0))] {
            let offset = document.text().find(letter).unwrap();
            assert_eq!(document.position(offset), position);
            assert_eq!(document.offset(position), offset);
        }
    }

    #[test]
    fn a_position_outside_the_text_is_brought_into_it() {
        let document = Document::new("untitled:1".into(), None, "𝑛x\ny");
        assert_eq!(document.offset(at(0, 1)), 0);
        assert_eq!(document.offset(at(0, 99)), 5);
        assert_eq!(document.offset(at(99, 0)), 7);
        assert_eq!(document.position(99), at(1, 1));
    }
}

//! A file's text, and places in it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// The size of the largest `.ho` file, in bytes.
pub(crate) const MAX_FILE_SIZE: usize = 1 << 20;

/// A range of bytes in a [`Source`]'s text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span {
            start: self.start,
            end: last.end,
        }
    }

    /// The empty span at its start.
    pub fn before(self) -> Span {
        let (start, end) = (self.start, self.start);
        Span { start, end }
    }

    /// The empty span at its end.
    pub fn after(self) -> Span {
        let (start, end) = (self.end, self.end);
        Span { start, end }
    }
}

/// A file's text, with the name under which messages cite it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Source {
    name: String,
    text: String,
    line_starts: Vec<usize>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ReadError {
    #[error("cannot read {name}: {cause}")]
    Unreadable { name: String, cause: std::io::Error },
    #[error("{name} is larger than the limit of {} MiB", MAX_FILE_SIZE >> 20)]
    TooLarge { name: String },
    #[error("{name}:{line}: the file is not UTF-8 text; save it as UTF-8")]
    NotUtf8 { name: String, line: usize },
}

impl Source {
    /// Drops a byte-order mark and makes every line end in `\n`.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let text = text.into();
        let text = text.trim_start_matches('\u{feff}');
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        Self {
            name: name.into(),
            line_starts: codespan_reporting::files::line_starts(&text).collect(),
            text,
        }
    }

    pub fn read(path: &Path) -> Result<Self, ReadError> {
        let name = path.display().to_string();
        let mut bytes = Vec::new();
        let most = MAX_FILE_SIZE as u64 + 1;
        if let Err(cause) = File::open(path).and_then(|f| f.take(most).read_to_end(&mut bytes)) {
            return Err(ReadError::Unreadable { name, cause });
        }
        if bytes.len() > MAX_FILE_SIZE {
            return Err(ReadError::TooLarge { name });
        }
        match str::from_utf8(&bytes) {
            Ok(text) => Ok(Self::new(name, text)),
            Err(error) => {
                let line = bytes[..error.valid_up_to()].split(|&b| b == b'\n').count();
                Err(ReadError::NotUtf8 { name, line })
            }
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Empty for a span that is not from this text.
    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.start..span.end).unwrap_or_default()
    }

    /// The line on which `span` starts, counted from 1.
    pub fn line(&self, span: Span) -> usize {
        self.line_starts
            .partition_point(|&start| start <= span.start)
    }
}

/// Whether an editor may show a line as ending, or as running backwards, at this character.
pub(crate) fn misleads(character: char) -> bool {
    matches!(
        character,
        '\u{b}' | '\u{c}' | '\u{1c}'..='\u{1e}' | '\u{85}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
    )
}

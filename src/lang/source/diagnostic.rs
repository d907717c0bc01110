//! Messages about a place in a file, shown as a compiler shows them.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use codespan_reporting::diagnostic as codespan;
use codespan_reporting::files::SimpleFile;
use codespan_reporting::term::{self, Chars, Config};
use itertools::Itertools;

use super::suggest::closest;
use super::text::{Source, Span, misleads};

/// How many errors, or warnings, are kept for one file.
const MAX_DIAGNOSTICS: usize = 20;

pub(crate) type Checked<T> = Result<T, Diagnostic>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Severity {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub span: Option<Span>,
    /// What to do about it.
    pub help: Option<String>,
    pub correction: Option<Correction>,
}

/// An edit that mends what a diagnostic complains of. It may lie elsewhere than the diagnostic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Correction {
    /// Empty for an insertion.
    pub span: Span,
    pub replacement: String,
}

impl Diagnostic {
    pub fn new(severity: Severity, message: impl Into<String>, span: Option<Span>) -> Self {
        Self {
            severity,
            message: message.into(),
            span,
            help: None,
            correction: None,
        }
    }

    pub fn error(message: impl Into<String>, span: Span) -> Self {
        Self::new(Severity::Error, message, Some(span))
    }

    pub fn warning(message: impl Into<String>, span: Span) -> Self {
        Self::new(Severity::Warning, message, Some(span))
    }

    /// An error that only follows from another. It is never shown.
    pub fn follow_on() -> Self {
        Self::new(Severity::Error, "", None)
    }

    pub fn has_remedy(&self) -> bool {
        self.help.is_some() || self.correction.is_some()
    }

    /// Adds the help unless there is a remedy already.
    pub fn or_help(self, help: impl Into<String>) -> Self {
        if self.has_remedy() {
            self
        } else {
            self.with_help(help)
        }
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn correcting(mut self, span: Span, replacement: impl Into<String>) -> Self {
        let replacement = replacement.into();
        self.correction = Some(Correction { span, replacement });
        self
    }

    /// Replaces the help with "did you mean" if a candidate is close to `word`.
    pub fn suggesting<'a>(self, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(word, candidates) {
            Some(meant) => self.with_help(format!("did you mean `{meant}`?")),
            None => self,
        }
    }

    /// Like [`Self::suggesting`], with a correction, for a `word` that is all of the span.
    pub fn respelling<'a>(self, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(word, candidates) {
            Some(meant) => self.meaning(meant),
            None => self,
        }
    }

    /// Offers `meant` for all of the span.
    pub fn meaning(self, meant: &str) -> Self {
        let span = self.span.unwrap_or_default();
        self.with_help(format!("did you mean `{meant}`?"))
            .correcting(span, meant)
    }
}

/// The first diagnostics of a file, one for each place.
#[derive(Clone, Debug, Default)]
pub(crate) struct Diagnostics(BTreeMap<usize, Diagnostic>);

impl Diagnostics {
    pub fn add(&mut self, diagnostic: Diagnostic) {
        if !diagnostic.message.is_empty() {
            let place = diagnostic.span.map_or(0, |span| span.start);
            self.0.entry(place).or_insert(diagnostic);
        }
        if self.0.len() > MAX_DIAGNOSTICS {
            self.0.pop_last();
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.0.len() == MAX_DIAGNOSTICS
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, all: I) {
        all.into_iter().for_each(|it| self.add(it));
    }
}

impl FromIterator<Diagnostic> for Diagnostics {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(all: I) -> Self {
        let mut kept = Self::default();
        kept.extend(all);
        kept
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::collections::btree_map::IntoValues<usize, Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_values()
    }
}

impl Source {
    /// The message with its place underlined, without a final newline.
    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        let severity = match diagnostic.severity {
            Severity::Error => codespan::Severity::Error,
            Severity::Warning => codespan::Severity::Warning,
            Severity::Note => codespan::Severity::Note,
        };
        let place = diagnostic.span.map(|span| span.start..span.end);
        let place = place.filter(|range| self.text().get(range.clone()).is_some());
        let report = codespan::Diagnostic::new(severity)
            .with_message(&diagnostic.message)
            .with_labels_iter(place.map(|range| codespan::Label::primary((), range)))
            .with_notes_iter(diagnostic.help.iter().map(|help| format!("help: {help}")))
            .with_notes_iter(
                diagnostic
                    .correction
                    .iter()
                    .flat_map(|it| self.corrected(it)),
            );
        let config = Config {
            chars: Chars::ascii(),
            ..Config::default()
        };
        let file = SimpleFile::new(self.name(), self.text());
        let mut text = term::emit_into_string(&config, &file, &report)
            .unwrap_or_else(|_| diagnostic.message.clone());
        // A file's escape sequences must not reach the terminal.
        text.retain(|c| c == '\n' || !(c.is_control() || misleads(c)));
        text.trim_end().to_owned()
    }

    /// The lines that a correction touches, as they read after it.
    fn corrected(&self, correction: &Correction) -> Option<String> {
        let before = self.text().get(..correction.span.start)?;
        let after = self.text().get(correction.span.end..)?;
        let (head, tail) = (before.rsplit('\n').next()?, after.split('\n').next()?);
        let lines = format!("{head}{}{tail}", correction.replacement).replace('\t', "    ");
        let lines = textwrap::dedent(&lines);
        Some(match lines.trim_matches('\n').trim_end() {
            "" => "remove this line".to_owned(),
            lines => format!("write: {}", lines.replace('\n', "\n       ")),
        })
    }
}

/// Why a file is not an algorithm.
#[derive(Clone, Debug)]
pub(crate) struct Rejection {
    pub source: Arc<Source>,
    /// The errors, of which there is at least one, and then the warnings.
    pub diagnostics: Vec<Diagnostic>,
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered = self.diagnostics.iter().map(|d| self.source.render(d));
        write!(f, "{}", rendered.format("\n\n"))
    }
}

impl std::error::Error for Rejection {}

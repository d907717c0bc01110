//! Messages about a place in a file, shown as a compiler shows them.

use std::fmt;
use std::sync::Arc;

use codespan_reporting::diagnostic as codespan;
use codespan_reporting::files::SimpleFile;
use codespan_reporting::term::{self, Chars, Config};
use itertools::Itertools;

use super::suggest::closest;
use super::text::{Source, Span, misleads};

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
    /// At least one, in the order of the file.
    pub diagnostics: Vec<Diagnostic>,
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered = self.diagnostics.iter().map(|d| self.source.render(d));
        write!(f, "{}", rendered.format("\n\n"))
    }
}

impl std::error::Error for Rejection {}

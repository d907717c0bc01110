//! What the editor shows at a place in the file: an error, a warning or a verdict.

use serde_json::{Value, json};

use super::document::Document;
use super::protocol::Level;
use crate::lang::{Diagnostic, Severity, Span};

#[derive(Clone, Debug)]
pub(super) struct Mark {
    pub level: Level,
    pub span: Span,
    pub message: String,
    /// A verdict in a few words, to stand above its line.
    pub headline: Option<String>,
    pub run: Option<Run>,
}

/// The text of a run that illustrates a mark.
#[derive(Clone, Debug)]
pub(super) enum Run {
    /// It breaks the property of this name.
    Violating(String, String),
    /// It breaks a hint, from a state that may be unreachable.
    Step(String),
}

impl Mark {
    pub fn new(level: Level, span: Span, message: impl Into<String>) -> Self {
        Self {
            level,
            span,
            message: message.into(),
            headline: None,
            run: None,
        }
    }

    pub fn of_diagnostic(diagnostic: &Diagnostic) -> Self {
        let level = match diagnostic.severity {
            Severity::Error => Level::Error,
            Severity::Warning => Level::Warning,
            Severity::Note => Level::Information,
        };
        let message = match &diagnostic.help {
            Some(help) => format!("{}\nhelp: {help}", diagnostic.message),
            None => diagnostic.message.clone(),
        };
        Self::new(level, diagnostic.span.unwrap_or_default(), message)
    }

    pub fn json(&self, document: &Document) -> Value {
        json!({
            "range": document.range(self.span),
            "severity": self.level as u8,
            "source": "heardof",
            "message": self.message,
        })
    }
}

//! How a piece of work ends.

use std::fmt::{self, Display};

use crate::driver::{Doubt, Refusal, Verdict, Verification};
use crate::lang::{Algorithm, Diagnostic, ReadError, Rejection, Severity, Source};
use crate::smt::SolverError;

/// In order of precedence: of several, the greatest stands for all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Success,
    /// Something is `unknown` or `vacuous`.
    Unsettled,
    /// A missing or broken solver, or an internal error.
    Fault,
    Violated,
    BadInput,
}

impl Status {
    /// No findings are no success.
    pub fn of(verification: &Verification) -> Self {
        let statuses = (verification.findings.iter()).map(|finding| match finding.verdict {
            Verdict::Proved(_) | Verdict::Bounded(_) => Self::Success,
            Verdict::Violated(_) => Self::Violated,
            Verdict::Unknown(Doubt::Fault, _) => Self::Fault,
            Verdict::Unknown(..) | Verdict::Vacuous(_) => Self::Unsettled,
        });
        statuses.max().unwrap_or(Self::Unsettled)
    }
}

/// Why the work could not be done.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub status: Status,
    /// Ready to print: it starts with `error:`.
    text: String,
}

impl Failure {
    pub fn usage(message: impl Display) -> Self {
        Self {
            status: Status::BadInput,
            text: format!("error: {message}"),
        }
    }

    pub fn fault(message: impl Display) -> Self {
        Self {
            status: Status::Fault,
            ..Self::usage(message)
        }
    }

    /// Bad input at a place in a file.
    pub fn at(source: &Source, diagnostic: &Diagnostic) -> Self {
        Self {
            status: Status::BadInput,
            text: source.render(diagnostic),
        }
    }

    pub fn refused(algorithm: &Algorithm, refusal: Refusal) -> Self {
        let diagnostic = Diagnostic::new(Severity::Error, refusal.message, refusal.span);
        Self::at(&algorithm.source, &diagnostic)
    }

    /// As the command line prints it.
    pub fn text(&self) -> &str {
        &self.text
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.text.strip_prefix("error: ").unwrap_or(&self.text))
    }
}

impl From<Rejection> for Failure {
    fn from(rejection: Rejection) -> Self {
        Self {
            status: Status::BadInput,
            text: rejection.to_string(),
        }
    }
}

impl From<ReadError> for Failure {
    fn from(error: ReadError) -> Self {
        Self::usage(error)
    }
}

impl From<SolverError> for Failure {
    fn from(error: SolverError) -> Self {
        let status = match error {
            SolverError::Stopped(_) => Status::Unsettled,
            SolverError::Broken(_) => Status::Fault,
        };
        Self {
            status,
            ..Self::usage(error)
        }
    }
}

//! How a command ends.

use std::fmt::{self, Display};

use crate::driver::{Doubt, Refusal, Verdict, Verification};
use crate::lang::{Algorithm, Diagnostic, ReadError, Rejection, Severity, Source};
use crate::smt::SolverError;

/// In order of precedence: of several, the greatest is the one to exit with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    Success,
    /// Something is `unknown` or `vacuous`.
    Unsettled,
    /// A missing or broken solver, or an internal error.
    Fault,
    Violated,
    Usage,
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Violated => 1,
            Self::Usage => 2,
            Self::Unsettled => 3,
            Self::Fault => 4,
        }
    }

    /// No findings are no success.
    pub fn of(verification: &Verification) -> Self {
        let exits = (verification.findings.iter()).map(|finding| match finding.verdict {
            Verdict::Proved | Verdict::Bounded(_) => Self::Success,
            Verdict::Violated(_) => Self::Violated,
            Verdict::Unknown(Doubt::Fault, _) => Self::Fault,
            Verdict::Unknown(..) | Verdict::Vacuous(_) => Self::Unsettled,
        });
        exits.max().unwrap_or(Self::Unsettled)
    }
}

/// Why a command could not do its work.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub exit: Exit,
    /// Ready to print: it starts with `error:`.
    text: String,
}

impl Failure {
    pub fn usage(message: impl Display) -> Self {
        Self {
            exit: Exit::Usage,
            text: format!("error: {message}"),
        }
    }

    pub fn fault(message: impl Display) -> Self {
        Self {
            exit: Exit::Fault,
            ..Self::usage(message)
        }
    }

    /// Bad input at a place in a file.
    pub fn at(source: &Source, diagnostic: &Diagnostic) -> Self {
        Self {
            exit: Exit::Usage,
            text: source.render(diagnostic),
        }
    }

    pub fn refused(algorithm: &Algorithm, refusal: Refusal) -> Self {
        let diagnostic = Diagnostic::new(Severity::Error, refusal.message, refusal.span);
        Self::at(&algorithm.source, &diagnostic)
    }

    /// Prints it on standard error.
    pub fn report(&self) -> Exit {
        super::output::note(&self.text);
        self.exit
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
            exit: Exit::Usage,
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
        let exit = match error {
            SolverError::Stopped(_) => Exit::Unsettled,
            SolverError::Broken(_) => Exit::Fault,
        };
        Self {
            exit,
            ..Self::usage(error)
        }
    }
}

//! Why there is no result.

use std::fmt;

use super::report::Report;
use crate::job::{Failure, Status};

/// Why there is no result. It displays the message that the command line gives.
#[derive(Clone, Debug)]
pub struct Error {
    failure: Failure,
    report: Option<Report>,
}

impl Error {
    pub(super) fn unproved(report: Report) -> Self {
        let mut failure = Failure::fault("there is no finished proof, so nothing was written");
        failure.status = report.status().max(Status::Unsettled);
        Self {
            failure,
            report: Some(report),
        }
    }

    /// Whether the algorithm or the options are at fault, rather than the solver or heardof.
    pub fn is_bad_input(&self) -> bool {
        self.failure.status == Status::BadInput
    }

    /// For work that needs a finished proof: the verdicts that stood in its way.
    pub fn report(&self) -> Option<&Report> {
        self.report.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.failure.fmt(f)
    }
}

impl std::error::Error for Error {}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self {
            failure,
            report: None,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        error.failure
    }
}

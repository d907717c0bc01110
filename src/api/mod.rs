//! The public library, with types of its own so that those inside are free to change.

mod options;
mod report;

use std::fmt;
use std::path::Path;

pub use options::{Engine, Options};
pub use report::{Finding, Report, Verdict};

use crate::cli::exit::{Exit, Failure};
use crate::cli::job::Job;
use crate::cli::{STACK_BYTES, bundled};
use crate::lang;
use crate::lang::Source;
use crate::smt::Stop;

/// An algorithm that has been parsed and type-checked.
#[derive(Clone, Debug)]
pub struct Algorithm(lang::Algorithm);

impl Algorithm {
    /// Checks the text of a `.ho` file. Messages cite it as `file_name`.
    pub fn parse(file_name: &str, text: &str) -> Result<Self, Error> {
        Self::load(Source::new(file_name, text))
    }

    /// Reads and checks a `.ho` file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load(Source::read(path.as_ref()).map_err(|error| Error(error.into()))?)
    }

    /// One of the algorithms that `heardof list` shows.
    pub fn bundled(name: &str) -> Result<Self, Error> {
        Self::parse(name, bundled::named(name).map_err(Error)?)
    }

    fn load(source: Source) -> Result<Self, Error> {
        on_large_stack(|| Ok(Self(lang::load(source)?)))
    }

    /// The name after `algorithm`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The text that it was read from.
    pub fn source(&self) -> &str {
        self.0.source.text()
    }

    /// Does what `heardof verify` does, but prints nothing and handles no signals.
    ///
    /// A solver that cannot be found is an error. One that fails later makes its verdicts
    /// [`Verdict::Unknown`], and the others stand.
    pub fn verify(&self, options: &Options) -> Result<Report, Error> {
        on_large_stack(|| {
            let job = Job::new(self.0.clone(), options.settings()?)?;
            let (verification, solver) = job.verify(&Stop::new(), &|_| {})?;
            Ok(Report::of(job.summary(&verification, solver.as_ref())))
        })
    }
}

fn on_large_stack<T: Send>(work: impl FnOnce() -> Result<T, Failure> + Send) -> Result<T, Error> {
    let done = std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(STACK_BYTES);
        let worker = worker.spawn_scoped(scope, work).map_err(Failure::fault)?;
        worker
            .join()
            .map_err(|_| Failure::fault("internal error: a thread panicked"))?
    });
    done.map_err(Error)
}

/// Why there is no result. It displays the message that the command line gives.
#[derive(Clone, Debug)]
pub struct Error(Failure);

impl Error {
    /// Whether the algorithm or the options are at fault, rather than the solver or heardof.
    pub fn is_bad_input(&self) -> bool {
        self.0.exit == Exit::Usage
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}

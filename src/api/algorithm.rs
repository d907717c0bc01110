//! Loading an algorithm, and verifying it.

use std::path::{Path, PathBuf};

use super::error::Error;
use super::options::Options;
use super::report::Report;
use super::stack::on_large_stack;
use crate::driver::Progress;
use crate::job::target::Target;
use crate::job::{Failure, Job, bundled};
use crate::lang::{self, Source};

/// An algorithm that has been parsed and type-checked.
///
/// Its methods do what the commands of the same names do, but print nothing and handle no signals.
#[derive(Clone, Debug)]
pub struct Algorithm {
    pub(crate) model: lang::Algorithm,
    /// The files that were read, which no output may replace.
    pub(crate) files: Vec<PathBuf>,
    warnings: Vec<String>,
}

impl Algorithm {
    /// Checks the text of a `.ho` file. Messages cite it as `file_name`.
    pub fn parse(file_name: &str, text: &str) -> Result<Self, Error> {
        Self::load(Source::new(file_name, text), Vec::new())
    }

    /// Reads and checks a `.ho` file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::load(
            Source::read(path).map_err(Failure::from)?,
            vec![path.to_owned()],
        )
    }

    /// One of the algorithms that `heardof list` shows.
    pub fn bundled(name: &str) -> Result<Self, Error> {
        Self::parse(name, bundled::named(name)?)
    }

    /// A `.ho` file, a `.toml` config or a bundled name, as the command line takes them, with
    /// the options that the config sets. What is then set on these overrides the config.
    pub fn open(target: &str) -> Result<(Self, Options), Error> {
        Self::open_noting(target, &mut Vec::new())
    }

    /// Adds to `files` each file that it reads or misses, whether or not it succeeds.
    pub(crate) fn open_noting(
        target: &str,
        files: &mut Vec<PathBuf>,
    ) -> Result<(Self, Options), Error> {
        let target = on_large_stack(|| Target::load(target, files))?;
        let algorithm = Self {
            model: target.algorithm,
            files: target.files,
            warnings: target.warning.into_iter().collect(),
        };
        Ok((algorithm, Options::of_config(target.settings)))
    }

    fn load(source: Source, files: Vec<PathBuf>) -> Result<Self, Error> {
        let model = on_large_stack(|| lang::load(source).map_err(Failure::from))?;
        Ok(Self {
            model,
            files,
            warnings: Vec::new(),
        })
    }

    /// The name after `algorithm`.
    pub fn name(&self) -> &str {
        &self.model.name
    }

    /// The text that it was read from.
    pub fn source(&self) -> &str {
        self.model.source.text()
    }

    /// What looked like a slip while it was loaded.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Proves the properties, or finds runs that break them.
    ///
    /// A solver that cannot be found is an error. One that fails later makes its verdicts
    /// [`Unknown`](crate::Verdict::Unknown), and the others stand.
    pub fn verify(&self, options: &Options) -> Result<Report, Error> {
        self.verify_showing(options, &|_| {})
    }

    pub(crate) fn verify_showing(
        &self,
        options: &Options,
        show: &(dyn Fn(Progress) + Sync),
    ) -> Result<Report, Error> {
        self.with_job(options, |job| {
            let (verification, solver) = job.verify(options.stop(), show)?;
            Ok(Report::of_verification(job, verification, solver))
        })
    }

    pub(super) fn with_job<T: Send>(
        &self,
        options: &Options,
        work: impl FnOnce(Job) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        on_large_stack(|| {
            work(Job {
                warnings: self.warnings.clone(),
                ..Job::new(self.model.clone(), options.settings()?)?
            })
        })
    }
}

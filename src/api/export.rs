//! Inferred hints, and the algorithm or its proof in another tool's language.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{Algorithm, Error, Options, Report};
use crate::driver::{self, Engine, Product, Refusal, Size, Verification};
use crate::export::{pluscal, promela};
use crate::folder::Destination;
use crate::job::{Failure, Job, files};
use crate::logic::Dialect;
use crate::report::verdicts::warning_text;
use crate::semantics::Instance;
use crate::smt::{Pool, SolverError, Stop};

/// What came of [`Algorithm::infer`] or [`Algorithm::export`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// What the command prints: the `proof` block, a model that went to no file, or how to check
    /// a proof's folder.
    pub text: String,
    /// The files that a model went to.
    pub files: Vec<PathBuf>,
    /// What the proof warns of, each with its place in the source.
    pub warnings: Vec<String>,
}

/// What to export.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Language {
    /// A model for SPIN in which all processes take each round together
    Promela,
    /// A model for SPIN with interleaved processes, for a file that waits
    PromelaAsync,
    /// A folder with each obligation of a finished proof
    Smtlib,
    /// The same for the exact encoding, in Yices's own language
    Yices,
    /// A TLA+ module, with its config for TLC
    Pluscal,
}

impl Algorithm {
    /// A minimal `proof` block, ready to paste. Without a finished proof, the error has a
    /// [report](Error::report).
    pub fn infer(&self, options: &Options) -> Result<Output, Error> {
        self.with_job(options, |job| {
            let pool = pool_for_proof(&job)?;
            let proved = driver::infer(&job.algorithm, &job.request, &pool, options.stop());
            from_proof(job, &pool, proved, |job, hints| {
                Ok(crate::lang::print::proof_block(
                    &job.algorithm,
                    &hints.result,
                ))
            })
        })
    }

    /// Writes a model or a proof to `path`, as `heardof export -o` does. Without a path, a model
    /// is returned as text, and a proof goes to the folder `NAME-smtlib` or `NAME-yices`.
    pub fn export(
        &self,
        language: Language,
        path: Option<&Path>,
        options: &Options,
    ) -> Result<Output, Error> {
        let (file, stop) = (path.filter(|&path| path != "-"), options.stop());
        self.with_job(options, |job| match language {
            Language::Smtlib => proof(job, Dialect::SmtLib, path, &self.files, stop),
            Language::Yices => proof(job, Dialect::Yices, path, &self.files, stop),
            Language::Promela | Language::PromelaAsync => {
                Ok(promela(language, &job, file, &self.files, stop)?)
            }
            Language::Pluscal => Ok(pluscal(&job, file, &self.files)?),
        })
    }
}

impl Output {
    fn of_text(text: String) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }

    fn of_files<const COUNT: usize>(written: [(PathBuf, String); COUNT]) -> Result<Self, Failure> {
        (written.iter()).try_for_each(|(path, text)| files::write_file(path, text))?;
        Ok(Self {
            files: written.map(|(path, _)| path).into(),
            ..Self::default()
        })
    }
}

fn pool_for_proof(job: &Job) -> Result<Pool, Failure> {
    if job.request.engine == Engine::Spin {
        return Err(Failure::usage(
            "SPIN makes no proofs; use `--engine auto`, `counting` or `exact`",
        ));
    }
    job.pool()
}

/// Delivers what only a finished proof gives.
fn from_proof<T>(
    job: Job,
    pool: &Pool,
    proved: Result<Result<Product<T>, Verification>, Refusal>,
    deliver: impl FnOnce(&Job, &Product<T>) -> Result<String, Failure>,
) -> Result<Output, Error> {
    match proved.map_err(|refusal| job.refused(refusal))? {
        Ok(product) => {
            let warnings = product
                .warnings
                .iter()
                .map(|it| warning_text(&job.algorithm, it));
            Ok(Output {
                warnings: warnings.collect(),
                ..Output::of_text(deliver(&job, &product)?)
            })
        }
        Err(verification) => {
            let solver = Some(pool.program().clone());
            Err(Error::unproved(Report::of_verification(
                job,
                verification,
                solver,
            )))
        }
    }
}

fn proof(
    job: Job,
    dialect: Dialect,
    path: Option<&Path>,
    inputs: &[PathBuf],
    stop: &Stop,
) -> Result<Output, Error> {
    Destination::check(path, &job, dialect, inputs)?;
    let pool = pool_for_proof(&job)?;
    let proved = driver::portable_proof(&job.algorithm, &job.request, dialect, &pool, stop);
    from_proof(job, &pool, proved, |job, proof| {
        Destination::check(path, job, dialect, inputs)?.write(proof, pool.program(), stop)
    })
}

fn promela(
    language: Language,
    job: &Job,
    path: Option<&Path>,
    inputs: &[PathBuf],
    stop: &Stop,
) -> Result<Output, Failure> {
    let (instance, bounds) = (instance(job)?, job.settings.bounds());
    if let Some(path) = path {
        files::check_writable(path, inputs)?;
    }
    let properties = &job.request.properties;
    let model = if language == Language::PromelaAsync {
        let algorithm = job.with_hints_for_spin(stop);
        if let Some(reason) = stop.reason() {
            return Err(SolverError::Stopped(reason).into());
        }
        promela::asynchronous(&algorithm, &instance, &bounds, properties)
    } else {
        promela::lockstep(&job.algorithm, &instance, &bounds, properties)
    };
    let model = model.map_err(|refusal| job.refused(refusal))?;
    match path {
        Some(path) => Output::of_files([(path.to_owned(), model)]),
        None => Ok(Output::of_text(model)),
    }
}

/// TLC wants `NAME.tla` and `NAME.cfg` side by side, so `path` is the first or their folder.
fn pluscal(job: &Job, path: Option<&Path>, inputs: &[PathBuf]) -> Result<Output, Failure> {
    let file = path.filter(|path| path.extension().is_some_and(|end| end == "tla"));
    let stem = file.and_then(|file| file.file_stem()?.to_str());
    let (instance, bounds) = (instance(job)?, job.settings.bounds());
    let module = pluscal::module(
        &job.algorithm,
        &instance,
        &job.request.properties,
        &bounds,
        stem,
    );
    let module = module.map_err(|refusal| job.refused(refusal))?;
    let tla = match (file, path) {
        (Some(file), _) => file.to_owned(),
        (None, Some(folder)) => {
            files::create_folder(folder)?;
            folder.join(format!("{}.tla", module.name))
        }
        (None, None) => return Ok(Output::of_text(module.tla)),
    };
    let config = tla.with_extension("cfg");
    files::check_writable(&tla, inputs)?;
    files::check_writable(&config, inputs)?;
    if file.is_none() {
        files::check_replaceable(&tla, "-o", |old| old.contains("\n\\* Written by heardof"))?;
    }
    files::check_replaceable(&config, "-o", |old| {
        tlc_settings(old).eq(tlc_settings(&module.config))
    })?;
    Output::of_files([(tla, module.tla), (config, module.config)])
}

/// The lines that our configs for TLC share, whichever properties they check.
fn tlc_settings(config: &str) -> impl Iterator<Item = &str> {
    // The PlusCal translator adds the last two.
    let varying = [
        "INVARIANT ",
        "CONSTANT defaultInitValue",
        "\\* Add statements after this line.",
    ];
    let lines = config.lines().filter(|line| !line.is_empty());
    lines.filter(move |line| !varying.iter().any(|start| line.starts_with(start)))
}

/// A finite model has one n and a value for every parameter.
fn instance(job: &Job) -> Result<Instance, Failure> {
    let n = match job.request.sizes[..] {
        [Size::Fixed(n)] => usize::try_from(n).unwrap_or(usize::MAX),
        _ => {
            return Err(Failure::usage(
                "this export needs one number of processes: give it with `-n`, as in `-n 3`",
            ));
        }
    };
    let params = job.algorithm.params.iter().zip(&job.request.params);
    let unset = params.filter(|(_, value)| value.is_none());
    let flags = unset
        .map(|(name, _)| format!("--set {name}=VALUE"))
        .join(" ");
    if !flags.is_empty() {
        return Err(Failure::usage(format!(
            "this export needs a value for every parameter: add `{flags}`"
        )));
    }
    let params = job.request.params.iter().flatten().cloned().collect();
    Ok(Instance { n, params })
}

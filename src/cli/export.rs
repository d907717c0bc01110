//! `heardof export`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use itertools::Itertools;

use super::exit::{Exit, Failure};
use super::job::{Job, JobArgs};
use super::proof_folder::ProofFolder;
use super::target::Target;
use super::{infer, output, signals};
use crate::driver::{self, Size};
use crate::export::{pluscal, promela};
use crate::logic::Dialect;
use crate::semantics::Instance;
use crate::smt::{Pool, SolverError, Stop};

#[derive(Args, Debug)]
pub(super) struct ExportArgs {
    /// What to write
    #[arg(long, value_enum, value_name = "LANGUAGE")]
    to: Language,
    /// Where to write it [default: standard output, or the folder NAME-smtlib or NAME-yices]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    #[command(flatten)]
    job: JobArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Language {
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

pub(super) fn run(args: &ExportArgs) -> Result<Exit, Failure> {
    let job = Job::of(&args.job, Target::load(&args.job.target)?)?;
    let path = args.output.as_deref().filter(|&path| path != "-");
    match args.to {
        Language::Smtlib => return proof(args, &job, Dialect::SmtLib),
        Language::Yices => return proof(args, &job, Dialect::Yices),
        Language::Promela | Language::PromelaAsync => promela(args.to, &job, path)?,
        Language::Pluscal => pluscal(&job, path)?,
    }
    Ok(Exit::Success)
}

fn proof(args: &ExportArgs, job: &Job, dialect: Dialect) -> Result<Exit, Failure> {
    let folder = ProofFolder::check(args.output.as_deref(), job, dialect)?;
    let prove = |pool: &Pool, stop: &Stop| {
        driver::proof_files(&job.algorithm, &job.request, dialect, pool, stop)
    };
    infer::from_proof(&args.job, job, prove, |proof, pool| {
        folder.write(&proof, pool.program())
    })
}

fn promela(language: Language, job: &Job, path: Option<&Path>) -> Result<(), Failure> {
    let (instance, bounds) = (instance(job)?, job.settings.bounds());
    if let Some(path) = path {
        output::check_writable(path, &job.inputs)?;
    }
    let properties = &job.request.properties;
    let model = if language == Language::PromelaAsync {
        let stop = signals::stop();
        let algorithm = job.with_hints_for_spin(&stop);
        if let Some(reason) = stop.reason() {
            return Err(SolverError::Stopped(reason).into());
        }
        promela::asynchronous(&algorithm, &instance, &bounds, properties)
    } else {
        promela::lockstep(&job.algorithm, &instance, &bounds, properties)
    };
    let model = model.map_err(|refusal| job.refused(refusal))?;
    match path {
        Some(path) => output::write_file(path, model),
        None => output::print(&model),
    }
}

/// TLC wants `NAME.tla` and `NAME.cfg` side by side, so `path` is the first or their folder.
fn pluscal(job: &Job, path: Option<&Path>) -> Result<(), Failure> {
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
            output::create_folder(folder)?;
            folder.join(format!("{}.tla", module.name))
        }
        (None, None) => return output::print(&module.tla),
    };
    let config = tla.with_extension("cfg");
    output::check_writable(&tla, &job.inputs)?;
    output::check_writable(&config, &job.inputs)?;
    output::write_file(&tla, module.tla)?;
    output::write_file(&config, module.config)?;
    output::note(&format!("wrote {} and {}", tla.display(), config.display()));
    Ok(())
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

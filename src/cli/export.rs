//! `heardof infer` and `heardof export`.

use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;

use super::flags::{JobArgs, with_flags};
use super::progress::Meter;
use super::{output, signals};
use crate::api::{Algorithm, Cancel, Error, Language, Options, Output};
use crate::job::{Failure, Status};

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

pub(super) fn infer(args: &JobArgs) -> Result<Status, Failure> {
    args.refuse_values()?;
    produce(args, true, Algorithm::infer)
}

pub(super) fn export(args: &ExportArgs) -> Result<Status, Failure> {
    if matches!(args.to, Language::Smtlib | Language::Yices) {
        args.job.refuse_values()?;
    }
    let proves = !matches!(args.to, Language::Promela | Language::Pluscal);
    produce(&args.job, proves, |algorithm, options| {
        algorithm.export(args.to, args.output.as_deref(), options)
    })
}

/// Without a finished proof, the verdicts that stood in the way go to standard error, so that they
/// never end up in the file meant for the result.
fn produce(
    args: &JobArgs,
    proves: bool,
    work: impl FnOnce(&Algorithm, &Options) -> Result<Output, Error>,
) -> Result<Status, Failure> {
    let (algorithm, mut options) = with_flags(Algorithm::open(&args.target), args.settings())?;
    if proves {
        options = options.cancel_with(&Cancel(signals::stop()));
    }
    let meter = Meter::spinner(algorithm.name(), args.quiet || !proves);
    let produced = work(&algorithm, &options);
    drop(meter);
    if let Err(error) = &produced
        && let Some(report) = error.report()
    {
        output::note(&format!("{}\n{error}", report.styled()));
        return Ok(Failure::from(error.clone()).status);
    }
    let Output {
        text,
        files,
        warnings,
    } = produced?;
    warnings.iter().for_each(|warning| output::note(warning));
    // The user named at most one of them.
    if files.len() > 1 {
        let files = files.iter().map(|path| path.display()).join(" and ");
        output::note(&format!("wrote {files}"));
    }
    output::print(&text).map(|()| Status::Success)
}

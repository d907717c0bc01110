//! `heardof table`.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use itertools::Itertools;

use super::table_progress::Progress;
use super::{output, signals};
use crate::api::{Cancel, Sweep, SweepReport};
use crate::job::{Failure, Status};
use crate::sweep::{Event, Shard};

#[derive(Args, Debug)]
pub(super) struct TableArgs {
    /// A .toml file that says what to sweep
    #[arg(value_hint = ValueHint::FilePath)]
    config: PathBuf,
    /// The folder for the reports and the saved cells
    #[arg(long, value_name = "DIR", default_value = "results", value_hint = ValueHint::DirPath)]
    out: PathBuf,
    /// Run only part I of K, counted from 1, and leave the reports to --merge
    #[arg(long, value_name = "I/K", conflicts_with = "merge")]
    shard: Option<Shard>,
    /// Run nothing: report on the cells saved under --out and under these folders
    #[arg(long, value_name = "DIR", num_args = 0.., value_hint = ValueHint::DirPath)]
    merge: Option<Vec<PathBuf>>,
    /// Run every cell again, saved or not
    #[arg(long, conflicts_with = "merge")]
    fresh: bool,
    /// The solver, where the config names none [default: z3]
    #[arg(long, env = "HEARDOF_SOLVER", value_hint = ValueHint::ExecutablePath)]
    solver: Option<String>,
    /// Show no progress
    #[arg(short, long)]
    quiet: bool,
}

pub(super) fn run(args: &TableArgs) -> Result<Status, Failure> {
    let report = sweep(args)?;
    let SweepReport {
        cells,
        missing,
        errors,
        ..
    } = report;
    output::warn(&report.warnings);
    if args.merge.is_none() && missing > 0 {
        output::note(&format!(
            "stopped with {missing} of {cells} cells left; run the same command to go on"
        ));
    } else if let Some(Shard { part, parts }) = args.shard {
        output::note(&format!(
            "shard {part}/{parts} has its {cells} cells; --merge writes the reports"
        ));
    } else {
        output::print(&report.to_string())?;
        let files = report.files.iter().map(|path| path.display()).join(", ");
        output::note(&format!("wrote {files}"));
        if missing > 0 {
            output::warn(&[format!("{missing} of {cells} cells have not been run")]);
        }
    }
    match (errors, missing) {
        (0, 0) => Ok(Status::Success),
        (0, _) => Ok(Status::Unsettled),
        _ => Err(Failure::fault(format!(
            "{errors} of {cells} cells ended in an error"
        ))),
    }
}

fn sweep(args: &TableArgs) -> Result<SweepReport, Failure> {
    let mut sweep = Sweep::new(&args.config, &args.out).fresh(args.fresh);
    if let Some(solver) = args.solver.as_deref().filter(|solver| !solver.is_empty()) {
        sweep = sweep.solver(solver);
    }
    if let Some(others) = &args.merge {
        return Ok(sweep.merge(others)?);
    }
    if let Some(Shard { part, parts }) = args.shard {
        sweep = sweep.shard(part, parts);
    }
    let sweep = sweep.executable(std::env::current_exe().map_err(Failure::fault)?);
    let sweep = sweep.cancel_with(&Cancel(signals::stop()));
    let mut progress = None;
    Ok(sweep.run_showing(|event| match (event, &mut progress) {
        (Event::Started(cells, series), _) => {
            progress = Some(Progress::start(cells, series, args.quiet))
        }
        (Event::Running(cell), Some(progress)) => progress.running(cell),
        (Event::Ended(cell, series), Some(progress)) => progress.ended(cell, series),
        (_, None) => {}
    })?)
}

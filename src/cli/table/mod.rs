//! `heardof table`: sweeps of real runs, as tables and plots.

mod config;
mod grid;
mod measure;
mod memory;
mod origin;
mod progress;
mod store;
mod task;
mod worker;

use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::{Args, ValueHint};
use indexmap::IndexSet;

use self::config::Plan;
use self::measure::Meter;
use self::origin::Origins;
use self::progress::Progress;
use self::store::Store;
use self::task::Task;
pub(super) use self::worker::run as run_worker;
use super::exit::{Exit, Failure};
use super::{output, signals};
use crate::report::sweep::{self, Cell, FORMAT, Measured, Outcome, Processes, Sweep};

/// A series stops after so many time-outs in a row.
const PATIENCE: usize = 2;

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

#[derive(Clone, Copy, Debug)]
struct Shard {
    part: usize,
    parts: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/');
        match numbers.map(|(part, parts)| (part.trim().parse(), parts.trim().parse())) {
            Some((Ok(part), Ok(parts))) if (1..=parts).contains(&part) => Ok(Self { part, parts }),
            _ => Err("expected I/K with I from 1 to K, such as 2/4"),
        }
    }
}

pub(super) fn run(args: &TableArgs) -> Result<Exit, Failure> {
    let solver = args.solver.as_deref().filter(|solver| !solver.is_empty());
    let plan = Plan::read(&args.config, solver.unwrap_or("z3"))?;
    let store = Store::under(&args.out, &plan.name);
    let cells = match &args.merge {
        Some(others) => merge(&plan, &store, others)?,
        None => sweep(args, &plan.tasks, &store)?,
    };

    let count = |outcome| {
        cells
            .iter()
            .filter(|it| it.result.verdict == outcome)
            .count()
    };
    let (total, missing, errors) = (cells.len(), count(Outcome::Missing), count(Outcome::Error));
    if args.merge.is_none() && missing > 0 {
        output::note(&format!(
            "stopped with {missing} of {total} cells left; run the same command to go on"
        ));
    } else if let Some(Shard { part, parts }) = args.shard {
        output::note(&format!(
            "shard {part}/{parts} has its {total} cells; --merge writes the reports"
        ));
    } else {
        report(&plan, cells, &args.out)?;
        if missing > 0 {
            output::note(&format!(
                "warning: {missing} of {total} cells have not been run"
            ));
        }
    }
    Ok(match (errors, missing) {
        (0, 0) => Exit::Success,
        (0, _) => Exit::Unsettled,
        _ => {
            output::note(&format!(
                "error: {errors} of {total} cells ended in an error"
            ));
            Exit::Fault
        }
    })
}

/// The cells of this shard. Those that an interruption left undone are `Missing`.
fn sweep(args: &TableArgs, all: &[Task], store: &Store) -> Result<Vec<Cell>, Failure> {
    let Shard { part, parts } = args.shard.unwrap_or(Shard { part: 1, parts: 1 });
    // A series stays in one shard, which can then stop it after its time-outs.
    let mut names = IndexSet::new();
    let numbered = all
        .iter()
        .map(|task| (names.insert_full(task.place.series()).0, task));
    let (series, tasks): (Vec<usize>, Vec<&Task>) = numbered
        .filter(|(series, _)| series % parts == part - 1)
        .unzip();

    let stop = signals::stop();
    let mut origins = Origins::new();
    let mut cells = Vec::new();
    for task in &tasks {
        let origin = origins.of(&task.place.solver, &stop)?;
        let saved = if args.fresh { None } else { store.load(task)? };
        let valid = saved.filter(|cell| {
            cell.origin == origin
                && !matches!(cell.result.verdict, Outcome::Error | Outcome::Skipped)
        });
        cells.push(valid.unwrap_or_else(|| task.cell(Measured::default(), origin)));
    }
    store.create()?;

    let meter = Meter::new()?;
    let mut progress = Progress::start(&cells, &series, args.quiet);
    let mut timeouts = vec![0; names.len()];
    // Small n first: they are quick, and tell how long the rest will take.
    let mut order: Vec<usize> = (0..tasks.len()).collect();
    order.sort_by_key(|&index| tasks[index].place.n);
    for index in order {
        let (task, cell) = (tasks[index], &mut cells[index]);
        let timeouts = &mut timeouts[series[index]];
        if cell.result.verdict == Outcome::Missing {
            if *timeouts >= PATIENCE && task.place.n != Processes::ALL {
                cell.result.verdict = Outcome::Skipped;
            } else {
                progress.running(cell);
                let Some(result) = meter.measure(task, &stop)? else {
                    break;
                };
                cell.result = result;
            }
            cell.result.timeout = task.timeout;
            store.save(cell)?;
            progress.ended(cell, series[index]);
        }
        match cell.result.verdict {
            Outcome::Timeout => *timeouts += 1,
            Outcome::Refused | Outcome::Skipped => {}
            _ => *timeouts = 0,
        }
    }
    Ok(cells)
}

/// Shards may have run on other machines, so only the task must match.
fn merge(plan: &Plan, store: &Store, others: &[PathBuf]) -> Result<Vec<Cell>, Failure> {
    if let Some(absent) = others.iter().find(|folder| !folder.is_dir()) {
        let message = format!("cannot merge {}: there is no such folder", absent.display());
        return Err(Failure::usage(message));
    }
    let others: Vec<Store> = others
        .iter()
        .map(|it| Store::under(it, &plan.name))
        .collect();
    let mut cells = Vec::new();
    for task in &plan.tasks {
        let mut saved = Vec::new();
        for store in others.iter().chain([store]) {
            saved.extend(store.load(task)?);
        }
        let best = saved
            .into_iter()
            .min_by_key(|cell| cell.result.verdict == Outcome::Error);
        cells.push(best.unwrap_or_else(|| task.cell(Measured::default(), Default::default())));
    }
    if cells
        .iter()
        .all(|cell| cell.result.verdict == Outcome::Missing)
    {
        return Err(Failure::usage(
            "there is no saved cell of this sweep to merge: name the folders that the shards had \
             as --out, and keep the config and its algorithms as the shards saw them",
        ));
    }
    store.create()?;
    Ok(cells)
}

fn report(plan: &Plan, cells: Vec<Cell>, folder: &Path) -> Result<(), Failure> {
    let sweep = Sweep {
        format: FORMAT,
        title: plan.title.clone(),
        cells,
    };
    let files = sweep::files(&sweep).map_err(Failure::fault)?;
    let mut written = Vec::new();
    for (ending, text) in files {
        let path = folder.join(format!("{}.{ending}", plan.name));
        output::write_file(&path, text)?;
        written.push(path.display().to_string());
    }
    output::print(&sweep::summary(&sweep))?;
    output::note(&format!("wrote {}", written.join(", ")));
    Ok(())
}

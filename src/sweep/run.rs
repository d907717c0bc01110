//! Running the cells of a sweep that are not saved, and merging those that are.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use indexmap::IndexSet;

use super::config::Plan;
use super::measure::Meter;
use super::origin::Origins;
use super::store::Store;
use super::task::Task;
use crate::driver::Size;
use crate::job::Failure;
use crate::report::sweep::{Cell, Measured, Outcome};
use crate::smt::Stop;

/// A series stops after so many time-outs in a row.
pub(crate) const PATIENCE: usize = 2;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    pub part: usize,
    pub parts: usize,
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

/// What happens during a sweep, for a progress display. The numbers are those of the series.
pub(crate) enum Event<'a> {
    Started(&'a [Cell], &'a [usize]),
    Running(&'a Cell),
    Ended(&'a Cell, usize),
}

pub(crate) struct Runner<'a> {
    pub plan: &'a Plan,
    pub out: &'a Path,
    pub warn: &'a mut dyn FnMut(String),
}

impl Runner<'_> {
    /// The cells of this shard. Those that an interruption left undone are `Missing`.
    pub fn run(
        self,
        shard: Option<Shard>,
        fresh: bool,
        executable: &Path,
        stop: &Stop,
        show: &mut dyn FnMut(Event),
    ) -> Result<Vec<Cell>, Failure> {
        let (all, store) = (&self.plan.tasks, Store::under(self.out, &self.plan.name));
        let Shard { part, parts } = shard.unwrap_or(Shard { part: 1, parts: 1 });
        // A series stays in one shard, which can then stop it after its time-outs.
        let mut names = IndexSet::new();
        let numbered = all
            .iter()
            .map(|task| (names.insert_full(task.place.series()).0, task));
        let (series, tasks): (Vec<usize>, Vec<&Task>) = numbered
            .filter(|(series, _)| series % parts == part - 1)
            .unzip();

        let mut origins = Origins::new(executable);
        let mut cells = Vec::new();
        for task in &tasks {
            let origin = origins.of(&task.place.solver, stop)?;
            let saved = if fresh {
                None
            } else {
                store.load(task, self.warn)?
            };
            let valid = saved.filter(|cell| {
                cell.origin == origin
                    && !matches!(cell.result.verdict, Outcome::Error | Outcome::Skipped)
            });
            cells.push(valid.unwrap_or_else(|| task.cell(Measured::default(), origin)));
        }
        store.create()?;

        let meter = Meter::new(executable)?;
        show(Event::Started(&cells, &series));
        let mut timeouts = vec![0; names.len()];
        // Small n first: they are quick, and tell how long the rest will take.
        let mut order: Vec<usize> = (0..tasks.len()).collect();
        order.sort_by_key(|&index| tasks[index].place.n);
        for index in order {
            let (task, cell) = (tasks[index], &mut cells[index]);
            let timeouts = &mut timeouts[series[index]];
            if cell.result.verdict == Outcome::Missing {
                if *timeouts >= PATIENCE && task.place.n != Size::All {
                    cell.result.verdict = Outcome::Skipped;
                } else {
                    show(Event::Running(cell));
                    tracing::info!("measuring {}", cell.place);
                    let Some(result) = meter.measure(task, stop)? else {
                        break;
                    };
                    cell.result = result;
                }
                cell.result.timeout = task.timeout;
                cell.result.seed = task.seed.unwrap_or_default();
                store.save(cell)?;
                show(Event::Ended(cell, series[index]));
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
    pub fn merge(self, others: &[PathBuf]) -> Result<Vec<Cell>, Failure> {
        let (plan, store) = (self.plan, &Store::under(self.out, &self.plan.name));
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
                saved.extend(store.load(task, self.warn)?);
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
}

//! Runs a cell, each repeat in a new process, so that nothing carries over from another run.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use super::memory;
use super::task::Task;
use crate::job::Failure;
use crate::report::sweep::{Measured, Outcome};
use crate::report::verdicts::Verdict;
use crate::smt::{SolverError, Stop, run_guarded};

/// How long after its time-out a run is killed if it has not ended by itself.
const GRACE: Duration = Duration::from_secs(5);

pub(super) struct Meter {
    executable: PathBuf,
    task_file: NamedTempFile,
}

impl Meter {
    pub fn new(executable: &Path) -> Result<Self, Failure> {
        Ok(Self {
            executable: executable.to_owned(),
            task_file: NamedTempFile::new().map_err(cannot_start)?,
        })
    }

    /// `None` if `stop` fired first.
    pub fn measure(&self, task: &Task, stop: &Stop) -> Result<Option<Measured>, Failure> {
        std::fs::write(&self.task_file, task.to_json()).map_err(cannot_start)?;
        let mut runs = Vec::new();
        while runs.len() < task.repeats {
            let run = self.run_once(task, stop);
            if stop.reason().is_some() {
                return Ok(None);
            }
            let verdict = run.verdict;
            if matches!(verdict, Outcome::Refused | Outcome::Error) {
                return Ok(Some(run));
            }
            runs.push(run);
            if verdict == Outcome::Timeout && runs.len() == 1 {
                break;
            }
        }
        Ok(Some(median(runs)))
    }

    fn run_once(&self, task: &Task, stop: &Stop) -> Measured {
        let limit = Duration::from_secs_f64(task.timeout) + GRACE;
        let stop = stop.child_until(Instant::now() + limit);
        let args = [OsStr::new("measure"), self.task_file.path().as_os_str()];
        let (output, sampled) =
            memory::peak_during(|| run_guarded(&self.executable, args, Path::new("."), &stop));
        let mut run = match output {
            Ok(output) => {
                let parsed = serde_json::from_slice(&output.stdout).ok();
                parsed
                    .filter(|_| output.status.success())
                    .unwrap_or_else(|| {
                        let said = String::from_utf8_lossy(&output.stderr);
                        let reason = format!("the run ended with {} {said}", output.status);
                        Measured::because(Outcome::Error, reason.trim())
                    })
            }
            Err(SolverError::Stopped(_)) => Measured {
                seconds: Some(limit.as_secs_f64()),
                ..Measured::because(Outcome::Timeout, "killed after the time-out")
            },
            Err(SolverError::Broken(reason)) => Measured::because(Outcome::Error, &reason),
        };
        // Samples can miss the peak of a short run, so count at least us and the largest solver.
        let least = run
            .own_memory_mb
            .zip(run.solver_memory_mb)
            .map(|(a, b)| a + b);
        let peak = least.into_iter().chain(sampled).reduce(f64::max);
        run.peak_memory_mb = peak.map(|megabytes| (megabytes * 10.0).round() / 10.0);
        run
    }
}

fn cannot_start(error: std::io::Error) -> Failure {
    Failure::fault(format!("cannot start the runs of the sweep: {error}"))
}

/// The run of median time, the slower of two, with the greatest memory of any.
fn median(mut runs: Vec<Measured>) -> Measured {
    let repeats = runs.iter().filter_map(|run| run.seconds).collect();
    let some_run_is = |verdict| runs.iter().any(|run| run.verdict == verdict);
    if some_run_is(Outcome::Judged(Verdict::Proved))
        && some_run_is(Outcome::Judged(Verdict::Violated))
    {
        return Measured::because(Outcome::Error, "one repeat was proved and another violated");
    }
    let most = |of: fn(&Measured) -> Option<f64>| runs.iter().filter_map(of).reduce(f64::max);
    let peak_memory_mb = most(|run| run.peak_memory_mb);
    let own_memory_mb = most(|run| run.own_memory_mb);
    let solver_memory_mb = most(|run| run.solver_memory_mb);
    runs.sort_by(|a, b| {
        a.seconds
            .unwrap_or(0.0)
            .total_cmp(&b.seconds.unwrap_or(0.0))
    });
    Measured {
        repeats,
        peak_memory_mb,
        own_memory_mb,
        solver_memory_mb,
        ..runs.swap_remove(runs.len() / 2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(verdict: Outcome, seconds: f64, megabytes: f64) -> Measured {
        Measured {
            verdict,
            seconds: Some(seconds),
            peak_memory_mb: Some(megabytes),
            ..Measured::default()
        }
    }

    #[test]
    fn a_cell_has_the_median_time_and_the_greatest_memory() {
        let cell = median(vec![
            run(Outcome::Judged(Verdict::Proved), 2.0, 10.0),
            run(Outcome::Timeout, 9.0, 30.0),
            run(Outcome::Judged(Verdict::Proved), 1.0, 20.0),
        ]);
        assert_eq!(
            (cell.verdict, cell.seconds),
            (Outcome::Judged(Verdict::Proved), Some(2.0))
        );
        assert_eq!(cell.repeats, [2.0, 9.0, 1.0]);
        assert_eq!(cell.peak_memory_mb, Some(30.0));
    }

    #[test]
    fn repeats_that_contradict_each_other_are_an_error() {
        let runs = [
            Outcome::Judged(Verdict::Proved),
            Outcome::Judged(Verdict::Violated),
        ]
        .map(|verdict| run(verdict, 1.0, 1.0));
        assert_eq!(median(runs.into()).verdict, Outcome::Error);
    }
}

//! The process that makes one run of one cell.

use std::path::Path;
use std::time::{Duration, Instant};

use nix::sys::resource::{Usage, UsageWho, getrusage};
use nix::sys::time::TimeValLike;

use super::task::{DEFAULT_PROPERTIES, SPIN, Task};
use crate::driver::{self, Doubt, Finding};
use crate::job::Job;
use crate::job::settings::{Assignment, Seconds, Settings, Sizes};
use crate::job::{Failure, Status};
use crate::lang;
use crate::lang::Source;
use crate::report::sweep::{Measured, Outcome};
use crate::report::verdicts::Verdict;
use crate::smt::{Stop, await_exits};

/// The measurement as JSON, for the process that started this one.
pub(crate) fn measure_task(task_file: &Path) -> Result<String, Failure> {
    let json = std::fs::read(task_file).map_err(Failure::usage)?;
    let task = Task::from_json(&json).map_err(Failure::usage)?;
    let measured = measure(&task).unwrap_or_else(|failure| {
        let verdict = match failure.status {
            Status::BadInput => Outcome::Refused,
            _ => Outcome::Error,
        };
        Measured::because(verdict, failure.to_string().lines().next().unwrap_or(""))
    });
    serde_json::to_string(&measured).map_err(Failure::fault)
}

fn measure(task: &Task) -> Result<Measured, Failure> {
    let start = Instant::now();
    let algorithm = lang::load(Source::new(&task.place.algorithm, &*task.text))?;
    let job = Job::new(algorithm, settings(task)?)?;
    let (verification, _) = job.verify(&Stop::new(), &|_| {})?;
    let elapsed = start.elapsed();
    await_exits();

    let findings = &verification.findings;
    let worst = findings
        .iter()
        .map(outcome)
        .max_by_key(|(verdict, _)| verdict.rank());
    let (verdict, reason) = worst.ok_or_else(|| Failure::usage("nothing was checked"))?;
    let own = getrusage(UsageWho::RUSAGE_SELF).ok();
    let solvers = getrusage(UsageWho::RUSAGE_CHILDREN).ok();
    let size = findings
        .iter()
        .map(|finding| finding.formula_size as u64)
        .max();
    Ok(Measured {
        verdict,
        reason,
        seconds: Some(elapsed.as_micros() as f64 / 1e6),
        own_memory_mb: own.map(megabytes),
        solver_memory_mb: solvers.map(megabytes),
        own_cpu_seconds: own.map(cpu_seconds),
        solver_cpu_seconds: solvers.map(cpu_seconds),
        formula_size: size.filter(|&terms| terms > 0),
        ..Measured::default()
    })
}

fn settings(task: &Task) -> Result<Settings, Failure> {
    let place = &task.place;
    let params = place.params.iter().map(|(name, &value)| Assignment {
        name: name.clone(),
        value: value.into(),
    });
    let property = Some(place.property.clone()).filter(|name| name != DEFAULT_PROPERTIES);
    Ok(Settings {
        sizes: Some(Sizes(vec![place.n])),
        params: params.collect(),
        properties: property.into_iter().collect(),
        engine: Some(place.engine.parse().map_err(Failure::usage)?),
        solver: Some(place.solver.clone()).filter(|solver| solver != SPIN),
        timeout: Some(Seconds(Duration::from_secs_f64(task.timeout))),
        phases: task.phases,
        values: task.values,
        seed: task.seed,
        hints: Some(place.hints),
    })
}

fn outcome(finding: &Finding) -> (Outcome, Option<String>) {
    let outcome = match &finding.verdict {
        driver::Verdict::Unknown(Doubt::TimedOut, _) => Outcome::Timeout,
        driver::Verdict::Unknown(Doubt::Fault, _) => Outcome::Error,
        found => Outcome::Judged(Verdict::of(found)),
    };
    (outcome, finding.verdict.reason().map(str::to_owned))
}

fn cpu_seconds(usage: Usage) -> f64 {
    (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6
}

fn megabytes(usage: Usage) -> f64 {
    let units_per_megabyte = if cfg!(target_os = "macos") {
        1 << 20
    } else {
        1 << 10
    };
    (usage.max_rss() * 10 / units_per_megabyte) as f64 / 10.0
}

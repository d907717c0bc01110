//! What all the work on one request shares: the clock, and the way to the driver.

use std::time::{Duration, Instant};

use crate::driver::{self, Doubt, Remark, Request, Size, Verdict};
use crate::kernel::Claim;
use crate::lang::{Algorithm, Expr, Hints, Property};
use crate::smt::{Pool, Solver, Stop};
use crate::tactics::Halt;

#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub algorithm: &'a Algorithm,
    pub request: &'a Request,
    pub pool: &'a Pool,
    /// Fires at the deadline.
    pub stop: &'a Stop,
    pub deadline: Instant,
    pub progress: &'a (dyn Fn(&str) + Sync),
}

/// A broken solver or an internal error.
pub(super) struct Fault(pub String);

/// That a property holds wherever `region` does, at these n.
pub(super) struct Statement<'s> {
    pub property: Property,
    pub region: Expr,
    pub sizes: &'s [Size],
    /// A head start for the prover, which checks them like any others.
    pub hints: &'s Hints,
}

/// `None` if the work only ran out of time or room.
pub(super) fn unless_halted<T>(result: Result<T, Halt>) -> Result<Option<T>, Fault> {
    match result {
        Ok(result) => Ok(Some(result)),
        Err(Halt::Broken(message)) => Err(Fault(message)),
        Err(_) => Ok(None),
    }
}

impl<'a> Task<'a> {
    /// For n and each parameter, whether the condition may speak of it.
    pub fn free_axes(&self) -> Vec<bool> {
        let params = self.request.params.iter().map(Option::is_none);
        [true].into_iter().chain(params).collect()
    }

    pub fn is_over(&self) -> bool {
        self.stop.reason().is_some()
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// One of so many parts of the time-out.
    pub fn share(&self, parts: u32) -> Duration {
        self.request.timeout / parts
    }

    pub fn stop_after(&self, duration: Duration) -> Stop {
        self.stop.child_until(Instant::now() + duration)
    }

    pub fn solver(&self) -> Solver<'a> {
        Solver {
            pool: self.pool,
            stop: self.stop,
            seed: self.request.seed,
        }
    }

    pub fn announce(&self, property: Property, work: &str) {
        let name = self.algorithm.property_name(property);
        (self.progress)(&format!("{name}: {work}"));
    }

    /// The verdict that stands for all the sizes, with the driver's warnings.
    pub fn verify(
        &self,
        statement: Statement,
        time: Duration,
    ) -> Result<(Verdict, Vec<Remark>), Fault> {
        let mut algorithm = self.algorithm.clone();
        algorithm.param_conditions.push(statement.region);
        algorithm.hints = statement.hints.clone();
        let request = Request {
            sizes: statement.sizes.to_vec(),
            properties: vec![statement.property],
            timeout: time,
            use_hints: true,
            ..self.request.clone()
        };
        let stop = self.stop_after(time);
        let unknown = |reason| Verdict::Unknown(Doubt::Inconclusive, Remark::new(reason));
        let verification = match driver::verify(&algorithm, &request, self.pool, &stop, &|_| {}) {
            Ok(verification) => verification,
            Err(refusal) => return Ok((unknown(refusal.message), Vec::new())),
        };
        let verdicts = verification.findings.into_iter().map(|it| {
            let (claim, n) = (Claim::Property(statement.property), it.size.fixed());
            match it.verdict {
                Verdict::Proved(theorem)
                    if !theorem.covers(claim, &algorithm, &request.params, n) =>
                {
                    let remark = Remark::new("internal error: a theorem is about something else");
                    Verdict::Unknown(Doubt::Fault, remark)
                }
                verdict => verdict,
            }
        });
        // A size at which the region is empty takes nothing from a proof at the others.
        let telling = verdicts.max_by_key(|verdict| match verdict {
            Verdict::Vacuous(_) => 0,
            Verdict::Proved(_) => 1,
            Verdict::Unknown(Doubt::Fault, _) => 4,
            Verdict::Unknown(..) | Verdict::Bounded(_) => 2,
            Verdict::Violated(_) => 3,
        });
        match telling.unwrap_or_else(|| unknown("no n is left to prove it for".into())) {
            Verdict::Unknown(Doubt::Fault, remark) => Err(Fault(remark.message)),
            verdict => Ok((verdict, verification.warnings)),
        }
    }
}

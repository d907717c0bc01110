//! The SPIN engine.

mod check;
mod pan;
mod trail;

use itertools::Itertools;

use crate::driver::{Progress, Refusal, Request, Size, Verification, admitted_sizes};
use crate::export::Bounds;
use crate::export::promela::{Audience, Subject};
use crate::lang::Algorithm;
use crate::semantics::Instance;
use crate::smt::Stop;

/// Whether the asynchronous model's induction lacks hints that the caller could infer.
pub(crate) fn wants_hints(algorithm: &Algorithm) -> bool {
    algorithm.waits() && algorithm.decides() && algorithm.hints.locked.is_none()
}

/// Checks each requested n, and returns the results so far if `stop` fires.
pub(crate) fn verify(
    algorithm: &Algorithm,
    request: &Request,
    bounds: Bounds,
    stop: &Stop,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Verification, Refusal> {
    let (sizes, skipped) = admitted_sizes(algorithm, request)?;
    let instances = instances(algorithm, request, &sizes)?;
    let mut verification = Verification {
        skipped,
        ..Verification::default()
    };
    let subjects = instances.iter().map(|instance| Subject {
        algorithm,
        instance,
        bounds: &bounds,
        properties: &request.properties,
        audience: Audience::Engine,
    });
    // A refusal comes before any search, whose result it would throw away.
    for subject in subjects.clone() {
        subject.lockstep()?;
    }
    for subject in subjects.take_while(|_| stop.reason().is_none()) {
        check::check(subject, request.timeout, stop, progress, &mut verification)?;
    }
    Ok(verification)
}

fn instances(
    algorithm: &Algorithm,
    request: &Request,
    sizes: &[Size],
) -> Result<Vec<Instance>, Refusal> {
    let refusal = |message: String| Refusal {
        message,
        span: None,
    };
    let params = algorithm.params.iter().zip(&request.params);
    let unset = params.filter(|(_, value)| value.is_none());
    let flags = unset
        .map(|(name, _)| format!("--set {name}=VALUE"))
        .join(" ");
    let instance = |size: &Size| match *size {
        Size::All => Err(refusal(
            "SPIN needs a number of processes: give one with `-n`, as in `-n 3`".into(),
        )),
        _ if !flags.is_empty() => Err(refusal(format!(
            "SPIN needs a value for every parameter: add `{flags}`"
        ))),
        Size::Fixed(n) => Ok(Instance {
            n: n.try_into().unwrap_or(usize::MAX),
            params: request.params.iter().flatten().cloned().collect(),
        }),
    };
    sizes.iter().map(instance).collect()
}

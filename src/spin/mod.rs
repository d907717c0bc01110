//! The SPIN engine.

mod check;
mod pan;
mod trail;

use std::time::Instant;

use crate::export::Bounds;
use crate::export::promela::{Audience, Subject};
use crate::interpret::{Instance, admits};
use crate::model::{Algorithm, Int};
use crate::prove::{Progress, Refusal, Request, Size, Verification};
use crate::solver::Stop;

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
    let mut verification = Verification::default();
    let instances = instances(algorithm, request, &mut verification.skipped)?;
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
        let deadline = Instant::now().checked_add(request.timeout);
        let stop = deadline.map_or_else(|| stop.child(), |deadline| stop.child_until(deadline));
        check::check(subject, &stop, progress, &mut verification)?;
    }
    Ok(verification)
}

fn instances(
    algorithm: &Algorithm,
    request: &Request,
    skipped: &mut Vec<u64>,
) -> Result<Vec<Instance>, Refusal> {
    let refusal = |message: String, span| Refusal { message, span };
    let params = algorithm.params.iter().zip(&request.params);
    let params = params.map(|(name, value)| {
        let advice = format!("SPIN needs every parameter set; give `--set {name}=VALUE`");
        value.clone().ok_or_else(|| refusal(advice, None))
    });
    let params: Vec<Int> = params.collect::<Result<_, _>>()?;
    let (mut instances, mut broken) = (Vec::new(), None);
    for size in &request.sizes {
        let Size::Fixed(n) = *size else {
            let advice = "SPIN checks a fixed number of processes; give one, such as `-n 3`";
            return Err(refusal(advice.into(), None));
        };
        let instance = Instance {
            n: n.try_into().unwrap_or(usize::MAX),
            params: params.clone(),
        };
        match admits(algorithm, &instance) {
            Ok(()) => instances.push(instance),
            Err(span) => {
                skipped.push(n);
                broken = Some(span);
            }
        }
    }
    if instances.is_empty() {
        let message = "the parameters break this condition at every requested n";
        return Err(refusal(message.into(), broken));
    }
    Ok(instances)
}

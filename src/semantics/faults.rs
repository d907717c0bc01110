//! Who may be faulty, and whether the faulty keep to what the file allows them.

use itertools::Itertools;

use super::conform::{Departure, quoted};
use super::evaluate::{Evaluator, Locals};
use super::world::World;
use super::{Fault, Faulty, Instance, Process, Turn};
use crate::lang::{Algorithm, Expr, Int};

impl Fault {
    fn bound(self, algorithm: &Algorithm) -> Option<&Expr> {
        match self {
            Self::Crash => algorithm.faults.crash.as_ref(),
            Self::Byzantine => algorithm.faults.byzantine.as_ref(),
        }
    }

    /// How many processes may be faulty in this way: from 0 to n.
    pub fn most(self, algorithm: &Algorithm, instance: &Instance) -> usize {
        let (first_phase, work) = (Int::ONE, Default::default());
        let world = World::new(algorithm, instance, &first_phase, &work);
        let value = |bound| Evaluator::new(world, &mut Locals::new()).int(bound).ok();
        let bound = self.bound(algorithm).and_then(value).unwrap_or_default();
        usize::try_from(bound.clamp(Int::ZERO, instance.n.into())).unwrap_or_default()
    }
}

pub(super) fn check_faulty(
    algorithm: &Algorithm,
    instance: &Instance,
    faulty: &Faulty,
) -> Result<(), Departure> {
    if let Some(&process) = faulty.keys().find(|&&process| process >= instance.n) {
        return Err(Departure::new("it is faulty, but there is no such process").at(process));
    }
    for (fault, what) in [
        (Fault::Crash, "may crash"),
        (Fault::Byzantine, "are Byzantine"),
    ] {
        let those = faulty.iter().filter(|(_, it)| **it == fault);
        let those = those
            .map(|(process, _)| format!("p{}", process + 1))
            .collect_vec();
        let most = fault.most(algorithm, instance);
        if those.len() <= most {
            continue;
        }
        let start = format!("the processes that {what} are {}", those.join(", "));
        return Err(match fault.bound(algorithm) {
            None => Departure::new(format!("{start}, but the file declares no such faults")),
            Some(bound) => {
                let text = quoted(algorithm, bound.span);
                Departure::new(format!("{start}, but the bound {text} allows {most}"))
                    .against(bound.span)
            }
        });
    }
    Ok(())
}

/// The crashes, lies and certificates in the turn of `me`. `world` is the start of the round, and
/// nothing is `delivered` if a `send` is undefined.
pub(super) fn check_faults(
    world: World,
    turns: &[Turn],
    me: Process,
    delivered: bool,
) -> Result<(), String> {
    let (turn, own) = (&turns[me], &world.processes[me]);
    if turn.crashes && own.fault != Some(Fault::Crash) {
        return Err("it crashes, but it is not among the processes that may".into());
    }
    if turn.crashes && own.crashed {
        return Err("it crashes, but it has crashed already".into());
    }
    if let Some(sender) =
        (turn.missed.iter()).find(|&&it| !turns.get(it).is_some_and(|it| it.crashes))
    {
        let sender = sender.saturating_add(1);
        return Err(format!(
            "it misses the last message of p{sender}, which does not crash in this round"
        ));
    }
    for &sender in &turn.heard {
        let name = sender + 1;
        let (is_byzantine, lies) = (
            world.processes[sender].is_byzantine(),
            turn.lies.contains_key(&sender),
        );
        if lies && !is_byzantine {
            return Err(format!("p{name} lies to it, but is not Byzantine"));
        }
        let arrives = lies || turn.corrupted.contains_key(&sender);
        if is_byzantine && !arrives && delivered && own.runs(turn) {
            return Err(format!(
                "it hears p{name}, which is Byzantine, but nothing says what arrives"
            ));
        }
    }
    for (sender, fields) in turn.lies.iter().chain(&turn.corrupted) {
        if let Some(certificate) = world.forgery(fields) {
            return Err(format!(
                "the message from p{} forges a `{}` of phase {}: too few processes sent that content",
                sender + 1,
                world.algorithm.certificates[certificate.kind].name,
                certificate.phase
            ));
        }
    }
    Ok(())
}

//! A value may be settled a phase or more before anybody decides it. The first decision then
//! needs an invariant: where a process is in a certain mode, the value that it holds is locked.

use itertools::{Itertools, iproduct};

use super::atom::{Atom, Names, Operand, Sample, Who, type_of};
use super::lock::Demand;
use super::observations::{Observations, Seen};
use super::vocabulary;
use crate::lang::{Base, Int, Slot};
use crate::semantics::Value;

/// Each costs a search for a lock, and makes every later query harder.
const MAX_PROMISES: usize = 4;

/// Where `sign` has this `truth` of a process, only the value in its `slot` can be decided.
pub(super) struct Promise {
    sign: Atom,
    truth: bool,
    slot: Slot,
}

struct Merit {
    /// The first decisions that followed it.
    foretold: usize,
    made: usize,
}

impl Promise {
    /// One for each process that makes the promise.
    pub fn values(&self, sample: &Sample) -> impl Iterator<Item = Int> {
        let held = Operand::Slot(Who::P, self.slot);
        (0..sample.census.weights.len())
            .map(|process| [process; 2])
            .filter(|bound| self.sign.holds(sample, *bound) == self.truth)
            .filter_map(move |bound| match held.value(sample, bound).into_owned() {
                Value::Int(value) => Some(value),
                _ => None,
            })
    }

    /// `None` if it is broken, or foretells nothing.
    fn merit(&self, phases: &[Seen]) -> Option<Merit> {
        let (mut foretold, mut made) = (0, 0);
        for phase in phases {
            let promised = self.values(&phase.before).collect_vec();
            if promised.is_empty() {
                continue;
            }
            made += promised.len();
            let later = self.values(&phase.after).chain(phase.decided.clone());
            if !later.chain(promised).all_equal() {
                return None;
            }
            let processes = &phase.before.census.state.processes;
            let is_undecided = processes.iter().all(|own| own.decision.is_none());
            foretold += usize::from(is_undecided && !phase.decided.is_empty());
        }
        (foretold > 0).then_some(Merit { foretold, made })
    }

    fn invariant<'a>(
        &self,
        names: &Names<'a>,
        observations: &mut Observations<'a>,
    ) -> Option<String> {
        let learner = observations.learner_of_promise(self);
        let lock = learner.guess(&[Demand::FirstDecision, Demand::Stability])?;
        // The lock binds the usual names of processes, so the holder takes the value's.
        let holder = Names {
            p: names.value.clone(),
            ..names.clone()
        };
        let held = holder.operand(&Operand::Slot(Who::P, self.slot));
        let mut unless = vec![holder.literal(&self.sign, !self.truth)];
        if type_of(names.algorithm, self.slot).optional {
            unless.push(format!("{held} = none"));
        }
        Some(format!(
            "forall {} in procs: {} or ({})",
            holder.p,
            unless.iter().unique().join(" or "),
            learner.text(&lock, &held)
        ))
    }
}

/// The invariants of the promises that foretell the most first decisions.
pub(super) fn invariants<'a>(
    names: &Names<'a>,
    observations: &mut Observations<'a>,
    samples: &[Sample],
) -> Vec<String> {
    let (algorithm, phases) = (names.algorithm, observations.phases());
    let mut signs = vocabulary::simple(algorithm, Who::P, samples);
    signs.retain(|atom| matches!(atom, Atom::Equal(Operand::Slot(_, Slot::Var(_)), _)));
    let mut chosen = Vec::new();
    for slot in vocabulary::variables_of(algorithm, Base::Value) {
        let mut best = iproduct!(signs.iter().cloned(), [true, false])
            .map(|(sign, truth)| Promise { sign, truth, slot })
            .filter_map(|promise| Some((promise.merit(&phases)?, promise)))
            .max_set_by_key(|(merit, _)| merit.foretold);
        best.sort_by_key(|(merit, _)| merit.made);
        // The narrowest is the likeliest to be true, and the widest to be enough.
        let widest = best.pop();
        let ends = best.into_iter().take(1).chain(widest);
        chosen.extend(ends.dedup_by(|(left, _), (right, _)| left.made == right.made));
    }
    chosen
        .into_iter()
        .k_largest_by_key(MAX_PROMISES, |(merit, _)| merit.foretold)
        .filter_map(|(_, promise)| promise.invariant(names, observations))
        .collect()
}

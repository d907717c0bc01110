//! Asks a solver for a violating run anywhere in a region of n and the parameters.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::task::{Fault, Task, unless_halted};
use crate::budget::thresholds::SHARE_OF_QUERY;
use crate::lang::{Expr, Property};
use crate::logic::{Sizes, Universe};
use crate::search::Unrolling;
use crate::semantics::{Run, execute};
use crate::smt::Answer;
use crate::tactics::{Halt, Probe};

/// It keeps the runs of each universe and length in a solver, so that only the region changes from
/// one question to the next.
pub(super) struct Finder<'a> {
    task: Task<'a>,
    property: Property,
    unrolling: Unrolling<'a>,
    probes: BTreeMap<(Sizes, usize, usize), Probe>,
}

pub(super) enum Sighting {
    /// The interpreter has replayed the run.
    Run(Run),
    Nothing,
    GaveUp,
}

/// The property that a run breaks: this one, or else `defined`, on which every proof rests.
pub(super) fn broken_by(task: Task, run: &Run, property: Property) -> Option<Property> {
    let execution = execute(task.algorithm, run).ok()?;
    let mut candidates = [property, Property::Defined].into_iter();
    candidates.find(|it| execution.violation(task.algorithm, *it).is_some())
}

impl<'a> Finder<'a> {
    pub fn new(task: Task<'a>, property: Property) -> Self {
        Self {
            task,
            property,
            unrolling: Unrolling::new(task.algorithm, &task.request.params),
            probes: BTreeMap::new(),
        }
    }

    /// A run of exactly so many phases.
    pub fn find(
        &mut self,
        universe: Universe,
        phases: usize,
        region: &Expr,
    ) -> Result<Sighting, Fault> {
        match unless_halted(self.solve(universe, phases, region))? {
            Some(Sighting::Run(run)) if broken_by(self.task, &run, self.property).is_none() => {
                Err(Fault(
                    "internal error: the interpreter does not confirm a run that the search found"
                        .into(),
                ))
            }
            sighting => Ok(sighting.unwrap_or(Sighting::GaveUp)),
        }
    }

    fn solve(
        &mut self,
        universe: Universe,
        phases: usize,
        region: &Expr,
    ) -> Result<Sighting, Halt> {
        let (unrolling, task) = (&mut self.unrolling, self.task);
        let probe = match (self.probes).entry((universe.sizes, universe.processes, phases)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let universe = unrolling.adapt(universe);
                let mut facts = unrolling.run_of(phases, universe);
                let ways =
                    [self.property, Property::Defined].map(|it| unrolling.breaks(it, phases));
                facts.push(unrolling.encoder.terms.or(ways));
                let mut probe = Probe::new(task.solver(), universe)?;
                probe.assume(&unrolling.encoder.terms, &facts)?;
                unrolling.observe(&mut probe, phases)?;
                place.insert(probe)
            }
        };
        let encoder = &mut unrolling.encoder;
        let first = encoder.terms.int(1);
        let start = encoder.stateless(first);
        let within = encoder.holds(region, start.moment());
        let within = probe.literal(&encoder.terms, within)?;
        let effort = task.share(SHARE_OF_QUERY).as_millis();
        let effort = u32::try_from(effort).unwrap_or(u32::MAX - 1);
        Ok(match probe.check(&[within], Some(effort))? {
            Answer::Sat => Sighting::Run(unrolling.decode(probe, phases)?),
            Answer::Unsat => Sighting::Nothing,
            Answer::Unknown => Sighting::GaveUp,
        })
    }
}

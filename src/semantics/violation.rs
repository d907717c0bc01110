//! Whether an execution breaks a property.

use std::cell::Cell;

use itertools::Itertools;

use super::evaluate::{Evaluated, Undefined};
use super::formula::truth;
use super::world::World;
use super::{Execution, Process, RunError};
use crate::lang::{Algorithm, Int, Property, Timing};

/// One `decide` that ran. Here and in [`Violation`], a phase is an index into the run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Decision {
    pub phase: usize,
    pub round: usize,
    pub process: Process,
    pub value: Int,
}

/// The earliest evidence against a property.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Violation {
    Error {
        error: RunError,
        phases: usize,
    },
    Disagreement(Decision, Decision),
    NotAnInput(Decision),
    NotTheCommonInput(Decision),
    Undecided {
        good_phases: Vec<usize>,
        processes: Vec<Process>,
    },
    /// A user property is false or undefined after this many phases.
    Formula {
        property: usize,
        phases: usize,
        undefined: Option<Undefined>,
    },
}

impl Violation {
    /// How many of the run's phases it takes to show it.
    pub fn phases(&self) -> usize {
        match self {
            Self::Error { phases, .. } | Self::Formula { phases, .. } => *phases,
            Self::Disagreement(_, last)
            | Self::NotAnInput(last)
            | Self::NotTheCommonInput(last) => last.phase + 1,
            Self::Undecided { good_phases, .. } => good_phases.last().map_or(0, |last| last + 1),
        }
    }
}

impl Execution {
    /// Never anything for a run from an assumed state.
    pub fn violation(&self, algorithm: &Algorithm, property: Property) -> Option<Violation> {
        if !self.reachable {
            return None;
        }
        let inputs = || {
            self.states
                .iter()
                .take(1)
                .flat_map(|state| &state.processes)
                .filter(|own| !own.is_byzantine())
                .map(|own| &own.input)
        };
        match property {
            Property::Defined => self.undefined_property(algorithm).or_else(|| {
                let (error, phases) = (self.error?, self.phases.len());
                Some(Violation::Error { error, phases })
            }),
            Property::Agreement => {
                let first = self.decisions().next()?;
                let other = self.decisions().find(|other| other.value != first.value)?;
                Some(Violation::Disagreement(first, other))
            }
            Property::Validity => self
                .decisions()
                .find(|decision| !inputs().contains(&decision.value))
                .map(Violation::NotAnInput),
            Property::Unanimity => {
                let common = inputs().all_equal_value().ok()?;
                let other = self.decisions().find(|decision| decision.value != *common);
                other.map(Violation::NotTheCommonInput)
            }
            Property::Termination => self.undecided(algorithm),
            Property::User(property) => (0..self.states.len()).find_map(|phases| {
                let truth = self.property_after(algorithm, property, phases);
                (truth != Ok(true)).then(|| Violation::Formula {
                    property,
                    phases,
                    undefined: truth.err(),
                })
            }),
        }
    }

    /// Every `decide` that ran, in order.
    pub fn decisions(&self) -> impl Iterator<Item = Decision> {
        self.phases.iter().enumerate().flat_map(|(phase, record)| {
            record
                .rounds
                .iter()
                .enumerate()
                .flat_map(move |(round, record)| {
                    record
                        .effects
                        .iter()
                        .enumerate()
                        .flat_map(move |(process, effects)| {
                            let values = effects.decided.iter().cloned();
                            values.map(move |value| Decision {
                                phase,
                                round,
                                process,
                                value,
                            })
                        })
                })
        })
    }

    fn property_after(
        &self,
        algorithm: &Algorithm,
        property: usize,
        phases: usize,
    ) -> Evaluated<bool> {
        let work = Cell::default();
        let world = World::of_state(algorithm, &self.instance, &self.states[phases], &work);
        truth(world, &algorithm.properties[property].formula, None)
    }

    fn undefined_property(&self, algorithm: &Algorithm) -> Option<Violation> {
        let mut checks = (0..self.states.len()).cartesian_product(0..algorithm.properties.len());
        checks.find_map(|(phases, property)| {
            let undefined = Some(self.property_after(algorithm, property, phases).err()?);
            Some(Violation::Formula {
                property,
                phases,
                undefined,
            })
        })
    }

    fn undecided(&self, algorithm: &Algorithm) -> Option<Violation> {
        let complete = self.states.len().saturating_sub(1);
        // For each phase, a way to meet the good phases so far that ends in it.
        let mut chains: Vec<Option<Vec<usize>>> = Vec::new();
        for (stage, good) in algorithm.good_phases.iter().enumerate() {
            let extend = |phase: usize| {
                let mut chain = match good.timing {
                    Timing::Eventually => Vec::new(),
                    Timing::Next => chains.get(phase.checked_sub(1)?)?.clone()?,
                    Timing::Later => chains.iter().take(phase).flatten().next()?.clone(),
                };
                chain.push(phase);
                self.phases[phase].good[stage].then_some(chain)
            };
            chains = (0..complete).map(extend).collect();
        }
        chains.into_iter().enumerate().find_map(|(phase, chain)| {
            let processes: Vec<Process> = (self.states[phase + 1].processes.iter())
                .positions(|own| own.owes_decision())
                .collect();
            let good_phases = chain.filter(|_| !processes.is_empty())?;
            Some(Violation::Undecided {
                good_phases,
                processes,
            })
        })
    }
}

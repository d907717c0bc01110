//! What the interpreter knows of a case.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::case::Case;
use crate::lang::Property;
use crate::semantics::{Execution, Limits, Run, execute, explore, random_run};

pub const PHASES: usize = 3;
const RANDOM_RUNS: usize = 16;
const LARGEST_EXPLORED_N: usize = 3;

pub struct Evidence {
    pub samples: Vec<Execution>,
    /// For each property, a run that ends with the phase that breaks it.
    pub broken: BTreeMap<Property, Execution>,
    /// Those of them that break over two values, within [`PHASES`].
    pub broken_on_two_values: Vec<Property>,
    /// Every such run was seen.
    pub is_exhaustive: bool,
}

impl Evidence {
    /// Random runs, and at a small n an exhaustive search of so many steps.
    pub fn of(case: &Case, budget: u64) -> Self {
        let (algorithm, instance) = (&case.algorithm, &case.instance);
        let (properties, rng) = (algorithm.all_properties(), &mut Rng::with_seed(case.seed));
        let executed = |run: &Run| execute(algorithm, run).expect("the interpreter's own run");
        let limits = Limits {
            phases: PHASES,
            budget,
        };
        let found = (instance.n <= LARGEST_EXPLORED_N)
            .then(|| explore(algorithm, instance, &properties, limits));
        let violations = found.iter().flat_map(|found| &found.violations);
        let mut broken = BTreeMap::from_iter(violations.map(|(&it, run)| (it, executed(run))));
        for (&property, execution) in &broken {
            assert!(execution.violation(algorithm, property).is_some());
        }
        let broken_on_two_values = broken.keys().copied().collect();
        let mut samples = Vec::new();
        for _ in 0..RANDOM_RUNS {
            let Some(run) = random_run(algorithm, instance, PHASES + 1, rng) else {
                continue;
            };
            let execution = executed(&run);
            for &property in &properties {
                if let Some(violation) = execution.violation(algorithm, property) {
                    broken.entry(property).or_insert_with(|| {
                        let phases = run.phases[..violation.phases()].to_vec();
                        executed(&Run {
                            phases,
                            ..run.clone()
                        })
                    });
                }
            }
            samples.push(execution);
            // To look in vain for a phase that the assumptions allow is costly.
            if samples.len() == 2 && samples.iter().all(|it| it.phases.is_empty()) {
                break;
            }
        }
        Self {
            samples,
            broken,
            broken_on_two_values,
            is_exhaustive: found.is_some_and(|found| !found.exhausted),
        }
    }
}

//! Whole random runs.

use fastrand::Rng;
use itertools::Itertools;

use super::{Instance, Run, Start, admits, initial_state, random_phase, random_start};
use crate::lang::{Algorithm, Int};

/// How often the parameters that are not set are drawn, from each range.
const PARAMETER_DRAWS: usize = 2000;

/// How often a phase is drawn before the run gives up on it.
const PHASE_DRAWS: usize = 4;

/// Instances that satisfy the conditions, with small values for the parameters that are not `set`.
/// There may be others even if it finds none.
pub(crate) fn random_instances(
    algorithm: &Algorithm,
    n: usize,
    set: &[Option<Int>],
    rng: &mut Rng,
) -> Vec<Instance> {
    let size = n as i64;
    let ranges = [0..=size, -size..=4 * size, -1000..=1000];
    let found = ranges.into_iter().map(|range| {
        let draws = (0..PARAMETER_DRAWS).map(|_| {
            let drawn = |set: &Option<Int>| set.clone().unwrap_or(rng.i64(range.clone()).into());
            let params = set.iter().map(drawn).collect();
            Instance { n, params }
        });
        (draws.unique().filter(|it| admits(algorithm, it).is_ok())).collect_vec()
    });
    found
        .into_iter()
        .find(|it| !it.is_empty())
        .unwrap_or_default()
}

/// It has fewer phases if it meets an error, or if no phase that satisfies the assumptions is found.
/// `None` if no start that satisfies them is.
pub(crate) fn random_run(
    algorithm: &Algorithm,
    instance: &Instance,
    phases: usize,
    rng: &mut Rng,
) -> Option<Run> {
    let (inputs, faulty) = random_start(algorithm, instance, rng)?;
    // Chance alone seldom gives good phases, so half of the runs aim at them.
    let latest = phases.checked_sub(algorithm.good_phases.len());
    let first_good = latest.filter(|_| rng.bool()).map(|it| rng.usize(..=it));
    let mut state = initial_state(algorithm, instance, &inputs, &faulty).ok();
    let phases = (0..phases).map_while(|phase| {
        let stage = first_good.and_then(|first| phase.checked_sub(first));
        let good = stage.and_then(|stage| algorithm.good_phases.get(stage));
        let wishes = [good.map(|it| &it.formula)]
            .into_iter()
            .chain([None; PHASE_DRAWS]);
        let start = state.take()?;
        let mut draws =
            wishes.filter_map(|also| random_phase(algorithm, instance, &start, also, rng));
        let (choices, outcome) = draws.next()?;
        state = outcome.error.is_none().then_some(outcome.state);
        Some(choices)
    });
    Some(Run {
        instance: instance.clone(),
        phases: phases.collect(),
        start: Start::Inputs(inputs),
        faulty,
    })
}

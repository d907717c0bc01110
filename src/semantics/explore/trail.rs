//! Where an exploration starts, and the way back from a position to the run that reached it.

use fastrand::Rng;
use itertools::Itertools;

use super::diagram::{Diagram, FORBIDDEN, NodeId, Setting};
use super::moves::{Ids, Moves};
use crate::lang::{Algorithm, Int};
use crate::semantics::literals::small_input;
use crate::semantics::{
    Fault, Faulty, Instance, PhaseChoices, Run, Start, Turn, may_start, random_start,
};

/// How many starts are drawn to find few values that `assume initially` allows.
const SAMPLES: usize = 32;

/// How a position was first reached.
#[derive(Clone)]
pub(super) enum Origin {
    /// From this place in the trail, by these turns.
    Round(usize, Ids),
    /// From this place in the trail, under one of its settings.
    Phase(usize, usize),
    /// One of the trail's starts.
    Start(usize),
}

pub(super) struct Trail {
    pub starts: Vec<(Vec<Int>, Faulty)>,
    pub settings: Vec<Setting>,
    pub origins: Vec<Origin>,
}

/// The values to explore: two, or one if the range of inputs holds no more. Where `assume initially`
/// allows no start with those, they are the fewest that a start is found with.
pub(super) fn values(algorithm: &Algorithm, instance: &Instance) -> Vec<Int> {
    let two = (0..2)
        .map(|rank| small_input(algorithm, rank))
        .dedup()
        .collect_vec();
    if algorithm.initially.is_empty() || !Trail::new(algorithm, instance, &two).starts.is_empty() {
        return two;
    }
    let rng = &mut Rng::with_seed(0);
    let starts = (0..SAMPLES).filter_map(|_| random_start(algorithm, instance, rng));
    let used = starts.map(|(inputs, _)| inputs.into_iter().sorted().dedup().collect_vec());
    let fewest = used
        .min_by_key(|values| (values.len(), values.clone()))
        .unwrap_or_default();
    let count = fewest.len().max(two.len());
    fewest
        .into_iter()
        .chain(two)
        .unique()
        .take(count)
        .sorted()
        .collect()
}

impl Trail {
    /// Starts from all inputs and all faulty sets, but for those that only rename another.
    pub fn new(algorithm: &Algorithm, instance: &Instance, values: &[Int]) -> Self {
        let faults = [None, Some(Fault::Crash), Some(Fault::Byzantine)];
        let most =
            |fault: Option<Fault>| fault.map_or(instance.n, |it| it.most(algorithm, instance));
        let roles = faults
            .into_iter()
            .filter(|&fault| most(fault) > 0)
            .flat_map(|fault| {
                // Only a formula can tell the inputs of a Byzantine process apart.
                let is_ignored = fault == Some(Fault::Byzantine)
                    && algorithm.properties.is_empty()
                    && algorithm.initially.is_empty();
                let inputs = values
                    .iter()
                    .take(if is_ignored { 1 } else { values.len() });
                inputs.map(move |input| (fault, input))
            });
        let all = vec![roles.collect_vec(); instance.n]
            .into_iter()
            .multi_cartesian_product();
        let is_symmetric = algorithm.is_symmetric();
        let allowed = all.filter(|roles| {
            let counts = roles.iter().counts_by(|(fault, _)| *fault);
            (!is_symmetric || roles.is_sorted())
                && counts.iter().all(|(&fault, &count)| count <= most(fault))
        });
        let starts = allowed.map(|roles| {
            let faulty = roles
                .iter()
                .enumerate()
                .filter_map(|(process, role)| Some((process, role.0?)));
            let faulty: Faulty = faulty.collect();
            (
                roles
                    .into_iter()
                    .map(|(_, input)| input.clone())
                    .collect_vec(),
                faulty,
            )
        });
        let starts =
            starts.filter(|(inputs, faulty)| may_start(algorithm, instance, inputs, faulty));
        Self {
            starts: starts.sorted_by_key(|(_, faulty)| faulty.len()).collect(),
            settings: Vec::new(),
            origins: Vec::new(),
        }
    }

    /// The inputs of the processes that are not Byzantine, at one of the starts.
    pub fn honest_inputs(&self, start: usize) -> impl Iterator<Item = &Int> {
        let (inputs, faulty) = &self.starts[start];
        let honest = (0..inputs.len()).filter(|it| faulty.get(it) != Some(&Fault::Byzantine));
        honest.map(|process| &inputs[process])
    }

    /// The run that leads to `origin`. Its last phase may lack rounds.
    pub fn run_to<'o>(&'o self, mut origin: &'o Origin, instance: &Instance, moves: &Moves) -> Run {
        let (mut phases, mut rounds) = (Vec::new(), Vec::new());
        loop {
            match origin {
                Origin::Round(place, turns) => {
                    let turns = turns.iter().map(|&id| moves.turn(id).clone());
                    rounds.insert(0, turns.collect());
                    origin = &self.origins[*place];
                }
                Origin::Phase(place, setting) => {
                    phases.push(PhaseChoices {
                        coordinators: self.settings[*setting].coordinators.clone(),
                        rounds: std::mem::take(&mut rounds),
                    });
                    origin = &self.origins[*place];
                }
                Origin::Start(index) => {
                    phases.reverse();
                    let (inputs, faulty) = self.starts[*index].clone();
                    return Run {
                        instance: instance.clone(),
                        start: Start::Inputs(inputs),
                        faulty,
                        phases,
                    };
                }
            }
        }
    }
}

/// Adds the rounds that the run's last phase lacks, as `node` allows.
pub(super) fn complete(
    run: &mut Run,
    rounds: usize,
    mut node: NodeId,
    diagram: &Diagram,
    moves: &Moves,
) {
    let (n, Some(choices)) = (run.instance.n, run.phases.last_mut()) else {
        return;
    };
    let liars = run
        .faulty
        .iter()
        .filter(|(_, fault)| **fault == Fault::Byzantine);
    let liars = liars.map(|(&process, _)| process).collect_vec();
    for round in choices.rounds.len()..rounds {
        let turns = (0..n).map(|receiver| -> Option<Turn> {
            let rows = diagram.rows.iter().enumerate();
            let (row, below) = rows
                .map(|(index, row)| (row, diagram.follow(node, round * n + receiver, index)))
                .find(|&(_, below)| below != FORBIDDEN)?;
            node = below;
            Some(moves.plain_forgery(round, row, &liars))
        });
        let turns = turns.collect::<Option<_>>();
        (choices.rounds).push(turns.expect("only a leaf of the diagram forbids everything"));
    }
}

//! Every run of a few phases at a small n, breadth first.
//!
//! Inputs take two values. A corrupted field takes those two if it is a `value`, 0 up to the
//! phase's number if it is an `int`, and everything that any other type holds.

mod budget;
mod diagram;
mod moves;

use std::cell::Cell;
use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use self::budget::{Budget, OutOfBudget};
use self::diagram::{Diagram, FORBIDDEN, NodeId};
use self::moves::{Actor, Id, Ids, Moves, Outcome, two_values};
use super::formula::{of_state, truth};
use super::inputs::reads_inputs_later;
use super::{
    Instance, PhaseChoices, Process, Run, Start, State, Turn, coordinator_by_rotation,
    initial_state,
};
use crate::lang::{Algorithm, Base, Coordinator, Int, Property, Timing};

/// A process has 2ⁿ heard-of sets in a round, and 3ⁿ with corruption.
pub(crate) const MAX_EXPLORED_N: usize = 6;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub phases: usize,
    /// A step is about one transition.
    pub budget: u64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Exploration {
    /// Each with as few phases as any.
    pub violations: BTreeMap<Property, Run>,
    /// Every run of this many phases was seen. The search ends early once all is violated.
    pub phases: usize,
    /// The budget ran out.
    pub exhausted: bool,
    /// The distinct states that were found between rounds.
    pub states: usize,
    /// Some `decide` ran.
    pub decides: bool,
    /// No first phase satisfies the assumptions.
    pub stuck: bool,
}

/// The parameters of `instance` must satisfy their conditions.
pub(crate) fn explore(
    algorithm: &Algorithm,
    instance: &Instance,
    properties: &[Property],
    limits: Limits,
) -> Exploration {
    assert!((1..=MAX_EXPLORED_N).contains(&instance.n));
    let budget = Budget(Cell::new(limits.budget));
    let mut search = Search {
        algorithm,
        instance,
        budget: &budget,
        open: properties.to_vec(),
        diagram: Diagram::new(algorithm, instance, &budget),
        moves: Moves::new(algorithm, instance, &budget),
        inputs: Vec::new(),
        coordinators: Vec::new(),
        trail: Vec::new(),
        found: Exploration::default(),
    };
    search.found.exhausted = search.run(limits.phases).is_err();
    search.found
}

/// All of a run so far that its future depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Position {
    processes: Ids,
    /// The inputs that occur, as an index into the first `Search::inputs` with the same ones.
    inputs: usize,
    first_decision: Option<Int>,
    /// For each good phase, whether those before it have been met so that it can come next.
    due: SmallVec<[bool; 8]>,
    /// Within a phase, an index into `Search::coordinators`; between phases 0.
    coordinators: usize,
    /// Within a phase, what the diagram allows; between phases `FORBIDDEN`.
    node: NodeId,
}

/// How a position was first reached. Each `usize` but the last is an index into `Search::trail`.
#[derive(Clone)]
enum Origin {
    Round(usize, Ids),
    Phase(usize, usize),
    Inputs(usize),
}

/// Positions, each with its place in `Search::trail`.
type Frontier = IndexMap<Position, usize, FxBuildHasher>;

struct Search<'a> {
    algorithm: &'a Algorithm,
    instance: &'a Instance,
    budget: &'a Budget,
    /// The properties that nothing has broken yet.
    open: Vec<Property>,
    diagram: Diagram<'a>,
    moves: Moves<'a>,
    inputs: Vec<Vec<Int>>,
    coordinators: Vec<Vec<Process>>,
    trail: Vec<Origin>,
    found: Exploration,
}

impl Search<'_> {
    fn run(&mut self, phases: usize) -> Result<(), OutOfBudget> {
        let mut frontier = self.start();
        self.judge_states(&frontier, 1)?;
        for phase in 1..=phases {
            if self.open.is_empty() {
                break;
            }
            self.moves.enter(phase.into());
            let (mut next, begun) = (Frontier::default(), self.trail.len());
            for coordinators in self.coordinators_of(phase) {
                let mut within = self.begin_phase(&frontier, phase, coordinators)?;
                for round in 0..self.algorithm.rounds.len() {
                    within = self.round(within, round)?;
                }
                self.end_phase(within, &mut next);
            }
            self.found.stuck |= phase == 1 && !frontier.is_empty() && self.trail.len() == begun;
            frontier = self.without_mirror_images(next);
            self.judge_states(&frontier, phase + 1)?;
            self.found.phases = phase;
        }
        Ok(())
    }

    fn start(&mut self) -> Frontier {
        let algorithm = self.algorithm;
        let vectors = (0..self.instance.n).map(|_| two_values(algorithm));
        let vectors = vectors.multi_cartesian_product();
        self.inputs =
            (vectors.filter(|inputs| !is_symmetric(algorithm) || inputs.is_sorted())).collect();
        // If only initialisers read inputs, states need not differ in them.
        let keeps_inputs = reads_inputs_later(algorithm);
        let mut frontier = Frontier::default();
        for index in 0..self.inputs.len() {
            let inputs = &self.inputs[index];
            let Ok(state) = initial_state(algorithm, self.instance, inputs) else {
                self.report(Property::Defined, &Origin::Inputs(index), FORBIDDEN);
                continue;
            };
            let processes = state.processes.into_iter().map(|mut own| {
                if !keeps_inputs {
                    own.input = Int::ZERO;
                }
                self.moves.id_of(own)
            });
            let occurring = |inputs: &[Int]| inputs.iter().cloned().minmax();
            let alike = |other: &Vec<Int>| occurring(other) == occurring(inputs);
            let position = Position {
                processes: processes.collect(),
                inputs: self.inputs.iter().position(alike).unwrap_or(index),
                first_decision: None,
                due: (0..algorithm.good_phases.len())
                    .map(|stage| stage == 0)
                    .collect(),
                coordinators: 0,
                node: FORBIDDEN,
            };
            self.reach(&mut frontier, position, Origin::Inputs(index));
        }
        frontier
    }

    fn reach(&mut self, frontier: &mut Frontier, position: Position, origin: Origin) {
        frontier.entry(position).or_insert_with(|| {
            self.found.states += usize::from(!matches!(origin, Origin::Phase(..)));
            self.trail.push(origin);
            self.trail.len() - 1
        });
    }

    fn coordinators_of(&self, phase: usize) -> Vec<Vec<Process>> {
        let n = self.instance.n;
        match self.algorithm.coordinator {
            None => vec![Vec::new()],
            Some(Coordinator::Rotating) => vec![vec![coordinator_by_rotation(&phase.into(), n); n]],
            Some(Coordinator::Shared) => (0..n).map(|leader| vec![leader; n]).collect(),
            Some(Coordinator::Any) => {
                let all = (0..n).map(|_| 0..n).multi_cartesian_product();
                all.sorted_by_key(|it| it.iter().unique().count()).collect()
            }
        }
    }

    fn begin_phase(
        &mut self,
        frontier: &Frontier,
        phase: usize,
        coordinators: Vec<Process>,
    ) -> Result<Frontier, OutOfBudget> {
        let good = self.algorithm.good_phases.iter().map(|good| &good.formula);
        let good = good.filter(|_| self.open.contains(&Property::Termination));
        let node = (self.diagram).root(&phase.into(), &coordinators, &good.collect_vec())?;
        let index = self.coordinators.len();
        self.coordinators.push(coordinators);
        self.budget.spend(1 + frontier.len() as u64)?;
        let mut within = Frontier::default();
        for (position, &place) in frontier.iter().filter(|_| node != FORBIDDEN) {
            let position = Position {
                coordinators: index,
                node,
                ..position.clone()
            };
            self.reach(&mut within, position, Origin::Phase(place, index));
        }
        Ok(within)
    }

    fn round(&mut self, frontier: Frontier, round: usize) -> Result<Frontier, OutOfBudget> {
        let mut next = Frontier::default();
        for (position, place) in frontier {
            if self.open.is_empty() {
                break;
            }
            let coordinators = &self.coordinators[position.coordinators];
            let actors = position.processes.iter().enumerate();
            let actors = actors.map(|(me, &state)| Actor {
                round,
                me,
                coordinator: coordinators.get(me).copied().unwrap_or(0),
                state,
            });
            let actors: SmallVec<[Actor; 4]> = actors.collect();
            let sent = actors.iter().map(|&actor| self.moves.message(actor));
            let Some(sent) = sent.collect::<Option<Ids>>() else {
                let origin = self.trail[place].clone();
                self.report(Property::Defined, &origin, position.node);
                continue;
            };
            let offers = (actors.iter()).map(|&actor| (actor, self.moves.offered(&sent, actor.me)));
            let offers: SmallVec<[_; 4]> = offers.collect();
            let from = (&position, place);
            self.combine(from, &offers, &[], &mut next)?;
        }
        Ok(next)
    }

    /// Extends the outcomes `taken` by the first processes with each outcome of each other one.
    fn combine(
        &mut self,
        from: (&Position, usize),
        offers: &[(Actor, Ids)],
        taken: &[&(Outcome, Id)],
        next: &mut Frontier,
    ) -> Result<(), OutOfBudget> {
        self.budget.spend(1)?;
        let node = taken.last().map_or(from.0.node, |last| last.0.node);
        let Some((actor, offered)) = offers.get(taken.len()) else {
            self.finish_round(from, taken, node, next);
            return Ok(());
        };
        let choices = self.moves.choices(&self.diagram, *actor, offered, node)?;
        let mut taken = SmallVec::<[_; 4]>::from_slice(taken);
        for choice in choices.iter() {
            taken.push(choice);
            self.combine(from, offers, &taken, next)?;
            taken.pop();
        }
        Ok(())
    }

    fn finish_round(
        &mut self,
        (from, place): (&Position, usize),
        taken: &[&(Outcome, Id)],
        node: NodeId,
        next: &mut Frontier,
    ) {
        let mut position = Position {
            processes: taken.iter().map(|(outcome, _)| outcome.state).collect(),
            node,
            ..from.clone()
        };
        let origin = Origin::Round(place, taken.iter().map(|(_, turn)| *turn).collect());
        for value in taken.iter().flat_map(|(outcome, _)| &outcome.decided) {
            self.found.decides = true;
            if position.first_decision.get_or_insert_with(|| value.clone()) != value {
                self.report(Property::Agreement, &origin, node);
            }
            let inputs = &self.inputs[position.inputs];
            if !inputs.contains(value) {
                if inputs.iter().all_equal() {
                    self.report(Property::Unanimity, &origin, node);
                }
                self.report(Property::Validity, &origin, node);
            }
        }
        if taken.iter().any(|(outcome, _)| outcome.failed) {
            self.report(Property::Defined, &origin, node);
        } else {
            self.reach(next, position, origin);
        }
    }

    fn end_phase(&mut self, within: Frontier, next: &mut Frontier) {
        let stages = &self.algorithm.good_phases;
        for (mut position, place) in within {
            let marks = self.diagram.marks(position.node).iter();
            let met = marks.zip(&position.due).map(|(&holds, &due)| holds && due);
            let met: SmallVec<[bool; 8]> = met.collect();
            for stage in 1..met.len() {
                let waits = stages[stage].timing == Timing::Later && position.due[stage];
                position.due[stage] = met[stage - 1] || waits;
            }
            let is_undecided = |&id: &Id| self.moves.state(id).decision.is_none();
            if met.last() == Some(&true) && position.processes.iter().any(is_undecided) {
                let origin = self.trail[place].clone();
                self.report(Property::Termination, &origin, FORBIDDEN);
            }
            (position.coordinators, position.node) = (0, FORBIDDEN);
            next.entry(position).or_insert(place);
        }
    }

    /// Of positions that differ only in the order of the processes, one has the futures of all.
    fn without_mirror_images(&self, mut frontier: Frontier) -> Frontier {
        let names_processes = self
            .algorithm
            .vars
            .iter()
            .any(|var| var.ty.base == Base::Proc);
        if is_symmetric(self.algorithm) && !names_processes {
            let mut seen = FxHashSet::default();
            frontier.retain(|position, _| {
                let mut sorted = position.clone();
                sorted.processes.sort_unstable();
                seen.insert(sorted)
            });
        }
        frontier
    }

    /// Judges the file's own properties at the start of `phase`.
    fn judge_states(&mut self, frontier: &Frontier, phase: usize) -> Result<(), OutOfBudget> {
        let (properties, work) = (&self.algorithm.properties, Cell::default());
        for (position, &place) in frontier.iter().filter(|_| !properties.is_empty()) {
            let processes = position.processes.iter();
            let state = State {
                phase: phase.into(),
                processes: processes.map(|&id| self.moves.state(id).clone()).collect(),
            };
            let origin = self.trail[place].clone();
            for (index, property) in properties.iter().enumerate() {
                let truth = truth(
                    of_state(self.instance, &state, &work),
                    &property.formula,
                    None,
                );
                self.budget.spend(2 + work.take() / 2)?;
                if truth != Ok(true) {
                    self.report(Property::User(index), &origin, FORBIDDEN);
                }
                if truth.is_err() {
                    self.report(Property::Defined, &origin, FORBIDDEN);
                }
            }
        }
        Ok(())
    }

    /// Keeps the run that leads to `origin`, with its last phase completed as `node` allows.
    fn report(&mut self, property: Property, origin: &Origin, node: NodeId) {
        let Some(index) = self.open.iter().position(|&open| open == property) else {
            return;
        };
        self.open.remove(index);
        let mut run = self.run_to(origin);
        if let Some(last) = run.phases.last_mut() {
            self.complete(last, node);
        }
        self.found.violations.insert(property, run);
    }

    fn run_to<'o>(&'o self, mut origin: &'o Origin) -> Run {
        let (mut phases, mut rounds) = (Vec::new(), Vec::new());
        loop {
            match origin {
                Origin::Round(place, turns) => {
                    let turns = turns.iter().map(|&id| self.moves.turn(id).clone());
                    rounds.insert(0, turns.collect());
                    origin = &self.trail[*place];
                }
                Origin::Phase(place, coordinators) => {
                    phases.push(PhaseChoices {
                        coordinators: self.coordinators[*coordinators].clone(),
                        rounds: std::mem::take(&mut rounds),
                    });
                    origin = &self.trail[*place];
                }
                Origin::Inputs(index) => {
                    phases.reverse();
                    return Run {
                        instance: self.instance.clone(),
                        start: Start::Inputs(self.inputs[*index].clone()),
                        phases,
                    };
                }
            }
        }
    }

    fn complete(&self, choices: &mut PhaseChoices, mut node: NodeId) {
        let n = self.instance.n;
        for round in choices.rounds.len()..self.algorithm.rounds.len() {
            let turns = (0..n).map(|receiver| -> Option<Turn> {
                let rows = self.diagram.rows.iter().enumerate();
                let (row, below) = rows
                    .map(|(index, row)| {
                        (row, self.diagram.follow(node, round * n + receiver, index))
                    })
                    .find(|&(_, below)| below != FORBIDDEN)?;
                node = below;
                self.moves.forgeries(round, row).next()
            });
            let turns = turns.collect::<Option<_>>();
            (choices.rounds).push(turns.expect("only a leaf of the diagram forbids everything"));
        }
    }
}

/// Only a rotating coordinator tells processes apart.
fn is_symmetric(algorithm: &Algorithm) -> bool {
    algorithm.coordinator != Some(Coordinator::Rotating)
}

//! The search, one round at a time.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use super::budget::{Budget, OutOfBudget};
use super::diagram::{Diagram, FORBIDDEN, NodeId, Setting};
use super::moves::{Actor, Id, Ids, Moves, NO_CERTIFICATES, Outcome, Threat};
use super::trail::{Origin, Trail, complete, values};
use crate::lang::{Algorithm, Base, Coordinator, Expr, Int, Property, Timing};
use crate::semantics::formula::truth;
use crate::semantics::inputs::reads_inputs_later;
use crate::semantics::world::World;
use crate::semantics::{Fault, Instance, Process, Run, coordinator_by_rotation, initial_state};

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
    /// How many values the inputs took.
    pub values: usize,
    /// The budget ran out.
    pub exhausted: bool,
    /// The distinct states that were found between rounds.
    pub states: usize,
    /// Some `decide` ran.
    pub decides: bool,
    /// No start, or no first phase, satisfies the assumptions.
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
    let values = &values(algorithm, instance);
    let mut search = Search {
        algorithm,
        instance,
        budget: &budget,
        open: properties.to_vec(),
        diagram: Diagram::new(algorithm, instance, &budget),
        moves: Moves::new(algorithm, instance, &budget, values),
        trail: Trail::new(algorithm, instance, values),
        found: Exploration::default(),
        has_run: false,
    };
    search.found.values = values.len();
    search.found.stuck = search.trail.starts.is_empty();
    search.found.exhausted = search.run(limits.phases).is_err();
    search.found
}

/// All of a run so far that its future depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Position {
    processes: Ids,
    certificates: Id,
    /// The inputs that occur, as the first of the trail's starts with the same ones.
    inputs: usize,
    first_decision: Option<Int>,
    /// For each good phase, whether those before it have been met so that it can come next.
    due: SmallVec<[bool; 8]>,
    /// What this phase has broken, if it can still fail to be a phase.
    broken: SmallVec<[Property; 1]>,
    /// Within a phase, one of the trail's settings; between phases 0.
    setting: usize,
    /// Within a phase, what the diagram allows; between phases `FORBIDDEN`.
    node: NodeId,
}

/// Positions, each with its place in the trail.
type Frontier = IndexMap<Position, usize, FxBuildHasher>;

type Group<'f> = Vec<(&'f Position, &'f usize)>;

struct Search<'a> {
    algorithm: &'a Algorithm,
    instance: &'a Instance,
    budget: &'a Budget,
    /// The properties that nothing has broken yet.
    open: Vec<Property>,
    diagram: Diagram<'a>,
    moves: Moves<'a>,
    trail: Trail,
    found: Exploration,
    /// Some phase is known to satisfy the assumptions.
    has_run: bool,
}

impl<'a> Search<'a> {
    fn run(&mut self, phases: usize) -> Result<(), OutOfBudget> {
        let mut frontier = self.start();
        self.judge_states(&frontier, 1)?;
        for phase in 1..=phases {
            if self.open.is_empty() {
                break;
            }
            self.moves.enter(phase.into());
            let mut next = Frontier::default();
            for (alike, setting) in self.settings(&frontier, phase) {
                let mut within = self.begin_phase(&alike, phase, setting)?;
                for round in 0..self.algorithm.rounds.len() {
                    within = self.round(within, round)?;
                }
                self.end_phase(within, &mut next);
            }
            self.found.stuck |= !frontier.is_empty() && !self.has_run;
            frontier = self.without_mirror_images(next);
            self.judge_states(&frontier, phase + 1)?;
            self.found.phases = phase;
        }
        Ok(())
    }

    fn start(&mut self) -> Frontier {
        let algorithm = self.algorithm;
        // If only initialisers read inputs, states need not differ in them.
        let keeps_inputs = reads_inputs_later(algorithm);
        let mut frontier = Frontier::default();
        let mut first_with = BTreeMap::new();
        for index in 0..self.trail.starts.len() {
            let (inputs, faulty) = &self.trail.starts[index];
            let Ok(state) = initial_state(algorithm, self.instance, inputs, faulty) else {
                self.report(Property::Defined, &Origin::Start(index), FORBIDDEN);
                continue;
            };
            let processes = state.processes.into_iter().map(|mut own| {
                if !keeps_inputs {
                    own.input = Int::ZERO;
                }
                self.moves.id_of(own)
            });
            let occurring: BTreeSet<Int> = self.trail.honest_inputs(index).cloned().collect();
            let position = Position {
                processes: processes.collect(),
                certificates: NO_CERTIFICATES,
                inputs: *first_with.entry(occurring).or_insert(index),
                first_decision: None,
                due: (0..algorithm.good_phases.len())
                    .map(|stage| stage == 0)
                    .collect(),
                broken: SmallVec::new(),
                setting: 0,
                node: FORBIDDEN,
            };
            self.reach(&mut frontier, position, Origin::Start(index));
        }
        frontier
    }

    fn reach(&mut self, frontier: &mut Frontier, position: Position, origin: Origin) {
        frontier.entry(position).or_insert_with(|| {
            self.found.states += usize::from(!matches!(origin, Origin::Phase(..)));
            self.trail.origins.push(origin);
            self.trail.origins.len() - 1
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

    /// The good phases that still matter.
    fn good_phases(&self) -> Vec<&'a Expr> {
        let good = self.algorithm.good_phases.iter().map(|good| &good.formula);
        good.filter(|_| self.open.contains(&Property::Termination))
            .collect()
    }

    /// Each setting, with each group of positions that have the same faulty processes.
    fn settings<'f>(
        &self,
        frontier: &'f Frontier,
        phase: usize,
    ) -> impl Iterator<Item = (Group<'f>, Setting)> + use<'f> {
        let mut groups = IndexMap::<Vec<_>, Group>::new();
        for entry in frontier {
            let faults = entry
                .0
                .processes
                .iter()
                .map(|&id| self.moves.state(id).fault);
            groups.entry(faults.collect()).or_default().push(entry);
        }
        let formulas = self.algorithm.assumptions.iter().chain(self.good_phases());
        let mentioned = formulas
            .flat_map(Expr::consistent_rounds)
            .unique()
            .collect_vec();
        let rounds = self.algorithm.rounds.len();
        let all = itertools::iproduct!(
            mentioned.into_iter().powerset(),
            groups.into_values().collect_vec(),
            self.coordinators_of(phase)
        );
        all.map(move |(chosen, group, coordinators)| {
            let consistent = (0..rounds).map(|round| chosen.contains(&round)).collect();
            (
                group,
                Setting {
                    coordinators,
                    consistent,
                },
            )
        })
    }

    fn begin_phase(
        &mut self,
        group: &Group,
        phase: usize,
        setting: Setting,
    ) -> Result<Frontier, OutOfBudget> {
        let sample = self.moves.spelt_out(&group[0].0.processes, NO_CERTIFICATES);
        let good = self.good_phases();
        let node = (self.diagram).root(&phase.into(), &setting, &sample.processes, &good)?;
        let index = self.trail.settings.len();
        self.trail.settings.push(setting);
        self.budget.spend(1 + group.len() as u64)?;
        let mut within = Frontier::default();
        for &(position, &place) in group.iter().filter(|_| node != FORBIDDEN) {
            let position = Position {
                setting: index,
                node,
                ..position.clone()
            };
            self.reach(&mut within, position, Origin::Phase(place, index));
        }
        Ok(within)
    }

    fn round(&mut self, frontier: Frontier, round: usize) -> Result<Frontier, OutOfBudget> {
        let mut next = Frontier::default();
        for (mut position, place) in frontier {
            if self.open.is_empty() {
                break;
            }
            let Setting {
                coordinators,
                consistent,
            } = &self.trail.settings[position.setting];
            let is_consistent = consistent[round];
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
                let origin = self.trail.origins[place].clone();
                position.broken.push(Property::Defined);
                self.confirm(&mut position, &origin);
                continue;
            };
            let offers = (actors.iter()).map(|&actor| (actor, self.moves.offered(&sent, actor.me)));
            let offers: SmallVec<[_; 4]> = offers.collect();
            let forgeries;
            (forgeries, position.certificates) =
                self.moves
                    .evidence(round, &position.processes, position.certificates, &sent);
            let with = |fault| {
                let states = position.processes.iter().map(|&id| self.moves.state(id));
                states.positions(move |own| own.fault == Some(fault) && !own.crashed)
            };
            let liars: SmallVec<_> = with(Fault::Byzantine).collect();
            for crashing in with(Fault::Crash).collect_vec().into_iter().powerset() {
                let threat = Threat {
                    crashing: crashing.into(),
                    liars: liars.clone(),
                    forgeries,
                    is_consistent,
                };
                self.combine((&position, place), (&offers, &threat), &[], &mut next)?;
            }
        }
        Ok(next)
    }

    /// Extends the outcomes `taken` by the first processes with each outcome of each other one.
    fn combine(
        &mut self,
        from: (&Position, usize),
        (offers, threat): (&[(Actor, Ids)], &Threat),
        taken: &[&(Outcome, Id)],
        next: &mut Frontier,
    ) -> Result<(), OutOfBudget> {
        self.budget.spend(1)?;
        let node = taken.last().map_or(from.0.node, |last| last.0.node);
        let Some((actor, offered)) = offers.get(taken.len()) else {
            self.finish_round(from, (offers[0].0.round, taken), node, next);
            return Ok(());
        };
        let choices = self
            .moves
            .choices(&self.diagram, *actor, (offered, threat), node)?;
        let mut taken = SmallVec::<[_; 4]>::from_slice(taken);
        let common = taken.iter().find_map(|(outcome, _)| outcome.inbox);
        for choice in choices
            .iter()
            .filter(|it| common.zip(it.0.inbox).is_none_or(|(a, b)| a == b))
        {
            taken.push(choice);
            self.combine(from, (offers, threat), &taken, next)?;
            taken.pop();
        }
        Ok(())
    }

    fn finish_round(
        &mut self,
        (from, place): (&Position, usize),
        (round, taken): (usize, &[&(Outcome, Id)]),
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
            if position.first_decision.get_or_insert_with(|| value.clone()) != value {
                position.broken.push(Property::Agreement);
            }
            let inputs = || self.trail.honest_inputs(position.inputs);
            if !inputs().contains(value) {
                position
                    .broken
                    .extend(inputs().all_equal().then_some(Property::Unanimity));
                position.broken.push(Property::Validity);
            }
        }
        let failed = taken.iter().any(|(outcome, _)| outcome.failed);
        position.broken.extend(failed.then_some(Property::Defined));
        position
            .broken
            .retain(|property| self.open.contains(property));
        // The diagram can complete a phase, but cannot tell whether a later round can be consistent.
        if failed || !self.trail.settings[position.setting].consistent[round + 1..].contains(&true)
        {
            self.confirm(&mut position, &origin);
        }
        if !failed {
            self.reach(next, position, origin);
        }
    }

    /// Takes in what a run has done, once its last phase is sure to have an end.
    fn confirm(&mut self, position: &mut Position, origin: &Origin) {
        self.has_run = true;
        self.found.decides |= position.first_decision.is_some();
        for property in std::mem::take(&mut position.broken) {
            self.report(property, origin, position.node);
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
            let is_undecided = |&id: &Id| self.moves.state(id).owes_decision();
            if met.last() == Some(&true) && position.processes.iter().any(is_undecided) {
                let origin = self.trail.origins[place].clone();
                self.report(Property::Termination, &origin, FORBIDDEN);
            }
            (position.setting, position.node) = (0, FORBIDDEN);
            next.entry(position).or_insert(place);
        }
    }

    /// Of positions that differ only in the order of the processes, one has the futures of all.
    fn without_mirror_images(&self, mut frontier: Frontier) -> Frontier {
        let algorithm = self.algorithm;
        let certified =
            (0..algorithm.certificates.len()).flat_map(|it| algorithm.certified_fields(it));
        let mut kept =
            (algorithm.vars.iter().map(|var| var.ty)).chain(certified.map(|it| it.value.ty));
        if algorithm.is_symmetric() && kept.all(|ty| ty.base != Base::Proc) {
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
            let mut state = self
                .moves
                .spelt_out(&position.processes, position.certificates);
            state.phase = phase.into();
            let origin = self.trail.origins[place].clone();
            for (index, property) in properties.iter().enumerate() {
                let truth = truth(
                    World::of_state(self.algorithm, self.instance, &state, &work),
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
        let mut run = self.trail.run_to(origin, self.instance, &self.moves);
        complete(
            &mut run,
            self.algorithm.rounds.len(),
            node,
            &self.diagram,
            &self.moves,
        );
        self.found.violations.insert(property, run);
    }
}

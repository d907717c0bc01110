//! What one process can do in one round, worked out once for each situation.

use std::cell::Cell;
use std::rc::Rc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::budget::{Budget, OutOfBudget};
use super::diagram::{Diagram, FORBIDDEN, NodeId};
use crate::lang::{Algorithm, Base, Int, Type};
use crate::semantics::evaluate::World;
use crate::semantics::random::small_input;
use crate::semantics::step::send;
use crate::semantics::ways::ways;
use crate::semantics::{Instance, Message, Process, ProcessState, Turn, Value};

/// What running one process's statements costs, in steps of the budget.
const STATEMENTS_COST: u64 = 8;

pub(super) type Id = u32;

/// One for each process.
pub(super) type Ids = SmallVec<[Id; 4]>;

/// A process at the start of a round of the current phase.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Actor {
    pub round: usize,
    pub me: Process,
    pub coordinator: Process,
    pub state: Id,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Outcome {
    pub state: Id,
    pub decided: SmallVec<[Int; 1]>,
    pub failed: bool,
    /// What the diagram allows the processes and rounds that follow.
    pub node: NodeId,
}

/// Each outcome once, with one turn that gives it.
pub(super) type Choices = Rc<[(Outcome, Id)]>;

/// The id of the absence of a message.
const SILENCE: Id = 0;

pub(super) struct Moves<'a> {
    algorithm: &'a Algorithm,
    instance: &'a Instance,
    budget: &'a Budget,
    phase: Int,
    states: IndexSet<ProcessState, FxBuildHasher>,
    messages: IndexSet<Option<Message>, FxBuildHasher>,
    turns: Vec<Turn>,
    sends: FxHashMap<Actor, Option<Id>>,
    choices: FxHashMap<(Actor, Ids, NodeId), Choices>,
}

impl<'a> Moves<'a> {
    pub fn new(algorithm: &'a Algorithm, instance: &'a Instance, budget: &'a Budget) -> Self {
        Self {
            algorithm,
            instance,
            budget,
            phase: Int::ONE,
            states: IndexSet::default(),
            messages: [None].into_iter().collect(),
            turns: Vec::new(),
            sends: FxHashMap::default(),
            choices: FxHashMap::default(),
        }
    }

    pub fn enter(&mut self, phase: Int) {
        self.phase = phase;
        self.sends.clear();
        self.choices.clear();
    }

    pub fn id_of(&mut self, state: ProcessState) -> Id {
        self.states.insert_full(state).0 as Id
    }

    pub fn state(&self, id: Id) -> &ProcessState {
        &self.states[id as usize]
    }

    pub fn turn(&self, id: Id) -> &Turn {
        &self.turns[id as usize]
    }

    /// `None` if the `send` is undefined.
    pub fn message(&mut self, actor: Actor) -> Option<Id> {
        if let Some(&known) = self.sends.get(&actor) {
            return known;
        }
        let (work, coordinators) = (Cell::default(), vec![actor.coordinator; self.instance.n]);
        let world = World {
            coordinators: &coordinators,
            ..World::new(self.instance, &self.phase, &work)
        };
        let round = &self.algorithm.rounds[actor.round];
        let message = send(world, round, actor.me, self.state(actor.state)).ok();
        let id = message.map(|message| self.messages.insert_full(message).0 as Id);
        self.sends.insert(actor, id);
        id
    }

    /// Those of the messages `sent` that are addressed to `me`.
    pub fn offered(&self, sent: &Ids, me: Process) -> Ids {
        let offer = |&id: &Id| match &self.messages[id as usize] {
            Some(message) if message.is_for(me) => id,
            _ => SILENCE,
        };
        sent.iter().map(offer).collect()
    }

    pub fn choices(
        &mut self,
        diagram: &Diagram,
        actor: Actor,
        offered: &Ids,
        node: NodeId,
    ) -> Result<Choices, OutOfBudget> {
        let key = (actor, offered.clone(), node);
        if let Some(known) = self.choices.get(&key) {
            return Ok(known.clone());
        }
        let n = self.instance.n;
        let (work, coordinators, phase) = (
            Cell::default(),
            vec![actor.coordinator; n],
            self.phase.clone(),
        );
        let world = World {
            coordinators: &coordinators,
            ..World::new(self.instance, &phase, &work)
        };
        let round = &self.algorithm.rounds[actor.round];
        let before = self.state(actor.state).clone();
        let sent = offered.iter().map(|&id| self.messages[id as usize].clone());
        let sent = sent.collect_vec();
        let (mut inboxes, mut outcomes) = (FxHashSet::default(), FxHashSet::default());
        let mut choices = Vec::new();
        for (index, row) in diagram.rows.iter().enumerate() {
            let node = diagram.follow(node, actor.round * n + actor.me, index);
            // To hear a process that sends nothing matters only to the diagram.
            let inbox = row
                .heard
                .iter()
                .map(|&q| (q, row.corrupted.contains_key(&q)));
            let inbox = inbox.filter(|&(q, corrupted)| corrupted || sent[q].is_some());
            if node == FORBIDDEN || !inboxes.insert((node, inbox.collect_vec())) {
                continue;
            }
            for turn in self.forgeries(actor.round, row) {
                for (after, effects) in ways(world, round, (actor.me, &before), &sent, &turn) {
                    self.budget.spend(STATEMENTS_COST + work.take() / 2)?;
                    let outcome = Outcome {
                        state: self.id_of(after),
                        decided: effects.decided.clone(),
                        failed: effects.error.is_some(),
                        node,
                    };
                    if outcomes.insert(outcome.clone()) {
                        let mut turn = turn.clone();
                        effects.record_choices(&mut turn);
                        choices.push((outcome, self.turns.len() as Id));
                        self.turns.push(turn);
                    }
                }
            }
        }
        Ok(self.choices.entry(key).or_insert(choices.into()).clone())
    }

    /// `row` with each way to fill in its corrupted messages.
    pub fn forgeries<'r>(
        &self,
        round: usize,
        row: &'r Turn,
    ) -> impl Iterator<Item = Turn> + use<'r> {
        let rule = &self.algorithm.rounds[round].send;
        let fields = rule.as_ref().map_or(&[][..], |rule| &rule.fields);
        let width = fields.len();
        let holes = row.corrupted.iter().flat_map(|_| fields);
        let holes = holes.map(|field| self.values(field.value.ty)).collect_vec();
        holes
            .into_iter()
            .multi_cartesian_product()
            .map(move |values| {
                let (mut turn, mut values) = (row.clone(), values.into_iter());
                for fields in turn.corrupted.values_mut() {
                    fields.extend(values.by_ref().take(width));
                }
                turn
            })
    }

    fn values(&self, ty: Type) -> Vec<Value> {
        let mut values = match ty.base {
            Base::Bool => vec![Value::Bool(false), Value::Bool(true)],
            Base::Value => two_values(self.algorithm).map(Value::Int).collect(),
            Base::Int => {
                let phase = usize::try_from(&self.phase).expect("a search counts its phases");
                (0..=phase).map(|int| Value::Int(int.into())).collect()
            }
            Base::Proc => (0..self.instance.n).map(Value::Proc).collect(),
            Base::Enum(index) => {
                let constants = 0..self.algorithm.enums[index].constants.len();
                constants.map(Value::Constant).collect()
            }
            Base::Certificate(_) => unreachable!("refused as unsupported"),
        };
        values.extend(ty.optional.then_some(Value::None));
        values
    }
}

/// Or one, if the range of inputs holds no more.
pub(super) fn two_values(algorithm: &Algorithm) -> impl Iterator<Item = Int> + Clone {
    (0..2).map(|rank| small_input(algorithm, rank)).dedup()
}

//! What one process can do in one round, worked out once for each situation.

use std::cell::Cell;
use std::rc::Rc;

use indexmap::IndexSet;
use itertools::{Either, Itertools};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::budget::{Budget, OutOfBudget};
use super::diagram::{Diagram, FORBIDDEN, NodeId};
use crate::lang::{Algorithm, Base, Int};
use crate::semantics::step::send;
use crate::semantics::ways::ways;
use crate::semantics::world::World;
use crate::semantics::{
    Certificates, Instance, Link, Message, Process, ProcessState, State, Turn, Value,
};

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

/// What the faulty processes can do in a round.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Threat {
    /// Those that crash in it.
    pub crashing: SmallVec<[Process; 2]>,
    pub liars: SmallVec<[Process; 2]>,
    /// What a forged field can hold, as an index into `Moves::forgeries`.
    pub forgeries: Id,
    /// All must get the same inbox.
    pub is_consistent: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Outcome {
    /// Which inbox it ran on, if it did and the round must be consistent.
    pub inbox: Option<Id>,
    pub state: Id,
    pub decided: SmallVec<[Int; 1]>,
    pub failed: bool,
    /// What the diagram allows the processes and rounds that follow.
    pub node: NodeId,
}

/// Each outcome once, with one turn that gives it.
pub(super) type Choices = Rc<[(Outcome, Id)]>;

/// The id of the empty set of certificates.
pub(super) const NO_CERTIFICATES: Id = 0;

/// The id of the absence of a message.
const SILENCE: Id = 0;

pub(super) struct Moves<'a> {
    algorithm: &'a Algorithm,
    instance: &'a Instance,
    budget: &'a Budget,
    /// What an `any value` or a forged `value` can be.
    values: &'a [Int],
    phase: Int,
    states: IndexSet<ProcessState, FxBuildHasher>,
    messages: IndexSet<Option<Message>, FxBuildHasher>,
    turns: Vec<Turn>,
    sends: FxHashMap<Actor, Option<Id>>,
    certificates: IndexSet<Certificates, FxBuildHasher>,
    /// For each field of a round's message, the values that a forger has.
    forgeries: IndexSet<Vec<Vec<Value>>, FxBuildHasher>,
    inboxes: IndexSet<Vec<(Process, Vec<Value>)>, FxBuildHasher>,
    choices: FxHashMap<(Actor, Ids, Threat, NodeId), Choices>,
}

impl<'a> Moves<'a> {
    pub fn new(
        algorithm: &'a Algorithm,
        instance: &'a Instance,
        budget: &'a Budget,
        values: &'a [Int],
    ) -> Self {
        Self {
            algorithm,
            instance,
            budget,
            values,
            phase: Int::ONE,
            states: IndexSet::default(),
            messages: [None].into_iter().collect(),
            turns: Vec::new(),
            certificates: [Certificates::new()].into_iter().collect(),
            forgeries: IndexSet::default(),
            inboxes: IndexSet::default(),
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
            ..World::new(self.algorithm, self.instance, &self.phase, &work)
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

    /// The whole state in the current phase.
    pub fn spelt_out(&self, processes: &Ids, certificates: Id) -> State {
        State {
            phase: self.phase.clone(),
            processes: processes.iter().map(|&id| self.state(id).clone()).collect(),
            certificates: self.certificates[certificates as usize].clone(),
        }
    }

    /// What can be forged in `round`, and the certificates that exist once its messages are `sent`.
    pub fn evidence(&mut self, round: usize, processes: &Ids, known: Id, sent: &Ids) -> (Id, Id) {
        let algorithm = self.algorithm;
        if !algorithm.has_arbitrary_messages() && algorithm.certificates.is_empty() {
            return (self.forgeries.insert_full(Vec::new()).0 as Id, known);
        }
        let (mut state, work) = (self.spelt_out(processes, known), Cell::default());
        let world = World::of_state(algorithm, self.instance, &state, &work);
        let fields = algorithm.rounds[round].fields().iter();
        let values = fields.map(|field| world.values(field.value.ty, &|base| self.numbers(base)));
        let values = values.collect();
        let sent = sent.iter().map(|&id| self.messages[id as usize].clone());
        let certified = world.certified_by(round, &sent.collect_vec());
        state.certificates.extend(certified);
        (
            self.forgeries.insert_full(values).0 as Id,
            self.certificates.insert_full(state.certificates).0 as Id,
        )
    }

    fn numbers(&self, base: Base) -> Vec<Int> {
        let phase = usize::try_from(&self.phase).expect("a search counts its phases");
        match base {
            Base::Value => self.values.to_vec(),
            _ => (0..=phase).map(Int::from).collect(),
        }
    }

    pub fn choices(
        &mut self,
        diagram: &Diagram,
        actor: Actor,
        (offered, threat): (&Ids, &Threat),
        node: NodeId,
    ) -> Result<Choices, OutOfBudget> {
        let key = (actor, offered.clone(), threat.clone(), node);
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
            ..World::new(self.algorithm, self.instance, &phase, &work)
        };
        let round = &self.algorithm.rounds[actor.round];
        let before = self.state(actor.state).clone();
        let sent = offered.iter().map(|&id| self.messages[id as usize].clone());
        let sent = sent.collect_vec();
        let (mut inboxes, mut outcomes) = (FxHashSet::default(), FxHashSet::default());
        let mut choices = Vec::new();
        let crashes = threat.crashing.contains(&actor.me);
        let runs = before.is_active() && !crashes;
        for (index, row) in diagram.rows.iter().enumerate() {
            let node = diagram.follow(node, actor.round * n + actor.me, index);
            // To hear a process that sends nothing matters only to the diagram.
            let inbox = row
                .heard
                .iter()
                .map(|&q| (q, row.corrupted.contains_key(&q)));
            let inbox = inbox.filter(|&(q, corrupted)| {
                runs && (corrupted || sent[q].is_some() || threat.liars.contains(&q))
            });
            if node == FORBIDDEN || !inboxes.insert((node, inbox.collect_vec())) {
                continue;
            }
            let turns = match runs {
                true => Either::Left(self.attacks(row, threat)),
                false => Either::Right([Turn {
                    crashes,
                    ..self.plain_forgery(actor.round, row, &[])
                }]),
            };
            for turn in turns.into_iter() {
                let inbox = (runs && threat.is_consistent).then(|| {
                    let inbox = turn.inbox(actor.me, &sent).map(|(q, it)| (q, it.to_vec()));
                    self.inboxes.insert_full(inbox.collect()).0 as Id
                });
                for (after, effects) in ways(
                    world,
                    round,
                    (actor.me, &before),
                    &sent,
                    (&turn, self.values),
                ) {
                    self.budget.spend(STATEMENTS_COST + work.take() / 2)?;
                    let outcome = Outcome {
                        inbox,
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

    /// `row` with each way to fill in its forged messages, and to miss the last of those that crash.
    fn attacks(&self, row: &Turn, threat: &Threat) -> impl Iterator<Item = Turn> + use<> {
        let fields = &self.forgeries[threat.forgeries as usize];
        let (row, width) = (with_lies(row, &threat.liars), fields.len());
        let forged = row.corrupted.len() + row.lies.len();
        let holes = (0..forged).flat_map(|_| fields.clone()).collect_vec();
        let last = threat
            .crashing
            .iter()
            .copied()
            .filter(|it| row.heard.contains(it));
        let losses = last.powerset().collect_vec();
        let fillings = holes.into_iter().multi_cartesian_product();
        fillings
            .cartesian_product(losses)
            .map(move |(values, missed)| {
                let (mut turn, mut values) = (row.clone(), values.into_iter());
                for fields in turn.forged_mut() {
                    fields.extend(values.by_ref().take(width));
                }
                turn.missed.extend(missed);
                turn
            })
    }

    /// `row` with one way to fill in its forged messages, which needs no certificate.
    pub fn plain_forgery(&self, round: usize, row: &Turn, liars: &[Process]) -> Turn {
        let fields = self.algorithm.rounds[round].fields().iter();
        let plain = fields.map(|field| match field.value.ty.base {
            Base::Bool => Value::Bool(false),
            Base::Int | Base::Value => Value::Int(Int::ZERO),
            Base::Proc => Value::Proc(0),
            Base::Enum(_) => Value::Constant(0),
            Base::Certificate(_) => Value::None,
        });
        let mut turn = with_lies(row, liars);
        for fields in turn.forged_mut() {
            fields.extend(plain.clone());
        }
        turn
    }
}

/// `row` with a lie, so far without fields, from each liar whose message arrives intact.
fn with_lies(row: &Turn, liars: &[Process]) -> Turn {
    let heard = liars.iter().filter(|&&liar| row.link(liar) == Link::Intact);
    Turn {
        lies: heard.map(|&liar| (liar, Vec::new())).collect(),
        ..row.clone()
    }
}

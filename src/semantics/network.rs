//! Random coordinators and heard-of sets that satisfy a phase's constraints.
//!
//! A wish is drawn without regard to the constraints. If it breaks them, a walk starts from
//! choices that satisfy them and takes each step toward the wish that keeps them.

use std::cell::Cell;

use fastrand::Rng;
use itertools::Itertools;
use smallvec::SmallVec;

use super::conform::coordinator_by_rotation;
use super::evaluate::{Evaluator, Locals};
use super::formula::{distance, truth};
use super::wish::{Constraint, Wish, of_receiver};
use super::world::World;
use super::{Link, PhaseChoices, Process, Turn};
use crate::lang::{Coordinator, Expr, ExprKind};

/// Evaluation steps after which a walk stays where it is.
const WALK_WORK: u64 = 2_000_000;

/// Single changes tried for each link when full delivery breaks the constraints, and in all.
const REPAIRS_PER_LINK: usize = 16;
const MAX_REPAIRS: usize = 4000;

pub(super) struct Network<'a> {
    /// The start of the phase.
    world: World<'a>,
    constraints: Vec<Constraint<'a>>,
}

/// A link's round, receiver and sender.
type Place = (usize, Process, Process);

impl<'a> Network<'a> {
    pub fn new(world: World<'a>, also: Option<&'a Expr>) -> Self {
        let mut pending: Vec<&Expr> = world.algorithm.assumptions.iter().chain(also).collect();
        let mut constraints = Vec::new();
        while let Some(formula) = pending.pop() {
            match &formula.kind {
                ExprKind::And(parts) => pending.extend(parts),
                _ => constraints.push(Constraint {
                    formula,
                    rounds: formula.rounds_read(),
                    total: formula.is_total(),
                    of_receiver: of_receiver(formula),
                }),
            }
        }
        Self { world, constraints }
    }

    /// The rounds of which a constraint says `consistent`.
    pub fn consistent_rounds(&self) -> Vec<usize> {
        self.constraints
            .iter()
            .flat_map(|it| it.formula.consistent_rounds())
            .collect()
    }

    /// Whether a phase that has been run, so that `consistent` is known, keeps the constraints.
    pub fn is_kept_by(&self, choices: &PhaseChoices, consistent: &[bool]) -> bool {
        let world = World {
            consistent: Some(consistent),
            ..self.world.under(choices)
        };
        self.constraints
            .iter()
            .all(|it| truth(world, it.formula, None) == Ok(true))
    }

    /// Everybody hears everybody, under one coordinator.
    pub fn full(&self, rng: &mut Rng) -> Option<PhaseChoices> {
        let mut choices = self.hearing_all(Vec::new());
        self.agree_on_coordinator(&mut choices, rng)
            .then_some(choices)
    }

    pub fn random(&self, rng: &mut Rng) -> Option<PhaseChoices> {
        if self.is_hopeless() {
            return None;
        }
        let wish = Wish::random(self.world, &self.constraints, rng);
        let wished = PhaseChoices {
            coordinators: self.coordinators(rng),
            rounds: (0..self.world.algorithm.rounds.len())
                .map(|round| {
                    (0..wish.n)
                        .map(|receiver| turn_of(wish.row(round, receiver)))
                        .collect()
                })
                .collect(),
        };
        if self.allows(&wished) {
            return Some(wished);
        }
        let mut choices = self.hearing_all(wished.coordinators.clone());
        if !self.allows(&choices) && !self.agree_on_coordinator(&mut choices, rng) {
            choices = self.repair(if rng.bool() { wished } else { choices }, rng)?;
        }
        self.walk(&mut choices, &wish, rng);
        Some(choices)
    }

    /// No choice mends what speaks only of the state, and a repair would try for long.
    fn is_hopeless(&self) -> bool {
        // This is no part of the work that a walk may do.
        let (work, mut locals) = (Cell::default(), Locals::new());
        let world = World {
            work: &work,
            ..self.world
        };
        let constraints = self.constraints.iter();
        let mut settled = constraints.filter(|it| it.formula.is_about_state());
        settled.any(|it| {
            let mut evaluator = Evaluator::new(world, &mut locals).knowing_total(it.total);
            evaluator.truth(it.formula) != Ok(true)
        })
    }

    fn hearing_all(&self, coordinators: Vec<Process>) -> PhaseChoices {
        let n = self.world.instance.n;
        let rounds = vec![vec![Turn::hearing_all(n); n]; self.world.algorithm.rounds.len()];
        PhaseChoices {
            coordinators,
            rounds,
        }
    }

    fn allows(&self, choices: &PhaseChoices) -> bool {
        self.still_allows(choices, None, None)
    }

    /// Checks what a change may have broken, if it is known to lie in one round or at one receiver.
    fn still_allows(
        &self,
        choices: &PhaseChoices,
        round: Option<usize>,
        receiver: Option<Process>,
    ) -> bool {
        let world = self.world.under(choices);
        let mut locals = Locals::new();
        self.constraints
            .iter()
            .filter(|constraint| round.is_none_or(|round| constraint.rounds.contains(&round)))
            .all(|constraint| {
                let mut evaluator =
                    Evaluator::new(world, &mut locals).knowing_total(constraint.total);
                let truth = match constraint.of_receiver.zip(receiver) {
                    Some((body, receiver)) => {
                        evaluator.binding(receiver, |inner| inner.truth(body))
                    }
                    None => evaluator.truth(constraint.formula),
                };
                truth == Ok(true)
            })
    }

    fn led_by(&self, leader: Process) -> Vec<Process> {
        let n = self.world.instance.n;
        match self.world.algorithm.coordinator {
            None => Vec::new(),
            Some(Coordinator::Rotating) => vec![coordinator_by_rotation(self.world.phase, n); n],
            Some(_) => vec![leader; n],
        }
    }

    fn coordinators(&self, rng: &mut Rng) -> Vec<Process> {
        let n = self.world.instance.n;
        let mut coordinators = self.led_by(rng.usize(..n));
        if self.world.algorithm.coordinator == Some(Coordinator::Any) {
            let (rival, mood) = (rng.usize(..n), rng.u8(..8));
            for coordinator in &mut coordinators {
                match mood {
                    0 => *coordinator = rng.usize(..n),
                    1 | 2 if rng.bool() => *coordinator = rival,
                    _ => {}
                }
            }
        }
        coordinators
    }

    /// Looks for a common coordinator under which the constraints hold.
    fn agree_on_coordinator(&self, choices: &mut PhaseChoices, rng: &mut Rng) -> bool {
        let n = self.world.instance.n;
        let first = rng.usize(..n);
        let is_free = matches!(
            self.world.algorithm.coordinator,
            Some(Coordinator::Any | Coordinator::Shared)
        );
        (first..first + if is_free { n } else { 1 }).any(|leader| {
            choices.coordinators = self.led_by(leader % n);
            (leader == first || self.world.work.get() <= WALK_WORK) && self.allows(choices)
        })
    }

    fn walk(&self, choices: &mut PhaseChoices, wish: &Wish, rng: &mut Rng) {
        let (n, rounds) = (wish.n, self.world.algorithm.rounds.len());
        let mut order: SmallVec<[Process; 8]> = (0..n).collect();
        rng.shuffle(&mut order);
        let column = |round, sender| (0..n).map(move |receiver| (round, receiver, sender));
        // Taking a sender's links together keeps heard-of sets equal where they must be.
        let by_sender = rng.u8(..3);
        if by_sender == 0 {
            for &sender in &order {
                self.step(
                    choices,
                    wish,
                    None,
                    (0..rounds).flat_map(|round| column(round, sender)),
                );
            }
        }
        for round in 0..rounds {
            let matrix = (0..n).flat_map(|sender| column(round, sender));
            if self.step(choices, wish, Some(round), matrix) {
                continue;
            }
            rng.shuffle(&mut order);
            if by_sender < 2
                && (1..n).all(|receiver| wish.row(round, receiver) == wish.row(round, 0))
            {
                for &sender in &order {
                    self.step(choices, wish, Some(round), column(round, sender));
                }
                continue;
            }
            for &receiver in &order {
                let first = rng.usize(..n);
                let mut width = n;
                while width > 0 {
                    let part = (first..first + width).map(|sender| (round, receiver, sender % n));
                    if self.step(choices, wish, Some(round), part) {
                        break;
                    }
                    width = width * 2 / 3;
                }
            }
        }
    }

    /// Grants the wish at `places`, unless that breaks a constraint.
    fn step(
        &self,
        choices: &mut PhaseChoices,
        wish: &Wish,
        round: Option<usize>,
        places: impl Iterator<Item = Place>,
    ) -> bool {
        if self.world.work.get() > WALK_WORK {
            return false;
        }
        let mut undo = SmallVec::<[(Place, Link); 32]>::new();
        for (round, receiver, sender) in places {
            let turn = &mut choices.rounds[round][receiver];
            let (old, new) = (turn.link(sender), wish.row(round, receiver)[sender]);
            if old != new {
                turn.set_link(sender, new);
                undo.push(((round, receiver, sender), old));
            }
        }
        let mut receivers = undo.iter().map(|&((_, receiver, _), _)| receiver);
        if undo.is_empty() || self.still_allows(choices, round, receivers.all_equal_value().ok()) {
            return true;
        }
        for ((round, receiver, sender), old) in undo {
            choices.rounds[round][receiver].set_link(sender, old);
        }
        false
    }

    /// Climbs toward constraints that demand loss, corruption or rival coordinators.
    fn repair(&self, mut choices: PhaseChoices, rng: &mut Rng) -> Option<PhaseChoices> {
        let (n, rounds) = (self.world.instance.n, self.world.algorithm.rounds.len());
        let kinds = Link::allowed_by(self.world.algorithm);
        let mut best = self.distance(&choices);
        // One evaluation may cost n³ steps.
        let affordable = WALK_WORK as usize * 8 / n.saturating_pow(3);
        for _ in 0..(REPAIRS_PER_LINK * rounds * n * n)
            .min(MAX_REPAIRS)
            .min(affordable)
        {
            if best == 0 {
                break;
            }
            let (round, receiver, sender) = (rng.usize(..rounds), rng.usize(..n), rng.usize(..n));
            let old_link = choices.rounds[round][receiver].link(sender);
            let old_coordinator = choices.coordinators.get(receiver).copied();
            if self.world.algorithm.coordinator == Some(Coordinator::Any) && rng.u8(..4) == 0 {
                choices.coordinators[receiver] = sender;
            } else {
                choices.rounds[round][receiver].set_link(sender, kinds[rng.usize(..kinds.len())]);
            }
            match self.distance(&choices) {
                nearer if nearer <= best => best = nearer,
                _ => {
                    choices.rounds[round][receiver].set_link(sender, old_link);
                    if let Some(coordinator) = old_coordinator {
                        choices.coordinators[receiver] = coordinator;
                    }
                }
            }
        }
        self.allows(&choices).then_some(choices)
    }

    fn distance(&self, choices: &PhaseChoices) -> u64 {
        let world = self.world.under(choices);
        let of = |constraint: &Constraint| {
            distance(
                &mut Evaluator::new(world, &mut Locals::new()),
                constraint.formula,
                true,
            )
        };
        self.constraints
            .iter()
            .map(|constraint| u64::from(of(constraint).unwrap_or(u32::MAX)))
            .sum()
    }
}

pub(super) fn turn_of(row: &[Link]) -> Turn {
    let mut turn = Turn::default();
    for (sender, &link) in row.iter().enumerate() {
        if link != Link::Lost {
            turn.heard.insert(sender);
        }
        if link == Link::Corrupted {
            turn.corrupted.insert(sender, Vec::new());
        }
    }
    turn
}

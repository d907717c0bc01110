//! Seeded random phases.

use std::cell::Cell;

use fastrand::Rng;
use smallvec::{SmallVec, smallvec};

use super::adversary::{Adversary, corrupt, number};
use super::literals::{named_values, small_input};
use super::network::Network;
use super::step::{Chooser, Message, is_consistent, receive, send};
use super::world::{World, have_equal_links};
use super::{Instance, PhaseChoices, Process, RunError, State};
use crate::lang::{Algorithm, Base, Expr, Int, Site};

#[derive(Clone, Debug)]
pub(crate) struct PhaseOutcome {
    /// The start of the next phase; after an error, the state in which the run ended.
    pub state: State,
    /// Every `decide` that ran, in order.
    pub decided: Vec<(Process, Int)>,
    pub error: Option<RunError>,
}

/// A phase from `state` that satisfies the assumptions and `also`. `None` does not show that there is none.
pub(crate) fn random_phase(
    algorithm: &Algorithm,
    instance: &Instance,
    state: &State,
    also: Option<&Expr>,
    rng: &mut Rng,
) -> Option<(PhaseChoices, PhaseOutcome)> {
    let work = Cell::default();
    let world = World::of_state(algorithm, instance, state, &work);
    let network = Network::new(world, also);
    let choices = network.random(rng)?;
    let suspicion = [0.0, 0.5, 1.0, 1.0][rng.usize(..4)];
    let adversary = Adversary::new(world, false, rng);
    play(
        (world, state),
        &network,
        choices,
        adversary,
        Dice::new(rng, suspicion),
    )
}

/// A phase with one coordinator and no loss, corruption, crash or suspicion, if the assumptions and
/// `also` allow it. Byzantine processes still lie.
pub(crate) fn full_phase(
    algorithm: &Algorithm,
    instance: &Instance,
    state: &State,
    also: Option<&Expr>,
    rng: &mut Rng,
) -> Option<(PhaseChoices, PhaseOutcome)> {
    let work = Cell::default();
    let world = World::of_state(algorithm, instance, state, &work);
    let network = Network::new(world, also);
    let choices = network.full(rng)?;
    let (adversary, suspicion) = (Adversary::new(world, true, rng), 0.0);
    play(
        (world, state),
        &network,
        choices,
        adversary,
        Dice::new(rng, suspicion),
    )
}

/// Inputs within the file's range: all different, or mostly from two or three small values.
pub(crate) fn random_inputs(algorithm: &Algorithm, n: usize, rng: &mut Rng) -> Vec<Int> {
    let kinds = [1, 2, 2, 2, 2, 3, 3, n][rng.usize(..8)];
    let shift = usize::from(rng.u8(..4) == 0);
    let mut ranks: Vec<usize> = (0..n).collect();
    match rng.u8(..3) {
        0 => rng.shuffle(&mut ranks),
        _ => ranks.fill_with(|| rng.usize(..kinds)),
    }
    let inputs = ranks
        .into_iter()
        .map(|it| small_input(algorithm, shift + it));
    inputs.collect()
}

struct Dice<'a> {
    rng: &'a mut Rng,
    /// How often `suspected` answers true.
    suspicion: f32,
    /// How often a choice follows the fashion, which says for each site what all are to take. A
    /// quorum that must all take one branch would otherwise seldom do so.
    conformity: f32,
    fashion: u64,
}

impl<'a> Dice<'a> {
    fn new(rng: &'a mut Rng, suspicion: f32) -> Self {
        Self {
            conformity: [0.0, 0.7, 1.0][rng.usize(..3)],
            fashion: rng.u64(..),
            rng,
            suspicion,
        }
    }
}

impl Chooser for Dice<'_> {
    fn pick(&mut self, site: Site, options: &[usize]) -> usize {
        let fashionable = Rng::with_seed(self.fashion ^ site as u64).usize(..options.len());
        match self.rng.f32() < self.conformity {
            true => options[fashionable],
            false => options[self.rng.usize(..options.len())],
        }
    }

    fn value(&mut self, site: Site, world: World) -> Int {
        let algorithm = world.algorithm;
        let rng = &mut match self.rng.f32() < self.conformity {
            true => Rng::with_seed(self.fashion ^ site as u64),
            false => self.rng.fork(),
        };
        let drawn = match rng.u8(..6) {
            0 => rng.choice(named_values(algorithm)),
            1..4 => None,
            _ => Some(number(world, Base::Value, rng)),
        };
        let allowed = drawn.filter(|value| algorithm.is_in_range(value));
        allowed.unwrap_or_else(|| small_input(algorithm, rng.usize(..=world.instance.n)))
    }

    fn suspects(&mut self, _: Site, _: &[Process]) -> bool {
        self.rng.f32() < self.suspicion
    }
}

/// Runs a phase whose heard-of sets are settled, and fills in the other choices. `None` if a round
/// that had to be consistent was not.
fn play(
    (world, start): (World, &State),
    network: &Network,
    mut choices: PhaseChoices,
    adversary: Option<Adversary>,
    mut dice: Dice,
) -> Option<(PhaseChoices, PhaseOutcome)> {
    let algorithm = world.algorithm;
    let world = World {
        coordinators: &choices.coordinators,
        ..world
    };
    let demanded = network.consistent_rounds();
    let mut consistent: SmallVec<[bool; 8]> = smallvec![true; algorithm.rounds.len()];
    let mut outcome = PhaseOutcome {
        state: start.clone(),
        decided: Vec::new(),
        error: None,
    };
    let mut sent: SmallVec<[Option<Message>; 8]> = SmallVec::new();
    for (index, (round, turns)) in algorithm.rounds.iter().zip(&mut choices.rounds).enumerate() {
        let before = world.holding(&outcome.state);
        let is_common = demanded.contains(&index) && have_equal_links(turns);
        for me in (0..turns.len()).filter(|_| algorithm.corruptible) {
            match is_common && me > 0 {
                true => turns[me].corrupted = turns[0].corrupted.clone(),
                false => corrupt(before, round.fields(), &mut turns[me], dice.rng),
            }
        }
        if outcome.error.is_some() {
            continue;
        }
        let error_at = |process, undefined| RunError {
            undefined,
            process,
            round: Some(index),
        };
        sent.clear();
        for (me, own) in outcome.state.processes.iter().enumerate() {
            match send(world, round, me, own) {
                Ok(message) => sent.push(message),
                Err(undefined) => outcome.error = outcome.error.or(Some(error_at(me, undefined))),
            }
        }
        if outcome.error.is_some() {
            continue;
        }
        if let Some(adversary) = &adversary {
            adversary.crash(before, turns, is_common, dice.rng);
            adversary.lie(before, (round.fields(), &sent), turns, is_common, dice.rng);
        }
        consistent[index] =
            !demanded.contains(&index) || is_consistent(before.processes, &sent, turns);
        let certified = before.certified_by(index, &sent);
        outcome.state.certificates.extend(certified);
        for (me, (own, turn)) in outcome.state.processes.iter_mut().zip(turns).enumerate() {
            let Ok(effects) = receive(world, round, (me, own), &sent, turn, &mut dice) else {
                unreachable!("the dice pick among the options");
            };
            effects.record_choices(turn);
            outcome.error = outcome
                .error
                .or(effects.error.map(|undefined| error_at(me, undefined)));
            outcome
                .decided
                .extend(effects.decided.into_iter().map(|value| (me, value)));
        }
    }
    if outcome.error.is_none() {
        outcome.state.phase += Int::ONE;
    }
    let is_allowed = !consistent.contains(&false) || network.is_kept_by(&choices, &consistent);
    is_allowed.then_some((choices, outcome))
}

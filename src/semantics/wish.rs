//! The heard-of sets that a random phase would like to have, and the constraints on them.

use fastrand::Rng;
use itertools::Itertools;

use super::loss::Loss;
use super::quorums::confine_to_quorums;
use super::world::World;
use super::{Link, Process};
use crate::lang::{Domain, Expr, ExprKind, FoldOp, synchronous};

/// A conjunct of the assumptions, or of what else the phase must satisfy.
pub(super) struct Constraint<'a> {
    pub formula: &'a Expr,
    pub rounds: Vec<usize>,
    pub total: bool,
    /// The `F` of `forall p in procs: F`, if it reads no heard-of set but those of `p`.
    pub of_receiver: Option<&'a Expr>,
}

pub(super) fn of_receiver(formula: &Expr) -> Option<&Expr> {
    let ExprKind::Fold(fold) = &formula.kind else {
        return None;
    };
    let is_own = |(_, receiver): &(usize, &Expr)| receiver.kind == ExprKind::Local(0);
    let is_universal = fold.op == FoldOp::Forall && fold.domain == Domain::Procs;
    (fold.body.as_ref()).filter(|body| is_universal && body.heard_of_sets().iter().all(is_own))
}

/// A link for every place.
pub(super) struct Wish {
    pub n: usize,
    links: Vec<Link>,
}

impl Wish {
    pub fn row(&self, round: usize, receiver: Process) -> &[Link] {
        &self.links[(round * self.n + receiver) * self.n..][..self.n]
    }

    pub fn random(world: World, constraints: &[Constraint], rng: &mut Rng) -> Self {
        let (n, rounds) = (world.instance.n, world.algorithm.rounds.len());
        let mut links = vec![Link::Intact; rounds * n * n];
        let mood = rng.u8(..16);
        let rough_round = rng.usize(..rounds.max(1));
        let loss = Loss::random(n, rng);
        for round in 0..rounds {
            let matrix = round * n * n..(round + 1) * n * n;
            match mood {
                0 | 8.. => {}
                1 if round > 0 => links.copy_within(..n * n, matrix.start),
                1 | 2 => loss.apply(&mut links[matrix], n, rng),
                3 if round != rough_round => {}
                _ => Loss::random(n, rng).apply(&mut links[matrix], n, rng),
            }
        }
        if mood >= 8 {
            confine_to_quorums(&mut links, n, rng);
        }
        if world.algorithm.corruptible && rng.u8(..4) > 0 {
            corrupt(world, &mut links, rng);
        }
        let_liars_choose(world, &mut links, rng);
        meet_plain_demands(world, constraints, &mut links);
        Self { n, links }
    }
}

/// A Byzantine process is heard where it likes, whatever the loss around it.
fn let_liars_choose(world: World, links: &mut [Link], rng: &mut Rng) {
    let processes = world.processes;
    for liar in processes.iter().positions(|own| own.is_byzantine()) {
        let Some(silence) =
            [None, Some(0.0), Some(0.0), Some(0.2), Some(0.5), Some(1.0)][rng.usize(..6)]
        else {
            continue;
        };
        for row in links.chunks_mut(processes.len()) {
            row[liar] = if rng.f32() < silence {
                Link::Lost
            } else {
                Link::Intact
            };
        }
    }
}

/// Spares the walk those constraints that are just `synchronous(r)` or `consistent(r)`.
fn meet_plain_demands(world: World, constraints: &[Constraint], links: &mut [Link]) {
    let (processes, n) = (world.processes, world.instance.n);
    let has_byzantine = world.algorithm.faults.byzantine.is_some();
    for constraint in constraints {
        let [round] = constraint.rounds[..] else {
            continue;
        };
        let matrix = &mut links[round * n * n..][..n * n];
        if constraint.formula.kind == ExprKind::Consistent(round) {
            (1..n).for_each(|receiver| matrix.copy_within(..n, receiver * n));
        } else if *constraint.formula == synchronous(round, has_byzantine, 0) {
            for (link, sender) in matrix.iter_mut().zip(processes.iter().cycle()) {
                if *link == Link::Lost && !sender.is_byzantine() {
                    *link = Link::Intact;
                }
            }
        }
    }
}

fn corrupt(world: World, links: &mut [Link], rng: &mut Rng) {
    let n = world.instance.n;
    let most = if rng.bool() { 1 } else { rng.usize(1..=n) };
    let always = rng.bool();
    let liar = rng.bool().then(|| rng.usize(..n));
    for row in links.chunks_mut(n) {
        let first = liar.unwrap_or_else(|| rng.usize(..n));
        for offset in 0..if always { most } else { rng.usize(..=most) } {
            row[(first + offset) % n] = Link::Corrupted;
        }
    }
}

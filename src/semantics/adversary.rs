//! What faulty processes and a corrupting network do in a random phase.

use std::sync::Arc;

use fastrand::Rng;
use itertools::Itertools;

use super::world::World;
use super::{Certified, Fault, Faulty, Instance, Message, ProcessState, Turn, Value};
use crate::lang::{Algorithm, Base, Field, Int, Type};

/// Faulty processes within the bounds, and mostly as many as they allow.
pub(crate) fn random_faulty(algorithm: &Algorithm, instance: &Instance, rng: &mut Rng) -> Faulty {
    let (mut correct, mut faulty) = ((0..instance.n).collect_vec(), Faulty::new());
    for fault in [Fault::Byzantine, Fault::Crash] {
        let most = fault.most(algorithm, instance).min(correct.len());
        let fewer = most > 0 && rng.u8(..6) == 0;
        for _ in 0..if fewer { rng.usize(..most) } else { most } {
            faulty.insert(correct.swap_remove(rng.usize(..correct.len())), fault);
        }
    }
    faulty
}

/// The faulty processes' plan for one phase. The liars collude: they split the others into two
/// sides, and round after round push each side toward a value of its own.
pub(super) struct Adversary {
    /// The chance that a process crashes in a round.
    crash: f32,
    /// Or else just one crashes, and its last message reaches just one other.
    is_aimed: bool,
    /// Each process's side, 0 or 1.
    sides: Vec<usize>,
    favoured: [Int; 2],
}

impl Adversary {
    /// `None` if no process is faulty.
    pub fn new(world: World, is_calm: bool, rng: &mut Rng) -> Option<Self> {
        world.processes.iter().find_map(|own| own.fault)?;
        let crashes = if is_calm {
            0.0
        } else {
            [0.0, 0.3, 0.5, 0.7][rng.usize(..4)]
        };
        let is_split = !is_calm && rng.u8(..3) > 0;
        let sides = (0..world.instance.n).map(|_| usize::from(is_split && rng.bool()));
        let sides = sides.collect();
        let first = number(world, Base::Value, rng);
        let others = (0..4).map(|_| number(world, Base::Value, rng));
        let second = others
            .find_or_last(|other| *other != first)
            .unwrap_or_default();
        Some(Self {
            crash: crashes / world.algorithm.rounds.len() as f32,
            is_aimed: !is_calm && rng.u8(..3) == 0,
            sides,
            favoured: [first, second],
        })
    }

    /// Lets some crash. If the round `is_common`, a last message reaches all or none.
    pub fn crash(&self, world: World, turns: &mut [Turn], is_common: bool, rng: &mut Rng) {
        let is_due = |own: &ProcessState| own.fault == Some(Fault::Crash) && !own.crashed;
        let due = world.processes.iter().positions(is_due).collect_vec();
        // The one that knows what fewest others do takes most to the grave.
        let peers = |sender: &usize| {
            let running = world.processes.iter().filter(|own| !own.crashed);
            running
                .filter(|own| own.vars == world.processes[*sender].vars)
                .count()
        };
        let loner = self
            .is_aimed
            .then(|| rng.choice(due.iter().copied().min_set_by_key(peers)));
        for &sender in &due {
            let is_spared = match loner {
                Some(loner) => {
                    loner != Some(sender) || rng.usize(..world.algorithm.rounds.len()) > 0
                }
                None => rng.f32() >= self.crash,
            };
            if is_spared {
                continue;
            }
            turns[sender].crashes = true;
            // A value stays hidden longest if it passes from one crashing process to the next.
            let heirs = due
                .iter()
                .copied()
                .filter(|&other| other != sender)
                .collect_vec();
            let heir = rng
                .choice(heirs)
                .filter(|_| rng.bool())
                .unwrap_or(rng.usize(..turns.len()));
            let pattern = match (is_common, self.is_aimed) {
                (true, _) => rng.u8(..2),
                (_, true) => 2,
                _ => rng.u8(..6),
            };
            for (receiver, turn) in turns.iter_mut().enumerate() {
                let is_missed = match pattern {
                    0 | 1 => pattern == 0,
                    2 | 3 => receiver != heir,
                    _ => rng.bool(),
                };
                turn.missed.extend(is_missed.then_some(sender));
            }
        }
    }

    /// Says what arrives from each Byzantine process that is heard; the same everywhere if the
    /// round `is_common`. The liars know what the others have `sent`.
    pub fn lie(
        &self,
        world: World,
        (fields, sent): (&[Field], &[Option<Message>]),
        turns: &mut [Turn],
        is_common: bool,
        rng: &mut Rng,
    ) {
        let liars = world
            .processes
            .iter()
            .positions(ProcessState::is_byzantine)
            .collect_vec();
        if liars.is_empty() {
            return;
        }
        // Through corruption, an honest process may hold a certificate that a liar cannot show.
        let is_fit = |message: &&Message| world.forgery(&message.fields).is_none();
        let fit = sent.iter().map(|it| it.as_ref().filter(is_fit).cloned());
        let sent = &fit.collect_vec()[..];
        let stories = [0, 1].map(|side| self.story(world, (fields, sent), side, rng));
        let manner = rng.u8(..8);
        for (receiver, turn) in turns.iter_mut().enumerate() {
            if !world.processes[receiver].runs(turn) {
                continue;
            }
            for &liar in liars.iter().filter(|liar| turn.heard.contains(liar)) {
                let lie = match (manner, &sent[receiver]) {
                    _ if is_common => stories[0].clone(),
                    (0, _) => self.story(world, (fields, sent), rng.usize(..2), rng),
                    // To agree with each is the surest way to lift two values over a threshold.
                    (1..=3, Some(own)) => own.fields.to_vec(),
                    _ => stories[self.sides[receiver]].clone(),
                };
                turn.lies.insert(liar, lie);
            }
        }
    }

    /// A message for one side: a copy of an honest one, or one that backs the side's value.
    fn story(
        &self,
        world: World,
        (fields, sent): (&[Field], &[Option<Message>]),
        side: usize,
        rng: &mut Rng,
    ) -> Vec<Value> {
        let honest = rng.choice(sent.iter().flatten().collect_vec());
        if let Some(honest) = honest.filter(|_| rng.u8(..3) == 0) {
            return honest.fields.to_vec();
        }
        let mut story = message(world, fields, rng);
        // A value is most believable if it is the one in the certificate that comes with it.
        let attested = story.iter().find_map(|field| {
            let Value::Certificate(certificate) = field else {
                return None;
            };
            let declared = world.algorithm.certified_fields(certificate.kind).iter();
            let mut contents = declared.zip(&certificate.fields);
            contents
                .find_map(|(field, it)| (field.value.ty.base == Base::Value).then(|| it.clone()))
        });
        let backed = attested.unwrap_or_else(|| Value::Int(self.favoured[side].clone()));
        for (value, field) in story.iter_mut().zip(fields) {
            let ty = field.value.ty;
            if ty.base == Base::Value && (ty.optional || backed != Value::None) && rng.u8(..8) > 0 {
                value.clone_from(&backed);
            }
        }
        story
    }
}

/// Makes up the fields of the corrupted messages in `turn`.
pub(super) fn corrupt(world: World, declared: &[Field], turn: &mut Turn, rng: &mut Rng) {
    // Those that agree are the ones that reach a threshold.
    let agree = rng.u8(..4) > 0;
    let mut previous: Option<&Vec<Value>> = None;
    for fields in turn.corrupted.values_mut() {
        *fields = match previous {
            Some(previous) if agree => previous.clone(),
            _ => message(world, declared, rng),
        };
        previous = Some(fields);
    }
}

fn message(world: World, fields: &[Field], rng: &mut Rng) -> Vec<Value> {
    fields
        .iter()
        .map(|field| value(world, field.value.ty, rng))
        .collect()
}

/// Mostly one of the values in play.
fn value(world: World, ty: Type, rng: &mut Rng) -> Value {
    if ty.optional && rng.u8(..4) == 0 {
        return Value::None;
    }
    match ty.base {
        Base::Bool => Value::Bool(rng.bool()),
        Base::Proc => Value::Proc(rng.usize(..world.instance.n)),
        Base::Enum(index) => {
            Value::Constant(rng.usize(..world.algorithm.enums[index].constants.len()))
        }
        Base::Int | Base::Value => Value::Int(number(world, ty.base, rng)),
        Base::Certificate(kind) if world.can_forge(kind) => {
            let phase = (world.phase + Int::from(rng.i8(-2..=1))).max(Int::ONE);
            let fields = message(world, world.algorithm.certified_fields(kind), rng);
            Value::Certificate(Arc::new(Certified {
                kind,
                phase,
                fields,
            }))
        }
        // A field of this type is always optional, as no variable can start with a certificate.
        Base::Certificate(kind) => {
            let existing = world.certificates.iter().filter(|it| it.kind == kind);
            rng.choice(existing.collect_vec())
                .cloned()
                .map_or(Value::None, Value::Certificate)
        }
    }
}

pub(super) fn number(world: World, base: Base, rng: &mut Rng) -> Int {
    let own = &world.processes[rng.usize(..world.instance.n)];
    let index = rng.usize(..=own.vars.len());
    let held = match own.vars.get(index) {
        Some(Value::Int(held)) if world.algorithm.vars[index].ty.base == base => held.clone(),
        _ if base == Base::Value => own.input.clone(),
        _ => world.phase.clone(),
    };
    match rng.u8(..8) {
        0 => held + Int::ONE,
        1 => held - Int::ONE,
        2 | 3 => rng.u8(..2).into(),
        _ => held,
    }
}

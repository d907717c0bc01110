//! From what a model prints along a trail to a run of our own.

use crate::export::promela::Event;
use crate::lang::{Algorithm, Base, Type};
use crate::semantics::{Fault, Faulty, Instance, PhaseChoices, Run, Start, Turn, Value};

/// The run that `replay` tells of. A process that takes no turn, having crashed, hears nobody.
pub(super) fn run_of(
    algorithm: &Algorithm,
    instance: &Instance,
    none: i64,
    replay: &str,
) -> Option<Run> {
    let n = instance.n;
    let index = |number: i64| usize::try_from(number).ok();
    let members = |bits: i64| (0..n).filter(move |process| bits >> process & 1 == 1);
    let (mut inputs, mut phases) = (Vec::new(), Vec::<PhaseChoices>::new());
    let (mut round, mut receiver) = (0, 0);
    let (mut faulty, mut liars) = (Faulty::new(), 0);
    for (event, numbers) in replay.lines().filter_map(Event::parse) {
        match (event, &numbers[..]) {
            (Event::Faulty, &[all, byzantine]) => {
                faulty.extend(members(all).map(|process| (process, Fault::Crash)));
                faulty.extend(members(byzantine).map(|process| (process, Fault::Byzantine)));
                liars = byzantine;
            }
            (Event::Input, &[input]) => inputs.push(input.into()),
            (Event::Phase, []) => phases.push(PhaseChoices {
                coordinators: Vec::new(),
                rounds: vec![vec![Turn::default(); n]; algorithm.rounds.len()],
            }),
            (Event::Coordinator, &[coord]) => phases.last_mut()?.coordinators.push(index(coord)?),
            (_, numbers) => {
                if let (Event::Turn, &[of_round, of_process, ..]) = (event, numbers) {
                    (round, receiver) = (index(of_round)?, index(of_process)?);
                }
                let turns = phases.last_mut()?.rounds.get_mut(round)?;
                let turn = turns.get_mut(receiver)?;
                let fields = algorithm.rounds[round].fields();
                match (event, numbers) {
                    (Event::Turn, &[_, _, heard, corrupt]) => {
                        *turn = Turn::default();
                        turn.heard.extend(members(heard));
                        let blank = |senders| members(senders).map(|from| (from, Vec::new()));
                        turn.corrupted.extend(blank(corrupt));
                        turn.lies.extend(blank(heard & liars & !corrupt));
                    }
                    (Event::Crash, []) => turn.crashes = true,
                    (Event::Missed, &[senders]) => turn.missed.extend(members(senders)),
                    (Event::Forged, &[sender, number]) => {
                        let sender = &index(sender)?;
                        let forged =
                            (turn.corrupted.get_mut(sender)).or(turn.lies.get_mut(sender))?;
                        forged.push(value(fields.get(forged.len())?.value.ty, number, none)?);
                    }
                    (Event::Pick, &[site, taken]) => {
                        turn.picks.insert(index(site)?, index(taken)?);
                    }
                    (Event::Value, &[site, value]) => {
                        turn.values.insert(index(site)?, value.into());
                    }
                    (Event::Suspect, &[site, folds, digits]) => {
                        let (digits, places) = (index(digits)?, 0..u32::try_from(folds).ok()?);
                        let bound = places.rev().map(|place| digits / n.pow(place) % n);
                        turn.suspicions.insert((index(site)?, bound.collect()));
                    }
                    _ => return None,
                }
            }
        }
    }
    for phase in &mut phases {
        fill_unread_messages(algorithm, phase, none)?;
    }
    Some(Run {
        instance: instance.clone(),
        start: Start::Inputs(inputs),
        faulty,
        phases,
    })
}

/// The model chooses no fields for a forged message that its receiver does not read.
fn fill_unread_messages(algorithm: &Algorithm, phase: &mut PhaseChoices, none: i64) -> Option<()> {
    for (round, turns) in algorithm.rounds.iter().zip(&mut phase.rounds) {
        for forged in turns.iter_mut().flat_map(Turn::forged_mut) {
            for field in &round.fields()[forged.len()..] {
                forged.push(value(field.value.ty, 0, none)?);
            }
        }
    }
    Some(())
}

fn value(ty: Type, number: i64, none: i64) -> Option<Value> {
    Some(match ty.base {
        _ if number == none => Value::None,
        Base::Bool => Value::Bool(number != 0),
        Base::Int | Base::Value => Value::Int(number.into()),
        Base::Proc => Value::Proc(number.try_into().ok()?),
        Base::Enum(_) => Value::Constant(number.try_into().ok()?),
        Base::Certificate(_) => unreachable!("certificates are refused"),
    })
}

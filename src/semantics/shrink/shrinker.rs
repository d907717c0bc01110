//! Edits of phases, faults and deliveries, each kept if the run still breaks the property.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::numbers::{drop_phases, turns};
use crate::lang::{Algorithm, Base, Coordinator, Int, Property};
use crate::semantics::conform::coordinator_by_rotation;
use crate::semantics::{Link, PhaseChoices, Process, Run, Start, Turn, Value, execute_prefix};

/// Evaluation steps after which the run stays as it is: about a second.
const WORK: u64 = 10_000_000;

/// What a turn costs to copy and record, in evaluation steps.
const TURN_WORK: usize = 20;

/// A run that still breaks `property`, with as few phases and faulty processes, as little loss,
/// corruption, lying and suspicion, and as small values as single changes reach. Any other run is returned as it is.
/// The parameters keep their values.
pub(crate) fn shrink(algorithm: &Algorithm, run: Run, property: Property) -> Run {
    let set = run.instance.params.iter().cloned().map(Some).collect_vec();
    shrink_with_params(algorithm, run, property, &set, &|| false)
}

/// Like [`shrink`], but it also lowers the parameters that are not `set`, and ends early once
/// `is_stopped`.
pub(crate) fn shrink_with_params(
    algorithm: &Algorithm,
    run: Run,
    property: Property,
    set: &[Option<Int>],
    is_stopped: &dyn Fn() -> bool,
) -> Run {
    let mut shrinker = Shrinker {
        set,
        is_stopped,
        algorithm,
        property,
        run,
        work: 0,
        changed: false,
    };
    if !shrinker.accept(shrinker.run.clone()) {
        return shrinker.run;
    }
    // Coarse changes come first, so that a large run gains most before the work runs out.
    shrinker.changed = true;
    while std::mem::take(&mut shrinker.changed) {
        shrinker.renumber_values();
        shrinker.start_later();
        shrinker.drop_phases();
        shrinker.acquit();
        shrinker.restore_phases();
        shrinker.unite_coordinators();
        shrinker.restore_turns();
        shrinker.lower_values();
    }
    shrinker.run
}

pub(super) struct Shrinker<'a> {
    pub algorithm: &'a Algorithm,
    property: Property,
    set: &'a [Option<Int>],
    is_stopped: &'a dyn Fn() -> bool,
    pub run: Run,
    work: u64,
    changed: bool,
}

impl Shrinker<'_> {
    pub fn may_go_on(&self) -> bool {
        self.work <= WORK && !(self.is_stopped)()
    }

    /// Keeps an edit if the run still breaks the property.
    pub fn attempt(&mut self, edit: impl FnOnce(&mut Run)) -> bool {
        if !self.may_go_on() {
            return false;
        }
        let mut candidate = self.run.clone();
        edit(&mut candidate);
        for (param, set) in candidate.instance.params.iter_mut().zip(self.set) {
            if let Some(set) = set {
                param.clone_from(set);
            }
        }
        self.accept(candidate)
    }

    fn accept(&mut self, mut candidate: Run) -> bool {
        let n = candidate.instance.n;
        let (execution, _) = execute_prefix(self.algorithm, &candidate);
        let turns = candidate.phases.len() * self.algorithm.rounds.len() * n;
        self.work += execution.work + ((turns + 1) * (n + TURN_WORK)) as u64;
        let Some(violation) = execution.violation(self.algorithm, self.property) else {
            return false;
        };
        candidate.phases.truncate(violation.phases());
        for (phase, (choices, record)) in candidate
            .phases
            .iter_mut()
            .zip(&execution.phases)
            .enumerate()
        {
            for (round, (turns, record)) in
                choices.rounds.iter_mut().zip(&record.rounds).enumerate()
            {
                let actors = execution.before(phase, round).iter().zip(&record.effects);
                for (turn, (own, effects)) in turns.iter_mut().zip(actors) {
                    effects.record_choices(turn);
                    if !own.runs(turn) {
                        turn.lies.clear();
                        turn.missed.clear();
                    }
                }
            }
        }
        self.changed |= candidate != self.run;
        self.run = candidate;
        true
    }

    /// More messages can make a pick illegal, so a refused edit is tried again with fresh picks.
    fn attempt_in_phase(&mut self, phase: usize, edit: impl Fn(&mut PhaseChoices)) -> bool {
        let Some(old) = self.run.phases.get(phase).filter(|_| self.may_go_on()) else {
            return false;
        };
        let mut new = old.clone();
        edit(&mut new);
        if new == *old {
            return true;
        }
        let mut repicked = new.clone();
        for (turn, old) in repicked
            .rounds
            .iter_mut()
            .flatten()
            .zip(old.rounds.iter().flatten())
        {
            if turn != old {
                turn.picks.clear();
            }
        }
        let differs = repicked != new;
        self.attempt(|run| run.phases[phase] = new)
            || (differs && self.attempt(|run| run.phases[phase] = repicked))
    }

    fn drop_phases(&mut self) {
        let n = self.run.instance.n;
        let rotating = self.algorithm.coordinator == Some(Coordinator::Rotating);
        let halves =
            std::iter::successors(Some(self.run.phases.len() / 2), |width| Some(width / 2));
        let widths = halves
            .take_while(|&width| width > 2)
            .chain(rotating.then_some(n))
            .chain([2, 1]);
        for width in widths {
            let mut first = 0;
            while first + width <= self.run.phases.len() {
                let dropped = self.attempt(|run| {
                    drop_phases(run, first, width);
                    if rotating {
                        rotate_afresh(run);
                    }
                });
                if !dropped {
                    first += if width > 2 && width != n { width } else { 1 };
                }
            }
        }
    }

    /// Early phases often only move values about, so what they lead to may do as the inputs.
    fn start_later(&mut self) {
        let algorithm = self.algorithm;
        let rotating = algorithm.coordinator == Some(Coordinator::Rotating);
        let (execution, _) = execute_prefix(algorithm, &self.run);
        let later = execution.states.iter().enumerate().skip(1).rev();
        let vars = algorithm
            .vars
            .iter()
            .positions(|var| var.ty.base == Base::Value);
        for ((dropped, state), var) in later.cartesian_product(vars) {
            let inputs = state.processes.iter().map(|own| match &own.vars[var] {
                Value::Int(held) => held.clone(),
                _ => own.input.clone(),
            });
            let is_kept = self.attempt(|run| {
                run.start = Start::Inputs(inputs.collect());
                drop_phases(run, 0, dropped);
                if rotating {
                    rotate_afresh(run);
                }
            });
            if is_kept {
                return;
            }
        }
    }

    /// Makes each faulty process correct, or at least keeps it from crashing.
    fn acquit(&mut self) {
        for process in self.run.faulty.keys().copied().collect_vec() {
            let behave = |run: &mut Run| {
                for turns in run.phases.iter_mut().flat_map(|it| &mut it.rounds) {
                    turns[process].crashes = false;
                    for turn in turns {
                        turn.missed.remove(&process);
                        turn.lies.remove(&process);
                    }
                }
            };
            // A synchronous round must deliver what a former liar now sends.
            let is_acquitted = [false, true].into_iter().any(|is_heard| {
                self.attempt(|run| {
                    behave(run);
                    run.faulty.remove(&process);
                    for turn in turns(run).filter(|_| is_heard) {
                        turn.heard.insert(process);
                    }
                })
            });
            if !is_acquitted {
                self.attempt(behave);
            }
        }
    }

    fn restore_phases(&mut self) {
        let honest = &self.run.honest();
        for phase in (0..self.run.phases.len()).rev() {
            let whole = |choices: &mut PhaseChoices| {
                choices
                    .rounds
                    .iter_mut()
                    .flatten()
                    .for_each(|turn| restore(turn, honest))
            };
            if self.attempt_in_phase(phase, whole) {
                continue;
            }
            for round in (0..self.algorithm.rounds.len()).rev() {
                self.attempt_in_phase(phase, |choices| {
                    choices.rounds[round]
                        .iter_mut()
                        .for_each(|turn| restore(turn, honest))
                });
            }
        }
    }

    fn unite_coordinators(&mut self) {
        if self.algorithm.coordinator != Some(Coordinator::Any) {
            return;
        }
        for phase in 0..self.run.phases.len() {
            let Some(choices) = self.run.phases.get(phase) else {
                break;
            };
            let counts = choices.coordinators.iter().copied().counts();
            let by_following = counts
                .iter()
                .sorted_by_key(|&(leader, count)| (std::cmp::Reverse(count), leader));
            let leaders: Vec<Process> = by_following.map(|(&leader, _)| leader).collect();
            if leaders.iter().any(|&leader| {
                self.attempt_in_phase(phase, |choices| choices.coordinators.fill(leader))
            }) {
                continue;
            }
            for process in 0..self.run.instance.n {
                self.attempt_in_phase(phase, |choices| choices.coordinators[process] = leaders[0]);
            }
        }
    }

    fn restore_turns(&mut self) {
        let honest = &self.run.honest();
        let n = self.run.instance.n;
        let places = itertools::iproduct!(
            (0..self.run.phases.len()).rev(),
            (0..self.algorithm.rounds.len()).rev(),
            0..n
        );
        let mut stubborn = Vec::new();
        for (phase, round, receiver) in places {
            let is_plain = |turn: &Turn| {
                turn.heard == *honest
                    && turn.corrupted.is_empty()
                    && turn.missed.is_empty()
                    && turn.suspicions.is_empty()
            };
            if self
                .turn(phase, round, receiver)
                .is_some_and(|turn| !is_plain(turn))
                && !self.attempt_in_phase(phase, |choices| {
                    restore(&mut choices.rounds[round][receiver], honest)
                })
            {
                stubborn.push((phase, round, receiver));
            }
        }
        for (phase, round, receiver) in stubborn {
            let Some(turn) = self.turn(phase, round, receiver).cloned() else {
                continue;
            };
            let mut attempt = |edit: &dyn Fn(&mut Turn)| {
                self.attempt_in_phase(phase, |choices| edit(&mut choices.rounds[round][receiver]))
            };
            for sender in 0..n {
                let link = turn.link(sender);
                if !honest.contains(&sender) {
                    attempt(&|turn| turn.set_link(sender, Link::Lost));
                } else if link != Link::Intact
                    && !attempt(&|turn| turn.set_link(sender, Link::Intact))
                    && link == Link::Corrupted
                {
                    attempt(&|turn| turn.set_link(sender, Link::Lost));
                }
            }
            for sender in &turn.missed {
                attempt(&|turn| _ = turn.missed.remove(sender));
            }
            for suspicion in &turn.suspicions {
                attempt(&|turn| _ = turn.suspicions.remove(suspicion));
            }
        }
    }

    fn turn(&self, phase: usize, round: usize, receiver: Process) -> Option<&Turn> {
        Some(&self.run.phases.get(phase)?.rounds[round][receiver])
    }
}

/// Delivers all that the processes which are not Byzantine send, and silences the others.
fn restore(turn: &mut Turn, honest: &BTreeSet<Process>) {
    turn.heard.clone_from(honest);
    turn.corrupted.clear();
    turn.lies.clear();
    turn.missed.clear();
    turn.suspicions.clear();
}

fn rotate_afresh(run: &mut Run) {
    for (index, choices) in run.phases.iter_mut().enumerate() {
        choices.coordinators.fill(coordinator_by_rotation(
            &Int::from(index + 1),
            run.instance.n,
        ));
    }
}

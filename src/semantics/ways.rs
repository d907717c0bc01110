//! Every way in which a process can resolve its `if some`, `either` and `suspected` in a round.

use std::cell::Cell;

use super::step::{Chooser, Effects, Message, receive};
use super::world::World;
use super::{Execution, Process, ProcessState, Run, Turn};
use crate::lang::{Algorithm, Round, Site};

/// The most ways that are tried for one process in one round.
pub(super) const MAX_WAYS: usize = 4096;
/// Evaluation steps: among many processes, each way is costly too.
const MAX_WORK: u64 = 20_000;

/// One process in one round. The phase is an index into the run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment {
    pub phase: usize,
    pub round: usize,
    pub process: Process,
}

impl Execution {
    /// Whether other picks would have left the process otherwise than those of `run` did.
    pub fn picks_matter(&self, algorithm: &Algorithm, run: &Run, moment: Moment) -> bool {
        let Moment {
            phase,
            round,
            process,
        } = moment;
        let (choices, record) = (&run.phases[phase], &self.phases[phase].rounds[round]);
        let (after, effects) = (&record.after[process], &record.effects[process]);
        if effects.picks.iter().all(|pick| pick.options == 1) {
            return false;
        }
        let work = Cell::default();
        let world =
            World::of_state(algorithm, &self.instance, &self.states[phase], &work).under(choices);
        let actor = (process, &self.before(phase, round)[process]);
        let turn = &choices.rounds[round][process];
        let others = ways(world, &algorithm.rounds[round], actor, &record.sent, turn);
        let mut others = others.take(MAX_WAYS).take_while(|_| work.get() < MAX_WORK);
        others.any(|(state, other)| {
            let is_alike =
                state == *after && other.decided == effects.decided && other.error == effects.error;
            other.suspicions == effects.suspicions && !is_alike
        })
    }
}

/// The first way takes the first option at each pick and suspects nobody.
pub(super) fn ways<'a>(
    world: World<'a>,
    round: &'a Round,
    (me, before): (Process, &'a ProcessState),
    sent: &'a [Option<Message>],
    turn: &'a Turn,
) -> impl Iterator<Item = (ProcessState, Effects)> + 'a {
    let mut next = Some(Odometer::default());
    std::iter::from_fn(move || {
        let mut odometer = next.take()?;
        let mut after = before.clone();
        let Ok(effects) = receive(world, round, (me, &mut after), sent, turn, &mut odometer) else {
            unreachable!("the odometer picks among the options");
        };
        next = odometer.advanced();
        Some((after, effects))
    })
}

#[derive(Default)]
struct Odometer {
    /// For each question in the order of asking: the answer, and how many there are.
    digits: Vec<(usize, usize)>,
    asked: usize,
}

impl Odometer {
    fn answer(&mut self, count: usize) -> usize {
        if self.asked == self.digits.len() {
            self.digits.push((0, count));
        }
        self.asked += 1;
        self.digits[self.asked - 1].0
    }

    fn advanced(mut self) -> Option<Self> {
        let last = (self.digits.iter()).rposition(|&(answer, count)| answer + 1 < count)?;
        self.digits.truncate(last + 1);
        self.digits[last].0 += 1;
        self.asked = 0;
        Some(self)
    }
}

impl Chooser for Odometer {
    fn pick(&mut self, _: Site, options: &[usize]) -> usize {
        options[self.answer(options.len())]
    }

    fn suspects(&mut self, _: Site, _: &[Process]) -> bool {
        self.answer(2) == 1
    }
}

//! Every way in which a process can resolve its `if some`, `either`, `any value` and `suspected`.

use std::cell::Cell;

use super::execute::Recorded;
use super::step::{Chooser, Effects, Message, receive};
use super::world::World;
use super::{Execution, Process, ProcessState, Run, Turn};
use crate::lang::{Algorithm, Int, Round, Site};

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
        let others = ways(
            world,
            &algorithm.rounds[round],
            actor,
            &record.sent,
            (turn, &[]),
        );
        let mut others = others.take(MAX_WAYS).take_while(|_| work.get() < MAX_WORK);
        others.any(|(state, other)| {
            let is_alike =
                state == *after && other.decided == effects.decided && other.error == effects.error;
            other.suspicions == effects.suspicions && !is_alike
        })
    }
}

/// The first way takes the first option at each pick and suspects nobody. An `any value` is each
/// of `values`, or if there are none, what `turn` says.
pub(super) fn ways<'a>(
    world: World<'a>,
    round: &'a Round,
    (me, before): (Process, &'a ProcessState),
    sent: &'a [Option<Message>],
    (turn, values): (&'a Turn, &'a [Int]),
) -> impl Iterator<Item = (ProcessState, Effects)> + 'a {
    let mut next = Some(Odometer {
        digits: Vec::new(),
        asked: 0,
        turn,
        values,
    });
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

struct Odometer<'a> {
    /// For each question in the order of asking: the answer, and how many there are.
    digits: Vec<(usize, usize)>,
    asked: usize,
    turn: &'a Turn,
    values: &'a [Int],
}

impl Odometer<'_> {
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

impl Chooser for Odometer<'_> {
    fn pick(&mut self, _: Site, options: &[usize]) -> usize {
        options[self.answer(options.len())]
    }

    fn value(&mut self, site: Site, world: World) -> Int {
        match self.values {
            [] => Recorded(self.turn).value(site, world),
            values => values[self.answer(values.len())].clone(),
        }
    }

    fn suspects(&mut self, _: Site, _: &[Process]) -> bool {
        self.answer(2) == 1
    }
}

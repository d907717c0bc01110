//! A saved trace under the names of the algorithm that replays it.

use itertools::Itertools;

use super::datum::{Datum, Name, Record, message_values, state_record};
use super::trace::{Outcome, SavedTurn, Trace};
use crate::lang::{Algorithm, Int, Round};
use crate::semantics::{
    Effects, Faulty, Moment, Process, ProcessState, Recording, Replay, Turn, replay,
};

impl Trace {
    pub fn property(&self) -> Option<&str> {
        self.property.as_deref()
    }

    pub fn param(&self, name: &str) -> Option<Int> {
        match self.params.get(name)? {
            Datum::Int(value) => Some(value.clone()),
            _ => None,
        }
    }

    pub fn replay(&self, algorithm: &Algorithm, params: Vec<Int>) -> Replay {
        replay(algorithm, params, self)
    }

    fn saved(&self, moment: Moment) -> &SavedTurn {
        &self.phases[moment.phase][moment.round].turns[moment.process]
    }
}

impl Recording for Trace {
    fn inputs(&self) -> &[Int] {
        &self.inputs
    }

    fn faulty(&self) -> Faulty {
        self.faulty.clone()
    }

    fn phases(&self) -> usize {
        self.phases.len()
    }

    fn rounds(&self) -> Vec<&str> {
        let rounds = self.phases.iter().take(1).flatten();
        rounds.map(|round| round.name.as_str()).collect()
    }

    fn variables(&self) -> Vec<&str> {
        let names = self.start[0].state.keys().map(String::as_str);
        (names.filter(|name| !["input", "decision", "blocked"].contains(name))).collect()
    }

    fn coordinators(&self, phase: usize) -> &[Process] {
        &self.phases[phase][0].coordinators
    }

    fn turn(&self, algorithm: &Algorithm, round: &Round, moment: Moment) -> Result<Turn, String> {
        let saved = self.saved(moment);
        let mut turn = saved.turn.clone();
        for (what, records, messages) in [
            ("corrupted message", &saved.corrupted, &mut turn.corrupted),
            ("lie", &saved.lies, &mut turn.lies),
        ] {
            for (&sender, record) in records {
                let values = message_values(algorithm, round.fields(), record).map_err(|field| {
                    let sender = Name(sender);
                    format!("the {what} from {sender} has no `{field}` of the file's type")
                });
                messages.insert(sender, values?);
            }
        }
        Ok(turn)
    }

    fn differences_at_start(
        &self,
        algorithm: &Algorithm,
        process: Process,
        own: Option<&ProcessState>,
        failed: bool,
    ) -> Vec<String> {
        let now = Outcome {
            state: own.map_or_else(Record::new, |own| state_record(algorithm, own)),
            decided: Vec::new(),
            failed,
        };
        differences(&now, &self.start[process])
    }

    fn differences(
        &self,
        algorithm: &Algorithm,
        moment: Moment,
        own: &ProcessState,
        effects: &Effects,
    ) -> Vec<String> {
        let now = Outcome {
            state: state_record(algorithm, own),
            decided: effects.decided.to_vec(),
            failed: effects.error.is_some(),
        };
        differences(&now, &self.saved(moment).outcome)
    }
}

fn differences(now: &Outcome, saved: &Outcome) -> Vec<String> {
    let mut found = Vec::new();
    match (now.failed, saved.failed) {
        (true, false) => {
            found.push("it meets a `defined` error that the trace does not have".into())
        }
        (false, true) => found.push("it does not meet the trace's `defined` error".into()),
        _ => {}
    }
    let values = |decided: &[Int]| match decided {
        [] => "nothing".to_owned(),
        _ => decided.iter().join(" and "),
    };
    if now.decided != saved.decided {
        let (now, saved) = (values(&now.decided), values(&saved.decided));
        found.push(format!("it decides {now}, and in the trace {saved}"));
    }
    let is_blocked = |state: &Record| state.get("blocked") == Some(&Datum::Bool(true));
    match (is_blocked(&now.state), is_blocked(&saved.state)) {
        (true, false) => found.push("it blocks, and in the trace it goes on".into()),
        (false, true) => found.push("it goes on, and in the trace it blocks".into()),
        _ => {}
    }
    for (name, datum) in &now.state {
        if let Some(old) = saved.state.get(name).filter(|&old| old != datum)
            && !["decision", "blocked"].contains(&name.as_str())
        {
            found.push(format!("{name} is {datum}, and in the trace {old}"));
        }
    }
    found
}

//! A saved trace, read and checked without regard to any algorithm.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Deserialize;

use super::datum::{Datum, Name, Record};
use super::document::{Document, Fields, Integer, Map, Step, VERSIONS, record};
use crate::lang::Int;
use crate::semantics::{Faulty, MAX_RUN_N, Process, Turn};

pub(crate) struct Trace {
    /// The property that the run broke when it was saved.
    pub(super) property: Option<String>,
    pub(super) params: Record,
    pub(super) inputs: Vec<Int>,
    pub(super) faulty: Faulty,
    pub(super) start: Vec<Outcome>,
    /// Each has the same rounds.
    pub(super) phases: Vec<Vec<SavedRound>>,
}

pub(super) struct SavedRound {
    pub name: String,
    pub coordinators: Vec<Process>,
    pub turns: Vec<SavedTurn>,
}

pub(super) struct SavedTurn {
    /// Without its corrupted messages and lies, whose fields depend on the algorithm.
    pub turn: Turn,
    pub corrupted: BTreeMap<Process, Record>,
    pub lies: BTreeMap<Process, Record>,
    pub outcome: Outcome,
}

/// What came of a round at one process.
pub(super) struct Outcome {
    pub state: Record,
    pub decided: Vec<Int>,
    pub failed: bool,
}

/// Read first, so that another tool's trace or a later version is named as such.
#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Header {
    #[serde(rename = "#meta", default)]
    meta: BTreeMap<String, serde_json::Value>,
}

impl Trace {
    /// The error says what is wrong and where, but does not name the file.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim_start_matches('\u{feff}');
        let header: Header =
            serde_json::from_str(text).map_err(|error| format!("not a trace in JSON: {error}"))?;
        match header.meta.get("heardof-trace") {
            Some(version) if VERSIONS.iter().any(|known| version == known) => {}
            Some(version) => {
                return Err(format!(
                    "the trace has format {version}, and this heardof reads formats {VERSIONS:?}"
                ));
            }
            None => {
                return Err("not a trace that heardof saved; make one with `--trace-out`".into());
            }
        }
        let document: Document = serde_json::from_str(text).map_err(|error| error.to_string())?;
        let (first, steps) = (document.states.split_first()).ok_or("the trace has no states")?;
        let property = document.meta.get("property").and_then(|it| it.as_str());
        let mut trace = Self::starting_at(first).map_err(|why| format!("state 0: {why}"))?;
        trace.property = property.map(String::from);
        for (index, step) in (1..).zip(steps) {
            trace
                .push(step)
                .map_err(|why| format!("state {index}: {why}"))?;
        }
        let names = |phase: &[SavedRound]| phase.iter().map(|it| it.name.clone()).collect_vec();
        let mut phases = trace.phases.iter();
        match phases.position(|phase| names(phase) != names(&trace.phases[0])) {
            Some(odd) => Err(format!(
                "phase {} does not have the rounds of phase 1",
                odd + 1
            )),
            None => Ok(trace),
        }
    }

    fn starting_at(step: &Step) -> Result<Self, String> {
        let n = usize::try_from(&step.n.0).ok();
        let n = n.filter(|n| (1..=MAX_RUN_N).contains(n));
        let n = n.ok_or_else(|| format!("`n` must be from 1 to {MAX_RUN_N}"))?;
        let states = for_each_process(n, "state", &step.state)?;
        let start = states
            .into_iter()
            .enumerate()
            .map(|(process, state)| Outcome {
                state: record(state),
                decided: Vec::new(),
                failed: step.failed.members.contains(&Name(process)),
            });
        let start = start.collect_vec();
        let inputs = (start.iter().enumerate()).map(|(process, it)| match it.state.get("input") {
            Some(Datum::Int(input)) => Ok(input.clone()),
            _ => Err(format!("{} needs an integer `input`", Name(process))),
        });
        let faulty = step.faulty.iter().flat_map(|map| &map.entries);
        let faulty = faulty.map(|(name, fault)| Ok::<_, String>((process_at(n, name)?, fault.0)));
        Ok(Self {
            property: None,
            faulty: faulty.try_collect()?,
            params: record(&step.params),
            inputs: inputs.try_collect()?,
            start,
            phases: Vec::new(),
        })
    }

    fn push(&mut self, step: &Step) -> Result<(), String> {
        let round = SavedRound::of(self.inputs.len(), step)?;
        let (phase, current) = (&step.phase.0, self.phases.len());
        match self.phases.last_mut() {
            _ if *phase == Int::from(current + 1) => self.phases.push(vec![round]),
            Some(rounds) if *phase == Int::from(current) => {
                if rounds[0].coordinators != round.coordinators {
                    return Err("`coord` changes within a phase".into());
                }
                rounds.push(round);
            }
            _ => return Err(format!("phase {phase} is out of order")),
        }
        Ok(())
    }
}

impl SavedRound {
    fn of(n: usize, step: &Step) -> Result<Self, String> {
        let process = |name: &Name| process_at(n, name);
        let messages = |map: &Map<Name, Fields>| {
            let entries = map.entries.iter();
            let entries = entries.map(|(sender, fields)| Ok((process(sender)?, record(fields))));
            entries.collect::<Result<_, String>>()
        };
        let index = |integer: &Integer, first: usize| {
            let index = usize::try_from(&integer.0 - Int::from(first));
            index.map_err(|_| format!("{} is out of range for a choice", integer.0))
        };
        let coordinators = match step.coord.entries.is_empty() {
            true => Vec::new(),
            false => for_each_process(n, "coord", &step.coord)?,
        };
        let columns = itertools::izip!(
            for_each_process(n, "heard", &step.heard)?,
            for_each_process(n, "corrupted", &step.corrupted)?,
            for_each_process(n, "picks", &step.picks)?,
            for_each_process(n, "suspicions", &step.suspicions)?,
            for_each_process(n, "decided", &step.decided)?,
            for_each_process(n, "state", &step.state)?,
        );
        let mut turns = Vec::new();
        for (me, (heard, corrupted, picks, suspicions, decided, state)) in columns.enumerate() {
            let mut saved = SavedTurn {
                turn: Turn::default(),
                corrupted: messages(corrupted)?,
                lies: BTreeMap::new(),
                outcome: Outcome {
                    state: record(state),
                    decided: decided.iter().map(|it| it.0.clone()).collect(),
                    failed: step.failed.members.contains(&Name(me)),
                },
            };
            saved.turn.heard = heard.members.iter().map(process).try_collect()?;
            for (site, taken) in &picks.entries {
                saved.turn.picks.insert(index(site, 0)?, index(taken, 1)?);
            }
            for suspicion in &suspicions.members {
                let bound = suspicion.bound.iter().map(process).try_collect()?;
                (saved.turn.suspicions).insert((index(&suspicion.site, 0)?, bound));
            }
            turns.push(saved);
        }
        for (chooser, values) in step.values.iter().flat_map(|map| &map.entries) {
            for (site, value) in &values.entries {
                (turns[process(chooser)?].turn.values).insert(index(site, 0)?, value.0.clone());
            }
        }
        for (receiver, lies) in step.lies.iter().flat_map(|map| &map.entries) {
            turns[process(receiver)?].lies = messages(lies)?;
        }
        for (receiver, senders) in step.missed.iter().flat_map(|map| &map.entries) {
            let senders = senders.members.iter().map(process);
            turns[process(receiver)?].turn.missed = senders.try_collect()?;
        }
        for name in step.crashes.iter().flat_map(|set| &set.members) {
            turns[process(name)?].turn.crashes = true;
        }
        Ok(Self {
            name: step.round.clone(),
            coordinators: coordinators.into_iter().map(process).try_collect()?,
            turns,
        })
    }
}

/// A map's values in the order of the processes.
fn for_each_process<'a, T>(
    n: usize,
    var: &str,
    map: &'a Map<Name, T>,
) -> Result<Vec<&'a T>, String> {
    let entries = map.entries.iter().sorted_by_key(|(name, _)| name);
    let (names, values): (Vec<Process>, _) = entries.map(|(name, value)| (name.0, value)).unzip();
    match names.into_iter().eq(0..n) {
        true => Ok(values),
        false => Err(format!(
            "`{var}` needs one entry for each of the {n} processes"
        )),
    }
}

fn process_at(n: usize, name: &Name) -> Result<Process, String> {
    match name.0 < n {
        true => Ok(name.0),
        false => Err(format!("there is no {name} at n = {n}")),
    }
}

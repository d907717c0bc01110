//! States and runs, read out of the model of an exact or weighted grounding.

use itertools::Itertools;

use super::{Abandoned, Encoder, Grounding, Phase, State, Value};
use crate::lang::{Base, Int, Slot};
use crate::logic::{Assignment, Sort, Term};
use crate::semantics::{self, Instance, PhaseChoices, ProcessState, Run, Start, Turn};

/// All processes at the start of a phase, with those that are alike given once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Census {
    pub params: Vec<Int>,
    /// A `proc` value in it is an index into these processes.
    pub state: semantics::State,
    /// How many processes each stands for.
    pub weights: Vec<u64>,
}

pub(crate) struct Decoder<'d, 'a> {
    pub encoder: &'d Encoder<'a>,
    pub grounding: &'d mut Grounding,
    pub model: Assignment,
}

impl Census {
    /// With every process spelt out.
    pub fn spelt_out(&self) -> (Instance, semantics::State) {
        let crowd = Crowd::of(&self.weights);
        let processes = crowd.0.iter().map(|kind| {
            let mut own = self.state.processes[usize::from(*kind)].clone();
            own.vars.iter_mut().for_each(|value| crowd.rename(value));
            own
        });
        let state = semantics::State {
            certificates: Default::default(),
            processes: processes.collect(),
            phase: self.state.phase.clone(),
        };
        let (n, params) = (crowd.0.len(), self.params.clone());
        (Instance { n, params }, state)
    }

    pub fn n(&self) -> u64 {
        self.weights
            .iter()
            .fold(0, |total, weight| total.saturating_add(*weight))
    }
}

impl State {
    /// Its terms, each with the part of a process's state that it is about.
    pub fn slots(&self, encoder: &Encoder) -> Vec<(Slot, Term)> {
        let vars = self.vars.iter().enumerate();
        let values = vars
            .map(|(index, value)| (Slot::Var(index), value))
            .chain([(Slot::Decision, &self.decision)]);
        let parts = values.flat_map(|(slot, value)| [(slot, value.present), (slot, value.content)]);
        parts
            .chain([(Slot::Blocked, self.blocked), (Slot::Input, encoder.input)])
            .collect()
    }

    /// What a decoder reads of it. Ground these before solving, so that the model has them.
    pub fn observables(&self, encoder: &Encoder) -> Vec<Term> {
        self.parts()
            .chain([self.phase, encoder.input])
            .chain(encoder.params.iter().copied())
            .collect()
    }
}

impl Phase {
    /// What a decoder reads of its choices.
    pub fn observables(&self) -> Vec<Term> {
        let mut found = vec![self.environment.coord];
        for choices in &self.choices {
            found.extend(
                choices
                    .corrupted_fields
                    .iter()
                    .flat_map(|value| [value.present, value.content]),
            );
            found.extend(choices.picks.iter().map(|(_, pick)| *pick));
        }
        found
    }
}

impl Decoder<'_, '_> {
    pub fn holds(&mut self, term: Term, at: &[u8]) -> Result<bool, Abandoned> {
        Ok(!self.int(term, at)?.is_zero())
    }

    pub fn int(&mut self, term: Term, at: &[u8]) -> Result<Int, Abandoned> {
        let ground = self.grounding.scalar(&self.encoder.terms, term, at)?;
        Ok(self.model.value(&self.grounding.terms, ground))
    }

    pub fn census(&mut self, state: &State) -> Result<Census, Abandoned> {
        let (algorithm, params) = (self.encoder.algorithm, &self.encoder.params);
        let mut processes = Vec::new();
        for process in 0..self.grounding.universe.processes as u8 {
            let at = &[process];
            let vars = state.vars.iter().zip(&algorithm.vars);
            processes.push(ProcessState {
                fault: None,
                crashed: false,
                vars: vars
                    .map(|(value, var)| self.value(*value, var.ty.base, at))
                    .try_collect()?,
                input: self.int(self.encoder.input, at)?,
                decision: self
                    .holds(state.decision.present, at)?
                    .then_some(self.int(state.decision.content, at)?),
                blocked: self.holds(state.blocked, at)?,
            });
        }
        let Grounding { terms, weights, .. } = &*self.grounding;
        let weights = weights
            .iter()
            .map(|weight| u64::try_from(self.model.value(terms, *weight)).map_err(|_| Abandoned));
        Ok(Census {
            weights: weights.try_collect()?,
            params: params
                .iter()
                .map(|param| self.int(*param, &[]))
                .try_collect()?,
            state: semantics::State {
                certificates: Default::default(),
                phase: self.int(state.phase, &[])?,
                processes,
            },
        })
    }

    /// The run through `phases`, with every process spelt out. It begins with the inputs if
    /// `start` is the initial state.
    pub fn run(
        &mut self,
        start: &State,
        is_initial: bool,
        phases: &[&Phase],
    ) -> Result<Run, Abandoned> {
        let census = self.census(start)?;
        let (crowd, (instance, state)) = (Crowd::of(&census.weights), census.spelt_out());
        let start = if is_initial {
            Start::Inputs(state.processes.into_iter().map(|own| own.input).collect())
        } else {
            Start::Assumed(state)
        };
        let phases = phases
            .iter()
            .map(|phase| self.choices(phase, &crowd))
            .try_collect()?;
        Ok(Run {
            faulty: Default::default(),
            instance,
            start,
            phases,
        })
    }

    fn choices(&mut self, phase: &Phase, crowd: &Crowd) -> Result<PhaseChoices, Abandoned> {
        let mut coordinators = Vec::new();
        for &kind in crowd
            .0
            .iter()
            .filter(|_| self.encoder.algorithm.coordinator.is_some())
        {
            coordinators.push(crowd.first(self.process(phase.environment.coord, &[kind])?));
        }
        let mut rounds = Vec::new();
        for round in 0..phase.choices.len() {
            let kinds = 0..self.grounding.universe.processes as u8;
            let turns: Vec<Turn> = kinds
                .map(|kind| self.turn(phase, round, kind, crowd))
                .try_collect()?;
            rounds.push(
                crowd
                    .0
                    .iter()
                    .map(|kind| turns[usize::from(*kind)].clone())
                    .collect(),
            );
        }
        Ok(PhaseChoices {
            coordinators,
            rounds,
        })
    }

    fn turn(
        &mut self,
        phase: &Phase,
        round: usize,
        receiver: u8,
        crowd: &Crowd,
    ) -> Result<Turn, Abandoned> {
        let (terms, choices) = (&self.encoder.terms, &phase.choices[round]);
        let sent = self.encoder.algorithm.rounds[round]
            .send
            .iter()
            .flat_map(|send| &send.fields);
        let mut turn = Turn::default();
        for (sender, &kind) in crowd.0.iter().enumerate() {
            let link = &[receiver, kind];
            if !self.holds(phase.environment.heard[round], link)? {
                continue;
            }
            turn.heard.insert(sender);
            if !self.holds(phase.environment.intact[round], link)? {
                let fields = choices.corrupted_fields.iter().zip(sent.clone());
                let mut fields: Vec<_> = fields
                    .map(|(value, field)| self.value(*value, field.value.ty.base, link))
                    .try_collect()?;
                fields.iter_mut().for_each(|value| crowd.rename(value));
                turn.corrupted.insert(sender, fields);
            }
        }
        for &(site, pick) in &choices.picks {
            let taken = match terms.sort(pick) {
                Sort::Proc => crowd.first(self.process(pick, &[receiver])?),
                _ => usize::try_from(self.int(pick, &[receiver])?).map_err(|_| Abandoned)?,
            };
            turn.picks.insert(site, taken);
        }
        for &(site, answer) in &choices.suspicions {
            for bound in std::iter::repeat_n(0..crowd.0.len(), terms.scope(answer) - 1)
                .multi_cartesian_product()
            {
                let at: Vec<u8> = [receiver]
                    .into_iter()
                    .chain(bound.iter().map(|process| crowd.0[*process]))
                    .collect();
                if self.holds(answer, &at)? {
                    turn.suspicions.insert((site, bound));
                }
            }
        }
        Ok(turn)
    }

    fn process(&mut self, term: Term, at: &[u8]) -> Result<usize, Abandoned> {
        let outcomes = self.grounding.ground(&self.encoder.terms, term, at)?;
        outcomes
            .iter()
            .position(|is_it| self.model.holds(&self.grounding.terms, *is_it))
            .ok_or(Abandoned)
    }

    fn value(
        &mut self,
        value: Value,
        base: Base,
        at: &[u8],
    ) -> Result<semantics::Value, Abandoned> {
        use semantics::Value as V;
        Ok(match base {
            _ if !self.holds(value.present, at)? => V::None,
            Base::Bool => V::Bool(self.holds(value.content, at)?),
            Base::Int | Base::Value => V::Int(self.int(value.content, at)?),
            Base::Proc => V::Proc(self.process(value.content, at)?),
            Base::Enum(_) => {
                V::Constant(usize::try_from(self.int(value.content, at)?).map_err(|_| Abandoned)?)
            }
            Base::Certificate(_) => unreachable!("refused as unsupported"),
        })
    }
}

/// For each process, the one of the grounding that stands for it; in rising order.
struct Crowd(Vec<u8>);

impl Crowd {
    fn of(weights: &[u64]) -> Self {
        let kinds = weights.iter().zip(0..);
        let copies = kinds.flat_map(|(weight, kind)| std::iter::repeat_n(kind, *weight as usize));
        Self(copies.collect())
    }

    fn first(&self, kind: usize) -> usize {
        self.0.partition_point(|other| usize::from(*other) < kind)
    }

    fn rename(&self, value: &mut semantics::Value) {
        if let semantics::Value::Proc(kind) = value {
            *kind = self.first(*kind);
        }
    }
}

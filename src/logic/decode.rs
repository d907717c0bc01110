//! States and runs, read out of the model of an exact or weighted grounding.

use std::sync::Arc;

use itertools::Itertools;

use super::value::Value;
use super::{Abandoned, Encoder, Grounding, Phase, State};
use crate::lang::{Base, Int};
use crate::logic::{Assignment, Sort, Term};
use crate::semantics::{
    self, Certificates, Certified, Fault, Instance, PhaseChoices, ProcessState, Run, Start, Turn,
};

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
        let certificates = self.state.certificates.iter();
        let state = semantics::State {
            certificates: certificates.map(|it| crowd.renamed(it)).collect(),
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
    /// What a decoder reads of it. Ground these before solving, so that the model has them.
    pub fn observables(&self, encoder: &Encoder) -> Vec<Term> {
        let sources = self.certificates.iter().flatten();
        self.parts()
            .chain(sources.flat_map(|it| [vec![it.includes], it.certificate.parts()].concat()))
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
            found.extend(choices.forged_fields.iter().flat_map(Value::parts));
            let chosen = choices.picks.iter().chain(&choices.values);
            found.extend(chosen.map(|(_, term)| *term));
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
            let may_crash = self.holds(self.encoder.may_crash, at)?;
            let is_byzantine = self.holds(self.encoder.byzantine, at)?;
            processes.push(ProcessState {
                fault: (is_byzantine.then_some(Fault::Byzantine))
                    .or(may_crash.then_some(Fault::Crash)),
                crashed: self.holds(state.crashed, at)?,
                vars: vars
                    .map(|(value, var)| self.value(value, var.ty.base, at))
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
                certificates: self.certificates(state)?,
                phase: self.int(state.phase, &[])?,
                processes,
            },
        })
    }

    fn certificates(&mut self, state: &State) -> Result<Certificates, Abandoned> {
        let mut found = Certificates::new();
        for (kind, sources) in state.certificates.iter().enumerate() {
            let elements = 0..self.grounding.universe.processes as u8;
            for (source, element) in sources.iter().cartesian_product(elements) {
                if self.holds(source.includes, &[element])? {
                    found.insert(self.certificate(&source.certificate, kind, &[element])?);
                }
            }
        }
        Ok(found)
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
        let faulty = state.faulty();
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
            faulty,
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
        let mut turn = Turn {
            crashes: self.holds(choices.crashes, &[receiver])?,
            ..Turn::default()
        };
        let runs = self.holds(choices.runs, &[receiver])?;
        for (sender, &kind) in crowd.0.iter().enumerate() {
            let link = &[receiver, kind];
            if !self.holds(phase.environment.heard[round], link)? {
                continue;
            }
            turn.heard.insert(sender);
            if self.holds(choices.missed, link)? {
                turn.missed.insert(sender);
            }
            let is_intact = self.holds(phase.environment.intact[round], link)?;
            if !is_intact || runs && self.holds(self.encoder.byzantine, &[kind])? {
                let fields = choices.forged_fields.iter().zip(sent.clone());
                let mut fields: Vec<_> = fields
                    .map(|(value, field)| self.value(value, field.value.ty.base, link))
                    .try_collect()?;
                fields.iter_mut().for_each(|value| crowd.rename(value));
                match is_intact {
                    true => turn.lies.insert(sender, fields),
                    false => turn.corrupted.insert(sender, fields),
                };
            }
        }
        for &(site, pick) in &choices.picks {
            let taken = match terms.sort(pick) {
                Sort::Proc => crowd.first(self.process(pick, &[receiver])?),
                _ => usize::try_from(self.int(pick, &[receiver])?).map_err(|_| Abandoned)?,
            };
            turn.picks.insert(site, taken);
        }
        for &(site, value) in &choices.values {
            turn.values.insert(site, self.int(value, &[receiver])?);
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
        value: &Value,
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
            Base::Certificate(kind) => V::Certificate(self.certificate(value, kind, at)?),
        })
    }

    fn certificate(
        &mut self,
        value: &Value,
        kind: usize,
        at: &[u8],
    ) -> Result<Arc<Certified>, Abandoned> {
        let fields = value
            .fields
            .iter()
            .zip(self.encoder.algorithm.certified_fields(kind));
        let fields = fields.map(|(value, field)| self.value(value, field.value.ty.base, at));
        Ok(Arc::new(Certified {
            kind,
            fields: fields.try_collect()?,
            phase: self.int(value.content, at)?,
        }))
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
        match value {
            semantics::Value::Proc(kind) => *kind = self.first(*kind),
            semantics::Value::Certificate(certificate) => *certificate = self.renamed(certificate),
            _ => {}
        }
    }

    fn renamed(&self, certificate: &Certified) -> Arc<Certified> {
        let mut renamed = certificate.clone();
        renamed
            .fields
            .iter_mut()
            .for_each(|value| self.rename(value));
        Arc::new(renamed)
    }
}

//! Runs from the initial states as terms, and what it is for one to break a property.

use itertools::Itertools;

use crate::lang::{Algorithm, Coordinator, Domain, Expr, ExprKind, Int, Property, Timing};
use crate::logic::{Encoder, FALSE, Phase, Sort, State, TRUE, Term, Universe};
use crate::semantics::Run;
use crate::tactics::{Halt, Probe};

pub(crate) struct Unrolling<'a> {
    pub encoder: Encoder<'a>,
    initial: State,
    /// Some initialiser is undefined.
    fails_at_once: Term,
    assumed_initially: Vec<Term>,
    phases: Vec<Phase>,
    /// Two arbitrary processes and an arbitrary value.
    witnesses: [Term; 2],
    value: Term,
}

impl<'a> Unrolling<'a> {
    pub fn new(algorithm: &'a Algorithm, params: &[Option<Int>]) -> Self {
        let mut encoder = Encoder::new(algorithm, params);
        encoder.takes_turns = algorithm.coordinator == Some(Coordinator::Rotating);
        let (initial, faults) = encoder.initial();
        let assumed_initially = encoder.assumed_initially(&initial, &faults);
        let terms = &mut encoder.terms;
        let fails = terms.or(faults.iter().map(|fault| fault.term));
        Self {
            initial,
            assumed_initially,
            fails_at_once: terms.exists(0, fails),
            phases: Vec::new(),
            witnesses: ["first", "second"].map(|label| terms.fresh(label, 0, Sort::Proc)),
            value: terms.fresh("v", 0, Sort::Int),
            encoder,
        }
    }

    /// A rotation tells the processes apart.
    pub fn adapt(&self, universe: Universe) -> Universe {
        Universe {
            symmetric: self.encoder.algorithm.coordinator != Some(Coordinator::Rotating),
            ..universe
        }
    }

    /// The facts of a run of `length` phases in which at most the last one meets an error.
    pub fn run_of(&mut self, length: usize, _: Universe) -> Vec<Term> {
        while self.phases.len() < length {
            let before = self.phases.last().map_or(&self.initial, |last| &last.after);
            self.phases.push(self.encoder.phase(before));
        }
        let mut facts = vec![self.encoder.admissible()];
        facts.extend(&self.assumed_initially);
        let mut failed_before = self.fails_at_once;
        for phase in &self.phases[..length] {
            facts.push(self.encoder.terms.not(failed_before));
            facts.push(phase.environment.assumed);
            failed_before = phase.fails;
        }
        let coords = self.phases[..length].iter().map(|it| it.environment.coord);
        for (coord, next) in coords.tuple_windows() {
            facts.push(self.encoder.succession(coord, next));
        }
        facts
    }

    /// The property is broken, and not before the last of `length` phases.
    pub fn breaks(&mut self, property: Property, length: usize) -> Term {
        let (algorithm, value) = (self.encoder.algorithm, self.value);
        let last = self.phases[..length].last();
        let (end, fails) = last.map_or((self.initial.clone(), self.fails_at_once), |last| {
            (last.after.clone(), last.fails)
        });
        let parts = match property {
            Property::Defined => {
                let mut ways = Vec::new();
                for property in &algorithm.properties {
                    let is_beyond = self.is_beyond_handles(&property.formula);
                    for fault in self.encoder.faults(&property.formula, end.moment()) {
                        ways.push(self.encoder.terms.and_not(fault.term, is_beyond));
                    }
                }
                return self.encoder.terms.or(ways.into_iter().chain([fails]));
            }
            Property::User(index) => {
                let formula = &algorithm.properties[index].formula;
                let holds = self.encoder.holds(formula, end.moment());
                let excuses = [fails, self.is_beyond_handles(formula)];
                [holds, self.encoder.terms.or(excuses)].map(|part| self.encoder.terms.not(part))
            }
            Property::Agreement => {
                let ways = (1..=length)
                    .map(|phase| self.decides(phase, 0, Some(true)))
                    .collect_vec();
                [
                    self.encoder.terms.or(ways),
                    self.decides(length, 1, Some(false)),
                ]
            }
            Property::Validity => {
                let proposes = self.encoder.proposes(value);
                let differs = self.encoder.terms.not(proposes);
                [
                    self.encoder.terms.forall(0, differs),
                    self.decides(length, 0, Some(true)),
                ]
            }
            Property::Unanimity => [
                self.encoder.all_propose(value),
                self.decides(length, 0, Some(false)),
            ],
            Property::Termination => {
                let excuses = [end.decision.present, self.encoder.faulty(), fails];
                let terms = &mut self.encoder.terms;
                let excused = terms.or(excuses);
                let excused = terms.substitute(excused, &[self.witnesses[0]]);
                [terms.not(excused), self.ends_good(length)]
            }
        };
        self.encoder.terms.and(parts)
    }

    /// The formula ranges over certificates of which all exist, and a grounding has only a few.
    fn is_beyond_handles(&mut self, formula: &Expr) -> Term {
        let mut forged = Vec::new();
        for part in formula.descendants() {
            if let ExprKind::Fold(fold) = &part.kind
                && let Domain::Certificates(kind) = fold.domain
            {
                forged.push(self.encoder.can_forge(kind));
            }
        }
        self.encoder.terms.or(forged)
    }

    /// A witness decides in this phase, counted from 1: the value, another, or any.
    pub fn decides(&mut self, phase: usize, witness: usize, the_value: Option<bool>) -> Term {
        let terms = &mut self.encoder.terms;
        let mut ways = Vec::new();
        for decision in self.phases[..phase]
            .last()
            .iter()
            .flat_map(|phase| &phase.decisions)
        {
            let fits = match the_value {
                Some(true) => terms.equal(decision.value, self.value),
                Some(false) => terms.differ(decision.value, self.value),
                None => TRUE,
            };
            let runs = terms.and_not(decision.happens, decision.forestalled);
            let way = terms.and([runs, fits]);
            ways.push(terms.substitute(way, &[self.witnesses[witness]]));
        }
        terms.or(ways)
    }

    /// The good phases happen, and the last of them is the last of the run.
    pub fn ends_good(&mut self, length: usize) -> Term {
        let mut reached = vec![FALSE; length];
        for good in &self.encoder.algorithm.good_phases {
            let stage = |(position, phase): (usize, &Phase)| {
                let earlier = match good.timing {
                    Timing::Eventually => TRUE,
                    Timing::Next => reached[..position].last().copied().unwrap_or(FALSE),
                    Timing::Later => self.encoder.terms.or(reached[..position].iter().copied()),
                };
                let holds = self
                    .encoder
                    .holds(&good.formula, phase.before.under(&phase.environment));
                self.encoder.terms.and([earlier, holds])
            };
            reached = self.phases[..length]
                .iter()
                .enumerate()
                .map(stage)
                .collect();
        }
        reached.last().copied().unwrap_or(FALSE)
    }

    /// Call before solving, for [`Self::decode`].
    pub fn observe(&self, probe: &mut Probe, length: usize) -> Result<(), Halt> {
        let choices = self.phases[..length].iter().flat_map(Phase::observables);
        probe.observe(
            &self.encoder.terms,
            &choices
                .chain(self.initial.observables(&self.encoder))
                .collect_vec(),
        )
    }

    pub fn decode(&self, probe: &mut Probe, length: usize) -> Result<Run, Halt> {
        let phases = self.phases[..length].iter().collect_vec();
        Ok(probe
            .decoder(&self.encoder)?
            .run(&self.initial, true, &phases)?)
    }
}

//! What each obligation says before any hint is added.

use std::sync::Arc;

use itertools::Itertools;

use super::obligation::{Foreign, Hint, Obligation, cases, stretches};
use crate::lang::{Algorithm, Int};
use crate::logic::{Encoder, FALSE, Moment, Phase, Placed, Sharing, Sort, State, Term, Terms};

/// The terms that obligations share. Each query starts from a copy, so that its terms and their
/// names do not depend on which queries came before.
#[derive(Clone)]
pub(crate) struct Model<'a> {
    pub encoder: Encoder<'a>,
    /// The v that locks and validity speak of.
    pub value: Term,
    /// The process of which a goal about all processes is shown. No premise names it.
    pub culprit: Term,
    /// `None` is every n.
    n: Option<u64>,
    decider: Term,
    admissible: Term,
    initial: State,
    initial_faults: Vec<Placed>,
    assumed_initially: Vec<Term>,
    /// One phase from an arbitrary state.
    phase: Arc<Phase>,
}

#[derive(Clone)]
pub(crate) struct Schema {
    pub start: State,
    pub phases: Vec<Arc<Phase>>,
    pub premises: Vec<Term>,
    pub goals: Vec<Placed>,
}

impl Schema {
    pub fn end(&self) -> &State {
        self.phases.last().map_or(&self.start, |last| &last.after)
    }

    /// The state after each number of rounds, from none to all.
    pub fn states(&self) -> Vec<&State> {
        let phases = self.phases.iter();
        let later = phases.flat_map(|phase| phase.interludes.iter().chain([&phase.after]));
        [&self.start].into_iter().chain(later).collect()
    }
}

impl<'a> Model<'a> {
    pub(super) fn new(algorithm: &'a Algorithm, params: &[Option<Int>], n: Option<u64>) -> Self {
        let mut encoder = Encoder::new(algorithm, params);
        let (initial, initial_faults) = encoder.initial();
        let (admissible, arbitrary) = (encoder.admissible(), encoder.arbitrary());
        Self {
            value: encoder.terms.fresh("v", 0, Sort::Int),
            culprit: encoder.terms.fresh("culprit", 0, Sort::Proc),
            decider: encoder.terms.fresh("decider", 0, Sort::Proc),
            phase: Arc::new(encoder.phase(&arbitrary)),
            assumed_initially: encoder.assumed_initially(&initial, &initial_faults),
            n,
            admissible,
            initial,
            initial_faults,
            encoder,
        }
    }

    pub fn holds(&mut self, hint: &Hint, state: &State) -> Term {
        self.encoder.holds(&hint.formula, self.moment(hint, state))
    }

    /// The hint holds if all of these do, whoever the culprit is.
    pub fn conjuncts(&mut self, hint: &Hint, state: &State) -> Vec<Placed> {
        let moment = self.moment(hint, state);
        self.encoder.conjuncts(&hint.formula, moment, self.culprit)
    }

    fn moment<'s>(&self, hint: &Hint, state: &'s State) -> Moment<'s> {
        match hint.role.speaks_of_value() {
            true => state.locking(self.value),
            false => state.moment(),
        }
    }

    /// `None` if the algorithm has no such obligation.
    pub fn schema(&mut self, obligation: Obligation) -> Option<Schema> {
        use Obligation as O;
        let (algorithm, phase) = (self.encoder.algorithm, Arc::clone(&self.phase));
        let mut schema = match obligation {
            _ if obligation.is_initial() => self.at_first(),
            O::PropertiesDefined | O::Property(_) => self.through(Vec::new()),
            O::GoodPhases { stretch, case } => self.good_phases(stretch, case)?,
            _ => self.through(vec![Arc::clone(&phase)]),
        };
        let Schema {
            premises, goals, ..
        } = &mut schema;
        match obligation {
            O::Base | O::Step | O::BetweenKept(_) | O::GoodPhases { .. } => {}
            O::BaseDefined => *goals = self.avoiding(&self.initial_faults.clone()),
            O::StepDefined => *goals = self.avoiding(&phase.faults),
            O::PropertiesDefined => {
                for property in &algorithm.properties {
                    let faults = self
                        .encoder
                        .faults(&property.formula, phase.before.moment());
                    goals.extend(self.avoiding(&faults));
                }
            }
            O::Property(index) => {
                let formula = &algorithm.properties.get(index)?.formula;
                let term = self.encoder.holds(formula, phase.before.moment());
                let span = formula.span;
                goals.push(Placed { term, span });
            }
            O::ValidityBase(foreign) => premises.push(self.is_foreign(foreign)?),
            O::ValidityStep(foreign) => {
                premises.push(self.is_foreign(foreign)?);
                *goals = self.on_decisions(Terms::differ);
            }
            O::UnanimousStart => premises.push(self.encoder.all_propose(self.value)),
            O::Silence => {
                premises.push(self.nobody_has_decided(&phase.before));
                *goals = self.on_decisions(|_, _, _| FALSE);
            }
            O::FirstDecision(round) => {
                let mut earlier = [&phase.before].into_iter().chain(&phase.interludes);
                premises.push(self.nobody_has_decided(&phase.before));
                premises.push(self.nobody_has_decided(earlier.nth(round)?));
                premises.push(self.somebody_decides_in(round));
                *goals = self.on_decisions(Terms::equal);
            }
            O::Stability => {
                let (terms, decision) = (&mut self.encoder.terms, &phase.before.decision);
                let is_value = terms.equal(decision.content, self.value);
                let conforms = terms.implies(decision.present, is_value);
                premises.push(terms.forall(0, conforms));
                *goals = self.on_decisions(Terms::equal);
            }
        }
        Some(schema)
    }

    pub fn at_first(&self) -> Schema {
        Schema {
            start: self.initial.clone(),
            phases: Vec::new(),
            premises: [&[self.admissible], &self.assumed_initially[..]].concat(),
            goals: Vec::new(),
        }
    }

    /// From any state, through consecutive phases that the assumptions allow.
    fn through(&mut self, phases: Vec<Arc<Phase>>) -> Schema {
        let (terms, start) = (&mut self.encoder.terms, self.phase.before.clone());
        let first = terms.int(1);
        let mut premises = vec![self.admissible, terms.at_most(first, start.phase)];
        premises.extend(phases.iter().map(|phase| phase.environment.assumed));
        if self.encoder.takes_turns {
            let coords = phases.iter().map(|phase| phase.environment.coord);
            for (coord, next) in coords.clone().tuple_windows() {
                premises.push(self.encoder.succession(coord, next));
            }
            for (coord, n) in coords.zip(self.n) {
                premises.push(self.encoder.rotation(start.phase, coord, n));
            }
        }
        Schema {
            start,
            phases,
            premises,
            goals: Vec::new(),
        }
    }

    /// After the last stretch all correct processes have decided. The others only establish hints.
    fn good_phases(&mut self, stretch: usize, case: usize) -> Option<Schema> {
        let algorithm = self.encoder.algorithm;
        let stretches = stretches(algorithm);
        let formulas = cases(stretches.get(stretch)?).into_iter().nth(case)?;
        let (mut phases, mut are_good) = (Vec::<Arc<Phase>>::new(), Vec::new());
        for formula in &formulas {
            let before = phases.last().map_or(&self.phase.before, |last| &last.after);
            let sharing = Sharing::implied_by(algorithm, formula);
            let phase = self.encoder.phase_with(before, &sharing);
            let moment = phase.before.under(&phase.environment);
            are_good.push(self.encoder.holds(formula, moment));
            phases.push(Arc::new(phase));
        }
        let mut schema = self.through(phases);
        schema.premises.extend(are_good);
        if stretch + 1 == stretches.len() {
            let ways = [self.encoder.faulty(), schema.end().decision.present];
            let decided = self.encoder.terms.or(ways);
            schema.goals.push(Placed {
                term: self.encoder.terms.substitute(decided, &[self.culprit]),
                span: algorithm.good_phases.last()?.formula.span,
            });
        }
        Some(schema)
    }

    fn is_foreign(&mut self, foreign: Foreign) -> Option<Term> {
        let is_possible = match foreign {
            Foreign::NobodysInput => {
                let proposes = self.encoder.proposes(self.value);
                self.encoder.terms.exists(0, proposes)
            }
            Foreign::OutsideTheInputs => {
                let (low, high) = self.encoder.algorithm.inputs.clone()?;
                let terms = &mut self.encoder.terms;
                let (low, high) = (terms.int(low), terms.int(high));
                terms.within(self.value, low, high)
            }
        };
        Some(self.encoder.terms.not(is_possible))
    }

    fn nobody_has_decided(&mut self, state: &State) -> Term {
        let somebody = self.encoder.terms.exists(0, state.decision.present);
        self.encoder.terms.not(somebody)
    }

    /// The decider decides v in this round.
    fn somebody_decides_in(&mut self, round: usize) -> Term {
        let (terms, mut ways) = (&mut self.encoder.terms, Vec::new());
        for decision in self.phase.decisions.iter().filter(|it| it.round == round) {
            let is_value = terms.equal(decision.value, self.value);
            let way = terms.and([decision.happens, is_value]);
            ways.push(terms.substitute(way, &[self.decider]));
        }
        terms.or(ways)
    }

    fn avoiding(&mut self, faults: &[Placed]) -> Vec<Placed> {
        let terms = &mut self.encoder.terms;
        let avoided = |&Placed { term, span }: &Placed| {
            let met = terms.substitute(term, &[self.culprit]);
            let term = terms.not(met);
            Placed { term, span }
        };
        faults.iter().map(avoided).collect()
    }

    /// Every `decide` that runs in the phase satisfies `allowed(terms, decided, v)`.
    fn on_decisions(&mut self, allowed: fn(&mut Terms, Term, Term) -> Term) -> Vec<Placed> {
        let (terms, mut goals) = (&mut self.encoder.terms, Vec::new());
        for decision in &self.phase.decisions {
            let is_allowed = allowed(terms, decision.value, self.value);
            let conforms = terms.implies(decision.happens, is_allowed);
            goals.push(Placed {
                term: terms.substitute(conforms, &[self.culprit]),
                span: decision.span,
            });
        }
        goals
    }
}

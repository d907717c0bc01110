//! What must be shown for each property. A verdict of `proved` means that every obligation that
//! [`Obligations::for_claim`] lists has been discharged; docs/soundness.md says why that suffices.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::certificate::{Certificate, Claim, Hint, Origin};
use crate::lang::{Algorithm, Expr, ExprKind, GoodPhase, Int, Property, Span, Timing};
use crate::logic::{
    Decision, Encoder, FALSE, Moment, Phase, Placed, Sharing, Sort, State, TRUE, Term, Terms,
};

/// The facts imply every goal.
#[derive(Clone, Debug)]
pub(super) struct Obligation {
    pub kind: Kind,
    pub facts: Vec<Term>,
    pub goals: Vec<Goal>,
    pub start: Arc<State>,
    pub phases: Vec<Arc<Phase>>,
    /// The value that it speaks of.
    pub value: Option<Term>,
}

/// In the order in which they are tried: the usually cheap ones first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// The facts contradict each other.
    Impossible,
    BaseDefined,
    Base,
    Step,
    StepDefined,
    PropertiesDefined,
    PropertyBase(usize),
    PropertyStep(usize),
    ValidityBase,
    ValidityStep,
    UnanimousStart,
    Silence,
    FirstDecision,
    Stability,
    /// By the number of `later` before them.
    GoodPhases(usize),
    BetweenKept(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Goal {
    pub term: Term,
    pub role: Role,
    /// Its place in the file, unless it was inferred.
    pub span: Option<Span>,
}

/// The numbers are positions in the certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Invariant(usize),
    Lock,
    Between(usize, usize),
    Absence(usize),
    /// No hint, but part of the property itself.
    Required,
}

/// Builds obligations over one arena, so that equal ones are equal terms.
pub(super) struct Obligations<'a> {
    pub encoder: Encoder<'a>,
    admissible: Term,
    initial: Arc<State>,
    initial_faults: Vec<Placed>,
    arbitrary: Arc<State>,
    /// The last of some consecutive phases from the arbitrary state.
    phases: FxHashMap<Vec<Sharing>, Arc<Phase>>,
    value: Term,
    culprit: Term,
    decider: Term,
}

impl Obligation {
    pub fn is_initial(&self) -> bool {
        use Kind as K;
        matches!(
            self.kind,
            K::BaseDefined | K::Base | K::PropertyBase(_) | K::ValidityBase | K::UnanimousStart
        )
    }

    pub fn end(&self) -> &State {
        self.phases.last().map_or(&self.start, |last| &last.after)
    }

    /// Unsatisfiable if and only if the obligation holds.
    pub fn query(&self, encoder: &mut Encoder) -> Vec<Term> {
        [&self.facts[..], &[self.denial(encoder)]].concat()
    }

    /// Some goal fails.
    pub fn denial(&self, encoder: &mut Encoder) -> Term {
        let all = encoder.terms.and(self.goals.iter().map(|goal| goal.term));
        encoder.terms.not(all)
    }
}

impl<'a> Obligations<'a> {
    pub fn new(algorithm: &'a Algorithm, params: &[Option<Int>]) -> Self {
        let mut encoder = Encoder::new(algorithm, params);
        let (initial, initial_faults) = encoder.initial();
        Self {
            admissible: encoder.admissible(),
            initial: Arc::new(initial),
            initial_faults,
            arbitrary: Arc::new(encoder.arbitrary()),
            phases: FxHashMap::default(),
            value: encoder.terms.fresh("v", 0, Sort::Int),
            culprit: encoder.terms.fresh("culprit", 0, Sort::Proc),
            decider: encoder.terms.fresh("decider", 0, Sort::Proc),
            encoder,
        }
    }

    /// Together these imply the claim, whatever the certificate says.
    pub fn for_claim(&mut self, claim: Claim, certificate: &Certificate) -> Vec<Obligation> {
        let mut all = self.induction(certificate);
        all.extend(self.definedness(certificate));
        match claim {
            Claim::Property(Property::Defined) => all.push(self.properties_defined(certificate)),
            Claim::Property(Property::Agreement) => {
                all.extend(self.first_decision(certificate));
                all.extend(self.stability(certificate));
            }
            Claim::Property(Property::Unanimity) => all.extend(self.unanimity(certificate)),
            Claim::Property(Property::Validity) => all.extend(self.validity(certificate)),
            Claim::Property(Property::Termination) => all.extend(self.termination(certificate)),
            Claim::Property(Property::User(index)) => {
                all.extend(self.user_property(index, certificate))
            }
            Claim::NeverDecides => all.push(self.silence(certificate)),
        }
        all.retain(|obligation| obligation.goals.iter().any(|goal| goal.term != TRUE));
        all
    }

    /// The invariants hold at the start of every phase.
    pub fn induction(&mut self, certificate: &Certificate) -> Vec<Obligation> {
        let (mut base, mut step) = (
            self.starting(Kind::Base),
            self.stepping(Kind::Step, certificate),
        );
        for obligation in [&mut base, &mut step] {
            obligation.goals = self.goals(
                &certificate.invariants,
                obligation.end().moment(),
                Role::Invariant,
            );
        }
        vec![base, step]
    }

    fn definedness(&mut self, certificate: &Certificate) -> [Obligation; 2] {
        let mut base = self.starting(Kind::BaseDefined);
        base.goals = self.avoiding(&self.initial_faults.clone());
        let mut step = self.stepping(Kind::StepDefined, certificate);
        step.goals = self.avoiding(&step.phases[0].faults);
        [base, step]
    }

    fn properties_defined(&mut self, certificate: &Certificate) -> Obligation {
        let mut obligation = self.through(Kind::PropertiesDefined, certificate, &[]);
        for property in &self.encoder.algorithm.properties {
            let faults = self
                .encoder
                .faults(&property.formula, obligation.start.moment());
            obligation.goals.extend(self.avoiding(&faults));
        }
        obligation
    }

    fn user_property(&mut self, index: usize, certificate: &Certificate) -> [Obligation; 2] {
        let formula = &self.encoder.algorithm.properties[index].formula;
        let mut base = self.starting(Kind::PropertyBase(index));
        let mut step = self.stepping(Kind::PropertyStep(index), certificate);
        step.facts
            .push(self.encoder.holds(formula, step.start.moment()));
        for obligation in [&mut base, &mut step] {
            let conjuncts =
                self.encoder
                    .conjuncts(formula, obligation.end().moment(), self.culprit);
            obligation.goals = conjuncts.into_iter().map(required).collect();
        }
        [base, step]
    }

    fn first_decision(&mut self, certificate: &Certificate) -> [Obligation; 2] {
        let mut obligation = self.stepping(Kind::FirstDecision, certificate);
        obligation.facts.push(self.nobody_has_decided());
        let (terms, decisions) = (&mut self.encoder.terms, &obligation.phases[0].decisions);
        let mut ways = Vec::new();
        for decision in decisions {
            let of_value = terms.equal(decision.value, self.value);
            let way = terms.and([decision.happens, of_value]);
            ways.push(terms.substitute(way, &[self.decider]));
        }
        obligation.facts.push(terms.or(ways));
        self.keeping_to_value(obligation, certificate)
    }

    fn stability(&mut self, certificate: &Certificate) -> [Obligation; 2] {
        let mut obligation = self.stepping(Kind::Stability, certificate);
        obligation.facts.extend(self.facts(
            certificate.lock.as_slice(),
            obligation.start.locking(self.value),
        ));
        let (terms, decision) = (&mut self.encoder.terms, obligation.start.decision);
        let of_value = terms.equal(decision.content, self.value);
        let conforms = terms.implies(decision.present, of_value);
        obligation.facts.push(terms.forall(0, conforms));
        self.keeping_to_value(obligation, certificate)
    }

    /// Only the value is decided, and it is locked afterwards.
    fn keeping_to_value(
        &mut self,
        mut sole: Obligation,
        certificate: &Certificate,
    ) -> [Obligation; 2] {
        sole.value = Some(self.value);
        let mut locks = sole.clone();
        sole.goals = self.on_decisions(&sole.phases[0], |terms, decided, value| {
            terms.equal(decided, value)
        });
        locks.goals = self.goals(
            certificate.lock.as_slice(),
            sole.end().locking(self.value),
            |_| Role::Lock,
        );
        [sole, locks]
    }

    fn unanimity(&mut self, certificate: &Certificate) -> Vec<Obligation> {
        let mut start = self.starting(Kind::UnanimousStart);
        let proposes = self.encoder.terms.equal(self.encoder.input, self.value);
        start.facts.push(self.encoder.terms.forall(0, proposes));
        start.value = Some(self.value);
        start.goals = self.goals(
            certificate.lock.as_slice(),
            start.end().locking(self.value),
            |_| Role::Lock,
        );
        [start]
            .into_iter()
            .chain(self.stability(certificate))
            .collect()
    }

    /// A value that is nobody's input is never decided. With two possible inputs it is enough
    /// that no third value is, and that unanimity holds.
    fn validity(&mut self, certificate: &Certificate) -> Vec<Obligation> {
        let terms = &mut self.encoder.terms;
        let two_inputs = two_inputs(self.encoder.algorithm).filter(|_| certificate.by_unanimity);
        let foreign = match two_inputs {
            Some((low, high)) => {
                let (low, high) = (terms.int(low.clone()), terms.int(high.clone()));
                let possible = terms.within(self.value, low, high);
                terms.not(possible)
            }
            None => {
                let differs = terms.differ(self.encoder.input, self.value);
                terms.forall(0, differs)
            }
        };
        let (mut base, mut step) = (
            self.starting(Kind::ValidityBase),
            self.stepping(Kind::ValidityStep, certificate),
        );
        step.facts
            .extend(self.facts(&certificate.absence, step.start.locking(self.value)));
        for obligation in [&mut base, &mut step] {
            obligation.facts.push(foreign);
            obligation.value = Some(self.value);
            obligation.goals = self.goals(
                &certificate.absence,
                obligation.end().locking(self.value),
                Role::Absence,
            );
        }
        step.goals
            .extend(self.on_decisions(&step.phases[0], |terms, decided, value| {
                terms.differ(decided, value)
            }));
        let mut all = vec![base, step];
        if two_inputs.is_some() {
            all.extend(self.unanimity(certificate));
        }
        all
    }

    fn termination(&mut self, certificate: &Certificate) -> Vec<Obligation> {
        let stretches = stretches(self.encoder.algorithm);
        let between = |stage: usize| {
            certificate
                .between
                .get(stage)
                .map_or(&[][..], Vec::as_slice)
        };
        let (mut all, mut established) = (Vec::new(), Vec::new());
        for (stage, stretch) in stretches.iter().enumerate() {
            let mut cases = alternatives(stretch)
                .into_iter()
                .map(|formulas| self.good_phases(stage, certificate, &formulas))
                .collect_vec();
            cases
                .iter_mut()
                .for_each(|case| case.facts.extend(&established));
            if stage + 1 == stretches.len() {
                for case in &mut cases {
                    let term = self
                        .encoder
                        .terms
                        .substitute(case.end().decision.present, &[self.culprit]);
                    case.goals = vec![required(Placed {
                        term,
                        span: stretch[stretch.len() - 1].formula.span,
                    })];
                }
            } else {
                let mut kept = self.stepping(Kind::BetweenKept(stage), certificate);
                established.extend(self.facts(between(stage), kept.start.moment()));
                kept.facts.extend(&established);
                cases.push(kept);
                for case in &mut cases {
                    case.goals = self.goals(between(stage), case.end().moment(), |at| {
                        Role::Between(stage, at)
                    });
                }
            }
            all.extend(cases);
        }
        all
    }

    /// Consecutive phases that satisfy one formula each.
    fn good_phases(
        &mut self,
        stage: usize,
        certificate: &Certificate,
        formulas: &[&Expr],
    ) -> Obligation {
        let sharings = formulas
            .iter()
            .map(|formula| Sharing::implied_by(self.encoder.algorithm, formula))
            .collect_vec();
        let mut obligation = self.through(Kind::GoodPhases(stage), certificate, &sharings);
        for (phase, formula) in obligation.phases.iter().zip(formulas) {
            obligation.facts.push(
                self.encoder
                    .holds(formula, phase.before.under(&phase.environment)),
            );
        }
        obligation
    }

    fn silence(&mut self, certificate: &Certificate) -> Obligation {
        let mut obligation = self.stepping(Kind::Silence, certificate);
        obligation.facts.push(self.nobody_has_decided());
        obligation.goals = self.on_decisions(&obligation.phases[0], |_, _, _| FALSE);
        obligation
    }

    /// The facts cannot hold for any admissible `n` and parameters.
    pub fn impossible(&mut self, facts: impl IntoIterator<Item = Term>) -> Obligation {
        let mut obligation = self.starting(Kind::Impossible);
        obligation.facts.extend(facts);
        obligation.goals.push(Goal {
            term: FALSE,
            role: Role::Required,
            span: None,
        });
        obligation
    }

    fn starting(&self, kind: Kind) -> Obligation {
        let (facts, start) = (vec![self.admissible], Arc::clone(&self.initial));
        Obligation {
            kind,
            facts,
            goals: Vec::new(),
            start,
            phases: Vec::new(),
            value: None,
        }
    }

    /// One phase from any state in which the invariants hold.
    fn stepping(&mut self, kind: Kind, certificate: &Certificate) -> Obligation {
        self.through(kind, certificate, &[Sharing::none(self.encoder.algorithm)])
    }

    fn through(
        &mut self,
        kind: Kind,
        certificate: &Certificate,
        sharings: &[Sharing],
    ) -> Obligation {
        let (start, mut phases) = (Arc::clone(&self.arbitrary), Vec::<Arc<Phase>>::new());
        for (position, sharing) in sharings.iter().enumerate() {
            let before = phases.last().map_or(&*start, |last| &last.after);
            let phase = self
                .phases
                .entry(sharings[..=position].to_vec())
                .or_insert_with(|| Arc::new(self.encoder.phase_with(before, sharing)));
            phases.push(Arc::clone(phase));
        }
        let first = self.encoder.terms.int(1);
        let mut facts = vec![
            self.admissible,
            self.encoder.terms.at_most(first, start.phase),
        ];
        facts.extend(self.facts(&certificate.invariants, start.moment()));
        facts.extend(phases.iter().map(|phase| phase.environment.assumed));
        Obligation {
            kind,
            facts,
            goals: Vec::new(),
            start,
            phases,
            value: None,
        }
    }

    fn nobody_has_decided(&mut self) -> Term {
        let somebody = self
            .encoder
            .terms
            .exists(0, self.arbitrary.decision.present);
        self.encoder.terms.not(somebody)
    }

    fn facts(&mut self, hints: &[Hint], moment: Moment) -> Vec<Term> {
        hints
            .iter()
            .map(|hint| self.encoder.holds(&hint.formula, moment))
            .collect()
    }

    fn goals(&mut self, hints: &[Hint], moment: Moment, role: impl Fn(usize) -> Role) -> Vec<Goal> {
        let mut goals = Vec::new();
        for (position, hint) in hints.iter().enumerate() {
            let in_file = !matches!(hint.origin, Origin::Inferred(_));
            let conjuncts = self
                .encoder
                .conjuncts(&hint.formula, moment, self.culprit)
                .into_iter();
            goals.extend(conjuncts.map(|Placed { term, span }| Goal {
                term,
                role: role(position),
                span: in_file.then_some(span),
            }));
        }
        goals
    }

    fn avoiding(&mut self, faults: &[Placed]) -> Vec<Goal> {
        let terms = &mut self.encoder.terms;
        let avoided = |fault: &Placed| {
            let met = terms.substitute(fault.term, &[self.culprit]);
            required(Placed {
                term: terms.not(met),
                span: fault.span,
            })
        };
        faults.iter().map(avoided).collect()
    }

    /// Every `decide` that runs in the phase satisfies `allowed(terms, decided, v)`.
    fn on_decisions(
        &mut self,
        phase: &Phase,
        allowed: impl Fn(&mut Terms, Term, Term) -> Term,
    ) -> Vec<Goal> {
        let terms = &mut self.encoder.terms;
        let goal = |decision: &Decision| {
            let is_allowed = allowed(terms, decision.value, self.value);
            let conforms = terms.implies(decision.happens, is_allowed);
            required(Placed {
                term: terms.substitute(conforms, &[self.culprit]),
                span: decision.span,
            })
        };
        phase.decisions.iter().map(goal).collect()
    }
}

fn required(Placed { term, span }: Placed) -> Goal {
    Goal {
        term,
        role: Role::Required,
        span: Some(span),
    }
}

/// The good phases, in groups that follow each other without a gap.
pub(super) fn stretches(algorithm: &Algorithm) -> Vec<&[GoodPhase]> {
    algorithm
        .good_phases
        .chunk_by(|_, next| next.timing == Timing::Next)
        .collect()
}

/// The range of the inputs, if it holds at most two.
pub(super) fn two_inputs(algorithm: &Algorithm) -> Option<&(Int, Int)> {
    algorithm
        .inputs
        .as_ref()
        .filter(|(low, high)| high - low <= Int::ONE)
}

/// Formulas for each phase of the stretch, one list of which holds whenever the stretch does.
fn alternatives(stretch: &[GoodPhase]) -> Vec<Vec<&Expr>> {
    const MAX_CASES: usize = 8;
    let mut cases = 1;
    let disjuncts = stretch.iter().map(|good| match &good.formula.kind {
        ExprKind::Or(parts) if cases * parts.len() <= MAX_CASES => {
            cases *= parts.len();
            parts.iter().collect()
        }
        _ => vec![&good.formula],
    });
    disjuncts.multi_cartesian_product().collect()
}

//! Guesses hints, and mends them from counterexamples. Nothing here is trusted: a guess is text
//! in the language, and goes through the same checker and obligations as a user's hint.

mod atom;
mod clauses;
mod conjectures;
mod cover;
mod form;
mod lock;
mod observations;
mod promise;
mod threshold;
mod vocabulary;

use std::collections::BTreeSet;

use itertools::iproduct;

pub(super) use conjectures::{Conjectures, parse};
pub(super) use observations::Observations;
pub(super) use vocabulary::turning_points;

use super::certificate::{Certificate, Claim, Hint, Origin};
use super::check::Counterexample;
use super::obligation::{Kind, Role, stretches, two_inputs};
use crate::lang::{Algorithm, Base, Property, Slot};
use atom::{Atom, Names, Operand, Sample, Who};
use clauses::Clauses;
use lock::{Demand, LockLearner};

/// How far inference reaches. Each tier is tried only if the one before leaves something open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tier {
    /// Single facts about each process.
    Facts,
    /// Implications between them, and the file's properties.
    Implications,
    /// Implications that relate two processes.
    Pairs,
}

/// All hints but the invariants, which are settled first.
pub(super) struct Guesses<'o, 'a> {
    names: Names<'a>,
    invariants: Vec<Hint>,
    /// `None` keeps to the written hints.
    source: Option<(&'o mut Observations<'a>, Tier)>,
    written: Certificate,
    /// The claims for which the written lock has failed.
    unlocked: BTreeSet<Claim>,
    learner: Option<LockLearner<'a>>,
    between: Option<Vec<Conjectures<'a>>>,
    absence: Option<Conjectures<'a>>,
    by_unanimity: bool,
}

impl Tier {
    pub const ALL: [Self; 3] = [Self::Facts, Self::Implications, Self::Pairs];

    fn phases(self) -> usize {
        [96, 600, 2000][self as usize]
    }

    fn width(self) -> usize {
        self as usize + 1
    }
}

pub(super) fn value_name(algorithm: &Algorithm) -> String {
    Names::new(algorithm).value
}

/// The candidates for invariants: `written`, and whatever simulation does not refute.
pub(super) fn invariants<'a>(
    algorithm: &'a Algorithm,
    written: &[Hint],
    observations: &mut Observations<'a>,
    tier: Tier,
) -> Conjectures<'a> {
    observations.extend_to(tier.phases());
    let (names, samples) = (Names::new(algorithm), observations.samples());
    let atoms = match tier {
        Tier::Pairs => vocabulary::of_two(algorithm, &samples, true),
        _ => vocabulary::of_one(algorithm, Who::P, &samples),
    };
    let mut given = Vec::new();
    // These serve users' properties; a lock needs none of them.
    if tier > Tier::Facts && !algorithm.properties.is_empty() {
        given.extend(
            algorithm
                .properties
                .iter()
                .map(|property| Hint::new(&property.formula, Origin::Property)),
        );
        given.extend(
            about_values(&names, observations)
                .into_iter()
                .filter_map(|text| parse(algorithm, text, None)),
        );
    }
    if tier > Tier::Facts {
        let promised = promise::invariants(&names, observations, &samples);
        let texts = about_signs(&names, &samples).into_iter().chain(promised);
        given.extend(texts.filter_map(|text| parse(algorithm, text, None)));
    }
    given.retain(|hint| observations.always_holds(&hint.formula));
    let mut clauses = Clauses::new(names, atoms, tier.width());
    samples.iter().for_each(|sample| clauses.admit(sample));
    Conjectures::new(algorithm, [written, &given].concat(), Some(clauses), None)
}

/// Where constants are decided, a state may show that somebody proposed one, or that everybody did.
fn about_signs(names: &Names, samples: &[Sample]) -> Vec<String> {
    let Names {
        algorithm, p, q, ..
    } = names;
    let mut texts = Vec::new();
    let signs = vocabulary::simple(algorithm, Who::P, samples)
        .into_iter()
        .filter(|atom| matches!(atom, Atom::Equal(..)));
    let literals = vocabulary::decided_literals(algorithm);
    for (atom, truth, literal) in iproduct!(signs, [true, false], &literals) {
        let shows = |sample: &Sample| {
            (0..sample.census.weights.len())
                .any(|process| atom.holds(sample, [process; 2]) == truth)
        };
        if samples.iter().any(shows) {
            let unless = names.literal(&atom, !truth);
            for quantifier in ["exists", "forall"] {
                let proposed = format!("{quantifier} {q} in procs: {q}.input = {literal}");
                texts.push(format!("forall {p} in procs: {unless} or ({proposed})"));
            }
        }
    }
    texts
}

/// Values come from inputs, and a decided value is locked.
fn about_values<'a>(names: &Names<'a>, observations: &mut Observations<'a>) -> Vec<String> {
    let Names {
        algorithm,
        p,
        q,
        value,
    } = names;
    let holders = vocabulary::slots(algorithm)
        .into_iter()
        .filter(|slot| atom::type_of(algorithm, *slot).base == Base::Value);
    let mut texts = Vec::new();
    for slot in holders.filter(|slot| *slot != Slot::Input) {
        let held = names.operand(&Operand::Slot(Who::P, slot));
        let unless = if atom::type_of(algorithm, slot).optional {
            format!("{held} = none or ")
        } else {
            String::new()
        };
        texts.push(format!(
            "forall {p} in procs: {unless}(exists {q} in procs: {held} = {q}.input)"
        ));
    }
    if algorithm.decides() {
        let learner = observations.learner(&[], 0);
        let lock = learner
            .guess(&[Demand::FirstDecision, Demand::Stability])
            .map(|lock| learner.text(&lock, &format!("{value}.decision")));
        texts.extend(
            lock.map(|lock| {
                format!("forall {value} in procs: {value}.decision != none => ({lock})")
            }),
        );
        texts.push(format!("forall {p}, {q} in procs: {p}.decision = none or {q}.decision = none or {p}.decision = {q}.decision"));
    }
    texts
}

impl<'o, 'a> Guesses<'o, 'a> {
    pub fn new(
        algorithm: &'a Algorithm,
        invariants: Vec<Hint>,
        written: &Certificate,
        source: Option<(&'o mut Observations<'a>, Tier)>,
    ) -> Self {
        Self {
            names: Names::new(algorithm),
            invariants,
            source,
            written: written.clone(),
            unlocked: BTreeSet::new(),
            learner: None,
            between: None,
            absence: None,
            by_unanimity: two_inputs(algorithm).is_some(),
        }
    }

    /// How many guesses to make. A lock that is not found soon from single facts mostly lacks an
    /// invariant, and further guesses only grow.
    pub fn allowance(&self) -> usize {
        match self.source {
            Some((_, Tier::Facts)) => 5,
            _ => 40,
        }
    }

    /// `None` if no candidate is left.
    pub fn certificate(&mut self, claim: Claim) -> Option<Certificate> {
        let mut certificate = Certificate {
            invariants: self.invariants.clone(),
            ..Certificate::default()
        };
        match claim {
            Claim::Property(Property::Agreement | Property::Unanimity) => {
                certificate.lock = Some(self.lock(claim)?)
            }
            Claim::Property(Property::Termination) => {
                certificate.between = self
                    .between()
                    .iter_mut()
                    .map(Conjectures::current)
                    .collect()
            }
            Claim::Property(Property::Validity) => {
                certificate.lock = self.by_unanimity.then(|| self.lock(claim)).flatten();
                if self.by_unanimity && certificate.lock.is_none() {
                    (self.by_unanimity, self.absence) = (false, None);
                }
                certificate.by_unanimity = self.by_unanimity;
                certificate.absence = self.absence().current();
            }
            _ => {}
        }
        Some(certificate)
    }

    /// Whether another certificate for the claim is worth trying.
    pub fn learn(
        &mut self,
        claim: Claim,
        certificate: &Certificate,
        kind: Kind,
        example: &Counterexample,
    ) -> bool {
        let roles = || example.failing.iter().map(|goal| goal.role);
        let is_hopeless = roles().any(|role| role == Role::Required);
        match kind {
            Kind::FirstDecision | Kind::Stability | Kind::UnanimousStart => {
                self.learn_lock(claim, certificate, kind, example, is_hopeless)
            }
            Kind::ValidityBase | Kind::ValidityStep if is_hopeless => {
                self.absence = None;
                return std::mem::take(&mut self.by_unanimity);
            }
            Kind::ValidityBase | Kind::ValidityStep => {
                self.absence()
                    .weaken([].into_iter(), &example.after, example.value.clone())
            }
            Kind::GoodPhases(stage) | Kind::BetweenKept(stage) if !is_hopeless => {
                let failing = roles().filter_map(|role| match role {
                    Role::Between(stage, position) => Some(&certificate.between[stage][position]),
                    _ => None,
                });
                self.between()[stage].weaken(failing, &example.after, None);
                return self.source.is_some();
            }
            _ => return false,
        }
        true
    }

    fn learn_lock(
        &mut self,
        claim: Claim,
        certificate: &Certificate,
        kind: Kind,
        example: &Counterexample,
        decides_another: bool,
    ) {
        if certificate.lock.as_ref().is_some_and(|lock| {
            self.written
                .lock
                .as_ref()
                .is_some_and(|written| written.origin == lock.origin)
        }) {
            self.unlocked.insert(claim);
        }
        let algorithm = self.names.algorithm;
        let [before, after] = [&example.before, &example.after]
            .map(|census| Sample::new(algorithm, census.clone(), example.value.clone()));
        let (demand, before) = match kind {
            Kind::Stability => (Demand::Stability, Some(&before)),
            Kind::FirstDecision => (Demand::FirstDecision, None),
            _ => (Demand::UnanimousStart, None),
        };
        if let Some(learner) = self.learner() {
            learner.add(demand, before, (!decides_another).then_some(&after));
        }
    }

    fn lock(&mut self, claim: Claim) -> Option<Hint> {
        if let Some(written) = self
            .written
            .lock
            .as_ref()
            .filter(|_| !self.unlocked.contains(&claim))
        {
            return Some(written.clone());
        }
        let (algorithm, value) = (self.names.algorithm, self.names.value.clone());
        let learner = self.learner()?;
        let own = if claim == Claim::Property(Property::Agreement) {
            Demand::FirstDecision
        } else {
            Demand::UnanimousStart
        };
        // One lock for agreement and unanimity shares its stability between them.
        let serves_both = algorithm.corruptible || two_inputs(algorithm).is_some();
        let common = serves_both
            .then(|| {
                learner.guess(&[
                    Demand::FirstDecision,
                    Demand::UnanimousStart,
                    Demand::Stability,
                ])
            })
            .flatten();
        let lock = common.or_else(|| learner.guess(&[own, Demand::Stability]))?;
        parse(algorithm, learner.text(&lock, &value), Some(&value))
    }

    fn learner(&mut self) -> Option<&mut LockLearner<'a>> {
        let (observations, tier) = self.source.as_mut()?;
        Some(
            self.learner
                .get_or_insert_with(|| observations.learner(&self.invariants, 2 * tier.phases())),
        )
    }

    fn between(&mut self) -> &mut Vec<Conjectures<'a>> {
        self.between.get_or_insert_with(|| {
            let algorithm = self.names.algorithm;
            let stages = stretches(algorithm).len() - 1;
            let sampled =
                self.source
                    .as_mut()
                    .filter(|_| stages > 0)
                    .map(|(observations, tier)| {
                        (observations.samples_between(tier.phases() / 6), *tier)
                    });
            let conjectures = |stage: usize| {
                let clauses = sampled.as_ref().map(|(samples, tier)| {
                    let atoms =
                        vocabulary::of_two(algorithm, &samples[stage], *tier == Tier::Pairs);
                    let mut clauses = Clauses::new(self.names.clone(), atoms, tier.width().min(2));
                    samples[stage]
                        .iter()
                        .for_each(|sample| clauses.admit(sample));
                    clauses
                });
                Conjectures::new(
                    algorithm,
                    self.written.between.get(stage).cloned().unwrap_or_default(),
                    clauses,
                    None,
                )
            };
            (0..stages).map(conjectures).collect()
        })
    }

    /// At first no variable holds the value; where one may, only under some condition.
    fn absence(&mut self) -> &mut Conjectures<'a> {
        self.absence.get_or_insert_with(|| {
            let algorithm = self.names.algorithm;
            let holders = vocabulary::slots(algorithm)
                .into_iter()
                .filter(|slot| atom::type_of(algorithm, *slot).base == Base::Value);
            let holds =
                holders.map(|slot| Atom::Equal(Operand::Slot(Who::P, slot), Operand::Locked));
            let atoms = holds
                .chain(vocabulary::simple(algorithm, Who::P, &[]))
                .collect();
            Conjectures::new(
                algorithm,
                Vec::new(),
                Some(Clauses::new(self.names.clone(), atoms, 2)),
                Some(self.names.value.clone()),
            )
        })
    }
}

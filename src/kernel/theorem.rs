//! The gate: a lemma for each sequent that is replayed, and a theorem for each claim that lemmas cover.

use std::sync::Arc;

use super::derivation::{Derivation, Rejection};
use super::obligation::{Claim, Goal, Hint, Obligation, Sequent};
use super::query::Query;
use super::schema::Model;
use super::script::Script;
use crate::lang::{Algorithm, Int, Source};
use crate::smt::{Solver, Stop};

/// Proves things of one algorithm, for the n and the parameters that it was made with.
pub(crate) struct Kernel<'a> {
    model: Model<'a>,
    /// Its address tells this kernel's lemmas from another's.
    subject: Arc<Subject>,
}

/// What a lemma or a theorem is about.
#[derive(Debug)]
struct Subject {
    /// The algorithm's address tells it from an edited copy, and its source from a later one
    /// at the same address.
    address: usize,
    source: Arc<Source>,
    params: Vec<Option<Int>>,
    n: Option<u64>,
}

/// A sequent that holds, of the runs that keep its given invariants if a cut was granted.
#[derive(Debug)]
pub(crate) struct Lemma {
    sequent: Sequent,
    derivation: Derivation,
    own_goals: usize,
    size: usize,
    subject: Arc<Subject>,
}

/// A claim that holds.
#[derive(Clone, Debug)]
pub(crate) struct Theorem {
    claim: Claim,
    subject: Arc<Subject>,
    hints: Vec<Hint>,
    lemmas: Vec<Arc<Lemma>>,
}

impl<'a> Kernel<'a> {
    /// A parameter that is `None` is arbitrary, and so is such an n.
    pub fn new(algorithm: &'a Algorithm, params: &[Option<Int>], n: Option<u64>) -> Self {
        let subject = Arc::new(Subject {
            address: std::ptr::from_ref(algorithm).addr(),
            source: Arc::clone(&algorithm.source),
            params: params.to_vec(),
            n,
        });
        let model = Model::new(algorithm, params, n);
        Self { model, subject }
    }

    pub fn model(&self) -> &Model<'a> {
        &self.model
    }

    pub fn algorithm(&self) -> &'a Algorithm {
        self.model.encoder.algorithm
    }

    pub fn n(&self) -> Option<u64> {
        self.subject.n
    }

    pub fn query(&self, sequent: &Sequent) -> Result<Query<'a>, Rejection> {
        Query::of(self.model.clone(), self.n(), sequent)
    }

    pub fn check(
        &self,
        sequent: &Sequent,
        derivation: &Derivation,
        solver: Solver,
    ) -> Result<Lemma, Rejection> {
        let query = self.query(sequent)?;
        Ok(Lemma {
            size: query.check(derivation, solver)?,
            own_goals: query.schema.goals.len(),
            sequent: sequent.clone(),
            derivation: derivation.clone(),
            subject: Arc::clone(&self.subject),
        })
    }

    /// The theorem, or an obligation that the lemmas leave open.
    pub fn conclude(
        &self,
        claim: Claim,
        hints: &[Hint],
        lemmas: &[Arc<Lemma>],
    ) -> Result<Theorem, Obligation> {
        let is_usable = |lemma: &&Arc<Lemma>| {
            let mut given = lemma.sequent.given.iter();
            Arc::ptr_eq(&lemma.subject, &self.subject) && given.all(|hint| hints.contains(hint))
        };
        let usable: Vec<&Arc<Lemma>> = lemmas.iter().filter(is_usable).collect();
        let mut open = Obligation::Base;
        // Without good phases, no obligation at all would stand for termination.
        if matches!(claim, Claim::Property(it) if !self.algorithm().all_properties().contains(&it))
        {
            return Err(open);
        }
        for route in claim.routes(self.algorithm()) {
            let obligations = [&Claim::COMMON[..], &route].concat();
            match obligations
                .iter()
                .find(|it| !is_covered(**it, hints, &usable))
            {
                Some(obligation) => open = *obligation,
                None => {
                    let used = usable.into_iter().cloned();
                    let used = used.filter(|it| obligations.contains(&it.sequent.obligation));
                    return Ok(Theorem {
                        claim,
                        subject: Arc::clone(&self.subject),
                        hints: hints.to_vec(),
                        lemmas: used.collect(),
                    });
                }
            }
        }
        Err(open)
    }
}

/// Whether lemmas show each of its own goals, and each hint that it must establish.
fn is_covered(obligation: Obligation, hints: &[Hint], lemmas: &[&Arc<Lemma>]) -> bool {
    let own = || {
        lemmas
            .iter()
            .filter(|it| it.sequent.obligation == obligation)
    };
    let Some(first) = own().next() else {
        return false;
    };
    let role = obligation.establishes();
    let established = hints.iter().filter(|hint| Some(hint.role) == role);
    (0..first.own_goals)
        .map(Goal::Own)
        .chain(established.cloned().map(Goal::Hint))
        .all(|goal| own().any(|lemma| lemma.sequent.goals.contains(&goal)))
}

impl Query<'_> {
    /// One for each cut, and then one for the goal.
    pub fn scripts(&self, derivation: &Derivation, stop: &Stop) -> Result<Vec<Script>, Rejection> {
        let (mut rest, mut scripts) = (self.clone(), Vec::new());
        for (cut, refutation) in &derivation.cuts {
            let premise;
            (premise, rest) = rest.cut(cut)?;
            scripts.push(premise.script(refutation, stop)?);
        }
        scripts.push(rest.script(&derivation.last, stop)?);
        Ok(scripts)
    }

    /// If the derivation is right, the number of terms in its largest script.
    pub fn check(&self, derivation: &Derivation, solver: Solver) -> Result<usize, Rejection> {
        let mut size = 0;
        for script in self.scripts(derivation, solver.stop)? {
            script.refute(solver)?;
            size = size.max(script.terms.len());
        }
        Ok(size)
    }
}

impl Lemma {
    pub fn sequent(&self) -> &Sequent {
        &self.sequent
    }

    pub fn derivation(&self) -> &Derivation {
        &self.derivation
    }

    /// The number of terms in its largest script.
    pub fn size(&self) -> usize {
        self.size
    }
}

impl Theorem {
    pub fn claim(&self) -> Claim {
        self.claim
    }

    /// Whether it shows this claim of this very algorithm, for these parameters and this n.
    /// `None` is every value.
    pub fn covers(
        &self,
        claim: Claim,
        algorithm: &Algorithm,
        params: &[Option<Int>],
        n: Option<u64>,
    ) -> bool {
        let subject = &self.subject;
        let mut params = subject.params.iter().zip(params);
        self.claim == claim
            && subject.address == std::ptr::from_ref(algorithm).addr()
            && Arc::ptr_eq(&subject.source, &algorithm.source)
            && params.all(|(own, asked)| own.is_none() || own == asked)
            && (subject.n.is_none() || subject.n == n)
    }

    pub fn hints(&self) -> &[Hint] {
        &self.hints
    }

    pub fn lemmas(&self) -> &[Arc<Lemma>] {
        &self.lemmas
    }
}

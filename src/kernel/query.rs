//! A sequent as terms, and the cut rule.

use super::derivation::{Cut, Rejection};
use super::obligation::{Claim, Goal, Hint, Role, Sequent};
use super::schema::{Model, Schema};
use crate::lang::{Algorithm, Span};
use crate::logic::{N, Placed, Term};

/// The facts imply the goal. Anybody may make one up: only those that the kernel derives for
/// itself lead to a lemma.
#[derive(Clone)]
pub(crate) struct Query<'a> {
    pub model: Model<'a>,
    pub schema: Schema,
    /// `None` is every n.
    pub n: Option<u64>,
    pub facts: Vec<Term>,
    /// The conjunction of the conjuncts, negated.
    pub denial: Term,
    pub conjuncts: Vec<Conjunct>,
    /// The invariants that hold after each phase too. Other obligations show that, so there are none
    /// for those that every claim rests on.
    pub invariants: Vec<Hint>,
    /// The goal, if it is the cut that says so of one of them.
    pub(super) granted: Option<Term>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Conjunct {
    pub term: Term,
    pub span: Span,
    /// The position of its goal in the sequent.
    pub goal: usize,
}

impl<'a> Query<'a> {
    pub(super) fn of(
        mut model: Model<'a>,
        n: Option<u64>,
        sequent: &Sequent,
    ) -> Result<Self, Rejection> {
        use Rejection::Malformed;
        let (algorithm, obligation) = (model.encoder.algorithm, sequent.obligation);
        let schema = model.schema(obligation);
        let schema = schema.ok_or(Malformed("the algorithm has no such obligation"))?;
        let mut facts = Vec::new();
        for hint in &sequent.given {
            if !obligation.assumes(hint.role) {
                return Err(Malformed("it assumes a hint that need not hold there"));
            }
            facts.push(model.holds(well_formed(algorithm, hint)?, &schema.start));
        }
        let mut conjuncts = Vec::new();
        for (goal, wanted) in sequent.goals.iter().enumerate() {
            let parts = match wanted {
                Goal::Own(index) => {
                    let own = schema.goals.get(*index);
                    vec![*own.ok_or(Malformed("the obligation has no such goal"))?]
                }
                Goal::Hint(hint) => model.conjuncts(well_formed(algorithm, hint)?, schema.end()),
            };
            let conjunct = |Placed { term, span }| Conjunct { term, span, goal };
            conjuncts.extend(parts.into_iter().map(conjunct));
        }
        let mut query = Self::new(model, schema, n, facts, conjuncts);
        let given = sequent.given.iter().filter(|it| it.role == Role::Invariant);
        (query.invariants).extend(
            given
                .filter(|_| !Claim::COMMON.contains(&obligation))
                .cloned(),
        );
        Ok(query)
    }

    /// The facts are the schema's premises, the value of n, and `more`.
    pub fn new(
        mut model: Model<'a>,
        schema: Schema,
        n: Option<u64>,
        more: Vec<Term>,
        conjuncts: Vec<Conjunct>,
    ) -> Self {
        let (terms, mut facts) = (&mut model.encoder.terms, schema.premises.clone());
        facts.extend(more);
        if let Some(n) = n {
            let n = terms.int(n);
            facts.push(terms.equal(N, n));
        }
        let goal = terms.and(conjuncts.iter().map(|conjunct| conjunct.term));
        Self {
            denial: terms.not(goal),
            invariants: Vec::new(),
            granted: None,
            model,
            schema,
            n,
            facts,
            conjuncts,
        }
    }

    /// The query that the cut follows from the facts, and this query with the cut among them.
    pub fn cut(&self, cut: &Cut) -> Result<(Self, Self), Rejection> {
        let (mut rest, states, mut cases) = (self.clone(), self.schema.states(), Vec::new());
        let algorithm = self.model.encoder.algorithm;
        for (rounds, hint) in cut {
            let state = states.get(*rounds);
            let state = state.ok_or(Rejection::Malformed("a cut is past the last round"))?;
            cases.push(rest.model.holds(well_formed(algorithm, hint)?, state));
        }
        let ends_phase = |at: &usize| at.is_multiple_of(algorithm.rounds.len());
        let is_kept = |(at, hint): &(usize, Hint)| ends_phase(at) && self.invariants.contains(hint);
        let terms = &mut rest.model.encoder.terms;
        let holds = terms.or(cases);
        let premise = Self {
            denial: terms.not(holds),
            conjuncts: Vec::new(),
            granted: matches!(&cut[..], [only] if is_kept(only)).then_some(holds),
            ..rest.clone()
        };
        rest.facts.push(holds);
        Ok((premise, rest))
    }

    /// These cannot all hold if the facts imply the goal.
    pub fn assertions(&self) -> Vec<Term> {
        [&self.facts[..], &[self.denial]].concat()
    }
}

/// The encoder gives nonsense, such as a division by zero, a meaning that can prove anything.
fn well_formed<'h>(algorithm: &Algorithm, hint: &'h Hint) -> Result<&'h Hint, Rejection> {
    let is_formula = algorithm.is_state_formula(&hint.formula, hint.role.speaks_of_value());
    let refusal = Rejection::Malformed("a hint is no formula about the state");
    is_formula.then_some(hint).ok_or(refusal)
}

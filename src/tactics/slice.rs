//! A query as if it began after so many rounds: how that state came about is forgotten, and so are
//! the facts about earlier ones.

use rustc_hash::FxHashSet;

use crate::kernel::Query;
use crate::logic::{Func, Node, State, Term, Terms};

pub(super) struct Slice {
    current: FxHashSet<Func>,
    earlier: FxHashSet<Func>,
    is_whole: bool,
}

impl Slice {
    pub fn after(query: &Query, rounds: usize) -> Self {
        let (encoder, states) = (&query.model.encoder, query.schema.states());
        let functions_of = |state: &&State| {
            let parts = state.parts().filter(|part| *part != encoder.input);
            let parts = parts.filter_map(|part| match encoder.terms.node(part) {
                Node::Apply(func, args) if !args.is_empty() => Some(*func),
                _ => None,
            });
            parts.collect::<FxHashSet<Func>>()
        };
        let current = functions_of(&states[rounds]);
        let earlier = states[..rounds].iter().flat_map(functions_of);
        Self {
            earlier: earlier.filter(|func| !current.contains(func)).collect(),
            current,
            is_whole: rounds == 0,
        }
    }

    /// Whether it forgets just what the other does.
    pub fn is_like(&self, other: &Self) -> bool {
        self.current == other.current
    }

    pub fn applied_to(&self, terms: &Terms) -> Terms {
        let mut terms = terms.clone();
        let forgotten = self.current.iter().filter(|_| !self.is_whole);
        forgotten.for_each(|func| terms.forget(*func));
        terms
    }

    /// `terms` are those that it was applied to.
    pub fn keeps(&self, terms: &Terms, fact: Term) -> bool {
        let functions = terms.functions_in(&[fact]);
        !functions.iter().any(|func| self.earlier.contains(func))
    }
}

/// The parts of nested conjunctions, in order.
pub(super) fn conjuncts(terms: &Terms, wholes: &[Term]) -> Vec<Term> {
    let parts = wholes.iter().flat_map(|whole| match terms.node(*whole) {
        Node::And(parts) => conjuncts(terms, parts),
        _ => vec![*whole],
    });
    parts.collect()
}

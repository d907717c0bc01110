//! A value of the language as terms.

use super::{FALSE, Node, Sort, TRUE, Term, Terms};

/// The rest means nothing unless it is `present`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Value {
    pub present: Term,
    /// Of a certificate, its phase.
    pub content: Term,
    /// Only a certificate has any.
    pub fields: Vec<Value>,
}

impl Value {
    pub fn plain(content: Term) -> Self {
        Self::certificate(content, Vec::new())
    }

    pub(super) fn certificate(phase: Term, fields: Vec<Self>) -> Self {
        Self {
            present: TRUE,
            content: phase,
            fields,
        }
    }

    pub(super) fn present_if(self, present: Term) -> Self {
        Self { present, ..self }
    }

    pub fn parts(&self) -> Vec<Term> {
        let within = self.fields.iter().flat_map(Self::parts);
        [self.present, self.content]
            .into_iter()
            .chain(within)
            .collect()
    }

    pub(super) fn map(&self, change: &mut impl FnMut(Term) -> Term) -> Self {
        Self {
            present: change(self.present),
            content: change(self.content),
            fields: self.fields.iter().map(|field| field.map(change)).collect(),
        }
    }

    pub(super) fn substitute(&self, terms: &mut Terms, args: &[Term]) -> Self {
        self.map(&mut |term| terms.substitute(term, args))
    }

    pub(super) fn select(terms: &mut Terms, test: Term, then: &Self, otherwise: &Self) -> Self {
        let mut selected = match (then.present, otherwise.present) {
            (FALSE, _) => otherwise.clone(),
            (_, FALSE) => then.clone(),
            _ => {
                let content = terms.ite(test, then.content, otherwise.content);
                let pairs = then.fields.iter().zip(&otherwise.fields);
                let fields =
                    pairs.map(|(then, otherwise)| Self::select(terms, test, then, otherwise));
                Self::certificate(content, fields.collect())
            }
        };
        // A proof names processes, so each must be an application.
        let content = selected.content;
        if matches!(terms.node(content), Node::Ite(..)) && terms.sort(content) == Sort::Proc {
            selected.content = terms.name("process", content);
        }
        selected.present_if(terms.ite(test, then.present, otherwise.present))
    }

    pub fn equals(&self, terms: &mut Terms, other: &Self) -> Term {
        let same_presence = terms.equal(self.present, other.present);
        let same = [
            terms.equal(self.content, other.content),
            Self::all_equal(terms, &self.fields, &other.fields),
        ];
        let same_content = terms.and(same);
        let both = terms.and([self.present, other.present]);
        if self.present == TRUE || other.present == TRUE {
            return terms.and([both, same_content]);
        }
        let agree = terms.implies(both, same_content);
        terms.and([same_presence, agree])
    }

    pub(super) fn all_equal(terms: &mut Terms, left: &[Self], right: &[Self]) -> Term {
        let pairs = left.iter().zip(right);
        let same: Vec<Term> = pairs
            .map(|(left, right)| left.equals(terms, right))
            .collect();
        terms.and(same)
    }
}

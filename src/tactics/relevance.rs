//! What a model owes its truth to. Saying more about anything else would change nothing.

use rustc_hash::FxHashSet;

use crate::lang::Int;
use crate::logic::{Assignment, Node, Sort, Term, Terms};

/// A walk from true formulas down to the applications that make them true.
#[derive(Default)]
pub(super) struct Justification {
    /// An integer comes with whether it must not shrink, or else not grow.
    pending: Vec<(Term, bool)>,
    visited: FxHashSet<(Term, bool)>,
}

impl Justification {
    pub fn of(roots: &[Term]) -> Self {
        Self {
            pending: roots.iter().rev().map(|root| (*root, true)).collect(),
            ..Self::default()
        }
    }

    pub fn add(&mut self, term: Term, large: bool) {
        self.pending.push((term, large));
    }

    /// The next application that matters, and whether it matters that it is so large.
    pub fn next(&mut self, terms: &Terms, model: &mut Assignment) -> Option<(Term, bool)> {
        let Self { pending, visited } = self;
        while let Some((term, large)) = pending.pop() {
            if !visited.insert((term, large || terms.sort(term) != Sort::Int)) {
                continue;
            }
            match *terms.node(term) {
                Node::Not(inner) | Node::Div(inner, _) => pending.push((inner, large)),
                Node::And(ref parts) if model.holds(terms, term) => {
                    pending.extend(parts.iter().rev().map(|part| (*part, true)))
                }
                Node::And(ref parts) => {
                    let is_new = |part: Term| match *terms.node(part) {
                        Node::Not(inner) => !visited.contains(&(inner, true)),
                        _ => !visited.contains(&(part, true)),
                    };
                    let reasons = parts.iter().filter(|part| !model.holds(terms, **part));
                    pending.extend(
                        reasons
                            .min_by_key(|part| is_new(**part))
                            .map(|part| (*part, true)),
                    );
                }
                Node::Ite(test, then, otherwise) => {
                    pending.extend([
                        (
                            if model.holds(terms, test) {
                                then
                            } else {
                                otherwise
                            },
                            large,
                        ),
                        (test, true),
                    ]);
                }
                Node::AtMost(left, right) => {
                    let holds = model.holds(terms, term);
                    pending.extend([(left, !holds), (right, holds)]);
                }
                Node::Equal(left, right) => {
                    pending.extend([(left, true), (left, false), (right, true), (right, false)])
                }
                Node::Sum(_, ref parts) => pending.extend(
                    parts
                        .iter()
                        .map(|(part, factor)| (*part, large == (*factor > Int::ZERO))),
                ),
                Node::Apply(_, ref args) => {
                    pending.extend(args.iter().map(|arg| (*arg, true)));
                    return Some((term, large));
                }
                Node::Bool(_) | Node::Int(_) | Node::N | Node::Var(..) => {}
            }
        }
        None
    }
}

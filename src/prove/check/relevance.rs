//! Which sizes a model owes its truth to. Lemmas about the others would change nothing.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::encode::Grounding;
use crate::model::Int;
use crate::term::{Assignment, Node, Sort, TRUE, Term};

/// Positions in `grounding.sets`, each with whether it is the complement that must be as large
/// as the model says.
pub(super) fn relevant_sets(
    grounding: &Grounding,
    model: &mut Assignment,
    roots: &[Term],
) -> Vec<(usize, bool)> {
    let terms = &grounding.terms;
    let sets: FxHashMap<Term, usize> = grounding
        .sets
        .values()
        .enumerate()
        .map(|(at, set)| (set.size, at))
        .collect();
    // An integer comes with whether it must not shrink, or else not grow.
    let mut pending: Vec<(Term, bool)> = roots
        .iter()
        .chain([&TRUE])
        .rev()
        .map(|root| (*root, true))
        .collect();
    let (mut visited, mut found) = (FxHashSet::default(), Vec::new());
    while let Some((term, large)) = pending.pop() {
        if !visited.insert((term, large || terms.sort(term) == Sort::Bool)) {
            continue;
        }
        match *terms.node(term) {
            Node::Not(inner) | Node::Div(inner, _) => pending.push((inner, large)),
            Node::And(ref parts) if model.holds(terms, term) => {
                pending.extend(parts.iter().map(|part| (*part, true)))
            }
            Node::And(ref parts) => {
                let reasons = parts.iter().filter(|part| !model.holds(terms, **part));
                let reason = reasons.min_by_key(|part| !visited.contains(&(**part, true)));
                pending.extend(reason.map(|part| (*part, true)));
            }
            Node::Ite(test, then, otherwise) => {
                pending.extend([
                    (test, true),
                    (
                        if model.holds(terms, test) {
                            then
                        } else {
                            otherwise
                        },
                        large,
                    ),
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
            _ => {
                if let Some(&position) = sets.get(&term) {
                    found.push((position, !large));
                    let members = grounding.sets[position].members.iter();
                    pending.extend(
                        members
                            .filter(|member| model.holds(terms, **member) == large)
                            .map(|member| (*member, true)),
                    );
                }
                pending.extend(
                    grounding
                        .justifications
                        .get(&term)
                        .map(|is_legal| (*is_legal, true)),
                );
            }
        }
    }
    found
}

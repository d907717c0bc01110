//! What is known of a property that is neither proved nor violated.

use std::collections::BTreeSet;
use std::time::Duration;

use itertools::Itertools;

use super::explain::{claim_of, name_of, text_of};
use super::outcome::{Covered, OpenObligation, Remark, Slowest};
use super::proofs::{Cost, heaviest};
use crate::budget::race::NOTABLE_TIME;
use crate::kernel::{Goal, Hint, Obligation, Sequent};
use crate::lang::{Algorithm, Property, Span, StmtKind};

/// The largest blocks of n and phases that lie wholly within `cells`, from its least n on.
pub(super) fn staircase(cells: &BTreeSet<(u64, usize)>) -> Vec<Covered> {
    let (mut steps, mut deepest) = (Vec::<Covered>::new(), usize::MAX);
    let least_n = cells.first().map_or(1, |(n, _)| *n);
    for n in least_n.. {
        let lengths = (0..=deepest).take_while(|length| cells.contains(&(n, *length)));
        let Some(phases @ 1..) = lengths.last() else {
            break;
        };
        steps.pop_if(|step| step.phases == phases);
        steps.push(Covered {
            sizes: least_n..=n,
            phases,
        });
        deepest = phases;
    }
    steps
}

/// `failure` says how the sequent fails, if it is known to.
pub(super) fn left_open(
    algorithm: &Algorithm,
    property: Property,
    sequent: &Sequent,
    failure: Option<&Remark>,
) -> OpenObligation {
    let hint = heaviest(sequent.goals.iter().filter_map(Goal::hint));
    let spans = [failure.and_then(|it| it.span), hint.and_then(span_of)];
    let span = spans.into_iter().flatten().next();
    OpenObligation {
        name: name_of(sequent.obligation),
        claim: claim_of(algorithm, sequent.obligation),
        failure: failure.map(|it| it.message.clone()),
        span: span.or_else(|| home_of(algorithm, property, sequent.obligation)),
    }
}

/// `None` if nothing took long.
pub(super) fn slowest(algorithm: &Algorithm, (cost, time): &(Cost, Duration)) -> Option<Slowest> {
    let (work, hint) = match cost {
        Cost::Inference => ("inferring hints".into(), None),
        Cost::Sequent(sequent) => {
            let goals = sequent.goals.iter().filter_map(Goal::hint);
            let claim = claim_of(algorithm, sequent.obligation);
            let hint = heaviest(goals.chain(&sequent.given));
            (format!("showing that {claim}"), hint)
        }
    };
    (*time >= NOTABLE_TIME).then(|| Slowest {
        work,
        time: *time,
        formula: hint.map(|hint| text_of(algorithm, hint)),
        span: hint.and_then(span_of),
    })
}

/// An inferred hint has no place in the file.
fn span_of(hint: &Hint) -> Option<Span> {
    Some(hint.formula.span).filter(|span| *span != Span::default())
}

/// The place in the file that gives rise to an obligation.
fn home_of(algorithm: &Algorithm, property: Property, obligation: Obligation) -> Option<Span> {
    let rounds = match obligation {
        Obligation::FirstDecision(round) => &algorithm.rounds[round..],
        _ => &algorithm.rounds,
    };
    let statements = rounds.iter().flat_map(|it| it.statements()).collect_vec();
    let place = match property {
        Property::User(index) => Some(algorithm.properties[index].formula.span),
        Property::Termination => algorithm.good_phases.last().map(|it| it.formula.span),
        Property::Defined => {
            (algorithm.round_expressions().find(|it| !it.is_total())).map(|it| it.span)
        }
        _ => (statements
            .iter()
            .find(|it| matches!(it.kind, StmtKind::Decide(_))))
        .map(|it| it.span),
    };
    place.or(statements.first().map(|it| it.span))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_covered_completely_is_told() {
        let told = |depths: &[&[usize]]| {
            let rows = (1..).zip(depths);
            let cells = rows.flat_map(|(n, lengths)| lengths.iter().map(move |it| (n, *it)));
            let steps = staircase(&cells.collect()).into_iter();
            steps.map(|it| (*it.sizes.end(), it.phases)).collect_vec()
        };
        let deep = &[0, 1, 2, 3][..];
        assert_eq!(told(&[deep, deep, &[0, 1, 3], deep]), [(2, 3), (4, 1)]);
        assert_eq!(told(&[deep, &[1, 2], deep]), [(1, 3)]);
        assert_eq!(told(&[&[0], deep]), []);
    }
}

//! Ranks in a grounding. Each process stands for the next few, in the order of their ranks.

use super::Grounding;
use super::universe::{Abandoned, Sizes};
use crate::lang::Int;
use crate::logic::{Args, Node, Term, Terms};

impl Grounding {
    /// The rank of the first that `process` stands for.
    pub(super) fn first_rank(&mut self, process: u8) -> Term {
        let before = self
            .terms
            .sum(self.weights[..process.into()].iter().copied());
        self.terms.offset(before, 1)
    }

    /// The process whose rank `term` is, if that may be any of several who are alike.
    pub(super) fn loosely_ranked(&self, source: &Terms, term: Term) -> Option<Term> {
        let process = source
            .ranked(term)
            .filter(|_| self.universe.sizes == Sizes::Weighted);
        process.filter(|process| !source.is_chosen(*process))
    }

    /// A comparison in which ranks are summands, which is made to come out the same for all
    /// that are alike. Any other use of a rank is allowed only for a process that is alone.
    pub(super) fn compare_ranks(
        &mut self,
        source: &Terms,
        node: &Node,
        at: &[u8],
    ) -> Result<Option<Term>, Abandoned> {
        let (Node::AtMost(left, right) | Node::Equal(left, right)) = *node else {
            return Ok(None);
        };
        if self.universe.sizes != Sizes::Weighted || !source.has_ranks() {
            return Ok(None);
        }
        let ((mut constant, mut parts), (less, others)) =
            (source.summands(left), source.summands(right));
        constant -= less;
        parts.extend(others.into_iter().map(|(part, factor)| (part, -factor)));
        if parts
            .iter()
            .all(|(part, _)| self.loosely_ranked(source, *part).is_none())
        {
            return Ok(None);
        }
        let (mut least, mut most) = (Vec::new(), Vec::new());
        for (part, factor) in parts {
            let mut ends = match self.loosely_ranked(source, part) {
                Some(process) => self.rank_range(source, process, at)?,
                None => [self.scalar(source, part, at)?; 2],
            };
            if factor < Int::ZERO {
                ends.reverse();
            }
            least.push((ends[0], factor.clone()));
            most.push((ends[1], factor));
        }
        let terms = &mut self.terms;
        let [least, most] = [least, most].map(|parts| terms.linear(constant.clone(), parts));
        let zero = terms.int(0);
        let (always, never) = (terms.at_most(most, zero), terms.less(zero, least));
        let (holds, fails) = match node {
            Node::AtMost(..) => (always, never),
            _ => {
                let below = terms.less(most, zero);
                let not_below = terms.at_most(zero, least);
                (terms.and([always, not_below]), terms.or([never, below]))
            }
        };
        self.constraints.push(terms.or([holds, fails]));
        Ok(Some(holds))
    }

    /// The first and the last rank of those that `process` may be.
    fn rank_range(
        &mut self,
        source: &Terms,
        process: Term,
        at: &[u8],
    ) -> Result<[Term; 2], Abandoned> {
        let (mut firsts, mut lasts) = (Args::new(), Args::new());
        for (is_it, kind) in self.ground(source, process, at)?.into_iter().zip(0..) {
            let (first, beyond) = (self.first_rank(kind), self.first_rank(kind + 1));
            let last = self.terms.offset(beyond, -1);
            firsts.push(self.terms.count_if(is_it, first));
            lasts.push(self.terms.count_if(is_it, last));
        }
        Ok([firsts, lasts].map(|cases| self.terms.sum(cases)))
    }
}

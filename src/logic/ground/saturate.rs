//! Witnesses and instances for the quantifiers over certificates.

use super::Grounding;
use super::universe::{Abandoned, Sizes, extended};
use crate::logic::{Node, Sort, Term, Terms};

/// Witnesses that lie deeper are left out, since each may call for another. Leaving out a true
/// statement can only cost a proof.
const MAX_DEPTH: u8 = 2;

impl Grounding {
    /// Adds to the constraints what the existentials over certificates in the grounded `facts`
    /// say of the handles. Where sizes are abstract, the steps of a proof have said it.
    pub fn saturate(&mut self, source: &Terms, facts: &[Term]) -> Result<(), Abandoned> {
        let Some(handles) = &self.handles else {
            return Ok(());
        };
        if handles.existentials.is_empty() || self.universe.sizes == Sizes::Abstract {
            return Ok(());
        }
        let mut pending: Vec<(Term, bool)> = facts.iter().map(|fact| (*fact, true)).collect();
        let mut read = 0;
        loop {
            pending.extend(self.constraints[read..].iter().map(|it| (*it, true)));
            read = self.constraints.len();
            if pending.is_empty() {
                return Ok(());
            }
            // Each tie is followed only into its body: its other side is the existential itself.
            let mut ties = Vec::new();
            while let Some((term, wanted)) = pending.pop() {
                ties.extend(self.follow(source, term, wanted, &mut pending)?);
            }
            ties.extend(self.instances(source, &mut pending)?);
            pending.extend(self.constraints[read..].iter().map(|it| (*it, true)));
            self.constraints.extend(ties);
            read = self.constraints.len();
        }
    }

    /// Passes on to the parts what is `wanted` of `term`. An existential that is wanted is tied to
    /// a witness.
    fn follow(
        &mut self,
        source: &Terms,
        term: Term,
        wanted: bool,
        pending: &mut Vec<(Term, bool)>,
    ) -> Result<Option<Term>, Abandoned> {
        let handles = self.handles.get_or_insert_default();
        if !handles.visited.insert((term, wanted)) {
            return Ok(None);
        }
        let node = self.terms.node(term);
        match (handles.existentials.get(&term).cloned(), node) {
            (Some(_), _) if !wanted => handles.denied.push((term, 0)),
            (Some(existential), _) if existential.depth <= MAX_DEPTH => {
                let at = extended(&existential.at, &[handles.add(existential.depth)?]);
                let holds = self.scalar(source, existential.member, &at)?;
                pending.push((holds, true));
                return Ok(Some(self.terms.implies(term, holds)));
            }
            (_, Node::Not(inner)) => pending.push((*inner, !wanted)),
            (_, Node::And(parts)) => pending.extend(parts.iter().map(|part| (*part, wanted))),
            _ => {
                for part in node.children() {
                    pending.push((part, true));
                    pending.extend((self.terms.sort(part) == Sort::Bool).then_some((part, false)));
                }
            }
        }
        Ok(None)
    }

    /// Ties each denied existential to the handles that it has not met.
    fn instances(
        &mut self,
        source: &Terms,
        pending: &mut Vec<(Term, bool)>,
    ) -> Result<Vec<Term>, Abandoned> {
        let handles = self.handles.get_or_insert_default();
        let (all, mut due) = (handles.depths.len(), Vec::new());
        for (term, met) in &mut handles.denied {
            let existential = &handles.existentials[term];
            let new = std::mem::replace(met, all)..all;
            due.extend(new.map(|handle| {
                (
                    *term,
                    existential.member,
                    extended(&existential.at, &[handle as u8]),
                )
            }));
        }
        let mut ties = Vec::new();
        for (term, member, at) in due {
            let holds = self.scalar(source, member, &at)?;
            pending.push((holds, false));
            ties.push(self.terms.implies(holds, term));
        }
        Ok(ties)
    }
}

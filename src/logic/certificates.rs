//! Which certificates exist.
//!
//! Those of a run's first state are an arbitrary set, reached through handles. Each later one is
//! the message of a process that signed it, so a statement about them is one about processes.

use itertools::Itertools;

use super::expr::Scope;
use super::state::Source;
use super::value::Value;
use super::{Encoder, Meaning, Sort, TRUE, Term};

impl Encoder<'_> {
    /// The Byzantine processes alone can make any certificate of this kind.
    pub fn can_forge(&mut self, kind: usize) -> Term {
        let signers = self.terms.size(0, self.byzantine);
        self.are_enough(kind, signers)
    }

    /// The certificates whose handles are `made`, or all if they can be forged.
    pub(super) fn handled(&mut self, kind: usize, made: Term) -> Source {
        let (certificate, forged) = (self.contents[kind].clone(), self.can_forge(kind));
        let one = self.terms.int(1);
        let is_proper = self.terms.at_most(one, certificate.content);
        let exists = self.terms.or([made, forged]);
        Source {
            sort: Sort::Cert,
            includes: self.terms.and([is_proper, exists]),
            certificate,
        }
    }

    /// Any certificates that can exist when `phase` begins.
    pub(super) fn made_before(&mut self, kind: usize, phase: Term) -> Source {
        let label = format!("{}_was_made", self.algorithm.certificates[kind].name);
        let terms = &mut self.terms;
        let any = terms.declare_over(&label, &[Sort::Cert], Sort::Bool, Meaning::Free(None));
        let parts = [
            terms.apply_to_vars(any),
            terms.less(self.contents[kind].content, phase),
        ];
        let made = terms.and(parts);
        self.handled(kind, made)
    }

    /// Those that come to exist when each `Var(0)` that `sends` signs these fields.
    pub(super) fn signed(&mut self, kind: usize, sends: Term, message: Value) -> Source {
        let terms = &mut self.terms;
        let other = [terms.var(1)];
        let others = message.substitute(terms, &other);
        let agrees = [
            terms.substitute(sends, &other),
            Value::all_equal(terms, &others.fields, &message.fields),
        ];
        let ways = [terms.substitute(self.byzantine, &other), terms.and(agrees)];
        let signs = terms.or(ways);
        let signers = terms.size(1, signs);
        let enough = self.are_enough(kind, signers);
        Source {
            sort: Sort::Proc,
            includes: self.terms.and([sends, enough]),
            certificate: message,
        }
    }

    /// Any certificate of the sources, anew for each of `arity` processes, and the condition under
    /// which there is one. An optional one is `none` where there is not.
    pub(super) fn existing(
        &mut self,
        label: &str,
        arity: usize,
        is_optional: bool,
        sources: &[Source],
    ) -> (Value, Term) {
        let terms = &mut self.terms;
        let of_each = sources.iter().map(|source| {
            let chosen = [terms.fresh(label, arity, source.sort)];
            let exists = terms.substitute(source.includes, &chosen);
            source
                .certificate
                .substitute(terms, &chosen)
                .present_if(exists)
        });
        let any = of_each.collect_vec().into_iter().reduce(|older, newer| {
            let is_newer = terms.fresh(&format!("{label}_is_newer"), arity, Sort::Bool);
            Value::select(terms, is_newer, &newer, &older)
        });
        let any = any.expect("every state has the source of its first state");
        let exists = any.present;
        if !is_optional {
            return (any.present_if(TRUE), exists);
        }
        let is_there = terms.fresh(&format!("has_{label}"), arity, Sort::Bool);
        (any.present_if(terms.and([is_there, exists])), TRUE)
    }

    /// `signers` may mention `Var(0)`.
    fn are_enough(&mut self, kind: usize, signers: Term) -> Term {
        let (condition, one) = (
            &self.algorithm.certificates[kind].condition,
            self.terms.int(1),
        );
        let state = self.stateless(one);
        let mut scope = Scope::in_process(self, state.moment(), None);
        scope.locals.push(Value::plain(signers));
        scope.holds(condition)
    }
}

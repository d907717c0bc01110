//! Substitution, and the lifting of binders into functions.
//!
//! A binder at `level` binds `Var(level)`; the variables below it belong to the context.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Args, Func, Meaning, Node, Sort, TRUE, Term, Terms};

/// Terms up to this size stay inline, where simplification and sharing can see into them.
const INLINE_UP_TO: u32 = 12;

impl Terms {
    /// Replaces each `Var(i)` by `args[i]`.
    pub fn substitute(&mut self, term: Term, args: &[Term]) -> Term {
        self.rewrite(
            term,
            &mut FxHashMap::default(),
            &mut |terms, part| match terms.node(part) {
                Node::Var(at, _) => Some(args[*at]),
                _ => (terms.scope(part) == 0).then_some(part),
            },
        )
    }

    /// Replaces the variable that a binder at `level` binds.
    pub fn instantiate(&mut self, term: Term, level: usize, process: Term) -> Term {
        self.rewrite(
            term,
            &mut FxHashMap::default(),
            &mut |terms, part| match terms.node(part) {
                Node::Var(at, _) if *at == level => Some(process),
                _ => (terms.scope(part) <= level).then_some(part),
            },
        )
    }

    /// The same term, behind a name if it is large.
    pub fn abbreviate(&mut self, label: &str, term: Term) -> Term {
        if self.weight(term) <= INLINE_UP_TO {
            return term;
        }
        self.define(label, term)
    }

    /// The same term, behind a name unless it is a name already. Its variables are processes.
    pub fn define(&mut self, label: &str, term: Term) -> Term {
        if self.weight(term) <= 3 {
            return term;
        }
        let args = (0..self.scope(term)).map(|at| self.var(at)).collect();
        self.apply_shared(label, args, self.sort(term), Meaning::Defined(term))
    }

    /// The same term as a function of just the variables in it, whatever their sorts.
    pub fn name(&mut self, label: &str, term: Term) -> Term {
        let mut vars = self.parts(&[term]);
        vars.retain(|part| matches!(self.node(*part), Node::Var(..)));
        vars.sort_by_key(|var| self.scope(*var));
        let mut renumbered = vec![term; self.scope(term)];
        for (position, &var) in vars.iter().enumerate() {
            renumbered[self.scope(var) - 1] = self.var_of(position, self.sort(var));
        }
        let meaning = Meaning::Defined(self.substitute(term, &renumbered));
        self.apply_shared(label, vars.into(), self.sort(term), meaning)
    }

    /// Whether the process is the value of a free function or a choice, not a variable or a case.
    pub fn is_chosen(&self, process: Term) -> bool {
        matches!(self.node(process), Node::Apply(func, _) if !matches!(self.function(*func).meaning, Meaning::Defined(_)))
    }

    pub fn exists(&mut self, level: usize, member: Term) -> Term {
        // Neither sort is empty.
        if self.scope(member) <= level {
            return member;
        }
        if let Some(only) = self.sole_candidate(level, member) {
            return self.instantiate(member, level, only);
        }
        let (args, [member]) = self.lift(level, [member]);
        self.apply_shared("some", args, Sort::Bool, Meaning::Exists(member))
    }

    pub fn forall(&mut self, level: usize, body: Term) -> Term {
        let offends = self.not(body);
        let offender = self.exists(level, offends);
        self.not(offender)
    }

    pub fn size(&mut self, level: usize, member: Term) -> Term {
        if self.scope(member) <= level {
            return self.count_if(member, super::N);
        }
        if let Some(only) = self.sole_candidate(level, member) {
            let (belongs, one) = (self.instantiate(member, level, only), self.int(1));
            return self.count_if(belongs, one);
        }
        let (args, [member]) = self.lift(level, [member]);
        self.apply_shared("size", args, Sort::Int, Meaning::Size(member))
    }

    /// A member that beats all members, which every non-empty set must have. In `beats` the
    /// rival is `Var(level)` and the winner `Var(level + 1)`. Equal sets and orders share a
    /// winner, so the caller may use only what all winners have in common.
    pub fn best(&mut self, level: usize, member: Term, beats: Term) -> Term {
        if let Some(only) = self.sole_candidate(level, member) {
            return only;
        }
        let (args, [member, beats]) = self.lift(level, [member, beats]);
        self.apply_shared("best", args, Sort::Proc, Meaning::Choice { member, beats })
    }

    /// For a choice, the existential that says that it has an option, if there is such a function.
    pub fn options_exist(&mut self, choice: Term) -> Option<Term> {
        let (func, args) = self.application(choice);
        let member = self.function(func).meaning.terms()[0];
        let existential = *self.shared.get(&(args.len(), Meaning::Exists(member)))?;
        Some(self.apply(existential, args.clone()))
    }

    /// Any member, chosen anew for each value of the variables below `level`.
    pub fn pick(&mut self, label: &str, level: usize, member: Term) -> Term {
        if let Some(only) = self.sole_candidate(level, member) {
            return only;
        }
        let func = self.declare(
            label,
            level,
            Sort::Proc,
            Meaning::Choice {
                member,
                beats: TRUE,
            },
        );
        self.apply_to_vars(func)
    }

    /// The largest parts of `body` that mention some variable below `level` and not that one.
    pub fn context_of(&self, body: Term, level: usize) -> Args {
        let is_open = |part: &Term| self.scope(*part) > level;
        let children = self
            .parts(&[body])
            .into_iter()
            .filter(is_open)
            .flat_map(|part| self.node(part).children());
        children
            .filter(|part| (1..=level).contains(&self.scope(*part)))
            .unique()
            .collect()
    }

    /// An unconstrained function, one for each label and `func`. Its arguments may be of any sort.
    pub fn companion(&mut self, label: &'static str, func: Func, sort: Sort, args: Args) -> Term {
        self.companion_meaning(label, func, (sort, Meaning::Free(None)), args)
    }

    /// The same with a meaning, which the label and `func` must determine.
    pub(super) fn companion_meaning(
        &mut self,
        label: &'static str,
        func: Func,
        (sort, meaning): (Sort, Meaning),
        args: Args,
    ) -> Term {
        let known = self.companions.get(&(label, func)).copied();
        let companion = known.unwrap_or_else(|| self.declare_for(label, &args, sort, meaning));
        self.companions.insert((label, func), companion);
        self.apply(companion, args)
    }

    /// The process that a conjunct of `member` equates with the bound variable.
    pub fn sole_candidate(&self, level: usize, member: Term) -> Option<Term> {
        let is_bound = |term: Term| *self.node(term) == Node::Var(level, Sort::Proc);
        match *self.node(member) {
            Node::And(ref parts) => parts.iter().find_map(|part| match self.node(*part) {
                Node::Equal(..) => self.sole_candidate(level, *part),
                _ => None,
            }),
            Node::Equal(left, right) => [(left, right), (right, left)]
                .into_iter()
                .find(|&(bound, other)| is_bound(bound) && self.scope(other) <= level)
                .map(|(_, other)| other),
            _ => None,
        }
    }

    /// Turns the largest process terms of the context into arguments, so that `count(HO(r, p))`
    /// and `count(HO(r, p.coord))` apply one function.
    pub(super) fn lift<const K: usize>(
        &mut self,
        level: usize,
        bodies: [Term; K],
    ) -> (Args, [Term; K]) {
        let is_argument = |terms: &Self, part: Term| {
            terms.sort(part).is_element() && (1..=level).contains(&terms.scope(part))
        };
        let mut args = IndexSet::new();
        let mut visited = FxHashMap::default();
        for body in bodies {
            self.rewrite(body, &mut visited, &mut |terms, part| {
                let found = is_argument(terms, part);
                if found {
                    args.insert(part);
                }
                (found || terms.scope(part) == 0).then_some(part)
            });
        }
        let mut done = FxHashMap::default();
        let lifted = bodies.map(|body| {
            self.rewrite(body, &mut done, &mut |terms, part| match (
                args.get_index_of(&part),
                terms.node(part),
            ) {
                (Some(position), _) => Some(terms.var_of(position, terms.sort(part))),
                (None, &Node::Var(bound, sort)) => {
                    Some(terms.var_of(bound - level + args.len(), sort))
                }
                (None, _) => (terms.scope(part) == 0).then_some(part),
            })
        });
        (args.into_iter().collect(), lifted)
    }

    pub(super) fn apply_shared(
        &mut self,
        label: &str,
        args: Args,
        sort: Sort,
        meaning: Meaning,
    ) -> Term {
        let key = (args.len(), meaning);
        let func = match self.shared.get(&key) {
            Some(&known) => known,
            None => {
                let func = self.declare_for(label, &args, sort, key.1.clone());
                self.shared.insert(key, func);
                func
            }
        };
        self.apply(func, args)
    }

    fn declare_for(&mut self, label: &str, args: &Args, sort: Sort, meaning: Meaning) -> Func {
        let domain = args.iter().map(|arg| self.sort(*arg)).collect_vec();
        self.declare_over(label, &domain, sort, meaning)
    }

    /// Rebuilds `term` with each outermost part that `replace` answers for replaced.
    fn rewrite(
        &mut self,
        term: Term,
        done: &mut FxHashMap<Term, Term>,
        replace: &mut impl FnMut(&mut Self, Term) -> Option<Term>,
    ) -> Term {
        if let Some(&result) = done.get(&term) {
            return result;
        }
        let result = replace(self, term).unwrap_or_else(|| {
            let node = self.node(term).clone();
            let children = node.children().into_iter();
            let children = children
                .map(|child| self.rewrite(child, done, replace))
                .collect();
            self.rebuild(&node, children)
        });
        done.insert(term, result);
        result
    }
}

//! Names for the last of those that an existential ranges over. What is counted for each process or
//! certificate often says most for the last, and a proof can name only the functions of its query.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{Args, Func, Meaning, Node, Sort, TRUE, Term, Terms};

/// How an existential or a choice counts, for each process, those that are ordered against it.
pub(crate) struct Ordering {
    /// The conditions that count nothing.
    pub others: Term,
    /// The application that counts, and the number of the process that it depends on.
    pub size: Term,
    pub key: Term,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Extreme {
    Greatest,
    Least,
}

impl Extreme {
    pub const fn label(self) -> &'static str {
        match self {
            Self::Greatest => "greatest",
            Self::Least => "least",
        }
    }
}

impl Terms {
    /// Where an existential or a choice has an [`Ordering`]: a choice of the greatest or the least by its
    /// key. The options meet the other conditions, and for a choice they would have been preferred to
    /// the one that was chosen.
    pub fn extreme(&mut self, which: Extreme, application: Term) -> Option<Term> {
        let (func, args) = self.application(application);
        let (args, level) = (args.clone(), args.len());
        let Ordering {
            mut others, key, ..
        } = self.ordering(func)?;
        if let Meaning::Choice { beats, .. } = self.function(func).meaning {
            let chosen = self.apply_to_vars(func);
            let loses = self.instantiate(beats, level + 1, chosen);
            others = self.and_not(others, loses);
        }
        let winner = self.var(level + 1);
        let best = self.instantiate(key, level, winner);
        let beats = match which {
            Extreme::Greatest => self.at_most(key, best),
            Extreme::Least => self.at_most(best, key),
        };
        let meaning = Meaning::Choice {
            member: others,
            beats,
        };
        Some(self.companion_meaning(which.label(), func, (Sort::Proc, meaning), args))
    }

    /// In terms of the function's variables. It makes no new function.
    pub fn ordering(&mut self, func: Func) -> Option<Ordering> {
        let function = self.function(func);
        let (Meaning::Exists(member) | Meaning::Choice { member, .. }, Sort::Proc) =
            (&function.meaning, function.binds)
        else {
            return None;
        };
        let level = function.arity();
        let (sizes, others) = self.sizes_and_others(self.conjuncts(*member), level)?;
        let ordered = |size: &Term| Some((*size, self.ordered_key(*size, level)?.0));
        let (size, key) = sizes.iter().find_map(ordered)?;
        Some(Ordering { others, size, key })
    }

    /// Names the latest certificate that meets the other conditions and is no later than `now`.
    /// There is a latest, if there is any, since phases are integers. `phase` is that of `Var(0)`,
    /// and `now` is closed.
    pub fn name_latest(&mut self, existential: Term, phase: Term, now: Term) {
        let Some((func, _, others)) = self.counting(existential, Sort::Cert) else {
            return;
        };
        if others == TRUE {
            return;
        }
        let level = self.function(func).arity();
        let [rival, winner] = [level, level + 1].map(|at| {
            let handle = self.var_of(at, Sort::Cert);
            self.substitute(phase, &[handle])
        });
        let is_past = self.at_most(rival, now);
        let bodies = [self.and([others, is_past]), self.at_most(rival, winner)];
        self.name_last(func, bodies);
    }

    /// Names a process that meets the other conditions, and has the greatest of the number that the
    /// counted processes are ordered against. Any such order has a greatest among finitely many.
    pub fn name_greatest(&mut self, existential: Term) {
        let Some((func, sizes, others)) = self.counting(existential, Sort::Proc) else {
            return;
        };
        let level = self.function(func).arity();
        let Some((key, present)) = sizes.iter().find_map(|it| self.ordered_key(*it, level)) else {
            return;
        };
        let winner = self.var(level + 1);
        let [best, is_there] = [key, present].map(|it| self.instantiate(it, level, winner));
        let (alike, ordered) = (self.equal(present, is_there), self.at_most(key, best));
        let beats = self.ite(alike, ordered, is_there);
        self.name_last(func, [others, beats]);
    }

    /// What was named for this application.
    pub fn latest_for(&mut self, existential: Term) -> Option<Term> {
        let (func, args) = self.application(existential);
        let (latest, args) = (*self.latest.get(&func)?, args.clone());
        Some(self.substitute(latest, &args))
    }

    /// For an existential over this sort that counts something for each: its function, those sizes,
    /// and its other conditions.
    fn counting(&mut self, existential: Term, sort: Sort) -> Option<(Func, Args, Term)> {
        let Node::Apply(func, _) = *self.node(existential) else {
            return None;
        };
        let function = self.function(func);
        let Meaning::Exists(member) = function.meaning else {
            return None;
        };
        if function.binds != sort {
            return None;
        }
        let level = function.arity();
        let conditions = self.conjuncts(member).into_iter();
        let conditions: Args = conditions
            .flat_map(|it| self.with_counts_outside(it, level + 1))
            .collect();
        let (sizes, others) = self.sizes_and_others(conditions, level)?;
        Some((func, sizes, others))
    }

    /// The sizes in the conditions that depend on `Var(level)`, if any, and the conditions that count nothing.
    fn sizes_and_others(&mut self, conditions: Args, level: usize) -> Option<(Args, Term)> {
        let (mut sizes, mut others) = (Args::new(), Args::new());
        for condition in conditions {
            let mut open = self.constants_in(condition);
            open.retain(|application| self.scope(*application) > level);
            let is_size = |func: Func| matches!(self.function(func).meaning, Meaning::Size(_));
            if !self.counts(&open) {
                others.push(condition);
            }
            sizes.extend(
                open.into_iter()
                    .filter(|it| is_size(self.application(*it).0)),
            );
        }
        (!sizes.is_empty()).then(|| (sizes, self.and(others)))
    }

    /// For "some process meets A and B", where B counts and does not speak of it: "some process
    /// meets A", and B. The variables below `level` are in use.
    fn with_counts_outside(&mut self, condition: Term, level: usize) -> Args {
        let whole = Args::from_slice(&[condition]);
        let Node::Apply(func, mut args) = self.node(condition).clone() else {
            return whole;
        };
        let (Meaning::Exists(member), Sort::Proc) =
            (&self.function(func).meaning, self.function(func).binds)
        else {
            return whole;
        };
        let member = *member;
        args.push(self.var(level));
        let member = self.substitute(member, &args);
        let (mut outside, inside): (Args, Args) = self
            .conjuncts(member)
            .into_iter()
            .partition(|part| self.scope(*part) <= level && self.counts(&self.constants_in(*part)));
        if outside.is_empty() {
            return whole;
        }
        let inside = self.and(inside);
        outside.push(self.exists(level, inside));
        outside
    }

    /// Whether some application is a size, or quantifies over one. A variable of a later round is
    /// neither, although its definition may count.
    fn counts(&self, applications: &[Term]) -> bool {
        let (mut pending, mut seen) = (applications.to_vec(), FxHashSet::default());
        while let Some(next) = pending.pop() {
            let func = self.application(next).0;
            match self.function(func).meaning {
                Meaning::Size(_) => return true,
                Meaning::Exists(member) if seen.insert(func) => {
                    pending.extend(self.constants_in(member))
                }
                _ => {}
            }
        }
        false
    }

    /// A number of `Var(level)` that the members of the set are ordered against, and a flag of it
    /// that the set depends on, such as whether that number is there.
    fn ordered_key(&mut self, size: Term, level: usize) -> Option<(Term, Term)> {
        let (func, args) = self.application(size);
        let (member, args) = (self.function(func).meaning.terms()[0], args.clone());
        let (context, parts) = (self.context_of(member, args.len()), self.parts(&[member]));
        let is_ordered = |key: &Term| {
            let mut comparisons = parts.iter().map(|part| self.node(*part));
            comparisons.any(|it| matches!(it, Node::AtMost(a, b) if a == key || b == key))
        };
        let key = context.iter().copied().find(is_ordered)?;
        let flag = context.iter().find(|it| self.sort(**it) == Sort::Bool);
        let flag = flag.map_or(TRUE, |flag| match *self.node(*flag) {
            Node::Not(inner) => inner,
            _ => *flag,
        });
        let [key, flag] = [key, flag].map(|it| self.substitute(it, &args));
        (self.scope(key) > level).then_some((key, flag))
    }

    fn name_last(&mut self, existential: Func, bodies: [Term; 2]) {
        let function = self.function(existential);
        let (level, sort) = (function.arity(), function.binds);
        let (args, [member, beats]) = self.lift(level, bodies);
        let last = self.apply_shared("latest", args, sort, Meaning::Choice { member, beats });
        self.latest.insert(existential, last);
    }
}

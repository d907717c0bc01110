//! The argument positions that a process flows into. A statement about all processes is worth
//! making of one only if both speak of the same position, such as the receiver in some round.

use fixedbitset::FixedBitSet;
use itertools::iproduct;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::logic::{Func, Meaning, Node, Terms};

#[derive(Default)]
pub(super) struct Ports {
    /// By function, and then by variable of its meaning.
    reached: FxHashMap<Func, Vec<FixedBitSet>>,
    /// The port of `rank`.
    rank: Option<usize>,
    /// The functions that bind a variable which reaches it.
    about_ranks: FxHashSet<Func>,
    /// The functions whose meaning holds a set, a choice or a quantifier that depends on a process.
    branching: FxHashSet<Func>,
    /// The ports of the functions of two processes, such as who hears whom.
    links: FixedBitSet,
    count: usize,
}

impl Ports {
    /// Takes in the functions that are new in `terms`.
    pub fn extend(&mut self, terms: &Terms) {
        for func in terms.funcs().skip(self.reached.len()) {
            let function = terms.function(func);
            let mut reached = vec![FixedBitSet::new(); function.arity() + 2];
            if function.meaning == Meaning::Rank {
                self.rank = Some(self.count);
            }
            for ports in reached
                .iter_mut()
                .take(function.arity())
                .filter(|_| matches!(function.meaning, Meaning::Free(_) | Meaning::Rank))
            {
                ports.grow_and_insert(self.count);
                if function.arity() > 1 {
                    self.links.grow_and_insert(self.count);
                }
                self.count += 1;
            }
            for part in terms.parts(&function.meaning.terms()) {
                let Node::Apply(inner, args) = terms.node(part) else {
                    continue;
                };
                let meaning = &terms.function(*inner).meaning;
                let binds = meaning.has_witness() || matches!(meaning, Meaning::Size(_));
                if binds && !args.is_empty() || self.branches(*inner) {
                    self.branching.insert(func);
                }
                for (position, arg) in args.iter().enumerate() {
                    if let Node::Var(variable, _) = terms.node(*arg) {
                        reached[*variable].union_with(self.reached(*inner, position));
                    }
                }
            }
            if self
                .rank
                .is_some_and(|rank| reached[function.arity()].contains(rank))
            {
                self.about_ranks.insert(func);
            }
            self.reached.insert(func, reached);
        }
    }

    /// Whether to say it of a new process brings in further sets or processes.
    pub fn branches(&self, func: Func) -> bool {
        self.branching.contains(&func)
    }

    pub fn is_about_ranks(&self, func: Func) -> bool {
        self.about_ranks.contains(&func)
    }

    /// Whether two sets or statements say something of the same function of a process. A link
    /// counts only if its other end is the same too.
    pub fn interact(&self, (func, args): (Func, &[u32]), (other, others): (Func, &[u32])) -> bool {
        let (own, theirs) = (
            self.reached(func, args.len()),
            self.reached(other, others.len()),
        );
        let is_same_end = |((at, arg), (there, other_arg)): ((usize, &u32), (usize, &u32))| {
            arg == other_arg
                && !self
                    .reached(func, at)
                    .is_disjoint(self.reached(other, there))
        };
        let ends = || iproduct!(args.iter().enumerate(), others.iter().enumerate());
        let mut shared = own.intersection(theirs).peekable();
        shared.peek().is_some()
            && (shared.any(|port| !self.links.contains(port))
                || args.is_empty()
                || others.is_empty()
                || ends().any(is_same_end))
    }

    pub fn reached(&self, func: Func, variable: usize) -> &FixedBitSet {
        &self.reached[&func][variable]
    }
}

//! The one scheme that relates sizes to members.

use super::Tuple;
use crate::model::Int;
use crate::term::{Args, Func, Meaning, N, Term, Terms};

/// If the sizes of the sides sum to more than `overlap`·n, some process is in more than
/// `overlap` of them. Summing over the processes shows it for all finite sets.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Lemma {
    pub sides: Vec<Side>,
    pub overlap: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Side {
    pub set: Set,
    pub complemented: bool,
    /// The lemma's variables that the set takes.
    pub args: Tuple,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Set {
    /// The set that this size function counts.
    Counted(Func),
    /// Its one argument.
    Singleton,
}

impl Lemma {
    pub fn variables(&self) -> usize {
        let args = self.sides.iter().flat_map(|side| &side.args);
        args.max().map_or(0, |last| usize::from(*last) + 1)
    }

    /// True whichever processes its variables are.
    pub fn formula(&self, terms: &mut Terms) -> Term {
        let level = self.variables();
        let (sizes, members): (Args, Args) = self
            .sides
            .iter()
            .map(|side| side.size_and_member(terms, level))
            .unzip();
        let total = terms.sum(sizes);
        let room = terms.linear(Int::ZERO, [(N, self.overlap.into())]);
        let crowded = terms.less(room, total);
        let shared = terms.at_least(self.overlap + 1, &members);
        let someone = terms.exists(level, shared);
        terms.implies(crowded, someone)
    }
}

impl Side {
    /// Its size, and whether it holds `Var(level)`.
    fn size_and_member(&self, terms: &mut Terms, level: usize) -> (Term, Term) {
        let mut args: Args = self
            .args
            .iter()
            .map(|arg| terms.var(usize::from(*arg)))
            .collect();
        let element = terms.var(level);
        let (size, member) = match self.set {
            Set::Singleton => (terms.int(1), terms.equal(args[0], element)),
            Set::Counted(func) => {
                let Meaning::Size(member) = terms.function(func).meaning else {
                    unreachable!("lemmas are built from size functions");
                };
                let size = terms.apply(func, args.clone());
                args.push(element);
                (size, terms.substitute(member, &args))
            }
        };
        if self.complemented {
            (
                terms.linear(Int::ZERO, [(N, Int::ONE), (size, Int::NEG_ONE)]),
                terms.not(member),
            )
        } else {
            (size, member)
        }
    }
}

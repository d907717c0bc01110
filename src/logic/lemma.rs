//! The one scheme that relates sizes to members.

use super::axiom::crowded;
use super::{Region, Tuple};
use crate::logic::{Args, Func, N, Term, Terms};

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
        let (variables, element): (Args, Term) = (
            (0..level).map(|position| terms.var(position)).collect(),
            terms.var(level),
        );
        let size_and_member = |side: &Side| match side.region(terms, &variables) {
            Some(region) => (region.size(terms), region.contains(terms, element)),
            None if side.complemented => (
                terms.offset(N, -1),
                terms.differ(variables[usize::from(side.args[0])], element),
            ),
            None => (
                terms.int(1),
                terms.equal(variables[usize::from(side.args[0])], element),
            ),
        };
        let (sizes, members): (Args, Args) = self.sides.iter().map(size_and_member).unzip();
        let (crowded, shared) = (
            crowded(terms, sizes, self.overlap),
            terms.at_least(self.overlap + 1, &members),
        );
        let someone = terms.exists(level, shared);
        terms.implies(crowded, someone)
    }

    /// The counted sides, with `processes` for the variables.
    pub fn regions(&self, terms: &mut Terms, processes: &[Term]) -> Vec<Region> {
        self.sides
            .iter()
            .filter_map(|side| side.region(terms, processes))
            .collect()
    }
}

impl Side {
    fn region(&self, terms: &mut Terms, processes: &[Term]) -> Option<Region> {
        let Set::Counted(func) = self.set else {
            return None;
        };
        let args = self
            .args
            .iter()
            .map(|arg| processes[usize::from(*arg)])
            .collect();
        Some(Region {
            counted: terms.apply(func, args),
            complemented: self.complemented,
        })
    }
}

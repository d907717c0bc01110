//! What the instantiator has told the solver.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::kernel::rules::Region;
use crate::logic::{Args, Func, Sort, Term, Terms};

/// An instance of a lemma about sizes.
pub(super) struct Counting {
    pub regions: Vec<Region>,
    pub rule: Rule,
    /// The witnesses that it names.
    pub members: Args,
    pub statement: Term,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rule {
    /// The counting lemma, with this overlap.
    Overlap(usize),
    /// The witnesses of this existential send the first region into the complement of the second.
    Pigeonhole(Func),
}

pub(super) struct Instance {
    pub universal: Term,
    pub process: Term,
    /// Its position among `rules::instances`.
    pub part: usize,
    pub reason: Term,
}

pub(super) struct Membership {
    pub region: Region,
    pub holds: Term,
    /// The share of the processes that the region lacked when it was supposed.
    pub deficit: i128,
    /// The assumption that makes it hold.
    pub switch: String,
}

pub(super) struct Supposition {
    pub witness: Term,
    pub n: i128,
    pub memberships: Vec<Membership>,
}

/// Each has its own dead ends, so attempts take them in turn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// A supposition takes as many regions as may meet.
    Lavish,
    /// It takes only those that call for it, and is slow to follow members that lead to more.
    Frugal,
}

pub(super) struct Knowledge {
    /// Any process: there is one, also in a case that names none.
    pub somebody: Term,
    pub style: Style,
    /// For each term, how many steps of reasoning led to it.
    pub depths: FxHashMap<Term, u32>,
    /// For a term that an instance has brought in, the function of the statement.
    pub begetters: FxHashMap<Term, Func>,
    pub unfolded: FxHashMap<Term, Term>,
    pub keys: FxHashMap<Term, Args>,
    /// What matters whenever an application does: for a rank, the size of the set of all up to it,
    /// and for a statement about all, its nominee or the latest certificate that it concerns.
    pub escorts: FxHashMap<Term, Args>,
    /// For a statement about all processes: one that no other term names, such as the greatest that it
    /// concerns or the one of the rank that it asks for, until it is said of that one.
    pub nominees: FxHashMap<Term, Args>,
    /// The functions of the statements that say no more of anybody than of their nominees.
    pub monotone: FxHashSet<Func>,
    /// The statements whose rank is known to be somebody's.
    pub ranked: Vec<Term>,
    pub instances: Vec<Instance>,
    /// Regions that were found to have no common member.
    pub disjoint: Vec<Vec<Region>>,
    pub lemmas: Vec<Counting>,
    /// Oldest first.
    pub suppositions: Vec<Supposition>,
}

impl Knowledge {
    pub fn of(somebody: Term, style: Style) -> Self {
        Self {
            somebody,
            style,
            depths: [(somebody, 0)].into_iter().collect(),
            begetters: FxHashMap::default(),
            unfolded: FxHashMap::default(),
            keys: FxHashMap::default(),
            escorts: FxHashMap::default(),
            nominees: FxHashMap::default(),
            monotone: FxHashSet::default(),
            ranked: Vec::new(),
            instances: Vec::new(),
            disjoint: Vec::new(),
            lemmas: Vec::new(),
            suppositions: Vec::new(),
        }
    }

    /// Withdraws the suppositions about a part of these regions, as a member of all does their work.
    /// Returns a witness that is free to be that member: much has been said of it already.
    pub fn supersede(&mut self, terms: &Terms, regions: &[Region]) -> Option<Term> {
        let named = terms.parts(&regions.iter().map(|it| it.counted).collect::<Vec<Term>>());
        let is_constant = |it: &&Term| terms.node(**it).children().is_empty();
        let processes = named.iter().filter(|it| terms.sort(**it) == Sort::Proc);
        // The regions of a lemma may name only the witnesses of older ones.
        let newest = processes.filter(is_constant).max();
        let superseded = self.suppositions.extract_if(.., |it| {
            let mut memberships = it.memberships.iter();
            memberships.all(|own| regions.contains(&own.region)) && !named.contains(&it.witness)
        });
        let free = superseded.filter(|it| Some(&it.witness) > newest);
        let nearest = free.max_by_key(|it| it.memberships.len());
        nearest.map(|it| it.witness)
    }

    /// Whether the process was brought in as a member of some regions, and not by the query.
    pub fn is_member(&self, terms: &Terms, process: Term) -> bool {
        terms.node(process).children().is_empty() && self.depths[&process] > 0
    }

    /// Whether the process was named only because this statement was said of another.
    pub fn descends_from(&self, terms: &Terms, process: Term, universal: Func) -> bool {
        let parts = terms.parts(&[process]).into_iter();
        parts
            .filter_map(|it| self.begetters.get(&it))
            .any(|it| *it == universal)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One member is supposed in the first of two sets, which are older than it.
    fn with_one_member() -> (Terms, Knowledge, [Region; 2], Term) {
        let mut terms = Terms::new();
        let mut knowledge = Knowledge::of(terms.fresh("p", 0, Sort::Proc), Style::Frugal);
        let regions = [(); 2].map(|()| region(terms.fresh("size", 0, Sort::Int)));
        let witness = terms.fresh("member", 0, Sort::Proc);
        let memberships = vec![Membership {
            region: regions[0],
            holds: crate::logic::TRUE,
            deficit: 0,
            switch: String::new(),
        }];
        knowledge.suppositions.push(Supposition {
            witness,
            n: 1,
            memberships,
        });
        (terms, knowledge, regions, witness)
    }

    fn region(counted: Term) -> Region {
        Region {
            counted,
            complemented: false,
        }
    }

    #[test]
    fn a_larger_family_takes_over_the_member_of_a_part_of_it() {
        let (terms, mut knowledge, regions, witness) = with_one_member();
        assert_eq!(knowledge.supersede(&terms, &regions[1..]), None);
        assert_eq!(knowledge.suppositions.len(), 1);
        assert_eq!(knowledge.supersede(&terms, &regions), Some(witness));
        assert!(knowledge.suppositions.is_empty());
    }

    #[test]
    fn no_member_serves_a_family_that_names_it_or_a_newer_one() {
        let (mut terms, mut knowledge, [first, _], witness) = with_one_member();
        assert_eq!(knowledge.supersede(&terms, &[first, region(witness)]), None);
        assert_eq!(knowledge.suppositions.len(), 1);
        let newer = terms.fresh("member", 0, Sort::Proc);
        assert_eq!(knowledge.supersede(&terms, &[first, region(newer)]), None);
        assert!(knowledge.suppositions.is_empty());
    }
}

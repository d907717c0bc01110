//! Counts of distinct values. Each value has a source, such as the process whose input it is, and
//! distinct values have distinct sources: so the values are no more than their possible sources.

use itertools::{Itertools, iproduct};

use super::case::Reader;
use super::knowledge::{Knowledge, Rule};
use super::ports::Ports;
use crate::budget::tactics::PIGEONHOLE_COST;
use crate::kernel::rules::Region;
use crate::logic::{Func, Meaning, Sort, Term, Terms};

pub(super) struct Pigeons {
    /// The sizes that count one process for each value, which is the first by rank.
    counts: Vec<Func>,
    /// The existentials that may name the source of a process's value.
    sources: Vec<Func>,
}

impl Pigeons {
    pub fn of(terms: &Terms, query: &[Term], ports: &Ports) -> Self {
        let functions = terms.functions_in(query).into_iter();
        let is_of_one = |func: &Func| {
            let function = terms.function(*func);
            matches!(function.meaning, Meaning::Exists(_))
                && function.binds == Sort::Proc
                && function.domain[..] == [Sort::Proc]
        };
        let (of_one, mut counts): (Vec<_>, Vec<_>) = functions.partition(is_of_one);
        let (firsts, sources): (Vec<_>, Vec<_>) =
            of_one.into_iter().partition(|it| ports.is_about_ranks(*it));
        counts.retain(|func| match terms.function(*func).meaning {
            Meaning::Size(member) => {
                let mut applied = terms.constants_in(member).into_iter();
                applied.any(|it| firsts.contains(&terms.application(it).0))
            }
            _ => false,
        });
        Self { counts, sources }
    }

    /// Those that the case breaks, with their depths. The sources lie outside a region that is large, and
    /// that is about nobody or about a nominee, of whom it says most.
    pub fn lemmas(&self, reader: Reader, knowledge: &Knowledge) -> Vec<(u32, [Region; 2], Func)> {
        let Reader {
            case, ports, terms, ..
        } = reader;
        let (counts, others): (Vec<_>, Vec<_>) = case
            .regions
            .iter()
            .partition(|it| self.counts.contains(&it.0.0.0));
        let mut found = Vec::new();
        for (((values, is_outside), from), ((set, complemented), avoided), &by) in
            iproduct!(counts, others, &self.sources)
        {
            let size = &case.values[set];
            let room = if *complemented {
                size.clone()
            } else {
                &case.n - size
            };
            let is_nominee = |process: &u32| {
                let mut escorts = knowledge
                    .escorts
                    .values()
                    .flatten()
                    .filter(|it| terms.sort(**it) == Sort::Proc);
                escorts.any(|it| reader.process(*it) == Some(*process))
            };
            let (regions, rule) = ([*from, *avoided], Rule::Pigeonhole(by));
            if !is_outside
                && case.values[values] > room
                && !ports
                    .reached(set.0, set.1.len())
                    .is_disjoint(ports.reached(by, 1))
                && set.1.iter().all(is_nominee)
                && !knowledge
                    .lemmas
                    .iter()
                    .map(|it| (&it.regions[..], it.rule))
                    .contains(&(&regions[..], rule))
            {
                let depth = knowledge.depths[&from.counted].max(knowledge.depths[&avoided.counted]);
                found.push((depth + PIGEONHOLE_COST, regions, by));
            }
        }
        found
    }
}

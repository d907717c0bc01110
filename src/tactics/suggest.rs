//! From a model to the instances that might rule it out. A poor suggestion costs only time.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::case::{Case, Cell, Distance, Reader};
use super::family::{Extent, unwitnessed};
use super::few;
use super::knowledge::{Knowledge, Rule, Style, Supposition};
use super::overlap::{Seen, broken_lemma};
use super::pigeons::Pigeons;
use super::ports::Ports;
use super::survey::Survey;
use crate::budget::tactics::{
    BRANCHING_COST, IDLE_COST, LOOP_COST, MAX_GENERATIVE, MAX_PAIRS, NOMINEE_COST, OVERLAP_COST,
    SECOND_MEMBER_COST, SUBSUMED_COST, UNRELATED_COST,
};
use crate::kernel::rules::Region;
use crate::logic::{Assignment, Func, Printer, Term, Terms};

pub(super) enum Suggestion {
    Unfold(Term),
    Instantiate {
        universal: Term,
        process: Term,
        part: usize,
    },
    /// Instantiates it at its nominee.
    Nominate(Term),
    /// Regions with their deficits, and the n of the model.
    Suppose(Vec<(Region, i128)>, i128),
    /// The regions and the overlap of a lemma.
    Count(Vec<Region>, usize),
    /// The witnesses of this existential cannot all be distinct and outside the second region.
    Pigeonhole([Region; 2], Func),
}

impl Suggestion {
    pub fn describe(&self, terms: &Terms) -> String {
        let text = |term: &Term| Printer::expression(terms, *term);
        match self {
            Self::Unfold(application) => format!("unfold {}", text(application)),
            Self::Instantiate {
                universal, process, ..
            } => {
                format!("instantiate {} at {}", text(universal), text(process))
            }
            Self::Nominate(universal) => format!("instantiate {} at its nominee", text(universal)),
            Self::Suppose(regions, _) => {
                format!(
                    "suppose that {} meet",
                    describe(terms, regions.iter().map(|it| &it.0))
                )
            }
            Self::Pigeonhole(regions, by) => {
                format!(
                    "send {} apart by {}",
                    describe(terms, regions.iter()),
                    terms.function(*by).name
                )
            }
            Self::Count(regions, overlap) => {
                format!("count {} beyond {overlap}", describe(terms, regions.iter()))
            }
        }
    }
}

pub(super) fn describe<'r>(terms: &Terms, regions: impl Iterator<Item = &'r Region>) -> String {
    let text = |region: &Region| {
        let sign = if region.complemented { "~" } else { "" };
        format!("{sign}{}", Printer::expression(terms, region.counted))
    };
    regions.map(text).join(", ")
}

#[derive(Default)]
pub(super) struct Suggester {
    ports: Ports,
    /// The sizes that are compared with a small number.
    few: Option<FxHashSet<few::Few>>,
    pigeons: Option<Pigeons>,
}

impl Suggester {
    /// The shallowest steps, and their depth. Breadth first, since most witnesses lead nowhere.
    pub fn suggest(
        &mut self,
        terms: &Terms,
        query: &[Term],
        knowledge: &Knowledge,
        model: &mut Assignment,
    ) -> (u32, Vec<Suggestion>) {
        self.ports.extend(terms);
        let survey = Survey::of(terms, query, knowledge, &self.ports, model);
        if survey.case.universals.len() * survey.case.elements.len() > MAX_PAIRS {
            tracing::trace!("the case is too large to read");
            return (0, Vec::new());
        }
        let reader = Reader {
            terms,
            case: &survey.case,
            ports: &self.ports,
            is_thorough: false,
        };
        let mut steps = survey
            .folded
            .iter()
            .map(|application| (0, Suggestion::Unfold(*application)))
            .collect_vec();
        steps.extend(instances(reader, &survey, knowledge));
        for &universal in survey.case.universals.values() {
            if knowledge.nominees.contains_key(&universal) {
                let is_monotone = knowledge.monotone.contains(&terms.application(universal).0);
                let depth =
                    knowledge.depths[&universal] + if is_monotone { 1 } else { NOMINEE_COST };
                steps.push((depth, Suggestion::Nominate(universal)));
            }
        }
        let least = |steps: &[(u32, Suggestion)]| {
            steps
                .iter()
                .map(|(depth, _)| *depth)
                .min()
                .unwrap_or(u32::MAX)
        };
        let few = self.few.get_or_insert_with(|| few::sizes(terms, query));
        for (depth, regions, overlap) in few::lemmas(reader, knowledge, few) {
            steps.push((depth, Suggestion::Count(regions, overlap)));
        }
        let pigeons = self
            .pigeons
            .get_or_insert_with(|| Pigeons::of(terms, query, &self.ports));
        for (depth, regions, by) in pigeons.lemmas(reader, knowledge) {
            steps.push((depth, Suggestion::Pigeonhole(regions, by)));
        }
        steps.extend(supposition(reader, knowledge, least(&steps)));
        if steps.is_empty() {
            steps = instances(
                Reader {
                    is_thorough: true,
                    ..reader
                },
                &survey,
                knowledge,
            );
        }
        let seen = seen_within(reader, knowledge, least(&steps).checked_sub(OVERLAP_COST));
        let from_above = least(&steps) >= OVERLAP_COST;
        steps.extend(overlap(&survey.case, knowledge, seen, from_above));
        if steps.is_empty() {
            let lemma = few::about_everybody(&survey.case, knowledge);
            steps.extend(lemma.map(|it| (it.0, Suggestion::Count(it.1, it.2))));
        }
        let depth = least(&steps);
        (
            depth,
            steps
                .into_iter()
                .filter(|(own, _)| *own == depth)
                .map(|(_, step)| step)
                .collect(),
        )
    }
}

/// An instance that the case contradicts, or that forces a plain fact, is free.
fn instances(reader: Reader, survey: &Survey, knowledge: &Knowledge) -> Vec<(u32, Suggestion)> {
    let (mut found, mut generative) = (Vec::new(), Vec::new());
    let pairs = survey.case.universals.iter().flat_map(|universal| {
        let sort = reader.terms.function(universal.0.0).binds;
        std::iter::repeat(universal).zip(survey.case.of_sort(sort))
    });
    for ((cell, &universal), (&process, element)) in pairs {
        for (part, distance) in reader
            .instance_distances(cell, process)
            .into_iter()
            .enumerate()
        {
            let Distance::Open {
                ways,
                is_generative,
            } = distance
            else {
                continue;
            };
            let cost = match ways {
                0 => 0,
                _ if !reader.concerns(cell.0, element) => UNRELATED_COST,
                _ if knowledge.monotone.contains(&cell.0) => SUBSUMED_COST,
                _ => (ways - 1).min(2) + u32::from(is_generative),
            };
            // What a statement says of its own witnesses seldom ends anywhere.
            let is_loop = cost > 0
                && is_generative
                && knowledge.descends_from(reader.terms, element.name, cell.0);
            let is_branching = ways > 0
                && knowledge.style == Style::Frugal
                && cell.1.is_empty()
                && reader.ports.branches(cell.0)
                && knowledge.is_member(reader.terms, element.name);
            let cost =
                cost + u32::from(is_loop) * LOOP_COST + u32::from(is_branching) * BRANCHING_COST;
            let depth = if cost == 0 {
                0
            } else {
                cost + knowledge.depths[&universal].max(knowledge.depths[&element.name])
            };
            if !survey.instantiated.contains(&(cell.clone(), process, part)) {
                let list = if is_generative && cost > 0 {
                    &mut generative
                } else {
                    &mut found
                };
                list.push((
                    depth,
                    Suggestion::Instantiate {
                        universal,
                        process: element.name,
                        part,
                    },
                ));
            }
        }
    }
    // Each new process squares the next instances, so those about the plainest terms go first.
    let size = |(depth, step): &(u32, Suggestion)| match *step {
        Suggestion::Instantiate {
            universal, process, ..
        } => (
            *depth,
            reader.terms.weight(universal) + reader.terms.weight(process),
        ),
        _ => (*depth, 0),
    };
    found.extend(
        generative
            .into_iter()
            .sorted_by_key(size)
            .take(MAX_GENERATIVE),
    );
    found
}

/// Over the shallowest regions that call for any, if that is no deeper than `limit`.
fn supposition(reader: Reader, knowledge: &Knowledge, limit: u32) -> Option<(u32, Suggestion)> {
    let case = reader.case;
    let n = i128::try_from(&case.n).ok()?;
    let depths = case.regions.iter().map(|((cell, _), region)| {
        let sets = case.regions.keys().map(|(set, _)| set);
        let mut others = case.universals.keys().chain(sets);
        let interacts = |other: &Cell| {
            reader
                .ports
                .interact((cell.0, &cell.1), (other.0, &other.1))
        };
        let is_idle = !others.any(|other| other != cell && interacts(other));
        let meets_another = |it: &Supposition| {
            it.memberships.len() > 1
                && it.memberships.iter().any(|own| own.region == *region)
                && reader.process(it.witness).is_some()
        };
        let is_second = knowledge.style == Style::Frugal
            && reader.ports.branches(cell.0)
            && knowledge.suppositions.iter().any(meets_another);
        let cost = u32::from(is_idle) * IDLE_COST + u32::from(is_second) * SECOND_MEMBER_COST;
        knowledge.depths[&region.counted] + 1 + cost
    });
    let depths = depths.collect_vec();
    for &depth in depths.iter().filter(|it| **it <= limit).sorted().dedup() {
        let within = case.regions.iter().zip(&depths).filter(|it| *it.1 <= depth);
        let within = within.map(|it| it.0).collect_vec();
        let extent = |(key, _): &(&(Cell, bool), &Region)| {
            let size = i128::try_from(&case.values[&key.0]).unwrap_or(0);
            let members = case
                .elements
                .keys()
                .positions(|process| reader.is_member(key, *process))
                .collect();
            Extent {
                deficit: if key.1 { size } else { n - size },
                members,
            }
        };
        let extents = within.iter().map(extent).collect_vec();

        let may_meet = |family: &[usize]| {
            let mut sets = family.iter().map(|position| &within[*position].0.0);
            sets.all_unique()
                && !knowledge.disjoint.iter().any(|regions| {
                    regions
                        .iter()
                        .all(|region| family.iter().any(|position| within[*position].1 == region))
                })
        };
        if let Some(family) = unwitnessed(
            &extents,
            case.elements.len(),
            (n, knowledge.style == Style::Frugal),
            may_meet,
        ) {
            let member = |position: usize| (*within[position].1, extents[position].deficit);
            return Some((
                depth,
                Suggestion::Suppose(family.into_iter().map(member).collect(), n),
            ));
        }
    }
    None
}

/// The regions up to a depth, over the first elements.
fn seen_within(reader: Reader, knowledge: &Knowledge, depth: Option<u32>) -> Vec<Seen> {
    let case = reader.case;
    let within = case
        .regions
        .iter()
        .filter(|(_, region)| Some(knowledge.depths[&region.counted]) <= depth);
    let seen = within.filter_map(|(key @ ((func, at), complemented), region)| {
        let size = &case.values[&key.0];
        let position = |process| case.elements.get_index_of(process);
        Some(Seen {
            region: *region,
            set: Some(*func),
            at: at.iter().map(position).collect::<Option<_>>()?,
            members: case
                .elements
                .keys()
                .take(64)
                .positions(|process| reader.is_member(key, *process))
                .fold(0, |mask, position| mask | 1 << position),
            size: i128::try_from(if *complemented {
                &case.n - size
            } else {
                size.clone()
            })
            .ok()?,
        })
    });
    seen.collect()
}

/// The rarer lemmas: about single processes, and about a process in most but not all regions.
fn overlap(
    case: &Case,
    knowledge: &Knowledge,
    mut seen: Vec<Seen>,
    from_above: bool,
) -> Option<(u32, Suggestion)> {
    let (processes, n) = (case.elements.len().min(64), i128::try_from(&case.n).ok()?);
    if seen.is_empty() || processes == 0 {
        return None;
    }
    let name = |position: usize| case.elements[position].name;
    let singletons = || (0..processes).map(|position| Seen::singleton(position, name(position)));
    seen.extend(singletons());
    let mut broken = broken_lemma(&seen, processes, n);
    if broken.is_none() && from_above {
        // A set that is larger than its known members has another.
        seen.extend(singletons().map(|singleton| singleton.complement(processes, n)));
        broken = broken_lemma(&seen, processes, n);
    }
    let (family, overlap) = broken?;
    let regions = family.iter().map(|seen| seen.region).collect_vec();
    let named = family.iter().flat_map(|seen| &seen.at);
    let depth = named.map(|at| knowledge.depths[&name(*at)]).max();
    let mut known = knowledge.lemmas.iter();
    let is_new =
        known.all(|lemma| (&lemma.regions, lemma.rule) != (&regions, Rule::Overlap(overlap)));
    is_new.then(|| {
        (
            depth.unwrap_or(0) + OVERLAP_COST,
            Suggestion::Count(regions, overlap),
        )
    })
}

//! From a model to the instances that might rule it out. A poor suggestion costs only time.

use itertools::Itertools;

use super::broken::{Seen, broken_lemmas};
use super::case::{Case, Cell, Distance, Reader};
use super::family::{Extent, unwitnessed};
use super::instantiate::Knowledge;
use super::ports::Ports;
use super::survey::Survey;
use crate::logic::{Args, Assignment, Region, Set, Term, Terms};

/// What is added to the depth of an instance whose process plays no part in the statement.
const UNRELATED_COST: u32 = 4;
/// Lemmas about overlaps are seldom needed and split many cases, so they come this much later.
const OVERLAP_COST: u32 = 7;

/// A case with more statements times processes is too slow to read, and far from any proof.
const MAX_PAIRS: usize = 5000;

pub(super) enum Step {
    Unfold(Term),
    Instantiate {
        universal: Term,
        process: Term,
        part: usize,
    },
    /// Regions with their deficits, and the n of the model.
    Suppose(Vec<(Region, i128)>, i128),
    /// A lemma, with the regions that it is about.
    Count(Vec<Region>, Term),
}

#[derive(Default)]
pub(super) struct Suggester {
    ports: Ports,
}

impl Suggester {
    /// The shallowest steps, and their depth. Breadth first, since most witnesses lead nowhere.
    pub fn suggest(
        &mut self,
        terms: &mut Terms,
        query: &[Term],
        knowledge: &Knowledge,
        model: &mut Assignment,
    ) -> (u32, Vec<Step>) {
        self.ports.extend(terms);
        let survey = Survey::of(terms, query, knowledge, &self.ports, model);
        if survey.case.universals.len() * survey.case.elements.len() > MAX_PAIRS {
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
            .map(|application| (0, Step::Unfold(*application)))
            .collect_vec();
        steps.extend(instances(reader, &survey, knowledge));
        let least = |steps: &[(u32, Step)]| {
            steps
                .iter()
                .map(|(depth, _)| *depth)
                .min()
                .unwrap_or(u32::MAX)
        };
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
        steps.extend(overlap(terms, &survey.case, knowledge, seen, from_above));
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
fn instances(reader: Reader, survey: &Survey, knowledge: &Knowledge) -> Vec<(u32, Step)> {
    let mut found = Vec::new();
    for ((cell, &universal), (&process, element)) in survey
        .case
        .universals
        .iter()
        .cartesian_product(&survey.case.elements)
    {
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
                _ => (ways - 1).min(2) + u32::from(is_generative),
            };
            let depth = if cost == 0 {
                0
            } else {
                cost + knowledge.depths[&universal].max(knowledge.depths[&element.name])
            };
            if !survey.instantiated.contains(&(cell.clone(), process, part)) {
                found.push((
                    depth,
                    Step::Instantiate {
                        universal,
                        process: element.name,
                        part,
                    },
                ));
            }
        }
    }
    found
}

/// Over the shallowest regions that call for any, if that is no deeper than `limit`.
fn supposition(reader: Reader, knowledge: &Knowledge, limit: u32) -> Option<(u32, Step)> {
    let case = reader.case;
    let n = i128::try_from(&case.n).ok()?;
    let depth_of = |region: &Region| knowledge.depths[&region.counted] + 1;
    for depth in case
        .regions
        .values()
        .map(depth_of)
        .filter(|depth| *depth <= limit)
        .sorted()
        .dedup()
    {
        let within = case
            .regions
            .iter()
            .filter(|(_, region)| depth_of(region) <= depth)
            .collect_vec();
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
            !knowledge.disjoint.iter().any(|regions| {
                regions
                    .iter()
                    .all(|region| family.iter().any(|position| within[*position].1 == region))
            })
        };
        if let Some(family) = unwitnessed(&extents, case.elements.len(), n, may_meet) {
            let member = |position: usize| (*within[position].1, extents[position].deficit);
            return Some((
                depth,
                Step::Suppose(family.into_iter().map(member).collect(), n),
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
    let seen = within.filter_map(|(key @ ((func, at), complemented), _)| {
        let size = &case.values[&key.0];
        Some(Seen {
            set: Set::Counted(*func),
            complemented: *complemented,
            at: at
                .iter()
                .map(|process| u8::try_from(case.elements.get_index_of(process)?).ok())
                .collect::<Option<_>>()?,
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
    terms: &mut Terms,
    case: &Case,
    knowledge: &Knowledge,
    mut seen: Vec<Seen>,
    from_above: bool,
) -> Option<(u32, Step)> {
    let (processes, n) = (case.elements.len().min(64), i128::try_from(&case.n).ok()?);
    if seen.is_empty() || processes == 0 {
        return None;
    }
    let singletons = || (0..processes as u8).map(Seen::singleton);
    seen.extend(singletons());
    let mut broken = broken_lemmas(seen.clone(), processes, n);
    if broken.is_empty() && from_above {
        // A set that is larger than its known members has another.
        seen.extend(singletons().map(|singleton| singleton.complement(processes, n)));
        broken = broken_lemmas(seen, processes, n);
    }
    let (lemma, at) = broken.into_iter().next()?;
    let name = |position: &u8| case.elements[usize::from(*position)].name;
    let args: Args = at.iter().map(name).collect();
    let (regions, formula) = (lemma.regions(terms, &args), lemma.formula(terms));
    let statement = terms.substitute(formula, &args);
    let depth = args.iter().map(|arg| knowledge.depths[arg]).max();
    let is_new = knowledge
        .lemmas
        .iter()
        .all(|(_, known)| *known != statement);
    is_new.then(|| {
        (
            depth.unwrap_or(0) + OVERLAP_COST,
            Step::Count(regions, statement),
        )
    })
}

//! From a model to the instances that might rule it out. A poor suggestion costs only time.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::broken::{Seen, broken_lemmas};
use super::case::{Case, Cell, Distance, Element, Processes, Reader};
use super::family::{Extent, unwitnessed};
use super::instantiate::{Knowledge, knob};
use super::ports::Ports;
use super::relevance::Justification;
use crate::encode::{Region, Set};
use crate::model::Int;
use crate::term::{Args, Assignment, Func, Meaning, N, Sort, Term, Terms};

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

/// The case of a model, with what it lacks and what it has taken into account.
struct Survey {
    case: Case,
    identities: FxHashMap<Identity, Region>,
    folded: Vec<Term>,
    instantiated: FxHashSet<(Cell, u32, usize)>,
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
        let survey = self.survey(terms, query, knowledge, model);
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
        steps.extend(suppositions(reader, knowledge, least(&steps)));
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
        let seen = seen_within(
            reader,
            knowledge,
            least(&steps).checked_sub(knob("CDISC", 7)),
        );
        let from_above = least(&steps) >= knob("UPPER", 7);
        steps.extend(overlaps(terms, &survey.case, knowledge, seen, from_above));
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

    fn survey(
        &self,
        terms: &Terms,
        query: &[Term],
        knowledge: &Knowledge,
        model: &mut Assignment,
    ) -> Survey {
        let mut survey = Survey {
            case: Case {
                n: model.value(terms, N),
                ..Case::default()
            },
            identities: FxHashMap::default(),
            folded: Vec::new(),
            instantiated: FxHashSet::default(),
        };
        let instances = knowledge.instances.iter();
        let mut instances = instances
            .map(|instance| {
                (
                    (
                        cell(terms, model, instance.universal),
                        number(terms, model, instance.process),
                        instance.part,
                    ),
                    instance.reason,
                )
            })
            .collect_vec();
        let mut key = |region: &Region| identity(terms, knowledge, model, *region);
        // Each matters once so many of its regions do.
        let mut counted = knowledge
            .lemmas
            .iter()
            .map(|(regions, statement)| (regions.iter().map(&mut key).collect_vec(), *statement))
            .collect_vec();
        let supposed = knowledge
            .suppositions
            .iter()
            .flat_map(|supposition| &supposition.memberships);
        counted
            .extend(supposed.map(|membership| (vec![key(&membership.region)], membership.holds)));
        let mut justification = Justification::of(query);
        loop {
            while let Some((application, large)) = justification.next(terms, model) {
                if let Some(reason) = survey.note(terms, knowledge, model, application, large) {
                    justification.add(reason, large);
                }
                for &key in knowledge.keys.get(&application).into_iter().flatten() {
                    justification.add(key, true);
                    justification.add(key, false);
                }
            }
            let Survey {
                case,
                instantiated,
                identities,
                ..
            } = &mut survey;
            let in_force = instances.extract_if(.., |((cell, process, _), _)| {
                case.universals.contains_key(cell) && case.elements.contains_key(process)
            });
            let mut reasons = in_force
                .filter_map(|(key, reason)| instantiated.insert(key).then_some(reason))
                .collect_vec();
            reasons.extend(
                counted
                    .extract_if(.., |(keys, _)| {
                        keys.iter().all(|key| identities.contains_key(key))
                    })
                    .map(|(_, reason)| reason),
            );
            if reasons.is_empty() {
                break;
            }
            reasons
                .into_iter()
                .for_each(|reason| justification.add(reason, true));
        }
        let Case {
            values, elements, ..
        } = &mut survey.case;
        for (func, processes) in values
            .keys()
            .filter(|(func, _)| !matches!(terms.function(*func).meaning, Meaning::Defined(_)))
        {
            for (position, process) in processes.iter().enumerate() {
                elements.entry(*process).and_modify(|element| {
                    element
                        .ports
                        .union_with(self.ports.reached(*func, position))
                });
            }
        }
        survey
    }
}

impl Survey {
    /// Returns what the application's value rests on in turn.
    fn note(
        &mut self,
        terms: &Terms,
        knowledge: &Knowledge,
        model: &mut Assignment,
        application: Term,
        large: bool,
    ) -> Option<Term> {
        let (case, cell, value) = (
            &mut self.case,
            cell(terms, model, application),
            model.value(terms, application),
        );
        if terms.sort(application) == Sort::Proc {
            let element = case
                .elements
                .entry(number(terms, model, application))
                .or_insert(Element {
                    name: application,
                    ports: Default::default(),
                });
            element.name = std::cmp::min_by_key(element.name, application, |name| {
                (knowledge.depths[name], *name)
            });
        }
        let is_false = value.is_zero();
        case.values.insert(cell.clone(), value);
        match terms.function(cell.0).meaning {
            Meaning::Free(_) => {}
            Meaning::Size(_) => {
                let region = Region {
                    counted: application,
                    complemented: !large,
                };
                let first = self
                    .identities
                    .entry(identity(terms, knowledge, model, region))
                    .or_insert(region);
                if *first == region {
                    case.regions.insert((cell, !large), region);
                }
            }
            Meaning::Choice { .. } => {
                case.universals.entry(cell).or_insert(application);
            }
            Meaning::Exists(_) if is_false => {
                case.universals.entry(cell).or_insert(application);
            }
            Meaning::Defined(_) | Meaning::Exists(_) => {
                let reason = knowledge.unfolded.get(&application).copied();
                self.folded.extend(reason.is_none().then_some(application));
                return reason;
            }
        }
        None
    }
}

/// Regions that are equal by their keys.
type Identity = (Func, Vec<Int>, bool);

fn identity(
    terms: &Terms,
    knowledge: &Knowledge,
    model: &mut Assignment,
    region: Region,
) -> Identity {
    let keys = knowledge.keys[&region.counted]
        .iter()
        .map(|key| model.value(terms, *key))
        .collect();
    (
        terms.application(region.counted).0,
        keys,
        region.complemented,
    )
}

fn number(terms: &Terms, model: &mut Assignment, process: Term) -> u32 {
    u32::try_from(model.value(terms, process)).unwrap_or(u32::MAX)
}

fn cell(terms: &Terms, model: &mut Assignment, application: Term) -> Cell {
    let (func, args) = terms.application(application);
    (
        func,
        args.iter()
            .map(|arg| number(terms, model, *arg))
            .collect::<Processes>(),
    )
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
            let is_diagonal = cell.1.is_empty() || cell.1.contains(&process);
            let cost = match ways {
                0 => 0,
                _ if !reader.concerns(cell.0, element) => knob("CPORT", 4),
                _ => {
                    knob("CWAYS", 1) * (ways - 1).min(2)
                        + u32::from(is_generative)
                            * (1 + knob("CDIAG", 1) * u32::from(!is_diagonal))
                }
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
fn suppositions(reader: Reader, knowledge: &Knowledge, limit: u32) -> Vec<(u32, Step)> {
    let case = reader.case;
    let (Ok(n), depth_of) = (i128::try_from(&case.n), |region: &Region| {
        knowledge.depths[&region.counted] + knob("CLEMMA", 1)
    }) else {
        return Vec::new();
    };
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
        let deficits = extents.iter().map(|extent| extent.deficit).collect_vec();
        let may_meet = |family: &[usize]| {
            !knowledge.disjoint.iter().any(|regions| {
                regions
                    .iter()
                    .all(|region| family.iter().any(|position| within[*position].1 == region))
            })
        };
        let families = unwitnessed(
            extents,
            case.elements.len(),
            n,
            knob("FAM", 1) as usize,
            may_meet,
        );
        if !families.is_empty() {
            let step = |family: Vec<usize>| {
                Step::Suppose(
                    family
                        .into_iter()
                        .map(|position| (*within[position].1, deficits[position]))
                        .collect(),
                    n,
                )
            };
            return families
                .into_iter()
                .map(|family| (depth, step(family)))
                .collect();
        }
    }
    Vec::new()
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
fn overlaps(
    terms: &mut Terms,
    case: &Case,
    knowledge: &Knowledge,
    mut seen: Vec<Seen>,
    from_above: bool,
) -> Vec<(u32, Step)> {
    let (processes, Ok(n)) = (case.elements.len().min(64), i128::try_from(&case.n)) else {
        return Vec::new();
    };
    if seen.is_empty() || processes == 0 {
        return Vec::new();
    }
    seen.extend((0..processes as u8).map(Seen::singleton));
    let mut broken = broken_lemmas(seen.clone(), processes, n);
    if broken.is_empty() && from_above {
        // A set that is larger than its known members has another.
        seen.extend(
            (0..processes as u8).map(|process| Seen::singleton(process).complement(processes, n)),
        );
        broken = broken_lemmas(seen, processes, n);
    }
    let steps = broken
        .into_iter()
        .take(knob("FAM", 1) as usize)
        .map(|(lemma, at)| {
            let args: Args = at
                .iter()
                .map(|position| case.elements[usize::from(*position)].name)
                .collect();
            let (regions, formula) = (lemma.regions(terms, &args), lemma.formula(terms));
            let depth = args
                .iter()
                .map(|arg| knowledge.depths[arg])
                .max()
                .unwrap_or(0)
                + knob("CDISC", 7);
            (
                depth,
                Step::Count(regions, terms.substitute(formula, &args)),
            )
        });
    steps
        .filter(|(_, step)| {
            !knowledge
                .lemmas
                .iter()
                .any(|(_, known)| matches!(step, Step::Count(_, statement) if statement == known))
        })
        .collect()
}

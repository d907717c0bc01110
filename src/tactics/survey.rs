//! Reads from a model the case that it stands for: only what makes the query true in it.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::case::{Case, Cell, Element, Processes};
use super::knowledge::Knowledge;
use super::ports::Ports;
use super::relevance::Justification;
use crate::kernel::rules::Region;
use crate::lang::Int;
use crate::logic::{Args, Assignment, Func, Meaning, N, Sort, Term, Terms};

/// The case of a model, with what it lacks and what it has taken into account.
pub(super) struct Survey {
    pub case: Case,
    identities: FxHashMap<Identity, Region>,
    /// The sets of all up to a rank that matters. They are counted once a statement is about ranks.
    prefixes: Vec<Term>,
    /// Definitions that the case rests on, and the solver has not been told.
    pub folded: Vec<Term>,
    pub instantiated: FxHashSet<(Cell, u32, usize)>,
}

impl Survey {
    pub fn of(
        terms: &Terms,
        query: &[Term],
        knowledge: &Knowledge,
        ports: &Ports,
        model: &mut Assignment,
    ) -> Self {
        let mut survey = Self {
            case: Case {
                n: model.value(terms, N),
                ..Case::default()
            },
            identities: FxHashMap::default(),
            prefixes: Vec::new(),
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
        // Each matters once all of its counted regions do.
        let mut counted = knowledge
            .lemmas
            .iter()
            .map(|lemma| {
                let sizes = lemma
                    .regions
                    .iter()
                    .filter(|it| terms.sort(it.counted) != Sort::Proc);
                (sizes.map(&mut key).collect_vec(), lemma.statement)
            })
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
                for reason in survey.note(terms, knowledge, model, application, large) {
                    justification.add(reason, large);
                }
                for &key in knowledge.keys.get(&application).into_iter().flatten() {
                    justification.add(key, true);
                    justification.add(key, false);
                }
            }
            if survey.case.elements.is_empty() {
                survey.note(terms, knowledge, model, knowledge.somebody, true);
            }
            let Survey {
                case,
                instantiated,
                identities,
                prefixes,
                ..
            } = &mut survey;
            let in_force = instances.extract_if(.., |((cell, process, _), _)| {
                let range = case.of_sort(terms.function(cell.0).binds);
                case.universals.contains_key(cell) && range.contains_key(process)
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
            let sets = case.regions.keys().map(|(cell, _)| cell);
            if !prefixes.is_empty()
                && sets
                    .chain(case.universals.keys())
                    .any(|cell| ports.is_about_ranks(cell.0))
            {
                for prefix in prefixes.drain(..) {
                    justification.add(prefix, false);
                    reasons.push(prefix);
                }
            }
            if reasons.is_empty() {
                break;
            }
            reasons
                .into_iter()
                .for_each(|reason| justification.add(reason, true));
        }
        let Case {
            values,
            elements,
            handles,
            ..
        } = &mut survey.case;
        for (func, processes) in values
            .keys()
            .filter(|(func, _)| !matches!(terms.function(*func).meaning, Meaning::Defined(_)))
        {
            for (position, process) in processes.iter().enumerate() {
                let range = match terms.function(*func).domain[position] {
                    Sort::Cert => &mut *handles,
                    _ => &mut *elements,
                };
                range
                    .entry(*process)
                    .and_modify(|element| element.ports.union_with(ports.reached(*func, position)));
            }
        }
        survey
    }

    /// Returns what the application's value rests on in turn.
    fn note(
        &mut self,
        terms: &Terms,
        knowledge: &Knowledge,
        model: &mut Assignment,
        application: Term,
        large: bool,
    ) -> Args {
        let (case, cell, value) = (
            &mut self.case,
            cell(terms, model, application),
            model.value(terms, application),
        );
        if terms.sort(application).is_element() {
            let element = case
                .of_sort_mut(terms.sort(application))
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
            Meaning::Rank => self
                .prefixes
                .extend(knowledge.escorts.get(&application).into_iter().flatten()),
            Meaning::Size(_) => {
                let region = Region {
                    counted: application,
                    complemented: !large,
                };
                let identity = identity(terms, knowledge, model, region);
                let known = self.identities.entry(identity).or_insert(region);
                // A lemma about a deep name would leave the next model free to move the shallow one.
                let depth = |it: &Region| knowledge.depths[&it.counted];
                if *known == region || depth(&region) < depth(known) {
                    case.regions.retain(|_, it| it != known);
                    case.regions.insert((cell, !large), region);
                    *known = region;
                }
            }
            Meaning::Exists(_) if !is_false => return self.reason(knowledge, application),
            Meaning::Choice { .. } | Meaning::Exists(_) => {
                case.universals.entry(cell).or_insert(application);
                return knowledge
                    .escorts
                    .get(&application)
                    .cloned()
                    .unwrap_or_default();
            }
            Meaning::Defined(_) => return self.reason(knowledge, application),
        }
        Args::new()
    }

    fn reason(&mut self, knowledge: &Knowledge, application: Term) -> Args {
        let reason = knowledge.unfolded.get(&application).copied();
        self.folded.extend(reason.is_none().then_some(application));
        reason.into_iter().collect()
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

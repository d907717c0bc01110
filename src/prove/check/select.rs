//! Lemma selection: refute a query over a few processes with abstract sizes, adding the lemmas
//! that its models break.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::broken::{Seen, broken_lemmas};
use super::probe::{Halt, Probe};
use super::relevance::Justification;
use crate::encode::{Grounding, Lemma, Set, Tuple};
use crate::solver::Answer;
use crate::term::{Assignment, Sort, TRUE, Term, Terms};

/// A lemma with more instances than this gets only those that models break.
const MAX_EAGER_INSTANCES: usize = 4000;
const MAX_MODELS: usize = 2000;
const LEMMAS_PER_MODEL: usize = 4;
/// Milliseconds for each check, unless it is final.
const EFFORT: u32 = 4000;

#[derive(Clone, Debug)]
pub(super) enum Selection {
    /// With these the query has no model in this universe.
    Enough(Vec<Lemma>),
    /// It has a model that breaks no lemma.
    Unrefuted,
    OutOfEffort,
}

/// A lemma in the solver, in force when its switch is assumed.
struct Asserted {
    formula: Term,
    switch: Term,
    name: String,
    instances: FxHashSet<Tuple>,
}

struct Selector<'a, 's> {
    probe: &'a mut Probe<'s>,
    terms: &'a mut Terms,
    asserted: IndexMap<Lemma, Asserted>,
}

/// Starts from those of `known` that speak of the query's sets. A final selection has no limit
/// on effort, and is not minimised.
pub(super) fn select(
    probe: &mut Probe,
    terms: &mut Terms,
    query: &[Term],
    known: &[Lemma],
    is_final: bool,
) -> Result<Selection, Halt> {
    let roots = probe.assume(terms, query)?;
    let present: FxHashSet<Set> = probe
        .grounding
        .sets
        .keys()
        .map(|(func, _)| Set::Counted(*func))
        .chain([Set::Singleton])
        .collect();
    let mut selector = Selector {
        probe,
        terms,
        asserted: IndexMap::new(),
    };
    for lemma in known
        .iter()
        .filter(|lemma| lemma.sides.iter().all(|side| present.contains(&side.set)))
    {
        selector.add(lemma, None)?;
    }
    for _ in 0..MAX_MODELS {
        let switches = selector
            .asserted
            .values()
            .map(|asserted| asserted.name.clone())
            .collect_vec();
        match selector
            .probe
            .check(&switches, (!is_final).then_some(EFFORT))?
        {
            Answer::Unsat => return selector.core(!is_final).map(Selection::Enough),
            Answer::Unknown => break,
            Answer::Sat => {}
        }
        let (mut model, grounding) = (selector.probe.model()?, &selector.probe.grounding);
        let n = i128::try_from(model.value(&grounding.terms, grounding.n))
            .map_err(|_| Halt::TooLarge)?;
        let (mut seen, processes) = (
            relevant_sets(grounding, &mut model, &roots, n),
            grounding.universe.processes,
        );
        seen.extend((0..processes as u8).map(Seen::singleton));
        let mut learnt = false;
        for (lemma, at) in broken_lemmas(seen, processes, n)
            .into_iter()
            .take(LEMMAS_PER_MODEL)
        {
            learnt |= selector.add(&lemma, Some(at))?;
        }
        if !learnt {
            return Ok(Selection::Unrefuted);
        }
    }
    Ok(Selection::OutOfEffort)
}

/// The sets and complements that must be as large as the model says.
fn relevant_sets(
    grounding: &Grounding,
    model: &mut Assignment,
    roots: &[Term],
    n: i128,
) -> Vec<Seen> {
    let Grounding {
        terms,
        sets,
        justifications,
        ..
    } = grounding;
    let positions: FxHashMap<Term, usize> = sets
        .values()
        .enumerate()
        .map(|(at, set)| (set.size, at))
        .collect();
    let roots = roots
        .iter()
        .chain(justifications.get(&TRUE))
        .copied()
        .collect_vec();
    let (mut justification, mut found) = (Justification::of(&roots), Vec::new());
    while let Some((constant, large)) = justification.next(terms, model) {
        if let Some(&position) = positions.get(&constant) {
            let ((func, at), set) = sets.get_index(position).expect("a position among the sets");
            let members = set
                .members
                .iter()
                .positions(|member| model.holds(terms, *member))
                .fold(0, |mask, process| mask | 1 << process);
            let size = i128::try_from(model.value(terms, constant)).unwrap_or(0);
            let seen = Seen {
                set: Set::Counted(*func),
                complemented: false,
                at: at.clone(),
                members,
                size,
            };
            found.push(if large {
                seen
            } else {
                seen.complement(grounding.universe.processes, n)
            });
            let members = sets[position]
                .members
                .iter()
                .filter(|member| model.holds(terms, **member) == large);
            members.for_each(|member| justification.add(*member, true));
        }
        if let Some(is_legal) = justifications.get(&constant) {
            justification.add(*is_legal, true);
        }
    }
    found
}

/// The instances about sets that the grounding has, unless they are too many.
pub(in crate::prove) fn instances(grounding: &Grounding, lemma: &Lemma) -> Vec<Tuple> {
    let count = grounding
        .universe
        .processes
        .saturating_pow(lemma.variables() as u32);
    if count > MAX_EAGER_INSTANCES {
        return Vec::new();
    }
    let is_about_known_sets = |at: &Tuple| {
        lemma.sides.iter().all(|side| match side.set {
            Set::Singleton => true,
            Set::Counted(func) => grounding.sets.contains_key(&(
                func,
                side.args.iter().map(|arg| at[usize::from(*arg)]).collect(),
            )),
        })
    };
    grounding
        .universe
        .tuples(lemma.variables())
        .filter(is_about_known_sets)
        .collect()
}

impl Selector<'_, '_> {
    /// Whether any instance was new.
    fn add(&mut self, lemma: &Lemma, broken: Option<Tuple>) -> Result<bool, Halt> {
        let mut wanted = Vec::from_iter(broken);
        if !self.asserted.contains_key(lemma) {
            wanted.extend(instances(&self.probe.grounding, lemma));
            let switch = self.probe.grounding.terms.fresh("lemma", 0, Sort::Bool);
            let (formula, name) = (lemma.formula(self.terms), self.probe.symbol(switch));
            self.asserted.insert(
                lemma.clone(),
                Asserted {
                    formula,
                    switch,
                    name,
                    instances: FxHashSet::default(),
                },
            );
        }
        let (asserted, grounding) = (&mut self.asserted[lemma], &mut self.probe.grounding);
        wanted.retain(|at| asserted.instances.insert(at.clone()));
        let mut guarded = Vec::new();
        for at in &wanted {
            let instance = grounding.scalar(self.terms, asserted.formula, at)?;
            guarded.push(grounding.terms.implies(asserted.switch, instance));
        }
        self.probe.assert(&guarded);
        Ok(!wanted.is_empty())
    }

    /// Few lemmas that suffice, after an `Unsat`.
    fn core(&mut self, minimise: bool) -> Result<Vec<Lemma>, Halt> {
        let mut core = self.probe.session.unsat_assumptions()?;
        let costliest_first = self
            .asserted
            .iter()
            .sorted_by_key(|(lemma, _)| (lemma.variables(), lemma.sides.len()))
            .rev();
        for (_, Asserted { name, .. }) in costliest_first.filter(|_| minimise) {
            if core.len() > 2 && core.contains(name) {
                let others = core
                    .iter()
                    .filter(|other| *other != name)
                    .cloned()
                    .collect_vec();
                if self.probe.check(&others, Some(EFFORT))? == Answer::Unsat {
                    core = self.probe.session.unsat_assumptions()?;
                }
            }
        }
        let needed = self
            .asserted
            .iter()
            .filter(|(_, asserted)| core.contains(&asserted.name));
        Ok(needed.map(|(lemma, _)| lemma.clone()).collect())
    }
}

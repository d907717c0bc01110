//! Witnesses for many n at once. A run among a few kinds of process mostly stays one when its
//! largest kind grows, and that is checked without a solver.

use std::collections::BTreeMap;
use std::time::Duration;

use itertools::Itertools;

use super::goals::{Goal, Need, marked};
use super::scope::Scope;
use super::unroll::Unrolling;
use super::witnesses::{reaching, shapes};
use crate::budget::content::{RANGE_EFFORT, RANGE_MISSES, RANGE_SHAPE};
use crate::lang::Int;
use crate::logic::{Assignment, Sizes, Term, Universe};
use crate::smt::Answer;
use crate::tactics::{Halt, Probe};

/// Those of the rising `sizes` at which it is settled whether a run reaches the goal.
pub(crate) fn witnessed_sizes(
    scope: Scope,
    goal: &Goal,
    sizes: &[u64],
    limit: Duration,
) -> Result<BTreeMap<u64, bool>, Halt> {
    let algorithm = marked(scope.algorithm, &[goal]);
    let mut unrolling = Unrolling::new(&algorithm, scope.params);
    let mut settled = BTreeMap::new();
    for (kinds, phases) in shapes(RANGE_SHAPE.0, RANGE_SHAPE.1) {
        let open = sizes.iter().filter(|n| !settled.contains_key(*n));
        let open = open.copied().collect_vec();
        if open.is_empty() {
            break;
        }
        let universe = unrolling.adapt(Universe::of(kinds, Sizes::Weighted, None));
        let Some(facts) = reaching(&mut unrolling, universe, (goal.need, 0), phases) else {
            continue;
        };
        scope.probing(universe, limit, |probe| {
            let mut family = Family::new(probe, &unrolling, &facts)?;
            // The parameter conditions speak of no process, so one kind is as good as any number.
            let is_complete = goal.need == Need::Parameters && kinds == 1;
            let mut misses = 0;
            for n in open {
                scope.go_on()?;
                match family.has(n)? {
                    Answer::Sat => (misses, _) = (0, settled.insert(n, true)),
                    Answer::Unsat if is_complete => drop(settled.insert(n, false)),
                    _ if misses < RANGE_MISSES => misses += 1,
                    _ => break,
                }
            }
            Ok(())
        })?;
    }
    Ok(settled)
}

/// The models of one query, in which n is open.
struct Family<'p> {
    probe: &'p mut Probe,
    facts: Vec<Term>,
    params: Vec<Term>,
    latest: Option<Assignment>,
    /// Whether each parameter is to grow with n.
    growing: Vec<bool>,
}

impl<'p> Family<'p> {
    fn new(probe: &'p mut Probe, unrolling: &Unrolling, facts: &[Term]) -> Result<Self, Halt> {
        let (encoder, grounding) = (&unrolling.encoder, &mut probe.grounding);
        let mut ground = |terms: &[Term]| {
            let grounded = terms
                .iter()
                .map(|it| grounding.scalar(&encoder.terms, *it, &[]));
            grounded.collect::<Result<Vec<_>, _>>()
        };
        let (mut facts, mut params) = (ground(facts)?, ground(&encoder.params)?);
        facts.append(&mut grounding.constraints);
        params.retain(|param| !grounding.terms.constants_in(*param).is_empty());
        probe.assert(&facts);
        Ok(Self {
            probe,
            facts,
            growing: vec![false; params.len()],
            params,
            latest: None,
        })
    }

    fn has(&mut self, n: u64) -> Result<Answer, Halt> {
        if self.stretches_to(n) {
            return Ok(Answer::Sat);
        }
        let grounding = &mut self.probe.grounding;
        let number = grounding.terms.int(n);
        let is_n = grounding.terms.equal(grounding.n, number);
        let assumed = [is_n];
        let answer = self.probe.check(&assumed, Some(RANGE_EFFORT))?;
        if answer == Answer::Sat {
            let model = self.probe.model()?;
            // A parameter that is nearer to n than to 0 is likely to be a threshold.
            let terms = &self.probe.grounding.terms;
            let is_high = |param: &Term| model.clone().value(terms, *param) * 2 > Int::from(n);
            self.growing = self.params.iter().map(is_high).collect();
            self.latest = Some(model);
        }
        Ok(answer)
    }

    fn stretches_to(&self, n: u64) -> bool {
        let (Some(latest), grounding) = (&self.latest, &self.probe.grounding) else {
            return false;
        };
        let (terms, mut old) = (&grounding.terms, latest.clone());
        let growth = Int::from(n) - old.value(terms, grounding.n);
        let weights = grounding.weights.iter();
        let largest = weights.max_by_key(|weight| old.value(terms, **weight));
        let params = self.params.iter().zip(&self.growing);
        let grown = params.filter_map(|(param, grows)| grows.then_some(param));
        let grown = grown.chain(largest).chain([&grounding.n]);
        let mut model = latest.clone();
        model.extend(grown.map(|term| (*term, old.value(terms, *term) + &growth)));
        self.facts.iter().all(|fact| model.holds(terms, *fact))
    }
}

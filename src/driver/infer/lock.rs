//! Guesses `locked v` from examples of steps.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::atom::{Names, Sample};
use super::cover::{Cover, Truth, simplest_cover};
use super::form::{Form, forms};
use super::threshold::{Threshold, thresholds};
use crate::smt::Stop;

/// Their positions among the thresholds.
const ALL: usize = 0;
const SOME: usize = 1;

/// The obligation that an example belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Demand {
    FirstDecision,
    UnanimousStart,
    Stability,
}

/// For each form how many processes satisfy it, and for each threshold how many reach it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Tally {
    counts: Vec<i128>,
    least: Vec<i128>,
}

pub(super) struct LockLearner<'a> {
    names: Names<'a>,
    forms: Vec<Form>,
    thresholds: Vec<Threshold>,
    stop: Stop,
    examples: indexmap::IndexSet<(Demand, Option<Tally>, Option<Tally>), rustc_hash::FxBuildHasher>,
}

impl<'a> LockLearner<'a> {
    /// `samples` show which variables carry anything from one phase to the next.
    pub fn new(names: Names<'a>, samples: &[Sample], stop: &Stop) -> Self {
        let algorithm = names.algorithm;
        Self {
            forms: forms(algorithm, samples),
            thresholds: thresholds(algorithm),
            examples: Default::default(),
            stop: stop.clone(),
            names,
        }
    }

    /// If the lock holds `before`, or there is no `before`, it must hold `after`; no `after`
    /// means that it must not.
    pub fn add(&mut self, demand: Demand, before: Option<&Sample>, after: Option<&Sample>) {
        let [before, after] = [before, after].map(|sample| sample.map(|sample| self.tally(sample)));
        if before != after || before.is_none() {
            self.examples.insert((demand, before, after));
        }
    }

    /// The simplest lock that fits the examples of these obligations.
    pub fn guess(&self, demands: &[Demand]) -> Option<Lock> {
        let examples = self
            .examples
            .iter()
            .filter(|(demand, ..)| demands.contains(demand))
            .collect_vec();
        let truth = |holds: &dyn Fn(&Tally) -> bool| {
            let mut truth = Truth {
                before: FixedBitSet::with_capacity(examples.len()),
                after: FixedBitSet::with_capacity(examples.len()),
            };
            for (position, (_, before, after)) in examples.iter().enumerate() {
                truth
                    .before
                    .set(position, before.as_ref().is_none_or(holds));
                truth.after.set(position, after.as_ref().is_some_and(holds));
            }
            truth
        };
        let (bottom, top) = (truth(&|_| false), truth(&|_| true));
        let all = (0..self.forms.len()).cartesian_product(0..self.thresholds.len());
        let evaluated = all.map(|(form, threshold)| {
            (
                (form, threshold),
                truth(&|tally| tally.counts[form] >= tally.least[threshold]),
            )
        });
        let distinct = evaluated
            .unique_by(|(_, truth)| truth.clone())
            .filter(|(_, truth)| *truth != top);
        let (features, truths): (Vec<(usize, usize)>, Vec<Truth>) = distinct.unzip();
        let cover: Cover = simplest_cover(&truths, &bottom, &top, &self.stop)?;
        Some(Lock(
            cover
                .into_iter()
                .map(|conjunction| {
                    conjunction
                        .into_iter()
                        .map(|feature| features[feature])
                        .collect()
                })
                .collect(),
        ))
    }

    /// The lock as a formula about `value`.
    pub fn text(&self, lock: &Lock, value: &str) -> String {
        let is_alone = lock.0.iter().flatten().count() == 1;
        let conjunction = |features: &Vec<(usize, usize)>| {
            let text = features
                .iter()
                .map(|&(form, threshold)| self.feature_text(form, threshold, value, is_alone))
                .join(" and ");
            match features.len() {
                0 => "true".into(),
                2.. if lock.0.len() > 1 => format!("({text})"),
                _ => text,
            }
        };
        if lock.0.is_empty() {
            "false".into()
        } else {
            lock.0.iter().map(conjunction).join(" or ")
        }
    }

    fn feature_text(&self, form: usize, threshold: usize, value: &str, is_alone: bool) -> String {
        let Names { p, algorithm, .. } = &self.names;
        let condition = self.forms[form].text(&self.names, value);
        let quantified = match threshold {
            ALL => format!("forall {p} in procs: {condition}"),
            SOME => format!("exists {p} in procs: {condition}"),
            _ => {
                return format!(
                    "count({p} in procs where {condition}) {}",
                    self.thresholds[threshold].text(algorithm)
                );
            }
        };
        if is_alone {
            quantified
        } else {
            format!("({quantified})")
        }
    }

    fn tally(&self, sample: &Sample) -> Tally {
        Tally {
            counts: self.forms.iter().map(|form| form.count(sample)).collect(),
            least: self
                .thresholds
                .iter()
                .map(|threshold| threshold.least(&sample.census))
                .collect(),
        }
    }
}

/// A disjunction of conjunctions of a form and a threshold each.
#[derive(Clone, Debug)]
pub(super) struct Lock(Vec<Vec<(usize, usize)>>);

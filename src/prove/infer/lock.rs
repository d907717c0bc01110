//! Guesses `locked v` from examples of steps.

use std::cmp::Ordering;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::atom::{Atom, Names, Operand, Sample, Who, type_of};
use super::cover::{Cover, Truth, simplest_cover};
use super::threshold::{Threshold, thresholds};
use super::vocabulary;
use crate::interpret::Value;
use crate::model::{Base, Int, Slot};
use crate::solver::Stop;

const MAX_FORMS: usize = 300;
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

/// What a process may satisfy, and so count towards a threshold.
enum Form {
    /// It holds `v` in this variable.
    Holder(Slot, Holding),
    /// `v` is this constant, and the atom has this truth value.
    Sign(Int, Atom, bool),
}

/// What it is for a process to hold `v`, beyond that a variable equals it.
#[derive(Clone, Debug)]
enum Holding {
    Plainly,
    /// And its timestamp is above that of everyone who holds something else.
    Newest(Newest),
    /// And nobody holds a smaller value, or a greater.
    Extreme(Ordering),
    /// Or the atom has this truth value.
    Unless(Atom, bool),
    /// And the atom has this truth value.
    While(Atom, bool),
}

#[derive(Clone, Debug)]
struct Newest {
    stamp: Slot,
    /// The holder's atom must have this truth value too.
    guard: Option<(Atom, bool)>,
    /// Rivals from phases up to this one are ignored, as when the first phases have no leader.
    floor: Option<Int>,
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
        let processes = || {
            samples.iter().flat_map(|sample| {
                (0..sample.census.weights.len()).map(move |process| (sample, [process; 2]))
            })
        };
        let varies = |atom: &Atom| {
            samples.is_empty()
                || !processes()
                    .map(|(sample, bound)| atom.holds(sample, bound))
                    .all_equal()
        };
        let is_ever_set = |slot: &Slot| {
            let own = Operand::Slot(Who::P, *slot);
            samples.is_empty()
                || processes().any(|(sample, bound)| *own.value(sample, bound) != Value::None)
        };
        let holders = vocabulary::variables_of(algorithm, Base::Value)
            .filter(is_ever_set)
            .chain([Slot::Input])
            .collect_vec();
        let mut guards = vocabulary::simple(algorithm, Who::P, samples);
        guards.retain(varies);
        let guards = || guards.iter().cloned().cartesian_product([true, false]);
        let stamps = vocabulary::variables_of(algorithm, Base::Int).filter(is_ever_set);
        let floors = [None].into_iter().chain(
            vocabulary::turning_points(algorithm)
                .into_iter()
                .take(2)
                .map(Some),
        );
        let stamps = floors.cartesian_product(stamps.collect_vec()).collect_vec();
        let newest = |guard: Option<(Atom, bool)>| {
            stamps.iter().map(move |(floor, stamp)| {
                Holding::Newest(Newest {
                    stamp: *stamp,
                    guard: guard.clone(),
                    floor: floor.clone(),
                })
            })
        };
        let holdings = [Holding::Plainly]
            .into_iter()
            .chain(newest(None))
            .chain(guards().map(|(atom, truth)| Holding::Unless(atom, truth)))
            .chain(guards().map(|(atom, truth)| Holding::While(atom, truth)))
            .chain(guards().map(Some).flat_map(newest))
            .chain([Ordering::Less, Ordering::Greater].map(Holding::Extreme));
        let forms = holdings
            .cartesian_product(holders)
            .map(|(holding, slot)| (slot, holding));
        let forms = forms
            .filter(|(slot, holding)| match holding {
                Holding::Plainly => true,
                Holding::Extreme(_) => *slot != Slot::Input && !type_of(algorithm, *slot).optional,
                _ => *slot != Slot::Input,
            })
            .sorted_by_key(|form| form.0 == Slot::Input)
            .map(|(slot, holding)| Form::Holder(slot, holding));
        let signs = guards()
            .cartesian_product(vocabulary::decided_literals(algorithm))
            .map(|((atom, truth), literal)| Form::Sign(literal, atom, truth));
        Self {
            forms: forms.take(MAX_FORMS).chain(signs.take(MAX_FORMS)).collect(),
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
        let condition = match &self.forms[form] {
            Form::Holder(slot, holding) => self.holder_text(*slot, holding, value),
            Form::Sign(literal, atom, truth) => format!(
                "{value} = {literal} and {}",
                self.names.literal(atom, *truth)
            ),
        };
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

    fn holder_text(&self, slot: Slot, holding: &Holding, value: &str) -> String {
        let Names { q, algorithm, .. } = &self.names;
        let of = |who, slot| self.names.operand(&Operand::Slot(who, slot));
        let holds = |who| format!("{} = {value}", of(who, slot));
        match holding {
            Holding::Plainly => holds(Who::P),
            Holding::Extreme(beyond) => {
                let within = if beyond.is_lt() { ">=" } else { "<=" };
                let (mine, theirs) = (holds(Who::P), of(Who::Q, slot));
                format!("{mine} and (forall {q} in procs: {theirs} {within} {value})")
            }
            Holding::Unless(atom, truth) => {
                format!("{} or {}", holds(Who::P), self.names.literal(atom, *truth))
            }
            Holding::While(atom, truth) => {
                format!("{} and {}", holds(Who::P), self.names.literal(atom, *truth))
            }
            Holding::Newest(Newest {
                stamp,
                guard,
                floor,
            }) => {
                let (mine, theirs) = (of(Who::P, *stamp), of(Who::Q, *stamp));
                let mut is_older = format!("{theirs} < {mine}");
                if type_of(algorithm, *stamp).optional {
                    is_older = format!("({mine} != none and ({theirs} = none or {is_older}))");
                }
                if let Some(floor) = floor {
                    let unless_none = type_of(algorithm, *stamp)
                        .optional
                        .then(|| format!("{theirs} = none or "));
                    is_older = format!(
                        "{is_older} or {}{theirs} <= {floor}",
                        unless_none.unwrap_or_default()
                    );
                }
                let guard = guard
                    .iter()
                    .map(|(atom, truth)| format!(" and {}", self.names.literal(atom, *truth)))
                    .join("");
                format!(
                    "{}{guard} and (forall {q} in procs: {} or {is_older})",
                    holds(Who::P),
                    holds(Who::Q)
                )
            }
        }
    }

    fn tally(&self, sample: &Sample) -> Tally {
        let (weights, locked) = (&sample.census.weights, Value::Int(sample.value.clone()));
        let weigh = |satisfies: &dyn Fn(&usize) -> bool| -> i128 {
            let members = (0..weights.len()).filter(satisfies);
            members.map(|process| i128::from(weights[process])).sum()
        };
        let count = |form: &Form| {
            let (slot, holding) = match form {
                Form::Holder(slot, holding) => (slot, holding),
                Form::Sign(literal, atom, truth) => {
                    return weigh(&|process| {
                        *literal == sample.value && atom.holds(sample, [*process; 2]) == *truth
                    });
                }
            };
            let own = Operand::Slot(Who::P, *slot);
            let holds = |process: usize| *own.value(sample, [process; 2]) == locked;
            let satisfies = |process: &usize| match holding {
                Holding::Plainly => holds(*process),
                Holding::Extreme(beyond) => {
                    let is_within =
                        |other| (*own.value(sample, [other; 2])).cmp(&locked) != *beyond;
                    holds(*process) && (0..weights.len()).all(is_within)
                }
                Holding::Unless(atom, truth) => {
                    holds(*process) || atom.holds(sample, [*process; 2]) == *truth
                }
                Holding::While(atom, truth) => {
                    holds(*process) && atom.holds(sample, [*process; 2]) == *truth
                }
                Holding::Newest(Newest {
                    stamp,
                    guard,
                    floor,
                }) => {
                    let (stamp, floor) =
                        (Operand::Slot(Who::P, *stamp), floor.clone().map(Value::Int));
                    let is_older = |other| {
                        let theirs = stamp.value(sample, [other; 2]);
                        theirs < stamp.value(sample, [*process; 2])
                            || floor.as_ref().is_some_and(|floor| *theirs <= *floor)
                    };
                    holds(*process)
                        && guard
                            .as_ref()
                            .is_none_or(|(atom, truth)| atom.holds(sample, [*process; 2]) == *truth)
                        && (0..weights.len()).all(|other| holds(other) || is_older(other))
                }
            };
            weigh(&satisfies)
        };
        Tally {
            counts: self.forms.iter().map(count).collect(),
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

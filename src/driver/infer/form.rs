//! What a process may satisfy, and so count towards a lock's threshold.

use std::cmp::Ordering;

use itertools::{Itertools, iproduct};

use super::atom::{Atom, Names, Operand, Sample, Who, type_of};
use super::vocabulary;
use crate::lang::{Algorithm, Base, Int, Slot};
use crate::semantics::Value;

/// For each kind of [`Holder`].
const MAX_FORMS: usize = 300;

pub(super) struct Form {
    holder: Holder,
    holding: Holding,
}

/// How a process shows that it stands for `v`.
#[derive(Clone)]
enum Holder {
    /// This variable equals `v`.
    Variable(Slot),
    /// `v` is this constant, and the atom has this truth value.
    Sign(Int, Atom, bool),
}

/// What it is for a process to hold `v`, beyond that it stands for it.
#[derive(Clone)]
enum Holding {
    Plainly,
    /// And its timestamp is above that of everyone who holds something else.
    Newest(Newest),
    /// And nobody has a smaller value in this variable, or a greater.
    Extreme(Slot, Ordering),
    /// Or the atom has this truth value.
    Unless(Atom, bool),
    /// And the atom has this truth value.
    While(Atom, bool),
}

#[derive(Clone)]
struct Newest {
    stamp: Slot,
    /// The holder's atom must have this truth value too.
    guard: Option<(Atom, bool)>,
    /// Rivals from phases up to this one are ignored, as when the first phases have no leader.
    floor: Option<Int>,
}

/// The simplest first. `samples` show which variables carry anything from one phase to the next.
pub(super) fn forms(algorithm: &Algorithm, samples: &[Sample]) -> Vec<Form> {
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
    let variables = |base| {
        let all = vocabulary::variables_of(algorithm, base);
        all.filter(is_ever_set).collect_vec()
    };
    let (values, stamps) = (variables(Base::Value), variables(Base::Int));
    let mut guards = vocabulary::simple(algorithm, Who::P, samples);
    guards.retain(varies);
    let guards = || guards.iter().cloned().cartesian_product([true, false]);
    let turning_points = vocabulary::turning_points(algorithm).into_iter().take(2);
    let floors = [None].into_iter().chain(turning_points.map(Some));
    let stamps = floors.cartesian_product(stamps).collect_vec();
    let newest = |guard: Option<(Atom, bool)>| {
        stamps.iter().map(move |(floor, stamp)| {
            Holding::Newest(Newest {
                stamp: *stamp,
                guard: guard.clone(),
                floor: floor.clone(),
            })
        })
    };
    let simple = || [Holding::Plainly].into_iter().chain(newest(None));
    let guarded = guards()
        .map(|(atom, truth)| Holding::Unless(atom, truth))
        .chain(guards().map(|(atom, truth)| Holding::While(atom, truth)))
        .chain(guards().map(Some).flat_map(newest));

    let extremes = iproduct!([Ordering::Less, Ordering::Greater], values.clone())
        .filter(|(_, slot)| !type_of(algorithm, *slot).optional)
        .map(|(beyond, slot)| (Holding::Extreme(slot, beyond), slot));
    let of_variables = simple()
        .chain(guarded)
        .cartesian_product(values)
        .chain(extremes)
        .chain([(Holding::Plainly, Slot::Input)])
        .map(|(holding, slot)| (holding, Holder::Variable(slot)));
    let signs = guards()
        .cartesian_product(vocabulary::decided_literals(algorithm))
        .map(|((atom, truth), literal)| Holder::Sign(literal, atom, truth));
    let of_signs = simple().cartesian_product(signs.collect_vec());
    let all = of_variables.take(MAX_FORMS).chain(of_signs.take(MAX_FORMS));
    all.map(|(holding, holder)| Form { holder, holding })
        .collect()
}

impl Holder {
    fn holds(&self, sample: &Sample, process: usize) -> bool {
        match self {
            Self::Variable(slot) => {
                let own = Operand::Slot(Who::P, *slot);
                matches!(&*own.value(sample, [process; 2]), Value::Int(held) if *held == sample.value)
            }
            Self::Sign(literal, atom, truth) => {
                *literal == sample.value && atom.holds(sample, [process; 2]) == *truth
            }
        }
    }

    /// What `p` must satisfy.
    fn text(&self, names: &Names, value: &str) -> String {
        match self {
            Self::Variable(slot) => {
                format!("{} = {value}", names.operand(&Operand::Slot(Who::P, *slot)))
            }
            Self::Sign(_, atom, truth) => names.literal(atom, *truth),
        }
    }
}

impl Form {
    /// How many processes satisfy it.
    pub fn count(&self, sample: &Sample) -> i128 {
        let weights = &sample.census.weights;
        let members = (0..weights.len()).filter(|process| self.holds(sample, *process));
        members.map(|process| i128::from(weights[process])).sum()
    }

    fn holds(&self, sample: &Sample, process: usize) -> bool {
        let holds = |process| self.holder.holds(sample, process);
        let has = |atom: &Atom, truth: &bool| atom.holds(sample, [process; 2]) == *truth;
        let mut everyone = 0..sample.census.weights.len();
        match &self.holding {
            Holding::Plainly => holds(process),
            Holding::Extreme(slot, beyond) => {
                let (own, locked) = (
                    Operand::Slot(Who::P, *slot),
                    Value::Int(sample.value.clone()),
                );
                let is_within = |other| (*own.value(sample, [other; 2])).cmp(&locked) != *beyond;
                holds(process) && everyone.all(is_within)
            }
            Holding::Unless(atom, truth) => holds(process) || has(atom, truth),
            Holding::While(atom, truth) => holds(process) && has(atom, truth),
            Holding::Newest(Newest {
                stamp,
                guard,
                floor,
            }) => {
                let (stamp, floor) = (Operand::Slot(Who::P, *stamp), floor.clone().map(Value::Int));
                let is_older = |other| {
                    let theirs = stamp.value(sample, [other; 2]);
                    theirs < stamp.value(sample, [process; 2])
                        || floor.as_ref().is_some_and(|floor| *theirs <= *floor)
                };
                holds(process)
                    && guard.as_ref().is_none_or(|(atom, truth)| has(atom, truth))
                    && everyone.all(|other| holds(other) || is_older(other))
            }
        }
    }

    /// As a condition on `p` and `value`.
    pub fn text(&self, names: &Names, value: &str) -> String {
        let Names { q, algorithm, .. } = names;
        let of = |who, slot| names.operand(&Operand::Slot(who, slot));
        let holds = match &self.holder {
            Holder::Variable(_) => self.holder.text(names, value),
            Holder::Sign(literal, ..) => {
                format!("{value} = {literal} and {}", self.holder.text(names, value))
            }
        };
        match &self.holding {
            Holding::Plainly => holds,
            Holding::Extreme(slot, beyond) => {
                let within = if beyond.is_lt() { ">=" } else { "<=" };
                let theirs = of(Who::Q, *slot);
                format!("{holds} and (forall {q} in procs: {theirs} {within} {value})")
            }
            Holding::Unless(atom, truth) => format!("{holds} or {}", names.literal(atom, *truth)),
            Holding::While(atom, truth) => format!("{holds} and {}", names.literal(atom, *truth)),
            Holding::Newest(Newest {
                stamp,
                guard,
                floor,
            }) => {
                let (mine, theirs) = (of(Who::P, *stamp), of(Who::Q, *stamp));
                let is_optional = type_of(algorithm, *stamp).optional;
                let mut is_older = format!("{theirs} < {mine}");
                if is_optional {
                    is_older = format!("({mine} != none and ({theirs} = none or {is_older}))");
                }
                if let Some(floor) = floor {
                    let unless_none = is_optional.then(|| format!("{theirs} = none or "));
                    is_older = format!(
                        "{is_older} or {}{theirs} <= {floor}",
                        unless_none.unwrap_or_default()
                    );
                }
                let guard = guard
                    .iter()
                    .map(|(atom, truth)| format!(" and {}", names.literal(atom, *truth)))
                    .join("");
                let of_rival = Names {
                    p: q.clone(),
                    ..names.clone()
                };
                let agrees = self.holder.text(&of_rival, value);
                format!("{holds}{guard} and (forall {q} in procs: {agrees} or {is_older})")
            }
        }
    }
}

//! Makes the numbers in a run small.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::numbers::{numbers, size};
use super::shrinker::Shrinker;
use crate::lang::{Base, Int};
use crate::semantics::literals::small_input;

impl Shrinker<'_> {
    /// Values are only compared, so their ranks usually do as well.
    pub fn renumber_values(&mut self) {
        let algorithm = self.algorithm;
        let held = numbers(algorithm, &mut self.run, Base::Value);
        let used: Vec<Int> = held
            .into_iter()
            .map(|value| value.clone())
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
        if used
            .iter()
            .enumerate()
            .all(|(rank, value)| *value == small_input(algorithm, rank))
        {
            return;
        }
        self.attempt(|run| {
            for value in numbers(algorithm, run, Base::Value) {
                *value = small_input(algorithm, used.partition_point(|other| other < value));
            }
        });
    }

    pub fn lower_values(&mut self) {
        let algorithm = self.algorithm;
        for base in [Base::Value, Base::Int] {
            let smaller = |old: &Int| {
                let small = (0..4).map(|rank| match base {
                    Base::Value => small_input(algorithm, rank),
                    _ => rank.into(),
                });
                let candidates =
                    small.chain([Int::NEG_ONE, old / Int::from(2), old - old.signum()]);
                candidates
                    .filter(|new| size(new) < size(old))
                    .unique()
                    .collect_vec()
            };
            // First every copy of a value at once, then each alone.
            let used: BTreeSet<Int> = numbers(algorithm, &mut self.run, base)
                .into_iter()
                .map(|value| value.clone())
                .collect();
            for old in used {
                smaller(&old).into_iter().any(|new| {
                    self.attempt(|run| {
                        let copies = numbers(algorithm, run, base)
                            .into_iter()
                            .filter(|value| **value == old);
                        copies.for_each(|value| *value = new.clone());
                    })
                });
            }
            for index in 0.. {
                let old = numbers(algorithm, &mut self.run, base)
                    .get(index)
                    .map(|value| (*value).clone());
                let Some(old) = old.filter(|_| self.may_go_on()) else {
                    break;
                };
                smaller(&old)
                    .into_iter()
                    .any(|new| self.attempt(|run| *numbers(algorithm, run, base)[index] = new));
            }
        }
    }
}

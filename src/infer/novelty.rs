//! The features by which a random run is judged to have shown something new.

use itertools::{Itertools, iproduct};

use super::niches::TRAIT_VALUES;
use crate::budget::infer::MAX_N;
use crate::lang::{Algorithm, Base, Int, Slot};
use crate::semantics::{Certified, ProcessState, State, Value};

/// How `none` stands in a row.
pub(super) const NONE: i64 = i64::MIN;

pub(super) struct Novelty {
    /// Each with the number of columns that it takes in a row.
    slots: Vec<(Slot, usize)>,
    /// The type of each column, unless it is the input.
    columns: Vec<Option<Base>>,
}

pub(super) fn slot_value(own: &ProcessState, slot: Slot) -> Value {
    match slot {
        Slot::Var(index) => own.vars[index].clone(),
        Slot::Decision => own.decision.clone().map_or(Value::None, Value::Int),
        Slot::Blocked => Value::Bool(own.blocked),
        Slot::Crashed => Value::Bool(own.crashed),
        Slot::Faulty => Value::Bool(own.fault.is_some()),
        _ => Value::Int(own.input.clone()),
    }
}

pub(super) fn clamped(number: &Int) -> i64 {
    let extreme = if *number < Int::ZERO {
        NONE + 1
    } else {
        i64::MAX
    };
    i64::try_from(number).unwrap_or(extreme)
}

pub(super) fn as_number(value: &Value) -> i64 {
    match value {
        Value::None => NONE,
        Value::Bool(truth) => i64::from(*truth),
        Value::Int(number) => clamped(number),
        Value::Proc(index) | Value::Constant(index) => *index as i64,
        Value::Certificate(certificate) => {
            parts(certificate).fold(0, |hash, part| mix(hash, part as u64)) as i64
        }
    }
}

fn parts(certificate: &Certified) -> impl Iterator<Item = i64> {
    [clamped(&certificate.phase)]
        .into_iter()
        .chain(certificate.fields.iter().map(as_number).collect_vec())
}

fn mix(hash: u64, part: u64) -> u64 {
    (hash.rotate_left(5) ^ part).wrapping_mul(0x517c_c1b7_2722_0a95)
}

impl Novelty {
    pub fn new(algorithm: &Algorithm, slots: &[Slot]) -> Self {
        let columns = |slot: &Slot| match algorithm.type_of(*slot).base {
            Base::Certificate(kind) => {
                let fields = algorithm
                    .certified_fields(kind)
                    .iter()
                    .map(|field| field.value.ty.base);
                [Base::Int].into_iter().chain(fields).map(Some).collect()
            }
            base => vec![(*slot != Slot::Input).then_some(base)],
        };
        Self {
            slots: slots
                .iter()
                .map(|slot| (*slot, columns(slot).len()))
                .collect(),
            columns: slots.iter().flat_map(columns).collect(),
        }
    }

    /// One for each process. That of a Byzantine process is empty.
    pub fn rows(&self, state: &State) -> Vec<Vec<i64>> {
        let row = |own: &ProcessState| {
            let mut row = Vec::with_capacity(self.columns.len());
            for &(slot, width) in self.slots.iter().filter(|_| !own.is_byzantine()) {
                match slot_value(own, slot) {
                    Value::Certificate(certificate) => row.extend(parts(&certificate)),
                    other => row.extend(std::iter::repeat_n(as_number(&other), width)),
                }
            }
            row
        };
        state.processes.iter().map(row).collect()
    }

    fn columns(&self) -> impl Iterator<Item = (usize, Base)> + Clone {
        self.columns
            .iter()
            .enumerate()
            .filter_map(|(at, base)| Some((at, (*base)?)))
    }

    /// For each two processes: what their variables are like, and how they compare.
    pub fn traits(&self, rows: &[Vec<i64>]) -> Vec<Vec<u8>> {
        let honest = rows.iter().filter(|row| !row.is_empty());
        let of_pair = |pair: Vec<&Vec<i64>>| {
            let (own, other, mut found) = (pair[0], pair[1], Vec::new());
            for (at, base) in self.columns() {
                found.extend([own[at], other[at]].map(|number| match base {
                    Base::Int => u8::from(number <= 0),
                    Base::Value | Base::Proc => u8::from(number == NONE),
                    _ => number as u8 % TRAIT_VALUES,
                }));
                let alike = rows.iter().filter(|row| row.get(at) == Some(&own[at]));
                found.push(u8::from(2 * alike.count() > rows.len()));
                let compared = |number: i64| match base {
                    Base::Int => u8::from(own[at] >= number) + u8::from(own[at] > number),
                    _ if own[at] == NONE || number == NONE => 0,
                    _ => 1 + u8::from(own[at] == number),
                };
                let is_compared = matches!(base, Base::Int | Base::Value);
                for (next, _) in self.columns().filter(|it| is_compared && it.1 == base) {
                    found.push(compared(other[next]));
                    found.extend((next < at).then(|| compared(own[next])));
                }
            }
            found
        };
        honest.permutations(2).map(of_pair).collect()
    }

    /// For each pair of processes, how their variables compare; for each one, how many are like it,
    /// and how it stands to each certificate.
    pub fn features(&self, rows: &[Vec<i64>], state: &State) -> Vec<u64> {
        let (phase, honest) = (
            clamped(&state.phase),
            rows.iter().positions(|row| !row.is_empty()).collect_vec(),
        );
        let relate = |p: usize, q: usize| {
            let pairs =
                iproduct!(self.columns(), self.columns()).filter(|(one, other)| one.1 == other.1);
            pairs.fold(u64::from(p == q), |hash, ((a, base), (b, _))| {
                let (left, right) = (rows[p][a], rows[q][b]);
                mix(
                    hash,
                    match base {
                        Base::Int => left.cmp(&right) as u64,
                        Base::Value => u64::from(left == right),
                        Base::Proc => u64::from(left == right) + 2 * u64::from(left == q as i64),
                        _ => 0,
                    },
                )
            })
        };
        let mut own = vec![0; rows.len()];
        for &p in &honest {
            own[p] = self.columns().fold(relate(p, p), |hash, (at, base)| {
                let number = rows[p][at];
                mix(
                    hash,
                    match base {
                        Base::Int => u64::from(number <= 0) + 2 * u64::from(number == phase - 1),
                        Base::Value | Base::Proc => u64::from(number == NONE),
                        _ => number as u64,
                    },
                )
            });
        }
        let pairs = honest.iter().array_combinations().map(|[&p, &q]| {
            let (p, q) = if own[p] <= own[q] { (p, q) } else { (q, p) };
            mix(mix(relate(p, q), own[p]), own[q])
        });
        let shares = iproduct!(&honest, self.columns()).map(|(&p, (at, _))| {
            let alike = honest
                .iter()
                .filter(|q| rows[**q][at] == rows[p][at])
                .count();
            mix(
                mix(own[p], at as u64),
                ((alike * MAX_N + honest.len()) * MAX_N + rows.len()) as u64,
            )
        });
        let stands = iproduct!(&honest, &state.certificates).map(|(&p, certificate)| {
            let parts = parts(certificate).collect_vec();
            self.columns().fold(
                mix(own[p], certificate.kind as u64),
                |hash, (at, base)| match base {
                    Base::Int => mix(hash, rows[p][at].cmp(&parts[0]) as u64),
                    Base::Value => mix(hash, u64::from(parts[1..].contains(&rows[p][at]))),
                    _ => hash,
                },
            )
        });
        pairs.chain(shares).chain(stands).collect()
    }
}

//! Ground terms as a circuit, in which a change to a constant is propagated and can be undone.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::logic::{Assignment, Node, Term, Terms};

/// A position in the circuit. Inputs come before what reads them.
pub(super) type Wire = usize;

enum Gate {
    Input,
    Not(Wire),
    And(Vec<Wire>),
    Ite([Wire; 3]),
    Equal(Wire, Wire),
    AtMost(Wire, Wire),
    Sum(i64, Vec<(Wire, i64)>),
    Div(Wire, i64),
}

pub(super) struct Circuit {
    pub wires: FxHashMap<Term, Wire>,
    /// Truth values are 0 and 1.
    pub values: Vec<i64>,
    gates: Vec<Gate>,
    readers: Vec<Vec<Wire>>,
    stale: FixedBitSet,
    /// The changes since the last [`Self::commit`], with the values that they replaced.
    pub changes: Vec<(Wire, i64)>,
}

impl Circuit {
    /// All parts of `roots`, with their values in `model`. `None` if a number is too large.
    pub fn new(terms: &Terms, roots: &[Term], model: &mut Assignment) -> Option<Self> {
        let parts = terms.parts(roots).into_iter().sorted().collect_vec();
        let mut circuit = Self {
            wires: parts.iter().copied().zip(0..).collect(),
            values: Vec::new(),
            gates: Vec::new(),
            readers: vec![Vec::new(); parts.len()],
            stale: FixedBitSet::with_capacity(parts.len()),
            changes: Vec::new(),
        };
        let small = |number| i32::try_from(number).ok().map(i64::from);
        for (own, &term) in parts.iter().enumerate() {
            let wire = |term: &Term| circuit.wires[term];
            let gate = match terms.node(term) {
                Node::Not(inner) => Gate::Not(wire(inner)),
                Node::And(parts) => Gate::And(parts.iter().map(wire).collect()),
                Node::Ite(test, then, otherwise) => Gate::Ite([test, then, otherwise].map(wire)),
                Node::Equal(left, right) => Gate::Equal(wire(left), wire(right)),
                Node::AtMost(left, right) => Gate::AtMost(wire(left), wire(right)),
                Node::Div(inner, divisor) => Gate::Div(wire(inner), small(divisor)?),
                Node::Sum(constant, parts) => {
                    let parts = parts.iter();
                    let parts = parts.map(|(part, factor)| Some((wire(part), small(factor)?)));
                    Gate::Sum(small(constant)?, parts.collect::<Option<_>>()?)
                }
                _ => Gate::Input,
            };
            for child in terms.node(term).children() {
                circuit.readers[circuit.wires[&child]].push(own);
            }
            let value = match gate {
                Gate::Input => i32::try_from(model.value(terms, term)).ok()?.into(),
                _ => circuit.output(&gate),
            };
            circuit.values.push(value);
            circuit.gates.push(gate);
        }
        Some(circuit)
    }

    fn output(&self, gate: &Gate) -> i64 {
        let value = |wire: &Wire| self.values[*wire];
        match gate {
            Gate::Input => unreachable!("an input reads nothing"),
            Gate::Not(inner) => 1 - value(inner),
            Gate::And(parts) => parts.iter().all(|part| value(part) == 1).into(),
            Gate::Ite([test, then, otherwise]) => {
                value(if value(test) == 1 { then } else { otherwise })
            }
            Gate::Equal(left, right) => (value(left) == value(right)).into(),
            Gate::AtMost(left, right) => (value(left) <= value(right)).into(),
            Gate::Sum(constant, parts) => parts.iter().fold(*constant, |sum, (part, factor)| {
                sum.saturating_add(value(part).saturating_mul(*factor))
            }),
            Gate::Div(inner, divisor) => value(inner).div_euclid(*divisor),
        }
    }

    /// What reads the wire is stale until [`Self::propagate`].
    pub fn set(&mut self, wire: Wire, value: i64) {
        if self.values[wire] != value {
            self.changes.push((wire, self.values[wire]));
            self.values[wire] = value;
            for &reader in &self.readers[wire] {
                self.stale.insert(reader);
            }
        }
    }

    pub fn propagate(&mut self) {
        let bits = usize::BITS as usize;
        for block in 0..self.stale.as_slice().len() {
            while self.stale.as_slice()[block] != 0 {
                let wire = block * bits + self.stale.as_slice()[block].trailing_zeros() as usize;
                self.stale.remove(wire);
                self.set(wire, self.output(&self.gates[wire]));
            }
        }
    }

    pub fn commit(&mut self) {
        self.changes.clear();
    }

    /// Call it with nothing stale.
    pub fn undo(&mut self) {
        while let Some((wire, value)) = self.changes.pop() {
            self.values[wire] = value;
        }
    }
}

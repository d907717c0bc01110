//! More models of a ground formula, by a random walk from one that a solver gave. What all of them
//! share is the reason why a step fails; the rest was the solver's whim.

use fastrand::Rng;
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::circuit::{Circuit, Wire};
use crate::budget::tactics::{MOVES_PER_VARIANT, REPAIRS, SMALL_N, SMALL_NUMBERS};
use crate::lang::Int;
use crate::logic::{Assignment, Grounding, Node, Sort, Term, Terms};

/// The ground terms that a walk is about.
pub(super) struct Terrain {
    /// They stay true.
    pub reasons: Vec<Term>,
    /// So do those of these that bear on the reasons.
    pub constraints: Vec<Term>,
    /// Each part of the first state, for all processes.
    pub start: Vec<Vec<Term>>,
    pub params: Vec<Term>,
    /// What else each model gives a value.
    pub observed: Vec<Term>,
}

pub(super) struct Walk {
    circuit: Circuit,
    required: FixedBitSet,
    /// The constants that can change, with their sorts: those of the first state by part, and the others.
    start: Vec<(Sort, Vec<Wire>)>,
    others: Vec<(Sort, Wire)>,
    numbers: Vec<Wire>,
    literals: Vec<i64>,
    /// A chosen process is one true constant among several. By each of them, and by what justifies it.
    alternatives: FxHashMap<Wire, Vec<Wire>>,
    n: Wire,
    weights: Vec<Wire>,
    params: Vec<Wire>,
    reported: Vec<(Term, Wire)>,
    base: Assignment,
    small: i64,
    rng: Rng,
}

/// The constraints that concern only the first state, or share some other constant with the reasons.
fn bearing_on(terms: &Terms, terrain: &Terrain, fixed: &FxHashSet<Term>) -> Vec<Term> {
    let own = |term| {
        terms
            .constants_in(term)
            .into_iter()
            .filter(|it| !fixed.contains(it))
    };
    let roots = [&terrain.reasons[..], &terrain.observed].concat();
    let mut reached: FxHashSet<Term> = terms.parts(&roots).into_iter().collect();
    let constraints = terrain.constraints.iter();
    let mut pending = constraints
        .map(|it| (*it, own(*it).collect_vec()))
        .collect_vec();
    let mut kept = Vec::new();
    loop {
        let known = kept.len();
        pending.retain(|(constraint, own)| {
            let bears = own.is_empty() || own.iter().any(|it| reached.contains(it));
            if bears {
                reached.extend(own);
                kept.push(*constraint);
            }
            !bears
        });
        if kept.len() == known {
            return kept;
        }
    }
}

/// The parts of `not (a and b and …)`.
fn excluded_together(terms: &Terms, term: Term) -> &[Term] {
    match terms.node(term) {
        Node::Not(inner) => match terms.node(*inner) {
            Node::And(parts) => parts,
            _ => &[],
        },
        _ => &[],
    }
}

impl Walk {
    /// `None` if the model has very large numbers.
    pub fn new(grounding: &Grounding, terrain: &Terrain, base: Assignment) -> Option<Self> {
        let terms = &grounding.terms;
        let sizes = [&grounding.weights[..], &[grounding.n], &terrain.params].concat();
        let constants_in = |roots: &[Term]| {
            let parts = terms.parts(roots).into_iter();
            parts
                .filter(|part| matches!(terms.node(*part), Node::Apply(..)))
                .collect_vec()
        };
        let start = terrain.start.concat();
        let fixed: FxHashSet<Term> = constants_in(&[&sizes[..], &start].concat())
            .into_iter()
            .collect();
        let constraints = bearing_on(terms, terrain, &fixed);
        let required = [&terrain.reasons[..], &constraints].concat();
        let roots = [&required[..], &terrain.observed, &start, &sizes].concat();
        let circuit = Circuit::new(terms, &roots, &mut base.clone())?;
        let wires = |terms: &[Term]| terms.iter().map(|term| circuit.wires[term]).collect_vec();
        let (constants, mut alternatives) = (constants_in(&roots), FxHashMap::default());
        for &constraint in &constraints {
            let options =
                excluded_together(terms, constraint)
                    .iter()
                    .map(|part| match terms.node(*part) {
                        Node::Not(option) if matches!(terms.node(*option), Node::Apply(..)) => {
                            Some(circuit.wires[option])
                        }
                        _ => None,
                    });
            let options = options.collect::<Option<Vec<Wire>>>().unwrap_or_default();
            alternatives.extend(options.iter().map(|option| (*option, options.clone())));
        }
        for &constraint in &constraints {
            let mut parts = excluded_together(terms, constraint).iter();
            let options = parts.find_map(|part| alternatives.get(&circuit.wires[part]).cloned());
            alternatives.extend(options.map(|options| (circuit.wires[&constraint], options)));
        }
        let movable = |part: &Vec<Term>| {
            let own = constants_in(part)
                .into_iter()
                .filter(|it| !sizes.contains(it));
            let by_sort = own.into_group_map_by(|it| terms.sort(*it) == Sort::Int);
            let by_sort = by_sort.into_values().sorted();
            by_sort.map(|own| (terms.sort(own[0]), wires(&own)))
        };
        let others = constants.iter().filter(|it| !fixed.contains(it));
        let is_number =
            |it: &&Term| terms.sort(**it) == Sort::Int && !grounding.weights.contains(it);
        let literals = terms
            .parts(&roots)
            .into_iter()
            .filter_map(|part| i64::try_from(terms.literal(part)?).ok());
        let reported = constants.iter().chain(&terrain.observed);
        Some(Self {
            required: wires(&required).into_iter().collect(),
            start: terrain.start.iter().flat_map(movable).collect(),
            others: others
                .map(|it| (terms.sort(*it), circuit.wires[it]))
                .collect(),
            numbers: constants
                .iter()
                .filter(is_number)
                .map(|it| circuit.wires[it])
                .collect(),
            literals: literals.chain([0, 1]).collect(),
            alternatives,
            n: circuit.wires[&grounding.n],
            weights: wires(&constants_in(&grounding.weights)),
            params: wires(&constants_in(&terrain.params)),
            reported: reported.map(|it| (*it, circuit.wires[it])).collect(),
            base,
            small: 0,
            rng: Rng::with_seed(0),
            circuit,
        })
    }

    pub fn next_model(&mut self) -> Assignment {
        self.small = SMALL_NUMBERS[self.rng.usize(..SMALL_NUMBERS.len())];
        for _ in 0..MOVES_PER_VARIANT {
            match self.rng.u8(..16) {
                0 | 1 => self.resize(),
                2..9 if !self.others.is_empty() => {
                    let (sort, wire) = self.others[self.rng.usize(..self.others.len())];
                    self.change(sort, wire, &[]);
                }
                _ if !self.start.is_empty() => {
                    let (sort, part) = self.start[self.rng.usize(..self.start.len())].clone();
                    let wire = part[self.rng.usize(..part.len())];
                    self.change(sort, wire, &part);
                }
                _ => {}
            }
            match self.repair() {
                true => self.circuit.commit(),
                false => self.circuit.undo(),
            }
        }
        let mut model = self.base.clone();
        let reported = self.reported.iter();
        model.extend(reported.map(|(term, wire)| (*term, Int::from(self.circuit.values[*wire]))));
        model
    }

    /// `peers` are the same part of the state at the other processes.
    fn change(&mut self, sort: Sort, wire: Wire, peers: &[Wire]) {
        if self.alternatives.contains_key(&wire) {
            return self.choose_again(wire);
        }
        let (rng, values) = (&mut self.rng, &self.circuit.values);
        let (old, other) = (
            values[wire],
            rng.choice(&self.numbers).map_or(0, |it| values[*it]),
        );
        let new = match rng.u8(..8) {
            _ if sort == Sort::Bool => 1 - old,
            0 | 1 => rng.choice(peers).map_or(other, |peer| values[*peer]),
            2 => other,
            3 => other + rng.i64(-1..=1),
            4 => self.literals[rng.usize(..self.literals.len())] + rng.i64(-1..=1),
            _ => rng.i64(0..=self.small),
        };
        // Constants that must be equal can only move together.
        let company = match (rng.u8(..4), sort) {
            (0, _) => peers.to_vec(),
            (1, Sort::Int) => {
                let share = rng.f32().sqrt();
                self.numbers
                    .iter()
                    .copied()
                    .filter(|it| *it != self.n && !self.params.contains(it) && rng.f32() < share)
                    .collect()
            }
            _ => Vec::new(),
        };
        let moved = company
            .into_iter()
            .filter(|it| values[*it] == old)
            .collect_vec();
        moved
            .into_iter()
            .chain([wire])
            .for_each(|it| self.circuit.set(it, new));
    }

    fn choose_again(&mut self, wire: Wire) {
        let options = &self.alternatives[&wire];
        let others = options.iter().filter(|it| self.circuit.values[**it] == 0);
        if let Some(taken) = self.rng.choice(others.collect_vec()) {
            options
                .iter()
                .for_each(|option| self.circuit.set(*option, (option == taken).into()));
        }
    }

    /// Changes how many processes each kind stands for, and the parameters. Large n only shrink.
    fn resize(&mut self) {
        let limit = self.circuit.values[self.n].max(SMALL_N);
        let total = |this: &Self| {
            this.weights
                .iter()
                .map(|it| this.circuit.values[*it])
                .sum::<i64>()
        };
        for &wire in self.weights.iter().chain(&self.params) {
            let step = [-1, -1, 0, 0, 0, 1][self.rng.usize(..6)];
            let least = if self.weights.contains(&wire) {
                1
            } else {
                i64::MIN
            };
            self.circuit
                .set(wire, (self.circuit.values[wire] + step).max(least));
        }
        if self.numbers.contains(&self.n) {
            self.circuit.set(self.n, total(self).min(limit));
        }
    }

    /// Whether all that is required holds, perhaps after some processes were chosen again.
    fn repair(&mut self) -> bool {
        for _ in 0..REPAIRS {
            self.circuit.propagate();
            let changed = self.circuit.changes.iter().map(|(wire, _)| *wire);
            let mut broken =
                changed.filter(|it| self.required.contains(*it) && self.circuit.values[*it] == 0);
            match broken.next() {
                None => return true,
                Some(wire) if self.alternatives.contains_key(&wire) => self.choose_again(wire),
                Some(_) => return false,
            }
        }
        self.circuit.propagate();
        false
    }
}

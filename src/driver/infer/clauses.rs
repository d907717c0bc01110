//! The strongest conjunction of short clauses that all samples satisfy.

use std::sync::OnceLock;

use fastrand::Rng;
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use itertools::Itertools;
use smallvec::{SmallVec, smallvec};

use super::atom::{Atom, Names, Operand, Sample, Who};
use super::vocabulary::periods;
use crate::lang::{Base, Int, Slot, Type};
use crate::logic::Census;
use crate::semantics::{ProcessState, State, Value};

const MAX_CLAUSES: usize = 150;
/// With more literals than this, a clause of three must relate two processes.
const FEW_LITERALS: usize = 40;

/// Literal `2i` is atom `i`, and `2i + 1` its negation.
type Clause = SmallVec<[usize; 3]>;

pub(super) struct Clauses<'a> {
    names: Names<'a>,
    atoms: Vec<Atom>,
    width: usize,
    /// The truth values of the atoms, for each way to bind processes in each sample.
    points: IndexSet<FixedBitSet>,
    /// For each literal, the random points at which it is false. They show which clauses say
    /// nothing new, at no cost in solver calls.
    noise: OnceLock<Vec<FixedBitSet>>,
}

impl<'a> Clauses<'a> {
    /// If any atom is about the locked value, every clause denies one that is.
    pub fn new(names: Names<'a>, atoms: Vec<Atom>, width: usize) -> Self {
        Self {
            names,
            atoms,
            width,
            points: IndexSet::new(),
            noise: OnceLock::new(),
        }
    }

    pub fn admit(&mut self, sample: &Sample) {
        let (processes, of_two) = (sample.census.weights.len(), self.is_of_two());
        for bound in (0..processes)
            .cartesian_product(0..processes)
            .filter(|(p, q)| of_two || p == q)
        {
            self.points.insert(self.point(sample, bound.into()));
        }
    }

    /// Each as a formula of the language.
    pub fn current(&self) -> Vec<String> {
        let noise = self
            .noise
            .get_or_init(|| self.falsifiers(self.random_points().iter()));
        let mut kept: Vec<(u64, FixedBitSet)> = Vec::new();
        let is_news = |clause: &Clause| {
            let mut excluded = noise[clause[0]].clone();
            clause[1..]
                .iter()
                .for_each(|literal| excluded.intersect_with(&noise[*literal]));
            let slots = clause
                .iter()
                .flat_map(|literal| self.atoms[literal / 2].slots())
                .fold(0, |mask, slot| mask | bit(slot));
            let mut first_excluded = excluded.clone();
            kept.iter()
                .filter(|(within, _)| within & !slots == 0)
                .for_each(|(_, earlier)| first_excluded.difference_with(earlier));
            if first_excluded.is_clear() {
                return false;
            }
            // The clause also holds with its processes exchanged.
            excluded.extend(
                first_excluded
                    .ones()
                    .map(|point| point ^ 1)
                    .filter(|_| self.is_of_two()),
            );
            kept.push((slots, excluded));
            true
        };
        self.minimal()
            .into_iter()
            .filter(is_news)
            .take(MAX_CLAUSES)
            .map(|clause| self.text(&clause))
            .collect()
    }

    /// The clauses that hold at all points and have no part that does, shortest first.
    fn minimal(&self) -> Vec<Clause> {
        let falsifiers = self.falsifiers(self.points.iter());
        let is_locked = |atom: &Atom| atom.operands().contains(&&Operand::Locked);
        let must_deny = self.atoms.iter().any(is_locked);
        let denies = |literal: &usize| literal % 2 == 1 && is_locked(&self.atoms[literal / 2]);
        let usable = (0..falsifiers.len())
            .filter(|literal| denies(literal) || !is_locked(&self.atoms[literal / 2]));
        // Where a denial is required, it may need a partner although either is constant so far.
        let (units, mut open): (Vec<usize>, Vec<usize>) = usable.partition(|literal| {
            falsifiers[*literal].is_clear() && (!must_deny || denies(literal))
        });
        open.retain(|literal| denies(literal) || !falsifiers[*literal].is_full());
        let holds =
            |first: usize, second: usize| falsifiers[first].is_disjoint(&falsifiers[second]);
        let pairs = || open.iter().copied().array_combinations::<2>();
        let mut found: Vec<Clause> = units.into_iter().map(|unit| smallvec![unit]).collect();
        if self.width >= 2 {
            found.extend(
                pairs()
                    .filter(|&[first, second]| holds(first, second))
                    .map(|pair| Clause::from_slice(&pair)),
            );
        }
        let leads = |literal: usize| {
            open.len() <= FEW_LITERALS
                || [Who::P, Who::Q]
                    .iter()
                    .all(|who| self.atoms[literal / 2].mentions(*who))
        };
        let leaders = open
            .iter()
            .copied()
            .filter(|literal| leads(*literal))
            .collect_vec();
        for [first, second] in
            pairs().filter(|&[first, second]| self.width >= 3 && !holds(first, second))
        {
            let both = &falsifiers[first] & &falsifiers[second];
            let thirds = leaders
                .iter()
                .copied()
                .filter(|third| both.is_disjoint(&falsifiers[*third]));
            let thirds = thirds.filter(|third| !holds(first, *third) && !holds(second, *third));
            found.extend(thirds.map(|third| {
                [first, second, third]
                    .into_iter()
                    .sorted()
                    .collect::<Clause>()
            }));
        }
        found
            .into_iter()
            .filter(|clause| !must_deny || clause.iter().any(denies))
            .unique()
            .collect()
    }

    fn text(&self, clause: &Clause) -> String {
        let atoms = || clause.iter().map(|literal| &self.atoms[literal / 2]);
        let literals = clause
            .iter()
            .zip(atoms())
            .map(|(literal, atom)| self.names.literal(atom, literal % 2 == 0))
            .join(" or ");
        let bound = [(Who::P, &self.names.p), (Who::Q, &self.names.q)].into_iter();
        match bound
            .filter(|(who, _)| atoms().any(|atom| atom.mentions(*who)))
            .map(|(_, name)| name)
            .join(", ")
            .as_str()
        {
            "" => literals,
            bound => format!("forall {bound} in procs: {literals}"),
        }
    }

    fn is_of_two(&self) -> bool {
        self.atoms.iter().any(|atom| atom.mentions(Who::Q))
    }

    fn point(&self, sample: &Sample, bound: [usize; 2]) -> FixedBitSet {
        let mut truths = FixedBitSet::with_capacity(self.atoms.len());
        truths.extend(
            self.atoms
                .iter()
                .positions(|atom| atom.holds(sample, bound)),
        );
        truths
    }

    fn falsifiers<'p>(
        &self,
        points: impl ExactSizeIterator<Item = &'p FixedBitSet>,
    ) -> Vec<FixedBitSet> {
        let mut falsifiers = vec![FixedBitSet::with_capacity(points.len()); 2 * self.atoms.len()];
        for (position, point) in points.enumerate() {
            (0..self.atoms.len())
                .for_each(|atom| falsifiers[2 * atom + usize::from(point[atom])].insert(position));
        }
        falsifiers
    }

    /// Points `2i` and `2i + 1` are each other with the processes exchanged.
    fn random_points(&self) -> Vec<FixedBitSet> {
        let mut rng = Rng::with_seed(0);
        let periods = periods(self.names.algorithm);
        let mut points = Vec::new();
        for round in 0..64 << (2 * self.width.min(3) - 2) {
            let sample = self.random_sample(&periods, &mut rng);
            let bindings = if round % 8 == 0 && self.is_of_two() {
                [[0, 0]; 2]
            } else {
                [[0, 1], [1, 0]]
            };
            points.extend(bindings.map(|bound| self.point(&sample, bound)));
        }
        points
    }

    fn random_sample(&self, periods: &[u8], rng: &mut Rng) -> Sample {
        let algorithm = self.names.algorithm;
        let params = algorithm
            .params
            .iter()
            .map(|_| rng.u8(..4).into())
            .collect();
        let census = Census {
            params,
            state: State {
                phase: Int::ONE,
                processes: Vec::new(),
            },
            weights: vec![2, 2],
        };
        let mut sample = Sample::new(algorithm, census, Some(Int::ZERO));
        sample.census.state.phase = self
            .random_integer(&Operand::Phase(1, 0), &sample, rng)
            .max(rng.u8(1..4).into());
        for &period in periods {
            sample.census.state.phase += rng.u8(..period);
        }
        for _ in 0..2 {
            let vars = algorithm
                .vars
                .iter()
                .enumerate()
                .map(|(var, declared)| self.random_value(var, declared.ty, &sample, rng))
                .collect();
            let decision = rng.bool().then(|| rng.u8(..3).into());
            sample.census.state.processes.push(ProcessState {
                vars,
                input: rng.u8(..3).into(),
                decision,
                blocked: rng.bool(),
            });
        }
        sample
    }

    fn random_value(&self, var: usize, ty: Type, sample: &Sample, rng: &mut Rng) -> Value {
        match ty.base {
            _ if ty.optional && rng.u8(..3) == 0 => Value::None,
            Base::Bool => Value::Bool(rng.bool()),
            Base::Proc => Value::Proc(rng.usize(..3)),
            Base::Enum(index) => {
                Value::Constant(rng.usize(..self.names.algorithm.enums[index].constants.len()))
            }
            Base::Int | Base::Value => {
                Value::Int(self.random_integer(&Operand::Slot(Who::P, Slot::Var(var)), sample, rng))
            }
        }
    }

    /// Small, or near something that `operand` is compared with.
    fn random_integer(&self, operand: &Operand, sample: &Sample, rng: &mut Rng) -> Int {
        let compared = self
            .atoms
            .iter()
            .map(Atom::operands)
            .filter(|[left, right]| *left == operand && !matches!(right, Operand::Slot(..)));
        let landmarks = compared.map(|[_, right]| right).collect_vec();
        match landmarks
            .get(rng.usize(..=landmarks.len() * 3 / 2))
            .map(|landmark| landmark.value(sample, [0, 0]).into_owned())
        {
            Some(Value::Int(landmark)) => landmark + Int::from([-1, 0, 0, 1][rng.usize(..4)]),
            _ => rng.u8(..3).into(),
        }
    }
}

fn bit(slot: Slot) -> u64 {
    1 << match slot {
        Slot::Var(var) => 4 + var % 60,
        Slot::Input => 0,
        Slot::Decision => 1,
        Slot::Blocked => 2,
        Slot::Coord => 3,
    }
}

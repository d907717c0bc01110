//! What the clauses of the grammar are made of.

use std::cmp::{max, min};

use itertools::Itertools;
use smallvec::{SmallVec, smallvec};

use super::attributes::{Attribute, Sort, attributes};
use super::flow::Flow;
use super::hitting::Row;
use super::operands::Harvest;
use super::tags::{Tag, tags};
use super::threshold::{Threshold, thresholds};
use crate::lang::{Algorithm, Expr, ExprKind};

/// The two processes or certificates of a clause, and the process that its count ranges over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Who {
    P,
    Q,
    R,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Operand {
    /// A position among the vocabulary's expressions, for this process.
    Of(Who, usize),
    /// The same, where it speaks of no process.
    Global(usize),
    /// The v of a lock or of an absence.
    Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Atom {
    True(Operand),
    Either(Operand, Operand),
    Equal(Operand, Operand),
    /// Equal, unless one is `none`.
    Compatible(Operand, Operand),
    /// `none` is least.
    AtMost(Operand, Operand),
    /// The same for pairs, in lexicographic order.
    Precedes([Operand; 2], [Operand; 2]),
    /// Two such pairs are equal.
    Matches([Operand; 2], [Operand; 2]),
    /// The processes with this counted literal reach this threshold.
    Reaches(Literal, usize),
}

/// A position among some atoms, and a truth value.
pub(super) type Literal = (usize, bool);

/// One bit for each process.
pub(super) type Processes = u32;

/// What a count asks of a process, over the counted atoms.
#[derive(Clone, Copy, Debug)]
pub(super) enum Condition {
    One(Literal),
    Both(Literal, Literal),
    Either(Literal, Literal),
    /// The first holds, or else both of the others do: a lexicographic order.
    Unless(Literal, Literal, Literal),
}

pub(super) struct Vocabulary<'a> {
    pub algorithm: &'a Algorithm,
    /// With what each speaks of, if anything.
    pub expressions: Vec<(Expr, Option<Sort>)>,
    /// The position of the atom that says that `P` and `Q` are the same process.
    pub same: Option<usize>,
    /// By counted atom: for an order between `R` and another, the equation of its sides.
    pub equations: Vec<Option<usize>>,
    /// With their costs, cheapest first: those about `P` and `Q`, and those about `R`.
    pub atoms: Vec<(Atom, u32)>,
    pub counted: Vec<(Atom, u32)>,
    pub thresholds: Vec<(Threshold, u32)>,
    /// By counted atom: whether all that it reads of `R` is what a process votes by.
    pub is_vote: Vec<bool>,
}

/// What the vocabulary is made from.
pub(super) struct Sources<'a> {
    pub algorithm: &'a Algorithm,
    pub flow: Flow,
    pub harvest: Harvest,
    pub thresholds: Vec<(Threshold, u32)>,
    pub attributes: Vec<Attribute>,
    pub tags: Vec<Tag>,
}

impl Atom {
    pub fn operands(self) -> impl Iterator<Item = Operand> {
        let all: SmallVec<[Operand; 4]> = match self {
            Self::True(only) => smallvec![only],
            Self::Either(left, right)
            | Self::Equal(left, right)
            | Self::Compatible(left, right)
            | Self::AtMost(left, right) => smallvec![left, right],
            Self::Precedes([a, b], [c, d]) | Self::Matches([a, b], [c, d]) => smallvec![a, b, c, d],
            Self::Reaches(..) => smallvec![],
        };
        all.into_iter()
    }

    /// With each operand changed, and the sides of an equation in their one order.
    pub fn map(self, change: impl Fn(Operand) -> Operand) -> Self {
        let sorted = |left, right| {
            (
                min(change(left), change(right)),
                max(change(left), change(right)),
            )
        };
        match self {
            Self::True(only) => Self::True(change(only)),
            Self::Either(left, right) => Self::Either(change(left), change(right)),
            Self::Equal(left, right) => {
                let (left, right) = sorted(left, right);
                Self::Equal(left, right)
            }
            Self::Compatible(left, right) => {
                let (left, right) = sorted(left, right);
                Self::Compatible(left, right)
            }
            Self::AtMost(left, right) => Self::AtMost(change(left), change(right)),
            Self::Precedes(left, right) => Self::Precedes(left.map(&change), right.map(&change)),
            Self::Matches(left, right) => {
                let (left, right) = (left.map(&change), right.map(&change));
                Self::Matches(min(left, right), max(left, right))
            }
            Self::Reaches(..) => self,
        }
    }

    pub fn mentions(self, who: Who) -> bool {
        self.operands()
            .any(|operand| matches!(operand, Operand::Of(own, _) if own == who))
    }
}

impl Condition {
    pub fn members(self, of: impl Fn(Literal) -> Processes) -> Processes {
        match self {
            Self::One(only) => of(only),
            Self::Both(first, second) => of(first) & of(second),
            Self::Either(first, second) => of(first) | of(second),
            Self::Unless(first, second, third) => of(first) | of(second) & of(third),
        }
    }

    pub fn literals(self) -> impl Iterator<Item = Literal> {
        let all = match self {
            Self::One(only) => [only; 3],
            Self::Both(first, second) | Self::Either(first, second) => [first, second, second],
            Self::Unless(first, second, third) => [first, second, third],
        };
        all.into_iter().dedup()
    }
}

impl<'a> Sources<'a> {
    pub fn of(algorithm: &'a Algorithm) -> Self {
        let (flow, harvest) = (Flow::of(algorithm), Harvest::of(algorithm));
        let mut deadlines = harvest.deadlines.iter().flat_map(Expr::descendants);
        let counts_phases = algorithm.faults.crash.is_some()
            || deadlines.any(|it| {
                matches!(
                    it.kind,
                    ExprKind::N | ExprKind::Param(_) | ExprKind::Fold(_)
                )
            });
        Self {
            algorithm,
            harvest,
            thresholds: thresholds(algorithm, counts_phases),
            attributes: attributes(algorithm, &flow),
            tags: tags(algorithm, &flow),
            flow,
        }
    }
}

impl<'a> Vocabulary<'a> {
    /// Whether the atom can be said where `P` and `Q` have these sorts.
    pub fn fits(&self, atom: Atom, [p, q]: [Sort; 2]) -> bool {
        atom.operands().all(|operand| match operand {
            Operand::Of(who, expr) => self.expressions[expr].1 == Some([p, q, None][who as usize]),
            _ => true,
        })
    }

    /// Whether the row may be that of one process, or certificate, with itself.
    pub fn is_single(&self, row: &Row) -> bool {
        row.sorts[0].is_some() || self.same.is_none_or(|same| row.atoms.contains(same))
    }

    /// For a strict order, that its sides are equal.
    pub fn equation_of(&self, (atom, truth): Literal) -> Option<Literal> {
        Some((self.equations[atom].filter(|_| !truth)?, true))
    }
}

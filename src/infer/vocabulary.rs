//! What the clauses of the grammar are made of.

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
    /// The processes with this counted literal reach this threshold.
    Reaches(Literal, usize),
}

/// A position among some atoms, and a truth value.
pub(super) type Literal = (usize, bool);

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
            Self::Precedes([a, b], [c, d]) => smallvec![a, b, c, d],
            Self::Reaches(..) => smallvec![],
        };
        all.into_iter()
    }

    pub fn mentions(self, who: Who) -> bool {
        self.operands()
            .any(|operand| matches!(operand, Operand::Of(own, _) if own == who))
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

//! A clause of the grammar, and its formula.

use itertools::Itertools;

use super::attributes::{Sort, unguarded};
use super::operands::applied;
use super::vocabulary::{Atom, Condition, Literal, Operand, Vocabulary, Who};
use crate::kernel::{Hint, Role};
use crate::lang::{Algorithm, Base, Domain, Expr, ExprKind, FoldOp, Relation, Slot};

/// For all p and q, one of the literals holds, or enough processes meet the condition.
#[derive(Clone, Debug)]
pub(super) struct Clause {
    pub sorts: [Sort; 2],
    pub literals: Vec<Literal>,
    pub count: Option<(Condition, usize)>,
    pub cost: u32,
    pub score: u32,
}

struct Writer<'a> {
    vocabulary: &'a Vocabulary<'a>,
    /// The local that holds `P`, and `Q`.
    locals: [usize; 2],
    /// The locals that are bound around a literal.
    depth: usize,
}

impl Clause {
    /// Those of its literals, and of its count.
    pub fn atoms(&self, vocabulary: &Vocabulary) -> impl Iterator<Item = Atom> {
        let counted = self.count.iter().flat_map(|it| it.0.literals());
        let plain = self.literals.iter().map(|it| vocabulary.atoms[it.0].0);
        plain.chain(counted.map(|it| vocabulary.counted[it.0].0))
    }

    pub fn speaks_of_value(&self, vocabulary: &Vocabulary) -> bool {
        let mut atoms = self.atoms(vocabulary);
        atoms.any(|atom| {
            matches!(atom, Atom::Reaches(..)) || atom.operands().contains(&Operand::Value)
        })
    }

    pub fn hint(&self, vocabulary: &Vocabulary, role: Role) -> Hint {
        let atoms = self.atoms(vocabulary).collect_vec();
        let counted = &atoms[self.literals.len()..];
        let mut used =
            [Who::P, Who::Q].map(|who| usize::from(atoms.iter().any(|atom| atom.mentions(who))));
        // What holds wherever there is a certificate need not hold where there is none.
        for own in [0, 1].into_iter().filter(|own| self.sorts[*own].is_some()) {
            used[own] |= usize::from(self.sorts[0] != self.sorts[1] || used == [0, 0]);
        }
        let first = usize::from(role.speaks_of_value());
        // The prover seeks the greatest process for the innermost quantifier, so that is the one
        // which the count depends on.
        let is_counted_for = |who| counted.iter().any(|atom| atom.mentions(who));
        let is_turned =
            self.sorts[0] == self.sorts[1] && is_counted_for(Who::P) && !is_counted_for(Who::Q);
        let writer = Writer {
            vocabulary,
            locals: match is_turned {
                true => [first + used[1], first],
                false => [first, first + used[0]],
            },
            depth: first + used[0] + used[1],
        };
        // The conclusion is the count, or else a literal that asserts something.
        let mut literals = self
            .literals
            .iter()
            .sorted_by_key(|(atom, truth)| (*truth, *atom))
            .collect_vec();
        let plain = |&(atom, truth): &Literal| {
            writer.literal(vocabulary.atoms[atom].0, truth, writer.depth)
        };
        let conclusion = match self.count {
            Some((condition, threshold)) => writer.count(condition, threshold),
            None => Expr::any_of(literals.pop().map(plain)),
        };
        let premises = literals.iter().map(|(atom, truth)| plain(&(*atom, !truth)));
        let body = match literals.is_empty() {
            true => conclusion,
            false => Expr::all_of(premises).implies(conclusion),
        };
        let bound = [0, 1].into_iter().filter(|own| used[*own] == 1);
        let bound = bound.sorted_by_key(|own| writer.locals[*own]).rev();
        let quantified = bound.fold(body, |body, own| {
            let local = writer.locals[own];
            let is_second = local > first && self.sorts[0].is_some() == self.sorts[1].is_some();
            match (self.sorts[own], is_honest(vocabulary.algorithm, local)) {
                (Some(kind), _) => body.over(
                    FoldOp::Forall,
                    if is_second { "d" } else { "c" },
                    Domain::Certificates(kind),
                ),
                (None, guard) => guard
                    .into_iter()
                    .fold(body, |body, guard| guard.implies(body))
                    .over_procs(FoldOp::Forall, if is_second { "q" } else { "p" }),
            }
        });
        Hint::new(role, quantified)
    }
}

/// That the process in this local is not Byzantine, if any can be.
pub(super) fn is_honest(algorithm: &Algorithm, local: usize) -> Option<Expr> {
    algorithm.faults.byzantine.as_ref()?;
    let slot = if algorithm.faults.crash.is_some() {
        Slot::Byzantine
    } else {
        Slot::Faulty
    };
    Some(algorithm.slot_of(local, slot).complement())
}

impl Writer<'_> {
    fn count(&self, condition: Condition, threshold: usize) -> Expr {
        let of = |(atom, truth): Literal| {
            self.literal(self.vocabulary.counted[atom].0, truth, self.depth + 1)
        };
        let member = match condition {
            Condition::One(only) => of(only),
            Condition::Both(first, second) => Expr::all_of([of(first), of(second)]),
            Condition::Either(first, second) => Expr::any_of([of(first), of(second)]),
            Condition::Unless(first, second, third) => {
                Expr::any_of([of(first), Expr::all_of([of(second), of(third)])])
            }
        };
        // The prover compares counts by their conditions, so a case that is the same for every
        // counted process stands outside the count.
        let is_of_member = |case: &Expr| {
            let mut parts = case.descendants().into_iter();
            parts.any(|it| it.kind == ExprKind::Local(self.depth))
        };
        let (inside, outside) = match member.kind {
            ExprKind::Or(cases) => cases.into_iter().partition(is_of_member),
            _ => (vec![member], Vec::new()),
        };
        let honest = is_honest(self.vocabulary.algorithm, self.depth);
        let threshold = &self.vocabulary.thresholds[threshold].0;
        let reached = threshold.reached_by(Expr::any_of(inside), honest);
        Expr::any_of(outside.into_iter().chain([reached]))
    }

    fn operand(&self, operand: Operand, depth: usize) -> Expr {
        let expressions = &self.vocabulary.expressions;
        match operand {
            Operand::Of(Who::R, expr) | Operand::Global(expr) => {
                applied(&expressions[expr].0, self.depth, depth)
            }
            Operand::Of(who, expr) => {
                applied(&expressions[expr].0, self.locals[who as usize], depth)
            }
            Operand::Value => Expr::plain(ExprKind::Local(0), Base::Value),
        }
    }

    /// Always defined: an optional operand is tested before it is used.
    fn literal(&self, atom: Atom, truth: bool, depth: usize) -> Expr {
        let signed =
            |formula: Expr, truth: bool| if truth { formula } else { formula.complement() };
        let operands = atom
            .operands()
            .map(|operand| unguarded(self.operand(operand, depth)));
        let (guards, mut sides): (Vec<_>, Vec<_>) = operands.unzip();
        // The counted process reads best on the left.
        let is_turned = matches!(atom.operands().nth(1), Some(Operand::Of(Who::R, _)));
        let is_none = |(guard, side): (&Option<Expr>, &Expr)| {
            let ways = guard
                .iter()
                .cloned()
                .chain(side.ty.optional.then(|| side.is_none()))
                .collect_vec();
            (!ways.is_empty()).then(|| Expr::any_of(ways))
        };
        let nones = guards.iter().zip(&sides).map(is_none).collect_vec();
        let literally_none = sides.iter().position(|side| side.kind == ExprKind::None);
        if is_turned {
            sides.reverse();
        }
        let compared =
            |relation| signed(sides[0].clone().compared(relation, sides[1].clone()), truth);
        let unless = |cases: Vec<Expr>, formula: Expr| match truth {
            true => Expr::any_of(cases.into_iter().chain([formula])),
            false => Expr::all_of(cases.into_iter().map(Expr::complement).chain([formula])),
        };
        match atom {
            Atom::True(_) => signed(sides[0].clone(), truth),
            Atom::Either(..) => signed(Expr::any_of(sides.clone()), truth),
            Atom::Equal(..) if guards.iter().all(Option::is_none) => compared(Relation::Equal),
            Atom::Equal(..) => {
                let present = guards.into_iter().flatten().map(Expr::complement);
                let same = Expr::all_of(present.chain([sides[0].clone().equals(sides[1].clone())]));
                signed(
                    match (
                        literally_none,
                        nones.iter().cloned().collect::<Option<Vec<_>>>(),
                    ) {
                        (Some(at), Some(mut both)) => both.remove(1 - at),
                        (_, both) => Expr::any_of(both.map(Expr::all_of).into_iter().chain([same])),
                    },
                    truth,
                )
            }
            Atom::Compatible(..) => unless(
                nones.into_iter().flatten().collect(),
                compared(Relation::Equal),
            ),
            Atom::AtMost(..) => {
                let order = compared(if is_turned {
                    Relation::GreaterOrEqual
                } else {
                    Relation::LessOrEqual
                });
                let order = match (nones[1].clone(), truth) {
                    (None, _) => order,
                    (Some(is_none), true) => Expr::all_of([is_none.complement(), order]),
                    (Some(is_none), false) => Expr::any_of([is_none, order]),
                };
                unless(nones[0].iter().cloned().collect(), order)
            }
            Atom::Precedes(left, right) => {
                // Its denial is the strict order, the other way round.
                let (low, high) = if truth { (left, right) } else { (right, left) };
                let part = |atom, truth| self.literal(atom, truth, depth);
                let tie = [
                    part(Atom::Equal(left[0], right[0]), true),
                    part(Atom::AtMost(left[1], right[1]), truth),
                ];
                Expr::any_of([
                    part(Atom::AtMost(high[0], low[0]), false),
                    Expr::all_of(tie),
                ])
            }
            Atom::Matches(left, right) => {
                let parts =
                    [0, 1].map(|at| self.literal(Atom::Equal(left[at], right[at]), truth, depth));
                match truth {
                    true => Expr::all_of(parts),
                    false => Expr::any_of(parts),
                }
            }
            Atom::Reaches(literal, threshold) => {
                signed(self.count(Condition::One(literal), threshold), truth)
            }
        }
    }
}

//! The expressions of the file that say something of one process, or of the whole state. In an operand
//! the process is local 0.

use itertools::Itertools;

use super::flow::{Placed, expressions, is_constant};
use crate::budget::infer::MAX_CONSTANTS;
use crate::lang::{Algorithm, Base, Expr, ExprKind, Field, Int, Slot, StmtKind};

/// The running process, or the one that a local holds.
pub(super) type Owner = Option<usize>;

#[derive(Default)]
pub(super) struct Harvest {
    /// Comparisons and quantifiers that are more than one variable against another.
    pub conditions: Vec<Expr>,
    /// Aggregates over the state.
    pub aggregates: Vec<Expr>,
    /// What the file compares `phase` with.
    pub deadlines: Vec<Expr>,
    /// What it takes `phase` modulo.
    pub periods: Vec<Int>,
    /// A variable, and what it compares its distance from another with.
    pub distances: Vec<(Slot, Expr)>,
    /// Whether a property speaks of one, which may then narrow from phase to phase.
    pub claims_distance: bool,
    /// What a process must meet to send, or to run the statements of a round.
    pub guards: Vec<Expr>,
    /// Whether a property speaks of the inputs, or a round sends them as they are.
    pub speaks_of_inputs: bool,
}

impl Harvest {
    pub fn of(algorithm: &Algorithm) -> Self {
        let mut found = Self::default();
        for placed in expressions(algorithm) {
            let operand = || lifted(&placed, &mut None);
            match &placed.expr.kind {
                ExprKind::Of(_, Slot::Input) => found.speaks_of_inputs = true,
                ExprKind::Compare(_, left, right) => {
                    found.linear(&placed);
                    if !is_plain(left) || !is_plain(right) {
                        found.conditions.extend(operand().map(guarded));
                    }
                }
                ExprKind::Fold(_) if placed.expr.ty.base == Base::Bool => {
                    // A property is a hint of its own.
                    let mut properties = algorithm.properties.iter();
                    if properties.all(|property| property.formula != *placed.expr) {
                        found.conditions.extend(operand().map(guarded));
                    }
                }
                ExprKind::Fold(fold) if fold.filter.is_none() && fold.body.is_some() => {
                    found.aggregates.extend(operand());
                }
                ExprKind::Mod(of, period) if of.descendants().contains(&&phase_plus(0)) => {
                    found.periods.push(period.clone());
                }
                _ => {}
            }
        }
        for round in &algorithm.rounds {
            let whole = match &round.body[..] {
                [only] if matches!(only.kind, StmtKind::If { .. }) => only.expr(),
                _ => None,
            };
            let is_input = |field: &Field| field.value.kind == ExprKind::Own(Slot::Input);
            found.speaks_of_inputs |= round.fields().iter().any(is_input);
            let guards = round.send.iter().flat_map(|send| &send.when).chain(whole);
            found
                .guards
                .extend(guards.filter_map(|guard| guard.for_process(0)));
        }
        found
    }

    /// Reads `phase ⋈ constant` and `a - b ⋈ constant`, however the terms are arranged.
    fn linear(&mut self, comparison: &Placed) {
        let mut pending = comparison
            .children()
            .into_iter()
            .zip([Int::ONE, Int::NEG_ONE])
            .collect_vec();
        let (mut variables, mut constants) = (Vec::new(), Vec::new());
        while let Some((part, factor)) = pending.pop() {
            let of = |factor: Int| move |child| (child, factor.clone());
            match (&part.expr.kind, part.definition()) {
                _ if part.expr.ty.base != Base::Int => return,
                _ if is_constant(part.expr) => constants.push((part.expr.clone(), factor)),
                (_, Some(definition)) if matches!(part.expr.kind, ExprKind::Field { .. }) => {
                    pending.push((definition, factor))
                }
                (ExprKind::Scale(by, _), _) => {
                    pending.extend(part.children().into_iter().map(of(by * factor)))
                }
                (ExprKind::Sum(_) | ExprKind::Wrap(_) | ExprKind::Unwrap(_), _) => {
                    pending.extend(part.children().into_iter().map(of(factor)))
                }
                _ => variables.push((part.expr, factor)),
            }
        }
        let rest = |sign: &Int| {
            sum(constants
                .iter()
                .map(|(part, factor)| (part.clone(), -factor * sign)))
        };
        match &variables[..] {
            [(only, sign)] if **only == phase_plus(0) && (sign * sign).is_one() => {
                self.deadlines.push(rest(sign))
            }
            [(one, sign), (_, opposite)]
                if (sign * opposite) == Int::NEG_ONE && !constants.is_empty() =>
            {
                if let ExprKind::Own(slot) | ExprKind::Of(_, slot) = one.kind {
                    self.claims_distance |= comparison.round.is_none();
                    self.distances
                        .extend([sign, opposite].map(|sign| (slot, rest(sign))));
                }
            }
            _ => {}
        }
    }
}

/// The phases after which the file may begin to behave differently.
pub(crate) fn turning_points(algorithm: &Algorithm) -> Vec<usize> {
    let deadlines = Harvest::of(algorithm).deadlines.into_iter();
    let numbers = deadlines.filter_map(|deadline| match deadline.kind {
        ExprKind::Literal(number) => usize::try_from(number).ok(),
        _ => None,
    });
    let points = numbers
        .unique()
        .take(MAX_CONSTANTS)
        .flat_map(|point| [point.saturating_sub(1), point]);
    points.filter(|point| *point > 0).unique().collect()
}

fn is_plain(side: &Expr) -> bool {
    match &side.kind {
        ExprKind::Wrap(inner) | ExprKind::Unwrap(inner) => is_plain(inner),
        ExprKind::Of(..) => true,
        _ => side.children().is_empty(),
    }
}

/// The expression as an operand, unless it speaks of the network or of two processes.
fn lifted(placed: &Placed, owner: &mut Option<Owner>) -> Option<Expr> {
    let (outer, mut expr) = (placed.scope.len(), placed.expr.clone());
    let me = || Expr::plain(ExprKind::Local(0), Base::Proc);
    let mut pending = vec![&mut expr];
    while let Some(part) = pending.pop() {
        let mut owned_by = |who| (*owner.get_or_insert(who) == who).then_some(());
        let defined = |scope: usize| {
            let mut at = placed.clone();
            at.expr = placed
                .expr
                .descendants()
                .into_iter()
                .find(|it| **it == *part)?;
            at.definition().filter(|_| scope < outer)
        };
        match part.kind {
            ExprKind::Me => *part = owned_by(None).map(|()| me())?,
            ExprKind::Own(slot) => {
                part.kind = owned_by(None).map(|()| ExprKind::Of(Box::new(me()), slot))?
            }
            ExprKind::Local(index) if index >= outer => {
                part.kind = ExprKind::Local(index - outer + 1)
            }
            ExprKind::Local(index) => match defined(index) {
                // Only constants are followed: a variable may have changed since the `let`.
                Some(definition) => {
                    *part = is_constant(definition.expr).then(|| definition.expr.clone())?
                }
                None if part.ty == me().ty => *part = owned_by(Some(index)).map(|()| me())?,
                None => return None,
            },
            ExprKind::Field { message, .. } => {
                let sent = lifted(&defined(message)?, &mut None).filter(is_plain)?;
                *part = owned_by(Some(message)).map(|()| sent)?;
            }
            _ => pending.extend(part.children_mut()),
        }
    }
    expr.is_about_state().then_some(expr)
}

/// False where a variable of the process that it needs is `none`.
fn guarded(condition: Expr) -> Expr {
    let needed = condition.descendants().into_iter().filter_map(|part| match &part.kind {
        ExprKind::Unwrap(inner) if matches!(&inner.kind, ExprKind::Of(who, _) if who.kind == ExprKind::Local(0)) => Some(inner),
        _ => None,
    });
    let guards = needed
        .unique()
        .map(|inner| inner.is_none().complement())
        .collect_vec();
    Expr::all_of(guards.into_iter().chain([condition]))
}

/// The operand for the process that local `process` holds, under so many binders.
pub(super) fn applied(operand: &Expr, process: usize, depth: usize) -> Expr {
    let mut expr = operand.clone();
    let mut pending = vec![&mut expr];
    while let Some(part) = pending.pop() {
        if let ExprKind::Local(index) = &mut part.kind {
            *index = if *index == 0 {
                process
            } else {
                *index - 1 + depth
            };
        }
        pending.extend(part.children_mut());
    }
    expr
}

pub(super) fn number(value: impl Into<Int>, base: Base) -> Expr {
    Expr::plain(ExprKind::Literal(value.into()), base)
}

pub(super) fn phase_plus(offset: i64) -> Expr {
    plus(&Expr::plain(ExprKind::Phase, Base::Int), offset)
}

pub(super) fn plus(expr: &Expr, offset: i64) -> Expr {
    sum([
        (expr.clone(), Int::ONE),
        (number(1, Base::Int), offset.into()),
    ])
}

/// A sum of multiples, with what is added first and its literals gathered at the end.
pub(super) fn sum(parts: impl IntoIterator<Item = (Expr, Int)>) -> Expr {
    let (mut pending, mut constant, mut kept) =
        (parts.into_iter().collect_vec(), Int::ZERO, Vec::new());
    while let Some((part, factor)) = pending.pop() {
        match part.kind {
            _ if factor.is_zero() => {}
            ExprKind::Literal(value) => constant += value * factor,
            ExprKind::Scale(by, inner) => pending.push((*inner, by * factor)),
            ExprKind::Sum(inner) => {
                pending.extend(inner.into_iter().map(|part| (part, factor.clone())))
            }
            _ => kept.push((part, factor)),
        }
    }
    let kept = kept
        .into_iter()
        .rev()
        .sorted_by_key(|(_, factor)| *factor < Int::ZERO);
    let scaled = |(part, factor): (Expr, Int)| match factor.is_one() {
        true => part,
        false => Expr::plain(ExprKind::Scale(factor, Box::new(part)), Base::Int),
    };
    let mut parts = kept.map(scaled).collect_vec();
    if !constant.is_zero() || parts.is_empty() {
        parts.push(number(constant, Base::Int));
    }
    match parts.len() {
        1 => parts.remove(0),
        _ => Expr::plain(ExprKind::Sum(parts), Base::Int),
    }
}

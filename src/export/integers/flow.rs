//! The data flow of integers through a file.

use super::range::{LIMIT, Range, small};
use super::summary::{Integers, Ranking};
use crate::lang::{Algorithm, Base, Expr, ExprKind, FoldOp, Int, Slot, Span, Stmt, StmtKind};
use crate::semantics::Instance;

/// Ranges that still grow after so many phases are taken to grow for ever.
pub(super) const PATIENCE: usize = 64;

/// What an `int` can be: a number in `range`, or also a past `phase` if it is a `stamp`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Abstract {
    range: Range,
    stamp: bool,
}

impl Abstract {
    const NOTHING: Self = Self::plain(Range::EMPTY);
    pub const STAMP: Self = Self {
        range: Range::EMPTY,
        stamp: true,
    };

    pub const fn plain(range: Range) -> Self {
        Self {
            range,
            stamp: false,
        }
    }
}

/// What one pass over the file came upon.
struct Seen {
    /// The greatest number that meets a timestamp.
    floor: i64,
    computes_with_stamps: bool,
    forges_ints: bool,
    reads_phase: bool,
    divides_negatives: bool,
    overflow: Option<Span>,
    literals: Vec<i64>,
    all: Range,
}

impl Default for Seen {
    fn default() -> Self {
        Self {
            floor: -1,
            computes_with_stamps: false,
            forges_ints: false,
            reads_phase: false,
            divides_negatives: false,
            overflow: None,
            literals: Vec::new(),
            all: Range::EMPTY,
        }
    }
}

/// Runs the file on [`Abstract`] integers, taking every branch.
pub(super) struct Flow<'a> {
    algorithm: &'a Algorithm,
    instance: &'a Instance,
    formulas: &'a [&'a Expr],
    phase: Abstract,
    forged_ints: Range,
    vars: Vec<Abstract>,
    fields: Vec<Vec<Abstract>>,
    round: usize,
    locals: Vec<Abstract>,
    seen: Seen,
}

impl<'a> Flow<'a> {
    pub fn new(
        algorithm: &'a Algorithm,
        instance: &'a Instance,
        formulas: &'a [&'a Expr],
        phase: Abstract,
        forged_ints: Range,
    ) -> Self {
        Self {
            algorithm,
            instance,
            formulas,
            phase,
            forged_ints,
            vars: vec![Abstract::NOTHING; algorithm.vars.len()],
            fields: vec![Vec::new(); algorithm.rounds.len()],
            round: 0,
            locals: Vec::new(),
            seen: Seen::default(),
        }
    }

    /// The first integer that may not fit.
    pub fn overflow(&self) -> Option<Span> {
        self.seen.overflow
    }

    /// Runs up to so many phases, and tells whether further ones would add nothing.
    pub fn settle(&mut self, phases: usize) -> bool {
        for _ in 0..phases {
            let before = self.vars.clone();
            self.pass();
            if self.seen.overflow.is_some() {
                return false;
            }
            if self.vars == before {
                return true;
            }
        }
        false
    }

    fn pass(&mut self) {
        // Earlier passes took some timestamps for plain numbers, so only the last one counts.
        self.seen = Seen::default();
        let algorithm = self.algorithm;
        for (index, var) in algorithm.vars.iter().enumerate() {
            let initial = self.expr(&var.init).range;
            let held = &mut self.vars[index];
            held.range = held.range.hull(initial);
            // An initial timestamp below the first phase is just the oldest one.
            if held.stamp && initial.high >= 1 {
                self.seen.floor = self.seen.floor.max(initial.high);
            }
        }
        for (index, round) in algorithm.rounds.iter().enumerate() {
            self.round = index;
            if let Some(send) = &round.send {
                for part in send.when.iter().chain(&send.target) {
                    self.expr(part);
                }
                let fields = send.fields.iter();
                self.fields[index] = fields.map(|field| self.field(&field.value)).collect();
            }
            self.block(&round.body);
        }
        for formula in self.formulas {
            self.expr(formula);
        }
    }

    fn field(&mut self, value: &Expr) -> Abstract {
        let sent = self.expr(value);
        if !self.algorithm.has_arbitrary_messages() || value.ty.base != Base::Int {
            return sent;
        }
        self.seen.forges_ints = true;
        self.seen.all = self.seen.all.hull(self.forged_ints);
        Abstract::plain(sent.range.hull(self.forged_ints))
    }

    fn block(&mut self, block: &[Stmt]) {
        let scope = self.locals.len();
        for stmt in block {
            let value = stmt
                .expr()
                .map_or(Abstract::NOTHING, |expr| self.expr(expr));
            match &stmt.kind {
                StmtKind::Assign { var, .. } => self.vars[*var] = self.meet(self.vars[*var], value),
                StmtKind::Let { .. } | StmtKind::Any { .. } => self.locals.push(value),
                StmtKind::IfSome {
                    then, otherwise, ..
                } => {
                    self.locals.push(Abstract::NOTHING);
                    self.block(then);
                    self.locals.pop();
                    self.block(otherwise);
                }
                _ => stmt
                    .blocks()
                    .into_iter()
                    .for_each(|inner| self.block(inner)),
            }
        }
        self.locals.truncate(scope);
    }

    /// Either of two integers that are compared, or kept in one place.
    fn meet(&mut self, one: Abstract, other: Abstract) -> Abstract {
        if one.stamp != other.stamp {
            let number = if one.stamp { other } else { one };
            self.seen.floor = self.seen.floor.max(number.range.high);
        }
        Abstract {
            range: one.range.hull(other.range),
            stamp: one.stamp || other.stamp,
        }
    }

    fn operand(&mut self, expr: &Expr) -> Range {
        let operand = self.expr(expr);
        self.seen.computes_with_stamps |= operand.stamp;
        operand.range
    }

    /// Notes an overflow, and goes on with a range on which `i64` arithmetic is safe.
    fn fitted(&mut self, range: Range, span: Span) -> Abstract {
        if !range.is_empty() && (range.low < -LIMIT || range.high > LIMIT) {
            self.seen.overflow.get_or_insert(span);
            return Abstract::NOTHING;
        }
        self.seen.all = self.seen.all.hull(range);
        Abstract::plain(range)
    }

    fn constant(&mut self, integer: &Int, span: Span) -> i64 {
        small(integer).unwrap_or_else(|| {
            self.seen.overflow.get_or_insert(span);
            1
        })
    }

    fn expr(&mut self, expr: &Expr) -> Abstract {
        use ExprKind as K;
        let is_int = expr.ty.base == Base::Int;
        let n = self.instance.n as i64;
        let range = match &expr.kind {
            K::Literal(literal) if !is_int => {
                let literal = self.constant(literal, expr.span);
                self.seen.literals.push(literal);
                Range::EMPTY
            }
            K::Literal(literal) => Range::point(self.constant(literal, expr.span)),
            K::Param(index) => {
                Range::point(self.constant(&self.instance.params[*index], expr.span))
            }
            K::N => Range::point(n),
            K::Phase => {
                self.seen.reads_phase = true;
                return self.phase;
            }
            K::Own(Slot::Var(var)) => return self.vars[*var],
            K::Of(process, Slot::Var(var)) => {
                self.expr(process);
                return self.vars[*var];
            }
            K::Local(index) if is_int => return self.locals[*index],
            K::Field { field, .. } => return self.fields[self.round][*field],
            K::Wrap(inner) | K::Unwrap(inner) => return self.expr(inner),
            K::If(condition, then, otherwise) => {
                self.expr(condition);
                let (then, otherwise) = (self.expr(then), self.expr(otherwise));
                return self.meet(then, otherwise);
            }
            K::Rank(process) => {
                self.expr(process);
                Range::new(1, n)
            }
            K::Compare(_, left, right) | K::Min(left, right) | K::Max(left, right) => {
                let (left, right) = (self.expr(left), self.expr(right));
                let mut either = self.meet(left, right);
                // The cap in `min(count + 1, 3)` is what keeps such a counter finite.
                match expr.kind {
                    K::Compare(..) => return Abstract::NOTHING,
                    _ if either.stamp => {}
                    K::Min(..) => either.range.high = left.range.high.min(right.range.high),
                    _ => either.range.low = left.range.low.max(right.range.low),
                }
                return either;
            }
            K::Sum(terms) => terms.iter().fold(Range::point(0), |sum, term| {
                let term = self.operand(term);
                if sum.is_empty() || term.is_empty() {
                    return Range::EMPTY;
                }
                let sum = Range::new(sum.low + term.low, sum.high + term.high);
                self.fitted(sum, expr.span).range
            }),
            K::Scale(factor, inner) => {
                let factor = self.constant(factor, expr.span);
                self.operand(inner).map(|number| number * factor)
            }
            K::Div(inner, divisor) | K::Mod(inner, divisor) => {
                let divisor = self.constant(divisor, expr.span);
                let dividend = self.operand(inner);
                self.seen.divides_negatives |= dividend.low < 0;
                match expr.kind {
                    K::Div(..) => dividend.map(|number| number.div_euclid(divisor)),
                    _ => Range::new(0, divisor - 1),
                }
            }
            K::Fold(fold) => {
                let parts = expr.children().into_iter();
                let body = parts.fold(Abstract::NOTHING, |_, part| self.expr(part));
                match fold.op {
                    FoldOp::Count => Range::new(0, n),
                    _ => return body,
                }
            }
            _ => {
                for child in expr.children() {
                    self.expr(child);
                }
                Range::EMPTY
            }
        };
        self.fitted(range, expr.span)
    }

    pub fn ranks_are_exact(&self) -> bool {
        // A forged integer may name any phase, even one in the future, which has no rank.
        let forges_stamps = self.seen.forges_ints && self.seen.reads_phase;
        !self.seen.computes_with_stamps && !forges_stamps && self.seen.floor <= PATIENCE as i64
    }

    pub fn ranked(self, inputs: Range, forged_values: Range, phases: Option<usize>) -> Integers {
        let timestamps: Vec<usize> = (0..self.vars.len())
            .filter(|&var| self.vars[var].stamp)
            .collect();
        let floor = self.seen.floor;
        let ranks = (timestamps.len() * self.instance.n) as i64;
        // One rank for each timestamp, one for `phase`, and room to count it up.
        let phase = Range::new(0, floor.max(0) + ranks + 2);
        Integers {
            ranking: Some(Ranking { timestamps, floor }),
            ..self.integers(inputs, forged_values, phase, phases)
        }
    }

    pub fn integers(
        mut self,
        inputs: Range,
        forged_values: Range,
        phase: Range,
        phases: Option<usize>,
    ) -> Integers {
        let concrete = |integer: &Abstract| match integer.stamp {
            true => integer.range.hull(phase),
            false => integer.range,
        };
        self.seen.literals.sort_unstable();
        self.seen.literals.dedup();
        let mut integers = Integers {
            ranking: None,
            phases,
            phase: if self.seen.reads_phase {
                phase
            } else {
                Range::EMPTY
            },
            inputs,
            literals: self.seen.literals,
            forged_values,
            forged_ints: self.forged_ints,
            vars: self.vars.iter().map(concrete).collect(),
            all: self.seen.all.hull(phase),
            divides_negatives: self.seen.divides_negatives,
        };
        integers.all = integers.all.hull(integers.values());
        integers
    }
}

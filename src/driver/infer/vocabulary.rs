//! The atoms that are worth trying, drawn from the file's types and from how it uses each variable.

use itertools::Itertools;

use super::atom::{Atom, Operand, Sample, Who, type_of};
use crate::driver::simulate::literals;
use crate::lang::{Algorithm, Base, Expr, ExprKind, FoldOp, Int, Slot, StmtKind};
use crate::semantics::Value;

/// Bounds the work on files with very many variables; atoms about one variable come first.
const MAX_ATOMS: usize = 300;
const MAX_LITERALS: usize = 6;
const MAX_PERIOD: u8 = 6;

pub(super) fn slots(algorithm: &Algorithm) -> Vec<Slot> {
    let built_in = [
        (algorithm.decides(), Slot::Decision),
        (algorithm.waits(), Slot::Blocked),
        (true, Slot::Input),
    ];
    let built_in = built_in
        .into_iter()
        .filter_map(|(exists, slot)| exists.then_some(slot));
    (0..algorithm.vars.len())
        .map(Slot::Var)
        .chain(built_in)
        .collect()
}

pub(super) fn variables_of(algorithm: &Algorithm, base: Base) -> impl Iterator<Item = Slot> {
    (0..algorithm.vars.len())
        .filter(move |var| algorithm.vars[*var].ty.base == base)
        .map(Slot::Var)
}

/// Atoms about at most one variable of one process.
pub(super) fn simple(algorithm: &Algorithm, who: Who, samples: &[Sample]) -> Vec<Atom> {
    let mut atoms = Vec::new();
    for slot in slots(algorithm) {
        let (ty, own) = (type_of(algorithm, slot), Operand::Slot(who, slot));
        let mut equals = Vec::from_iter(ty.optional.then(Operand::none));
        let mut bounds = Vec::new();
        match (ty.base, slot) {
            (Base::Bool, _) => {
                let truths = [true, false].into_iter().take(1 + usize::from(ty.optional));
                equals.extend(
                    truths.map(|truth| Operand::Constant(Value::Bool(truth), truth.to_string())),
                );
            }
            (Base::Enum(index), _) => {
                let constants = algorithm.enums[index].constants.iter().enumerate();
                equals.extend(
                    constants
                        .map(|(at, name)| Operand::Constant(Value::Constant(at), name.clone())),
                );
            }
            (Base::Proc, _) => equals.push(Operand::Process(who)),
            (Base::Int, Slot::Var(var)) => bounds = integer_bounds(algorithm, var, samples),
            (Base::Value, Slot::Var(var)) => {
                equals.extend(literals_near(algorithm, var).into_iter().map(Operand::int));
                let ends = algorithm
                    .inputs
                    .iter()
                    .flat_map(|(low, high)| [low.clone(), high.clone()]);
                bounds.extend(ends.map(Operand::int));
            }
            _ => {}
        }
        atoms.extend(
            equals
                .into_iter()
                .chain(bounds.clone())
                .map(|other| Atom::Equal(own.clone(), other)),
        );
        for bound in bounds {
            atoms.extend([
                Atom::AtMost(own.clone(), bound.clone()),
                Atom::AtMost(bound, own.clone()),
            ]);
        }
    }
    for point in [Int::ONE].into_iter().chain(turning_points(algorithm)) {
        atoms.push(Atom::AtMost(Operand::Phase(1, 0), Operand::int(point)));
    }
    for modulus in periods(algorithm) {
        // Of two remainders, one is the negation of the other.
        let remainders =
            (u8::from(modulus == 2)..modulus).map(|remainder| Operand::int(remainder.into()));
        atoms.extend(
            remainders.map(|remainder| Atom::Equal(Operand::Remainder(modulus), remainder)),
        );
    }
    atoms.into_iter().unique().take(MAX_ATOMS).collect()
}

/// The constants that the file decides outright. Some other variable then stands for the value.
pub(super) fn decided_literals(algorithm: &Algorithm) -> Vec<Int> {
    let statements = algorithm.statements().into_iter();
    let decided = statements.filter_map(|statement| match &statement.kind {
        StmtKind::Decide(Expr {
            kind: ExprKind::Literal(literal),
            ..
        }) => Some(literal.clone()),
        _ => None,
    });
    decided.unique().take(MAX_LITERALS).collect()
}

/// The numbers of phases after which the file does the same again, as with `phase mod 2`.
pub(super) fn periods(algorithm: &Algorithm) -> Vec<u8> {
    let moduli = comparisons(algorithm)
        .flatten()
        .filter_map(|part| match &part.kind {
            ExprKind::Mod(of, modulus) if of.descendants().iter().any(is_phase) => {
                u8::try_from(modulus).ok()
            }
            _ => None,
        });
    moduli
        .filter(|modulus| (2..=MAX_PERIOD).contains(modulus))
        .unique()
        .collect()
}

/// The phases after which the file may begin to behave differently.
pub(in crate::driver) fn turning_points(algorithm: &Algorithm) -> Vec<Int> {
    let compared = comparisons(algorithm).filter(|parts| parts.iter().any(is_phase));
    let numbers = literals(compared.flatten()).into_iter().take(MAX_LITERALS);
    let points = numbers.flat_map(|point| [&point - Int::ONE, point]);
    points.filter(|point| *point > Int::ZERO).unique().collect()
}

fn is_phase(part: &&Expr) -> bool {
    matches!(part.kind, ExprKind::Phase)
}

/// Atoms about one process.
pub(super) fn of_one(algorithm: &Algorithm, who: Who, samples: &[Sample]) -> Vec<Atom> {
    let pairs = slots(algorithm).into_iter().array_combinations();
    let relations = pairs.flat_map(|[left, right]| relations(algorithm, (who, left), (who, right)));
    simple(algorithm, who, samples)
        .into_iter()
        .chain(relations)
        .take(MAX_ATOMS)
        .collect()
}

/// Atoms about two processes: unless `whole`, only of `p` alone and of like variables.
pub(super) fn of_two(algorithm: &Algorithm, samples: &[Sample], whole: bool) -> Vec<Atom> {
    let mut slots = slots(algorithm);
    slots.retain(|slot| *slot != Slot::Input);
    let pairs = slots
        .iter()
        .cartesian_product(&slots)
        .filter(|(left, right)| whole || left == right);
    let pairs = pairs.sorted_by_key(|(left, right)| left != right);
    let across =
        pairs.flat_map(|(left, right)| relations(algorithm, (Who::P, *left), (Who::Q, *right)));
    let mut atoms = of_one(algorithm, Who::P, samples);
    atoms.extend(across.take(MAX_ATOMS));
    if whole {
        atoms.push(Atom::Equal(
            Operand::Process(Who::P),
            Operand::Process(Who::Q),
        ));
        atoms.extend(
            variables_of(algorithm, Base::Proc)
                .map(|slot| Atom::Equal(Operand::Slot(Who::P, slot), Operand::Process(Who::Q))),
        );
        atoms.extend(simple(algorithm, Who::Q, samples));
    }
    atoms.into_iter().unique().collect()
}

fn relations(algorithm: &Algorithm, left: (Who, Slot), right: (Who, Slot)) -> Vec<Atom> {
    let base = type_of(algorithm, left.1).base;
    let is_comparable =
        base == type_of(algorithm, right.1).base && (base != Base::Bool || left.1 == right.1);
    let (left, right) = (
        Operand::Slot(left.0, left.1),
        Operand::Slot(right.0, right.1),
    );
    let mut atoms = Vec::from_iter(is_comparable.then(|| Atom::Equal(left.clone(), right.clone())));
    if is_comparable && base == Base::Int {
        atoms.extend([
            Atom::AtMost(left.clone(), right.clone()),
            Atom::AtMost(right, left),
        ]);
    }
    atoms
}

/// What an integer variable may be compared with.
fn integer_bounds(algorithm: &Algorithm, var: usize, samples: &[Sample]) -> Vec<Operand> {
    let init = algorithm.vars[var].init.descendants();
    let assigned = assignments(algorithm, var)
        .into_iter()
        .flat_map(Expr::descendants)
        .collect_vec();
    let is_of_size = |expr: &&Expr| match &expr.kind {
        ExprKind::Fold(fold) => fold.op == FoldOp::Count,
        kind => matches!(kind, ExprKind::N | ExprKind::Param(_)),
    };
    let mut bounds = literals_near(algorithm, var)
        .into_iter()
        .map(Operand::int)
        .collect_vec();
    if init.iter().any(is_of_size)
        && !init
            .iter()
            .any(|expr| matches!(expr.kind, ExprKind::Me | ExprKind::Own(_)))
    {
        bounds.push(Operand::Initial(var));
    }
    if assigned.iter().any(is_of_size) {
        bounds.extend([Operand::int(Int::ZERO), Operand::N]);
        bounds.extend((0..algorithm.params.len()).map(Operand::Param));
    }
    let scales = assigned.iter().filter_map(|expr| match &expr.kind {
        ExprKind::Scale(factor, _) | ExprKind::Literal(factor) => i64::try_from(factor).ok(),
        _ => None,
    });
    let factors = [1, assignments(algorithm, var).len() as i64]
        .into_iter()
        .chain(scales)
        .filter(|factor| (1..1000).contains(&factor.abs()));
    for factor in factors.unique().take(MAX_LITERALS) {
        bounds.extend(
            fitted_offsets(var, factor, samples)
                .into_iter()
                .map(|offset| Operand::Phase(factor, offset)),
        );
    }
    if samples.is_empty() {
        bounds.extend([Operand::Phase(1, -1), Operand::Phase(1, 0)]);
    }
    bounds
}

/// The extremes of `var - factor * phase` that several phases reach: a limit, not an accident.
fn fitted_offsets(var: usize, factor: i64, samples: &[Sample]) -> Vec<i64> {
    let seen = samples
        .iter()
        .map(|sample| &sample.census.state)
        .flat_map(|state| {
            state
                .processes
                .iter()
                .filter_map(move |own| match &own.vars[var] {
                    Value::Int(value) => Some((
                        i64::try_from(value - &state.phase * Int::from(factor)).ok()?,
                        &state.phase,
                    )),
                    _ => None,
                })
        });
    let phases = seen.unique().map(|(offset, _)| offset).counts();
    let extremes = [phases.iter().max(), phases.iter().min()]
        .into_iter()
        .flatten();
    extremes
        .filter(|(_, phases)| **phases > 1)
        .map(|(offset, _)| *offset)
        .unique()
        .collect()
}

fn assignments(algorithm: &Algorithm, var: usize) -> Vec<&Expr> {
    let assigned =
        algorithm
            .statements()
            .into_iter()
            .filter_map(|statement| match &statement.kind {
                StmtKind::Assign { var: target, value } if *target == var => Some(value),
                _ => None,
            });
    assigned.collect()
}

/// The parts of each comparison in the rounds and the properties.
fn comparisons(algorithm: &Algorithm) -> impl Iterator<Item = Vec<&Expr>> {
    let guards = algorithm
        .rounds
        .iter()
        .filter_map(|round| round.send.as_ref()?.when.as_ref());
    let statements = algorithm
        .statements()
        .into_iter()
        .filter_map(|statement| statement.expr());
    let properties = algorithm
        .properties
        .iter()
        .map(|property| &property.formula);
    let all = guards
        .chain(statements)
        .chain(properties)
        .flat_map(Expr::descendants);
    all.filter(|expr| matches!(expr.kind, ExprKind::Compare(..)))
        .map(Expr::descendants)
}

/// The literals that a variable starts as, is set to, or is compared with.
pub(super) fn literals_near(algorithm: &Algorithm, var: usize) -> Vec<Int> {
    let is_it = |part: &&Expr| matches!(part.kind, ExprKind::Own(Slot::Var(other)) | ExprKind::Of(_, Slot::Var(other)) if other == var);
    let is_constant = |value: &&Expr| {
        value
            .descendants()
            .iter()
            .all(|part| !part.children().is_empty() || matches!(part.kind, ExprKind::Literal(_)))
    };
    let set_to = [&algorithm.vars[var].init]
        .into_iter()
        .chain(assignments(algorithm, var))
        .filter(is_constant);
    let compared = comparisons(algorithm).filter(|parts| parts.iter().any(is_it));
    let mut found = literals(set_to.flat_map(Expr::descendants).chain(compared.flatten()));
    found.truncate(MAX_LITERALS);
    found
}

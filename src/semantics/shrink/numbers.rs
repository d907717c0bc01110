//! The numbers that a run chooses, for the shrinker to change.

use std::sync::Arc;

use dashu_int::ops::Abs;

use crate::lang::{Algorithm, Base, Field, Int};
use crate::semantics::{Run, Start, Turn, Value};

/// Orders numbers by how plain they look: 0, 1, 2, -1, 3, 4, -2 and so on.
pub(super) fn size(number: &Int) -> (Int, bool) {
    let negative = *number < Int::ZERO;
    (number.abs() * Int::from(1 + u8::from(negative)), negative)
}

/// The numbers of one type: inputs or parameters, and those in lies, in corrupted messages and
/// of `any value`.
pub(super) fn numbers<'r>(algorithm: &Algorithm, run: &'r mut Run, base: Base) -> Vec<&'r mut Int> {
    let mut found: Vec<&mut Int> = match (&mut run.start, base) {
        (Start::Inputs(inputs), Base::Value) => inputs.iter_mut().collect(),
        (_, Base::Int) => run.instance.params.iter_mut().collect(),
        _ => Vec::new(),
    };
    for choices in &mut run.phases {
        for (round, turns) in algorithm.rounds.iter().zip(&mut choices.rounds) {
            for turn in turns {
                for values in turn.corrupted.values_mut().chain(turn.lies.values_mut()) {
                    gather(algorithm, (values, round.fields()), base, &mut found);
                }
                found.extend(turn.values.values_mut().filter(|_| base == Base::Value));
            }
        }
    }
    found
}

fn gather<'r>(
    algorithm: &Algorithm,
    (values, fields): (&'r mut [Value], &[Field]),
    base: Base,
    found: &mut Vec<&'r mut Int>,
) {
    for (value, field) in values.iter_mut().zip(fields) {
        match value {
            Value::Int(number) if field.value.ty.base == base => found.push(number),
            Value::Certificate(certificate) => {
                let fields = algorithm.certified_fields(certificate.kind);
                gather(
                    algorithm,
                    (&mut Arc::make_mut(certificate).fields, fields),
                    base,
                    found,
                );
            }
            _ => {}
        }
    }
}

/// Removes `width` phases from index `first`, and renumbers the later ones in certificates.
pub(super) fn drop_phases(run: &mut Run, first: usize, width: usize) {
    run.phases.drain(first..first + width);
    for value in turns(run).flat_map(Turn::forged_mut).flatten() {
        if let Value::Certificate(certificate) = value
            && certificate.phase > Int::from(first + width)
        {
            Arc::make_mut(certificate).phase -= width;
        }
    }
}

pub(super) fn turns(run: &mut Run) -> impl Iterator<Item = &mut Turn> {
    let rounds = run.phases.iter_mut().flat_map(|it| &mut it.rounds);
    rounds.flatten()
}

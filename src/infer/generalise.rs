//! A clause that says more, and still holds in every sample. The cheapest clause against one failed
//! step often speaks of one process where the reason holds of any two.

use itertools::Itertools;

use super::clause::Clause;
use super::hitting::{Atoms, Row};
use super::table::Table;
use super::vocabulary::{Atom, Condition, Literal, Operand, Vocabulary, Who};
use crate::budget::infer::{MAX_SPLIT_OPERANDS, SECOND_PROCESS_COST};

/// The clause with some of its process's variables said of a second process, if it is about one.
pub(super) fn split(
    clause: &Clause,
    vocabulary: &Vocabulary,
    tables: [&Table; 2],
) -> Option<Clause> {
    let operands = clause.atoms(vocabulary).flat_map(Atom::operands).unique();
    let owners = operands.filter_map(|it| match it {
        Operand::Of(Who::R, _) | Operand::Global(_) | Operand::Value => None,
        Operand::Of(who, expr) => Some((who, expr)),
    });
    let (owners, own): (Vec<Who>, Vec<usize>) = owners.unzip();
    if clause.sorts != [None; 2] || owners.contains(&Who::Q) || own.len() > MAX_SPLIT_OPERANDS {
        return None;
    }
    let choices = own.iter().skip(1).copied().powerset().skip(1);
    let mut splits = choices.filter_map(|moved| moved_to_q(clause, vocabulary, &moved));
    splits.find(|it| {
        let mut atoms = it.atoms(vocabulary);
        atoms.any(|atom| atom.mentions(Who::P) && atom.mentions(Who::Q))
            && tables.iter().all(|table| holds(it, vocabulary, table))
    })
}

fn moved_to_q(clause: &Clause, vocabulary: &Vocabulary, moved: &[usize]) -> Option<Clause> {
    let said = |atoms: &[(Atom, u32)], (at, truth): Literal| {
        let atom = atoms[at].0.map(|operand| match operand {
            Operand::Of(Who::P, expr) if moved.contains(&expr) => Operand::Of(Who::Q, expr),
            other => other,
        });
        Some((atoms.iter().position(|it| it.0 == atom)?, truth))
    };
    let counted = |literal| said(&vocabulary.counted, literal);
    let count = match clause.count {
        None => None,
        Some((condition, threshold)) => {
            let condition = match condition {
                Condition::One(a) => Condition::One(counted(a)?),
                Condition::Both(a, b) => Condition::Both(counted(a)?, counted(b)?),
                Condition::Either(a, b) => Condition::Either(counted(a)?, counted(b)?),
                Condition::Unless(a, b, c) => {
                    Condition::Unless(counted(a)?, counted(b)?, counted(c)?)
                }
            };
            Some((condition, threshold))
        }
    };
    let literals = clause
        .literals
        .iter()
        .map(|it| said(&vocabulary.atoms, *it));
    Some(Clause {
        literals: literals.collect::<Option<_>>()?,
        count,
        cost: clause.cost + SECOND_PROCESS_COST,
        ..*clause
    })
}

fn holds(clause: &Clause, vocabulary: &Vocabulary, table: &Table) -> bool {
    let used: Atoms = clause.literals.iter().map(|it| it.0).collect();
    let denied: Atoms = clause
        .literals
        .iter()
        .filter(|it| !it.1)
        .map(|it| it.0)
        .collect();
    let is_bound = |row: &Row| row.sorts == clause.sorts && row.atoms & used == denied;
    let mut pairs = table
        .rows
        .iter()
        .filter(|it| is_bound(it.0))
        .flat_map(|it| it.1);
    pairs.all(|pair| {
        clause
            .count
            .is_some_and(|count| table.reaches(vocabulary, *pair, count))
    })
}

//! Assumptions and good phases, judged while the heard-of sets are still being chosen.
//!
//! Receivers choose one after the other. After each choice, a formula is evaluated with the most
//! favourable answer for whatever reads a set yet to come, so that a hopeless choice ends at once.
//! A conjunct that speaks of one receiver at a time needs no set to be remembered.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::scope::{Knowledge, Scope};
use super::symbols::Storage;
use super::writer::Writer;
use crate::lang::{Domain, Expr, ExprKind, Fold, FoldOp, Slot};

struct Conjunct {
    formula: Expr,
    /// The rounds that it reads, in order.
    rounds: Vec<usize>,
    needs_memory: bool,
}

fn is_for_all_processes(fold: &Fold) -> bool {
    fold.op == FoldOp::Forall && matches!(fold.domain, Domain::Procs)
}

/// A process written as a bound name and so many `.coord`.
fn path(process: &Expr) -> Option<(usize, usize)> {
    match &process.kind {
        ExprKind::Local(index) => Some((*index, 0)),
        ExprKind::Of(inner, Slot::Coord) => path(inner).map(|(local, hops)| (local, hops + 1)),
        _ => None,
    }
}

impl Conjunct {
    fn new(formula: Expr) -> Self {
        let prefix = std::iter::successors(Some(&formula), |outer| match &outer.kind {
            ExprKind::Fold(fold) if is_for_all_processes(fold) => fold.body.as_ref(),
            _ => None,
        });
        let universal = prefix.count() - 1;
        let cells = formula.heard_of_sets().into_iter();
        let cells = cells.map(|(round, receiver)| (round, path(receiver)));
        let cells = cells.sorted().dedup().collect_vec();
        let one_at_a_time = matches!(cells[..], [(_, Some((local, _)))] if local < universal);
        Self {
            rounds: cells.iter().map(|(round, _)| *round).dedup().collect(),
            needs_memory: !(one_at_a_time && formula.is_total()),
            formula,
        }
    }
}

/// Some formulas that one phase is held to.
pub(super) struct Judge {
    conjuncts: Vec<Conjunct>,
    memory: BTreeMap<usize, [String; 2]>,
    corruptible: bool,
}

impl Judge {
    pub fn new<'e>(w: &mut Writer, formulas: impl IntoIterator<Item = &'e Expr>) -> Self {
        let conjuncts = formulas
            .into_iter()
            .flat_map(Expr::clauses)
            .map(Conjunct::new);
        let conjuncts = conjuncts.collect_vec();
        let remembering = conjuncts.iter().filter(|conjunct| conjunct.needs_memory);
        let rounds = remembering.flat_map(|conjunct| &conjunct.rounds).unique();
        let memory = rounds.map(|&round| {
            let name = &w.algorithm.rounds[round].name;
            let arrays = ["HO", "SHO"].map(|set| w.symbols.numbered(&format!("{set}_{name}")));
            (round, arrays)
        });
        let judge = Self {
            memory: memory.collect(),
            conjuncts,
            corruptible: w.algorithm.corruptible,
        };
        for array in judge.arrays(|_| true) {
            w.symbols.declare(&array, Storage::Kept, w.set, true);
        }
        judge
    }

    fn arrays(&self, of_round: impl Fn(usize) -> bool) -> Vec<String> {
        let rounds = self.memory.iter().filter(|(round, _)| of_round(**round));
        let used = 1 + usize::from(self.corruptible);
        (rounds.flat_map(|(_, arrays)| arrays[..used].to_vec())).collect()
    }

    pub fn reads(&self, round: usize) -> bool {
        (self.conjuncts.iter()).any(|conjunct| conjunct.rounds.contains(&round))
    }

    /// Whether the conjuncts that read no heard-of set hold.
    pub fn at_start(&self, w: &mut Writer) -> String {
        let conjuncts = self.conjuncts.iter();
        let conjuncts = conjuncts.filter(|conjunct| conjunct.rounds.is_empty());
        all_hold(w, conjuncts, |w, conjunct| {
            w.formula(&conjunct.formula, Scope::default())
        })
    }

    /// Whether the formulas can still hold, now that `self` has chosen `heard` and `corrupt`.
    pub fn at_turn(&self, w: &mut Writer, round: usize) -> String {
        let arrays = self.arrays(|other| other == round);
        for (array, set) in arrays.iter().zip(["heard", "heard ^ corrupt"]) {
            w.run(format!("{array}[self] = {set}"));
        }
        let due = |conjunct: &&Conjunct| match conjunct.formula.is_total() {
            true => conjunct.rounds.contains(&round),
            false => conjunct.rounds.last() == Some(&round),
        };
        all_hold(w, self.conjuncts.iter().filter(due), |w, conjunct| {
            let memory = conjunct.needs_memory.then(|| self.memory.clone());
            let total = conjunct.formula.is_total();
            let scope = Scope {
                knowledge: Some(Knowledge { round, memory }),
                guess: total.then_some(true),
                ..Scope::default()
            };
            let holds = w.formula(&conjunct.formula, scope);
            // Whether it is defined may hang on any set, so it waits for the last.
            match total {
                true => holds,
                false => format!("(self < N - 1 || {holds})"),
            }
        })
    }

    /// Takes back the choice that `at_turn` remembered.
    pub fn forget_turn(&self, w: &mut Writer, round: usize) {
        for array in self.arrays(|other| other == round) {
            w.run(format!("{array}[self] = 0"));
        }
    }

    /// Forgets the sets that no round after this one needs.
    pub fn forget_after(&self, w: &mut Writer, round: usize) {
        let last_use = |read: usize| {
            let readers = self.conjuncts.iter();
            let readers = readers.filter(|one| one.needs_memory && one.rounds.contains(&read));
            readers.filter_map(|one| one.rounds.last().copied()).max()
        };
        w.zero_arrays(&self.arrays(|read| last_use(read) == Some(round)));
    }

    pub fn forget_all(&self, w: &mut Writer) {
        w.zero_arrays(&self.arrays(|_| true));
    }
}

fn all_hold<'c>(
    w: &mut Writer,
    conjuncts: impl Iterator<Item = &'c Conjunct>,
    holds: impl Fn(&mut Writer, &Conjunct) -> String,
) -> String {
    let mut all: Option<String> = None;
    for conjunct in conjuncts {
        w.cite(conjunct.formula.span);
        match &all {
            Some(all) => w.when(all, |w| {
                let value = holds(w, conjunct);
                w.assign(all, &value);
            }),
            None => {
                let value = holds(w, conjunct);
                all = Some(w.temporary("allowed", &value));
            }
        }
    }
    all.unwrap_or_else(|| "true".into())
}

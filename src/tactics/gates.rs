//! Gates as clauses in a SAT solver, each made once.

use std::ops::Not;

use batsat::{Callbacks, ClauseKind, Lit, SolverInterface, lbool};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::smt::Answer;

pub(super) struct Gates {
    solver: batsat::Solver<Limit>,
    pub truth: Lit,
    conjunctions: FxHashMap<SmallVec<[Lit; 4]>, Lit>,
    selections: FxHashMap<[Lit; 3], Lit>,
}

struct Limit {
    conflicts_left: u64,
    is_stopped: Box<dyn Fn() -> bool + Send>,
}

impl Callbacks for Limit {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        let is_conflict = matches!(kind, ClauseKind::Learnt);
        self.conflicts_left = self.conflicts_left.saturating_sub(is_conflict.into());
    }

    fn on_restart(&mut self) {
        if (self.is_stopped)() {
            self.conflicts_left = 0;
        }
    }

    fn stop(&self) -> bool {
        self.conflicts_left == 0
    }
}

impl Gates {
    pub fn new(is_stopped: impl Fn() -> bool + Send + 'static) -> Self {
        let limit = Limit {
            conflicts_left: 0,
            is_stopped: Box::new(is_stopped),
        };
        let mut solver = batsat::Solver::new(Default::default(), limit);
        let truth = Lit::new(solver.new_var_default(), true);
        solver.add_clause_reuse(&mut vec![truth]);
        Self {
            solver,
            truth,
            conjunctions: FxHashMap::default(),
            selections: FxHashMap::default(),
        }
    }

    pub fn len(&self) -> u64 {
        self.solver.num_vars().into()
    }

    pub fn fresh(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    pub fn clause(&mut self, literals: impl IntoIterator<Item = Lit>) {
        (self.solver).add_clause_reuse(&mut literals.into_iter().collect());
    }

    pub fn and(&mut self, parts: impl IntoIterator<Item = Lit>) -> Lit {
        let parts = parts.into_iter().filter(|part| *part != self.truth);
        let mut parts: SmallVec<[Lit; 4]> = parts.collect();
        parts.sort_unstable();
        parts.dedup();
        match parts[..] {
            [] => return self.truth,
            [only] => return only,
            [first, ..] if first == !self.truth => return first,
            _ if parts.windows(2).any(|it| it[0] == !it[1]) => return !self.truth,
            _ => {}
        }
        if let Some(known) = self.conjunctions.get(&parts) {
            return *known;
        }
        let all = self.fresh();
        parts.iter().for_each(|part| self.clause([!all, *part]));
        self.clause(parts.iter().map(|part| !*part).chain([all]));
        self.conjunctions.insert(parts, all);
        all
    }

    pub fn or(&mut self, parts: impl IntoIterator<Item = Lit>) -> Lit {
        !self.and(parts.into_iter().map(Not::not))
    }

    pub fn select(&mut self, test: Lit, then: Lit, otherwise: Lit) -> Lit {
        let key = [test, then, otherwise];
        if then == otherwise {
            return then;
        }
        if key.iter().any(|it| it.var() == self.truth.var()) {
            let ways = [self.and([test, then]), self.and([!test, otherwise])];
            return match [then, otherwise].map(|it| it == self.truth) {
                [true, _] => self.or([test, otherwise]),
                [_, true] => self.or([!test, then]),
                _ => self.or(ways),
            };
        }
        if let Some(known) = self.selections.get(&key) {
            return *known;
        }
        let result = self.fresh();
        for (taken, value) in [(test, then), (!test, otherwise)] {
            self.clause([!taken, !value, result]);
            self.clause([!taken, value, !result]);
        }
        // Equal cases settle it before the test is known.
        self.clause([!then, !otherwise, result]);
        self.clause([then, otherwise, !result]);
        self.selections.insert(key, result);
        result
    }

    pub fn solve(&mut self, assumptions: &[Lit], conflicts: u64) -> Answer {
        self.solver.cb_mut().conflicts_left = conflicts;
        match self.solver.solve_limited(assumptions) {
            answer if answer == lbool::TRUE => Answer::Sat,
            answer if answer == lbool::FALSE => Answer::Unsat,
            _ => Answer::Unknown,
        }
    }

    /// In the last model.
    pub fn holds(&self, literal: Lit) -> bool {
        self.solver.value_lit(literal) == lbool::TRUE
    }

    /// Whether the last refutation used this assumption.
    pub fn was_used(&self, assumption: Lit) -> bool {
        self.solver.unsat_core_contains_var(assumption.var())
    }
}

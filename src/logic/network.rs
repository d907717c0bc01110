//! What the network chooses in a phase: heard-of sets, corruption and coordinators.

use super::state::Environment;
use super::{Encoder, Moment, N, Sharing, Sort, State, TRUE, Term};
use crate::lang::{Coordinator, Expr, Int};

impl Encoder<'_> {
    /// It knows no inbox, so it takes every round for consistent.
    pub fn environment(&mut self, state: &State, sharing: &Sharing) -> Environment {
        let algorithm = self.algorithm;
        let coord = match algorithm.coordinator {
            Some(Coordinator::Any) if !sharing.has_one_coordinator => {
                self.terms.fresh("coord", 1, Sort::Proc)
            }
            Some(_) => self.terms.fresh("coord", 0, Sort::Proc),
            None => self.nobody,
        };
        let (terms, mut heard, mut intact) = (&mut self.terms, Vec::new(), Vec::new());
        for (index, round) in algorithm.rounds.iter().enumerate() {
            let label = format!("heard_{}", round.name);
            let any = match heard.get(sharing.leaders[index]) {
                Some(&earlier) => earlier,
                None if sharing.is_uniform[index] => {
                    let (by_all, sender) = (terms.fresh(&label, 1, Sort::Bool), terms.var(1));
                    terms.substitute(by_all, &[sender])
                }
                None => terms.fresh(&label, 2, Sort::Bool),
            };
            heard.push(if sharing.is_synchronous[index] {
                let sender = terms.var(1);
                let lies = terms.substitute(self.byzantine, &[sender]);
                terms.implies(lies, any)
            } else {
                any
            });
            intact.push(if algorithm.corruptible {
                terms.fresh(&format!("intact_{}", round.name), 2, Sort::Bool)
            } else {
                TRUE
            });
        }
        let mut environment = Environment {
            coord,
            heard,
            intact,
            consistent: vec![TRUE; algorithm.rounds.len()],
            assumed: TRUE,
        };
        let mut assumed = vec![self.assumptions(false, state.under(&environment))];
        if self.takes_turns {
            assumed.push(self.is_in_turn(state.phase, coord));
        }
        environment.assumed = self.terms.and(assumed);
        environment
    }

    /// The assumptions that speak of `consistent`, or else the others.
    pub(super) fn assumptions(&mut self, of_inboxes: bool, moment: Moment<'_>) -> Term {
        let is_wanted =
            |formula: &&Expr| formula.consistent_rounds().next().is_some() == of_inboxes;
        let wanted = self.algorithm.assumptions.iter().filter(is_wanted);
        let assumed: Vec<Term> = wanted.map(|formula| self.holds(formula, moment)).collect();
        self.terms.and(assumed)
    }

    /// Among exactly `n` processes, `coord` is the one whose turn it is in `phase`.
    pub fn rotation(&mut self, phase: Term, coord: Term, n: u64) -> Term {
        let terms = &mut self.terms;
        let elapsed = terms.offset(phase, -1);
        let turn = terms.modulo(elapsed, &Int::from(n));
        let (number, rank) = (terms.offset(turn, 1), terms.rank(coord));
        terms.equal(rank, number)
    }

    /// `next` is the coordinator after `coord`, if they take turns.
    pub fn succession(&mut self, coord: Term, next: Term) -> Term {
        if !self.takes_turns {
            return TRUE;
        }
        let terms = &mut self.terms;
        let (rank, next) = (terms.rank(coord), terms.rank(next));
        let (is_last, first, above) = (terms.at_most(N, rank), terms.int(1), terms.offset(rank, 1));
        let due = terms.ite(is_last, first, above);
        terms.equal(next, due)
    }

    /// What linear arithmetic can say of one phase's turn while n is unknown.
    fn is_in_turn(&mut self, phase: Term, coord: Term) -> Term {
        let terms = &mut self.terms;
        let rank = terms.rank(coord);
        let second_turn = terms.sum([rank, N]);
        let cases = [terms.equal(rank, phase), terms.at_most(second_turn, phase)];
        terms.or(cases)
    }
}

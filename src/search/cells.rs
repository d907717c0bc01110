//! The order in which a solver looks through runs: the cheapest first.

use crate::budget::search::*;
use crate::budget::tactics::MAX_EXACT_N;
use crate::logic::{Sizes, Universe};

/// All runs of one length in one universe.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cell {
    pub universe: Universe,
    pub length: usize,
    /// How often a solver has given up on it.
    pub tries: u32,
}

pub(super) struct Cells {
    pending: Vec<Cell>,
    longest: usize,
}

impl Cell {
    /// The least n of its runs.
    pub fn least_n(&self) -> usize {
        let Universe { n, processes, .. } = self.universe;
        n.map_or(processes, |n| n as usize)
    }

    /// A solver's milliseconds for it.
    pub fn effort(&self) -> u32 {
        let first = (self.weight() * EFFORT_PER_WEIGHT).clamp(LEAST_EFFORT, MAX_EFFORT);
        (first * RETRY_EFFORT.powi(self.tries as i32)) as u32
    }

    /// It stands both for the cost of a cell and for how seldom a slip needs one so large.
    fn weight(&self) -> f64 {
        let processes = match self.universe.sizes {
            Sizes::Exact => self.universe.processes.min(DEAREST_N),
            _ => self.universe.processes + WEIGHTING_COST,
        };
        let square = |number: usize| (number as f64).powi(2);
        (square(processes) + WEIGHT_OFFSETS.0) * (square(self.length) + WEIGHT_OFFSETS.1)
    }

    fn turn(&self) -> f64 {
        self.weight() * RETRY_DELAY.powi(self.tries as i32)
    }
}

impl Cells {
    /// `n` is `None` for every n, and no run above `largest_n` can be replayed.
    pub fn new(n: Option<u64>, largest_n: u64, phases: Option<usize>) -> Self {
        let (exact, kinds) = match n {
            None => (1..=largest_n.min(MAX_UNASKED_N as u64), MAX_KINDS as u64),
            Some(n) if n <= ONLY_EXACT_UP_TO => (n..=n, 0),
            Some(n) => (n..=n.min(MAX_EXACT_N), (n - 1).min(MAX_KINDS as u64)),
        };
        let weighted = |kinds| Universe::of(kinds as usize, Sizes::Weighted, n);
        let universes = exact
            .map(|n| Universe::exact(n as usize))
            .chain((1..=kinds).map(weighted));
        let first = |universe| Cell {
            universe,
            length: 0,
            tries: 0,
        };
        Self {
            pending: universes.map(first).collect(),
            longest: phases.unwrap_or(MAX_UNASKED_PHASES),
        }
    }

    pub fn pop(&mut self) -> Option<Cell> {
        let turns = self.pending.iter().map(Cell::turn).enumerate();
        let (position, _) = turns.min_by(|one, other| one.1.total_cmp(&other.1))?;
        Some(self.pending.remove(position))
    }

    /// Queues what follows on an attempt: the longer runs, and another try unless it `is_settled`.
    pub fn follow(&mut self, cell: Cell, is_settled: bool) {
        if cell.tries == 0 && cell.length < self.longest {
            let length = cell.length + 1;
            self.pending.push(Cell { length, ..cell });
        }
        if !is_settled && f64::from(cell.effort()) < MAX_EFFORT {
            let tries = cell.tries + 1;
            self.pending.push(Cell { tries, ..cell });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(is_settled: impl Fn(&Cell) -> bool) -> Vec<(usize, usize, u32)> {
        let mut cells = Cells::new(None, 200, Some(4));
        let popped = std::iter::from_fn(|| {
            let cell = cells.pop()?;
            cells.follow(cell, is_settled(&cell));
            Some(cell)
        });
        let exact = popped.filter(|cell| cell.universe.sizes == Sizes::Exact);
        exact
            .map(|cell| (cell.least_n(), cell.length, cell.tries))
            .collect()
    }

    #[test]
    fn every_cell_comes_after_those_that_are_smaller_in_both_ways() {
        let order = order(|_| true);
        assert_eq!(order.len(), MAX_UNASKED_N * 5);
        for (position, (n, length, _)) in order.iter().enumerate() {
            let mut later = order[position + 1..].iter();
            assert!(later.all(|cell| cell.0 > *n || cell.1 > *length));
        }
    }

    #[test]
    fn a_small_cell_is_tried_again_before_large_ones_are_begun() {
        let order = order(|cell| cell.least_n() != 3 || cell.length != 3);
        let position = |cell| order.iter().position(|it| *it == cell).unwrap();
        assert!(position((3, 3, 1)) < position((5, 3, 0)));
    }
}

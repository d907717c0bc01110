//! The points at which one property is known to be violated, and the conditions that avoid them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Instant;

use itertools::Itertools;
use tracing::{debug, info};

use super::condition::{Condition, Point, coordinate, number, one_of};
use super::finder::{Finder, Sighting, broken_by};
use super::fit::{Fit, Good};
use super::space::Space;
use super::task::{Fault, Task};
use super::twins::{doubled, with_one_twin};
use crate::budget::thresholds::*;
use crate::lang::{Expr, Property, Relation};
use crate::logic::{Sizes, Universe};
use crate::semantics::{Run, largest_replayed_n};

pub(super) struct Survey<'a> {
    pub space: &'a Space,
    pub property: Property,
    /// Each run has been replayed at its point, which may lie beyond the space.
    pub violated: BTreeMap<Point, Run>,
    /// The most phases in a run that the solver is asked for.
    depth: usize,
    /// The n at which the solver has found no further run of that depth.
    searched: BTreeSet<i64>,
}

impl<'a> Survey<'a> {
    pub fn new(task: Task, space: &'a Space, property: Property) -> Self {
        // A violation mostly takes one phase more than a decision, or than the good phases.
        let needed = match property {
            Property::Termination => task.algorithm.good_phases.len(),
            _ => {
                let decisions = space.points().filter_map(|it| space.decides_in(it));
                decisions.max().unwrap_or(1).min(USUAL_DEPTH - 1)
            }
        };
        Self {
            space,
            property,
            violated: BTreeMap::new(),
            depth: (needed + 1).min(task.request.phases.unwrap_or(usize::MAX)),
            searched: BTreeSet::new(),
        }
    }

    pub fn is_open(&self, point: &Point) -> bool {
        self.space.contains(point) && !self.violated.contains_key(point)
    }

    /// Searches until no short run violates the conjunction that fits best, and returns that.
    pub fn conjecture(&mut self, task: Task) -> Result<Condition, Fault> {
        let started = Instant::now();
        for n in 1..=CONFIRMED_N.min(self.space.largest_n) {
            let is_cheap = started.elapsed() < task.share(SHARE_OF_SMALL_N);
            let is_promising = is_cheap && !self.violated.is_empty();
            if n > SEARCHED_N && !is_promising || !self.search_level(task, n, |_| true)? {
                break;
            }
        }
        let mut finder = Finder::new(task, self.property);
        loop {
            let condition = self.fit(task, &[]).conjunction();
            info!(
                "{:?}: `{}` avoids {} violated points",
                self.property,
                condition.text(task.algorithm),
                self.violated.len()
            );
            if !self.refute(task, &mut finder, &condition)? {
                return Ok(condition);
            }
        }
    }

    /// Looks for a run at each wanted point of this n. False if the solver gave up.
    pub fn search_level(
        &mut self,
        task: Task,
        n: i64,
        is_wanted: impl Fn(&Point) -> bool,
    ) -> Result<bool, Fault> {
        if self.searched.contains(&n) {
            return Ok(true);
        }
        let (mut finder, mut is_complete) = (Finder::new(task, self.property), true);
        for phases in 0..=self.depth {
            loop {
                let open = self.space.level(n).filter(|it| self.is_open(it));
                let open = open.filter(|it| is_wanted(it)).collect_vec();
                if open.is_empty() {
                    break;
                }
                match finder.find(Universe::exact(n as usize), phases, &one_of(open))? {
                    Sighting::Run(run) => drop(self.learn(task, run)),
                    sighting => {
                        is_complete &= matches!(sighting, Sighting::Nothing);
                        break;
                    }
                }
            }
        }
        debug!("{:?}: n = {n} is searched: {is_complete}", self.property);
        self.searched.extend(is_complete.then_some(n));
        Ok(is_complete)
    }

    /// Whether it finds a violation within the condition, among processes that are alike in groups.
    fn refute(
        &mut self,
        task: Task,
        finder: &mut Finder,
        condition: &Condition,
    ) -> Result<bool, Fault> {
        let up_to = |bound: i64| {
            let free = task.free_axes().into_iter().positions(|it| it);
            let bounds = free.flat_map(|axis| {
                let most = if axis == 0 { bound } else { 2 * bound };
                [
                    coordinate(axis).compared(Relation::LessOrEqual, number(most)),
                    coordinate(axis).compared(Relation::GreaterOrEqual, number(-most)),
                ]
            });
            Expr::all_of(bounds.chain([condition.formula()]))
        };
        let far = FAR_N.min(largest_replayed_n(task.algorithm) as i64);
        // With nothing known against it, the proof is likely to be quicker than the search.
        let kinds = if self.violated.is_empty() {
            &KINDS[..1]
        } else {
            &KINDS
        };
        for (&kinds, phases) in kinds.iter().cartesian_product(1..=self.depth) {
            let universe = Universe::of(kinds, Sizes::Weighted, None);
            let Sighting::Run(mut run) = finder.find(universe, phases, &up_to(far))? else {
                continue;
            };
            // A smaller run spreads further.
            for bound in [self.space.largest_n, self.space.largest_n / 2] {
                if run.instance.n as i64 > bound {
                    match finder.find(universe, phases, &up_to(bound))? {
                        Sighting::Run(smaller) => run = smaller,
                        _ => break,
                    }
                }
            }
            return Ok(self.learn(task, run));
        }
        Ok(false)
    }

    /// Takes in a run that has been replayed, and whatever follows from it. False if it is no news.
    pub fn learn(&mut self, task: Task, run: Run) -> bool {
        let Some(point) = Point::at(&run.instance).filter(|it| !self.violated.contains_key(it))
        else {
            return false;
        };
        if (self.depth + 1..=MAX_DEPTH).contains(&run.phases.len()) {
            self.depth = run.phases.len();
            self.searched.clear();
        }
        let (known, started) = (self.violated.len(), Instant::now());
        self.violated.insert(point.clone(), run);
        self.spread(task, point.clone());
        debug!(
            "{:?}: a run at {:?} spreads to {} points ({:.0?})",
            self.property,
            point.0,
            self.violated.len() - known,
            started.elapsed()
        );
        true
    }

    /// Replays a run at the points around its own, and with twins at those of a larger n.
    fn spread(&mut self, task: Task, start: Point) {
        let params = task.free_axes().into_iter().positions(|it| it).skip(1);
        let params = params.collect_vec();
        let beside = |point: &Point| {
            let steps = params.iter().cartesian_product([-1, 1]);
            steps.map(|(&axis, by)| point.moved(axis, by)).collect_vec()
        };
        let around = |centre: Point, least: i64| {
            params.iter().fold(vec![centre], |points, &axis| {
                let steps = points.iter().cartesian_product(least..=1);
                steps.map(|(point, by)| point.moved(axis, by)).collect()
            })
        };
        let (mut fresh, mut to_grow) = (vec![start], BTreeSet::new());
        let mut targets = Vec::<(Point, Rc<Vec<Run>>)>::new();
        while !task.is_over() {
            if let Some(point) = fresh.pop() {
                let run = self.violated[&point].clone();
                let reached = beside(&point).into_iter();
                fresh.extend(reached.filter(|it| self.replays(task, &run, it)));
                to_grow.insert(point);
            } else if let Some((target, runs)) = targets.pop() {
                let is_reached = runs.iter().any(|run| self.replays(task, run, &target));
                fresh.extend(is_reached.then_some(target));
            } else if let Some(point) = to_grow.pop_first() {
                // A run from deep within the violated points would not reach their edge.
                let is_inner = |it: &Point| !self.is_open(it);
                if beside(&point).iter().all(is_inner)
                    && self.space.level(point.n()).any(|it| self.is_open(it))
                {
                    continue;
                }
                let run = &self.violated[&point];
                let mut twice = point.moved(0, point.n());
                params.iter().for_each(|&axis| twice.0[axis] *= 2);
                let ways: [(_, &dyn Fn() -> Vec<Run>); 2] = [
                    (around(point.moved(0, 1), 0), &|| with_one_twin(run)),
                    (around(twice, -1), &|| vec![doubled(run)]),
                ];
                for (points, runs) in ways {
                    if points.iter().any(|it| self.is_open(it)) {
                        let runs = Rc::new(runs());
                        targets.extend(points.into_iter().map(|it| (it, runs.clone())));
                    }
                }
            } else {
                break;
            }
        }
    }

    /// Whether the run's choices break the property at this point, which was open.
    fn replays(&mut self, task: Task, run: &Run, point: &Point) -> bool {
        if !self.is_open(point) {
            return false;
        }
        let run = Run {
            instance: point.instance(),
            ..run.clone()
        };
        let breaks = broken_by(task, &run, self.property).is_some();
        self.violated.extend(breaks.then(|| (point.clone(), run)));
        breaks
    }

    /// Takes every open point to be safe, but for the suspects.
    pub fn fit<'s>(&'s self, task: Task, suspects: &'s [Point]) -> Fit<'s> {
        let mut good = self.good();
        good.retain(|(point, _)| !suspects.contains(point));
        let bad = self.violated.keys().chain(suspects).collect();
        Fit::new(good, bad, &task.free_axes())
    }

    /// What the open points within a condition are worth.
    pub fn worth(&self, condition: &Condition) -> i64 {
        let kept = self.good().into_iter().filter(|it| condition.holds(it.0));
        kept.map(|(_, worth)| worth).sum()
    }

    fn good(&self) -> Vec<Good<'a>> {
        let space = self.space;
        let is_lively = |point: &Point| space.is_lively(point, self.property);
        let has_life = space.points().any(is_lively);
        // Where decisions come later than the search looks, finding nothing means nothing.
        let is_late = |point: &Point| space.decides_in(point) > Some(self.depth);
        let is_all_late = space.points().filter(|it| is_lively(it)).all(is_late);
        let open = space.points().filter(|it| self.is_open(it));
        let open = open.filter(|it| is_all_late || !is_late(it));
        let worth = |point: &Point| match point.n() {
            _ if has_life && !is_lively(point) => IDLE_WORTH,
            n @ 1..=2 => WORTH * n / 4,
            _ => WORTH,
        };
        open.map(|point| (point, worth(point))).collect()
    }
}

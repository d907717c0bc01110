//! The small points that the file's own conditions admit, and what a run without loss does at each.

use std::collections::BTreeMap;

use fastrand::Rng;
use itertools::Itertools;

use super::condition::{Point, coordinate, linear, number};
use super::task::Task;
use crate::budget::thresholds::{ENOUGH_POINTS, LARGEST_N, LEAST_LEVELS, MAX_POINTS, STRAY_POINTS};
use crate::lang::{Algorithm, Expr, Property, Relation};
use crate::semantics::{
    Faulty, Instance, admits, full_phase, initial_state, may_start, random_inputs,
    random_instances, random_start,
};

pub(super) struct Space {
    points: BTreeMap<Point, Pace>,
    pub largest_n: i64,
}

/// What happens when no message is lost and all inputs are equal. It only guides the search.
#[derive(Clone, Copy, Default)]
struct Pace {
    /// The first phase that decides; 1 if the file has no `decide`.
    decides_in: Option<usize>,
    has_good_phases: bool,
}

impl Space {
    /// Each parameter goes from -1 to n + 1, which shows both sides of any threshold on a count.
    pub fn of(task: Task) -> Self {
        let (algorithm, set) = (task.algorithm, &task.request.params);
        let mut rng = Rng::with_seed(task.request.seed.into());
        let (mut points, mut largest_n) = (BTreeMap::new(), 0);
        for n in 1..=LARGEST_N {
            let values = set.iter().map(|set| match set {
                Some(value) => vec![value.clone()],
                None => (-1..=n + 1).map(Into::into).collect(),
            });
            let instances = values.multi_cartesian_product().map(|params| Instance {
                n: n as usize,
                params,
            });
            let mut level = instances
                .take_while(|_| !task.is_over())
                .filter(|it| admits(algorithm, it).is_ok())
                .collect_vec();
            if level.is_empty() {
                level = random_instances(algorithm, n as usize, set, &mut rng);
                level.truncate(STRAY_POINTS);
            }
            if points.len() + level.len() > MAX_POINTS {
                break;
            }
            let paced = level.iter().take_while(|_| !task.is_over());
            let paced =
                paced.filter_map(|it| Some((Point::at(it)?, pace(algorithm, it, &mut rng))));
            let paced = paced.collect_vec();
            if task.is_over() {
                break;
            }
            points.extend(paced);
            largest_n = n;
            if n >= LEAST_LEVELS && points.len() >= ENOUGH_POINTS {
                break;
            }
        }
        Self { points, largest_n }
    }

    /// The formula that the free parameters are in the range that [`Self::of`] goes through.
    pub fn window(task: Task) -> Expr {
        let free = task.free_axes().into_iter().positions(|it| it).skip(1);
        Expr::all_of(free.flat_map(|axis| {
            [
                coordinate(axis).compared(Relation::GreaterOrEqual, number(-1)),
                coordinate(axis).compared(Relation::LessOrEqual, linear(&[1], 1)),
            ]
        }))
    }

    /// By rising n.
    pub fn points(&self) -> impl Iterator<Item = &Point> {
        self.points.keys()
    }

    pub fn level(&self, n: i64) -> impl Iterator<Item = &Point> {
        let level = self.points.range(Point(vec![n])..Point(vec![n + 1]));
        level.map(|(point, _)| point)
    }

    pub fn contains(&self, point: &Point) -> bool {
        self.points.contains_key(point)
    }

    pub fn decides_in(&self, point: &Point) -> Option<usize> {
        self.points.get(point)?.decides_in
    }

    /// Whether the property seems to have something to be about.
    pub fn is_lively(&self, point: &Point, property: Property) -> bool {
        self.points.get(point).is_some_and(|pace| match property {
            Property::Termination => pace.has_good_phases,
            _ => pace.decides_in.is_some(),
        })
    }
}

fn pace(algorithm: &Algorithm, instance: &Instance, rng: &mut Rng) -> Pace {
    let inputs = vec![random_inputs(algorithm, 1, rng).remove(0); instance.n];
    let start = match may_start(algorithm, instance, &inputs, &Faulty::new()) {
        true => Some((inputs, Faulty::new())),
        false => random_start(algorithm, instance, rng),
    };
    let start = start.map(|(inputs, faulty)| initial_state(algorithm, instance, &inputs, &faulty));
    let Some(Ok(start)) = start else {
        return Pace::default();
    };
    let has_good_phases = (algorithm.good_phases.iter())
        .try_fold(start.clone(), |state, good| {
            let (_, outcome) = full_phase(algorithm, instance, &state, Some(&good.formula), rng)?;
            Some(outcome.state)
        })
        .is_some();
    let mut state = Some(start);
    // An algorithm may wait for one phase more than there can be faults.
    let mut decisions = (0..instance.n + 3).map_while(|_| {
        let (_, outcome) = full_phase(algorithm, instance, &state.take()?, None, rng)?;
        state = outcome.error.is_none().then_some(outcome.state);
        Some(!outcome.decided.is_empty() || !algorithm.decides())
    });
    Pace {
        decides_in: decisions.position(|decides| decides).map(|phase| phase + 1),
        has_good_phases,
    }
}

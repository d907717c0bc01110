//! From a conjecture to a proved condition: down to stronger ones until one is proved, and then up
//! again with the hints of that proof.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use itertools::Itertools;

use super::arithmetic::Arithmetic;
use super::condition::{Condition, Inequality, MAX_COORDINATE, Point};
use super::outcome::Standing;
use super::survey::Survey;
use super::task::{Fault, Statement, Task, unless_halted};
use crate::budget::thresholds::{SHARE_OF_SURVEY, SHARE_OF_WEAKENING};
use crate::driver::{Remark, Size, Verdict, as_block, lock};
use crate::lang::{Hints, Property};

/// The conjecture for each property, as far as there is one yet.
pub(super) type Conjectures = Mutex<BTreeMap<Property, Condition>>;

pub(super) struct Ladder<'a> {
    task: Task<'a>,
    pub survey: Survey<'a>,
    conjectures: &'a Conjectures,
    /// What fits the violations best, without `or` and with.
    fits: Vec<Condition>,
    /// Where a step of some proof failed.
    suspects: Vec<Point>,
    /// What has been tried with the present hints.
    tried: Vec<Rung>,
    proved: Option<Condition>,
    vacuous: Option<(Condition, String)>,
    /// Why the conjecture was not proved.
    obstacle: Option<String>,
    pub hints: Hints,
    pub warnings: Vec<Remark>,
}

#[derive(Clone, PartialEq)]
struct Rung {
    condition: Condition,
    /// The condition admits no other n than these.
    sizes: Vec<Size>,
}

impl<'a> Ladder<'a> {
    pub fn new(task: Task<'a>, survey: Survey<'a>, conjectures: &'a Conjectures) -> Self {
        let written = task.request.use_hints.then(|| task.algorithm.hints.clone());
        Self {
            task,
            survey,
            conjectures,
            fits: Vec::new(),
            suspects: Vec::new(),
            tried: Vec::new(),
            proved: None,
            vacuous: None,
            obstacle: None,
            hints: written.unwrap_or_default(),
            warnings: Vec::new(),
        }
    }

    pub fn climb(&mut self) -> Result<(), Fault> {
        let (task, property) = (self.task, self.survey.property);
        task.announce(property, "looking for violations");
        self.conjecture()?;
        while let Some((rung, time)) = self.next()? {
            let text = rung.condition.text(task.algorithm);
            task.announce(property, &format!("trying {text}"));
            let statement = Statement {
                property,
                region: rung.condition.formula(),
                sizes: &rung.sizes,
                hints: &self.hints,
            };
            let (verdict, warnings) = task.verify(statement, time)?;
            match verdict {
                Verdict::Proved(theorem) => {
                    task.announce(property, &format!("proved if {text}"));
                    // Later proofs would also warn of the hints that they were lent.
                    if self.proved.replace(rung.condition.clone()).is_none() {
                        self.warnings = warnings;
                        self.tried.clear();
                    }
                    self.hints = as_block(theorem.hints());
                }
                Verdict::Violated(run) => {
                    if self.survey.learn(task, *run) {
                        self.obstacle = None;
                        self.conjecture()?;
                    }
                }
                Verdict::Vacuous(remark) => {
                    (self.vacuous).get_or_insert((rung.condition.clone(), remark.message));
                }
                Verdict::Unknown(_, remark) => {
                    let step = remark.step.and_then(|step| Point::at(&step.run.instance));
                    self.suspects.extend(step);
                    self.obstacle.get_or_insert(remark.message);
                }
                Verdict::Bounded(_) => {}
            }
            self.tried.push(rung);
        }
        Ok(())
    }

    pub fn standing(&self) -> Standing {
        let conjecture = self.fits.first().filter(|it| self.survey.worth(it) > 0);
        match (&self.proved, &self.vacuous) {
            (Some(condition), _) => Standing::Proved(condition.clone()),
            (_, Some((condition, reason))) if self.obstacle.is_none() => {
                Standing::Vacuous(condition.clone(), reason.clone())
            }
            _ => {
                let stopped = self.task.stop.reason().map(|reason| reason.to_string());
                let reason = self.obstacle.clone().or(stopped).unwrap_or_else(|| {
                    match self.survey.violated.is_empty() {
                        true => "the parameter conditions cannot hold".into(),
                        false => "the violations leave no region that could be proved".into(),
                    }
                });
                Standing::Unknown(conjecture.cloned(), reason)
            }
        }
    }

    fn conjecture(&mut self) -> Result<(), Fault> {
        let time = self.task.share(SHARE_OF_SURVEY);
        let stop = &self.task.stop_after(time.min(self.task.time_left() / 2));
        let conjunction = self.survey.conjecture(Task { stop, ..self.task })?;
        if self.task.is_over() {
            self.fits.clear();
            return Ok(());
        }
        lock(self.conjectures).insert(self.survey.property, conjunction.clone());
        let wider = (self.survey.fit(self.task, &[])).widened(conjunction.clone());
        self.fits = vec![conjunction, wider];
        Ok(())
    }

    /// What to try next, and for how long.
    fn next(&self) -> Result<Option<(Rung, Duration)>, Fault> {
        let task = self.task;
        let Some(mut arithmetic) = unless_halted(Arithmetic::new(task))? else {
            return Ok(None);
        };
        let worth = |rung: &Rung| self.survey.worth(&rung.condition);
        let to_beat = self.proved.as_ref().map(|it| self.survey.worth(it));
        let mut rungs = Vec::new();
        for Rung { condition, sizes } in self.rungs() {
            let is_possible = unless_halted(arithmetic.is_possible(&condition.formula()))?;
            let Some(condition) = unless_halted(arithmetic.shortened(condition))? else {
                return Ok(None);
            };
            let rung = Rung { condition, sizes };
            let is_new = !self.tried.contains(&rung) && !rungs.contains(&rung);
            if is_new && is_possible == Some(true) && Some(worth(&rung)) > to_beat {
                rungs.push(rung);
            }
        }
        let left = task.time_left();
        let time = match (to_beat, rungs.len()) {
            (Some(_), _) => task.share(SHARE_OF_WEAKENING).min(left),
            (None, 1) => left,
            // A stronger condition is seldom easier to prove, so the best guess gets the most.
            (None, _) => left * 2 / 3,
        };
        if to_beat.is_some() {
            rungs.sort_by_key(|rung| -worth(rung));
        }
        let first = rungs.into_iter().next().filter(|_| !task.is_over());
        Ok(first.map(|rung| (rung, time)))
    }

    /// The conditions that are worth trying, the most promising first.
    fn rungs(&self) -> Vec<Rung> {
        let Some(best) = self.fits.first() else {
            return Vec::new();
        };
        // A proof may need what another property needs, as liveness may rest on safety.
        let joint = (lock(self.conjectures).values()).fold(best.clone(), Condition::and);
        let cautious = (!self.suspects.is_empty())
            .then(|| self.survey.fit(self.task, &self.suspects).conjunction());
        let with_margin = changed(&joint, |inequality| inequality.least += 1);
        // Such as `n > 4t` for `n > 3t`.
        let steeper = changed(&joint, |inequality| {
            let params = inequality.factors.iter_mut().skip(1);
            params.for_each(|factor| *factor -= i64::from(*factor < 0));
        });
        let stronger = [steeper, with_margin].map(|it| it.and(&joint));
        let conditions = [best.clone(), joint]
            .into_iter()
            .chain(self.fits.last().cloned())
            .chain(cautious)
            .chain(stronger);
        let asked = &self.task.request.sizes;
        let limited = |condition: Condition| {
            let only = only_at(asked, self.task.free_axes().len())?;
            let (condition, sizes) = (condition.and(&only), asked.clone());
            Some(Rung { condition, sizes })
        };
        if self.task.request.engine.spells_out() {
            return conditions.filter_map(limited).collect();
        }
        let sizes = vec![Size::All];
        let mut rungs = (conditions.map(|condition| Rung {
            condition,
            sizes: sizes.clone(),
        }))
        .collect_vec();
        // What cannot be proved for all n may be for those that were asked for.
        rungs.splice(2..2, limited(best.clone()));
        rungs
    }
}

fn changed(condition: &Condition, change: impl Fn(&mut Inequality)) -> Condition {
    let mut changed = condition.clone();
    changed.clauses.iter_mut().flatten().for_each(change);
    changed
}

/// That n is one of these; `None` if one of them is `all`.
fn only_at(sizes: &[Size], axes: usize) -> Option<Condition> {
    let numbers = sizes.iter().sorted().map(|size| match size {
        Size::Fixed(n) => i64::try_from(*n).ok().filter(|n| *n <= MAX_COORDINATE),
        Size::All => None,
    });
    let numbers: Vec<i64> = numbers.collect::<Option<_>>()?;
    let from = |n: i64| Inequality::along(0, axes, 1, n);
    let up_to = |n: i64| Inequality::along(0, axes, -1, -n);
    let mut condition = Condition::all_of([from(*numbers.first()?), up_to(*numbers.last()?)]);
    let gaps = numbers.iter().tuple_windows().filter(|(a, b)| *a + 1 < **b);
    (condition.clauses).extend(gaps.map(|(&a, &b)| vec![up_to(a), from(b)]));
    Some(condition)
}

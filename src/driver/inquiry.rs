//! Whether there is anything for a proof to be about: for each goal, a run that reaches it or a
//! proof that none does.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use itertools::Itertools;
use tracing::debug;

use super::board::Board;
use super::content::{Content, Lack, Phase};
use super::explain::halted;
use super::prover::Prover;
use super::request::{Engine, Request};
use super::setting::Setting;
use crate::budget::content::*;
use crate::kernel::{Claim, Hint, Kernel};
use crate::lang::{Algorithm, Int, Property};
use crate::search::{
    Goal, Need, Witnesses, above, branch_goals, conditions, gaps, goals, large_n, later_phases,
    marked, witnessed_sizes,
};
use crate::smt::Stop;
use crate::tactics::Halt;

#[derive(Clone, Copy)]
pub(super) struct Inquiry<'a> {
    pub algorithm: &'a Algorithm,
    pub params: &'a [Option<Int>],
    pub properties: &'a [Property],
    pub written: &'a [Hint],
    pub setting: Setting<'a>,
    /// Where it posts the claims that are empty, and sees which are violated.
    pub board: &'a Board<'a>,
}

/// One list of goals, as far as it is settled.
struct Pursuit<'p> {
    inquiry: Inquiry<'p>,
    goals: &'p [Goal],
    witnesses: Witnesses<'p>,
    /// No run reaches these above the n of their witnesses.
    refuted: BTreeSet<usize>,
    /// They end the work on what can make a claim empty, and on what can only give a warning.
    stops: [Stop; 2],
    phase: &'p Phase,
}

impl Inquiry<'_> {
    /// Dead code is sought only if `with_branches`, and if nothing else explains it.
    pub fn run(self, kernel: &Kernel, with_branches: bool) -> Content {
        let mut content = Content::default();
        let ended = self.fill(&mut content, kernel, with_branches);
        content.cut = ended.err().as_ref().map(halted);
        content
    }

    fn fill(self, content: &mut Content, kernel: &Kernel, with_branches: bool) -> Result<(), Halt> {
        let (algorithm, lacks) = (self.algorithm, &mut content.lacks);
        let enough = self.setting.n.map_or_else(|| large_n(algorithm), |_| 1);
        let goals = goals(algorithm, self.properties);
        let mut ended = self.pursue(&goals, (enough, &Phase::First), WARNING_TIME, lacks);
        let has_runs = |lacks: &[Lack]| {
            (lacks.iter()).all(|it| !matches!(it.need, Need::Parameters | Need::Run))
        };
        for (number, algorithm) in &later_phases(algorithm) {
            if has_runs(lacks) {
                let phase = number.clone().map_or(Phase::Late, Phase::Numbered);
                let later = Inquiry { algorithm, ..self };
                ended = ended.and(later.pursue(&goals[..2], (enough, &phase), WARNING_TIME, lacks));
            }
        }
        content.gaps = gaps(kernel.model(), |model, fact| {
            self.setting.is_impossible(model, vec![fact])
        });
        if with_branches && lacks.is_empty() {
            let anywhere = Inquiry {
                params: &vec![None; self.params.len()],
                setting: Setting {
                    n: None,
                    engine: Engine::Auto,
                    ..self.setting
                },
                ..self
            };
            let goals = branch_goals(algorithm);
            ended = ended.and(anywhere.pursue(&goals, (1, &Phase::First), BRANCH_TIME, lacks));
        }
        ended
    }

    /// Adds to `lacks` the goals that no run is seen to reach at `enough` processes.
    fn pursue(
        self,
        goals: &[Goal],
        (enough, phase): (u64, &Phase),
        time: Duration,
        lacks: &mut Vec<Lack>,
    ) -> Result<(), Halt> {
        let (stop, now) = (self.setting.stop, Instant::now());
        let mut pursuit = Pursuit {
            inquiry: self,
            goals,
            witnesses: Witnesses::new(goals, enough, self.setting.seed),
            refuted: BTreeSet::new(),
            stops: [VERDICT_TIME, time].map(|time| stop.child_until(now + time)),
            phase,
        };
        let ended = STAGES.iter().try_for_each(|stage| pursuit.perform(*stage));
        let unmet = (0..goals.len()).filter(|goal| !pursuit.witnesses.is_met(*goal));
        let is_told = |goal: usize| {
            let is_own = pursuit.refuted.contains(&goal) && !pursuit.is_explained(goal);
            is_own || pursuit.causes(goal).next().is_none()
        };
        lacks.extend(unmet.filter(|it| is_told(*it)).map(|it| pursuit.lack(it)));
        ended.and(self.setting.scope(self.algorithm, self.params).go_on())
    }

    /// Whether it can be shown that no run above `bound` processes reaches the goal.
    fn refutes(self, goal: &Goal, bound: u64, depth: Depth) -> bool {
        let (algorithm, claim) = match goal.need {
            Need::Parameters => {
                let mut unconditional = self.algorithm.clone();
                unconditional.initially.clear();
                (unconditional, None)
            }
            Need::Run | Need::GoodPhases => (self.algorithm.clone(), None),
            Need::Decision => (marked(self.algorithm, &[]), Some(Claim::NeverDecides)),
            _ => {
                let never = Claim::Property(Property::User(0));
                (marked(self.algorithm, &[goal]), Some(never))
            }
        };
        let algorithm = above(algorithm, bound);
        let kernel = || Kernel::new(&algorithm, self.params, self.setting.n);
        match (claim, depth) {
            (None, Depth::Inferred) | (Some(_), Depth::Network) => false,
            (None, _) => {
                let mut model = kernel().model().clone();
                let facts = conditions(&mut model.encoder, goal.need);
                self.setting.is_impossible(&model, facts)
            }
            (Some(claim), _) => {
                let infers = depth == Depth::Inferred;
                let prover = Prover {
                    kernel: &kernel(),
                    params: self.params,
                    written: if infers { self.written } else { &[] },
                    setting: self.setting,
                    board: None,
                    infers,
                };
                !prover.prove(&[claim]).theorems.is_empty()
            }
        }
    }
}

impl Pursuit<'_> {
    fn perform(&mut self, stage: Stage) -> Result<(), Halt> {
        let open = (0..self.goals.len()).filter(|it| self.is_open(*it));
        let open = open.collect_vec();
        let Some(stop) = open.iter().map(|it| self.stop_of(*it)).min() else {
            return Ok(());
        };
        debug!("{stage:?} for {} goals that no run has reached", open.len());
        let stop = self.stops[stop].clone();
        let inquiry = self.inquiry;
        let scope = (inquiry.setting.until(&stop)).scope(inquiry.algorithm, inquiry.params);
        match stage {
            Stage::Interpret(runs, phases) => self.witnesses.interpret(scope, &open, runs, phases),
            Stage::Solve(kinds, phases, effort) => {
                let solved = self.witnesses.solve(scope, &open, (kinds, phases), effort);
                if let Err(halt @ Halt::Broken(_)) = solved {
                    return Err(halt);
                }
            }
            Stage::Refute(depth) => open.into_iter().for_each(|goal| self.refute(goal, depth)),
        }
        Ok(())
    }

    fn refute(&mut self, goal: usize, depth: Depth) {
        if !self.is_open(goal) {
            return;
        }
        let inquiry = Inquiry {
            setting: self.inquiry.setting.until(&self.stops[self.stop_of(goal)]),
            ..self.inquiry
        };
        let bound = self.witnesses.reached(goal);
        if inquiry.refutes(&self.goals[goal], bound, depth) {
            self.refuted.insert(goal);
            let lack = self.lack(goal);
            let empty = inquiry.properties.iter().copied();
            let empty = empty.filter(|it| lack.is_fatal() && lack.need.concerns(*it));
            empty.for_each(|property| inquiry.board.vacuous(property));
        }
    }

    fn stop_of(&self, goal: usize) -> usize {
        usize::from(!self.lack(goal).is_fatal())
    }

    fn is_open(&self, goal: usize) -> bool {
        let (need, Inquiry { board, .. }) = (self.goals[goal].need, self.inquiry);
        let mut properties = self.inquiry.properties.iter();
        !self.witnesses.is_met(goal)
            && !self.refuted.contains(&goal)
            && !self.is_explained(goal)
            && self.stops[self.stop_of(goal)].reason().is_none()
            && properties.any(|it| need.concerns(*it) && !board.is_violated(*it))
    }

    /// The goals before this one that runs reach no more than it.
    fn causes(&self, goal: usize) -> impl Iterator<Item = usize> {
        let earlier = std::iter::successors(self.goals[goal].after, |it| self.goals[*it].after);
        let reached = self.witnesses.reached(goal);
        earlier
            .filter(move |it| !self.witnesses.is_met(*it) && self.witnesses.reached(*it) <= reached)
    }

    /// Whether the lack of an earlier goal says all that there is to say of this one.
    fn is_explained(&self, goal: usize) -> bool {
        let is_fatal = self.lack(goal).is_fatal();
        (self.causes(goal))
            .any(|it| self.refuted.contains(&it) && (!is_fatal || self.lack(it).is_fatal()))
    }

    fn lack(&self, goal: usize) -> Lack {
        Lack {
            need: self.goals[goal].need,
            span: self.goals[goal].span,
            seen: self.witnesses.reached(goal),
            is_certain: self.refuted.contains(&goal),
            phase: self.phase.clone(),
        }
    }
}

/// The content at as many of the rising `sizes` as can be settled together, given that for all n.
pub(super) fn content_by_size(
    (algorithm, request): (&Algorithm, &Request),
    setting: Setting,
    all: &Content,
    sizes: &[u64],
) -> BTreeMap<u64, Content> {
    let lacks = all.lacks.iter().filter(|lack| !lack.is_dead_code());
    if all.cut.is_some() || lacks.clone().any(|lack| !lack.is_certain) {
        return BTreeMap::new();
    }
    let goals = goals(algorithm, &request.properties);
    let scope = setting.scope(algorithm, &request.params);
    // For each n, the goals that no run reaches, and whether an earlier one explains that.
    let mut unmet = BTreeMap::from_iter(sizes.iter().map(|n| (*n, BTreeMap::new())));
    for (position, goal) in goals.iter().enumerate() {
        let is_own =
            |it: &&Lack| (it.need, it.span, &it.phase) == (goal.need, goal.span, &Phase::First);
        let (bound, mut open) = (lacks.clone().find(is_own).map(|it| it.seen), Vec::new());
        for (&n, unmet) in &mut unmet {
            let is_explained = goal.after.is_some_and(|it| unmet.contains_key(&it));
            match is_explained || bound.is_some_and(|bound| n > bound) {
                true => unmet.extend([(position, is_explained)]),
                false => open.push(n),
            }
        }
        let settled = witnessed_sizes(scope, goal, &open, request.timeout).unwrap_or_default();
        for n in open {
            match settled.get(&n) {
                Some(true) => {}
                Some(false) => unmet.entry(n).or_default().extend([(position, false)]),
                None => drop(unmet.remove(&n)),
            }
        }
    }
    let content = |(n, unmet): (u64, BTreeMap<usize, bool>)| {
        let own = unmet.iter().filter(|(_, is_explained)| !**is_explained);
        let own = own.map(|(goal, _)| (goals[*goal].need, goals[*goal].span, Phase::First));
        let later = (lacks.clone()).filter(|lack| lack.phase != Phase::First && n > lack.seen);
        let later = later.map(|lack| (lack.need, lack.span, lack.phase.clone()));
        let lacks = own.chain(later).map(|(need, span, phase)| Lack {
            need,
            span,
            seen: 0,
            is_certain: true,
            phase,
        });
        let content = Content {
            lacks: lacks.collect(),
            gaps: all.gaps.clone(),
            cut: None,
        };
        (n, content)
    };
    unmet.into_iter().map(content).collect()
}

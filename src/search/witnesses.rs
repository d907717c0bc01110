//! Whether there is anything for a proof to be about.

use std::collections::BTreeMap;

use fastrand::Rng;
use itertools::Itertools;

use super::scope::Scope;
use super::unroll::Unrolling;
use crate::budget::search::{MAX_INTERPRETED_N, WITNESS_EFFORT};
use crate::lang::{Algorithm, Property, Timing};
use crate::logic::{Encoder, Sharing, Sizes, Sort, TRUE, Term, Universe};
use crate::semantics::{Instance, initial_state, random_faulty, random_inputs};
use crate::semantics::{instances, some_phase};
use crate::smt::Answer;
use crate::tactics::{Halt, Probe};

/// What must be possible for a proof to mean something. Each but the first implies `Run`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    Parameters,
    Run,
    GoodPhases,
    Decision,
}

pub(crate) struct Inquiry<'a> {
    algorithm: &'a Algorithm,
    scope: Scope<'a>,
    is_impossible: &'a dyn Fn(Need) -> bool,
    open: BTreeMap<Need, bool>,
}

impl Need {
    pub fn concerns(self, property: Property) -> bool {
        match self {
            Self::Parameters | Self::Run => true,
            Self::GoodPhases => property == Property::Termination,
            Self::Decision => matches!(
                property,
                Property::Agreement | Property::Validity | Property::Unanimity
            ),
        }
    }

    pub fn wish(self) -> &'static str {
        match self {
            Self::Parameters => "the parameter conditions can hold",
            Self::Run => "the assumptions admit a run",
            Self::GoodPhases => "the good phases can happen",
            Self::Decision => "any `decide` can run",
        }
    }
}

impl Inquiry<'_> {
    /// The needs that have no witness, and whether each is impossible.
    pub fn unmet(
        scope: Scope,
        properties: &[Property],
        is_impossible: &dyn Fn(Need) -> bool,
    ) -> BTreeMap<Need, bool> {
        let needs = [
            Need::Parameters,
            Need::Run,
            Need::GoodPhases,
            Need::Decision,
        ]
        .into_iter();
        let needs = needs.filter(|need| properties.iter().any(|it| need.concerns(*it)));
        let mut inquiry = Inquiry {
            algorithm: scope.algorithm,
            scope,
            is_impossible,
            open: needs.map(|need| (need, false)).collect(),
        };
        // What a halt leaves open is reported as unsettled.
        let _ = inquiry.run();
        inquiry.open
    }

    fn run(&mut self) -> Result<(), Halt> {
        self.interpret(3, 6);
        self.solve(2, 2)?;
        self.refute(&[Need::Parameters, Need::Run, Need::GoodPhases]);
        self.interpret(8, 150);
        self.solve(3, 3)?;
        self.refute(&[Need::Decision]);
        self.solve(4, 5)
    }

    fn unsettled(&self) -> Vec<Need> {
        let is_moot = |need: &Need| {
            [Need::Parameters, Need::Run]
                .iter()
                .any(|basic| basic < need && matches!(self.open.get(basic), Some(true)))
        };
        self.open
            .iter()
            .filter(|(need, is_refuted)| !**is_refuted && !is_moot(need))
            .map(|(need, _)| *need)
            .collect()
    }

    fn witness(&mut self, need: Need) {
        self.open
            .retain(|other, _| *other != need && *other > need.min(Need::Run));
    }

    fn interpret(&mut self, runs: usize, phases: usize) {
        let mut rng = Rng::with_seed(self.scope.solver.seed.into());
        let sizes = self.scope.n.map_or(vec![3, 1, 2, 4, 5, 7], |n| vec![n]);
        for n in sizes.into_iter().filter(|n| *n <= MAX_INTERPRETED_N) {
            for (run, instance) in (0..runs).cartesian_product(instances(
                self.algorithm,
                self.scope.params,
                n as usize,
                3,
                &mut rng,
            )) {
                if self.unsettled().is_empty() {
                    return;
                }
                self.witness(Need::Parameters);
                self.follow(&instance, run, phases, &mut rng);
            }
        }
    }

    /// The first runs are without loss, and the very first is unanimous.
    fn follow(
        &mut self,
        instance: &Instance,
        run: usize,
        phases: usize,
        rng: &mut Rng,
    ) -> Option<()> {
        let (algorithm, mut stage) = (self.algorithm, 0);
        let mut inputs = random_inputs(algorithm, instance.n, rng);
        if run == 0 {
            inputs = vec![inputs[0].clone(); instance.n];
        }
        let faulty = random_faulty(algorithm, instance, rng);
        let mut state = initial_state(algorithm, instance, &inputs, &faulty).ok()?;
        for _ in 0..phases {
            if self.unsettled().is_empty() || self.scope.solver.stop.reason().is_some() {
                break;
            }
            let wanted = algorithm
                .good_phases
                .get(stage)
                .filter(|_| self.open.contains_key(&Need::GoodPhases));
            let good = wanted.and_then(|good| {
                some_phase(
                    algorithm,
                    instance,
                    &state,
                    Some(&good.formula),
                    run < 2,
                    rng,
                )
            });
            stage = match good {
                Some(_) => stage + 1,
                None => algorithm
                    .good_phases
                    .iter()
                    .take(stage + 1)
                    .rposition(|good| good.timing != Timing::Next)
                    .unwrap_or(0),
            };
            let (_, outcome) =
                good.or_else(|| some_phase(algorithm, instance, &state, None, run < 2, rng))?;
            let seen = [
                (Need::Run, true),
                (Need::GoodPhases, stage == algorithm.good_phases.len()),
                (Need::Decision, !outcome.decided.is_empty()),
            ];
            seen.into_iter()
                .filter(|(_, is_seen)| *is_seen)
                .for_each(|(need, _)| self.witness(need));
            state = outcome.error.is_none().then_some(outcome.state)?;
        }
        Some(())
    }

    /// Looks among runs of up to so many kinds of process; a weighted model is a real run.
    fn solve(&mut self, kinds: usize, phases: usize) -> Result<(), Halt> {
        if self.unsettled().is_empty() {
            return Ok(());
        }
        let n = self.scope.n;
        let mut unrolling = Unrolling::new(self.algorithm, self.scope.params);
        let kinds = (1..=kinds).filter(|kinds| n.is_none_or(|n| *kinds as u64 <= n));
        for (kinds, phases) in kinds.cartesian_product(1..=phases) {
            let universe = unrolling.adapt(Universe::of(kinds, Sizes::Weighted, n));
            for need in self.unsettled().into_iter().rev() {
                if self.open.contains_key(&need) {
                    let length = match need {
                        Need::Parameters => 0,
                        Need::Run => 1,
                        Need::GoodPhases => self.algorithm.good_phases.len() + phases - 1,
                        Need::Decision => phases,
                    };
                    let mut facts = unrolling.run_of(length, universe);
                    facts.push(match need {
                        Need::GoodPhases => unrolling.ends_good(length),
                        Need::Decision => unrolling.decides(length, 0, None),
                        _ => TRUE,
                    });
                    let mut probe = Probe::new(self.scope.solver, universe)?;
                    probe.assume(&unrolling.encoder.terms, &facts)?;
                    if probe.check(&[], Some(WITNESS_EFFORT))? == Answer::Sat {
                        self.witness(need);
                    }
                }
            }
        }
        Ok(())
    }

    fn refute(&mut self, needs: &[Need]) {
        for &need in needs {
            if self.unsettled().contains(&need) && (self.is_impossible)(need) {
                self.open.insert(need, true);
            }
        }
    }
}

/// What any run that meets the need satisfies, whatever its states are.
pub(crate) fn conditions(encoder: &mut Encoder, need: Need) -> Vec<Term> {
    let (mut facts, mut earliest) = (Vec::new(), encoder.terms.int(1));
    if need == Need::Run {
        let state = encoder.stateless(earliest);
        facts.push(
            encoder
                .environment(&state, &Sharing::none(encoder.algorithm))
                .assumed,
        );
    }
    for good in encoder
        .algorithm
        .good_phases
        .iter()
        .filter(|_| need == Need::GoodPhases)
    {
        let phase = match good.timing {
            Timing::Next => earliest,
            _ => encoder.terms.fresh("phase", 0, Sort::Int),
        };
        let state = encoder.stateless(phase);
        let environment = encoder.environment(&state, &Sharing::none(encoder.algorithm));
        facts.extend([
            encoder.terms.at_most(earliest, phase),
            environment.assumed,
            encoder.holds(&good.formula, state.under(&environment)),
        ]);
        earliest = encoder.terms.offset(phase, 1);
    }
    facts
}

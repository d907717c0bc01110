//! Runs inference for the claims that want a plan, the lowest tier first.

use std::collections::BTreeMap;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::setting::Setting;
use crate::budget::infer::MAX_N;
use crate::budget::prover::TURN;
use crate::infer::{Advance, Inference};
use crate::kernel::{Claim, Hint, Kernel, Sequent};
use crate::lang::Int;
use crate::tactics::{Counterexample, Halt};

pub(super) enum Order {
    Propose,
    /// A sequent of the last proposal fails, or the prover is stuck on it.
    Mend(Sequent, Option<Box<Counterexample>>),
    /// These sequents have made a theorem.
    Establish(Vec<Sequent>),
    Drop,
}

#[derive(Default)]
struct Interest {
    is_wanted: bool,
    /// By source: the time spent, unless it is exhausted.
    spent: Vec<Option<Duration>>,
    proposer: usize,
}

pub(super) struct Guesser<'s, 'a> {
    pub kernel: &'s Kernel<'a>,
    pub params: &'s [Option<Int>],
    pub written: &'s [Hint],
    pub setting: Setting<'s>,
}

impl Guesser<'_, '_> {
    /// Reports each proposal, each exhausted claim, and with `Working` each claim that comes into doubt.
    pub fn run(
        self,
        orders: &Receiver<(Claim, Order)>,
        report: impl Fn(Claim, Result<Advance, Halt>),
    ) {
        // Small instances teach the most, but an algorithm may be right at one n and wrong at them.
        let only = self.setting.n.filter(|n| *n <= MAX_N as u64);
        let sizes = [None, only].into_iter().dedup().collect_vec();
        let mut sources = sizes.iter().map(|_| None).collect_vec();
        let mut interests = BTreeMap::<Claim, Interest>::new();
        let mut established = Vec::new();
        while self.setting.stop.reason().is_none() {
            let wanted = interests.iter().filter(|(_, interest)| interest.is_wanted);
            let turns = wanted.flat_map(|(claim, interest)| {
                let tier = |source: usize| {
                    sources[source]
                        .as_ref()
                        .map_or(0, |it: &Inference| it.tier(*claim))
                };
                let open = interest.spent.iter().enumerate();
                open.filter_map(move |(source, spent)| {
                    Some((
                        tier(source),
                        source,
                        (*spent)?.as_millis() / TURN.as_millis(),
                        *claim,
                    ))
                })
                .collect_vec()
            });
            let next = turns.min();
            let order = match next {
                Some(_) => orders.try_recv().ok(),
                None => orders.recv().ok(),
            };
            match (order, next) {
                (Some((_, Order::Establish(sequents))), _) => established.extend(sequents),
                (Some((claim, order)), _) => {
                    let interest = interests.entry(claim).or_default();
                    interest.spent.resize(sizes.len(), Some(Duration::ZERO));
                    match (order, &mut sources[interest.proposer]) {
                        (Order::Mend(sequent, Some(example)), Some(source)) => {
                            source.learn(claim, &sequent, &example)
                        }
                        (Order::Mend(sequent, None), Some(source)) => source.avoid(claim, &sequent),
                        (order, _) => interest.is_wanted = !matches!(order, Order::Drop),
                    }
                }
                (None, Some((_, position, _, claim))) => {
                    let started = Instant::now();
                    let source = sources[position].get_or_insert_with(|| {
                        Inference::new(
                            self.kernel.model(),
                            self.params,
                            sizes[position],
                            self.written,
                            self.setting.solver(),
                        )
                    });
                    source.build_on(&established);
                    let doubted = source.doubts(claim);
                    let (advance, interest) =
                        (source.advance(claim), interests.entry(claim).or_default());
                    let spent = &mut interest.spent[position];
                    *spent = spent.map(|spent| spent + started.elapsed());
                    match advance {
                        Ok(Advance::Working) if source.doubts(claim) == doubted => continue,
                        Ok(Advance::Working) => {}
                        Ok(Advance::Proposal(_)) => {
                            (interest.is_wanted, interest.proposer) = (false, position)
                        }
                        Ok(Advance::Exhausted(_)) | Err(_) => {
                            *spent = None;
                            if !matches!(advance, Err(Halt::Broken(_)))
                                && interest.spent.iter().any(Option::is_some)
                            {
                                continue;
                            }
                        }
                    }
                    report(claim, advance);
                }
                (None, None) => return,
            }
        }
    }
}

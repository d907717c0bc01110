//! One obligation: proved, refuted by a real step, or left open.

use itertools::Itertools;

use super::probe::{Halt, Probe};
use super::select::{Options, Selection, select};
use super::{Counterexample, Evidence, Method, Outcome, Worker};
use crate::encode::{Encoder, Lemma, Sizes, Style, Universe, quantified_script};
use crate::prove::obligation::{Kind, Obligation};
use crate::prove::{Engine, MAX_EXACT_N};
use crate::solver::Answer;
use crate::term::Term;

/// Up to this n, sizes spelt out are no slower than lemmas.
const DIRECTLY_UP_TO: usize = 4;
/// The most kinds of process in a counterexample.
const MAX_KINDS: usize = 5;

/// What the counting engine does, in order. Efforts are in milliseconds.
#[derive(Clone, Copy, Debug)]
enum Move {
    /// Selects lemmas over so many processes.
    Select(usize),
    Quantify(Style, u32),
}

const OPENING: &[Move] = &[
    Move::Select(2),
    Move::Select(3),
    Move::Quantify(Style::Triggered, 200),
    Move::Quantify(Style::Native, 200),
    Move::Select(4),
    Move::Select(1),
    Move::Quantify(Style::Saturating, 400),
    Move::Quantify(Style::Triggered, 600),
    Move::Quantify(Style::Native, 600),
];

const ENDGAME: &[Move] = &[
    Move::Select(5),
    Move::Quantify(Style::Triggered, 2000),
    Move::Quantify(Style::Native, 2000),
    Move::Quantify(Style::Saturating, 2000),
    Move::Select(6),
    Move::Quantify(Style::Triggered, 10_000),
    Move::Quantify(Style::Native, 10_000),
    Move::Quantify(Style::Saturating, 10_000),
];

const SELECTION_EFFORT: u32 = 4000;

pub(super) struct Attempt<'w, 's, 'a> {
    worker: &'w mut Worker<'s>,
    encoder: &'w mut Encoder<'a>,
    obligation: &'w Obligation,
    query: Vec<Term>,
    /// Those that served other obligations, and then those that this one seems to need.
    lemmas: Vec<Lemma>,
    upper_bounds: bool,
}

impl<'w, 's, 'a> Attempt<'w, 's, 'a> {
    pub fn new(
        worker: &'w mut Worker<'s>,
        encoder: &'w mut Encoder<'a>,
        obligation: &'w Obligation,
        lemmas: Vec<Lemma>,
    ) -> Self {
        Self {
            query: obligation.query(encoder),
            worker,
            encoder,
            obligation,
            lemmas,
            upper_bounds: false,
        }
    }

    pub fn discharge(mut self) -> Result<Outcome, Halt> {
        let setting = self.worker.setting;
        let exact_n = setting.n.filter(|n| *n <= MAX_EXACT_N).map(|n| n as usize);
        match (setting.engine, exact_n) {
            (Engine::Exact, Some(n)) => self.exactly(n),
            (Engine::Auto, Some(n)) => match self.count(&[OPENING])? {
                Outcome::Open => self.exactly(n),
                settled => Ok(settled),
            },
            _ => self.count(&[OPENING, ENDGAME]),
        }
    }

    fn count(&mut self, plans: &[&[Move]]) -> Result<Outcome, Halt> {
        use Kind as K;
        let seldom_counts = !matches!(
            self.obligation.kind,
            K::FirstDecision
                | K::Stability
                | K::GoodPhases(_)
                | K::BetweenKept(_)
                | K::UnanimousStart
        );
        if seldom_counts
            && let Some(evidence) = self.quantify(Vec::new(), Style::Triggered, 50, 0)?
        {
            return Ok(Outcome::Holds(evidence));
        }
        let custom = std::env::var("PLAN").ok().map(|plan| {
            plan.split(',')
                .map(|m| match m.parse::<u32>().unwrap() {
                    k @ ..10 => Move::Select(k as usize),
                    e => Move::Quantify(Style::Triggered, e),
                })
                .collect_vec()
        });
        let custom = custom.as_ref().map(|c| [&c[..]]);
        let plans = custom.as_ref().map_or(plans, |c| &c[..]);
        for (number, &next) in plans.iter().copied().flatten().enumerate() {
            match next {
                Move::Quantify(style, effort) => {
                    if let Some(evidence) =
                        self.quantify(self.lemmas.clone(), style, effort, number)?
                    {
                        return Ok(Outcome::Holds(evidence));
                    }
                }
                Move::Select(processes) => match self.select_or_refute(processes) {
                    Ok(Some(outcome)) => return Ok(outcome),
                    Ok(None) | Err(Halt::TooLarge) => {}
                    Err(halt) => return Err(halt),
                },
            }
        }
        Ok(Outcome::Open)
    }

    fn exactly(&mut self, n: usize) -> Result<Outcome, Halt> {
        if n > DIRECTLY_UP_TO {
            for processes in [2, 3, 4] {
                if let Some(refuted @ Outcome::Fails(_)) = self.select_or_refute(processes)? {
                    return Ok(refuted);
                }
            }
            // Over all n processes, abstract sizes only forget things: a refutation is a proof.
            let options = Options {
                effort: None,
                upper_bounds: false,
                minimise: false,
            };
            if let (Selection::Enough(lemmas), size) =
                (self.select(n, options)?, self.worker.last_size)
            {
                return Ok(Outcome::Holds(Evidence {
                    method: Method::Exact,
                    lemmas,
                    size,
                }));
            }
        }
        Ok(match self.look_for_step(Universe::exact(n), None)? {
            Err(Answer::Unsat) => Outcome::Holds(Evidence {
                method: Method::Exact,
                lemmas: Vec::new(),
                size: self.worker.last_size,
            }),
            Err(_) => Outcome::Open,
            Ok(counterexample) => Outcome::Fails(counterexample),
        })
    }

    /// `None` if it is worth going on.
    fn select_or_refute(&mut self, processes: usize) -> Result<Option<Outcome>, Halt> {
        let n = self.worker.setting.n;
        // More processes than there are would have lemmas selected against impossible models.
        let processes = n.map_or(processes, |n| {
            processes.min(n.try_into().unwrap_or(usize::MAX))
        });
        let options = Options {
            effort: Some(SELECTION_EFFORT),
            upper_bounds: self.upper_bounds,
            minimise: true,
        };
        match self.select(processes, options)? {
            Selection::Enough(needed) if processes > 1 && processes <= 3 => self.lemmas = needed,
            Selection::Enough(needed) => {
                self.lemmas = self.lemmas.drain(..).chain(needed).unique().collect()
            }
            Selection::OutOfEffort => {}
            Selection::Unrefuted => {
                let kinds = (processes..=MAX_KINDS.max(processes)).chain((1..processes).rev());
                for kinds in kinds.filter(|kinds| n.is_none_or(|n| *kinds as u64 <= n)) {
                    let universe = Universe::of(kinds, Sizes::Weighted, n);
                    if let Ok(counterexample) = self.look_for_step(universe, Some(1000))? {
                        return Ok(Some(Outcome::Fails(counterexample)));
                    }
                }
                if std::mem::replace(&mut self.upper_bounds, true) {
                    return Ok(Some(Outcome::Open));
                }
                return self.select_or_refute(processes);
            }
        }
        Ok(None)
    }

    fn select(&mut self, processes: usize, options: Options) -> Result<Selection, Halt> {
        let setting = self.worker.setting;
        let started = std::time::Instant::now();
        let universe = Universe::of(processes, Sizes::Abstract, setting.n);
        let mut probe = Probe::new(self.worker.blank()?, universe, setting.stop);
        let selection = select(
            &mut probe,
            &mut self.encoder.terms,
            &self.query,
            &self.lemmas,
            options,
        );
        self.worker.last_size = probe.grounding.terms.len();
        trace!(
            "{:?} select {processes}: {:?} {:?}",
            self.obligation.kind,
            selection.as_ref().map(|s| match s {
                Selection::Enough(l) => l
                    .iter()
                    .map(|l| format!(
                        "[{}>{}]",
                        l.sides
                            .iter()
                            .map(|s| format!(
                                "{}{}{:?}",
                                if s.complemented { "~" } else { "" },
                                match s.set {
                                    crate::encode::Set::Counted(f) =>
                                        self.encoder.terms.function(f).name.clone(),
                                    _ => "one".into(),
                                },
                                &s.args[..]
                            )
                            .replace("size_", "s")
                            .replace(" ", ""))
                            .join(" "),
                        l.overlap
                    ))
                    .join(" "),
                s => format!("{s:?}"),
            }),
            started.elapsed()
        );
        selection
    }

    /// The only source of a proof by counting.
    fn quantify(
        &mut self,
        lemmas: Vec<Lemma>,
        style: Style,
        effort: u32,
        number: usize,
    ) -> Result<Option<Evidence>, Halt> {
        let started = std::time::Instant::now();
        if super::instantiate::knob("H2", 1) == 1 {
            let mut query = self.query.clone();
            if let Some(n) = self.worker.setting.n {
                let n = self.encoder.terms.int(n);
                query.push(self.encoder.terms.equal(crate::term::N, n));
            }
            if style != Style::Triggered {
                return Ok(None);
            }
            let mut i = super::instantiate::Instantiator::new(
                &mut self.encoder.terms,
                self.worker.blank()?,
                &query,
            );
            let r = i.refute(effort as usize, 20000);
            use super::instantiate::Instantiation as I;
            trace!(
                "{:?} inst: {} rounds {} lemmas {} size {} {:?} {:?}",
                self.obligation.kind,
                match &r {
                    Ok(I::Refuted) => "REFUTED",
                    Ok(I::Saturated) => "saturated",
                    _ => "out",
                },
                i.rounds,
                i.told.lemmas.len(),
                i.size(),
                i.times.map(|t| t / 1000),
                started.elapsed()
            );
            let size = i.size();
            return Ok(matches!(r?, I::Refuted).then_some(Evidence {
                method: Method::Quantified(style),
                lemmas,
                size,
            }));
        }
        let style = match std::env::var("STYLE").as_deref() {
            Ok("n") => Style::Native,
            Ok("s") => Style::Saturating,
            Ok("t") => Style::Triggered,
            _ => style,
        };
        let terms = &mut self.encoder.terms;
        let formulas = lemmas
            .iter()
            .map(|lemma| lemma.formula(terms))
            .collect_vec();
        let script = quantified_script(terms, &self.query, &formulas, self.worker.setting.n, style);
        let session = self.worker.blank()?;
        session.send(&script);
        let answer = session.check(&[], Some(effort))?;
        trace!(
            "{:?} quantify {style:?} with {}: {answer:?} {:?}",
            self.obligation.kind,
            lemmas.len(),
            started.elapsed()
        );
        if let Ok(dir) = std::env::var("DUMP") {
            let _ = std::fs::write(
                format!(
                    "{dir}/{}-{:?}-{:?}-{number}-{style:?}-{answer:?}.smt2",
                    self.encoder.algorithm.name,
                    self.obligation.kind,
                    self.query.last().unwrap()
                )
                .replace(['(', ')'], ""),
                format!("(set-logic UFLIA)\n(push 1)\n{script}(check-sat)\n"),
            );
        }
        let size = script.matches('(').count();
        Ok((answer == Answer::Unsat).then_some(Evidence {
            method: Method::Quantified(style),
            lemmas,
            size,
        }))
    }

    /// A real step that breaks the obligation, or else the solver's answer.
    fn look_for_step(
        &mut self,
        universe: Universe,
        effort: Option<u32>,
    ) -> Result<Result<Box<Counterexample>, Answer>, Halt> {
        let started = std::time::Instant::now();
        let (obligation, encoder, stop) =
            (self.obligation, &*self.encoder, self.worker.setting.stop);
        let mut probe = Probe::new(self.worker.blank()?, universe, stop);
        probe.assume(&encoder.terms, &self.query)?;
        let goals = obligation.goals.iter().map(|goal| goal.term);
        let states = [&*obligation.start, obligation.end()]
            .into_iter()
            .flat_map(|state| state.observables(encoder));
        probe.observe(&encoder.terms, &goals.chain(states).collect_vec())?;
        let answer = probe.check(&[], effort)?;
        trace!(
            "{:?} step {universe:?}: {answer:?} {:?}",
            self.obligation.kind,
            started.elapsed()
        );
        if answer != Answer::Sat {
            self.worker.last_size = probe.grounding.terms.len();
            return Ok(Err(answer));
        }
        let mut decoder = probe.decoder(encoder)?;
        let mut failing = Vec::new();
        for goal in &obligation.goals {
            if !decoder.holds(goal.term, &[])? {
                failing.push(*goal);
            }
        }
        if failing.is_empty() {
            return Err(Halt::Broken(
                "the solver gave a model that does not satisfy the query".into(),
            ));
        }
        Ok(Ok(Box::new(Counterexample {
            failing,
            before: decoder.census(&obligation.start)?,
            after: decoder.census(obligation.end())?,
            value: obligation
                .value
                .map(|value| decoder.int(value, &[]))
                .transpose()?,
        })))
    }
}

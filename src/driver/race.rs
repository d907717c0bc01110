//! One n: the proof, the search for a run and the inquiry into content, side by side.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::board::Board;
use super::content::Content;
use super::inquiry::Inquiry;
use super::outcome::Progress;
use super::proofs::{Proofs, written_hints};
use super::prover::Prover;
use super::request::{Request, Size};
use super::setting::Setting;
use super::threads::{join, spawn};
use crate::budget::prover::TICK;
use crate::budget::race::{after_proof, after_violation};
use crate::kernel::{Claim, Hint, Kernel};
use crate::lang::{Algorithm, Hints, Property};
use crate::search::Search;
use crate::smt::{Pool, Stop};
use crate::tactics::Halt;

#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub algorithm: &'a Algorithm,
    pub request: &'a Request,
    pub pool: &'a Pool,
    pub stop: &'a Stop,
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

/// What a race is to settle.
pub(super) struct Agenda<'a> {
    pub size: Size,
    /// The properties that are not yet proved.
    pub open: &'a [Property],
    /// `None` if it is yet to be looked into.
    pub content: Option<Content>,
    pub with_branches: bool,
    /// Only proofs are of use, so the search serves only to end the hopeless ones.
    pub is_for_proofs: bool,
}

/// What came of a race.
pub(super) struct Race<'a> {
    pub size: Size,
    pub started: Instant,
    /// It fires at the time-out.
    pub stop: Stop,
    /// `None` if there was nothing to do.
    pub kernel: Option<Kernel<'a>>,
    pub board: Board<'a>,
    pub proofs: Proofs,
    pub searched: Result<(), Halt>,
    pub content: Content,
}

/// Those of the proof, the search and the inquiry.
type Ends = (Proofs, Result<(), Halt>, Option<Content>);

impl<'a> Job<'a> {
    pub fn setting<'s>(&self, size: Size, stop: &'s Stop) -> Setting<'s>
    where
        'a: 's,
    {
        let n = size.fixed();
        Setting {
            pool: self.pool,
            stop,
            engine: self.request.engine,
            n,
            seed: self.request.seed,
        }
    }

    pub fn kernel(&self, size: Size) -> Kernel<'a> {
        let n = self.setting(size, self.stop).n;
        Kernel::new(self.algorithm, &self.request.params, n)
    }

    pub fn written(&self) -> Vec<Hint> {
        match self.request.use_hints {
            true => written_hints(self.algorithm),
            false => Vec::new(),
        }
    }

    pub fn limited(&self, duration: Duration) -> Stop {
        Instant::now().checked_add(duration).map_or_else(
            || self.stop.child(),
            |deadline| self.stop.child_until(deadline),
        )
    }

    pub fn claims(&self) -> Vec<Claim> {
        claims(&self.request.properties)
    }

    pub fn race(&self, agenda: Agenda) -> Race<'a> {
        let (started, stop) = (Instant::now(), self.limited(self.request.timeout));
        let mut race = Race {
            size: agenda.size,
            started,
            kernel: None,
            board: Board::new(agenda.open, &stop, self.progress),
            proofs: Proofs::default(),
            searched: Ok(()),
            content: agenda.content.clone().unwrap_or_default(),
            stop,
        };
        for &property in agenda.open {
            if race.content.emptiness(self.algorithm, property).is_some() {
                race.board.vacuous(property);
            }
        }
        let is_open = |property: &Property| race.board.is_open(*property);
        if agenda.content.is_some() && !agenda.open.iter().any(is_open) {
            return race;
        }
        let ran = match race.stop.reason() {
            Some(reason) => Err(Halt::Stopped(reason)),
            None => {
                let kernel = race.kernel.insert(self.kernel(agenda.size));
                self.side_by_side(kernel, &agenda, &race.board, &race.stop)
            }
        };
        match ran {
            Ok((proofs, searched, content)) => {
                (race.proofs, race.searched) = (proofs, searched);
                race.content = content.unwrap_or(race.content);
            }
            Err(halt) => race.proofs.abandoned = Some(halt),
        }
        race
    }

    /// Runs the three tasks until each has ended or used up its share of the time.
    fn side_by_side(
        &self,
        kernel: &Kernel,
        agenda: &Agenda,
        board: &Board,
        stop: &Stop,
    ) -> Result<Ends, Halt> {
        let (request, size, written) = (self.request, agenda.size, &self.written());
        let (room, inquiry_stop) = ((self.algorithm, None), &stop.child());
        let prover = Prover {
            kernel,
            params: &request.params,
            written,
            setting: self.setting(size, &board.proof_stop),
            board: Some(board),
            infers: true,
        };
        let inquiry = Inquiry {
            algorithm: self.algorithm,
            params: &request.params,
            properties: &request.properties,
            written,
            setting: self.setting(size, inquiry_stop),
            board,
        };
        std::thread::scope(|scope| {
            // Each task holds a sender while it runs. The proof says whether a solver is broken.
            let (sender, endings) = mpsc::channel();
            let [proving, searching, inquiring] = [sender.clone(), sender.clone(), sender];
            let proof = spawn(scope, room, move || {
                let proofs = prover.prove(&claims(agenda.open));
                board.set_crowded(false);
                board.proof_stop.cancel();
                board.doubt();
                let _ = proving.send(proofs.fault().is_some());
                proofs
            });
            let search = spawn(scope, (self.algorithm, request.phases), move || {
                let _held = searching;
                self.search(agenda, board)
            });
            let content = spawn(scope, room, move || {
                let _held = inquiring;
                (agenda.content.is_none()).then(|| inquiry.run(kernel, agenda.with_branches))
            });
            if proof.is_err() || search.is_err() || content.is_err() {
                stop.cancel();
            }
            let mut proof_end = None;
            loop {
                match endings.recv_timeout(TICK) {
                    Ok(is_broken) => proof_end = Some((Instant::now(), is_broken)),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break,
                }
                self.referee(agenda, board, proof_end, inquiry_stop);
            }
            Ok((join(proof?), join(search?), join(content?)))
        })
    }

    /// Stops the tasks whose time is up. `proof_end` says when that ended, and whether by a fault.
    fn referee(
        &self,
        agenda: &Agenda,
        board: &Board,
        proof_end: Option<(Instant, bool)>,
        inquiry_stop: &Stop,
    ) {
        let Request {
            timeout,
            properties,
            phases,
            ..
        } = self.request;
        let is_broken = proof_end.is_some_and(|(_, is_broken)| is_broken);
        let is_proof_over = proof_end.is_some_and(|(ended, _)| {
            agenda.is_for_proofs || ended.elapsed() > after_proof(*timeout)
        });
        let violation = board.first_violation();
        let is_over = violation.is_some_and(|found| found.elapsed() > after_violation(*timeout));
        if is_over && !agenda.is_for_proofs {
            board.proof_stop.cancel();
        }
        if is_over || is_broken || is_proof_over && (phases.is_none() || agenda.is_for_proofs) {
            board.search_stop.cancel();
        }
        // A proof is worth nothing until its claim is known to have content.
        let has_proof = board.has_proof() || agenda.open.len() < properties.len();
        let is_refuted = properties.iter().all(|it| board.is_violated(*it));
        if is_broken || !has_proof && (is_proof_over || is_over || is_refuted) {
            inquiry_stop.cancel();
        }
    }

    fn search(&self, agenda: &Agenda, board: &Board) -> Result<(), Halt> {
        if agenda.open.is_empty() || !board.await_search() {
            return Ok(());
        }
        board.announce("looking for a run that breaks it");
        // A costly hint would keep the interpreter from large runs, though it never reads one.
        let algorithm = Algorithm {
            hints: Hints::default(),
            ..self.algorithm.clone()
        };
        let setting = self.setting(agenda.size, &board.search_stop);
        let scope = setting.scope(&algorithm, &self.request.params);
        Search::run(scope, self.request.phases, board)
    }
}

fn claims(properties: &[Property]) -> Vec<Claim> {
    properties
        .iter()
        .copied()
        .map(Claim::Property)
        .collect_vec()
}

//! Sessions, on solver processes that are reused: a pop costs a fraction of a reset, and that of a start.

use std::io::Write;
use std::sync::{Arc, Mutex};

use rsmt2::SmtRes;

use super::commands::scopes_after;
use super::guard::lock;
use super::process::{Pipes, Process};
use super::{Answer, ModelValue, SolverError, SolverProgram, Stop, reply};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Logic {
    QfLia,
    QfUflia,
}

/// A logic and a seed.
type Setup = (Logic, u32);

/// Each with the setup that it still has, unless it was reset.
type Idle = Arc<Mutex<Vec<(Process, Option<Setup>)>>>;

/// Where some work gets its sessions from, and what ends them.
#[derive(Clone, Copy)]
pub(crate) struct Solver<'a> {
    pub pool: &'a Pool,
    pub stop: &'a Stop,
    pub seed: u32,
}

pub(crate) struct Pool {
    program: SolverProgram,
    idle: Idle,
}

/// One conversation with a solver, with models and unsat assumptions on.
/// After any error, every further question gives that error again.
pub(crate) struct Session {
    process: Result<Process, SolverError>,
    /// `None` if the session has no scope of its own, and so ends with a reset.
    setup: Option<Setup>,
    /// The scopes that its commands have opened.
    scopes: u8,
    unsent: String,
    assumed: Vec<String>,
    effort_option: Option<(&'static str, u32)>,
    stop: Stop,
    home: Idle,
}

impl Pool {
    pub fn new(program: SolverProgram) -> Self {
        Self {
            program,
            idle: Idle::default(),
        }
    }

    pub fn program(&self) -> &SolverProgram {
        &self.program
    }
}

impl Solver<'_> {
    /// Returns without waiting for the solver, which starts up while the caller encodes.
    pub fn session(self, logic: Logic) -> Result<Session, SolverError> {
        self.open(logic, true)
    }

    /// A session on a solver that was reset, which may then take its one query as a whole.
    pub fn single_query(self, logic: Logic) -> Result<Session, SolverError> {
        self.open(logic, false)
    }

    fn open(self, logic: Logic, is_scoped: bool) -> Result<Session, SolverError> {
        let Self { pool, stop, seed } = self;
        if let Some(reason) = stop.reason() {
            return Err(SolverError::Stopped(reason));
        }
        let setup = is_scoped.then_some((logic, seed));
        let reused = {
            let mut idle = lock(&pool.idle);
            let fitting = idle.iter().rposition(|(_, own)| *own == setup);
            (!idle.is_empty()).then(|| idle.remove(fitting.unwrap_or(0)))
        };
        let started = reused.map_or_else(|| Ok((Process::start(&pool.program)?, None)), Ok);
        // A Ctrl-C also hits a solver that has not yet left our process group.
        let (mut process, own) =
            started.map_err(|error| stop.reason().map_or(error, SolverError::Stopped))?;
        let traits = pool.program.kind().traits();
        // If the solver has died already, the first check says how.
        process.tell(|pipes| {
            if own.is_some() && own != setup {
                pipes.reset()?;
            }
            if own.is_none() || own != setup {
                writeln!(pipes, "{}", traits.preamble)?;
                writeln!(pipes, "(set-option :produce-models true)")?;
                writeln!(pipes, "(set-option :produce-unsat-assumptions true)")?;
                for option in traits.seed_options {
                    writeln!(pipes, "(set-option {option} {seed})")?;
                }
                pipes.set_custom_logic(logic.name())?;
            }
            if is_scoped { pipes.push(1) } else { Ok(()) }
        });
        Ok(Session {
            process: Ok(process),
            setup,
            scopes: 0,
            unsent: String::new(),
            assumed: Vec::new(),
            effort_option: traits.effort_option,
            stop: stop.clone(),
            home: Arc::clone(&pool.idle),
        })
    }
}

impl Logic {
    pub fn name(self) -> &'static str {
        match self {
            Self::QfLia => "QF_LIA",
            Self::QfUflia => "QF_UFLIA",
        }
    }
}

impl Session {
    /// Queues declarations, assertions and scopes until the next question. Any other command ends
    /// the session, as it could leave an assertion or a reply behind for the next one.
    pub fn send(&mut self, commands: &str) {
        match scopes_after(commands, self.scopes) {
            Ok(scopes) => self.scopes = scopes,
            Err(command) => {
                let message = format!("a solver may not be sent `{}`", command.escape_debug());
                self.process = Err(SolverError::Broken(message));
            }
        }
        self.queue(commands);
    }

    fn queue(&mut self, commands: &str) {
        self.unsent.push_str(commands);
        self.unsent.push('\n');
    }

    /// `assumptions` are Boolean constants or their negations. After `effort` milliseconds a
    /// solver that has such a limit answers `Unknown`, and the session goes on.
    pub fn check(
        &mut self,
        assumptions: &[String],
        effort: Option<u32>,
    ) -> Result<Answer, SolverError> {
        self.assumed = assumptions.to_vec();
        let limit = effort.zip(self.effort_option);
        if let Some((effort, (option, _))) = limit {
            self.queue(&format!("(set-option {option} {})", effort.max(1)));
        }
        let question = |pipes: &mut Pipes| {
            let asked = match assumptions {
                [] => pipes.print_check_sat(),
                // As one symbol: rsmt2 flushes after each.
                _ => pipes.print_check_sat_assuming([assumptions.join(" ")]),
            };
            asked.map(drop)
        };
        let answer = self.ask(question, reply::answer);
        // Z3 also holds `push` and `get-value` to the limit, and fails them when it passes.
        if let Some((_, (option, unlimited))) = limit {
            self.queue(&format!("(set-option {option} {unlimited})"));
        }
        answer
    }

    /// The values of Boolean or integer terms, after `Sat`.
    pub fn values(&mut self, terms: &[String]) -> Result<Vec<ModelValue>, SolverError> {
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        let question =
            |pipes: &mut Pipes| Ok(writeln!(pipes, "(get-value ({}))", terms.join(" "))?);
        self.ask(question, |text| reply::values(text, terms.len()))
    }

    /// Those of the last check's assumptions that suffice for its `Unsat`, in their order.
    pub fn unsat_assumptions(&mut self) -> Result<Vec<String>, SolverError> {
        if self.assumed.is_empty() {
            return Ok(Vec::new());
        }
        let assumed = self.assumed.clone();
        let question = |pipes: &mut Pipes| Ok(writeln!(pipes, "(get-unsat-assumptions)")?);
        self.ask(question, |text| reply::core(text, &assumed))
    }

    fn ask<T>(
        &mut self,
        question: impl FnOnce(&mut Pipes) -> SmtRes<()>,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T, SolverError> {
        // A stop that fired between two questions leaves the process fit for another session.
        if let Some(reason) = self.stop.reason() {
            return Err(SolverError::Stopped(reason));
        }
        let unsent = std::mem::take(&mut self.unsent);
        let commands = |pipes: &mut Pipes| {
            pipes.write_all(unsent.as_bytes())?;
            question(pipes)
        };
        let asked = self.take_process();
        match asked.and_then(|process| process.ask(&self.stop, commands, parse)) {
            Ok((process, parsed)) => {
                self.process = Ok(process);
                Ok(parsed)
            }
            Err(error) => {
                self.process = Err(error.clone());
                Err(error)
            }
        }
    }

    fn take_process(&mut self) -> Result<Process, SolverError> {
        let taken = SolverError::Stopped(super::StopReason::Cancelled);
        std::mem::replace(&mut self.process, Err(taken))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let Ok(mut process) = self.take_process() else {
            return;
        };
        // Z3's options outlast a reset.
        let reset = |pipes: &mut Pipes| {
            if let Some((option, unlimited)) = self.effort_option {
                writeln!(pipes, "(set-option {option} {unlimited})")?;
            }
            match self.setup {
                Some(_) => pipes.pop(1),
                None => pipes.reset(),
            }
        };
        // The solver may not have been sent every command that opens or closes a scope.
        let is_balanced = self.scopes == 0 && !self.unsent.contains("(pop");
        if is_balanced && process.tell(reset) {
            lock(&self.home).push((process, self.setup));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::*;
    use crate::smt::StopReason;
    use crate::smt::program::SolverKind;

    fn pools() -> impl Iterator<Item = Pool> {
        let z3s = which::which_all("z3").unwrap();
        let z3s = z3s.map(|path| path.display().to_string());
        let choices = z3s.chain(["z3", "cvc5", "yices"].map(String::from));
        choices.map(|choice| Pool::new(SolverProgram::locate(Some(&choice)).unwrap()))
    }

    fn open(pool: &Pool, seed: u32, stop: &Stop) -> Result<Session, SolverError> {
        Solver { pool, stop, seed }.session(Logic::QfLia)
    }

    fn names(names: &[&str]) -> Vec<String> {
        names.iter().map(|&name| name.to_owned()).collect()
    }

    /// Unsatisfiable, and far too hard: 16 pigeons in 15 holes, if `hard` is assumed.
    fn send_pigeons(session: &mut Session) {
        session.send("(declare-const hard Bool)");
        for pigeon in 0..16 {
            let holes: Vec<String> = (0..15).map(|hole| format!("p{pigeon}h{hole}")).collect();
            for (hole, name) in holes.iter().enumerate() {
                session.send(&format!("(declare-const {name} Bool)"));
                for other in 0..pigeon {
                    session.send(&format!("(assert (not (and {name} p{other}h{hole})))"));
                }
            }
            session.send(&format!("(assert (=> hard (or {})))", holes.join(" ")));
        }
    }

    #[test]
    fn every_solver_gives_models_and_cores_and_forgets_between_sessions() {
        for pool in pools() {
            for seed in [0, 0, u32::MAX] {
                let mut session = open(&pool, seed, &Stop::new()).unwrap();
                session.send("(declare-const a Bool) (declare-const b Bool) (declare-const x Int)");
                session.send("(assert (or a (= x (- 99999999999999999999))))");
                let assumed = names(&["b", "(not a)"]);
                assert_eq!(session.check(&assumed, Some(60_000)), Ok(Answer::Sat));
                let big = ModelValue::Int("-99999999999999999999".parse().unwrap());
                let expected = vec![big, ModelValue::Bool(true), ModelValue::Int(0.into())];
                assert_eq!(session.values(&names(&["x", "b", "(- x x)"])), Ok(expected));
                session.send("(push 1) (assert (> x 0))");
                assert_eq!(session.check(&assumed, Some(60_000)), Ok(Answer::Unsat));
                let core = session.unsat_assumptions().unwrap();
                assert!(core.contains(&assumed[1]), "{core:?}");
                session.send("(pop 1)");
                assert_eq!(session.check(&assumed, None), Ok(Answer::Sat));
                session.send("(assert false)");
                assert_eq!(session.check(&[], None), Ok(Answer::Unsat));
            }
            assert_eq!(lock(&pool.idle).len(), 1);
            assert!(pool.program().version().contains('.'));
        }
    }

    #[test]
    fn an_error_is_never_followed_by_an_answer() {
        for pool in pools() {
            let mut session = open(&pool, 0, &Stop::new()).unwrap();
            session.send(&"(assert undeclared)\n".repeat(20_000));
            session.send("(assert false)");
            for _ in 0..2 {
                let error = session.check(&[], None).unwrap_err();
                assert!(error.to_string().contains("undeclared"), "{error}");
            }
            drop(session);
            assert!(lock(&pool.idle).is_empty());
        }
    }

    #[test]
    fn no_session_leaves_anything_behind_for_the_next() {
        let (pool, stop) = (pools().next().unwrap(), Stop::new());
        for (first, then) in [
            ("(pop 1) (assert false) (push 1)", ""),
            ("(assert false) (check-sat)", ""),
            ("(assert false) (push 1)", ""),
            ("(assert false) (push 1)", "(pop 1)"),
        ] {
            let mut session = open(&pool, 0, &stop).unwrap();
            session.send(first);
            assert_ne!(session.check(&[], None), Ok(Answer::Sat));
            session.send(then);
            drop(session);
            let answer = open(&pool, 0, &stop).unwrap().check(&[], None);
            assert_eq!(answer, Ok(Answer::Sat), "{first}");
        }
    }

    #[test]
    fn effort_runs_out_and_the_session_goes_on() {
        for pool in pools().filter(|pool| pool.program().kind() != SolverKind::Yices) {
            let mut session = open(&pool, 0, &Stop::new()).unwrap();
            send_pigeons(&mut session);
            let answer = session.check(&names(&["hard"]), Some(30));
            assert_eq!(answer, Ok(Answer::Unknown));
            let answer = session.check(&names(&["(not hard)"]), None);
            assert_eq!(answer, Ok(Answer::Sat));
        }
    }

    #[test]
    fn a_deadline_ends_only_the_sessions_under_it() {
        for pool in pools() {
            let root = Stop::new();
            let mut spared = open(&pool, 0, &root.child()).unwrap();
            let stop = root.child_until(Instant::now() + Duration::from_millis(200));
            let answer = open(&pool, 0, &stop).and_then(|mut session| {
                send_pigeons(&mut session);
                session.check(&names(&["hard"]), None)
            });
            assert_eq!(answer, Err(SolverError::Stopped(StopReason::TimedOut)));
            assert_eq!(spared.check(&[], None), Ok(Answer::Sat));
        }
    }
}

//! One running solver. rsmt2 starts it and prints commands; we read its replies by whole lines,
//! since rsmt2's own parser matches prefixes and can fall behind by one answer after an error.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::sync::Mutex;
use std::thread::JoinHandle;

use rsmt2::{SmtConf, SmtRes};
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

use super::guard::{ANNOUNCE_AND_EXEC, Group, end_of, launcher, lock};
use super::program::version_in;
use super::{Answer, SolverError, SolverProgram, Stop, reply};

pub(super) type Pipes = rsmt2::Solver<()>;

/// Sends stderr to the file `$1`, where a flood blocks nothing and cannot fill the disk.
/// Huge pages, where glibc offers them, take a third off Z3's start-up.
const PREPARE: &str = r#"exec 2>>"$1"; shift; trap '' XFSZ; ulimit -f 1048576 2>/dev/null
export GLIBC_TUNABLES="${GLIBC_TUNABLES-glibc.malloc.hugetlb=1:glibc.malloc.top_pad=8388608}"
"#;

/// A script might say `unsat` whenever what it wraps fails, so it is first asked something
/// satisfiable. A solver's own executable is spared the milliseconds.
const TRIAL: &str = "(set-logic QF_LIA)\n(check-sat)\n(reset)\n";

const MAX_REPLY_BYTES: u64 = 128 << 20;
const QUOTED_CHARS: usize = 300;

pub(super) struct Process {
    // Before `connection`: a solver is killed before it is reaped.
    group: Group,
    connection: Connection,
    log: File,
    program: SolverProgram,
}

struct Connection {
    /// `None` only while it is dropped.
    pipes: Option<BufReader<Pipes>>,
    solver: Pid,
    version_asked: bool,
    on_trial: bool,
}

static REAPERS: Mutex<Vec<JoinHandle<()>>> = Mutex::new(Vec::new());

impl Drop for Connection {
    /// Reaps on another thread. rsmt2 polls in sleeps of 10 ms unless the solver is dead already.
    fn drop(&mut self) {
        let (pipes, solver) = (self.pipes.take(), self.solver);
        let reaper = std::thread::Builder::new().spawn(move || {
            let dead = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
            let _ = waitid(WaitId::Pid(solver), dead);
            drop(pipes);
        });
        let mut reapers = lock(&REAPERS);
        reapers.retain(|reaper| !reaper.is_finished());
        reapers.extend(reaper);
    }
}

/// Waits until the solvers that were killed are gone, so that none lingers as a zombie and
/// whoever measures this process counts their time and memory.
pub(crate) fn await_exits() {
    for reaper in std::mem::take(&mut *lock(&REAPERS)) {
        let _ = reaper.join();
    }
}

impl Process {
    pub fn start(program: &SolverProgram) -> Result<Self, SolverError> {
        Self::launch(program).map_err(|error| {
            let path = program.path().display();
            SolverError::Broken(format!("cannot start the solver {path}: {error}"))
        })
    }

    fn launch(program: &SolverProgram) -> io::Result<Self> {
        let log = tempfile::NamedTempFile::new()?;
        let launcher = launcher(&format!("{PREPARE}{ANNOUNCE_AND_EXEC}"));
        // This style adds no flags of its own and allows `check-sat-assuming`.
        let mut conf = SmtConf::yices_2(&launcher[0]);
        for argument in &launcher[1..] {
            conf.option(argument);
        }
        for path in [log.path(), program.path()] {
            let not_text = || io::Error::other(format!("{} is not UTF-8", path.display()));
            conf.option(path.to_str().ok_or_else(not_text)?);
        }
        for &flag in program.kind().traits().flags {
            conf.option(flag);
        }
        let failed = |error: rsmt2::errors::Error| io::Error::other(error.to_string());
        let mut pipes = BufReader::new(conf.spawn(()).map_err(failed)?);
        let group = Group::adopt(&mut pipes)?;
        pipes.get_mut().write_all(b"\n")?;
        let version_asked = program.version.get().is_none();
        let on_trial = is_script(program.path());
        // If it has died already, the first question finds out how.
        if version_asked {
            let _ = pipes.get_mut().get_info(":version");
        }
        if on_trial {
            let _ = pipes.get_mut().write_all(TRIAL.as_bytes());
        }
        Ok(Self {
            connection: Connection {
                pipes: Some(pipes),
                solver: group.leader(),
                version_asked,
                on_trial,
            },
            group,
            // The shell has it open by now, so its name can go.
            log: log.into_file(),
            program: program.clone(),
        })
    }

    /// Writes a few commands that have no reply. They fit in the pipe, so this cannot block.
    pub fn tell(&mut self, commands: impl FnOnce(&mut Pipes) -> SmtRes<()>) -> bool {
        let pipes = self.connection.pipes.as_mut().map(BufReader::get_mut);
        pipes.is_some_and(|pipes| commands(pipes).is_ok() && pipes.flush().is_ok())
    }

    /// Writes commands, of which the last has a reply. Any failure uses the process up.
    pub fn ask<T>(
        mut self,
        stop: &Stop,
        commands: impl FnOnce(&mut Pipes) -> SmtRes<()>,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<(Self, T), SolverError> {
        let exchange = || self.connection.exchange(&self.program, commands);
        let reply = (stop.awaiting(&self.group, exchange)).map_err(SolverError::Stopped)?;
        let fault = match reply {
            Ok(reply) => match parse(&reply) {
                Some(parsed) => return Ok((self, parsed)),
                None => format!("replied {}", quote(&reply)),
            },
            Err(fault) => fault,
        };
        let mut message = format!("the solver {} {fault}", self.program.path().display());
        let log = end_of(&self.log);
        if !log.is_empty() {
            message += &format!("; its error output ends {log:?}");
        }
        Err(SolverError::Broken(message))
    }
}

impl Connection {
    fn exchange(
        &mut self,
        program: &SolverProgram,
        commands: impl FnOnce(&mut Pipes) -> SmtRes<()>,
    ) -> Result<String, String> {
        let pipes = self.pipes.as_mut().ok_or("is gone")?;
        let written = commands(pipes.get_mut()).is_ok() && pipes.get_mut().flush().is_ok();
        // Even if it stopped reading: its last words say why.
        let mut reply = read_reply(pipes)?;
        if std::mem::take(&mut self.version_asked) && reply.starts_with("(:version ") {
            let _ = program.version.set(version_in(&reply));
            reply = read_reply(pipes)?;
        }
        if std::mem::take(&mut self.on_trial) {
            if !matches!(reply::answer(&reply), Some(Answer::Sat | Answer::Unknown)) {
                return Err(format!("replied {} to an empty problem", quote(&reply)));
            }
            reply = read_reply(pipes)?;
        }
        if !written {
            Err(format!("stopped reading after saying {}", quote(&reply)))
        } else if !pipes.buffer().is_empty() {
            let rest = String::from_utf8_lossy(pipes.buffer());
            Err(format!("replied {}", quote(&format!("{reply}\n{rest}"))))
        } else {
            Ok(reply)
        }
    }
}

fn is_script(path: &Path) -> bool {
    let mut start = [0; 2];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == *b"#!"
}

/// Whole lines, up to the one that closes all brackets.
fn read_reply(pipes: &mut impl BufRead) -> Result<String, String> {
    let mut pipes = pipes.take(MAX_REPLY_BYTES);
    let mut reply = Vec::new();
    let mut depth = 0_i64;
    loop {
        let start = reply.len();
        let read = pipes.read_until(b'\n', &mut reply);
        read.map_err(|error| format!("cannot be read: {error}"))?;
        if reply.is_empty() {
            return Err("ended without a reply".to_owned());
        }
        if !reply[start..].ends_with(b"\n") {
            let part = quote(&String::from_utf8_lossy(&reply));
            return Err(format!("broke off its reply {part}"));
        }
        for &byte in &reply[start..] {
            depth += i64::from(byte == b'(') - i64::from(byte == b')');
        }
        if depth <= 0 || !reply.starts_with(b"(") || reply.starts_with(b"(error") {
            return Ok(String::from_utf8_lossy(&reply).trim_end().to_owned());
        }
    }
}

fn quote(text: &str) -> String {
    let text = text.trim_end().chars().take(QUOTED_CHARS);
    let printable: String = text.map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{printable}`")
}

//! A heardof that is still running: its output so far, its processes, and signals to it.

use std::fs::{self, File};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::Scratch;

/// Only a hang lasts this long.
const PATIENCE: Duration = Duration::from_secs(120);

#[track_caller]
pub fn eventually(what: impl Fn() -> String, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "still waiting for {}", what());
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A zombie has ended, though nobody may be there to reap it.
pub fn is_alive(pid: u32) -> bool {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    let state = stat.rsplit_once(") ").map(|(_, rest)| rest);
    state.is_some_and(|state| !state.starts_with(['Z', 'X']))
}

#[track_caller]
pub fn assert_all_end(pids: &[u32]) {
    assert!(!pids.is_empty());
    eventually(
        || format!("the end of {pids:?}"),
        || !pids.iter().any(|&pid| is_alive(pid)),
    );
}

fn descendants(pid: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{pid}/task"))
        .into_iter()
        .flatten()
        .flatten();
    let lists =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok());
    let mut found = Vec::new();
    for child in lists.collect::<String>().split_whitespace() {
        let child = child.parse().unwrap();
        found.push(child);
        found.extend(descendants(child));
    }
    found
}

pub struct Running {
    child: Child,
    scratch: Scratch,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let scratch = Scratch::new();
        let file = |name| File::create(scratch.path(name)).unwrap();
        command.stdout(file("stdout")).stderr(file("stderr"));
        let child = command.env("TMPDIR", scratch.root()).spawn().unwrap();
        Self { child, scratch }
    }

    pub fn stdout(&self) -> String {
        self.scratch.read("stdout")
    }

    pub fn said(&self) -> String {
        self.stdout() + &self.scratch.read("stderr")
    }

    #[track_caller]
    pub fn await_text(&self, text: &str, times: usize) {
        let what = || format!("{text:?} in:\n{}", self.said());
        eventually(what, || self.said().matches(text).count() >= times);
    }

    /// All of its processes, once one of them runs the program `name`.
    #[track_caller]
    pub fn await_program(&self, name: &str) -> Vec<u32> {
        let runs = |pid: &u32| {
            fs::read_to_string(format!("/proc/{pid}/comm"))
                .is_ok_and(|program| program.trim() == name)
        };
        let mut all = Vec::new();
        eventually(
            || format!("{name} after:\n{}", self.said()),
            || {
                all = descendants(self.child.id());
                all.iter().any(runs)
            },
        );
        all
    }

    /// Its exit code, or `None` if the signal killed it.
    #[track_caller]
    pub fn end_with(&mut self, signal: Signal) -> Option<i32> {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        eventually(
            || "heardof to end".to_owned(),
            || self.child.try_wait().unwrap().is_some(),
        );
        assert!(!self.said().contains("panicked"), "{}", self.said());
        self.child.wait().unwrap().code()
    }

    /// What it has left in its temporary folder.
    pub fn litter(&self) -> Vec<String> {
        let entries = self.scratch.root().read_dir().unwrap();
        let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        names
            .filter(|name| name != "stdout" && name != "stderr")
            .collect()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

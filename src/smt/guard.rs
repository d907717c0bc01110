//! Child processes that cannot outlive us, however we end.
//!
//! Each child leads a process group of its own, so that killing it takes along whatever it
//! forked. A guard process knows the live groups, and kills them when its pipe from us closes.

use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use itertools::Itertools;
use rustix::process::{Pid, Signal, kill_process_group};

const SHELL: &str = "/bin/sh";

/// Each line of input lists all live groups. `end` does what [`kill_group`] does.
const GUARD_SCRIPT: &str = r#"
end() {
    children=
    read -r children <"/proc/$1/task/$1/children"
    kill -s KILL -- "-$1"
    for child in $children; do end "$child"; done
}
groups=
while read -r line; do groups=$line; done
for group in $groups; do end "$group"; done"#;

/// The end of every launch script: the program starts only once the guard knows of it.
pub(super) const ANNOUNCE_AND_EXEC: &str = r#"echo $$ && read -r _ && exec "$@""#;

const QUOTED_BYTES: u64 = 600;

/// Every critical section here leaves its data whole, so poisoning carries no news.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A command line that runs the shell `script` as the leader of a new process group.
/// The caller appends the script's arguments.
pub(super) fn launcher(script: &str) -> Vec<String> {
    static NEW_GROUP: LazyLock<Vec<String>> = LazyLock::new(|| {
        let setsid = which::which_in("setsid", Some("/usr/bin:/bin"), "/")
            .or_else(|_| which::which("setsid"));
        match setsid {
            Ok(setsid) => vec![setsid.display().to_string()],
            // macOS has no setsid, but its shell does job control without a terminal.
            Err(_) => [SHELL, "-c", r#"set -m; "$@" <&0 & wait $!"#, "sh"]
                .map(String::from)
                .into(),
        }
    });
    let shell = [SHELL, "-c", script, "sh"].map(String::from);
    NEW_GROUP.iter().cloned().chain(shell).collect()
}

struct Guard {
    process: Option<Child>,
    groups: Vec<Pid>,
}

static GUARD: Mutex<Guard> = Mutex::new(Guard {
    process: None,
    groups: Vec::new(),
});

impl Guard {
    fn publish(&mut self) -> io::Result<()> {
        let process = match &mut self.process {
            Some(process) => process,
            absent => absent.insert(
                Command::new(SHELL)
                    .args(["-c", GUARD_SCRIPT, "heardof-guard"])
                    .current_dir("/")
                    // Out of reach of the signals that a terminal sends to our group.
                    .process_group(0)
                    .stdin(Stdio::piped())
                    .stdout(Stdio::null())
                    .stderr(Stdio::null())
                    .spawn()?,
            ),
        };
        let line = self.groups.iter().map(|pid| pid.as_raw_pid()).join(" ") + "\n";
        let pipe = process.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        pipe.write_all(line.as_bytes())
            .inspect_err(|_| self.process = None)
    }
}

/// A process group under the guard's eye. Dropping it kills it.
#[derive(Debug)]
pub(super) struct Group(Pid);

impl Group {
    /// Reads the id that a launch script announces. The script then awaits an empty line.
    pub fn adopt(announcement: &mut impl BufRead) -> io::Result<Self> {
        let mut line = String::new();
        announcement.read_line(&mut line)?;
        let leader = parse_pid(line.trim())
            .ok_or_else(|| io::Error::other("the shell that launches it failed"))?;
        let group = Self(leader);
        let mut guard = lock(&GUARD);
        guard.groups.push(leader);
        // The second try replaces a guard that somebody has killed.
        let published = guard.publish().or_else(|_| guard.publish());
        drop(guard);
        published.map(|()| group)
    }

    pub fn leader(&self) -> Pid {
        self.0
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        kill_group(self.0);
        let mut guard = lock(&GUARD);
        guard.groups.retain(|&leader| leader != self.0);
        let _ = guard.publish();
    }
}

/// Kills the leader's group. A wrapper such as `timeout` moves what it runs to a group of its
/// own, so where /proc lists children, the groups that they lead go too.
pub(super) fn kill_group(leader: Pid) {
    let id = leader.as_raw_pid();
    let children = std::fs::read_to_string(format!("/proc/{id}/task/{id}/children"));
    let _ = kill_process_group(leader, Signal::KILL);
    let children = children.unwrap_or_default();
    (children.split_whitespace().filter_map(parse_pid)).for_each(kill_group);
}

/// Never 0 or 1: as groups these mean our own and everybody's.
fn parse_pid(text: &str) -> Option<Pid> {
    Pid::from_raw(text.parse().ok().filter(|&id| id > 1)?)
}

/// The last lines that a process wrote to `log`.
pub(super) fn end_of(mut log: &File) -> String {
    let mut end = Vec::new();
    let length = log.metadata().map_or(0, |metadata| metadata.len());
    let _ = log
        .seek(SeekFrom::Start(length.saturating_sub(QUOTED_BYTES)))
        .and_then(|_| log.take(QUOTED_BYTES).read_to_end(&mut end));
    String::from_utf8_lossy(&end).trim().to_owned()
}

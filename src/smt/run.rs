//! Programs that run to their end, such as SPIN or a compiler.

use std::ffi::OsStr;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use super::guard::{ANNOUNCE_AND_EXEC, Group, launcher};
use super::{SolverError, Stop, StopReason};

const MAX_OUTPUT_BYTES: u64 = 256 << 20;

/// Runs a program to its end, with no input and with the same clean-up as a solver.
/// A program that fails is `Ok`, with its status.
pub(crate) fn run_guarded(
    program: impl AsRef<OsStr>,
    args: impl IntoIterator<Item = impl AsRef<OsStr>>,
    cwd: &Path,
    stop: &Stop,
) -> Result<Output, SolverError> {
    let program = program.as_ref();
    let broken = |error: &dyn std::error::Error| {
        SolverError::Broken(format!("cannot run `{}`: {error}", program.display()))
    };
    let path =
        which::which_in(program, std::env::var_os("PATH"), cwd).map_err(|error| broken(&error))?;
    let launcher = launcher(ANNOUNCE_AND_EXEC);
    let mut command = Command::new(&launcher[0]);
    command.args(&launcher[1..]).arg(path).args(args);
    run_launched(command.current_dir(cwd), stop)
        .map_err(|error| broken(&error))?
        .map_err(SolverError::Stopped)
}

fn run_launched(command: &mut Command, stop: &Stop) -> io::Result<Result<Output, StopReason>> {
    let mut log = tempfile::tempfile()?;
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(log.try_clone()?)
        .spawn()?;
    let pipes = child.stdin.take().zip(child.stdout.take());
    let (mut input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
    let mut output = BufReader::new(output.take(MAX_OUTPUT_BYTES));
    let group = Group::adopt(&mut output)?;
    let finished = stop.awaiting(&group, || {
        input.write_all(b"\n")?;
        drop(input);
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        output.read_to_end(&mut stdout)?;
        drop(output);
        let status = child.wait()?;
        log.rewind()?;
        log.take(MAX_OUTPUT_BYTES).read_to_end(&mut stderr)?;
        Ok(Output {
            status,
            stdout,
            stderr,
        })
    });
    drop(group);
    child.wait()?;
    match finished {
        Ok(output) => output.map(Ok),
        Err(reason) => Ok(Err(reason)),
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::*;

    #[test]
    fn output_and_status_come_back() {
        let script = ["-c", r#"echo "$0"; pwd >&2; exit 7"#, "a b"];
        let output = run_guarded("sh", script, Path::new("/"), &Stop::new()).unwrap();
        assert_eq!(output.status.code(), Some(7));
        assert_eq!(output.stdout, b"a b\n");
        assert_eq!(output.stderr, b"/\n");
    }

    #[test]
    fn a_deadline_ends_forked_children_that_hold_the_pipe() {
        let stop = Stop::new().child_until(Instant::now() + Duration::from_millis(200));
        let script = ["-c", "sleep 3600 & timeout 3600 sleep 3600; true"];
        let result = run_guarded("sh", script, Path::new("/"), &stop);
        assert_eq!(result, Err(SolverError::Stopped(StopReason::TimedOut)));
    }
}

//! Ctrl-C, SIGTERM and panics: each stops the work, so that the results so far are reported.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Once};
use std::thread;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use super::output;
use crate::api::on_large_stack;
use crate::job::{Failure, Status};
use crate::smt::Stop;

/// A signal this soon after the first is its echo: `timeout` signals a process, then its group.
const ECHO: Duration = Duration::from_millis(500);

/// How long the other threads get to report after a panic, which may have left one waiting.
const GRACE_AFTER_PANIC: Duration = Duration::from_secs(2);

static ROOT: LazyLock<Stop> = LazyLock::new(Stop::new);
static PANICKED: AtomicBool = AtomicBool::new(false);

/// Fires on Ctrl-C or SIGTERM; a second one ends the process at once, as any does until this
/// is first called.
pub(crate) fn stop() -> Stop {
    static LISTENER: Once = Once::new();
    LISTENER.call_once(|| {
        if let Ok(signals) = Signals::new([SIGINT, SIGTERM]) {
            thread::spawn(|| listen(signals));
        }
    });
    ROOT.child()
}

fn listen(mut signals: Signals) {
    let mut first = None;
    for signal in &mut signals {
        ROOT.interrupt();
        if first.get_or_insert_with(Instant::now).elapsed() > ECHO {
            let _ = emulate_default_handler(signal);
        }
    }
}

/// Runs `work` on a thread with a large stack. A panic in any thread makes it a fault.
pub(super) fn supervise(work: impl FnOnce() -> Status + Send + 'static) -> Status {
    std::panic::set_hook(Box::new(|panic| {
        output::note(&format!(
            "error: internal error, please report it: heardof {panic}"
        ));
        if !PANICKED.swap(true, Ordering::SeqCst) {
            let _ = thread::Builder::new().spawn(|| ROOT.interrupt());
            let _ = thread::Builder::new().spawn(|| {
                thread::sleep(GRACE_AFTER_PANIC);
                std::process::exit(output::exit_code(Status::Fault).into());
            });
        }
    }));
    let exit = on_large_stack(|| Ok::<_, Failure>(work())).unwrap_or_else(output::complain);
    match PANICKED.load(Ordering::SeqCst) {
        true => exit.max(Status::Fault),
        false => exit,
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    /// The hook belongs to the whole process, so the test starts itself again to install it.
    #[test]
    fn a_panic_in_any_thread_stops_the_work_and_exits_4() {
        const INNER: &str = "HEARDOF_TEST_PANIC";
        if std::env::var_os(INNER).is_some() {
            let exit = supervise(|| {
                thread::spawn(|| panic!("on purpose"));
                stop().wait(Duration::from_secs(60));
                output::note("the results so far");
                Status::Success
            });
            std::process::exit(output::exit_code(exit).into());
        }
        let mut again = Command::new(std::env::current_exe().unwrap());
        let output = again
            .args(["a_panic_in_any_thread", "--nocapture"])
            .env(INNER, "1")
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(4), "{said}");
        assert!(
            said.contains("internal error") && said.contains("on purpose"),
            "{said}"
        );
        assert!(said.contains("the results so far"), "{said}");
    }
}

//! Threads with room for deep terms.

use std::num::NonZero;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::{Builder, Scope, ScopedJoinHandle};

use crate::budget::race::{USUAL_PHASES, stack_size};
use crate::lang::Algorithm;
use crate::tactics::Halt;

pub(super) static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));

/// `phases` is the length of the runs that the work was asked to unroll, if it was.
pub(crate) fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    (algorithm, phases): (&Algorithm, Option<usize>),
    work: impl FnOnce() -> T + Send + 'scope,
) -> Result<ScopedJoinHandle<'scope, T>, Halt> {
    let phases = USUAL_PHASES.max(phases.unwrap_or(0));
    let builder = Builder::new().stack_size(stack_size(algorithm.source.text().len(), phases));
    builder.spawn_scoped(scope, work).map_err(|error| {
        Halt::Broken(format!(
            "cannot start a thread, as memory or threads have run out (see `ulimit -a`): {error}"
        ))
    })
}

/// What a thread returned; if it panicked, so does this one.
pub(crate) fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    (thread.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// A panic reaches the caller through its scope, so poisoning carries no news.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

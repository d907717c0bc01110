//! Threads with room for deep terms.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{Builder, Scope, ScopedJoinHandle};

/// Grounding recurses through every statement of a phase. Untouched pages cost nothing.
const STACK_SIZE: usize = 512 << 20;

pub(crate) fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> ScopedJoinHandle<'scope, T> {
    Builder::new()
        .stack_size(STACK_SIZE)
        .spawn_scoped(scope, work)
        .expect("a thread can be started")
}

/// What a thread returned; if it panicked, so does this one.
pub(crate) fn join<T>(joined: std::thread::Result<T>) -> T {
    joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// A panic reaches the caller through its scope, so poisoning carries no news.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

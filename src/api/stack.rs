//! A thread with room for deep recursion, whatever the caller's stack is.

use std::cell::Cell;

use crate::job::Failure;

/// Enough for the deepest recursion over the largest file. Only what is touched is ever mapped.
const STACK_BYTES: usize = 256 << 20;

thread_local!(static IS_LARGE: Cell<bool> = const { Cell::new(false) });

/// Runs `work` on such a thread, which is this one if it is such a thread already.
pub(crate) fn on_large_stack<T: Send, E: Send + From<Failure>>(
    work: impl FnOnce() -> Result<T, E> + Send,
) -> Result<T, E> {
    if IS_LARGE.get() {
        return work();
    }
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, || {
                IS_LARGE.set(true);
                work()
            });
        let worker = worker.map_err(|error| {
            Failure::fault(format!("cannot start a thread; is memory short? {error}"))
        })?;
        worker
            .join()
            .map_err(|_| Failure::fault("internal error: a thread panicked"))?
    })
}

//! Stops the interpreter in the middle of a phase or a formula.
//!
//! A cancelled evaluation unwinds, without a panic message, so no caller can take it for an answer.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// How many checkpoints pass between two looks at the stop.
const INTERVAL: u8 = 255;

type IsStopped = Box<dyn Fn() -> bool>;

thread_local! {
    /// One for each `cancellable` under way, outermost first.
    static STOPS: RefCell<Vec<IsStopped>> = const { RefCell::new(Vec::new()) };
    static COUNTDOWN: Cell<u8> = const { Cell::new(0) };
}

/// The position in `STOPS` of the one that fired.
struct Cancelled(usize);

/// The result of `work`, or `None` if `is_stopped` held while it used the interpreter on this
/// thread. Then `work` is dropped where it stands, so it should hold no lock meanwhile.
pub(crate) fn cancellable<T>(
    is_stopped: impl Fn() -> bool + 'static,
    work: impl FnOnce() -> T,
) -> Option<T> {
    let own = STOPS.with_borrow_mut(|stops| {
        stops.push(Box::new(is_stopped));
        stops.len() - 1
    });
    let result = catch_unwind(AssertUnwindSafe(work));
    STOPS.with_borrow_mut(|stops| stops.truncate(own));
    match result {
        Ok(result) => Some(result),
        Err(cause) if matches!(cause.downcast_ref(), Some(&Cancelled(it)) if it == own) => None,
        Err(cause) => resume_unwind(cause),
    }
}

#[inline]
pub(crate) fn checkpoint() {
    match COUNTDOWN.get().checked_sub(1) {
        Some(left) => COUNTDOWN.set(left),
        None => look(),
    }
}

#[cold]
fn look() {
    COUNTDOWN.set(INTERVAL);
    let fired = STOPS.with_borrow(|stops| stops.iter().position(|is_stopped| is_stopped()));
    if let Some(position) = fired.filter(|_| cfg!(panic = "unwind")) {
        resume_unwind(Box::new(Cancelled(position)));
    }
}

#[cfg(test)]
mod tests {
    use super::cancellable;
    use crate::lang::{Int, Source, load};
    use crate::semantics::formula::holds;
    use crate::semantics::{Instance, initial_state};

    fn evaluate(n: usize) -> bool {
        let nest = "forall p in procs: exists q in procs: ".repeat(6);
        let text = format!("algorithm A round r {{ }} property deep: {nest} p = q");
        let algorithm = load(Source::new("test", text)).unwrap();
        let params = Vec::new();
        let instance = Instance { n, params };
        let state = initial_state(
            &algorithm,
            &instance,
            &vec![Int::ZERO; n],
            &Default::default(),
        )
        .unwrap();
        let formula = &algorithm.properties[0].formula;
        holds(&algorithm, &instance, &state, formula, None)
    }

    #[test]
    fn an_endless_evaluation_returns_to_the_stop_that_fired() {
        assert_eq!(cancellable(|| false, || evaluate(2)), Some(true));
        let inner = |fires| move || cancellable(move || fires, || evaluate(100));
        assert_eq!(cancellable(|| false, inner(true)), Some(None));
        assert_eq!(cancellable(|| true, inner(false)), None);
        assert!(evaluate(2));
    }
}

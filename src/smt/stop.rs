//! Cancellation and deadlines, as a tree: a stop fires all those below it and none above.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, Once, PoisonError, Weak};
use std::time::{Duration, Instant};

use rustix::process::Pid;

use super::guard::{Group, kill_group, lock};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum StopReason {
    #[error("cancelled")]
    Cancelled,
    #[error("timed out")]
    TimedOut,
    #[error("interrupted")]
    Interrupted,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Stop(Arc<Node>);

#[derive(Debug, Default)]
struct Node {
    /// Keeps the path from the root alive when the stops between are dropped.
    _parent: Option<Stop>,
    state: Mutex<State>,
    fired: Condvar,
}

#[derive(Debug, Default)]
struct State {
    reason: Option<StopReason>,
    children: Vec<Weak<Node>>,
    /// The process groups that some thread is waiting for.
    awaited: Vec<Pid>,
}

impl Stop {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn child(&self) -> Self {
        let mut state = lock(&self.0.state);
        let child = Arc::new(Node {
            _parent: Some(self.clone()),
            state: Mutex::new(State {
                reason: state.reason,
                ..State::default()
            }),
            fired: Condvar::new(),
        });
        state.children.retain(|child| child.strong_count() > 0);
        state.children.push(Arc::downgrade(&child));
        Self(child)
    }

    /// A child that also fires, as timed out, at `deadline`.
    pub fn child_until(&self, deadline: Instant) -> Self {
        let child = self.child();
        if deadline <= Instant::now() {
            child.fire(StopReason::TimedOut);
        } else {
            schedule(deadline, &child);
        }
        child
    }

    pub fn cancel(&self) {
        self.fire(StopReason::Cancelled);
    }

    pub fn interrupt(&self) {
        self.fire(StopReason::Interrupted);
    }

    /// Why it fired. The first reason stays.
    pub fn reason(&self) -> Option<StopReason> {
        lock(&self.0.state).reason
    }

    /// Says whether it has fired, to code that knows nothing of solvers.
    pub fn poll(&self) -> impl Fn() -> bool + Send + use<> {
        let stop = self.clone();
        move || stop.reason().is_some()
    }

    /// Sleeps until it fires or `duration` has passed.
    pub fn wait(&self, duration: Duration) -> Option<StopReason> {
        let state = lock(&self.0.state);
        let (state, _) = (self.0.fired)
            .wait_timeout_while(state, duration, |state| state.reason.is_none())
            .unwrap_or_else(PoisonError::into_inner);
        state.reason
    }

    /// Runs `work`, which may block on `group`, and kills the group if the stop fires meanwhile.
    /// After `Ok` the stop has not touched the group.
    pub(super) fn awaiting<T>(
        &self,
        group: &Group,
        work: impl FnOnce() -> T,
    ) -> Result<T, StopReason> {
        let leader = group.leader();
        let mut state = lock(&self.0.state);
        if let Some(reason) = state.reason {
            return Err(reason);
        }
        state.awaited.push(leader);
        drop(state);
        let result = work();
        let mut state = lock(&self.0.state);
        state.awaited.retain(|&awaited| awaited != leader);
        state.reason.map_or(Ok(result), Err)
    }

    fn fire(&self, reason: StopReason) {
        let mut state = lock(&self.0.state);
        if state.reason.is_some() {
            return;
        }
        state.reason = Some(reason);
        // Under the lock: no waiter can reap its process, and free the id, before the kill,
        // and nobody sees this stop fired while one below it has not.
        state.awaited.drain(..).for_each(kill_group);
        for child in state.children.drain(..).filter_map(|child| child.upgrade()) {
            Self(child).fire(reason);
        }
        self.0.fired.notify_all();
    }
}

static DEADLINES: Mutex<BTreeMap<Instant, Vec<Weak<Node>>>> = Mutex::new(BTreeMap::new());
static DEADLINE_ADDED: Condvar = Condvar::new();

fn schedule(deadline: Instant, stop: &Stop) {
    static TIMER: Once = Once::new();
    TIMER.call_once(|| drop(std::thread::spawn(fire_deadlines)));
    let mut deadlines = lock(&DEADLINES);
    let stops = deadlines.entry(deadline).or_default();
    stops.push(Arc::downgrade(&stop.0));
    if deadlines.keys().next() == Some(&deadline) {
        DEADLINE_ADDED.notify_one();
    }
}

fn fire_deadlines() {
    let mut deadlines = lock(&DEADLINES);
    loop {
        let now = Instant::now();
        let pause = match deadlines.first_entry() {
            Some(due) if *due.key() <= now => {
                for node in due.remove().iter().filter_map(Weak::upgrade) {
                    Stop(node).fire(StopReason::TimedOut);
                }
                continue;
            }
            Some(next) => *next.key() - now,
            None => Duration::MAX,
        };
        let woken = DEADLINE_ADDED.wait_timeout(deadlines, pause);
        deadlines = woken.unwrap_or_else(PoisonError::into_inner).0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stop_fires_downwards_only() {
        let root = Stop::new();
        let (left, right) = (root.child(), root.child().child());
        let leaf = left.child();
        left.cancel();
        assert_eq!(leaf.reason(), Some(StopReason::Cancelled));
        assert_eq!((root.reason(), right.reason()), (None, None));
        root.interrupt();
        assert_eq!(right.reason(), Some(StopReason::Interrupted));
        assert_eq!(leaf.reason(), Some(StopReason::Cancelled));
        assert_eq!(root.child().reason(), Some(StopReason::Interrupted));
    }

    #[test]
    fn an_earlier_deadline_overtakes_a_later_one() {
        let root = Stop::new();
        let late = root.child_until(Instant::now() + Duration::from_secs(3600));
        let early = late.child_until(Instant::now() + Duration::from_millis(20));
        let reason = early.child().wait(Duration::from_secs(60));
        assert_eq!(reason, Some(StopReason::TimedOut));
        assert_eq!(late.reason(), None);
    }
}

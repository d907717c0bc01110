//! Where the proof and the search, which race each other, post what they have settled.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::Progress;
use super::threads::lock;
use crate::lang::Property;
use crate::search::Watcher;
use crate::semantics::Run;
use crate::smt::Stop;

/// Most proofs are over by then, and have had the cores to themselves.
const HEAD_START: Duration = Duration::from_millis(400);

/// A proof that takes longer is likely to fail, and the search stops making way for it.
const PATIENCE: Duration = Duration::from_millis(1200);

pub(super) struct Board<'a> {
    pub proof_stop: Stop,
    pub search_stop: Stop,
    /// Fires when the proof runs into trouble, or the search is called off.
    doubt: Stop,
    /// Fires at the first violation.
    pub alarm: Stop,
    entries: Mutex<BTreeMap<Property, Entry>>,
    progress: &'a (dyn Fn(Progress) + Sync),
}

#[derive(Default)]
struct Entry {
    proved: bool,
    violation: Option<(Run, Instant)>,
}

impl<'a> Board<'a> {
    pub fn new(
        properties: &[Property],
        stop: &Stop,
        progress: &'a (dyn Fn(Progress) + Sync),
    ) -> Self {
        let search_stop = stop.child();
        Self {
            proof_stop: stop.child(),
            doubt: search_stop.child_until(Instant::now() + PATIENCE),
            alarm: stop.child(),
            search_stop,
            entries: Mutex::new(
                properties
                    .iter()
                    .map(|property| (*property, Entry::default()))
                    .collect(),
            ),
            progress,
        }
    }

    pub fn announce(&self, work: &str) {
        (self.progress)(Progress::Working(work));
    }

    pub fn proved(&self, property: Property) {
        self.update(property, |entry| entry.proved = true);
    }

    pub fn is_violated(&self, property: Property) -> bool {
        lock(&self.entries)
            .get(&property)
            .is_some_and(|entry| entry.violation.is_some())
    }

    pub fn take_violation(&self, property: Property) -> Option<(Run, Instant)> {
        lock(&self.entries).get_mut(&property)?.violation.take()
    }

    /// Lets the search start at once and at full pace.
    pub fn doubt(&self) {
        self.doubt.cancel();
    }

    /// Whether the search is still wanted after the proof's head start.
    pub fn await_search(&self) -> bool {
        self.doubt.wait(HEAD_START);
        self.search_stop.reason().is_none()
    }

    fn update(&self, property: Property, change: impl FnOnce(&mut Entry)) {
        let mut entries = lock(&self.entries);
        entries.get_mut(&property).map(change);
        if entries.values().all(|entry| entry.proved) {
            self.search_stop.cancel();
        } else if entries
            .values()
            .all(|entry| entry.proved || entry.violation.is_some())
        {
            self.proof_stop.cancel();
        }
    }
}

impl Watcher for Board<'_> {
    fn unproved(&self) -> Vec<Property> {
        lock(&self.entries)
            .iter()
            .filter(|(_, entry)| !entry.proved)
            .map(|(property, _)| *property)
            .collect()
    }

    fn violated(&self, property: Property, run: Run) {
        self.update(property, |entry| {
            entry.violation = Some((run, Instant::now()))
        });
        self.alarm.cancel();
    }

    /// While the proof goes well, the search rests twice as long as it works.
    fn make_way(&self, worked: Duration) {
        self.doubt.wait(2 * worked);
    }
}

//! Where the proof and the search, which race each other, post what they have settled.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::outcome::Progress;
use super::threads::lock;
use crate::budget::prover::TICK;
use crate::budget::race::{HEAD_START, PROOF_SHARE};
use crate::lang::Property;
use crate::search::Watcher;
use crate::semantics::Run;
use crate::smt::Stop;

pub(super) struct Board<'a> {
    pub proof_stop: Stop,
    pub search_stop: Stop,
    /// Fires when the proof runs into trouble, or the search is called off.
    doubt: Stop,
    /// Fires at the first violation.
    pub alarm: Stop,
    entries: Mutex<BTreeMap<Property, Entry>>,
    /// The proof has work for every core.
    is_crowded: AtomicBool,
    progress: &'a (dyn Fn(Progress) + Sync),
}

#[derive(Default)]
struct Entry {
    is_proved: bool,
    is_vacuous: bool,
    /// The best run, and when the first was found.
    violation: Option<(Run, Instant)>,
    /// The n and the phases of the runs that the search has been through.
    ruled_out: BTreeSet<(u64, usize)>,
}

impl Entry {
    fn is_open(&self) -> bool {
        !self.is_proved && !self.is_vacuous && self.violation.is_none()
    }
}

impl<'a> Board<'a> {
    pub fn new(
        properties: &[Property],
        stop: &Stop,
        progress: &'a (dyn Fn(Progress) + Sync),
    ) -> Self {
        let search_stop = stop.child();
        let entries = properties.iter().map(|it| (*it, Entry::default()));
        Self {
            proof_stop: stop.child(),
            doubt: search_stop.child(),
            alarm: stop.child(),
            search_stop,
            entries: Mutex::new(entries.collect()),
            is_crowded: AtomicBool::new(false),
            progress,
        }
    }

    pub fn announce(&self, work: &str) {
        (self.progress)(Progress::Working(work));
    }

    pub fn proved(&self, property: Property) {
        self.update(property, |entry| entry.is_proved = true);
    }

    pub fn vacuous(&self, property: Property) {
        self.update(property, |entry| entry.is_vacuous = true);
    }

    pub fn is_open(&self, property: Property) -> bool {
        self.read(property, Entry::is_open)
    }

    pub fn is_violated(&self, property: Property) -> bool {
        self.read(property, |entry| entry.violation.is_some())
    }

    pub fn has_proof(&self) -> bool {
        lock(&self.entries).values().any(|entry| entry.is_proved)
    }

    pub fn first_violation(&self) -> Option<Instant> {
        let entries = lock(&self.entries);
        let violations = entries.values().flat_map(|entry| &entry.violation);
        violations.map(|(_, found)| *found).min()
    }

    pub fn take_violation(&self, property: Property) -> Option<(Run, Instant)> {
        lock(&self.entries).get_mut(&property)?.violation.take()
    }

    pub fn ruled_out_for(&self, property: Property) -> BTreeSet<(u64, usize)> {
        self.read(property, |entry| entry.ruled_out.clone())
    }

    /// Lets the search start at once.
    pub fn doubt(&self) {
        self.doubt.cancel();
    }

    pub fn set_crowded(&self, is_crowded: bool) {
        self.is_crowded.store(is_crowded, Ordering::Relaxed);
    }

    /// Whether the search is still wanted after the proof's head start.
    pub fn await_search(&self) -> bool {
        self.doubt.wait(HEAD_START);
        self.search_stop.reason().is_none()
    }

    fn read<T: Default>(&self, property: Property, read: impl FnOnce(&Entry) -> T) -> T {
        let entries = lock(&self.entries);
        entries.get(&property).map(read).unwrap_or_default()
    }

    fn update(&self, property: Property, change: impl FnOnce(&mut Entry)) {
        let mut entries = lock(&self.entries);
        entries.get_mut(&property).map(change);
        if entries.values().all(|it| it.is_proved || it.is_vacuous) {
            self.search_stop.cancel();
        }
        // A proof of the last property ends by itself, and keeps its solvers for the next n.
        if entries.values().all(|it| !it.is_open()) && entries.values().any(|it| !it.is_proved) {
            self.proof_stop.cancel();
        }
    }
}

impl Watcher for Board<'_> {
    fn unproved(&self) -> Vec<Property> {
        let entries = lock(&self.entries);
        let unproved = entries
            .iter()
            .filter(|(_, it)| !it.is_proved && !it.is_vacuous);
        unproved.map(|(property, _)| *property).collect()
    }

    fn violated(&self, property: Property, run: Run) {
        self.update(property, |entry| {
            let found = entry.violation.take().map(|(_, found)| found);
            entry.violation = Some((run, found.unwrap_or_else(Instant::now)));
        });
        self.alarm.cancel();
        self.doubt();
    }

    fn ruled_out(&self, property: Property, n: u64, phases: usize) {
        self.update(property, |entry| entry.ruled_out.extend([(n, phases)]));
    }

    /// The search rests while the proof can use its core, but still gets a share of the time.
    fn make_way(&self, worked: Duration) {
        let rested = Instant::now() + worked * PROOF_SHARE;
        while self.is_crowded.load(Ordering::Relaxed) && Instant::now() < rested {
            if self.proof_stop.wait(TICK).is_some() {
                return;
            }
        }
    }
}

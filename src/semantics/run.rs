//! A run as data: everything that the environment chooses, and nothing that follows from it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::lang::{Algorithm, Int, Site};

/// The largest n of a run that is simulated or read from a trace.
pub(crate) const MAX_RUN_N: usize = 200;

/// Processes count from 0 and are shown from `p1`.
pub(crate) type Process = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Value {
    None,
    Bool(bool),
    /// An `int` or a `value`.
    Int(Int),
    Proc(Process),
    /// An index into an enumeration's constants.
    Constant(usize),
    Certificate(Arc<Certified>),
}

/// One certificate.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Certified {
    /// An index into `Algorithm::certificates`.
    pub kind: usize,
    /// At least 1.
    pub phase: Int,
    pub fields: Vec<Value>,
}

pub(crate) type Certificates = BTreeSet<Arc<Certified>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Fault {
    /// It may crash in any round, or never.
    Crash,
    Byzantine,
}

/// The faulty processes of a run.
pub(crate) type Faulty = BTreeMap<Process, Fault>;

/// A number of processes and a value for each parameter.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Instance {
    pub n: usize,
    pub params: Vec<Int>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ProcessState {
    pub vars: Vec<Value>,
    pub input: Int,
    pub decision: Option<Int>,
    pub blocked: bool,
    /// The same throughout a run.
    pub fault: Option<Fault>,
    pub crashed: bool,
}

/// All processes at the start of `phase`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct State {
    pub phase: Int,
    pub processes: Vec<ProcessState>,
    /// The certificates that exist. Of a kind that the Byzantine processes can make by themselves,
    /// all exist, whatever is listed.
    pub certificates: Certificates,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Run {
    pub instance: Instance,
    pub start: Start,
    /// For a run from an assumed state, those of that state.
    pub faulty: Faulty,
    pub phases: Vec<PhaseChoices>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Start {
    /// The initial state with these inputs.
    Inputs(Vec<Int>),
    /// A state that may be unreachable: such a run shows a failed induction step, never a violation.
    Assumed(State),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PhaseChoices {
    /// Each process's `coord`; empty if the file has no coordinator.
    pub coordinators: Vec<Process>,
    /// By round, then by receiver.
    pub rounds: Vec<Vec<Turn>>,
}

/// What happens to one process in one round. Choices at sites that it does not reach are ignored.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Turn {
    pub heard: BTreeSet<Process>,
    /// The senders in `HO` but not in `SHO`, with the fields that arrive in their name.
    pub corrupted: BTreeMap<Process, Vec<Value>>,
    /// What arrives from each Byzantine sender in `HO`. A process that does not run needs none.
    pub lies: BTreeMap<Process, Vec<Value>>,
    /// It crashes in this round: it sends, and runs no statement.
    pub crashes: bool,
    /// The senders that crash in this round and whose message does not arrive, even if heard.
    pub missed: BTreeSet<Process>,
    /// The sender that an `if some` takes, or the branch that an `either` takes.
    pub picks: BTreeMap<Site, usize>,
    /// What each `any value` is.
    pub values: BTreeMap<Site, Int>,
    /// The uses of `suspected` that answer true, each with the processes that the folds
    /// around it have bound, outermost first.
    pub suspicions: BTreeSet<(Site, Vec<Process>)>,
}

/// What the network does between one sender and one receiver in one round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Link {
    Lost,
    Intact,
    Corrupted,
}

impl Value {
    pub fn certificate(&self) -> Option<&Certified> {
        match self {
            Self::Certificate(certificate) => Some(certificate),
            _ => None,
        }
    }
}

impl ProcessState {
    pub fn is_byzantine(&self) -> bool {
        self.fault == Some(Fault::Byzantine)
    }

    /// Whether `termination` still waits for it.
    pub fn owes_decision(&self) -> bool {
        self.fault.is_none() && self.decision.is_none()
    }

    /// Whether it takes part in a round that it enters in this state.
    pub fn is_active(&self) -> bool {
        !(self.blocked || self.crashed || self.is_byzantine())
    }

    /// Whether it runs the statements of a round that it enters in this state.
    pub fn runs(&self, turn: &Turn) -> bool {
        self.is_active() && !turn.crashes
    }
}

impl Run {
    /// The processes that are not Byzantine.
    pub fn honest(&self) -> BTreeSet<Process> {
        let is_honest = |process: &Process| self.faulty.get(process) != Some(&Fault::Byzantine);
        (0..self.instance.n).filter(is_honest).collect()
    }
}

impl State {
    pub fn faulty(&self) -> Faulty {
        let faults = self.processes.iter().enumerate();
        faults
            .filter_map(|(process, own)| Some((process, own.fault?)))
            .collect()
    }
}

impl Link {
    /// What the file lets the network do, intact delivery first.
    pub(super) fn allowed_by(algorithm: &Algorithm) -> &'static [Self] {
        match algorithm.corruptible {
            true => &[Self::Intact, Self::Lost, Self::Corrupted],
            false => &[Self::Intact, Self::Lost],
        }
    }
}

impl Turn {
    pub fn hearing_all(n: usize) -> Self {
        Self {
            heard: (0..n).collect(),
            ..Self::default()
        }
    }

    /// The fields of its corrupted messages and its lies.
    pub fn forged_mut(&mut self) -> impl Iterator<Item = &mut Vec<Value>> {
        self.corrupted.values_mut().chain(self.lies.values_mut())
    }

    pub fn link(&self, sender: Process) -> Link {
        if !self.heard.contains(&sender) {
            Link::Lost
        } else if self.corrupted.contains_key(&sender) {
            Link::Corrupted
        } else {
            Link::Intact
        }
    }

    /// A newly corrupted message has no fields yet.
    pub fn set_link(&mut self, sender: Process, link: Link) {
        if link == Link::Lost {
            self.heard.remove(&sender);
            self.lies.remove(&sender);
        } else {
            self.heard.insert(sender);
        }
        if link == Link::Corrupted {
            self.corrupted.entry(sender).or_default();
        } else {
            self.corrupted.remove(&sender);
        }
    }
}

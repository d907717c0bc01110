//! What both models do around the rounds: the initial states, and the start and end of a phase.

use super::code::Step;
use super::network::Judge;
use super::scope::Scope;
use super::symbols::{Storage, ascii};
use super::voice::{Event, Milestone};
use super::writer::{Writer, literal};
use crate::lang::{Coordinator, Property, Slot};

/// The properties of decisions, each with the flag that records its failure and the condition
/// under which deciding `VALUE` raises it.
const FAILURES: [(Property, &str, &str); 3] = [
    (
        Property::Agreement,
        "disagreement",
        "VALUE != first_decision",
    ),
    (Property::Validity, "invented", "!IS_INPUT(VALUE)"),
    (
        Property::Unanimity,
        "dissent",
        "((inputs & (inputs - 1)) == 0 && !IS_INPUT(VALUE))",
    ),
];

impl Writer<'_> {
    /// Declares `round`, which says what comes next, and its values beside the file's rounds.
    pub fn declare_control(&mut self) {
        let rounds = self.algorithm.rounds.len();
        self.symbols.define("PHASE_START", 0);
        self.symbols.define("PHASE_END", rounds + 1);
        self.symbols.define("FINISHED", rounds + 2);
        self.kept("round", self.number);
        self.kept("erred", "bool");
        if self.tracks_inputs() {
            let inputs = self.integers.inputs;
            let (low, high) = (literal(inputs.low), literal(inputs.high));
            let test = format!("({low} <= (v) && (v) <= {high} && HAS(inputs, (v) - {low}))");
            self.symbols.define("IS_INPUT(v)", test);
            let few = inputs.members().count() <= 8;
            self.kept("inputs", if few { "byte" } else { "int" });
        }
    }

    pub fn round_name(&self, round: usize) -> String {
        let name = self.names.rounds.get(round);
        name.map_or("PHASE_END", String::as_str).into()
    }

    fn tracks_inputs(&self) -> bool {
        self.checks(Property::Validity) || self.checks(Property::Unanimity)
    }

    pub fn tracks_decisions(&self) -> bool {
        FAILURES.iter().any(|(property, ..)| self.checks(*property))
    }

    pub fn initial_state(&mut self) {
        if !self.integers.phase.is_empty() {
            self.kept("phase", self.number);
            self.assign("phase", "1");
        }
        if self.tracks_decisions() {
            self.kept("first_decision", self.number);
            self.assign("first_decision", "NONE");
        }
        self.choose_faulty();
        self.as_each_process(|w| {
            let is_liar = w.own(Slot::Byzantine);
            let (input, inputs) = (w.own(Slot::Input), w.integers.inputs);
            w.choose_among(&input, inputs.members().map(literal));
            w.record(Event::Input, &[&input]);
            w.tell("p%d has input %d\\n", &[&format!("{} + 1", w.me), &input]);
            if w.tracks_inputs() {
                let bit = format!("1 << ({input} - {})", literal(inputs.low));
                let add = w.block(|w| w.run(format!("inputs = inputs | ({bit})")));
                w.branch(&is_liar, Vec::new(), add);
            }
            if w.reads(Slot::Decision) {
                let decision = w.own(Slot::Decision);
                w.assign(&decision, "NONE");
            }
            let scope = &mut Scope {
                fault: Some("erred".into()),
                ..Scope::default()
            };
            for (index, var) in w.algorithm.vars.iter().enumerate() {
                w.cite(var.span);
                let (value, target) = (w.expr(&var.init, scope), w.own(Slot::Var(index)));
                w.assign(&target, &value);
            }
            if !w.reads(Slot::Input) {
                w.assign(&input, "0");
            }
            w.when(&is_liar, Self::forget_private);
        });
        self.assume_initially();
        self.when("erred", |w| w.reach(Milestone::Phase));
        self.check_state();
    }

    /// A start that the file does not allow goes no further.
    fn assume_initially(&mut self) {
        if self.algorithm.initially.is_empty() {
            return;
        }
        let allowed = self.scratch("may_start", "bool");
        self.assign(&allowed, "true");
        for condition in &self.algorithm.initially {
            self.cite(condition.span);
            let applies = match condition.reads_variables() {
                true => "!erred",
                false => "true",
            };
            self.when(applies, |w| {
                let holds = w.formula(condition, Scope::default());
                w.run(format!("{allowed} = {allowed} && {holds}"));
            });
        }
        self.push(Step::Open(format!("end_no_start: {allowed}")));
        self.reach(Milestone::Start);
    }

    pub fn decide(&mut self, value: &str) {
        if self.tracks_decisions() {
            self.when("first_decision == NONE", |w| {
                w.assign("first_decision", value);
            });
        }
        for (property, flag, condition) in FAILURES {
            if self.checks(property) {
                self.raise(flag, &condition.replace("VALUE", value));
            }
        }
        if self.checks(Property::Termination) {
            self.raise("watched_decided", &format!("{} == watched", self.me));
        }
        if self.reads(Slot::Decision) {
            let decision = self.own(Slot::Decision);
            self.assign(&decision, value);
        }
    }

    /// Chooses the coordinators, and runs `begin` if the assumptions allow them.
    /// A shared coordinator other than the first process is tried only where `others` holds.
    pub fn start_phase(
        &mut self,
        assumptions: &Judge,
        others: Option<&str>,
        begin: impl FnOnce(&mut Self),
    ) {
        match self.algorithm.coordinator {
            Some(Coordinator::Any) => self.as_each_process(|w| {
                let coord = w.own(Slot::Coord);
                w.choose_among(&coord, 0..w.n);
            }),
            Some(Coordinator::Shared) => {
                let guard = |process| others.filter(|_| process > 0).map(String::from);
                let coord = self.own(Slot::Coord);
                self.choose(&coord, (0..self.n).map(|p| (guard(p), p.to_string())));
            }
            Some(Coordinator::Rotating) | None => {}
        }
        for round in self.consistent.clone() {
            let flag = self.is_consistent(round);
            self.choose_among(&flag, [false, true]);
        }
        let allowed = assumptions.at_start(self);
        let begin = self.block(|w| {
            w.record(Event::Phase, &[]);
            w.tell("a phase starts\\n", &[]);
            if w.algorithm.coordinator.is_some() {
                w.as_each_process(|w| {
                    let coord = w.own(Slot::Coord);
                    w.record(Event::Coordinator, &[&coord]);
                    let pair = [&w.me, &coord].map(|process| format!("{process} + 1"));
                    w.tell("  p%d has coordinator p%d\\n", &[&pair[0], &pair[1]]);
                });
            }
            begin(w);
        });
        let retry = self.block(Self::forget_phase);
        self.branch(&allowed, begin, retry);
    }

    /// Resets what `start_phase` chose.
    fn forget_phase(&mut self) {
        for round in self.consistent.clone() {
            let flag = self.is_consistent(round);
            self.assign(&flag, "false");
        }
        match self.algorithm.coordinator {
            Some(Coordinator::Any) => self.zero_arrays(&["coord_of".into()]),
            Some(Coordinator::Shared) => self.assign("coord", "0"),
            Some(Coordinator::Rotating) | None => {}
        }
    }

    pub fn reach_end_of_phase(&mut self) {
        self.reach(Milestone::Phase);
        if self.tracks_decisions() {
            self.when("first_decision != NONE", |w| w.reach(Milestone::Decision));
        }
    }

    /// Failures wait until here, because they count only if the whole phase is allowed.
    pub fn end_phase(&mut self) {
        for (property, flag, _) in FAILURES {
            if self.checks(property) {
                self.kept(flag, "bool");
                self.assert(self.algorithm.property_name(property), &format!("!{flag}"));
            }
        }
        self.forget_phase();
        if self.algorithm.coordinator == Some(Coordinator::Rotating) {
            self.assign("coord", "(coord + 1) % N");
        }
        if !self.integers.phase.is_empty() {
            self.run("phase++");
            self.when("!erred", Self::renumber);
        }
        self.assign("round", "PHASE_START");
        if let Some(phases) = self.integers.phases {
            self.kept("phases_run", "short");
            self.run("phases_run++");
            let last = format!("phases_run == {phases}");
            self.when(&last, |w| w.assign("round", "FINISHED"));
        }
        self.check_state();
    }

    /// An assertion that SPIN reports as `NAME_holds`.
    pub fn assert(&mut self, name: &str, condition: &str) {
        let name = format!("{}_holds", ascii(name));
        self.symbols.declare(&name, Storage::Hidden, "byte", false);
        self.assign(&name, condition);
        self.run(format!("assert({name})"));
    }

    /// Checks `defined` and the file's own properties between phases.
    fn check_state(&mut self) {
        if self.checks(Property::Defined) {
            self.assert("defined", "!erred");
        }
        let properties = self.block(|w| {
            for (index, property) in w.algorithm.properties.iter().enumerate() {
                let formula = &property.formula;
                if w.checks(Property::Defined) && !formula.is_total() {
                    w.cite(formula.span);
                    let fault = w.temporary("undefined", "false");
                    let mut scope = Scope {
                        fault: Some(fault.clone()),
                        ..Scope::default()
                    };
                    w.expr(formula, &mut scope);
                    w.assert("defined", &format!("!{fault}"));
                }
                if w.checks(Property::User(index)) {
                    w.cite(formula.span);
                    let holds = w.formula(formula, Scope::default());
                    w.assert(&property.name, &holds);
                }
            }
        });
        let finish = self.block(|w| w.assign("round", "FINISHED"));
        self.branch("erred", finish, properties);
    }

    pub fn renumber(&mut self) {
        let Some(ranking) = self.integers.ranking.clone() else {
            return;
        };
        let first = literal(ranking.floor + 1);
        self.note("Only the order of timestamps matters: renumber them by rank.");
        self.when(&format!("phase > {first}"), |w| {
            let rank = w.temporary("rank", &first);
            w.count("stamp", &first, "phase - 1", |w, stamp| {
                let used = w.temporary("used", "false");
                w.each("p", |w, process| {
                    for &var in &ranking.timestamps {
                        let held = w.slot(Slot::Var(var), process);
                        w.when(&format!("{held} == {stamp}"), |w| {
                            w.run(format!("{held} = {rank}; {used} = true"));
                        });
                    }
                });
                w.run(format!("{rank} = {rank} + {used}"));
            });
            w.assign("phase", &rank);
        });
    }
}

//! The asynchronous model's induction over one phase.
//!
//! The hypothesis: the invariants hold; if `v` has been decided, `locked(v)` holds and nothing else
//! has been; and, for validity, every `value` that can still be read is an input or `none`.
//! It is checked in the initial states, and after one phase from every state that satisfies it.

use super::code::Step;
use super::liveness::vars_read;
use super::scope::Scope;
use super::writer::{Writer, literal};
use crate::export::integers::{Integers, Range};
use crate::lang::{Base, Expr, Property, Slot, Type};

/// Each value of an `int` variable is one more start to try.
const MAX_INT_VALUES: i64 = 64;

/// Whether the states between phases are few enough to be listed.
pub(super) fn can_list_states(integers: &Integers) -> bool {
    let narrow = |range: &Range| range.is_empty() || range.high - range.low < MAX_INT_VALUES;
    integers.ranking.is_some() && integers.vars.iter().all(narrow)
}

impl Writer<'_> {
    fn is_timestamp(&self, var: usize) -> bool {
        let ranking = self.integers.ranking.as_ref();
        ranking.is_some_and(|ranking| ranking.timestamps.contains(&var))
    }

    /// A variable that no hint reads need not be chosen until its process reads it.
    pub fn defer_unobserved(&mut self) {
        let live = self.live[0].iter().copied();
        let deferred = live.filter(|var| !self.observed.contains(var) && !self.is_timestamp(*var));
        self.deferred = deferred.collect();
    }

    pub fn settle_deferred<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) {
        for var in &vars_read(exprs) & &self.deferred {
            let held = self.own(Slot::Var(var));
            self.when(&format!("{held} == UNSET"), |w| w.choose_var(var));
        }
    }

    fn choose_var(&mut self, var: usize) {
        let (target, ty) = (self.own(Slot::Var(var)), self.algorithm.vars[var].ty);
        if ty.base == Base::Value {
            return self.choose_value(&target, ty.optional);
        }
        let floor = (self.integers.ranking.as_ref()).map_or(0, |ranking| ranking.floor);
        let domain = self.domain(ty, Range::EMPTY, self.integers.vars[var]);
        let is_timestamp = self.is_timestamp(var);
        let options = domain.into_iter().map(|value| {
            let late = is_timestamp && value.parse().is_ok_and(|stamp: i64| stamp > floor);
            (late.then(|| format!("{value} < phase")), value)
        });
        self.choose(&target, options);
    }

    fn choose_value(&mut self, target: &str, optional: bool) {
        let ty = Type {
            base: Base::Value,
            optional,
        };
        let only_inputs = self.checks(Property::Validity);
        let domain = self.domain(ty, self.integers.inputs, Range::EMPTY);
        let options = domain.into_iter().map(|value| {
            let guarded = only_inputs && value != "NONE";
            (guarded.then(|| format!("IS_INPUT({value})")), value)
        });
        self.choose(target, options);
    }

    pub fn initial_or_assumed_state(&mut self) {
        self.kept("assumed", "bool");
        let initial = self.block(|w| {
            w.initial_state();
            w.when("INDUCTION", Self::check_hypothesis);
        });
        let assumed = self.block(|w| {
            w.push(Step::Open("INDUCTION".into()));
            w.assumed_state();
        });
        self.push(Step::Choose(vec![initial, assumed]));
    }

    fn assumed_state(&mut self) {
        self.note("Any state that satisfies the hypothesis. All processes are alike,");
        self.note("so a coordinator that they share may as well be the first.");
        self.assign("assumed", "true");
        self.tell("the run starts from an assumed state\\n", &[]);
        if self.checks(Property::Validity) {
            let bits = (0..self.integers.inputs.members().count()).map(|bit| 1 << bit);
            for bit in bits {
                self.choose_among("inputs", ["inputs".into(), format!("inputs | {bit}")]);
            }
            self.push(Step::Open("end_no_inputs: inputs != 0".into()));
        }
        if self.checks(Property::Agreement) {
            self.choose_value("first_decision", true);
        }
        let ranking = self.integers.ranking.clone();
        if let Some(ranking) = ranking.filter(|_| !self.integers.phase.is_empty()) {
            let above_all = ranking.floor.max(0) + 1 + (ranking.timestamps.len() * self.n) as i64;
            self.choose_among("phase", (1..=ranking.floor).chain([above_all]));
        }
        self.as_each_process(Self::assumed_process);
        if !self.integers.phase.is_empty() {
            self.renumber();
        }
        self.clear_scratch();
        self.assign("supposed", "true");
        self.hints(|w, _, holds| w.run(format!("supposed = supposed && {holds}")));
        self.scratch("supposed", "bool");
        self.push(Step::Open("end_not_supposed: supposed".into()));
    }

    fn assumed_process(&mut self) {
        if self.reads(Slot::Input) {
            let (input, only_inputs) = (self.own(Slot::Input), self.checks(Property::Validity));
            let inputs = self.integers.inputs.members().map(literal);
            let guard = |value: &String| only_inputs.then(|| format!("IS_INPUT({value})"));
            self.choose(&input, inputs.map(|value| (guard(&value), value)));
        }
        if self.reads(Slot::Decision) {
            let decision = self.own(Slot::Decision);
            if self.checks(Property::Agreement) {
                let decided = Some("first_decision != NONE".into());
                let options = [(None, "NONE".into()), (decided, "first_decision".into())];
                self.choose(&decision, options);
            } else {
                self.choose_value(&decision, true);
            }
        }
        for var in self.live[0].clone() {
            if self.deferred.contains(&var) {
                let held = self.own(Slot::Var(var));
                self.assign(&held, "UNSET");
            } else {
                self.choose_var(var);
            }
        }
        let blocked = self.own(Slot::Blocked);
        self.choose_among(&blocked, [false, true]);
        self.when(&blocked, Self::forget_private);
    }

    /// Hands `judge` the name of each hint that applies, and whether it holds.
    fn hints(&mut self, judge: impl Fn(&mut Self, &str, &str)) {
        let hints = &self.algorithm.hints;
        for invariant in &hints.invariants {
            self.cite(invariant.span);
            let holds = self.formula(invariant, Scope::default());
            judge(self, "invariant", &holds);
        }
        if let Some(locked) = &hints.locked
            && self.checks(Property::Agreement)
        {
            self.when("first_decision != NONE", |w| {
                w.cite(locked.span);
                let scope = Scope {
                    locals: vec!["first_decision".into()],
                    ..Scope::default()
                };
                let holds = w.formula(locked, scope);
                judge(w, "locked", &holds);
            });
        }
    }

    pub fn check_hypothesis(&mut self) {
        self.assert("defined", "!erred");
        self.hints(Self::assert);
        if !self.checks(Property::Validity) {
            return;
        }
        self.as_each_process(|w| {
            for var in w.live[0].clone() {
                if w.algorithm.vars[var].ty.base != Base::Value {
                    continue;
                }
                let held = w.own(Slot::Var(var));
                let mut fine = format!("IS_INPUT({held}) || {held} == NONE");
                if w.deferred.contains(&var) {
                    fine += &format!(" || {held} == UNSET || {}", w.own(Slot::Blocked));
                }
                w.assert("only_inputs", &fine);
            }
        });
    }
}

//! Crashes, forged messages and consistent rounds in the lockstep model.
//!
//! A formula can only demand `consistent`. So each phase first chooses which rounds are to be
//! consistent, formulas read that choice, and a turn that breaks it is taken back.

use super::code::Step;
use super::symbols::Storage;
use super::voice::Event;
use super::writer::Writer;
use crate::lang::{Expr, ExprKind, Slot, Stmt};
use crate::semantics::Fault;

impl Writer<'_> {
    pub fn choose_faulty(&mut self) {
        if !self.algorithm.faults.exist() {
            return;
        }
        let is_symmetric = self.algorithm.is_symmetric();
        self.note(match is_symmetric {
            true => "Choose who is faulty. All processes are alike, so these are the last ones.",
            false => "Choose who is faulty.",
        });
        for set in ["faulty", "byzantine", "crashed"] {
            self.kept(set, self.set);
        }
        for count in ["liars", "crashers"] {
            self.scratch(count, "byte");
        }
        for (later, process) in (0..self.n).rev().enumerate() {
            let mut options = vec![Vec::new()];
            for (fault, count, before, news) in [
                (Fault::Crash, "crashers", "liars + crashers", "may crash"),
                (Fault::Byzantine, "liars", "liars", "is Byzantine"),
            ] {
                let most = fault.most(self.algorithm, self.instance);
                if most == 0 {
                    continue;
                }
                options.push(self.block(|w| {
                    w.push(Step::Open(match is_symmetric {
                        true => format!("{count} < {most} && {before} == {later}"),
                        false => format!("{count} < {most}"),
                    }));
                    w.run(format!("{count}++; faulty = faulty | {}", 1 << process));
                    if fault == Fault::Byzantine {
                        w.run(format!("byzantine = byzantine | {}", 1 << process));
                    }
                    w.tell(&format!("p{} {news}\\n", process + 1), &[]);
                }));
            }
            self.push(Step::Choose(options));
        }
        self.record(Event::Faulty, &[&"faulty", &"byzantine"]);
    }

    /// Whether the running process takes part in the round.
    pub fn is_running(&mut self) -> String {
        let mut reasons = vec!["halted".to_owned()];
        if self.algorithm.waits() {
            reasons.push(self.own(Slot::Blocked));
        }
        if self.may_lie() {
            reasons.push(self.own(Slot::Byzantine));
        }
        if self.may_crash() {
            reasons.push(format!("HAS(crashed | crashing, {})", self.me));
        }
        format!("!{}", reasons.join(" && !"))
    }

    /// Lets `send` send, and then chooses who crashes in this round.
    pub fn crash_after(&mut self, send: impl FnOnce(&mut Self)) {
        if !self.may_crash() {
            return send(self);
        }
        self.kept("crashing", self.set);
        self.assign("crashing", "0");
        send(self);
        self.note("Choose who crashes in this round.");
        let able = "(halted -> 0 : faulty ^ byzantine ^ crashed)";
        self.choose_subset("crashing", able);
    }

    /// Adds any members of `among` to `set`.
    fn choose_subset(&mut self, set: &str, among: &str) {
        for bit in (0..self.n).map(|process| 1 << process) {
            self.push(Step::Open(format!(
                "if :: skip :: {among} & {bit} -> {set} = {set} | {bit} fi"
            )));
        }
    }

    /// The senders whose messages have fields that nobody computed, if there can be any.
    fn forgers(&self) -> Option<&'static str> {
        match (self.algorithm.corruptible, self.may_lie()) {
            (true, true) => Some("corrupt | byzantine"),
            (true, false) => Some("corrupt"),
            (false, true) => Some("byzantine"),
            (false, false) => None,
        }
    }

    /// A field of the message from `sender` in the inbox.
    pub fn field(&self, round: usize, field: usize, sender: &str) -> String {
        let sent = format!("{}[{sender}]", self.names.fields[round][field]);
        let forged = &self.names.forged[round][field];
        match self.forgers() {
            Some(forgers) => format!("(HAS({forgers}, {sender}) -> {forged}[{sender}] : {sent})"),
            None => sent,
        }
    }

    /// Narrows `inbox` from what was sent to what arrives.
    pub fn deliver(&mut self, round: usize) {
        match self.algorithm.corruptible {
            true => self.assign("inbox", "(inbox & heard) | corrupt"),
            false => self.assign("inbox", "inbox & heard"),
        }
        if self.may_crash() {
            self.note("A last message may be lost even if its sender is heard.");
            self.scratch("missed", self.set);
            self.choose_subset("missed", "inbox & crashing");
            self.record(Event::Missed, &[&"missed"]);
            self.assign("inbox", "inbox ^ missed");
        }
        if let Some(forgers) = self.forgers() {
            self.forge(round, forgers);
        }
    }

    /// Chooses the fields of forged messages, now that the assumptions allow their number.
    fn forge(&mut self, round: usize, forgers: &str) {
        let declared = &self.algorithm.rounds[round];
        let is_compared = self.consistent.contains(&round);
        let is_read = |index: usize| {
            let read = declared.statements().into_iter().filter_map(Stmt::expr);
            let mut parts = read.flat_map(Expr::descendants);
            parts.any(|part| matches!(part.kind, ExprKind::Field { field, .. } if field == index))
        };
        let forge = |w: &mut Self, sender: &str| {
            for (index, field) in declared.fields().iter().enumerate() {
                let (array, ty) = (w.names.forged[round][index].clone(), field.value.ty);
                let stored = w.type_of(ty);
                w.symbols.declare(&array, Storage::Scratch, stored, true);
                let mut domain = w.domain(ty, w.integers.forged_values, w.integers.forged_ints);
                if !is_compared && !is_read(index) {
                    domain.truncate(1);
                }
                let target = format!("{array}[{sender}]");
                w.choose_among(&target, domain);
                w.record(Event::Forged, &[&sender, &target]);
            }
        };
        self.each("q", |w, sender| {
            let is_forged = format!("HAS(inbox & ({forgers}), {sender})");
            w.when(&is_forged, |w| forge(w, sender));
        });
    }

    /// The flag that this phase's `round` is to be consistent.
    pub fn is_consistent(&mut self, round: usize) -> String {
        self.kept(&format!("{}_consistent", self.round_name(round)), "bool")
    }

    /// The arrays that hold the fields of the round's first inbox.
    fn common_fields(&self, round: usize) -> Vec<String> {
        let arrays = self.names.fields[round].iter();
        arrays.map(|array| format!("{array}_common")).collect()
    }

    /// Whether `inbox` is that of all who ran before, if the round is to be consistent.
    pub fn keeps_consistency(&mut self, round: usize) -> String {
        if !self.consistent.contains(&round) {
            return "true".into();
        }
        self.kept("has_common", "bool");
        self.kept("common", self.set);
        let arrays = self.common_fields(round);
        for array in &arrays {
            (self.symbols).declare(array, Storage::Kept, self.number, true);
        }
        let is_due = format!("{} && {}", self.is_consistent(round), self.is_running());
        self.when(&is_due, |w| {
            let share = |w: &mut Self, common: &str, own: &str| {
                w.when("!has_common", |w| w.assign(common, own));
                w.raise("differs", &format!("{common} != {own}"));
            };
            share(w, "common", "inbox");
            w.each("q", |w, sender| {
                w.when(&format!("HAS(inbox, {sender})"), |w| {
                    for (field, array) in arrays.iter().enumerate() {
                        share(
                            w,
                            &format!("{array}[{sender}]"),
                            &w.field(round, field, sender),
                        );
                    }
                });
            });
            w.assign("has_common", "true");
        });
        format!("!{}", self.scratch("differs", "bool"))
    }

    /// After the round's last turn.
    pub fn settle_faults(&mut self, round: usize) {
        if self.may_crash() {
            self.run("crashed = crashed | crashing; crashing = 0");
        }
        if self.consistent.contains(&round) {
            self.run("has_common = false; common = 0");
            self.zero_arrays(&self.common_fields(round));
        }
    }
}

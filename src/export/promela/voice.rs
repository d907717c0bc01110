//! What a model prints: a story for people, or the choices of a run for the engine.

use std::fmt::Display;

use super::subject::Audience;
use super::symbols::ascii;
use super::writer::Writer;
use crate::lang::{Base, Type};

/// A line `@KIND NUMBERS` in the replay of a trail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    /// As bits, the faulty processes and those of them that are Byzantine.
    Faulty,
    /// The next process's input.
    Input,
    Phase,
    /// The next process's coordinator.
    Coordinator,
    /// A round, a receiver, and as bits the senders heard and corrupted.
    /// The events below belong to the latest turn.
    Turn,
    Crash,
    /// As bits, the senders that crash and whose messages do not arrive.
    Missed,
    /// A sender, and the next field of its lie or corrupted message.
    Forged,
    /// A site, and the sender or the branch taken.
    Pick,
    /// A site, and what its `any value` is.
    Value,
    /// A site, how many folds are around it, and their processes as digits in base n.
    Suspect,
}

impl Event {
    /// The kind of event on a line, and its numbers.
    pub fn parse(line: &str) -> Option<(Self, Vec<i64>)> {
        use Event::*;
        let mut words = line.trim().strip_prefix('@')?.split(' ');
        let name = words.next()?;
        let kinds = [
            Faulty,
            Input,
            Phase,
            Coordinator,
            Turn,
            Crash,
            Missed,
            Forged,
            Pick,
            Value,
            Suspect,
        ];
        let kind = kinds.into_iter().find(|kind| format!("{kind:?}") == name)?;
        let numbers: Option<_> = words.map(|word| word.parse().ok()).collect();
        Some((kind, numbers?))
    }
}

/// What a search must come upon for its silence to mean something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Milestone {
    /// A state that satisfies `assume initially`. Only a file that has one announces it.
    Start,
    /// A whole phase that satisfies the assumptions.
    Phase,
    Decision,
    /// The last of the good phases.
    GoodPhases,
}

impl Milestone {
    /// What the verifier prints when it first gets there.
    pub fn announcement(self) -> String {
        format!("@reached {self:?}")
    }
}

impl Writer<'_> {
    fn printf(&mut self, format: &str, arguments: &[&dyn Display]) {
        let arguments: String = arguments.iter().map(|one| format!(", {one}")).collect();
        self.run(format!("printf(\"{format}\"{arguments})"));
    }

    pub fn record(&mut self, event: Event, numbers: &[&dyn Display]) {
        if self.audience == Audience::Engine {
            let format = format!("@{event:?}{}\\n", " %d".repeat(numbers.len()));
            self.printf(&format, numbers);
        }
    }

    pub fn reach(&mut self, milestone: Milestone) {
        if self.audience == Audience::Engine {
            let line = milestone.announcement();
            self.run(format!(
                "c_code {{ static int told; if (!told) {{ told = 1; puts(\"{line}\"); }} }}"
            ));
        }
    }

    pub fn tell(&mut self, format: &str, arguments: &[&dyn Display]) {
        if self.audience == Audience::People {
            self.printf(format, arguments);
        }
    }

    /// Tells `start`, then ends the line with a value as the file would write it.
    pub fn tell_value(&mut self, start: &str, value: &str, ty: Type) {
        let mut words = match ty.base {
            Base::Bool => ["false", "true"]
                .map(|word| (word.into(), word.into()))
                .into(),
            Base::Enum(index) => {
                let words = self.algorithm.enums[index].constants.iter();
                let constants = self.names.constants[index].iter().cloned();
                constants.zip(words.map(|word| ascii(word))).collect()
            }
            Base::Int | Base::Value | Base::Proc => Vec::<(String, String)>::new(),
            Base::Certificate(_) => unreachable!("certificates are refused"),
        };
        words.extend(ty.optional.then(|| ("NONE".into(), "none".into())));
        for (constant, word) in words {
            self.when(&format!("{value} == {constant}"), |w| {
                w.tell(&format!("{start}{word}\\n"), &[]);
            });
        }
        let present = match ty.optional {
            true => format!("{value} != NONE"),
            false => "true".into(),
        };
        self.when(&present, |w| match ty.base {
            Base::Int | Base::Value => w.tell(&format!("{start}%d\\n"), &[&value]),
            Base::Proc => w.tell(&format!("{start}p%d\\n"), &[&format!("{value} + 1")]),
            Base::Bool | Base::Enum(_) => {}
            Base::Certificate(_) => unreachable!("certificates are refused"),
        });
    }

    /// Tells what the running process does: `news` follows its name.
    pub fn tell_of_process(&mut self, news: &str) {
        self.tell(&format!("  p%d {news}"), &[&format!("{} + 1", self.me)]);
    }

    /// Tells whose messages the running process has in a round.
    pub fn tell_inbox(&mut self, round: usize) {
        let name = ascii(&self.algorithm.rounds[round].name);
        self.tell_of_process(&format!("in round {name} has messages from"));
        self.when("inbox == 0", |w| w.tell(" nobody", &[]));
        self.each("q", |w, sender| {
            w.when(&format!("HAS(inbox, {sender})"), |w| {
                w.tell(" p%d", &[&format!("{sender} + 1")]);
            });
            if w.algorithm.corruptible {
                let corrupted = format!("HAS(corrupt, {sender})");
                w.when(&corrupted, |w| w.tell(" (corrupted)", &[]));
            }
            if w.may_lie() {
                let lies = format!("HAS(inbox & byzantine, {sender})");
                w.when(&lies, |w| w.tell(" (a lie)", &[]));
            }
        });
        self.tell("\\n", &[]);
    }
}

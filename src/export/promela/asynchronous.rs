//! The model of interleaved processes.
//!
//! Each process moves through a phase's rounds at its own pace. In one step it takes any of the
//! current round's messages in its mailbox, the others being late, runs the statements, and sends
//! the next round's message. No message outlives its phase, so processes lose nothing by meeting
//! at the end of each, where `init` checks the properties and renumbers the timestamps.

use super::code::{Layout, Step};
use super::network::Judge;
use super::symbols::{Storage, ascii};
use super::voice::Event;
use super::writer::Writer;
use crate::lang::Slot;

impl Writer<'_> {
    /// The mailboxes, the processes and `init`.
    pub fn interleaved(&mut self, inductive: bool) -> String {
        self.asynchronous = true;
        self.declare_control();
        self.symbols.define("IDLE", 0);
        self.symbols.define("READY", "PHASE_END");
        (self.symbols).declare("round_of", Storage::Kept, self.number, true);
        if inductive {
            self.defer_unobserved();
        }
        let mut layout = Layout::default();
        let sending = self.algorithm.rounds.iter();
        let sending = sending.filter(|round| round.send.is_some()).count();
        layout.line(
            "/* A message is its round, its sender and its fields. Mailboxes are kept sorted. */",
        );
        layout.line(format!(
            "chan mailbox[N] = [{} * N] of {{ {} }};\n",
            sending.max(1),
            vec![self.number; 2 + self.message_width()].join(", ")
        ));
        layout.within("active [N] proctype process() {", "}\n", |layout| {
            self.process(layout);
        });
        layout.within("init {", "}", |layout| self.supervisor(layout, inductive));
        layout.text
    }

    fn message_width(&self) -> usize {
        self.names.fields.iter().map(Vec::len).max().unwrap_or(0)
    }

    /// The arguments of a channel operation, with `filler` for the fields not given.
    fn message(&self, round: &str, sender: &str, fields: &[String], filler: &str) -> String {
        let mut parts = vec![round, sender];
        parts.extend(fields.iter().map(String::as_str));
        parts.resize(2 + self.message_width(), filler);
        parts.join(", ")
    }

    fn process(&mut self, layout: &mut Layout) {
        let algorithm = self.algorithm;
        layout.line("byte self = _pid;");
        layout.line("end: do");
        let steps = self.transition(|w| {
            w.enter(0);
            w.stop_on_error();
        });
        layout.transition("It joins the phase.", "round_of[self] == READY", &steps);
        for (index, round) in algorithm.rounds.iter().enumerate() {
            let line = algorithm.source.line(round.span);
            let title = format!("line {line}: round {}", round.name);
            let guard = format!("round_of[self] == {}", self.round_name(index));
            layout.transition(&title, &guard, &self.transition(|w| w.step(index)));
        }
        let steps = self.transition(|w| {
            w.tell_of_process("crashes\\n");
            w.stop();
        });
        let guard = "CRASHES && round_of[self] != IDLE";
        layout.transition("It may crash at any step.", guard, &steps);
        layout.line("od");
    }

    /// Moves on to a round, and sends its message.
    fn enter(&mut self, round: usize) {
        let Some(declared) = self.algorithm.rounds.get(round) else {
            return self.assign("round_of[self]", "IDLE");
        };
        let tag = self.round_name(round);
        self.assign("round_of[self]", &tag);
        let Some(rule) = &declared.send else {
            return;
        };
        self.send(rule, |w, fields, target| {
            let message = w.message(&tag, "self", fields, "0");
            let post = |w: &mut Self, to: &str| {
                let listening = format!("round_of[{to}] <= {tag} || round_of[{to}] == READY");
                let in_time = format!("!undefined && round_of[{to}] != IDLE && ({listening})");
                w.when(&in_time, |w| w.run(format!("mailbox[{to}] !! {message}")));
            };
            let news = format!("sends its message of round {}\\n", ascii(&declared.name));
            w.tell_of_process(&news);
            match target {
                Some(target) => post(w, target),
                None => w.each("q", post),
            }
        });
    }

    fn step(&mut self, round: usize) {
        self.scratch("waiting", "bool");
        self.take_messages(round);
        self.record(Event::Turn, &[&round, &"self", &"inbox", &0]);
        self.tell_inbox(round);
        self.receive(round);
        let blocked = self.own(Slot::Blocked);
        self.when(&format!("!waiting && !undefined && !{blocked}"), |w| {
            w.discard(round);
            w.forget_dead(round + 1);
            w.enter(round + 1);
        });
        self.stop_on_error();
    }

    /// Copies any of a round's messages from the mailbox to `inbox`.
    fn take_messages(&mut self, round: usize) {
        self.scratch("inbox", self.set);
        let Some(rule) = &self.algorithm.rounds[round].send else {
            return;
        };
        let (tag, arrays) = (self.round_name(round), self.names.fields[round].clone());
        for array in arrays.iter().take(rule.fields.len()) {
            (self.symbols).declare(array, Storage::Scratch, self.number, true);
        }
        self.note("Each message that has been sent may have arrived, or be late.");
        for sender in 0..self.n {
            let pattern = self.message(&tag, &sender.to_string(), &[], "_");
            let take = format!("inbox = inbox | {}", 1 << sender);
            self.push(Step::Open(format!(
                "if :: mailbox[self] ?? [{pattern}] -> {take} :: skip fi"
            )));
        }
        if arrays.is_empty() {
            return;
        }
        self.each("q", |w, sender| {
            let fields = arrays.iter().map(|array| format!("{array}[{sender}]"));
            let fields: Vec<String> = fields.collect();
            let pattern = w.message(&tag, &format!("eval({sender})"), &fields, "_");
            w.when(&format!("HAS(inbox, {sender})"), |w| {
                w.run(format!("mailbox[self] ?? <{pattern}>"));
            });
        });
    }

    /// Drops a round's messages from the mailbox.
    fn discard(&mut self, round: usize) {
        if self.algorithm.rounds[round].send.is_some() {
            self.drop_matching(&self.message(&self.round_name(round), "_", &[], "_"));
        }
    }

    fn drop_matching(&mut self, pattern: &str) {
        let take = format!("mailbox[self] ?? [{pattern}] -> mailbox[self] ?? {pattern}");
        self.run(format!("do :: {take} :: else -> break od"));
        self.run("skip");
    }

    fn stop_on_error(&mut self) {
        self.scratch("undefined", "bool");
        self.raise("erred", "undefined");
        let blocked = self.own(Slot::Blocked);
        self.when(&format!("undefined || {blocked}"), Self::stop);
    }

    fn stop(&mut self) {
        let blocked = self.own(Slot::Blocked);
        self.run(format!("{blocked} = true; round_of[self] = IDLE"));
        self.drop_matching(&self.message("_", "_", &[], "_"));
        self.forget_private();
    }

    fn supervisor(&mut self, layout: &mut Layout, inductive: bool) {
        let assumptions = Judge::new(self, &self.algorithm.assumptions);
        let start = self.transition(|w| match inductive {
            true => w.initial_or_assumed_state(),
            false => w.initial_state(),
        });
        layout.within("atomic {", "};", |layout| layout.block(&start));
        layout.line("end: do");
        let steps = self.transition(|w| {
            w.start_phase(&assumptions, inductive.then_some("!assumed"), |w| {
                w.each("p", |w, process| {
                    let blocked = w.slot(Slot::Blocked, process);
                    w.run(format!("round_of[{process}] = ({blocked} -> IDLE : READY)"));
                });
                w.assign("round", "PHASE_END");
            });
        });
        layout.transition("A phase starts.", "round == PHASE_START", &steps);
        let steps = self.transition(|w| {
            let real = if inductive { "!assumed" } else { "true" };
            w.when(real, Self::reach_end_of_phase);
            w.end_phase();
            if inductive {
                w.when("INDUCTION", |w| {
                    w.check_hypothesis();
                    w.assign("round", "FINISHED");
                });
            }
        });
        let idle = (0..self.n).map(|process| format!(" && round_of[{process}] == IDLE"));
        let guard = format!("round == PHASE_END{}", idle.collect::<String>());
        layout.transition("Every process is through, or has stopped.", &guard, &steps);
        layout.line("od");
    }
}

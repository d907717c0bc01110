//! The model in which all processes take each round together.
//!
//! One transition is one receiver's turn: it chooses its heard-of set and runs the statements.
//! So the states between turns hold no heard-of sets, unless a formula relates two of them.

use super::code::{Layout, Step};
use super::network::Judge;
use super::symbols::Storage;
use super::voice::{Event, Milestone};
use super::writer::Writer;
use crate::lang::{Property, Slot, Timing};

struct Judges {
    assumptions: Judge,
    /// One for each good phase, if termination is checked.
    good_phases: Vec<Judge>,
}

impl Writer<'_> {
    /// The model's one process.
    pub fn lockstep(&mut self) -> String {
        let algorithm = self.algorithm;
        self.declare_control();
        self.kept("self", "byte");
        self.kept("halted", "bool");
        let good_phases = self.good_phases.iter();
        let judges = Judges {
            assumptions: Judge::new(self, &algorithm.assumptions),
            good_phases: (good_phases.map(|good| Judge::new(self, [&good.formula]))).collect(),
        };
        let mut layout = Layout::default();
        layout.within("init {", "}", |layout| {
            let start = self.transition(|w| {
                w.watch_a_process();
                w.initial_state();
            });
            layout.within("atomic {", "};", |layout| layout.block(&start));
            layout.line("do");
            let steps = self.transition(|w| w.start_lockstep_phase(&judges));
            layout.transition("A phase starts.", "round == PHASE_START", &steps);
            for (index, round) in algorithm.rounds.iter().enumerate() {
                let line = algorithm.source.line(round.span);
                let title = format!("line {line}: round {}, the turn of `self`", round.name);
                let steps = self.transition(|w| w.turn(index, &judges));
                let guard = format!("round == {}", self.round_name(index));
                layout.transition(&title, &guard, &steps);
            }
            let steps = self.transition(|w| {
                w.reach_end_of_phase();
                w.count_good_phase();
                w.end_phase();
            });
            layout.transition("The phase ends.", "round == PHASE_END", &steps);
            layout.line(":: round == FINISHED -> break");
            layout.line("od");
        });
        layout.text
    }

    fn watch_a_process(&mut self) {
        if !self.checks(Property::Termination) {
            return;
        }
        self.kept("watched", "byte");
        self.kept("watched_decided", "bool");
        self.kept("good_phases_met", self.number);
        self.kept("good_so_far", "bool");
        if !self.algorithm.is_symmetric() {
            self.note("Termination is checked for any one process.");
            self.choose_among("watched", 0..self.n);
        } else {
            self.note("All processes are alike, so termination is checked for the first.");
            self.assign("watched", "0");
        }
    }

    fn start_lockstep_phase(&mut self, judges: &Judges) {
        self.start_phase(&judges.assumptions, None, |w| {
            for (index, judge) in judges.good_phases.iter().enumerate() {
                w.when(&format!("good_phases_met == {index}"), |w| {
                    let good = judge.at_start(w);
                    w.assign("good_so_far", &good);
                });
            }
            w.assign("round", &w.round_name(0));
        });
    }

    fn count_good_phase(&mut self) {
        if !self.checks(Property::Termination) {
            return;
        }
        let good_phases = self.good_phases;
        let awaiting_next = good_phases.iter().enumerate();
        let awaiting_next = awaiting_next.filter(|(_, good)| good.timing == Timing::Next);
        let awaiting_next: Vec<String> =
            (awaiting_next.map(|(index, _)| format!("good_phases_met == {index}"))).collect();
        let met = self.block(|w| {
            w.run("good_phases_met++");
            w.tell("  the phase was a good one\\n", &[]);
        });
        if awaiting_next.is_empty() {
            self.branch("good_so_far", met, Vec::new());
        } else {
            self.note("A good phase need not count: the one that is followed up may come later.");
            let missed = self.block(|w| {
                w.when(&awaiting_next.join(" || "), |w| {
                    w.assign("good_phases_met", "0");
                });
            });
            let met = [Step::Open("good_so_far".into())].into_iter().chain(met);
            self.push(Step::Choose(vec![met.collect(), missed]));
        }
        self.when(&format!("good_phases_met == {}", good_phases.len()), |w| {
            w.reach(Milestone::GoodPhases);
            let excused = match w.algorithm.faults.exist() {
                true => "erred || HAS(faulty, watched)",
                false => "erred",
            };
            w.assert("termination", &format!("{excused} || watched_decided"));
            w.assign("good_phases_met", "0");
        });
        self.assign("good_so_far", "false");
    }

    fn turn(&mut self, round: usize, judges: &Judges) {
        self.when("self == 0", |w| w.crash_after(|w| w.send_all(round)));
        self.choose_heard(round, judges);
        let allowed = judges.assumptions.at_turn(self, round);
        let retry = |w: &mut Self| w.block(|w| judges.assumptions.forget_turn(w, round));
        let proceed = self.block(|w| {
            let corrupt = if w.algorithm.corruptible {
                "corrupt"
            } else {
                "0"
            };
            w.record(Event::Turn, &[&round, &"self", &"heard", &corrupt]);
            let running = w.is_running();
            w.when(&running, |w| w.deliver(round));
            let is_kept = w.keeps_consistency(round);
            let proceed = w.block(|w| {
                w.judge_good_phases(round, judges);
                w.when(&running, |w| w.run_statements(round));
                if w.may_crash() {
                    w.when("HAS(crashing, self)", |w| {
                        w.record(Event::Crash, &[]);
                        w.tell_of_process("crashes\\n");
                        w.forget_private();
                    });
                }
                w.pass_turn(round, judges);
            });
            let retry = retry(w);
            w.branch(&is_kept, proceed, retry);
        });
        let retry = retry(self);
        self.branch(&allowed, proceed, retry);
    }

    fn send_all(&mut self, round: usize) {
        let Some(rule) = &self.algorithm.rounds[round].send else {
            return;
        };
        let arrays = self.names.fields[round].clone();
        self.symbols
            .declare("sent_to", Storage::Kept, self.set, true);
        for (array, field) in arrays.iter().zip(&rule.fields) {
            let ty = self.type_of(field.value.ty);
            self.symbols.declare(array, Storage::Kept, ty, true);
        }
        self.as_each_process(|w| {
            let (running, me) = (w.is_running(), w.me.clone());
            w.when(&running, |w| {
                w.send(rule, |w, fields, target| {
                    for (array, value) in arrays.iter().zip(fields) {
                        w.assign(&format!("{array}[{me}]"), value);
                    }
                    let receivers = target.map_or("ALL".into(), |to| format!("1 << {to}"));
                    w.assign(&format!("sent_to[{me}]"), &receivers);
                });
            });
        });
        self.scratch("undefined", "bool");
        self.when("undefined", |w| w.run("erred = true; halted = true"));
    }

    fn choose_heard(&mut self, round: usize, judges: &Judges) {
        for name in ["inbox", "heard", "at_stake"] {
            self.scratch(name, self.set);
        }
        self.note("Choose the heard-of set, among the senders that make a difference.");
        let running = self.is_running();
        self.when(&running, |w| {
            if w.algorithm.rounds[round].send.is_some() {
                w.each("q", |w, q| {
                    w.run(format!("inbox = inbox | (HAS(sent_to[{q}], self) << {q})"));
                });
            }
            if w.may_lie() {
                w.assign("inbox", "inbox | byzantine");
            }
        });
        let at_stake = if self.algorithm.corruptible || judges.assumptions.reads(round) {
            "ALL"
        } else if judges.good_phases.iter().any(|judge| judge.reads(round)) {
            "(good_so_far -> ALL : inbox)"
        } else {
            "inbox"
        };
        self.run(format!("heard = ALL; at_stake = {at_stake}"));
        for sender in 0..self.n {
            let bit = 1 << sender;
            let mut fates = format!("skip :: at_stake & {bit} -> heard = heard ^ {bit}");
            if self.algorithm.corruptible {
                self.scratch("corrupt", self.set);
                fates += &format!(" :: corrupt = corrupt | {bit}");
            }
            self.push(Step::Open(format!("if :: {fates} fi")));
        }
    }

    fn judge_good_phases(&mut self, round: usize, judges: &Judges) {
        for (index, judge) in judges.good_phases.iter().enumerate() {
            if judge.reads(round) {
                self.when(&format!("good_so_far && good_phases_met == {index}"), |w| {
                    let good = judge.at_turn(w, round);
                    w.assign("good_so_far", &good);
                    w.when("!good_so_far", |w| judge.forget_all(w));
                });
            }
        }
    }

    fn run_statements(&mut self, round: usize) {
        self.tell_inbox(round);
        self.receive(round);
        self.scratch("undefined", "bool");
        self.raise("erred", "undefined");
        self.forget_dead(round + 1);
        if self.algorithm.waits() {
            let blocked = self.own(Slot::Blocked);
            self.when(&blocked, Self::forget_private);
        }
    }

    fn pass_turn(&mut self, round: usize, judges: &Judges) {
        if let Some(rule) = &self.algorithm.rounds[round].send {
            self.note("Drop the messages that no later receiver can get.");
            self.each("q", |w, sender| {
                w.when(&format!("(sent_to[{sender}] >> (self + 1)) == 0"), |w| {
                    w.run(format!("sent_to[{sender}] = 0"));
                    for field in 0..rule.fields.len() {
                        w.run(format!("{}[{sender}] = 0", w.names.fields[round][field]));
                    }
                });
            });
        }
        self.assign("self", "(self + 1) % N");
        self.when("self == 0", |w| {
            for judge in judges.good_phases.iter().chain([&judges.assumptions]) {
                judge.forget_after(w, round);
            }
            w.settle_faults(round);
            w.assign("halted", "erred");
            w.assign("round", &w.round_name(round + 1));
        });
    }
}

//! Traces written by hand, so that a test decides who hears whom.

use serde_json::{Value, json};

use crate::support::{Ran, Report, Scratch, heardof};

pub struct Script {
    n: usize,
    states: Vec<Value>,
    phase: usize,
    coordinators: Vec<usize>,
}

pub fn bigint(digits: impl ToString) -> Value {
    json!({"#bigint": digits.to_string()})
}

fn by_process(values: impl IntoIterator<Item = Value>) -> Value {
    let entries = (1..)
        .zip(values)
        .map(|(p, it)| json!([format!("p{p}"), it]));
    json!({"#map": entries.collect::<Vec<_>>()})
}

fn add(list: &mut Value, item: Value) {
    let mut items = list.as_array().cloned().unwrap_or_default();
    items.push(item);
    *list = items.into();
}

impl Script {
    pub fn new(inputs: &[impl ToString]) -> Self {
        let states = inputs
            .iter()
            .map(|it| json!({"input": bigint(it.to_string())}));
        let start = json!({
            "n": bigint(inputs.len()), "params": {}, "phase": bigint(1), "round": "",
            "coord": by_process([]), "heard": by_process([]), "corrupted": by_process([]),
            "picks": by_process([]), "suspicions": by_process([]), "decided": by_process([]),
            "failed": {"#set": []}, "state": by_process(states),
        });
        Self {
            n: inputs.len(),
            states: vec![start],
            phase: 0,
            coordinators: Vec::new(),
        }
    }

    /// Starts a phase. Processes count from 1.
    pub fn phase(mut self, coordinators: &[usize]) -> Self {
        self.phase += 1;
        self.coordinators = coordinators.into();
        self
    }

    /// `heard` has a word for each receiver: the digits of its senders, `*` for all, `-` for none.
    pub fn round(mut self, name: &str, heard: &str) -> Self {
        let sets = heard.split(' ').map(|word| {
            let senders = (1..=self.n).filter(|p| word == "*" || word.contains(&p.to_string()));
            json!({"#set": senders.map(|p| format!("p{p}")).collect::<Vec<_>>()})
        });
        let mut state = self.states[0].clone();
        state["phase"] = bigint(self.phase);
        state["round"] = name.into();
        state["coord"] = by_process(self.coordinators.iter().map(|p| format!("p{p}").into()));
        state["heard"] = by_process(sets);
        for (var, nothing) in [
            ("corrupted", json!({"#map": []})),
            ("picks", json!({"#map": []})),
            ("suspicions", json!({"#set": []})),
            ("decided", json!([])),
        ] {
            state[var] = by_process(vec![nothing; self.n]);
        }
        self.states.push(state);
        self
    }

    /// In the last round.
    pub fn corrupt(mut self, sender: usize, receiver: usize, fields: Value) -> Self {
        let messages = &mut self.states.last_mut().unwrap()["corrupted"]["#map"][receiver - 1][1];
        let messages = messages["#map"].as_array_mut().unwrap();
        messages.push(json!([format!("p{sender}"), fields]));
        self
    }

    /// `kind` is `crash` or `byzantine`.
    pub fn faulty(mut self, process: usize, kind: &str) -> Self {
        add(
            &mut self.states[0]["faulty"]["#map"],
            json!([format!("p{process}"), kind]),
        );
        self
    }

    /// In the last round. `receivers` has a digit for each.
    pub fn lie(mut self, liar: usize, receivers: &str, fields: Value) -> Self {
        let lies = &mut self.states.last_mut().unwrap()["lies"]["#map"];
        for receiver in receivers.chars() {
            let lie = json!({"#map": [[format!("p{liar}"), fields]]});
            add(lies, json!([format!("p{receiver}"), lie]));
        }
        self
    }

    /// In the last round. `missing` has a digit for each process that its message does not reach.
    pub fn crash(mut self, process: usize, missing: &str) -> Self {
        let (state, name) = (self.states.last_mut().unwrap(), format!("p{process}"));
        add(&mut state["crashes"]["#set"], json!(name));
        for receiver in missing.chars() {
            add(
                &mut state["missed"]["#map"],
                json!([format!("p{receiver}"), {"#set": [name]}]),
            );
        }
        self
    }

    pub fn json(&self) -> Value {
        json!({"#meta": {"heardof-trace": "1"}, "states": self.states})
    }

    #[track_caller]
    pub fn replay(&self, text: &str, flags: &[&str]) -> Ran {
        replay(text, self.json().to_string(), flags)
    }

    #[track_caller]
    pub fn report(&self, text: &str) -> Report {
        Report::of(self.replay(text, &["--format", "json"]))
    }

    /// Each process's `name` after the last round, which the algorithm must allow.
    #[track_caller]
    pub fn values(&self, text: &str, name: &str) -> Value {
        let report = self.report(text);
        let turns = super::turns(&report.json["run"]);
        assert_eq!(
            turns.len(),
            (self.states.len() - 1) * self.n,
            "{}",
            report.ran
        );
        let last = turns[turns.len() - self.n..].iter();
        last.map(|turn| turn["state"][name].clone()).collect()
    }
}

#[track_caller]
pub fn replay(text: &str, trace: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
    let scratch = Scratch::new();
    let (file, trace) = (
        scratch.write("a.ho", text),
        scratch.write("trace.json", trace),
    );
    heardof(&[&["replay", &file, &trace], flags].concat())
}

/// Two phases that break the bundled LastVoting that takes the oldest timestamp.
pub fn stale_vote() -> Script {
    Script::new(&[0, 0, 1])
        .phase(&[1, 1, 1])
        .round("collect", "12 * *")
        .round("propose", "* * 23")
        .round("acknowledge", "* * *")
        .round("announce", "* 23 23")
        .phase(&[3, 3, 3])
        .round("collect", "* * 23")
        .round("propose", "* * *")
        .round("acknowledge", "* * *")
        .round("announce", "12 12 *")
}

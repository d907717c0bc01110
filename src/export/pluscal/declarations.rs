//! What comes before the processes: constants, operators and variables.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::participant::Turn;
use super::plan::Plan;
use super::steps::Page;
use crate::export::integers::Range;
use crate::lang::{Base, Coordinator, Type};
use crate::semantics::Fault;

/// They come before the file's names, which their parameters therefore cannot hide.
const OPERATORS: &str = r"procs == 1..n

Range(f) == {f[a] : a \in DOMAIN f}
Min(S) == CHOOSE a \in S : \A b \in S : a <= b
Max(S) == CHOOSE a \in S : \A b \in S : a >= b
Bag(f) == [v \in Range(f) |-> Cardinality({a \in DOMAIN f : f[a] = v})]
MostFrequent(f) ==
  LET bag == Bag(f) IN Min({v \in DOMAIN bag : bag[v] = Max(Range(bag))})

\* A message is a record of its fields and its sender, `from`.
Senders(messages) == {m.from : m \in messages}
From(senders, messages) == {m \in messages : m.from \in senders}
Broadcast(m, boxes) == [p \in procs |-> boxes[p] \cup {m}]

\* Who moves next: within a phase, and in its last step, which ends with the network.
After(p) == (p % n) + 1
AfterLast(p) == (p + 1) % (n + 1)
";

const SIGNED: &str = r"Signed(forged) == {[forged[p] EXCEPT !.from = p] : p \in DOMAIN forged}";

const FAULTS: &str = r#"Those(f, kind) == {p \in procs : f[p] = kind}
Honest(g, f) == {g[p] : p \in procs \ Those(f, "byzantine")}
Faults == {f \in [procs -> {"correct", "crash", "byzantine"}] :"#;

pub(super) fn heading(page: &mut Page, plan: &Plan, name: &str) {
    page.line(0, format!("{:-^77}", format!("---- MODULE {name} ----")));
    let phases = match plan.integers.phases {
        Some(phases) => format!("the first {phases} phases"),
        None => "any number of phases".into(),
    };
    let about = format!(
        "Written by heardof for this n and these parameters; export again to change them.\n\
         It covers the inputs {} and {phases}. To check it:\n\
         \x20 java -cp tla2tools.jar pcal.trans -nocfg {name}.tla\n\
         \x20 java -cp tla2tools.jar tlc2.TLC -workers auto {name}.tla",
        interval(plan.integers.inputs)
    );
    page.comment(0, &about);
    page.line(0, "EXTENDS Integers, FiniteSets\n\nCONSTANT none\n");
}

pub(super) fn definitions(page: &mut Page, plan: &Plan) {
    page.line(0, format!("n == {}\n{OPERATORS}", plan.instance.n));
    if let Some(floor) = plan.rank_floor() {
        page.comment(
            0,
            "Timestamps are only copied and compared, so their order is all that counts.",
        );
        page.line(0, "Rank(t, stamps) ==");
        page.line(1, format!("IF t = none \\/ t <= {floor} THEN t"));
        let earlier = format!("{{s \\in stamps \\ {{none}} : {floor} < s /\\ s <= t}}");
        page.line(1, format!("ELSE {floor} + Cardinality({earlier})\n"));
    }
    if plan.algorithm.has_arbitrary_messages() {
        page.line(0, SIGNED);
    }
    if plan.algorithm.faults.exist() {
        let bounds = [(Fault::Crash, "crash"), (Fault::Byzantine, "byzantine")];
        let bounds = bounds.map(|(fault, kind)| {
            let most = fault.most(plan.algorithm, plan.instance);
            format!("Cardinality(Those(f, \"{kind}\")) <= {most}")
        });
        page.line(0, FAULTS);
        page.line(1, bounds.join(" /\\ ") + "}");
    }
    page.line(0, format!("Inputs == {}", interval(plan.integers.inputs)));
    for (name, value) in plan.names.params.iter().zip(&plan.instance.params) {
        page.line(0, format!("{name} == {value}"));
    }
    for name in plan.names.constants.iter().flatten() {
        page.line(0, format!("{name} == \"{name}\""));
    }
    page.gap();
    if plan.algorithm.has_arbitrary_messages() {
        forgeries(page, plan);
    }
}

fn forgeries(page: &mut Page, plan: &Plan) {
    page.comment(
        0,
        "What a lie or a corrupted message can hold; Signed puts in its sender.",
    );
    for (index, round) in plan.algorithm.rounds.iter().enumerate() {
        let fields = (plan.names.fields[index].iter().zip(round.fields()))
            .map(|(name, field)| format!(", {name} : {}", forgeable(plan, field.value.ty)));
        let round = &plan.names.rounds[index];
        page.line(
            0,
            format!("Forged_{round} == [from : {{0}}{}]", fields.format("")),
        );
    }
    page.gap();
}

fn forgeable(plan: &Plan, ty: Type) -> String {
    let plain = match ty.base {
        Base::Bool => "BOOLEAN".into(),
        Base::Int => interval(plan.integers.forged_ints),
        Base::Value => {
            let range = plan.integers.forged_values;
            let literals = plan.integers.literals.iter();
            let mut others = literals.filter(|literal| !range.members().contains(literal));
            match others.join(", ").as_str() {
                "" => interval(range),
                others => format!("({}) \\cup {{{others}}}", interval(range)),
            }
        }
        Base::Proc => "procs".into(),
        Base::Enum(index) => format!("{{{}}}", plan.names.constants[index].join(", ")),
        Base::Certificate(_) => unreachable!("certificates are refused"),
    };
    match ty.optional {
        true => format!("({plain}) \\cup {{none}}"),
        false => plain,
    }
}

fn interval(range: Range) -> String {
    let [low, high] = [range.low, range.high].map(|end| match end {
        0.. => end.to_string(),
        _ => format!("({end})"),
    });
    format!("{low}..{high}")
}

pub(super) struct Variable {
    pub name: String,
    /// `= value` or `\in set`.
    start: String,
    about: &'static str,
    /// It is a part of each participant's own state.
    pub is_local: bool,
}

pub(super) fn variables(plan: &Plan, turns: &[Turn]) -> Vec<Variable> {
    let algorithm = plan.algorithm;
    let shared = |name: &str, start: &str, about| Variable {
        name: name.into(),
        start: format!("= {start}"),
        about,
        is_local: false,
    };
    let for_all = |start: &str| format!("[self \\in procs |-> {start}]");
    let local = |name: &str, start: &str, about| Variable {
        is_local: true,
        ..shared(name, &for_all(start), about)
    };

    let mut all = vec![Variable {
        start: "\\in [procs -> Inputs]".into(),
        ..local("input", "", "")
    }];
    for (name, var) in plan.names.vars.iter().zip(&algorithm.vars) {
        all.push(local(name, &plan.scope().value(&var.init).to_string(), ""));
    }
    if algorithm.decides() {
        all.push(local("decision", "none", ""));
        all.push(shared("decided", "{}", "every value that was ever decided"));
    }
    if algorithm.waits() {
        all.push(local("blocked", "FALSE", "it waits for ever"));
    }
    if algorithm.faults.exist() {
        all.push(Variable {
            start: "\\in Faults".into(),
            ..local("fault", "", "the same throughout a run")
        });
    }
    if plan.may_crash() {
        all.push(local("crashed", "FALSE", ""));
        all.push(shared("crashing", "{}", "who crashes in this round"));
    }
    if !plan.consistent.is_empty() {
        all.push(shared(
            "consistent",
            "{}",
            "the rounds that give all one inbox",
        ));
        all.push(shared("common", "none", "that inbox"));
    }
    if plan.may_be_undefined {
        all.push(local("undefined", "FALSE", "it met an error of `defined`"));
        all.push(shared("halted", "FALSE", "the round of that error is over"));
    }
    if plan.reads_phase() {
        all.push(shared("phase", "1", ""));
    }
    match algorithm.coordinator {
        Some(Coordinator::Any) => all.push(shared("coord", &for_all("none"), "")),
        Some(Coordinator::Shared) => all.push(shared("coord", "none", "")),
        Some(Coordinator::Rotating) => all.push(shared("coord", "1", "")),
        None => {}
    }
    all.push(shared(
        "mail",
        &for_all("{}"),
        "this round's messages, by receiver",
    ));
    all.push(shared("turn", "0", "who moves next"));
    for name in plan.kept_variables() {
        all.push(shared(&name, &for_all("{}"), ""));
    }
    if plan.good_phases > 0 {
        all.push(shared("good", "0", "which good phase this is, or 0"));
        all.push(shared("reached", "0", "how many good phases are over"));
    }
    if plan.integers.phases.is_some() {
        all.push(shared("finished", "0", "how many phases are over"));
    }
    let held: BTreeSet<_> = turns.iter().flat_map(|turn| &turn.held).collect();
    all.extend(held.iter().map(|name| shared(name, "none", "")));
    all
}

pub(super) fn declare(page: &mut Page, variables: &[Variable]) {
    page.line(0, "variables");
    for (index, variable) in variables.iter().enumerate() {
        let end = if index + 1 == variables.len() {
            ';'
        } else {
            ','
        };
        let declaration = format!("{} {}{end}", variable.name, variable.start);
        match variable.about {
            "" => page.line(1, declaration),
            about => page.line(1, format!("{declaration:<42} \\* {about}")),
        }
    }
}

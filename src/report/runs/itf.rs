//! A run as a trace: a first state, then one for each round.

use std::collections::BTreeMap;

use super::datum::{
    Datum, Evidence, FaultName, Name, Record, by_process, message_record, names, state_record,
};
use super::document::{
    Document, Field, Fields, Integer, Map, Optional, RECORD_MARK, Step, StepMeta, Suspicion,
    VERSIONS,
};
use super::story::{Story, start_records};
use crate::lang::{self, Algorithm, Property};
use crate::semantics::{Effects, Execution, Process, Run, Value, execute_prefix};

const FAULT_VARS: [&str; 4] = ["lies", "crashes", "missed", "certified"];

const VARS: [&str; 10] = [
    "phase",
    "round",
    "coord",
    "heard",
    "corrupted",
    "picks",
    "suspicions",
    "decided",
    "failed",
    "state",
];

/// A run from an initial state, with the property that it breaks, if any.
pub(crate) fn itf(algorithm: &Algorithm, run: &Run, property: Option<Property>) -> String {
    let (execution, _) = execute_prefix(algorithm, run);
    let writer = Writer {
        algorithm,
        run,
        execution: &execution,
        has_faults: algorithm.faults.exist() || !algorithm.certificates.is_empty(),
    };
    let summary = Story::of_run(algorithm, run, property).summary;
    let meta = [
        ("format", "ITF"),
        (
            "format-description",
            "https://apalache-mc.org/docs/adr/015adr-trace.html",
        ),
        ("heardof-trace", VERSIONS[usize::from(writer.has_faults)]),
        ("source", algorithm.source.name()),
        ("algorithm", &algorithm.name),
        ("description", &summary),
    ];
    let property = property.map(|it| ("property", algorithm.property_name(it)));
    let meta = meta.into_iter().chain(property);
    let rounds = itertools::iproduct!(0..execution.phases.len(), 0..algorithm.rounds.len());
    let rounds = rounds.map(|(phase, round)| writer.round(phase, round));
    let declared = |always: &[&str], with_faults: &[&str]| {
        let more = with_faults.iter().filter(|_| writer.has_faults);
        always.iter().chain(more).map(|&it| it.into()).collect()
    };
    let mut vars: Vec<String> = declared(&VARS, &FAULT_VARS);
    vars.extend(algorithm.has_any_value().then(|| "values".into()));
    let document = Document {
        meta: meta.map(|(key, text)| (key.into(), text.into())).collect(),
        params: declared(&["n", "params"], &["faulty"]),
        vars,
        states: std::iter::once(writer.start()).chain(rounds).collect(),
    };
    serde_json::to_string_pretty(&document).expect("every key is a string") + "\n"
}

struct Writer<'a> {
    algorithm: &'a Algorithm,
    run: &'a Run,
    execution: &'a Execution,
    has_faults: bool,
}

impl Writer<'_> {
    fn start(&self) -> Step {
        let params = self.algorithm.params.iter().zip(&self.run.instance.params);
        let params = params.map(|(name, int)| (name.clone(), Datum::Int(int.clone())));
        let error = self.execution.error.filter(|error| error.round.is_none());
        let faulty = self.run.faulty.iter();
        let faulty = faulty.map(|(&process, &fault)| (Name(process), FaultName(fault)));
        Step {
            faulty: self.with_faults(faulty),
            lies: self.with_faults([]),
            crashes: self.with_faults([]),
            missed: self.with_faults([]),
            certified: self.with_faults([]),
            meta: StepMeta::default(),
            n: self.run.instance.n.into(),
            params: self.fields(params.collect(), |_| false),
            phase: 1.into(),
            round: String::new(),
            coord: by_process([]),
            heard: by_process([]),
            corrupted: by_process([]),
            picks: by_process([]),
            values: self.algorithm.has_any_value().then(|| by_process([])),
            suspicions: by_process([]),
            decided: by_process([]),
            failed: error.iter().map(|error| Name(error.process)).collect(),
            state: self.states(start_records(self.algorithm, self.run, self.execution)),
        }
    }

    /// A round after an error changes nothing, but the assumptions read its heard-of sets.
    fn round(&self, phase: usize, index: usize) -> Step {
        let (algorithm, choices) = (self.algorithm, &self.run.phases[phase]);
        let (round, turns) = (&algorithm.rounds[index], &choices.rounds[index]);
        let records = &self.execution.phases[phase].rounds;
        let idle = vec![Effects::default(); turns.len()];
        let effects = records.get(index).map_or(&idle, |record| &record.effects);
        let after = &records[index.min(records.len() - 1)].after;
        let messages = |messages: &BTreeMap<Process, Vec<Value>>| {
            let messages = messages.iter().map(|(&sender, values)| {
                let record = message_record(algorithm, round.fields(), values);
                (Name(sender), self.message(record, round.fields()))
            });
            messages.collect()
        };
        let picks = |effects: &Effects| {
            let picks = effects.picks.iter();
            picks
                .map(|it| (it.site.into(), (it.taken + 1).into()))
                .collect()
        };
        let values = |effects: &Effects| {
            let values = effects.values.iter();
            values
                .map(|(site, value)| ((*site).into(), Integer(value.clone())))
                .collect()
        };
        let suspicions = |effects: &Effects| {
            let suspicions = effects.suspicions.iter().map(|(site, bound)| Suspicion {
                site: (*site).into(),
                bound: names(bound),
            });
            suspicions.collect()
        };
        let failed = (0..effects.len()).filter(|&process| effects[process].error.is_some());
        let crashes = (0..turns.len()).filter(|&process| turns[process].crashes);
        let certified = records.get(index).into_iter().flat_map(|it| &it.certified);
        let certified = certified.map(|it| self.certificate(Evidence::of(algorithm, it)));
        let each = || (0..).map(Name).zip(turns);
        Step {
            lies: self.with_faults(each().map(|(name, turn)| (name, messages(&turn.lies)))),
            crashes: self.with_faults(crashes.map(Name)),
            missed: self.with_faults(each().map(|(name, turn)| (name, names(&turn.missed)))),
            certified: self.with_faults(certified),
            meta: StepMeta {
                index: 1 + phase * algorithm.rounds.len() + index,
            },
            phase: (phase + 1).into(),
            round: round.name.clone(),
            coord: by_process(choices.coordinators.iter().copied().map(Name)),
            heard: by_process(turns.iter().map(|turn| names(&turn.heard))),
            corrupted: by_process(turns.iter().map(|turn| messages(&turn.corrupted))),
            picks: by_process(effects.iter().map(picks)),
            values: (algorithm.has_any_value()).then(|| by_process(effects.iter().map(values))),
            suspicions: by_process(effects.iter().map(suspicions)),
            decided: by_process(
                effects
                    .iter()
                    .map(|it| it.decided.iter().cloned().map(Integer).collect()),
            ),
            failed: failed.map(Name).collect(),
            state: self.states(after.iter().map(|own| state_record(algorithm, own))),
            ..self.start()
        }
    }

    fn states(&self, records: impl IntoIterator<Item = Record>) -> Map<Name, Fields> {
        let is_optional = |name: &str| {
            let mut vars = self.algorithm.vars.iter();
            name == "decision" || vars.any(|var| var.name == name && var.ty.optional)
        };
        by_process(records.into_iter().map(|it| self.fields(it, is_optional)))
    }

    fn with_faults<T, C: FromIterator<T>>(&self, items: impl IntoIterator<Item = T>) -> Option<C> {
        self.has_faults.then(|| items.into_iter().collect())
    }

    fn message(&self, record: Record, declared: &[lang::Field]) -> Fields {
        self.fields(record, |name| {
            (declared.iter()).any(|field| field.name == name && field.value.ty.optional)
        })
    }

    fn certificate(&self, evidence: Evidence) -> Field {
        let mut kinds = self.algorithm.certificates.iter();
        let kind = kinds.position(|kind| kind.name == evidence.certificate);
        let declared = kind.map_or(&[][..], |kind| self.algorithm.certified_fields(kind));
        Field::Certificate {
            certificate: evidence.certificate,
            phase: Integer(evidence.phase),
            fields: self.message(evidence.fields, declared),
        }
    }

    fn fields(&self, record: Record, is_optional: impl Fn(&str) -> bool) -> Fields {
        let fields = record.into_iter().map(|(name, datum)| {
            let field = self.field(datum, is_optional(&name));
            (name, field)
        });
        let mut fields: Fields = fields.collect();
        if fields.len() == 2 && fields.contains_key("tag") && fields.contains_key("value") {
            fields.insert(RECORD_MARK.into(), Field::Bool(true));
        }
        fields
    }

    fn field(&self, datum: Datum, optional: bool) -> Field {
        match datum {
            Datum::None => Field::Optional(Box::new(Optional::None {})),
            _ if optional => {
                let value = self.field(datum, false);
                Field::Optional(Box::new(Optional::Some { value }))
            }
            Datum::Bool(truth) => Field::Bool(truth),
            Datum::Int(int) => Field::Int(Integer(int)),
            Datum::Name(name) => Field::Name(name),
            Datum::Certificate(evidence) => self.certificate(*evidence),
        }
    }
}

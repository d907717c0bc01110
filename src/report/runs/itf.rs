//! Runs in the Informal Trace Format of Apalache and Quint: a first state, then one for each round.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::datum::{Datum, Name, Record, message_record, state_record};
use super::story::{Story, start_records};
use crate::lang::{Algorithm, Int, Property};
use crate::semantics::{Effects, Execution, Run, Turn, execute_prefix};

/// Of what heardof puts in a trace. A change that an older reader would misread raises it.
pub(super) const VERSION: &str = "1";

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

#[derive(Serialize, Deserialize)]
pub(super) struct Document {
    #[serde(rename = "#meta")]
    pub meta: BTreeMap<String, serde_json::Value>,
    #[serde(default)]
    params: Vec<String>,
    #[serde(default)]
    vars: Vec<String>,
    pub states: Vec<Step>,
}

/// The first has no round, and all its collections but `state` are empty.
#[derive(Serialize, Deserialize)]
pub(super) struct Step {
    #[serde(rename = "#meta", skip_deserializing)]
    meta: StepMeta,
    pub n: Integer,
    pub params: Fields,
    pub phase: Integer,
    pub round: String,
    pub coord: Map<Name, Name>,
    pub heard: Map<Name, Set<Name>>,
    pub corrupted: Map<Name, Map<Name, Fields>>,
    pub picks: Map<Name, Map<Integer, Integer>>,
    pub suspicions: Map<Name, Set<Suspicion>>,
    pub decided: Map<Name, Vec<Integer>>,
    pub failed: Set<Name>,
    pub state: Map<Name, Fields>,
}

#[derive(Default, Serialize)]
struct StepMeta {
    index: usize,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Suspicion {
    pub site: Integer,
    pub bound: Vec<Name>,
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = r##"a map such as {"#map": [["p1", …]]}"##)]
pub(super) struct Map<K, V> {
    #[serde(rename = "#map")]
    pub entries: Vec<(K, V)>,
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = r##"a set such as {"#set": ["p1"]}"##)]
pub(super) struct Set<T> {
    #[serde(rename = "#set")]
    pub members: Vec<T>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Digits", into = "Digits")]
pub(super) struct Integer(pub Int);

#[derive(Serialize, Deserialize)]
#[serde(expecting = r##"an integer such as {"#bigint": "1"}"##)]
struct Digits {
    #[serde(rename = "#bigint")]
    digits: String,
}

pub(super) type Fields = IndexMap<String, Field>;

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
#[serde(
    expecting = r##"expected true, false, a name, {"#bigint": "…"} or a variant Some or None"##
)]
pub(super) enum Field {
    Bool(bool),
    Name(String),
    Int(Integer),
    Optional(Box<Optional>),
}

/// A variant, whose payload is always a record.
#[derive(Serialize, Deserialize)]
#[serde(tag = "tag", content = "value")]
pub(super) enum Optional {
    Some { value: Field },
    None {},
}

impl TryFrom<Digits> for Integer {
    type Error = String;

    fn try_from(Digits { digits }: Digits) -> Result<Self, String> {
        let int = digits.parse().map(Self);
        int.map_err(|_| format!("{digits:?} is not an integer"))
    }
}

impl From<Integer> for Digits {
    fn from(integer: Integer) -> Self {
        let digits = integer.0.to_string();
        Self { digits }
    }
}

impl From<usize> for Integer {
    fn from(number: usize) -> Self {
        Self(number.into())
    }
}

impl<K, V> FromIterator<(K, V)> for Map<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let entries = entries.into_iter().collect();
        Self { entries }
    }
}

impl<T> FromIterator<T> for Set<T> {
    fn from_iter<I: IntoIterator<Item = T>>(members: I) -> Self {
        let members = members.into_iter().collect();
        Self { members }
    }
}

impl Field {
    fn of(datum: Datum, optional: bool) -> Self {
        match datum {
            Datum::None => Self::Optional(Box::new(Optional::None {})),
            _ if optional => {
                let value = Self::of(datum, false);
                Self::Optional(Box::new(Optional::Some { value }))
            }
            Datum::Bool(truth) => Self::Bool(truth),
            Datum::Int(int) => Self::Int(Integer(int)),
            Datum::Name(name) => Self::Name(name),
        }
    }

    pub fn datum(&self) -> Datum {
        match self {
            Self::Bool(truth) => Datum::Bool(*truth),
            Self::Name(name) => Datum::Name(name.clone()),
            Self::Int(integer) => Datum::Int(integer.0.clone()),
            Self::Optional(optional) => match &**optional {
                Optional::Some { value } => value.datum(),
                Optional::None {} => Datum::None,
            },
        }
    }
}

/// A run from an initial state, with the property that it breaks, if any.
pub(crate) fn itf(algorithm: &Algorithm, run: &Run, property: Option<Property>) -> String {
    let (execution, _) = execute_prefix(algorithm, run);
    let writer = Writer {
        algorithm,
        run,
        execution: &execution,
    };
    let summary = Story::of_run(algorithm, run, property).summary;
    let meta = [
        ("format", "ITF"),
        (
            "format-description",
            "https://apalache-mc.org/docs/adr/015adr-trace.html",
        ),
        ("heardof-trace", VERSION),
        ("source", algorithm.source.name()),
        ("algorithm", &algorithm.name),
        ("description", &summary),
    ];
    let property = property.map(|it| ("property", algorithm.property_name(it)));
    let meta = meta.into_iter().chain(property);
    let rounds = itertools::iproduct!(0..execution.phases.len(), 0..algorithm.rounds.len());
    let rounds = rounds.map(|(phase, round)| writer.round(phase, round));
    let document = Document {
        meta: meta.map(|(key, text)| (key.into(), text.into())).collect(),
        params: vec!["n".into(), "params".into()],
        vars: VARS.map(String::from).into(),
        states: std::iter::once(writer.start()).chain(rounds).collect(),
    };
    serde_json::to_string_pretty(&document).expect("every key is a string") + "\n"
}

struct Writer<'a> {
    algorithm: &'a Algorithm,
    run: &'a Run,
    execution: &'a Execution,
}

impl Writer<'_> {
    fn start(&self) -> Step {
        let params = self.algorithm.params.iter().zip(&self.run.instance.params);
        let params = params.map(|(name, int)| (name.clone(), Datum::Int(int.clone())));
        let error = self.execution.error.filter(|error| error.round.is_none());
        Step {
            meta: StepMeta::default(),
            n: self.run.instance.n.into(),
            params: fields(params.collect(), |_| false),
            phase: 1.into(),
            round: String::new(),
            coord: by_process([]),
            heard: by_process([]),
            corrupted: by_process([]),
            picks: by_process([]),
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
        let is_optional = |name: &str| {
            let mut fields = round.send.iter().flat_map(|rule| &rule.fields);
            fields.any(|field| field.name == name && field.value.ty.optional)
        };
        let corrupted = |turn: &Turn| {
            let messages = turn.corrupted.iter().map(|(&sender, values)| {
                let record = message_record(algorithm, round, values);
                (Name(sender), fields(record, is_optional))
            });
            messages.collect()
        };
        let picks = |effects: &Effects| {
            let picks = effects.picks.iter();
            picks
                .map(|it| (it.site.into(), (it.taken + 1).into()))
                .collect()
        };
        let suspicions = |effects: &Effects| {
            let suspicions = effects.suspicions.iter().map(|(site, bound)| Suspicion {
                site: (*site).into(),
                bound: bound.iter().copied().map(Name).collect(),
            });
            suspicions.collect()
        };
        let failed = (0..effects.len()).filter(|&process| effects[process].error.is_some());
        Step {
            meta: StepMeta {
                index: 1 + phase * algorithm.rounds.len() + index,
            },
            phase: (phase + 1).into(),
            round: round.name.clone(),
            coord: by_process(choices.coordinators.iter().copied().map(Name)),
            heard: by_process(
                turns
                    .iter()
                    .map(|it| it.heard.iter().copied().map(Name).collect()),
            ),
            corrupted: by_process(turns.iter().map(corrupted)),
            picks: by_process(effects.iter().map(picks)),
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
        by_process(records.into_iter().map(|it| fields(it, is_optional)))
    }
}

fn fields(record: Record, is_optional: impl Fn(&str) -> bool) -> Fields {
    let fields = record.into_iter().map(|(name, datum)| {
        let field = Field::of(datum, is_optional(&name));
        (name, field)
    });
    let mut fields: Fields = fields.collect();
    // In ITF an object with just these two keys is a variant. No file can declare the third.
    if fields.len() == 2 && fields.contains_key("tag") && fields.contains_key("value") {
        fields.insert("is-record".into(), Field::Bool(true));
    }
    fields
}

fn by_process<T>(items: impl IntoIterator<Item = T>) -> Map<Name, T> {
    (0..).map(Name).zip(items).collect()
}

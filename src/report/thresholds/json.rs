//! The JSON report. Keys may be added under one `format`, but never changed or removed.

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;
use serde_json::Value;

use super::words::Account;
use crate::lang::{Algorithm, Expr, ExprKind, print};
use crate::report::runs::Story;
use crate::report::verdicts::{Verdict, params_json};
use crate::thresholds::{Condition, Derived, Extent, Label, Need, Point, Standing};

const FORMAT: u32 = 1;

type Place<'a> = IndexMap<&'a str, &'a i64>;

#[derive(Serialize)]
struct Report<'a> {
    format: u32,
    version: &'a str,
    algorithm: &'a str,
    file: &'a str,
    params: std::collections::BTreeMap<&'a str, Value>,
    within: Vec<String>,
    seed: u32,
    solver: Solver<'a>,
    #[serde(flatten)]
    joint: Outcome<'a>,
    results: Vec<Entry<'a>>,
    optima: Vec<Optimum<'a>>,
    premises: Vec<Premise<'a>>,
    stopped: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
    seconds: f64,
    warnings: Vec<&'a str>,
}

#[derive(Serialize)]
struct Solver<'a> {
    name: &'a str,
    version: &'a str,
}

#[derive(Serialize)]
struct Outcome<'a> {
    condition: Option<String>,
    verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    conjecture: Option<String>,
}

#[derive(Serialize)]
struct Entry<'a> {
    property: &'a str,
    #[serde(flatten)]
    outcome: Outcome<'a>,
    seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    tightness: Option<Tightness<'a>>,
    witnesses: Vec<Witness<'a>>,
}

#[derive(Serialize)]
struct Tightness<'a> {
    exact_up_to: i64,
    settled_up_to: i64,
    covers_all_params: bool,
    safe: Vec<Place<'a>>,
    degenerate: Vec<Place<'a>>,
    open: Vec<Place<'a>>,
}

#[derive(Serialize)]
struct Witness<'a> {
    inequality: Option<String>,
    just_outside: bool,
    point: Place<'a>,
    violates: &'a str,
    run: Story,
}

#[derive(Serialize)]
struct Optimum<'a> {
    params: Vec<&'a String>,
    aim: &'a str,
    bound: Option<String>,
    point: Option<Place<'a>>,
}

#[derive(Serialize)]
struct Premise<'a> {
    formula: String,
    kind: &'a str,
    line: usize,
    needed: Option<bool>,
    violates: Option<&'a str>,
    point: Option<Place<'a>>,
}

pub(crate) fn json(account: Account) -> String {
    let (algorithm, thresholds) = (account.algorithm, account.thresholds);
    let account = &account;
    let place = |point| account.coordinates(point).collect();
    let optima = thresholds.optima.iter().map(|optimum| {
        let (bound, point) = match &optimum.extent {
            Extent::Bound(bound) => (Some(account.formula(bound)), None),
            Extent::At(point) => (None, Some(place(point))),
        };
        let params = optimum.params.iter().map(|&it| &algorithm.params[it]);
        let aim = if optimum.is_largest {
            "largest"
        } else {
            "smallest"
        };
        Optimum {
            params: params.collect(),
            aim,
            bound,
            point,
        }
    });
    let premises = thresholds.premises.iter().map(|premise| {
        let (needed, violates, point) = match &premise.need {
            Need::Needless => (Some(false), None, None),
            Need::Needed(property, point) => (Some(true), Some(*property), point.as_ref()),
            Need::Unsettled => (None, None, None),
        };
        Premise {
            formula: account.formula(&premise.formula),
            kind: if premise.is_assumption {
                "assumption"
            } else {
                "good phase"
            },
            line: algorithm.source.line(premise.span),
            needed,
            violates: violates.map(|it| algorithm.property_name(it)),
            point: point.map(place),
        }
    });
    let early = account.early_warnings.iter().map(String::as_str);
    let report = Report {
        format: FORMAT,
        version: env!("CARGO_PKG_VERSION"),
        algorithm: &algorithm.name,
        file: algorithm.source.name(),
        params: params_json(algorithm, &account.request.params),
        within: account.space(),
        seed: account.request.seed,
        solver: Solver {
            name: account.solver.kind().name(),
            version: account.solver.known_version().unwrap_or("unknown"),
        },
        joint: outcome(algorithm, &thresholds.joint),
        results: (thresholds.properties.iter().map(|it| entry(account, it))).collect(),
        optima: optima.collect(),
        premises: premises.collect(),
        stopped: thresholds.stopped.map(|reason| reason.to_string()),
        error: thresholds.fault.as_deref(),
        seconds: thresholds.elapsed.as_micros() as f64 / 1e6,
        warnings: (early.chain(thresholds.warnings.iter().map(|it| &*it.message))).collect(),
    };
    serde_json::to_string_pretty(&report).expect("every key is a string") + "\n"
}

fn outcome<'a>(algorithm: &Algorithm, standing: &'a Standing) -> Outcome<'a> {
    Outcome {
        condition: standing.condition().map(|it| spelt_out(algorithm, it)),
        verdict: standing.verdict(),
        reason: standing.reason(),
        conjecture: match standing {
            Standing::Unknown(Some(it), _) => Some(spelt_out(algorithm, it)),
            _ => None,
        },
    }
}

fn entry<'a>(account: &'a Account, derived: &'a Derived) -> Entry<'a> {
    let algorithm = account.algorithm;
    let place = |point: &'a Point| account.coordinates(point).collect();
    let places = |label| derived.points(label).map(place).collect();
    let witnesses = derived.witnesses.iter().map(|witness| Witness {
        inequality: witness.inequality.as_ref().map(|it| starred(algorithm, it)),
        just_outside: witness.is_adjacent,
        point: place(&witness.point),
        violates: algorithm.property_name(witness.broken),
        run: Story::of_violation(algorithm, &witness.run, witness.broken),
    });
    Entry {
        property: account.name(derived),
        outcome: outcome(algorithm, &derived.standing),
        seconds: derived.elapsed.as_micros() as f64 / 1e6,
        tightness: derived.standing.condition().map(|_| Tightness {
            exact_up_to: derived.exact_n(),
            settled_up_to: derived.settled_n,
            covers_all_params: !derived.has_unmapped,
            safe: places(Label::Safe),
            degenerate: places(Label::Degenerate),
            open: places(Label::Open),
        }),
        witnesses: witnesses.collect(),
    }
}

/// With `2*n` for `2n`, which other languages can read as well.
pub(crate) fn spelt_out(algorithm: &Algorithm, condition: &Condition) -> String {
    starred(algorithm, &condition.formula())
}

/// Each multiple is printed as if it were one more parameter, named with a `*`.
fn starred(algorithm: &Algorithm, formula: &Expr) -> String {
    let (mut formula, mut params) = (formula.clone(), algorithm.params.clone());
    formula.rewrite(&mut |part| {
        if let ExprKind::Scale(factor, scaled) = &part.kind {
            let name = print::expression(algorithm, scaled, &[]);
            params.push([factor.to_string(), name].iter().join("*"));
            part.kind = ExprKind::Param(params.len() - 1);
        }
    });
    let names = Algorithm {
        params,
        ..Algorithm::default()
    };
    print::expression(&names, &formula, &[])
}

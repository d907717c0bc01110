//! Puts a case to a whole engine, as a user would.

use std::time::Duration;

use serde_json::Value;

use super::campaign::{Judgement, Question};
use super::case::Case;
use super::evidence::{Evidence, PHASES};
use crate::{Algorithm, Engine, Options};

const EXPLORATION_STEPS: u64 = 300_000;
/// SPIN is slow above this n.
const LARGEST_N_FOR_SPIN: usize = 3;

pub fn judge(case: &Case, engine: Engine) -> Judgement {
    let (algorithm, instance) = (&case.algorithm, &case.instance);
    let mut judgement = Judgement::default();
    let (name, seconds) = match engine {
        Engine::Spin if instance.n > LARGEST_N_FOR_SPIN || !algorithm.certificates.is_empty() => {
            return judgement;
        }
        Engine::Spin => ("spin", 60),
        _ => ("verify", 3),
    };
    let mut options = (Options::new().engine(engine).sizes([instance.n as u64]))
        .phases(PHASES)
        .timeout(Duration::from_secs(seconds));
    for (name, value) in algorithm.params.iter().zip(&instance.params) {
        options = options.set(name, value.try_into().unwrap());
    }
    let report = match Algorithm::parse("case", case.text()).and_then(|it| it.verify(&options)) {
        Ok(report) => report,
        Err(error) => {
            assert!(error.to_string().contains("32 bits"), "{error}");
            return judgement;
        }
    };
    let json: Value = serde_json::from_str(report.json()).unwrap();
    let evidence = Evidence::of(case, EXPLORATION_STEPS);
    // Two values are all there are, so an exhaustive search misses nothing.
    let is_finite =
        algorithm.inputs == Some((0.into(), 1.into())) && !algorithm.has_arbitrary_messages();
    for (result, property) in json["results"]
        .as_array()
        .unwrap()
        .iter()
        .zip(algorithm.default_properties())
    {
        assert_eq!(result["property"], algorithm.property_name(property));
        let answer = result["cause"]
            .as_str()
            .or(result["verdict"].as_str())
            .unwrap();
        let is_broken = evidence.broken.contains_key(&property);
        let is_broken_on_two = evidence.broken_on_two_values.contains(&property);
        let phases = result["run"]["phases"].as_array().map_or(0, Vec::len);
        let is_contradicted = match answer {
            "proved" | "vacuous" => is_broken,
            "bounded" => is_broken_on_two,
            "violated" => {
                is_finite && evidence.is_exhaustive && phases <= PHASES && !is_broken_on_two
            }
            _ => answer == "fault",
        };
        if is_contradicted {
            let (property, reason) = (&result["property"], &result["reason"]);
            judgement
                .contradictions
                .push(format!("{name} on {property}: {answer}, {reason}"));
        }
        judgement.note(
            Question {
                engine: name,
                is_broken,
                claim: "property",
            },
            answer,
        );
    }
    judgement
}

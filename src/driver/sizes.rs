//! Which of the requested n can be run.

use itertools::Itertools;

use super::{Engine, MAX_EXACT_N, Refusal, Request, Size};
use crate::lang::{Algorithm, Span};
use crate::logic::{Assignment, Encoder, N};

/// The sizes to verify, and those at which the parameters that were set break their conditions.
/// Conditions on parameters that were left symbolic are the solver's to judge.
pub(crate) fn admitted_sizes(
    algorithm: &Algorithm,
    request: &Request,
) -> Result<(Vec<Size>, Vec<u64>), Refusal> {
    let mut encoder = Encoder::new(algorithm, &request.params);
    let mut conditions = encoder.conditions();
    conditions.retain(|condition| encoder.terms.constants_in(condition.term).is_empty());
    let (mut kept, mut skipped, mut first_broken) = (Vec::new(), Vec::new(), None);
    for &size in &request.sizes {
        let Size::Fixed(n) = size else {
            kept.push(size);
            continue;
        };
        let mut values: Assignment = [(N, n.into())].into_iter().collect();
        match conditions
            .iter()
            .find(|condition| !values.holds(&encoder.terms, condition.term))
        {
            Some(broken) => {
                skipped.push(n);
                first_broken.get_or_insert(broken.span);
            }
            None => kept.push(size),
        }
    }
    if kept.is_empty() && request.params.iter().any(Option::is_some) {
        return Err(broken_condition(algorithm, request, first_broken));
    }
    if request.params.iter().all(Option::is_none) {
        // Nothing was set, so nothing is the user's to mend: such an n is vacuous.
        return Ok((request.sizes.clone(), Vec::new()));
    }
    Ok((kept, skipped))
}

/// Each parameter that was set, as `name = value`.
pub(super) fn settings(algorithm: &Algorithm, request: &Request) -> Vec<String> {
    let params = algorithm.params.iter().zip(&request.params);
    params
        .filter_map(|(name, value)| Some(format!("{name} = {}", value.as_ref()?)))
        .collect()
}

pub(super) fn broken_condition(
    algorithm: &Algorithm,
    request: &Request,
    span: Option<Span>,
) -> Refusal {
    let set = settings(algorithm, request);
    let condition = span.map_or("the parameter conditions".into(), |span| {
        format!("`{}`", quote(algorithm, span))
    });
    let place = match request.sizes[..] {
        [Size::Fixed(n)] => format!("at n = {n}"),
        [Size::All] => "at every n".into(),
        _ => "at every requested n".into(),
    };
    Refusal {
        message: format!("with {}, {condition} fails {place}", set.join(" and ")),
        span,
    }
}

/// The exact encoding needs a number, and not too large a one.
pub(super) fn check_engine(sizes: &[Size], engine: Engine) -> Result<(), Refusal> {
    let beyond = sizes
        .iter()
        .find(|size| engine.spells_out() && !matches!(size, Size::Fixed(..=MAX_EXACT_N)));
    let name = if engine == Engine::Direct {
        "direct"
    } else {
        "exact"
    };
    let message = match beyond {
        Some(Size::All) => {
            format!("the {name} encoding needs a number of processes: give one with `-n`")
        }
        Some(Size::Fixed(n)) => format!(
            "the {name} encoding takes n up to {MAX_EXACT_N}, not {n}; the counting engine takes any n"
        ),
        None => return Ok(()),
    };
    Err(Refusal {
        message,
        span: None,
    })
}

/// A piece of the source, on one line.
fn quote(algorithm: &Algorithm, span: Span) -> String {
    let lines = algorithm.source.slice(span).lines();
    let without_comments = lines.filter_map(|line| line.split('#').next());
    without_comments.flat_map(str::split_whitespace).join(" ")
}

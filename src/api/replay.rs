//! Running a saved trace against an algorithm.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::Instant;

use itertools::Itertools;
use serde::Serialize;

use super::runs::{FORMAT, Shown, claims_text, json};
use super::{Error, Options, Verdict};
use crate::driver::Size;
use crate::job::settings::property_named;
use crate::job::{Failure, Job, Status};
use crate::lang::{Algorithm, Property};
use crate::report::runs::{Claim, Story, Trace};
use crate::report::verdicts::{params_json, with_params};
use crate::semantics::{Departure, Replay};

const MAX_TRACE_BYTES: u64 = 256 << 20;

#[derive(Serialize)]
struct Report<'a> {
    format: u32,
    algorithm: &'a str,
    params: BTreeMap<&'a str, serde_json::Value>,
    /// Empty if the algorithm follows the trace to its end.
    departures: Vec<Parting<'a>>,
    notes: &'a [String],
    results: &'a [Claim],
    run: &'a Story,
}

#[derive(Serialize)]
struct Parting<'a> {
    /// The algorithm does not allow the trace's choices, so the replay ends.
    stops: bool,
    phase: Option<u64>,
    round: Option<&'a str>,
    process: Option<String>,
    reason: &'a str,
    line: Option<usize>,
}

impl super::Algorithm {
    /// Runs the trace in a file, such as [`Report::trace`](super::Report::trace) gives, and says
    /// where the algorithm departs from it. Of the options, parameters and properties count.
    pub fn replay(
        &self,
        trace: impl AsRef<Path>,
        options: &Options,
    ) -> Result<super::Report, Error> {
        let path = trace.as_ref();
        self.with_job(options, |job| {
            let shown = replay(&job, &read(path)?, options)?;
            Ok(super::Report::of_runs(job, shown))
        })
    }
}

fn replay(job: &Job, trace: &Trace, options: &Options) -> Result<Shown, Failure> {
    let (start, algorithm, request) = (Instant::now(), &job.algorithm, job.request.clone());
    let set = options.settings.request(algorithm)?.params;
    // The trace's values come before a config's, which only fill gaps.
    let params =
        itertools::izip!(&algorithm.params, set, request.params).map(|(name, set, config)| {
            set.or(trace.param(name)).or(config).ok_or_else(|| {
                Failure::usage(format!(
                    "the trace has no value for `{name}`; give one with `--set {name}=VALUE`"
                ))
            })
        });
    let mut replay = trace.replay(algorithm, params.try_collect()?);
    let mut properties = request.properties;
    if let Some(name) = trace
        .property()
        .filter(|_| options.settings.properties.is_empty())
    {
        match property_named(algorithm, name) {
            Ok(own) => properties = [own].into_iter().chain(properties).unique().collect(),
            Err(_) => (replay.notes).push(format!(
                "the file has no property `{name}`, which the trace broke"
            )),
        }
    }
    Ok(report(algorithm, replay, &properties, start))
}

fn read(path: &Path) -> Result<Trace, Failure> {
    let name = path.display();
    let mut text = String::new();
    let read =
        File::open(path).and_then(|it| it.take(MAX_TRACE_BYTES + 1).read_to_string(&mut text));
    match read {
        Err(error) => Err(format!("cannot read {name}: {error}")),
        Ok(size) if size as u64 > MAX_TRACE_BYTES => Err(format!(
            "{name} is larger than the limit of {} MiB",
            MAX_TRACE_BYTES >> 20
        )),
        Ok(_) => Trace::parse(&text).map_err(|why| format!("{name}: {why}")),
    }
    .map_err(|message| Failure::usage(printable(&message)))
}

fn report(algorithm: &Algorithm, replay: Replay, properties: &[Property], start: Instant) -> Shown {
    let is_broken = |property: Property| replay.execution.violation(algorithm, property).is_some();
    let claims = properties.iter().map(|&property| {
        let n = Size::Fixed(replay.run.instance.n as u64);
        match is_broken(property) {
            true => Claim::violated(algorithm, n, property, &replay.run),
            false => Claim::new(algorithm, n, property, Verdict::NotViolated, String::new()),
        }
    });
    let claims = claims.collect_vec();
    let broken = properties.iter().copied().find(|&it| is_broken(it));
    let story = Story::of_run(algorithm, &replay.run, None);
    let params = replay
        .run
        .instance
        .params
        .iter()
        .cloned()
        .map(Some)
        .collect_vec();
    let name = algorithm.name.clone() + &with_params(algorithm, &params, "");
    let news = news(&name, &replay);
    let has_started = replay.refusal.as_ref().is_none_or(|it| it.phase.is_some());
    let sample = (broken.is_none() && has_started).then_some(&story);
    let departures = [(false, &replay.difference), (true, &replay.refusal)].into_iter();
    let departures =
        departures.filter_map(|(stops, it)| Some(parting(algorithm, it.as_ref()?, stops)));
    Shown {
        status: match (broken, &replay.refusal) {
            (Some(_), _) => Status::Violated,
            (None, Some(_)) => Status::Unsettled,
            (None, None) => Status::Success,
        },
        text: printable(&news.join("\n")) + "\n\n" + &claims_text(&claims, sample),
        json: json(&Report {
            format: FORMAT,
            algorithm: &algorithm.name,
            params: params_json(algorithm, &params),
            departures: departures.collect(),
            notes: &replay.notes,
            results: &claims,
            run: &story,
        }),
        claims,
        params,
        run: Some((replay.run, broken)),
        notes: news,
        elapsed: start.elapsed(),
    }
}

/// How the algorithm and the trace compare, in sentences.
fn news(name: &str, replay: &Replay) -> Vec<String> {
    let mut news = Vec::new();
    if let Some(difference) = &replay.difference {
        news.push(format!("{name} departs from the trace at {difference}."));
        news.push("The replay goes on with the trace's heard-of sets.".into());
    }
    if let Some(refusal) = &replay.refusal {
        let place = if refusal.phase.is_some() {
            "at"
        } else {
            "at the start,"
        };
        news.push(format!("{name} departs from the trace {place} {refusal}."));
        news.push("The file does not allow that, so the replay stops.".into());
    }
    if news.is_empty() {
        news.push(format!("{name} follows the trace to its end."));
    }
    news.extend(replay.notes.iter().map(|note| format!("Note: {note}.")));
    news
}

fn parting<'a>(algorithm: &Algorithm, departure: &'a Departure, stops: bool) -> Parting<'a> {
    Parting {
        stops,
        phase: departure.phase.as_ref().and_then(|it| it.try_into().ok()),
        round: departure.round.as_deref(),
        process: departure.process.map(|process| format!("p{}", process + 1)),
        reason: &departure.reason,
        line: departure.span.map(|span| algorithm.source.line(span)),
    }
}

/// A trace's escape sequences must not reach the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "")
}

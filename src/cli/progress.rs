//! Progress on standard error: a bar on a terminal, plain lines anywhere else.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use itertools::Itertools;

use super::output;
use crate::driver::{Doubt, Finding, Progress, Request, Size, Verdict};
use crate::report::verdicts::sizes_text;

const TICK: Duration = Duration::from_millis(100);
const BAR: &str = "{spinner} {prefix} [{bar:24}] {pos}/{len} {elapsed} {wide_msg}";

/// Dropping it clears the bar.
pub(super) enum Meter {
    Silent,
    Bar(ProgressBar),
    Lines(Lines),
}

pub(super) struct Lines {
    /// How many verdicts finish one n; `None` if there is just one n, whose report follows anyway.
    per_size: Option<usize>,
    verdicts: Mutex<HashMap<Size, Vec<&'static str>>>,
}

impl Meter {
    pub fn start(name: &str, request: &Request, quiet: bool) -> Self {
        if quiet {
            return Self::Silent;
        }
        let (sizes, per_size) = (&request.sizes, request.properties.len());
        let asked = sizes_text(sizes.iter().copied());
        let bar = ProgressBar::new((sizes.len() * per_size) as u64);
        if bar.is_hidden() || output::is_logging() {
            output::note(&format!("checking {name} for {asked}"));
            return Self::Lines(Lines {
                per_size: (sizes.len() > 1).then_some(per_size),
                verdicts: Mutex::default(),
            });
        }
        let style = ProgressStyle::with_template(BAR).expect("the template is well formed");
        let bar = bar
            .with_style(style.progress_chars("=> "))
            .with_prefix(asked);
        bar.enable_steady_tick(TICK);
        Self::Bar(bar.with_finish(ProgressFinish::AndClear))
    }

    /// For work that tells nothing until it ends.
    pub fn spinner(name: &str, quiet: bool) -> Self {
        let spinner = ProgressBar::new_spinner().with_message(format!("proving {name}"));
        if quiet || spinner.is_hidden() || output::is_logging() {
            return Self::Silent;
        }
        spinner.enable_steady_tick(TICK);
        Self::Bar(spinner.with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self, progress: Progress) {
        match (self, progress) {
            (Self::Bar(bar), Progress::Started(size)) => bar.set_prefix(sizes_text([size])),
            (Self::Bar(bar), Progress::Working(work)) => bar.set_message(work.to_owned()),
            (Self::Bar(bar), Progress::Found(_)) => bar.inc(1),
            (Self::Lines(lines), Progress::Found(finding)) => lines.found(finding),
            _ => {}
        }
    }
}

impl Lines {
    /// One line for each n that took work of its own.
    fn found(&self, finding: &Finding) {
        let mut verdicts = self.verdicts.lock().unwrap_or_else(PoisonError::into_inner);
        let verdicts = verdicts.entry(finding.size).or_default();
        verdicts.push(finding.verdict.name());
        let interrupted = matches!(finding.verdict, Verdict::Unknown(Doubt::Interrupted, _));
        if Some(verdicts.len()) == self.per_size && !finding.from_all && !interrupted {
            let counts = verdicts.iter().sorted().dedup_with_count();
            let counts = counts
                .map(|(count, verdict)| format!("{count} {verdict}"))
                .join(", ");
            output::note(&format!("{}: {counts}", sizes_text([finding.size])));
        }
    }
}

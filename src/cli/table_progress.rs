//! How far a sweep is, and how long the rest will take.

use std::collections::HashMap;
use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use super::output;
use crate::report::sweep::{Cell, Outcome};
use crate::sweep::PATIENCE;

const BAR: &str = "{spinner} [{bar:24}] {pos}/{len} {prefix} {wide_msg}";

pub(super) struct Progress {
    bar: ProgressBar,
    /// Standard error is no terminal, so each cell gets a line.
    lines: bool,
    series: HashMap<usize, Outlook>,
}

#[derive(Default)]
struct Outlook {
    cells_left: usize,
    /// What its latest cell took, over all repeats.
    seconds: Option<f64>,
    timeouts: usize,
}

impl Outlook {
    fn learn(&mut self, cell: &Cell) {
        match cell.result.verdict {
            Outcome::Skipped => return,
            Outcome::Timeout => self.timeouts += 1,
            _ => self.timeouts = 0,
        }
        self.seconds = Some(cell.result.repeats.iter().sum());
    }

    fn runs_left(&self) -> usize {
        match self.timeouts {
            0 => self.cells_left,
            _ => self.cells_left.min(PATIENCE.saturating_sub(self.timeouts)),
        }
    }
}

impl Progress {
    /// `series` numbers each cell's series.
    pub fn start(cells: &[Cell], series: &[usize], quiet: bool) -> Self {
        let mut outlooks = HashMap::<usize, Outlook>::new();
        for (cell, &series) in cells.iter().zip(series) {
            let outlook = outlooks.entry(series).or_default();
            match cell.result.verdict {
                Outcome::Missing => outlook.cells_left += 1,
                _ => outlook.learn(cell),
            }
        }
        let left: usize = outlooks.values().map(|outlook| outlook.cells_left).sum();
        let saved = cells.len() - left;
        let bar = if quiet || output::is_logging() {
            ProgressBar::hidden()
        } else {
            ProgressBar::no_length()
        };
        if !quiet {
            output::note(&format!(
                "{} cells, of which {saved} are saved",
                cells.len()
            ));
        }
        let style = ProgressStyle::with_template(BAR).expect("the template is well formed");
        bar.set_style(style.progress_chars("=> "));
        bar.set_length(cells.len() as u64);
        bar.set_position(saved as u64);
        bar.enable_steady_tick(Duration::from_millis(250));
        Self {
            lines: !quiet && bar.is_hidden(),
            bar: bar.with_finish(ProgressFinish::AndClear),
            series: outlooks,
        }
    }

    pub fn running(&self, cell: &Cell) {
        self.bar.set_message(cell.place.to_string());
    }

    pub fn ended(&mut self, cell: &Cell, series: usize) {
        let outlook = self.series.entry(series).or_default();
        outlook.cells_left -= 1;
        outlook.learn(cell);
        let left = format!("about {} left", HumanDuration(self.time_left()));
        self.bar.inc(1);
        if self.lines {
            let (done, total) = (self.bar.position(), self.bar.length().unwrap_or(0));
            let seconds = cell
                .result
                .seconds
                .map(|seconds| format!(" in {seconds:.2} s"));
            let (verdict, seconds) = (cell.result.verdict.name(), seconds.unwrap_or_default());
            output::note(&format!(
                "[{done}/{total}] {}: {verdict}{seconds}; {left}",
                cell.place
            ));
        }
        self.bar.set_prefix(left);
    }

    /// A cell is taken to last as long as the one before it in its series, or else the mean.
    fn time_left(&self) -> Duration {
        let known: Vec<f64> = self.series.values().filter_map(|it| it.seconds).collect();
        let mean = known.iter().sum::<f64>() / known.len().max(1) as f64;
        let each = self
            .series
            .values()
            .map(|it| it.runs_left() as f64 * it.seconds.unwrap_or(mean));
        Duration::try_from_secs_f64(each.sum()).unwrap_or_default()
    }
}

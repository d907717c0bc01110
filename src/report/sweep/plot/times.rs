//! Time against n on a log scale, with a panel for each algorithm.

use indexmap::IndexSet;
use itertools::Itertools;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{Area, DIGIT, Drawn, LINE, picture, write};
use crate::driver::Size;
use crate::report::sweep::cell::one_line;
use crate::report::sweep::cell::{Cell, Outcome, Sweep, grouped, varying};
use crate::report::verdicts::Verdict;

const PANEL: (u32, u32) = (440, 300);
const KEY: &str = "● holds\u{2003}× violated\u{2003}○ no verdict\u{2003}▲ timed out";

/// Told apart also by those who confuse red and green.
const COLOURS: [RGBColor; 10] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(86, 180, 233),
    RGBColor(230, 159, 0),
    RGBColor(204, 121, 167),
    RGBColor(0, 0, 0),
    RGBColor(130, 130, 130),
    RGBColor(100, 50, 160),
    RGBColor(140, 140, 0),
];

struct Axes {
    /// Spaced evenly, so that 14, 100, 1000 and `all` share an axis.
    sizes: Vec<Size>,
    seconds: std::ops::Range<f64>,
}

/// One algorithm's cells, each with the label of its colour.
struct Panel<'a> {
    name: &'a str,
    cells: Vec<(&'a Cell, String)>,
}

impl<'a> Panel<'a> {
    /// Labels name what differs between series. Where that takes more colours than can be told
    /// apart, as in a grid, its last parts are left out, and series that agree on the rest share one.
    fn new(name: &'a str, cells: &[&'a Cell], shown: &[usize]) -> Self {
        let settings = |cell: &Cell| cell.place.settings().map(|(_, text)| text).collect_vec();
        let first = settings(cells[0]);
        let is_common = first
            .iter()
            .map(|it| cells.iter().all(|cell| settings(cell).contains(it)));
        let common = first
            .iter()
            .zip(is_common)
            .filter(|it| it.1)
            .map(|it| it.0)
            .collect_vec();
        let parts = cells.iter().map(|cell| {
            let series = cell.place.series();
            let dimensions = shown.iter().map(|&index| series[index].clone());
            let own = settings(cell)
                .into_iter()
                .filter(|it| !common.contains(&it));
            let common = common.iter().map(|&it| it.clone());
            dimensions
                .chain(common)
                .chain(own)
                .filter(|it| !it.is_empty())
                .collect_vec()
        });
        let parts = parts.collect_vec();
        let labels = |length: usize| {
            parts
                .iter()
                .map(move |it| it.iter().take(length).join(", "))
        };
        let colours = |length| labels(length).unique().count();
        let mut length = parts.iter().map(Vec::len).max().unwrap_or(0);
        while colours(length) > COLOURS.len() && colours(length - 1) > 1 {
            length -= 1;
        }
        Self {
            name,
            cells: cells.iter().copied().zip(labels(length)).collect(),
        }
    }

    fn labels(&self) -> IndexSet<&str> {
        self.cells.iter().map(|(_, label)| label.as_str()).collect()
    }

    /// The rows and the width of a column of its legend.
    fn legend_shape(&self) -> (usize, usize) {
        let labels = self.labels();
        let longest = labels
            .iter()
            .map(|it| it.chars().count())
            .max()
            .unwrap_or(0);
        let width = 44 + 7 * longest;
        let columns = ((PANEL.0 as usize - 66) / width).max(1);
        (labels.len().div_ceil(columns), width)
    }
}

/// Past the palette, hues are spread evenly.
fn colour(label: &str, labels: &IndexSet<&str>) -> RGBAColor {
    let index = labels.get_index_of(label).unwrap_or(0);
    match labels.len() <= COLOURS.len() {
        true => COLOURS[index].to_rgba(),
        false => HSLColor(0.85 * index as f64 / labels.len() as f64, 0.8, 0.42).to_rgba(),
    }
}

pub(in crate::report::sweep) fn times(sweep: &Sweep) -> Drawn<String> {
    let timed = sweep.cells.iter().filter(|cell| seconds(cell).is_some());
    let timed = timed.collect_vec();
    // The algorithm is a panel's name, and the parameters are labelled one by one.
    let shown = varying(&timed)
        .into_iter()
        .filter(|index| (1..5).contains(index))
        .collect_vec();
    let panels = grouped(timed.iter().copied(), |place| &place.algorithm);
    let panels = panels
        .iter()
        .map(|(name, cells)| Panel::new(name, cells, &shown))
        .collect_vec();
    let all_labels: IndexSet<&str> = panels.iter().flat_map(Panel::labels).collect();

    let all_seconds = || timed.iter().filter_map(|cell| seconds(cell));
    let least = all_seconds().fold(1.0, f64::min).log10().floor();
    let most = (all_seconds().fold(0.5, f64::max) * 1.3).log10().ceil();
    let sizes = sweep.cells.iter().map(|cell| cell.place.n);
    let axes = Axes {
        sizes: sizes.sorted().dedup().collect(),
        // A little below the lowest power of ten, which otherwise gets no label.
        seconds: 0.9 * 10f64.powf(least.min(most - 1.0))..10f64.powf(most),
    };

    let columns = if panels.len() > 4 {
        3
    } else {
        panels.len().clamp(1, 2)
    };
    let rows = panels.len().div_ceil(columns).max(1);
    let legend_rows = panels
        .iter()
        .map(|it| it.legend_shape().0)
        .max()
        .unwrap_or(0);
    let height = (PANEL.1 + LINE as u32 * (legend_rows as u32 + 1)) * rows as u32;
    picture(
        sweep,
        (PANEL.0 * columns as u32, height + LINE as u32),
        |area| {
            let (charts, key) = area.split_vertically(height);
            for (area, panel) in charts.split_evenly((rows, columns)).iter().zip(&panels) {
                // A label keeps its colour in every panel, if there are enough colours for that.
                let own = panel.labels();
                let palette = if all_labels.len() <= COLOURS.len() {
                    &all_labels
                } else {
                    &own
                };
                let (chart, legend) = area.split_vertically(PANEL.1);
                draw_chart(&chart, panel, &axes, palette)?;
                draw_legend(&legend, panel, palette)?;
            }
            write(&key, KEY, (16, LINE / 2), 15, HPos::Left)
        },
    )
}

fn seconds(cell: &Cell) -> Option<f64> {
    let seconds = match cell.result.verdict {
        Outcome::Timeout => Some(cell.result.timeout),
        Outcome::Error => None,
        _ => cell.result.seconds,
    };
    seconds.map(|seconds| seconds.clamp(1e-3, 1e7))
}

fn draw_chart(area: &Area, panel: &Panel, axes: &Axes, palette: &IndexSet<&str>) -> Drawn {
    let count = axes.sizes.len();
    let mut chart = ChartBuilder::on(area)
        .caption(one_line(panel.name), ("sans-serif", 19))
        .margin(10)
        .x_label_area_size(36)
        .y_label_area_size(56)
        .build_cartesian_2d(-0.5..count as f64 - 0.5, axes.seconds.clone().log_scale())?;
    chart
        .configure_mesh()
        .disable_x_mesh()
        .max_light_lines(0)
        .x_labels(0)
        .y_label_formatter(&|seconds| ((seconds * 1e3).round() / 1e3).to_string())
        .x_desc("n")
        .y_desc("seconds")
        .label_style(("sans-serif", 15))
        .draw()?;

    // Counted from the right, so that the largest n, or `all`, has a label.
    let widest = axes
        .sizes
        .iter()
        .map(|n| n.to_string().len() as i32)
        .max()
        .unwrap_or(1)
        * DIGIT;
    let (left, top) = area.get_base_pixel();
    let mut free_until = i32::MAX;
    for (index, n) in axes.sizes.iter().enumerate().rev() {
        let (x, y) = chart.backend_coord(&(index as f64, axes.seconds.start));
        let (x, y) = (x - left, y - top);
        if x <= free_until {
            let room = PANEL.0 as i32 - n.to_string().len() as i32 * DIGIT / 2;
            area.draw(&PathElement::new([(x, y), (x, y + 5)], BLACK))?;
            write(
                area,
                &n.to_string(),
                (x.min(room), y + 14),
                15,
                HPos::Center,
            )?;
            free_until = x.min(room) - widest - 6;
        }
    }

    let point = |cell: &Cell| {
        let x = axes.sizes.binary_search(&cell.place.n).ok()?;
        Some((x as f64, seconds(cell)?))
    };
    let all_series = panel
        .cells
        .iter()
        .into_group_map_by(|(cell, _)| cell.place.series());
    for (_, series) in all_series.iter().sorted_by_key(|it| it.0) {
        let colour = colour(&series[0].1, palette);
        let series = series
            .iter()
            .map(|(cell, _)| *cell)
            .sorted_by_key(|it| it.place.n)
            .collect_vec();
        let line = series.iter().filter_map(|cell| point(cell));
        chart.draw_series(LineSeries::new(line, colour.stroke_width(2)))?;
        for (cell, at) in series.iter().filter_map(|cell| Some((cell, point(cell)?))) {
            let plot = chart.plotting_area();
            match cell.result.verdict {
                Outcome::Judged(Verdict::Proved) | Outcome::Judged(Verdict::Bounded) => {
                    plot.draw(&Circle::new(at, 3, colour.filled()))
                }
                Outcome::Timeout => plot.draw(&TriangleMarker::new(at, 7, colour.filled())),
                Outcome::Judged(Verdict::Violated) => {
                    plot.draw(&Cross::new(at, 4, colour.stroke_width(2)))
                }
                _ => plot.draw(&Circle::new(at, 5, colour.stroke_width(1))),
            }?;
        }
    }
    Ok(())
}

fn draw_legend(area: &Area, panel: &Panel, palette: &IndexSet<&str>) -> Drawn {
    let (rows, width) = panel.legend_shape();
    for (index, label) in panel
        .labels()
        .iter()
        .enumerate()
        .filter(|(_, it)| !it.is_empty())
    {
        let (x, y) = (
            66 + (index / rows * width) as i32,
            LINE / 2 + LINE * (index % rows) as i32,
        );
        let stroke = colour(label, palette).stroke_width(3);
        area.draw(&PathElement::new([(x, y), (x + 24, y)], stroke))?;
        write(area, label, (x + 30, y), 15, HPos::Left)?;
    }
    Ok(())
}

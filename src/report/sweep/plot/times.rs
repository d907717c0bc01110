//! Time against n on a log scale, with a panel for each algorithm.

use indexmap::IndexSet;
use itertools::Itertools;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{Area, Drawn, picture, write};
use crate::report::sweep::cell::{Cell, Outcome, Processes, Sweep, grouped, varying};
use crate::report::sweep::one_line;

const PANEL: (u32, u32) = (440, 300);
const LINE: i32 = 20;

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
    sizes: Vec<Processes>,
    seconds: std::ops::Range<f64>,
}

pub(in crate::report::sweep) fn times(sweep: &Sweep) -> Drawn<String> {
    let timed = sweep.cells.iter().filter(|cell| seconds(cell).is_some());
    let timed = timed.collect_vec();
    let panels = grouped(timed.iter().copied(), |place| &place.algorithm);
    let mut shown: Vec<usize> = panels.values().flat_map(|cells| varying(cells)).collect();
    shown = shown.into_iter().sorted().dedup().collect();
    let mut labels: IndexSet<String> = timed.iter().map(|cell| label(cell, &shown)).collect();
    // The points of a grid are too many to name, and share their family's colour.
    while labels.len() > COLOURS.len() && shown.pop().is_some() {
        labels = timed.iter().map(|cell| label(cell, &shown)).collect();
    }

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
    let (width, height) = (PANEL.0 * columns as u32, PANEL.1 * rows as u32);
    let legend_height = LINE as u32 * (labels.len() as u32 + 2);
    picture((width, height + legend_height), |area| {
        let (charts, legend) = area.split_vertically(height);
        for (area, (name, cells)) in charts.split_evenly((rows, columns)).iter().zip(&panels) {
            let colour =
                |cell: &Cell| COLOURS[labels.get_index_of(&label(cell, &shown)).unwrap_or(0)];
            panel(area, name, cells, &axes, colour)?;
        }
        draw_legend(&legend, &labels)
    })
}

fn seconds(cell: &Cell) -> Option<f64> {
    let seconds = match cell.result.verdict {
        Outcome::Timeout => Some(cell.result.timeout),
        Outcome::Error => None,
        _ => cell.result.seconds,
    };
    seconds.map(|seconds| seconds.clamp(1e-3, 1e7))
}

fn label(cell: &Cell, shown: &[usize]) -> String {
    let series = cell.place.series();
    let parts = shown.iter().map(|&index| &series[index]);
    parts.filter(|part| !part.is_empty()).join(", ")
}

fn panel(
    area: &Area,
    name: &str,
    cells: &[&Cell],
    axes: &Axes,
    colour: impl Fn(&Cell) -> RGBColor,
) -> Drawn {
    let count = axes.sizes.len();
    let mut chart = ChartBuilder::on(area)
        .caption(one_line(name), ("sans-serif", 19))
        .margin(10)
        .x_label_area_size(36)
        .y_label_area_size(56)
        .build_cartesian_2d(-0.5..count as f64 - 0.5, axes.seconds.clone().log_scale())?;
    let tick = |&x: &f64| match axes.sizes.get(x as usize) {
        Some(n) if x >= 0.0 && (x - x.round()).abs() < 1e-6 => n.to_string(),
        _ => String::new(),
    };
    chart
        .configure_mesh()
        .disable_x_mesh()
        .max_light_lines(0)
        .x_labels(count.min(16) + 1)
        .x_label_formatter(&tick)
        .y_label_formatter(&|seconds| ((seconds * 1e3).round() / 1e3).to_string())
        .x_desc("n")
        .y_desc("seconds")
        .label_style(("sans-serif", 15))
        .draw()?;

    let point = |cell: &Cell| {
        let x = axes.sizes.binary_search(&cell.place.n).ok()?;
        Some((x as f64, seconds(cell)?))
    };
    for series in grouped(cells.iter().copied(), |place| place.series()).values() {
        let colour = colour(series[0]);
        let line = series.iter().filter_map(|cell| point(cell));
        chart.draw_series(LineSeries::new(line, colour.stroke_width(2)))?;
        for (cell, at) in series.iter().filter_map(|cell| Some((cell, point(cell)?))) {
            let plot = chart.plotting_area();
            match cell.result.verdict {
                Outcome::Proved | Outcome::Bounded => {
                    plot.draw(&Circle::new(at, 3, colour.filled()))
                }
                Outcome::Timeout => plot.draw(&TriangleMarker::new(at, 7, colour.filled())),
                Outcome::Violated => plot.draw(&Cross::new(at, 4, colour.stroke_width(2))),
                _ => plot.draw(&Circle::new(at, 5, colour.stroke_width(1))),
            }?;
        }
    }
    Ok(())
}

fn draw_legend(area: &Area, labels: &IndexSet<String>) -> Drawn {
    let key = "● holds    × violated    ○ no verdict    ▲ timed out".replace("    ", "\u{2003}");
    write(area, &key, (66, LINE / 2), 15, HPos::Left)?;
    for (index, label) in labels.iter().enumerate().filter(|(_, it)| !it.is_empty()) {
        let y = LINE / 2 + LINE * (index as i32 + 1);
        let stroke = COLOURS[index].stroke_width(3);
        area.draw(&PathElement::new([(66, y), (90, y)], stroke))?;
        write(area, label, (98, y), 15, HPos::Left)?;
    }
    Ok(())
}

//! The small points of each property as grids of cells, with the edge of its condition.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use itertools::Itertools;

use super::words::Account;
use crate::thresholds::{Derived, Label, Point, Witness};

const CELL: i64 = 18;
/// The room for the numbers and the name of an axis.
const MARGIN: i64 = 40;
const MAX_PANELS: usize = 16;
const LABELS: [Label; 5] = [
    Label::Inside,
    Label::Violated,
    Label::Safe,
    Label::Degenerate,
    Label::Open,
];

#[derive(Template)]
#[template(path = "regions.html")]
struct Regions {
    regions: Vec<Region>,
}

struct Region {
    title: String,
    panels: Vec<Panel>,
    labels: Vec<Label>,
}

/// Two coordinates vary, and the caption fixes the others.
struct Panel {
    caption: String,
    width: i64,
    height: i64,
    names: [String; 2],
    /// Each value on an axis, with where its cells begin.
    ticks: [Vec<(i64, i64)>; 2],
    cells: Vec<Cell>,
    /// An SVG path between the cells within the condition and those outside.
    boundary: String,
}

struct Cell {
    x: i64,
    y: i64,
    label: Label,
    place: String,
    /// The number of the run on the page that is at this point.
    run: Option<usize>,
}

/// `links` has the number of each witness's run on the page.
pub(super) fn regions(account: Account, links: &[(&Witness, usize)]) -> String {
    let properties = account.thresholds.properties.iter();
    let regions = properties
        .filter(|it| it.map.iter().any(|(_, label)| *label != Label::Inside))
        .map(|derived| region(account, derived, links));
    let regions = Regions {
        regions: regions.collect(),
    };
    regions.render().expect("writing to a string does not fail")
}

fn region(account: Account, derived: &Derived, links: &[(&Witness, usize)]) -> Region {
    let free = account.request.params.iter().positions(Option::is_none);
    let free = free.map(|param| param + 1).collect_vec();
    let axes = match free[..] {
        [] => [0, 1],
        [only] => [0, only],
        [first, second, ..] => [first, second],
    };
    let others = |point: &Point| {
        let coordinates = point.0.iter().enumerate();
        let others = coordinates.filter(|(axis, _)| !axes.contains(axis));
        others.map(|(_, value)| *value).collect_vec()
    };
    let mut slices = BTreeMap::<_, Vec<_>>::new();
    for entry in &derived.map {
        slices.entry(others(&entry.0)).or_default().push(entry);
    }
    let run_at = |point: &Point| {
        let mut own = derived.witnesses.iter().filter(|it| it.point == *point);
        let witness = own.next()?;
        let link = links.iter().find(|it| std::ptr::eq(it.0, witness));
        link.map(|(_, number)| *number)
    };
    // Of too many slices, those with a run come first, and then the largest that show the edge.
    let interest = |slice: &Vec<&(Point, Label)>| {
        let has_run = slice.iter().any(|it| run_at(&it.0).is_some());
        let has_edge = !slice.iter().map(|it| it.1 == Label::Inside).all_equal();
        (has_run, has_edge, slice.len())
    };
    let shown = slices.iter().sorted_by_key(|(_, slice)| interest(slice));
    let shown = shown.rev().take(MAX_PANELS).sorted_by_key(|it| it.0);
    let (head, condition) = account.claim(Some(derived));
    let is_used = |label: &Label| derived.points(*label).next().is_some();
    Region {
        title: format!("{head} {condition}"),
        panels: (shown.map(|(_, slice)| panel(account, axes, slice, &run_at))).collect(),
        labels: LABELS.into_iter().filter(is_used).collect(),
    }
}

fn panel(
    account: Account,
    axes: [usize; 2],
    slice: &[&(Point, Label)],
    run_at: &dyn Fn(&Point) -> Option<usize>,
) -> Panel {
    let values = axes.map(|axis| BTreeSet::from_iter(slice.iter().map(|it| it.0.0[axis])));
    let [columns, rows] = values.each_ref().map(|values| values.len() as i64);
    let ticks = [
        Vec::from_iter(
            values[0]
                .iter()
                .zip(0..)
                .map(|(it, at)| (*it, MARGIN + CELL * at)),
        ),
        Vec::from_iter(
            values[1]
                .iter()
                .rev()
                .zip(0..)
                .map(|(it, at)| (*it, CELL * at)),
        ),
    ];
    let cell = |(point, label): &&(Point, Label)| {
        let [x, y] = [0, 1].map(|side| {
            let tick = ticks[side].iter().find(|it| it.0 == point.0[axes[side]]);
            tick.map_or(0, |it| it.1)
        });
        Cell {
            x,
            y,
            label: *label,
            place: account.place(point),
            run: run_at(point),
        }
    };
    let cells = slice.iter().map(cell).collect_vec();
    let inside = (cells
        .iter()
        .map(|it| ((it.x, it.y), it.label == Label::Inside)))
    .collect::<BTreeMap<_, _>>();
    let inside = &inside;
    let edges = inside.iter().flat_map(|(&(x, y), is_inside)| {
        let sides = [((x + CELL, y), 'v'), ((x, y + CELL), 'h')].into_iter();
        let edges = sides.filter(move |(next, _)| inside.get(next) == Some(&!is_inside));
        edges.map(|((x, y), along)| format!("M{x} {y}{along}{CELL}"))
    });
    let coordinates = account.coordinates(&slice[0].0).collect_vec();
    let fixed = coordinates.iter().enumerate();
    let fixed = fixed.filter(|(axis, _)| !axes.contains(axis));
    Panel {
        caption: (fixed.map(|(_, (name, value))| format!("{name} = {value}"))).join(", "),
        width: MARGIN + CELL * columns,
        height: MARGIN + CELL * rows,
        names: axes.map(|axis| coordinates[axis].0.to_owned()),
        boundary: edges.collect(),
        ticks,
        cells,
    }
}

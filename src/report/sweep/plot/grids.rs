//! Parameter maps as coloured squares.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{Area, DIGIT, Drawn, picture, write};
use crate::report::sweep::cell::{Outcome, Sweep};
use crate::report::sweep::maps::{self, Axis, Map, mark, outcomes_in};
use crate::report::verdicts::Verdict;

const SQUARE: i32 = 28;
/// Room for the captions and the upper axis.
const TOP: i32 = 90;
const LEGEND: u32 = 36;
const MAPS_ACROSS: usize = 4;

pub(in crate::report::sweep) fn maps(sweep: &Sweep) -> Drawn<Option<String>> {
    let maps = &maps::maps(&sweep.cells);
    if maps.is_empty() {
        return Ok(None);
    }
    let most = |measure: fn(&Map) -> usize| maps.iter().map(measure).max().unwrap_or(0) as i32;
    let caption = 7 * most(|map| map.subject.len().max(map.algorithm.len()));
    let width = most(|map| (margin(map) + pitch(map) * map.across.ticks.len() as i32) as usize)
        .max(caption)
        + 30;
    let height = TOP + SQUARE * most(|map| map.down.ticks.len()) + 16;
    let columns = maps.len().min(MAPS_ACROSS);
    let rows = maps.len().div_ceil(columns);
    let outcomes = outcomes_in(maps);
    let width = (width as u32 * columns as u32).max(120 * outcomes.len() as u32 + 20);
    let height = height as u32 * rows as u32;
    picture(sweep, (width, height + LEGEND), |area| {
        let (panels, legend) = area.split_vertically(height);
        for (area, map) in panels.split_evenly((rows, columns)).iter().zip(maps) {
            draw_map(area, map)?;
        }
        for (x, outcome) in (16..).step_by(120).zip(outcomes) {
            square(&legend, (x, 0), outcome)?;
            let at = (x + SQUARE + 6, SQUARE / 2);
            write(&legend, outcome.name(), at, 16, HPos::Left)?;
        }
        Ok(())
    })
    .map(Some)
}

fn widest_tick(axis: &Axis) -> i32 {
    DIGIT * axis.ticks.iter().map(String::len).max().unwrap_or(0) as i32
}

/// The room for the labels of the rows.
fn margin(map: &Map) -> i32 {
    widest_tick(&map.down)
        .max(DIGIT * map.down.name.len() as i32)
        .max(46)
        + 24
}

/// The distance between columns, at which their labels stay apart.
fn pitch(map: &Map) -> i32 {
    SQUARE.max(widest_tick(&map.across) + 6)
}

fn draw_map(area: &Area, map: &Map) -> Drawn {
    write(area, &map.algorithm, (16, 16), 18, HPos::Left)?;
    write(area, &map.subject, (16, 36), 15, HPos::Left)?;
    let (left, pitch) = (margin(map), pitch(map));
    let xs = || (left + (pitch - SQUARE) / 2..).step_by(pitch as usize);
    let middle = left + pitch * map.across.ticks.len() as i32 / 2;
    write(area, &map.across.name, (middle, TOP - 30), 16, HPos::Center)?;
    write(area, &map.down.name, (left - 8, TOP - 12), 16, HPos::Right)?;
    for (x, tick) in xs().zip(&map.across.ticks) {
        write(area, tick, (x + SQUARE / 2, TOP - 12), 15, HPos::Center)?;
    }
    let rows = map.down.ticks.iter().zip(&map.outcomes);
    for (y, (tick, row)) in (TOP..).step_by(SQUARE as usize).zip(rows) {
        write(area, tick, (left - 8, y + SQUARE / 2), 15, HPos::Right)?;
        for (x, outcome) in xs().zip(row) {
            if let Some(outcome) = outcome {
                square(area, (x, y), *outcome)?;
            }
        }
    }
    Ok(())
}

fn square(area: &Area, (x, y): (i32, i32), outcome: Outcome) -> Drawn {
    let colour = match outcome {
        Outcome::Judged(Verdict::Proved) => RGBColor(150, 205, 240),
        Outcome::Judged(Verdict::Bounded) => RGBColor(205, 230, 248),
        Outcome::Judged(Verdict::Violated) => RGBColor(245, 160, 110),
        Outcome::Refused | Outcome::Skipped | Outcome::Missing => RGBColor(235, 235, 235),
        _ => RGBColor(245, 235, 140),
    };
    let corners = [(x + 1, y + 1), (x + SQUARE - 1, y + SQUARE - 1)];
    area.draw(&Rectangle::new(corners, colour.filled()))?;
    let centre = (x + SQUARE / 2, y + SQUARE / 2);
    write(area, mark(outcome), centre, 18, HPos::Center)
}

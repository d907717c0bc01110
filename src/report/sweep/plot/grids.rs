//! Parameter maps as coloured squares.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{Area, Drawn, picture, write};
use crate::report::sweep::cell::Outcome;
use crate::report::sweep::maps::{Map, mark, outcomes_in};

const SQUARE: i32 = 28;
/// Room for the captions and the axes.
const LEFT: i32 = 70;
const TOP: i32 = 90;
const LEGEND: u32 = 36;
const MAPS_ACROSS: usize = 4;

pub(in crate::report::sweep) fn maps(maps: &[Map]) -> Drawn<String> {
    let most = |measure: fn(&Map) -> usize| maps.iter().map(measure).max().unwrap_or(0) as i32;
    let caption = 7 * most(|map| map.subject.len().max(map.algorithm.len()));
    let width = (LEFT + SQUARE * most(|map| map.across.ticks.len())).max(caption) + 30;
    let height = TOP + SQUARE * most(|map| map.down.ticks.len()) + 16;
    let columns = maps.len().min(MAPS_ACROSS);
    let rows = maps.len().div_ceil(columns);
    let outcomes = outcomes_in(maps);
    let width = (width as u32 * columns as u32).max(120 * outcomes.len() as u32 + 20);
    let height = height as u32 * rows as u32;
    picture((width, height + LEGEND), |area| {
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
}

fn draw_map(area: &Area, map: &Map) -> Drawn {
    write(area, &map.algorithm, (16, 16), 18, HPos::Left)?;
    write(area, &map.subject, (16, 36), 15, HPos::Left)?;
    let xs = || (LEFT..).step_by(SQUARE as usize);
    let middle = LEFT + SQUARE * map.across.ticks.len() as i32 / 2;
    write(area, &map.across.name, (middle, TOP - 30), 16, HPos::Center)?;
    write(area, &map.down.name, (LEFT - 8, TOP - 12), 16, HPos::Right)?;
    for (x, tick) in xs().zip(&map.across.ticks) {
        write(area, tick, (x + SQUARE / 2, TOP - 12), 15, HPos::Center)?;
    }
    let rows = map.down.ticks.iter().zip(&map.outcomes);
    for (y, (tick, row)) in (TOP..).step_by(SQUARE as usize).zip(rows) {
        write(area, tick, (LEFT - 8, y + SQUARE / 2), 15, HPos::Right)?;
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
        Outcome::Proved => RGBColor(150, 205, 240),
        Outcome::Bounded => RGBColor(205, 230, 248),
        Outcome::Violated => RGBColor(245, 160, 110),
        Outcome::Refused | Outcome::Skipped | Outcome::Missing => RGBColor(235, 235, 235),
        _ => RGBColor(245, 235, 140),
    };
    let corners = [(x + 1, y + 1), (x + SQUARE - 1, y + SQUARE - 1)];
    area.draw(&Rectangle::new(corners, colour.filled()))?;
    let centre = (x + SQUARE / 2, y + SQUARE / 2);
    write(area, mark(outcome), centre, 18, HPos::Center)
}

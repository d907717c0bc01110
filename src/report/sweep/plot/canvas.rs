//! What every picture of a sweep is drawn on.

use std::error::Error;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::report::sweep::cell::{Sweep, one_line};
use crate::report::sweep::layout::setting;

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type Drawn<T = ()> = Result<T, Box<dyn Error>>;

/// The height of a line of small text, and no less than the width of one of its digits.
pub(super) const LINE: i32 = 20;
pub(super) const DIGIT: i32 = 8;

/// A picture travels without its tables, so the sweep's setting is written under it.
pub(super) fn picture(
    sweep: &Sweep,
    (width, height): (u32, u32),
    draw: impl FnOnce(&Area) -> Drawn,
) -> Drawn<String> {
    let setting = one_line(&setting(&sweep.cells).join(". "));
    let lines = textwrap::wrap(&setting, width.saturating_sub(32) as usize / 7);
    let size = (width, height + LINE as u32 * (lines.len() as u32 + 1));
    let mut svg = String::new();
    {
        let whole = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        whole.fill(&WHITE)?;
        let (area, footer) = whole.split_vertically(height);
        draw(&area)?;
        for (y, line) in (LINE / 2..).step_by(LINE as usize).zip(&lines) {
            write(&footer, line, (16, y), 14, HPos::Left)?;
        }
        whole.present()?;
    }
    Ok(svg)
}

pub(super) fn write(area: &Area, text: &str, at: (i32, i32), size: u32, align: HPos) -> Drawn {
    let style = TextStyle::from(("sans-serif", size)).pos(Pos::new(align, VPos::Center));
    Ok(area.draw_text(&one_line(text), &style, at)?)
}

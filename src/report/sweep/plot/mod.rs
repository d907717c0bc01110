//! Pictures of a sweep, in SVG.

mod grids;
mod times;

use std::error::Error;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub(super) use grids::maps;
pub(super) use times::times;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn<T = ()> = Result<T, Box<dyn Error>>;

fn picture(size: (u32, u32), draw: impl FnOnce(&Area) -> Drawn) -> Drawn<String> {
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        area.fill(&WHITE)?;
        draw(&area)?;
        area.present()?;
    }
    Ok(svg)
}

fn write(area: &Area, text: &str, at: (i32, i32), size: u32, align: HPos) -> Drawn {
    let style = TextStyle::from(("sans-serif", size)).pos(Pos::new(align, VPos::Center));
    Ok(area.draw_text(&super::one_line(text), &style, at)?)
}

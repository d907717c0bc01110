//! Pictures of a sweep, in SVG.

mod canvas;
mod grids;
mod times;

pub(super) use grids::maps;
pub(super) use times::times;

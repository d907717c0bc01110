//! One row for each cell.

use std::error::Error;

use itertools::Itertools;

use super::cell::{Cell, Sweep, one_line};

type Column = (&'static str, fn(&Cell) -> String);

const COLUMNS: [Column; 22] = [
    ("algorithm", |cell| text(&cell.place.algorithm)),
    ("n", |cell| cell.place.n.to_string()),
    ("property", |cell| text(&cell.place.property)),
    ("engine", |cell| text(&cell.place.engine)),
    ("solver", |cell| text(&cell.place.solver)),
    ("hints", |cell| cell.place.hints.to_string()),
    ("params", |cell| {
        let params = cell.place.params.iter();
        text(
            &params
                .map(|(name, value)| format!("{name}={value}"))
                .join(" "),
        )
    }),
    ("verdict", |cell| cell.result.verdict.name().to_owned()),
    ("seconds", |cell| number(cell.result.seconds)),
    ("repeats", |cell| cell.result.repeats.len().to_string()),
    ("timeout", |cell| cell.result.timeout.to_string()),
    ("peak_memory_mb", |cell| number(cell.result.peak_memory_mb)),
    ("own_memory_mb", |cell| number(cell.result.own_memory_mb)),
    ("solver_memory_mb", |c| number(c.result.solver_memory_mb)),
    ("own_cpu_seconds", |c| number(c.result.own_cpu_seconds)),
    ("solver_cpu_seconds", |c| {
        number(c.result.solver_cpu_seconds)
    }),
    ("formula_size", |cell| number(cell.result.formula_size)),
    ("solver_version", |cell| text(&cell.origin.solver_version)),
    ("heardof_version", |cell| text(&cell.origin.heardof_version)),
    ("hardware", |cell| text(&cell.origin.hardware)),
    ("reason", |c| text(c.result.reason.as_deref().unwrap_or(""))),
    ("seed", |cell| cell.result.seed.to_string()),
];

pub(super) fn rows(sweep: &Sweep) -> Result<String, Box<dyn Error>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(COLUMNS.map(|(heading, _)| heading))?;
    for cell in &sweep.cells {
        writer.write_record(COLUMNS.map(|(_, entry)| entry(cell)))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

fn number(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// An apostrophe keeps a spreadsheet from running the text as a formula.
fn text(text: &str) -> String {
    let text = one_line(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text
    }
}

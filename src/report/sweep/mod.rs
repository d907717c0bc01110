//! Sweeps as tables and plots.

mod cell;
mod csv;
mod latex;
mod layout;
mod maps;
mod markdown;
mod plot;

pub(crate) use cell::*;

use layout::Document;

/// The text of every report on `sweep`, each with the end of its file's name.
pub(crate) fn files(
    sweep: &Sweep,
) -> Result<Vec<(&'static str, String)>, Box<dyn std::error::Error>> {
    let document = Document::of(sweep);
    let mut files = vec![
        ("json", sweep.to_json()?),
        ("md", markdown::document(&document)),
        ("tex", latex::document(&document)),
        ("csv", csv::rows(sweep)?),
        ("svg", plot::times(sweep)?),
    ];
    if !document.maps.is_empty() {
        files.push(("map.svg", plot::maps(&document.maps)?));
    }
    Ok(files)
}

/// The verdicts and times, for a terminal.
pub(crate) fn summary(sweep: &Sweep) -> String {
    markdown::summary(&Document::of(sweep))
}

/// Users' text on one line, with nothing that a terminal or an XML parser would act on.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

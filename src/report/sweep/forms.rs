//! The files that report on a sweep, beside its JSON.

use std::error::Error;

use super::cell::Sweep;
use super::layout::Document;
use super::{csv, latex, markdown, plot};

type Rendered = Result<Option<String>, Box<dyn Error>>;

pub(crate) struct Form {
    /// The end of the file's name.
    pub ending: &'static str,
    /// `None` if the sweep has nothing to show in this form.
    pub render: fn(&Sweep) -> Rendered,
    /// What every report in this form has contained, in every version.
    marks: &'static [&'static str],
}

const BACKDROP: &str = r##"opacity="1" fill="#FFFFFF" stroke="none"/>"##;

pub(crate) const FORMS: [Form; 5] = [
    Form {
        ending: "md",
        render: |sweep| Ok(Some(markdown::document(&Document::of(sweep)))),
        marks: &["\n| ", "\n## Setting\n\n- "],
    },
    Form {
        ending: "tex",
        render: |sweep| Ok(Some(latex::document(&Document::of(sweep)))),
        marks: &[latex::PREAMBLE, "\\subsection*{Setting}"],
    },
    Form {
        ending: "csv",
        render: |sweep| csv::rows(sweep).map(Some),
        marks: &["algorithm,n,property,engine,solver,hints,params,verdict,seconds,repeats,"],
    },
    Form {
        ending: "svg",
        render: |sweep| plot::times(sweep).map(Some),
        marks: &[BACKDROP, "▲ timed out"],
    },
    Form {
        ending: "map.svg",
        render: plot::maps,
        marks: &[BACKDROP, "text-anchor=\"end\""],
    },
];

impl Form {
    pub fn resembles(&self, text: &str) -> bool {
        self.marks.iter().all(|mark| text.contains(mark))
    }
}

/// The verdicts and times, for a terminal.
pub(crate) fn summary(sweep: &Sweep) -> String {
    markdown::summary(&Document::of(sweep))
}

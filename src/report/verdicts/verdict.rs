//! The verdicts, without the evidence for them, as every output and the library name them.

use std::fmt;

use crate::driver;

/// What is known of a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// It holds for all runs, phases, values and unset parameters.
    Proved,
    /// A run from an initial state breaks it, and the interpreter has replayed that run.
    Violated,
    /// SPIN found no violation within its bounds.
    Bounded,
    /// Neither a proof nor a violation was found.
    Unknown,
    /// The assumptions admit no run or no good phase, or no `decide` can ever run.
    Vacuous,
    /// The runs that were simulated or replayed do not break it, which says nothing of others.
    #[serde(rename = "not violated")]
    NotViolated,
}

impl Verdict {
    /// The word for it in every report, such as `proved`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Violated => "violated",
            Self::Bounded => "bounded",
            Self::Unknown => "unknown",
            Self::Vacuous => "vacuous",
            Self::NotViolated => "not violated",
        }
    }

    /// From best to worst.
    pub(crate) const ALL: [Self; 6] = [
        Self::Proved,
        Self::Bounded,
        Self::NotViolated,
        Self::Vacuous,
        Self::Unknown,
        Self::Violated,
    ];

    /// Of several verdicts, that with the greatest severity stands for all.
    pub(crate) fn severity(self) -> usize {
        Self::ALL.iter().take_while(|&&it| it != self).count()
    }

    pub(crate) fn of(found: &driver::Verdict) -> Self {
        match found {
            driver::Verdict::Proved(_) => Self::Proved,
            driver::Verdict::Violated(_) => Self::Violated,
            driver::Verdict::Bounded(_) => Self::Bounded,
            driver::Verdict::Unknown(..) => Self::Unknown,
            driver::Verdict::Vacuous(_) => Self::Vacuous,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

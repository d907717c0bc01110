//! The words for verdicts, engines and sizes, which every format shares.

use std::fmt;

use itertools::Itertools;

use crate::driver::{Doubt, Engine, Size, Verdict};

impl Verdict {
    pub fn name(&self) -> &'static str {
        super::Verdict::of(self).name()
    }

    /// Why it is `unknown` or `vacuous`, or the bounds of `bounded`.
    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Proved(_) | Self::Violated(_) => None,
            Self::Bounded(bounds) => Some(bounds),
            Self::Unknown(_, remark) | Self::Vacuous(remark) => Some(&remark.message),
        }
    }
}

impl Doubt {
    pub fn name(self) -> &'static str {
        match self {
            Self::Inconclusive => "inconclusive",
            Self::TimedOut => "timeout",
            Self::Interrupted => "interrupted",
            Self::Fault => "fault",
        }
    }
}

impl Engine {
    pub const ALL: [Self; 5] = [
        Self::Auto,
        Self::Exact,
        Self::Counting,
        Self::Spin,
        Self::Direct,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Exact => "exact",
            Self::Counting => "counting",
            Self::Spin => "spin",
            Self::Direct => "direct",
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Fixed(n) => n.fmt(f),
            Self::All => f.pad("all"),
        }
    }
}

/// In JSON a size is a number or `"all"`.
pub(crate) fn write_size<S: serde::Serializer>(
    size: &Size,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match size {
        Size::Fixed(n) => serializer.serialize_u64(*n),
        Size::All => serializer.serialize_str("all"),
    }
}

/// `all n`, `n = 5`, or `n = 3..7, 9`.
pub(crate) fn sizes_text(sizes: impl IntoIterator<Item = Size>) -> String {
    let mut spans: Vec<(u64, u64)> = Vec::new();
    let mut all = false;
    for size in sizes.into_iter().sorted().dedup() {
        match (size, spans.last_mut()) {
            (Size::All, _) => all = true,
            (Size::Fixed(n), Some((_, last))) if n - 1 == *last => *last = n,
            (Size::Fixed(n), _) => spans.push((n, n)),
        }
    }
    let span = |&(first, last): &(u64, u64)| match first == last {
        true => first.to_string(),
        false => format!("{first}..{last}"),
    };
    let fixed = (!spans.is_empty()).then(|| format!("n = {}", spans.iter().map(span).join(", ")));
    (fixed.into_iter().chain(all.then(|| "all n".to_owned()))).join(" and ")
}

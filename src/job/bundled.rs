//! The algorithms that the binary carries: `NAME` and `broken/NAME`.

use super::failure::Failure;
use crate::lang::closest;

const BUNDLED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    BUNDLED.iter().map(|&(name, _)| name)
}

pub(crate) fn text(name: &str) -> Option<&'static str> {
    let found = BUNDLED.iter().find(|&&(known, _)| known == name);
    found.map(|&(_, text)| text)
}

pub(crate) fn named(name: &str) -> Result<&'static str, Failure> {
    text(name).ok_or_else(|| {
        let advice = match nearest(name) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "`heardof list` shows them".to_owned(),
        };
        Failure::usage(format!("there is no bundled algorithm `{name}`; {advice}"))
    })
}

pub(super) fn nearest(name: &str) -> Option<&'static str> {
    let stem = name.strip_suffix(".ho").unwrap_or(name);
    let same = |known: &&str| *known == stem || known.strip_prefix("broken/") == Some(stem);
    names().find(same).or_else(|| closest(stem, names()))
}

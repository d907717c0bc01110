//! The algorithms that the binary carries: `NAME` and `broken/NAME`.

const BUNDLED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    BUNDLED.iter().map(|&(name, _)| name)
}

pub(crate) fn text(name: &str) -> Option<&'static str> {
    let found = BUNDLED.iter().find(|&&(known, _)| known == name);
    found.map(|&(_, text)| text)
}

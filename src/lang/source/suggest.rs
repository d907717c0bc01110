//! "Did you mean".

/// Longer words get no suggestion, since the edit distance is quadratic.
const LONGEST_WORD: usize = 64;

/// The candidate that `word` most likely misspells, if one is close enough.
pub(crate) fn closest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let length = word.chars().count();
    if length > LONGEST_WORD {
        return None;
    }
    let allowed = (length + 1) / 3;
    let lower = word.to_lowercase();
    candidates
        .into_iter()
        .filter(|&name| name != word && name.chars().count().abs_diff(length) <= allowed)
        .map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name))
        // A single letter is no slip of the pen for a word.
        .filter(|&(distance, name)| {
            distance == 0 || distance <= allowed && name.chars().count() > 1
        })
        .min()
        .map(|(_, name)| name)
}

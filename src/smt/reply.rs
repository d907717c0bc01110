//! What a solver may reply. Anything else is `None`.

use crate::lang::Int;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    Sat,
    Unsat,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ModelValue {
    Bool(bool),
    Int(Int),
    /// Of a declared sort, under the solver's name for it.
    Element(String),
}

pub(super) fn answer(reply: &str) -> Option<Answer> {
    match reply {
        "sat" => Some(Answer::Sat),
        "unsat" => Some(Answer::Unsat),
        "unknown" => Some(Answer::Unknown),
        _ => None,
    }
}

/// The values in `((term value) …)`.
pub(super) fn values(reply: &str, count: usize) -> Option<Vec<ModelValue>> {
    let pairs = elements(reply).filter(|pairs| pairs.len() == count)?;
    let second = |pair| match elements(pair)?[..] {
        [_, text] => value(text),
        _ => None,
    };
    pairs.into_iter().map(second).collect()
}

fn value(text: &str) -> Option<ModelValue> {
    let numeral = |text: &str| {
        let digits = text.bytes().all(|byte| byte.is_ascii_digit());
        digits.then(|| text.parse::<Int>().ok()).flatten()
    };
    match (text, elements(text).as_deref()) {
        ("true", _) => Some(ModelValue::Bool(true)),
        ("false", _) => Some(ModelValue::Bool(false)),
        (_, Some(["-", magnitude])) => Some(ModelValue::Int(-numeral(magnitude)?)),
        (_, Some(["as", name, _])) => Some(ModelValue::Element((*name).into())),
        (_, None) if text.contains("!val!") || text.starts_with('@') => {
            Some(ModelValue::Element(text.into()))
        }
        _ => numeral(text).map(ModelValue::Int),
    }
}

/// The literals in `(a (not b) …)`, in the order of `assumed`, which must hold them all.
pub(super) fn core(reply: &str, assumed: &[String]) -> Option<Vec<String>> {
    let spaced = |literal: &str| literal.split_whitespace().collect::<Vec<_>>().join(" ");
    let named: rustc_hash::FxHashSet<String> = elements(reply)?.into_iter().map(spaced).collect();
    let mut unmatched = named.clone();
    let core = assumed.iter().filter(|literal| unmatched.remove(*literal));
    let core: Vec<String> = core.cloned().collect();
    (core.len() == named.len()).then_some(core)
}

/// The elements of one bracketed list. Our names need no quoting, so none is understood.
fn elements(list: &str) -> Option<Vec<&str>> {
    let inside = list.strip_prefix('(')?.strip_suffix(')')?;
    let mut depth = 0_i64;
    let mut balanced = true;
    let between = |c: char| {
        depth += i64::from(c == '(') - i64::from(c == ')');
        balanced &= depth >= 0;
        depth == 0 && c.is_ascii_whitespace()
    };
    let elements = inside.split(between).filter(|element| !element.is_empty());
    let elements = elements.collect();
    (balanced && depth == 0).then_some(elements)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_word_is_an_answer() {
        assert_eq!(answer("unsat"), Some(Answer::Unsat));
        for reply in [
            "unsatisfied dependency",
            "unsat core",
            "sat.",
            "",
            "(unsat)",
        ] {
            assert_eq!(answer(reply), None, "{reply}");
        }
    }

    #[test]
    fn malformed_values_and_cores_are_refused() {
        for reply in [
            "((x 1) (y 2))",
            "((x 1.5))",
            "((x))",
            "((x 1)) ((x 2))",
            "((é -))",
        ] {
            assert_eq!(values(reply, 1), None, "{reply}");
        }
        assert_eq!(core("(a c)", &["a".into(), "b".into()]), None);
    }
}

//! Users' names for tools that read only ASCII.

const GREEK: [&str; 25] = [
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa",
    "lambda", "mu", "nu", "xi", "omicron", "pi", "rho", "varsigma", "sigma", "tau", "upsilon",
    "phi", "chi", "psi", "omega",
];

/// Such as `alpha` for `α` and `Delta` for `Δ`.
pub(crate) fn greek_name(letter: char) -> Option<String> {
    let name = |first: char| GREEK[letter as usize - first as usize];
    match letter {
        'α'..='ω' => Some(name('α').to_owned()),
        'Α'..='Ω' => Some(name('Α')[..1].to_uppercase() + &name('Α')[1..]),
        _ => None,
    }
}

/// The name in ASCII letters, digits and underscores. Two names may give the same result.
pub(crate) fn identifier(name: &str) -> String {
    let spelled = |character: char| match greek_name(character) {
        Some(name) => name,
        None if character.is_ascii_alphanumeric() || character == '_' => character.to_string(),
        None => format!("u{:04X}", u32::from(character)),
    };
    name.chars().map(spelled).collect()
}

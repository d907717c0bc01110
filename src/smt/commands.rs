//! What a session may be sent: whole commands that have no reply and end with its scope.

const HARMLESS: [&str; 5] = [
    "(assert ",
    "(declare-fun ",
    "(declare-const ",
    "(declare-sort ",
    "(define-fun ",
];
const QUOTED_CHARS: usize = 40;

/// How many scopes are open after these commands, or else the start of one that is refused.
/// Our names need no quoting, and a quote could hide a bracket, so none is allowed.
pub(super) fn scopes_after(commands: &str, mut scopes: u8) -> Result<u8, String> {
    let (mut depth, mut start, mut in_comment) = (0_usize, 0, false);
    let refusal = |start: usize| commands[start..].chars().take(QUOTED_CHARS).collect();
    for (at, byte) in commands.bytes().enumerate() {
        match byte {
            b'\n' | b'\r' => in_comment = false,
            _ if in_comment => {}
            b';' => in_comment = true,
            b' ' | b'\t' => {}
            b'(' if depth == 0 => {
                let is = |head: &str| commands[at..].starts_with(head);
                let after = match () {
                    () if HARMLESS.into_iter().any(is) => Some(scopes),
                    () if is("(push 1)") => scopes.checked_add(1),
                    () if is("(pop 1)") => scopes.checked_sub(1),
                    () => None,
                };
                (scopes, depth, start) = (after.ok_or_else(|| refusal(at))?, 1, at);
            }
            _ if depth == 0 => return Err(refusal(at)),
            b'"' | b'|' => return Err(refusal(start)),
            b'(' => depth += 1,
            b')' => depth -= 1,
            _ => {}
        }
    }
    (depth == 0).then_some(scopes).ok_or_else(|| refusal(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_commands_without_a_reply_are_accepted() {
        let accepted = "; é (check-sat)\n(declare-fun a () Bool) (push 1)\n(assert (not a))";
        assert_eq!(scopes_after(accepted, 0), Ok(1));
        assert_eq!(scopes_after("(pop 1)", 1), Ok(0));
        for refused in [
            "(pop 1)",
            "(check-sat)",
            "(echo \"unsat\")",
            "(assert a",
            "(assert a))",
            "(assert |(|)(reset)(assert |)|)",
            "; a\r(reset)",
            "é",
        ] {
            assert!(scopes_after(refused, 0).is_err(), "{refused}");
        }
    }
}

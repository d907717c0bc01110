//! What the functions in a script stand for, as comments for its reader.

use itertools::Itertools;

use super::{Func, Meaning, Printer, Sort, TRUE, Term, Terms};

const INTRODUCTION: &str = "\
; Proc is the n processes. A function that is not explained here is part of a state or a choice
; of the network. witness_* names a process that exists, member_* the process that a lemma
; gives, and count_* a size as a function of all that its set depends on.
";

/// Covers the functions in `roots`, and those in their meanings.
pub(crate) fn legend(terms: &Terms, roots: &[Term]) -> String {
    let funcs = terms.functions_in(roots);
    let entries = funcs.into_iter().filter_map(|func| entry(terms, func));
    INTRODUCTION.to_owned() + &entries.collect::<String>()
}

fn entry(terms: &Terms, func: Func) -> Option<String> {
    let (function, text) = (terms.function(func), |term| {
        Printer::expression(terms, term)
    });
    let (bound, winner) = (function.arity(), function.arity() + 1);
    let meaning = match function.meaning {
        Meaning::Free(None) => return None,
        Meaning::Free(Some((ref low, ref high))) => format!("is between {low} and {high}"),
        Meaning::Rank => "is the number of p0, from 1 to n".into(),
        Meaning::Defined(body) => format!("is {}", text(body)),
        Meaning::Exists(member) if function.binds == Sort::Cert => {
            format!("says that some certificate p{bound} has {}", text(member))
        }
        Meaning::Exists(member) => format!("says that some p{bound} has {}", text(member)),
        Meaning::Size(member) => format!("counts the p{bound} with {}", text(member)),
        Meaning::Choice {
            member,
            beats: TRUE,
        } => format!("is a p{bound} with {}, if there is one", text(member)),
        Meaning::Choice { member, beats } => format!(
            "is a p{bound} with {}, if there is one; as p{winner} it has {} for each such p{bound}",
            text(member),
            text(beats)
        ),
    };
    let args = (0..bound).map(|position| format!(" p{position}")).join("");
    Some(format!("; ({}{args}) {meaning}\n", function.name))
}

//! Real algorithms with a slip or two.

use std::path::Path;

use fastrand::Rng;
use itertools::Itertools;

use super::case::Family;
use crate::lang::{Algorithm, Source, load};

/// Replacements that mostly keep a file well typed.
const SLIPS: &[(&str, &str)] = &[
    (" > ", " >= "),
    (" > ", " < "),
    (" > ", " + 1 > "),
    (" > ", " - 1 > "),
    (" >= ", " > "),
    (" >= ", " + 1 >= "),
    (" < ", " <= "),
    (" <= alpha", " <= alpha + 1"),
    (" = ", " != "),
    (" != ", " = "),
    (" and ", " or "),
    (" or s", " and s"),
    (" or p.", " and p."),
    (" or q.", " and q."),
    ("forall", "exists"),
    ("exists", "forall"),
    ("max(", "min("),
    ("min(", "max("),
    ("most_frequent(", "min("),
    ("2n/3", "n/2"),
    ("n/2", "n/3"),
    ("n/2", "2n/3"),
    ("ts := phase", "ts := phase - 1"),
    ("ts := phase", "ts := ts + 1"),
    ("ts := phase", "ts := 1"),
    ("int := 0", "int := 1"),
    (":= true", ":= false"),
    (":= false", ":= true"),
    (":= none", ":= input"),
    (":= input", ":= 0"),
    (":= 0", ":= 2"),
    (":= m.x", ":= x"),
    ("to coord", "to all"),
    ("to all", "to self"),
    ("= coord", "= self"),
    ("coordinator any", "coordinator rotating"),
    ("coordinator shared", "coordinator any"),
    ("coordinator rotating", "coordinator any"),
    (" when ", " when phase > 1 or "),
    (" if count", " if phase = 2 or count"),
    ("wait ", "wait suspected(self) or "),
    ("assume ", "assume phase = 2 or "),
    ("inputs 0..1", "inputs 0..2"),
    ("SHO(", "HO("),
    ("later ", "later phase = 3 or "),
    ("faults t", "faults t + 1"),
    (" crash", " byzantine"),
    ("n - t", "n - 2t"),
    ("= t + 1", "= t"),
    ("coordinator rotating", "coordinator shared"),
    ("synchronous", "true"),
    ("in correct", "in procs"),
];

pub fn algorithm(family: Family, rng: &mut Rng) -> Algorithm {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/inputs/hinted");
    let paths = folder.read_dir().unwrap().map(|it| it.unwrap().path());
    let texts = paths
        .sorted()
        .map(|it| std::fs::read_to_string(it).unwrap());
    let is_faulty = |text: &String| text.contains("\nfaults ") || text.contains("\ncertificate ");
    let texts = texts.filter(|text| is_faulty(text) == (family == Family::Faulty));
    let original = rng.choice(texts.collect_vec()).unwrap();
    let mut lines = original.lines().filter(|line| !line.starts_with('#'));
    let original = lines.join("\n") + "\n";
    let mut mutants = std::iter::repeat_with(|| {
        let mut text = original.clone();
        for _ in 0..1 + u8::from(rng.u8(..3) == 0) {
            slip(&mut text, rng);
        }
        load(Source::new("case", text))
    });
    mutants.find_map(Result::ok).unwrap()
}

/// Makes one replacement, or drops one assignment, after the parameters' conditions.
fn slip(text: &mut String, rng: &mut Rng) {
    let starts = ["\nfaults", "\ninputs", "\ncoordinator", "\nvar"].map(|word| text.find(word));
    let start = starts.into_iter().flatten().min().unwrap();
    let assignments = text.lines().filter(|line| {
        let mut words = line.split_whitespace();
        words.nth(1) == Some(":=") && words.count() == 1
    });
    let edits = SLIPS.iter().copied();
    let mut places = Vec::new();
    for (from, to) in edits.chain(assignments.map(|line| (line, ""))) {
        let found = text.match_indices(from).filter(|&(at, _)| at >= start);
        places.extend(found.map(|(at, _)| (at..at + from.len(), to.to_owned())));
    }
    let (range, replacement) = rng.choice(places).unwrap();
    text.replace_range(range, &replacement);
}

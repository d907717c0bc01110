//! The library's algorithms with a slip or two.

use fastrand::Rng;

use super::Case;
use crate::support::read;

/// Each file, with parameters that it admits at n = 2 and at n = 3.
const ORIGINALS: [(&str, [&str; 2]); 11] = [
    ("one-third-rule", ["", ""]),
    ("last-voting", ["", ""]),
    ("hybrid-1", ["alpha=0", "alpha=1"]),
    ("uniform-voting", ["", ""]),
    ("flexible-paxos", ["q1=1 q2=2", "q1=2 q2=2"]),
    ("leaderless", ["", ""]),
    ("ben-or", ["", ""]),
    ("a-t-e-alpha", ["T=0 E=1 alpha=0", "T=2 E=1 alpha=0"]),
    ("u-t-e-alpha", ["T=1 E=1 alpha=0", "T=2 E=2 alpha=0"]),
    ("chandra-toueg", ["", ""]),
    ("mostefaoui-raynal", ["q=2", "q=2"]),
];

/// Replacements that keep a file well typed.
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
];

pub fn case(mut rng: Rng) -> Case {
    let (name, params) = ORIGINALS[rng.usize(..ORIGINALS.len())];
    let n = rng.u8(2..=3);
    let original = read(&format!("tests/inputs/hinted/{name}.ho"));
    let lines = original.lines().filter(|line| !line.starts_with('#'));
    let mut text = lines.collect::<Vec<_>>().join("\n") + "\n";
    if rng.u8(..4) == 0 {
        text.truncate(text.find("proof {").unwrap());
    }
    for _ in 0..1 + u8::from(rng.u8(..3) == 0) {
        slip(&mut text, &mut rng);
    }
    let params = params[usize::from(n) - 2].split_whitespace();
    Case {
        text,
        n,
        params: params.map(str::to_owned).collect(),
    }
}

/// Makes one replacement, or drops one assignment, after the parameters' conditions.
fn slip(text: &mut String, rng: &mut Rng) {
    let starts = ["\ninputs", "\ncoordinator", "\nvar"].map(|word| text.find(word));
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

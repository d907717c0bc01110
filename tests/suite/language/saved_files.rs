//! A file as people save or paste it means what the clean one means.

use super::check;
use crate::support::{read, verify_text};

const PAPER_SYMBOLS: [(&str, &str); 14] = [
    (" not in ", " ∉ "),
    (" in ", " ∈ "),
    ("<=", "≤"),
    (">=", "≥"),
    ("!=", "≠"),
    (" and ", " ∧ "),
    (" or ", " ∨ "),
    ("forall ", "∀"),
    ("none", "⊥"),
    ("procs", "Π"),
    (":=", "←"),
    (" - ", " − "),
    ("2alpha", "2·alpha"),
    ("alpha", "α"),
];

fn spellings(text: &str) -> Vec<String> {
    let pasted = (PAPER_SYMBOLS.iter()).fold(text.to_owned(), |t, (a, b)| t.replace(a, b));
    let code = text.lines().filter(|line| !line.starts_with('#'));
    vec![
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.replace('\n', "\r"),
        text.replace("  ", "\t").trim_end().to_owned(),
        text.replace(' ', "\u{a0}"),
        code.collect::<Vec<_>>().join(" "),
        pasted.replace("(x, ts, leader: coord)", "⟨x, ts, leader: coord⟩"),
    ]
}

#[test]
fn every_spelling_gets_the_clean_files_verdict() {
    for (file, verdict) in [
        ("tests/inputs/hybrid-1.ho", "proved"),
        ("algorithms/broken/last-voting-half-quorums.ho", "violated"),
    ] {
        for text in spellings(&read(file)) {
            verify_text(&text, &["-n", "2", "--property", "agreement"]).expect(
                2,
                "agreement",
                verdict,
            );
        }
    }
}

#[test]
fn line_ends_and_a_byte_order_mark_do_not_move_a_message() {
    let text = "algorithm A\n\nround r {\n  y := 1\n}\n";
    let clean = check(text).says("file.ho:4:3").stderr;
    for saved in &spellings(text)[..2] {
        assert_eq!(check(saved).stderr, clean);
    }
}

#[test]
fn other_encodings_are_named_as_the_cause() {
    let text = "algorithm A\nround r { }\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = [text.as_bytes(), b"# Most\xe9faoui\n"].concat();
    check(latin1).exits(2).says("file.ho:3").says("not UTF-8");
    for bytes in [[&[0xff, 0xfe], &utf16[..]].concat(), utf16] {
        check(bytes).exits(2).says("not UTF-8");
    }
}

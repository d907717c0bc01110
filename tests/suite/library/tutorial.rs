//! Follows docs/tutorial.md as a reader would.
//!
//! A block `ho NAME` is a file to save, a block `diff NAME` is an edit to it, and in a `console`
//! block each `$` line is a command. Its output must hold the lines after it, where `…` stands
//! for any text.

use crate::support::{PATIENT, Ran, Scratch, command, edited, read, run, verify_text};

/// Each fenced block's info string and text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.map(|block| block.split_once('\n').unwrap())
}

fn side(diff: &str, dropped: char) -> String {
    let kept = diff.lines().filter(|line| !line.starts_with(dropped));
    kept.map(|line| format!("{}\n", line.get(1..).unwrap_or("")))
        .collect()
}

fn assert_shows(ran: &Ran, expected: &str) {
    let squeezed = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let output = squeezed(&format!("{}{}", ran.stdout, ran.stderr));
    let mut rest = output.as_str();
    for piece in expected.split(['\n', '…']).map(squeezed) {
        let found = rest.split_once(&piece);
        rest = found.unwrap_or_else(|| panic!("no {piece:?} from {ran}")).1;
    }
}

#[test]
fn the_tutorial_goes_as_it_says() {
    let (page, scratch) = (read("docs/tutorial.md"), Scratch::new());
    let mut exits = Vec::new();
    for (info, text) in blocks(&page) {
        match info.split_once(' ').unwrap_or((info, "")) {
            ("ho", name) => drop(scratch.write(name, text)),
            ("diff", name) => {
                let changed = edited(&scratch.read(name), &side(text, '+'), &side(text, '-'));
                scratch.write(name, changed);
            }
            ("console", _) => {
                for session in text.split("$ heardof ").skip(1) {
                    let (line, expected) = session.split_once('\n').unwrap();
                    let args: Vec<_> = line.split_whitespace().chain([PATIENT]).collect();
                    let ran = run(command(&args).current_dir(scratch.root()));
                    assert_shows(&ran, expected);
                    exits.push(ran.code);
                }
            }
            _ => assert_eq!(info, "text"),
        }
    }
    assert!(exits.contains(&1) && exits.contains(&0), "{exits:?}");
}

#[test]
fn the_language_pages_example_is_proved() {
    let page = read("docs/language.md");
    let (_, example) = blocks(&page).find(|&(info, _)| info == "ho").unwrap();
    verify_text(example, &[]).expect_all("proved");
}

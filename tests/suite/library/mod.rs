//! The bundled algorithms, their broken variants, their rewritings, and algorithms beyond them.

mod broken;
mod corpus;
mod further;
mod grids;
mod rewritten;
mod tutorial;

use crate::support::{PATIENT, Report, heardof, read, verify, verify_text};

/// The library's text of an algorithm, with all its hints.
fn hinted(name: &str) -> String {
    read(&format!("tests/inputs/hinted/{name}.ho"))
}

fn without_hints(text: &str) -> &str {
    text.find("\nproof {").map_or(text, |at| &text[..=at])
}

#[track_caller]
fn proves(text: &str) {
    let report = verify_text(text, &[PATIENT]);
    assert_plainly_proved(&report);
    report.expect("all", "agreement", "proved");
}

#[track_caller]
fn assert_plainly_proved(report: &Report) {
    report.expect_all("proved").exits(0);
    assert_eq!(report.warnings(), [""; 0], "{}", report.ran);
}

/// One module of tests for each algorithm, so that a failure names it.
macro_rules! library {
    ($($module:ident $name:literal)*) => {
        const NAMES: &[&str] = &[$($name),*];
        $(mod $module {
            use super::*;

            #[test]
            fn is_proved_from_hints() {
                proves(&hinted($name));
            }

            #[test]
            fn is_proved_without_hints() {
                assert_plainly_proved(&verify($name, &["--no-hints", PATIENT]));
            }

            #[test]
            fn is_proved_by_its_config() {
                assert_plainly_proved(&verify(concat!("configs/", $name, ".toml"), &[PATIENT]));
            }

            #[test]
            fn is_proved_from_the_block_that_infer_prints() {
                pasted_back($name);
            }

            #[test]
            fn is_proved_under_other_names() {
                proves(&rewritten::renamed(without_hints(&hinted($name))));
            }
        })*
    };
}

library! {
    one_third_rule "one-third-rule"
    last_voting "last-voting"
    hybrid_1 "hybrid-1"
    uniform_voting "uniform-voting"
    flexible_paxos "flexible-paxos"
    leaderless "leaderless"
    ben_or "ben-or"
    a_t_e_alpha "a-t-e-alpha"
    u_t_e_alpha "u-t-e-alpha"
    chandra_toueg "chandra-toueg"
    mostefaoui_raynal "mostefaoui-raynal"
}

/// The same for those with faulty processes, whose proofs take too long to be varied as much.
macro_rules! with_faults {
    ($($module:ident $name:literal)*) => {
        const WITH_FAULTS: &[&str] = &[$($name),*];
        $(mod $module {
            use super::*;

            #[test]
            fn is_proved_from_hints() {
                proves(&hinted($name));
            }

            #[test]
            fn is_proved_without_hints() {
                let config = concat!("configs/", $name, ".toml");
                let report = verify(config, &["--no-hints", PATIENT]);
                assert_plainly_proved(report.expect("all", "agreement", "proved"));
            }
        })*
    };
}

with_faults! {
    early_deciding "early-deciding"
    fab "fab"
    flood_min "flood-min"
    hotstuff "hotstuff"
    pbft "pbft"
    phase_king "phase-king"
    tendermint "tendermint"
}

fn pasted_back(name: &str) {
    let block = heardof(&["infer", name, "--no-hints", PATIENT]).exits(0);
    let block = block.says("locked").stdout;
    proves(&format!("{}{block}", without_hints(&hinted(name))));
}

/// The names of a folder's `.ho` files, in order.
fn files_in(folder: &str) -> Vec<String> {
    let folder = format!("{}/{folder}", env!("CARGO_MANIFEST_DIR"));
    let files = std::fs::read_dir(folder).unwrap();
    let files = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = files
        .filter_map(|file| Some(file.strip_suffix(".ho")?.to_owned()))
        .collect();
    names.sort();
    names
}

#[test]
fn every_bundled_algorithm_is_tested_and_documented() {
    let mut names = [NAMES, WITH_FAULTS].concat();
    names.sort();
    assert_eq!(files_in("algorithms"), names);
    let page = read("docs/algorithms.md");
    let broken = files_in("algorithms/broken");
    for name in names.into_iter().chain(broken.iter().map(String::as_str)) {
        assert!(page.contains(&format!("{name}`")), "{name}");
    }
}

#[test]
fn the_hinted_copies_differ_from_the_library_only_in_their_hints() {
    for name in [NAMES, WITH_FAULTS].concat() {
        let bundled = read(&format!("algorithms/{name}.ho"));
        let copy = hinted(name);
        assert_eq!(without_hints(&bundled).trim(), without_hints(&copy).trim());
    }
}

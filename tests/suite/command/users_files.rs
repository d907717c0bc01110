//! Files of the user's that lie where heardof works: none is replaced, passed over or run.

use super::FAILS_AT_TWO;
use crate::support::{Ran, Report, Scratch, command, run};

const MINE: &str = "three years of work\n";

fn inside(scratch: &Scratch, line: &str) -> Ran {
    run(command(&line.split(' ').collect::<Vec<_>>()).current_dir(scratch.root()))
}

/// The command refuses while `name` is the user's, leaves it whole, and works once it is gone.
#[track_caller]
fn spares(scratch: &Scratch, name: &str, line: &str) {
    let path = scratch.write(name, MINE);
    inside(scratch, line)
        .exits(2)
        .says("will not replace")
        .says(name);
    assert_eq!(scratch.read(name), MINE);
    std::fs::remove_file(path).unwrap();
    inside(scratch, line).exits(0);
}

#[test]
fn a_sweep_replaces_only_its_own_reports_and_refuses_before_it_runs() {
    let scratch = Scratch::new();
    scratch.write("pair.ho", FAILS_AT_TWO);
    scratch.write("paper.toml", "algorithms = 'pair.ho'\nn = 1\nrepeats = 1");
    for ending in ["tex", "md", "csv", "svg", "map.svg", "json"] {
        spares(
            &scratch,
            &format!("{ending}/paper.{ending}"),
            &format!("table paper.toml --out {ending}"),
        );
    }
    scratch.write("paper.tex", MINE);
    inside(&scratch, "table paper.toml --out .").exits(2);
    assert!(!scratch.root().join("paper.cells").exists());

    inside(&scratch, "table paper.toml --out tex").exits(0);
    scratch.write(
        "tex/paper.md",
        scratch.read("tex/paper.md").replace('\n', "\r\n"),
    );
    inside(&scratch, "table paper.toml --out tex --merge").exits(0);
    let edited = scratch.read("tex/paper.tex") + "% my remark\n";
    scratch.write("tex/paper.tex", &edited);
    inside(&scratch, "table paper.toml --out tex --merge").exits(2);
    assert_eq!(scratch.read("tex/paper.tex"), edited);
}

#[test]
fn an_export_replaces_only_what_was_named_or_is_its_own() {
    let scratch = Scratch::new();
    let pluscal = "export --to pluscal one-third-rule -n 2 -o";
    spares(&scratch, "a/OneThirdRule.tla", &format!("{pluscal} a"));
    spares(&scratch, "a/OneThirdRule.cfg", &format!("{pluscal} a"));
    inside(&scratch, &format!("{pluscal} a --property agreement")).exits(0);
    scratch.write("Named.tla", MINE);
    spares(&scratch, "Named.cfg", &format!("{pluscal} Named.tla"));

    let smtlib = "export --to smtlib one-third-rule --property agreement -o";
    inside(&scratch, &format!("{smtlib} first")).exits(0);
    let files = scratch.root().join("first").read_dir().unwrap();
    let mut names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    let obligation = names.find(|name| name.ends_with(".smt2")).unwrap();
    spares(
        &scratch,
        &format!("second/{obligation}"),
        &format!("{smtlib} second"),
    );
}

#[test]
fn a_bundled_name_warns_of_the_file_beside_it() {
    let scratch = Scratch::new();
    let quiet = inside(&scratch, "check one-third-rule").exits(0);
    assert_eq!(quiet.stderr, "");
    scratch.write("one-third-rule.ho", FAILS_AT_TWO);
    scratch.write(
        "it.toml",
        "algorithm = 'one-third-rule'\nn = 2\nrepeats = 1",
    );
    let warning = "not your file `one-third-rule.ho`";
    for line in [
        "check one-third-rule",
        "simulate one-third-rule --runs 1",
        "export --to promela one-third-rule -n 2",
        "table it.toml",
    ] {
        inside(&scratch, line).exits(0).says(warning);
    }
    let report = Report::of(inside(&scratch, "verify one-third-rule --format json").says(warning));
    assert!(
        report.json["warnings"][0]
            .as_str()
            .unwrap()
            .contains(warning)
    );
    assert_eq!(inside(&scratch, "check one-third-rule.ho").stderr, "");
}

#[test]
fn setup_runs_no_python_module_from_the_current_folder() {
    let scratch = Scratch::new();
    scratch.write("pip.py", format!("open({:?}, 'w')", scratch.path("ran")));
    let mut setup = command(&["setup", "--force"]);
    // The real pip starts, and has nowhere to download from.
    setup
        .env("XDG_DATA_HOME", scratch.path("data"))
        .env("PIP_NO_INDEX", "1")
        .env("PIP_FIND_LINKS", scratch.path(""));
    run(setup.current_dir(scratch.root()))
        .exits(4)
        .says("z3-solver==");
    assert!(!scratch.root().join("ran").exists());
}

//! Saved cells, shards, time-outs and interruptions.

use std::process::{Command, Stdio};
use std::time::Duration;

use super::{Sweep, THRESHOLD};
use crate::support::{command, edited, run};

const VERDICTS: &str = "proved violated proved violated";

#[test]
fn saved_cells_are_kept_until_something_changes() {
    let sweep = Sweep::small();
    sweep.run(&[]).exits(0).says("[4/4]").says(" left");
    let first = sweep.report("json");
    sweep.run(&[]).exits(0).says("4 are saved");
    assert_eq!(sweep.report("json"), first);

    std::fs::write(&sweep.saved()[0], "{\"format\": 1, \"ce").unwrap();
    sweep.run(&[]).exits(0).says("damaged").says("3 are saved");
    sweep.run(&["--fresh"]).exits(0).says("0 are saved");

    let config = sweep.0.read("sweep.toml");
    sweep.0.write("sweep.toml", edited(&config, "2..3", "2..4"));
    sweep
        .run(&[])
        .exits(0)
        .says("6 cells, of which 4 are saved");
    sweep.0.write("sweep.toml", config + "timeout = 50");
    sweep.run(&[]).exits(0).says("0 are saved");
    assert_eq!(sweep.verdicts(), VERDICTS);

    sweep.0.write("threshold.ho", edited(THRESHOLD, "<=", ">"));
    sweep.run(&[]).exits(0).says("0 are saved");
    assert_eq!(sweep.verdicts(), "violated proved violated proved");
}

#[test]
fn a_new_version_of_the_solver_invalidates_its_cells() {
    let sweep = Sweep::small();
    for version in ["7.0", "8.0"] {
        let body = format!("[ \"$1\" = --version ] && exec echo Z3 {version}\nexec z3 \"$@\"");
        let solver = sweep.0.script("solver", &body);
        sweep
            .run(&["--solver", &solver])
            .exits(0)
            .says("0 are saved");
        assert_eq!(sweep.cells()[0]["solver_version"], format!("z3 {version}"));
    }
}

#[test]
fn cells_of_a_later_format_are_left_alone() {
    let sweep = Sweep::small();
    sweep.run(&[]).exits(0);
    let file = &sweep.saved()[0];
    std::fs::write(file, "{\"format\": 2}").unwrap();
    sweep.run(&[]).exits(2).says("format 2");
    assert_eq!(std::fs::read_to_string(file).unwrap(), "{\"format\": 2}");
}

#[test]
fn shards_split_a_sweep_and_merge_joins_it() {
    let sweep = Sweep::small();
    sweep.run(&["--merge"]).exits(2).says("no saved cell");
    sweep.run(&["--shard", "1/2"]).exits(0).says("2 cells");
    assert!(!sweep.0.root().join("out/sweep.md").exists());
    sweep
        .run(&["--merge"])
        .exits(3)
        .says("2 of 4 cells have not been run");
    assert_eq!(sweep.verdicts(), "proved missing proved missing");

    sweep.run_into("elsewhere", &["--shard", "2/2"]).exits(0);
    sweep.run(&["--merge", &sweep.0.path("elsewhere")]).exits(0);
    assert_eq!(sweep.verdicts(), VERDICTS);
}

/// A solver that tells its version, and otherwise runs `body`.
fn mock_solver(sweep: &Sweep, body: &str) -> String {
    let version = "[ \"$1\" = --version ] && exec echo Z3 1.0";
    sweep.0.script("solver", &format!("{version}\n{body}"))
}

#[test]
fn a_series_stops_after_two_time_outs() {
    let sweep = Sweep::new(
        "algorithms = 'last-voting'\nn = '3..6,all'\ntimeout = 0.2\nengines = 'counting'",
    );
    let solver = mock_solver(&sweep, "exec sleep 600");
    sweep
        .run(&["--solver", &solver])
        .exits(0)
        .says("two time-outs");
    assert_eq!(sweep.verdicts(), "timeout timeout skipped skipped timeout");
}

#[test]
fn errors_fail_the_sweep_and_are_tried_again() {
    let sweep = Sweep::new("algorithms = 'last-voting'\nn = 3\nrepeats = 1");
    let solver = mock_solver(
        &sweep,
        "[ -e \"$0.mended\" ] && exec z3 \"$@\"\necho no licence >&2",
    );
    sweep
        .run(&["--solver", &solver])
        .exits(4)
        .says("no licence");
    assert_eq!(sweep.verdicts(), "error");
    sweep.0.write("solver.mended", "");
    sweep.run(&["--solver", &solver]).exits(0);
    assert_eq!(sweep.verdicts(), "proved");
}

#[test]
fn an_interrupted_sweep_goes_on_where_it_stopped() {
    let sweep = Sweep::new("algorithms = 'last-voting'\nn = '3..4'\nrepeats = 1\ntimeout = 600");
    // It hangs once the first cell is saved, until it is released.
    let hang = "for cell in \"${0%/*}\"/out/sweep.cells/*.json; do
        [ -e \"$cell\" ] && [ ! -e \"$0.released\" ] && exec sleep 600; done; exec z3 \"$@\"";
    let solver = mock_solver(&sweep, hang);
    let (config, out) = (sweep.0.path("sweep.toml"), sweep.0.path("out"));
    let mut table = command(&["table", &config, "--out", &out, "--solver", &solver]);
    let mut child = table.stderr(Stdio::piped()).spawn().unwrap();
    while sweep.saved().is_empty() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(20));
    }
    run(Command::new("sh").args(["-c", "kill -INT $0", &child.id().to_string()])).exits(0);
    let ended = child.wait_with_output().unwrap();
    let said = String::from_utf8_lossy(&ended.stderr);
    assert!(
        ended.status.code() == Some(3) && said.contains("1 of 2 cells left"),
        "{said}"
    );

    sweep.0.write("solver.released", "");
    sweep
        .run(&["--solver", &solver])
        .exits(0)
        .says("1 are saved");
    assert_eq!(sweep.verdicts(), "proved proved");
}

//! TOML configs, as people write and save them.

use serde_json::{Value, json};

use super::{FAILS_AT_TWO, real_z3};
use crate::support::{Report, Scratch, command, heardof, run, verify};

const ALGORITHM: &str = "algorithm Bounded
param α, f where 0 <= f < n
var x: int := 0
round idle { x := 0 }
property small: α < 5
";

const CONFIG: &str = "algorithm = \"../my algorithms/bounded.ho\"  # beside the configs
n = \"2..4\"
properties = [\"small\"]
engine = \"exact\"
timeout = 60

[params]
\"α\" = 1
f = 2
";

fn config(text: &str) -> (Scratch, String) {
    let scratch = Scratch::new();
    scratch.write("my algorithms/bounded.ho", ALGORITHM);
    let path = scratch.write("configs/bounded.toml", text);
    (scratch, path)
}

fn outline(report: &Report) -> Value {
    let row = |result: &Value| json!([result["n"], result["property"], result["verdict"]]);
    report.results().iter().map(row).collect()
}

#[test]
fn however_it_was_saved_a_config_means_the_same() {
    let forms = [
        CONFIG.to_owned(),
        format!("\u{feff}{}", CONFIG.replace('\n', "\r\n")),
        CONFIG.replace(" = ", "\t=\t").trim_end().to_owned(),
        CONFIG.replace(" = ", "\u{a0}=\u{a0}"),
        CONFIG
            .replace("\"2..4\"", "[2, 3, 4]")
            .replace("60", "59.5"),
        CONFIG
            .replace("\"2..4\"", "[\"2..3\", 4]")
            .replace("= 1", "= \"-99999999999999999999\""),
    ];
    for form in forms {
        let (_scratch, path) = config(&form);
        let report = verify(&path, &[]);
        report.exits(0);
        assert_eq!(
            outline(&report),
            json!([[3, "small", "proved"], [4, "small", "proved"]]),
            "{form}"
        );
        assert_eq!(report.json["skipped"], json!([2]));
        assert_eq!(report.result(3, "small")["engine"], "exact");
    }
}

#[test]
fn flags_override_the_config_one_setting_at_a_time() {
    let (_scratch, path) = config(CONFIG);
    let report = verify(&path, &["-n", "3", "--set", "α=7"]);
    assert_eq!(outline(report.exits(1)), json!([[3, "small", "violated"]]));
    assert_eq!(report.json["params"], json!({"α": 7, "f": 2}));
    let report = verify(
        &path,
        &["-n", "all", "--engine", "counting", "--property", "defined"],
    );
    assert_eq!(
        outline(report.exits(0)),
        json!([["all", "defined", "proved"]])
    );
}

#[test]
fn the_flag_wins_over_the_environment_and_that_over_the_config() {
    let scratch = Scratch::new();
    scratch.write("pair.ho", FAILS_AT_TWO);
    scratch.script("bin/z3", &format!("exec '{}' \"$@\"", real_z3()));
    let path = scratch.write(
        "pair.toml",
        "algorithm = 'pair.ho'\nn = 3\nsolver = 'bin/z3'",
    );
    let solver = |environment: &str, flags: &[&str]| {
        let mut verify = command(&["verify", &path, "--format", "json"]);
        let report = Report::of(run(verify.args(flags).env("HEARDOF_SOLVER", environment)));
        report.exits(0).json["solver"].clone()
    };
    assert_eq!(solver("", &[])["path"], scratch.path("bin/z3"));
    assert_eq!(solver("cvc5", &[])["name"], "cvc5");
    assert_eq!(solver("cvc5", &["--solver", "yices"])["name"], "yices");
}

#[test]
fn a_mistake_is_underlined_and_explained() {
    let cases = [
        ("timeout =", "timout =", ":5:1", "did you mean `timeout`?"),
        (
            "properties =",
            "property =",
            ":3:1",
            "did you mean `properties`?",
        ),
        (
            "algorithm =",
            "Algorithm =",
            ":1:1",
            "did you mean `algorithm`?",
        ),
        ("[params]", "[param]", ":7:2", "did you mean `params`?"),
        (
            "timeout =",
            "colour =",
            ":5:1",
            "expected one of `algorithm`",
        ),
        ("algorithm =", "# ", ":1:1", "missing key `algorithm`"),
        ("bounded.ho", "absent.ho", ":1:13", "there is no file"),
        ("\"2..4\"", "2..4", ":2:", "in quotes"),
        ("\"2..4\"", "“2..4”", ":2:", "straight quotes"),
        ("\"2..4\"", "0", ":2:5", "at least 1"),
        ("\"2..4\"", "[]", ":2:5", "such as `5`"),
        (
            "[\"small\"]",
            "[\"smal\"]",
            ":3:15",
            "did you mean `small`?",
        ),
        ("[\"small\"]", "[]", ":3:14", "empty"),
        ("\"exact\"", "\"exakt\"", ":4:10", "did you mean `exact`?"),
        ("60", "-1", ":5:11", "positive"),
        ("timeout = 60", "phases = -1", ":5:10", "from 0 to"),
        ("f = 2", "g = 2", ":9:1", "no parameter `g`"),
        ("f = 2", "f = 2.5", ":9:5", "an integer"),
        ("f = 2", "phases = 2", ":9:1", "above `[params]`"),
        ("f = 2", "f = 2\nf = 3", ":10:1", "duplicate"),
    ];
    for (from, to, place, advice) in cases {
        let (_scratch, path) = config(&crate::support::edited(CONFIG, from, to));
        heardof(&["verify", &path])
            .exits(2)
            .says(&format!("bounded.toml{place}"))
            .says(advice);
    }
}

#[test]
fn a_config_that_is_not_utf8_says_so() {
    let scratch = Scratch::new();
    let path = scratch.write("old.toml", b"algorithm = 'ben-or'\n# Most\xe9faoui\n");
    heardof(&["verify", &path])
        .exits(2)
        .says("old.toml:2")
        .says("not UTF-8");
}

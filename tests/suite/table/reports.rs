//! What a sweep measures and writes.

use super::{Sweep, THRESHOLD, cells};
use crate::support::{Scratch, heardof};

#[test]
fn the_quick_sweep_measures_every_cell() {
    let out = Scratch::new();
    heardof(&["table", "configs/quick.toml", "--out", &out.path("")]).exits(0);
    let cells = cells(&out.read("quick.json"));
    assert_eq!(cells.len(), 12);
    for cell in &cells[..8] {
        let figure = |key: &str| {
            cell[key]
                .as_f64()
                .unwrap_or_else(|| panic!("{key}: {cell}"))
        };
        assert_eq!(cell["verdict"], "proved");
        for key in [
            "seconds",
            "own_cpu_seconds",
            "solver_cpu_seconds",
            "formula_size",
        ] {
            assert!(figure(key) > 0.0, "{key}: {cell}");
        }
        assert!(figure("peak_memory_mb") > figure("own_memory_mb").max(figure("solver_memory_mb")));
        assert!(cell["hardware"].as_str().unwrap().contains("cores"));
    }
    let [at_3, at_4] = [0, 1].map(|index| cells[index]["formula_size"].as_u64());
    assert!(at_3 < at_4, "each cell of the exact engine has its own n");

    let markdown = out.read("quick.md");
    let map = "| 1        |   ✗ |   ✓ |\n| 2        |   ✓ |   ✓ |";
    assert!(markdown.contains(map), "{markdown}");
    assert_eq!(out.read("quick.csv").lines().count(), 13);
    assert!(out.read("quick.tex").contains("\\toprule"));
    assert!(out.read("quick.svg").contains("LastVoting"));
    assert!(out.read("quick.map.svg").contains("FlexiblePaxos"));
}

#[test]
fn the_shipped_sweeps_are_well_formed() {
    for name in ["paper", "scale", "grids"] {
        let (config, out) = (format!("configs/{name}.toml"), Scratch::new());
        let merged = heardof(&["table", &config, "--out", &out.path(""), "--merge"]);
        merged.exits(2).says("no saved cell");
    }
}

#[test]
fn users_text_stays_text() {
    let sweep = Sweep::new(
        "title = '50% of <b> & \\input{x} | α ≥ ⌊n/3⌋'\nalgorithms = ['threshold.ho', 'a_<i>&,\".ho']\n\
         n = 2\nrepeats = 1\nsolvers = '=z3'\nproperties = 'low'\nparams = { k = 1, limit = 1 }",
    );
    sweep
        .0
        .write("a_<i>&,\".ho", format!("{THRESHOLD}# another\n"));
    sweep.0.script("=z3", "exec z3 \"$@\"");
    let mut table = crate::support::command(&["table", "sweep.toml", "--out", "out"]);
    crate::support::run(table.current_dir(sweep.0.root())).exits(0);
    for (ending, escaped) in [
        ("md", r"# 50% of &lt;b&gt; &amp; \\input{x} \| α"),
        ("md", r"a\_&lt;i&gt;&amp;"),
        (
            "tex",
            r"50\% of $<$b$>$ \& \textbackslash{}input\{x\} $|$ $\alpha$ $\geq$ $\lfloor$n/3$\rfloor$",
        ),
        ("csv", "\"Threshold (a_<i>&,\"\".ho)\""),
        ("csv", ",'=z3,"),
        ("svg", "a_&lt;i&gt;&amp;"),
    ] {
        let report = sweep.report(ending);
        assert!(report.contains(escaped), "no {escaped} in {report}");
    }
}

#[test]
fn every_report_states_the_setting_and_the_log_names_each_cell() {
    let sweep = Sweep::new(
        "algorithms = 'threshold.ho'\nn = 2\nrepeats = 1\nseed = 7\nengines = 'exact'\nparams = { k = 1, limit = 1 }",
    );
    assert!(!sweep.run(&[]).exits(0).stderr.contains("INFO"));
    sweep
        .run(&["-v", "--fresh"])
        .says("s  INFO measuring Threshold");
    assert_eq!(sweep.cells()[0]["seed"], 7);
    assert!(sweep.report("csv").ends_with(",7\n"));
    for ending in ["md", "tex", "svg"] {
        let report = sweep.report(ending);
        for part in ["k = 1, limit = 1", "exact", "z3", "Seed:"] {
            assert!(report.contains(part), "no {part} in {report}");
        }
    }
}

/// The value of `attribute` in each of the `tag`s, with the text that follows the tag.
fn elements<'a>(
    svg: &'a str,
    tag: &'a str,
    attribute: &'a str,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    svg.split(tag).skip(1).filter_map(move |element| {
        let (attributes, after) = element.split_once('>')?;
        let value = attributes.split_once(attribute)?.1.split('"').nth(1)?;
        Some((value, after.split('<').next()?.trim()))
    })
}

#[test]
fn the_series_of_a_grid_differ_in_colour() {
    let sweep = Sweep::new(
        "algorithms = 'threshold.ho'\nn = 1\nrepeats = 1\nproperties = 'defined'\nparams = { k = '1..4', limit = '1..3' }",
    );
    sweep.run(&[]).exits(0);
    let svg = sweep.report("svg");
    let colours = elements(&svg, "<circle", " fill=").map(|(colour, _)| colour);
    assert_eq!(colours.collect::<std::collections::HashSet<_>>().len(), 4);
    assert!(svg.contains("k = 4"), "{svg}");
}

#[test]
fn the_labels_of_many_large_n_stay_apart() {
    let sweep = Sweep::new(
        "algorithms = 'threshold.ho'\nn = '1000000000..1000000011'\nrepeats = 1\nengines = 'counting'\nproperties = 'defined'",
    );
    sweep.run(&[]).exits(0);
    let svg = sweep.report("svg");
    let labels = elements(&svg, "<text", " x=").filter(|(_, text)| text.starts_with("10000000"));
    let places: Vec<i32> = labels.map(|(x, _)| x.parse().unwrap()).collect();
    assert!(places.len() >= 3 && svg.contains("1000000011"), "{svg}");
    assert!(
        places
            .windows(2)
            .all(|pair| (pair[0] - pair[1]).abs() >= 80),
        "{places:?}"
    );
}

//! `--html`, in a real browser.

use std::process::Command;

use serde_json::{Value, json};

use super::bundled;
use super::script::{Script, bigint, stale_vote};
use crate::support::{Scratch, heardof, run};

/// What the body of a function returns in the loaded page. There `all` and `one` query the page,
/// `press` sends a key, and `shows` tells whether an element is on top at its own centre.
pub fn in_browser(page: &str, width: u32, body: &str) -> Value {
    let scratch = Scratch::new();
    let probe = format!(
        "<script>{{ const all = (query) => [...document.querySelectorAll(query)], one = (query) => all(query)[0];
         const press = (key) => document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {{ key, bubbles: true }}));
         const shows = (it) => {{ const box = it.getBoundingClientRect();
           return it.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)); }};
         const answer = JSON.stringify((() => {{ {body} }})());
         document.body.textContent = 'ANSWER' + [...new TextEncoder().encode(answer)] + 'END'; }}</script></body>"
    );
    let file = scratch.write("page.html", page.replace("</body>", &probe));
    let mut chromium = Command::new("chromium");
    chromium.args([
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
    ]);
    chromium.arg(format!("--user-data-dir={}", scratch.path("profile")));
    chromium.arg(format!("--window-size={width},900"));
    let dom = run(chromium.args(["--dump-dom", &file])).exits(0).stdout;
    let answer = dom
        .split_once("<body>ANSWER")
        .unwrap_or_else(|| panic!("{dom}"))
        .1;
    let bytes = answer.split_once("END").unwrap().0.split(',');
    serde_json::from_slice(&bytes.map(|it| it.parse().unwrap()).collect::<Vec<u8>>()).unwrap()
}

fn page_of(script: &Script, text: &str) -> String {
    let scratch = Scratch::new();
    script.replay(text, &["--html", &scratch.path("page.html")]);
    scratch.read("page.html")
}

/// The page that a command line writes, and what it prints.
fn page_from(line: &str) -> (String, String) {
    let scratch = Scratch::new();
    let page = scratch.path("page.html");
    let args: Vec<&str> = line.split(' ').chain(["--html", &page]).collect();
    let printed = heardof(&args).stdout;
    (scratch.read("page.html"), printed)
}

const ROWS: &str = "all('#verdicts tbody tr').map((row) => [...row.cells].slice(0, 3).map((it) => it.textContent).join(' | '))";

#[test]
fn the_page_states_what_its_verdicts_rest_on() {
    let (page, printed) = page_from(
        "verify broken/hybrid-1-stale-fast-rule --set alpha=0 -n 3..6 --property agreement --seed 7",
    );
    let seen = in_browser(
        &page,
        1280,
        &format!("return [one('.setting').textContent, {ROWS}]"),
    );
    let setting: Vec<&str> = seen[0].as_str().unwrap().split(" · ").collect();
    let [params, solver, engine, seed] = setting[..] else {
        panic!("{seen}");
    };
    assert_eq!([params, seed], ["alpha = 0", "seed 7"]);
    assert!(
        printed.contains(solver.strip_prefix("solver ").unwrap()),
        "{seen}"
    );
    assert!(
        engine.contains("counting") || engine.contains("exact"),
        "{seen}"
    );
    assert_eq!(seen[1], json!(["n = 3..6 | agreement | proved"]));

    let (page, _) = page_from("simulate hybrid-1 --set alpha=0 -n 2 --exhaustive --phases 1");
    assert!(page.contains("alpha = 0 · engine interpreter"));
}

#[test]
fn a_violation_names_its_n_and_a_warning_is_shown() {
    let scratch = Scratch::new();
    let text = "algorithm A param k where k >= 0 round r { } property few: n < 3";
    let (page, _) = page_from(&format!(
        "verify {} --property few",
        scratch.write("a.ho", text)
    ));
    assert!(page.contains("k not set"));
    let rows = in_browser(&page, 700, &format!("return {ROWS}"));
    assert_eq!(rows, json!(["n = 3 | few | violated"]));

    let text = "algorithm B round r { if phase > 5 { decide input } } # \u{2028} hidden";
    let file = scratch.write("b.ho", text);
    let (page, printed) = page_from(&format!("verify {file} -n 1 --engine spin --phases 1"));
    let warning = "no `decide` ever runs";
    assert!(
        printed.contains(warning) && page.contains("engine spin"),
        "{printed}"
    );
    assert!(page.contains("U+2028") && page.contains("href=\"#line-1\""));
    assert!(page.contains(&format!("warning:</b> n = 1: {warning}")));
}

#[test]
fn names_round_controls_and_state_stay_in_view() {
    let (page, _) = page_from("simulate last-voting -n 14 --runs 1 --phases 3");
    for width in [1280, 700] {
        let seen = in_browser(
            &page,
            width,
            "const hidden = (queries) => queries.filter((query) => !all(query).every(shows));
             const controls = ['.controls > *'], atFirst = hidden(controls);
             press('ArrowLeft');
             for (const pane of all('.diagram, .steps')) pane.scrollTo(1e6, 1e6);
             const step = '.step:not([hidden]) ';
             return [innerWidth, document.documentElement.scrollWidth <= innerWidth, atFirst,
               hidden([...controls, '.legend span', '.names [value=p14]', '.round:last-child span',
                 step + 'th:last-child', step + 'tbody tr:last-child :is(.process, td:last-child)'])];",
        );
        assert_eq!(seen, json!([width, true, [], []]));
    }
}

#[test]
fn one_process_can_be_picked_and_its_arrows_reached() {
    let heard = ["*"; 13].join(" ") + " -";
    let script = (Script::new(&[0; 14]).phase(&[]).round("a", &heard))
        .phase(&[])
        .round("a", &heard);
    let page = page_of(&script, "algorithm A round a { send input to all }");
    for width in [1280, 700] {
        let seen = in_browser(
            &page,
            width,
            "const drawn = () => all('.current .message').filter((it) => getComputedStyle(it).display !== 'none');
             const counts = [drawn().length];
             const lostOnTop = drawn().slice(-14).every((it) => it.querySelector('.lost'));
             one('.run').scrollIntoView();
             one('.names [value=p7]').click();
             counts.push(drawn().length);
             const arrow = one('.current [data-from=p7][data-to=p7]'), line = arrow.lastChild;
             const middle = line.getPointAtLength(line.getTotalLength() * 0.75).matrixTransform(line.getScreenCTM());
             const hit = document.elementFromPoint(middle.x, middle.y + 4).closest('.message') === arrow;
             arrow.focus();
             const focused = [document.activeElement === arrow, arrow.tabIndex];
             arrow.dispatchEvent(new Event('pointerover', { bubbles: true }));
             const said = one('.pointed').textContent;
             one('select').value = ''; one('select').dispatchEvent(new Event('change'));
             counts.push(drawn().length);
             one('header a').focus(); press('ArrowLeft');
             return [counts, lostOnTop, hit, focused, said, one('output').textContent];",
        );
        let said = "p7 to p7: (input: 0), delivered";
        let expected = json!([
            [196, 27, 196],
            true,
            true,
            [true, 0],
            said,
            "phase 1, round a"
        ]);
        assert_eq!(seen, expected);
    }
}

#[test]
fn a_blocked_process_hears_nobody_and_a_branch_has_its_line() {
    let text = "algorithm A var x: int := 0 round a { send x to all  wait count(inbox) > 0
        either { x := x + 1 } or { } }";
    let script = (Script::new(&[0, 0]).phase(&[]).round("a", "* -"))
        .phase(&[])
        .round("a", "* *");
    let seen = in_browser(
        &page_of(&script, text),
        1280,
        "return [all('.current .message').map((it) => it.dataset.to),
           all('.step:not([hidden]) .event').map((it) => it.textContent)];",
    );
    let events = [
        "(x: 1) to all",
        "p1",
        "takes branch 1 (line 2)",
        "",
        "(blocked)",
        "",
    ];
    assert_eq!(seen, json!([["p1"], events]));
}

#[test]
fn a_run_is_drawn_and_can_be_stepped_through() {
    let page = page_of(
        &stale_vote(),
        &bundled("broken/last-voting-oldest-timestamp"),
    );
    assert!(!page.contains("http:") && !page.contains("https:") && !page.contains("src="));
    let seen = in_browser(
        &page,
        1280,
        "const now = () => [one('output').textContent, all('.future').length,
           all('.step').filter((it) => it.checkVisibility()).length, one('.details li').textContent];
         const seen = [now()];
         one('.back').click(); seen.push(now());
         press('Home'); press('ArrowLeft'); seen.push(now());
         one('.next').click(); press('ArrowRight'); seen.push(now());
         all('.column')[4].dispatchEvent(new Event('click')); seen.push(now());
         const boxes = all('.diagram text').map((it) => it.getBoundingClientRect());
         const meet = (a, b) => a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
         return { seen,
           changed: all('.step:not([hidden]) .changed').map((it) => it.textContent),
           drawn: ['path.delivered', 'path.lost', 'circle.decision'].map((it) => all('.diagram ' + it).length),
           lost: one('.message:has(.lost) title').textContent,
           overlaps: boxes.filter((a) => boxes.some((b) => a !== b && meet(a, b))).length };",
    );
    let expected = json!({
        "seen": [
            ["phase 2, round announce", 0, 1, "round announce {"],
            ["phase 2, round acknowledge", 1, 1, "round acknowledge {"],
            ["the start", 8, 1, "var x: value := input"],
            ["phase 1, round propose", 6, 1, "round propose {"],
            ["phase 2, round collect", 3, 1, "round collect {"],
        ],
        "changed": ["1", "true"],
        "drawn": [16, 7, 2],
        "lost": "p3 to p1: (x: 1, ts: 0), lost",
        "overlaps": 0,
    });
    assert_eq!(seen, expected);
}

#[test]
fn users_text_stays_text() {
    let comment = "# </li></script><img id=planted> &amp; <!-- \"quoted\" {{ name }}";
    let text = format!(
        "algorithm A messages corruptible {comment}\nvar b: int := 0 round a {{ send b to all }}\nproperty p: phase<2 or 1<n<2"
    );
    let scratch = Scratch::new();
    let file = scratch.write("<b id=planted>&'.ho", &text);
    let script = Script::new(&[0, 0])
        .phase(&[])
        .round("<i id=planted>", "* *");
    let trace = scratch.write(
        "t.json",
        script
            .corrupt(2, 1, json!({"b": bigint(4)}))
            .json()
            .to_string(),
    );
    heardof(&[
        "replay",
        &file,
        &trace,
        "--html",
        &scratch.path("page.html"),
    ])
    .exits(1);
    let seen = in_browser(
        &scratch.read("page.html"),
        1280,
        "return [all('#planted').length, all('#source li').map((it) => it.textContent).join('\\n'),
           one('header a').textContent, one('.summary').textContent, one('.message:has(.corrupted) title').textContent];",
    );
    let summary = "With n = 2: after phase 1, `phase<2 or 1<n<2` (line 3) does not hold.";
    assert_eq!(
        seen,
        json!([
            0,
            text,
            file,
            summary,
            "p2 to p1: (b: 0), corrupted to (b: 4)"
        ])
    );
}

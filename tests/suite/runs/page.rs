//! `--html`, in a real browser.

use std::process::Command;

use serde_json::{Value, json};

use super::bundled;
use super::script::{Script, bigint, stale_vote};
use crate::support::{Scratch, heardof, run};

/// What the body of a function returns in the loaded page. There `all` and `one` query the page.
fn in_browser(page: &str, body: &str) -> Value {
    let scratch = Scratch::new();
    let probe = format!(
        "<script>{{ const all = (query) => [...document.querySelectorAll(query)], one = (query) => all(query)[0];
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
    let dom = run(chromium.args(["--window-size=1400,900", "--dump-dom", &file]))
        .exits(0)
        .stdout;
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

#[test]
fn a_run_is_drawn_and_can_be_stepped_through() {
    let page = page_of(
        &stale_vote(),
        &bundled("broken/last-voting-oldest-timestamp"),
    );
    assert!(!page.contains("http:") && !page.contains("https:") && !page.contains("src="));
    let seen = in_browser(
        &page,
        "const now = () => [one('output').textContent, all('.future').length,
           all('.step').filter((it) => it.checkVisibility()).length, one('.details li').textContent];
         const press = (key) => one('.run').dispatchEvent(new KeyboardEvent('keydown', { key }));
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
           lost: one('.diagram .lost title').textContent,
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
        "return [all('#planted').length, all('#source li').map((it) => it.textContent).join('\\n'),
           one('header a').textContent, one('.summary').textContent, one('.diagram .corrupted title').textContent];",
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

//! Each short form gives the typed algorithm of its plain twin, which is all that an engine reads.

use crate::lang::{Expr, Source, Stmt, StmtKind, load};

const PRELUDE: &str = "algorithm A
param f
coordinator any
var x: value := input
var vote: value? := none
var ts: int := 0
var flag: bool := false
";

/// The nesting of the statements, and every expression.
fn typed(text: &str) -> (String, Vec<Expr>) {
    fn shape(block: &[Stmt]) -> String {
        let each = block.iter().map(|statement| {
            let inner: Vec<_> = statement.blocks().into_iter().map(shape).collect();
            let target = match statement.kind {
                StmtKind::Assign { var, .. } => Some(var),
                _ => None,
            };
            let kind = std::mem::discriminant(&statement.kind);
            format!("{kind:?} {target:?} {inner:?};")
        });
        each.collect()
    }
    let loaded = load(Source::new("twin.ho", format!("{PRELUDE}{text}")));
    let algorithm = loaded.unwrap_or_else(|errors| panic!("{errors}"));
    let rounds = algorithm.rounds.iter().map(|round| shape(&round.body));
    let rounds = rounds.collect::<Vec<_>>().join("\n");
    (rounds, algorithm.expressions().cloned().collect())
}

#[track_caller]
fn twins(frame: &str, pairs: &[(&str, &str)]) {
    for (short, plain) in pairs {
        let [short_form, plain_form] = [short, plain].map(|it| typed(&frame.replace('@', it)));
        assert!(short_form == plain_form, "{short}\nis not\n{plain}");
    }
}

const STATEMENTS: &str = "round r {\nsend (x, ts) to all\n@\n}";
const CONDITION: &str = "round r { send (x, ts) to all; if @ { } }";
const FORMULA: &str = "round 1 { }\nround s { }\nassume @";

#[test]
fn a_def_stands_for_its_body() {
    let frame = "def quorum(k) := k > n/2
        def half = n/2
        def votes(v) := count(m in inbox where m.x = v)
        def newer(a, b) := a.ts > b.ts
        def big(S) := quorum(count(S))
        def own := ts
        def first(a, b) := a
        round r { send (x, ts) to all; @ }";
    twins(
        frame,
        &[
            ("flag := quorum(ts + 1)", "flag := ts + 1 > n/2"),
            ("flag := 2half < ts", "flag := 2(n/2) < ts"),
            ("flag := big(inbox)", "flag := count(inbox) > n/2"),
            ("ts := first(first(1, 2), x)", "ts := 1"),
            (
                "let ts := 1; flag := own > ts",
                "let one := 1; flag := ts > one",
            ),
            (
                "if some m in inbox where quorum(votes(m.x)) { }",
                "if some m in inbox where count(k in inbox where k.x = m.x) > n/2 { }",
            ),
            (
                "flag := exists b, a in inbox: newer(b, a)",
                "flag := exists b, a in inbox: b.ts > a.ts",
            ),
        ],
    );
}

#[test]
fn rounding_is_division() {
    twins(
        "param q where q = @\nround r { }",
        &[
            ("⌈(n + 1)/2⌉", "(n + 2) div 2"),
            ("ceil(2n/3)", "(2n + 2) div 3"),
            ("⌊(n - f)/2⌋", "(n - f) div 2"),
            ("floor(n)", "n"),
            ("ceil(-7/2) + floor(-7/2)", "-7"),
        ],
    );
}

#[test]
fn a_best_message_has_the_best_key_of_those_that_qualify() {
    let among_others = "if some m in inbox where m.x != x
        and m.ts = min(k.ts for k in inbox where k.x != x) { x := m.x }";
    twins(
        STATEMENTS,
        &[
            (
                "if some m in inbox maximising m.ts { x := m.x }",
                "if some m in inbox where m.ts = max(k.ts for k in inbox) { x := m.x }",
            ),
            (
                "if some m in inbox where m.x != x minimizing m.ts { x := m.x }",
                among_others,
            ),
            (
                "if some m in inbox minimising m.ts where m.x != x { x := m.x }",
                among_others,
            ),
            (
                "if some m in inbox maximising count(k in inbox where k.x = m.x) { }",
                "if some m in inbox where count(k in inbox where k.x = m.x)
               = max(count(k in inbox where k.x = j.x) for j in inbox) { }",
            ),
            (
                "if some m in inbox maximising m.ts minimising m.x { }",
                "if some m in inbox where m.ts = max(k.ts for k in inbox)
               and m.x = min(j.x for j in inbox where j.ts = max(k.ts for k in inbox)) { }",
            ),
        ],
    );
}

#[test]
fn values_are_reached_through_their_messages() {
    twins(
        STATEMENTS,
        &[
            (
                "if some v in values(m.x for m in inbox) where count(k in inbox where k.x = v) > n/2 { decide v }",
                "if some m in inbox where count(k in inbox where k.x = m.x) > n/2 { decide m.x }",
            ),
            (
                "if some v in values(m.ts + ts for m in inbox) { ts := 0; ts := v }",
                "if some m in inbox { let v := m.ts + ts; ts := 0; ts := v }",
            ),
        ],
    );
    twins(
        CONDITION,
        &[
            (
                "forall v, w in values(m.x for m in inbox where m.ts > 0): v = w",
                "forall m in inbox: m.ts > 0 => forall k in inbox: k.ts > 0 => m.x = k.x",
            ),
            ("x in {m.x : m in inbox}", "exists m in inbox: m.x = x"),
            (
                "x = min(values(m.x for m in inbox))",
                "x = min(m.x for m in inbox)",
            ),
            (
                "count(values(m.x for m in inbox)) = 1",
                "exists m in inbox: forall k in inbox: k.x = m.x",
            ),
            (
                "1 < count(values(m.x for m in inbox))",
                "not forall m in inbox: forall k in inbox: k.x = m.x",
            ),
            (
                "count(values(m.x for m in inbox)) = 2",
                "count(m in inbox where forall k in inbox: k.x = m.x => rank(m.from) <= rank(k.from)) = 2",
            ),
        ],
    );
}

#[test]
fn sets_are_written_as_in_a_paper() {
    twins(
        CONDITION,
        &[
            ("|inbox| > (2/3)n", "count(inbox) > 2n/3"),
            (
                "3|inbox| > 2len(inbox)",
                "3 * count(inbox) > 2 * count(inbox)",
            ),
            (
                "|{m ∈ inbox : m.x = x}| > 1",
                "count(m in inbox where m.x = x) > 1",
            ),
            (
                "count(k in inbox: k.x = x) > 1",
                "count(k in inbox where k.x = x) > 1",
            ),
            ("inbox ≠ ∅", "count(inbox) > 0"),
        ],
    );
    twins(
        "round 1 { } round s { } assume forall p, q in procs: @",
        &[
            (
                "HO(1, p) ∩ HO(s, q) ≠ ∅",
                "exists r in HO(1, p): r in HO(s, q)",
            ),
            ("HO(1, p) ⊆ HO(s, q)", "forall r in HO(1, p): r in HO(s, q)"),
            (
                "|procs \\ HO(s, q)| <= f",
                "count(r in procs where r not in HO(s, q)) <= f",
            ),
            ("coord_p = coord_q", "p.coord = q.coord"),
        ],
    );
}

#[test]
fn quantifiers_and_lists_are_written_as_in_a_paper() {
    twins(
        FORMULA,
        &[
            ("∀p ∈ Π. p ∈ HO(1, p)", "forall p in procs: p in HO(1, p)"),
            (
                "\\A p \\in procs, p' \\in HO(s, p): p = p'",
                "forall p in procs: forall q in HO(s, p): p = q",
            ),
            (
                "forall p in procs where p = p.coord: f > 0",
                "forall p in procs: p = p.coord => f > 0",
            ),
            (
                "/\\ f > 0 \\/ f < 9\n       /\\ forall p in procs: p = p\n       /\\ n > 1",
                "(f > 0 or f < 9) and (forall p in procs: p = p) and n > 1",
            ),
            (
                "\n ∨ ∧ f > 0\n   ∧ f > 1\n ∨ ∧ f > 2 ⇒\n       f > 3\n   ∧ f > 4",
                "(f > 0 and f > 1) or ((f > 2 => f > 3) and f > 4)",
            ),
        ],
    );
}

#[test]
fn statements_are_written_as_in_a_paper() {
    twins(
        STATEMENTS,
        &[
            ("decide x; halt", "decide x; wait false"),
            ("wait until flag", "wait flag"),
            (
                "x_p := input_p; ts_i := ts_i + 1",
                "x := input; ts := ts + 1",
            ),
            ("if flag then { ts := 1 }", "if flag { ts := 1 }"),
            (
                "if flag then ts := 1 else ts := 2\nts := 3",
                "if flag { ts := 1 } else { ts := 2 } ts := 3",
            ),
            (
                "if flag then\n  if ts > 0 { ts := 1 }\nelse\n  ts := 2\n  ts := 3\nend if\nts := 4",
                "if flag { if ts > 0 { ts := 1 } } else { ts := 2 ts := 3 } ts := 4",
            ),
            (
                "if flag:\n  ts := 1\nelse\n  if ts > 0 then ts := 2\n  ts := 3",
                "if flag { ts := 1 } else { if ts > 0 { ts := 2 } ts := 3 }",
            ),
            (
                "9: if flag then\n10:   ts := 1\n11: ts := 2",
                "if flag { ts := 1 } ts := 2",
            ),
            (
                "if exists m in inbox: m.ts > 0 { x := m.x }",
                "if some m in inbox where m.ts > 0 { x := m.x }",
            ),
            (
                "if exists m in inbox where m.ts > 0 { if some m in inbox { x := m.x } }",
                "if (exists k in inbox: k.ts > 0) { if some m in inbox { x := m.x } }",
            ),
        ],
    );
    twins(
        "@",
        &[
            (
                "round 1:\n  if flag then\n    send <x_p> to all\n  ts := |{m in inbox | m.x = x}|",
                "round r { send x to all when flag; ts := count(m in inbox where m.x = x) }",
            ),
            (
                "var y: int?\nround r { }",
                "var y: int? := none\nround r { }",
            ),
            (
                "param n, g where n > 3g round r { }",
                "param g where n > 3g round r { }",
            ),
        ],
    );
}

#[test]
fn text_from_a_pdf_is_read_as_it_looks() {
    twins(
        "var μ: int := 0\nvar é: int := 1\nround r { @ }",
        &[
            ("ﬂag := 𝑡𝑠 > ⅔𝑛", "flag := ts > 2n/3"),
            ("µ := e\u{301}", "μ := é"),
            (
                "flag := 𝑥ₚ \u{338}= vote ∧ x =\u{338} input",
                "flag := x != vote and x != input",
            ),
        ],
    );
}

#[test]
fn names_that_only_look_alike_stay_apart() {
    let frame = "var μ: int := 0\nvar µ: int := 1\nround r { @ }";
    assert!(typed(&frame.replace('@', "µ := 2")) != typed(&frame.replace('@', "μ := 2")));
    twins(
        STATEMENTS,
        &[(
            "flag := forall 𝑝 in procs: exists p in procs: 𝑝 = p",
            "flag := forall q in procs: exists p in procs: q = p",
        )],
    );
}

#[test]
fn a_key_after_exists_asks_for_some() {
    for opening in ["exists m", "∃m"] {
        let text = format!("{PRELUDE}round r {{ if {opening} in inbox maximising 1 {{ }} }}");
        let said = load(Source::new("a.ho", text)).unwrap_err().to_string();
        assert!(said.contains("{ if some m in inbox maximising"), "{said}");
        assert_eq!(said.matches("error").count(), 1, "{said}");
    }
}

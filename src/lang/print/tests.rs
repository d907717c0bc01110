use fastrand::Rng;
use itertools::Itertools;

use super::printer::{Local, Printer};
use super::*;
use crate::lang::{
    Base, Domain, ExprKind, Fold, FoldOp, Relation, Slot, Source, Stmt, StmtKind, Type, check_hint,
    load, samples,
};

const DECLARATIONS: &str = "algorithm A param t, v type Mode = idle | q
    var x: value := input var vote: value? := none var ts: int := 0 var last: int? := none
    var flag: bool := false var seen: bool? := none var mode: Mode := idle var boss: proc? := none
    var lock: Polka? := none faults t byzantine, 1 crash
    certificate Polka from r where signers > 2n/3 round r { send (vote, ts) to all }";

fn loaded(text: &str) -> Algorithm {
    load(Source::new("test", text)).unwrap_or_else(|errors| panic!("{errors}"))
}

fn hint(algorithm: &Algorithm, text: &str) -> Expr {
    check_hint(algorithm, text, Some("w")).unwrap_or_else(|error| panic!("{text}: {error:?}"))
}

fn printed(algorithm: &Algorithm, expr: &Expr) -> String {
    expression(algorithm, expr, &["w".to_owned()])
}

#[test]
fn what_a_person_would_write_is_printed_as_written() {
    let algorithm = loaded(DECLARATIONS);
    for text in [
        "forall p, r in procs: p.vote != none and r.vote != none => p.vote = r.vote",
        "count(p in procs where p.x = w) > 2n/3",
        "count(procs) >= (n + t)/2",
        "forall p, r in correct: p.crashed or r in faulty => rank(p) < (if p.flag then 1 else t)",
        "count(p in faulty where p not in byzantine) <= count(correct)",
        "forall c in Polka: c.phase < phase and exists p in correct: p.lock.vote = c.vote",
        "0 <= t < n - 2t - 1",
        "(exists p in procs: p.flag) or forall p in procs: p.boss not in procs",
        "forall p in procs: not (p.ts < 2(n - t)) and not p.boss.flag",
        "forall p in procs: (p.flag => p.seen) => p.mode = idle or (p.flag or p.blocked) = p.seen",
        "max(p.ts - (t + 1) for p in procs where p.vote = 1) mod 2 = -n div 3",
    ] {
        assert_eq!(printed(&algorithm, &hint(&algorithm, text)), text);
    }
}

#[test]
fn built_expressions_get_names_that_hide_nothing_and_keep_their_meaning() {
    let algorithm = loaded(DECLARATIONS);
    let node = |kind, ty| Expr::new(kind, ty, Default::default());
    let of = |local, var, base| {
        let process = node(ExprKind::Local(local), Type::plain(Base::Proc));
        let kind = ExprKind::Of(Box::new(process), Slot::Var(var));
        let optional = node(kind, Type::optional(base));
        Box::new(node(
            ExprKind::Unwrap(Box::new(optional)),
            Type::plain(base),
        ))
    };
    let boolean = Type::plain(Base::Bool);
    let compare = |relation, left, right| node(ExprKind::Compare(relation, left, right), boolean);
    let mut formula = node(
        ExprKind::Or(vec![
            compare(Relation::Less, of(1, 1, Base::Value), of(2, 1, Base::Value)),
            compare(Relation::Equal, of(3, 3, Base::Int), of(4, 3, Base::Int)),
            node(ExprKind::And(Vec::new()), boolean),
        ]),
        boolean,
    );
    for name in ["", "p", "t", "w"] {
        let fold = Fold {
            op: FoldOp::Forall,
            name: name.to_owned(),
            domain: Domain::Procs,
            filter: None,
            body: Some(formula),
        };
        formula = node(ExprKind::Fold(Box::new(fold)), boolean);
    }
    assert_eq!(
        printed(&algorithm, &formula),
        "forall p, r, s, p1 in procs: p.vote < r.vote or 1 * s.last = 1 * p1.last or true"
    );
}

#[test]
fn products_too_long_to_write_as_one_number_come_back() {
    let algorithm = loaded(DECLARATIONS);
    let huge = format!("({0} * {0} * 1{1} + 7)", "9".repeat(1000), "0".repeat(999));
    let formula = hint(&algorithm, &format!("{huge} * n - {huge} < t div {huge}"));
    assert!(hint(&algorithm, &printed(&algorithm, &formula)) == formula);
}

#[test]
fn a_proof_block_is_wrapped_and_loads() {
    let algorithm = loaded(DECLARATIONS);
    let clause = "(forall p in procs: p.ts >= t => p.x = w and count(r in procs where r.flag) > t)";
    let hints = Hints {
        invariants: vec![hint(&algorithm, "phase > 0")],
        locked: Some(hint(&algorithm, &[clause; 3].join(" and "))),
        between: Vec::new(),
    };
    let block = proof_block(&algorithm, &hints);
    assert!(block.starts_with("proof {\n  invariant phase > 0\n  locked w: (forall"));
    assert_eq!(block.lines().count(), 6, "{block}");
    assert!(block.lines().all(|line| line.len() <= 100));
    assert_eq!(loaded(&format!("{DECLARATIONS}\n{block}")).hints, hints);
}

/// Fully bracketed text of a type: `B` for a formula, `I` for an `int`, `V` for a `value`, and
/// `P` for a process. `F` is a number that may be a fraction.
fn generated(rng: &mut Rng, symbol: char, depth: usize) -> String {
    let (leaves, forms) = match symbol {
        'B' => (
            "true|P.flag|P.seen|P.blocked|P.mode = idle|P.vote = none|P.seen != none|P.crashed",
            "B and B|B and B and B|B or B|B => B|not B|B = B|B != B|F < F|F >= F|I <= I < I|F = F|\
             I != I|V = V|V != V|V > V|P = P|P in procs|P not in procs|procs != procs|\
             P in correct|P not in correct|P in byzantine|faulty = procs|P.lock in Polka|\
             forall a, b in correct: B|exists a, b in faulty: B|exists c in Polka: B|\
             if B then B else B|\
             forall a in procs: B|forall a, b in procs: B|exists b in procs: B|exists t in procs: true",
        ),
        'F' => ("I", "I|I/3|I/2 + I|2 * count(procs)"),
        'I' => (
            "n|t|phase|0|3|-2|P.ts|P.last|P.lock.phase|P.lock.ts",
            "I + I|I - I|I - I + I|-I|2I|I * -3|1 * I|I div 2|I mod 3|min(I, I)|count(procs)|\
             rank(P)|if B then I else I|count(faulty)|min(I for a in correct where B)|\
             count(a in procs where B)|max(I for b in procs)|most_frequent(I for a in procs where B)",
        ),
        'V' => (
            "w|P.x|P.vote|P.decision|P.input",
            "if B then V else 1|if B then none else V|min(V, V)|max(V, 1)|min(V for b in procs where B)",
        ),
        'P' => ("a|b|a|b|a.boss", "a|b|P.boss|if B then P else P"),
        _ => return symbol.to_string(),
    };
    let choices = if depth == 0 { leaves } else { forms };
    let form = rng.choice(choices.split('|').collect::<Vec<_>>()).unwrap();
    let mut part = |symbol| {
        let depth = rng.usize(depth / 2..depth.max(1));
        generated(rng, symbol, depth)
    };
    // The P of the certificate's name is no symbol.
    let mut pieces = form
        .split("Polka")
        .map(|piece| piece.chars().map(&mut part).collect::<String>());
    format!("({})", pieces.join("Polka"))
}

#[test]
fn printing_then_parsing_gives_a_random_formula_back() {
    let algorithm = loaded(DECLARATIONS);
    let mut rng = Rng::with_seed(1);
    for case in 0..3000 {
        let text = generated(&mut rng, 'B', 1 + case % 6);
        let formula = hint(&algorithm, &format!("forall a, b in procs: {text}"));
        let again = printed(&algorithm, &formula);
        assert!(hint(&algorithm, &again) == formula, "{text}\n{again}");
    }
}

/// Each outermost expression of the file, with its text as printed.
fn expressions(algorithm: &Algorithm) -> Vec<(&Expr, String)> {
    let outside = (algorithm.param_conditions.iter())
        .chain(algorithm.vars.iter().map(|var| &var.init))
        .chain(&algorithm.assumptions)
        .chain(algorithm.properties.iter().map(|it| &it.formula))
        .chain(algorithm.good_phases.iter().map(|it| &it.formula));
    let mut found: Vec<_> = (outside.map(|it| (it, expression(algorithm, it, &[])))).collect();
    for (index, round) in algorithm.rounds.iter().enumerate() {
        for send in round.send.iter() {
            let all = send.expressions();
            found.extend(all.map(|it| (it, expression(algorithm, it, &[]))));
        }
        in_block((algorithm, index), &round.body, Vec::new(), &mut found);
    }
    found
}

/// The statement's expression, less the guard that an `if some c in Polka(inbox)` adds to it.
fn written<'a>(algorithm: &Algorithm, stmt: &'a Stmt) -> Option<&'a Expr> {
    let expr = stmt.expr()?;
    let is_guard = |part: &Expr| {
        let text = algorithm.source.slice(part.span);
        let mut kinds = algorithm.certificates.iter();
        kinds.any(|it| text == format!("{}(inbox)", it.name))
    };
    // With `maximising`, the condition is made of several places in the text, and `halt` has none.
    // An `any value` has become a name that the text lacks.
    let head = algorithm.source.slice(stmt.span.to(expr.span));
    if head.contains("imising") || head == "halt" || head.ends_with("any value") {
        return None;
    }
    let is_guarded = |part: &Expr| part.descendants().into_iter().any(is_guard);
    match (&stmt.kind, &expr.kind) {
        (StmtKind::IfSome { .. }, ExprKind::And(parts)) if is_guarded(&parts[0]) => parts.get(1),
        (StmtKind::IfSome { .. }, _) if is_guarded(expr) => None,
        _ => Some(expr),
    }
}

fn in_block<'a>(
    place: (&'a Algorithm, usize),
    block: &'a [Stmt],
    mut locals: Vec<(&'a String, bool)>,
    found: &mut Vec<(&'a Expr, String)>,
) {
    for stmt in block {
        // In `if some v in values(…)` the checker has put a message in the place of v.
        if let (StmtKind::IfSome { .. }, Some(expr)) = (&stmt.kind, stmt.expr()) {
            let head = place.0.source.slice(stmt.span.to(expr.span));
            if head.contains(" in values(") {
                continue;
            }
        }
        let mut inner = locals.clone();
        if let StmtKind::IfSome { name, .. } = &stmt.kind {
            inner.push((name, true));
        }
        if let Some(expr) = written(place.0, stmt) {
            let mut printer = Printer::new(place.0, &[]);
            printer.round = Some(place.1);
            printer.locals.extend(inner.iter().map(|local| Local {
                name: local.0.clone(),
                is_message: local.1,
            }));
            found.push((expr, printer.print("", expr).into_line()));
        }
        for nested in stmt.blocks() {
            in_block(place, nested, inner, found);
            inner = locals.clone();
        }
        if let StmtKind::Let { name, .. } | StmtKind::Any { name, .. } = &stmt.kind {
            locals.push((name, false));
        }
    }
}

#[test]
fn the_forms_of_rounds_and_networks_are_printed_as_written() {
    let texts = [
        "count(Q(inbox)) > count(c in Q(inbox) where c.x = x)",
        "exists c, d in Q(inbox): c != d and c = kept",
        "phase > 1 => synchronous",
        "synchronous(s) and consistent(r)",
    ];
    let [count, pair, assumed, good] = texts;
    let algorithm = loaded(&format!(
        "algorithm A faults 1 byzantine certificate Q from r where signers > 1
         var x: value := input var kept: Q? := none
         round r {{ send x to all wait {count} wait {pair} }} round s {{ }}
         assume {assumed} termination {{ eventually {good} }}"
    ));
    let printed = algorithm.expressions().map(|it| (it.span, it));
    let formulas = printed.filter(|(span, _)| texts.contains(&algorithm.source.slice(*span)));
    let printed: Vec<_> = formulas
        .map(|(_, it)| expression(&algorithm, it, &[]))
        .collect();
    assert_eq!(printed, texts);
}

#[test]
fn every_expression_of_every_sample_comes_back() {
    for algorithm in samples() {
        let mut text = algorithm.source.text().to_owned();
        if let Some(proof) = text.find("\nproof {") {
            text.replace_range(proof + 1.., &proof_block(&algorithm, &algorithm.hints));
        }
        let before = expressions(&algorithm);
        // An initial value that is left out has no text to replace.
        let is_written = |(expr, _): &&(&Expr, _)| expr.span.start < expr.span.end;
        let mut edits: Vec<_> = before.iter().filter(is_written).collect();
        edits.sort_by_key(|(expr, _)| expr.span.start);
        for (expr, printed) in edits.into_iter().rev() {
            text.replace_range(expr.span.start..expr.span.end, printed);
        }
        let again = loaded(&text);
        assert!(expressions(&again) == before, "{text}");
        assert!(again.hints == algorithm.hints, "{text}");
    }
}
